//! The score of a set of answers. "Solved" always means that the rule check passes the whole answer.

pub(crate) mod counts;
pub(crate) mod figures;
pub(crate) mod mistakes;
pub(crate) mod tally;

use gridsmith_puzzles::{Answer, Answerer, Grid};
use rayon::prelude::*;
use std::time::Instant;

pub struct Answered {
    pub answers: Vec<Answer>,
    /// The time of all the answers, added up over the threads.
    pub seconds: f64,
}

/// Answers boards on all threads. An answerer that takes batches is left to spread them itself.
pub fn answer_all(answerer: &dyn Answerer, boards: &[Grid]) -> Answered {
    let timed = |batch: &[Grid]| {
        let started = Instant::now();
        (answerer.answer(batch), started.elapsed().as_secs_f64())
    };
    let (answers, times): (Vec<Vec<Answer>>, Vec<f64>) = match answerer.batch_size() {
        1 => boards.par_chunks(1).with_max_len(1 + boards.len() / 1024).map(timed).unzip(),
        size => boards.chunks(size).map(timed).unzip(),
    };
    Answered { answers: answers.into_iter().flatten().collect(), seconds: times.iter().sum() }
}
