//! Grids of cell codes, their sizes, and the eight ways to turn or mirror one.

use serde::{Deserialize, Serialize};
use std::fmt;

/// The rows and columns of a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Size {
    pub rows: usize,
    pub cols: usize,
}

impl Size {
    /// The least that holds both.
    pub fn covering(self, other: Size) -> Size {
        Size { rows: self.rows.max(other.rows), cols: self.cols.max(other.cols) }
    }

    pub const fn square(side: usize) -> Size {
        Size { rows: side, cols: side }
    }

    pub const fn cells(self) -> usize {
        self.rows * self.cols
    }

    /// The cell that lies `down` rows and `right` columns from `cell`, if it is on the board.
    pub fn step(self, cell: usize, (down, right): (isize, isize)) -> Option<usize> {
        let row = (cell / self.cols).checked_add_signed(down).filter(|&row| row < self.rows)?;
        let col = (cell % self.cols).checked_add_signed(right).filter(|&col| col < self.cols)?;
        Some(row * self.cols + col)
    }

    /// The cells that share a side with `cell`.
    #[inline]
    pub fn sides(self, cell: usize) -> impl Iterator<Item = usize> + Clone {
        let col = cell % self.cols;
        let sides = [
            cell.checked_sub(self.cols),
            (col > 0).then(|| cell - 1),
            (col + 1 < self.cols).then_some(cell + 1),
            Some(cell + self.cols).filter(|&below| below < self.cells()),
        ];
        sides.into_iter().flatten()
    }

    /// The cells of every row, then of every column.
    pub fn lines(self) -> impl Iterator<Item = impl Iterator<Item = usize> + Clone> {
        let rows = (0..self.rows).map(move |row| (row * self.cols, 1, self.cols));
        let cols = (0..self.cols).map(move |col| (col, self.cols, self.rows));
        rows.chain(cols).map(|(first, stride, length)| (0..length).map(move |at| first + at * stride))
    }

    /// Every (row, column), in the order of the cells.
    pub fn places(self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.rows).flat_map(move |row| (0..self.cols).map(move |col| (row, col)))
    }
}

pub(crate) const SIDES: [(isize, isize); 4] = [(-1, 0), (0, -1), (0, 1), (1, 0)];

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}", self.rows, self.cols)
    }
}

/// In an answer that is being made: the code of a cell that has no value yet.
pub const UNDECIDED: u8 = u8::MAX;

/// A board, a label or an answer: cell codes, top row first. In JSON it is a list of rows.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "Vec<Vec<u8>>")]
pub struct Grid {
    pub size: Size,
    pub cells: Vec<u8>,
}

impl Grid {
    pub fn filled(size: Size, code: u8) -> Grid {
        Grid { size, cells: vec![code; size.cells()] }
    }

    pub fn from_fn(size: Size, code: impl FnMut(usize) -> u8) -> Grid {
        Grid { size, cells: (0..size.cells()).map(code).collect() }
    }

    pub fn rows(&self) -> impl Iterator<Item = &[u8]> {
        self.cells.chunks(self.size.cols)
    }

    /// The cells whose code passes `test`.
    pub fn cells_where<'a>(&'a self, test: impl Fn(u8) -> bool + 'a) -> impl Iterator<Item = usize> + 'a {
        (0..self.cells.len()).filter(move |&cell| test(self.cells[cell]))
    }

    /// This grid, turned or mirrored.
    pub fn viewed(&self, view: View) -> Grid {
        let mut seen = Grid::filled(view.size(self.size), 0);
        for (place, &code) in self.size.places().zip(&self.cells) {
            seen.cells[view.cell(self.size, place)] = code;
        }
        seen
    }
}

impl TryFrom<Vec<Vec<u8>>> for Grid {
    type Error = String;

    fn try_from(rows: Vec<Vec<u8>>) -> Result<Grid, String> {
        let cols = rows.first().map_or(0, Vec::len);
        if let Some(row) = rows.iter().position(|row| row.len() != cols) {
            return Err(format!("row {} has {} cells, but row 1 has {cols}", row + 1, rows[row].len()));
        }
        if cols == 0 {
            return Err("the grid has no cells".into());
        }
        Ok(Grid { size: Size { rows: rows.len(), cols }, cells: rows.concat() })
    }
}

impl Serialize for Grid {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows())
    }
}

/// One of the eight turns and mirrorings. Bit 0 flips left and right, bit 1 top and bottom, and bit 2 then transposes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View(u8);

impl View {
    pub const ALL: [View; 8] = [View(0), View(1), View(2), View(3), View(4), View(5), View(6), View(7)];
    pub(crate) const HALF_TURN: View = View(3);
    pub(crate) const QUARTER_TURN: View = View(5);
    pub(crate) const TRANSPOSE: View = View(4);

    /// The views that leave a board of this size the same size.
    pub(crate) fn keeping(size: Size) -> &'static [View] {
        &Self::ALL[..if size.rows == size.cols { 8 } else { 4 }]
    }

    /// Whether it flips left and right, flips top and bottom, and then transposes.
    pub(crate) fn moves(self) -> [bool; 3] {
        [1, 2, 4].map(|bit| self.0 & bit != 0)
    }

    pub fn size(self, size: Size) -> Size {
        if self.0 & 4 == 0 { size } else { Size { rows: size.cols, cols: size.rows } }
    }

    /// The cell to which this view moves a (row, column).
    pub fn cell(self, size: Size, (row, col): (usize, usize)) -> usize {
        let col = if self.0 & 1 == 0 { col } else { size.cols - 1 - col };
        let row = if self.0 & 2 == 0 { row } else { size.rows - 1 - row };
        if self.0 & 4 == 0 { row * size.cols + col } else { col * size.rows + row }
    }
}
