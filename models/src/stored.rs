//! Loading a model from a run's folder, or from the binary.

use crate::{Arrays, Net, builtin};
use gridsmith_data::{Error, InFile, Result, Watcher};
use gridsmith_eval::run::weights::{Kept, Provenance};
use gridsmith_eval::run::{CONFIG, RunRecord};
use gridsmith_puzzles::{Puzzle, by_name};
use std::fs;
use std::path::{Path, PathBuf};

/// A trained network, and the record of its training.
#[derive(Clone)]
pub struct Model {
    /// A run's folder, or the name of a built-in model.
    pub run: PathBuf,
    pub record: RunRecord,
    pub net: Net,
    pub weights: Provenance,
}

/// What a run holds. A build without libtorch reads it too, whatever the network.
pub struct StoredModel {
    pub record: RunRecord,
    /// Those of a safetensors file.
    bytes: Vec<u8>,
    pub weights: Provenance,
}

impl StoredModel {
    /// Refuses weights that have changed since they were saved.
    pub fn read(run: &Path, kept: Kept) -> Result<StoredModel> {
        let (record, bytes) = match builtin::name_in(run) {
            Some(_) if kept == Kept::Best => return Err(Error::new(run, "a built-in model has only its last weights")),
            Some(name) => builtin::files(name)?,
            None => (RunRecord::read(run)?, read_weights(&run.join(kept.file()))?),
        };
        Ok(StoredModel { weights: Provenance::of(run, &record, kept, &bytes)?, record, bytes })
    }

    pub fn arrays(&self) -> Result<Arrays, String> {
        Arrays::read_all(&self.bytes)
    }
}

impl Model {
    /// Loads a run's folder, `builtin:generalist`, or `builtin:PUZZLE`: that puzzle's own model if it has one, and
    /// else the generalist.
    pub fn load(run: &Path, kept: Kept) -> Result<Model> {
        let StoredModel { mut record, bytes, weights } = StoredModel::read(run, kept)?;
        let net = Net::described(record.puzzle()?, &record.architecture).in_file(&run.join(CONFIG))?;
        let mut net = net.with_weights(&bytes).in_file(&run.join(kept.file()))?;
        if let Some(puzzle) = builtin::name_in(run).and_then(|name| by_name(name).ok()) {
            net = net.for_puzzle(puzzle)?;
        }
        // So that runs of one design compare equal, whichever release wrote them.
        record.architecture = net.architecture();
        Ok(Model { run: run.into(), record, net, weights })
    }

    /// The last weights, to answer boards with. `builtin` alone stands for `builtin:NAME`.
    pub fn load_as(name: &str, run: &Path, watcher: &dyn Watcher) -> Result<Model> {
        let model = Model::load(&Model::resolve(run, name), Kept::Last)?;
        model.warn(watcher);
        Ok(model)
    }

    pub fn load_for(puzzle: &'static dyn Puzzle, run: &Path, watcher: &dyn Watcher) -> Result<Net> {
        Model::load_as(puzzle.facts().name, run, watcher)?.net.for_puzzle(puzzle).in_file(run)
    }

    /// The run, but `builtin:NAME` for `builtin`.
    pub fn resolve(run: &Path, name: &str) -> PathBuf {
        if run == Path::new("builtin") { format!("builtin:{name}").into() } else { run.into() }
    }

    pub(crate) fn warn(&self, watcher: &dyn Watcher) {
        if let Some(warning) = &self.weights.warning {
            watcher.warn(&format!("{}: {warning}", self.run.display()));
        }
    }
}

fn read_weights(path: &Path) -> Result<Vec<u8>> {
    if !path.is_file() {
        let cause = "it is missing: run the train command again, which restores it if a checkpoint holds it";
        return Err(Error::new(path, cause));
    }
    fs::read(path).in_file(path)
}
