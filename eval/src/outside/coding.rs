//! The ways in which models write an answer as numbers.

use clap::ValueEnum;
use gridsmith_puzzles::{Grid, Puzzle, Size};
use serde::Serialize;

/// No puzzle has this code, so the rule check refuses a cell that holds it.
const NO_CODE: u8 = u8::MAX;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, ValueEnum, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Coding {
    /// The label's codes, judged cell by cell
    #[default]
    Codes,
    /// 1 for a mark (a bulb or a shaded cell), and 0 elsewhere
    Mask,
    /// Sudoku's digits less 1
    ZeroBased,
    /// Every code + 1, as in `export --format trm`
    Trm,
    /// Only the marks are read from the label's codes, and the rest is derived
    Marks,
}

impl Coding {
    /// Refuses a coding that means nothing for this puzzle.
    pub fn check(self, puzzle: &dyn Puzzle) -> Result<(), String> {
        let has_marks = puzzle.facts().mark.is_some();
        let applies = match self {
            Coding::Codes | Coding::Trm => true,
            Coding::Mask | Coding::Marks => has_marks,
            Coding::ZeroBased => !has_marks,
        };
        if applies { Ok(()) } else { Err(format!("--coding {self} does not apply to {}", puzzle.facts().title)) }
    }

    /// The answer to `board`, in the label's codes, that these numbers stand for. In `trm` they may be `padded`.
    pub fn decode(self, puzzle: &dyn Puzzle, board: &Grid, numbers: &Grid, padded: Size) -> Result<Grid, String> {
        let size = board.size;
        let is_padded = numbers.size == padded || numbers.size == Size { rows: 1, cols: padded.cells() };
        let stride = match numbers.size == size {
            true => size.cols,
            false if self == Coding::Trm && is_padded => padded.cols,
            false => return Err(format!("the answer is {}, and its board {size}", numbers.size)),
        };
        let number = |cell: usize| numbers.cells[cell / size.cols * stride + cell % size.cols];
        let mark = puzzle.facts().mark.map_or(NO_CODE, |(code, _)| code);
        Ok(match self {
            Coding::Codes => numbers.clone(),
            Coding::ZeroBased => Grid::from_fn(size, |cell| number(cell).saturating_add(1)),
            Coding::Trm => Grid::from_fn(size, |cell| number(cell).checked_sub(1).unwrap_or(NO_CODE)),
            Coding::Marks => with_marks(puzzle, board, mark, |cell| number(cell) == mark),
            Coding::Mask => match numbers.cells.iter().find(|&&number| number > 1) {
                Some(number) => return Err(format!("a mask holds only 0 and 1, not {number}")),
                None => with_marks(puzzle, board, mark, |cell| number(cell) == 1),
            },
        })
    }
}

/// The answer that has just these marks. One on a cell that was not to be decided stays, for the rule check to find.
fn with_marks(puzzle: &dyn Puzzle, board: &Grid, mark: u8, is_marked: impl Fn(usize) -> bool) -> Grid {
    let marks = Grid::from_fn(board.size, |cell| if is_marked(cell) { mark } else { NO_CODE });
    let derived = puzzle.complete_answer(board, &marks);
    Grid::from_fn(board.size, |cell| if is_marked(cell) { mark } else { derived.cells[cell] })
}
