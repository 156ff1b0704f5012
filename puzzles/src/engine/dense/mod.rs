//! A second solver, for the many short searches that thin a small statement with no connection.
//!
//! Its tables have a bit for each literal in each limit, so one vector operation serves 256 limits. To add a count is
//! to set a few bits, and a position is copied where the other solver undoes its steps. It learns nothing, so a long
//! search is left to that one.

mod blocks;
mod search;
mod tables;

pub(super) use tables::Tables;

use super::Literal;
use blocks::{Block, Set, is_empty, opposite};
use fearless_simd::prelude::*;
use std::ops::Range;

/// The bits of a limit's counter.
const PLANES: usize = 5;
/// The literals that are counted in one pass over the counters.
const AT_ONCE: usize = 4;

/// Of 256 limits, each in its own lane.
#[derive(Clone, Copy)]
struct Counters<S: Simd> {
    /// The lowest bit first. A counter starts so high that it overflows as its slack reaches 0.
    planes: [Block<S>; PLANES],
    filled: Block<S>,
    added: Block<S>,
    /// It has denied its open literals, or is a clause that can no longer be broken.
    spent: Block<S>,
    /// It has counted a literal that is not in the known solution.
    strained: Block<S>,
}

#[derive(Clone)]
struct Position<S: Simd> {
    /// A set of literals.
    holding: Vec<Block<S>>,
    counters: Vec<Counters<S>>,
}

pub(super) struct Dense<S: Simd> {
    simd: S,
    tables: Tables<S>,
    /// The literals of the known solution.
    truth: Vec<Block<S>>,
    /// The present one is at `depth`, and those before it are marks. Any later ones are kept for their memory.
    positions: Vec<Position<S>>,
    depth: usize,
    /// The literals of the next wave, as a set and as a list.
    new: Vec<Block<S>>,
    wave: Vec<u32>,
    /// Room for a set of limits.
    limits: Vec<Block<S>>,
}

impl<S: Simd> Dense<S> {
    /// With no limit added yet. `None` if the answer leaves a helper undecided.
    pub fn new(simd: S, tables: Tables<S>, answer: &[bool]) -> Option<Self> {
        let nothing = Block::splat(simd, 0);
        let no_literals = vec![nothing; tables.literal_blocks];
        let mut dense = Dense {
            simd,
            truth: no_literals.clone(),
            positions: vec![Position { holding: no_literals.clone(), counters: tables.counters.clone() }],
            depth: 0,
            new: no_literals,
            wave: vec![0; tables.variables + AT_ONCE],
            limits: vec![nothing; tables.counters.len()],
            tables,
        };
        dense.positions[0].holding.add_bit(Literal::TRUE.index());
        dense.mark();
        dense.add(0..dense.tables.least_denied.len());
        answer.iter().enumerate().for_each(|(at, &value)| dense.assume(Literal::answer(at).is(value)));
        assert!(dense.settle(), "the answer is a solution");
        dense.truth.copy_from_slice(&dense.positions[dense.depth].holding);
        dense.rewind();
        let decided: u32 = dense.truth.iter().map(|&block| blocks::count(block)).sum();
        (decided as usize == dense.tables.variables).then_some(dense)
    }

    pub fn add(&mut self, limits: Range<usize>) {
        let counters = &mut self.positions[self.depth].counters;
        blocks::for_each_word(limits, |block, word, bits| counters[block].added.as_mut_slice()[word] |= bits);
    }

    /// The literal must be open.
    fn assume(&mut self, literal: Literal) {
        self.new.add_bit(literal.index());
    }

    /// Keeps the position for [`Dense::rewind`].
    #[inline(always)]
    pub fn mark(&mut self) {
        match &mut self.positions[self.depth..] {
            [present, next, ..] => {
                next.holding.copy_from_slice(&present.holding);
                next.counters.copy_from_slice(&present.counters);
            }
            _ => self.positions.push(self.positions[self.depth].clone()),
        }
        self.depth += 1;
    }

    /// Goes back to the latest mark, and forgets it.
    pub fn rewind(&mut self) {
        self.depth -= 1;
    }

    pub fn is_solved(&self) -> bool {
        let holding = self.positions[self.depth].holding.iter().flat_map(|block| block.as_slice());
        let answers = self.tables.answers.iter().flat_map(|block| block.as_slice());
        holding.zip(answers).all(|(&holding, &answers)| answers & !(holding | holding >> 1) == 0)
    }

    /// Applies the direct rules until nothing changes. False if one is broken.
    pub fn settle(&mut self) -> bool {
        self.simd.vectorize(
            #[inline(always)]
            || {
                loop {
                    self.deny_the_rest();
                    match self.begin_wave() {
                        Some(0) => return true,
                        Some(length) if self.count(length) => {}
                        _ => return false,
                    }
                }
            },
        )
    }

    /// Adds to the next wave what the newly filled limits deny.
    #[inline(always)]
    fn deny_the_rest(&mut self) {
        for (due, counters) in self.limits.iter_mut().zip(&mut self.positions[self.depth].counters) {
            *due = counters.filled & counters.added & !counters.spent;
            counters.spent |= *due;
        }
        for limit in self.limits.drain_bits() {
            for (new, &denials) in self.new.iter_mut().zip(self.tables.denials(limit)) {
                *new |= denials;
            }
        }
    }

    /// Lists those of the new literals that are open, lets them hold, and tells how many they are. `None` if two clash.
    #[inline(always)]
    fn begin_wave(&mut self) -> Option<usize> {
        let mut clashes = Block::splat(self.simd, 0);
        for (new, holding) in self.new.iter_mut().zip(&mut self.positions[self.depth].holding) {
            *new &= !(*holding | opposite(*holding));
            clashes |= *new & opposite(*new);
            *holding |= *new;
        }
        let mut length = 0;
        for literal in self.new.drain_bits() {
            self.wave[length] = literal as u32;
            length += 1;
        }
        is_empty(clashes).then_some(length)
    }

    /// Takes the wave's literals from the slacks. False if a limit is broken.
    #[inline(always)]
    fn count(&mut self, length: usize) -> bool {
        let nothing = Block::splat(self.simd, 0);
        let (all_counters, mut broken) = (&mut self.positions[self.depth].counters[..], nothing);
        let (blocks, members) = (all_counters.len(), &self.tables.members[..]);
        let clauses = &self.tables.clauses[..blocks];
        // This one is in no limit.
        self.wave[length..length + AT_ONCE].fill(Literal::TRUE.index() as u32);
        for literals in self.wave[..length.next_multiple_of(AT_ONCE)].as_chunks::<AT_ONCE>().0 {
            let mut rows = [(members, members, nothing); AT_ONCE];
            for (row, &literal) in rows.iter_mut().zip(literals) {
                let literal = literal as usize;
                let is_wrong = Block::splat(self.simd, u64::from(!self.truth.has_bit(literal)).wrapping_neg());
                *row = (&members[literal * blocks..][..blocks], &members[(literal ^ 1) * blocks..][..blocks], is_wrong);
            }
            for block in 0..blocks {
                let (mut counters, mut overfilled, mut denied) = (all_counters[block], nothing, nothing);
                for (own, opposites, is_wrong) in rows {
                    let mut carry = own[block];
                    overfilled |= carry & counters.filled;
                    counters.strained |= carry & is_wrong;
                    denied |= opposites[block];
                    for plane in &mut counters.planes {
                        (*plane, carry) = (*plane ^ carry, *plane & carry);
                    }
                    counters.filled |= carry;
                }
                counters.spent |= denied & clauses[block];
                broken |= overfilled & counters.added;
                all_counters[block] = counters;
            }
        }
        is_empty(broken)
    }
}
