//! A board as a person sees it, for a network that is to learn the rules. It is the same code for every puzzle, and a
//! cell's description does not grow with the board.

use crate::stated::{Edges, Margin, NO_NUMBER};
use crate::{Grid, Puzzle};

/// What is drawn in one cell, and on two of its sides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SeenCell {
    /// Whether it is to be decided.
    pub is_open: bool,
    pub is_margin: bool,
    /// 1 more than its number or the code of its symbol, or 0 if it has none. A digit or a mere name is none.
    pub symbol: u8,
    /// The digit of the answer that is given here, or 0.
    pub digit: u8,
    /// Equal in cells that look alike.
    pub name: u8,
    /// What is on its right, and below it: 0 nothing, 1 a border, or a sign that makes it 2 the smaller or 3 the larger.
    pub edges: [u8; 2],
}

impl SeenCell {
    pub const BORDER: u8 = 1;

    /// Those of a board with its margin, row by row.
    pub fn all(puzzle: &dyn Puzzle, board: &Grid) -> Vec<SeenCell> {
        let (facts, size) = (puzzle.facts(), board.size);
        let (layout, boxes) = (facts.notation.layout(), facts.notation.blocks(size.rows));
        let ends_a_box =
            |place: usize, of_box: usize, side: usize| (place + 1).is_multiple_of(of_box) && place + 1 < side;
        let cell = |(&code, (row, col)): (&u8, (usize, usize))| {
            if layout.margin != Margin::None && code >= NO_NUMBER {
                return SeenCell { is_margin: true, symbol: code - NO_NUMBER, name: code, ..SeenCell::default() };
            }
            let (value, edges) = layout.edges.unpack(code);
            let edges = match boxes {
                Some(boxes) => {
                    [ends_a_box(col, boxes.cols, size.cols), ends_a_box(row, boxes.rows, size.rows)].map(u8::from)
                }
                None if layout.edges == Edges::Signs => {
                    edges.map(|sign| if sign == 0 { 0 } else { sign + SeenCell::BORDER })
                }
                None => edges,
            };
            let (is_blank, has_digits) = (value == layout.blank, facts.mark.is_none());
            let symbol = if is_blank || has_digits || puzzle.renumbers() { 0 } else { value.saturating_add(1) };
            let digit = if has_digits { value } else { 0 };
            SeenCell { is_open: puzzle.is_open(code), is_margin: false, symbol, digit, name: value, edges }
        };
        board.cells.iter().zip(size.places()).map(cell).collect()
    }

    /// Its fields in their order.
    pub fn numbers(self) -> [u8; 7] {
        let SeenCell { is_open, is_margin, symbol, digit, name, edges: [right, below] } = self;
        [is_open.into(), is_margin.into(), symbol, digit, name, right, below]
    }
}
