//! The plain solver that tests compare the fast ones with.

use super::BLANK;
use super::rules::Shape;
use crate::Grid;

/// Tries each digit that fits in the blank where the fewest do.
pub(super) fn count(board: &Grid, limit: usize) -> usize {
    let shape = Shape::of(board.size);
    let fits = |cell: usize, digit: u8| {
        let mut peers = shape.houses_of[cell].iter().flat_map(|&house| &shape.houses[house]);
        peers.all(|&peer| peer == cell || board.cells[peer] != digit)
    };
    if board.cells_where(|code| code != BLANK).any(|cell| !fits(cell, board.cells[cell])) {
        return 0;
    }
    let digits = |cell| (1..=shape.side as u8).filter(move |&digit| fits(cell, digit));
    let Some(cell) = board.cells_where(|code| code == BLANK).min_by_key(|&cell| digits(cell).count()) else { return 1 };
    let mut found = 0;
    for digit in digits(cell) {
        if found < limit {
            let mut next = board.clone();
            next.cells[cell] = digit;
            found += count(&next, limit - found);
        }
    }
    found
}
