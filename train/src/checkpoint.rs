//! Checkpoints: all that a run needs to go on as if it had never stopped.
//!
//! A file is a SHA-256 of the rest, a line of JSON (the [`State`] and the batch's slots), and a safetensors
//! file (the weights, the optimiser's moments and the slots' numbers).

use crate::sampler::Sampler;
use crate::{Budget, Layout, Optimiser};
use gridsmith_data::files::{self, Existing};
use gridsmith_data::{InFile, Result};
use gridsmith_eval::run::Metric;
use gridsmith_eval::run::weights::{checkpoint_path, checkpoints, split_checkpoint};
use gridsmith_models::batch::{Batch, BatchShape, SlotRecord};
use gridsmith_models::design::UpdateRule;
use gridsmith_models::learner::{DeviceNet, Learner};
use gridsmith_models::{Net, Placement, Weights};
use safetensors::SafeTensors;
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::Path;
use tch::Tensor;

const KEPT: usize = 2;
/// The name of the slots' numbers.
const STATES: &str = "states";

/// Where a run stands. The random state and the schedule follow from `step`, `next_draw` and `seconds`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct State {
    pub step: u64,
    pub next_draw: u64,
    pub seconds: f64,
    pub metrics: Vec<Metric>,
    /// The budget under which the run came to its end, if it has.
    pub finished: Option<Budget>,
    /// The generator that can make the batch's boards again, if any are live or random ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub live_generator: Option<u32>,
    /// Where it has trained last.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
}

impl State {
    /// By the validation loss, or else the training loss. `None` before the first.
    pub fn validations_since_best(&self) -> Option<usize> {
        let losses = self.metrics.iter().rev().map(|metric| metric.val.unwrap_or(metric.train).loss);
        losses.enumerate().max_by(|a, b| b.1.total_cmp(&a.1)).map(|(since, _)| since)
    }
}

/// That of the newest checkpoint that is whole, if it tells.
pub(crate) fn last_device(run: &Path) -> Option<String> {
    let state = |path: &std::path::PathBuf| {
        let (state, _): (State, serde::de::IgnoredAny) =
            serde_json::from_slice(split_checkpoint(&fs::read(path).ok()?)?.0).ok()?;
        Some(state)
    };
    checkpoints(run).iter().find_map(state)?.device
}

/// All that training changes.
pub(crate) struct Training {
    pub net: DeviceNet,
    pub optimiser: Optimiser,
    pub batch: Box<dyn Batch>,
    pub state: State,
}

impl Training {
    pub fn new(
        net: &Net,
        placement: Placement,
        rule: UpdateRule,
        learner: &dyn Learner,
        shape: BatchShape,
    ) -> Training {
        let suit_muon: Vec<bool> = net.network.parameters().iter().map(|parameter| parameter.suits_muon).collect();
        let layout = match (placement.needs_tensors(), learner.is_portable()) {
            (true, _) => Layout::Flat,
            (false, true) => Layout::Portable,
            (false, false) => Layout::Pieces,
        };
        let mut net = DeviceNet::new(net.puzzle, &net.weights, placement);
        let mut optimiser = Optimiser::new(rule, &mut net.weights.tensors, &suit_muon, layout);
        optimiser.clips = learner.clips();
        net.weights.tensors.iter().for_each(|tensor| _ = tensor.set_requires_grad(true));
        let state = State { device: Some(placement.name()), ..State::default() };
        Training { batch: learner.batch(&net, shape), net, optimiser, state }
    }

    /// Ends a step.
    pub fn update(&mut self, gradients: Vec<Tensor>, rate: f64) {
        self.state.step += 1;
        self.optimiser.step(&mut self.net.weights.tensors, gradients, rate, self.state.step);
    }

    /// The live tensors under their names in a checkpoint.
    fn tensors(&self, states: Tensor) -> Weights {
        let (mut all, weights) = (Weights::default(), &self.net.weights);
        for (at, (name, tensor)) in weights.names.iter().zip(&weights.tensors).enumerate() {
            all.push(format!("model.{name}"), tensor.shallow_clone());
            for (moment, tensor) in ["mean", "square"].iter().zip(self.optimiser.moments.get(at).into_iter().flatten())
            {
                all.push(format!("{moment}.{name}"), tensor.shallow_clone());
            }
        }
        all.push(STATES.into(), states);
        all
    }

    /// Writes a checkpoint, and removes all but the one before it. False if a number in it is not finite.
    pub fn save(&self, run: &Path) -> Result<bool> {
        let (slots, numbers) = self.batch.save();
        let tensors = self.tensors(Tensor::from_slice(&numbers));
        if !tensors.are_finite() {
            return Ok(false);
        }
        let path = checkpoint_path(run, self.state.step);
        let bytes =
            [serde_json::to_vec(&(&self.state, slots)).in_file(&path)?, vec![b'\n'], tensors.to_safetensors()].concat();
        files::write(&path, Existing::Replace, &files::sealed(&bytes))?;
        // Any of a later step is a damaged one that the run has fallen back from.
        let all = checkpoints(run);
        let newest = all.iter().position(|other| *other == path).unwrap_or(0);
        let outdated = all.iter().enumerate().filter(|(at, _)| !(newest..newest + KEPT).contains(at));
        outdated.into_iter().try_for_each(|(_, old)| fs::remove_file(old).in_file(old))?;
        files::remove_partials(path.parent().unwrap_or(run))?;
        Ok(true)
    }

    /// Takes up the newest checkpoint that is whole. False if there is none.
    pub fn restore(&mut self, run: &Path, sampler: Sampler, watcher: &dyn gridsmith_data::Watcher) -> Result<bool> {
        for path in checkpoints(run) {
            if self.restore_from(&path, sampler)? {
                return Ok(true);
            }
            watcher.warn(&format!("{}: this checkpoint is damaged, so the one before it is used", path.display()));
        }
        Ok(false)
    }

    /// False if the checkpoint is damaged.
    pub fn restore_from(&mut self, path: &Path, sampler: Sampler) -> Result<bool> {
        let file = fs::read(path).in_file(path)?;
        let Some((head, rest)) = split_checkpoint(&file) else { return Ok(false) };
        let (state, records): (State, Vec<SlotRecord>) = serde_json::from_slice(head).in_file(path)?;
        // Another generator's live boards are gone, so the batch begins anew.
        let has_its_boards = state.live_generator == self.state.live_generator;
        let mut slots = Vec::new();
        for record in records.into_iter().filter(|_| has_its_boards) {
            let drawn = sampler.get(record.draw)?.ok_or("it names a board with no label").in_file(path)?;
            slots.push((record, drawn));
        }
        let stored = SafeTensors::deserialize(rest).in_file(path)?;
        let count = stored.tensor(STATES).in_file(path)?.shape().iter().product();
        let numbers = Tensor::from_slice(&vec![0f32; count]);
        self.tensors(numbers.shallow_clone()).overwrite(rest).in_file(path)?;
        let numbers = Weights::values(&numbers);
        let mut left = &numbers[..];
        self.batch.restore(&self.net, slots, &mut left).in_file(path)?;
        if has_its_boards && !left.is_empty() {
            return Err("it has more numbers than the boards of its batch").in_file(path);
        }
        self.state = State { live_generator: self.state.live_generator, device: self.state.device.take(), ..state };
        Ok(true)
    }
}
