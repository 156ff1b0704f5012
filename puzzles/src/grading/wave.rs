//! One wave of the counting rules, under 256 assumptions at once. Each literal has a vector, with a bit for each.

use super::constraints::Rule;
use super::{Bound, Constraints, Literal};
use fearless_simd::prelude::*;
use fearless_simd::u64x4;

/// The most literals of a short rule.
const SHORT: usize = 4;

/// Nearly all short rules have one of these lengths and bounds, if need be on their literals' denials. Each has code of
/// its own, with no loop or branch.
const SHAPES: [(usize, Bound); 16] = {
    const NONE_OR_TWO: Bound = Bound { least: 0, most: 2, gaps: 0b10 };
    [
        (2, Bound::between(0, 1)),
        (2, Bound::between(1, 1)),
        (2, NONE_OR_TWO),
        (3, Bound::between(0, 1)),
        (3, Bound::between(0, 2)),
        (3, Bound::between(1, 1)),
        (3, Bound::between(1, 2)),
        (3, NONE_OR_TWO),
        (4, Bound::between(0, 1)),
        (4, Bound::between(0, 2)),
        (4, Bound::between(0, 3)),
        (4, Bound::between(1, 1)),
        (4, Bound::between(1, 2)),
        (4, Bound::between(1, 3)),
        (4, Bound::between(2, 2)),
        (4, NONE_OR_TWO),
    ]
};
const OTHER: usize = SHAPES.len();

/// A bit for each number of literals that a short rule allows.
const fn allowed(Bound { least, most, gaps }: Bound) -> u8 {
    (u16::MAX.wrapping_shl(least as u32) & !(u16::MAX << 1).wrapping_shl(most as u32) & !gaps) as u8
}

/// By length and by [`allowed`] numbers: twice the shape, plus 1 if it is that of the denials.
const SHAPE_OF: [[u8; 256]; SHORT + 2] = {
    let (mut table, mut shape) = ([[2 * OTHER as u8; 256]; SHORT + 2], 0);
    while shape < SHAPES.len() {
        let (length, allowed) = (SHAPES[shape].0, allowed(SHAPES[shape].1));
        table[length][(allowed.reverse_bits() >> (7 - length)) as usize] = 2 * shape as u8 + 1;
        table[length][allowed as usize] = 2 * shape as u8;
        shape += 1;
    }
    table
};

/// The rules, with those of one shape together.
pub(crate) struct Sorted {
    pub(super) constraints: Constraints,
    /// A short rule's literals, or else the place of the rule.
    entries: Vec<[Literal; SHORT]>,
    /// Each shape's first entry, that of the other rules, and their end.
    starts: [usize; OTHER + 2],
}

impl Sorted {
    pub fn new(constraints: Constraints) -> Sorted {
        let Constraints { rules, literals, .. } = &constraints;
        let shape_of =
            |rule: &Rule| SHAPE_OF[usize::from(rule.length).min(SHORT + 1)][usize::from(allowed(rule.bound))];
        let shapes: Vec<u8> = rules.iter().map(shape_of).collect();
        let mut starts = [0; OTHER + 2];
        shapes.iter().for_each(|&shape| starts[usize::from(shape / 2) + 1] += 1);
        (1..starts.len()).for_each(|shape| starts[shape] += starts[shape - 1]);

        let (mut entries, mut places) = (vec![[0; SHORT]; rules.len()], starts);
        for (at, (rule, shape)) in rules.iter().zip(shapes).enumerate() {
            let (start, denial, shape) = (rule.start as usize, Literal::from(shape % 2), usize::from(shape / 2));
            let whole = literals[start..].first_chunk().copied();
            let padded = whole.unwrap_or_else(|| std::array::from_fn(|at| *literals.get(start + at).unwrap_or(&0)));
            let mut entry = padded.map(|literal| literal ^ denial);
            entry[0] = std::hint::select_unpredictable(shape == OTHER, at as Literal, entry[0]);
            entries[places[shape]] = entry;
            places[shape] += 1;
        }
        Sorted { constraints, entries, starts }
    }

    #[inline(always)]
    fn of_shape(&self, shape: usize) -> &[[Literal; SHORT]] {
        &self.entries[self.starts[shape]..self.starts[shape + 1]]
    }

    /// Adds to `next` what the rules conclude from `now`.
    #[inline(always)]
    pub(super) fn apply<S: Simd>(&self, simd: S, now: &[u64x4<S>], next: &mut [u64x4<S>]) {
        let mut wave = Wave { nothing: u64x4::splat(simd, 0), next: &mut next[..now.len()], now };
        macro_rules! apply_shapes {
            ($($shape:literal)*) => {$(
                for literals in self.of_shape($shape) {
                    let (length, bound) = const { SHAPES[$shape] };
                    wave.apply(bound, &literals[..length]);
                }
            )*};
        }
        apply_shapes!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        for &[at, ..] in self.of_shape(OTHER) {
            let rule = self.constraints.rules[at as usize];
            wave.apply(rule.bound, self.constraints.literals_of(rule));
        }
    }
}

struct Wave<'a, S: Simd> {
    nothing: u64x4<S>,
    now: &'a [u64x4<S>],
    next: &'a mut [u64x4<S>],
}

impl<S: Simd> Wave<'_, S> {
    #[inline(always)]
    fn apply(&mut self, bound: Bound, literals: &[Literal]) {
        let (least, most, length) = (usize::from(bound.least), usize::from(bound.most), literals.len());
        if bound == Bound::EXACTLY_ONE {
            return self.exactly_one(literals);
        }
        if bound.gaps != 0 {
            self.keep_parity(bound.gaps.trailing_zeros() % 2 == 1, literals);
        }
        // The parity says all that a bound one short of the length would.
        let spare = usize::from(bound.gaps != 0);
        if most + spare < length {
            self.limit(most, literals, 0);
        }
        if least > spare {
            self.limit(length - least, literals, 1);
        }
    }

    /// At most so many of the literals hold, or of their denials if `denial` is 1.
    #[inline(always)]
    fn limit(&mut self, most: usize, literals: &[Literal], denial: Literal) {
        let nothing = self.nothing;
        // It is quicker to count the rarer side, and the common bounds keep their counts in registers.
        match (most, literals.len() - most) {
            (0, _) => literals.iter().for_each(|&literal| self.next[(literal ^ denial) as usize ^ 1] = !nothing),
            (1, _) => self.at_most(&mut [nothing; 2], literals, denial),
            (_, 1) => self.at_least(&mut [nothing; 2], literals, denial ^ 1),
            (2, _) => self.at_most(&mut [nothing; 3], literals, denial),
            (_, 2) => self.at_least(&mut [nothing; 3], literals, denial ^ 1),
            (3, _) => self.at_most(&mut [nothing; 4], literals, denial),
            (_, 3) => self.at_least(&mut [nothing; 4], literals, denial ^ 1),
            (4, _) => self.at_most(&mut [nothing; 5], literals, denial),
            (_, 4) => self.at_least(&mut [nothing; 5], literals, denial ^ 1),
            (_, least) if most <= least => self.at_most(&mut vec![nothing; most + 1], literals, denial),
            (_, least) => self.at_least(&mut vec![nothing; least + 1], literals, denial ^ 1),
        }
    }

    /// Denies each literal for which the most others hold that may. `more_than` has a count for 0 to that most, all clear:
    /// `more_than[k]` comes to say that more than `k` of the literals hold.
    #[inline(always)]
    fn at_most(&mut self, more_than: &mut [u64x4<S>], literals: &[Literal], denial: Literal) {
        let most = more_than.len() - 1;
        for &literal in literals {
            tally(more_than, self.now[(literal ^ denial) as usize]);
        }
        for &literal in literals {
            let literal = (literal ^ denial) as usize;
            self.next[literal ^ 1] |= more_than[most] | (more_than[most - 1] & !self.now[literal]);
        }
    }

    /// Asserts each literal without which too few could hold. `more_than[k]` comes to say that more than `k` could.
    #[inline(always)]
    fn at_least(&mut self, more_than: &mut [u64x4<S>], literals: &[Literal], denial: Literal) {
        let least = more_than.len() - 1;
        for &literal in literals {
            tally(more_than, !self.now[(literal ^ denial) as usize ^ 1]);
        }
        // A long rule seldom has anything to say.
        if literals.len() > SHORT && more_than[least].simd_eq(u64::MAX).all_true() {
            return;
        }
        for &literal in literals {
            let literal = (literal ^ denial) as usize;
            self.next[literal] |= !(more_than[least] | (more_than[least - 1] & self.now[literal ^ 1]));
        }
    }

    /// The two rules above in one pass, since a Sudoku has no other kind.
    #[inline(always)]
    fn exactly_one(&mut self, literals: &[Literal]) {
        let (mut holding, mut possible) = ([self.nothing; 2], [self.nothing; 2]);
        for &literal in literals {
            tally(&mut holding, self.now[literal as usize]);
            tally(&mut possible, !self.now[literal as usize ^ 1]);
        }
        for &literal in literals {
            let (yes, no) = (self.now[literal as usize], self.now[literal as usize ^ 1]);
            self.next[literal as usize] |= !(possible[1] | (possible[0] & no));
            self.next[literal as usize ^ 1] |= holding[1] | (holding[0] & !yes);
        }
    }

    /// The last literal holds just if one of the first two does.
    #[inline(always)]
    fn decide_by_pair(&mut self, one: usize, other: usize, last: usize) {
        let now = self.now;
        self.next[last] |= (now[one] & now[other ^ 1]) | (now[one ^ 1] & now[other]);
        self.next[last ^ 1] |= (now[one] & now[other]) | (now[one ^ 1] & now[other ^ 1]);
    }

    /// Decides each literal whose others are all decided, so that an even number hold, or else an odd one.
    #[inline(always)]
    fn keep_parity(&mut self, is_even: bool, literals: &[Literal]) {
        if let &[first, second, third] = literals {
            // Any two decide the other, which is quicker to say outright.
            let third = third ^ Literal::from(!is_even);
            let [first, second, third] = [first as usize, second as usize, third as usize];
            self.decide_by_pair(first, second, third);
            self.decide_by_pair(second, third, first);
            return self.decide_by_pair(third, first, second);
        }
        let (mut open, mut is_off) = ([self.nothing; 2], if is_even { self.nothing } else { !self.nothing });
        for &literal in literals {
            let (yes, no) = (self.now[literal as usize], self.now[literal as usize ^ 1]);
            tally(&mut open, !(yes | no));
            is_off ^= yes;
        }
        for &literal in literals {
            let (yes, no) = (self.now[literal as usize], self.now[literal as usize ^ 1]);
            let is_last = !(open[1] | (open[0] & (yes | no)));
            self.next[literal as usize] |= is_last & (is_off ^ yes);
            self.next[literal as usize ^ 1] |= is_last & !(is_off ^ yes);
        }
    }
}

/// Counts one more in each of `lanes`.
#[inline(always)]
fn tally<S: Simd>(more_than: &mut [u64x4<S>], lanes: u64x4<S>) {
    for k in (1..more_than.len()).rev() {
        more_than[k] |= more_than[k - 1] & lanes;
    }
    more_than[0] |= lanes;
}
