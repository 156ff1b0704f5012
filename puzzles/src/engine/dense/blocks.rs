//! Sets of literals and of limits, as blocks of 256 bits.

use fearless_simd::prelude::*;
use fearless_simd::u64x4;
use std::ops::Range;

pub(super) type Block<S> = u64x4<S>;

pub(super) const WORDS: usize = 4;
pub(super) const BITS: usize = 64 * WORDS;
/// One word can say which words of so large a set are in use.
pub(super) const MOST_BITS: usize = 64 * 64;

#[inline(always)]
pub(super) fn is_empty<S: Simd>(block: Block<S>) -> bool {
    block.simd_eq(0).all_true()
}

#[inline(always)]
pub(super) fn count<S: Simd>(block: Block<S>) -> u32 {
    block.as_slice().iter().map(|word| word.count_ones()).sum()
}

/// The denial of each of these literals.
#[inline(always)]
pub(super) fn opposite<S: Simd>(literals: Block<S>) -> Block<S> {
    const EVEN_BITS: u64 = u64::MAX / 3;
    ((literals >> 1) & EVEN_BITS) | ((literals & EVEN_BITS) << 1)
}

/// Visits a range of bits as a block, a word of that block, and a mask.
#[inline(always)]
pub(super) fn for_each_word(bits: Range<usize>, mut visit: impl FnMut(usize, usize, u64)) {
    for word in bits.start / 64..bits.end.div_ceil(64) {
        let below = |end: usize| !u64::MAX.unbounded_shl(end.saturating_sub(64 * word) as u32);
        visit(word / WORDS, word % WORDS, below(bits.end) & !below(bits.start));
    }
}

pub(super) trait Set<S: Simd> {
    fn has_bit(&self, bit: usize) -> bool;
    fn add_bit(&mut self, bit: usize);
    /// Takes its bits out, the lowest first.
    fn drain_bits(&mut self) -> Drain<'_, S>;
}

impl<S: Simd> Set<S> for [Block<S>] {
    #[inline(always)]
    fn has_bit(&self, bit: usize) -> bool {
        self[bit / BITS].as_slice()[bit / 64 % WORDS] >> (bit % 64) & 1 == 1
    }

    #[inline(always)]
    fn add_bit(&mut self, bit: usize) {
        self[bit / BITS].as_mut_slice()[bit / 64 % WORDS] |= 1 << (bit % 64);
    }

    #[inline(always)]
    fn drain_bits(&mut self) -> Drain<'_, S> {
        let mut used_words = 0;
        for (at, block) in self.iter().enumerate() {
            used_words |= (!block.simd_eq(0)).to_bitmask() << (WORDS * at);
        }
        Drain { blocks: self, used_words }
    }
}

/// One loop over all words, since the end of a loop for each word would be mispredicted.
pub(super) struct Drain<'a, S: Simd> {
    blocks: &'a mut [Block<S>],
    used_words: u64,
}

impl<S: Simd> Iterator for Drain<'_, S> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.used_words == 0 {
            return None;
        }
        let at = self.used_words.trailing_zeros() as usize;
        let word = &mut self.blocks[at / WORDS].as_mut_slice()[at % WORDS];
        let bit = word.trailing_zeros() as usize;
        *word &= *word - 1;
        self.used_words &= self.used_words - u64::from(*word == 0);
        Some(64 * at + bit)
    }
}
