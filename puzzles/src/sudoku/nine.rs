//! The 9x9 solver, which applies singles and locked candidates to all digits at once with SIMD.
//!
//! One 32-bit lane holds the places of one digit in one band of three rows, and a vector holds three digits:
//!
//! ```text
//! lane:    bits 0-8 | bits 9-17 | bits 18-26        the band's three rows; each octal digit is a row of one box
//! vector:  b0 b1 b2 - | b0 b1 b2 - | b0 b1 b2 - | - - - -        bands 0 to 2 of three digits; "-" stays 0
//! ```

use super::solver::Digits;
use crate::logic::Position;
use crate::random::bits_of;
use crate::{Grid, Size};
use fearless_simd::{Level, dispatch, prelude::*, u8x16, u8x32, u8x64, u32x16};
use fearless_simd_macros::simd;
use std::cmp::Reverse;

const BAND: u32 = 0o777_777_777;
/// The first cell of each row.
const ROWS: u32 = 0o001_001_001;
/// The first cell of each row of each box.
const TRIADS: u32 = 0o111_111_111;
const FULL: [u32; 16] = [BAND, BAND, BAND, 0, BAND, BAND, BAND, 0, BAND, BAND, BAND, 0, 0, 0, 0, 0];

/// For each cell, the cells that share a house with it, in the layout of [`Nine::open`].
const PEERS: [u128; 81] = {
    let (mut peers, mut pair) = ([0; 81], 0);
    while pair < 81 * 81 {
        let (a, b) = (pair / 81, pair % 81);
        if a / 9 == b / 9 || a % 9 == b % 9 || (a / 27 == b / 27 && a % 9 / 3 == b % 9 / 3) {
            peers[a] |= 1 << b;
        }
        pair += 1;
    }
    peers
};

#[derive(Clone, Copy)]
pub(super) struct Nine {
    places: [[u32; 16]; 3],
    /// The cells with more than one candidate when the position last settled: cell `i` is bit `i`.
    open: u128,
}

impl Nine {
    pub fn new(board: &Grid) -> Nine {
        dispatch!(Level::new(), simd => start(simd, &board.cells))
    }

    pub fn careful_branch(&self) -> usize {
        dispatch!(Level::new(), simd => careful_branch(simd, self))
    }
}

/// A digit may go in each blank, and where it is given.
#[simd]
fn start<S: Simd>(simd: S, cells: &[u8]) -> Nine {
    let mut padded = [0; 2 * 27 + 32];
    padded[..81].copy_from_slice(cells);
    let mut nine = Nine { places: [[0; 16]; 3], open: 0 };
    for band in 0..3 {
        let codes = u8x32::from_slice(simd, &padded[27 * band..][..32]);
        let blanks = codes.simd_eq(0).to_bitmask();
        for digit in 0..9 {
            let given = codes.simd_eq(digit as u8 + 1).to_bitmask();
            nine.places[digit / 3][digit % 3 * 4 + band] = (blanks | given) as u32 & BAND;
        }
    }
    nine
}

/// Each lane takes the value of the next band of its digit.
#[inline(always)]
fn next_band<S: Simd>(simd: S, lanes: u32x16<S>) -> u32x16<S> {
    let bytes = u8x16::load_array(simd, [4, 5, 6, 7, 8, 9, 10, 11, 0, 1, 2, 3, 12, 13, 14, 15]);
    lanes.swizzle_dyn_within_blocks(u8x64::block_splat(bytes))
}

#[inline(always)]
fn next_row<S: Simd>(lanes: u32x16<S>) -> u32x16<S> {
    lanes >> 9 | (lanes & 0o777) << 18
}

/// Locked candidates. In a band, a digit pairs the three rows with the three boxes; in a stack, it pairs the three
/// bands with the three columns. A place stays only if the other two pairs can be made without it.
#[inline(always)]
fn lock<S: Simd>(simd: S, places: u32x16<S>) -> u32x16<S> {
    let triads = (places | places >> 1 | places >> 2) & TRIADS;
    let one_box_on = (triads >> 3 & 0o011_011_011) | (triads << 6 & 0o100_100_100);
    let two_boxes_on = (triads >> 6 & 0o001_001_001) | (triads << 3 & 0o110_110_110);
    let paired = next_row((one_box_on & next_row(two_boxes_on)) | (two_boxes_on & next_row(one_box_on)));
    let places = places & (paired | paired << 1 | paired << 2);

    let columns = places | places >> 9 | places >> 18;
    let one_on = (columns >> 1 & 0o333) | (columns << 2 & 0o444);
    let two_on = (columns >> 2 & 0o111) | (columns << 1 & 0o666);
    let paired = next_band(simd, (one_on & next_band(simd, two_on)) | (two_on & next_band(simd, one_on)));
    places & (paired | paired << 9 | paired << 18)
}

/// All the cells of each row that has any bit set.
#[inline(always)]
fn whole_rows<S: Simd>(lanes: u32x16<S>) -> u32x16<S> {
    let carries = (((lanes & (0o377 * ROWS)) + 0o377 * ROWS) | lanes) & (0o400 * ROWS);
    (carries << 1) - (carries >> 8)
}

/// For each band, in every block: the cells that at least one, two and three digits may take.
#[inline(always)]
fn tally<S: Simd>([a, b, c]: [u32x16<S>; 3]) -> [u32x16<S>; 3] {
    let counts = [a | b | c, (a & b) | (c & (a | b)), a & b & c];
    let far = [
        counts[0].rotate_elements_left::<8>(),
        counts[1].rotate_elements_left::<8>(),
        counts[2].rotate_elements_left::<8>(),
    ];
    let counts = add(counts, far);
    let near = [
        counts[0].rotate_elements_left::<4>(),
        counts[1].rotate_elements_left::<4>(),
        counts[2].rotate_elements_left::<4>(),
    ];
    add(counts, near)
}

#[inline(always)]
fn add<S: Simd>(a: [u32x16<S>; 3], b: [u32x16<S>; 3]) -> [u32x16<S>; 3] {
    [a[0] | b[0], a[1] | b[1] | (a[0] & b[0]), a[2] | b[2] | (a[1] & b[0]) | (a[0] & b[1])]
}

#[inline(always)]
fn load<S: Simd>(simd: S, nine: &Nine) -> [u32x16<S>; 3] {
    let [a, b, c] = &nine.places;
    [u32x16::load_array_ref(simd, a), u32x16::load_array_ref(simd, b), u32x16::load_array_ref(simd, c)]
}

#[inline(always)]
fn cells<S: Simd>(bands: u32x16<S>) -> u128 {
    let bands = bands.to_array();
    u128::from(bands[0]) | u128::from(bands[1]) << 27 | u128::from(bands[2]) << 54
}

#[simd]
fn settle<S: Simd>(simd: S, nine: &mut Nine) -> Option<u32> {
    let full = u32x16::load_array(simd, FULL);
    let mut places = load(simd, nine);
    let mut several = tally(places)[1];
    let mut waves = 0;
    loop {
        let before = places;
        let mut placed = places;
        for (places, placed) in places.iter_mut().zip(&mut placed) {
            // Naked singles: a cell's only digit leaves the rest of the row, and `lock` does the box and column.
            let naked = *places & !several;
            *places = lock(simd, *places & (naked | !whole_rows(naked)));
            // Hidden singles: after `lock`, every one of them is alone in its row.
            *placed = *places & !whole_rows(*places & (*places - ROWS));
        }
        let taken = tally(placed)[0];
        for (places, placed) in places.iter_mut().zip(placed) {
            *places &= placed | !taken;
        }
        let [any, two, _] = tally(places);
        several = two;

        let digit_gone = places[0].min(places[1]).min(places[2]).simd_eq(0).to_bitmask() & 0x777 != 0;
        if digit_gone | ((!any | (several & taken)) & full).simd_ne(0).any_true() {
            return None;
        }
        if ((before[0] ^ places[0]) | (before[1] ^ places[1]) | (before[2] ^ places[2])).simd_eq(0).all_true() {
            nine.places = [places[0].to_array(), places[1].to_array(), places[2].to_array()];
            nine.open = cells(several);
            // A cell with one digit that is not placed by now shares that digit with another such cell in its row.
            return (!(several | taken) & full).simd_eq(0).all_true().then_some(waves);
        }
        waves += 1;
    }
}

/// The cell with two candidates that has the most open peers, since a guess there decides the most.
#[simd]
fn branch<S: Simd>(simd: S, nine: &Nine) -> usize {
    let pairs = nine.open & !cells(tally(load(simd, nine))[2]);
    let choices = if pairs == 0 { nine.open } else { pairs };
    let mut best = 0;
    for cell in bits_of(choices as u64).chain(bits_of((choices >> 64) as u64).map(|cell| cell + 64)) {
        let worth = (PEERS[cell] & nine.open).count_ones() + (PEERS[cell] & pairs).count_ones();
        best = best.max((worth as usize) << 8 | cell);
    }
    let cell = best & 0xff;
    9 * cell + nine.candidates(cell).trailing_zeros() as usize
}

/// As `branch`, but it takes more care where no cell has just two candidates, as at the top of a hard search.
#[simd]
fn careful_branch<S: Simd>(simd: S, nine: &Nine) -> usize {
    if nine.open & !cells(tally(load(simd, nine))[2]) != 0 {
        return branch(simd, nine);
    }
    let worth = |&cell: &usize| (Reverse(nine.candidates(cell).count_ones()), (PEERS[cell] & nine.open).count_ones());
    let cell = (0..81).filter(|cell| nine.open >> cell & 1 == 1).max_by_key(worth).expect("a cell is open");
    9 * cell + nine.candidates(cell).trailing_zeros() as usize
}

/// Done on whole vectors, since a vector load just after a store to one lane would stall.
#[simd]
fn set<S: Simd>(simd: S, nine: &mut Nine, variable: usize, value: bool) {
    let (cell, digit) = (variable / 9, variable % 9);
    let band = cell / 27;
    let own = 1 << (digit / 3 * 16 + digit % 3 * 4 + band);
    let losers: u64 = if value { (0x0111_0111_0111 << band) ^ own } else { own };
    for (at, places) in load(simd, nine).into_iter().enumerate() {
        let loses = fearless_simd::mask32x16::from_bitmask(simd, losers >> (16 * at) & 0xffff);
        nine.places[at] = loses.select(places & !(1u32 << (cell % 27)), places).to_array();
    }
}

impl Position for Nine {
    fn settle(&mut self) -> Option<u32> {
        dispatch!(Level::new(), simd => settle(simd, self))
    }

    fn is_solved(&self) -> bool {
        self.open == 0
    }

    fn set(&mut self, variable: usize, value: bool) {
        dispatch!(Level::new(), simd => set(simd, self, variable, value));
    }

    fn branch(&self) -> usize {
        dispatch!(Level::new(), simd => branch(simd, self))
    }
}

impl Digits for Nine {
    #[inline(always)]
    fn candidates(&self, cell: usize) -> u32 {
        let lane = |digit: usize| self.places[digit / 3][digit % 3 * 4 + cell / 27];
        (0..9).fold(0, |digits, digit| digits | (lane(digit) >> (cell % 27) & 1) << digit)
    }

    fn solution(&self) -> Grid {
        let mut grid = Grid::filled(Size::square(9), 0);
        for digit in 0..9 {
            for band in 0..3 {
                for bit in bits_of(self.places[digit / 3][digit % 3 * 4 + band].into()) {
                    grid.cells[27 * band + bit] = digit as u8 + 1;
                }
            }
        }
        grid
    }
}
