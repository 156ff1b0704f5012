//! What training needs of a network: its weights as tensors, its batch, and its loss on other boards.

use crate::batch::{Batch, BatchShape};
use crate::{Placement, Weights};
use gridsmith_puzzles::{Grid, Puzzle, Size};
use serde_json::{Map, Value};
use tch::Tensor;

/// A network's weights on a device.
pub struct DeviceNet {
    pub puzzle: &'static dyn Puzzle,
    pub weights: Weights,
    pub placement: Placement,
    /// Dropout is then the CPU's, so that the two can be compared.
    pub draws_on_host: bool,
}

impl DeviceNet {
    pub fn new(puzzle: &'static dyn Puzzle, weights: &crate::Arrays, placement: Placement) -> DeviceNet {
        DeviceNet { puzzle, weights: Weights::from_host(weights, placement.device), placement, draws_on_host: false }
    }

    /// The same tensors, for boards of this puzzle.
    pub fn for_puzzle(&self, puzzle: &'static dyn Puzzle) -> DeviceNet {
        DeviceNet { puzzle, ..self.shared() }
    }

    /// Of each parameter.
    pub(crate) fn gradients(&self, loss: &Tensor) -> Vec<Tensor> {
        Tensor::run_backward(&[loss], &self.weights.tensors, false, false)
    }

    /// The same tensors, not a copy of them.
    pub(crate) fn shared(&self) -> DeviceNet {
        DeviceNet { weights: self.weights.shared(), ..*self }
    }
}

/// A training board, and the number of its draw.
#[derive(Clone)]
pub struct Drawn {
    pub draw: u64,
    pub board: Grid,
    pub label: Grid,
    pub(crate) origin: Origin,
}

#[derive(Clone, Copy)]
pub(crate) enum Origin {
    /// The puzzle of the network that it is given to.
    Own,
    Puzzle(&'static str),
    /// It is no board, but the random statement of this seed.
    Random(u64),
    RandomPuzzle(u64),
}

impl Drawn {
    pub fn new(draw: u64, board: Grid, label: Grid) -> Drawn {
        Drawn { draw, board, label, origin: Origin::Own }
    }

    /// For a network that takes any puzzle.
    pub fn of_puzzle(self, puzzle: &dyn Puzzle) -> Drawn {
        Drawn { origin: Origin::Puzzle(puzzle.facts().name), ..self }
    }

    /// For such a network, a random statement in place of a board.
    pub fn random(draw: u64, seed: u64) -> Drawn {
        let nothing = Grid::filled(Size::square(0), 0);
        Drawn { origin: Origin::Random(seed), ..Drawn::new(draw, nothing.clone(), nothing) }
    }

    pub fn random_puzzle(draw: u64, seed: u64) -> Drawn {
        Drawn { origin: Origin::RandomPuzzle(seed), ..Drawn::random(draw, seed) }
    }
}

/// The shares of the draws that are no boards of a dataset.
#[derive(Clone, Copy, Debug, Default)]
pub struct RandomShares {
    pub statements: f64,
    pub puzzles: f64,
}

pub trait Learner {
    /// Those of its flags that shape its training and not the network, as `config.json` keeps them.
    fn settings(&self) -> Map<String, Value> {
        Map::new()
    }
    fn random_shares(&self) -> RandomShares {
        RandomShares::default()
    }
    /// Whether it keeps out of libtorch's own arithmetic on a CPU, and so gives the same bits on every processor.
    fn is_portable(&self) -> bool {
        false
    }
    /// Whether its gradients are scaled down together, if need be, to a length of 1.
    fn clips(&self) -> bool {
        false
    }
    /// An empty one.
    fn batch(&self, net: &DeviceNet, shape: BatchShape) -> Box<dyn Batch>;

    /// How many of these boards a validation can afford.
    fn affordable(&self, _puzzle: &dyn Puzzle, boards: &[Drawn]) -> usize {
        boards.len()
    }
    /// About what scoring a board costs, where a board's place in a training step costs 1.
    fn validation_cost(&self) -> f64;
    /// The mean loss with dropout off, and the answers.
    fn measure(&self, net: &DeviceNet, boards: &[Drawn]) -> (f64, Vec<Grid>);

    /// The numbers that it reads its answer from, after `loops` if it loops. They are held against its PyTorch twin.
    fn raw_outputs(&self, net: &DeviceNet, board: &Grid, loops: u64) -> Vec<f32>;
}
