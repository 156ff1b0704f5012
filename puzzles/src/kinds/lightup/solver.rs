//! The exact solver. A variable is a cell, and "yes" is a bulb. The direct rules, all in `wave`:
//!
//! - a clue that has its bulbs rules out its other neighbours;
//! - a clue that needs all its open neighbours gets them;
//! - an unlit cell that only one open cell can light gets that bulb;
//! - a bulb rules out the cells that it lights (`set`).

use super::layout::Layout;
use super::rules::with_bulbs;
use super::{BULB, LIT, WALL, WHITE};
use crate::bits::Bits;
use crate::grading::{self, Constraints, Explained, Lengths, Position};
use crate::search::settled;
use crate::simd::level;
use crate::{Answer, Difficulty, Grid, Solutions};
use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use std::cmp::Ordering;

#[derive(Clone)]
pub(super) struct Partial<'a, const W: usize> {
    pub layout: &'a Layout<W>,
    numbers: &'a [u8],
    /// Cells that may still take a bulb.
    pub open: Bits<W>,
    pub unlit: Bits<W>,
    pub bulbs: Bits<W>,
    /// Clues that are not yet met.
    pub clues: Bits<W>,
    /// On a large board, the cells whose rule may have something new to say.
    stale: Bits<W>,
    /// On a large one, `open` with its cells numbered by column, so that every segment is a run of bits.
    open_by_column: Bits<W>,
    /// On a small one, the cells that were open in the last wave.
    seen_open: Bits<W>,
}

impl<'a, const W: usize> Partial<'a, W> {
    /// The empty board. `numbers` holds the number of each wall that is ever made a clue.
    pub fn new(layout: &'a Layout<W>, numbers: &'a [u8], clues: Bits<W>) -> Self {
        let white = layout.white;
        let mut open_by_column = Bits::EMPTY;
        if !Layout::<W>::IS_SMALL {
            white.for_each(|cell| open_by_column.insert(layout.by_column(cell)));
        }
        Partial {
            layout,
            numbers,
            open: white,
            unlit: white,
            bulbs: Bits::EMPTY,
            clues,
            stale: white | clues,
            open_by_column,
            seen_open: Bits::EMPTY,
        }
    }

    pub fn add_clues(&mut self, clues: Bits<W>) {
        self.clues |= clues;
        self.stale |= clues;
    }

    /// How many more bulbs a clue needs. Past its number this wraps round, to more than it could ever get.
    #[inline(always)]
    pub fn missing(&self, clue: usize) -> usize {
        usize::from(self.numbers[clue]).wrapping_sub(self.layout.count_reached(clue, &self.bulbs))
    }

    /// Applies every direct rule once. Tells whether anything changed, or `None` if a rule is broken.
    #[inline(always)]
    fn wave(&mut self) -> Option<bool> {
        let [mut place, mut rule_out, mut met] = [Bits::EMPTY; 3];
        let mut broken = false;
        self.clues.for_each(|clue| {
            let free = self.layout.reach[clue] & self.open;
            let (missing, room) = (self.missing(clue), free.len());
            broken |= missing > room;
            rule_out |= free.only_if(missing == 0);
            place |= free.only_if(missing == room);
            met.insert_if(clue, (missing == 0) | (missing == room));
        });
        // New clues alone tell the unlit cells nothing.
        if std::mem::replace(&mut self.seen_open, self.open) != self.open {
            // The cells that at least one open cell can light, and at least two.
            let [mut once, mut twice] = [Bits::EMPTY; 2];
            self.open.for_each(|cell| {
                twice |= once & self.layout.reach[cell];
                once |= self.layout.reach[cell];
            });
            broken |= !(self.unlit - once).is_empty();
            (self.unlit - twice).for_each(|cell| place |= self.layout.reach[cell] & self.open);
        }
        self.clues -= met;
        self.open -= rule_out;
        place.for_each(|bulb| {
            broken |= !self.open.has(bulb);
            self.set(bulb, true);
        });
        (!broken).then_some(!(place | rule_out).is_empty())
    }

    /// The same as `wave`, at a cost that follows the changes and not the size of the board.
    fn sparse_wave(&mut self) -> Option<bool> {
        let (layout, mut place, mut rule_out) = (self.layout, Vec::new(), Vec::new());
        for cell in std::mem::replace(&mut self.stale, Bits::EMPTY).iter() {
            if self.unlit.has(cell) {
                match self.room(cell) {
                    0 => return None,
                    1 => place.extend(layout.reached(cell, &self.open).next()),
                    _ => {}
                }
            } else if self.clues.has(cell) {
                let free = layout.reached(cell, &self.open);
                match self.missing(cell) {
                    0 => rule_out.extend(free),
                    missing => match missing.cmp(&layout.count_reached(cell, &self.open)) {
                        Ordering::Less => continue,
                        Ordering::Equal => place.extend(free),
                        Ordering::Greater => return None,
                    },
                }
                self.clues.remove(cell);
            }
        }
        rule_out.iter().for_each(|&cell| self.set(cell, false));
        for &bulb in &place {
            if self.open.has(bulb) {
                self.set(bulb, true);
            } else if !self.bulbs.has(bulb) {
                return None;
            }
        }
        Some(!place.is_empty() || !rule_out.is_empty())
    }

    /// The open cells that a white cell or a wall reaches.
    #[inline(always)]
    pub fn room(&self, cell: usize) -> usize {
        if Layout::<W>::IS_SMALL || !self.layout.white.has(cell) {
            return self.layout.count_reached(cell, &self.open);
        }
        let [in_row, in_column] = self.layout.count_in_segments(cell, &self.open, &self.open_by_column);
        in_row + in_column - usize::from(self.open.has(cell))
    }

    #[inline(always)]
    fn close(&mut self, cell: usize) {
        if !self.open.has(cell) {
            return;
        }
        let layout = self.layout;
        self.open.remove(cell);
        self.open_by_column.remove(layout.by_column(cell));
        layout.add_sides(cell, &mut self.stale);
        // While a segment has two open cells, nothing follows for the cells in it.
        let [in_row, in_column] = layout.count_in_segments(cell, &self.open, &self.open_by_column);
        if in_row <= 1 {
            layout.row_segment(cell).for_each(|other| self.stale.insert(other));
        }
        if in_column <= 1 {
            layout.column_segment(cell).for_each(|other| self.stale.insert(other));
        }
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
        if Layout::<W>::IS_SMALL {
            return dispatch!(level(), simd => settle(simd, self));
        }
        let mut waves = 0;
        while self.sparse_wave()? {
            waves += 1;
        }
        Some(waves)
    }

    fn is_solved(&self) -> bool {
        self.unlit.is_empty()
    }

    #[inline(always)]
    fn set(&mut self, cell: usize, bulb: bool) {
        let layout = self.layout;
        match (Layout::<W>::IS_SMALL, bulb) {
            (true, true) => layout.remove_reached(cell, &mut self.open),
            (true, false) => self.open.remove(cell),
            (false, true) => layout.for_each_in_cross(cell, |lit| self.close(lit)),
            (false, false) => self.close(cell),
        }
        if bulb {
            self.bulbs.insert(cell);
            layout.remove_reached(cell, &mut self.unlit);
        }
    }

    fn branch(&self) -> usize {
        // On a wide-open board the tightest of the first few cells is as good as the tightest of all.
        let needs = self.clues.iter().take(64).chain(self.unlit.iter().take(64));
        let tightest = needs.min_by_key(|&cell| self.room(cell));
        let source = tightest.and_then(|cell| self.layout.reached(cell, &self.open).next());
        source.expect("a settled, unsolved position has an open cell")
    }
}

impl<const W: usize> Explained for Partial<'_, W> {
    fn lengths(&self) -> Lengths {
        Lengths { medium: 3, hard: 6 }
    }

    // On a very large board, guesses in one corner thrash over a fault in another.
    const QUICK_NODES: u64 = if W > 16 { 2 } else { 400 };

    fn is_open(&self, cell: usize) -> bool {
        self.open.has(cell)
    }

    fn remaining(&mut self) -> Constraints {
        let (layout, size) = (self.layout, self.layout.size);
        let mut rules = Constraints::new(size.cells(), self.open.iter());
        for cell in self.open.iter() {
            // Each segment is listed from its first open cell.
            let row = cell - cell % size.cols..cell - cell % size.cols + size.cols;
            for in_row in [true, false] {
                let seen = layout.reached(cell, &self.open);
                let segment = seen.filter(|other| *other == cell || row.contains(other) == in_row);
                if segment.clone().next() == Some(cell) {
                    rules.at_most(1, true, segment);
                }
            }
        }
        for cell in self.unlit.iter() {
            rules.at_least_one(layout.reached(cell, &self.open));
        }
        for clue in self.clues.iter() {
            let free = layout.reached(clue, &self.open);
            rules.at_most(self.missing(clue), true, free.clone());
            rules.at_most(layout.count_reached(clue, &self.open) - self.missing(clue), false, free);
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
    work(Partial::new(&layout, &board.cells, board.cells_where(|code| code < WALL).collect()))
}

pub(super) fn solve<const W: usize>(board: &Grid, limit: usize, nodes: u64) -> Solutions {
    with_start::<W, _>(board, |start| grading::count(start, limit, nodes).map(|end| solution(board, &end.bulbs)))
}

pub(super) fn direct_rules<const W: usize>(board: &Grid) -> Answer {
    with_start::<W, _>(board, |start| settled(Some(start), |end| with_bulbs(board, |cell| end.bulbs.has(cell))))
}

pub(super) fn grade<const W: usize>(board: &Grid, solution: &Grid) -> Difficulty {
    with_start::<W, _>(board, |start| grading::grade(start, &|cell| solution.cells[cell] == BULB))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::lightup::LightUp;
    use crate::puzzle::Generating;
    use crate::{Size, Stream, Style, seeded};

    #[test]
    fn grades_are_those_of_a_plain_refuter() {
        let generate = LightUp.generator(&Style::default(), Size::square(8));
        for (index, grade) in (0..16).zip(crate::Grade::ALL.into_iter().cycle()) {
            let rng = &mut seeded(0, Stream::Sample, index);
            let made = (0..100).find_map(|_| generate(Some(grade), rng)).unwrap();
            let (solution, difficulty) = made.unique.unwrap();
            assert_eq!(
                with_start::<1, _>(&made.board, |start| grading::plain::grade(start, &|cell| solution.cells[cell]
                    == BULB)),
                difficulty
            );
        }
    }

    #[test]
    fn the_code_for_large_boards_agrees_with_that_for_small_ones() {
        for index in 0..200 {
            let rng = &mut seeded(0, Stream::Sample, index);
            let made = LightUp.generator(&Style::default(), Size { rows: 6, cols: 10 })(None, rng).unwrap();
            let (mut board, (solution, difficulty)) = (made.board, made.unique.unwrap());
            assert_eq!(grade::<16>(&board, &solution), difficulty);
            board.cells[index as usize % 60] = (index % 7) as u8;
            assert_eq!(solve::<16>(&board, 5, u64::MAX).count, solve::<1>(&board, 5, u64::MAX).count);
        }
    }

    #[test]
    fn clause_learning_counts_as_plain_search_does() {
        let counts = (0..300).filter_map(|index| {
            let rng = &mut seeded(0, Stream::Sample, index);
            let mut board = LightUp.generator(&Style::default(), Size { rows: 4, cols: 16 })(None, rng)?.board;
            let clue = board.cells_where(|code| code < WALL).next()?;
            board.cells[clue] = (index % 7) as u8;
            with_start::<1, _>(&board, |start| grading::agrees_with_search(start))
        });
        assert!(counts.filter(|&count| count < 20).count() > 30);
    }
}
