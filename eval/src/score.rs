//! The score of a set of answers. "Solved" always means that the rule check passes the whole answer.

use crate::statistics::wilson_interval;
use gridsmith_data::Example;
use gridsmith_puzzles::search::Solver;
use gridsmith_puzzles::{Answer, Answerer, Grade, Grid, Puzzle};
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
    /// Of bulbs or shaded cells.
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds_per_board: Option<Modes<f64>>,
    pub exact_seconds_per_board: f64,
    pub by_grade: Vec<Slice>,
    pub by_size: Vec<Slice>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by_loops: Vec<Slice>,
}

fn share(part: usize, whole: usize) -> Option<f64> {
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

/// Counts of open cells.
#[derive(Default)]
pub(crate) struct Cells {
    right: usize,
    /// By their code in the label.
    by_code: BTreeMap<u8, usize>,
    marked: usize,
    rightly_marked: usize,
}

impl Cells {
    /// A missing answer has every cell wrong.
    pub fn add(&mut self, puzzle: &dyn Puzzle, example: &Example, answer: Option<&Grid>) {
        let mark = puzzle.facts().mark.map(|(code, _)| code);
        for cell in example.board.cells_where(|code| puzzle.is_open(code)).filter(|_| example.has_label()) {
            let (wanted, given) = (example.label.cells[cell], answer.map(|grid| grid.cells[cell]));
            *self.by_code.entry(wanted).or_default() += 1;
            self.right += usize::from(given == Some(wanted));
            self.marked += usize::from(given.is_some() && given == mark);
            self.rightly_marked += usize::from(given == mark && given == Some(wanted));
        }
    }

    pub fn accuracy(&self) -> Option<f64> {
        share(self.right, self.by_code.values().sum())
    }
}

impl Score {
    /// Scores one answer in each mode to each example. An answer's grid must have its board's size.
    pub fn of(puzzle: &'static dyn Puzzle, examples: &[Example], network: &[Answer], checked: &[Answer]) -> Score {
        let boards = examples.len();
        let passed = Modes { network, checked }.map(|answers| solved(puzzle, examples, answers));
        let passed = Modes { network: &passed.network[..], checked: &passed.checked[..] };
        let exact = answer_all(
            &Solver::exact(puzzle),
            &examples.iter().map(|example| example.board.clone()).collect::<Vec<_>>(),
        );

        let kinds = puzzle.facts().violations;
        let mut violations: BTreeMap<&str, usize> = kinds.iter().map(|&kind| (kind, 0)).collect();
        let (mut cells, mut matches_label, mut matches_exact) = (Cells::default(), 0, 0);
        for ((example, answer), exact) in examples.iter().zip(network).zip(&exact.answers) {
            cells.add(puzzle, example, answer.grid.as_ref());
            let Some(grid) = &answer.grid else { continue };
            matches_label += usize::from(example.has_label() && *grid == example.label);
            matches_exact += usize::from(answer.grid == exact.grid);
            for violation in puzzle.violations(&example.board, grid) {
                *violations.entry(kinds[violation.kind]).or_default() += 1;
            }
        }

        let count = |test: fn(&Example) -> bool| examples.iter().filter(|example| test(example)).count();
        let solvable = (0..boards).filter(|&at| examples[at].flags.has_solution());
        let marks = puzzle.facts().mark.map(|(code, _)| cells.by_code.get(&code).copied().unwrap_or(0));
        let grade = |example: &Example| {
            example.grade().map_or((u8::MAX, "ungraded"), |grade: Grade| (grade as u8, grade.name()))
        };
        Score {
            boards,
            solved: slice(String::new(), 0..boards, passed).solved,
            interval: passed.map(|passed| wilson_interval(passed.iter().filter(|&&passed| passed).count(), boards)),
            cell_accuracy: cells.accuracy(),
            constant_guess: share(cells.by_code.values().copied().max().unwrap_or(0), cells.by_code.values().sum()),
            precision: share(cells.rightly_marked, cells.marked),
            recall: marks.and_then(|marks| share(cells.rightly_marked, marks)),
            matches_label: share(matches_label, boards).unwrap_or(0.0),
            matches_exact: share(matches_exact, boards).unwrap_or(0.0),
            violations,
            missing_answers: network.iter().filter(|answer| answer.grid.is_none()).count(),
            no_solution: count(|example| !example.flags.has_solution()),
            solved_of_solvable: slice(String::new(), solvable, passed).solved,
            labels_not_solutions: count(|example| !example.flags.label_is_solution()),
            seen_in_training: None,
            seconds_per_board: None,
            exact_seconds_per_board: exact.seconds / boards.max(1) as f64,
            by_grade: slices(examples, passed, |example| (grade(example).0, grade(example).1.into())),
            by_size: slices(examples, passed, |example| (example.board.size, example.board.size.to_string())),
            by_loops: Vec::new(),
        }
    }

    /// Only the share solved and the cell accuracy, which is quicker.
    pub fn brief(puzzle: &dyn Puzzle, examples: &[Example], answers: &[Grid]) -> (f64, f64) {
        let (mut cells, mut solved) = (Cells::default(), 0);
        for (example, answer) in examples.iter().zip(answers) {
            cells.add(puzzle, example, Some(answer));
            solved += usize::from(puzzle.is_solution(&example.board, answer));
        }
        (share(solved, examples.len()).unwrap_or(0.0), cells.accuracy().unwrap_or(0.0))
    }
}

/// `key` gives each board's group: what to sort it by, and its name.
fn slices<K: Ord>(examples: &[Example], solved: Modes<&[bool]>, key: impl Fn(&Example) -> (K, String)) -> Vec<Slice> {
    let mut groups: BTreeMap<(K, String), Vec<usize>> = BTreeMap::new();
    examples.iter().enumerate().for_each(|(at, example)| groups.entry(key(example)).or_default().push(at));
    groups.into_iter().map(|((_, name), places)| slice(name, places.into_iter(), solved)).collect()
}
