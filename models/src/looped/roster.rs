//! The looped network's training batch on a CPU, where it takes the fused path.

use super::fused::Fused;
use super::learner::LoopedLearner;
use super::loss::Target;
use super::slot::Slot;
use crate::batch::{Batch, SlotRecord};
use crate::learner::{DeviceNet, Drawn};
use gridsmith_puzzles::Rng;
use rayon::prelude::*;
use tch::Tensor;

/// Fewer graphs are not worth waking another thread for, unless they come from statements.
const GRAPHS_A_TASK: usize = 8;

pub(super) struct Roster {
    learner: LoopedLearner,
    batch_size: usize,
    slots: Vec<Slot>,
    is_finite: bool,
}

impl Roster {
    pub fn new(learner: LoopedLearner, batch_size: usize) -> Roster {
        Roster { learner, batch_size, slots: Vec::new(), is_finite: true }
    }
}

impl Batch for Roster {
    fn wanted(&self) -> usize {
        self.batch_size.saturating_sub(self.slots.len())
    }

    fn step(&mut self, net: &DeviceNet, boards: Vec<Drawn>, rng: &mut Rng) -> Vec<Tensor> {
        let (puzzle, LoopedLearner { shape, regimen }) = (net.puzzle, self.learner);
        let graphs_a_task = if shape.signed { 1 } else { GRAPHS_A_TASK };
        let boards = boards.par_iter().with_min_len(graphs_a_task);
        self.slots.par_extend(boards.map(|drawn| Slot::new(puzzle, &shape, drawn)));
        let mut targets: Vec<Target> = self.slots.iter_mut().map(|slot| slot.target(&shape)).collect();
        let gradients = Fused::new(shape, &net.weights.to_host()).learn(&mut targets);
        self.is_finite &= targets.iter().flat_map(|target| &target.state.beliefs).all(|belief| belief.is_finite());
        self.slots.retain_mut(|slot| slot.stays(&shape, regimen, rng));
        gradients
    }

    fn settle(&mut self) -> bool {
        std::mem::replace(&mut self.is_finite, true)
    }

    fn save(&self) -> (Vec<SlotRecord>, Vec<f32>) {
        let numbers = self.slots.iter().flat_map(|slot| &slot.state.state).copied().collect();
        (self.slots.iter().map(|slot| SlotRecord::of(&slot.history)).collect(), numbers)
    }

    fn restore(
        &mut self,
        net: &DeviceNet,
        slots: Vec<(SlotRecord, Drawn)>,
        numbers: &mut &[f32],
    ) -> Result<(), String> {
        let resumed = |(record, drawn): &_| Slot::new(net.puzzle, &self.learner.shape, drawn).resumed(record, numbers);
        self.slots = slots.iter().map(resumed).collect::<Result<_, _>>()?;
        Ok(())
    }
}
