//! Light Up's words for its step-by-step solutions.

use super::statement::{BULBS_SEE_EACH_OTHER, state};
use super::{BULB, LIT, WHITE};
use crate::Grid;
use crate::engine::Rule;
use crate::explain::{Saying, Subject, Teller, Telling, Voice, Why, Wording};

static WORDING: Wording = Wording {
    states: &[(LIT, "has", "no bulb"), (BULB, "has", "a bulb")],
    rules: &[
        Why::new(
            "only light",
            Voice::Count,
            "[only {cells} can still light {elsewhere}|no other cell can still light {cells}], so {told}",
            "no bulb can light {place}",
        ),
        Why::new(
            "bulbs apart",
            Voice::Cause,
            "the bulb at {yes} lights {cells}, so no bulb stands there",
            "the bulbs at {yes} light each other",
        ),
        Why::two_sided(
            Saying::new(
                "clue is met",
                Voice::Count,
                "the {value} at {place} [is met by {yes}|allows no bulb beside it], so {told}",
                "the {value} at {place} has too many bulbs[, with {yes}]",
            ),
            Saying::new(
                "clue needs all",
                Voice::Count,
                "the {value} at {place} has no other cells left for its bulb{s}, so {told}",
                "the {value} at {place} has too few cells left for its bulb{s}",
            ),
        ),
    ],
    ..Wording::PLAIN
};

struct LightUpTeller(Grid);

pub(super) fn telling(board: &Grid) -> Telling {
    let white = || board.cells_where(|code| code == WHITE);
    let subjects = white().map(|cell| Subject { cell, digit: None, is_given: false }).collect();
    Telling::new(state(board), subjects, LightUpTeller(board.clone()))
}

impl Teller for LightUpTeller {
    fn board(&self) -> &Grid {
        &self.0
    }

    fn wording(&self) -> &'static Wording {
        &WORDING
    }

    fn is_instant(&self, rule: Rule) -> bool {
        rule == BULBS_SEE_EACH_OTHER
    }
}
