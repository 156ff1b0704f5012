//! Sudoku's words for its step-by-step solutions.

use super::BLANK;
use super::rules::Shape;
use super::statement::state;
use crate::Grid;
use crate::engine::Rule;
use crate::explain::{Saying, Subject, Teller, Telling, Why, Wording};
use crate::stated::latin::{ONE_DIGIT, hidden_single};

static WORDING: Wording = Wording {
    states: &[],
    rules: &[
        Why::two_sided(
            Saying::at_a_glance("digit in row", "{row} has more than one {digit}[, at {yes}]"),
            hidden_single("{told}, as {row} has no other place for it", "{row} has no place left for {digit}"),
        ),
        Why::two_sided(
            Saying::at_a_glance("digit in column", "{column} has more than one {digit}[, at {yes}]"),
            hidden_single("{told}, as {column} has no other place for it", "{column} has no place left for {digit}"),
        ),
        Why::two_sided(
            Saying::at_a_glance("digit in box", "a box has more than one {digit}[, at {yes}]"),
            hidden_single(
                "{told}, as its box has no other place for it",
                "the box of {first} has no place left for {digit}",
            ),
        ),
        Why::NONE,
        ONE_DIGIT,
    ],
    ..Wording::PLAIN
};

struct SudokuTeller(Grid);

pub(super) fn telling(board: &Grid) -> Telling {
    let mut subjects = Vec::with_capacity(board.cells.len() * board.size.rows);
    for (cell, &code) in board.cells.iter().enumerate() {
        let digits = if code == BLANK { 1..=board.size.rows as u8 } else { code..=code };
        subjects.extend(digits.map(|digit| Subject { cell, digit: Some(digit), is_given: code != BLANK }));
    }
    Telling::new(state(board), subjects, SudokuTeller(board.clone()))
}

impl Teller for SudokuTeller {
    fn board(&self) -> &Grid {
        &self.0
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
