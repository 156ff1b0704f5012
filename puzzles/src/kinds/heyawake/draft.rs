//! Random rooms and shadings, and the changes that repair them.

use super::rooms::Rooms;
use super::{HEYAWAKE, NO_NUMBER};
use crate::random::random_bit;
use crate::stated::prelude::*;

/// The most cells that a new room aims for. Small ones fill the gaps, and repairs favour those.
const ROOM_SIZES: [usize; 8] = [8, 8, 10, 12, 14, 16, 20, 25];
/// A small board gets smaller rooms, so that it has at least so many.
const FEWEST_ROOMS: usize = 3;
/// The chance that a draft tries to shade a cell. Full rooms and empty ones are where a player can begin.
const SHADING_FIRST: f64 = 0.97;
/// The same in a change. With more the boards are harder than published ones, and with less they have too few shaded cells.
const SHADING_IN_CHANGES: f64 = 0.8;
/// The tries at a shading for new rooms.
const SHADINGS: usize = 2;
/// A change, or a look for plain doubts, tries no longer way around a shaded cell.
const STEPS_AROUND: usize = 24;
/// The cells around one that is not at the edge.
const RING: usize = 8;

pub(super) fn draft<const W: usize>(size: Size, rng: &mut Rng) -> Option<Draft> {
    let mut draft = Draft { board: Board::new(size, NO_NUMBER, Margin::None), solution: Grid::filled(size, 0) };
    let mut rooms = Rooms::<W>::new(&draft.board);
    let all = rooms.plane.all;
    build_rooms(&mut rooms, all, rng);
    draw_borders(&mut draft.board, &rooms, all);
    let solution = HEYAWAKE.fill(size, &HEYAWAKE.stated(&draft.board), rng, |_, rng| rng.random_bool(SHADING_FIRST))?;
    write_shading(&mut draft, &rooms, all.filtered(|cell| solution.is_marked(cell)), all);
    Some(draft)
}

/// Builds the rooms of the cell and of one near it anew, and shades them and the cells around them anew.
pub(super) fn change<const W: usize>(draft: &Draft, cell: usize, rng: &mut Rng) -> Option<Draft> {
    let mut rooms = Rooms::<W>::new(&draft.board);
    let cleared = rooms.around(Bits::one(cell) | Bits::one(draft.board.size.near(cell, rng)));
    build_rooms(&mut rooms, cleared, rng);

    let near = rooms.plane.with_neighbours(cleared) & rooms.plane.all;
    let far_shaded = rooms.plane.all.filtered(|cell| draft.solution.is_marked(cell)) - near;
    let start = Known { holds: far_shaded, may: far_shaded | (near - rooms.plane.with_neighbours(far_shaded)) };
    let shaded = (0..SHADINGS).find_map(|_| shade(&rooms, start, rng))?;

    let mut changed = draft.clone();
    draw_borders(&mut changed.board, &rooms, near);
    write_shading(&mut changed, &rooms, shaded, near);
    Some(changed)
}

/// Parts some cells into rooms.
fn build_rooms<const W: usize>(rooms: &mut Rooms<W>, mut free: Bits<W>, rng: &mut Rng) {
    let largest = rooms.plane.all.len() / FEWEST_ROOMS;
    while let Some(cell) = free.random(rng) {
        let most = largest.min(*ROOM_SIZES.choose(rng).expect("there are some"));
        // A rectangle is widened a side at a time, and there is a bit for each side that may still move.
        let (mut room, mut sides) = (Bits::one(cell), 0b1111);
        while sides != 0 {
            let side = random_bit(sides, rng);
            match rooms.beyond(room, side).filter(|&new| (new - free).is_empty() && (room | new).len() <= most) {
                Some(new) => room |= new,
                None => sides ^= 1 << side,
            }
        }
        rooms.build(room);
        free -= room;
    }
}

/// Shades what the views need, and most other open cells that it can.
fn shade<const W: usize>(rooms: &Rooms<W>, mut shaded: Known<W>, rng: &mut Rng) -> Option<Bits<W>> {
    loop {
        let needed = rooms.needed_in_views(shaded)?.iter().next();
        let Some(cell) = needed.or_else(|| shaded.open().random(rng)).map(Bits::one) else { return Some(shaded.holds) };
        let (around, unshaded) = (rooms.plane.with_neighbours(cell) - cell, rooms.plane.all - shaded.holds - cell);
        let is_wanted = needed.is_some() || rng.random_bool(SHADING_IN_CHANGES);
        let is_plainly_no_cut = (rooms.plane.with_rings(cell) & unshaded).len() >= RING - 1;
        match is_wanted && (is_plainly_no_cut || rooms.plane.are_joined(around & unshaded, unshaded, STEPS_AROUND)) {
            true => shaded.decide(cell, around),
            false => shaded.may -= cell,
        }
    }
}

fn draw_borders<const W: usize>(board: &mut Board, rooms: &Rooms<W>, cells: Bits<W>) {
    cells.for_each(|cell| board.edges[cell] = rooms.borders.map(|borders| borders.has(cell).into()));
}

/// Of some cells, with the numbers of their rooms.
fn write_shading<const W: usize>(draft: &mut Draft, rooms: &Rooms<W>, shaded: Bits<W>, cells: Bits<W>) {
    cells
        .for_each(|cell| (draft.solution.cells[cell], draft.board.values[cell]) = (shaded.has(cell).into(), NO_NUMBER));
    for room in rooms.each_around(cells) {
        let first = room.iter().next().expect("a room has cells");
        draft.board.values[first] = 1 + (room & shaded).len() as u8;
    }
}

/// Where a shaded cell could move within its room.
pub(super) fn plain_doubts<const W: usize>(Draft { board, solution }: &Draft, cells: &[usize]) -> Vec<usize> {
    let rooms = Rooms::<W>::new(board);
    let (plane, mut doubts) = (&rooms.plane, Bits::EMPTY);
    let shaded = plane.all.filtered(|cell| solution.is_marked(cell));
    for from in (Bits::from_iter(cells.iter().copied()) & shaded).iter().map(Bits::one) {
        let others = shaded - from;
        for to in (rooms.around(from) - from - plane.with_neighbours(others)).iter().map(Bits::one) {
            let unshaded = plane.all - others - to;
            let is_solution = !rooms.has_long_view(others | to)
                && plane.are_joined((plane.with_neighbours(to) | from) & unshaded, unshaded, STEPS_AROUND);
            doubts |= (from | to).only_if(is_solution);
        }
    }
    doubts.iter().collect()
}
