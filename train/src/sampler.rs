//! The training boards in order. Draw `i` depends on the seed and `i` alone, so one number records the place in them.

use crate::plan::Plan;
use gridsmith_data::{BoardSource, Permutation, Result};
use gridsmith_models::learner::{Drawn, RandomShares};
use gridsmith_puzzles::{Stream, seeded};
use rand::Rng;
use std::ops::Range;

pub(crate) const NO_LABEL: &str = "none of the training boards has a label";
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

    /// Those of these draws that have a label.
    pub fn labelled(&self, draws: Range<u64>) -> Result<Vec<Drawn>> {
        draws.filter_map(|draw| self.get(draw).transpose()).collect()
    }

    /// The first so many that have one.
    pub fn first(&self, count: usize) -> Result<Vec<Drawn>> {
        let labelled = (0..self.most_unlabelled()).filter_map(|draw| self.get(draw).transpose());
        let boards = labelled.take(count).collect::<Result<Vec<_>>>()?;
        if boards.is_empty() { Err(NO_LABEL.to_string().into()) } else { Ok(boards) }
    }

    /// After so many draws in a row without a label, none is to be expected.
    pub fn most_unlabelled(&self) -> u64 {
        self.sources.iter().map(|source| source.boards().map_or(MOST_UNLABELLED, |count| 2 * count)).sum()
    }
}

/// How many of the places before this one are chosen, where a share of them is, evenly spread.
fn chosen_before(place: u64, share: f64) -> u64 {
    (place as f64 * share) as u64
}

fn is_chosen(place: u64, share: f64) -> bool {
    chosen_before(place + 1, share) > chosen_before(place, share)
}
