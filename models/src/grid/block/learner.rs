//! How a block trains: a few loops a step, on boards that stay in the batch with their states.

use super::lesson::BlockLesson;
use super::roster::Roster;
use super::{Block, Runner};
use crate::batch::{Batch, BatchShape, Pool};
use crate::grid::choices;
use crate::grid::one_pass::VALIDATED_CELLS;
use crate::learner::{DeviceNet, Drawn, Learner};
use crate::looping::stay::{Stay, TRAINING_COST, VALIDATED_LAYERS};
use crate::{Mode, Procedure};
use gridsmith_puzzles::{Grid, Puzzle, Size};
use serde::Serialize;
use serde_json::{Map, Value, json};

/// The flags that shape its training and not the network.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Regimen {
    #[serde(flatten)]
    pub stay: Stay,
    /// The highest rate of a board's evidence, if the block takes any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<f64>,
}

#[derive(Clone, Copy)]
pub(crate) struct BlockLearner<B> {
    pub block: B,
    pub regimen: Regimen,
}

impl<B: Block> BlockLearner<B> {
    pub(super) fn lesson(self, size: Size) -> BlockLesson<B> {
        BlockLesson { block: self.block, regimen: self.regimen, size }
    }

    fn validated_loops(&self) -> usize {
        VALIDATED_LAYERS.div_ceil(self.block.layers())
    }
}

/// Summed over the cells that have a target.
fn cross_entropy(logits: &[f32], targets: &[i32]) -> f64 {
    let of_cell = |(logits, &target): (&[f32], &i32)| {
        let highest = logits.iter().copied().fold(f32::MIN, f32::max);
        let total: f32 = logits.iter().map(|logit| (logit - highest).exp()).sum();
        Some(f64::from(total.ln() + highest - logits[usize::try_from(target).ok()?]))
    };
    logits.chunks(logits.len() / targets.len()).zip(targets).filter_map(of_cell).sum()
}

impl<B: Block> Learner for BlockLearner<B> {
    fn settings(&self) -> Map<String, Value> {
        json!(self.regimen).as_object().cloned().unwrap_or_default()
    }

    fn clips(&self) -> bool {
        true
    }

    fn batch(&self, net: &DeviceNet, shape: BatchShape) -> Box<dyn Batch> {
        match shape.size_in_a_pool(&self.block, net) {
            Some(size) => Box::new(Pool::new(self.lesson(size), shape.boards, net.placement.device)),
            None => Box::new(Roster::new(*self, shape.boards)),
        }
    }

    fn affordable(&self, puzzle: &dyn Puzzle, boards: &[Drawn]) -> usize {
        let states = |drawn: &Drawn| {
            let shape = self.block.state_shape(puzzle, drawn.board.size);
            shape[..shape.len() - 1].iter().product::<i64>() as usize
        };
        boards.first().map_or(0, |drawn| VALIDATED_CELLS.div_ceil(states(drawn))).min(boards.len())
    }

    fn validation_cost(&self) -> f64 {
        self.validated_loops() as f64 / (TRAINING_COST * self.block.depth() as f64)
    }

    fn measure(&self, net: &DeviceNet, boards: &[Drawn]) -> (f64, Vec<Grid>) {
        let procedure = Procedure::new(Mode::Network, self.validated_loops() as u64);
        let grids: Vec<Grid> = boards.iter().map(|drawn| drawn.board.clone()).collect();
        let targets: Vec<Vec<i32>> = boards.iter().map(|drawn| choices::targets(net.puzzle, drawn)).collect();
        let (mut loss, mut answers) = (0.0, Vec::new());
        for (targets, (answer, logits)) in
            targets.iter().zip(Runner::new(self.block, net.shared(), procedure).run(&grids))
        {
            loss += cross_entropy(&logits, targets);
            answers.extend(answer.grid);
        }
        (loss / f64::from(choices::loss_count(&targets)), answers)
    }

    fn raw_outputs(&self, net: &DeviceNet, board: &Grid, loops: u64) -> Vec<f32> {
        let runner = Runner::new(self.block, net.shared(), Procedure::new(Mode::Network, loops));
        runner.run(std::slice::from_ref(board)).remove(0).1
    }
}
