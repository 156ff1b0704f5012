//! Which step a run's weights are from, and whether they are still as they were saved.
//!
//! `model.safetensors` holds the weights and nothing else, so `weights.json` beside it records each saving.

use crate::run::{Metric, RunRecord, read_metrics};
use gridsmith_data::files::{self, Existing};
use gridsmith_data::{Error, InFile, Result};
use safetensors::SafeTensors;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};

/// The two files of weights that a run keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Kept {
    #[default]
    Last,
    Best,
}

impl Kept {
    pub fn file(self) -> &'static str {
        match self {
            Kept::Last => "model.safetensors",
            Kept::Best => "best.safetensors",
        }
    }
}

const LEDGER: &str = "weights.json";
const CHECKPOINTS: &str = "checkpoints";

/// One saving of a file of weights.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Saving {
    file: String,
    sha256: String,
    step: u64,
    /// The budget that the run had then used up, if it had.
    finished: Option<Value>,
}

fn read_ledger(run: &Path) -> Result<Vec<Saving>> {
    let path = run.join(LEDGER);
    if !path.exists() {
        return Ok(Vec::new());
    }
    let damaged = |error| format!("it is damaged ({error}): run the train command again, or remove it");
    serde_json::from_slice(&fs::read(&path).in_file(&path)?).map_err(damaged).in_file(&path)
}

/// Writes the weights of a step. `finished` is the run's budget, as `config.json` has it, if that is used up.
pub fn save(run: &Path, kept: Kept, bytes: &[u8], step: u64, finished: Option<Value>) -> Result<()> {
    let (file, path) = (kept.file(), run.join(kept.file()));
    let saving = Saving { file: file.into(), sha256: files::sha256(bytes), step, finished };
    let mut ledger = read_ledger(run).unwrap_or_default();
    // The record comes first, and keeps the saving that is there now, so that a kill between the two leaves both true.
    let present = files::sha256_of_file(&path).ok().filter(|present| *present != saving.sha256);
    ledger.retain(|earlier| earlier.file != file || Some(&earlier.sha256) == present.as_ref());
    ledger.push(saving);
    ledger.sort_by(|a, b| a.file.cmp(&b.file));
    files::write_json(&run.join(LEDGER), Existing::Replace, &ledger)?;
    files::write(&path, Existing::Replace, bytes)
}

/// Whether a file of weights is there, and is as it was saved if that is on record.
pub fn is_intact(run: &Path, kept: Kept) -> bool {
    let file = kept.file();
    let Ok(sha256) = files::sha256_of_file(&run.join(file)) else { return false };
    let ledger = read_ledger(run).unwrap_or_default();
    let mut savings = ledger.iter().filter(|saving| saving.file == file).peekable();
    savings.peek().is_none() || savings.any(|saving| saving.sha256 == sha256)
}

/// The checkpoints of a run, newest first.
pub fn checkpoints(run: &Path) -> Vec<PathBuf> {
    let step =
        |path: &Path| path.file_name()?.to_str()?.strip_prefix("step-")?.strip_suffix(".ckpt")?.parse::<u64>().ok();
    let entries = fs::read_dir(run.join(CHECKPOINTS)).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(|path| step(path).is_some()).collect();
    paths.sort_by_key(|path| std::cmp::Reverse(step(path)));
    paths
}

pub fn checkpoint_path(run: &Path, step: u64) -> PathBuf {
    run.join(CHECKPOINTS).join(format!("step-{step:09}.ckpt"))
}

/// What is known of the weights that are scored.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Provenance {
    pub step: Option<u64>,
    /// Why they are not those of a finished run's last step.
    pub warning: Option<String>,
}

impl Provenance {
    /// Refuses the `bytes` of a file of weights if they have changed since they were saved.
    pub fn of(run: &Path, config: &RunRecord, kept: Kept, bytes: &[u8]) -> Result<Provenance> {
        // Curves that are damaged are refused where they are needed.
        let (metrics, sha256) = (&read_metrics(run).unwrap_or_default(), files::sha256(bytes));
        let savings: Vec<Saving> = read_ledger(run)?.into_iter().filter(|saving| saving.file == kept.file()).collect();
        if savings.is_empty() && kept == Kept::Last {
            return Provenance::from_checkpoints(run, config, metrics, bytes);
        }
        if savings.is_empty() {
            let loss = |metric: &&Metric| metric.val.unwrap_or(metric.train).loss;
            let lowest = metrics.iter().min_by(|a, b| loss(a).total_cmp(&loss(b)));
            return Ok(Provenance { step: lowest.map(|metric| metric.step), warning: None });
        }
        let Some(saving) = savings.iter().rfind(|saving| saving.sha256 == sha256) else {
            let cause = format!(
                "it was damaged or altered after it was saved: its checksum is not that in {LEDGER}. Run the train \
                 command again, which restores them if a checkpoint holds them, or remove {LEDGER} to use these as they are"
            );
            return Err(Error::new(&run.join(kept.file()), cause));
        };
        let is_last = kept == Kept::Best || saving.finished.as_ref() == Some(&config.training["budget"]);
        Ok(Provenance::at(saving.step, is_last, metrics))
    }

    fn at(step: u64, is_last: bool, metrics: &[Metric]) -> Provenance {
        let curves = match metrics.last() {
            Some(last) if last.step > step => format!(", while its curves go on to step {}", last.step),
            _ => String::new(),
        };
        let warning = format!(
            "the run is unfinished, and its weights are from step {step}{curves}. Run the train command again to finish it"
        );
        Provenance { step: Some(step), warning: (!is_last).then_some(warning) }
    }

    /// For a run without a ledger: the weights are from the step of the checkpoint that holds them.
    fn from_checkpoints(run: &Path, config: &RunRecord, metrics: &[Metric], bytes: &[u8]) -> Result<Provenance> {
        #[derive(Deserialize)]
        struct State {
            step: u64,
            finished: Option<Value>,
        }
        let weights = SafeTensors::deserialize(bytes).in_file(run)?;
        let mut newest = None;
        for path in checkpoints(run) {
            let file = fs::read(&path).in_file(&path)?;
            let Some((head, tensors)) = split_checkpoint(&file) else { continue };
            let (state, _): (State, serde::de::IgnoredAny) = serde_json::from_slice(head).in_file(&path)?;
            let saved = SafeTensors::deserialize(tensors).in_file(&path)?;
            let is_saved = |(name, tensor)| saved.tensor(&format!("model.{name}")).is_ok_and(|saved| saved == tensor);
            if weights.iter().all(is_saved) {
                let is_last = state.finished.as_ref() == Some(&config.training["budget"]);
                return Ok(Provenance::at(state.step, is_last, metrics));
            }
            newest.get_or_insert(state);
        }
        let warning = newest.map(|State { step, finished }| match finished {
            Some(_) => format!("its weights are not those of its last step, {step}: they were damaged or replaced"),
            None => format!("the run is unfinished, and its weights are from an unknown step before step {step}"),
        });
        Ok(Provenance { step: None, warning: warning.map(|warning| warning + ". Run the train command again") })
    }
}

/// The line of JSON and the tensors of a checkpoint, if it is whole.
pub fn split_checkpoint(file: &[u8]) -> Option<(&[u8], &[u8])> {
    let bytes = files::unsealed(file)?;
    Some(bytes.split_at(bytes.iter().position(|&byte| byte == b'\n')? + 1))
}
