//! Scores during training, on fixed samples and with dropout off.

use crate::Budget;
use gridsmith_data::{BoardSource, Example, Failure};
use gridsmith_eval::Score;
use gridsmith_eval::run::Measured;
use gridsmith_models::learner::{DeviceNet, Drawn, Learner};

const MOST_BOARDS: u64 = 1000;
/// The share of a run that validations are planned to take. It is below a tenth, since their cost is estimated.
pub(crate) const SHARE: f64 = 0.07;
const VALIDATIONS: u64 = 20;
/// A curve needs two points.
const FEWEST_VALIDATIONS: f64 = 2.0;
/// Samples shrink to this before validations get fewer, and to the least only after that.
const USEFUL_BOARDS: f64 = 128.0;
const LEAST_BOARDS: f64 = 16.0;

/// How many validations a run gets, and on how many boards of each split.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Allowance {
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

/// Some labelled boards of a split, as a score and as a learner want them.
pub(crate) struct Sample {
    examples: Vec<Example>,
    boards: Vec<Drawn>,
}

impl Sample {
    pub fn of(source: &dyn BoardSource, learner: &dyn Learner) -> Result<Sample, Failure> {
        let mut examples = source.first(MOST_BOARDS)?;
        examples.retain(Example::has_label);
        let drawn = |(example, draw): (&Example, u64)| Drawn::new(draw, example.board.clone(), example.label.clone());
        let mut boards: Vec<Drawn> = examples.iter().zip(0..).map(drawn).collect();
        boards.truncate(learner.affordable(source.puzzle(), &boards));
        examples.truncate(boards.len());
        Ok(Sample { examples, boards })
    }

    pub fn len(&self) -> usize {
        self.boards.len()
    }

    pub fn truncate(&mut self, boards: usize) {
        self.boards.truncate(boards);
        self.examples.truncate(boards);
    }

    pub fn is_empty(&self) -> bool {
        self.boards.is_empty()
    }

    /// `None` for an empty sample.
    pub fn measure(&self, net: &DeviceNet, learner: &dyn Learner) -> Option<Measured> {
        if self.is_empty() {
            return None;
        }
        let (loss, answers) = learner.measure(net, &self.boards);
        let (solved, cell_accuracy) = Score::brief(net.puzzle, &self.examples, &answers);
        Some(Measured { boards: self.boards.len(), loss, solved, cell_accuracy })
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
