//! A statement as the looped network sees it: a group for each count, with nothing deduced.

use super::statement::Connection;
use super::{Literal, Statement};
use crate::Graph;

/// The kinds of group that each rule has: one for each number that a clue may give, where the last stands for any more.
pub(crate) const KINDS_A_RULE: usize = 16;
const HELPER: u8 = Graph::OPEN + 1;
pub(crate) const VARIABLE_KINDS: usize = HELPER as usize + 1;

/// A connection is shown as the pairs of cells that touch, and the cells on its edge.
const SIDE_BY_SIDE: u8 = 15;
const CORNER_TO_CORNER: u8 = 14;
const ON_THE_EDGE: u8 = 13;

impl Statement {
    /// Drops the counts of all rules but the first so many.
    pub(crate) fn keep_rules(&mut self, rules: usize) {
        self.counts.retain(|count| usize::from(count.rule.number) < rules);
    }

    pub(crate) fn graph(&self) -> Graph {
        let kind = |variable: usize| if variable <= self.answers { Graph::OPEN } else { HELPER };
        let mut graph =
            Graph { variables: (1..self.variables).map(kind).collect(), has_signs: true, ..Graph::default() };
        for count in &self.counts {
            let number = if count.rule.clue.is_some() { count.least.min(KINDS_A_RULE as i32 - 1) as u8 } else { 0 };
            add_group(&mut graph, count.rule.number * KINDS_A_RULE as u8 + number, self.literals_of(count));
        }
        self.connections.iter().for_each(|connection| add_connection(&mut graph, connection));
        graph
    }
}

fn add_group(graph: &mut Graph, kind: u8, literals: &[Literal]) {
    graph.add_group(kind, literals.iter().map(|literal| literal.index() - Literal::answer(0).index()));
}

fn add_connection(graph: &mut Graph, Connection { rule, size, literals, island }: &Connection) {
    let first_kind = rule.number * KINDS_A_RULE as u8;
    let is_variable = |literal: &Literal| literal.variable() > 0;
    for (cell, literal) in literals.iter().enumerate().filter(|(_, literal)| is_variable(literal)) {
        let neighbour = |step| size.step(cell, step).map(|other| literals[other]).filter(is_variable);
        for other in [(0, 1), (1, 0)].into_iter().filter_map(neighbour) {
            add_group(graph, first_kind + SIDE_BY_SIDE, &[*literal, other]);
        }
        // Chains of corners are what cuts a whole board in two. A small area has no need of them.
        if island.is_none() {
            for other in [(1, -1), (1, 1)].into_iter().filter_map(neighbour) {
                add_group(graph, first_kind + CORNER_TO_CORNER, &[*literal, other]);
            }
            let sides = size.sides(cell).filter(|&side| is_variable(&literals[side])).count();
            (sides..4).for_each(|_| add_group(graph, first_kind + ON_THE_EDGE, &[*literal]));
        }
    }
}
