//! How a run is trained: its budget, its rate and the rest, as `config.json` keeps them.

use clap::ValueEnum;
use gridsmith_models::design::UpdateRule;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::fmt;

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

/// The options with their defaults filled in.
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
    pub of_learner: Map<String, Value>,
    pub patience: Option<u64>,
    pub from: Option<String>,
}

impl Plan {
    pub fn learning_rate(&self, step: u64, progress: f64) -> f64 {
        const RISING_STEPS: f64 = 50.0;
        const LAST_SHARE: f64 = 0.01;
        let risen = ((step + 1) as f64 / RISING_STEPS).min(1.0);
        match self.schedule {
            Schedule::Constant => self.learning_rate,
            Schedule::Decay => self.learning_rate * risen * (1.0 - progress).max(LAST_SHARE),
        }
    }
}
