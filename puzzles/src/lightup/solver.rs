//! The exact solver. A variable is a cell, and "yes" is a bulb. The direct rules, all in `wave`:
//!
//! - a clue that has its bulbs rules out its other neighbours;
//! - a clue that needs all its open neighbours gets them;
//! - an unlit cell that only one open cell can light gets that bulb;
//! - a bulb rules out the cells that it lights (`set`).

use super::{BULB, LIT, WALL, WHITE};
use crate::bits::Bits;
use crate::logic::{self, Constraints, Explained, Lengths, Position};
use crate::{Difficulty, Grid, Size, Solutions};
use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

/// Where the walls are, and so which cells reach which.
#[derive(Clone)]
pub(super) struct Layout<const W: usize> {
    pub size: Size,
    pub white: Bits<W>,
    /// For a white cell, the cells that it lights, itself included. For a wall, its white neighbours.
    pub reach: Vec<Bits<W>>,
}

impl<const W: usize> Layout<W> {
    pub fn new(size: Size, white: Bits<W>) -> Self {
        let mut reach = vec![Bits::EMPTY; size.cells()];
        let mut scan = |first: usize, stride: usize, length: usize| {
            // Each way along the line, a cell reaches the white run behind it. A wall reaches the last cell alone.
            for backwards in [false, true] {
                let (mut run, mut last) = (Bits::EMPTY, Bits::EMPTY);
                for step in 0..length {
                    let cell = first + stride * if backwards { length - 1 - step } else { step };
                    let is_white = white.has(cell);
                    let before = std::mem::replace(&mut last, Bits::EMPTY);
                    last.insert_if(cell, is_white);
                    run = (run | last).only_if(is_white);
                    reach[cell] |= run | before;
                }
            }
        };
        (0..size.rows).for_each(|row| scan(row * size.cols, 1, size.cols));
        (0..size.cols).for_each(|col| scan(col, size.cols, size.rows));
        Layout { size, white, reach }
    }

    /// The empty board. `numbers` holds the number of each wall that is later made a clue.
    pub fn start<'a>(&'a self, numbers: &'a [u8], clues: Bits<W>) -> Partial<'a, W> {
        Partial { layout: self, numbers, open: self.white, unlit: self.white, bulbs: Bits::EMPTY, clues }
    }
}

#[derive(Clone)]
pub(super) struct Partial<'a, const W: usize> {
    layout: &'a Layout<W>,
    numbers: &'a [u8],
    /// Cells that may still take a bulb.
    pub open: Bits<W>,
    unlit: Bits<W>,
    pub bulbs: Bits<W>,
    /// Clues that are not yet met.
    pub clues: Bits<W>,
}

impl<const W: usize> Partial<'_, W> {
    /// How many more bulbs a clue needs. Past its number this wraps round, to more than it could ever get.
    #[inline(always)]
    fn missing(&self, clue: usize) -> usize {
        usize::from(self.numbers[clue]).wrapping_sub((self.layout.reach[clue] & self.bulbs).len())
    }

    /// Applies every direct rule once. Tells whether anything changed, or `None` if a rule is broken.
    #[inline(always)]
    fn wave(&mut self) -> Option<bool> {
        let [mut place, mut rule_out, mut met] = [Bits::EMPTY; 3];
        let mut broken = false;
        for clue in self.clues.iter() {
            let free = self.layout.reach[clue] & self.open;
            let (missing, room) = (self.missing(clue), free.len());
            broken |= missing > room;
            rule_out |= free.only_if(missing == 0);
            place |= free.only_if(missing == room);
            met.insert_if(clue, (missing == 0) | (missing == room));
        }
        for cell in self.unlit.iter() {
            let sources = self.layout.reach[cell] & self.open;
            broken |= sources.is_empty();
            place |= sources.only_if(sources.len() == 1);
        }
        self.clues -= met;
        self.open -= rule_out;
        for bulb in place.iter() {
            broken |= !self.open.has(bulb);
            self.set(bulb, true);
        }
        (!broken).then_some(!(place | rule_out).is_empty())
    }
}

/// Compiled for each processor's vectors and bit counts.
#[simd]
fn settle<S: Simd, const W: usize>(_: S, position: &mut Partial<W>) -> Option<u32> {
    let mut waves = 0;
    while position.wave()? {
        waves += 1;
    }
    Some(waves)
}

impl<const W: usize> Position for Partial<'_, W> {
    fn settle(&mut self) -> Option<u32> {
        dispatch!(Level::new(), simd => settle(simd, self))
    }

    fn is_solved(&self) -> bool {
        self.unlit.is_empty()
    }

    #[inline(always)]
    fn set(&mut self, cell: usize, bulb: bool) {
        if bulb {
            self.bulbs.insert(cell);
            self.open -= self.layout.reach[cell];
            self.unlit -= self.layout.reach[cell];
        } else {
            self.open.remove(cell);
        }
    }

    fn branch(&self) -> usize {
        // On a wide-open board the tightest of the first few cells is as good as the tightest of all.
        let needs = self.clues.iter().take(64).chain(self.unlit.iter().take(64));
        let tightest = needs.map(|cell| self.layout.reach[cell] & self.open).min_by_key(Bits::len);
        tightest.and_then(|sources| sources.iter().next()).expect("a settled, unsolved position has an open cell")
    }
}

impl<const W: usize> Explained for Partial<'_, W> {
    const LENGTHS: Lengths = Lengths { medium: 3, hard: 6 };
    // A wave is a pass over the whole board, so a guess costs too much on a very large one.
    const QUICK_NODES: u64 = if W > 16 { 2 } else { 400 };

    fn remaining(&self) -> Constraints {
        let Layout { size, reach, .. } = self.layout;
        let mut rules = Constraints::new(size.cells(), self.open.iter());
        for cell in self.open.iter() {
            // Each segment is listed from its first open cell.
            let row = cell - cell % size.cols..cell - cell % size.cols + size.cols;
            for in_row in [true, false] {
                let seen = (reach[cell] & self.open).iter();
                let segment = seen.filter(|other| *other == cell || row.contains(other) == in_row);
                if segment.clone().next() == Some(cell) {
                    rules.at_most(1, true, segment);
                }
            }
        }
        for cell in self.unlit.iter() {
            rules.at_least_one((reach[cell] & self.open).iter());
        }
        for clue in self.clues.iter() {
            let free = reach[clue] & self.open;
            rules.at_most(self.missing(clue), true, free.iter());
            rules.at_most(free.len() - self.missing(clue), false, free.iter());
        }
        rules
    }
}

/// The board with a full set of bulbs on it.
pub(super) fn solution<const W: usize>(board: &Grid, bulbs: &Bits<W>) -> Grid {
    Grid::from_fn(board.size, |cell| match board.cells[cell] {
        WHITE => LIT - u8::from(bulbs.has(cell)) * (LIT - BULB),
        wall => wall,
    })
}

fn with_start<const W: usize, T>(board: &Grid, work: impl FnOnce(Partial<W>) -> T) -> T {
    let layout = Layout::new(board.size, board.cells_where(|code| code == WHITE).collect());
    work(layout.start(&board.cells, board.cells_where(|code| code < WALL).collect()))
}

pub(super) fn solve<const W: usize>(board: &Grid, limit: usize, nodes: u64) -> Solutions {
    with_start::<W, _>(board, |start| logic::count(start, limit, nodes).map(|end| solution(board, &end.bulbs)))
}

pub(super) fn grade<const W: usize>(board: &Grid, solution: &Grid) -> Difficulty {
    with_start::<W, _>(board, |start| logic::grade(start, &|cell| solution.cells[cell] == BULB))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Puzzle, Stream, Style, lightup::LightUp, seeded};

    #[test]
    fn grades_are_those_of_a_plain_refuter() {
        let generate = LightUp.generator(&Style::default(), Size::square(8));
        for (index, grade) in (0..16).zip(crate::Grade::ALL.into_iter().cycle()) {
            let rng = &mut seeded(0, Stream::Sample, index);
            let made = (0..100).find_map(|_| generate(Some(grade), rng)).unwrap();
            let (solution, difficulty) = made.unique.unwrap();
            assert_eq!(
                with_start::<1, _>(&made.board, |start| logic::plain::grade(start, &|cell| solution.cells[cell]
                    == BULB)),
                difficulty
            );
        }
    }

    #[test]
    fn clause_learning_counts_as_plain_search_does() {
        let counts = (0..300).filter_map(|index| {
            let rng = &mut seeded(0, Stream::Sample, index);
            let mut board = LightUp.generator(&Style::default(), Size { rows: 4, cols: 16 })(None, rng)?.board;
            let clue = board.cells_where(|code| code < WALL).next()?;
            board.cells[clue] = (index % 7) as u8;
            with_start::<1, _>(&board, |start| logic::agrees_with_search(start))
        });
        assert!(counts.filter(|&count| count < 20).count() > 30);
    }
}
