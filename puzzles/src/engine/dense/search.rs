//! Looking for a second solution by mending the known one.
//!
//! Let the known solution fill in all that is open. If that breaks no limit, it is a solution. If it breaks one, then
//! one of that limit's literals must change, and only those are guessed.

use super::Dense;
use super::blocks::{Block, Set, count, is_empty, opposite};
use crate::engine::Literal;
use fearless_simd::prelude::*;

impl<S: Simd> Dense<S> {
    pub fn as_in_truth(&self, variable: usize) -> Literal {
        Literal::new(variable, self.truth.has_bit(Literal::new(variable, true).index()))
    }

    /// The known solution's value for each variable.
    pub fn truth(&self) -> Vec<bool> {
        (0..self.tables.variables).map(|variable| self.as_in_truth(variable).value()).collect()
    }

    /// Whether a variable has yet to be decided. A helper that is in none of the limits so far does not.
    fn is_undecided(&self, variable: usize) -> bool {
        let (position, yes) = (&self.positions[self.depth], Literal::new(variable, true).index());
        let blocks = position.counters.len();
        let both_values = self.tables.members[yes * blocks..][..2 * blocks].iter();
        let mut pairs = both_values.zip(position.counters.iter().cycle());
        let is_open = !position.holding.has_bit(self.as_in_truth(variable).index());
        is_open && (self.tables.answers.has_bit(yes) || pairs.any(|(&limits, own)| !is_empty(limits & own.added)))
    }

    /// Whether a settled position has a solution that differs from the known one in one of these variables. The
    /// position may be left with more of them decided. `None` if the budget runs out.
    pub fn has_rival(&mut self, variables: &[usize], nodes_left: &mut u64) -> Option<bool> {
        for &variable in variables {
            if !self.is_undecided(variable) {
                continue;
            }
            let (depth, literal) = (self.depth, self.as_in_truth(variable));
            let has_solution = self.has_solution_with(!literal, nodes_left);
            self.depth = depth;
            if has_solution? {
                return Some(true);
            }
            self.assume(literal);
            assert!(self.settle(), "the known solution is one");
        }
        Some(false)
    }

    fn has_solution_with(&mut self, literal: Literal, nodes_left: &mut u64) -> Option<bool> {
        let mut guesses = Vec::new();
        self.mark();
        self.assume(literal);
        loop {
            let is_open = self.settle();
            *nodes_left = nodes_left.checked_sub(1)?;
            if is_open {
                let guess = self.simd.vectorize(
                    #[inline(always)]
                    || self.guess(),
                );
                let Some(guess) = guess else { return Some(true) };
                guesses.push(guess);
                self.mark();
                self.assume(guess);
            } else {
                let Some(guess) = guesses.pop() else { return Some(false) };
                self.rewind();
                self.assume(!guess);
            }
        }
    }

    /// A change that helps a broken limit: a clause with two open literals, or else the limit with the fewest ways out.
    #[inline(always)]
    fn guess(&mut self) -> Option<Literal> {
        let limit = match self.broken_limit(true) {
            Some(pair) => pair,
            None => self.broken_limit(false)?,
        };
        let holding = &self.positions[self.depth].holding;
        for (block, &denials) in self.tables.denials(limit).iter().enumerate() {
            self.new[block] = denials & changes(holding[block], self.truth[block]);
        }
        let first = self.new.drain_bits().next();
        self.new.fill(Block::splat(self.simd, 0));
        Some(Literal::from_index(first.expect("a settled limit has a way out")))
    }

    #[inline(always)]
    fn broken_limit(&mut self, among_pairs: bool) -> Option<usize> {
        let position = &self.positions[self.depth];
        for (block, counters) in position.counters.iter().enumerate() {
            let mut pairs = self.tables.clauses[block];
            for &plane in &counters.planes {
                pairs &= plane;
            }
            let suspects = counters.strained & counters.added & !counters.spent;
            self.limits[block] = suspects & if among_pairs { pairs } else { !pairs };
        }
        let mut best: Option<(u32, usize)> = None;
        for limit in self.limits.drain_bits() {
            let (mut denied, mut ways_out) = (0, 0);
            for (block, &denials) in self.tables.denials(limit).iter().enumerate() {
                let (holding, truth) = (position.holding[block], self.truth[block]);
                denied += count(denials & (holding | (truth & !opposite(holding))));
                ways_out += count(denials & changes(holding, truth));
            }
            if denied < self.tables.least_denied[limit] && best.is_none_or(|(fewest, _)| ways_out < fewest) {
                best = Some((ways_out, limit));
                if among_pairs {
                    break;
                }
            }
        }
        best.map(|(_, limit)| limit)
    }
}

/// The open literals that are not in the known solution.
#[inline(always)]
fn changes<S: Simd>(holding: Block<S>, truth: Block<S>) -> Block<S> {
    !(truth | holding | opposite(holding))
}
