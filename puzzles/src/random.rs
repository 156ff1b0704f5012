//! Portable randomness: xoshiro256++, seeded from (seed, stream, index) so that no result depends on threads.

use rand::{Rng as _, SeedableRng};

pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// What the numbers are for. Each purpose has a stream of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Statement = 1,
    Fresh = 2,
    Search = 3,
    Weights = 4,
    Order = 5,
    Step = 6,
    Export = 7,
    Sample = 8,
    Live = 9,
    Dataset = 10,
}

pub fn seeded(seed: u64, stream: Stream, index: u64) -> Rng {
    Rng::seed_from_u64(combine(combine(mix(seed), stream as u64), index))
}

/// SplitMix64's step. Fingerprints and splits are built on it, so it is frozen with the dataset format.
pub const fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

/// Hashes an ordered pair.
pub const fn combine(first: u64, second: u64) -> u64 {
    mix(first.wrapping_mul(0xd6e8_feb8_6659_fd93).wrapping_add(second))
}

pub(crate) fn one_of<T: Clone>(choices: &[T], rng: &mut Rng) -> T {
    choices[rng.random_range(0..choices.len())].clone()
}

/// The place of one of the set bits of `mask`, which must not be 0.
#[inline]
pub(crate) fn random_bit(mask: u64, rng: &mut Rng) -> usize {
    nth_bit(mask, rng.random_range(0..mask.count_ones()))
}

/// The place of the set bit that has `skipped` others below it. It halves the mask, and so needs no branch.
#[inline(always)]
pub(crate) fn nth_bit(mask: u64, skipped: u32) -> usize {
    let mut place = 0;
    let mut halve = |step: u32| {
        let below = mask & !(u64::MAX << (place + step));
        place += step * u32::from(below.count_ones() <= skipped);
    };
    if mask > u64::from(u8::MAX) {
        [32, 16, 8].into_iter().for_each(&mut halve);
    }
    [4, 2, 1].into_iter().for_each(halve);
    place as usize
}

/// The places of the set bits of `mask`, lowest first.
pub(crate) fn bits_of(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let place = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        place
    })
}
