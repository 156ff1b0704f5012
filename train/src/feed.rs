//! The training boards in order. Draw `i` depends on the seed and `i` alone, so one number records the place in them.

use crate::options::Plan;
use gridsmith_data::{Dataset, Error, Permutation, Result, Rows, Split};
use gridsmith_puzzles::{Grid, Puzzle, Stream, seeded};
use rand::Rng;
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::Scope;

/// Boards are read ahead in chunks, of which a few may wait.
const CHUNK: usize = 256;
const CHUNKS_AHEAD: usize = 4;

pub(crate) struct Drawn {
    pub draw: u64,
    pub board: Grid,
    pub label: Grid,
}

pub(crate) struct Deck<'a> {
    rows: Rows<'a>,
    dataset: &'a Dataset,
    puzzle: &'static dyn Puzzle,
    seed: u64,
    augment: bool,
}

impl<'a> Deck<'a> {
    pub fn new(dataset: &'a Dataset, limit: Option<u64>, plan: &Plan) -> Self {
        Deck {
            rows: Rows::new(dataset, Split::Train, limit),
            dataset,
            puzzle: dataset.puzzle,
            seed: plan.seed,
            augment: plan.augment,
        }
    }

    /// `None` if the board has no label.
    pub fn get(&mut self, draw: u64) -> Result<Option<Drawn>> {
        let count = self.rows.count();
        let shuffle = Permutation::new(count, seeded(self.seed, Stream::Order, draw / count).random());
        let example = self.rows.get(shuffle.at(draw % count))?;
        if !example.has_label() {
            return Ok(None);
        }
        let (board, label) = match self.augment {
            true => self.puzzle.augment(&example.board, &example.label, &mut seeded(self.seed, Stream::Sample, draw)),
            false => (example.board, example.label),
        };
        Ok(Some(Drawn { draw, board, label }))
    }

    fn chunk(&mut self, next: &mut u64) -> Result<Vec<Drawn>> {
        let (mut chunk, start) = (Vec::with_capacity(CHUNK), *next);
        while chunk.len() < CHUNK {
            if chunk.is_empty() && *next - start > 2 * self.rows.count() {
                return Err(Error::file(&self.dataset.folder, "none of the training boards has a label"));
            }
            chunk.extend(self.get(*next)?);
            *next += 1;
        }
        Ok(chunk)
    }
}

/// Deals boards that another thread has read ahead.
pub(crate) struct Feed {
    chunks: Receiver<Result<Vec<Drawn>>>,
    chunk: std::vec::IntoIter<Drawn>,
    /// The first draw that has not been dealt.
    pub next_draw: u64,
}

impl Feed {
    pub fn start<'scope, 'a: 'scope>(scope: &'scope Scope<'scope, '_>, mut deck: Deck<'a>, next_draw: u64) -> Feed {
        let (sender, chunks) = sync_channel(CHUNKS_AHEAD);
        let mut next = next_draw;
        scope.spawn(move || while sender.send(deck.chunk(&mut next)).is_ok() {});
        Feed { chunks, chunk: Vec::new().into_iter(), next_draw }
    }

    pub fn deal(&mut self) -> Result<Drawn> {
        loop {
            if let Some(drawn) = self.chunk.next() {
                self.next_draw = drawn.draw + 1;
                return Ok(drawn);
            }
            self.chunk = self.chunks.recv().expect("the reader runs as long as the feed")?.into_iter();
        }
    }
}
