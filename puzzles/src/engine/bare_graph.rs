//! A statement as the generalist sees it: its counts and connections as they were made, with no rule's name.

use super::statement::{Connection, Count};
use super::{Literal, Statement};
use crate::Graph;

/// A member of a group is twice its variable, plus 1 where the group has it denied.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BareGraph {
    pub graph: Graph,
    /// For each group, the number that its count is bounded by if that is 2 or more, and else 0.
    pub bounds: Vec<u32>,
    /// For each member of each group, the cell of a connection that it stands for, if that is what its group is about.
    pub cells: Vec<Option<ConnectionCell>>,
}

/// The cells of all connections are numbered in one run. Only those that have a variable count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConnectionCell {
    pub number: u32,
    /// The first number of its connection.
    pub first: u32,
}

/// The kinds of group. They number the rows of a stored model's tables, so a new one goes at the end.
#[derive(Clone, Copy)]
enum Kind {
    NoneHolds,
    ExactlyOne,
    ExactlyTwo,
    ExactlyMore,
    AtMostOne,
    AtMostMore,
    AtLeastOne,
    AtLeastMore,
    /// Either none holds, or just so many.
    NoneOrExactly,
    SideBySide,
    CornerToCorner,
    /// A cell of a connection, for each side on which it has no neighbour that could hold.
    BesideGap,
    /// The same, for each neighbour that always holds.
    BesideConstant,
}

impl BareGraph {
    pub const GROUP_KINDS: usize = Kind::BesideConstant as usize + 1;
    /// The kind of a pair of cells that share a side.
    pub const SIDE_BY_SIDE: usize = Kind::SideBySide as usize;
    /// The kind of a cell beside one that always holds.
    pub const BESIDE_CONSTANT: usize = Kind::BesideConstant as usize;

    fn add(&mut self, kind: Kind, bound: i32, literals: impl IntoIterator<Item = Literal>) {
        let members = literals.into_iter().map(|literal| literal.index() - Literal::answer(0).index());
        self.graph.add_group(kind as u8, members);
        self.bounds.resize(self.graph.groups.len(), if bound > 1 { bound as u32 } else { 0 });
        self.cells.resize(self.graph.members.len(), None);
    }

    /// "All but one hold" is "exactly one is denied". So each bound is shown from the side on which it is smaller, and
    /// a range is shown as its two ends.
    fn add_count(&mut self, &Count { least, most, gaps, .. }: &Count, literals: &[Literal]) {
        let length = literals.len() as i32;
        let counting = |value: bool| literals.iter().map(move |literal| literal.is(value));
        if gaps != 0 {
            return self.add(Kind::NoneOrExactly, most, counting(true));
        }
        if least == most {
            let number = most.min(length - most);
            let kind = [Kind::NoneHolds, Kind::ExactlyOne, Kind::ExactlyTwo].get(number as usize);
            return self.add(kind.copied().unwrap_or(Kind::ExactlyMore), number, counting(number == most));
        }
        // Each end says that at most so many literals have a value, and so that at least the rest have the other.
        for (most, value) in [(most, true), (length - least, false)] {
            match (most, length - most) {
                (_, ..=0) => {}
                (..=0, _) => self.add(Kind::NoneHolds, 0, counting(value)),
                (1, _) => self.add(Kind::AtMostOne, 1, counting(value)),
                (_, 1) => self.add(Kind::AtLeastOne, 1, counting(!value)),
                (most, rest) if most <= rest => self.add(Kind::AtMostMore, most, counting(value)),
                (_, rest) => self.add(Kind::AtLeastMore, rest, counting(!value)),
            }
        }
    }

    /// Its cells are numbered from `first`. Returns the number after its last.
    fn add_connection(&mut self, Connection { size, literals, .. }: &Connection, first: u32) -> u32 {
        let open: Vec<usize> = (0..literals.len()).filter(|&cell| literals[cell].number().is_some()).collect();
        let mut numbers = vec![None; literals.len()];
        for (&cell, number) in open.iter().zip(first..) {
            numbers[cell] = Some(ConnectionCell { number, first });
        }
        let mut add = |kind: Kind, cells: &[usize]| {
            self.cells.extend(cells.iter().map(|&cell| numbers[cell]));
            self.add(kind, 0, cells.iter().map(|&cell| literals[cell]));
        };
        for &cell in &open {
            for (kind, steps) in [(Kind::SideBySide, [(0, 1), (1, 0)]), (Kind::CornerToCorner, [(1, -1), (1, 1)])] {
                let others = steps.into_iter().filter_map(|step| size.step(cell, step));
                others.filter(|&other| numbers[other].is_some()).for_each(|other| add(kind, &[cell, other]));
            }
            for step in crate::grid::SIDES {
                match size.step(cell, step).map_or(Literal::FALSE, |other| literals[other]) {
                    Literal::FALSE => add(Kind::BesideGap, &[cell]),
                    Literal::TRUE => add(Kind::BesideConstant, &[cell]),
                    _ => {}
                }
            }
        }
        first + open.len() as u32
    }
}

impl Statement {
    pub fn bare_graph(&self) -> BareGraph {
        let mut bare = BareGraph::default();
        bare.graph.has_signs = true;
        bare.graph.variables = vec![Graph::OPEN; self.variables()];
        self.counts.iter().for_each(|count| bare.add_count(count, self.literals_of(count)));
        let mut cells = 0;
        for connection in &self.connections {
            cells = bare.add_connection(connection, cells);
        }
        bare
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Rule;

    /// What a group says, read from its kind and its bound alone.
    fn allows(kind: usize, bound: u32, holding: u32) -> bool {
        let meanings = [
            holding == 0,
            holding == 1,
            holding == 2,
            holding == bound,
            holding <= 1,
            holding <= bound,
            holding >= 1,
            holding >= bound,
        ];
        meanings[kind]
    }

    #[test]
    fn the_groups_of_a_count_allow_just_what_it_allows() {
        for length in 1..=7 {
            for (least, most) in (0..=length).flat_map(|most| (0..=most).map(move |least| (least, most))) {
                let mut statement = Statement::new(length);
                let literals = (0..length).map(|at| Literal::answer(at).is(at != 1));
                statement.between(Rule::new(0), least..=most, literals);
                let BareGraph { graph, bounds, .. } = statement.bare_graph();
                for values in 0..1u32 << length {
                    let holds = |member: &&u32| (values >> (*member / 2) & 1) != *member % 2;
                    let found = graph.iter_groups().zip(&bounds).all(|((kind, members), &bound)| {
                        allows(kind, bound, members.iter().filter(holds).count() as u32)
                    });
                    let holding = ((values ^ 0b10) & ((1 << length) - 1)).count_ones() as usize;
                    assert_eq!(found, (least..=most).contains(&holding), "{least} to {most} of {length}");
                }
                assert!(bounds.iter().all(|&bound| 2 * bound as usize <= length));
            }
        }
    }
}
