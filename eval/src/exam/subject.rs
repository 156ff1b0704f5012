//! A model, as far as an exam needs to know it.

use crate::Modes;
use gridsmith_puzzles::{Answerer, Grid};

/// What a model is given, unless we or its user say.
pub(crate) const UNKNOWN: &str = "unknown";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Looping {
    /// It answers in one pass, the same in both modes.
    Never,
    /// The same, but its pass is this many loops, for which any other number can be asked.
    Fixed(u64),
    /// It runs until it settles or, in mode `checked`, until the rule check passes. That is asked after each `round`.
    Open { round: u64 },
}

pub trait Subject {
    /// The model in each mode, with these loops for a board or else its own.
    fn answerers(&self, loops: Option<u64>) -> Modes<Box<dyn Answerer>>;
    fn looping(&self) -> Looping {
        Looping::Never
    }
    /// The same model with untrained weights, if its loops are open: its search might do the work.
    fn control(&self) -> Option<Box<dyn Subject>> {
        None
    }
    /// Its answer after each of its first loops.
    fn replay(&self, _board: &Grid, _loops: usize) -> Vec<Grid> {
        Vec::new()
    }
    /// If it learns lines of sight: for each head, how well this cell sees each of the board's.
    fn sights(&self, _board: &Grid, _cell: usize) -> Vec<Vec<f32>> {
        Vec::new()
    }
    /// Whether each code has weights of its own, which stay untrained if no training board has that code.
    fn learns_each_code(&self) -> bool {
        false
    }
    /// What it is given besides its training boards, in a few words.
    fn given(&self) -> &'static str {
        UNKNOWN
    }
}
