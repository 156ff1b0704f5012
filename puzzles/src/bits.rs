//! Bitboards: a set of cells in `W` words, where cell `i` is bit `i % 64` of word `i / 64`.

use crate::random::{Rng, bits_of, nth_bit};
use rand::Rng as _;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Sub, SubAssign};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Bits<const W: usize>([u64; W]);

impl<const W: usize> Bits<W> {
    pub const EMPTY: Self = Bits([0; W]);

    /// All of a board's `count` cells.
    pub fn first(count: usize) -> Self {
        Bits(std::array::from_fn(|word| !u64::MAX.unbounded_shl(count.saturating_sub(64 * word) as u32)))
    }

    #[inline(always)]
    pub fn one(cell: usize) -> Self {
        Bits(std::array::from_fn(|word| u64::from(cell / 64 % W == word) << (cell % 64)))
    }

    #[inline(always)]
    pub fn has(&self, cell: usize) -> bool {
        self.0[cell / 64 % W] >> (cell % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn insert(&mut self, cell: usize) {
        self.insert_if(cell, true);
    }

    /// Has no branch, for conditions that the processor cannot predict.
    #[inline(always)]
    pub fn insert_if(&mut self, cell: usize, condition: bool) {
        self.0[cell / 64 % W] |= u64::from(condition) << (cell % 64);
    }

    #[inline(always)]
    pub fn remove(&mut self, cell: usize) {
        self.0[cell / 64 % W] &= !(1 << (cell % 64));
    }

    /// This set or the empty one, with no branch.
    #[inline(always)]
    pub fn only_if(mut self, condition: bool) -> Self {
        self.0.iter_mut().for_each(|word| *word &= u64::from(condition).wrapping_neg());
        self
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// How many it has of the `length` cells from `first` on.
    #[inline(always)]
    pub fn count_from(&self, mut first: usize, mut length: usize) -> usize {
        let mut count = 0;
        loop {
            let two_words = u128::from(self.0[first / 64 % W]) | u128::from(self.0[(first / 64 + 1) % W]) << 64;
            let window = (two_words >> (first % 64)) as u64;
            if length < 64 {
                return count + (window & ((1 << length) - 1)).count_ones() as usize;
            }
            count += window.count_ones() as usize;
            (first, length) = (first + 64, length - 64);
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// Each cell, 1 to 64 places later.
    #[inline(always)]
    pub fn later(self, places: usize) -> Self {
        let before = |word: usize| if word == 0 { 0 } else { self.0[word - 1] };
        Bits(std::array::from_fn(|word| self.0[word] << 1 << (places - 1) | before(word) >> (64 - places)))
    }

    /// Each cell, 1 to 64 places earlier.
    #[inline(always)]
    pub fn earlier(self, places: usize) -> Self {
        let after = |word: usize| if word + 1 == W { 0 } else { self.0[word + 1] };
        Bits(std::array::from_fn(|word| self.0[word] >> 1 >> (places - 1) | after(word) << (64 - places)))
    }

    #[inline(always)]
    pub fn words(&self) -> &[u64; W] {
        &self.0
    }

    #[inline(always)]
    pub fn of_words(words: [u64; W]) -> Self {
        Bits(words)
    }

    /// Quicker than `iter` in a hot loop.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(usize)) {
        for (at, mut word) in self.0.into_iter().enumerate() {
            while word != 0 {
                visit(64 * at + word.trailing_zeros() as usize);
                word &= word - 1;
            }
        }
    }

    /// Its cells that pass the first of two tests, and those that pass the second.
    #[inline(always)]
    pub fn sifted(self, tests: impl Fn(usize) -> [bool; 2]) -> [Self; 2] {
        let mut sets = [Self::EMPTY; 2];
        for (at, word) in self.0.into_iter().enumerate() {
            // These stay in registers.
            let (mut first, mut second) = (0, 0);
            for bit in bits_of(word) {
                let passed = tests(64 * at + bit);
                first |= u64::from(passed[0]) << bit;
                second |= u64::from(passed[1]) << bit;
            }
            (sets[0].0[at], sets[1].0[at]) = (first, second);
        }
        sets
    }

    /// Its cells that pass a test.
    #[inline(always)]
    pub fn filtered(self, test: impl Fn(usize) -> bool) -> Self {
        self.sifted(|cell| [test(cell), false])[0]
    }

    /// One of its cells, each as likely as another.
    #[inline(always)]
    pub fn random(self, rng: &mut Rng) -> Option<usize> {
        let mut skipped = rng.random_range(0..self.len().max(1) as u32);
        for (at, word) in self.0.into_iter().enumerate() {
            match skipped.checked_sub(word.count_ones()) {
                Some(left) => skipped = left,
                None => return Some(64 * at + nth_bit(word, skipped)),
            }
        }
        None
    }

    #[inline(always)]
    pub fn iter(self) -> Cells<W> {
        Cells { left: self.0[0], word: 0, bits: self }
    }
}

#[derive(Clone)]
pub(crate) struct Cells<const W: usize> {
    bits: Bits<W>,
    word: usize,
    left: u64,
}

impl<const W: usize> Iterator for Cells<W> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.left == 0 {
            self.word += 1;
            self.left = *self.bits.0.get(self.word)?;
        }
        let cell = self.word * 64 + self.left.trailing_zeros() as usize;
        self.left &= self.left - 1;
        Some(cell)
    }
}

impl<const W: usize> FromIterator<usize> for Bits<W> {
    fn from_iter<I: IntoIterator<Item = usize>>(cells: I) -> Self {
        let mut set = Self::EMPTY;
        cells.into_iter().for_each(|cell| set.insert(cell));
        set
    }
}

macro_rules! operator {
    ($op:ident $method:ident, $assign:ident $assign_method:ident, $word:expr) => {
        impl<const W: usize> $assign for Bits<W> {
            #[inline(always)]
            fn $assign_method(&mut self, other: Self) {
                for at in 0..W {
                    self.0[at] = $word(self.0[at], other.0[at]);
                }
            }
        }

        impl<const W: usize> $op for Bits<W> {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                self.$assign_method(other);
                self
            }
        }
    };
}

operator!(BitAnd bitand, BitAndAssign bitand_assign, u64::bitand);
operator!(BitOr bitor, BitOrAssign bitor_assign, u64::bitor);
operator!(BitXor bitxor, BitXorAssign bitxor_assign, u64::bitxor);
operator!(Sub sub, SubAssign sub_assign, without);

#[inline(always)]
fn without(word: u64, other: u64) -> u64 {
    word & !other
}

/// As `Vec::retain`, but with no branch, for tests that the processor cannot predict.
#[inline(always)]
pub(crate) fn keep_where<T: Copy>(items: &mut Vec<T>, mut test: impl FnMut(T) -> bool) {
    let mut kept = 0;
    for at in 0..items.len() {
        items[kept] = items[at];
        kept += usize::from(test(items[at]));
    }
    items.truncate(kept);
}

/// Calls `function::<W>(...)` with the smallest `W` on offer that holds a board of this size.
macro_rules! with_words {
    ($size:expr, $function:ident($($argument:expr),*)) => {
        match $size.cells().div_ceil(64) {
            ..=1 => $function::<1>($($argument),*),
            2 => $function::<2>($($argument),*),
            3..=4 => $function::<4>($($argument),*),
            5..=16 => $function::<16>($($argument),*),
            17..=64 => $function::<64>($($argument),*),
            _ => $function::<256>($($argument),*),
        }
    };
}
pub(crate) use with_words;
