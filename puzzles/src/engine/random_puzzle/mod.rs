//! Boards of random puzzles, which show the generalist rules that work together in ways that no puzzle of ours has.
//!
//! Unlike a random statement, a random puzzle has rules before it has a solution: patterns that hold all over the grid,
//! ways of cutting it into regions, and perhaps a connection, or a number of neighbours for each mark. Each cell then offers
//! clues and its own value. Those that refutations can do without are taken away.

mod clues;
mod gates;
mod shapes;

use super::{Clue, Literal, Rule, Statement, Trial};
use crate::grading::Lengths;
use crate::random::one_of;
use crate::{Grade, Rng, Size, View};
use clues::{ClueKind, Telling};
use gates::{Gate, Gates};
use rand::Rng as _;
use rand::seq::{IndexedRandom, SliceRandom};
use shapes::{cells_near, partition};
use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

const SIDES: RangeInclusive<usize> = 6..=10;
/// The share of puzzles in which a mark is a variable that does not hold.
const DENIED: f64 = 0.2;
/// The chance that the search for a solution first tries a mark. A connection binds only where it is narrow, so with one
/// the search leans against its cells.
const DENSITY: Range<f64> = 0.2..0.8;
const DENSITY_OF_A_CONNECTION: Range<f64> = 0.1..0.6;
const NODES: u64 = 300;

const PATTERNS: RangeInclusive<usize> = 0..=2;
/// A pattern lies within a square of this side.
const PATTERN_SIDE: usize = 3;
const PATTERN_CELLS: [usize; 6] = [2, 2, 2, 3, 4, 4];
/// The share of the longer patterns that forbid one way of marking their cells. The others limit the marks.
const FORBIDDING: f64 = 0.4;

/// The cells that are connected: the marks (true), the rest, both or neither.
const CONNECTIONS: [(&[bool], u32); 4] = [(&[], 50), (&[false], 30), (&[true], 10), (&[false, true], 10)];

/// The share of puzzles that bound how many of a mark's neighbours are marked, and some such bounds.
const WITH_NEIGHBOURS: f64 = 0.2;
const NEIGHBOURS: [RangeInclusive<usize>; 5] = [1..=1, 2..=2, 1..=2, 0..=1, 0..=2];

/// The ways in which a grid is cut into regions, which all have the same number of marks.
const PARTITIONS: [usize; 8] = [0, 0, 0, 0, 1, 1, 2, 3];
const MARKS_A_REGION: [usize; 5] = [1, 1, 1, 2, 3];
const REGION_CELLS_A_MARK: RangeInclusive<usize> = 4..=10;

const CLUE_KINDS: [usize; 6] = [0, 1, 1, 1, 2, 2];
/// A board is given up if it needs more than this share of its cells given, since its rules then say little.
const MOST_GIVEN: f64 = 0.35;
const LENGTHS: Lengths = Lengths { medium: 3, hard: 6 };

/// A puzzle in the making.
#[derive(Clone)]
struct Draft {
    size: Size,
    /// The value that a marked cell's variable has.
    mark_value: bool,
    /// The chance that the search for a solution first tries a mark.
    density: f64,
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
        let (statement, gates) = (Statement::new(size.cells()), Gates::new(rng));
        let mut draft = Draft { size, mark_value, density: rng.random_range(DENSITY), statement, gates };
        for _ in 0..rng.random_range(PATTERNS) {
            draft.add_pattern(rng);
        }
        let (connections, _) = CONNECTIONS.choose_weighted(rng, |&(_, weight)| weight).expect("there are weights");
        draft.connect(connections, rng);
        if rng.random_bool(WITH_NEIGHBOURS) {
            draft.bound_neighbours(one_of(&NEIGHBOURS, rng));
        }
        let marks = one_of(&MARKS_A_REGION, rng);
        let regions = size.cells() / (marks * rng.random_range(REGION_CELLS_A_MARK));
        for _ in 0..one_of(&PARTITIONS, rng) {
            for region in partition(size, regions.max(2), rng) {
                let counted: Vec<Gate> = region.iter().map(|&cell| Gate::of(draft.mark(cell))).collect();
                draft.count(Rule::UNNAMED, marks..=marks, &counted);
            }
        }
        draft
    }

    fn mark(&self, cell: usize) -> Literal {
        Literal::answer(cell).is(self.mark_value)
    }

    fn connect(&mut self, connections: &[bool], rng: &mut Rng) {
        for &of_marks in connections {
            let literals = (0..self.size.cells()).map(|cell| self.mark(cell).is(of_marks)).collect();
            self.statement.connected(Rule::UNNAMED, self.size, literals, None);
        }
        if let [of_marks] = *connections {
            let density = rng.random_range(DENSITY_OF_A_CONNECTION);
            self.density = if of_marks { density } else { 1.0 - density };
        }
    }

    /// One small shape, turned and mirrored every way, bounds the marks wherever it fits.
    fn add_pattern(&mut self, rng: &mut Rng) {
        let window = Size::square(PATTERN_SIDE);
        let length = one_of(&PATTERN_CELLS, rng);
        let shape = cells_near(window, rng.random_range(0..window.cells()), length, rng);
        let forbids = length > 2 && rng.random_bool(FORBIDDING);
        let most = if forbids { length - 1 } else { one_of(&[1, length - 1], rng) };
        let counts_marks: Vec<bool> = shape.iter().map(|_| !forbids || rng.random()).collect();
        let mut copies = BTreeSet::new();
        for view in View::ALL {
            let turned = shape.iter().map(|&cell| view.cell(window, (cell / PATTERN_SIDE, cell % PATTERN_SIDE)));
            let places: Vec<(isize, isize)> =
                turned.map(|cell| ((cell / PATTERN_SIDE) as isize, (cell % PATTERN_SIDE) as isize)).collect();
            let (first_row, first_col) = places[0];
            for start in 0..self.size.cells() {
                let cells = places.iter().map(|(row, col)| self.size.step(start, (row - first_row, col - first_col)));
                let copy = cells.zip(&counts_marks).map(|(cell, &value)| Some(self.mark(cell?).is(value)));
                copies.extend(copy.collect::<Option<BTreeSet<Literal>>>());
            }
        }
        for copy in copies {
            self.statement.at_most(Rule::UNNAMED, most, copy);
        }
    }

    fn count(&mut self, rule: Rule, range: RangeInclusive<usize>, counted: &[Gate]) {
        let literals: Vec<Literal> = counted.iter().map(|gate| self.gates.output(gate, &mut self.statement)).collect();
        self.statement.between(rule, range, literals);
    }

    fn bound_neighbours(&mut self, neighbours: RangeInclusive<usize>) {
        for cell in 0..self.size.cells() {
            let own = self.mark(cell);
            let pairs = self.size.sides(cell).map(|other| Gate::All(vec![own, self.mark(other)]));
            // A cell with no mark makes up for the neighbours that it need not have.
            let excuses = (0..*neighbours.start()).map(|copy| Gate::Copy(!own, copy));
            self.count(Rule::UNNAMED, neighbours.clone(), &pairs.chain(excuses).collect::<Vec<_>>());
        }
    }

    /// The rules with these clues, which are numbered in their order.
    fn stated<'a>(&self, clues: impl IntoIterator<Item = &'a Telling>) -> Statement {
        let mut board = self.clone();
        for (number, Telling { counted, range, own }) in clues.into_iter().enumerate() {
            let rule = Rule::UNNAMED.of(Clue::cell(number));
            board.count(rule, range.clone(), counted);
            board.statement.holds(rule, own.unwrap_or(Literal::TRUE));
        }
        board.statement
    }

    /// `None` if its rules have no solution that is soon found, if too many cells must be given, or if the board is so
    /// easy that unit propagation solves it.
    fn with_clues(self, rng: &mut Rng) -> Option<(Statement, Vec<bool>)> {
        let first_try = |_, rng: &mut Rng| rng.random_bool(self.density) == self.mark_value;
        let solution = self.statement.random_answer(NODES, rng, first_try)?;
        let kinds: Vec<ClueKind> = (0..one_of(&CLUE_KINDS, rng)).map(|_| ClueKind::random(rng)).collect();
        let cells = self.size.cells();
        // The givens come first, and so are the first to go.
        let mut offered: Vec<Telling> = (0..cells).map(|cell| Telling::given(cell, &solution)).collect();
        offered.extend((0..cells).filter_map(|cell| self.clue(kinds.choose(rng)?, cell, &solution, rng)));
        offered[..cells].shuffle(rng);
        offered[cells..].shuffle(rng);

        let cap = Some(one_of(&[Grade::Medium, Grade::Hard], rng));
        let trial = Trial { cap, lengths: LENGTHS, nodes: NODES, grades: false, is_small: false };
        let numbers: Vec<Clue> = (0..offered.len()).map(Clue::cell).collect();
        let (kept, _) = self.stated(&offered).thin(&solution, &numbers, trial, None);
        let givens = kept.iter().filter(|&&number| number < cells).count();
        if givens as f64 > MOST_GIVEN * cells as f64 {
            return None;
        }
        let board = self.stated(kept.iter().map(|&number| &offered[number]));
        let (by_units, _) = board.propagate_units()?;
        let values = board.complete(&solution)?;
        by_units.contains(&None).then_some((board, values))
    }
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
