//! Taking away, one after another, each clue that the answer does not need.
//!
//! A clue is tried beside the earlier ones that stay, and all the later ones. Halving the list again and again lets
//! neighbouring trials share what follows from those.

use super::solver::Solver;
use super::statement::Count;
use super::{Clue, Statement, Trial};
use std::ops::Range;

struct Thinning<'a> {
    solver: Solver<'a>,
    /// The counts of the clues, each with its clue's turn, in that order.
    counts: Vec<(usize, &'a Count)>,
    truth: Vec<bool>,
    trial: Trial,
    /// The turns of the clues that stay.
    kept: Vec<usize>,
}

impl Statement {
    /// Those of `clues` that must stay. With them all, `answer` must pass the trial.
    pub(crate) fn thin(&self, answer: &[bool], clues: &[Clue], trial: Trial) -> Vec<Clue> {
        let truth = [vec![true], self.complete(answer).expect("the answer is a solution")].concat();
        let mut turns: Vec<(Clue, usize)> = clues.iter().copied().zip(0..).collect();
        turns.sort_unstable();
        let turn_of = |clue: Clue| turns.binary_search_by_key(&clue, |turn| turn.0).ok().map(|at| turns[at].1);

        let (mut solver, mut counts) = (Solver::without_counts(self), Vec::new());
        for alike in self.counts.chunk_by(|one, other| one.rule.clue == other.rule.clue) {
            match alike[0].rule.clue.and_then(turn_of) {
                Some(turn) => counts.extend(alike.iter().map(|count| (turn, count))),
                None => alike.iter().for_each(|count| solver.add(count)),
            }
        }
        counts.sort_by_key(|&(turn, _)| turn);
        let mut thinning = Thinning { solver, counts, truth, trial, kept: Vec::new() };
        thinning.try_each(0..clues.len());
        thinning.kept.into_iter().map(|turn| clues[turn]).collect()
    }
}

impl Thinning<'_> {
    /// The solver has all the other clues that are still there. It may be left with more.
    fn try_each(&mut self, turns: Range<usize>) {
        self.solver.settle().expect("a board with a solution has no contradiction");
        if turns.is_empty() || self.solver.is_solved() {
            return;
        }
        if turns.len() == 1 {
            if self.is_needed(turns.start) {
                self.kept.push(turns.start);
            }
            return;
        }
        let (middle, mark, kept_before) = (turns.start.midpoint(turns.end), self.solver.mark(), self.kept.len());
        self.add(middle..turns.end);
        self.try_each(turns.start..middle);
        self.solver.rewind(mark);
        for at in kept_before..self.kept.len() {
            self.add(self.kept[at]..self.kept[at] + 1);
        }
        self.try_each(middle..turns.end);
    }

    fn places(&self, turns: Range<usize>) -> Range<usize> {
        let [start, end] = [turns.start, turns.end].map(|first| self.counts.partition_point(|&(turn, _)| turn < first));
        start..end
    }

    fn add(&mut self, turns: Range<usize>) {
        let places = self.places(turns);
        self.counts[places].iter().for_each(|(_, count)| self.solver.add(count));
    }

    /// A clue stays if the search runs out, too.
    fn is_needed(&mut self, turn: usize) -> bool {
        if let Some(cap) = self.trial.cap {
            return !self.solver.deduce(&self.truth, cap, self.trial.lengths);
        }
        // Any other solution breaks this clue, and so differs in one of its variables.
        let statement = self.solver.statement;
        let literals =
            self.counts[self.places(turn..turn + 1)].iter().flat_map(|(_, count)| statement.literals_of(count));
        let mut variables: Vec<usize> = literals.map(|literal| literal.variable()).collect();
        variables.retain(|&variable| self.solver.is_undecided(variable));
        variables.sort_unstable();
        variables.dedup();
        let rival = self.solver.rival(&self.truth, &variables, self.trial.nodes);
        rival.count > 0 || !rival.proved
    }
}
