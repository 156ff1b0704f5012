//! Taking away, one after another, each clue that the answer does not need.
//!
//! A clue is tried beside the earlier ones that stay, and all the later ones. Halving the list again and again lets
//! neighbouring trials share what follows from those.

use super::dense::{Dense, Tables};
use super::solver::{Mark, Solver};
use super::statement::Count;
use super::{Clue, Statement, Trial};
use crate::Grade;
use fearless_simd::{Level, Simd, dispatch};
use std::ops::Range;

/// The dense solver gives up on a board after so many guesses.
const DENSE_NODES: u64 = 4000;

impl Statement {
    /// Those of `clues` that must stay. With them all, `answer` must pass the trial.
    pub(crate) fn thin(&self, answer: &[bool], clues: &[Clue], trial: Trial) -> Vec<Clue> {
        let turns = Turns::new(self, clues);
        let kept = turns.thin_densely(answer, trial).unwrap_or_else(|| turns.thin_by_learning(answer, trial));
        kept.into_iter().map(|turn| clues[turn]).collect()
    }
}

/// A statement's counts, by the turn of their clue. After the last turn come those that always stay.
pub(super) struct Turns<'a> {
    statement: &'a Statement,
    clues: usize,
    /// Stretches of counts with one clue, in the order of their turns.
    stretches: Vec<(usize, &'a [Count])>,
}

impl<'a> Turns<'a> {
    pub fn new(statement: &'a Statement, clues: &[Clue]) -> Turns<'a> {
        let mut turns: Vec<(Clue, usize)> = clues.iter().copied().zip(0..).collect();
        turns.sort_unstable();
        let turn_of = |clue: Clue| turns.binary_search_by_key(&clue, |turn| turn.0).ok().map(|at| turns[at].1);
        let alike = statement.counts.chunk_by(|one, other| one.rule.clue == other.rule.clue);
        let mut stretches: Vec<(usize, &[Count])> =
            alike.map(|counts| (counts[0].rule.clue.and_then(turn_of).unwrap_or(clues.len()), counts)).collect();
        stretches.sort_by_key(|&(turn, _)| turn);
        Turns { statement, clues: clues.len(), stretches }
    }

    fn counts(&self, turns: Range<usize>) -> impl Iterator<Item = &'a Count> {
        let [start, end] = [turns.start, turns.end].map(|first| self.stretches.partition_point(|&(at, _)| at < first));
        self.stretches[start..end].iter().flat_map(|&(_, counts)| counts)
    }

    /// Any other solution breaks the clue that was taken away, and so differs in one of these variables.
    fn variables(&self, turn: usize) -> Vec<usize> {
        let literals = self.counts(turn..turn + 1).flat_map(|count| self.statement.literals_of(count));
        let mut is_listed = vec![false; self.statement.variables];
        let variables = literals.map(|literal| literal.variable());
        variables.filter(|&variable| !std::mem::replace(&mut is_listed[variable], true)).collect()
    }

    /// `None` if that solver does not suit the statement or the trial, or gives up.
    pub fn thin_densely(&self, answer: &[bool], trial: Trial) -> Option<Vec<usize>> {
        fn thin<S: Simd>(simd: S, turns: &Turns, answer: &[bool], is_capped: bool) -> Option<Vec<usize>> {
            let groups = (0..=turns.clues).map(|turn| turns.counts(turn..turn + 1));
            let (tables, starts) = Tables::new(simd, turns.statement, groups)?;
            let dense = Dense::new(simd, tables, answer)?;
            Densely { turns, dense, starts, is_capped, nodes_left: DENSE_NODES }.thin(turns.clues)
        }
        if trial.cap.is_some_and(|cap| cap > Grade::Easy) {
            return None;
        }
        dispatch!(Level::new(), simd => thin(simd, self, answer, trial.cap.is_some()))
    }

    pub fn thin_by_learning(&self, answer: &[bool], trial: Trial) -> Vec<usize> {
        let truth = [vec![true], self.statement.complete(answer).expect("the answer is a solution")].concat();
        let solver = Solver::without_counts(self.statement);
        let mut learning = Learning { turns: self, solver, marks: Vec::new(), truth, trial };
        learning.thin(self.clues).expect("it never gives up")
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

    /// The turns of the clues that stay.
    fn thin(&mut self, clues: usize) -> Option<Vec<usize>> {
        let mut kept = Vec::with_capacity(clues);
        self.add(clues..clues + 1);
        self.try_each(0..clues, &mut kept)?;
        Some(kept)
    }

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
    truth: Vec<bool>,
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
        if let Some(cap) = self.trial.cap {
            return Some(!self.solver.deduce(&self.truth, cap, self.trial.lengths));
        }
        let mut variables = self.turns.variables(turn);
        variables.retain(|&variable| self.solver.is_undecided(variable));
        let rival = self.solver.rival(&self.truth, &variables, self.trial.nodes);
        Some(rival.count > 0 || !rival.proved)
    }
}

struct Densely<'a, S: Simd> {
    turns: &'a Turns<'a>,
    dense: Dense<S>,
    /// Each turn's first limit.
    starts: Vec<usize>,
    /// Whether the direct rules must be enough.
    is_capped: bool,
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
        if self.is_capped {
            return Some(true);
        }
        // A digit or a mark that stays in its place decides more than one that stays away.
        let mut variables = self.turns.variables(turn);
        variables.sort_by_key(|&variable| !self.dense.as_in_truth(variable).value());
        self.dense.has_rival(&variables, &mut self.nodes_left)
    }
}
