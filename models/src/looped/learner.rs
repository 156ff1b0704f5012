//! How the looped network trains, and is validated.

use super::backend::Backend;
use super::roster::Roster;
use super::{Looped, Runner};
use crate::batch::{Batch, BatchShape, Pool};
use crate::learner::{DeviceNet, Drawn, Learner, RandomShares};
use crate::looping::stay::{Stay, TRAINING_COST, VALIDATED_LAYERS};
use crate::{Mode, Procedure};
use gridsmith_puzzles::{Answerer, Grid, Puzzle};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value, json};

/// A validation is cut to about this many variables, to keep it quick.
const VALIDATED_VARIABLES: usize = 30_000;

/// The flags that shape its training and not the network.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Regimen {
    #[serde(flatten)]
    pub stay: Stay,
    pub guesses: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reveal: Option<f64>,
    pub random: Option<f64>,
    pub random_puzzles: Option<f64>,
}

#[derive(Clone, Copy)]
pub(super) struct LoopedLearner {
    pub shape: Looped,
    pub regimen: Regimen,
}

impl LoopedLearner {
    fn runner(&self, net: &DeviceNet, loops: u64) -> Runner {
        Runner::on(Backend::in_training(self.shape, net), net.puzzle, self.shape, Procedure::new(Mode::Network, loops))
    }
}

impl Learner for LoopedLearner {
    fn settings(&self) -> Map<String, Value> {
        json!(self.regimen).as_object().cloned().unwrap_or_default()
    }

    fn random_shares(&self) -> RandomShares {
        RandomShares {
            statements: self.regimen.random.unwrap_or(0.0),
            puzzles: self.regimen.random_puzzles.unwrap_or(0.0),
        }
    }

    fn is_portable(&self) -> bool {
        true
    }

    fn clips(&self) -> bool {
        true
    }

    fn batch(&self, net: &DeviceNet, BatchShape { boards, .. }: BatchShape) -> Box<dyn Batch> {
        match net.placement.needs_tensors {
            true => Box::new(Pool::new(*self, boards, net.placement.device)),
            false => Box::new(Roster::new(*self, boards)),
        }
    }

    fn affordable(&self, puzzle: &dyn Puzzle, boards: &[Drawn]) -> usize {
        let mut variables = 0;
        for (count, drawn) in boards.iter().enumerate() {
            if variables >= VALIDATED_VARIABLES {
                return count;
            }
            variables += puzzle.encode(&drawn.board, &drawn.label).len();
        }
        boards.len()
    }

    fn validation_cost(&self) -> f64 {
        self.shape.loops_for(VALIDATED_LAYERS) as f64 / (TRAINING_COST * self.shape.depth as f64)
    }

    fn measure(&self, net: &DeviceNet, boards: &[Drawn]) -> (f64, Vec<Grid>) {
        let (runner, puzzle) = (self.runner(net, self.shape.loops_for(VALIDATED_LAYERS) as u64), net.puzzle);
        let measure = |boards: &[Drawn]| {
            let grids: Vec<Grid> = boards.iter().map(|drawn| drawn.board.clone()).collect();
            runner.run_each(&grids, |place, answer, state| {
                let truth = puzzle.encode(&boards[place].board, &boards[place].label);
                (state.loss(&truth), state.open().count(), answer.grid)
            })
        };
        let results: Vec<_> = boards.par_chunks(runner.batch_size()).flat_map_iter(measure).collect();
        let (mut loss, mut variables, mut answers) = (0.0, 0, Vec::new());
        for (board_loss, open, answer) in results {
            loss += board_loss;
            variables += open;
            answers.extend(answer);
        }
        (loss / variables.max(1) as f64, answers)
    }

    fn raw_outputs(&self, net: &DeviceNet, board: &Grid, loops: u64) -> Vec<f32> {
        self.runner(net, loops).run_each(std::slice::from_ref(board), |_, _, state| state.board_beliefs()).remove(0)
    }
}
