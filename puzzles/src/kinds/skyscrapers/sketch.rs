//! The numbers of the margin, in the sketch of a Latin square: by the statement's rules, or by trying every order.

use super::too_high;
use crate::random::bits_of;
use crate::stated::latin::candidates::{
    Cells, DOUBLINGS, LineClues, Lines, MOST_SIDE, Square, above_lowest, below_highest, earlier, is_single, later,
    rotated,
};
use crate::stated::prelude::{AnySketch, Clue, Draft, Purpose};
use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u64x8};
use std::sync::OnceLock;

const NO_NUMBER: u8 = 0;

pub(super) fn of(draft: &Draft, purpose: Purpose) -> Option<Box<dyn AnySketch>> {
    Some(match purpose {
        Purpose::DirectRules => Box::new(Square::new(draft, Sights::default())?),
        Purpose::Search => Box::new(Square::new(draft, Orders::default())?),
    })
}

/// Of the rows and of the columns: the numbers before them, and those after them.
#[derive(Clone, Default)]
struct Sights([[[u8; MOST_SIDE]; 2]; 2]);

impl Sights {
    /// Returns whether it is of a row or a column, the end at which it stands, and its line.
    fn note(&mut self, clue: Clue, number: u8, side: usize) -> [usize; 3] {
        let (edge, line) = (clue.at() / side, clue.at() % side);
        let (way, end) = (edge % 2, edge / 2);
        self.0[way][end][line] = number;
        [way, end, line]
    }
}

impl LineClues for Sights {
    fn give(&mut self, clue: Clue, number: u8, side: usize, candidates: &mut [Lines; 2]) {
        let [way, end, line] = self.note(clue, number, side);
        for distance in 0..side {
            let place = if end == 0 { distance } else { side - 1 - distance };
            let heights = too_high(side, number.into(), distance).start() - 1;
            candidates[way][line * MOST_SIDE + place] &= !u8::MAX.unbounded_shl(heights as u32);
        }
    }

    fn largest_value(side: usize) -> u8 {
        side as u8
    }

    #[inline(always)]
    fn narrowed<S: Simd>(&mut self, way: usize, side: usize, cells: Cells<S>) -> Cells<S> {
        let [before, after] = &self.0[way];
        look_along(cells, before) & reversed(look_along(reversed(cells, side), after), side)
    }
}

#[inline(always)]
fn reversed<S: Simd>(cells: Cells<S>, side: usize) -> Cells<S> {
    earlier(cells.bitcast::<u64x8<S>>().swap_bytes().bitcast(), MOST_SIDE - side)
}

/// Finds the buildings that are surely in sight or surely hidden, and narrows the heights to suit.
#[inline(always)]
fn look_along<S: Simd>(cells: Cells<S>, numbers: &[u8; MOST_SIDE]) -> Cells<S> {
    let simd = cells.simd;
    let numbers = Cells::from_fn(simd, |at| numbers[at / MOST_SIDE]);
    let is_first = Cells::from_fn(simd, |at| (at % MOST_SIDE) as u8).simd_eq(0);
    let (nothing, is_placed) = (Cells::splat(simd, 0), is_single(cells));
    let is_looked_at = numbers.simd_ne(NO_NUMBER) & cells.simd_ne(0);

    let [heights_before, repeated_before] = before_each(cells);
    let [overtopped, _] = before_each(!above_lowest(cells));
    let [overtopped_by_placed, _] = before_each(is_placed.select(!above_lowest(cells), nothing));
    let is_seen = is_looked_at & (is_first | (is_placed & (heights_before & above_lowest(cells)).simd_eq(0)));
    let is_hidden = is_looked_at & (cells & !is_placed.select(overtopped, overtopped_by_placed)).simd_eq(0);

    let (is_met, needs_all) = (count(is_seen).simd_eq(numbers), count(is_looked_at & !is_hidden).simd_eq(numbers));
    let must_be_seen = is_seen | (is_looked_at & needs_all & !is_hidden);
    let must_be_hidden = is_hidden | (is_looked_at & is_met & !is_seen);
    let too_low = must_be_seen.select(overtopped, nothing);
    let too_high = must_be_hidden.select(!below_highest(heights_before), nothing);
    let would_hide = after_each(must_be_seen.select(!below_highest(cells), nothing));

    // If just one height in one cell could hide a building that must be hidden, it is placed.
    let higher = heights_before & above_lowest(cells);
    let is_only_way = must_be_hidden & is_placed & is_single(higher) & (higher & repeated_before).simd_eq(0);
    let needed = cells & after_each(is_only_way.select(higher, nothing));
    needed.simd_eq(0).select(cells, needed) & !(too_low | too_high | would_hide)
}

/// For each cell, the heights that the earlier ones of its line have at least once, and at least twice.
#[inline(always)]
fn before_each<S: Simd>(cells: Cells<S>) -> [Cells<S>; 2] {
    let (mut once, mut twice) = (later(cells, 1), Cells::splat(cells.simd, 0));
    for places in DOUBLINGS {
        twice |= later(twice, places) | (once & later(once, places));
        once |= later(once, places);
    }
    [once, twice]
}

/// The heights that any of the later ones has.
#[inline(always)]
fn after_each<S: Simd>(cells: Cells<S>) -> Cells<S> {
    let mut any = earlier(cells, 1);
    for places in DOUBLINGS {
        any |= earlier(any, places);
    }
    any
}

/// For each cell, how many of its line are among these.
#[inline(always)]
fn count<S: Simd>(cells: mask8x64<S>) -> Cells<S> {
    let mut count = cells.select(Cells::splat(cells.token(), 1), Cells::splat(cells.token(), 0));
    for places in DOUBLINGS {
        count += rotated(count, places);
    }
    count
}

/// For a search, which gains by deciding more: a height stays only if some order of its whole line has it there.
#[derive(Clone, Default)]
struct Orders {
    sights: Sights,
    /// Of each row and each column: its candidates when its orders were last tried.
    tried: [[u64; MOST_SIDE]; 2],
}

impl LineClues for Orders {
    fn give(&mut self, clue: Clue, number: u8, side: usize, _: &mut [Lines; 2]) {
        let [way, _, line] = self.sights.note(clue, number, side);
        self.tried[way][line] = 0;
    }

    fn largest_value(side: usize) -> u8 {
        side as u8
    }

    #[inline(always)]
    fn narrowed<S: Simd>(&mut self, way: usize, side: usize, cells: Cells<S>) -> Cells<S> {
        let ([before, after], tried, orders) = (self.sights.0[way], &mut self.tried[way], orders(side));
        let lines: u64x8<S> = cells.bitcast();
        let changed = lines.simd_ne(u64x8::load_array(cells.simd, *tried)).to_bitmask();
        *tried = lines.to_array();
        for line in bits_of(changed).filter(|&line| [before[line], after[line]] != [NO_NUMBER; 2]) {
            tried[line] = union_within(cells.simd, &orders[list_of([before[line], after[line]])], tried[line]);
        }
        u64x8::load_array(cells.simd, *tried).bitcast()
    }
}

/// The heights of all the orders that a line's candidates allow.
#[inline(always)]
fn union_within<S: Simd>(simd: S, orders: &[u64], line: u64) -> u64 {
    let nothing = u64x8::splat(simd, 0);
    let mut union = nothing;
    for &some in orders.as_chunks().0 {
        let some = u64x8::load_array(simd, some);
        union |= (some & !line).simd_eq(0).select(some, nothing);
    }
    union.as_slice().iter().fold(0, |union, heights| union | heights)
}

fn list_of([before, after]: [u8; 2]) -> usize {
    usize::from(before) * (MOST_SIDE + 1) + usize::from(after)
}

/// For each [`list_of`] two numbers, the orders that show those: a byte for each place, with the bit of its height. The
/// lists are filled up with 0 to whole vectors.
fn orders(side: usize) -> &'static [Vec<u64>] {
    const VECTOR: usize = 8;
    static LISTS: [OnceLock<Vec<Vec<u64>>>; MOST_SIDE] = [const { OnceLock::new() }; MOST_SIDE];
    LISTS[side - 1].get_or_init(|| {
        let mut lists = vec![Vec::new(); (MOST_SIDE + 1).pow(2)];
        for heights in permutations(side) {
            let before = super::in_sight(heights.iter().copied()) as u8;
            let after = super::in_sight(heights.iter().rev().copied()) as u8;
            let order = heights.iter().rev().fold(0, |order, height| order << u8::BITS | 1 << (height - 1));
            for numbers in [[before, after], [before, NO_NUMBER], [NO_NUMBER, after]] {
                lists[list_of(numbers)].push(order);
            }
        }
        lists.iter_mut().for_each(|list| list.resize(list.len().next_multiple_of(VECTOR), 0));
        lists
    })
}

/// Of the heights from 1 to `highest`.
fn permutations(highest: usize) -> Vec<Vec<u8>> {
    let Some(lower) = highest.checked_sub(1) else { return vec![Vec::new()] };
    let with_highest =
        |order: Vec<u8>| (0..highest).map(move |at| [&order[..at], &[highest as u8], &order[at..]].concat());
    permutations(lower).into_iter().flat_map(with_highest).collect()
}
