//! The trained networks that are built into the binary. The recipes `PUZZLE-best` make them.

use crate::{Architecture, Error, Model, Result};
use gridsmith_puzzles::Puzzle;
use tch::Device;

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

pub fn find(puzzle: &dyn Puzzle) -> Result<&'static Builtin> {
    let found = BUILTINS.iter().find(|builtin| builtin.puzzle == puzzle.facts().name);
    found.ok_or_else(|| Error(format!("there is no built-in model for {}", puzzle.facts().title)))
}

impl Model {
    pub fn builtin(puzzle: &'static dyn Puzzle, device: Device) -> Result<Model> {
        #[derive(serde::Deserialize)]
        struct Config {
            architecture: Architecture,
        }
        let builtin = find(puzzle)?;
        let Config { architecture } = serde_json::from_str(builtin.config).map_err(|error| Error(error.to_string()))?;
        let mut model = Model::untrained(puzzle, architecture, 0, device)?;
        model.weights.load(builtin.weights).map(|()| model)
    }
}
