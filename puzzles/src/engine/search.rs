//! Finding solutions by guessing, and learning from each conflict what not to guess again.

use super::limits::Limit;
use super::solver::Solver;
use super::trail::Reason;
use super::{Literal, Statement};
use crate::{Rng, Solutions};
use rand::seq::SliceRandom;

/// A search starts again, with all that it has learnt, after this many conflicts times Luby's 1, 1, 2, 1, 1, 2, 4...
const RESTART_CONFLICTS: u64 = 64;
/// It forgets half of its nogoods when it has this many, and then allows so many more.
const FIRST_NOGOODS: usize = 2000;
const FURTHER_NOGOODS: usize = 300;

impl Statement {
    /// Counts the solutions up to `limit`, within a budget of guesses and conflicts. A solution is a value for each
    /// variable of the answer.
    pub fn solve(&self, limit: usize, nodes: u64) -> Solutions<Vec<bool>> {
        self.solve_into(limit, nodes, |values| Some(values[..self.answers].to_vec()))
    }

    /// The same, where `check` makes each solution, with its helpers, into a `T`, or refuses it.
    pub(crate) fn solve_into<T>(&self, limit: usize, nodes: u64, check: impl Fn(&[bool]) -> Option<T>) -> Solutions<T> {
        let mut solver = Solver::new(self);
        if solver.settle().is_none() {
            return Solutions::NONE;
        }
        // Beside a connection, "no" is the value that is more often harmless.
        let guesses: Vec<Literal> =
            solver.undecided().rev().map(|at| Literal::new(at, self.connections.is_empty())).collect();
        solver.search(&guesses, limit, nodes, |values| check(&values[1..]))
    }

    /// The answer of some solution, found by guessing its variables in a random order, at the values of `guess`.
    pub(crate) fn random_answer(
        &self,
        nodes: u64,
        rng: &mut Rng,
        guess: impl Fn(usize, &mut Rng) -> bool,
    ) -> Option<Vec<bool>> {
        let mut solver = Solver::new(self);
        solver.settle()?;
        let value = |variable: usize, rng: &mut Rng| variable <= self.answers && guess(variable - 1, rng);
        let mut guesses: Vec<Literal> = solver.undecided().map(|at| Literal::new(at, value(at, rng))).collect();
        guesses.shuffle(rng);
        solver.search(&guesses, 1, nodes, |values| Some(values[1..=self.answers].to_vec())).first
    }
}

impl Solver<'_> {
    /// Counts the solutions of a settled solver, and leaves it as it was. `guesses` has each undecided variable, and
    /// the last is tried first.
    pub fn search<T>(
        &mut self,
        guesses: &[Literal],
        limit: usize,
        nodes: u64,
        check: impl Fn(Vec<bool>) -> Option<T>,
    ) -> Solutions<T> {
        let (mark, mut found) = (self.mark(), Solutions::NONE);
        self.order.begin(self.statement.variables, guesses);
        self.nogoods.seen = self.trail.literals.len();
        let mut search = Search::new(self, nodes);
        loop {
            let outcome = search.run();
            found.proved = outcome.is_some();
            if outcome != Some(true) {
                break;
            }
            if let Some(solution) = check(search.solver.trail.values()) {
                found.count += 1;
                found.first.get_or_insert(solution);
            }
            if found.count >= limit || !search.forbid_answer() {
                break;
            }
        }
        found.nodes = nodes - search.nodes_left;
        self.nogoods.clear();
        self.rewind(mark);
        found
    }
}

struct Search<'s, 'a> {
    solver: &'s mut Solver<'a>,
    nodes_left: u64,
    restarts: u64,
    /// Since the last restart.
    conflicts: u64,
    most_nogoods: usize,
    /// While a conflict is traced back: the literals that took part, and by variable whether it is one of them.
    involved: Vec<Literal>,
    is_involved: Vec<bool>,
    nogood: Vec<Literal>,
}

impl<'s, 'a> Search<'s, 'a> {
    fn new(solver: &'s mut Solver<'a>, nodes_left: u64) -> Self {
        let is_involved = vec![false; solver.statement.variables];
        let (involved, nogood) = (Vec::new(), Vec::new());
        Search {
            solver,
            nodes_left,
            restarts: 0,
            conflicts: 0,
            most_nogoods: FIRST_NOGOODS,
            involved,
            is_involved,
            nogood,
        }
    }

    /// Tells whether there is a solution, which is then on the trail. `None` if the budget runs out.
    fn run(&mut self) -> Option<bool> {
        loop {
            if let Err(conflict) = self.propagate() {
                if !self.learn(conflict) {
                    return Some(false);
                }
                self.conflicts += 1;
            } else if self.conflicts >= RESTART_CONFLICTS * luby(self.restarts) {
                self.restart();
                continue;
            } else if let Some(guess) = self.solver.order.next(&self.solver.trail) {
                let trail = &mut self.solver.trail;
                trail.guesses.push(trail.length());
                trail.set(guess, Reason::Choice);
            } else {
                return Some(true);
            }
            self.nodes_left = self.nodes_left.checked_sub(1)?;
        }
    }

    fn propagate(&mut self) -> Result<(), Reason> {
        let solver = &mut *self.solver;
        loop {
            while let end = solver.trail.literals.len()
                && solver.limits.counted < end
            {
                solver.limits.propagate(&mut solver.trail, end)?;
            }
            solver.nogoods.propagate(&mut solver.trail)?;
            if solver.limits.counted == solver.trail.literals.len() {
                solver.connect()?;
            }
            if solver.limits.counted == solver.trail.literals.len() {
                return Ok(());
            }
        }
    }

    fn restart(&mut self) {
        self.go_back_to(0);
        (self.restarts, self.conflicts) = (self.restarts + 1, 0);
        if self.solver.nogoods.len() > self.most_nogoods {
            self.solver.nogoods.forget_worse_half();
            self.most_nogoods += FURTHER_NOGOODS;
        }
    }

    /// Rules out the answer that is on the trail. False if that is plainly the end.
    fn forbid_answer(&mut self) -> bool {
        let values = self.solver.trail.values();
        let answer: Vec<Literal> = (1..=self.solver.statement.answers).map(|at| Literal::new(at, values[at])).collect();
        self.go_back_to(0);
        self.solver.forbid(&answer);
        self.solver.settle().is_some()
    }

    /// Leaves only the first so many guesses in force.
    fn go_back_to(&mut self, level: u32) {
        let solver = &mut *self.solver;
        let Some(&length) = solver.trail.guesses.get(level as usize) else { return };
        solver.order.reopen(&solver.trail.literals[length.literals..]);
        solver.nogoods.seen = solver.nogoods.seen.min(length.literals);
        solver.unwind(length);
        solver.trail.guesses.truncate(level as usize);
    }

    /// Traces a conflict back to one literal of its latest guess, and denies that. False if no guess is to blame.
    fn learn(&mut self, conflict: Reason) -> bool {
        let is_counted = matches!(conflict, Reason::Limit(Limit::Long(_)));
        self.involve(conflict, if is_counted { self.solver.limits.counted } else { usize::MAX });
        // A connection may notice a conflict late.
        let Some(level) = self.involved.iter().map(|&literal| self.level(literal)).max() else { return false };
        let (mut untraced, mut counted, mut place) = (0, 0, self.solver.trail.literals.len());
        let culprit = loop {
            untraced += self.involved[counted..].iter().filter(|&&literal| self.level(literal) == level).count();
            counted = self.involved.len();
            let earlier = &self.solver.trail.literals[..place];
            place = earlier.iter().rposition(|literal| self.is_involved[literal.variable()]).expect("one is untraced");
            let literal = earlier[place];
            untraced -= 1;
            if untraced == 0 {
                break literal;
            }
            self.involve(self.solver.trail.cause(literal).reason, place);
        };

        let mut nogood = std::mem::take(&mut self.nogood);
        nogood.clear();
        nogood.push(culprit);
        nogood
            .extend(self.involved.iter().filter(|&&literal| self.level(literal) < level && !self.is_implied(literal)));
        nogood.sort_unstable_by_key(|&literal| std::cmp::Reverse(self.level(literal)));
        let levels = nogood.chunk_by(|&one, &other| self.level(one) == self.level(other)).count();
        self.solver.order.promote(&mut self.involved);
        self.involved.drain(..).for_each(|literal| self.is_involved[literal.variable()] = false);

        self.go_back_to(nogood.get(1).map_or(0, |&literal| self.level(literal)));
        let reason = if nogood.len() == 1 { Reason::Choice } else { self.solver.nogoods.add(&nogood, levels) };
        self.solver.trail.set(!culprit, reason);
        self.nogood = nogood;
        true
    }

    fn level(&self, literal: Literal) -> u32 {
        self.solver.trail.cause(literal).level
    }

    fn involve(&mut self, reason: Reason, before: usize) {
        self.solver.all_premises(reason, before, |literal| {
            if !std::mem::replace(&mut self.is_involved[literal.variable()], true) {
                self.involved.push(literal);
            }
            true
        });
    }

    /// Whether a literal follows from others that are involved, so that a nogood can do without it.
    fn is_implied(&self, literal: Literal) -> bool {
        let cause = self.solver.trail.cause(literal);
        let is_involved = |premise: Literal| self.is_involved[premise.variable()];
        cause.reason != Reason::Choice && self.solver.all_premises(cause.reason, cause.place as usize, is_involved)
    }
}

impl Solver<'_> {
    /// Tests those of a reason's literals that rest on a guess, and that held before this place on the trail.
    #[inline]
    fn all_premises(&self, reason: Reason, before: usize, mut test: impl FnMut(Literal) -> bool) -> bool {
        let trail = &self.trail;
        let passes = |literal: Literal| {
            let is_premise = |literal| trail.cause(literal).level > 0 && (trail.cause(literal).place as usize) < before;
            !trail.holds(literal) || !is_premise(literal) || test(literal)
        };
        match reason {
            Reason::Choice => true,
            Reason::Limit(limit) => self.limits.literals(limit).iter().copied().all(passes),
            Reason::Nogood(nogood) => self.nogoods.literals(nogood).iter().copied().all(passes),
            Reason::Listed(start, end) => trail.listed[start as usize..end as usize].iter().copied().all(passes),
        }
    }
}

/// A term of 1, 1, 2, 1, 1, 2, 4, ..., counted from 0.
fn luby(index: u64) -> u64 {
    let mut place = index + 1;
    while !(place + 1).is_power_of_two() {
        place -= (1 << place.ilog2()) - 1;
    }
    place.div_ceil(2)
}
