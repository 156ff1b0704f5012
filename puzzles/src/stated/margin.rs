//! The clues that stand outside a board, and the room that they take.

use crate::{Grid, Size};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Margin {
    None,
    /// A number, from 0, on the left of each row and above each column.
    Before,
    /// A number, from 1, at both ends of each line.
    Around,
    /// A list of numbers from 1 before each line, with room for half as many as it has cells.
    Lists,
}

impl Margin {
    pub fn sights(self, area: Size) -> usize {
        match self {
            Margin::None => 0,
            Margin::Before | Margin::Lists => area.rows + area.cols,
            Margin::Around => 2 * (area.rows + area.cols),
        }
    }

    pub fn around(self, area: Size) -> Frame {
        let extents = |side: usize| match self {
            Margin::None => (0, side),
            Margin::Before => (1, side.saturating_add(1)),
            Margin::Around => (1, side.saturating_add(2)),
            Margin::Lists => (side.div_ceil(2), side.saturating_add(side.div_ceil(2))),
        };
        let ((above, rows), (left, cols)) = (extents(area.rows), extents(area.cols));
        Frame { area, whole: Size { rows, cols }, before: Size { rows: above, cols: left } }
    }

    /// The frame of a grid of codes. If no board has this size, the frame's whole is another.
    pub fn within(self, whole: Size) -> Frame {
        let side = |length: usize| match self {
            Margin::None => length,
            Margin::Before => length.saturating_sub(1),
            Margin::Around => length.saturating_sub(2),
            Margin::Lists => length - length.div_ceil(3),
        };
        self.around(Size { rows: side(whole.rows), cols: side(whole.cols) })
    }
}

/// Where a playing area lies in a larger grid.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub area: Size,
    pub whole: Size,
    /// The rows above the area, and the columns on its left.
    pub before: Size,
}

impl Frame {
    /// The whole grid's cell for each of the area's.
    pub fn cells(self) -> impl Iterator<Item = usize> {
        self.area.places().map(move |(row, col)| self.cell(row, col))
    }

    pub fn cell(self, row: usize, col: usize) -> usize {
        (self.before.rows + row) * self.whole.cols + self.before.cols + col
    }

    /// The whole grid's cells before one of [`Board::sights`], the nearest first.
    #[inline]
    pub fn margin_cells(self, line: usize) -> impl Iterator<Item = usize> {
        let Size { rows, cols } = self.area;
        let is_reversed = line >= rows + cols;
        let line = if is_reversed { line - (rows + cols) } else { line };
        let (first, stride, length, depth) = match line.checked_sub(rows) {
            None => (self.cell(line, 0), 1, cols, self.before.cols),
            Some(col) => (self.cell(0, col), self.whole.cols, rows, self.before.rows),
        };
        (0..depth)
            .map(move |far| if is_reversed { first + (length + far) * stride } else { first - (far + 1) * stride })
    }

    pub fn crop(self, whole: &Grid) -> Grid {
        Grid { size: self.area, cells: self.cells().map(|cell| whole.cells[cell]).collect() }
    }

    /// With 0 in the margin.
    pub fn pad(self, area: &Grid) -> Grid {
        let mut whole = Grid::filled(self.whole, 0);
        self.cells().zip(&area.cells).for_each(|(cell, &code)| whole.cells[cell] = code);
        whole
    }
}
