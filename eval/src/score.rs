//! The score of a set of answers. "Solved" always means that the rule check passes the whole answer.

use gridsmith_data::Example;
use gridsmith_puzzles::{Answer, Answerer, Grid, Puzzle};
use rayon::prelude::*;
use serde::Serialize;
use std::collections::BTreeMap;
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

/// A figure for each way of running a network.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Modes<T> {
    pub network: T,
    pub checked: T,
}

impl<T> Modes<T> {
    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Modes<U> {
        Modes { network: convert(self.network), checked: convert(self.checked) }
    }
}

/// The boards of one grade or size, or all boards under one limit of loops.
#[derive(Clone, Debug, Serialize)]
pub struct Slice {
    pub name: String,
    pub boards: usize,
    pub solved: Modes<f64>,
}

/// Shares run from 0 to 1. Where there is one figure, it is for mode `network`.
#[derive(Clone, Debug, Serialize)]
pub struct Score {
    pub boards: usize,
    pub solved: Modes<f64>,
    /// The 95% Wilson interval of `solved`.
    pub interval: Modes<[f64; 2]>,
    /// Over the cells that were to be decided, on the boards that have a label.
    pub cell_accuracy: Option<f64>,
    /// The cell accuracy of the best code to put in every cell.
    pub constant_guess: Option<f64>,
    /// Of the puzzle's marks.
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    pub matches_label: f64,
    pub matches_exact: f64,
    /// The number of each kind, over all boards.
    pub violations: BTreeMap<&'static str, usize>,
    pub missing_answers: usize,
    /// Boards that nothing could solve, and the share solved of the others.
    pub no_solution: usize,
    pub solved_of_solvable: Modes<f64>,
    pub labels_not_solutions: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seen_in_training: Option<usize>,
    /// The boards whose solution is a training label, where that can be known.
    pub solutions_seen_in_training: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds_per_board: Option<Modes<f64>>,
    pub exact_seconds_per_board: f64,
    pub by_grade: Vec<Slice>,
    pub by_size: Vec<Slice>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by_loops: Vec<Slice>,
}

pub(crate) fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// Whether the rule check passes each answer.
pub(crate) fn solved(puzzle: &dyn Puzzle, examples: &[Example], answers: &[Answer]) -> Vec<bool> {
    let passes = |(example, answer): (&Example, &Answer)| {
        answer.grid.as_ref().is_some_and(|grid| puzzle.is_solution(&example.board, grid))
    };
    examples.par_iter().zip(answers).map(passes).collect()
}

/// The boards at `places`, and the share of them solved.
pub(crate) fn slice(name: String, places: impl Iterator<Item = usize> + Clone, solved: Modes<&[bool]>) -> Slice {
    let boards = places.clone().count();
    Slice {
        name,
        boards,
        solved: solved.map(|solved| share(places.clone().filter(|&at| solved[at]).count(), boards).unwrap_or(0.0)),
    }
}

impl Score {
    /// Makes the figures of a mode that was not run NaN, which is null in JSON.
    pub(crate) fn keep_only(&mut self, is_run: Modes<bool>) {
        fn blank<T: Copy>(figures: &mut Modes<T>, is_run: Modes<bool>, nothing: T) {
            figures.network = if is_run.network { figures.network } else { nothing };
            figures.checked = if is_run.checked { figures.checked } else { nothing };
        }
        blank(&mut self.interval, is_run, [f64::NAN; 2]);
        let slices = self.by_grade.iter_mut().chain(&mut self.by_size).chain(&mut self.by_loops);
        let totals = [&mut self.solved, &mut self.solved_of_solvable].into_iter().chain(&mut self.seconds_per_board);
        totals.chain(slices.map(|slice| &mut slice.solved)).for_each(|figures| blank(figures, is_run, f64::NAN));
    }
}
