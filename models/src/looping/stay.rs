//! How a network that loops trains. A board stays in the training batch with its state, until it is solved or too old. So
//! a network learns to go on from far more loops than its gradient runs through.

use gridsmith_puzzles::Rng;
use rand::Rng as _;
use serde::Serialize;
use tch::Tensor;

/// A board is solved only once every belief is this far on the right side. Else a network would never learn to be sure
/// of a solution that it has found.
pub(crate) const MARGIN: f32 = 2.0;
/// The share of solved boards that stay for another step, so that the network learns to hold on to a solution.
const HOLD_SHARE: f64 = 0.1;
/// A validation gets this many layers, to keep it quick.
pub(crate) const VALIDATED_LAYERS: usize = 64;
/// A loop in training, with its gradient, costs about as much as this many without.
pub(crate) const TRAINING_COST: f64 = 3.0;

#[derive(Clone, Copy, clap::Args, Serialize)]
pub(crate) struct Stay {
    /// transformer, looped, generalist: the most steps that an unsolved board stays in the batch
    #[arg(long, value_name = "STEPS", default_value_t = 6, value_parser = clap::value_parser!(u64).range(1..))]
    stay: u64,
}

impl Stay {
    /// Of a board that has been in the batch for `age` steps.
    pub fn keeps(self, age: u64, is_solved: bool, rng: &mut Rng) -> bool {
        age < self.stay && (!is_solved || rng.random_bool(HOLD_SHARE))
    }

    /// The same on a device, for each board of a batch. It draws from libtorch's generator.
    pub fn keeps_each(self, ages: &Tensor, are_solved: &Tensor) -> Tensor {
        let holds = ages.rand_like().lt(HOLD_SHARE);
        ages.lt(self.stay as f64).logical_and(&are_solved.logical_not().logical_or(&holds))
    }
}
