//! A board of any size, partly solved. A variable is `cell * side + digit - 1`.
//! The direct rules, all in `wave`:
//!
//! - a placed digit is ruled out in its row, column and box;
//! - a cell with one candidate takes it (a naked single);
//! - a digit with one place in a house goes there (a hidden single).

use super::rules::{Shape, Used, digit_bit};
use crate::grading::{Constraints, Explained, Groups, Lengths, Position};
use crate::random::bits_of;
use crate::{Grid, Size};

/// A position whose digits can be read.
pub(super) trait Digits: Position + Clone {
    /// The mask of digits that `cell` may still take.
    fn candidates(&self, cell: usize) -> u32;
    /// The grid of a solved position.
    fn solution(&self) -> Grid;
}

#[derive(Clone)]
pub(super) struct Partial {
    used: Used,
    candidates: Vec<u32>,
    /// The cells whose digit is not yet placed.
    open: Vec<u16>,
}

impl Partial {
    /// `None` if two givens clash.
    pub fn new(board: &Grid) -> Option<Partial> {
        let used = Used::new(board)?;
        let all = used.shape.all_digits();
        let candidates = board.cells.iter().map(|&code| if code == 0 { all } else { digit_bit(code) }).collect();
        let mut open = Vec::with_capacity(board.cells.len());
        open.extend(board.cells_where(|code| code == 0).map(|cell| cell as u16));
        Some(Partial { used, candidates, open })
    }

    /// Each with its candidates.
    pub fn open_cells(&self) -> impl Iterator<Item = (usize, u32)> {
        self.open.iter().map(|&cell| (usize::from(cell), self.candidates[usize::from(cell)]))
    }

    /// Applies every direct rule once. Tells whether a digit was placed, or `None` if a rule is broken.
    fn wave(&mut self) -> Option<bool> {
        let Partial { used, candidates, open } = self;
        let shape = used.shape;
        // The digits that have at least one place in each house, and at least two.
        let (mut once, mut twice) = (used.digits, used.digits);
        for cell in open.iter().map(|&cell| usize::from(cell)) {
            candidates[cell] &= used.legal(cell);
            for house in shape.houses_of[cell] {
                twice[house] |= once[house] & candidates[cell];
                once[house] |= candidates[cell];
            }
        }
        let mut broken = once[..3 * shape.side].iter().any(|&digits| digits != shape.all_digits());
        let before = open.len();
        open.retain(|&cell| {
            let cell = usize::from(cell);
            let [row, col, area] = shape.houses_of[cell];
            let hidden = candidates[cell] & !(twice[row] & twice[col] & twice[area]);
            let digit = if hidden == 0 { candidates[cell] } else { hidden };
            let several = digit & digit.wrapping_sub(1) != 0;
            if several && hidden == 0 {
                return true;
            }
            broken |= several || digit & used.legal(cell) == 0;
            candidates[cell] = digit;
            used.toggle(cell, digit);
            false
        });
        (!broken).then_some(open.len() < before)
    }
}

pub(super) const LENGTHS: Lengths = Lengths { medium: 4, hard: 7 };

impl Position for Partial {
    fn settle(&mut self) -> Option<u32> {
        let mut waves = 0;
        while self.wave()? {
            waves += 1;
        }
        Some(waves)
    }

    fn is_solved(&self) -> bool {
        self.open.is_empty()
    }

    fn set(&mut self, variable: usize, value: bool) {
        let side = self.used.shape.side;
        let digit = 1 << (variable % side);
        self.candidates[variable / side] &= if value { digit } else { !digit };
    }

    fn branch(&self) -> usize {
        branch(self.used.shape.side, self.open_cells())
    }
}

impl Explained for Partial {
    fn lengths(&self) -> Lengths {
        LENGTHS
    }

    fn is_open(&self, variable: usize) -> bool {
        let (side, cell) = (self.used.shape.side, variable / self.used.shape.side);
        self.candidates[cell].count_ones() > 1 && self.candidates[cell] >> (variable % side) & 1 == 1
    }

    fn remaining(&mut self) -> Constraints {
        remaining(self.used.shape, self.open_cells())
    }
}

/// The first candidate of the open cell that has fewest.
pub(super) fn branch(side: usize, open_cells: impl Iterator<Item = (usize, u32)>) -> usize {
    let tightest = open_cells.min_by_key(|(_, candidates)| candidates.count_ones());
    let (cell, candidates) = tightest.expect("an unsolved position has an open cell");
    cell * side + candidates.trailing_zeros() as usize
}

/// A group for each cell, and then for each digit of each house.
pub(super) fn remaining(shape: &Shape, open_cells: impl Iterator<Item = (usize, u32)>) -> Constraints {
    let side = shape.side;
    let mut groups = Groups::new(side.pow(3), 4 * side * side, side);
    for (cell, candidates) in open_cells {
        let [row, col, area] = shape.houses_of[cell].map(|house| (side + house) * side);
        for digit in bits_of(candidates.into()) {
            groups.add(cell * side + digit, [cell, row + digit, col + digit, area + digit]);
        }
    }
    groups.exactly_one_of_each()
}

impl Digits for Partial {
    fn candidates(&self, cell: usize) -> u32 {
        self.candidates[cell]
    }

    fn solution(&self) -> Grid {
        Grid::from_fn(Size::square(self.used.shape.side), |cell| self.candidates[cell].trailing_zeros() as u8 + 1)
    }
}
