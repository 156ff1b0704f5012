//! The plain solver that tests compare the fast one with.

use super::{SHADED, UNSHADED, rules};
use crate::Grid;

/// Tries every set of shaded cells that do not touch, and asks the rule check about each.
pub(super) fn count(board: &Grid, limit: usize) -> usize {
    extend(board, &Grid::filled(board.size, UNSHADED), 0, limit)
}

fn extend(board: &Grid, answer: &Grid, from: usize, limit: usize) -> usize {
    let mut found = usize::from(rules::violations(board, answer).is_empty());
    for cell in from..board.cells.len() {
        if found < limit && board.size.sides(cell).all(|side| answer.cells[side] == UNSHADED) {
            let mut next = answer.clone();
            next.cells[cell] = SHADED;
            found += extend(board, &next, cell + 1, limit - found);
        }
    }
    found
}
