//! Hitori: shade cells so that no number repeats in a line, no shaded cells touch, and the rest stay connected.

mod disguise;
mod generate;
mod graph;
mod notation;
mod reference;
mod rules;
mod search;
mod solver;
mod statement;
mod telling;

use crate::bits::with_words;
use crate::explain::Telling;
use crate::{
    Answer, Difficulty, Encoding, Facts, Generating, Generator, Graph, Grid, Grids, Rng, Size, Solutions, Solving,
    Statement, Style, Symmetry, Violation,
};
use generate::generator;
use solver::{direct_rules, grade, solve};
use telling::telling;

/// On a board: a cell that clashes with no other.
pub(crate) const NO_NUMBER: u8 = 0;
pub(crate) const UNSHADED: u8 = 0;
pub(crate) const SHADED: u8 = 1;

pub struct Hitori;

static FACTS: Facts = Facts {
    name: "hitori",
    title: "Hitori",
    default_side: 8,
    max_side: 64,
    violations: &rules::KINDS,
    mark: Some((SHADED, "shaded cells")),
    methods: &search::METHODS,
    notation: &Hitori,
};

fn by_direct_rules(board: &Grid) -> Answer {
    with_words!(board.size, direct_rules(board))
}

impl Grids for Hitori {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn largest_board_code(&self, _: Size) -> u8 {
        u8::MAX
    }

    fn label_codes(&self, _: Size) -> usize {
        2
    }

    fn is_open(&self, _: u8) -> bool {
        true
    }

    fn features(&self, board: &Grid) -> Vec<(&'static str, usize)> {
        let mut repeated = vec![false; board.cells.len()];
        rules::for_each_twin_group(board, |twins| twins.iter().for_each(|&cell| repeated[cell] = true));
        vec![("repeated cells", repeated.into_iter().filter(|&repeated| repeated).count())]
    }
}

impl Solving for Hitori {
    fn deterministic_methods(&self) -> &'static [&'static str] {
        &[crate::search::RULES, "brute-force", "backtrack", "infer"]
    }

    fn violations(&self, board: &Grid, answer: &Grid) -> Vec<Violation> {
        rules::violations(board, answer)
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

impl Generating for Hitori {
    fn renumbers(&self) -> bool {
        true
    }

    fn complete_style(&self, style: &mut Style, _: Size) -> Result<(), String> {
        FACTS.refuse("symmetry", style.symmetry != Symmetry::None)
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

impl Encoding for Hitori {
    fn statement(&self, board: &Grid) -> Statement {
        statement::state(board)
    }

    fn graph(&self, board: &Grid) -> Graph {
        graph::graph(board)
    }

    fn encode(&self, _: &Grid, label: &Grid) -> Vec<bool> {
        graph::encode(label)
    }

    fn decode(&self, board: &Grid, beliefs: &[f32]) -> Grid {
        graph::decode(board, beliefs)
    }
}
