//! The places of all nine digits of a 9x9 Sudoku, in four vectors.
//!
//! One 32-bit lane holds the places of one digit in one band of three rows. A spare bit after each row catches carries.
//!
//! ```text
//! lane:     bits 0-8 | - | bits 10-18 | - | bits 20-28      the band's rows, of three boxes each
//! vectors:  0 to 2:  d1 d2 d3 d4 d5 d6 d7 d8                one band of eight digits
//!           3:       b0 b1 b2 -  -  -  -  -                 the three bands of the digit 9; "-" stays 0
//! ```

use crate::random::bits_of;
use fearless_simd::prelude::*;
use fearless_simd::{u32x4, u32x8};

/// From one row of a band to the next.
pub(super) const ROW: u32 = 10;
/// Times the pattern of a row, it repeats that in every row.
pub(super) const EACH_ROW: u32 = 1 | 1 << ROW | 1 << (2 * ROW);
/// Each octal digit of a pattern is one box.
pub(super) const WHOLE_ROW: u32 = 0o777;
pub(super) const BAND: u32 = WHOLE_ROW * EACH_ROW;
const NINTH: usize = 3;

pub(super) type Vectors<S> = [u32x8<S>; 4];
/// A set of cells: three lanes side by side.
pub(super) type Cells = u128;
pub(super) const ALL_CELLS: Cells = BAND as Cells * (1 | 1 << 32 | 1 << 64);

pub(super) const fn bit_of(cell: usize) -> usize {
    cell / 27 * 32 + cell % 27 / 9 * ROW as usize + cell % 9
}

pub(super) const fn cell_of(bit: usize) -> usize {
    bit / 32 * 27 + bit % 32 - bit % 32 / ROW as usize
}

#[inline(always)]
pub(super) fn for_each_bit(cells: Cells, mut visit: impl FnMut(usize)) {
    for first in [0, 64] {
        for bit in bits_of((cells >> first) as u64) {
            visit(first + bit);
        }
    }
}

/// The vectors in memory.
#[derive(Clone, Copy, Default)]
pub(super) struct Places([[u32; 8]; 4]);

impl Places {
    /// A digit may go in each blank, and where it is given.
    pub fn new(codes: &[u8]) -> Places {
        let mut by_code = [[0; 3]; 10];
        for (row, codes) in codes.chunks_exact(9).enumerate() {
            for (col, &code) in codes.iter().enumerate() {
                by_code[usize::from(code)][row / 3] |= 1 << (row % 3 * ROW as usize + col);
            }
        }
        let mut places = Places::default();
        for digit in 0..9 {
            for (band, blanks) in by_code[0].into_iter().enumerate() {
                let (vector, lane) = Places::locate(digit, band);
                places.0[vector][lane] = blanks | by_code[digit + 1][band];
            }
        }
        places
    }

    #[inline(always)]
    fn locate(digit: usize, band: usize) -> (usize, usize) {
        if digit < 8 { (band, digit) } else { (NINTH, band) }
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vectors<S> {
        let mut vectors = [u32x8::splat(simd, 0); 4];
        for (vector, lanes) in vectors.iter_mut().zip(&self.0) {
            *vector = u32x8::load_array_ref(simd, lanes);
        }
        vectors
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, vectors: Vectors<S>) {
        for (lanes, vector) in self.0.iter_mut().zip(vectors) {
            *lanes = vector.to_array();
        }
    }

    /// The mask of the digits that a cell may take.
    #[inline(always)]
    pub fn candidates(&self, bit: usize) -> u32 {
        let (band, mask) = (bit / 32, 1 << (bit % 32));
        let mut digits = u32::from(self.0[NINTH][band] & mask != 0) << 8;
        for (digit, lane) in self.0[band].iter().enumerate() {
            digits |= u32::from(lane & mask != 0) << digit;
        }
        digits
    }

    /// Whether a cell may take a digit, counted from 0.
    #[inline(always)]
    pub fn allows(&self, bit: usize, digit: usize) -> bool {
        let band = bit / 32;
        let (vector, lane) = if digit < 8 { (band, digit) } else { (NINTH, band) };
        self.0[vector][lane] >> (bit % 32) & 1 == 1
    }

    /// The places of all digits together.
    pub fn count(&self) -> u32 {
        self.0.as_flattened().iter().map(|lane| lane.count_ones()).sum()
    }

    /// Lets every digit go in these cells.
    #[inline(always)]
    pub fn blank<S: Simd>(&mut self, simd: S, cells: Cells) {
        let mut vectors = self.load(simd);
        for (vector, blanks) in vectors.iter_mut().zip(spread(simd, by_band(simd, cells))) {
            *vector |= blanks;
        }
        self.store(vectors);
    }

    /// Done on whole vectors, since a vector load just after a store to one lane would stall.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, simd: S, variable: usize, value: bool) {
        let (bit, digit) = (bit_of(variable / 9), variable % 9);
        let band = bit / 32;
        let (vector, lane) = Places::locate(digit, band);
        let own: u64 = 1 << (8 * vector + lane);
        let all_digits = 0xff << (8 * band) | 1 << (8 * NINTH + band);
        let losers = if value { all_digits ^ own } else { own };
        let mut vectors = self.load(simd);
        for (at, vector) in vectors.iter_mut().enumerate() {
            let loses = fearless_simd::mask32x8::from_bitmask(simd, losers >> (8 * at) & 0xff);
            *vector = loses.select(*vector & !(1u32 << (bit % 32)), *vector);
        }
        self.store(vectors);
    }

    /// The cells of a solved grid.
    pub fn digits(&self) -> Vec<u8> {
        let mut codes = vec![0; 81];
        for digit in 0..9 {
            for band in 0..3 {
                let (vector, lane) = Places::locate(digit, band);
                bits_of(self.0[vector][lane].into()).for_each(|bit| codes[cell_of(32 * band + bit)] = digit as u8 + 1);
            }
        }
        codes
    }
}

#[inline(always)]
pub(super) fn by_band<S: Simd>(simd: S, cells: Cells) -> u32x4<S> {
    u32x4::load_array(simd, [cells as u32, (cells >> 32) as u32, (cells >> 64) as u32, 0])
}

#[inline(always)]
pub(super) fn cells<S: Simd>(bands: u32x4<S>) -> Cells {
    let [first, second, third, _] = bands.to_array();
    Cells::from(first) | Cells::from(second) << 32 | Cells::from(third) << 64
}

/// Gives every digit the same cells.
#[inline(always)]
pub(super) fn spread<S: Simd>(simd: S, bands: u32x4<S>) -> Vectors<S> {
    let [first, second, third, _] = bands.to_array();
    let ninth = bands.combine(u32x4::splat(simd, 0));
    [u32x8::splat(simd, first), u32x8::splat(simd, second), u32x8::splat(simd, third), ninth]
}

/// Each lane takes the value of the next band of its digit.
#[inline(always)]
pub(super) fn next_band<S: Simd>(simd: S, [first, second, third, ninth]: Vectors<S>) -> Vectors<S> {
    let order = fearless_simd::u8x16::load_array(simd, [4, 5, 6, 7, 8, 9, 10, 11, 0, 1, 2, 3, 12, 13, 14, 15]);
    [second, third, first, ninth.swizzle_dyn_within_blocks(fearless_simd::u8x32::block_splat(order))]
}

/// All the cells of each row that has any bit set.
#[inline(always)]
pub(super) fn whole_rows<S: Simd>(lanes: u32x8<S>) -> u32x8<S> {
    let carries = (lanes + BAND) & ((WHOLE_ROW + 1) * EACH_ROW);
    carries - (carries >> 9)
}

/// The places that are alone in their row. No row may be empty.
#[inline(always)]
pub(super) fn alone_in_row<S: Simd>(lanes: u32x8<S>) -> u32x8<S> {
    lanes & !whole_rows(lanes & (lanes - EACH_ROW))
}

/// The pattern of one row, in all three.
#[inline(always)]
pub(super) fn in_each_row<S: Simd>(row: u32x8<S>) -> u32x8<S> {
    row | row << ROW | row << (2 * ROW)
}

/// Fills each box's row of which the first cell is set.
#[inline(always)]
pub(super) fn whole_triads<S: Simd>(firsts: u32x8<S>) -> u32x8<S> {
    (firsts << 3) - firsts
}

/// For each band: the cells that at least one digit may take, at least two, and so on to `N`.
#[inline(always)]
pub(super) fn tally<S: Simd, const N: usize>(simd: S, vectors: Vectors<S>) -> [u32x4<S>; N] {
    let none = [u32x4::splat(simd, 0); N];
    let mut halves = [[none; 2]; 4];
    for (halves, vector) in halves.iter_mut().zip(vectors) {
        (halves[0][0], halves[1][0]) = vector.split();
    }
    let [first, second, third, [ninth, _]] = halves;
    // Adding the even lanes to the odd ones, twice, leaves each band's sum in a lane of its own.
    let early = add_neighbours(add(first[0], first[1]), add(second[0], second[1]));
    let late = add_neighbours(add(third[0], third[1]), none);
    add(add_neighbours(early, late), ninth)
}

#[inline(always)]
fn add_neighbours<S: Simd, const N: usize>(low: [u32x4<S>; N], high: [u32x4<S>; N]) -> [u32x4<S>; N] {
    let (mut even, mut odd) = (low, low);
    for at in 0..N {
        even[at] = low[at].unzip_low(high[at]);
        odd[at] = low[at].unzip_high(high[at]);
    }
    add(even, odd)
}

#[inline(always)]
fn add<S: Simd, const N: usize>(one: [u32x4<S>; N], other: [u32x4<S>; N]) -> [u32x4<S>; N] {
    let mut sum = one;
    for at in 0..N {
        sum[at] |= other[at];
        for part in 0..at {
            sum[at] |= one[part] & other[at - 1 - part];
        }
    }
    sum
}
