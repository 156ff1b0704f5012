mod answerer;
pub mod compare;
pub mod completions;
pub mod doctor;
pub mod export;
pub mod generate;
pub mod import;
pub mod inspect;
pub mod merge;
pub mod run;
pub mod score;
pub mod solve;
pub mod verify;

pub mod eval;
pub mod puzzles;
pub mod report;

#[cfg_attr(not(feature = "networks"), path = "no_train.rs")]
pub mod train;

use crate::cli::Exit;
use crate::console;
pub use answerer::AnswererFlags;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gridsmith_data::files::is_standard_output;
use gridsmith_models::Placement;
use gridsmith_puzzles::text::{Format, ReadOptions};
use gridsmith_puzzles::{PUZZLES, Puzzle, by_name};
use std::path::Path;

type AnyPuzzle = &'static dyn Puzzle;

fn puzzle_parser() -> impl TypedValueParser<Value = AnyPuzzle> {
    PossibleValuesParser::new(PUZZLES.iter().map(|puzzle| puzzle.facts().name)).try_map(|name| by_name(&name))
}

/// How to read files of boards.
#[derive(clap::Args)]
struct ReadFlags {
    /// The format of the files of boards
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    field: BoardField,
}

impl ReadFlags {
    fn options(&self) -> ReadOptions {
        ReadOptions::new(self.format, self.field.board_field.clone())
    }
}

#[derive(clap::Args)]
struct BoardField {
    /// The column, or the keys joined by dots, that holds the board
    #[arg(long, value_name = "PATH")]
    board_field: Option<String>,
}

/// Prints a result, unless standard output is taken by a file that was named `-`.
fn say_beside(file: Option<&Path>, text: &str) -> std::io::Result<()> {
    if file.is_some_and(is_standard_output) {
        text.lines().for_each(console::note);
        return Ok(());
    }
    console::say(text)
}

#[derive(clap::Args)]
struct DeviceFlag {
    /// auto, cpu, cuda, cuda:N, mps, or cpu-tensors: a GPU's code on the CPU
    #[arg(long, default_value = "auto", help_heading = "Machine")]
    device: String,
    /// About how much of a GPU's memory the boards in hand may take
    #[arg(long, default_value_t = Placement::WORKING_MEGABYTES, value_name = "MB", value_parser = clap::value_parser!(u64).range(1..), help_heading = "Machine")]
    device_memory: u64,
}

impl DeviceFlag {
    fn place(&self) -> anyhow::Result<Placement> {
        Placement::set_working_megabytes(self.device_memory);
        crate::networks::place(&self.device)
    }
}

/// The status of a command that ran to its end, and met this many faults on the way.
fn status(faults: usize) -> Exit {
    if faults > 0 { Exit::Faults } else { Exit::Done }
}

#[derive(clap::Args)]
pub(crate) struct WeightsFlag {
    /// best has the lowest validation loss, and so hides overfitting
    #[arg(long, default_value = "last", value_parser = ["last", "best"])]
    weights: String,
}

impl WeightsFlag {
    pub fn are_best(&self) -> bool {
        self.weights == "best"
    }
}
