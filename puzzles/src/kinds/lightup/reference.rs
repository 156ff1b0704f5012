//! The plain solver that tests compare the fast one with.

use super::{BULB, WHITE, rules};
use crate::Grid;

/// Tries every set of bulbs that do not see each other, and asks the rule check about each.
pub(super) fn count(board: &Grid, limit: usize) -> usize {
    extend(board, board, 0, limit)
}

fn extend(board: &Grid, answer: &Grid, from: usize, limit: usize) -> usize {
    let mut found = usize::from(rules::violations(board, answer).is_empty());
    for bulb in (from..board.cells.len()).filter(|&cell| answer.cells[cell] == WHITE) {
        if found < limit {
            let next = rules::with_bulbs(board, |cell| cell == bulb || answer.cells[cell] == BULB);
            found += extend(board, &next, bulb + 1, limit - found);
        }
    }
    found
}
