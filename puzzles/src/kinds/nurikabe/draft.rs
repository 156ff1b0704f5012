//! Random seas, and the changes that repair them.

use super::{BLANK, islands, land};
use crate::stated::prelude::*;
use crate::stated::wall;
use smallvec::SmallVec;

/// The sea stops at an island of at most one of these sizes. The islands then come out much as on published boards.
const ISLAND_SIZES: [usize; 8] = [4, 5, 6, 7, 8, 9, 10, 12];
/// The chances that a step is taken which leaves an island of one cell, and of two. Repairs would favour those.
const SMALL_ISLANDS: [f64; 2] = [0.07, 0.4];
/// The chance that the sea closes a ring.
const RINGS: f64 = 0.5;
/// The share of changes that move the coast, and not a number.
const FLIPS: f64 = 0.6;

pub(super) fn draft(size: Size, _: &Style, rng: &mut Rng) -> Option<Draft> {
    let sizes: Vec<usize> = (0..size.cells()).map(|_| *ISLAND_SIZES.choose(rng).expect("there are some")).collect();
    let sea = wall::grow(size, rng, |sea, cell, rng| {
        let closes_ring = sea.marks(size.sides(cell)) > 1;
        let is_land = |other: usize| !sea.is_marked(other);
        land(size, cell, sizes[cell], is_land).len() > sizes[cell]
            && (!closes_ring || rng.random_bool(RINGS))
            && may_flip(sea, cell, rng)
    });
    let mut board = Board::new(size, BLANK, Margin::None);
    for island in islands(&sea) {
        number(&mut board, &island, rng)?;
    }
    Some(Draft { board, solution: sea })
}

/// Whether a cell may turn from sea to land or back, by the smallest island that this leaves there.
fn may_flip(sea: &Grid, cell: usize, rng: &mut Rng) -> bool {
    let is_land = |other: usize| sea.is_marked(other) == (other == cell);
    let near = sea.size.sides(cell).chain([cell]).filter(|&other| is_land(other));
    let smallest = near.map(|other| land(sea.size, other, SMALL_ISLANDS.len(), is_land).len()).min();
    smallest.and_then(|cells| SMALL_ISLANDS.get(cells - 1)).is_none_or(|&chance| rng.random_bool(chance))
}

/// Puts an island's number in a cell of it that had one, or else in any.
fn number(board: &mut Board, island: &[usize], rng: &mut Rng) -> Option<()> {
    let mut numbered = SmallVec::<[usize; 4]>::new();
    numbered.extend(island.iter().filter(|&&cell| std::mem::take(&mut board.values[cell]) != BLANK).copied());
    let cell = numbered.choose(rng).or_else(|| island.choose(rng))?;
    board.values[*cell] = island.len().try_into().ok()?;
    Some(())
}

/// Moves an island's number to the cell, which ends any other solution that has sea there. Or else it turns a cell
/// from sea to land or back.
pub(super) fn change<const W: usize>(draft: &Draft, cell: usize, rng: &mut Rng) -> Option<Draft> {
    let size = draft.board.size;
    let island_at = |sea: &Grid, cell: usize| land(size, cell, usize::MAX, |other| !sea.is_marked(other));
    if !rng.random_bool(FLIPS) {
        let island = (!draft.solution.is_marked(cell)).then(|| island_at(&draft.solution, cell))?;
        let root = *island.iter().find(|&&other| draft.board.values[other] != BLANK)?;
        let mut changed = draft.clone();
        changed.board.values.swap(root, cell);
        return Some(changed);
    }
    let cell = size.near(cell, rng);
    let is_barred = match draft.solution.is_marked(cell) {
        true => draft.solution.marks(size.sides(cell)) == 0,
        false => wall::would_fill_square(&draft.solution, cell),
    };
    if is_barred || !may_flip(&draft.solution, cell, rng) {
        return None;
    }
    let plane = Plane::<W>::new(size);
    let sea = plane.all.filtered(|cell| draft.solution.is_marked(cell)) ^ Bits::one(cell);
    let around = plane.neighbours(Bits::one(cell)) & sea;
    let stays_connected = if sea.has(cell) { !around.is_empty() } else { plane.are_joined(around, sea, usize::MAX) };
    if !stays_connected {
        return None;
    }
    let mut changed = Draft { board: draft.board.clone(), solution: draft.solution.flipped(cell) };
    changed.board.values[cell] = BLANK;
    for other in size.sides(cell).chain([cell]).filter(|&other| !changed.solution.is_marked(other)) {
        number(&mut changed.board, &island_at(&changed.solution, other), rng)?;
    }
    Some(changed)
}

/// Where an island could give up one cell and take another.
pub(super) fn plain_doubts<const W: usize>(Draft { board, solution }: &Draft, cells: &[usize]) -> Vec<usize> {
    /// A longer way around the taken cell is left to the search.
    const STEPS: usize = 20;
    let plane = Plane::<W>::new(board.size);
    let sea = plane.all.filtered(|cell| solution.is_marked(cell));
    let (land, mut doubts) = (plane.all - sea, Bits::<W>::EMPTY);
    let mut unvisited = Bits::from_iter(cells.iter().copied()) & land;
    while let Some(start) = unvisited.iter().next() {
        let island = plane.part(start, land);
        unvisited -= island;
        let coast = (plane.with_neighbours(island) & sea) - plane.with_neighbours(land - island);
        for given_up in island.iter().filter(|&cell| board.values[cell] == BLANK).map(Bits::one) {
            for taken in (coast & plane.with_neighbours(island - given_up)).iter().map(Bits::one) {
                let (new_island, new_sea) = ((island - given_up) | taken, (sea - taken) | given_up);
                let must_join = (plane.with_neighbours(taken) | given_up) & new_sea;
                let is_solution = !plane.has_square(new_sea)
                    && plane.are_joined(new_island, new_island, usize::MAX)
                    && plane.are_joined(must_join, new_sea, STEPS);
                doubts |= (given_up | taken).only_if(is_solution);
            }
        }
    }
    doubts.iter().collect()
}
