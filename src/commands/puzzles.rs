use crate::console::say;
use crate::exit::Exit;
use crate::flags::{AnyPuzzle, puzzle_parser};
use anyhow::Result;
use gridsmith_puzzles::search::Solver;
use gridsmith_puzzles::{PUZZLES, Size};
use serde::Serialize;

/// List the puzzles with their rules, sizes and codes
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gridsmith puzzles\n  gridsmith puzzles tents --json")]
pub struct Puzzles {
    /// [default: all]
    #[arg(value_parser = puzzle_parser(), value_name = "PUZZLE")]
    puzzles: Vec<AnyPuzzle>,
    /// Print a line of JSON for each
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Entry {
    name: &'static str,
    title: &'static str,
    default_side: usize,
    max_side: usize,
    rules: String,
    board_codes: &'static str,
    label_codes: &'static str,
    violations: &'static [&'static str],
    solvers: Vec<&'static str>,
}

impl Entry {
    fn new(puzzle: AnyPuzzle) -> Entry {
        let facts = puzzle.facts();
        let [board_codes, label_codes] = facts.notation.code_legend();
        Entry {
            name: facts.name,
            title: facts.title,
            default_side: facts.default_side,
            max_side: facts.max_side,
            rules: facts.notation.rules(puzzle.with_margin(Size::square(facts.default_side))),
            board_codes,
            label_codes,
            violations: facts.violations,
            solvers: Solver::names(puzzle),
        }
    }

    fn text(&self) -> String {
        let Entry { name, title, default_side, max_side, rules, board_codes, label_codes, .. } = self;
        format!(
            "{name}: {title}, {default_side} cells a side by default, and up to {max_side}\n  {rules}\n  \
             Board: {board_codes}\n  Label: {label_codes}\n"
        )
    }
}

impl Puzzles {
    pub fn run(self) -> Result<Exit> {
        let chosen = if self.puzzles.is_empty() { PUZZLES } else { &self.puzzles };
        for entry in chosen.iter().copied().map(Entry::new) {
            say(if self.json { serde_json::to_string(&entry)? } else { entry.text() })?;
        }
        Ok(Exit::Done)
    }
}
