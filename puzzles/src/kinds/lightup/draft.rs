//! A board in the making: its walls, bulbs that light it, and the number that each wall would carry.

use super::layout::Layout;
use super::settings::Placement;
use super::solver::Partial;
use super::{WALL, WHITE, rival};
use crate::bits::Bits;
use crate::{Difficulty, Grade, Grid, Rng, grading};
use rand::Rng as _;
use rand::seq::SliceRandom;

/// The cells that get their bulbs before the others.
#[derive(Clone, Copy)]
pub(super) enum Favoured {
    BesideWalls,
    /// This share of those that touch no wall.
    Apart {
        eighths: u32,
    },
}

/// A board that is being lit.
struct Light<'a, const W: usize> {
    layout: &'a Layout<W>,
    placement: Placement,
    bulbs: Bits<W>,
    unlit: Bits<W>,
}

impl<const W: usize> Light<'_, W> {
    /// Puts bulbs on random ones of these places, until all of them are lit.
    #[inline(always)]
    fn fill(&mut self, places: Bits<W>, rng: &mut Rng) {
        // On a small board, drawing only the bulbs is quicker than the first generator's shuffle of all places.
        if Layout::<W>::IS_SMALL && self.placement == Placement::Natural {
            while let Some(cell) = (places & self.unlit).random(rng) {
                self.place(cell);
            }
            return;
        }
        let mut order = Vec::with_capacity(self.layout.size.cells());
        order.extend((places & self.unlit).iter());
        order.shuffle(rng);
        for cell in order {
            if self.unlit.has(cell) {
                self.place(cell);
            }
        }
    }

    #[inline(always)]
    fn place(&mut self, cell: usize) {
        self.bulbs.insert(cell);
        self.layout.remove_reached(cell, &mut self.unlit);
    }
}

#[derive(Clone)]
pub(super) struct Draft<const W: usize> {
    pub layout: Layout<W>,
    pub walls: Bits<W>,
    pub bulbs: Bits<W>,
    pub numbers: Vec<u8>,
}

impl<const W: usize> Draft<W> {
    /// Keeps those of the `old` bulbs that still fit, and lights the rest of the board at random.
    pub fn new(layout: Layout<W>, old: Bits<W>, favoured: Favoured, placement: Placement, rng: &mut Rng) -> Self {
        let walls = layout.walls();
        let mut light = Light { layout: &layout, placement, bulbs: Bits::EMPTY, unlit: layout.white };
        light.fill(old, rng);
        match favoured {
            Favoured::BesideWalls => light.fill(layout.reached_by_any(walls), rng),
            Favoured::Apart { eighths: 0 } => {}
            Favoured::Apart { eighths } => {
                let mut apart = Bits::EMPTY;
                let choose = |cell| apart.insert_if(cell, rng.random_range(0..8) < eighths);
                (light.unlit - layout.reached_by_any(walls)).for_each(choose);
                light.fill(apart, rng);
            }
        }
        light.fill(layout.white, rng);
        let (bulbs, mut numbers) = (light.bulbs, vec![0; layout.size.cells()]);
        walls.for_each(|wall| numbers[wall] = layout.count_reached(wall, &bulbs) as u8);
        Draft { layout, walls, bulbs, numbers }
    }

    pub fn start(&self, clues: Bits<W>) -> Partial<'_, W> {
        Partial::new(&self.layout, &self.numbers, clues)
    }

    pub fn deduce(&self, position: &mut Partial<W>, grade: Grade) -> bool {
        grading::deduce(position, &|cell| self.bulbs.has(cell), grade)
    }

    /// The cells that deduction of this grade leaves open, with a number on every wall.
    pub fn undecided(&self, grade: Grade) -> Bits<W> {
        let mut position = self.start(self.walls);
        self.deduce(&mut position, grade);
        position.open
    }

    /// The cells in which other solutions differ, with a number on every wall.
    pub fn ambiguous(&self) -> Bits<W> {
        let mut position = self.start(self.walls);
        self.deduce(&mut position, Grade::Easy);
        rival::ambiguous(position, &self.bulbs)
    }

    /// The clues must leave one solution.
    pub fn grade(&self, clues: Bits<W>) -> Difficulty {
        grading::grade(self.start(clues), &|cell| self.bulbs.has(cell))
    }

    pub fn board(&self, clues: Bits<W>) -> Grid {
        let mut board = Grid::filled(self.layout.size, WHITE);
        self.walls.iter().for_each(|wall| board.cells[wall] = if clues.has(wall) { self.numbers[wall] } else { WALL });
        board
    }
}
