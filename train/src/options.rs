//! The training flags, and their defaults.

use crate::Method;
use clap::{Args, ValueEnum};
use gridsmith_models::{Device, Kind};
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Args, Clone, Debug)]
pub struct Options {
    #[arg(long, value_enum)]
    pub model: Kind,
    /// Passes over the training boards [default: 50, but 2 minutes for looped]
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
    /// [default: 0.001, but 0.003 for looped]
    #[arg(long, visible_alias = "lr", value_name = "RATE", value_parser = positive)]
    pub learning_rate: Option<f64>,
    /// [default: constant, but decay for looped]
    #[arg(long, value_enum)]
    pub schedule: Option<Schedule>,
    /// [default: 10, but 16 for looped; 256 on a GPU]
    #[arg(long, visible_alias = "batch", value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1 << 16))]
    pub batch_size: Option<u64>,
    /// [default: sgd for fnn, adam for the CNNs, muon for looped]
    #[arg(long, visible_alias = "optimizer", value_enum)]
    pub optimiser: Option<Method>,
    /// Hidden units of fnn [1024], dense units of the CNNs [256], or the state of looped [32]
    #[arg(long, value_name = "N")]
    pub width: Option<usize>,
    /// Hidden layers of fnn [2], convolutions of the CNNs [4], or loops in a training step of looped [8]
    #[arg(long, value_name = "N")]
    pub depth: Option<usize>,
    /// Show each board in a random disguise: turned, mirrored or renumbered
    #[arg(long)]
    pub augment: bool,
    /// For looped: the most steps that an unsolved board stays in the batch [default: 6]
    #[arg(long, value_name = "STEPS", value_parser = clap::value_parser!(u64).range(1..))]
    pub stay: Option<u64>,
    /// For looped: the share of steps in which an unsolved board is shown one of the network's guesses [default: 0.03]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    pub guesses: Option<f64>,
    /// For looped: after 8 loops, drop the variables that it has given up. This halves the work on Sudoku
    #[arg(long)]
    pub prune: bool,
    /// Stop early, after this many validations without a lower validation loss
    #[arg(long, visible_alias = "early-stop", value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub patience: Option<u64>,
    /// Start from the weights of this run, or of `builtin`. Its training boards then count as seen
    #[arg(long, visible_alias = "init", value_name = "RUN")]
    pub from: Option<String>,
    /// The time between checkpoints
    #[arg(long, default_value_t = Options::CHECKPOINT_SECONDS, value_name = "SECONDS", value_parser = positive)]
    pub checkpoint_every: f64,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| *number > 0.0 && number.is_finite()).ok_or("a number above 0 is wanted")
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (0.0..=1.0).contains(number)).ok_or("a number from 0 to 1 is wanted")
}

impl Options {
    const CHECKPOINT_SECONDS: f64 = 3.0;

    /// The defaults for a model.
    pub fn new(model: Kind) -> Options {
        Options {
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
            width: None,
            depth: None,
            augment: false,
            stay: None,
            guesses: None,
            prune: false,
            patience: None,
            from: None,
            checkpoint_every: Options::CHECKPOINT_SECONDS,
        }
    }

    pub fn budget(&self) -> Budget {
        let given =
            self.epochs.map(Budget::Epochs).or(self.steps.map(Budget::Steps)).or(self.minutes.map(Budget::Minutes));
        given.unwrap_or(if self.model == Kind::Looped { Budget::Minutes(2.0) } else { Budget::Epochs(50) })
    }

    /// `begun` is the plan of the run that is being continued, which keeps its batch size on any device.
    pub(crate) fn plan(&self, device: Device, begun: Option<&Plan>) -> Result<Plan, String> {
        let looped = self.model == Kind::Looped;
        if (self.stay.is_some() || self.guesses.is_some()) && !looped {
            return Err("--stay and --guesses apply only to looped".into());
        }
        // The paper's repository trains at 0.001 in batches of 10, which would leave a GPU idle.
        let batch_size = if device != Device::Cpu {
            256
        } else if looped {
            16
        } else {
            10
        };
        Ok(Plan {
            budget: self.budget(),
            seed: self.seed,
            learning_rate: self.learning_rate.unwrap_or(if looped { 0.003 } else { 0.001 }),
            schedule: self.schedule.unwrap_or(if looped { Schedule::Decay } else { Schedule::Constant }),
            batch_size: self
                .batch_size
                .map(|size| size as usize)
                .or(begun.map(|plan| plan.batch_size))
                .unwrap_or(batch_size),
            optimiser: self.optimiser.unwrap_or(match self.model {
                Kind::Fnn => Method::Sgd,
                Kind::Looped => Method::Muon,
                _ => Method::Adam,
            }),
            augment: self.augment,
            stay: looped.then_some(self.stay.unwrap_or(6)),
            guesses: looped.then_some(self.guesses.unwrap_or(0.03)),
            patience: self.patience,
            from: self.from.clone(),
        })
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

    /// The number of validations in a run. Where it can, each falls at the end of an epoch.
    pub(crate) fn validations(self, model: Kind) -> f64 {
        match self {
            // One validation of a looped model costs as much as a hundred steps.
            Budget::Steps(steps) if model == Kind::Looped => (steps / 500).clamp(2, 20) as f64,
            Budget::Epochs(epochs @ ..=100) => (epochs * (10 / epochs).max(1)) as f64,
            _ => 20.0,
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
    pub optimiser: Method,
    pub augment: bool,
    pub stay: Option<u64>,
    pub guesses: Option<f64>,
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
