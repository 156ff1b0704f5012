//! Counts at work. Each becomes a few limits of one form: at most so many of these literals hold.
//!
//! A limit's *slack* is how many more may. When that reaches 0, all its open literals are denied.

use super::statement::Count;
use super::trail::{Reason, Trail, Truth};
use super::{Literal, Statement};

/// Ends a list of members.
const NO_MEMBER: u32 = u32::MAX;

/// A literal's place in a limit.
#[derive(Clone, Copy)]
struct Member {
    literal: Literal,
    limit: u32,
    /// The same literal's place in an earlier limit.
    earlier: u32,
}

pub(super) struct Limits {
    slacks: Vec<i32>,
    /// Where each limit's members begin, and where the last one's end.
    starts: Vec<u32>,
    members: Vec<Member>,
    /// By literal: its place in the latest limit that has it.
    latest: Vec<u32>,
    /// So many literals of the trail have been taken from the slacks.
    pub counted: usize,
    /// What new limits say at once. It waits, so that the waves do not depend on their order.
    pub forced: Vec<Literal>,
}

impl Limits {
    pub fn new(statement: &Statement) -> Limits {
        let mut starts = Vec::with_capacity(2 * statement.counts.len() + 1);
        starts.push(0);
        Limits {
            slacks: Vec::with_capacity(2 * statement.counts.len()),
            starts,
            members: Vec::with_capacity(2 * statement.literals.len()),
            latest: vec![NO_MEMBER; 2 * statement.variables],
            counted: 1,
            forced: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.slacks.len()
    }

    /// The same as `add_count` for each of the statement's, but quicker, since no literal holds yet.
    pub fn add_all(&mut self, statement: &Statement) {
        let (mut members, latest) = (std::mem::take(&mut self.members), &mut self.latest[..]);
        for count in &statement.counts {
            let literals = statement.literals_of(count);
            count.for_each_limit(
                #[inline(always)]
                |most, signs| {
                    if most <= 0 {
                        self.forced.extend(signs.apply(literals).map(|literal| !literal));
                        return self.forced.extend((most < 0).then_some(Literal::FALSE));
                    }
                    let limit = self.slacks.len() as u32;
                    members.extend(signs.apply(literals).zip(members.len() as u32..u32::MAX).map(|(literal, at)| {
                        Member { literal, limit, earlier: std::mem::replace(&mut latest[literal.index()], at) }
                    }));
                    self.slacks.push(most);
                    self.starts.push(members.len() as u32);
                },
            );
        }
        self.members = members;
    }

    pub fn add_count(&mut self, count: &Count, literals: &[Literal], trail: &Trail) {
        count.for_each_limit(|most, signs| self.add(most, signs.apply(literals), trail));
    }

    /// Only its open literals are kept, so it must be taken away before any of the others is.
    #[inline]
    pub fn add(&mut self, most: i32, literals: impl Iterator<Item = Literal>, trail: &Trail) {
        let (start, limit, mut slack) = (self.members.len(), self.slacks.len() as u32, most);
        for literal in literals {
            match trail.truth(literal) {
                Truth::Open => self.members.push(Member { literal, limit, earlier: NO_MEMBER }),
                Truth::Holds => slack -= 1,
                Truth::Fails => {}
            }
        }
        match slack {
            ..0 => self.forced.push(Literal::FALSE),
            0 => self.forced.extend(self.members[start..].iter().map(|member| !member.literal)),
            _ if slack as usize >= self.members.len() - start => {}
            _ => {
                for (member, at) in self.members[start..].iter_mut().zip(start as u32..) {
                    member.earlier = std::mem::replace(&mut self.latest[member.literal.index()], at);
                }
                self.slacks.push(slack);
                return self.starts.push(self.members.len() as u32);
            }
        }
        self.members.truncate(start);
    }

    /// Takes away all limits but the first so many.
    pub fn truncate(&mut self, limits: usize) {
        for member in self.members.drain(self.starts[limits] as usize..).rev() {
            self.latest[member.literal.index()] = member.earlier;
        }
        self.slacks.truncate(limits);
        self.starts.truncate(limits + 1);
        self.forced.clear();
    }

    /// Counts the trail's literals up to `end`, and adds to it what follows. An error is a limit that is broken.
    #[inline]
    pub fn propagate(&mut self, trail: &mut Trail, end: usize) -> Result<(), Reason> {
        let mut outcome = Ok(());
        while outcome.is_ok() && self.counted < end.min(trail.literals.len()) {
            let mut at = self.latest[trail.literals[self.counted].index()];
            self.counted += 1;
            while let Some(&Member { limit, earlier, .. }) = self.members.get(at as usize) {
                let slack = &mut self.slacks[limit as usize];
                *slack -= 1;
                match *slack {
                    1.. => {}
                    0 => self.deny_the_rest(limit, trail),
                    _ => outcome = Err(Reason::Limit(limit)),
                }
                at = earlier;
            }
        }
        outcome
    }

    #[inline(always)]
    pub fn deny_the_rest(&self, limit: u32, trail: &mut Trail) {
        for literal in self.literals(limit) {
            if trail.is_open(literal) {
                trail.set(!literal, Reason::Limit(limit));
            }
        }
    }

    /// Gives back the slack that the trail's literals from `start` on have taken.
    pub fn uncount(&mut self, trail: &Trail, start: usize) {
        for literal in trail.literals.get(start..self.counted).unwrap_or_default() {
            let mut at = self.latest[literal.index()];
            while let Some(member) = self.members.get(at as usize) {
                self.slacks[member.limit as usize] += 1;
                at = member.earlier;
            }
        }
        self.counted = self.counted.min(start);
    }

    #[inline(always)]
    pub fn literals(&self, limit: u32) -> impl Iterator<Item = Literal> {
        let (start, end) = (self.starts[limit as usize], self.starts[limit as usize + 1]);
        self.members[start as usize..end as usize].iter().map(|member| member.literal)
    }

    /// The limits that have this literal.
    pub fn limits_of(&self, literal: Literal) -> impl Iterator<Item = u32> {
        let latest = self.members.get(self.latest[literal.index()] as usize);
        std::iter::successors(latest, |member| self.members.get(member.earlier as usize)).map(|member| member.limit)
    }

    /// The limits that have slack left, and how much.
    pub fn unfilled(&self) -> impl Iterator<Item = (u32, usize)> {
        (0..).zip(&self.slacks).filter(|&(_, &slack)| slack > 0).map(|(limit, &slack)| (limit, slack as usize))
    }

    /// Whether any limit has this literal or its denial.
    pub fn mentions(&self, literal: Literal) -> bool {
        self.latest[literal.index()] != NO_MEMBER || self.latest[(!literal).index()] != NO_MEMBER
    }
}
