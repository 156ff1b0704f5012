//! Training and answering, for any network that applies one block to the grid again and again, and carries its state.

mod evidence;
mod learner;
mod looper;

pub(crate) use evidence::leaning;
pub(crate) use learner::{Batch, Regimen};
pub(crate) use looper::Runner;

use crate::Network;
use crate::learner::DeviceNet;
use gridsmith_puzzles::{Grid, Puzzle, Size};
use tch::Tensor;

/// The boards of one call have one size, and come first in every tensor.
pub(crate) trait Block: Network + Copy + 'static {
    /// The loops in a training step.
    fn depth(self) -> usize;
    /// The layers in a loop.
    fn layers(self) -> usize {
        1
    }
    /// Refuses a board with codes that it has no weights for.
    fn check_codes(self, _puzzle: &dyn Puzzle, _board: &Grid) -> Result<(), String> {
        Ok(())
    }
    /// That of one board's state, which is zero at first.
    fn state_shape(self, puzzle: &dyn Puzzle, size: Size) -> Vec<i64>;
    /// What it sees of the boards, which stays the same from loop to loop.
    fn look(self, net: &DeviceNet, boards: &[&Grid]) -> Vec<Tensor>;
    fn takes_evidence(self) -> bool {
        false
    }
    /// Adds `evidence`, `[boards, cells, classes]`, to what it sees, if it takes any.
    fn show(self, _net: &DeviceNet, _seen: &mut [Tensor], _evidence: &Tensor) {}
    /// The state after one more loop.
    fn step(self, net: &DeviceNet, seen: &[Tensor], state: &Tensor) -> Tensor;
    /// `[boards, cells, classes]`, as in the encoding `choices`.
    fn logits(self, net: &DeviceNet, size: Size, state: &Tensor) -> Tensor;
}

fn first_state(block: impl Block, net: &DeviceNet, size: Size) -> Tensor {
    Tensor::zeros(block.state_shape(net.puzzle, size), (tch::Kind::Float, net.placement.device))
}

/// How far a cell's logit for this class lies above the best of the others.
fn lead(logits: &[f32], class: usize) -> f32 {
    let others = logits.iter().enumerate().filter(|&(other, _)| other != class);
    logits[class] - others.map(|(_, &logit)| logit).fold(f32::MIN, f32::max)
}
