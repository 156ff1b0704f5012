//! The search for a second solution near a known one. Undecided cells are taken to stay as they are in the known
//! solution, and only the rules that this breaks are branched on. So its cost does not follow the board's size.

use super::layout::Layout;
use super::solver::Partial;
use crate::bits::Bits;
use crate::logic::{self, Position};

/// The guesses for one cell.
const NODES: u64 = 2000;

#[derive(Clone)]
struct Rival<'a, const W: usize> {
    position: Partial<'a, W>,
    known: &'a Bits<W>,
    /// An open cell of the tightest rule that is broken, when the position last settled.
    guess: Option<usize>,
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
    let mut rival = Rival { position: position.clone(), known, guess: None };
    rival.set(cell, !known.has(cell));
    let found = logic::search(rival, 1, NODES, Rival::branch);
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
        let Partial { open, bulbs, .. } = self.position;
        (bulbs - *self.known) | (*self.known - bulbs - open)
    }

    /// The cells whose rule may be broken.
    fn suspects(&self) -> Bits<W> {
        let Partial { layout, unlit, clues, .. } = &self.position;
        if Layout::<W>::IS_SMALL {
            return (*unlit - layout.reached_by_any(self.position.open & *self.known)) | *clues;
        }
        let mut watchers = Bits::EMPTY;
        self.changed().for_each(|cell| layout.add_watchers(cell, &mut watchers));
        watchers & (*unlit | *clues)
    }

    fn find_guess(&self) -> Option<usize> {
        let Partial { layout, open, clues, .. } = &self.position;
        let assumed = *open & *self.known;
        let is_broken = |&cell: &usize| {
            let bulbs = layout.count_reached(cell, &assumed);
            if clues.has(cell) { bulbs != self.position.missing(cell) } else { bulbs == 0 }
        };
        let tightest = self.suspects().iter().filter(is_broken).min_by_key(|&cell| layout.count_reached(cell, open))?;
        layout.reached(tightest, open).next()
    }
}

impl<const W: usize> Position for Rival<'_, W> {
    fn settle(&mut self) -> Option<u32> {
        let waves = self.position.settle()?;
        self.guess = self.find_guess();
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
