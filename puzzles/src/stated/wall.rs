//! What the puzzles share whose marks are connected and fill no 2x2, and those whose marks may not touch.

use super::prelude::*;

pub(crate) const NO_BLOCK: Why = Why::new(
    "no block of four",
    Voice::Count,
    "{cells} would complete a block of 2x2 with {yes}, so {told}",
    "{yes} form a block of 2x2",
);
pub(crate) const SHADED_APART: Why = Why::new(
    "shaded apart",
    Voice::Cause,
    "the shaded {yes} may have no shaded neighbour, so {told}",
    "the shaded {yes} share a side",
);
pub(crate) const UNSHADED_CONNECTED: Why = Why::connection(
    "connected",
    [
        "{cells} cannot be joined to the unshaded {no}, so {told}",
        "[the unshaded {no} can be joined only through {cells}|some cell must be unshaded]\
         [, past the shaded {yes}], so {told}",
    ],
    "[the unshaded {no} cannot be joined|no cell is unshaded][, past the shaded {yes}]",
);

pub(crate) fn check([split, square]: [Rule; 2], answer: &Grid, broken: &mut Broken) {
    broken.where_cut_off(split, answer.size.parts(|cell| answer.is_marked(cell)));
    for cells in answer.size.squares() {
        broken.unless(answer.marks(cells) < cells.len(), square, cells[0]);
    }
}

pub(crate) fn state([split, square]: [Rule; 2], size: Size, statement: &mut Statement) {
    statement.connected(split, size, (0..size.cells()).map(mark).collect(), None);
    for cells in size.squares() {
        statement.at_most(square, cells.len() - 1, cells.map(mark));
    }
}

pub(crate) fn would_fill_square(wall: &Grid, cell: usize) -> bool {
    let ring = wall.size.ring(cell).map(|place| place.is_some_and(|other| wall.is_marked(other)));
    (0..ring.len()).step_by(2).any(|side| (side..side + 3).all(|at| ring[at % ring.len()]))
}

/// Grows a wall from a random cell, for as long as it can go on. It enters a cell only if `may_enter` says so.
pub(crate) fn grow(size: Size, rng: &mut Rng, may_enter: impl Fn(&Grid, usize, &mut Rng) -> bool) -> Grid {
    let mut wall = Grid::filled(size, 0);
    let mut frontier = vec![rng.random_range(0..size.cells())];
    let mut is_first = true;
    while !frontier.is_empty() {
        let cell = frontier.swap_remove(rng.random_range(0..frontier.len()));
        let is_free = !wall.is_marked(cell) && !would_fill_square(&wall, cell);
        if std::mem::take(&mut is_first) || (is_free && may_enter(&wall, cell, rng)) {
            wall.cells[cell] = MARK;
            frontier.extend(size.sides(cell));
        }
    }
    wall
}

/// No two marks touch, even at a corner.
pub(crate) fn state_apart(rule: Rule, size: Size, statement: &mut Statement) {
    if size.rows.min(size.cols) == 1 {
        size.pairs().for_each(|pair| statement.at_most(rule, 1, pair.map(mark)));
    }
    size.squares().for_each(|square| statement.at_most(rule, 1, square.map(mark)));
}
