//! Scores during training, on fixed samples and with dropout off.

use crate::plan::{Budget, Plan};
use gridsmith_data::{BoardSource, Dataset, Error, Example, Result, Rows, Split};
use gridsmith_eval::brief_score;
use gridsmith_eval::run::Measured;
use gridsmith_models::learner::{DeviceNet, Drawn, Learner};
use gridsmith_puzzles::Puzzle;
use std::ops::Range;

const MOST_BOARDS: u64 = 1000;
/// The share of a run that validations are planned to take. It is below a tenth, since their cost is estimated.
pub(crate) const SHARE: f64 = 0.07;
const VALIDATIONS: u64 = 20;
/// A curve needs two points.
const FEWEST_VALIDATIONS: f64 = 2.0;
/// Samples shrink to this before validations get fewer, and to the least only after that.
const USEFUL_BOARDS: f64 = 128.0;
const LEAST_BOARDS: f64 = 16.0;

/// On which boards a run is scored as it trains, and when.
pub(crate) struct Validation {
    /// Of the training and the validation boards.
    pub samples: [Sample; 2],
    /// How many the budget is cut into, unless the steps between them are given.
    count: f64,
    every: Option<u64>,
}

impl Validation {
    /// An `epoch` has so many boards.
    pub fn new(
        sources: &[Box<dyn BoardSource + '_>],
        datasets: &[Dataset],
        learner: &dyn Learner,
        plan: &Plan,
        epoch: u64,
        every: Option<u64>,
    ) -> Result<Validation> {
        let held_out: Vec<Box<dyn BoardSource>> =
            datasets.iter().map(|dataset| Box::new(Rows::new(dataset, Split::Val, None)) as _).collect();
        let mut samples = [Sample::of(sources, learner)?, Sample::of(&held_out, learner)?];
        if plan.patience.is_some() && samples[1].len() == 0 {
            return Err(Error::new(
                &datasets[0].folder,
                "--patience needs labelled validation boards, and it has none",
            ));
        }
        let full = samples[0].len().max(samples[1].len());
        // Either flag asks for validations, whatever they cost.
        let allowance = match every.or(plan.patience) {
            Some(_) => Allowance::unbounded(plan.budget, full),
            None => Allowance::within_share(plan.budget, plan.batch_size, epoch, learner.validation_cost(), full),
        };
        samples.iter_mut().for_each(|sample| sample.truncate(allowance.boards));
        Ok(Validation { samples, count: allowance.validations, every })
    }

    /// After a step that has made this `progress` through the budget.
    pub fn is_due(&self, step: u64, progress: Range<f64>, is_affordable: bool) -> bool {
        const ROUNDING: f64 = 1e-9;
        let [was, is] = [progress.start, progress.end].map(|share| (share * self.count + ROUNDING).floor());
        self.every.map_or(is > was && is_affordable, |every| step.is_multiple_of(every))
    }
}

/// How many validations a run gets, and on how many boards of each split.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Allowance {
    pub validations: f64,
    pub boards: usize,
}

impl Allowance {
    /// It is reckoned in boards and not in seconds, so that a busy machine gives the same curves and best weights.
    /// `cost` is that of scoring a board, against training on it. `full` is the most boards of a sample.
    pub fn within_share(budget: Budget, batch_size: usize, epoch: u64, cost: f64, full: usize) -> Allowance {
        let trained = match budget {
            Budget::Steps(steps) => steps as f64 * batch_size as f64,
            Budget::Epochs(epochs) => epochs as f64 * epoch as f64,
            // There the trainer goes by the clock, and leaves validations out.
            Budget::Minutes(minutes) => {
                let boards = (full as f64 * minutes).max(LEAST_BOARDS) as usize;
                return Allowance::unbounded(budget, boards.min(full));
            }
        };
        let (wanted, scored) = (Allowance::unbounded(budget, full).validations, SHARE * trained / (2.0 * cost));
        let validations = (scored / USEFUL_BOARDS.min(full as f64)).floor().clamp(FEWEST_VALIDATIONS, wanted);
        Allowance { validations, boards: full.min((scored / validations).max(LEAST_BOARDS) as usize) }
    }

    /// Where it can, each validation falls at the end of an epoch.
    pub fn unbounded(budget: Budget, boards: usize) -> Allowance {
        let validations = match budget {
            Budget::Epochs(epochs @ ..=100) => epochs * (10 / epochs).max(1),
            _ => VALIDATIONS,
        };
        Allowance { validations: validations as f64, boards }
    }
}

/// Some labelled boards of a split, with a part for each dataset.
pub(crate) struct Sample(Vec<Part>);

/// The same boards, as a score and as a learner want them.
struct Part {
    puzzle: &'static dyn Puzzle,
    examples: Vec<Example>,
    boards: Vec<Drawn>,
}

impl Sample {
    pub fn of(sources: &[Box<dyn BoardSource + '_>], learner: &dyn Learner) -> Result<Sample> {
        let mut parts = Vec::new();
        for source in sources {
            let mut examples = source.first(MOST_BOARDS.div_ceil(sources.len() as u64))?;
            examples.retain(Example::has_label);
            let drawn =
                |(example, draw): (&Example, u64)| Drawn::new(draw, example.board.clone(), example.label.clone());
            let boards: Vec<Drawn> = examples.iter().zip(0..).map(drawn).collect();
            let mut part = Part { puzzle: source.puzzle(), examples, boards };
            // Many parts need fewer boards each, but not so few that their mean is all noise.
            part.truncate(learner.affordable(part.puzzle, &part.boards).div_ceil(sources.len().isqrt()));
            parts.push(part);
        }
        Ok(Sample(parts))
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|part| part.boards.len()).sum()
    }

    pub fn truncate(&mut self, boards: usize) {
        let each = boards.div_ceil(self.0.len());
        self.0.iter_mut().for_each(|part| part.truncate(each));
    }

    /// The means over its parts. `None` for an empty sample.
    pub fn measure(&self, net: &DeviceNet, learner: &dyn Learner) -> Option<Measured> {
        let parts = self.0.iter().filter(|part| !part.boards.is_empty());
        let scores: Vec<Measured> = parts.map(|part| part.measure(net, learner)).collect();
        let mean = |figure: fn(&Measured) -> f64| scores.iter().map(figure).sum::<f64>() / scores.len() as f64;
        (!scores.is_empty()).then(|| Measured {
            boards: self.len(),
            loss: mean(|score| score.loss),
            solved: mean(|score| score.solved),
            cell_accuracy: mean(|score| score.cell_accuracy),
        })
    }
}

impl Part {
    fn truncate(&mut self, boards: usize) {
        self.boards.truncate(boards);
        self.examples.truncate(boards);
    }

    fn measure(&self, net: &DeviceNet, learner: &dyn Learner) -> Measured {
        let (loss, answers) = learner.measure(&net.for_puzzle(self.puzzle), &self.boards);
        let (solved, cell_accuracy) = brief_score(self.puzzle, &self.examples, &answers);
        Measured { boards: self.boards.len(), loss, solved, cell_accuracy }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn validations_keep_within_a_tenth_of_all_but_the_shortest_runs() {
        for (steps, cost) in [200, 1000, 30_000, 1 << 30].into_iter().flat_map(|steps| [(steps, 0.35), (steps, 2.7)]) {
            let Allowance { validations, boards } = Allowance::within_share(Budget::Steps(steps), 16, 1, cost, 500);
            assert!(2.0 * validations * boards as f64 * cost <= 0.1 * 16.0 * steps as f64, "{steps} {cost}");
            assert!(validations >= 2.0 && (steps < 1 << 30 || (validations, boards) == (20.0, 500)));
        }
        assert_eq!(Allowance::within_share(Budget::Epochs(50), 10, 8000, 0.35, 500).validations, 50.0);
    }
}
