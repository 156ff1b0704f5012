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

#[cfg(feature = "networks")]
pub mod eval;
#[cfg(feature = "networks")]
pub mod report;
#[cfg(feature = "networks")]
pub mod train;

#[cfg(not(feature = "networks"))]
pub mod absent;
#[cfg(not(feature = "networks"))]
pub use {absent as eval, absent as report, absent as train};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use gridsmith_puzzles::{PUZZLES, Puzzle, by_name};
use std::process::ExitCode;

type AnyPuzzle = &'static dyn Puzzle;

fn puzzle_parser() -> impl TypedValueParser<Value = AnyPuzzle> {
    PossibleValuesParser::new(PUZZLES.iter().map(|puzzle| puzzle.facts().name)).try_map(|name| by_name(&name))
}

#[derive(clap::Args)]
struct DeviceFlag {
    /// auto, cpu, cuda, cuda:N or mps
    #[arg(long, default_value = "auto", help_heading = "Machine")]
    device: String,
}

/// The status of a command that ran to its end, and met this many faults on the way.
fn status(faults: usize) -> ExitCode {
    ExitCode::from(u8::from(faults > 0))
}
