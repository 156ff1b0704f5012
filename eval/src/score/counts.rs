//! How many of some boards were solved. Every figure by size, grade, loops or effort is a sum of these.

use crate::statistics::pass_at;
use gridsmith_data::Example;
use gridsmith_puzzles::{Grade, Grid, Puzzle, Size};
use serde::Serialize;
use std::collections::BTreeMap;

/// A figure for each way of running a network. That of a mode which was not run is NaN, and so null in JSON.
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

impl Modes<f64> {
    /// That of mode `network`, unless only `checked` was run.
    pub(crate) fn shown(self) -> f64 {
        if self.network.is_nan() { self.checked } else { self.network }
    }
}

pub(crate) fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// The cells that were to be decided, on boards that have a label, and those that are right.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct OpenCells {
    pub open: usize,
    pub right: usize,
}

impl OpenCells {
    /// A missing answer has every cell wrong.
    pub fn add(mut self, puzzle: &dyn Puzzle, example: &Example, answer: Option<&Grid>) -> OpenCells {
        for cell in example.board.cells_where(|code| puzzle.is_open(code)).filter(|_| example.has_label()) {
            self.open += 1;
            self.right += usize::from(answer.is_some_and(|answer| answer.cells[cell] == example.label.cells[cell]));
        }
        self
    }

    pub fn accuracy(self) -> Option<f64> {
        share(self.right, self.open)
    }
}

/// The boards of one size and grade, under one limit on the loops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stratum {
    /// Without the margin.
    pub size: Size,
    pub grade: Option<Grade>,
    /// `None` for a model that answers in one pass.
    pub loops: Option<u64>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Counts {
    pub boards: usize,
    /// A board with several answers counts by the share that solve it.
    pub solved: Modes<f64>,
    /// They are not counted under every limit on the loops.
    pub cells: OpenCells,
    /// Of answers that were made elsewhere: the boards, by their number of answers and of right ones.
    pub by_samples: BTreeMap<(usize, usize), usize>,
}

impl Counts {
    pub fn of_board(solved: Modes<f64>, cells: OpenCells) -> Counts {
        Counts { boards: 1, solved, cells, by_samples: BTreeMap::new() }
    }

    pub fn add(&mut self, more: &Counts) {
        self.boards += more.boards;
        self.solved.network += more.solved.network;
        self.solved.checked += more.solved.checked;
        self.cells.open += more.cells.open;
        self.cells.right += more.cells.right;
        more.by_samples.iter().for_each(|(&key, boards)| *self.by_samples.entry(key).or_default() += boards);
    }

    pub fn share_solved(&self) -> Modes<f64> {
        self.solved.map(|sum| sum / self.boards.max(1) as f64)
    }

    /// The fewest and the most answers of a board that has any.
    pub fn samples(&self) -> (usize, usize) {
        let mut samples = self.by_samples.keys().map(|&(samples, _)| samples).filter(|&samples| samples > 0);
        let fewest = samples.next().unwrap_or(0);
        (fewest, samples.next_back().unwrap_or(fewest))
    }

    /// A board with no answer fails at every k.
    pub fn pass_at(&self, k: usize) -> f64 {
        let answered = self.by_samples.iter().filter(|((samples, _), _)| *samples > 0);
        let sum: f64 = answered.map(|(&(samples, right), &count)| count as f64 * pass_at(k, samples, right)).sum();
        sum / self.boards as f64
    }
}

/// Adds up the strata that `key` puts together, and leaves out those that it has none for.
pub(crate) fn grouped<K: Ord>(
    strata: &BTreeMap<Stratum, Counts>,
    key: impl Fn(Stratum) -> Option<K>,
) -> BTreeMap<K, Counts> {
    let mut groups: BTreeMap<K, Counts> = BTreeMap::new();
    for (key, counts) in strata.iter().filter_map(|(&stratum, counts)| Some((key(stratum)?, counts))) {
        groups.entry(key).or_default().add(counts);
    }
    groups
}

pub(crate) fn grade_name(grade: Option<Grade>) -> &'static str {
    grade.map_or("ungraded", Grade::name)
}
