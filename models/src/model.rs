//! A network with its weights, and how it answers boards.

use crate::looped::Solver;
use crate::{Architecture, Kind, Result, Weights};
use clap::ValueEnum;
use gridsmith_puzzles::{Answer, Answerer, Grid, Puzzle, Work};
use std::sync::Mutex;
use tch::Device;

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

pub struct Model {
    pub puzzle: &'static dyn Puzzle,
    pub architecture: Architecture,
    pub weights: Weights,
    pub device: Device,
}

impl Model {
    pub fn untrained(
        puzzle: &'static dyn Puzzle,
        architecture: Architecture,
        seed: u64,
        device: Device,
    ) -> Result<Model> {
        architecture.check(puzzle)?;
        Ok(Model { puzzle, weights: Weights::random(&architecture, seed, device), architecture, device })
    }

    /// The same tensors, not a copy of them.
    pub(crate) fn shared(&self) -> Model {
        let tensors = self.weights.tensors.iter().map(tch::Tensor::shallow_clone).collect();
        let weights = Weights { names: self.weights.names.clone(), tensors };
        Model { architecture: self.architecture.clone(), weights, ..*self }
    }

    pub fn answerer(&self, procedure: Procedure) -> Box<dyn Answerer> {
        match self.architecture.kind {
            Kind::Looped => Box::new(Solver::new(self, procedure)),
            _ => Box::new(OnePass { architecture: self.architecture.clone(), model: Mutex::new(self.shared()) }),
        }
    }
}

struct OnePass {
    architecture: Architecture,
    /// libtorch spreads one batch over the threads itself.
    model: Mutex<Model>,
}

impl Answerer for OnePass {
    fn check(&self, board: &Grid) -> Result<(), String> {
        match self.architecture.size.filter(|&size| size != board.size) {
            Some(size) => Err(format!("this {} takes only {size} boards, not {}", self.architecture.kind, board.size)),
            None => Ok(()),
        }
    }

    fn is_deterministic(&self) -> bool {
        true
    }

    fn batch_size(&self) -> usize {
        256
    }

    fn answer(&self, boards: &[Grid]) -> Vec<Answer> {
        let model = self.model.lock().expect("no thread panics");
        let grids = tch::no_grad(|| model.predictions(&model.outputs(boards, false)));
        grids.into_iter().map(|grid| Answer::attempt(grid, Work { evaluations: 1, ..Work::default() })).collect()
    }
}
