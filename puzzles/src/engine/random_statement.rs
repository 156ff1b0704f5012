//! Statements of no puzzle, which show the generalist counts of every length, bound and sign.
//!
//! The variables lie on a grid, and a count takes random ones near each other. Counts are added until deduction finds
//! the values that were drawn first, so those are the only solution.

use super::solver::Solver;
use super::{Literal, Rule, Statement};
use crate::grading::Lengths;
use crate::random::one_of;
use crate::{Grade, Rng, Size};
use rand::Rng as _;
use rand::seq::{IndexedRandom, SliceRandom};
use std::ops::{Range, RangeInclusive};

const SIDES: RangeInclusive<usize> = 7..=12;
/// The share of the variables that hold.
const DENSITY: Range<f64> = 0.12..0.5;
/// The most literals in the counts of one statement.
const LONGEST: [usize; 7] = [4, 6, 8, 9, 12, 16, 24];
/// The shares of a statement's counts that are bounded on one side, and of its variables that are counted denied.
const ONE_SIDED: [f64; 4] = [0.0, 0.0, 0.3, 0.8];
const DENIED: [f64; 4] = [0.0, 0.0, 0.5, 1.0];
/// The share of statements in which a variable is not counted with the same sign everywhere.
const MIXED_SIGNS: f64 = 0.25;
/// The share of counts that decide something at once. The others wait for later deductions.
const TIGHT: Range<f64> = 0.1..0.4;
/// The most open variables that such a count decides.
const MOST_DECIDED: usize = 4;
/// A round adds a count for so many open variables.
const OPEN_A_COUNT: usize = 20;
/// The share of statements that may need short refutations.
const REFUTING: f64 = 0.6;
const LENGTHS: Lengths = Lengths { medium: 2, hard: 2 };

/// What the counts of one statement have in common.
struct Maker {
    size: Size,
    /// For each cell, the literal that counts take, and whether it holds.
    literals: Vec<Literal>,
    holds: Vec<bool>,
    longest: usize,
    one_sided: f64,
    has_mixed_signs: bool,
}

impl Statement {
    /// A random statement, and its one solution.
    pub fn random(rng: &mut Rng) -> (Statement, Vec<bool>) {
        let maker = Maker::new(rng);
        let (tight, may_refute) = (rng.random_range(TIGHT), rng.random_bool(REFUTING));
        let values = maker.literals.iter().zip(&maker.holds).map(|(literal, &holds)| literal.value() == holds);
        let truth: Vec<bool> = [true].into_iter().chain(values).collect();
        let mut statement = Statement::new(maker.size.cells());
        loop {
            let mut solver = Solver::new(&statement);
            solver.settle().expect("the drawn values are a solution");
            if may_refute {
                solver.deduce(&truth, Grade::Medium, LENGTHS);
            }
            let open: Vec<usize> = solver.open_answers().map(|variable| variable - 1).collect();
            drop(solver);
            if open.is_empty() {
                return (statement, truth[1..].to_vec());
            }
            for &cell in open.choose_multiple(rng, open.len().div_ceil(OPEN_A_COUNT)) {
                let open = rng.random_bool(tight).then_some(&open[..]);
                maker.add_count(&mut statement, cell, open, rng);
            }
        }
    }
}

impl Maker {
    fn new(rng: &mut Rng) -> Maker {
        let size = Size { rows: rng.random_range(SIDES), cols: rng.random_range(SIDES) };
        let (density, denied) = (rng.random_range(DENSITY), one_of(&DENIED, rng));
        Maker {
            size,
            literals: (0..size.cells()).map(|cell| Literal::answer(cell).is(!rng.random_bool(denied))).collect(),
            holds: (0..size.cells()).map(|_| rng.random_bool(density)).collect(),
            longest: one_of(&LONGEST, rng),
            one_sided: one_of(&ONE_SIDED, rng),
            has_mixed_signs: rng.random_bool(MIXED_SIGNS),
        }
    }

    /// Adds a count that has this cell. If it is told the `open` cells, those that it takes all have the same value,
    /// and so follow from it.
    fn add_count(&self, statement: &mut Statement, cell: usize, open: Option<&[usize]>, rng: &mut Rng) {
        let length = rng.random_range(self.longest / 2..=self.longest);
        let mut near: Vec<usize> = (0..self.size.cells()).collect();
        near.shuffle(rng);
        near.sort_by_key(|&other| self.size.distance(cell, other));
        near.truncate(length + length / 2);
        near[1..].shuffle(rng);

        let (mut undecided, mut members) = (rng.random_range(1..=MOST_DECIDED), Vec::new());
        for other in near {
            let is_turned = self.has_mixed_signs && other != cell && rng.random();
            let holds = self.holds[other] != is_turned;
            if open.is_some_and(|open| open.binary_search(&other).is_ok()) {
                if undecided == 0 || holds != self.holds[cell] {
                    continue;
                }
                undecided -= 1;
            }
            members.push((self.literals[other].is(!is_turned), holds));
        }
        members.truncate(length);
        let holding = members.iter().filter(|(_, holds)| *holds).count();
        let range = match (rng.random_bool(self.one_sided), self.holds[cell]) {
            (false, _) => holding..=holding,
            (true, false) => 0..=holding,
            (true, true) => holding..=members.len(),
        };
        statement.between(Rule::UNNAMED, range, members.into_iter().map(|(literal, _)| literal));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Stream, seeded};

    #[test]
    fn a_random_statement_has_just_its_own_solution_and_together_they_have_every_kind_of_count() {
        let mut kinds = std::collections::BTreeSet::new();
        for seed in 0..40 {
            let (statement, solution) = Statement::random(&mut seeded(seed, Stream::Sample, 0));
            let found = statement.solve(2, 100_000);
            assert!(found.is_unique() && statement.holds_for(&solution));
            assert_eq!(found.first, Some(solution));
            kinds.extend(statement.bare_graph().graph.groups);
        }
        assert!(kinds.into_iter().eq(0..8));
    }
}
