//! Step-by-step solutions. The engine finds the deductions, and a puzzle's `Teller` says what they are about.

mod numbering;
mod phrases;
mod reading;
mod teller;
pub(crate) mod walk;
mod words;

pub(crate) use phrases::{Fact, Why, cell_name};
pub use reading::{as_text, by_wave};
pub(crate) use teller::{Stated, Subject, Teller, Wording};

use crate::search::EXACT_NODES;
use crate::{Grid, Puzzle};
use serde::Serialize;

/// The rules of a step that has a refutation, and of that refutation's first step.
pub(crate) const REFUTATION: &str = "refutation";
pub(crate) const ASSUMPTION: &str = "assumption";

/// One deduction. A cell is a row and a column of the board's array, from 0.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Step {
    /// `None` for a step about a helper, and for the broken rule that ends a refutation.
    pub cell: Option<[usize; 2]>,
    /// A code of the label.
    pub value: Option<u8>,
    /// False where the value, or what a helper says, is ruled out.
    pub holds: bool,
    pub rule: &'static str,
    /// Within a refutation, they count from its assumption, which has 0.
    pub wave: u32,
    pub clues: Vec<[usize; 2]>,
    /// Earlier steps, by their place. The steps of a refutation have the places from that of its own step on.
    pub because: Vec<usize>,
    /// From the opposite assumption to a broken rule.
    pub refutation: Option<Vec<Step>>,
    /// Empty unless it was asked for.
    pub text: String,
}

impl Step {
    /// The cell, if this is the step that gives it its value.
    pub fn decided_cell(&self) -> Option<[usize; 2]> {
        self.cell.filter(|_| self.holds)
    }

    /// Whether an answer, in the label's codes, goes against it. Where a puzzle has a mark, only that counts.
    pub fn is_contradicted_by(&self, puzzle: &dyn Puzzle, answer: &Grid) -> bool {
        let (Some([row, col]), Some(value)) = (self.cell, self.value) else { return false };
        let code = answer.cells[row * answer.size.cols + col];
        match puzzle.facts().mark {
            Some((mark, _)) => (code == mark) != (value == mark),
            None => (code == value) != self.holds,
        }
    }
}

/// How much the steps tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Everything. The text takes most of the time.
    Words,
    /// All but the text.
    Reasons,
    /// Only the order of the cells is sure to be whole: a refutation that needs further assumptions is left empty. That
    /// spares the search for it, which is what makes some explanations too long.
    Order,
}

/// The steps of any board, and whether it has just one solution.
pub fn solve(puzzle: &dyn Puzzle, board: &Grid, detail: Detail) -> Result<(Vec<Step>, bool), String> {
    let found = puzzle.solve(board, 2, EXACT_NODES);
    match (found.proved, found.count) {
        (false, _) => Err("the search for its solutions ran out".into()),
        (true, 0) => Err("it has no solution".into()),
        (true, count) => Ok((puzzle.explain(board, found.first.as_ref().filter(|_| count == 1), detail)?, count == 1)),
    }
}

/// For each cell of a board, the wave of the step that decides it, or 0.
pub fn waves(board: &Grid, steps: &[Step]) -> Vec<u32> {
    let mut waves = vec![0; board.cells.len()];
    for step in steps {
        step.decided_cell().iter().for_each(|[row, col]| waves[row * board.size.cols + col] = step.wave);
    }
    waves
}

#[cfg(test)]
mod tests;
