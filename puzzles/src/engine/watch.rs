//! Finds the constraints that an unfinished answer breaks already.
//!
//! It draws no conclusion about the answer, which would tell more than the rules do. But it does follow the helpers,
//! since they are part of how one rule is stated.

use super::connection::propagator;
use super::limits::Limit;
use super::proof::{Bound, Premises};
use super::trail::{Reason, Trail};
use super::{Deduction, Ground, Literal, Rule, Statement};
use smallvec::SmallVec;

/// What a watch does with one side of a count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Duty {
    Ignore,
    /// It may be missed by so many.
    Check {
        leeway: i32,
    },
    /// Check it, and set the helpers that it forces.
    Follow,
}

/// At most so many of these literals hold.
struct Watched {
    bound: Bound,
    literals: Vec<Literal>,
}

pub(crate) struct Watch {
    limits: Vec<Watched>,
    /// By limit: how many more of its literals may hold, where none does yet.
    slacks: Vec<i32>,
    /// By limit: those of its literals that it may deny.
    helpers: Vec<SmallVec<[Literal; 2]>>,
    /// The limits that have no slack to begin with.
    tight: Vec<u32>,
    /// By literal.
    limits_of: Vec<SmallVec<[u32; 4]>>,
}

impl Watch {
    pub fn new(statement: &Statement, duty: impl Fn(Rule, bool) -> Duty) -> Watch {
        let limits_of = vec![SmallVec::new(); 2 * statement.variables];
        let mut watch =
            Watch { limits: Vec::new(), slacks: Vec::new(), helpers: Vec::new(), tight: Vec::new(), limits_of };
        for (at, count) in statement.counts.iter().enumerate() {
            count.for_each_limit(|most, signs| {
                let bound = Bound { count: at, is_upper: signs.denies_none(), premises: most.max(0) as usize };
                let duty = duty(count.rule, bound.is_upper);
                let most = match duty {
                    Duty::Ignore => return,
                    Duty::Check { leeway } => most + leeway,
                    Duty::Follow => most,
                };
                let literals: Vec<Literal> = signs.apply(statement.literals_of(count)).collect();
                let is_followed = |literal: &Literal| duty == Duty::Follow && literal.variable() > statement.answers;
                watch.helpers.push(literals.iter().copied().filter(is_followed).collect());
                watch.add(most, Watched { bound, literals });
            });
        }
        watch
    }

    fn add(&mut self, most: i32, limit: Watched) {
        let at = self.limits.len() as u32;
        limit.literals.iter().for_each(|literal| self.limits_of[literal.index()].push(at));
        if most <= 0 {
            self.tight.push(at);
        }
        self.slacks.push(most);
        self.limits.push(limit);
    }

    /// The premises of each are some of the `decided` literals.
    pub fn breaches(&self, statement: &Statement, decided: impl Iterator<Item = Literal>) -> Vec<Deduction> {
        let trail = Trail::new(statement.variables);
        let mut round =
            Round { watch: self, statement, trail, slacks: self.slacks.clone(), counted: 1, broken: Vec::new() };
        decided.for_each(|literal| round.trail.set(literal, Reason::Choice));
        self.tight.iter().for_each(|&limit| round.react(limit));
        round.count();
        round.connect();
        round.into_breaches()
    }
}

/// One look at one position.
struct Round<'a> {
    watch: &'a Watch,
    statement: &'a Statement,
    trail: Trail,
    slacks: Vec<i32>,
    /// So many literals of the trail are in the slacks.
    counted: usize,
    broken: Vec<(Ground, Reason)>,
}

impl Round<'_> {
    fn count(&mut self) {
        while let Some(literal) = self.trail.literals.get(self.counted) {
            self.counted += 1;
            for &limit in &self.watch.limits_of[literal.index()] {
                let slack = &mut self.slacks[limit as usize];
                *slack -= 1;
                if matches!(*slack, 0 | -1) {
                    self.react(limit);
                }
            }
        }
    }

    #[inline(always)]
    fn react(&mut self, limit: u32) {
        let (at, reason) = (limit as usize, Reason::Limit(Limit::Long(limit)));
        if self.slacks[at] < 0 {
            return self.broken.push((Ground::Count(self.watch.limits[at].bound), reason));
        }
        for &helper in &self.watch.helpers[at] {
            if self.trail.is_open(helper) {
                self.trail.set(!helper, reason);
            }
        }
    }

    fn connect(&mut self) {
        for (at, connection) in self.statement.connections.iter().enumerate() {
            let before = self.trail.length();
            if let Err(reason) = propagator(connection).propagate(&mut self.trail) {
                let premises = self.holding(reason, usize::MAX);
                self.trail.truncate(before);
                let reason = self.trail.list(premises.into_iter());
                self.broken.push((Ground::Connection(at), reason));
                continue;
            }
            if self.trail.literals[before.literals..].iter().any(|&literal| self.is_answer(literal)) {
                self.trail.truncate(before);
            }
            self.count();
        }
    }

    fn is_answer(&self, literal: Literal) -> bool {
        literal.variable() <= self.statement.answers
    }

    /// The literals of a reason that came to hold before this place of the trail.
    fn holding(&self, reason: Reason, place: usize) -> Premises {
        let literals = match reason {
            Reason::Limit(Limit::Long(limit)) => &self.watch.limits[limit as usize].literals[..],
            Reason::Listed(start, end) => &self.trail.listed[start as usize..end as usize],
            _ => unreachable!("a watch gives no other reason"),
        };
        let is_earlier =
            |&literal: &Literal| self.trail.holds(literal) && (self.trail.cause(literal).place as usize) < place;
        literals.iter().copied().filter(is_earlier).collect()
    }

    fn into_breaches(mut self) -> Vec<Deduction> {
        // By variable: the number of the last breach that met it.
        let mut met_by = vec![0; self.statement.variables];
        let mut breaches = Vec::new();
        for (number, (ground, reason)) in (1..).zip(std::mem::take(&mut self.broken)) {
            let (mut unvisited, mut premises) = (self.holding(reason, usize::MAX), Premises::new());
            while let Some(literal) = unvisited.pop() {
                if std::mem::replace(&mut met_by[literal.variable()], number) == number || literal == Literal::TRUE {
                    continue;
                }
                let cause = self.trail.cause(literal);
                match self.is_answer(literal) {
                    true => premises.push(literal),
                    false => unvisited.extend(self.holding(cause.reason, cause.place as usize)),
                }
            }
            breaches.push(Deduction { literal: Literal::FALSE, ground, wave: 0, premises });
        }
        breaches
    }
}
