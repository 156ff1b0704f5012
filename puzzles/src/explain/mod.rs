//! Step-by-step solutions. The engine finds the deductions, and a puzzle's `Teller` says what they are about.
//!
//! `numbering` makes a step of each deduction, for programs. `narrator` gathers them into sentences and `story` into a
//! text, for readers. Both have their sentences from `words`, and that has them from the puzzle's `phrases`.

mod grammar;
mod narrator;
mod numbering;
mod phrases;
mod story;
mod teller;
pub(crate) mod walk;
mod words;

pub(crate) use phrases::{Fact, Helpers, Saying, Voice, Why, cell_name};
pub use story::Story;
pub(crate) use story::unsolved;
pub use teller::Telling;
pub(crate) use teller::{Counted, Subject, Teller, Wording};

use crate::engine::{Aim, Deduction, Literal};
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

/// A board's deductions, which give its steps and its story.
pub struct Proof {
    telling: Telling,
    deductions: Vec<Deduction>,
    detail: Detail,
}

impl Proof {
    /// Solves a board, given its one solution. Of a board with several it takes none, and goes as far as the direct rules
    /// do. The board must have a solution.
    pub fn new(puzzle: &dyn Puzzle, board: &Grid, solution: Option<&Grid>, detail: Detail) -> Result<Proof, String> {
        Proof::of(puzzle.telling(board), solution, detail, Goal::AllCells)
    }

    pub(crate) fn of(telling: Telling, solution: Option<&Grid>, detail: Detail, goal: Goal) -> Result<Proof, String> {
        let answer = solution.map(|solution| telling.values(solution));
        let is_wanted = |literal: Literal| {
            let is_goal = |(cell, _)| !matches!(goal, Goal::Cell(wanted) if wanted != cell);
            !telling.is_given(literal) && telling.decision(literal).is_some_and(is_goal)
        };
        let aim = Aim {
            answer: answer.as_deref(),
            is_wanted: &is_wanted,
            wants_one: goal != Goal::AllCells,
            is_given: &|literal| telling.is_given(literal),
            is_instant: &|rule| telling.teller.is_instant(rule),
            nests: detail != Detail::Order,
        };
        let deductions = telling.statement.prove(&aim)?;
        Ok(Proof { telling, deductions, detail })
    }
}

/// What a proof is to decide.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    AllCells,
    AnyCell,
    Cell(usize),
}

/// The one solution of a board, or `None` if it has several.
pub(crate) fn only_solution(puzzle: &dyn Puzzle, board: &Grid) -> Result<Option<Grid>, String> {
    let found = puzzle.solve(board, 2, EXACT_NODES);
    match (found.proved, found.count) {
        (false, _) => Err("the search for its solutions ran out".into()),
        (true, 0) => Err("it has no solution".into()),
        (true, count) => Ok(found.first.filter(|_| count == 1)),
    }
}

/// The proof of any board, and whether it has just one solution.
pub fn solve(puzzle: &dyn Puzzle, board: &Grid, detail: Detail) -> Result<(Proof, bool), String> {
    let solution = only_solution(puzzle, board)?;
    Ok((Proof::new(puzzle, board, solution.as_ref(), detail)?, solution.is_some()))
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
