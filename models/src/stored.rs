//! Loading a model from a run's folder, or from the binary.

use crate::error::Result;
use crate::generalist::Generalist;
use crate::{Blueprint, Net, NetError, Network, builtin};
use gridsmith_puzzles::{Puzzle, by_name};
use serde::Deserialize;
use serde_json::Value;
use std::fs;
use std::path::Path;

/// The newest layout of a run's folder that is read.
const FORMAT: u64 = 1;
const CONFIG: &str = "config.json";
const MAX_CONFIG_BYTES: u64 = 16 << 20;

#[non_exhaustive]
pub struct Stored {
    pub net: Net,
    /// All of its `config.json`.
    pub config: Value,
}

/// Loads the last or the `best` weights of a run's folder, `builtin:generalist`, or `builtin:PUZZLE`: that
/// puzzle's own model if it has one, and else the generalist.
pub fn load(run: impl AsRef<Path>, best: bool) -> Result<Stored> {
    let folder = run.as_ref();
    let refuse = |path: &Path, cause: &str| Err(NetError::Mismatch(cause.into()).in_file(path));
    if let Some(name) = folder.to_str().and_then(|run| run.strip_prefix("builtin:")) {
        if best {
            return refuse(folder, "a built-in model has only its last weights");
        }
        return load_built_in(name);
    }
    let path = folder.join(CONFIG);
    match fs::metadata(&path) {
        Err(_) => return refuse(folder, "this is not a run: it has no config.json"),
        Ok(file) if !file.is_file() || file.len() > MAX_CONFIG_BYTES => {
            return refuse(&path, &format!("this is not a file of at most {MAX_CONFIG_BYTES} bytes"));
        }
        Ok(_) => {}
    }
    let read = || read_config(&fs::read_to_string(&path)?);
    let (puzzle, blueprint, config) = read().map_err(|error| error.in_file(&path))?;

    let path = folder.join(if best { "best.safetensors" } else { "model.safetensors" });
    if !path.is_file() {
        return refuse(&path, "it is missing: run the train command again, which restores it if a checkpoint holds it");
    }
    let read = || Net::with_weights(puzzle, blueprint, &fs::read(&path)?);
    Ok(Stored { net: read().map_err(|error| error.in_file(&path))?, config })
}

fn load_built_in(name: &str) -> Result<Stored> {
    let wanted = (name != Generalist.name()).then(|| by_name(name)).transpose()?;
    let builtin = wanted.and_then(|puzzle| builtin::of(puzzle).ok()).unwrap_or(&builtin::GENERALIST);
    let (puzzle, blueprint, config) = read_config(builtin.config)?;
    Ok(Stored { net: Net::with_weights(wanted.unwrap_or(puzzle), blueprint, builtin.weights)?, config })
}

fn read_config(text: &str) -> Result<(&'static dyn Puzzle, Blueprint, Value)> {
    #[derive(Deserialize)]
    struct Version {
        format: u64,
    }
    #[derive(Deserialize)]
    struct Model {
        puzzle: String,
        architecture: Blueprint,
    }
    let config: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
    let Version { format } = Version::deserialize(&config)?;
    if !(1..=FORMAT).contains(&format) {
        let cause = format!("it is in format {format}, and this gridsmith reads up to {FORMAT}: use a newer one");
        return Err(NetError::Mismatch(cause));
    }
    let Model { puzzle, architecture } = Model::deserialize(&config)?;
    let puzzle = by_name(&puzzle)?;
    architecture.check(puzzle)?;
    Ok((puzzle, architecture, config))
}
