//! Scores during training, on fixed samples and with dropout off.

use gridsmith_data::{BoardSource, Example, Failure};
use gridsmith_eval::Score;
use gridsmith_eval::run::Measured;
use gridsmith_models::learner::{DeviceNet, Drawn, Learner};

const MOST_BOARDS: u64 = 1000;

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
