//! Boards for a program that trains its own model: a dataset without its folder, and batches that never end.

use crate::dataset::example::Packed;
use crate::generate::candidates::Candidates;
use crate::generate::select::{Selector, Sink};
use crate::{Columns, Example, LiveBoards, Request, Result, Split};
use gridsmith_puzzles::{Puzzle, Size, Stream, combine, seeded};
use rand::Rng;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

fn go_on(stop: &AtomicBool) -> Result<()> {
    if stop.load(Ordering::Relaxed) { Err("it was stopped".to_string().into()) } else { Ok(()) }
}

/// Packed examples, cut into shards as a dataset's writer cuts them.
struct Shards<'a> {
    settings: &'a Request,
    full: Vec<(Split, Vec<u8>)>,
    waiting: BTreeMap<(Split, Size), Vec<u8>>,
    stop: &'a AtomicBool,
}

impl Sink for Shards<'_> {
    fn keep(&mut self, example: Packed) -> Result<()> {
        let (split, size) = (self.settings.split_of(example.fingerprint()), example.size());
        let shard = self.waiting.entry((split, size)).or_default();
        shard.extend_from_slice(example.0);
        if (shard.len() / example.0.len()) as u64 == self.settings.boards_in_shard(size) {
            self.full.push((split, std::mem::take(shard)));
        }
        Ok(())
    }

    fn reached(&mut self, _: u64, _: u64) -> Result<()> {
        go_on(self.stop)
    }
}

/// The boards that [`crate::make_dataset`] would write, in the order of an export. Raising `stop` ends the work.
pub fn dataset_in_memory(puzzle: &'static dyn Puzzle, settings: Request, stop: &AtomicBool) -> Result<Columns> {
    let settings = settings.resolved(puzzle)?;
    let candidates = Candidates::new(puzzle, &settings, Stream::Dataset)?;
    Columns::check_count("count", settings.count, &candidates.sizes)?;
    let mut sink = Shards { settings: &settings, full: Vec::new(), waiting: BTreeMap::new(), stop };
    Selector::new(&candidates, None).run(0, |range, needed| Ok(candidates.batch(range, needed)), &mut sink)?;

    let mut shards = sink.full;
    shards.extend(sink.waiting.into_iter().map(|((split, _), shard)| (split, shard)));
    shards.sort_by_key(|&(split, _)| split);
    Ok(shards.iter().flat_map(|(_, shard)| Packed::all(shard)).map(Packed::unpack).collect())
}

/// Numbered batches of [`LiveBoards`]. Each has one size, and depends on the settings and its number alone.
pub struct Batches {
    live: LiveBoards,
    batch_size: u64,
    augment: bool,
}

impl Batches {
    /// The boards are from the share of `settings.only`, and with `augment` each is in a random disguise.
    pub fn new(puzzle: &'static dyn Puzzle, settings: &Request, batch_size: u64, augment: bool) -> Result<Self> {
        let live = LiveBoards::new(puzzle, settings, settings.only)?;
        Columns::check_count("batch_size", batch_size, &live.0.sizes)?;
        Ok(Batches { live, batch_size, augment })
    }

    /// Those that a batch may have.
    pub fn sizes(&self) -> &[Size] {
        &self.live.0.sizes
    }

    /// Makes a batch on rayon's threads. Raising `stop` ends the work.
    pub fn batch(&self, number: u64, stop: &AtomicBool) -> Result<Columns> {
        let candidates = &self.live.0;
        let seed = candidates.seed;
        let size = seeded(seed, Stream::Order, number).random_range(0..candidates.sizes.len());
        let example = |row: u64| {
            go_on(stop)?;
            let index = number.wrapping_mul(self.batch_size).wrapping_add(row);
            let example = self.live.example_of_size(index, Some(size))?;
            if !self.augment {
                return Ok(example);
            }
            let rng = &mut seeded(seed, Stream::Sample, combine(number, row));
            let (board, label) = candidates.puzzle.augment(&example.board, &example.label, rng);
            Ok(Example { board, label, ..example })
        };
        let examples = (0..self.batch_size).into_par_iter().map(example).collect::<Result<Vec<_>>>()?;
        Ok(examples.into_iter().collect())
    }
}
