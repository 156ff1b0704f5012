//! One engine for any rules that are stated as counts and connections. It knows no puzzle and no grid of codes.
//!
//! - `statement` is the language, which `graph` shows to a puzzle's own network and `bare_graph` to the generalist;
//! - `random_statement` and `random_puzzle` make statements of none of our puzzles;
//! - `solver` draws the direct conclusions of `limits` and `connection`, and keeps each with its reason on the `trail`;
//! - `search` finds solutions, with the `nogoods` that it learns and the `order` in which it guesses;
//! - `reasoning` grades a statement, and `thin` takes its needless clues away;
//! - `proof` solves it as a player would, with a reason for each deduction, and `watch` finds what a player has broken.

mod bare_graph;
mod connection;
mod graph;
mod limits;
mod nogoods;
mod order;
mod proof;
mod random_puzzle;
mod random_statement;
mod reasoning;
mod search;
mod solver;
mod statement;
mod thin;
mod trail;
mod watch;

pub use bare_graph::{BareGraph, ConnectionCell};
pub(crate) use graph::{KINDS_A_RULE, VARIABLE_KINDS};
pub(crate) use proof::{Aim, Deduction, Ground};
pub(crate) use reasoning::{Trial, Verdict};
pub use statement::Statement;
pub(crate) use statement::{Clue, Island, Literal, Meaning, Place, Rule};
pub(crate) use thin::Thinner;
pub(crate) use watch::{Duty, Watch};

#[cfg(test)]
pub(crate) mod naive;
#[cfg(test)]
mod tests;
