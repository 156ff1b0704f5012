//! Training as a command does it: with progress, and with signals that save.

use crate::console::{self, note};
use anyhow::Result;
use gridsmith_data::Dataset;
use gridsmith_eval::percent;
use gridsmith_eval::run::Measured;
use gridsmith_models::{Placement, device};
use gridsmith_train::{Ending, Event, TrainOptions};
use signal_hook::consts::{SIGINT, SIGTERM};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

/// Training was stopped by a signal, and saved.
#[derive(Debug)]
pub struct Interrupted;

impl std::fmt::Display for Interrupted {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("stopped and saved. The same command continues the run")
    }
}

impl std::error::Error for Interrupted {}

/// Raised by Ctrl-C or SIGTERM. Outside training, a signal ends the process as usual.
static STOP: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let stop = Arc::new(AtomicBool::new(true));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, OUTSIDE_TRAINING.clone())
            .expect("these signals can be caught");
        signal_hook::flag::register(signal, stop.clone()).expect("these signals can be caught");
    }
    stop
});
static OUTSIDE_TRAINING: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(AtomicBool::new(true)));

/// Trains with progress on standard error, and says how it ended.
pub fn train_with_progress(data: &Path, options: &TrainOptions, run: &Path, placement: Placement) -> Result<String> {
    let (dataset, bar) = (Dataset::open(data)?, console::bar("Training", 1000));
    let scores = |at: Measured| format!("loss {:.4}, solved {:>7}", at.loss, percent(at.solved));
    let tell = |event: Event| match event {
        Event::Stepped { progress, .. } => bar.set_position((1000.0 * progress) as u64),
        Event::Warning(warning) => note(format!("warning: {warning}")),
        Event::Started { parameters, boards, step } => {
            let resuming = if step > 0 { format!(", resuming at step {step}") } else { String::new() };
            bar.suspend(|| {
                note(format!(
                    "Training {} ({parameters} parameters) on {boards} boards{resuming}",
                    options.model.name()
                ))
            });
        }
        Event::Measured(metric) => {
            let val = metric.val.map_or(String::new(), |val| format!(" | val {}", scores(val)));
            bar.suspend(|| {
                note(format!(
                    "  step {:>7} {:>6.0} s | train {}{val}",
                    metric.step,
                    metric.seconds,
                    scores(metric.train)
                ))
            });
        }
    };
    STOP.store(false, Ordering::SeqCst);
    OUTSIDE_TRAINING.store(false, Ordering::SeqCst);
    let ending = gridsmith_train::train_run(&dataset, options, run, placement, &STOP, &tell);
    OUTSIDE_TRAINING.store(true, Ordering::SeqCst);
    device::set_threads(rayon::current_num_threads());
    Ok(match ending? {
        Ending::Interrupted => return Err(Interrupted.into()),
        Ending::AlreadyDone => format!("{} is already trained", run.display()),
        Ending::Finished => format!("Saved the run in {}", run.display()),
        Ending::StoppedEarly => {
            format!("Stopped early, since the validation loss no longer fell. Saved the run in {}", run.display())
        }
    })
}
