//! A block's batch as the host keeps it: on a CPU, or where it has several sizes or is too large for one pass.

use super::lesson::BlockLesson;
use super::{Block, BlockLearner};
use crate::batch::{Batch, Lesson, Row, SlotRecord, seeded};
use crate::grid::{choices, passes};
use crate::learner::{DeviceNet, Drawn};
use crate::transfer::{download, upload};
use gridsmith_puzzles::Rng;
use tch::{Kind, Tensor};

/// Fewer are not worth a pass on a thread of their own.
const FEWEST_BOARDS: usize = 2;

struct Slot<B> {
    draw: u64,
    lesson: BlockLesson<B>,
    row: Row,
    carried: Vec<Tensor>,
}

pub(super) struct Roster<B> {
    learner: BlockLearner<B>,
    batch_size: usize,
    slots: Vec<Slot<B>>,
    is_finite: bool,
}

impl<B: Block> Roster<B> {
    pub fn new(learner: BlockLearner<B>, batch_size: usize) -> Roster<B> {
        Roster { learner, batch_size, slots: Vec::new(), is_finite: true }
    }

    fn slot(&self, net: &DeviceNet, drawn: &Drawn) -> Slot<B> {
        let lesson = self.learner.lesson(drawn.board.size);
        let zeros = |length: usize| Tensor::zeros([length as i64], (Kind::Float, net.placement.device));
        let carried = lesson.carries(net.puzzle, &[]).into_iter().map(zeros).collect();
        Slot { draw: drawn.draw, lesson, row: lesson.row(net.puzzle, drawn), carried }
    }
}

impl<B: Block> Batch for Roster<B> {
    fn wanted(&self) -> usize {
        self.batch_size.saturating_sub(self.slots.len())
    }

    fn step(&mut self, net: &DeviceNet, boards: Vec<Drawn>, rng: &mut Rng) -> Vec<Tensor> {
        for drawn in &boards {
            self.slots.push(self.slot(net, drawn));
        }
        let (device, loss_count) =
            (net.placement.device, choices::loss_count(self.slots.iter().map(|slot| &slot.row[1])));
        let job = |pass: passes::Pass| {
            let slots = pass.of(&self.slots);
            let field = |at: usize| passes::upload_rows(net, slots.iter().map(|slot| &slot.row[at]));
            let list = |at: usize| Tensor::stack(&slots.iter().map(|slot| &slot.carried[at]).collect::<Vec<_>>(), 0);
            let carried: Vec<Tensor> = (0..slots[0].carried.len()).map(list).collect();
            let input = (slots[0].lesson, [0, 1].map(field), carried);
            (pass, input)
        };
        let sizes = self.slots.iter().map(|slot| slot.lesson.size);
        let jobs = passes::for_threads(&self.learner.block, net, sizes, FEWEST_BOARDS).into_iter().map(job).collect();
        let (outputs, gradients) = passes::learn(device, jobs, |pass, (lesson, fields, carried)| {
            let (loss, looped) = lesson.run(&pass.net, &fields, &carried, &upload(&[loss_count], device).squeeze());
            (loss, (pass.places.clone(), lesson, carried, looped))
        });

        let are_solved = Tensor::cat(&outputs.iter().map(|(_, (.., looped))| &looped.is_solved).collect::<Vec<_>>(), 0);
        let (mut verdicts, mut order) = (Vec::new(), Vec::new());
        for (loss, (places, lesson, carried, looped)) in outputs {
            let (stays, carried) = seeded(rng, || lesson.go_on(&carried, looped, &are_solved));
            for (&at, row) in places.iter().zip(0..) {
                self.slots[at].carried = carried.iter().map(|list| list.get(row)).collect();
            }
            // A loss that is not finite spoils them, so one wait tells both.
            verdicts.push(stays.to_kind(Kind::Float) + loss * 0.0);
            order.extend(places);
        }
        let mut stays = vec![false; order.len()];
        for (at, verdict) in order.into_iter().zip(download(&Tensor::cat(&verdicts, 0))) {
            self.is_finite &= verdict.is_finite();
            stays[at] = verdict == 1.0;
        }
        let mut stays = stays.into_iter();
        self.slots.retain(|_| stays.next() == Some(true));
        gradients
    }

    fn settle(&mut self) -> bool {
        std::mem::replace(&mut self.is_finite, true)
    }

    fn save(&self) -> (Vec<SlotRecord>, Vec<f32>) {
        let record = |slot: &Slot<B>| {
            let lists: Vec<Vec<f32>> = slot.carried.iter().map(download).collect();
            slot.lesson.record(slot.draw, &[], &lists.iter().map(Vec::as_slice).collect::<Vec<_>>())
        };
        let (records, numbers): (_, Vec<Vec<f32>>) = self.slots.iter().map(record).unzip();
        (records, numbers.concat())
    }

    fn restore(
        &mut self,
        net: &DeviceNet,
        slots: Vec<(SlotRecord, Drawn)>,
        numbers: &mut &[f32],
    ) -> Result<(), String> {
        self.slots.clear();
        for (record, drawn) in slots {
            let slot = self.slot(net, &drawn);
            let mut lists: Vec<Vec<f32>> = slot.carried.iter().map(|list| vec![0.0; list.numel()]).collect();
            slot.lesson.resume(&record, numbers, &mut lists)?;
            let carried = lists.iter().map(|list| upload(list, net.placement.device)).collect();
            self.slots.push(Slot { carried, ..slot });
        }
        Ok(())
    }
}
