//! The signs, in the sketch of a Latin square.

use crate::stated::Sign;
use crate::stated::latin::candidates::{
    COLUMNS, Cells, LineClues, Lines, MOST_SIDE, ROWS, Square, above_lowest, below_highest, earlier, later,
};
use crate::stated::prelude::{AnySketch, Clue, Draft, Place, Purpose};
use fearless_simd::prelude::*;

pub(super) fn of(draft: &Draft, _: Purpose) -> Option<Box<dyn AnySketch>> {
    Some(Box::new(Square::new(draft, Signs([[0; _]; 2]))?))
}

/// The sign after each cell, in the rows and in the columns.
#[derive(Clone)]
struct Signs([Lines; 2]);

impl LineClues for Signs {
    fn give(&mut self, clue: Clue, sign: u8, side: usize, _: &mut [Lines; 2]) {
        let (row, col) = (clue.at() / side, clue.at() % side);
        let (way, line, place) = if clue.place == Place::Right { (ROWS, row, col) } else { (COLUMNS, col, row) };
        self.0[way][line * MOST_SIDE + place] = sign;
    }

    fn largest_value(_: usize) -> u8 {
        Sign::Larger as u8
    }

    #[inline(always)]
    fn narrowed<S: Simd>(&mut self, way: usize, _: usize, cells: Cells<S>) -> Cells<S> {
        let (smaller, larger) = (Sign::Smaller as u8, Sign::Larger as u8);
        let (above, below) = (above_lowest(cells), below_highest(cells));
        let after = Cells::load_array(cells.simd, self.0[way]);
        let before = later(after, 1);
        let by_next =
            after.simd_eq(smaller).select(earlier(below, 1), after.simd_eq(larger).select(earlier(above, 1), cells));
        let by_last =
            before.simd_eq(smaller).select(later(above, 1), before.simd_eq(larger).select(later(below, 1), cells));
        cells & by_next & by_last
    }
}
