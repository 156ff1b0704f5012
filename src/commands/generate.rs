use crate::console::Console;
use crate::exit::Exit;
use crate::flags::{AnyPuzzle, puzzle_parser};
use anyhow::Result;
use gridsmith_data::{Part, Request};
use std::path::PathBuf;

/// Generate a labelled dataset. The same command continues an unfinished one
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gridsmith generate lightup --count 100000 --out runs/data\n  \
    gridsmith generate sudoku --count 1000 --difficulty medium..hard --out runs/sudoku-data\n  \
    gridsmith generate hitori --count 1000000 --size 8..12 --part 3/16 --out runs/parts/3")]
pub struct Generate {
    #[arg(value_parser = puzzle_parser())]
    puzzle: AnyPuzzle,
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Do share I of N, for `merge` to join
    #[arg(long, value_name = "I/N")]
    part: Option<Part>,
    #[command(flatten)]
    settings: Request,
}

impl Generate {
    pub fn run(self) -> Result<Exit> {
        crate::console::say(gridsmith_data::make_dataset(self.puzzle, self.settings, self.part, &self.out, &Console)?)?;
        Ok(Exit::Done)
    }
}
