//! Hitori's words for its step-by-step solutions, and the patterns that its grader knows.

use super::statement::{REPEATED_NUMBER, state};
use super::{NO_NUMBER, SHADED};
use crate::Grid;
use crate::engine::{Clue, Literal, Rule, Statement};
use crate::explain::{Stated, Subject, Teller, Why, Wording};

/// The clue of each is the first of its two twins.
const BETWEEN_TWINS: Rule = Rule::new(3);
const BESIDE_A_PAIR: Rule = Rule::new(4);
const NECK: Rule = Rule::new(5);

static WORDING: Wording = Wording {
    states: &[(0, "is", "unshaded"), (SHADED, "is", "shaded")],
    rules: &[
        Why::new("twin", "{line} keeps at most one {value}"),
        Why::new("shaded apart", "shaded cells share no side"),
        Why::new("connected", "the unshaded cells are connected"),
        Why::new("between twins", "it lies between the {value} at {place} and another, and one of those is shaded"),
        Why::new("third twin", "the {value} at {place} has a twin beside it in this line, and one of the two stays"),
        Why::new("connected", "shading it would cut the board in two"),
    ],
};

pub(crate) struct Telling<'a>(&'a Grid);

pub(crate) fn telling<'a>(board: &'a Grid, solution: Option<&Grid>) -> (Stated, Telling<'a>) {
    let mut statement = state(board);
    state_patterns(board, &mut statement);
    let subjects = (0..board.cells.len()).map(|cell| Subject { cell, digit: None, is_given: false }).collect();
    let answer = solution.map(|solution| solution.cells.iter().map(|&code| code == SHADED).collect());
    (Stated { statement, subjects, answer }, Telling(board))
}

fn state_patterns(board: &Grid, statement: &mut Statement) {
    let shaded = Literal::answer;
    let are_twins = |one: usize, other: usize| board.cells[one] != NO_NUMBER && board.cells[one] == board.cells[other];
    for line in board.size.lines() {
        let cells: Vec<usize> = line.collect();
        for three in cells.windows(3) {
            if are_twins(three[0], three[2]) {
                statement.holds(BETWEEN_TWINS.of(Clue::cell(three[0])), !shaded(three[1]));
            } else if cells.len() == board.cells.len() {
                statement.holds(NECK, !shaded(three[1]));
            }
        }
        for pair in cells.windows(2).filter(|pair| are_twins(pair[0], pair[1])) {
            for &other in cells.iter().filter(|other| !pair.contains(other) && are_twins(pair[0], **other)) {
                statement.holds(BESIDE_A_PAIR.of(Clue::cell(pair[0])), shaded(other));
            }
        }
    }
}

impl Teller for Telling<'_> {
    fn board(&self) -> &Grid {
        self.0
    }

    fn wording(&self) -> &'static Wording {
        &WORDING
    }

    fn clue_cells(&self, rule: Rule, _: bool, cells: &[usize]) -> Vec<usize> {
        let (Some(first), cols) = (rule.clue.map(Clue::at), self.0.size.cols) else { return Vec::new() };
        let step = if first / cols == cells[0] / cols { 1 } else { cols };
        match (Rule { clue: None, ..rule }) {
            REPEATED_NUMBER => cells.to_vec(),
            BETWEEN_TWINS => vec![first, first + 2 * step],
            _ => vec![first, first + step, cells[0]],
        }
    }
}
