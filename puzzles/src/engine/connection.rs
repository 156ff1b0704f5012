//! Connections at work. A cell is *in* if its literal holds, and *out* if that fails.
//!
//! A cell that cannot be reached from one that is in must be out. A cell on every way between two that are in must be in.

use super::Literal;
use super::statement::{Connection, Island};
use super::trail::{Reason, Trail, Truth};
use crate::bits::{Bits, with_words};
use crate::plane::Plane;

pub(super) trait Propagator {
    /// Adds to the trail what follows. An error lists literals that may not all hold.
    fn propagate(&mut self, trail: &mut Trail) -> Result<(), Reason>;
    /// Some of `premises` from which it draws this conclusion, with none to spare. `None` if it cannot.
    fn trim(&self, premises: &[Literal], conclusion: Literal) -> Option<Vec<Literal>>;
}

pub(super) fn propagator(connection: &Connection) -> Box<dyn Propagator + '_> {
    fn boxed<const W: usize>(connection: &Connection) -> Box<dyn Propagator + '_> {
        Box::new(Flood::<W>::new(connection))
    }
    with_words!(connection.size, boxed(connection))
}

struct Flood<'a, const W: usize> {
    literals: &'a [Literal],
    island: Option<Island>,
    plane: Plane<W>,
    /// The cells that may ever be in.
    cells: Bits<W>,

    /// The cells that were in, and those that could be, when there was last nothing to conclude.
    at_rest: (Bits<W>, Bits<W>),
}

impl<'a, const W: usize> Flood<'a, W> {
    fn new(Connection { size, literals, island, .. }: &'a Connection) -> Self {
        let plane = Plane::new(*size);
        let cells = plane.all.filtered(|cell| literals[cell] != Literal::FALSE);
        Flood { literals, island: *island, plane, cells, at_rest: (Bits::EMPTY, Bits::EMPTY) }
    }

    /// The cells around a part that keep it from `root`, with none to spare.
    fn fence(&self, part: Bits<W>, root: usize) -> Bits<W> {
        let around = self.plane.with_neighbours(part) & self.cells;
        around & self.plane.with_neighbours(self.plane.part(root, self.cells - around))
    }

    /// Lists that some cells are in, and others out.
    fn reason(&self, trail: &mut Trail, inside: Bits<W>, outside: Bits<W>) -> Reason {
        let inside = inside.iter().map(|cell| self.literals[cell]);
        trail.list(inside.chain(outside.iter().map(|cell| !self.literals[cell])))
    }

    /// Puts out some cells that `fence` keeps from those that are `inside`.
    fn rule_out(&self, trail: &mut Trail, cells: Bits<W>, inside: Bits<W>, fence: Bits<W>) -> Result<(), Reason> {
        let reason = self.reason(trail, inside, fence);
        for cell in cells.iter() {
            match trail.truth(self.literals[cell]) {
                Truth::Open => trail.set(!self.literals[cell], reason),
                Truth::Holds => return Err(self.reason(trail, inside | Bits::one(cell), fence)),
                Truth::Fails => {}
            }
        }
        Ok(())
    }

    fn rule_out_other_parts(&self, trail: &mut Trail, possible: Bits<W>, root: usize) -> Result<(), Reason> {
        let mut missed = possible - self.plane.part(root, possible);
        while let Some(start) = missed.iter().next() {
            let part = self.plane.part(start, possible);
            self.rule_out(trail, part, Bits::one(root), self.fence(part, root))?;
            missed -= part;
        }
        Ok(())
    }

    /// Puts out the cells that an island would need too many more to reach from some that it has.
    fn rule_out_far(&self, trail: &mut Trail, from: Bits<W>, possible: Bits<W>, island: Island) -> Result<(), Reason> {
        let reached = self.plane.flood(from, possible, possible, island.cells.saturating_sub(from.len()));
        if reached == possible {
            return Ok(());
        }
        self.rule_out(trail, possible - reached, from, (self.plane.with_neighbours(reached) & self.cells) - possible)
    }

    /// Puts in each cell without which those that are in would fall apart, or an island would lack room.
    fn keep_cuts(&self, trail: &mut Trail, inside: Bits<W>, possible: Bits<W>, root: usize) {
        for cut in self.plane.cuts(possible, possible - inside).iter() {
            if !trail.is_open(self.literals[cut]) {
                continue;
            }
            let others = possible - Bits::one(cut);
            let near = self.plane.part(root, others);
            let (premises, fence) = match (inside - near).iter().next() {
                Some(beyond) => {
                    (Bits::one(root) | Bits::one(beyond), self.fence(self.plane.part(beyond, others), root))
                }
                None if self.island.is_some_and(|island| near.len() < island.cells) => {
                    (Bits::one(root), (self.plane.with_neighbours(near) & self.cells) - near)
                }
                None => continue,
            };
            let reason = self.reason(trail, premises, fence - Bits::one(cut));
            trail.set(self.literals[cut], reason);
        }
    }

    /// Whether it cannot be that some cells are in, while others are out.
    fn is_broken(&self, inside: Bits<W>, outside: Bits<W>) -> bool {
        let Some(first) = inside.iter().next() else { return false };
        let possible = self.cells - outside;
        let part = self.plane.part(first, possible);
        let lacks_room = |island: Island| {
            let reaches = |from: Bits<W>, cell: usize| {
                self.plane.flood(from, possible, Bits::one(cell), island.cells.saturating_sub(from.len())).has(cell)
            };
            let is_near =
                |cell: usize| reaches(Bits::one(island.root), cell) && reaches(inside - Bits::one(cell), cell);
            part.len() < island.cells || !(inside - Bits::one(island.root)).iter().all(is_near)
        };
        !(inside - part).is_empty() || self.island.is_some_and(lacks_room)
    }
}

impl<const W: usize> Propagator for Flood<'_, W> {
    fn trim(&self, premises: &[Literal], conclusion: Literal) -> Option<Vec<Literal>> {
        let cell_of = |literal: Literal| self.literals.iter().position(|own| own.variable() == literal.variable());
        let placed = |literal: Literal| cell_of(literal).map(|cell| (cell, self.literals[cell] == literal));
        let denial = if conclusion == Literal::FALSE { None } else { Some(placed(!conclusion)?) };
        let premises = premises.iter().filter(|premise| premise.number().is_some());
        let mut kept: Vec<(usize, bool)> = premises.map(|&premise| placed(premise)).collect::<Option<_>>()?;

        let always: Bits<W> = self.cells.iter().filter(|&cell| self.literals[cell] == Literal::TRUE).collect();
        let follows = |kept: &[(usize, bool)], spared: Option<usize>| {
            let (mut inside, mut outside) = (always, Bits::EMPTY);
            for &(cell, is_inside) in kept.iter().chain(&denial).filter(|(cell, _)| Some(*cell) != spared) {
                if is_inside { inside.insert(cell) } else { outside.insert(cell) }
            }
            self.is_broken(inside, outside)
        };
        if !follows(&kept, None) {
            return None;
        }
        while let Some(spare) = kept.iter().position(|&(cell, _)| follows(&kept, Some(cell))) {
            kept.remove(spare);
        }
        Some(kept.into_iter().map(|(cell, is_inside)| self.literals[cell].is(is_inside)).collect())
    }

    fn propagate(&mut self, trail: &mut Trail) -> Result<(), Reason> {
        let [inside, possible] = self.cells.sifted(|cell| {
            let truth = trail.truth(self.literals[cell]);
            [truth == Truth::Holds, truth != Truth::Fails]
        });
        let root = self.island.map(|island| island.root).or(inside.iter().next());
        let Some(root) = root.filter(|_| (inside, possible) != self.at_rest) else { return Ok(()) };

        let known = trail.literals.len();
        match self.island {
            Some(island) => {
                self.rule_out_far(trail, Bits::one(root), possible, island)?;
                self.rule_out_far(trail, inside, possible, island)?;
            }
            None => self.rule_out_other_parts(trail, possible, root)?,
        }
        if trail.literals.len() == known {
            self.keep_cuts(trail, inside, possible, root);
        }
        if trail.literals.len() == known {
            self.at_rest = (inside, possible);
        }
        Ok(())
    }
}
