//! The trained networks that are built into the binary. The recipes `PUZZLE-best` and `generalist` make them.

use gridsmith_data::Result;
use gridsmith_eval::run::RunRecord;
use gridsmith_puzzles::by_name;
use std::path::Path;

/// Its name, and the two files of its run.
type Builtin = (&'static str, &'static str, &'static [u8]);

macro_rules! builtin {
    ($name:literal) => {
        (
            $name,
            include_str!(concat!("../builtin/", $name, "/config.json")),
            include_bytes!(concat!("../builtin/", $name, "/model.safetensors")),
        )
    };
}

static OWN: [Builtin; 3] = [builtin!("lightup"), builtin!("sudoku"), builtin!("hitori")];
static GENERALIST: Builtin = builtin!("generalist");

/// What follows `builtin:`.
pub(crate) fn name_in(run: &Path) -> Option<&str> {
    run.to_str()?.strip_prefix("builtin:")
}

/// The record and the weights of a puzzle's own model, or else of the generalist.
pub(crate) fn files(name: &str) -> Result<(RunRecord, Vec<u8>)> {
    let name = if name == GENERALIST.0 { name } else { by_name(name)?.facts().name };
    let (_, config, weights) = OWN.iter().find(|(own, ..)| *own == name).unwrap_or(&GENERALIST);
    Ok((serde_json::from_str(config).expect("the built-in records are whole"), weights.to_vec()))
}
