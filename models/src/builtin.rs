//! The trained networks that are built into the binary. The recipes `PUZZLE-best` and `generalist` make them.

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

macro_rules! builtin {
    ($name:literal) => {
        Builtin {
            puzzle: $name,
            config: include_str!(concat!("../builtin/", $name, "/config.json")),
            weights: include_bytes!(concat!("../builtin/", $name, "/model.safetensors")),
        }
    };
}

static BUILTINS: [Builtin; 3] = [builtin!("lightup"), builtin!("sudoku"), builtin!("hitori")];
pub(crate) static GENERALIST: Builtin = builtin!("generalist");

/// A puzzle's own model.
pub fn of(puzzle: &dyn Puzzle) -> Result<&'static Builtin> {
    let found = BUILTINS.iter().find(|builtin| builtin.puzzle == puzzle.facts().name);
    found.ok_or_else(|| format!("there is no built-in model for {}", puzzle.facts().title).into())
}
