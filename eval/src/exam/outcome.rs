//! How a model fared on each board, and on the boards of each size and grade.

use crate::tally::OpenCells;
use crate::{Analysis, Modes};
use gridsmith_data::Example;
use gridsmith_puzzles::{Answer, Grade, Size};
use serde::Serialize;
use std::collections::BTreeMap;

/// One board of a set, and the answers to it. A mode that was not run has `None`.
pub(crate) struct Outcome {
    pub example: Example,
    /// The board's size without its margin.
    pub area: Size,
    /// These two are of mode `network`, unless only `checked` was run.
    pub answer: Answer,
    pub analysis: Analysis,
    /// Under each limit on the loops, of which the last is the largest. A model without loops has one.
    pub attempts: Vec<Attempt>,
    /// Where the boards have several answers each: for some k, the chance that one of k is right.
    pub pass_at: BTreeMap<usize, f64>,
}

pub(crate) struct Attempt {
    pub loops: Option<u64>,
    pub solved: Modes<Option<bool>>,
    /// `None` where the answer under this limit was not needed.
    pub cells: Option<OpenCells>,
}

/// A line of `eval --rows`.
#[derive(Serialize)]
pub(super) struct Row<'a> {
    set: &'a str,
    id: String,
    #[serde(flatten)]
    analysis: &'a Analysis,
    size: String,
    solved: Modes<Option<bool>>,
    loops: u64,
}

impl Outcome {
    fn solved(&self) -> Modes<Option<bool>> {
        self.attempts[self.attempts.len() - 1].solved
    }

    /// The share of its answers that solve it: in mode `network`, unless only `checked` was run.
    pub fn share_solved(&self) -> f64 {
        let is_solved = self.solved().network.or(self.solved().checked) == Some(true);
        self.pass_at.get(&1).copied().unwrap_or(is_solved.into())
    }

    /// A board without an `id` of its own is named as `export` names it.
    pub(super) fn row<'a>(&'a self, set: &'a str, id: Option<&String>) -> Row<'a> {
        let Outcome { example, answer, analysis, .. } = self;
        Row {
            set,
            id: id.cloned().unwrap_or_else(|| example.default_id()),
            analysis,
            size: self.area.to_string(),
            solved: self.solved(),
            loops: answer.work.evaluations,
        }
    }
}

/// The boards of one exam, set, size and grade, under one limit on the loops.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stratum {
    pub exam: String,
    pub set: &'static str,
    pub size: Size,
    pub grade: Option<Grade>,
    /// `None` for a model that answers in one pass.
    pub loops: Option<u64>,
    pub boards: usize,
    /// Counts. A mode that was not run has `None`.
    pub solved: Modes<Option<usize>>,
    pub cells: Option<OpenCells>,
    /// What a reader of these counts must know.
    pub warnings: Vec<String>,
    /// Where the boards have several answers each: for some k, the sum of their pass@k. `solved` then counts only each
    /// one's first answer.
    pub pass_at: BTreeMap<usize, f64>,
}

impl Stratum {
    /// The boards solved, where one with several answers counts by the share that solve it.
    pub fn sums(&self) -> Modes<Option<f64>> {
        let counts = self.solved.map(|count| count.map(|count| count as f64));
        Modes { network: self.pass_at.get(&1).copied().or(counts.network), ..counts }
    }
}

pub(super) fn strata(
    exam: &str,
    set: &'static str,
    outcomes: &[Outcome],
    warnings: impl Fn(Option<u64>) -> Vec<String>,
) -> Vec<Stratum> {
    let mut strata = BTreeMap::new();
    for Outcome { example, area, attempts, pass_at, .. } in outcomes {
        for &Attempt { loops, solved, cells } in attempts {
            let (size, grade) = (*area, example.grade());
            let empty = || Stratum {
                exam: exam.into(),
                set,
                size,
                grade,
                loops,
                boards: 0,
                solved: Modes::default(),
                cells: Some(OpenCells::default()),
                warnings: warnings(loops),
                pass_at: BTreeMap::new(),
            };
            let stratum = strata.entry((size, grade, loops)).or_insert_with(empty);
            let add = |count: Option<usize>, solved: Option<bool>| Some(count.unwrap_or(0) + usize::from(solved?));
            stratum.boards += 1;
            let sum = |(a, b): (OpenCells, OpenCells)| OpenCells { open: a.open + b.open, right: a.right + b.right };
            stratum.cells = stratum.cells.zip(cells).map(sum);
            pass_at.iter().for_each(|(&k, chance)| *stratum.pass_at.entry(k).or_default() += chance);
            stratum.solved.network = add(stratum.solved.network, solved.network);
            stratum.solved.checked = add(stratum.solved.checked, solved.checked);
        }
    }
    strata.into_values().collect()
}
