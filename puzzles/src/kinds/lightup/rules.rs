//! The rule check.

use super::{BULB, LIT, WALL, WHITE};
use crate::{Grid, Violation};

pub(super) const KINDS: [&str; 5] =
    ["unlit_cell", "bulbs_see_each_other", "wrong_clue", "changed_wall", "lit_without_bulb"];
const UNLIT: usize = 0;
const BULBS_SEE_EACH_OTHER: usize = 1;
const WRONG_CLUE: usize = 2;
const CHANGED_WALL: usize = 3;
const LIT_WITHOUT_BULB: usize = 4;

/// Visits each unbroken run of white cells in a row or a column.
pub(super) fn for_each_segment(board: &Grid, mut visit: impl FnMut(&[usize])) {
    let mut segment = Vec::with_capacity(board.size.rows.max(board.size.cols));
    for line in board.size.lines() {
        for cell in line.map(Some).chain([None]) {
            match cell.filter(|&cell| board.cells[cell] == WHITE) {
                Some(white) => segment.push(white),
                None if segment.is_empty() => {}
                None => {
                    visit(&segment);
                    segment.clear();
                }
            }
        }
    }
}

/// The white cells that share a side with `cell`.
pub(super) fn white_sides(board: &Grid, cell: usize) -> impl Iterator<Item = usize> + Clone {
    board.size.sides(cell).filter(|&side| board.cells[side] == WHITE)
}

/// For each white cell, the most bulbs in either of its segments. Checks run in training loops, so it has no branches.
fn bulbs_in_sight(board: &Grid, is_bulb: impl Fn(usize) -> bool) -> Vec<u8> {
    let (cols, cells) = (board.size.cols, board.cells.len());
    let if_white = |cell: usize, count: u8| count * u8::from(board.cells[cell] == WHITE);
    // First the bulbs up to each cell in its row and column, and then those totals carried back.
    let mut counts = vec![0; 2 * cells + cols];
    let (in_row, in_column) = counts.split_at_mut(cells);
    for first in (0..cells).step_by(cols) {
        let mut bulbs = 0;
        for cell in first..first + cols {
            let bulb = u8::from(is_bulb(cell));
            bulbs = if_white(cell, bulbs + bulb);
            in_row[cell] = bulbs;
            in_column[cell + cols] = if_white(cell, in_column[cell] + bulb);
        }
    }
    let in_column = &mut in_column[cols..];
    for first in (0..cells).step_by(cols).rev() {
        let mut bulbs = 0;
        for cell in (first..first + cols).rev() {
            let below = in_column.get(cell + cols).copied().unwrap_or(0);
            in_column[cell] = if_white(cell, in_column[cell].max(below));
            bulbs = if_white(cell, in_row[cell].max(bulbs));
            in_row[cell] = bulbs.max(in_column[cell]);
        }
    }
    counts.truncate(cells);
    counts
}

/// The board with these bulbs on it, and the cells that they light marked. `is_bulb` is asked of walls too, in vain.
pub(super) fn with_bulbs(board: &Grid, is_bulb: impl Fn(usize) -> bool) -> Grid {
    let mut cells = bulbs_in_sight(board, &is_bulb);
    for (cell, (code, &given)) in cells.iter_mut().zip(&board.cells).enumerate() {
        let lit = if is_bulb(cell) { BULB } else { LIT };
        *code = if *code > 0 { lit } else { given };
    }
    Grid { size: board.size, cells }
}

pub(super) fn violations(board: &Grid, answer: &Grid) -> Vec<Violation> {
    let is_bulb = |cell: &usize| answer.cells[*cell] == BULB;
    let in_sight = bulbs_in_sight(board, |cell| is_bulb(&cell));
    let mut found = Vec::new();
    for (cell, (&given, &code)) in board.cells.iter().zip(&answer.cells).enumerate() {
        // Most cells are plainly right, and one test for that is quicker than the cases below.
        let is_lit = ((code == LIT) & (in_sight[cell] > 0)) | ((code == BULB) & (in_sight[cell] == 1));
        if is_lit | ((given == WALL) & (code == WALL)) {
            continue;
        }
        let kind = match (given, code) {
            (WHITE, BULB) => (in_sight[cell] > 1).then_some(BULBS_SEE_EACH_OTHER),
            (WHITE, LIT) => (in_sight[cell] == 0).then_some(LIT_WITHOUT_BULB),
            (WHITE, ..=WALL) => Some(CHANGED_WALL),
            (WHITE, _) => Some(UNLIT),
            _ => (code != given).then_some(CHANGED_WALL),
        };
        found.extend(kind.map(|kind| Violation { kind, cell }));
        if given < WALL && white_sides(board, cell).filter(is_bulb).count() != usize::from(given) {
            found.push(Violation { kind: WRONG_CLUE, cell });
        }
    }
    found
}
