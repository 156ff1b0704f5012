//! Other threads read or make the training boards ahead. The order of the boards does not depend on how many there are.

use crate::sampler::Sampler;
use gridsmith_data::Result;
use gridsmith_models::learner::Drawn;
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::Scope;
use std::time::Instant;

/// The readers take turns at so many draws, and a few of those chunks may wait.
const CHUNK: u64 = 128;
const CHUNKS_AHEAD: usize = 8;

pub(crate) struct Loader {
    /// One for each reader.
    chunks: Vec<Receiver<Result<Vec<Drawn>>>>,
    chunks_taken: usize,
    chunk: std::vec::IntoIter<Drawn>,
    most_unlabelled: u64,
    /// The first draw that has not been handed out.
    pub next_draw: u64,
    /// How long training has had to wait for boards.
    pub seconds_waited: f64,
}

impl Loader {
    pub fn start<'scope, 'a: 'scope>(
        scope: &'scope Scope<'scope, '_>,
        sampler: Sampler<'a>,
        next_draw: u64,
        readers: usize,
    ) -> Loader {
        let start_reader = |reader: usize| {
            let (sender, chunks) = sync_channel(CHUNKS_AHEAD.div_ceil(readers));
            let firsts = (next_draw + reader as u64 * CHUNK..).step_by(readers * CHUNK as usize);
            scope.spawn(move || {
                firsts.map(|first| sampler.labelled(first..first + CHUNK)).try_for_each(|chunk| sender.send(chunk)).ok()
            });
            chunks
        };
        Loader {
            chunks: (0..readers).map(start_reader).collect(),
            chunks_taken: 0,
            chunk: Vec::new().into_iter(),
            most_unlabelled: sampler.most_unlabelled(),
            next_draw,
            seconds_waited: 0.0,
        }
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
                None => self.chunk = self.next_chunk()?.into_iter(),
            }
        }
        Ok(boards)
    }

    /// The next one that has any board.
    fn next_chunk(&mut self) -> Result<Vec<Drawn>> {
        let started = Instant::now();
        for _ in 0..=self.most_unlabelled / CHUNK {
            let reader = &self.chunks[self.chunks_taken % self.chunks.len()];
            let chunk = reader.recv().expect("the readers run as long as the loader")?;
            self.chunks_taken += 1;
            if !chunk.is_empty() {
                self.seconds_waited += started.elapsed().as_secs_f64();
                return Ok(chunk);
            }
        }
        Err(crate::sampler::NO_LABEL.to_string().into())
    }
}
