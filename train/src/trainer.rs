//! The training loop.

use crate::checkpoint::{State, Training};
use crate::folder::{Setup, set_up};
use crate::options::Plan;
use crate::sampler::{Loader, Sampler};
use crate::validate::{self, Allowance, Sample};
use crate::{Budget, TrainOptions, log};
use gridsmith_data::files::{self, Existing, Lock};
use gridsmith_data::{BoardSource, Dataset, Failure, GENERATOR, Rows, Split};
use gridsmith_eval::run::{BEST_WEIGHTS, CONFIG, Metric, WEIGHTS};
use gridsmith_eval::weights;
use gridsmith_models::Placement;
use gridsmith_puzzles::{Stream, seeded};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Finished,
    StoppedEarly,
    AlreadyDone,
    /// The stop flag was raised. The run is saved, and the same call continues it.
    Interrupted,
}

/// The source of the [`Failure`] of a run whose numbers stopped being finite.
#[derive(Debug, thiserror::Error)]
#[error(
    "the loss or the weights stopped being finite at step {step}, most likely because the learning rate of \
     {learning_rate} is too high. The last good weights, of step {kept_step}, are kept"
)]
pub struct Diverged {
    step: u64,
    learning_rate: f64,
    kept_step: u64,
}

pub enum Event<'a> {
    Started {
        parameters: usize,
        boards: u64,
        step: u64,
    },
    /// After each step: the share of the budget that is used, and the batch's loss.
    Stepped {
        progress: f64,
        loss: f64,
    },
    Measured(&'a Metric),
    Warning(String),
}

/// Trains a model into the folder `run`, or continues the run that is there, on rayon's threads.
pub fn train_run(
    dataset: &Dataset,
    options: &TrainOptions,
    run: &Path,
    placement: Placement,
    stop: &AtomicBool,
    tell: &dyn Fn(Event),
) -> Result<Ending, Failure> {
    train_on_several(std::slice::from_ref(dataset), options, run, placement, stop, tell)
}

/// The same on one dataset or, for a generalist, on several of any puzzles. They take equal turns.
pub fn train_on_several(
    datasets: &[Dataset],
    options: &TrainOptions,
    run: &Path,
    placement: Placement,
    stop: &AtomicBool,
    tell: &dyn Fn(Event),
) -> Result<Ending, Failure> {
    options.check_dataset_count(datasets.len())?;
    for dataset in datasets {
        if dataset.count(Some(Split::Train)) == 0 {
            return Err(Failure::new(&dataset.folder, "it has no training boards"));
        }
        [Split::Train, Split::Val].into_iter().try_for_each(|split| dataset.check(Some(split)))?;
    }
    let _lock = Lock::folder(run, &[CONFIG])?;
    let Setup { record: config, plan, has_moved, begun, net, warnings } = set_up(datasets, options, run, placement)?;
    warnings.into_iter().for_each(|warning| tell(Event::Warning(warning)));
    // Our own threads share the work: see `gridsmith_models::spread`.
    tch::set_num_threads(1);

    let learner = options.model.learner(&net.blueprint, plan.regimen);
    let sources = config.datasets().zip(datasets).map(|(trained_on, dataset)| trained_on.source(dataset));
    let sources = sources.collect::<Result<Vec<_>, _>>()?;
    let held_out: Vec<Box<dyn BoardSource>> =
        datasets.iter().map(|dataset| Box::new(Rows::new(dataset, Split::Val, None)) as _).collect();
    let mut samples = [Sample::of(&sources, &*learner)?, Sample::of(&held_out, &*learner)?];
    if plan.patience.is_some() && samples[1].is_empty() {
        return Err(Failure::new(&datasets[0].folder, "--patience needs labelled validation boards, and it has none"));
    }
    let mut training = Training::new(&net, placement, plan.optimiser, learner);
    training.state.live_generator = plan.live.then_some(GENERATOR);
    let (boards, validate_every) = (config.datasets().map(|dataset| dataset.boards).sum(), options.validate_every);
    let full = samples[0].len().max(samples[1].len());
    // Either flag asks for validations, whatever they cost.
    let allowance = if validate_every.is_some() || plan.patience.is_some() {
        Allowance::unbounded(plan.budget, full)
    } else {
        let cost = training.learner.validation_cost(&training.net);
        Allowance::within_share(plan.budget, plan.batch_size, boards, cost, full)
    };
    samples.iter_mut().for_each(|sample| sample.truncate(allowance.boards));
    let validations = allowance.validations;
    let mut trainer =
        Trainer { training, plan, run, boards, samples, validations, validate_every, unsaved_best: None, tell };

    let sampler = Sampler::new(&sources, &trainer.plan);
    let restored = trainer.training.restore(run, sampler, &|warning| tell(Event::Warning(warning)))?;
    let budget = trainer.plan.budget;
    if !restored && run.join(WEIGHTS).exists() {
        return Err(Failure::new(
            run,
            "it holds a model but no whole checkpoint, so it cannot go on: train --from it into another --out",
        ));
    }
    if let Some(Plan { budget: earlier, .. }) = begun.filter(|begun| begun.budget != budget) {
        let same_unit = std::mem::discriminant(&earlier) == std::mem::discriminant(&budget);
        if trainer.progress() >= 1.0 || (same_unit && budget.progress(1, 1.0, 1.0) > earlier.progress(1, 1.0, 1.0)) {
            return Err(Failure::new(
                run,
                format!(
                    "it was begun with the budget {earlier}, and {budget} is not a larger one. Choose another --out"
                ),
            ));
        }
    }
    // Before a run goes on, its weights are put on record, so that a kill leaves it known which step they are from.
    let is_done = trainer.training.state.finished == Some(budget);
    if is_done || run.join(WEIGHTS).exists() {
        trainer.save_last()?;
    }
    if !is_done || has_moved {
        files::write_json(&run.join(CONFIG), Existing::Replace, &config)?;
    }
    log::rewrite_metrics(run, &trainer.training.state.metrics)?;
    trainer.restore_best(sampler, is_done)?;
    if is_done {
        return Ok(Ending::AlreadyDone);
    }
    trainer.training.state.finished = None;
    log::begin_events(run, &trainer.training.state)?;
    if !restored {
        trainer.training.save(run)?;
    }
    tell(Event::Started { parameters: config.parameters, boards: trainer.boards, step: trainer.training.state.step });

    let outcome = std::thread::scope(|scope| {
        let mut loader = Loader::start(scope, sampler, trainer.training.state.next_draw);
        trainer.train(&mut loader, stop, options.checkpoint_every)
    })?;
    let Some(ending) = outcome else {
        let step = trainer.training.state.step;
        trainer.save_best()?;
        trainer.training.restore(run, sampler, &drop)?;
        trainer.save_last()?;
        let (learning_rate, kept_step) = (trainer.plan.learning_rate, trainer.training.state.step);
        return Err(Failure::new(run, Diverged { step, learning_rate, kept_step }));
    };
    trainer.save_last().map(|()| ending)
}

struct Trainer<'a> {
    training: Training,
    plan: Plan,
    run: &'a Path,
    /// The boards in an epoch.
    boards: u64,
    /// Of the training and the validation boards.
    samples: [Sample; 2],
    /// How many the budget is cut into, unless the steps between them are given.
    validations: f64,
    validate_every: Option<u64>,
    /// A step and its weights. They wait for the next checkpoint, since writing them can cost more than a validation.
    unsaved_best: Option<(u64, Vec<u8>)>,
    tell: &'a dyn Fn(Event),
}

impl Trainer<'_> {
    fn progress(&self) -> f64 {
        let State { step, next_draw, seconds, .. } = self.training.state;
        self.plan.budget.progress(step, next_draw as f64 / self.boards as f64, seconds)
    }

    /// Trains to an ending and saves it. `None` if a number stops being finite.
    fn train(
        &mut self,
        loader: &mut Loader,
        stop: &AtomicBool,
        checkpoint_every: f64,
    ) -> Result<Option<Ending>, Failure> {
        let (started, earlier_seconds, budget) = (Instant::now(), self.training.state.seconds, self.plan.budget);
        let last_draw = if let Budget::Epochs(epochs) = budget { epochs * self.boards } else { u64::MAX };
        let mut next_checkpoint = checkpoint_every;
        // The seconds of all validations so far, and of the last.
        let (mut validating, mut last_validation) = (0.0, 0.0);
        loop {
            let before = self.progress();
            let Training { net, optimiser, learner, state } = &mut self.training;
            let rate = self.plan.learning_rate(state.step, before);
            // A budget of epochs cuts the last batch short, unless the learner's batch is always full.
            let boards = match learner.kept_boards() {
                Some(kept) => loader.take(self.plan.batch_size.saturating_sub(kept), u64::MAX)?,
                None => loader.take(self.plan.batch_size, last_draw)?,
            };
            let (loss, mut gradients) =
                learner.step(net, boards, &mut seeded(self.plan.seed, Stream::Step, state.step));
            state.step += 1;
            if !loss.is_finite() {
                return Ok(None);
            }
            optimiser.step(&mut net.weights.tensors, gradients.take_ready(), rate, state.step);
            let now = started.elapsed().as_secs_f64();
            (state.next_draw, state.seconds) = (loader.next_draw, earlier_seconds + now);
            let progress = self.progress();
            (self.tell)(Event::Stepped { progress, loss });

            let mut ending = (progress >= 1.0).then_some(Ending::Finished);
            let [was, is] = [before, progress].map(|share| (share * self.validations + 1e-9).floor());
            // Under a budget of time, validation may not crowd out the training.
            let affordable =
                !matches!(budget, Budget::Minutes(_)) || validating + last_validation < validate::SHARE * now;
            let step = self.training.state.step;
            let is_due = self.validate_every.map_or(is > was && affordable, |every| step.is_multiple_of(every));
            if ending.is_some() || is_due {
                let Some(stale) = self.validate(rate)? else { return Ok(None) };
                last_validation = started.elapsed().as_secs_f64() - now;
                validating += last_validation;
                ending =
                    ending.or(self.plan.patience.filter(|&patience| stale >= patience).map(|_| Ending::StoppedEarly));
            }
            self.training.state.finished = ending.map(|_| budget);
            ending = ending.or(stop.load(Ordering::Relaxed).then_some(Ending::Interrupted));
            if ending.is_some() || now >= next_checkpoint {
                // These go first, so that no checkpoint knows of best weights that are not on disk.
                self.save_best()?;
                if !self.training.save(self.run)? {
                    return Ok(None);
                }
                next_checkpoint = started.elapsed().as_secs_f64() + checkpoint_every;
            }
            if ending.is_some() {
                return Ok(ending);
            }
        }
    }

    /// Records the scores, and keeps the best weights. Returns the validations since the best, if the loss is finite.
    fn validate(&mut self, learning_rate: f64) -> Result<Option<u64>, Failure> {
        let Training { net, learner, state, .. } = &mut self.training;
        let [train, val] = self.samples.each_ref().map(|sample| sample.measure(net, &**learner));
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
        (self.tell)(Event::Measured(&metric));
        state.metrics.push(metric);
        let stale = state.validations_since_best().unwrap_or(0) as u64;
        if stale == 0 {
            self.keep_as_best();
        }
        Ok(Some(stale))
    }

    fn keep_as_best(&mut self) {
        let Training { net, state, .. } = &self.training;
        self.unsaved_best = Some((state.step, net.weights.to_safetensors()));
    }

    fn save_best(&mut self) -> Result<(), Failure> {
        if let Some((step, bytes)) = self.unsaved_best.take() {
            weights::save(self.run, BEST_WEIGHTS, &bytes, step, None)?;
        }
        Ok(())
    }

    /// Writes the best weights again if their file is missing or damaged, and a checkpoint still holds them.
    fn restore_best(&mut self, sampler: Sampler, is_done: bool) -> Result<(), Failure> {
        let (run, state) = (self.run, &self.training.state);
        let Some(best) = state.validations_since_best().and_then(|since| state.metrics.iter().rev().nth(since)) else {
            return Ok(());
        };
        if weights::is_intact(run, BEST_WEIGHTS) {
            return Ok(());
        }
        let (step, path) = (best.step, weights::checkpoint_path(run, best.step));
        if path.exists() && self.training.restore_from(&path, sampler)? {
            self.keep_as_best();
            self.save_best()?;
            return self.training.restore(run, sampler, &drop).map(drop);
        }
        // A run that goes on may yet find better ones.
        if !is_done {
            return Ok(());
        }
        (self.tell)(Event::Warning(format!(
            "{}: it is missing or damaged, and no checkpoint holds the weights of step {step} any more. Use the last \
             weights, or train again into another --out",
            run.join(BEST_WEIGHTS).display()
        )));
        Ok(())
    }

    fn save_last(&self) -> Result<(), Failure> {
        let Training { net, state, .. } = &self.training;
        let finished = state.finished.map(|budget| serde_json::json!(budget));
        Ok(weights::save(self.run, WEIGHTS, &net.weights.to_safetensors(), state.step, finished)?)
    }
}
