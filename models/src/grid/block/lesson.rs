//! A block's training step on boards of one size, all in tensors.
//!
//! A board carries its state and its age and, if the block takes any, its evidence and the rate at which it gathers that.

use super::{Block, Regimen, evidence};
use crate::batch::{Lesson, Outcome, Row, SlotRecord, seeded, take_numbers};
use crate::grid::choices::{self, Choices, NO_TARGET};
use crate::learner::{DeviceNet, Drawn};
use crate::looping::GRADED_LAYERS;
use crate::looping::stay::MARGIN;
use gridsmith_puzzles::{Puzzle, Rng, Size};
use serde::{Deserialize, Serialize};
use tch::{Kind, Tensor};

/// Evidence is scaled by this power of the share of the batch that is unsolved. Where hard boards are few, they are too
/// precious to be made easy.
const SCARCITY_POWER: i64 = 4;

/// What a checkpoint keeps of a slot, besides its numbers.
#[derive(Serialize, Deserialize)]
struct History {
    draw: u64,
    /// The steps that the board has been in the batch.
    age: u64,
}

#[derive(Clone, Copy)]
pub(super) struct BlockLesson<B> {
    pub block: B,
    pub regimen: Regimen,
    pub size: Size,
}

/// Some boards after the loops of a step.
pub(super) struct Looped {
    state: Tensor,
    /// `[boards, cells, classes]`
    is_right: Tensor,
    /// `[boards]`
    pub is_solved: Tensor,
}

impl<B: Block> BlockLesson<B> {
    /// Returns the part that these boards have in the loss of a batch with so many targets.
    pub fn run(&self, net: &DeviceNet, fields: &[Tensor], carried: &[Tensor], loss_count: &Tensor) -> (Tensor, Looped) {
        let (BlockLesson { block, size, .. }, [numbers, targets]) = (*self, fields) else {
            unreachable!("a row has two fields")
        };
        let mut seen = block.look(net, size, numbers);
        if let [_, _, evidence, _] = carried {
            block.show(net, &mut seen, &evidence.unflatten(1, [size.cells() as i64, -1]));
        }
        let (mut state, mut readings) = (carried[0].unflatten(1, block.state_shape(net.puzzle, size)), Vec::new());
        for loops_left in (0..block.depth()).rev() {
            state = block.step(net, &seen, &state);
            if loops_left * block.layers() < GRADED_LAYERS {
                readings.push(block.logits(net, size, &state));
            }
        }
        let loss = choices::part_of_loss(&readings, targets, loss_count);

        let logits = readings.last().expect("the last loop is graded").detach();
        let classes = Tensor::arange(logits.size()[2], (targets.kind(), targets.device()));
        let is_right = targets.unsqueeze(-1).eq_tensor(&classes);
        let best_of = |left_out: &Tensor| logits.masked_fill(left_out, f64::from(f32::MIN)).amax(-1, false);
        let leads = (best_of(&is_right.logical_not()) - best_of(&is_right)).gt(f64::from(MARGIN));
        let is_solved = leads.logical_or(&targets.eq(i64::from(NO_TARGET))).all_dim(1, false);
        (loss, Looped { state: state.detach(), is_right, is_solved })
    }

    /// Whether each board stays, and what it then carries. `are_solved` is of the whole batch. It draws from libtorch's
    /// generator.
    pub fn go_on(&self, carried: &[Tensor], looped: Looped, are_solved: &Tensor) -> (Tensor, Vec<Tensor>) {
        let ages = &carried[1] + 1;
        let stays = self.regimen.stay.keeps_each(&ages.view(-1), &looped.is_solved);
        let mut next = vec![looped.state.flatten(1, -1), ages];
        if let ([_, age, evidence, rate], Some(highest)) = (carried, self.regimen.evidence) {
            let rate = rate.where_self(&age.gt(0), &(rate.rand_like().square() * highest));
            let scarcity = are_solved.logical_not().mean(Kind::Float).pow_tensor_scalar(SCARCITY_POWER);
            let is_right = looped.is_right.to_kind(Kind::Float);
            let more = evidence::of_label(&(&rate * scarcity), &is_right, &is_right.randn_like());
            next.extend([evidence + more.flatten(1, -1), rate]);
        }
        (stays, next)
    }
}

impl<B: Block> Lesson for BlockLesson<B> {
    fn row(&self, puzzle: &dyn Puzzle, drawn: &Drawn) -> Row {
        let numbers = self.block.numbers(puzzle, &drawn.board);
        vec![numbers.into_iter().map(i32::from).collect(), choices::targets(puzzle, drawn)]
    }

    fn carries(&self, puzzle: &dyn Puzzle, _: &[usize]) -> Vec<usize> {
        let mut lengths = vec![self.block.state_shape(puzzle, self.size).iter().product::<i64>() as usize, 1];
        if self.block.takes_evidence() {
            lengths.extend([self.size.cells() * Choices::of(puzzle, self.size).classes, 1]);
        }
        lengths
    }

    fn learn(&self, net: &DeviceNet, fields: &[Tensor], carried: &[Tensor], rng: &mut Rng) -> Outcome {
        let (loss, looped) = self.run(net, fields, carried, &choices::loss_count_of(&fields[1]));
        let (gradients, are_solved) = (net.gradients(&loss), looped.is_solved.shallow_clone());
        Outcome { loss, gradients, staying: Some(seeded(rng, || self.go_on(carried, looped, &are_solved))) }
    }

    fn record(&self, draw: u64, _: &[usize], carried: &[&[f32]]) -> (SlotRecord, Vec<f32>) {
        let [state, [age], rest @ ..] = carried else { unreachable!("a board carries its state and its age") };
        (SlotRecord::of(History { draw, age: *age as u64 }), [state, &rest.concat()[..]].concat())
    }

    fn resume(&self, record: &SlotRecord, numbers: &mut &[f32], carried: &mut [Vec<f32>]) -> Result<(), String> {
        let [state, age, rest @ ..] = carried else { unreachable!("a board carries its state and its age") };
        age[0] = record.history::<History>()?.age as f32;
        for list in [state].into_iter().chain(rest) {
            *list = take_numbers(numbers, list.len())?.into();
        }
        Ok(())
    }
}
