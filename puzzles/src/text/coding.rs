//! The ways in which models write an answer as numbers.

use crate::{Grid, Puzzle, Size};
use clap::ValueEnum;
use serde::Serialize;
use std::borrow::Cow;

/// No puzzle has this code, so the rule check refuses a cell that holds it.
const NO_CODE: u8 = u8::MAX;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, ValueEnum, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Coding {
    /// The label's codes, judged cell by cell
    #[default]
    Codes,
    /// 1 for a mark (such as a bulb or a shaded cell), and 0 elsewhere
    Mask,
    /// The digits less 1
    ZeroBased,
    /// Every code + 1, as in `export --format trm`
    Trm,
    /// Only the marks are read from the label's codes, and the rest is derived
    Marks,
    /// A list of the marked cells, each a row and a column from 0
    #[value(name = "cells-0")]
    #[serde(rename = "cells-0")]
    #[strum(to_string = "cells-0")]
    CellsFromZero,
    /// The same from 1
    #[value(name = "cells-1")]
    #[serde(rename = "cells-1")]
    #[strum(to_string = "cells-1")]
    CellsFromOne,
}

impl Coding {
    /// Refuses a coding that means nothing for this puzzle.
    pub fn check(self, puzzle: &dyn Puzzle) -> Result<(), String> {
        let has_marks = puzzle.facts().mark.is_some();
        let applies = match self {
            Coding::Codes | Coding::Trm => true,
            Coding::Mask | Coding::Marks | Coding::CellsFromZero | Coding::CellsFromOne => has_marks,
            Coding::ZeroBased => !has_marks,
        };
        if applies { Ok(()) } else { Err(format!("--coding {self} does not apply to {}", puzzle.facts().title)) }
    }

    /// If an answer is a list of cells, the number of the first row and column.
    pub fn first_of_cells(self) -> Option<usize> {
        [Coding::CellsFromZero, Coding::CellsFromOne].iter().position(|&coding| coding == self)
    }

    /// The answer to `board`, in the label's codes, that these numbers stand for. In `trm` they may be `padded`.
    pub fn decode(self, puzzle: &dyn Puzzle, board: &Grid, numbers: &Grid, padded: Size) -> Result<Grid, String> {
        let size = board.size;
        let area = puzzle.area(size);
        if area != size && [area, Size { rows: 1, cols: area.cells() }].contains(&numbers.size) {
            let with_margin = puzzle.as_label(board, Grid { size: area, cells: numbers.cells.clone() });
            return self.decode(puzzle, board, &with_margin, padded);
        }
        let is_padded = numbers.size == padded || numbers.size == Size { rows: 1, cols: padded.cells() };
        let cells = match numbers.size == size {
            true => Cow::from(&numbers.cells),
            false if self == Coding::Trm && is_padded => {
                size.places().map(|(row, col)| numbers.cells[row * padded.cols + col]).collect()
            }
            false => return Err(format!("the answer is {}, and its board {area}", numbers.size)),
        };
        let mapped = |code: fn(u8) -> u8| Grid { size, cells: cells.iter().copied().map(code).collect() };
        let mark = puzzle.facts().mark.map_or(NO_CODE, |(code, _)| code);
        let answer = match self {
            Coding::Codes => numbers.clone(),
            Coding::ZeroBased => mapped(|number| number.saturating_add(1)),
            Coding::Trm => mapped(|number| number.checked_sub(1).unwrap_or(NO_CODE)),
            Coding::CellsFromZero | Coding::CellsFromOne => {
                return Err(format!("a grid is no list of cells, as in {self}"));
            }
            Coding::Marks => with_marks(puzzle, board, mark, &cells, mark),
            Coding::Mask => {
                let mut answer = with_marks(puzzle, board, mark, &cells, 1);
                let strays = answer.cells.iter_mut().zip(cells.iter()).filter(|&(_, &number)| number > 1);
                strays.for_each(|(code, _)| *code = NO_CODE);
                answer
            }
        };
        Ok(puzzle.as_label(board, answer))
    }
}

/// The answer that has a mark just where the number is `marked`. One on a cell that was not to be decided stays, for the
/// rule check to find.
fn with_marks(puzzle: &dyn Puzzle, board: &Grid, mark: u8, numbers: &[u8], marked: u8) -> Grid {
    let marks = numbers.iter().map(|&number| if number == marked { mark } else { NO_CODE });
    let mut answer = puzzle.complete_answer(board, &Grid { size: board.size, cells: marks.collect() });
    for (code, &number) in answer.cells.iter_mut().zip(numbers) {
        *code = if number == marked { mark } else { *code };
    }
    answer
}
