//! A statement, partly solved. Counts can be added to it, and it can be taken back to any earlier point.

use super::connection::{Propagator, propagator};
use super::limits::{self, Limits};
use super::nogoods::Nogoods;
use super::order::Order;
use super::statement::Count;
use super::trail::{Length, Reason, Trail, Truth};
use super::{Literal, Statement};

pub(super) struct Solver<'a> {
    pub statement: &'a Statement,
    pub trail: Trail,
    /// Those that have been added.
    pub counts: Vec<&'a Count>,
    pub limits: Limits,
    pub connections: Vec<Box<dyn Propagator + 'a>>,
    /// These two serve one search at a time, and are kept for their memory.
    pub nogoods: Nogoods,
    pub order: Order,
    /// By variable, a bit for each connection that has it. Beyond 64, connections share their bits.
    connected: Vec<u64>,
    /// So many literals of the trail have been shown to the connections.
    shown: usize,
}

/// A point at which a solver had settled.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    trail: Length,
    counts: usize,
    limits: limits::Length,
}

impl<'a> Solver<'a> {
    /// With all the statement's constraints.
    pub fn new(statement: &'a Statement) -> Solver<'a> {
        let mut solver = Solver::without_counts(statement);
        solver.add_at_first(&statement.counts);
        solver
    }

    pub fn without_counts(statement: &'a Statement) -> Solver<'a> {
        let mut connected = vec![0; statement.variables];
        for (at, connection) in statement.connections.iter().enumerate() {
            connection
                .literals
                .iter()
                .chain([&Literal::TRUE])
                .for_each(|literal| connected[literal.variable()] |= 1 << (at % 64));
        }
        Solver {
            statement,
            trail: Trail::new(statement.variables),
            counts: Vec::with_capacity(statement.counts.len()),
            limits: Limits::new(statement),
            connections: statement.connections.iter().map(propagator).collect(),
            nogoods: Nogoods::default(),
            order: Order::default(),
            connected,
            shown: 0,
        }
    }

    /// Before it has settled, this is quicker than `add`.
    pub fn add_at_first(&mut self, counts: &'a [Count]) {
        self.counts.extend(counts);
        self.limits.add_all(self.statement, counts);
    }

    pub fn add(&mut self, count: &'a Count) {
        self.counts.push(count);
        self.limits.add_count(count, self.statement.literals_of(count), &self.trail);
    }

    pub fn assume(&mut self, literal: Literal) {
        self.limits.forced.push(literal);
    }

    /// From now on, these literals may not all hold.
    pub fn forbid(&mut self, literals: &[Literal]) {
        self.limits.add(literals.len() as i32 - 1, literals.iter().copied(), &self.trail);
    }

    /// Applies the direct rules until nothing changes. Returns the waves that took, or `None` if a rule is broken.
    /// The connections wait until the counts stall.
    pub fn settle(&mut self) -> Option<u32> {
        for literal in self.limits.forced.drain(..) {
            match self.trail.truth(literal) {
                Truth::Open => self.trail.set(literal, Reason::Choice),
                Truth::Holds => {}
                Truth::Fails => return None,
            }
        }
        let mut waves = 0;
        loop {
            if self.limits.counted == self.trail.literals.len() {
                self.connect().ok()?;
            }
            let end = self.trail.literals.len();
            if self.limits.counted == end {
                return Some(waves);
            }
            waves += 1;
            self.limits.propagate(&mut self.trail, end).ok()?;
        }
    }

    /// Asks each connection that has something new.
    pub fn connect(&mut self) -> Result<(), Reason> {
        if self.connections.is_empty() {
            return Ok(());
        }
        let new = self.trail.literals[self.shown..].iter();
        let changed = new.fold(0, |changed, literal| changed | self.connected[literal.variable()]);
        self.shown = self.trail.literals.len();
        let mut due = self.connections.iter_mut().enumerate().filter(|(at, _)| changed >> (at % 64) & 1 == 1);
        due.try_for_each(|(_, connection)| connection.propagate(&mut self.trail))
    }

    pub fn mark(&self) -> Mark {
        Mark { trail: self.trail.length(), counts: self.counts.len(), limits: self.limits.length() }
    }

    /// Whether anything that was added since the mark was news to it.
    pub fn has_learnt_since(&self, mark: Mark) -> bool {
        (self.trail.length(), self.limits.length()) != (mark.trail, mark.limits)
    }

    /// Takes back all that was added or concluded since the mark.
    pub fn rewind(&mut self, mark: Mark) {
        self.counts.truncate(mark.counts);
        self.limits.truncate(mark.limits);
        self.unwind(mark.trail);
        self.trail.guesses.clear();
    }

    pub fn unwind(&mut self, length: Length) {
        self.limits.uncount(&self.trail, length.literals);
        self.trail.truncate(length);
        self.shown = self.shown.min(length.literals);
    }

    pub fn open_answers(&self) -> impl Iterator<Item = usize> {
        (1..=self.statement.answers).filter(|&variable| self.trail.is_open(Literal::new(variable, true)))
    }

    pub fn is_solved(&self) -> bool {
        self.open_answers().next().is_none()
    }

    /// Whether a variable has yet to be decided. A helper that is in none of the constraints so far does not.
    #[inline]
    pub fn is_undecided(&self, variable: usize) -> bool {
        let literal = Literal::new(variable, true);
        let matters =
            || variable <= self.statement.answers || self.limits.mentions(literal) || self.connected[variable] != 0;
        self.trail.is_open(literal) && matters()
    }

    pub fn undecided(&self) -> impl DoubleEndedIterator<Item = usize> {
        (1..self.statement.variables).filter(|&variable| self.is_undecided(variable))
    }
}
