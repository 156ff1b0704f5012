//! Neighbours and floods on a grid, for sets of cells as bits.

use crate::Size;
use crate::bits::Bits;

/// The most words of a board that is small.
const FEW_WORDS: usize = 4;

/// A grid of up to 64 columns.
pub(crate) struct Plane<const W: usize> {
    pub cols: usize,
    pub all: Bits<W>,
    not_leftmost: Bits<W>,
    not_rightmost: Bits<W>,
}

impl<const W: usize> Plane<W> {
    pub fn new(size: Size) -> Self {
        let all = Bits::first(size.cells());
        let leftmost: Bits<W> = (0..size.rows).map(|row| row * size.cols).collect();
        let not_leftmost = all - leftmost;
        Plane { cols: size.cols, all, not_leftmost, not_rightmost: not_leftmost.earlier(1) }
    }

    /// The cells whose neighbour on the left, and those whose neighbour on the right, is one of `cells`.
    #[inline(always)]
    pub fn beside(&self, cells: Bits<W>) -> [Bits<W>; 2] {
        [cells.later(1) & self.not_leftmost, cells.earlier(1) & self.not_rightmost]
    }

    /// Each cell, moved to one of its [`crate::grid::SIDES`].
    #[inline(always)]
    pub fn moved(&self, cells: Bits<W>, side: usize) -> Bits<W> {
        let [rightwards, leftwards] = self.beside(cells);
        [cells.earlier(self.cols), leftwards, rightwards, cells.later(self.cols)][side] & self.all
    }

    /// It may have bits beyond the last cell.
    #[inline(always)]
    pub fn neighbours(&self, cells: Bits<W>) -> Bits<W> {
        let [left, right] = self.beside(cells);
        left | right | cells.later(self.cols) | cells.earlier(self.cols)
    }

    #[inline(always)]
    pub fn with_neighbours(&self, cells: Bits<W>) -> Bits<W> {
        cells | self.neighbours(cells)
    }

    /// The same with those that touch at a corner.
    #[inline(always)]
    pub fn with_rings(&self, cells: Bits<W>) -> Bits<W> {
        let [left, right] = self.beside(cells);
        let rows = cells | left | right;
        rows | rows.later(self.cols) | rows.earlier(self.cols)
    }

    /// The cells of `within` that so many steps from `start` reach. It stops early once it has all the `wanted` ones.
    #[inline(always)]
    pub fn flood(&self, start: Bits<W>, within: Bits<W>, wanted: Bits<W>, steps: usize) -> Bits<W> {
        let mut reached = start;
        for _ in 0..steps {
            let next = self.with_neighbours(reached) & within;
            if next == reached || (wanted - next).is_empty() {
                return next;
            }
            reached = next;
        }
        reached
    }

    pub fn part(&self, start: usize, within: Bits<W>) -> Bits<W> {
        match W {
            ..=FEW_WORDS => self.flood(Bits::one(start), within, within, usize::MAX),
            _ => self.part_by_words(start, &within),
        }
    }

    /// On a large board a flood's front lies in few of the words, so this visits only those.
    fn part_by_words(&self, start: usize, within: &Bits<W>) -> Bits<W> {
        let mut reached = [0; W];
        // Each is a word, and some cells of it that the flood has come to.
        let mut arrivals = vec![(start / 64, 1 << (start % 64))];
        while let Some((word, cells)) = arrivals.pop() {
            let (not_leftmost, not_rightmost) = (self.not_leftmost.words()[word], self.not_rightmost.words()[word]);
            let (cols, mut front, mut new) = (self.cols as u32, cells & !reached[word], 0);
            while front != 0 {
                new |= front;
                let beside = (front & not_rightmost) << 1 | (front & not_leftmost) >> 1;
                let next = beside | front.unbounded_shl(cols) | front.unbounded_shr(cols);
                front = next & within.words()[word] & !(reached[word] | new);
            }
            reached[word] |= new;
            let earlier = (word.wrapping_sub(1), (new & not_leftmost) << 63 | new << (64 - cols));
            let later = (word + 1, (new & not_rightmost) >> 63 | new >> (64 - cols));
            for (other, cells) in [earlier, later].into_iter().filter(|&(other, _)| other < W) {
                let cells = cells & within.words()[other] & !reached[other];
                arrivals.extend((cells != 0).then_some((other, cells)));
            }
        }
        Bits::of_words(reached) & *within
    }

    /// Whether so many steps `within` lead from the first of these cells to all the others.
    #[inline(always)]
    pub fn are_joined(&self, cells: Bits<W>, within: Bits<W>, steps: usize) -> bool {
        let reach = |first: usize| self.flood(Bits::one(first), within, cells, steps);
        cells.iter().next().is_none_or(|first| (cells - reach(first)).is_empty())
    }

    /// Whether the cells fill a block of 2x2.
    pub fn has_square(&self, cells: Bits<W>) -> bool {
        let pairs = cells & self.beside(cells)[0];
        !(pairs & pairs.later(self.cols)).is_empty()
    }

    /// The cells whose three neighbours in some block of 2x2 are all among these.
    #[inline(always)]
    pub fn square_completions(&self, cells: Bits<W>) -> Bits<W> {
        self.quarters(cells).into_iter().fold(Bits::EMPTY, |found, [side, corner, next]| found | (side & corner & next))
    }

    /// Those of `candidates` whose neighbours among the `present` cells are joined through them alone.
    ///
    /// The other cells form walls, which also hold at corners and along the rim. A cell is a cut just if it would close
    /// a ring of those: if one wall comes up to it from two sides.
    pub fn cuts(&self, present: Bits<W>, candidates: Bits<W>) -> Bits<W> {
        let candidates = candidates & self.narrows(present);
        if candidates.is_empty() {
            return candidates;
        }
        let walls = self.all - present;
        let inner = self.not_leftmost & self.not_rightmost & self.all.later(self.cols) & self.all.earlier(self.cols);
        let outer_wall = self.wall(walls - inner, walls);
        (self.narrows(self.all - outer_wall) & candidates) | self.ring_gaps(walls - outer_wall, candidates)
    }

    /// Those of `candidates` that would close a ring of these walls. The rim is no part of one.
    #[inline(always)]
    pub fn ring_gaps(&self, walls: Bits<W>, candidates: Bits<W>) -> Bits<W> {
        let (mut gaps, mut unvisited) = (Bits::EMPTY, walls & self.with_rings(candidates & self.meeting_twice(walls)));
        while let Some(start) = unvisited.iter().next() {
            let wall = self.wall(Bits::one(start), walls);
            gaps |= self.meeting_twice(wall);
            unvisited -= wall;
        }
        gaps & candidates
    }

    #[inline(always)]
    fn wall(&self, mut wall: Bits<W>, walls: Bits<W>) -> Bits<W> {
        loop {
            let grown = self.with_rings(wall) & walls;
            if grown == wall {
                return wall;
            }
            wall = grown;
        }
    }

    /// For each side, clockwise: the cells whose neighbour there is one of `cells`, the same for the corner after that
    /// side, and for the next side.
    #[inline(always)]
    fn quarters(&self, cells: Bits<W>) -> [[Bits<W>; 3]; 4] {
        let (above, below) = (cells.later(self.cols), cells.earlier(self.cols));
        let [[above_left, above_right], [left, right], [below_left, below_right]] =
            [self.beside(above), self.beside(cells), self.beside(below)];
        [[above, above_right, right], [right, below_right, below], [below, below_left, left], [left, above_left, above]]
    }

    /// The cells whose present neighbours are not all joined within the ring around them.
    #[inline(always)]
    fn narrows(&self, present: Bits<W>) -> Bits<W> {
        in_two(self.quarters(present).map(|[side, corner, next]| side - (corner & next)))
    }

    /// The same for a wall that is off the rim, where all other cells count as present.
    #[inline(always)]
    fn meeting_twice(&self, wall: Bits<W>) -> Bits<W> {
        in_two(self.quarters(wall).map(|[side, corner, next]| (corner | next) - side))
    }
}

/// The cells that are in two or more of the sets.
#[inline(always)]
fn in_two<const W: usize>([first, second, third, fourth]: [Bits<W>; 4]) -> Bits<W> {
    (first & second) | (third & fourth) | ((first | second) & (third | fourth))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Stream, seeded};
    use rand::Rng as _;

    #[test]
    fn a_part_of_a_large_board_is_what_a_walk_finds() {
        for seed in 0..100 {
            let rng = &mut seeded(seed, Stream::Sample, 0);
            let size =
                Size { rows: rng.random_range(1..=64), cols: if seed < 5 { 64 } else { rng.random_range(1..=64) } };
            let present: Bits<64> = (0..size.cells()).filter(|_| rng.random_bool(0.62)).collect();
            for mut part in size.parts(|cell| present.has(cell)) {
                let found: Vec<usize> = Plane::new(size).part(part[part.len() / 2], present).iter().collect();
                part.sort_unstable();
                assert_eq!(found, part, "{seed}");
            }
        }
    }

    #[test]
    fn a_cut_is_a_cell_without_which_there_are_more_parts() {
        let mut found = 0;
        for seed in 0..500 {
            let rng = &mut seeded(seed, Stream::Sample, 0);
            let size = Size { rows: rng.random_range(1..12), cols: rng.random_range(1..12) };
            let present: Bits<2> = (0..size.cells()).filter(|_| rng.random_bool(0.7)).collect();
            let parts = |without: Option<usize>| size.parts(|cell| present.has(cell) && Some(cell) != without).len();
            let expected: Vec<usize> = present.iter().filter(|&cell| parts(Some(cell)) > parts(None)).collect();
            assert_eq!(Plane::new(size).cuts(present, present).iter().collect::<Vec<_>>(), expected, "{seed}");
            found += expected.len();
        }
        assert!(found > 1000);
    }
}
