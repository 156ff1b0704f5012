//! A board in SVG. Each puzzle draws its own from these pieces.

use super::board::{Board, Sign};
use super::margin::Frame;
use super::{Genre, MARK};
use crate::Grid;

/// The side of a cell.
const CELL: usize = 20;
pub(crate) const INK: &str = "#22252b";
pub(crate) const WHITE: &str = "#fff";
/// For what the answer adds.
pub(crate) const BLUE: &str = "#0066b8";
/// Borders still show on it.
pub(crate) const SHADE: &str = "#5c6370";
const GREY: &str = "#a4a9b3";

pub(crate) struct Canvas<'a> {
    genre: &'a Genre,
    frame: Frame,
    pub board: &'a Board,
    /// All 0 if there is none.
    pub answer: &'a Grid,
    svg: String,
}

impl Genre {
    pub(super) fn picture(&self, board: &Board, answer: &Grid) -> String {
        let frame = self.packing.margin.around(board.size);
        let mut canvas = Canvas { genre: self, frame, board, answer, svg: String::new() };
        (self.draw)(&mut canvas);
        for (line, numbers) in board.margins.iter().enumerate() {
            for (cell, number) in frame.margin_cells(line).zip(numbers.iter().rev()) {
                canvas.text((cell % frame.whole.cols * CELL, cell / frame.whole.cols * CELL), &number.to_string(), INK);
            }
        }
        canvas.svg
    }
}

impl Canvas<'_> {
    fn corner(&self, cell: usize) -> (usize, usize) {
        let (before, cols) = (self.frame.before, self.board.size.cols);
        ((before.cols + cell % cols) * CELL, (before.rows + cell / cols) * CELL)
    }

    fn text(&mut self, (x, y): (usize, usize), text: &str, colour: &str) {
        self.svg += &format!(r#"<text x="{}" y="{}" fill="{colour}">{text}</text>"#, x + 10, y + 14);
    }

    fn stroke(&mut self, path: &str, colour: &str, width: f32) {
        self.svg += &format!(
            r#"<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}" stroke-linecap="round"/>"#
        );
    }

    /// One path in some cells. It starts from each one's top left corner, and must be relative.
    fn repeated(&self, cells: impl Fn(usize) -> bool, path: &str) -> String {
        let corners = (0..self.board.size.cells()).filter(|&cell| cells(cell)).map(|cell| self.corner(cell));
        corners.map(|(x, y)| format!("M{x} {y}{path}")).collect()
    }

    /// Fills a relative path in each cell whose value and answer pass the test.
    pub fn shape(&mut self, test: impl Fn(u8, u8) -> bool, path: &str, colour: &str) {
        let path = self.repeated(|cell| test(self.board.values[cell], self.answer.cells[cell]), path);
        self.svg += &format!(r#"<path d="{path}" fill="{colour}"/>"#);
    }

    /// The same in each cell that has the mark.
    pub fn marks(&mut self, path: &str, colour: &str) {
        self.shape(|_, code| code == MARK, path, colour);
    }

    pub fn shade(&mut self, colour: &str) {
        self.marks(&format!("h{CELL}v{CELL}h-{CELL}z"), colour);
    }

    /// Thin lines between the cells, and a thick one around them.
    pub fn grid(&mut self) {
        let (x, y) = self.corner(0);
        let (width, height) = (self.board.size.cols * CELL, self.board.size.rows * CELL);
        let across = (y..y + height).step_by(CELL).map(|y| format!("M{x} {y}h{width}"));
        let down = (x..x + width).step_by(CELL).map(|x| format!("M{x} {y}v{height}"));
        self.stroke(&across.chain(down).collect::<String>(), GREY, 0.6);
        self.stroke(&format!("M{x} {y}h{width}v{height}h-{width}z"), INK, 1.6);
    }

    /// The line on each side of a cell where `is_drawn` says so. Past the board there is no other cell.
    pub fn sides(&mut self, colour: &str, width: f32, is_drawn: impl Fn(usize, Option<usize>) -> bool) {
        let size = self.board.size;
        let side = |step, path: String| self.repeated(|cell| is_drawn(cell, size.step(cell, step)), &path);
        let outer =
            |step, path: String| self.repeated(|cell| size.step(cell, step).is_none() && is_drawn(cell, None), &path);
        let inner = side((0, 1), format!("m{CELL} 0v{CELL}")) + &side((1, 0), format!("m0 {CELL}h{CELL}"));
        let path = inner + &outer((0, -1), format!("v{CELL}")) + &outer((-1, 0), format!("h{CELL}"));
        self.stroke(&path, colour, width);
    }

    pub fn borders(&mut self) {
        let board = self.board;
        self.sides(INK, 1.6, |cell, other| other.is_some_and(|other| board.edge(cell, other) > 0));
    }

    /// A dot at each corner of a cell.
    pub fn dots(&mut self) {
        let (x, y) = self.corner(0);
        let corners = (0..=self.board.size.rows).flat_map(|row| (0..=self.board.size.cols).map(move |col| (row, col)));
        let path: String = corners.map(|(row, col)| format!("M{} {}h0", x + col * CELL, y + row * CELL)).collect();
        self.stroke(&path, INK, 2.0);
    }

    /// A box for each cell, and the signs between them.
    pub fn boxes_and_signs(&mut self) {
        self.stroke(&self.repeated(|_| true, "m3.5 3.5h13v13h-13z"), INK, 0.7);
        for (side, sign, path) in [
            (0, Sign::Smaller, "m21.5 7.5l-3 2.5l3 2.5"),
            (0, Sign::Larger, "m18.5 7.5l3 2.5l-3 2.5"),
            (1, Sign::Smaller, "m7.5 21.5l2.5 -3l2.5 3"),
            (1, Sign::Larger, "m7.5 18.5l2.5 3l2.5 -3"),
        ] {
            self.stroke(&self.repeated(|cell| self.board.edges[cell][side] == sign as u8, path), INK, 1.0);
        }
    }

    /// The board's numbers, which have this colour on a mark.
    pub fn clues(&mut self, on_mark: &str) {
        for (cell, value) in self.board.clues(self.genre.values.blank) {
            let colour = if self.answer.is_marked(cell) { on_mark } else { INK };
            self.text(self.corner(cell), &self.genre.symbol(value as u8), colour);
        }
    }

    /// Small texts in a cell, each at its own distances from the top left corner.
    pub fn small_texts(&mut self, cell: usize, texts: impl Iterator<Item = (char, (usize, usize))>) {
        let (x, y) = self.corner(cell);
        for (text, (right, down)) in texts {
            self.svg += &format!(r#"<text x="{}" y="{}" font-size="8">{text}</text>"#, x + right, y + down);
        }
    }

    /// The given digits, and those that the answer has in their place or beside them.
    pub fn digits(&mut self) {
        for (cell, (&given, &digit)) in self.board.values.iter().zip(&self.answer.cells).enumerate() {
            match (given, digit) {
                (0, 0) => {}
                _ if digit == 0 || digit == given => self.text(self.corner(cell), &given.to_string(), INK),
                _ => self.text(self.corner(cell), &digit.to_string(), BLUE),
            }
        }
    }

    pub fn label(&mut self, cell: usize, text: &str) {
        self.text(self.corner(cell), text, INK);
    }
}
