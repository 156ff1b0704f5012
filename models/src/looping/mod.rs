//! What all networks that loop have in common: how they are run and stopped, and which boards stay in a training batch.

mod driver;
mod progress;
#[cfg(feature = "torch")]
pub(crate) mod stay;

pub(crate) use driver::{Attempt, Driver, Looper, Question, Reading};
pub(crate) use progress::Progress;

/// The loops between two looks at the beliefs.
pub(crate) const ROUND: u64 = 4;
/// A belief this far from the next best counts as settled: a probability of 95%.
pub(crate) const SURE: f32 = 3.0;
/// Only the last loops of a training step add to the loss: those that hold this many layers. A loss on every loop
/// rewards quick answers over right ones.
#[cfg(feature = "torch")]
pub(crate) const GRADED_LAYERS: usize = 2;
