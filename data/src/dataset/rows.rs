//! Access to a split's boards in a shuffled order, without a table of them in memory.

use crate::dataset::open_shards::OpenShards;
use crate::{Dataset, Example, Result, Split};
use gridsmith_puzzles::{Puzzle, combine};
use rayon::prelude::*;
use std::collections::HashSet;
use std::sync::Mutex;

/// Where training gets its boards: a pure function from an index to a labelled board, stored or made on the spot.
pub trait BoardSource: Sync {
    fn puzzle(&self) -> &'static dyn Puzzle;
    /// How many there are, unless they never run out.
    fn boards(&self) -> Option<u64>;
    /// The same index always gives the same board, on any thread.
    fn example(&self, index: u64) -> Result<Example>;

    /// Its first boards, up to `count`.
    fn first(&self, count: u64) -> Result<Vec<Example>> {
        (0..count.min(self.boards().unwrap_or(count))).into_par_iter().map(|index| self.example(index)).collect()
    }
}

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
    open: Mutex<OpenShards>,
}

impl<'a> Rows<'a> {
    pub fn new(dataset: &'a Dataset, split: Split, limit: Option<u64>) -> Rows<'a> {
        let (mut starts, mut total) = (Vec::new(), 0);
        for (number, entry) in dataset.entries(Some(split)) {
            starts.push((total, number));
            total += entry.count;
        }
        let count = total.min(limit.unwrap_or(total));
        Rows { dataset, starts, order: Permutation::new(total, 0), count, open: Mutex::default() }
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    fn read(&self, place: u64) -> Result<Example> {
        let row = self.order.at(place);
        let (start, number) = self.starts[self.starts.partition_point(|&(start, _)| start <= row) - 1];
        self.open.lock().expect("no thread panics").example(self.dataset, number, (row - start) as usize)
    }

    /// A fixed random sample of at most `count` boards.
    pub fn sample(&self, count: u64) -> Result<Vec<Example>> {
        // Read in the order of the files, so that each shard is mapped once.
        let mut places: Vec<u64> = (0..count.min(self.count)).collect();
        places.sort_by_cached_key(|&place| self.order.at(place));
        let mut examples =
            places.into_iter().map(|place| Ok((place, self.read(place)?))).collect::<Result<Vec<_>>>()?;
        examples.sort_by_key(|&(place, _)| place);
        Ok(examples.into_iter().map(|(_, example)| example).collect())
    }

    /// Those of `fingerprints` that are among these rows.
    pub fn among(&self, fingerprints: &HashSet<u64>) -> Result<HashSet<u64>> {
        self.find(fingerprints, |number| Ok(self.dataset.fingerprints(number)?.into_iter().map(Some).collect()))
    }

    /// Those of these [`solution_hash`](crate::solution_hash)es that are the labels of any of these rows.
    pub fn labels_among(&self, solutions: &HashSet<u64>) -> Result<HashSet<u64>> {
        self.find(solutions, |number| Ok(self.dataset.shard(number)?.solution_hashes(self.dataset.puzzle).collect()))
    }

    fn find(
        &self,
        wanted: &HashSet<u64>,
        hashes_of_shard: impl Fn(usize) -> Result<Vec<Option<u64>>>,
    ) -> Result<HashSet<u64>> {
        let mut found = HashSet::new();
        for &(start, number) in &self.starts {
            for (row, hash) in (start..).zip(hashes_of_shard(number)?) {
                found.extend(hash.filter(|hash| wanted.contains(hash) && self.order.place_of(row) < self.count));
            }
        }
        Ok(found)
    }
}

impl BoardSource for Rows<'_> {
    fn puzzle(&self) -> &'static dyn Puzzle {
        self.dataset.puzzle
    }

    fn boards(&self) -> Option<u64> {
        Some(self.count)
    }

    fn example(&self, index: u64) -> Result<Example> {
        if index >= self.count {
            return Err(format!("there is no board {index} among {}", self.count).into());
        }
        self.read(index)
    }

    fn first(&self, count: u64) -> Result<Vec<Example>> {
        self.sample(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dataset::open_shards::Bounds;
    use crate::{Request, make_dataset};

    #[test]
    fn a_shuffle_is_a_permutation_and_can_be_undone() {
        for count in (1..70).chain([255, 256, 257, 1000, 4097]) {
            let shuffle = Permutation::new(count, count);
            let values: Vec<u64> = (0..count).map(|place| shuffle.at(place)).collect();
            assert_eq!(values.iter().copied().collect::<HashSet<_>>(), (0..count).collect());
            assert!(values.iter().zip(0..).all(|(&value, place)| shuffle.place_of(value) == place));
            assert!(count < 10 || !values.is_sorted());
        }
    }

    #[test]
    fn shards_that_are_closed_or_released_give_the_same_boards() {
        let folder = tempfile::tempdir().unwrap();
        let request = Request { shard_size: Some(400), ..Request::new(3000) };
        make_dataset(gridsmith_puzzles::by_name("hitori").unwrap(), request, None, folder.path(), &|_| {}).unwrap();
        let dataset = Dataset::open(folder.path()).unwrap();
        let stored: Vec<Example> = dataset
            .shards(Some(Split::Train))
            .flat_map(|shard| shard.unwrap().examples().collect::<Vec<_>>())
            .collect();
        let shards = dataset.entries(Some(Split::Train)).count();
        // A full one of these shards has two maps, and holds 6 kB.
        for (maps, bytes, most_open) in [(99, 1 << 30, shards), (4, 1 << 30, 3), (99, 100_000, shards), (99, 1, 1)] {
            let rows = Rows::new(&dataset, Split::Train, None);
            rows.open.lock().unwrap().bounds = Bounds { maps, bytes };
            for index in 0..rows.count() {
                assert_eq!(rows.example(index).unwrap(), stored[rows.order.at(index) as usize]);
            }
            let open = rows.open.lock().unwrap().shards.len();
            assert!(open <= most_open && (most_open < shards || open == shards), "{open} of {shards}");
        }
    }
}
