//! The direct rules on a 9x9 board that has a solution, wave for wave as `solver` applies them, but with SIMD.

use super::bands::{
    self, ALL_CELLS, Cells, Places, ROW, Vectors, WHOLE_ROW, alone_in_row, bit_of, cell_of, for_each_bit, in_each_row,
    next_band, spread, tally, whole_rows, whole_triads,
};
use super::partial::{self, Digits};
use super::rules::Shape;
use super::{BLANK, nine};
use crate::grading::{Constraints, Explained, Lengths, Position};
use crate::simd::level;
use crate::{Grid, Size};
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x8};
use fearless_simd_macros::simd;

/// The first column of each box.
const BOXES: u32 = 0o111;

#[derive(Clone)]
pub(super) struct Singles {
    places: Places,
    /// The cells whose digit is placed.
    placed: Cells,
}

impl Singles {
    pub fn new(board: &Grid) -> Singles {
        let is_given = |cell: usize| Cells::from(board.cells[cell] != BLANK) << bit_of(cell);
        Singles { places: Places::new(&board.cells), placed: (0..81).map(is_given).sum() }
    }

    /// Each with its candidates.
    fn open_cells(&self) -> Vec<(usize, u32)> {
        let mut open = Vec::with_capacity(81);
        for_each_bit(ALL_CELLS & !self.placed, |bit| open.push((cell_of(bit), self.places.candidates(bit))));
        open
    }
}

/// The bits that at least one of three has, and at least two.
#[inline(always)]
fn once_and_twice<S: Simd>(a: u32x8<S>, b: u32x8<S>, c: u32x8<S>) -> [u32x8<S>; 2] {
    [a | b | c, a & b | c & (a | b)]
}

/// The cells whose column or box holds their digit at least once, and at least twice.
#[inline(always)]
fn in_column_and_box<S: Simd>(simd: S, places: Vectors<S>) -> [[Vectors<S>; 2]; 2] {
    let [mut once, mut twice] = [places; 2];
    for (at, &lanes) in places.iter().enumerate() {
        [once[at], twice[at]] = once_and_twice(lanes & WHOLE_ROW, lanes >> ROW & WHOLE_ROW, lanes >> (2 * ROW));
    }
    let (next_once, next_twice) = (next_band(simd, once), next_band(simd, twice));
    let (last_once, last_twice) = (next_band(simd, next_once), next_band(simd, next_twice));
    let [mut column, mut area] = [[places; 2]; 2];
    for at in 0..places.len() {
        let [any, two] = once_and_twice(once[at], next_once[at], last_once[at]);
        column[0][at] = in_each_row(any);
        column[1][at] = in_each_row(two | twice[at] | next_twice[at] | last_twice[at]);
        let [any, two] = once_and_twice(once[at], once[at] >> 1, once[at] >> 2);
        area[0][at] = in_each_row(whole_triads(any & BOXES));
        area[1][at] = in_each_row(whole_triads((two | twice[at] | twice[at] >> 1 | twice[at] >> 2) & BOXES));
    }
    [column, area]
}

#[simd]
fn settle<S: Simd>(simd: S, position: &mut Singles) -> u32 {
    let mut places = position.places.load(simd);
    let mut placed = bands::by_band(simd, position.placed);
    let mut waves = 0;
    loop {
        let mut digits = spread(simd, placed);
        for (digits, places) in digits.iter_mut().zip(places) {
            *digits &= places;
        }
        let [[column, _], [area, _]] = in_column_and_box(simd, digits);
        for at in 0..places.len() {
            places[at] &= digits[at] | !(whole_rows(digits[at]) | column[at] | area[at]);
        }

        let [_, several] = tally(simd, places);
        let [[_, column], [_, area]] = in_column_and_box(simd, places);
        let mut singles = spread(simd, several);
        for at in 0..places.len() {
            singles[at] = alone_in_row(places[at]) | places[at] & !(singles[at] & column[at] & area[at]);
        }
        let [taken] = tally(simd, singles);
        if taken.simd_eq(placed).all_true() {
            position.places.store(places);
            position.placed = bands::cells(placed);
            return waves;
        }
        for (at, taken) in spread(simd, taken).into_iter().enumerate() {
            places[at] &= singles[at] | !taken;
        }
        placed = taken;
        waves += 1;
    }
}

impl Position for Singles {
    fn settle(&mut self) -> Option<u32> {
        Some(dispatch!(level(), simd => settle(simd, self)))
    }

    fn is_solved(&self) -> bool {
        self.placed == ALL_CELLS
    }

    fn set(&mut self, variable: usize, value: bool) {
        dispatch!(level(), simd => nine::set(simd, &mut self.places, variable, value));
    }

    fn branch(&self) -> usize {
        partial::branch(9, self.open_cells().into_iter())
    }
}

impl Explained for Singles {
    fn lengths(&self) -> Lengths {
        partial::LENGTHS
    }

    fn is_open(&self, variable: usize) -> bool {
        let bit = bit_of(variable / 9);
        (self.placed >> bit & 1 == 0) & self.places.allows(bit, variable % 9)
    }

    fn remaining(&mut self) -> Constraints {
        partial::remaining(Shape::of(Size::square(9)), self.open_cells().into_iter())
    }
}

impl Digits for Singles {
    fn candidates(&self, cell: usize) -> u32 {
        self.places.candidates(bit_of(cell))
    }

    fn solution(&self) -> Grid {
        Grid { size: Size::square(9), cells: self.places.digits() }
    }
}
