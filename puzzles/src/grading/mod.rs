//! The reasoning that all puzzles share. A puzzle supplies its direct rules as a [`Position`]; the rest is here:
//!
//! - `search` counts solutions by guessing, and hands long searches to `sat`;
//! - `what_if` refutes wrong assumptions, a `wave` at a time, and `grade` measures a board by the refutations that it needs;
//! - `climb` searches for boards of a wanted grade or effort.

mod climb;
mod constraints;
mod grade;
#[cfg(test)]
pub(crate) mod plain;
mod sat;
mod search;
mod wave;
mod what_if;

use crate::Grid;
pub(crate) use climb::{Goal, climb};
pub(crate) use constraints::{Area, Bound, Constraints, Groups, Links, Literal};
pub use grade::{Difficulty, Grade};
pub(crate) use grade::{Lengths, deduce, grade, grade_within};
#[cfg(test)]
pub(crate) use sat::tests::agrees_with_search;
pub(crate) use search::{GENERATOR_NODES, count, search};
pub(crate) use wave::Sorted;
pub(crate) use what_if::shortest_refutations;

/// A partly solved board, as yes/no variables.
pub(crate) trait Position {
    /// Applies the direct rules until nothing changes. Returns the waves that took, or `None` if a rule is broken.
    fn settle(&mut self) -> Option<u32>;
    /// Whether a settled position has no open variable left.
    fn is_solved(&self) -> bool;
    /// Decides a variable that was open when the position last settled.
    fn set(&mut self, variable: usize, value: bool);
    /// A good variable to guess in a settled, unsolved position.
    fn branch(&self) -> usize;
}

/// A position that can spell out what is left of its puzzle.
pub(crate) trait Explained: Position {
    /// The guesses after which clause learning takes over. Most boards need far fewer.
    const QUICK_NODES: u64 = 400;
    /// The longest refutations that a medium and a hard board may need.
    fn lengths(&self) -> Lengths;
    /// Of a variable that `remaining` has named: whether it is open in a settled position.
    fn is_open(&self, variable: usize) -> bool;
    /// The open variables of a settled position, and the rules that still bind them.
    fn remaining(&mut self) -> Constraints;
}

/// The result of a search.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solutions<T = Grid> {
    /// How many were found, up to the limit.
    pub count: usize,
    pub first: Option<T>,
    /// Guesses, and conflicts met by clause learning.
    pub nodes: u64,
    /// False if the budget ran out, and `count` is then only a lower bound.
    pub proved: bool,
}
