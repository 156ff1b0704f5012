//! A score, as `--json` prints it.

use super::counts::{Counts, Modes, Stratum};
use super::mistakes::Mistakes;
use serde::Serialize;
use std::collections::BTreeMap;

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
    #[serde(flatten)]
    pub mistakes: Mistakes,
    /// Where boards have several answers: for each k, the chance that one of k is right.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pass_at: BTreeMap<usize, f64>,
    /// More than the boards, where they have samples.
    #[serde(skip)]
    pub(crate) answers: usize,
    #[serde(skip)]
    pub(crate) strata: BTreeMap<Stratum, Counts>,
    /// For efforts up to each power of two.
    #[serde(skip)]
    pub(crate) by_effort: BTreeMap<u32, Counts>,
}

impl Score {
    /// The limit that its figures are under.
    pub(crate) fn most_loops(&self) -> Option<u64> {
        self.strata.keys().filter_map(|stratum| stratum.loops).max()
    }

    /// The pass@k that a table shows: those of round numbers, and the last.
    pub(crate) fn shown_pass_at(&self) -> impl Iterator<Item = (usize, f64)> {
        let is_round = |k: usize| k.is_power_of_two() || [5, 10, 100, self.pass_at.len()].contains(&k);
        self.pass_at.iter().map(|(&k, &share)| (k, share)).filter(move |&(k, _)| is_round(k))
    }
}
