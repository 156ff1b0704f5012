//! The clues of a random puzzle. Each counts something near a cell.

use super::gates::holds;
use super::shapes::cells_near;
use super::{ANY_RULE, Draft, one_of};
use crate::Rng;
use crate::engine::Literal;
use rand::Rng as _;
use rand::seq::IndexedRandom;
use std::ops::RangeInclusive;

const LENGTHS: [usize; 7] = [3, 4, 5, 6, 8, 12, 16];
/// The share of the kinds of clue that decide nothing by themselves.
const LOOSE: f64 = 0.6;
const STEPS: [(isize, isize); 8] = [(0, 1), (1, 0), (1, 1), (1, -1), (0, -1), (-1, 0), (-1, -1), (-1, 1)];
/// The runs that one clue counts the cells of.
const RUNS: RangeInclusive<usize> = 1..=4;
const WEIGHTS: RangeInclusive<usize> = 1..=4;

#[derive(Clone, Copy)]
enum Bound {
    Exactly,
    AtLeast,
    AtMost,
}

/// What a clue counts. All but the first take helpers.
#[derive(Clone)]
enum Subject {
    Marks,
    /// Each cell's mark counts once or more.
    WeighedMarks,
    /// The places at which a few cells in a row, a step apart, are marked just so.
    Matches {
        step: (isize, isize),
        marks: Vec<bool>,
    },
    /// The cells that differ from the one a step away.
    Changes {
        step: (isize, isize),
    },
    /// The cells of unbroken runs that start beside the clue, and are all marked or all not.
    Runs {
        of_marks: bool,
    },
}

pub(super) struct ClueKind {
    subject: Subject,
    /// About how many literals it counts.
    length: usize,
    bound: Bound,
    is_loose: bool,
}

impl ClueKind {
    pub fn random(rng: &mut Rng) -> ClueKind {
        let step = one_of(&STEPS, rng);
        let marks = (0..one_of(&[2, 2, 3], rng)).map(|_| rng.random()).collect();
        let subjects = [
            (Subject::Marks, 8),
            (Subject::WeighedMarks, 1),
            (Subject::Matches { step, marks }, 3),
            (Subject::Changes { step }, 1),
            (Subject::Runs { of_marks: rng.random() }, 3),
        ];
        let (subject, _) = subjects.choose_weighted(rng, |&(_, weight)| weight).expect("there are weights");
        let bound = one_of(&[Bound::Exactly, Bound::Exactly, Bound::AtLeast, Bound::AtMost], rng);
        ClueKind { subject: subject.clone(), length: one_of(&LENGTHS, rng), bound, is_loose: rng.random_bool(LOOSE) }
    }
}

impl Draft {
    /// Adds none if it would say nothing, or more than a loose clue may. `truth` gets the values of any new helpers.
    pub(super) fn add_clue(&mut self, kind: &ClueKind, cell: usize, truth: &mut Vec<bool>, rng: &mut Rng) {
        let length = rng.random_range(kind.length.div_ceil(2)..=kind.length);
        let literals = self.counted(&kind.subject, cell, length, rng);
        self.gates.complete(truth);
        let holding = literals.iter().filter(|&&literal| holds(literal, truth)).count();
        let range = match kind.bound {
            Bound::Exactly => holding..=holding,
            Bound::AtLeast => holding..=literals.len(),
            Bound::AtMost => 0..=holding,
        };
        let decides_all = *range.end() == 0 || *range.start() == literals.len();
        if !(kind.is_loose && decides_all) {
            self.statement.between(ANY_RULE, range, literals);
        }
    }

    fn counted(&mut self, subject: &Subject, cell: usize, length: usize, rng: &mut Rng) -> Vec<Literal> {
        let near = cells_near(self.size, cell, length, rng);
        match *subject {
            Subject::Marks => near.into_iter().map(|cell| self.mark(cell)).collect(),
            Subject::WeighedMarks => {
                near[..length.div_ceil(2)].iter().flat_map(|&cell| self.weighed(cell, rng)).collect()
            }
            Subject::Matches { step, ref marks } => {
                near.into_iter().filter_map(|cell| self.matches(cell, step, marks)).collect()
            }
            Subject::Changes { step } => near.into_iter().filter_map(|cell| self.changes(cell, step)).collect(),
            Subject::Runs { of_marks } => {
                let runs = rng.random_range(RUNS);
                let steps = STEPS.choose_multiple(rng, runs);
                steps.flat_map(|&step| self.run(cell, step, of_marks, length.div_ceil(runs) + 1)).collect()
            }
        }
    }

    /// The marks of this cell and the later ones, as far as the edge.
    fn marks_along(&self, cell: usize, step: (isize, isize)) -> impl Iterator<Item = Literal> {
        std::iter::successors(Some(cell), move |&cell| self.size.step(cell, step)).map(|cell| self.mark(cell))
    }

    fn weighed(&mut self, cell: usize, rng: &mut Rng) -> Vec<Literal> {
        let mark = self.mark(cell);
        (0..rng.random_range(WEIGHTS)).map(|copy| self.gates.copy(mark, copy, &mut self.statement)).collect()
    }

    fn matches(&mut self, cell: usize, step: (isize, isize), marks: &[bool]) -> Option<Literal> {
        let inputs: Vec<Literal> =
            self.marks_along(cell, step).zip(marks).map(|(mark, &value)| mark.is(value)).collect();
        (inputs.len() == marks.len()).then(|| self.gates.all(&inputs, &mut self.statement))
    }

    fn changes(&mut self, cell: usize, step: (isize, isize)) -> Option<Literal> {
        let inputs = [self.mark(cell), self.mark(self.size.step(cell, step)?)];
        Some(self.gates.differ(inputs, &mut self.statement))
    }

    /// For each cell after this one, that the run reaches it.
    fn run(&mut self, cell: usize, step: (isize, isize), of_marks: bool, length: usize) -> Vec<Literal> {
        let mut run: Vec<Literal> =
            self.marks_along(cell, step).skip(1).take(length).map(|mark| mark.is(of_marks)).collect();
        for at in 1..run.len() {
            run[at] = self.gates.all(&run[at - 1..=at], &mut self.statement);
        }
        run
    }
}
