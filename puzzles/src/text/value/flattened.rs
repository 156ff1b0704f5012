//! Boards whose cells all stand in one run.

use super::tokens::Symbols;
use super::{Sheet, as_list};
use crate::text::Format;
use crate::{Grid, Puzzle, Size};
use serde_json::Value;

/// The exact solver's budget for a look at whether a reading makes sense.
const PROBE_NODES: u64 = 20_000;
/// The rows that show whether each is a flattened board: one more than the largest board that they could also be.
pub const PROBE_ROWS: usize = 17;
/// Fewer cells than this make boards with one solution too easily by chance.
const FEWEST_PROBED_CELLS: usize = 25;
/// A 2x2 board with a single clue often has one solution, so that says nothing, however many there are.
const SMALLEST_PROBED_SIDE: usize = 3;

/// `None` if a short search cannot tell.
pub fn has_one_solution(puzzle: &dyn Puzzle, board: &Grid) -> Option<bool> {
    let found = puzzle.solve(board, 2, PROBE_NODES);
    (found.proved || found.count > 1).then_some(found.count == 1)
}

/// The size of a board of so many cells.
pub fn folded_size(puzzle: &dyn Puzzle, cells: usize) -> Option<Size> {
    let square = Size::square(cells.isqrt());
    let is_square = square.cells() == cells && puzzle.check_size(square).is_ok();
    puzzle.facts().notation.one_line_size(cells).or(is_square.then_some(square))
}

/// Whether each of these first rows of a file is a flattened board, as opposed to a row of one wide board.
///
/// A puzzle that has a form on one line is taken at its word. For any other, the rules must show it: every row, folded,
/// has exactly one solution, which the rows of a wide board as good as never have.
pub(super) fn are_folded(puzzle: &dyn Puzzle, rows: &[Value], read: impl Fn(&Value) -> Option<Grid>) -> bool {
    let rows = &rows[..rows.len().min(PROBE_ROWS)];
    let is_unique = |board: &Grid| has_one_solution(puzzle, board) == Some(true);
    let width_of =
        |row| Some(Sheet::of(&as_list(row), Symbols::of_boards(puzzle), Format::Auto).ok()?.rows.first()?.len());
    let Some(width) = rows.first().and_then(width_of) else { return false };
    if puzzle.facts().notation.one_line_size(width).is_none() {
        let enough = width.isqrt() >= SMALLEST_PROBED_SIDE && rows.len() * width >= FEWEST_PROBED_CELLS;
        return enough && rows.iter().all(|row| read(row).is_some_and(|board| is_unique(&board)));
    }
    // A run of 16 is a 4x4 Sudoku, or a row of a 16x16 one, which most often needs the larger digits.
    let boards: Vec<Grid> = rows.iter().filter_map(read).collect();
    let most_fit = 2 * boards.len() >= rows.len() || rows.len() < width.isqrt();
    let is_one_board = rows.len() == width && !boards.iter().any(is_unique);
    puzzle.check_size(Size::square(width)).is_err() || (most_fit && !is_one_board)
}
