//! Boards of random puzzles, which show the generalist rules that work together in ways that no puzzle of ours has.
//!
//! Unlike a random statement, a random puzzle has rules before it has a solution: patterns that hold all over the grid,
//! ways of cutting it into regions, and perhaps a connection, or a number of neighbours for each mark. Clues are then added
//! until refutations find one solution.

mod clues;
mod gates;
mod shapes;

use super::solver::Solver;
use super::{Literal, Rule, Statement};
use crate::grading::Lengths;
use crate::{Grade, Rng, Size, View};
use clues::ClueKind;
use gates::Gates;
use rand::Rng as _;
use rand::seq::IndexedRandom;
use shapes::{cells_near, partition};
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

/// The share of puzzles that bound how many of a mark's neighbours are marked, and some such bounds.
const WITH_NEIGHBOURS: f64 = 0.2;
const NEIGHBOURS: [RangeInclusive<usize>; 5] = [1..=1, 2..=2, 1..=2, 0..=1, 0..=2];

/// The ways in which a grid is cut into regions, which all have the same number of marks.
const PARTITIONS: [usize; 7] = [0, 0, 0, 1, 2, 3, 3];
const MARKS_A_REGION: [usize; 5] = [1, 1, 1, 2, 3];
const REGION_CELLS_A_MARK: RangeInclusive<usize> = 4..=10;

const CLUE_KINDS: RangeInclusive<usize> = 1..=3;
/// A round adds a clue for so many open variables. A puzzle that needs more rounds is given up.
const OPEN_A_CLUE: usize = 8;
const MOST_ROUNDS: usize = 60;
const LENGTHS: Lengths = Lengths { medium: 2, hard: 5 };
const ANY_RULE: Rule = Rule::new(0);

/// A puzzle in the making.
struct Draft {
    size: Size,
    /// The value that a marked cell's variable has.
    mark_value: bool,
    statement: Statement,
    gates: Gates,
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
        let mark_value = !rng.random_bool(DENIED);
        let mut draft = Draft { size, mark_value, statement: Statement::new(size.cells()), gates: Gates::new(rng) };
        for _ in 0..rng.random_range(PATTERNS) {
            draft.add_pattern(rng);
        }
        if rng.random_bool(CONNECTED) {
            let of_marks = rng.random_bool(MARKS_CONNECTED);
            let literals = (0..size.cells()).map(|cell| draft.mark(cell).is(of_marks)).collect();
            draft.statement.connected(ANY_RULE, size, literals, None);
        }
        if rng.random_bool(WITH_NEIGHBOURS) {
            draft.bound_neighbours(one_of(&NEIGHBOURS, rng));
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

    fn bound_neighbours(&mut self, neighbours: RangeInclusive<usize>) {
        for cell in 0..self.size.cells() {
            let own = self.mark(cell);
            let others: Vec<Literal> = self.size.sides(cell).map(|other| self.mark(other)).collect();
            let pairs: Vec<Literal> =
                others.into_iter().map(|other| self.gates.all(&[own, other], &mut self.statement)).collect();
            // A cell with no mark makes up for the neighbours that it need not have.
            let excuses: Vec<Literal> =
                (0..*neighbours.start()).map(|copy| self.gates.copy(!own, copy, &mut self.statement)).collect();
            self.statement.between(ANY_RULE, neighbours.clone(), pairs.into_iter().chain(excuses));
        }
    }

    /// `None` if its rules have no solution that is soon found, or its clues do not pin that down.
    fn with_clues(mut self, rng: &mut Rng) -> Option<(Statement, Vec<bool>)> {
        let density = rng.random_range(DENSITY);
        let solution =
            self.statement.random_answer(NODES, rng, |_, rng| rng.random_bool(density) == self.mark_value)?;
        let mut truth = [&[true], &solution[..]].concat();
        let kinds: Vec<ClueKind> = (0..rng.random_range(CLUE_KINDS)).map(|_| ClueKind::random(rng)).collect();
        let grade = one_of(&[Grade::Medium, Grade::Hard], rng);
        let mut open: Vec<usize> = (0..solution.len()).collect();
        for _ in 0..MOST_ROUNDS {
            self.gates.complete(&mut truth);
            let mut solver = Solver::new(&self.statement);
            // What an earlier round has deduced need not be found again.
            for cell in (0..solution.len()).filter(|cell| open.binary_search(cell).is_err()) {
                solver.assume(Literal::answer(cell).is(solution[cell]));
            }
            solver.deduce(&truth, grade, LENGTHS);
            open = solver.open_answers().map(|variable| variable - 1).collect();
            drop(solver);
            if open.is_empty() {
                return Some((self.statement, truth.split_off(1)));
            }
            for &cell in open.choose_multiple(rng, open.len().div_ceil(OPEN_A_CLUE)) {
                self.add_clue(kinds.choose(rng)?, cell, &mut truth, rng);
            }
        }
        None
    }
}

fn one_of<T: Clone>(choices: &[T], rng: &mut Rng) -> T {
    choices.choose(rng).expect("there are choices").clone()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Stream, seeded};

    #[test]
    fn a_random_puzzles_board_has_just_its_own_solution_and_some_begin_with_a_refutation() {
        let (mut connected, mut with_helpers, mut without_a_start) = (0, 0, 0);
        for seed in 0..60 {
            let (statement, solution) = Statement::random_puzzle(&mut seeded(seed, Stream::Sample, 0));
            let found = statement.solve(2, 100_000);
            assert!(found.is_unique() && statement.holds_for(&solution));
            assert_eq!(found.first.as_deref(), Some(&solution[..statement.answers]));
            with_helpers += usize::from(solution.len() > statement.answers);
            connected += statement.connections.len();
            without_a_start += usize::from(statement.settle().unwrap().0.iter().all(Option::is_none));
        }
        assert!(connected >= 10 && with_helpers >= 20, "{connected} {with_helpers}");
        assert!(without_a_start >= 5, "{without_a_start}");
    }
}
