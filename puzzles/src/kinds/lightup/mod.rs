//! Light Up (Akari): light every white cell with bulbs that do not see each other, and meet each wall's number.

mod disguise;
mod draft;
mod generate;
mod graph;
mod layout;
mod lighting;
mod notation;
mod reference;
mod rival;
mod rules;
mod search;
mod settings;
mod solver;
mod statement;
mod telling;
mod thin;

use crate::bits::with_words;
use crate::explain::Telling;
use crate::{
    Answer, Difficulty, Encoding, Facts, Flag, Generating, Generator, Graph, Grid, Grids, Rng, Size, Solutions,
    Solving, Statement, Style, Violation,
};
use generate::generator;
pub(crate) use settings::WALLS;
use solver::{direct_rules, grade, solve};
use telling::telling;

/// Codes 0 to 4 are numbered walls.
pub(crate) const WALL: u8 = 5;
pub const WHITE: u8 = 6;
pub const BULB: u8 = 7;
pub(crate) const LIT: u8 = 8;
/// In an unfinished label: unlit, and known to hold no bulb.
pub(crate) const NO_BULB: u8 = 9;

pub struct LightUp;

static FACTS: Facts = Facts {
    name: "lightup",
    title: "Light Up",
    default_side: 7,
    max_side: 128,
    violations: &rules::KINDS,
    mark: Some((BULB, "bulbs")),
    methods: &search::METHODS,
    notation: &LightUp,
};

fn by_direct_rules(board: &Grid) -> Answer {
    with_words!(board.size, direct_rules(board))
}

impl Grids for LightUp {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn largest_board_code(&self, _: Size) -> u8 {
        WHITE
    }

    fn unmarked(&self) -> u8 {
        LIT
    }

    fn label_codes(&self, _: Size) -> usize {
        usize::from(NO_BULB) + 1
    }

    fn is_open(&self, code: u8) -> bool {
        code == WHITE
    }

    fn features(&self, board: &Grid) -> Vec<(&'static str, usize)> {
        let count = |below| board.cells_where(|code| code < below).count();
        vec![("walls", count(WHITE)), ("clues", count(WALL))]
    }
}

impl Solving for LightUp {
    fn deterministic_methods(&self) -> &'static [&'static str] {
        &[crate::search::RULES]
    }

    fn violations(&self, board: &Grid, answer: &Grid) -> Vec<Violation> {
        rules::violations(board, answer)
    }

    fn fitness(&self, board: &Grid, answer: &Grid) -> f64 {
        lighting::fitness(board, answer)
    }

    fn telling(&self, board: &Grid) -> Telling {
        telling(board)
    }

    fn solve(&self, board: &Grid, limit: usize, nodes: u64) -> Solutions {
        with_words!(board.size, solve(board, limit, nodes))
    }

    fn reference_count(&self, board: &Grid, limit: usize) -> usize {
        reference::count(board, limit)
    }

    fn grade(&self, board: &Grid, solution: &Grid) -> Difficulty {
        with_words!(board.size, grade(board, solution))
    }
}

impl Generating for LightUp {
    fn flags(&self) -> &'static [Flag] {
        &[WALLS, settings::PLACEMENT]
    }

    fn complete_style(&self, style: &mut Style, size: Size) -> Result<(), String> {
        settings::complete(style, size)
    }

    fn generator(&self, style: &Style, size: Size) -> Generator<'_> {
        with_words!(size, generator(style, size))
    }

    fn fingerprint(&self, board: &Grid) -> u64 {
        disguise::fingerprint(board)
    }

    fn augment(&self, board: &Grid, label: &Grid, rng: &mut Rng) -> (Grid, Grid) {
        disguise::augment(board, label, rng)
    }
}

impl Encoding for LightUp {
    fn statement(&self, board: &Grid) -> Statement {
        statement::state(board)
    }

    fn graph(&self, board: &Grid) -> Graph {
        graph::graph(board)
    }

    fn encode(&self, board: &Grid, label: &Grid) -> Vec<bool> {
        graph::encode(board, label)
    }

    fn decode(&self, board: &Grid, beliefs: &[f32]) -> Grid {
        graph::decode(board, beliefs)
    }

    fn complete_answer(&self, board: &Grid, choices: &Grid) -> Grid {
        rules::with_bulbs(board, |cell| choices.cells[cell] == BULB)
    }
}
