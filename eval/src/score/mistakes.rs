//! Where answers leave the step-by-step solution.

use gridsmith_data::Example;
use gridsmith_puzzles::explain::{Detail, Step};
use gridsmith_puzzles::{Grade, Grid, Puzzle};
use serde::Serialize;
use std::collections::BTreeMap;

/// Accuracy by wave takes the solution of each board, right or wrong, so it is counted on only the first so many.
pub(crate) const BOARDS_BY_WAVE: usize = 10_000;

/// The earliest step that an answer contradicts.
#[derive(Clone, Debug, Serialize)]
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
    /// For each cell that a step decides: its wave, its value, and whether the answer has it right.
    cells: Vec<(u32, u8, bool)>,
}

impl Diagnosis {
    /// Of each answer to a board, where a missing one has every cell wrong. `place` is the board's among its set.
    pub fn each(puzzle: &dyn Puzzle, example: &Example, place: usize, answers: &[Option<&Grid>]) -> Vec<Diagnosis> {
        let is_wrong = |answer: &&Grid| !example.violations(puzzle, answer).is_empty();
        let counts_waves = place < BOARDS_BY_WAVE;
        let in_order = || example.outline(puzzle, Detail::Order);
        let steps = match answers.iter().flatten().any(is_wrong) {
            true => example.outline(puzzle, Detail::Reasons).or_else(|_| in_order()).unwrap_or_default(),
            false if counts_waves => in_order().unwrap_or_default(),
            false => Vec::new(),
        };
        let decisions = || steps.iter().filter(|step| counts_waves && step.decided_cell().is_some());
        let diagnosis = |answer: &Option<&Grid>| {
            let is_right = |step: &Step| answer.is_some_and(|answer| !step.is_contradicted_by(puzzle, answer));
            Diagnosis {
                mistake: answer.and_then(|answer| Mistake::first(puzzle, &steps, answer)),
                cells: decisions().map(|step| (step.wave, step.value.unwrap_or_default(), is_right(step))).collect(),
            }
        };
        answers.iter().map(diagnosis).collect()
    }
}

/// The cells that one wave decides, or some waves.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Wave {
    /// Of some, the last that they may hold.
    pub wave: u32,
    pub cells: usize,
    pub right: usize,
    pub cell_accuracy: f64,
    /// The same for the set's commonest value in every cell. Waves differ in how many of their cells have it.
    pub constant_guess: f64,
    /// Those that have such a cell.
    #[serde(skip)]
    pub answers: usize,
}

#[derive(Clone, Debug, Default)]
struct WaveCounts {
    answers: usize,
    right: usize,
    by_value: BTreeMap<u8, usize>,
}

/// A part of a score.
#[derive(Clone, Debug, Default)]
pub struct Mistakes {
    /// For each rule, the answers whose earliest contradicted step is of that rule.
    pub first_mistakes: BTreeMap<&'static str, usize>,
    by_wave: BTreeMap<u32, WaveCounts>,
    /// For the waves up to each power of two.
    by_doubling_waves: BTreeMap<u32, WaveCounts>,
}

impl Serialize for Mistakes {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::json!({"first_mistakes": self.first_mistakes, "by_wave": self.by_wave()}).serialize(serializer)
    }
}

impl Mistakes {
    /// In their order, and without those that decide no cell.
    pub fn by_wave(&self) -> Vec<Wave> {
        waves(&self.by_wave)
    }

    pub(crate) fn by_doubling_waves(&self) -> Vec<Wave> {
        waves(&self.by_doubling_waves)
    }

    pub(crate) fn add(&mut self, diagnosis: &Diagnosis) {
        if let Some(mistake) = &diagnosis.mistake {
            *self.first_mistakes.entry(mistake.rule).or_default() += 1;
        }
        count(&mut self.by_wave, diagnosis, |wave| wave);
        count(&mut self.by_doubling_waves, diagnosis, u32::next_power_of_two);
    }
}

fn count(groups: &mut BTreeMap<u32, WaveCounts>, diagnosis: &Diagnosis, group_of: fn(u32) -> u32) {
    for cells in diagnosis.cells.chunk_by(|one, next| group_of(one.0) == group_of(next.0)) {
        let counts = groups.entry(group_of(cells[0].0)).or_default();
        counts.answers += 1;
        for &(_, value, is_right) in cells {
            counts.right += usize::from(is_right);
            *counts.by_value.entry(value).or_default() += 1;
        }
    }
}

fn waves(groups: &BTreeMap<u32, WaveCounts>) -> Vec<Wave> {
    let mut by_value: BTreeMap<u8, usize> = BTreeMap::new();
    for (&value, cells) in groups.values().flat_map(|counts| &counts.by_value) {
        *by_value.entry(value).or_default() += cells;
    }
    let commonest = by_value.into_iter().max_by_key(|&(_, cells)| cells).map_or(0, |(value, _)| value);
    let wave = |(&wave, WaveCounts { answers, right, by_value }): (&u32, &WaveCounts)| {
        let cells: usize = by_value.values().sum();
        let share = |part: usize| part as f64 / cells as f64;
        let constant_guess = share(by_value.get(&commonest).copied().unwrap_or(0));
        Wave { wave, cells, right: *right, cell_accuracy: share(*right), constant_guess, answers: *answers }
    };
    groups.iter().map(wave).collect()
}

/// What a line of `--rows` says of an answer, for a user's own analysis.
#[derive(Clone, Debug, Default, Serialize)]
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
        for violation in answer.map_or_else(Vec::new, |answer| example.violations(puzzle, answer)) {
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
