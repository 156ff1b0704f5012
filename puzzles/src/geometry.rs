//! The shapes on a grid that rules speak of: pairs, squares, rings and connected parts.

use crate::{Rng, Size};
use rand::Rng as _;

/// Clockwise from above. The even places share a side with the middle.
const RING: [(isize, isize); 8] = [(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)];

impl Size {
    /// The eight places around a cell, clockwise from above.
    #[inline]
    pub(crate) fn ring(self, cell: usize) -> [Option<usize>; 8] {
        let col = cell % self.cols;
        let (has_row, has_col) =
            ([cell >= self.cols, true, cell + self.cols < self.cells()], [col > 0, true, col + 1 < self.cols]);
        let mut ring = [None; RING.len()];
        for (place, (down, right)) in ring.iter_mut().zip(RING) {
            let is_on_board = has_row[(down + 1) as usize] & has_col[(right + 1) as usize];
            *place = is_on_board.then_some(cell.wrapping_add_signed(down * self.cols as isize + right));
        }
        ring
    }

    /// The cells that touch `cell`, if only at a corner.
    pub(crate) fn around(self, cell: usize) -> impl Iterator<Item = usize> + Clone {
        self.ring(cell).into_iter().flatten()
    }

    /// The cell itself, or one that touches it.
    pub(crate) fn near(self, cell: usize, rng: &mut Rng) -> usize {
        let ring = self.ring(cell);
        loop {
            if let Some(near) = ring.get(rng.random_range(0..=ring.len())).unwrap_or(&Some(cell)) {
                return *near;
            }
        }
    }

    /// Every two cells that share a side, the earlier one first.
    pub(crate) fn pairs(self) -> impl Iterator<Item = [usize; 2]> {
        self.places().enumerate().flat_map(move |(cell, (row, col))| {
            let right = (col + 1 < self.cols).then_some([cell, cell + 1]);
            right.into_iter().chain((row + 1 < self.rows).then_some([cell, cell + self.cols]))
        })
    }

    /// Every block of 2x2, row by row.
    pub(crate) fn squares(self) -> impl Iterator<Item = [usize; 4]> {
        let corners = Size { rows: self.rows - 1, cols: self.cols - 1 }.places();
        let firsts = corners.map(move |(row, col)| row * self.cols + col);
        firsts.map(move |first| [first, first + 1, first + self.cols, first + self.cols + 1])
    }

    /// The steps between two cells.
    pub(crate) fn distance(self, one: usize, other: usize) -> usize {
        (one / self.cols).abs_diff(other / self.cols) + (one % self.cols).abs_diff(other % self.cols)
    }

    /// The connected parts of the cells that are `inside`, in the order of their first cells, which come first.
    pub(crate) fn parts(self, inside: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
        // With a rim around them, the cells need no test for having a neighbour, and so the walk takes few branches.
        let cols = self.cols + 1;
        let mut unvisited = vec![false; (self.rows + 2) * cols];
        for (row, rimmed) in unvisited.chunks_mut(cols).skip(1).take(self.rows).enumerate() {
            (0..self.cols).for_each(|col| rimmed[col] = inside(row * self.cols + col));
        }
        let (mut parts, mut queue) = (Vec::with_capacity(self.rows + self.cols), vec![(0, 0); self.cells() + 1]);
        let mut start = 0;
        while let Some(skipped) = unvisited[start..].iter().position(|&is_unvisited| is_unvisited) {
            start += skipped;
            (unvisited[start], queue[0]) = (false, (start, start - start / cols - self.cols));
            let (mut next, mut length) = (0, 1);
            while next < length {
                let (at, cell) = queue[next];
                let above = (at - cols, cell.wrapping_sub(self.cols));
                for side in [above, (at - 1, cell.wrapping_sub(1)), (at + 1, cell + 1), (at + cols, cell + self.cols)] {
                    queue[length] = side;
                    length += usize::from(std::mem::take(&mut unvisited[side.0]));
                }
                next += 1;
            }
            parts.push(queue[..length].iter().map(|&(_, cell)| cell).collect());
        }
        parts
    }

    /// Whether a cell has neighbours that are `inside`, and they are all joined within its ring. It can then leave
    /// them without cutting them apart.
    pub(crate) fn is_skirted(self, cell: usize, inside: impl Fn(usize) -> bool) -> bool {
        let ring = self.ring(cell).map(|place| place.is_some_and(&inside));
        let ends_an_arc = |side: &usize| ring[*side] && !(ring[side + 1] && ring[(side + 2) % RING.len()]);
        (0..RING.len()).step_by(2).filter(ends_an_arc).count() <= 1 && ring.iter().step_by(2).any(|&side| side)
    }
}
