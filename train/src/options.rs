//! The training flags, and their defaults.

use crate::UpdateRule;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use gridsmith_data::{Request, Split, memory};
use gridsmith_models::{
    Blueprint, Defaults, NETWORKS, NetError, Network, NetworkFlags, Placement, Preferred, Regimen, by_name,
};
use gridsmith_puzzles::{Puzzle, Size};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::path::PathBuf;

/// That of the paper's repository.
const EPOCHS: u64 = 50;

#[derive(Args, Clone, Debug)]
#[non_exhaustive]
pub struct TrainOptions {
    #[arg(long, value_parser = network_parser())]
    pub model: &'static dyn Network,
    /// Passes over the training boards [default: 50 in the paper's encoding, and else 2 minutes]
    #[arg(long, group = "budget", value_name = "E", value_parser = clap::value_parser!(u64).range(1..=1 << 20))]
    pub epochs: Option<u64>,
    /// Optimiser steps
    #[arg(long, group = "budget", value_name = "S", value_parser = clap::value_parser!(u64).range(1..))]
    pub steps: Option<u64>,
    /// Training time
    #[arg(long, group = "budget", value_name = "M", value_parser = positive)]
    pub minutes: Option<f64>,
    #[arg(long, default_value_t = 0, value_name = "K")]
    pub seed: u64,
    /// Train on this many boards. A smaller subset is part of every larger one
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub limit: Option<u64>,
    /// [default: 0.001 in the paper's encoding, and else the network's own]
    #[arg(long, visible_alias = "lr", value_name = "RATE", value_parser = positive)]
    pub learning_rate: Option<f64>,
    /// [default: constant in the paper's encoding, and else decay]
    #[arg(long, value_enum)]
    pub schedule: Option<Schedule>,
    /// [default: 10 in the paper's encoding, and else the network's own]
    #[arg(long, visible_alias = "batch", value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1 << 16))]
    pub batch_size: Option<u64>,
    /// [default: in the paper's encoding sgd for fnn and adam for the CNNs; else adamw for fnn and muon for the rest]
    #[arg(long, visible_alias = "optimizer", value_enum)]
    pub optimiser: Option<UpdateRule>,
    #[command(flatten)]
    pub network: NetworkFlags,
    /// Show each board in a random disguise: turned, mirrored or renumbered
    #[arg(long)]
    pub augment: bool,
    /// Train on boards that are made on the spot with the dataset's settings, from its training share
    #[arg(long, conflicts_with = "limit")]
    pub live: bool,
    /// The steps between validations [default: up to 20 or one an epoch, within a tenth of the run]
    #[arg(long, value_name = "STEPS", value_parser = clap::value_parser!(u64).range(1..))]
    pub validate_every: Option<u64>,
    /// Stop early, after this many validations without a lower validation loss
    #[arg(long, visible_alias = "early-stop", value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub patience: Option<u64>,
    /// Start from the weights of this run, or of `builtin`. Its training boards then count as seen
    #[arg(long, visible_alias = "init", value_name = "RUN")]
    pub from: Option<PathBuf>,
    /// The time between checkpoints
    #[arg(long, default_value_t = TrainOptions::CHECKPOINT_SECONDS, value_name = "SECONDS", value_parser = positive)]
    pub checkpoint_every: f64,
}

pub(crate) fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| *number > 0.0 && number.is_finite()).ok_or("a number above 0 is wanted")
}

fn bytes_of_weights(blueprint: &Blueprint) -> u64 {
    /// The weights, the gradients, two moments, and the copies that a checkpoint is made from.
    const BYTES_A_PARAMETER: u64 = 52;
    BYTES_A_PARAMETER * blueprint.parameter_count() as u64
}

fn network_parser() -> impl TypedValueParser<Value = &'static dyn Network> {
    let names = NETWORKS.iter().map(|network| PossibleValue::new(network.name()).help(network.about()));
    PossibleValuesParser::new(names).try_map(|name| by_name(&name))
}

impl TrainOptions {
    pub(crate) const CHECKPOINT_SECONDS: f64 = 3.0;

    /// The defaults for a model.
    pub fn new(model: &'static dyn Network) -> TrainOptions {
        TrainOptions {
            model,
            epochs: None,
            steps: None,
            minutes: None,
            seed: 0,
            limit: None,
            learning_rate: None,
            schedule: None,
            batch_size: None,
            optimiser: None,
            network: NetworkFlags::default(),
            augment: false,
            live: false,
            validate_every: None,
            patience: None,
            from: None,
            checkpoint_every: TrainOptions::CHECKPOINT_SECONDS,
        }
    }

    /// The run or the built-in model that `--from` names.
    pub fn parent(&self, puzzle: &dyn Puzzle) -> Option<PathBuf> {
        let from = self.from.clone()?;
        let name = if self.model.takes_any_puzzle() { self.model.name() } else { puzzle.facts().name };
        Some(if from.as_os_str() == "builtin" { format!("builtin:{name}").into() } else { from })
    }

    pub(crate) fn defaults(&self) -> Defaults {
        self.model.defaults(&self.network)
    }

    /// Refuses none, and several for a network that has one puzzle.
    pub fn check_dataset_count(&self, count: usize) -> Result<(), String> {
        match count {
            0 => Err("there is no dataset to train on".into()),
            2.. if !self.model.takes_any_puzzle() => {
                Err(format!("{} trains on one dataset: only the generalist takes several", self.model.name()))
            }
            _ => Ok(()),
        }
    }

    /// The network that these flags make for a dataset with these settings and sizes, or why they cannot.
    pub fn design(
        &self,
        puzzle: &dyn Puzzle,
        settings: &Request,
        sizes: &[Size],
    ) -> Result<(Blueprint, Regimen), NetError> {
        if self.live && settings.imported.is_some() {
            return Err("--live makes boards by a dataset's settings, and an import has none".to_string().into());
        }
        if self.live && settings.split.share(Split::Test) == 0.0 {
            return Err("--live needs a dataset with a test share, or no board could be kept fresh".to_string().into());
        }
        let (blueprint, regimen) = self.model.design(puzzle, sizes, &self.network)?;
        blueprint.check(puzzle)?;
        sizes.iter().try_for_each(|&size| blueprint.check_size(puzzle, size))?;
        Ok((blueprint, regimen))
    }

    pub fn budget(&self) -> Budget {
        let given =
            self.epochs.map(Budget::Epochs).or(self.steps.map(Budget::Steps)).or(self.minutes.map(Budget::Minutes));
        given.unwrap_or(self.defaults().minutes.map_or(Budget::Epochs(EPOCHS), Budget::Minutes))
    }

    /// Refuses a network or a batch that this machine's memory cannot hold. A GPU's own is known only by trying.
    pub fn check_memory(
        &self,
        puzzle: &dyn Puzzle,
        blueprint: &Blueprint,
        sizes: &[Size],
        placement: Placement,
    ) -> Result<(), String> {
        memory::check(bytes_of_weights(blueprint), "this network", "--width or --depth")?;
        let what = format!("a batch of {}", self.batch_size());
        memory::check(self.memory(puzzle, blueprint, sizes, placement), &what, "--batch-size or --width")
    }

    /// About how many bytes of the host's memory the network and its batch take.
    pub fn memory(&self, puzzle: &dyn Puzzle, blueprint: &Blueprint, sizes: &[Size], placement: Placement) -> u64 {
        if placement.device != gridsmith_models::Device::Cpu {
            return bytes_of_weights(blueprint);
        }
        let a_board = sizes.iter().map(|&size| self.model.bytes_a_board(puzzle, blueprint, size, placement));
        let batch = a_board.max().unwrap_or(0).saturating_mul(self.batch_size());
        bytes_of_weights(blueprint).saturating_add(batch)
    }

    fn batch_size(&self) -> u64 {
        self.batch_size.unwrap_or(self.defaults().batch_size as u64)
    }

    /// `begun` is the plan of the run that is being continued, which keeps its batch size.
    pub(crate) fn plan(&self, blueprint: &Blueprint, regimen: Regimen, begun: Option<&Plan>) -> Plan {
        // The encoding may be the puzzle's default, and the rest then follows it.
        let mut options = self.clone();
        options.network.encoding = Some(blueprint.encoding);
        let defaults = options.defaults();
        let batch_size = begun.map_or(defaults.batch_size, |plan| plan.batch_size);
        let optimiser = match defaults.optimiser {
            Preferred::Sgd => UpdateRule::Sgd,
            Preferred::Adamw => UpdateRule::Adamw,
            Preferred::Muon => UpdateRule::Muon,
            _ => UpdateRule::Adam,
        };
        Plan {
            budget: options.budget(),
            seed: self.seed,
            learning_rate: self.learning_rate.unwrap_or(defaults.learning_rate),
            schedule: self.schedule.unwrap_or(if defaults.decays { Schedule::Decay } else { Schedule::Constant }),
            batch_size: self.batch_size.map_or(batch_size, |size| size as usize),
            optimiser: self.optimiser.unwrap_or(optimiser),
            augment: self.augment,
            live: self.live,
            regimen,
            patience: self.patience,
            from: self.from.as_ref().map(|run| run.to_string_lossy().into_owned()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Budget {
    Epochs(u64),
    Steps(u64),
    Minutes(f64),
}

impl Budget {
    /// The share of the budget that is used up.
    pub(crate) fn progress(self, steps: u64, epochs: f64, seconds: f64) -> f64 {
        match self {
            Budget::Epochs(total) => epochs / total as f64,
            Budget::Steps(total) => steps as f64 / total as f64,
            Budget::Minutes(total) => seconds / (60.0 * total),
        }
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Budget::Epochs(epochs) => write!(f, "--epochs {epochs}"),
            Budget::Steps(steps) => write!(f, "--steps {steps}"),
            Budget::Minutes(minutes) => write!(f, "--minutes {minutes}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Schedule {
    Constant,
    /// Rise for 50 steps, then fall in a straight line to a hundredth
    Decay,
}

/// The options with their defaults filled in, as `config.json` keeps them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub budget: Budget,
    pub seed: u64,
    pub learning_rate: f64,
    pub schedule: Schedule,
    pub batch_size: usize,
    pub optimiser: UpdateRule,
    pub augment: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub live: bool,
    #[serde(flatten)]
    pub regimen: Regimen,
    pub patience: Option<u64>,
    pub from: Option<String>,
}

impl Plan {
    pub fn learning_rate(&self, step: u64, progress: f64) -> f64 {
        match self.schedule {
            Schedule::Constant => self.learning_rate,
            Schedule::Decay => self.learning_rate * ((step + 1) as f64 / 50.0).min(1.0) * (1.0 - progress).max(0.01),
        }
    }
}
