//! Light Up's words for its step-by-step solutions.

use super::statement::{BULBS_SEE_EACH_OTHER, state};
use super::{BULB, LIT, WHITE};
use crate::Grid;
use crate::engine::Rule;
use crate::explain::{Stated, Subject, Teller, Why, Wording};

static WORDING: Wording = Wording {
    states: &[(LIT, "has", "no bulb"), (BULB, "has", "a bulb")],
    rules: &[
        Why::new("only light", "some bulb must light {place}"),
        Why::new("bulbs apart", "no bulb may light another"),
        Why::two_sided(["clue is met", "clue needs all"], "the {value} at {place} counts the bulbs beside it"),
    ],
};

pub(crate) struct Telling<'a>(&'a Grid);

pub(crate) fn telling<'a>(board: &'a Grid, solution: Option<&Grid>) -> (Stated, Telling<'a>) {
    let white = || board.cells_where(|code| code == WHITE);
    let subjects = white().map(|cell| Subject { cell, digit: None, is_given: false }).collect();
    let answer = solution.map(|solution| white().map(|cell| solution.cells[cell] == BULB).collect());
    (Stated { statement: state(board), subjects, answer }, Telling(board))
}

impl Teller for Telling<'_> {
    fn board(&self) -> &Grid {
        self.0
    }

    fn wording(&self) -> &'static Wording {
        &WORDING
    }

    fn is_instant(&self, rule: Rule) -> bool {
        rule == BULBS_SEE_EACH_OTHER
    }
}
