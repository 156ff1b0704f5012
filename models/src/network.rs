//! The one trait that a network implements.

use crate::{Arrays, Parameter, Placement, Procedure};
use gridsmith_eval::Looping;
use gridsmith_puzzles::{Answerer, Grid, Puzzle, Size};
use serde_json::Value;

const MAX_LAYERS: usize = 16;
const MAX_DEPTH: usize = 64;
const MAX_WIDTH: usize = 1 << 20;

/// A network of one shape, without its weights.
pub trait Network: Send + Sync {
    /// Its part of the `architecture` of a `config.json`.
    fn architecture(&self) -> Value;
    /// What it is given besides its training boards, in a few words.
    fn given(&self) -> &'static str;
    /// Refuses a shape, perhaps from a damaged file, that cannot be built for this puzzle.
    fn check(&self, puzzle: &dyn Puzzle) -> Result<(), String>;
    /// Refuses boards that it cannot take, whatever its weights.
    fn check_size(&self, _puzzle: &dyn Puzzle, _size: Size) -> Result<(), String> {
        Ok(())
    }
    /// Under PyTorch's names and layouts. Their order seeds their first values, so it must never change.
    fn parameters(&self) -> Vec<Parameter>;
    /// About how much memory each board of a training batch takes.
    fn bytes_a_board(&self, puzzle: &dyn Puzzle, size: Size, placement: Placement) -> u64;
    /// Whether each code of a board has weights of its own.
    fn learns_each_code(&self) -> bool;

    fn answerer(
        &self,
        puzzle: &'static dyn Puzzle,
        weights: &Arrays,
        procedure: Procedure,
        placement: Placement,
    ) -> Box<dyn Answerer>;
    fn looping(&self) -> Looping {
        Looping::Never
    }
    /// If it loops, its answer after each loop, with no guesses.
    fn replay(
        &self,
        _puzzle: &'static dyn Puzzle,
        _weights: &Arrays,
        _board: &Grid,
        _procedure: Procedure,
    ) -> Vec<Grid> {
        Vec::new()
    }

    /// If it learns lines of sight: for each head, how well this cell sees each of the board's.
    fn sights(&self, _puzzle: &'static dyn Puzzle, _weights: &Arrays, _board: &Grid, _cell: usize) -> Vec<Vec<f32>> {
        Vec::new()
    }

    fn parameter_count(&self) -> usize {
        self.parameters().iter().map(|parameter| parameter.shape.iter().product::<usize>()).sum()
    }
}

pub(crate) fn check_width_and_depth(width: usize, depth: usize) -> Result<(), String> {
    for (flag, value, most) in [("--depth", depth, MAX_DEPTH), ("--width", width, MAX_WIDTH)] {
        if !(1..=most).contains(&value) {
            return Err(format!("{flag} must lie between 1 and {most}"));
        }
    }
    Ok(())
}

pub(crate) fn check_layers(layers: usize) -> Result<(), String> {
    if (1..=MAX_LAYERS).contains(&layers) {
        Ok(())
    } else {
        Err(format!("--layers must lie between 1 and {MAX_LAYERS}"))
    }
}

/// The memory of so many of a network's numbers.
pub(crate) fn bytes(numbers: usize) -> u64 {
    (numbers * size_of::<f32>()) as u64
}
