//! Heyawake on bitboards.

use super::rooms::Rooms;
use crate::stated::prelude::{AnySketch, Bits, Clue, Draft, Known, Next, OutOfNodes, Purpose, Sketch, if_small};

pub(super) fn of(draft: &Draft, _: Purpose) -> Option<Box<dyn AnySketch>> {
    // On a single line, a cut need not have an unshaded cell on each side.
    let size = Some(draft.board.size).filter(|size| size.rows.min(size.cols) > 1)?;
    if_small!(size, boxed(draft))
}

fn boxed<const W: usize>(draft: &Draft) -> Box<dyn AnySketch> {
    let rooms = Rooms::<W>::new(&draft.board);
    let solution = rooms.plane.all.filtered(|cell| draft.solution.is_marked(cell));
    let mut room_of = vec![Bits::EMPTY; draft.board.size.cells()];
    for room in rooms.each_around(rooms.plane.all) {
        room.for_each(|cell| room_of[cell] = room);
    }
    Box::new(House { rooms, solution, room_of })
}

struct House<const W: usize> {
    rooms: Rooms<W>,
    solution: Bits<W>,
    /// By cell.
    room_of: Vec<Bits<W>>,
}

#[derive(Clone, Copy)]
struct Position<const W: usize> {
    shaded: Known<W>,
    /// The cells of the rooms whose numbers are given.
    numbered: Bits<W>,
    /// The cells that were open when their rooms were last counted.
    uncounted: Bits<W>,
    /// A cell in each room that has its number since then.
    newly_numbered: Bits<W>,
    /// The shaded cells when the cuts were last found.
    walls: Bits<W>,
}

impl<const W: usize> House<W> {
    /// The rooms that have any of these cells, each with its number.
    #[inline(always)]
    fn rooms_with(&self, mut cells: Bits<W>) -> impl Iterator<Item = (Bits<W>, usize)> {
        std::iter::from_fn(move || {
            let room = self.room_of[cells.iter().next()?];
            cells -= room;
            Some((room, (room & self.solution).len()))
        })
    }

    /// Applies each rule but the connection once. `None` if one is broken.
    #[inline(always)]
    fn follow_counts(&self, position: &mut Position<W>) -> Option<()> {
        let shaded = &mut position.shaded;
        shaded.may -= self.rooms.plane.neighbours(shaded.holds);
        let news = (position.uncounted - shaded.open()) | std::mem::replace(&mut position.newly_numbered, Bits::EMPTY);
        position.uncounted = shaded.open();
        let (mut holding, mut failing, mut is_broken) = (self.rooms.needed_in_views(*shaded)?, Bits::EMPTY, false);
        for (room, number) in self.rooms_with(news & position.numbered) {
            let (fewest, most) = ((room & shaded.holds).len(), (room & shaded.may).len());
            is_broken |= (fewest > number) | (most < number);
            holding |= room.only_if(most == number);
            failing |= room.only_if(fewest == number);
        }
        shaded.decide(holding, failing);
        (!is_broken && shaded.faults().is_empty()).then_some(())
    }

    fn departures(&self, position: &Position<W>, cells: Bits<W>) -> impl Iterator<Item = Position<W>> {
        position.shaded.departures(cells, self.solution).map(|shaded| Position { shaded, ..*position })
    }

    /// Of a shading that keeps the other rules: the shaded cells around the smallest part, if there are several.
    fn fence(&self, shaded: Bits<W>) -> Option<Bits<W>> {
        let plane = &self.rooms.plane;
        let part = plane.part((plane.all - shaded).iter().next()?, plane.all - shaded);
        let smaller = std::cmp::min_by_key(part, plane.all - shaded - part, Bits::len);
        Some(plane.neighbours(plane.part(smaller.iter().next()?, smaller)) & shaded)
    }
}

impl<const W: usize> Sketch for House<W> {
    type Position = Position<W>;

    fn blank(&self) -> Position<W> {
        let (all, none) = (self.rooms.plane.all, Bits::EMPTY);
        Position { shaded: Known::open_in(all), numbered: none, uncounted: all, newly_numbered: none, walls: none }
    }

    fn give(&self, position: &mut Position<W>, clue: Clue, _: u8) {
        position.numbered |= self.room_of[clue.at()];
        position.newly_numbered.insert(clue.at());
    }

    fn breaches(&self, position: &Position<W>, clue: Clue, _: u8) -> impl Iterator<Item = Position<W>> {
        self.departures(position, self.room_of[clue.at()])
    }

    fn settle(&self, position: &mut Position<W>) -> bool {
        let plane = &self.rooms.plane;
        while self.follow_counts(position).is_some() {
            let shaded = &mut position.shaded;
            if shaded.open() == position.uncounted && shaded.holds != position.walls {
                let (unshaded, new) = (plane.all - shaded.holds, shaded.holds - position.walls);
                // One new cell alone was no cut.
                if new.len() > 1 && !plane.are_joined(plane.neighbours(new) & unshaded, unshaded, usize::MAX) {
                    return false;
                }
                // Beside each shaded cell stand unshaded ones, so every cut would part some of those.
                shaded.may -= plane.cuts(unshaded, shaded.open());
                position.walls = shaded.holds;
            }
            if shaded.open() == position.uncounted {
                return true;
            }
        }
        false
    }

    fn is_solved(&self, position: &Position<W>) -> bool {
        position.shaded.open().is_empty()
    }

    fn open_variables(&self, position: &Position<W>) -> Vec<usize> {
        position.shaded.open().iter().collect()
    }

    /// Lets the known solution fill in all that is open. Of the rules that this breaks, it mends the one that has the
    /// fewest ways out.
    fn next(&self, position: &Position<W>) -> Next<Position<W>> {
        let (filled, open) = (position.shaded.filled_from(self.solution), position.shaded.open());
        let wrong_rooms = self.rooms_with((filled ^ self.solution) & position.numbered).filter_map(|(room, number)| {
            let count = (room & filled).len();
            (count != number).then(|| if count < number { room - filled } else { room & filled })
        });
        let counts = wrong_rooms.chain(self.rooms.long_views(filled)).map(|cells| cells & open).min_by_key(Bits::len);
        let Some(ways_out) = counts.or_else(|| self.fence(filled)) else { return Next::Solution };
        let Some(cell) = (ways_out & open).iter().next() else { return Next::DeadEnd };
        let [changed, kept] =
            position.shaded.either(cell, self.solution).map(|shaded| Position { shaded, ..*position });
        Next::Either(changed, kept)
    }

    fn second_solution(&self, position: &Position<W>) -> Result<Option<Vec<usize>>, OutOfNodes> {
        let rival = self.search_each(self.departures(position, self.rooms.plane.all))?;

        Ok(rival.map(|rival| (rival.shaded.filled_from(self.solution) ^ self.solution).iter().collect()))
    }
}
