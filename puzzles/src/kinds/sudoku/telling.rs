//! Sudoku's words for its step-by-step solutions.

use super::BLANK;
use super::rules::Shape;
use super::statement::state;
use crate::Grid;
use crate::engine::Rule;
use crate::explain::{Stated, Subject, Teller, Why, Wording};

static WORDING: Wording = Wording {
    states: &[],
    rules: &[
        Why::two_sided(["digit in row", "hidden single"], "row {row} has just one {digit}"),
        Why::two_sided(["digit in column", "hidden single"], "column {column} has just one {digit}"),
        Why::two_sided(["digit in box", "hidden single"], "the box has just one {digit}"),
        Why::NONE,
        Why::two_sided(["one digit", "naked single"], "a cell has just one digit"),
    ],
};

pub(crate) struct Telling<'a>(&'a Grid);

pub(crate) fn telling<'a>(board: &'a Grid, solution: Option<&Grid>) -> (Stated, Telling<'a>) {
    let mut subjects = Vec::with_capacity(board.cells.len() * board.size.rows);
    for (cell, &code) in board.cells.iter().enumerate() {
        let digits = if code == BLANK { 1..=board.size.rows as u8 } else { code..=code };
        subjects.extend(digits.map(|digit| Subject { cell, digit: Some(digit), is_given: code != BLANK }));
    }
    let values = |solution: &Grid| subjects.iter().map(|of| of.digit == Some(solution.cells[of.cell])).collect();
    let answer = solution.map(values);
    (Stated { statement: state(board), subjects, answer }, Telling(board))
}

impl Teller for Telling<'_> {
    fn board(&self) -> &Grid {
        self.0
    }

    fn wording(&self) -> &'static Wording {
        &WORDING
    }

    fn is_instant(&self, _: Rule) -> bool {
        true
    }

    /// A hidden single also reads the givens of its house, since they take places from its digit.
    fn clue_cells(&self, rule: Rule, is_upper: bool, cells: &[usize]) -> Vec<usize> {
        let shape = Shape::of(self.0.size);
        let house = shape.houses_of[cells[0]].get(usize::from(rule.number)).filter(|_| !is_upper);
        let cells = house.into_iter().flat_map(|&house| &shape.houses[house]);
        cells.copied().filter(|&cell| self.0.cells[cell] != BLANK).collect()
    }
}
