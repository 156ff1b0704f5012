//! The literals that hold so far, in their order, each with its reason.

use super::Literal;
use super::limits::Limit;
use crate::random::bits_of;

/// Some literals that hold, and that either force another or may not all hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reason {
    /// None: it was given, or guessed.
    Choice,
    Limit(Limit),
    Nogood(u32),
    /// A stretch of [`Trail::listed`].
    Listed(u32, u32),
}

#[derive(Clone, Copy)]
pub(super) struct Cause {
    pub reason: Reason,
    /// The guesses that were in force.
    pub level: u32,
    /// Its place on the trail.
    pub place: u32,
}

/// A sum of up to four of these tells how many there are of each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Truth {
    Open = 0,
    Holds = 1,
    Fails = 5,
}

impl Truth {
    /// How many hold, and how many fail.
    #[inline(always)]
    pub fn counts_in(sum: u32) -> (usize, usize) {
        ((sum % Truth::Fails as u32) as usize, (sum / Truth::Fails as u32) as usize)
    }
}

/// A point to go back to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Length {
    pub literals: usize,
    listed: usize,
}

pub(super) struct Trail {
    pub literals: Vec<Literal>,
    /// By literal.
    truths: Vec<Truth>,
    /// By variable.
    causes: Vec<Cause>,
    /// The reasons that no stored constraint spells out.
    pub listed: Vec<Literal>,
    /// Its length before each guess.
    pub guesses: Vec<Length>,
}

impl Trail {
    pub fn new(variables: usize) -> Trail {
        let mut trail = Trail {
            literals: Vec::with_capacity(variables),
            truths: vec![Truth::Open; 2 * variables],
            causes: vec![Cause { reason: Reason::Choice, level: 0, place: 0 }; variables],
            listed: Vec::new(),
            guesses: Vec::new(),
        };
        trail.set(Literal::TRUE, Reason::Choice);
        trail
    }

    #[inline(always)]
    pub fn truth(&self, literal: Literal) -> Truth {
        self.truths[literal.index()]
    }

    #[inline(always)]
    pub fn holds(&self, literal: Literal) -> bool {
        self.truth(literal) == Truth::Holds
    }

    #[inline(always)]
    pub fn is_open(&self, literal: Literal) -> bool {
        self.truth(literal) == Truth::Open
    }

    #[inline(always)]
    pub fn sum_of_truths(&self, literals: [Literal; 4]) -> u32 {
        literals.iter().map(|&literal| self.truth(literal) as u32).sum()
    }

    #[inline(always)]
    pub fn cause(&self, literal: Literal) -> Cause {
        self.causes[literal.variable()]
    }

    /// The literal must be open.
    #[inline(always)]
    pub fn set(&mut self, literal: Literal, reason: Reason) {
        self.truths[literal.index()] = Truth::Holds;
        self.truths[(!literal).index()] = Truth::Fails;
        let (level, place) = (self.guesses.len() as u32, self.literals.len() as u32);
        self.causes[literal.variable()] = Cause { reason, level, place };
        self.literals.push(literal);
    }

    /// Denies those of the literals that are open. They are first noted as bits, which spares a branch for each.
    #[inline(always)]
    pub fn deny_open(&mut self, literals: &[Literal], reason: Reason) {
        for some in literals.chunks(64) {
            let open = some.iter().rev().fold(0, |open, &literal| open << 1 | u64::from(self.is_open(literal)));
            for at in bits_of(open) {
                // A limit may have a variable twice.
                if self.is_open(some[at]) {
                    self.set(!some[at], reason);
                }
            }
        }
    }

    pub fn list(&mut self, literals: impl Iterator<Item = Literal>) -> Reason {
        let start = self.listed.len() as u32;
        self.listed.extend(literals);
        Reason::Listed(start, self.listed.len() as u32)
    }

    pub fn length(&self) -> Length {
        Length { literals: self.literals.len(), listed: self.listed.len() }
    }

    pub fn truncate(&mut self, length: Length) {
        for literal in self.literals.drain(length.literals..) {
            self.truths[literal.index()] = Truth::Open;
            self.truths[(!literal).index()] = Truth::Open;
        }
        self.listed.truncate(length.listed);
    }

    /// The value of each variable, where an open one has "no".
    pub fn values(&self) -> Vec<bool> {
        self.truths.iter().step_by(2).map(|&truth| truth == Truth::Holds).collect()
    }
}
