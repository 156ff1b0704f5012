//! A network with its weights, and how it answers boards.

use crate::error::Result;
use crate::{Arrays, Blueprint, NetError, Placement, looped};
use clap::ValueEnum;
use gridsmith_puzzles::{Answerer, Puzzle, Statement, Work};

pub const DEFAULT_LOOPS: u64 = 4096;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Mode {
    /// One deterministic run, which nothing checks or repairs
    Network,
    /// Verifier-guided search: the network guesses and retries until the rule check says "done"
    #[default]
    Checked,
}

/// How a looped network is run. The others answer in one pass, the same in both modes.
#[derive(Clone, Copy, Debug)]
pub struct Procedure {
    pub mode: Mode,
    /// The most loops for a board, retries included.
    pub loops: u64,
    /// The seed of the guesses.
    pub seed: u64,
}

/// A network with its weights, in the host's memory.
#[derive(Clone)]
#[non_exhaustive]
pub struct Net {
    pub puzzle: &'static dyn Puzzle,
    pub blueprint: Blueprint,
    pub weights: Arrays,
}

impl Net {
    pub fn untrained(puzzle: &'static dyn Puzzle, blueprint: Blueprint, seed: u64) -> Result<Net> {
        blueprint.check(puzzle)?;
        Ok(Net { puzzle, weights: Arrays::random(blueprint.parameters(), seed), blueprint })
    }

    /// `bytes` are those of a safetensors file.
    pub fn with_weights(puzzle: &'static dyn Puzzle, blueprint: Blueprint, bytes: &[u8]) -> Result<Net> {
        blueprint.check(puzzle)?;
        let wanted = blueprint.parameters().into_iter().map(|parameter| (parameter.name, parameter.shape));
        Ok(Net { puzzle, weights: Arrays::read(bytes, wanted.collect())?, blueprint })
    }

    /// The same weights, to be run for just this many loops, if the network has a fixed number.
    pub fn unrolled(&self, loops: u64) -> Option<Net> {
        let blueprint = Blueprint { depth: loops as usize, ..self.blueprint.clone() };
        blueprint.network.unrolls().then(|| Net { blueprint, ..self.clone() })
    }

    /// The same weights, to answer boards of this puzzle.
    pub fn for_puzzle(self, puzzle: &'static dyn Puzzle) -> Result<Net> {
        let (own, wanted) = (self.puzzle.facts(), puzzle.facts());
        if own.name != wanted.name && !self.blueprint.network.takes_any_puzzle() {
            return Err(NetError::Request(format!("this model is for {}, not {}", own.title, wanted.title)));
        }
        self.blueprint.check(puzzle)?;
        Ok(Net { puzzle, ..self })
    }

    /// The same weights, which mode `network` runs with no heat and no chill.
    pub fn without_heat(mut self) -> Net {
        self.blueprint.without_heat = true;
        self
    }

    /// A generalist's value for each variable of a statement, which is its best try if it finds no solution.
    pub fn answer_statement(&self, statement: &Statement, procedure: Procedure) -> Result<(Vec<bool>, Work)> {
        if !self.blueprint.network.takes_any_puzzle() {
            let own = self.puzzle.facts().title;
            return Err(NetError::Request(format!("this model is for {own}: only a generalist reads a statement")));
        }
        Ok(looped::Runner::new(self, procedure, Placement::CPU).answer_statement(statement))
    }

    pub fn answerer(&self, procedure: Procedure, placement: Placement) -> Result<Box<dyn Answerer>> {
        self.blueprint.network.answerer(self, procedure, placement)
    }
}
