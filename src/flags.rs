//! The flags that several commands share.

use crate::console::Console;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gridsmith_models::Placement;
use gridsmith_puzzles::{PUZZLES, Puzzle, by_name};

pub type AnyPuzzle = &'static dyn Puzzle;

pub fn puzzle_parser() -> impl TypedValueParser<Value = AnyPuzzle> {
    PossibleValuesParser::new(PUZZLES.iter().map(|puzzle| puzzle.facts().name)).try_map(|name| by_name(&name))
}

#[derive(clap::Args)]
pub struct DeviceFlag {
    /// auto: the CPU or a GPU, whichever is faster. Or cpu, cuda, cuda:N, mps, or cpu-tensors: a GPU's code on the CPU
    #[arg(long, default_value = "auto", help_heading = "Machine")]
    pub device: String,
    /// About how much of a GPU's memory the boards in hand may take
    #[arg(long, default_value_t = Placement::WORKING_MEGABYTES, value_name = "MB", value_parser = clap::value_parser!(u64).range(1..), help_heading = "Machine")]
    pub device_memory: u64,
}

impl DeviceFlag {
    pub fn place(&self) -> anyhow::Result<Placement> {
        Placement::set_working_megabytes(self.device_memory);
        Ok(Placement::announce(&self.device, &Console)?)
    }
}
