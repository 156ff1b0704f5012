//! A network's entry in the list of networks.

use crate::Network;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::sync::Arc;

/// What `--model` names.
pub struct NetworkKind {
    pub name: &'static str,
    /// A line for `--help`.
    pub about: &'static str,
    /// Whether one set of its weights answers every puzzle, and can train on several at once.
    pub takes_any_puzzle: bool,
    /// From a stored `architecture`.
    pub(crate) read: fn(&Value) -> serde_json::Result<Arc<dyn Network>>,
    /// Adds its own flags of `train` to a command.
    #[cfg(feature = "torch")]
    pub(crate) flags: fn(clap::Command) -> clap::Command,
    #[cfg(feature = "torch")]
    pub(crate) design: fn(&crate::design::Brief) -> gridsmith_data::Result<crate::design::Design>,
}

pub(crate) fn read<N: Network + DeserializeOwned + 'static>(stored: &Value) -> serde_json::Result<Arc<dyn Network>> {
    Ok(Arc::new(N::deserialize(stored)?))
}
