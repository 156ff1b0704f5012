//! Taking away, one after another, each clue that the answer does not need.
//!
//! A clue is tried beside the earlier ones that stay, and all the later ones. Halving the list again and again lets
//! neighbouring trials share what follows from those.
//!
//! On a small board, a search for a second solution is far quicker than a grade's refutations. So the clues go as if any
//! grade would do. If that ends too hard, they come back, the last first, up to the one that had to stay.

use super::dense::{Dense, Tables};
use super::solver::{Mark, Solver};
use super::statement::Count;
use super::{Clue, Statement, Trial};
use crate::{Difficulty, Grade};
use fearless_simd::{Level, Simd, dispatch};
use std::ops::Range;

/// The dense solver gives up on a board after so many guesses.
const DENSE_NODES: u64 = 4000;
/// Under a cap, a clue goes if so many guesses find no second solution. The grade has the last word.
const HASTY_NODES: u64 = 300;

impl Statement {
    /// Those of `clues` that must stay, and the difficulty with them if the trial grades. With them all, `answer` must pass it.
    pub(crate) fn thin(&self, answer: &[bool], clues: &[Clue], trial: Trial) -> (Vec<Clue>, Option<Difficulty>) {
        let turns = Turns::new(self, clues);
        let (kept, difficulty) =
            turns.thin_densely(answer, trial).unwrap_or_else(|| turns.thin_by_learning(answer, trial));
        (kept.into_iter().map(|turn| clues[turn]).collect(), difficulty)
    }
}

/// The turns of the clues that stay, and the difficulty with them.
type Thinned = (Vec<usize>, Option<Difficulty>);

/// A statement's counts, by the turn of their clue. After the last turn come those that always stay.
pub(super) struct Turns<'a> {
    statement: &'a Statement,
    clues: usize,
    /// Stretches of counts with one clue, in the order of their turns, and each turn's first.
    stretches: Vec<&'a [Count]>,
    starts: Vec<usize>,
}

impl<'a> Turns<'a> {
    pub fn new(statement: &'a Statement, clues: &[Clue]) -> Turns<'a> {
        let mut turns = vec![clues.len(); clues.iter().map(|clue| clue.index() + 1).max().unwrap_or(0)];
        clues.iter().enumerate().for_each(|(turn, clue)| turns[clue.index()] = turn);
        let turn_of = |counts: &[Count]| {
            counts[0].rule.clue.and_then(|clue| turns.get(clue.index()).copied()).unwrap_or(clues.len())
        };
        let alike: Vec<&[Count]> = statement.counts.chunk_by(|one, other| one.rule.clue == other.rule.clue).collect();

        // A counting sort. Each turn's end moves down to its start.
        let mut starts = vec![0; clues.len() + 2];
        alike.iter().for_each(|counts| starts[turn_of(counts)] += 1);
        (1..starts.len()).for_each(|turn| starts[turn] += starts[turn - 1]);
        let mut stretches = alike.clone();
        for &counts in alike.iter().rev() {
            starts[turn_of(counts)] -= 1;
            stretches[starts[turn_of(counts)]] = counts;
        }
        Turns { statement, clues: clues.len(), stretches, starts }
    }

    fn counts(&self, turns: Range<usize>) -> impl Iterator<Item = &'a Count> {
        self.stretches[self.starts[turns.start]..self.starts[turns.end]].iter().copied().flatten()
    }

    /// Any other solution breaks the clue that was taken away, and so differs in one of these variables.
    fn variables(&self, turn: usize) -> Vec<usize> {
        let literals = self.counts(turn..turn + 1).flat_map(|count| self.statement.literals_of(count));
        let mut is_listed = vec![false; self.statement.variables];
        let variables = literals.map(|literal| literal.variable());
        variables.filter(|&variable| !std::mem::replace(&mut is_listed[variable], true)).collect()
    }

    /// `None` if that solver does not suit the statement or the trial, or gives up.
    pub fn thin_densely(&self, answer: &[bool], trial: Trial) -> Option<Thinned> {
        fn thin<S: Simd>(simd: S, turns: &Turns, answer: &[bool], trial: Trial) -> Option<Thinned> {
            let groups = (0..=turns.clues).map(|turn| turns.counts(turn..turn + 1));
            let (tables, starts) = Tables::new(simd, turns.statement, groups)?;
            let dense = Dense::new(simd, tables, answer)?;
            let truth = dense.truth();
            turns.thin(&mut Densely { turns, dense, starts, cap: trial.cap, nodes_left: DENSE_NODES }, &truth, trial)
        }
        if trial.cap_while_thinning().is_some_and(|cap| cap > Grade::Easy) {
            return None;
        }
        dispatch!(Level::new(), simd => thin(simd, self, answer, trial))
    }

    pub fn thin_by_learning(&self, answer: &[bool], trial: Trial) -> Thinned {
        let truth = [vec![true], self.statement.complete(answer).expect("the answer is a solution")].concat();
        let solver = Solver::without_counts(self.statement);
        let mut learning = Learning { turns: self, solver, marks: Vec::new(), truth: &truth, trial };
        self.thin(&mut learning, &truth, trial).expect("it never gives up")
    }

    fn thin(&self, thinning: &mut impl Thinning, truth: &[bool], trial: Trial) -> Option<Thinned> {
        let (mut kept, mut first_untried) = (Vec::with_capacity(self.clues), 0);
        thinning.add(self.clues..self.clues + 1);
        loop {
            thinning.solves();
            thinning.mark();
            kept.iter().for_each(|&turn| thinning.add(turn..turn + 1));
            thinning.try_each(first_untried..self.clues, &mut kept)?;
            if !trial.grades && trial.cap == trial.cap_while_thinning() {
                return Some((kept, None));
            }

            let mut solver = self.solver_with(&kept);
            let waves = solver.settle().expect("a board with a solution has no contradiction");
            let cap = trial.cap.filter(|_| first_untried < self.clues).unwrap_or(Grade::Expert);
            if let Some(difficulty) = solver.grade_within(truth, trial.lengths, waves, cap) {
                return Some((kept, Some(difficulty)));
            }
            let mut gone = (first_untried..self.clues).rev().filter(|turn| kept.binary_search(turn).is_err());
            let needed = gone.find(|&turn| {
                let before = solver.mark();
                self.counts(turn..turn + 1).for_each(|count| solver.add(count));
                solver.settle();
                solver.mark() != before && solver.deduce(truth, cap, trial.lengths)
            });
            // Refutations with a connection may depend on their order. So there may be none, and then all these stay.
            let staying = needed.map_or(first_untried..self.clues, |turn| turn..turn + 1);
            kept.retain(|&turn| turn < staying.start);
            first_untried = staying.end;
            kept.extend(staying);
            thinning.rewind();
        }
    }

    fn solver_with(&self, kept: &[usize]) -> Solver<'a> {
        let mut solver = Solver::without_counts(self.statement);
        for &turn in kept.iter().chain([&self.clues]) {
            self.stretches[self.starts[turn]..self.starts[turn + 1]]
                .iter()
                .for_each(|counts| solver.add_at_first(counts));
        }
        solver
    }
}

/// A solver, as thinning uses it.
trait Thinning {
    /// Adds the counts of these turns.
    fn add(&mut self, turns: Range<usize>);
    /// Applies the direct rules, and tells whether they decide the answer.
    fn solves(&mut self) -> bool;
    fn mark(&mut self);
    /// Goes back to the latest mark, and forgets it.
    fn rewind(&mut self);
    /// Of a clue that is the only one missing. `None` if it gives up.
    fn is_needed(&mut self, turn: usize) -> Option<bool>;

    /// The solver has all the other clues that are still there. It may be left with more.
    fn try_each(&mut self, turns: Range<usize>, kept: &mut Vec<usize>) -> Option<()> {
        if self.solves() || turns.is_empty() {
            return Some(());
        }
        if turns.len() == 1 {
            kept.extend(self.is_needed(turns.start)?.then_some(turns.start));
            return Some(());
        }
        let (middle, kept_before) = (turns.start.midpoint(turns.end), kept.len());
        self.mark();
        self.add(middle..turns.end);
        self.try_each(turns.start..middle, kept)?;
        self.rewind();
        kept[kept_before..].iter().for_each(|&turn| self.add(turn..turn + 1));
        self.try_each(middle..turns.end, kept)
    }
}

struct Learning<'a> {
    turns: &'a Turns<'a>,
    solver: Solver<'a>,
    marks: Vec<Mark>,
    truth: &'a [bool],
    trial: Trial,
}

impl Thinning for Learning<'_> {
    fn add(&mut self, turns: Range<usize>) {
        self.turns.counts(turns).for_each(|count| self.solver.add(count));
    }

    fn solves(&mut self) -> bool {
        self.solver.settle().expect("a board with a solution has no contradiction");
        self.solver.is_solved()
    }

    fn mark(&mut self) {
        self.marks.push(self.solver.mark());
    }

    fn rewind(&mut self) {
        self.solver.rewind(self.marks.pop().expect("it was marked"));
    }

    /// A clue stays if the search runs out, too.
    fn is_needed(&mut self, turn: usize) -> Option<bool> {
        if let Some(cap) = self.trial.cap_while_thinning() {
            return Some(!self.solver.deduce(self.truth, cap, self.trial.lengths));
        }
        let mut variables = self.turns.variables(turn);
        variables.retain(|&variable| self.solver.is_undecided(variable));
        let nodes = if self.trial.cap.is_some() { HASTY_NODES } else { self.trial.nodes };
        let rival = self.solver.rival(self.truth, &variables, nodes);
        Some(rival.count > 0 || (!rival.proved && self.trial.cap.is_none()))
    }
}

struct Densely<'a, S: Simd> {
    turns: &'a Turns<'a>,
    dense: Dense<S>,
    /// Each turn's first limit.
    starts: Vec<usize>,
    cap: Option<Grade>,
    nodes_left: u64,
}

impl<S: Simd> Thinning for Densely<'_, S> {
    fn add(&mut self, turns: Range<usize>) {
        self.dense.add(self.starts[turns.start]..self.starts[turns.end]);
    }

    fn solves(&mut self) -> bool {
        assert!(self.dense.settle(), "a board with a solution has no contradiction");
        self.dense.is_solved()
    }

    fn mark(&mut self) {
        self.dense.mark();
    }

    fn rewind(&mut self) {
        self.dense.rewind();
    }

    fn is_needed(&mut self, turn: usize) -> Option<bool> {
        if self.cap == Some(Grade::Easy) {
            return Some(true);
        }
        // A digit or a mark that stays in its place decides more than one that stays away.
        let mut variables = self.turns.variables(turn);
        variables.sort_by_key(|&variable| !self.dense.as_in_truth(variable).value());
        match self.cap {
            Some(_) => Some(self.dense.has_rival(&variables, &mut { HASTY_NODES }) == Some(true)),
            None => self.dense.has_rival(&variables, &mut self.nodes_left),
        }
    }
}
