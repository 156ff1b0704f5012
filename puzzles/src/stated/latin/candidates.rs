//! The sketch of a Latin square of up to 8x8. A line is a word, with a byte of candidates for each of its cells, and
//! one vector holds all the rows or all the columns.

use crate::engine::{Clue, Place};
use crate::random::bits_of;
use crate::simd::level;
use crate::stated::prelude::{Draft, Grid, Next, Sketch};
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, mask8x64, u8x64, u64x8};
use fearless_simd_macros::simd;

pub(crate) const MOST_SIDE: usize = 8;
pub(crate) const ROWS: usize = 0;
pub(crate) const COLUMNS: usize = 1;

/// A byte for each cell, line by line.
pub(crate) type Lines = [u8; MOST_SIDE * MOST_SIDE];
/// The same in a vector. Among candidates, bit 0 is the digit 1.
pub(crate) type Cells<S> = u8x64<S>;

/// The clues of a puzzle's own that have been given. Each bears on one line.
pub(crate) trait LineClues: Clone {
    /// `candidates` has the [`ROWS`] and the [`COLUMNS`].
    fn give(&mut self, clue: Clue, value: u8, side: usize, candidates: &mut [Lines; 2]);
    /// A clue's values run from 1 to this.
    fn largest_value(side: usize) -> u8;
    /// Takes away some candidates that the clues of the rows, or of the columns, rule out. Once that changes nothing, all
    /// those are gone.
    fn narrowed<S: Simd>(&mut self, way: usize, side: usize, cells: Cells<S>) -> Cells<S>;
}

#[derive(Clone)]
pub(crate) struct Position<C> {
    candidates: [Lines; 2],
    clues: C,
}

impl<C> Position<C> {
    fn keep(&mut self, (row, col): (usize, usize), digits: u8) {
        self.candidates[ROWS][row * MOST_SIDE + col] &= digits;
        self.candidates[COLUMNS][col * MOST_SIDE + row] &= digits;
    }

    fn candidates_of(&self, (row, col): (usize, usize)) -> u8 {
        self.candidates[ROWS][row * MOST_SIDE + col]
    }
}

pub(crate) struct Square<C> {
    solution: Grid,
    /// All the digits, in each cell of this board.
    digits: Lines,
    no_clues: C,
}

impl<C> Square<C> {
    pub fn new(draft: &Draft, no_clues: C) -> Option<Square<C>> {
        let side = Some(draft.board.size.rows).filter(|&side| side <= MOST_SIDE)?;
        let mut digits = [0; _];
        digits.chunks_mut(MOST_SIDE).take(side).for_each(|line| line[..side].fill(u8::MAX >> (MOST_SIDE - side)));
        Some(Square { solution: draft.solution.clone(), digits, no_clues })
    }

    fn side(&self) -> usize {
        self.solution.size.rows
    }
}

impl<C: LineClues> Sketch for Square<C> {
    type Position = Position<C>;

    fn blank(&self) -> Position<C> {
        Position { candidates: [self.digits; 2], clues: self.no_clues.clone() }
    }

    fn give(&self, position: &mut Position<C>, clue: Clue, value: u8) {
        match clue.place {
            Place::Cell => position.keep((clue.at() / self.side(), clue.at() % self.side()), 1 << (value - 1)),
            _ => position.clues.give(clue, value, self.side(), &mut position.candidates),
        }
    }

    fn breaches(&self, position: &Position<C>, clue: Clue, value: u8) -> impl Iterator<Item = Position<C>> {
        let largest = if clue.place == Place::Cell { self.side() as u8 } else { C::largest_value(self.side()) };
        (1..=largest).filter(move |&other| other != value).map(move |other| self.with(position, clue, other))
    }

    fn settle(&self, position: &mut Position<C>) -> bool {
        dispatch!(level(), simd => settle(simd, self, position))
    }

    fn is_solved(&self, position: &Position<C>) -> bool {
        position.candidates[ROWS].iter().fold(0, |spare, &digits| spare | (digits & digits.wrapping_sub(1))) == 0
    }

    fn open_variables(&self, position: &Position<C>) -> Vec<usize> {
        let cells = self.solution.size.places().map(|place| position.candidates_of(place)).enumerate();
        let open = cells.filter(|(_, digits)| digits.count_ones() > 1);
        open.flat_map(|(cell, digits)| bits_of(digits.into()).map(move |bit| cell * self.side() + bit)).collect()
    }

    /// It guesses in a cell with the fewest candidates, and the known solution's digit if that is one.
    fn next(&self, position: &Position<C>) -> Next<Position<C>> {
        let Some(at) = dispatch!(level(), simd => narrowest(simd, &position.candidates[ROWS])) else {
            return Next::Solution;
        };
        let (row, col) = (at / MOST_SIDE, at % MOST_SIDE);
        let (digits, known) =
            (position.candidates_of((row, col)), 1 << (self.solution.cells[row * self.side() + col] - 1));
        let guess = if digits & known != 0 { known } else { digits & digits.wrapping_neg() };
        let (mut with_guess, mut without) = (position.clone(), position.clone());
        with_guess.keep((row, col), guess);
        without.keep((row, col), !guess);
        Next::Either(with_guess, without)
    }
}

/// An open cell with the fewest candidates.
#[simd]
fn narrowest<S: Simd>(simd: S, candidates: &Lines) -> Option<usize> {
    let counts = Cells::load_array(simd, *candidates).count_ones();
    for count in 2..=MOST_SIDE as u8 {
        if let Some(first) = bits_of(counts.simd_eq(count).to_bitmask()).next() {
            return Some(first);
        }
    }
    None
}

#[simd]
fn settle<S: Simd, C: LineClues>(simd: S, square: &Square<C>, position: &mut Position<C>) -> bool {
    let (side, digits) = (square.side(), Cells::load_array(simd, square.digits));
    let across = Cells::from_fn(simd, |at| (at % MOST_SIDE * MOST_SIDE + at / MOST_SIDE) as u8);
    let mut rows = Cells::load_array(simd, position.candidates[ROWS]);
    let mut columns = Cells::load_array(simd, position.candidates[COLUMNS]);
    loop {
        let ((by_rows, row_faults), (by_columns, column_faults)) = (singles(rows, digits), singles(columns, digits));
        if (row_faults | column_faults).simd_ne(0).any_true() {
            return false;
        }
        let by_rows = by_rows & position.clues.narrowed(ROWS, side, rows);
        let by_columns = by_columns & position.clues.narrowed(COLUMNS, side, columns);
        let before = (rows, columns);
        (rows, columns) = (by_rows & by_columns.swizzle_dyn(across), by_columns & by_rows.swizzle_dyn(across));
        if ((rows ^ before.0) | (columns ^ before.1)).simd_eq(0).all_true() {
            position.candidates = [rows.to_array(), columns.to_array()];
            return true;
        }
    }
}

/// Takes each placed digit from the rest of its line, and places each that has one cell left there. Also returns some
/// bits if a line cannot have each digit once.
#[inline(always)]
fn singles<S: Simd>(cells: Cells<S>, digits: Cells<S>) -> (Cells<S>, Cells<S>) {
    let nothing = Cells::splat(cells.simd, 0);
    let [once, twice] = once_and_twice(cells);
    let [placed, repeated] = once_and_twice(is_single(cells).select(cells, nothing));
    let left = is_single(cells).select(cells, cells & !placed);
    let hidden_single = cells & !twice;
    let faults = repeated | cells.simd_eq(0).select(digits, digits & !once);
    (hidden_single.simd_eq(0).select(left, hidden_single), faults)
}

/// For each cell, the digits that its line has at least once, and at least twice.
#[inline(always)]
fn once_and_twice<S: Simd>(cells: Cells<S>) -> [Cells<S>; 2] {
    let (mut once, mut twice) = (cells, Cells::splat(cells.simd, 0));
    for places in DOUBLINGS {
        twice |= rotated(twice, places) | (once & rotated(once, places));
        once |= rotated(once, places);
    }
    [once, twice]
}

/// Moves by these distances, one after another, bring each two cells of a line together once.
pub(crate) const DOUBLINGS: [usize; 3] = [1, 2, 4];

/// Each cell, so many places later in its line.
#[inline(always)]
pub(crate) fn later<S: Simd>(cells: Cells<S>, places: usize) -> Cells<S> {
    (cells.bitcast::<u64x8<S>>() << (u8::BITS * places as u32)).bitcast()
}

#[inline(always)]
pub(crate) fn earlier<S: Simd>(cells: Cells<S>, places: usize) -> Cells<S> {
    (cells.bitcast::<u64x8<S>>() >> (u8::BITS * places as u32)).bitcast()
}

#[inline(always)]
pub(crate) fn rotated<S: Simd>(cells: Cells<S>, places: usize) -> Cells<S> {
    later(cells, places) | earlier(cells, MOST_SIDE - places)
}

/// Whether a cell has one candidate at most.
#[inline(always)]
pub(crate) fn is_single<S: Simd>(cells: Cells<S>) -> mask8x64<S> {
    (cells & (cells - 1)).simd_eq(0)
}

/// The digits above a cell's lowest candidate.
#[inline(always)]
pub(crate) fn above_lowest<S: Simd>(cells: Cells<S>) -> Cells<S> {
    !(cells ^ (cells - 1))
}

/// The digits below a cell's highest candidate.
#[inline(always)]
pub(crate) fn below_highest<S: Simd>(cells: Cells<S>) -> Cells<S> {
    let near = (cells >> 1) | (cells >> 2) | (cells >> 3) | (cells >> 4);
    near | (near >> 4)
}
