//! Training as a command does it: with progress, and with signals that save.

use super::signals;
use crate::console;
use anyhow::Result;
use gridsmith_data::Dataset;
use gridsmith_eval::percent;
use gridsmith_eval::run::Measured;
use gridsmith_models::Placement;
use gridsmith_train::{Ending, Event, TrainOptions};
use std::path::{Path, PathBuf};

/// Training was stopped by a signal, and saved.
#[derive(Debug)]
pub struct Interrupted;

impl std::fmt::Display for Interrupted {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("stopped and saved. The same command continues the run")
    }
}

impl std::error::Error for Interrupted {}

/// Trains with progress on standard error, and says how it ended.
pub fn train_with_progress(data: &Path, options: &TrainOptions, run: &Path, placement: Placement) -> Result<String> {
    train_on_several(&[data.into()], options, run, placement, None)
}

/// Among several jobs, its notes begin with its `name`.
pub(crate) fn train_on_several(
    folders: &[PathBuf],
    options: &TrainOptions,
    run: &Path,
    placement: Placement,
    name: Option<&str>,
) -> Result<String> {
    let datasets = folders.iter().map(|folder| Dataset::open(folder)).collect::<Result<Vec<_>, _>>()?;
    let bar = console::bar("Training", 1000);
    bar.set_message(name.unwrap_or_default().to_string());
    let note = |text: String| console::note(name.map_or(String::new(), |name| format!("{name}: ")) + &text);
    let scores = |at: Measured| format!("loss {:.4}, solved {:>7}", at.loss, percent(at.solved));
    let tell = |event: Event| match event {
        Event::Stepped { progress, .. } => bar.set_position((1000.0 * progress) as u64),
        Event::Warning(warning) => note(format!("warning: {warning}")),
        Event::Started { parameters, boards, step } => {
            let resuming = if step > 0 { format!(", resuming at step {step}") } else { String::new() };
            note(format!("Training {} ({parameters} parameters) on {boards} boards{resuming}", options.model.name()));
        }
        Event::Measured(metric) => {
            let val = metric.val.map_or(String::new(), |val| format!(" | val {}", scores(val)));
            note(format!("  step {:>7} {:>6.0} s | train {}{val}", metric.step, metric.seconds, scores(metric.train)));
        }
    };
    let ending = signals::while_training(|stop| {
        gridsmith_train::train_on_several(&datasets, options, run, placement, stop, &tell)
    });
    Ok(match ending? {
        Ending::Interrupted => return Err(Interrupted.into()),
        Ending::AlreadyDone => format!("{} is already trained", run.display()),
        Ending::Finished => format!("Saved the run in {}", run.display()),
        Ending::StoppedEarly => {
            format!("Stopped early, since the validation loss no longer fell. Saved the run in {}", run.display())
        }
    })
}
