//! Many runs as one study: a summary, and breakdowns of each set, all as means over seeds.

pub(super) mod breakdown;
mod by_puzzle;
pub(super) mod files;
pub(super) mod groups;
mod line;
mod presentation;
mod references;
pub mod scores;
pub(super) mod summary;
