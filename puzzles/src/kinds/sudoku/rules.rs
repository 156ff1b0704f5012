//! The houses of a board, and the rule check.

use super::{BLANK, SIDES};
use crate::{Grid, Size, Violation};
use std::sync::LazyLock;

/// The three kinds of repeat come first, in the order of [`Shape::houses`].
pub(super) const KINDS: [&str; 5] = ["row_repeat", "column_repeat", "box_repeat", "changed_given", "no_digit"];
const CHANGED_GIVEN: usize = 3;
const NO_DIGIT: usize = 4;

/// The size of a box on a board of this side. It is never taller than wide.
pub(crate) fn box_size(side: usize) -> Size {
    let rows = (1..=side.isqrt()).rev().find(|&rows| side.is_multiple_of(rows)).unwrap_or(1);
    Size { rows, cols: side / rows }
}

/// The rows, columns and boxes of one size of board.
pub(super) struct Shape {
    pub side: usize,
    /// The cells of every row, then of every column, then of every box.
    pub houses: Vec<Vec<usize>>,
    /// Each cell's row, column and box, as places in `houses`.
    pub houses_of: Vec<[usize; 3]>,
}

impl Shape {
    pub fn of(size: Size) -> &'static Shape {
        static SHAPES: LazyLock<[Shape; 7]> = LazyLock::new(|| SIDES.map(Shape::new));
        SHAPES.iter().find(|shape| shape.side == size.rows).expect("the board's size was checked")
    }

    fn new(side: usize) -> Shape {
        let Size { rows: high, cols: wide } = box_size(side);
        let of_cell = |(row, col)| [row, side + col, 2 * side + row / high * high + col / wide];
        let houses_of: Vec<[usize; 3]> = Size::square(side).places().map(of_cell).collect();
        let cells_in = |house| (0..side * side).filter(|&cell| houses_of[cell].contains(&house)).collect();
        Shape { side, houses: (0..3 * side).map(cells_in).collect(), houses_of }
    }

    /// A mask of all the digits. Digit `d` is bit `d - 1`.
    pub fn all_digits(&self) -> u32 {
        (1 << self.side) - 1
    }

    pub fn boxes(&self) -> &[Vec<usize>] {
        &self.houses[2 * self.side..]
    }
}

/// The mask of one digit, or 0 for a blank.
pub(super) fn digit_bit(code: u8) -> u32 {
    1 << code >> 1
}

/// The digits that each house holds.
#[derive(Clone)]
pub(super) struct Used {
    pub shape: &'static Shape,
    pub digits: [u32; 75],
}

impl Used {
    /// `None` if two givens clash.
    pub fn new(board: &Grid) -> Option<Used> {
        let mut used = Used { shape: Shape::of(board.size), digits: [0; 75] };
        let mut clashes = 0;
        for (cell, &code) in board.cells.iter().enumerate() {
            clashes |= digit_bit(code) & !used.legal(cell);
            used.toggle(cell, digit_bit(code));
        }
        (clashes == 0).then_some(used)
    }

    /// The digits that no house of `cell` holds.
    #[inline]
    pub fn legal(&self, cell: usize) -> u32 {
        let [row, col, area] = self.shape.houses_of[cell];
        self.shape.all_digits() & !(self.digits[row] | self.digits[col] | self.digits[area])
    }

    /// Puts a digit into the houses of `cell`, or takes it out again.
    #[inline]
    pub fn toggle(&mut self, cell: usize, digit: u32) {
        self.shape.houses_of[cell].iter().for_each(|&house| self.digits[house] ^= digit);
    }
}

pub(super) fn violations(board: &Grid, answer: &Grid) -> Vec<Violation> {
    let shape = Shape::of(board.size);
    let is_digit = |code: u8| (1..=shape.side).contains(&usize::from(code));
    let mut found = Vec::new();
    for (house, cells) in shape.houses.iter().enumerate() {
        let mut seen = 0;
        for &cell in cells.iter().filter(|&&cell| is_digit(answer.cells[cell])) {
            if seen & digit_bit(answer.cells[cell]) != 0 {
                found.push(Violation { kind: house / shape.side, cell });
            }
            seen |= digit_bit(answer.cells[cell]);
        }
    }
    for (cell, (&given, &code)) in board.cells.iter().zip(&answer.cells).enumerate() {
        if given != BLANK && given != code {
            found.push(Violation { kind: CHANGED_GIVEN, cell });
        } else if !is_digit(code) {
            found.push(Violation { kind: NO_DIGIT, cell });
        }
    }
    found
}
