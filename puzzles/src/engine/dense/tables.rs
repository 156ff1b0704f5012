//! Which literal is in which limit, as bits, from both sides.

use super::blocks::{BITS, Block, MOST_BITS, Set, WORDS};
use super::{Counters, PLANES};
use crate::engine::statement::Count;
use crate::engine::{Literal, Statement};
use fearless_simd::prelude::*;

/// A counter overflows at this.
const FULL: usize = 1 << PLANES;
/// With more literals times limits than this, the tables are slower than lists.
const MOST_PAIRS: usize = 2 << 20;

pub(crate) struct Tables<S: Simd> {
    pub(super) variables: usize,
    pub(super) literal_blocks: usize,
    /// For each literal, the set of limits that have it.
    pub(super) members: Vec<Block<S>>,
    /// For each limit, the set of its literals' denials, and how many of those must hold.
    denials: Vec<Block<S>>,
    pub(super) least_denied: Vec<u32>,
    /// The limits that need only one.
    pub(super) clauses: Vec<Block<S>>,
    /// The literals that say "yes" to a variable of the answer.
    pub(super) answers: Vec<Block<S>>,
    /// Before any literal holds.
    pub(super) counters: Vec<Counters<S>>,
}

impl<S: Simd> Tables<S> {
    /// Of the statement's counts, in these groups. Also returns each group's first limit, and then the number of
    /// limits. `None` if the statement does not suit this solver. No count may have a variable twice.
    pub fn new<'a>(
        simd: S,
        statement: &'a Statement,
        groups: impl Iterator<Item = impl Iterator<Item = &'a Count>>,
    ) -> Option<(Self, Vec<usize>)> {
        let (mut limits, mut widest_slack, literals) = (0, 0, 2 * statement.variables);
        for count in &statement.counts {
            count.for_each_limit(|most, _| (limits, widest_slack) = (limits + 1, widest_slack.max(most as usize)));
        }
        let is_small = limits.max(literals) <= MOST_BITS && limits * literals <= MOST_PAIRS && widest_slack <= FULL;
        if !is_small || !statement.connections.is_empty() {
            return None;
        }

        let nothing = Block::splat(simd, 0);
        let (limit_blocks, literal_blocks) = (limits.div_ceil(BITS), literals.div_ceil(BITS));
        let mut members = vec![nothing; literals * limit_blocks];
        let mut denials = vec![nothing; limits * literal_blocks];
        let (mut starts, mut least_denied) = (vec![0], Vec::with_capacity(limits));
        let mut first_values = Vec::with_capacity(limits);
        for group in groups {
            for count in group {
                let literals = statement.literals_of(count);
                count.for_each_limit(
                    #[inline(always)]
                    |most, signs| {
                        let limit = least_denied.len();
                        for literal in signs.apply(literals) {
                            members[literal.index() * limit_blocks..].add_bit(limit);
                            denials[limit * literal_blocks..].add_bit((!literal).index());
                        }
                        least_denied.push(literals.len() as u32 - most as u32);
                        first_values.push((FULL - most as usize) as u8);
                    },
                );
            }
            starts.push(least_denied.len());
        }

        let is_clause: Vec<u8> = least_denied.iter().map(|&least| u8::from(least == 1)).collect();
        let clauses = is_clause.chunks(BITS).map(|bytes| plane(simd, bytes, 0)).collect();
        let counters = first_values.chunks(BITS).map(|bytes| Counters {
            planes: std::array::from_fn(|bit| plane(simd, bytes, bit)),
            filled: plane(simd, bytes, PLANES),
            added: nothing,
            spent: nothing,
            strained: nothing,
        });
        let mut answers = vec![nothing; literal_blocks];
        (0..statement.answers).for_each(|at| answers.add_bit(Literal::answer(at).index()));
        let (variables, counters) = (statement.variables, counters.collect());
        Some((Tables { variables, literal_blocks, members, denials, least_denied, clauses, answers, counters }, starts))
    }

    #[inline(always)]
    pub(super) fn denials(&self, limit: usize) -> &[Block<S>] {
        &self.denials[limit * self.literal_blocks..][..self.literal_blocks]
    }
}

/// One bit of each of up to 256 bytes.
fn plane<S: Simd>(simd: S, bytes: &[u8], bit: usize) -> Block<S> {
    const LOWEST_BITS: u64 = u64::MAX / 255;
    /// The product with this has the lowest bit of each of eight bytes in its top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let (mut padded, mut words) = ([0; BITS], [0; WORDS]);
    padded[..bytes.len()].copy_from_slice(bytes);
    for (at, &eight) in padded.as_chunks().0.iter().enumerate() {
        let gathered = (u64::from_le_bytes(eight) >> bit & LOWEST_BITS).wrapping_mul(GATHER) >> 56;
        words[at / 8] |= gathered << (8 * (at % 8));
    }
    Block::load_array(simd, words)
}
