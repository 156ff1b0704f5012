//! What a search has learnt: sets of literals that may not all hold.
//!
//! Two literals of each are watched. Nothing can follow from it until one of those holds.

use super::Literal;
use super::trail::{Reason, Trail};
use std::cmp::Reverse;
use std::ops::Range;

#[derive(Clone)]
struct Nogood {
    /// The watched ones come first.
    literals: Range<usize>,
    /// The guesses that its literals came from. One of few is the most use.
    levels: usize,
}

#[derive(Clone, Copy)]
struct Watch {
    nogood: u32,
    /// Another of its literals. While that fails, the nogood need not be looked at.
    other: Literal,
}

#[derive(Default)]
pub(super) struct Nogoods {
    nogoods: Vec<Nogood>,
    literals: Vec<Literal>,
    /// By literal.
    watches: Vec<Vec<Watch>>,
    /// So many literals of the trail have been looked at.
    pub seen: usize,
}

impl Nogoods {
    pub fn len(&self) -> usize {
        self.nogoods.len()
    }

    pub fn literals(&self, nogood: u32) -> &[Literal] {
        &self.literals[self.nogoods[nogood as usize].literals.clone()]
    }

    /// Its first two literals must be the last to have come to hold.
    pub fn add(&mut self, literals: &[Literal], levels: usize) -> Reason {
        let (nogood, start) = (self.nogoods.len() as u32, self.literals.len());
        self.literals.extend_from_slice(literals);
        self.nogoods.push(Nogood { literals: start..self.literals.len(), levels });
        self.watch(literals[0], Watch { nogood, other: literals[1] });
        self.watch(literals[1], Watch { nogood, other: literals[0] });
        Reason::Nogood(nogood)
    }

    fn watch(&mut self, literal: Literal, watch: Watch) {
        if self.watches.len() <= literal.index() {
            self.watches.resize_with(literal.index() + 1, Vec::new);
        }
        self.watches[literal.index()].push(watch);
    }

    pub fn clear(&mut self) {
        for nogood in self.nogoods.drain(..) {
            self.literals[nogood.literals][..2].iter().for_each(|watched| self.watches[watched.index()].clear());
        }
        self.literals.clear();
    }

    /// No guess may be in force, since the nogoods get new numbers.
    pub fn forget_worse_half(&mut self) {
        let (mut nogoods, literals) = (self.nogoods.clone(), self.literals.clone());
        self.clear();
        nogoods.sort_by_key(|nogood| (nogood.levels, Reverse(nogood.literals.start)));
        nogoods.truncate(nogoods.len() / 2);
        nogoods.sort_by_key(|nogood| nogood.literals.start);
        for nogood in nogoods {
            self.add(&literals[nogood.literals], nogood.levels);
        }
    }

    /// Adds to the trail what follows from it. An error is a nogood that holds whole.
    pub fn propagate(&mut self, trail: &mut Trail) -> Result<(), Reason> {
        while !self.nogoods.is_empty()
            && let Some(&literal) = trail.literals.get(self.seen)
        {
            self.seen += 1;
            if self.watches.get(literal.index()).is_some_and(|watches| !watches.is_empty()) {
                let (mut watches, mut outcome) = (std::mem::take(&mut self.watches[literal.index()]), Ok(()));
                watches.retain_mut(|watch| {
                    let is_idle = outcome.is_err() || trail.holds(!watch.other);
                    is_idle || self.visit(literal, watch, trail).inspect_err(|&why| outcome = Err(why)) != Ok(false)
                });
                self.watches[literal.index()] = watches;
                outcome?;
            }
        }
        self.seen = trail.literals.len();
        Ok(())
    }

    /// Looks at a nogood whose watched `literal` has come to hold, and tells whether that is still watched.
    #[inline]
    fn visit(&mut self, literal: Literal, watch: &mut Watch, trail: &mut Trail) -> Result<bool, Reason> {
        let literals = &mut self.literals[self.nogoods[watch.nogood as usize].literals.clone()];
        if literals[0] == literal {
            literals.swap(0, 1);
        }
        watch.other = literals[0];
        if trail.holds(!watch.other) {
            return Ok(true);
        }
        if let Some(at) = (2..literals.len()).find(|&at| !trail.holds(literals[at])) {
            literals.swap(1, at);
            let watched = literals[1];
            self.watch(watched, *watch);
            return Ok(false);
        }
        if trail.holds(watch.other) {
            return Err(Reason::Nogood(watch.nogood));
        }
        trail.set(!watch.other, Reason::Nogood(watch.nogood));
        Ok(true)
    }
}
