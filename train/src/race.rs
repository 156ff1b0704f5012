//! `--device auto` in training: a few steps on each device say which is faster for this network and batch.

use crate::checkpoint::{Training, last_device};
use crate::plan::{Budget, Plan};
use crate::sampler::Sampler;
use gridsmith_data::Result;
use gridsmith_models::Placement;
use gridsmith_models::batch::steps_a_wait;
use gridsmith_models::learner::Drawn;
use gridsmith_puzzles::{Stream, seeded};
use std::path::Path;
use std::time::Instant;

/// They are used again and again, so that making them is not timed.
const BOARDS: usize = 64;
const SECONDS_A_SIDE: f64 = 0.2;

pub(crate) struct Race<'a> {
    pub auto: Placement,
    pub plan: &'a Plan,
    /// The boards in an epoch.
    pub epoch: u64,
    pub sampler: Sampler<'a>,
    /// Whether the host has the memory for it.
    pub fits_the_cpu: bool,
    pub start: &'a dyn Fn(Placement) -> Training,
}

impl Race<'_> {
    /// Where the run in this folder trains and, if there was a choice, why.
    pub fn winner(&self, run: &Path) -> Result<(Placement, Option<String>)> {
        if !self.auto.is_auto() {
            return Ok((self.auto, None));
        }
        if let Some(earlier) = last_device(run).and_then(|name| Placement::choose(&name).ok()) {
            let is_news = earlier != Placement::CPU || self.auto.has_rival();
            return Ok((earlier, is_news.then(|| "the run has trained there so far".into())));
        }
        if !self.auto.has_rival() {
            return Ok((Placement::CPU, None));
        }
        let because = |placement: Placement, why: String| Ok((placement, Some(why)));
        if !self.fits_the_cpu {
            return because(self.auto.rival()?, "the batch is too large for the host's memory".into());
        }
        let boards = self.sampler.first(BOARDS)?;
        let rate =
            |placement: Placement| steps_a_second(&mut (self.start)(placement), self.plan, &boards, SECONDS_A_SIDE);
        let on_cpu = rate(Placement::CPU);
        let seconds = match self.plan.budget {
            Budget::Steps(steps) => steps as f64 / on_cpu,
            Budget::Epochs(epochs) => epochs as f64 * self.epoch as f64 / self.plan.batch_size as f64 / on_cpu,
            Budget::Minutes(minutes) => 60.0 * minutes,
        };
        if seconds < Placement::SECONDS_WORTH_A_GPU {
            return because(
                Placement::CPU,
                format!("it takes about {seconds:.0} s there, too little to start a GPU for"),
            );
        }
        let rival = match self.auto.rival() {
            Ok(rival) => rival,
            Err(cause) => return because(Placement::CPU, cause),
        };
        let on_rival = rate(rival);
        let why = format!("{on_cpu:.0} steps a second on cpu, and {on_rival:.0} on {}", rival.name());
        because(if on_rival > on_cpu { rival } else { Placement::CPU }, why)
    }
}

/// Trains on these boards in turn, for at least so long and up to a wait. The first step must have been taken, or is not timed:
/// it also bears the device's start.
pub(crate) fn steps_a_second(training: &mut Training, plan: &Plan, boards: &[Drawn], seconds: f64) -> f64 {
    if training.state.step == 0 {
        let gradients = gradients(training, plan, boards);
        training.update(gradients, plan.learning_rate(0, 0.0));
        training.batch.settle();
    }
    let (started, first) = (Instant::now(), training.state.step);
    while training.state.step == first || started.elapsed().as_secs_f64() < seconds {
        for _ in 0..steps_a_wait(training.net.placement) {
            let gradients = gradients(training, plan, boards);
            training.update(gradients, plan.learning_rate(training.state.step, 0.0));
        }
        training.batch.settle();
    }
    (training.state.step - first) as f64 / started.elapsed().as_secs_f64()
}

/// Of the next step, on these boards in turn.
pub(crate) fn gradients(
    Training { net, batch, state, .. }: &mut Training,
    plan: &Plan,
    boards: &[Drawn],
) -> Vec<tch::Tensor> {
    let board = |draw: u64| {
        let mut drawn = boards[draw as usize % boards.len()].clone();
        drawn.draw = draw;
        drawn
    };
    let drawn: Vec<Drawn> = (state.next_draw..).take(batch.wanted()).map(board).collect();
    state.next_draw += drawn.len() as u64;
    batch.step(net, drawn, &mut seeded(plan.seed, Stream::Step, state.step))
}
