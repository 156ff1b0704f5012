//! Training and answering, for any network that applies one block to the grid again and again, and carries its state.

mod evidence;
mod learner;
mod lesson;
mod looper;
mod roster;

pub(crate) use evidence::leaning;
pub(crate) use learner::{BlockLearner, Regimen};
pub(crate) use looper::Runner;

use super::passes::upload_rows;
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
    /// What a device is sent of a board.
    fn numbers(self, puzzle: &dyn Puzzle, board: &Grid) -> Vec<u8>;
    /// What it sees in those, which stays the same from loop to loop.
    fn look(self, net: &DeviceNet, size: Size, numbers: &Tensor) -> Vec<Tensor>;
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

pub(crate) fn look_at(block: impl Block, net: &DeviceNet, boards: &[&Grid]) -> Vec<Tensor> {
    let numbers = upload_rows(net, boards.iter().map(|board| block.numbers(net.puzzle, board)));
    block.look(net, boards[0].size, &numbers)
}

/// How far a cell's logit for this class lies above the best of the others.
fn lead(logits: &[f32], class: usize) -> f32 {
    let others = logits.iter().enumerate().filter(|&(other, _)| other != class);
    logits[class] - others.map(|(_, &logit)| logit).fold(f32::MIN, f32::max)
}
