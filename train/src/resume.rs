//! Beginning a run in its folder or taking it up again, and ending it.

use crate::checkpoint::Training;
use crate::folder::{Begun, Setup};
use crate::loader::Loader;
use crate::race::Race;
use crate::sampler::Sampler;
use crate::trainer::{Ending, Trainer};
use crate::validate::Validation;
use crate::{Budget, TrainOptions, log};
use gridsmith_data::files::{self, Existing, Lock};
use gridsmith_data::{Dataset, Error, GENERATOR, Result, Split, Watcher};
use gridsmith_eval::run::weights::{self, Kept};
use gridsmith_eval::run::{CONFIG, RunRecord};
use gridsmith_models::Placement;
use gridsmith_models::batch::BatchShape;
use gridsmith_models::learner::RandomShares;
use gridsmith_puzzles::Size;
use std::path::Path;

/// The source of the [`Error`] of a run whose numbers stopped being finite.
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

/// Trains a model into the folder `run`, or continues the run that is there, on rayon's threads. A generalist takes
/// several datasets, in equal turns. Returns a sentence on how it ended.
pub fn train(
    datasets: &[Dataset],
    options: &TrainOptions,
    run: &Path,
    placement: Placement,
    watcher: &dyn Watcher,
) -> Result<String> {
    options.check_dataset_count(datasets.len())?;
    for dataset in datasets {
        if dataset.count(Some(Split::Train)) == 0 {
            return Err(Error::new(&dataset.folder, "it has no training boards"));
        }
        [Split::Train, Split::Val].into_iter().try_for_each(|split| dataset.check(Some(split)))?;
    }
    let _lock = Lock::folder(run, &[CONFIG])?;
    let Setup { record, plan, begun, net, learner, fits_the_cpu } =
        Setup::new(datasets, options, run, placement, watcher)?;
    let sources = record.datasets().zip(datasets).map(|(trained_on, dataset)| trained_on.source(dataset));
    let sources = sources.collect::<Result<Vec<_>>>()?;
    let sampler = Sampler::new(&sources, &plan, learner.random_shares());
    let boards = record.datasets().map(|dataset| dataset.boards).sum();
    let validation = Validation::new(&sources, datasets, &*learner, &plan, boards, options.validate_every)?;
    let shape = BatchShape { boards: plan.batch_size, size: only_size(&datasets[0], plan.live)? };
    let start = &|placement| Training::new(&net, placement, plan.optimiser, &*learner, shape);
    let race = Race { auto: placement, plan: &plan, epoch: boards, sampler, fits_the_cpu, start };
    let (placement, why) = race.winner(run)?;
    why.inspect(|why| watcher.note(format!("This run takes {}: {why}", placement.name())));
    let mut training = start(placement);
    let RandomShares { statements, puzzles } = learner.random_shares();
    training.state.live_generator = (plan.live || statements + puzzles > 0.0).then_some(GENERATOR);
    let mut trainer =
        Trainer { training, learner: &*learner, plan, run, boards, validation, unsaved_best: None, watcher };

    if !take_up(&mut trainer, sampler, &record, begun)? {
        return Ok(format!("{} is already trained", run.display()));
    }
    let step = trainer.training.state.step;
    let resuming = if step > 0 { format!(", resuming at step {step}") } else { String::new() };
    watcher.note(format!("Training {} ({} parameters) on {boards} boards{resuming}", record.model, record.parameters));
    let ending = std::thread::scope(|scope| {
        let readers = if trainer.plan.live || placement.needs_tensors() { rayon::current_num_threads() } else { 1 };
        let mut loader = Loader::start(scope, sampler, trainer.training.state.next_draw, readers);
        trainer.train(&mut loader, options.checkpoint_every)
    })?;

    let step = trainer.training.state.step;
    if ending == Ending::Diverged {
        trainer.save_best()?;
        trainer.training.restore(run, sampler, &drop::<String>)?;
    }
    trainer.save_last()?;
    let (learning_rate, kept_step) = (trainer.plan.learning_rate, trainer.training.state.step);
    let saved = format!("Saved the run in {}", run.display());
    match ending {
        Ending::Finished => Ok(saved),
        Ending::StoppedEarly => Ok(format!("Stopped early, since the validation loss no longer fell. {saved}")),
        Ending::Interrupted => Err(Error::Interrupted),
        Ending::Diverged => Err(Error::new(run, Diverged { step, learning_rate, kept_step })),
    }
}

/// That of all the training boards, if they have one. Live ones may have sizes that a small dataset lacks.
fn only_size(dataset: &Dataset, is_live: bool) -> Result<Option<Size>> {
    let has_more = is_live && dataset.contents.settings.style.sizes(dataset.puzzle)?.len() > 1;
    Ok(<[Size; 1]>::try_from(dataset.sizes()).ok().filter(|_| !has_more).map(|[size]| size))
}

/// Takes up the newest checkpoint, and brings the folder's files in line with it. Returns whether any training is left.
fn take_up(trainer: &mut Trainer, sampler: Sampler, record: &RunRecord, begun: Option<Begun>) -> Result<bool> {
    let (run, budget) = (trainer.run, trainer.plan.budget);
    let is_restored = trainer.training.restore(run, sampler, trainer.watcher)?;
    let has_weights = run.join(Kept::Last.file()).exists();
    if has_weights && !is_restored {
        let cause = "it holds a model but no whole checkpoint, so it cannot go on: train --from it into another --out";
        return Err(Error::new(run, cause));
    }
    if let Some(earlier) = begun.as_ref().map(|begun| begun.plan.budget).filter(|&earlier| earlier != budget)
        && (trainer.progress() >= 1.0 || is_smaller(budget, earlier))
    {
        let cause =
            format!("it was begun with the budget {earlier}, and {budget} is not a larger one. Choose another --out");
        return Err(Error::new(run, cause));
    }
    // Before a run goes on, its weights are put on record, so that a kill leaves it known which step they are from.
    let is_done = trainer.training.state.finished == Some(budget);
    if is_done || has_weights {
        trainer.save_last()?;
    }
    let has_moved = begun.is_some_and(|begun| begun.record.datasets().any(|one| one.find(run, None).is_none()));
    if !is_done || has_moved {
        files::write_json(&run.join(CONFIG), Existing::Replace, record)?;
    }
    log::rewrite_metrics(run, &trainer.training.state.metrics)?;
    restore_best(trainer, sampler, is_done)?;
    if !is_done {
        trainer.training.state.finished = None;
        log::begin_events(run, &trainer.training.state)?;
    }
    if !is_restored {
        trainer.training.save(run)?;
    }
    Ok(!is_done)
}

fn is_smaller(budget: Budget, than: Budget) -> bool {
    let has_same_unit = std::mem::discriminant(&budget) == std::mem::discriminant(&than);
    has_same_unit && budget.progress(1, 1.0, 1.0) > than.progress(1, 1.0, 1.0)
}

/// Writes the best weights again if their file is missing or damaged, and a checkpoint still holds them.
fn restore_best(trainer: &mut Trainer, sampler: Sampler, is_done: bool) -> Result<()> {
    let (run, state) = (trainer.run, &trainer.training.state);
    let best = state.validations_since_best().and_then(|since| state.metrics.iter().rev().nth(since));
    let Some(step) = best.map(|best| best.step).filter(|_| !weights::is_intact(run, Kept::Best)) else { return Ok(()) };
    let path = weights::checkpoint_path(run, step);
    if path.exists() && trainer.training.restore_from(&path, sampler)? {
        trainer.keep_as_best();
        trainer.save_best()?;
        trainer.training.restore(run, sampler, &drop::<String>)?;
    } else if is_done {
        trainer.watcher.warn(&format!(
            "{}: it is missing or damaged, and no checkpoint holds the weights of step {step} any more. Use the last \
             weights, or train again into another --out",
            run.join(Kept::Best.file()).display()
        ));
    }
    Ok(())
}
