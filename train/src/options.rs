//! The training flags, and their defaults.

use crate::plan::{Budget, Plan, Schedule};
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use gridsmith_data::{Request, Result, Split, memory};
use gridsmith_models::design::{Brief, Defaults, Design, NetworkFlags, UpdateRule};
use gridsmith_models::{Device, Model, NETWORKS, NetworkKind, Placement, by_name};
use gridsmith_puzzles::{Puzzle, Size};
use serde_json::Value;
use std::path::PathBuf;

/// That of the paper's repository.
const EPOCHS: u64 = 50;
/// The weights, the gradients, two moments, and the copies that a checkpoint is made from.
const BYTES_A_PARAMETER: u64 = 52;

#[derive(Args, Clone)]
pub struct TrainOptions {
    #[arg(long, value_parser = network_parser())]
    pub model: &'static NetworkKind,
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
    #[arg(long, default_value_t = 3.0, value_name = "SECONDS", value_parser = positive)]
    pub checkpoint_every: f64,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| *number > 0.0 && number.is_finite()).ok_or("a number above 0 is wanted")
}

fn network_parser() -> impl TypedValueParser<Value = &'static NetworkKind> {
    let names = NETWORKS.iter().map(|kind| PossibleValue::new(kind.name).help(kind.about));
    PossibleValuesParser::new(names).try_map(|name| by_name(&name))
}

impl TrainOptions {
    /// The run or the built-in model that `--from` names.
    pub fn parent(&self, puzzle: &dyn Puzzle) -> Option<PathBuf> {
        let name = if self.model.takes_any_puzzle { self.model.name } else { puzzle.facts().name };
        self.from.as_ref().map(|from| Model::resolve(from, name))
    }

    /// Refuses none, and several for a network that has one puzzle.
    pub fn check_dataset_count(&self, count: usize) -> Result<(), String> {
        match count {
            0 => Err("there is no dataset to train on".into()),
            2.. if !self.model.takes_any_puzzle => {
                Err(format!("{} trains on one dataset: only the generalist takes several", self.model.name))
            }
            _ => Ok(()),
        }
    }

    /// The network that these flags make for a dataset with these settings and sizes, or why they cannot. `earlier` is
    /// the architecture of the model that training continues or starts from.
    pub fn design(
        &self,
        puzzle: &'static dyn Puzzle,
        settings: &Request,
        sizes: &[Size],
        earlier: Option<&Value>,
    ) -> Result<Design> {
        if self.live && settings.imported.is_some() {
            return Err("--live makes boards by a dataset's settings, and an import has none".to_string().into());
        }
        if self.live && settings.split.share(Split::Test) == 0.0 {
            return Err("--live needs a dataset with a test share, or no board could be kept fresh".to_string().into());
        }
        let parent = earlier.filter(|_| self.from.is_some());
        let flags = parent.map_or_else(|| self.network.clone(), |parent| self.network.or_shape_of(self.model, parent));
        self.model.design(&Brief { puzzle, sizes, flags: &flags, earlier })
    }

    pub fn budget(&self, defaults: Defaults) -> Budget {
        let given =
            self.epochs.map(Budget::Epochs).or(self.steps.map(Budget::Steps)).or(self.minutes.map(Budget::Minutes));
        given.unwrap_or(defaults.minutes.map_or(Budget::Epochs(EPOCHS), Budget::Minutes))
    }

    /// About how many bytes of the host's memory the network and its batch take, unless this machine cannot hold them.
    /// A GPU's own memory is known only by trying.
    pub fn check_memory(
        &self,
        puzzle: &dyn Puzzle,
        design: &Design,
        sizes: &[Size],
        placement: Placement,
    ) -> Result<u64> {
        let weights = BYTES_A_PARAMETER * design.network.parameter_count() as u64;
        memory::check(weights, "this network", "--width or --depth")?;
        let on_host = sizes.iter().filter(|_| placement.device == Device::Cpu && !placement.has_rival());
        let a_board = on_host.map(|&size| design.network.bytes_a_board(puzzle, size, placement)).max().unwrap_or(0);
        let batch_size = self.batch_size.unwrap_or(design.defaults.batch_size as u64);
        let bytes = weights.saturating_add(a_board.saturating_mul(batch_size));
        memory::check(bytes, &format!("a batch of {batch_size}"), "--batch-size or --width")?;
        Ok(bytes)
    }

    /// `begun` is the plan of the run that is being continued, which keeps its batch size.
    pub(crate) fn plan(&self, Design { defaults, learner, .. }: &Design, begun: Option<&Plan>) -> Plan {
        let batch_size = begun.map_or(defaults.batch_size, |plan| plan.batch_size);
        Plan {
            budget: self.budget(*defaults),
            seed: self.seed,
            learning_rate: self.learning_rate.unwrap_or(defaults.learning_rate),
            schedule: self.schedule.unwrap_or(if defaults.decays { Schedule::Decay } else { Schedule::Constant }),
            batch_size: self.batch_size.map_or(batch_size, |size| size as usize),
            optimiser: self.optimiser.unwrap_or(defaults.optimiser),
            augment: self.augment,
            live: self.live,
            of_learner: learner.settings(),
            patience: self.patience,
            from: self.from.as_ref().map(|run| run.to_string_lossy().into_owned()),
        }
    }
}
