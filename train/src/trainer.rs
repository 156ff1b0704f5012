//! The training loop.

use crate::checkpoint::{State, Training};
use crate::loader::Loader;
use crate::plan::Plan;
use crate::validate::{self, Validation};
use crate::{Budget, interrupt, log};
use gridsmith_data::{Result, Watcher};
use gridsmith_eval::percent;
use gridsmith_eval::run::weights::{self, Kept};
use gridsmith_eval::run::{Measured, Metric};
use gridsmith_models::batch::steps_a_wait;
use gridsmith_models::learner::Learner;
use gridsmith_puzzles::{Stream, seeded};
use std::path::Path;
use std::time::Instant;

/// The length of the meter of a run's progress.
const TICKS: u64 = 1000;
/// Live boards are said to hold a run up once it has waited so long for them, and for this share of its time.
const STARVED_SECONDS: f64 = 5.0;
const STARVED_SHARE: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Finished,
    StoppedEarly,
    Interrupted,
    /// A number stopped being finite. That step is not saved.
    Diverged,
}

pub(crate) struct Trainer<'a> {
    pub training: Training,
    pub learner: &'a dyn Learner,
    pub plan: Plan,
    pub run: &'a Path,
    /// The boards in an epoch.
    pub boards: u64,
    pub validation: Validation,
    /// A step and its weights. They wait for the next checkpoint, since writing them can cost more than a validation.
    pub unsaved_best: Option<(u64, Vec<u8>)>,
    pub watcher: &'a dyn Watcher,
}

impl Trainer<'_> {
    pub fn progress(&self) -> f64 {
        let State { step, next_draw, seconds, .. } = self.training.state;
        self.plan.budget.progress(step, next_draw as f64 / self.boards as f64, seconds)
    }

    /// Trains to an ending, and writes its checkpoint.
    pub fn train(&mut self, loader: &mut Loader, checkpoint_every: f64) -> Result<Ending> {
        let meter = self.watcher.meter("Training", Some(TICKS));
        let (started, earlier_seconds, budget) = (Instant::now(), self.training.state.seconds, self.plan.budget);
        let (mut next_checkpoint, mut may_starve) = (checkpoint_every, self.plan.live);
        // The seconds of all validations so far, and of the last.
        let (mut validating, mut last_validation) = (0.0, 0.0);
        loop {
            let before = self.progress();
            let rate = self.plan.learning_rate(self.training.state.step, before);
            self.step(loader, rate)?;
            let step = self.training.state.step;
            let mut has_waited = step.is_multiple_of(steps_a_wait(self.training.net.placement));
            if has_waited && !self.settle(loader) {
                return Ok(Ending::Diverged);
            }
            let now = started.elapsed().as_secs_f64();
            self.training.state.seconds = earlier_seconds + now;
            let progress = self.progress();
            meter((TICKS as f64 * progress) as u64);
            if may_starve && loader.seconds_waited > STARVED_SECONDS.max(STARVED_SHARE * now) {
                may_starve = false;
                self.warn_of_starving(loader.seconds_waited / now);
            }

            let mut ending = (progress >= 1.0).then_some(Ending::Finished);
            // Under a budget of time, validation may not crowd out the training.
            let affordable =
                !matches!(budget, Budget::Minutes(_)) || validating + last_validation < validate::SHARE * now;
            if ending.is_some() || self.validation.is_due(step, before..progress, affordable) {
                has_waited = true;
                if !self.settle(loader) {
                    return Ok(Ending::Diverged);
                }
                let Some(stale) = self.validate(rate)? else { return Ok(Ending::Diverged) };
                last_validation = started.elapsed().as_secs_f64() - now;
                validating += last_validation;
                ending =
                    ending.or(self.plan.patience.filter(|&patience| stale >= patience).map(|_| Ending::StoppedEarly));
            }
            if !has_waited {
                continue;
            }
            self.training.state.finished = ending.map(|_| budget);
            ending = ending.or(interrupt::check().is_err().then_some(Ending::Interrupted));
            if ending.is_some() || now >= next_checkpoint {
                // These go first, so that no checkpoint knows of best weights that are not on disk.
                self.save_best()?;
                if !self.training.save(self.run)? {
                    return Ok(Ending::Diverged);
                }
                next_checkpoint = started.elapsed().as_secs_f64() + checkpoint_every;
            }
            if let Some(ending) = ending {
                return Ok(ending);
            }
        }
    }

    fn step(&mut self, loader: &mut Loader, rate: f64) -> Result<()> {
        let Training { net, batch, state, .. } = &mut self.training;
        let last_draw = match self.plan.budget {
            Budget::Epochs(epochs) if batch.may_be_short() => epochs * self.boards,
            _ => u64::MAX,
        };
        let boards = loader.take(batch.wanted(), last_draw)?;
        let gradients = batch.step(net, boards, &mut seeded(self.plan.seed, Stream::Step, state.step));
        state.next_draw = batch.first_unused().unwrap_or(loader.next_draw);
        self.training.update(gradients, rate);
        Ok(())
    }

    /// Waits for the device, which alone knows how many boards it has used. False if a loss was not finite.
    fn settle(&mut self, loader: &Loader) -> bool {
        let Training { batch, state, .. } = &mut self.training;
        let is_finite = batch.settle();
        state.next_draw = batch.first_unused().unwrap_or(loader.next_draw);
        is_finite
    }

    fn warn_of_starving(&self, share: f64) {
        self.watcher.warn(&format!(
            "--live cannot keep training fed with --threads {}: it has waited for new boards for {:.0}% of its time. A \
             stored dataset would be faster",
            rayon::current_num_threads(),
            100.0 * share
        ));
    }

    /// Records the scores, and keeps the best weights. Returns the validations since the best, if the loss is finite.
    fn validate(&mut self, learning_rate: f64) -> Result<Option<u64>> {
        let Training { net, state, .. } = &mut self.training;
        let [train, val] = self.validation.samples.each_ref().map(|sample| sample.measure(net, self.learner));
        let train = train.ok_or("too few training boards have a label".to_string())?;
        if !(train.loss + val.map_or(0.0, |val| val.loss)).is_finite() {
            return Ok(None);
        }
        let metric = Metric {
            step: state.step,
            boards_seen: state.next_draw,
            seconds: state.seconds,
            learning_rate,
            train,
            val,
        };
        log::append(self.run, &metric)?;
        let scores = |at: Measured| format!("loss {:.4}, solved {:>7}", at.loss, percent(at.solved));
        let val = val.map_or(String::new(), |val| format!(" | val {}", scores(val)));
        self.watcher.note(format!("  step {:>7} {:>6.0} s | train {}{val}", state.step, state.seconds, scores(train)));
        state.metrics.push(metric);
        let stale = state.validations_since_best().unwrap_or(0) as u64;
        if stale == 0 {
            self.keep_as_best();
        }
        Ok(Some(stale))
    }

    pub fn keep_as_best(&mut self) {
        let Training { net, state, .. } = &self.training;
        self.unsaved_best = Some((state.step, net.weights.to_safetensors()));
    }

    pub fn save_best(&mut self) -> Result<()> {
        if let Some((step, bytes)) = self.unsaved_best.take() {
            weights::save(self.run, Kept::Best, &bytes, step, None)?;
        }
        Ok(())
    }

    pub fn save_last(&self) -> Result<()> {
        let Training { net, state, .. } = &self.training;
        let finished = state.finished.map(|budget| serde_json::json!(budget));
        weights::save(self.run, Kept::Last, &net.weights.to_safetensors(), state.step, finished)
    }
}
