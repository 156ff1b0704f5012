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

/// The board with these bulbs on it, and the cells that they light marked.
pub(super) fn with_bulbs(board: &Grid, is_bulb: impl Fn(usize) -> bool) -> Grid {
    let mut answer = board.clone();
    for_each_segment(board, |segment| {
        if segment.iter().any(|&cell| is_bulb(cell)) {
            segment.iter().for_each(|&cell| answer.cells[cell] = if is_bulb(cell) { BULB } else { LIT });
        }
    });
    answer
}

pub(super) fn violations(board: &Grid, answer: &Grid) -> Vec<Violation> {
    let is_bulb = |cell: &usize| answer.cells[*cell] == BULB;
    // The most bulbs in either segment of each cell.
    let mut in_sight = vec![0; board.cells.len()];
    for_each_segment(board, |segment| {
        let bulbs = segment.iter().copied().filter(is_bulb).count();
        segment.iter().for_each(|&cell| in_sight[cell] = in_sight[cell].max(bulbs));
    });

    let mut found = Vec::new();
    for (cell, (&given, &code)) in board.cells.iter().zip(&answer.cells).enumerate() {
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
