//! The 9x9 solver, which applies singles and locked candidates to all digits at once with SIMD. `bands` has the layout.

use super::bands::{
    self, ALL_CELLS, Cells, EACH_ROW, Places, ROW, Vectors, alone_in_row, bit_of, cell_of, for_each_bit, in_each_row,
    next_band, spread, tally, whole_rows, whole_triads,
};
use super::partial::Digits;
use crate::grading::{self, Position};
use crate::simd::level;
use crate::{Grid, Size, Solutions};
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x8};
use fearless_simd_macros::simd;

/// For the bit of each cell, the cells that share a house with it.
const PEERS: [Cells; 128] = {
    let (mut peers, mut pair) = ([0; 128], 0);
    while pair < 81 * 81 {
        let (a, b) = (pair / 81, pair % 81);
        if a / 9 == b / 9 || a % 9 == b % 9 || (a / 27 == b / 27 && a % 9 / 3 == b % 9 / 3) {
            peers[bit_of(a)] |= 1 << bit_of(b);
        }
        pair += 1;
    }
    peers
};

#[derive(Clone, Copy)]
pub(super) struct Nine {
    places: Places,
    /// The cells with more than one candidate when the position last settled.
    open: Cells,
}

impl Nine {
    pub fn new(board: &Grid) -> Nine {
        Nine { places: Places::new(&board.cells), open: 0 }
    }

    /// Counts solutions up to `limit` within `budget` guesses.
    pub fn count(self, limit: usize, budget: u64) -> Solutions<Nine> {
        dispatch!(level(), simd => count(simd, self, limit, budget))
    }

    pub fn candidate_count(&self) -> u32 {
        self.places.count()
    }

    /// The cells of a settled position that have two candidates.
    pub fn pair_count(&self) -> u32 {
        dispatch!(level(), simd => pairs(simd, self)).count_ones()
    }

    /// Looks for a solution that lacks `variable`, on this solved grid with these cells blank.
    pub fn rival(&self, blanks: Cells, variable: usize, budget: u64) -> Solutions<Nine> {
        dispatch!(level(), simd => rival(simd, *self, blanks, variable, budget))
    }
}

/// Each row takes the value of the next. It leaves stray bits past the last row.
#[inline(always)]
fn next_row<S: Simd>(lanes: u32x8<S>) -> u32x8<S> {
    lanes >> ROW | lanes << (2 * ROW)
}

/// Locked candidates in a band, where a digit pairs the three rows with the three boxes. A place stays only if the
/// other two pairs can be made without it.
#[inline(always)]
fn lock_rows<S: Simd>(places: u32x8<S>) -> u32x8<S> {
    let triads = places | places >> 1 | places >> 2;
    let one_box_on = (triads >> 3 & (0o011 * EACH_ROW)) | (triads << 6 & (0o100 * EACH_ROW));
    let two_boxes_on = (triads >> 6 & EACH_ROW) | (triads << 3 & (0o110 * EACH_ROW));
    let paired = next_row((one_box_on & next_row(two_boxes_on)) | (two_boxes_on & next_row(one_box_on)));
    places & whole_triads(paired)
}

/// The same in a stack, where a digit pairs the three bands with the three columns.
#[inline(always)]
fn lock_columns<S: Simd>(simd: S, places: &mut Vectors<S>) {
    let [mut one_on, mut two_on, mut paired] = [*places; 3];
    for at in 0..places.len() {
        let columns = places[at] | places[at] >> ROW | places[at] >> (2 * ROW);
        one_on[at] = (columns >> 1 & 0o333) | (columns << 2 & 0o444);
        two_on[at] = (columns >> 2 & 0o111) | (columns << 1 & 0o666);
    }
    let (next_one_on, next_two_on) = (next_band(simd, one_on), next_band(simd, two_on));
    for at in 0..places.len() {
        paired[at] = (one_on[at] & next_two_on[at]) | (two_on[at] & next_one_on[at]);
    }
    for (places, paired) in places.iter_mut().zip(next_band(simd, paired)) {
        *places &= in_each_row(paired);
    }
}

#[simd]
fn settle<S: Simd>(simd: S, nine: &mut Nine) -> Option<u32> {
    let all = bands::by_band(simd, ALL_CELLS);
    let unused = spread(simd, all)[3].simd_eq(0).select(u32x8::splat(simd, 1), u32x8::splat(simd, 0));
    let mut places = nine.places.load(simd);
    let [_, mut several] = tally(simd, places);
    let mut waves = 0;
    loop {
        let before = places;
        for (places, several) in places.iter_mut().zip(spread(simd, several)) {
            // Naked singles: a cell's only digit leaves the rest of the row, and the locks do the box and column.
            let naked = *places & !several;
            *places = lock_rows(*places & (naked | !whole_rows(naked)));
        }
        lock_columns(simd, &mut places);
        // Hidden singles: after the locks, every one of them is alone in its row.
        let mut placed = places;
        for placed in &mut placed {
            *placed = alone_in_row(*placed);
        }
        let [taken] = tally(simd, placed);
        let mut changed = u32x8::splat(simd, 0);
        for (at, taken) in spread(simd, taken).into_iter().enumerate() {
            places[at] &= placed[at] | !taken;
            changed |= places[at] ^ before[at];
        }
        let [any, two] = tally(simd, places);
        several = two;

        let fewest = places[0].min(places[1]).min(places[2].min(places[3] | unused));
        if fewest.simd_eq(0).any_true() | (!any & all | several & taken).simd_ne(0).any_true() {
            return None;
        }
        if changed.simd_eq(0).all_true() {
            nine.places.store(places);
            nine.open = bands::cells(several);
            // A cell with one digit that is not placed by now shares that digit with another such cell in its row.
            return (!(several | taken) & all).simd_eq(0).all_true().then_some(waves);
        }
        waves += 1;
    }
}

/// The cells with just two candidates.
#[inline(always)]
fn pairs<S: Simd>(simd: S, nine: &Nine) -> Cells {
    let [_, _, three] = tally(simd, nine.places.load(simd));
    nine.open & !bands::cells(three)
}

#[inline(always)]
fn peers(bit: usize, among: Cells) -> u32 {
    (PEERS[bit] & among).count_ones()
}

/// The first candidate of the cell of `choices` that is worth most. Of equals, the last wins.
#[inline(always)]
fn best_guess(nine: &Nine, choices: Cells, worth: impl Fn(usize) -> u32) -> usize {
    let mut best = 0;
    for_each_bit(choices, |bit| best = best.max((worth(bit) as usize) << 8 | bit));
    let bit = best & 0xff;
    9 * cell_of(bit) + nine.places.candidates(bit).trailing_zeros() as usize
}

/// The cell with two candidates that has the most open peers, since a guess there decides the most. Where there is no
/// such cell, as at the top of a hard search, a `careful` choice counts the candidates of the others.
#[simd]
fn branch<S: Simd>(simd: S, nine: &Nine, careful: bool) -> usize {
    let pairs = pairs(simd, nine);
    if pairs == 0 && careful {
        let absent = |bit| nine.places.candidates(bit).count_zeros();
        return best_guess(nine, nine.open, |bit| absent(bit) << 8 | peers(bit, nine.open));
    }
    let choices = if pairs == 0 { nine.open } else { pairs };
    best_guess(nine, choices, |bit| peers(bit, nine.open) + peers(bit, pairs))
}

#[simd]
fn count<S: Simd>(simd: S, nine: Nine, limit: usize, budget: u64) -> Solutions<Nine> {
    grading::search(Dispatched(simd, nine), limit, budget, Dispatched::branch).map(|end| end.1)
}

#[simd]
fn rival<S: Simd>(simd: S, mut nine: Nine, blanks: Cells, variable: usize, budget: u64) -> Solutions<Nine> {
    nine.places.blank(simd, blanks);
    nine.places.set(simd, variable, false);
    count(simd, nine, 1, budget)
}

#[simd]
pub(super) fn set<S: Simd>(simd: S, places: &mut Places, variable: usize, value: bool) {
    places.set(simd, variable, value);
}

/// A position for a whole search, which chooses its processor's code only once.
#[derive(Clone)]
struct Dispatched<S>(S, Nine);

impl<S: Simd> Position for Dispatched<S> {
    #[inline(always)]
    fn settle(&mut self) -> Option<u32> {
        settle(self.0, &mut self.1)
    }

    fn is_solved(&self) -> bool {
        self.1.is_solved()
    }

    #[inline(always)]
    fn set(&mut self, variable: usize, value: bool) {
        self.1.places.set(self.0, variable, value);
    }

    #[inline(always)]
    fn branch(&self) -> usize {
        branch(self.0, &self.1, true)
    }
}

impl Position for Nine {
    fn settle(&mut self) -> Option<u32> {
        dispatch!(level(), simd => settle(simd, self))
    }

    fn is_solved(&self) -> bool {
        self.open == 0
    }

    fn set(&mut self, variable: usize, value: bool) {
        dispatch!(level(), simd => set(simd, &mut self.places, variable, value));
    }

    fn branch(&self) -> usize {
        dispatch!(level(), simd => branch(simd, self, false))
    }
}

impl Digits for Nine {
    fn candidates(&self, cell: usize) -> u32 {
        self.places.candidates(bit_of(cell))
    }

    fn solution(&self) -> Grid {
        Grid { size: Size::square(9), cells: self.places.digits() }
    }
}
