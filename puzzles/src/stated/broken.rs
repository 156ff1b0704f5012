//! The rules that an answer breaks, and the checks that several puzzles share.

use super::MARK;
use crate::Grid;
use crate::engine::{Clue, Rule};

/// Every puzzle's first rule: a cell holds one of the answer's codes.
pub(crate) const UNKNOWN_CODE: Rule = Rule::new(0);

#[derive(Default)]
pub(crate) struct Broken(pub(super) Vec<(Rule, Clue)>);

impl Broken {
    pub fn at(&mut self, rule: Rule, cell: usize) {
        self.0.push((rule, Clue::cell(cell)));
    }

    /// Notes the rule at a cell, unless it is kept.
    pub fn unless(&mut self, is_kept: bool, rule: Rule, cell: usize) {
        self.unless_clue(is_kept, rule, Clue::cell(cell));
    }

    pub fn unless_clue(&mut self, is_kept: bool, rule: Rule, clue: Clue) {
        if !is_kept {
            self.0.push((rule, clue));
        }
    }

    /// Marks may not touch, even at a corner.
    pub fn where_marks_touch(&mut self, rule: Rule, answer: &Grid) {
        for cell in answer.cells_where(|code| code == MARK) {
            self.unless(answer.marks(answer.size.around(cell)) == 0, rule, cell);
        }
    }

    /// There must be one part at most. Each but the largest is cut off.
    pub fn where_cut_off(&mut self, rule: Rule, mut parts: Vec<Vec<usize>>) {
        parts.sort_by_key(Vec::len);
        parts.pop();
        parts.into_iter().for_each(|part| self.at(rule, part[0]));
    }
}

impl Grid {
    pub(crate) fn is_marked(&self, cell: usize) -> bool {
        self.cells[cell] == MARK
    }

    /// How many of these cells have the mark.
    pub(crate) fn marks(&self, cells: impl IntoIterator<Item = usize>) -> usize {
        cells.into_iter().filter(|&cell| self.is_marked(cell)).count()
    }

    /// The same answer, with the mark of one cell put in or taken away.
    pub(crate) fn flipped(&self, cell: usize) -> Grid {
        let mut flipped = self.clone();
        flipped.cells[cell] ^= MARK;
        flipped
    }
}
