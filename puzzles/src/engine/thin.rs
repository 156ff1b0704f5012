//! Taking away, one after another, each clue that the answer does not need.
//!
//! A clue is tried beside the earlier ones that stay, and all the later ones. Halving the list again and again lets
//! neighbouring trials share what follows from those.
//!
//! On a small board, a search for a second solution is far quicker than a grade's refutations. So the clues go as if any
//! grade would do. If that ends too hard, they come back, the last first, up to the one that had to stay.

use super::solver::{Mark, Solver};
use super::statement::Count;
use super::{Clue, Statement, Trial};
use crate::{Difficulty, Grade};
use std::ops::Range;

/// Under a cap, a clue goes if so many guesses find no second solution. The grade has the last word.
const HASTY_NODES: u64 = 300;

impl Statement {
    /// Whether there may be another answer without this clue. With it, `answer` must pass the trial.
    pub(crate) fn needs(&self, answer: &[bool], clue: Clue, trial: Trial) -> bool {
        let (turns, mut kept) = (Turns::new(self, &[clue]), Vec::new());
        Learning::new(&turns, answer, trial).try_each(0..1, &mut kept);
        !kept.is_empty()
    }

    /// Finds those of `clues` that must stay. With them all, `answer` must pass the trial.
    /// A puzzle's `own` thinner, if it has one, takes the place of the engine's solver.
    pub(crate) fn thin(&self, answer: &[bool], clues: &[Clue], trial: Trial, own: Option<&mut dyn Thinner>) -> Thinned {
        let turns = Turns::new(self, clues);
        match own {
            Some(own) => turns.thin(own, answer, trial),
            None => turns.thin(&mut Learning::new(&turns, answer, trial), answer, trial),
        }
    }
}

/// The turns of the clues that stay, and the difficulty with them if the trial grades.
type Thinned = (Vec<usize>, Option<Difficulty>);

/// A statement's counts, by the turn of their clue. After the last turn come those that always stay.
struct Turns<'a> {
    statement: &'a Statement,
    clues: usize,
    /// Stretches of counts with one clue, in the order of their turns, and each turn's first.
    stretches: Vec<&'a [Count]>,
    starts: Vec<usize>,
}

impl<'a> Turns<'a> {
    fn new(statement: &'a Statement, clues: &[Clue]) -> Turns<'a> {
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

    /// The thinner has the counts that always stay.
    fn thin(&self, thinner: &mut dyn Thinner, answer: &[bool], trial: Trial) -> Thinned {
        let (mut kept, mut first_untried) = (Vec::with_capacity(self.clues), 0);
        loop {
            thinner.solves();
            thinner.mark();
            kept.iter().for_each(|&turn| thinner.add(turn..turn + 1));
            thinner.try_each(first_untried..self.clues, &mut kept);
            if !trial.grades && trial.cap == trial.cap_while_thinning() {
                return (kept, None);
            }

            let mut solver = self.solver_with(&kept);
            let waves = solver.settle().expect("a board with a solution has no contradiction");
            let cap = trial.cap.filter(|_| first_untried < self.clues).unwrap_or(Grade::Expert);
            if let Some(difficulty) = solver.grade_within(answer, trial.lengths, waves, cap) {
                return (kept, Some(difficulty));
            }
            let mut gone = (first_untried..self.clues).rev().filter(|turn| kept.binary_search(turn).is_err());
            let needed = gone.find(|&turn| {
                let before = solver.mark();
                self.counts(turn..turn + 1).for_each(|count| solver.add(count));
                solver.settle();
                let truth = solver.has_learnt_since(before).then(|| solver.known_truth(answer));
                truth.is_some_and(|truth| solver.deduce(&truth, cap, trial.lengths))
            });
            // Refutations with a connection may depend on their order. So there may be none, and then all these stay.
            let staying = needed.map_or(first_untried..self.clues, |turn| turn..turn + 1);
            kept.retain(|&turn| turn < staying.start);
            first_untried = staying.end;
            kept.extend(staying);
            thinner.rewind();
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

/// The engine's solver or a puzzle's own, as thinning uses it. A clue is known by its *turn*: its place in their list.
pub(crate) trait Thinner {
    /// Adds the counts of these turns.
    fn add(&mut self, turns: Range<usize>);
    /// Applies the direct rules, and tells whether they decide the answer.
    fn solves(&mut self) -> bool;
    fn mark(&mut self);
    /// Goes back to the latest mark, and forgets it.
    fn rewind(&mut self);
    /// Of a clue that is the only one missing.
    fn is_needed(&mut self, turn: usize) -> bool;

    /// The solver has all the other clues that are still there. It may be left with more.
    fn try_each(&mut self, turns: Range<usize>, kept: &mut Vec<usize>) {
        if self.solves() || turns.is_empty() {
            return;
        }
        if turns.len() == 1 {
            kept.extend(self.is_needed(turns.start).then_some(turns.start));
            return;
        }
        let (middle, kept_before) = (turns.start.midpoint(turns.end), kept.len());
        self.mark();
        self.add(middle..turns.end);
        self.try_each(turns.start..middle, kept);
        self.rewind();
        kept[kept_before..].iter().for_each(|&turn| self.add(turn..turn + 1));
        self.try_each(middle..turns.end, kept);
    }
}

struct Learning<'a> {
    turns: &'a Turns<'a>,
    solver: Solver<'a>,
    marks: Vec<Mark>,
    truth: Vec<bool>,
    trial: Trial,
}

impl<'a> Learning<'a> {
    /// With the counts that always stay.
    fn new(turns: &'a Turns<'a>, answer: &[bool], trial: Trial) -> Learning<'a> {
        let truth = [vec![true], turns.statement.complete(answer).expect("the answer is a solution")].concat();
        Learning { turns, solver: turns.solver_with(&[]), marks: Vec::new(), truth, trial }
    }
}

impl Thinner for Learning<'_> {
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
    fn is_needed(&mut self, turn: usize) -> bool {
        if let Some(cap) = self.trial.cap_while_thinning() {
            return !self.solver.deduce(&self.truth, cap, self.trial.lengths);
        }
        let mut variables = self.turns.variables(turn);
        variables.retain(|&variable| self.solver.is_undecided(variable));
        let nodes = if self.trial.cap.is_some() { HASTY_NODES } else { self.trial.nodes };
        let rival = self.solver.rival(&self.truth, &variables, nodes);
        rival.count > 0 || (!rival.proved && self.trial.cap.is_none())
    }
}
