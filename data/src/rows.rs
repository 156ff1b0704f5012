//! Access to a split's boards in a shuffled order, without a table of them in memory.

use crate::{Dataset, Example, Result, Shard, Split};
use gridsmith_puzzles::combine;
use std::collections::{HashMap, HashSet};

/// Mapped pages count as a process's memory, so the maps are dropped once they could cover this much.
const MAPPED_BYTES: u64 = 128 << 20;
/// Each shard is six maps, and the system allows some 65,000.
const MAPPED_SHARDS: usize = 2000;

/// A shuffle of `0..count`, computed for one place at a time by a Feistel network.
#[derive(Clone, Copy)]
pub struct Permutation {
    count: u64,
    key: u64,
}

impl Permutation {
    pub fn new(count: u64, key: u64) -> Permutation {
        Permutation { count, key }
    }

    pub fn at(self, place: u64) -> u64 {
        self.walk(place, [0, 1, 2, 3, 4, 5])
    }

    pub fn place_of(self, value: u64) -> u64 {
        self.walk(value, [5, 4, 3, 2, 1, 0])
    }

    /// The network shuffles a power of four, so it is applied until the result is in range.
    fn walk(self, mut value: u64, rounds: [u64; 6]) -> u64 {
        let half = (u64::BITS - self.count.leading_zeros()).div_ceil(2);
        let mask = (1 << half) - 1;
        loop {
            let (mut left, mut right) = (value >> half, value & mask);
            for round in rounds {
                (left, right) = (right, left ^ (combine(combine(self.key, round), right) & mask));
            }
            value = right << half | left;
            if value < self.count {
                return value;
            }
        }
    }
}

/// The boards of one split in a fixed shuffled order. Its first `limit` are the subset that `--limit` trains on,
/// so a smaller subset is part of every larger one.
pub struct Rows<'a> {
    dataset: &'a Dataset,
    /// Each shard's first row in the split, and its number.
    starts: Vec<(u64, usize)>,
    order: Permutation,
    count: u64,
    mapped: HashMap<usize, Shard>,
    mapped_bytes: u64,
}

impl<'a> Rows<'a> {
    pub fn new(dataset: &'a Dataset, split: Split, limit: Option<u64>) -> Rows<'a> {
        let (mut starts, mut total) = (Vec::new(), 0);
        for (number, entry) in dataset.entries(Some(split)) {
            starts.push((total, number));
            total += entry.count;
        }
        let count = total.min(limit.unwrap_or(total));
        Rows { dataset, starts, order: Permutation::new(total, 0), count, mapped: HashMap::new(), mapped_bytes: 0 }
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// `place` must be below [`Rows::count`].
    pub fn get(&mut self, place: u64) -> Result<Example> {
        let row = self.order.at(place);
        let (start, number) = self.starts[self.starts.partition_point(|&(start, _)| start <= row) - 1];
        if !self.mapped.contains_key(&number) {
            if self.mapped_bytes > MAPPED_BYTES || self.mapped.len() == MAPPED_SHARDS {
                (self.mapped, self.mapped_bytes) = (HashMap::new(), 0);
            }
            let shard = self.dataset.shard(number)?;
            self.mapped_bytes += (2 * shard.count() * shard.size.cells()) as u64;
            self.mapped.insert(number, shard);
        }
        Ok(self.mapped[&number].example((row - start) as usize))
    }

    /// A fixed random sample of at most `count` boards.
    pub fn sample(&mut self, count: u64) -> Result<Vec<Example>> {
        // Read in the order of the files, so that each shard is mapped once.
        let mut places: Vec<u64> = (0..count.min(self.count)).collect();
        places.sort_by_cached_key(|&place| self.order.at(place));
        let mut examples = places.into_iter().map(|place| Ok((place, self.get(place)?))).collect::<Result<Vec<_>>>()?;
        examples.sort_by_key(|&(place, _)| place);
        Ok(examples.into_iter().map(|(_, example)| example).collect())
    }

    /// Those of `fingerprints` that are among these rows.
    pub fn among(&self, fingerprints: &HashSet<u64>) -> Result<HashSet<u64>> {
        let mut found = HashSet::new();
        for &(start, number) in &self.starts {
            let rows = (start..).zip(self.dataset.fingerprints(number)?);
            let wanted =
                rows.filter(|&(row, print)| fingerprints.contains(&print) && self.order.place_of(row) < self.count);
            found.extend(wanted.map(|(_, fingerprint)| fingerprint));
        }
        Ok(found)
    }
}
