//! Hitori's words for its step-by-step solutions, and the patterns that its grader knows.

use super::statement::{REPEATED_NUMBER, state};
use super::{NO_NUMBER, SHADED};
use crate::Grid;
use crate::engine::{Clue, Literal, Rule, Statement};
use crate::explain::{Subject, Teller, Telling, Voice, Why, Wording};
use crate::stated::wall;

/// The clue of each is the first of its two twins.
const BETWEEN_TWINS: Rule = Rule::new(3);
const BESIDE_A_PAIR: Rule = Rule::new(4);
const NECK: Rule = Rule::new(5);

static WORDING: Wording = Wording {
    states: &[(0, "is", "unshaded"), (SHADED, "is", "shaded")],
    rules: &[
        Why::new(
            "twin",
            Voice::Count,
            "the {value} at {no} is unshaded and may not repeat in {line}, so {told}",
            "{line} has the {value} unshaded at {no}",
        ),
        wall::SHADED_APART,
        wall::UNSHADED_CONNECTED,
        Why::new(
            "between twins",
            Voice::Count,
            "{cells} lies between two {value}s, one of which must be shaded, so it is unshaded",
            "{first} is shaded between two {value}s",
        )
        .unreported(),
        Why::new(
            "third twin",
            Voice::Count,
            "one of the two adjacent {value}s at {place} stays, so the further {value} at {cells} is shaded",
            "the {value} at {first} stays, in a line with two adjacent ones",
        )
        .unreported(),
        Why::new(
            "connected",
            Voice::Count,
            "shading {cells} would cut the board in two, so it is unshaded",
            "{first} cuts the board in two",
        )
        .unreported(),
    ],
    ..Wording::PLAIN
};

struct HitoriTeller(Grid);

pub(super) fn telling(board: &Grid) -> Telling {
    let mut statement = state(board);
    state_patterns(board, &mut statement);
    let subjects = (0..board.cells.len()).map(|cell| Subject { cell, digit: None, is_given: false }).collect();
    Telling::new(statement, subjects, HitoriTeller(board.clone()))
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

impl Teller for HitoriTeller {
    fn board(&self) -> &Grid {
        &self.0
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
