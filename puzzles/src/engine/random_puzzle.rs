//! Boards of random puzzles, which show the generalist rules that work together in ways that no puzzle of ours has.
//!
//! Unlike a random statement, a random puzzle has rules before it has a solution: patterns that hold all over the grid,
//! ways of cutting it into regions, and perhaps a connection. Clues are then added until refutations find one solution.

use super::solver::Solver;
use super::{Literal, Rule, Statement};
use crate::grading::Lengths;
use crate::{Grade, Rng, Size, View};
use rand::Rng as _;
use rand::seq::{IndexedRandom, SliceRandom};
use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

const SIDES: RangeInclusive<usize> = 6..=10;
/// The share of puzzles in which a mark is a variable that does not hold.
const DENIED: f64 = 0.2;
/// The chance that the search for a solution first tries a mark.
const DENSITY: Range<f64> = 0.2..0.8;
const NODES: u64 = 300;

const PATTERNS: RangeInclusive<usize> = 0..=2;
/// A pattern lies within a square of this side.
const PATTERN_SIDE: usize = 3;
const PATTERN_CELLS: [usize; 6] = [2, 2, 2, 3, 4, 4];
/// The share of the longer patterns that ask for a mark. The others limit the marks.
const NEEDING_A_MARK: f64 = 0.3;

/// The share of puzzles with a connection, and the share of those in which it is of the marks and not of the rest.
const CONNECTED: f64 = 0.45;
const MARKS_CONNECTED: f64 = 0.25;

/// The ways in which a grid is cut into regions, which all have the same number of marks.
const PARTITIONS: [usize; 7] = [0, 0, 0, 1, 2, 3, 3];
const MARKS_A_REGION: [usize; 5] = [1, 1, 1, 2, 3];
const REGION_CELLS_A_MARK: RangeInclusive<usize> = 4..=10;
/// How much further a region reaches down than across.
const STRETCH: [f64; 5] = [0.05, 0.4, 1.0, 2.5, 20.0];

const CLUE_KINDS: RangeInclusive<usize> = 1..=3;
const CLUE_CELLS: [usize; 7] = [3, 4, 5, 6, 8, 12, 16];
/// The share of the kinds of clue that decide nothing by themselves.
const LOOSE: f64 = 0.6;
/// A round adds a clue for so many open variables. A puzzle that needs more rounds is given up.
const OPEN_A_CLUE: usize = 8;
const MOST_ROUNDS: usize = 60;
const LENGTHS: Lengths = Lengths { medium: 2, hard: 5 };
const ANY_RULE: Rule = Rule::new(0);

#[derive(Clone, Copy)]
enum Bound {
    Exactly,
    AtLeast,
    AtMost,
}

struct ClueKind {
    cells: usize,
    bound: Bound,
    is_loose: bool,
}

/// A puzzle in the making.
struct Draft {
    size: Size,
    /// The value that a marked cell's variable has.
    mark_value: bool,
    statement: Statement,
}

impl Statement {
    /// A board of a random puzzle, and its one solution.
    pub fn random_puzzle(rng: &mut Rng) -> (Statement, Vec<bool>) {
        loop {
            if let Some(board) = Draft::with_rules(rng).with_clues(rng) {
                return board;
            }
        }
    }
}

impl Draft {
    fn with_rules(rng: &mut Rng) -> Draft {
        let size = Size { rows: rng.random_range(SIDES), cols: rng.random_range(SIDES) };
        let mut draft = Draft { size, mark_value: !rng.random_bool(DENIED), statement: Statement::new(size.cells()) };
        for _ in 0..rng.random_range(PATTERNS) {
            draft.add_pattern(rng);
        }
        if rng.random_bool(CONNECTED) {
            let of_marks = rng.random_bool(MARKS_CONNECTED);
            let literals = (0..size.cells()).map(|cell| draft.mark(cell).is(of_marks)).collect();
            draft.statement.connected(ANY_RULE, size, literals, None);
        }
        let marks = one_of(&MARKS_A_REGION, rng);
        let regions = size.cells() / (marks * rng.random_range(REGION_CELLS_A_MARK));
        for _ in 0..one_of(&PARTITIONS, rng) {
            for region in partition(size, regions.max(2), rng) {
                draft.add(marks..=marks, &region);
            }
        }
        draft
    }

    fn mark(&self, cell: usize) -> Literal {
        Literal::answer(cell).is(self.mark_value)
    }

    fn add(&mut self, marks: RangeInclusive<usize>, cells: &[usize]) {
        let literals: Vec<Literal> = cells.iter().map(|&cell| self.mark(cell)).collect();
        self.statement.between(ANY_RULE, marks, literals);
    }

    /// One small shape, turned and mirrored every way, bounds the marks wherever it fits.
    fn add_pattern(&mut self, rng: &mut Rng) {
        let window = Size::square(PATTERN_SIDE);
        let length = one_of(&PATTERN_CELLS, rng);
        let shape = cells_near(window, rng.random_range(0..window.cells()), length, rng);
        let needs_a_mark = length > 2 && rng.random_bool(NEEDING_A_MARK);
        let marks = if needs_a_mark { 1..=length } else { 0..=one_of(&[1, length - 1], rng) };
        let mut copies = BTreeSet::new();
        for view in View::ALL {
            let turned = shape.iter().map(|&cell| view.cell(window, (cell / PATTERN_SIDE, cell % PATTERN_SIDE)));
            let places: Vec<(isize, isize)> =
                turned.map(|cell| ((cell / PATTERN_SIDE) as isize, (cell % PATTERN_SIDE) as isize)).collect();
            let (first_row, first_col) = places[0];
            for start in 0..self.size.cells() {
                let copy = places.iter().map(|(row, col)| self.size.step(start, (row - first_row, col - first_col)));
                copies.extend(copy.collect::<Option<BTreeSet<usize>>>());
            }
        }
        for copy in copies {
            self.add(marks.clone(), &Vec::from_iter(copy));
        }
    }

    /// `None` if its rules have no solution that is soon found, or its clues do not pin that down.
    fn with_clues(mut self, rng: &mut Rng) -> Option<(Statement, Vec<bool>)> {
        let density = rng.random_range(DENSITY);
        let solution =
            self.statement.random_answer(NODES, rng, |_, rng| rng.random_bool(density) == self.mark_value)?;
        let truth = [&[true], &solution[..]].concat();
        let kinds: Vec<ClueKind> = (0..rng.random_range(CLUE_KINDS)).map(|_| ClueKind::random(rng)).collect();
        let grade = one_of(&[Grade::Medium, Grade::Hard], rng);
        let mut open: Vec<usize> = (0..solution.len()).collect();
        for _ in 0..MOST_ROUNDS {
            let mut solver = Solver::new(&self.statement);
            // What an earlier round has deduced need not be found again.
            for cell in (0..solution.len()).filter(|cell| open.binary_search(cell).is_err()) {
                solver.assume(Literal::answer(cell).is(solution[cell]));
            }
            solver.deduce(&truth, grade, LENGTHS);
            open = solver.open_answers().map(|variable| variable - 1).collect();
            drop(solver);
            if open.is_empty() {
                return Some((self.statement, solution));
            }
            for &cell in open.choose_multiple(rng, open.len().div_ceil(OPEN_A_CLUE)) {
                self.add_clue(kinds.choose(rng)?, cell, &solution, rng);
            }
        }
        None
    }

    /// Counts the marks near this cell, unless that would say nothing, or more than a loose clue may.
    fn add_clue(&mut self, kind: &ClueKind, cell: usize, solution: &[bool], rng: &mut Rng) {
        let length = rng.random_range(kind.cells.div_ceil(2)..=kind.cells);
        let cells = cells_near(self.size, cell, length, rng);
        let marks = cells.iter().filter(|&&cell| solution[cell] == self.mark_value).count();
        let range = match kind.bound {
            Bound::Exactly => marks..=marks,
            Bound::AtLeast => marks..=length,
            Bound::AtMost => 0..=marks,
        };
        let decides_all = *range.end() == 0 || *range.start() == length;
        if !(kind.is_loose && decides_all) {
            self.add(range, &cells);
        }
    }
}

impl ClueKind {
    fn random(rng: &mut Rng) -> ClueKind {
        let bound = one_of(&[Bound::Exactly, Bound::Exactly, Bound::AtLeast, Bound::AtMost], rng);
        ClueKind { cells: one_of(&CLUE_CELLS, rng), bound, is_loose: rng.random_bool(LOOSE) }
    }
}

/// The squared distance between two cells, where a step down counts for `stretch` times less than one across.
fn stretched_distance(size: Size, one: usize, other: usize, stretch: f64) -> f64 {
    let down = (one / size.cols).abs_diff(other / size.cols) as f64;
    let across = (one % size.cols).abs_diff(other % size.cols) as f64;
    down * down / stretch + across * across * stretch
}

/// The cells that are nearest to this one, under a random stretch.
fn cells_near(size: Size, cell: usize, count: usize, rng: &mut Rng) -> Vec<usize> {
    let stretch = one_of(&STRETCH, rng);
    let mut cells: Vec<(f64, usize)> = (0..size.cells())
        .map(|other| (stretched_distance(size, cell, other, stretch) * rng.random_range(1.0..3.0), other))
        .collect();
    cells.sort_by(|a, b| a.0.total_cmp(&b.0));
    cells[..count].iter().map(|&(_, cell)| cell).collect()
}

/// Each cell joins the nearest of some random centres.
fn partition(size: Size, count: usize, rng: &mut Rng) -> Vec<Vec<usize>> {
    let stretch = one_of(&STRETCH, rng);
    let mut centres: Vec<usize> = (0..size.cells()).collect();
    centres.shuffle(rng);
    let mut regions = vec![Vec::new(); count];
    for cell in 0..size.cells() {
        let distance = |region: &usize| stretched_distance(size, cell, centres[*region], stretch);
        let nearest = (0..count).min_by(|a, b| distance(a).total_cmp(&distance(b))).expect("there are regions");
        regions[nearest].push(cell);
    }
    regions
}

fn one_of<T: Copy>(choices: &[T], rng: &mut Rng) -> T {
    *choices.choose(rng).expect("there are choices")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Stream, seeded};

    #[test]
    fn a_random_puzzles_board_has_just_its_own_solution_and_some_begin_with_a_refutation() {
        let (mut connected, mut without_a_start) = (0, 0);
        for seed in 0..60 {
            let (statement, solution) = Statement::random_puzzle(&mut seeded(seed, Stream::Sample, 0));
            let found = statement.solve(2, 100_000);
            assert!(found.is_unique() && statement.holds_for(&solution));
            assert_eq!(found.first, Some(solution));
            connected += statement.connections.len();
            without_a_start += usize::from(statement.settle().unwrap().0.iter().all(Option::is_none));
        }
        assert!(connected >= 10 && without_a_start >= 5, "{connected} {without_a_start}");
    }
}
