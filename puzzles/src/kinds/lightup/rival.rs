//! The search for a second solution near a known one. Undecided cells are taken to stay as they are in the known
//! solution, and only the rules that this breaks are branched on. So its cost does not follow the board's size.

use super::layout::Layout;
use super::solver::Partial;
use crate::bits::Bits;
use crate::grading::{self, Position};

/// The guesses for one cell.
const NODES: u64 = 2000;

#[derive(Clone)]
struct Rival<'a, const W: usize> {
    position: Partial<'a, W>,
    known: &'a Bits<W>,
    /// An open cell of the tightest rule that is broken, when the position last settled.
    guess: Option<usize>,
    /// On a large board: the cells that had changed by then, and those whose rule that broke.
    seen_changed: Bits<W>,
    broken: Bits<W>,
}

/// Whether a settled position may have a solution that differs from `known` beside `wall`.
pub(super) fn differs_beside<const W: usize>(mut position: Partial<W>, known: &Bits<W>, wall: usize) -> bool {
    loop {
        let Some(cell) = position.layout.reached(wall, &position.open).next() else { return false };
        if !difference_at(&mut position, known, cell).is_empty() {
            return true;
        }
    }
}

/// The cells in which other solutions of a settled position differ from `known`: enough of them to cover each of its
/// bulbs that is in doubt.
pub(super) fn ambiguous<const W: usize>(mut position: Partial<W>, known: &Bits<W>) -> Bits<W> {
    let mut cells = Bits::EMPTY;
    while let Some(bulb) = ((position.open & *known) - cells).iter().next() {
        cells |= difference_at(&mut position, known, bulb);
    }
    cells
}

/// The cells in which some solution differs from `known`, this open `cell` among them. If there is no such solution,
/// it decides the cell. If the budget runs out, that cell stays in doubt.
fn difference_at<const W: usize>(position: &mut Partial<W>, known: &Bits<W>, cell: usize) -> Bits<W> {
    let (seen_changed, broken) = (Bits::EMPTY, Bits::EMPTY);
    let mut rival = Rival { position: position.clone(), known, guess: None, seen_changed, broken };
    rival.set(cell, !known.has(cell));
    let found = grading::search(rival, 1, NODES, Rival::branch);
    match found.first {
        Some(rival) => rival.changed(),
        None if found.proved => {
            position.set(cell, known.has(cell));
            position.settle();
            Bits::EMPTY
        }
        None => Bits::one(cell),
    }
}

impl<const W: usize> Rival<'_, W> {
    fn changed(&self) -> Bits<W> {
        let Partial { open, bulbs, .. } = &self.position;
        (*bulbs - *self.known) | (*self.known - *bulbs - *open)
    }

    /// The cells whose rule may be broken.
    fn suspects(&mut self) -> Bits<W> {
        let Partial { layout, unlit, clues, .. } = &self.position;
        if Layout::<W>::IS_SMALL {
            return (*unlit - layout.reached_by_any(self.position.open & *self.known)) | *clues;
        }
        // Only a further change can break a further rule.
        let changed = self.changed();
        (changed - self.seen_changed).for_each(|cell| {
            layout.add_sides(cell, &mut self.broken);
            if self.known.has(cell) {
                layout.for_each_in_cross(cell, |other| self.broken.insert(other));
            }
        });
        self.seen_changed = changed;
        self.broken & (*unlit | *clues)
    }

    /// The broken rule that has the fewest open cells, if there is one.
    fn tightest_broken(&mut self) -> Option<usize> {
        let suspects = self.suspects();
        let (position, broken) = (&self.position, &mut self.broken);
        let Partial { layout, open, clues, .. } = position;
        let assumed = *open & *self.known;
        // Its room, and the cell.
        let mut tightest = (usize::MAX, 0);
        *broken = Bits::EMPTY;
        suspects.for_each(|cell| {
            let bulbs = layout.count_reached(cell, &assumed);
            let is_broken = if clues.has(cell) { bulbs != position.missing(cell) } else { bulbs == 0 };
            if is_broken {
                broken.insert(cell);
                tightest = tightest.min((position.room(cell), cell));
            }
        });
        (tightest.0 < usize::MAX).then_some(tightest.1)
    }
}

impl<const W: usize> Position for Rival<'_, W> {
    fn settle(&mut self) -> Option<u32> {
        let waves = self.position.settle()?;
        self.guess = match self.tightest_broken() {
            Some(cell) => Some(self.position.layout.reached(cell, &self.position.open).next()?),
            None => None,
        };
        Some(waves)
    }

    fn is_solved(&self) -> bool {
        self.guess.is_none()
    }

    fn set(&mut self, cell: usize, bulb: bool) {
        self.position.set(cell, bulb);
    }

    fn branch(&self) -> usize {
        self.guess.expect("an unsolved position has a broken rule")
    }
}
