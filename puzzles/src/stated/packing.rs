//! A board as one grid of codes: its playing area, within any margin.

use super::board::{Board, Numbers, place_of};
use super::{Genre, Shape, Writing};
use crate::stated::Margin;
use crate::stated::margin::Frame;
use crate::{Grid, Size};

/// In the margin: no number, and what is added to one.
pub(crate) const NO_NUMBER: u8 = 99;
pub(super) const NUMBER_ZERO: u8 = 100;

#[derive(Clone, Copy)]
pub(crate) struct Packing {
    pub edges: Edges,
    pub margin: Margin,
}

/// What may stand between two cells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Edges {
    None,
    /// A code is 4 times the value, plus 1 for a border on the right and 2 for one below.
    Borders,
    /// A code is 9 times the value, plus 3 times the sign on the right, plus the sign below.
    Signs,
}

impl Edges {
    pub(super) fn codes(self) -> u8 {
        match self {
            Edges::None => 1,
            Edges::Borders => 4,
            Edges::Signs => 9,
        }
    }

    #[inline]
    pub(super) fn pack(self, value: u8, [right, below]: [u8; 2]) -> u8 {
        value * self.codes() + if self == Edges::Signs { 3 * right + below } else { right + 2 * below }
    }

    /// The value and the edges of a code.
    #[inline]
    pub(crate) fn unpack(self, code: u8) -> (u8, [u8; 2]) {
        match self {
            Edges::None => (code, [0, 0]),
            Edges::Borders => (code / 4, [code % 2, code / 2 % 2]),
            Edges::Signs => (code / 9, [code / 3 % 3, code % 3]),
        }
    }
}

impl Genre {
    pub(super) fn frame(&self, whole: Size) -> Frame {
        self.packing.margin.within(whole)
    }

    /// Its numbers must be in range.
    pub(super) fn pack(&self, board: &Board) -> Grid {
        let (edges, frame) = (self.packing.edges, self.packing.margin.around(board.size));
        let mut codes = Grid::filled(frame.whole, NO_NUMBER);
        let cols = board.size.cols;
        for (row, (values, marks)) in board.values.chunks(cols).zip(board.edges.chunks(cols)).enumerate() {
            for (code, (&value, &marks)) in codes.cells[frame.cell(row, 0)..].iter_mut().zip(values.iter().zip(marks)) {
                *code = edges.pack(value, marks);
            }
        }
        for (line, numbers) in board.margins.iter().enumerate() {
            for (cell, number) in frame.margin_cells(line).zip(numbers.iter().rev()) {
                codes.cells[cell] = NUMBER_ZERO + number;
            }
        }
        codes
    }

    pub(super) fn unpack(&self, codes: &Grid) -> Board {
        let frame = self.frame(codes.size);
        let (values, edges) = frame.cells().map(|cell| self.packing.edges.unpack(codes.cells[cell])).unzip();
        let numbers = |line: usize| {
            let nearest_first = frame.margin_cells(line).map_while(|cell| codes.cells[cell].checked_sub(NUMBER_ZERO));
            let mut numbers: Numbers = nearest_first.collect();
            numbers.reverse();
            numbers
        };
        let margins = (0..self.packing.margin.sights(frame.area)).map(numbers).collect();
        Board { size: frame.area, values, edges, margins }
    }

    pub(crate) fn check_area(&self, area: Size) -> Result<(), String> {
        self.facts.check_limit(area)?;
        match self.shape {
            Shape::Square if area.rows != area.cols => {
                Err(format!("a {} board is square, not {area}", self.facts.title))
            }
            Shape::EvenSides if area.rows % 2 + area.cols % 2 > 0 => {
                Err(format!("a {} board has even sides, not {area}", self.facts.title))
            }
            _ => Ok(()),
        }
    }

    /// Refuses a grid that is not the codes of a board. Its size must be one.
    pub(super) fn check_codes(&self, codes: &Grid) -> Result<(), String> {
        let board = self.unpack(codes);
        self.check_parts(&board)?;
        let packed = self.pack(&board);
        match (0..codes.cells.len()).find(|&cell| packed.cells[cell] != codes.cells[cell]) {
            None => Ok(()),
            Some(cell) => Err(format!(
                "{} of the grid is in the margin, and cannot hold {}: a number there is {NUMBER_ZERO} more and stands next \
                 to its line, and every other cell is {NO_NUMBER}",
                place_of(codes.size, cell),
                codes.cells[cell]
            )),
        }
    }

    /// Packs a board that was read, or refuses it.
    pub(super) fn pack_checked(&self, board: &Board) -> Result<Grid, String> {
        self.check_area(board.size)?;
        self.check_parts(board)?;
        Ok(self.pack(board))
    }

    fn check_parts(&self, board: &Board) -> Result<(), String> {
        let (size, largest) = (board.size, self.largest_value(board.size));
        if let Some(cell) = board.values.iter().position(|&value| value > largest) {
            let less = u8::from(self.values.writing == Writing::NumberLessOne);
            let (place, title) = (place_of(size, cell), self.facts.title);
            let (value, largest) = (board.values[cell] - less, largest - less);
            return Err(format!("{place} holds {value}, but the cells of this {title} board go up to {largest}"));
        }
        self.check_edges(board)?;
        self.check_margins(board)?;
        (self.validate)(board)
    }

    fn check_edges(&self, board: &Board) -> Result<(), String> {
        let size = board.size;
        for (cell, (row, col)) in size.places().enumerate() {
            let [right, below] = board.edges[cell];
            if (right > 0 && col + 1 == size.cols) || (below > 0 && row + 1 == size.rows) {
                return Err(format!("{} has a border or a sign on the board's own edge", place_of(size, cell)));
            }
        }
        Ok(())
    }

    fn check_margins(&self, board: &Board) -> Result<(), String> {
        let (Size { rows, cols }, least) = (board.size, u8::from(self.packing.margin != Margin::Before));
        let frame = self.packing.margin.around(board.size);
        for (line, numbers) in board.margins.iter().enumerate() {
            let (name, place, length) = match line % (rows + cols) {
                row if row < rows => ("row", row + 1, cols),
                later => ("column", later - rows + 1, rows),
            };
            if numbers.len() > frame.margin_cells(line).count() {
                return Err(format!("{name} {place} has {} numbers, too many for its {length} cells", numbers.len()));
            }
            if let Some(number) = numbers.iter().find(|&&number| number < least || usize::from(number) > length) {
                return Err(format!(
                    "{name} {place} has the number {number}, but its numbers run from {least} to {length}"
                ));
            }
        }
        Ok(())
    }
}
