//! The exact solver. A variable is a cell, and "yes" is shaded. The direct rules:
//!
//! - the cell between two twins is white, and the other twins of an adjacent pair are shaded (`start`);
//! - the neighbours of a shaded cell are white, and the twins of a white cell are shaded (`settle`);
//! - a cell whose shading would cut the board in two is white (`cuts`).

use super::{NO_NUMBER, SHADED};
use crate::bits::{Bits, keep_where};
use crate::grading::{self, Constraints, Explained, Lengths, Links, Position};
use crate::search::settled;
use crate::simd::level;
use crate::{Answer, Difficulty, Grid, Size, Solutions};
use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;

/// Which cells touch which, on a board of one size.
pub(super) struct Layout<const W: usize> {
    pub size: Size,
    pub all: Bits<W>,
    sides: Vec<Bits<W>>,
    corners: Vec<Bits<W>>,
    /// The row and the column of each cell.
    pub lines: Vec<Bits<W>>,
    edge: Bits<W>,
    /// Cells that would cut a board of one row or one column all by themselves.
    necks: Bits<W>,
}

impl<const W: usize> Layout<W> {
    pub fn new(size: Size) -> Self {
        let Size { rows, cols } = size;
        let lines: Vec<Bits<W>> = size.lines().map(Iterator::collect).collect();
        // The lines on either side of each line.
        let beside = |at: usize, first: usize, end: usize| {
            [at.wrapping_sub(1), at + 1]
                .into_iter()
                .filter(|at| (first..end).contains(at))
                .fold(Bits::EMPTY, |set, at| set | lines[at])
        };
        let near: Vec<Bits<W>> = (0..rows)
            .map(|at| beside(at, 0, rows))
            .chain((rows..rows + cols).map(|at| beside(at, rows, rows + cols)))
            .collect();
        let for_each_cell = |set: &dyn Fn(usize, usize) -> Bits<W>| {
            let mut sets = Vec::with_capacity(size.cells());
            size.places().for_each(|(row, col)| sets.push(set(row, rows + col)));
            sets
        };
        let strip = if rows.min(cols) == 1 { 1..size.cells() - 1 } else { 0..0 };
        Layout {
            size,
            all: (0..size.cells()).collect(),
            sides: for_each_cell(&|row, col| (near[row] & lines[col]) | (lines[row] & near[col])),
            corners: for_each_cell(&|row, col| near[row] & near[col]),
            edge: lines[0] | lines[rows - 1] | lines[rows] | lines[rows + cols - 1],
            necks: strip.chain((size.cells() == 1).then_some(0)).collect(),
            lines: for_each_cell(&|row, col| lines[row] | lines[col]),
        }
    }

    /// The twins of each cell.
    pub fn twins(&self, numbers: &[u8]) -> Vec<Bits<W>> {
        let mut holders = vec![Bits::EMPTY; usize::from(*numbers.iter().max().unwrap_or(&0)) + 1];
        for (cell, &number) in numbers.iter().enumerate() {
            holders[usize::from(number)].insert_if(cell, number != NO_NUMBER);
        }
        let twins = numbers.iter().zip(&self.lines).enumerate().map(|(cell, (&number, &lines))| {
            let mut twins = holders[usize::from(number)] & lines;
            twins.remove(cell);
            twins
        });
        twins.collect()
    }

    /// The empty board, with the two patterns that the numbers alone give.
    pub fn start<'a>(&'a self, twins: &'a [Bits<W>]) -> Partial<'a, W> {
        let [mut new_white, mut new_shaded] = [Bits::EMPTY; 2];
        let cols = self.size.cols;
        for step in [1, cols] {
            for (cell, (&own, &next)) in twins.iter().zip(&twins[step..]).enumerate() {
                new_shaded |= (own & next).only_if(own.has(cell + step));
            }
            // In a board of two columns, the cell two places on lies below.
            if step == cols || cols > 2 {
                for (cell, own) in twins.iter().enumerate().take(twins.len().saturating_sub(2 * step)) {
                    new_white.insert_if(cell + step, own.has(cell + 2 * step));
                }
            }
        }
        Partial { layout: self, twins, open: self.all, shaded: Bits::EMPTY, new_white, new_shaded }
    }

    /// Shades each cell of `order` that neither touches a shaded one nor cuts the board. See `cuts`.
    pub fn shade(&self, order: &[usize]) -> Bits<W> {
        let (mut shaded, mut barred) = (Bits::EMPTY, self.necks);
        // The cells that each chain touches.
        let mut chains = Vec::with_capacity(order.len() / 2);
        chains.push(self.edge);
        for &cell in order {
            if barred.has(cell) {
                continue;
            }
            shaded.insert(cell);
            barred |= self.sides[cell];
            let mut joined = self.corners[cell];
            keep_where(&mut chains, |chain| {
                let touched = chain.only_if(chain.has(cell));
                barred |= joined & touched;
                joined |= touched;
                !chain.has(cell)
            });
            chains.push(joined);
        }
        shaded
    }

    /// The cells that would cut the board if they were shaded too, or `None` if it is cut already.
    ///
    /// A cut is a loop of shaded cells that touch at corners, where the board's edge counts as one such cell.
    /// So a cell cuts if it touches the same chain twice.
    #[inline(always)]
    fn cuts(&self, shaded: Bits<W>) -> Option<Bits<W>> {
        let (mut unvisited, mut cuts) = (shaded, self.necks);
        let (mut touched, mut frontier) = (self.edge, shaded & self.edge);
        loop {
            while let Some(cell) = frontier.iter().next() {
                if cuts.has(cell) {
                    return None;
                }
                unvisited.remove(cell);
                cuts |= touched & self.corners[cell];
                touched |= self.corners[cell];
                frontier = touched & unvisited;
            }
            let Some(cell) = unvisited.iter().next() else { return Some(cuts) };
            touched = Bits::EMPTY;
            frontier.insert(cell);
        }
    }
}

#[derive(Clone)]
pub(super) struct Partial<'a, const W: usize> {
    layout: &'a Layout<W>,
    twins: &'a [Bits<W>],
    pub open: Bits<W>,
    pub shaded: Bits<W>,
    /// Decided, with their consequences still to be drawn.
    new_white: Bits<W>,
    new_shaded: Bits<W>,
}

/// Compiled for each processor's vectors and bit counts.
#[simd]
fn settle<S: Simd, const W: usize>(_: S, position: &mut Partial<W>) -> Option<u32> {
    let Partial { layout, twins, open, shaded, new_white, new_shaded } = position;
    let mut waves = 0;
    loop {
        if !((*new_shaded - *open - *shaded) | (*new_white & (*shaded | *new_shaded))).is_empty() {
            return None;
        }
        let (white, black) = (*new_white & *open, *new_shaded & *open);
        *open -= white | black;
        *shaded |= black;
        *new_white = black.iter().fold(Bits::EMPTY, |cells, cell| cells | layout.sides[cell]);
        *new_shaded = white.iter().fold(Bits::EMPTY, |cells, cell| cells | twins[cell]);
        if (white | black).is_empty() {
            // This is the costly rule, so it waits until the others stall.
            *new_white = layout.cuts(*shaded)? & *open;
            if new_white.is_empty() {
                return Some(waves);
            }
        } else {
            waves += 1;
        }
    }
}

impl<const W: usize> Position for Partial<'_, W> {
    fn settle(&mut self) -> Option<u32> {
        dispatch!(level(), simd => settle(simd, self))
    }

    fn is_solved(&self) -> bool {
        self.open.is_empty()
    }

    fn set(&mut self, cell: usize, shaded: bool) {
        if shaded { self.new_shaded.insert(cell) } else { self.new_white.insert(cell) }
    }

    fn branch(&self) -> usize {
        let worth =
            |&cell: &usize| (self.twins[cell] & self.open).len() * (1 + (self.layout.sides[cell] & self.open).len());
        self.open.iter().take(64).max_by_key(worth).expect("an unsolved position has an open cell")
    }
}

impl<const W: usize> Explained for Partial<'_, W> {
    fn lengths(&self) -> Lengths {
        Lengths { medium: 3, hard: 6 }
    }

    fn is_open(&self, cell: usize) -> bool {
        self.open.has(cell)
    }

    fn remaining(&mut self) -> Constraints {
        let Layout { size, sides, all, .. } = self.layout;
        let mut rules = Constraints::new(size.cells(), self.open.iter());
        let open = self.open.len();
        let mut links = Links { nodes: open, edges: Vec::with_capacity(4 * open) };
        for cell in self.open.iter() {
            for side in (sides[cell] & self.open).iter().filter(|&side| side > cell) {
                rules.at_most(1, true, [cell, side].into_iter());
                links.edges.push((rules.node(cell), rules.node(side)));
            }
            for twin in (self.twins[cell] & self.open).iter().filter(|&twin| twin > cell) {
                rules.at_most(1, false, [cell, twin].into_iter());
            }
        }
        // Each region of white cells is one node.
        let mut unvisited = *all - self.open - self.shaded;
        while let Some(first) = unvisited.iter().next() {
            let mut touched: Bits<W> = Bits::from_iter([first]);
            while let Some(cell) = (touched & unvisited).iter().next() {
                unvisited.remove(cell);
                touched |= sides[cell];
            }
            links.edges.extend((touched & self.open).iter().map(|cell| (rules.node(cell), links.nodes)));
            links.nodes += 1;
        }
        // The flood runs along the edges in order, so it gets furthest if they follow the board.
        links.edges.sort_unstable_by_key(|edge| edge.0);
        rules.links = Some(links);
        rules
    }
}

pub(super) fn solution<const W: usize>(size: Size, shaded: &Bits<W>) -> Grid {
    Grid::from_fn(size, |cell| u8::from(shaded.has(cell)))
}

fn with_start<const W: usize, T>(board: &Grid, work: impl FnOnce(Partial<W>) -> T) -> T {
    let layout = Layout::new(board.size);
    work(layout.start(&layout.twins(&board.cells)))
}

pub(super) fn solve<const W: usize>(board: &Grid, limit: usize, nodes: u64) -> Solutions {
    with_start::<W, _>(board, |start| grading::count(start, limit, nodes).map(|end| solution(board.size, &end.shaded)))
}

pub(super) fn direct_rules<const W: usize>(board: &Grid) -> Answer {
    with_start::<W, _>(board, |start| settled(Some(start), |end| solution(board.size, &end.shaded)))
}

pub(super) fn grade<const W: usize>(board: &Grid, solution: &Grid) -> Difficulty {
    with_start::<W, _>(board, |start| grading::grade(start, &|cell| solution.cells[cell] == SHADED))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::hitori::Hitori;
    use crate::puzzle::Generating;
    use crate::{Stream, Style, seeded};

    #[test]
    fn grades_are_those_of_a_plain_refuter() {
        let generate = Hitori.generator(&Style::default(), Size::square(8));
        for (index, grade) in (0..16).zip(crate::Grade::ALL.into_iter().cycle()) {
            let rng = &mut seeded(0, Stream::Sample, index);
            let made = (0..100).find_map(|_| generate(Some(grade), rng)).unwrap();
            let (solution, difficulty) = made.unique.unwrap();
            assert_eq!(
                with_start::<1, _>(&made.board, |start| grading::plain::grade(start, &|cell| solution.cells[cell]
                    == SHADED)),
                difficulty
            );
        }
    }

    #[test]
    fn clause_learning_counts_as_plain_search_does() {
        let counts = (0..300).filter_map(|index| {
            let rng = &mut seeded(0, Stream::Sample, index);
            let mut board = Hitori.generator(&Style::default(), Size::square(8))(None, rng)?.board;
            board.cells[index as usize % 64] = NO_NUMBER;
            with_start::<1, _>(&board, |start| grading::agrees_with_search(start))
        });
        assert!(counts.filter(|&count| count < 20).count() > 30);
    }
}
