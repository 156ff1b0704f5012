//! Finding the answer in a value or in a language model's reply: drop the thinking, strip the markup, and read cells.
//!
//! Which grid is taken, and what its symbols mean, never depends on whether that makes it right. So a reply gains
//! nothing by offering several.

mod cell_list;
mod markup;
mod redraw;
mod samples;
mod scanner;
mod search;
mod symbols;

use super::excerpt;
use crate::{Grid, Puzzle};
pub use cell_list::read_cell_list;
pub(super) use markup::closed_answers;
pub use samples::samples;
use serde_json::Value;
pub use symbols::Written;

/// Reads an answer to `board`, or its label, in any form that a board takes, or from free text.
pub fn read_answer(puzzle: &dyn Puzzle, board: &Grid, value: &Value) -> Result<Written, String> {
    let key = symbols::Key::new(puzzle, board);
    let Value::String(text) = value else { return key.read_whole(value) };
    search::find_answer(&key, text).ok_or_else(|| {
        format!("{} holds no {} grid, or several answers at once", excerpt(text.trim()), puzzle.area(board.size))
    })
}
