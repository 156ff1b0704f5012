//! What training needs of a network: its weights as tensors, its loss, and what it carries between steps.

use crate::{Placement, Weights};
use gridsmith_puzzles::{Grid, Puzzle, Rng, Size};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tch::Tensor;

/// A network's weights on a device.
pub struct DeviceNet {
    pub puzzle: &'static dyn Puzzle,
    pub weights: Weights,
    pub placement: Placement,
}

impl DeviceNet {
    pub fn new(puzzle: &'static dyn Puzzle, weights: &crate::Arrays, placement: Placement) -> DeviceNet {
        DeviceNet { puzzle, weights: Weights::from_host(weights, placement.device), placement }
    }

    /// The same tensors, for boards of this puzzle.
    pub fn for_puzzle(&self, puzzle: &'static dyn Puzzle) -> DeviceNet {
        DeviceNet { puzzle, ..self.shared() }
    }

    /// The same tensors, not a copy of them.
    pub(crate) fn shared(&self) -> DeviceNet {
        DeviceNet { weights: self.weights.shared(), ..*self }
    }
}

/// A training board, and the number of its draw.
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

/// What a checkpoint keeps of a board that stays in the batch, besides its numbers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SlotRecord {
    pub draw: u64,
    /// The network's own.
    #[serde(flatten)]
    pub fields: Map<String, Value>,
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
    /// Whether it keeps out of libtorch's own arithmetic there, and so gives the same bits on every processor.
    fn is_portable(&self, _placement: Placement) -> bool {
        false
    }
    /// How many boards of its batch stay for the next step, if it is one that keeps any. Its batch is always full.
    fn kept_boards(&self) -> Option<usize> {
        None
    }

    /// Adds new boards to the batch, and returns the loss and each parameter's gradient.
    fn step(&mut self, net: &DeviceNet, boards: Vec<Drawn>, rng: &mut Rng) -> (f64, Vec<Tensor>);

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

    /// The boards that stay, and their numbers end to end.
    fn save(&self) -> (Vec<SlotRecord>, Vec<f32>) {
        Default::default()
    }
    /// Takes those boards back, each drawn again. Their numbers are then set by [`Learner::restore_numbers`].
    fn restore(&mut self, _net: &DeviceNet, _slots: Vec<(SlotRecord, Drawn)>) -> serde_json::Result<()> {
        Ok(())
    }
    /// `numbers` has the length that [`Learner::save`] now gives.
    fn restore_numbers(&mut self, _numbers: &[f32]) {}
}
