//! The trained networks that are built into the binary. The recipes `PUZZLE-best` make them.

#[cfg(feature = "torch")]
#[allow(deprecated)]
pub use crate::compat::find;
use crate::error::Result;
use gridsmith_puzzles::Puzzle;

/// The two files of a run.
pub struct Builtin {
    puzzle: &'static str,
    pub config: &'static str,
    pub weights: &'static [u8],
}

macro_rules! builtins {
    ($($puzzle:literal),*) => {
        &[$(Builtin {
            puzzle: $puzzle,
            config: include_str!(concat!("../builtin/", $puzzle, "/config.json")),
            weights: include_bytes!(concat!("../builtin/", $puzzle, "/model.safetensors")),
        }),*]
    };
}

const BUILTINS: &[Builtin] = builtins!("lightup", "sudoku", "hitori");

pub fn of(puzzle: &dyn Puzzle) -> Result<&'static Builtin> {
    let found = BUILTINS.iter().find(|builtin| builtin.puzzle == puzzle.facts().name);
    found.ok_or_else(|| format!("there is no built-in model for {}", puzzle.facts().title).into())
}
