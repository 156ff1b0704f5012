//! The training boards in order. Draw `i` depends on the seed and `i` alone, so one number records the place in them.

use crate::plan::Plan;
use gridsmith_data::{BoardSource, Permutation, Result};
use gridsmith_models::learner::{Drawn, RandomShares};
use gridsmith_puzzles::{Stream, seeded};
use rand::Rng;
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::Scope;

/// Boards are read ahead in chunks, of which a few may wait.
const CHUNK: usize = 256;
const CHUNKS_AHEAD: usize = 4;
/// A source that never runs out is given up after this many boards in a row without a label.
const MOST_UNLABELLED: u64 = 100_000;

#[derive(Clone, Copy)]
pub(crate) struct Sampler<'a> {
    /// They take turns, whatever their sizes, so that none starves.
    sources: &'a [Box<dyn BoardSource + 'a>],
    /// The share of the draws that are random statements or boards of random puzzles, and the share of those that are
    /// the latter.
    random: f64,
    puzzles_among_random: f64,
    seed: u64,
    augment: bool,
}

impl<'a> Sampler<'a> {
    pub fn new(
        sources: &'a [Box<dyn BoardSource + 'a>],
        plan: &Plan,
        RandomShares { statements, puzzles }: RandomShares,
    ) -> Self {
        let random = statements + puzzles;
        let puzzles_among_random = if random > 0.0 { puzzles / random } else { 0.0 };
        Sampler { sources, random, puzzles_among_random, seed: plan.seed, augment: plan.augment }
    }

    /// `None` if the board has no label.
    pub fn get(&self, draw: u64) -> Result<Option<Drawn>> {
        let random_before = chosen_before(draw, self.random);
        if is_chosen(draw, self.random) {
            let is_puzzle = is_chosen(random_before, self.puzzles_among_random);
            return Ok(Some(if is_puzzle {
                Drawn::random_puzzle(draw, self.seed)
            } else {
                Drawn::random(draw, self.seed)
            }));
        }
        let (boards_before, turns) = (draw - random_before, self.sources.len() as u64);
        let (source, index) = (&self.sources[(boards_before % turns) as usize], boards_before / turns);
        // Each epoch has a shuffle of its own.
        let shuffled =
            |count| Permutation::new(count, seeded(self.seed, Stream::Order, index / count).random()).at(index % count);
        let example = source.example(source.boards().map_or(index, shuffled))?;
        if !example.has_label() {
            return Ok(None);
        }
        let (board, label) = match self.augment {
            true => {
                source.puzzle().augment(&example.board, &example.label, &mut seeded(self.seed, Stream::Sample, draw))
            }
            false => (example.board, example.label),
        };
        let drawn = Drawn::new(draw, board, label);
        Ok(Some(if turns > 1 { drawn.of_puzzle(source.puzzle()) } else { drawn }))
    }

    fn chunk(&self, next: &mut u64) -> Result<Vec<Drawn>> {
        let mut chunk = Vec::with_capacity(CHUNK);
        let tries = self.sources.iter().map(|source| source.boards().map_or(MOST_UNLABELLED, |count| 2 * count));
        let give_up = *next + tries.sum::<u64>();
        while chunk.len() < CHUNK {
            if chunk.is_empty() && *next > give_up {
                return Err("none of the training boards has a label".to_string().into());
            }
            chunk.extend(self.get(*next)?);
            *next += 1;
        }
        Ok(chunk)
    }
}

/// How many of the places before this one are chosen, where a share of them is, evenly spread.
fn chosen_before(place: u64, share: f64) -> u64 {
    (place as f64 * share) as u64
}

fn is_chosen(place: u64, share: f64) -> bool {
    chosen_before(place + 1, share) > chosen_before(place, share)
}

/// Hands out the boards that another thread has read ahead.
pub(crate) struct Loader {
    chunks: Receiver<Result<Vec<Drawn>>>,
    chunk: std::vec::IntoIter<Drawn>,
    /// The first draw that has not been handed out.
    pub next_draw: u64,
}

impl Loader {
    pub fn start<'scope, 'a: 'scope>(scope: &'scope Scope<'scope, '_>, sampler: Sampler<'a>, next_draw: u64) -> Loader {
        let (sender, chunks) = sync_channel(CHUNKS_AHEAD);
        let mut next = next_draw;
        scope.spawn(move || while sender.send(sampler.chunk(&mut next)).is_ok() {});
        Loader { chunks, chunk: Vec::new().into_iter(), next_draw }
    }

    /// `count` boards. It stops short at the draw `end`, once it has any.
    pub fn take(&mut self, count: usize, end: u64) -> Result<Vec<Drawn>> {
        let mut boards = Vec::with_capacity(count);
        while boards.len() < count && (boards.is_empty() || self.next_draw < end) {
            match self.chunk.next() {
                Some(drawn) => {
                    self.next_draw = drawn.draw + 1;
                    boards.push(drawn);
                }
                None => self.chunk = self.chunks.recv().expect("the reader runs as long as the loader")?.into_iter(),
            }
        }
        Ok(boards)
    }
}
