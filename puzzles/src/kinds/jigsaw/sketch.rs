//! Jigsaw with a lane of a vector for each digit. A set of cells is cut into `B` bands of 32, with a vector for each.

use super::leftovers;
use crate::random::{bits_of, random_bit};
use crate::simd::level;
use crate::stated::prelude::{AnySketch, Board, Clue, Draft, Grid, Next, Purpose, Rng, Size, Sketch};
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x16};
use fearless_simd_macros::simd;

const BAND: usize = u32::BITS as usize;
const LANES: usize = 16;
/// The bands that hold a board of up to 9x9, and the largest one.
const FEW_BANDS: usize = 3;
const MOST_BANDS: usize = 5;
/// The guesses that a random solution may take, for each cell. Some shapes have none.
const NODES_A_CELL: u64 = 8;

type Cells<const B: usize> = [u32; B];

pub(super) fn of(draft: &Draft, _: Purpose) -> Option<Box<dyn AnySketch>> {
    let solution = draft.solution.cells.clone();
    Some(match draft.board.size.cells() <= FEW_BANDS * BAND {
        true => Box::new(Houses::<FEW_BANDS> { solution, ..Houses::new(&draft.board) }),
        false => Box::new(Houses::<MOST_BANDS> { solution, ..Houses::new(&draft.board) }),
    })
}

/// A random solution for a board's regions, unless none is found soon.
pub(super) fn fill(board: &Board, rng: &mut Rng) -> Option<Grid> {
    match board.size.cells() <= FEW_BANDS * BAND {
        true => Houses::<FEW_BANDS>::new(board).fill(rng),
        false => Houses::<MOST_BANDS>::new(board).fill(rng),
    }
}

/// By band and by digit, from 0: the cells that may hold it.
#[derive(Clone, Copy)]
struct Places<const B: usize>([[u32; LANES]; B]);

impl<const B: usize> Places<B> {
    /// A bit for each.
    fn digits_of(&self, cell: usize) -> u64 {
        self.0[cell / BAND].iter().rev().fold(0, |digits, cells| digits << 1 | u64::from(cells >> (cell % BAND) & 1))
    }

    fn keep(&mut self, cell: usize, digits: u64) {
        for (digit, cells) in self.0[cell / BAND].iter_mut().enumerate() {
            *cells &= !((!digits as u32 >> digit & 1) << (cell % BAND));
        }
    }

    /// At place `n`, the cells that have more than `n` candidates.
    fn with_more_than<const N: usize>(&self) -> [Cells<B>; N] {
        let mut more_than = [[0; B]; N];
        for (band, digits) in self.0.iter().enumerate() {
            for &cells in digits {
                (1..N).rev().for_each(|count| more_than[count][band] |= more_than[count - 1][band] & cells);
                more_than[0][band] |= cells;
            }
        }
        more_than
    }

    /// An open cell with two candidates, or else with three, or else any.
    fn narrow_cell(&self) -> Option<usize> {
        let [_, two, three, four] = self.with_more_than();
        let first = |cells: Cells<B>, but: Cells<B>| {
            cells_of(std::array::from_fn::<_, B, _>(|band| cells[band] & !but[band])).next()
        };
        first(two, three).or_else(|| first(three, four)).or_else(|| first(four, [0; B]))
    }

    /// With this digit in a cell, and without it.
    fn either(&self, cell: usize, digit: usize) -> Next<Self> {
        let (mut with, mut without) = (*self, *self);
        with.keep(cell, 1 << digit);
        without.keep(cell, !(1 << digit));
        Next::Either(with, without)
    }
}

fn cells_of<const B: usize>(cells: Cells<B>) -> impl Iterator<Item = usize> {
    (0..B).flat_map(move |band| bits_of(cells[band].into()).map(move |bit| BAND * band + bit))
}

fn set_of<const B: usize>(cells: impl IntoIterator<Item = usize>) -> Cells<B> {
    let mut set = [0; B];
    cells.into_iter().for_each(|cell| set[cell / BAND] |= 1 << (cell % BAND));
    set
}

struct Houses<const B: usize> {
    size: Size,
    all: Cells<B>,
    houses: Vec<Cells<B>>,
    leftovers: Vec<[Cells<B>; 2]>,
    solution: Vec<u8>,
}

impl<const B: usize> Houses<B> {
    fn new(board: &Board) -> Self {
        let (size, regions) = (board.size, board.regions());
        let leftovers = leftovers(size, &regions).into_iter().map(|both| both.map(set_of)).collect();
        let houses = size.lines().map(set_of).chain(regions.into_iter().map(set_of)).collect();
        Houses { size, all: set_of(0..size.cells()), houses, leftovers, solution: Vec::new() }
    }

    fn fill(&self, rng: &mut Rng) -> Option<Grid> {
        let mut guess = |places: &Places<B>| match places.narrow_cell() {
            Some(cell) => places.either(cell, random_bit(places.digits_of(cell), rng)),
            None => Next::Solution,
        };
        let places = self.search(self.blank(), &mut (NODES_A_CELL * self.size.cells() as u64), &mut guess).ok()??;
        Some(Grid::from_fn(self.size, |cell| places.digits_of(cell).ilog2() as u8 + 1))
    }
}

impl<const B: usize> Sketch for Houses<B> {
    type Position = Places<B>;

    fn blank(&self) -> Places<B> {
        Places(self.all.map(|cells| std::array::from_fn(|digit| if digit < self.size.rows { cells } else { 0 })))
    }

    fn give(&self, places: &mut Places<B>, clue: Clue, digit: u8) {
        places.keep(clue.at(), 1 << (digit - 1));
    }

    fn breaches(&self, places: &Places<B>, clue: Clue, digit: u8) -> impl Iterator<Item = Places<B>> {
        let mut without = *places;
        without.keep(clue.at(), !(1 << (digit - 1)));
        std::iter::once(without)
    }

    fn settle(&self, places: &mut Places<B>) -> bool {
        dispatch!(level(), simd => settle(simd, self, places))
    }

    fn is_solved(&self, places: &Places<B>) -> bool {
        places.with_more_than::<2>()[1] == [0; B]
    }

    fn open_variables(&self, places: &Places<B>) -> Vec<usize> {
        let open_in = |cell: usize| bits_of(places.digits_of(cell)).map(move |digit| cell * self.size.rows + digit);
        cells_of(places.with_more_than::<2>()[1]).flat_map(open_in).collect()
    }

    /// It guesses the known solution's digit, if that is a candidate.
    fn next(&self, places: &Places<B>) -> Next<Places<B>> {
        let Some(cell) = places.narrow_cell() else { return Next::Solution };
        let (digits, known) = (places.digits_of(cell), usize::from(self.solution[cell] - 1));
        places.either(cell, if digits >> known & 1 == 1 { known } else { digits.ilog2() as usize })
    }
}

/// One look at a position.
struct Wave<S: Simd, const B: usize> {
    places: [u32x16<S>; B],
    /// Those of the cells that have one candidate.
    placed: [u32x16<S>; B],
    /// Where a digit must go, and where it cannot unless it is placed.
    needed: [u32x16<S>; B],
    barred: [u32x16<S>; B],
    faults: u32x16<S>,
}

#[simd]
fn settle<S: Simd, const B: usize>(simd: S, sketch: &Houses<B>, position: &mut Places<B>) -> bool {
    let nothing = u32x16::splat(simd, 0);
    let is_digit = u32x16::from_fn(simd, |digit| digit as u32).simd_lt(sketch.size.rows as u32);
    let mut places = [nothing; B];
    for (vector, &lanes) in places.iter_mut().zip(&position.0) {
        *vector = u32x16::load_array(simd, lanes);
    }
    // The leftovers cost more than the houses, and so wait until those stall.
    let mut has_stalled = false;
    loop {
        let mut wave = Wave { places, placed: places, needed: [nothing; B], barred: [nothing; B], faults: nothing };
        for (placed, cells) in wave.placed.iter_mut().zip(sketch.all) {
            let [once, twice] = across_digits(*placed);
            *placed &= !twice;
            wave.faults |= once ^ cells;
        }
        if has_stalled {
            for [inside, outside] in &sketch.leftovers {
                wave.look_at_leftovers(inside, outside);
                wave.look_at_leftovers(outside, inside);
            }
        } else {
            for house in &sketch.houses {
                wave.look_at_house(house);
            }
        }
        if (is_digit & wave.faults.simd_ne(0)).any_true() {
            return false;
        }
        let mut lost = nothing;
        for (band, places) in places.iter_mut().enumerate() {
            let [taken, _] = across_digits(wave.needed[band]);
            let gone = (wave.barred[band] & !wave.placed[band]) | (taken & !wave.needed[band]);
            lost |= *places & gone;
            *places &= !gone;
        }
        let is_unchanged = lost.simd_eq(0).all_true();
        if is_unchanged && has_stalled {
            break;
        }
        has_stalled = is_unchanged;
    }
    for (lanes, vector) in position.0.iter_mut().zip(places) {
        *lanes = vector.to_array();
    }
    true
}

/// In each lane, the cells that at least one lane has, and at least two.
#[inline(always)]
fn across_digits<S: Simd>(cells: u32x16<S>) -> [u32x16<S>; 2] {
    #[inline(always)]
    fn join<S: Simd, const N: usize>([once, twice]: [u32x16<S>; 2]) -> [u32x16<S>; 2] {
        let other = once.rotate_elements_left::<N>();
        [once | other, twice | twice.rotate_elements_left::<N>() | (once & other)]
    }
    join::<S, 1>(join::<S, 2>(join::<S, 4>(join::<S, 8>([cells, u32x16::splat(cells.simd, 0)]))))
}

impl<S: Simd, const B: usize> Wave<S, B> {
    #[inline(always)]
    fn look_at_house(&mut self, house: &Cells<B>) {
        let nothing = u32x16::splat(self.faults.simd, 0);
        let ([mut once, mut twice], [mut placed, mut repeated]) = ([nothing; 2], [nothing; 2]);
        for (band, &cells) in house.iter().enumerate() {
            twice |= once & self.places[band] & cells;
            once |= self.places[band] & cells;
            repeated |= placed & self.placed[band] & cells;
            placed |= self.placed[band] & cells;
        }
        self.faults |= once.simd_eq(0).select(!nothing, repeated | (placed & (placed - 1)));
        let (has_one_place, is_placed) = ((twice | (once & (once - 1))).simd_eq(0), placed.simd_ne(0));
        for (band, &cells) in house.iter().enumerate() {
            self.needed[band] |= has_one_place.select(self.places[band] & cells, nothing);
            self.barred[band] = is_placed.select(self.barred[band] | cells, self.barred[band]);
        }
    }

    /// A digit is placed among `some` no more often than it has room for among the `others`.
    #[inline(always)]
    fn look_at_leftovers(&mut self, some: &Cells<B>, others: &Cells<B>) {
        let nothing = u32x16::splat(self.faults.simd, 0);
        let (mut placed, mut room) = (nothing, nothing);
        for band in 0..B {
            placed += (self.placed[band] & some[band]).count_ones();
            room += (self.places[band] & others[band]).count_ones();
        }
        self.faults |= placed.simd_gt(room).select(placed, nothing);
        let is_full = placed.simd_eq(room);
        for band in 0..B {
            self.needed[band] |= is_full.select(self.places[band] & others[band], nothing);
            self.barred[band] = is_full.select(self.barred[band] | some[band], self.barred[band]);
        }
    }
}
