//! Sudoku: fill the blanks so that every row, column and box holds each digit once.

mod bands;
mod disguise;
mod evolution;
mod generate;
mod graph;
mod hardest;
mod nine;
mod notation;
mod partial;
mod reference;
mod rules;
mod search;
mod settings;
mod singles;
mod solver;
mod statement;
mod swaps;
mod telling;
mod thin;

use crate::explain::Telling;
use crate::{
    Difficulty, Encoding, Facts, Flag, Generating, Generator, Graph, Grid, Grids, Rng, Size, Solutions, Solving,
    Statement, Style, Violation,
};
pub(crate) use rules::box_size;
pub(crate) use settings::CLUES;
pub use settings::Clues;
use solver::by_direct_rules;
use telling::telling;

pub(crate) const BLANK: u8 = 0;
pub const SIDES: [usize; 7] = [4, 6, 8, 9, 12, 16, 25];

pub struct Sudoku;

static FACTS: Facts = Facts {
    name: "sudoku",
    title: "Sudoku",
    default_side: 9,
    max_side: 25,
    violations: &rules::KINDS,
    mark: None,
    methods: &search::METHODS,
    notation: &Sudoku,
};

impl Grids for Sudoku {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn check_size(&self, size: Size) -> Result<(), String> {
        match size.rows == size.cols && SIDES.contains(&size.rows) {
            true => Ok(()),
            false => Err(format!("a Sudoku is a square of side 4, 6, 8, 9, 12, 16 or 25, not {size}")),
        }
    }

    fn largest_board_code(&self, size: Size) -> u8 {
        size.rows as u8
    }

    fn label_codes(&self, size: Size) -> usize {
        size.rows + 1
    }

    fn is_open(&self, code: u8) -> bool {
        code == BLANK
    }

    fn features(&self, board: &Grid) -> Vec<(&'static str, usize)> {
        vec![("clues", board.cells_where(|code| code != BLANK).count())]
    }
}

impl Solving for Sudoku {
    fn deterministic_methods(&self) -> &'static [&'static str] {
        &[crate::search::RULES, "backtrack", "forward-check", "naked-twins"]
    }

    fn violations(&self, board: &Grid, answer: &Grid) -> Vec<Violation> {
        rules::violations(board, answer)
    }

    fn telling(&self, board: &Grid) -> Telling {
        telling(board)
    }

    fn solve(&self, board: &Grid, limit: usize, nodes: u64) -> Solutions {
        solver::solve(board, limit, nodes)
    }

    fn reference_count(&self, board: &Grid, limit: usize) -> usize {
        reference::count(board, limit)
    }

    fn grade(&self, board: &Grid, solution: &Grid) -> Difficulty {
        solver::grade(board, solution)
    }
}

impl Generating for Sudoku {
    fn renumbers(&self) -> bool {
        true
    }

    fn flags(&self) -> &'static [Flag] {
        &[CLUES]
    }

    fn complete_style(&self, style: &mut Style, size: Size) -> Result<(), String> {
        settings::complete(style, size)
    }

    fn generator(&self, style: &Style, size: Size) -> Generator<'_> {
        let (style, clue_counts) = (style.clone(), settings::clue_counts(style, size));
        Box::new(move |grade, rng| generate::generate(&style, clue_counts.as_deref(), size, grade, rng))
    }

    fn needs_search(&self, style: &Style) -> bool {
        matches!(settings::clues(style), Some(Clues::Count(_)))
    }

    fn forget_size(&self, style: &mut Style) {
        style.own.set(&CLUES, settings::clues(style).filter(|&clues| clues != Clues::Minimal));
    }

    fn sweep(&self, style: &mut Style, name: &str, value: &str) -> Option<Result<(), String>> {
        if name == "blanks" { Some(settings::set_blanks(style, value)) } else { style.own.parse(name, value) }
    }

    fn fingerprint(&self, board: &Grid) -> u64 {
        disguise::fingerprint(board)
    }

    fn augment(&self, board: &Grid, label: &Grid, rng: &mut Rng) -> (Grid, Grid) {
        disguise::augment(board, label, rng)
    }
}

impl Encoding for Sudoku {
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
}
