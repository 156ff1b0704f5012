//! From the flags of `train` to a network that is ready to learn.

use crate::Network;
use crate::learner::Learner;
use clap::{Args, ValueEnum};
use gridsmith_data::{Result, parse_flags};
use gridsmith_puzzles::{Puzzle, Size};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::Arc;

/// What a network is designed for.
pub struct Brief<'a> {
    pub puzzle: &'static dyn Puzzle,
    /// Of the training boards.
    pub sizes: &'a [Size],
    pub flags: &'a NetworkFlags,
    /// The architecture of the model that training continues or starts from.
    pub earlier: Option<&'a Value>,
}

pub struct Design {
    pub network: Arc<dyn Network>,
    pub learner: Box<dyn Learner>,
    pub defaults: Defaults,
}

/// How a network is trained where no flag says otherwise.
#[derive(Clone, Copy, Debug)]
pub struct Defaults {
    /// A budget of time. Without one, it is the paper's 50 epochs.
    pub minutes: Option<f64>,
    pub learning_rate: f64,
    pub decays: bool,
    pub batch_size: usize,
    pub optimiser: UpdateRule,
}

impl Defaults {
    pub(crate) fn two_minutes(batch_size: usize, learning_rate: f64, optimiser: UpdateRule) -> Defaults {
        Defaults { minutes: Some(2.0), learning_rate, decays: true, batch_size, optimiser }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum UpdateRule {
    Sgd,
    Adam,
    Adamw,
    /// Orthogonalised momentum for matrices, scaled to suit AdamW's rates, and AdamW for the rest
    Muon,
}

impl Brief<'_> {
    /// The flags, as one network declares them.
    pub(crate) fn own_flags<Flags: Args>(&self) -> Result<Flags> {
        let argument = |(name, value): (&String, &String)| match value.as_str() {
            SWITCHED_ON => format!("--{name}"),
            value => format!("--{name}={value}"),
        };
        parse_flags(self.flags.0.iter().map(argument).collect())
    }

    pub(crate) fn earlier<N: DeserializeOwned>(&self) -> Option<N> {
        N::deserialize(self.earlier?).ok()
    }
}

/// The value of a flag that takes none.
const SWITCHED_ON: &str = "true";

/// Those of all networks' flags that were given, by name.
#[derive(Clone, Debug, Default)]
pub struct NetworkFlags(pub(crate) BTreeMap<String, String>);
