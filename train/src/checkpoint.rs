//! Checkpoints: all that a run needs to go on as if it had never stopped.
//!
//! A file is a SHA-256 of the rest, a line of JSON (the [`State`] and the looped model's places), and a safetensors
//! file (the weights, the optimiser's moments and the looped model's states).

use crate::feed::Deck;
use crate::learner::{Learner, Place};
use crate::{Budget, Optimiser};
use gridsmith_data::files::{self, Existing};
use gridsmith_data::{Context, Result};
use gridsmith_eval::run::Metric;
use gridsmith_eval::weights::{checkpoint_path, checkpoints, split_checkpoint};
use gridsmith_models::{Model, Weights};
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::Path;
use tch::Tensor;

const KEPT: usize = 2;

/// Where a run stands. The random state and the schedule follow from `step`, `next_draw` and `seconds`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct State {
    pub step: u64,
    pub next_draw: u64,
    pub seconds: f64,
    pub metrics: Vec<Metric>,
    /// The budget under which the run came to its end, if it has.
    pub finished: Option<Budget>,
}

/// All that training changes.
pub(crate) struct Training {
    pub model: Model,
    pub optimiser: Optimiser,
    pub learner: Learner,
    pub state: State,
}

impl Training {
    /// The live tensors under their names in a checkpoint.
    fn tensors(&self, states: Tensor) -> Weights {
        let (mut all, weights) = (Weights::default(), &self.model.weights);
        for (at, (name, tensor)) in weights.names.iter().zip(&weights.tensors).enumerate() {
            all.push(format!("model.{name}"), tensor.shallow_clone());
            for (moment, tensor) in ["mean", "square"].iter().zip(self.optimiser.moments.get(at).into_iter().flatten())
            {
                all.push(format!("{moment}.{name}"), tensor.shallow_clone());
            }
        }
        all.push("states".into(), states);
        all
    }

    /// Writes a checkpoint, and removes all but the one before it. False if a number in it is not finite.
    pub fn save(&self, run: &Path) -> Result<bool> {
        let (places, states) = self.learner.save();
        let tensors = self.tensors(states);
        if !tensors.are_finite() {
            return Ok(false);
        }
        let path = checkpoint_path(run, self.state.step);
        let bytes =
            [serde_json::to_vec(&(&self.state, places)).at(&path)?, vec![b'\n'], tensors.to_safetensors()].concat();
        files::write(&path, Existing::Replace, &files::sealed(&bytes))?;
        // Any of a later step is a damaged one that the run has fallen back from.
        let all = checkpoints(run);
        let newest = all.iter().position(|other| *other == path).unwrap_or(0);
        let outdated = all.iter().enumerate().filter(|(at, _)| !(newest..newest + KEPT).contains(at));
        outdated.into_iter().try_for_each(|(_, old)| fs::remove_file(old).at(old))?;
        files::remove_partials(path.parent().unwrap_or(run)).map(|()| true)
    }

    /// Takes up the newest checkpoint that is whole. `warn` hears of each that is not. False if there is none.
    pub fn restore(&mut self, run: &Path, deck: &mut Deck, warn: &dyn Fn(String)) -> Result<bool> {
        for path in checkpoints(run) {
            let file = fs::read(&path).at(&path)?;
            let Some((head, rest)) = split_checkpoint(&file) else {
                warn(format!("{}: this checkpoint is damaged, so the one before it is used", path.display()));
                continue;
            };
            let (state, places): (State, Vec<Place>) = serde_json::from_slice(head).at(&path)?;
            let states = Learner::room_for(&self.model, &places);
            self.tensors(states.shallow_clone()).load(rest).at(&path)?;
            (self.state, self.learner) = (state, Learner::restore(&self.model, deck, places, &states)?);
            return Ok(true);
        }
        Ok(false)
    }
}
