//! Binairo and Takuzu of up to 16x16, with a lane of a vector for each line and a bit for each cell.

use crate::random::{bits_of, random_bit};
use crate::simd::level;
use crate::stated::prelude::{AnySketch, Clue, Draft, Grid, Next, Rng, Size, Sketch};
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u16x16, u64x4};
use fearless_simd_macros::simd;
use rand::Rng as _;

const MOST_SIDE: usize = 16;
/// The guesses that a random solution may take, for each cell.
const NODES_A_CELL: u64 = 2;

type Lines = [u16; MOST_SIDE];

/// Whether two rows, or two columns, may be the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Repeats {
    Allowed,
    /// Only a search sees to that.
    Forbidden,
}

/// The cells that hold a 1, and those that hold a 2: by rows, and by columns.
#[derive(Clone, Copy, Default)]
struct Digits([[Lines; 2]; 2]);

impl Digits {
    fn set(&mut self, (row, col): (usize, usize), digit: u8) {
        let [by_rows, by_columns] = &mut self.0;
        by_rows[usize::from(digit - 1)][row] |= 1 << col;
        by_columns[usize::from(digit - 1)][col] |= 1 << row;
    }

    fn decided_in(&self, row: usize) -> u16 {
        let [[ones, twos], _] = &self.0;
        ones[row] | twos[row]
    }
}

fn other(digit: u8) -> u8 {
    if digit == 1 { 2 } else { 1 }
}

struct Binary {
    size: Size,
    repeats: Repeats,
    /// By rows, and by columns.
    all: [Lines; 2],
    solution: Digits,
}

pub(crate) fn of(draft: &Draft, repeats: Repeats) -> Option<Box<dyn AnySketch>> {
    let mut sketch = Binary::new(draft.board.size, repeats)?;
    for (place, &digit) in sketch.size.places().zip(&draft.solution.cells) {
        sketch.solution.set(place, digit);
    }
    Some(Box::new(sketch))
}

/// A random solution, unless the board is too large or none is found soon.
pub(super) fn fill(size: Size, repeats: Repeats, rng: &mut Rng) -> Option<Grid> {
    let sketch = Binary::new(size, repeats)?;
    let mut guess = |digits: &Digits| match sketch.random_open_cell(digits, rng) {
        Some(place) => sketch.either(digits, place, rng.random_range(1..=2)),
        None => sketch.next(digits),
    };
    let mut nodes = NODES_A_CELL * size.cells() as u64;
    let Digits([[_, twos], _]) = sketch.search(Digits::default(), &mut nodes, &mut guess).ok()??;
    Some(Grid { size, cells: size.places().map(|(row, col)| 1 + (twos[row] >> col & 1) as u8).collect() })
}

impl Binary {
    fn new(size: Size, repeats: Repeats) -> Option<Binary> {
        if size.rows.max(size.cols) > MOST_SIDE {
            return None;
        }
        let full = |lines: usize, length: usize| {
            std::array::from_fn(|line| if line < lines { u16::MAX >> (MOST_SIDE - length) } else { 0 })
        };
        let all = [full(size.rows, size.cols), full(size.cols, size.rows)];
        Some(Binary { size, repeats, all, solution: Digits::default() })
    }

    fn open_in(&self, digits: &Digits, row: usize) -> u64 {
        (self.all[0][row] & !digits.decided_in(row)).into()
    }

    fn random_open_cell(&self, digits: &Digits, rng: &mut Rng) -> Option<(usize, usize)> {
        let rows = (0..MOST_SIDE).fold(0, |rows, row| rows | u64::from(self.open_in(digits, row) != 0) << row);
        let row = (rows != 0).then(|| random_bit(rows, rng))?;
        Some((row, random_bit(self.open_in(digits, row), rng)))
    }

    /// With this digit in a cell, and with the other.
    fn either(&self, digits: &Digits, place: (usize, usize), digit: u8) -> Next<Digits> {
        let (mut first, mut second) = (*digits, *digits);
        first.set(place, digit);
        second.set(place, other(digit));
        Next::Either(first, second)
    }

    /// Changes the first of some open cells of a line from what the known solution has there.
    fn change(&self, digits: &Digits, way: usize, line: usize, cells: u16) -> Next<Digits> {
        let Some(at) = bits_of(cells.into()).next() else { return Next::DeadEnd };
        let is_one = self.solution.0[way][0][line] >> at & 1;
        self.either(digits, if way == 0 { (line, at) } else { (at, line) }, 1 + is_one as u8)
    }
}

impl Sketch for Binary {
    type Position = Digits;

    fn blank(&self) -> Digits {
        Digits::default()
    }

    fn give(&self, digits: &mut Digits, clue: Clue, digit: u8) {
        digits.set((clue.at() / self.size.cols, clue.at() % self.size.cols), digit);
    }

    fn breaches(&self, digits: &Digits, clue: Clue, digit: u8) -> impl Iterator<Item = Digits> {
        std::iter::once(self.with(digits, clue, other(digit)))
    }

    fn settle(&self, digits: &mut Digits) -> bool {
        dispatch!(level(), simd => settle(simd, self, digits))
    }

    fn is_solved(&self, digits: &Digits) -> bool {
        std::array::from_fn(|row| digits.decided_in(row)) == self.all[0]
    }

    fn open_variables(&self, digits: &Digits) -> Vec<usize> {
        let open_in = |row: usize| bits_of(self.open_in(digits, row)).map(move |col| row * self.size.cols + col);
        (0..self.size.rows).flat_map(open_in).collect()
    }

    fn next(&self, digits: &Digits) -> Next<Digits> {
        dispatch!(level(), simd => mend(simd, self, digits))
    }
}

#[simd]
fn settle<S: Simd>(simd: S, sketch: &Binary, digits: &mut Digits) -> bool {
    let nothing = u16x16::splat(simd, 0);
    let mut ways = [[nothing; 2]; 2];
    for (way, lines) in ways.iter_mut().zip(digits.0) {
        *way = [u16x16::load_array(simd, lines[0]), u16x16::load_array(simd, lines[1])];
    }
    loop {
        let (mut found, mut faults) = ([[nothing; 2]; 2], nothing);
        for way in 0..2 {
            let (all, [ones, twos]) = (u16x16::load_array(simd, sketch.all[way]), ways[way]);
            let half = all.count_ones() >> 1;
            found[way] = [ruled_out(twos, all, half) & !ones, ruled_out(ones, all, half) & !twos];
            faults |= (found[way][0] | ones) & (found[way][1] | twos);
        }
        if faults.simd_ne(0).any_true() {
            return false;
        }
        if (found[0][0] | found[0][1] | found[1][0] | found[1][1]).simd_eq(0).all_true() {
            break;
        }
        for way in 0..2 {
            for digit in 0..2 {
                ways[way][digit] |= found[way][digit] | transposed(simd, found[1 - way][digit]);
            }
        }
    }
    for (lines, way) in digits.0.iter_mut().zip(ways) {
        *lines = [way[0].to_array(), way[1].to_array()];
    }
    true
}

/// The cells that cannot hold a digit, given those that do. If a line has too many, that is all its cells.
#[inline(always)]
fn ruled_out<S: Simd>(held: u16x16<S>, all: u16x16<S>, half: u16x16<S>) -> u16x16<S> {
    let (after, before, count) = (held << 1, held >> 1, held.count_ones());
    let thirds = (after & (held << 2)) | (after & before) | (before & (held >> 2));
    all & count.simd_gt(half).select(all, count.simd_eq(half).select(thirds | !held, thirds))
}

/// It swaps ever larger squares of bits across the diagonal: first within each word of four lines, then between words.
#[inline(always)]
fn transposed<S: Simd>(simd: S, lines: u16x16<S>) -> u16x16<S> {
    /// For squares of 1 and of 2: how far they move, and those that lie on the upper right.
    const WITHIN_WORDS: [(u32, u64); 2] = [(15, 0x0000_aaaa_0000_aaaa), (30, 0x0000_0000_cccc_cccc)];
    /// For squares of 4 and of 8: the bits of the left ones.
    const LEFT_OF_FOUR: u64 = 0x0f0f_0f0f_0f0f_0f0f;
    const LEFT_OF_EIGHT: u64 = 0x00ff_00ff_00ff_00ff;
    let mut words: u64x4<S> = lines.bitcast();
    for (distance, upper_right) in WITHIN_WORDS {
        let difference = (words ^ (words >> distance)) & upper_right;
        words ^= difference ^ (difference << distance);
    }
    words = swap_squares(
        words,
        words.slide_within_blocks::<1>(words),
        4,
        LEFT_OF_FOUR,
        u64x4::load_array(simd, [1, 0, 1, 0]),
    );
    words = swap_squares(words, words.slide::<2>(words), 8, LEFT_OF_EIGHT, u64x4::load_array(simd, [1, 1, 0, 0]));
    words.bitcast()
}

/// Each `upper` word trades its squares on the right for those on the `left` of its partner.
#[inline(always)]
fn swap_squares<S: Simd>(words: u64x4<S>, partners: u64x4<S>, side: u32, left: u64, upper: u64x4<S>) -> u64x4<S> {
    let as_upper = (words & left) | ((partners & left) << side);
    let as_lower = (words & !left) | ((partners >> side) & left);
    upper.simd_eq(1).select(as_upper, as_lower)
}

/// Lets the known solution fill in all that is open. If that breaks a rule, one of those cells must change, and the
/// rule with the fewest of them is mended first.
#[simd]
fn mend<S: Simd>(simd: S, sketch: &Binary, digits: &Digits) -> Next<Digits> {
    let (nothing, unbroken) = (u16x16::splat(simd, 0), u16x16::splat(simd, u16::MAX));
    let (mut best, mut filled, mut open) = ((u16::MAX, 0, 0), [nothing; 2], [nothing; 2]);
    for way in 0..2 {
        let all = u16x16::load_array(simd, sketch.all[way]);
        let [ones, twos] = [u16x16::load_array(simd, digits.0[way][0]), u16x16::load_array(simd, digits.0[way][1])];
        open[way] = all & !(ones | twos);
        filled[way] = ones | (open[way] & u16x16::load_array(simd, sketch.solution.0[way][0]));
        let (ones, twos) = (filled[way], all & !filled[way]);

        let middles = (ones & (ones << 1) & (ones >> 1)) | (twos & (twos << 1) & (twos >> 1));
        let middle = middles & !(middles - 1);
        let (one_count, two_count) = (ones.count_ones(), twos.count_ones());
        let too_many = one_count.simd_gt(two_count).select(ones, two_count.simd_gt(one_count).select(twos, nothing));
        let suspects = open[way] & middle.simd_eq(0).select(too_many, middle | (middle << 1) | (middle >> 1));

        let lines = u16x16::from_fn(simd, |line| line as u16);
        let ranks = suspects.simd_eq(0).select(unbroken, suspects.count_ones() * MOST_SIDE as u16 + lines);
        let rank = ranks.reduce_min();
        best = best.min((rank, way, suspects.as_slice()[usize::from(rank) % MOST_SIDE]));
    }
    let (rank, way, suspects) = best;
    if rank < u16::MAX {
        return sketch.change(digits, way, usize::from(rank) % MOST_SIDE, suspects);
    }
    if sketch.repeats == Repeats::Forbidden {
        for (way, lines) in [sketch.size.rows, sketch.size.cols].into_iter().enumerate() {
            for line in 0..lines {
                let alike = filled[way].simd_eq(filled[way].as_slice()[line]).to_bitmask();
                if let Some(twin) = bits_of(alike & !(1 << line)).next() {
                    let open = open[way].as_slice();
                    let line = if open[line] != 0 { line } else { twin };
                    return sketch.change(digits, way, line, open[line]);
                }
            }
        }
    }
    Next::Solution
}
