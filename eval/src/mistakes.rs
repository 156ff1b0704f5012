//! Where answers leave the step-by-step solution.

use gridsmith_data::Example;
use gridsmith_puzzles::explain::{Step, Text};
use gridsmith_puzzles::{Grade, Grid, Puzzle};
use serde::Serialize;
use std::collections::BTreeMap;

/// Accuracy by wave takes the solution of each board, right or wrong, so it is counted on only the first so many.
pub(crate) const BOARDS_BY_WAVE: usize = 10_000;

/// The earliest step that an answer contradicts.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Mistake {
    /// Its place among the steps.
    pub step: usize,
    pub rule: &'static str,
    pub wave: u32,
    pub cell: [usize; 2],
}

impl Mistake {
    pub(crate) fn first(puzzle: &dyn Puzzle, steps: &[Step], answer: &Grid) -> Option<Mistake> {
        let place = steps.iter().position(|step| step.is_contradicted_by(puzzle, answer))?;
        let Step { rule, wave, cell, .. } = steps[place];
        Some(Mistake { step: place, rule, wave, cell: cell? })
    }
}

/// One answer beside its board's steps.
#[derive(Default)]
pub(crate) struct Diagnosis {
    pub mistake: Option<Mistake>,
    /// For each cell that a step decides: its wave, and whether the answer has it right.
    cells: Vec<(u32, bool)>,
}

impl Diagnosis {
    /// Of each answer to a board, where a missing one has every cell wrong. `place` is the board's among its set.
    pub fn each(puzzle: &dyn Puzzle, example: &Example, place: usize, answers: &[Option<&Grid>]) -> Vec<Diagnosis> {
        let is_wrong = |answer: &&Grid| !puzzle.is_solution(&example.board, answer);
        let counts_waves = place < BOARDS_BY_WAVE;
        let is_needed = counts_waves || answers.iter().flatten().any(is_wrong);
        let steps = is_needed.then(|| example.steps(puzzle, Text::Without).ok()).flatten().unwrap_or_default();
        let decisions = || steps.iter().filter(|step| counts_waves && step.decided_cell().is_some());
        let diagnosis = |answer: &Option<&Grid>| {
            let is_right = |step: &Step| answer.is_some_and(|answer| !step.is_contradicted_by(puzzle, answer));
            Diagnosis {
                mistake: answer.and_then(|answer| Mistake::first(puzzle, &steps, answer)),
                cells: decisions().map(|step| (step.wave, is_right(step))).collect(),
            }
        };
        answers.iter().map(diagnosis).collect()
    }
}

/// The cells that one wave decides.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Wave {
    pub wave: u32,
    pub cells: usize,
    pub right: usize,
    pub cell_accuracy: f64,
}

/// A part of a score.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Mistakes {
    /// For each rule, the answers whose earliest contradicted step is of that rule.
    pub first_mistakes: BTreeMap<&'static str, usize>,
    /// In their order, and without those that decide no cell.
    pub by_wave: Vec<Wave>,
}

impl Mistakes {
    /// For the waves up to each power of two: that number, their cells, and those that are right.
    pub(crate) fn by_doubling_waves(&self) -> impl Iterator<Item = (u32, usize, usize)> {
        let groups = self.by_wave.chunk_by(|one, next| one.wave.next_power_of_two() == next.wave.next_power_of_two());
        groups.map(|waves| {
            let (cells, right) = (waves.iter().map(|wave| wave.cells), waves.iter().map(|wave| wave.right));
            (waves[0].wave.next_power_of_two(), cells.sum(), right.sum())
        })
    }

    pub(crate) fn add(&mut self, diagnosis: &Diagnosis) {
        if let Some(mistake) = &diagnosis.mistake {
            *self.first_mistakes.entry(mistake.rule).or_default() += 1;
        }
        for &(wave, is_right) in &diagnosis.cells {
            let at = self.by_wave.binary_search_by_key(&wave, |counts| counts.wave).unwrap_or_else(|at| {
                self.by_wave.insert(at, Wave { wave, cells: 0, right: 0, cell_accuracy: 0.0 });
                at
            });
            let counts = &mut self.by_wave[at];
            counts.cells += 1;
            counts.right += usize::from(is_right);
            counts.cell_accuracy = counts.right as f64 / counts.cells as f64;
        }
    }
}

/// What a line of `--rows` says of an answer, for a user's own analysis.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Analysis {
    pub board: Option<Grid>,
    /// As it was read, in the label's codes.
    pub prediction: Option<Grid>,
    /// `None` unless the label is one.
    pub solution: Option<Grid>,
    pub violations: BTreeMap<&'static str, usize>,
    pub grade: Option<Grade>,
    pub effort: Option<u32>,
    pub first_mistake: Option<Mistake>,
}

impl Analysis {
    pub(crate) fn new(puzzle: &dyn Puzzle, example: &Example, answer: Option<&Grid>, mistake: Option<Mistake>) -> Self {
        let mut violations = BTreeMap::new();
        for violation in answer.map_or_else(Vec::new, |answer| puzzle.violations(&example.board, answer)) {
            *violations.entry(puzzle.facts().violations[violation.kind]).or_default() += 1;
        }
        Analysis {
            board: Some(example.board.clone()),
            prediction: answer.cloned(),
            solution: example.flags.label_is_solution().then(|| example.label.clone()),
            violations,
            grade: example.grade(),
            effort: example.difficulty.map(|difficulty| difficulty.effort),
            first_mistake: mistake,
        }
    }
}
