//! The clues of a random puzzle. Each counts something near a cell.

use super::Draft;
use super::gates::Gate;
use super::shapes::cells_near;
use crate::Rng;
use crate::engine::Literal;
use crate::random::one_of;
use rand::Rng as _;
use rand::seq::IndexedRandom;
use std::ops::RangeInclusive;

const LENGTHS: [usize; 7] = [3, 4, 5, 6, 8, 12, 16];
/// The share of the kinds of clue that decide nothing by themselves.
const LOOSE: f64 = 0.5;
/// What a clue may tell of its own cell: nothing, that it has no mark, or that it has one.
const OWN_MARKS: [Option<bool>; 6] = [None, None, None, Some(false), Some(false), Some(true)];
const STEPS: [(isize, isize); 8] = [(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1)];
/// Runs take their directions from the first so many steps.
const DIRECTIONS: [usize; 3] = [4, 4, 8];
/// The runs that one clue counts the cells of.
const RUNS: [usize; 5] = [1, 2, 3, 4, 4];
const WEIGHTS: RangeInclusive<usize> = 1..=4;

#[derive(Clone, Copy)]
enum Bound {
    Exactly,
    AtLeast,
    AtMost,
}

const BOUNDS: [Bound; 6] =
    [Bound::Exactly, Bound::Exactly, Bound::Exactly, Bound::Exactly, Bound::AtLeast, Bound::AtMost];

/// What a clue counts. All but the first two take helpers.
#[derive(Clone)]
enum Subject {
    Marks,
    /// The marks of some cells, and the lack of one in the others.
    MarksAndBlanks,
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
        directions: usize,
        runs: usize,
    },
}

pub(super) struct ClueKind {
    subject: Subject,
    /// About how many things it counts.
    length: usize,
    bound: Bound,
    is_loose: bool,
    own_mark: Option<bool>,
}

impl ClueKind {
    pub fn random(rng: &mut Rng) -> ClueKind {
        let step = one_of(&STEPS, rng);
        let marks = (0..one_of(&[2, 2, 3], rng)).map(|_| rng.random()).collect();
        let (directions, runs) = (one_of(&DIRECTIONS, rng), one_of(&RUNS, rng));
        let subjects = [
            (Subject::Marks, 5),
            (Subject::MarksAndBlanks, 1),
            (Subject::WeighedMarks, 1),
            (Subject::Matches { step, marks }, 3),
            (Subject::Changes { step }, 1),
            (Subject::Runs { of_marks: rng.random(), directions, runs }, 5),
        ];
        let (subject, _) = subjects.choose_weighted(rng, |&(_, weight)| weight).expect("there are weights");
        ClueKind {
            subject: subject.clone(),
            length: one_of(&LENGTHS, rng),
            bound: one_of(&BOUNDS, rng),
            is_loose: rng.random_bool(LOOSE),
            own_mark: one_of(&OWN_MARKS, rng),
        }
    }
}

/// What one clue says: that so many of some things hold, and perhaps what its own cell is.
pub(super) struct Telling {
    pub counted: Vec<Gate>,
    pub range: RangeInclusive<usize>,
    pub own: Option<Literal>,
}

impl Telling {
    /// It tells just the value of one cell.
    pub fn given(cell: usize, solution: &[bool]) -> Telling {
        Telling { counted: Vec::new(), range: 0..=0, own: Some(Literal::answer(cell).is(solution[cell])) }
    }
}

impl Draft {
    /// `None` if no clue of this kind can stand in this cell, or if it would say more than a loose one may.
    pub(super) fn clue(&self, kind: &ClueKind, cell: usize, solution: &[bool], rng: &mut Rng) -> Option<Telling> {
        let own = kind.own_mark.map(|is_marked| self.mark(cell).is(is_marked));
        if own.is_some_and(|own| !own.holds_for(solution)) {
            return None;
        }
        let length = rng.random_range(kind.length.div_ceil(2)..=kind.length);
        let counted = self.counted(&kind.subject, cell, length, rng);
        let holding = counted.iter().filter(|gate| gate.holds_for(solution)).count();
        let range = match kind.bound {
            Bound::Exactly => holding..=holding,
            Bound::AtLeast => holding..=counted.len(),
            Bound::AtMost => 0..=holding,
        };
        let decides_all = *range.end() == 0 || *range.start() == counted.len();
        (!(kind.is_loose && decides_all)).then_some(Telling { counted, range, own })
    }

    fn counted(&self, subject: &Subject, cell: usize, length: usize, rng: &mut Rng) -> Vec<Gate> {
        let near = |count: usize, rng: &mut Rng| cells_near(self.size, cell, count, rng).into_iter();
        match *subject {
            Subject::Marks => near(length, rng).map(|cell| Gate::of(self.mark(cell))).collect(),
            Subject::MarksAndBlanks => {
                near(length, rng).map(|cell| Gate::of(self.mark(cell).is(rng.random()))).collect()
            }
            Subject::WeighedMarks => near(length.div_ceil(2), rng).flat_map(|cell| self.weighed(cell, rng)).collect(),
            Subject::Matches { step, ref marks } => {
                near(length, rng).filter_map(|cell| self.matches(cell, step, marks)).collect()
            }
            Subject::Changes { step } => near(length, rng).filter_map(|cell| self.changes(cell, step)).collect(),
            Subject::Runs { of_marks, directions, runs } => {
                let steps = STEPS[..directions].choose_multiple(rng, runs);
                steps.flat_map(|&step| self.run(cell, step, of_marks, length.div_ceil(runs) + 2)).collect()
            }
        }
    }

    /// The marks of this cell and the later ones, as far as the edge.
    fn marks_along(&self, cell: usize, step: (isize, isize)) -> impl Iterator<Item = Literal> {
        std::iter::successors(Some(cell), move |&cell| self.size.step(cell, step)).map(|cell| self.mark(cell))
    }

    fn weighed(&self, cell: usize, rng: &mut Rng) -> Vec<Gate> {
        (0..rng.random_range(WEIGHTS)).map(|copy| Gate::Copy(self.mark(cell), copy)).collect()
    }

    fn matches(&self, cell: usize, step: (isize, isize), marks: &[bool]) -> Option<Gate> {
        let inputs: Vec<Literal> =
            self.marks_along(cell, step).zip(marks).map(|(mark, &value)| mark.is(value)).collect();
        (inputs.len() == marks.len()).then_some(Gate::All(inputs))
    }

    fn changes(&self, cell: usize, step: (isize, isize)) -> Option<Gate> {
        Some(Gate::Differ([self.mark(cell), self.mark(self.size.step(cell, step)?)]))
    }

    /// For each cell after this one, that the run reaches it.
    fn run(&self, cell: usize, step: (isize, isize), of_marks: bool, length: usize) -> Vec<Gate> {
        let run: Vec<Literal> =
            self.marks_along(cell, step).skip(1).take(length).map(|mark| mark.is(of_marks)).collect();
        (0..run.len()).map(|last| Gate::All(run[..=last].to_vec())).collect()
    }
}
