//! Where the commands meet the networks: everything that needs libtorch.

#[allow(deprecated)]
pub use crate::compat::evaluate;
use crate::console::{self, note};
use crate::recipe::{Recipe, parse_flags};
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use gridsmith_data::Dataset;
use gridsmith_data::files::{self, Existing};
use gridsmith_eval::compare::WithSeed;
use gridsmith_eval::report::Assessment;
use gridsmith_eval::run::{Measured, read_metrics};
use gridsmith_eval::weights::Provenance;
use gridsmith_eval::{Evaluation, ExamOptions, Modes, Subject, percent};
use gridsmith_models::looped::{ROUND, Solver};
use gridsmith_models::{DEFAULT_LOOPS, Device, Kind, Mode, Model, Procedure, device};
use gridsmith_puzzles::{Answerer, Grid, Puzzle};
use gridsmith_train::{Budget, Ending, Event, Options, Saved};
use signal_hook::consts::{SIGINT, SIGTERM};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex};

/// The most loops that the report's slider steps through.
const REPLAY_LOOPS: usize = 48;

/// Training was stopped by a signal, and saved.
#[derive(Debug)]
pub struct Interrupted;

impl std::fmt::Display for Interrupted {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("stopped and saved. The same command continues the run")
    }
}

impl std::error::Error for Interrupted {}

/// Takes the named device, and says which it was.
pub fn take_device(name: &str) -> Result<Device> {
    let chosen = device::choose(name)?;
    device::set_threads(rayon::current_num_threads());
    note(format!("Device: {}", device::name(chosen)));
    Ok(chosen)
}

pub fn describe() -> Vec<(&'static str, String)> {
    let build = if device::has_cuda_build() { "CUDA" } else { "CPU" };
    let devices: Vec<String> = device::available().into_iter().map(device::name).collect();
    let mut rows = vec![("libtorch", format!("{}, {build} build", device::LIBTORCH_VERSION))];
    rows.extend(
        ["libtorch_cpu.so", "libtorch_cuda.so"].into_iter().filter_map(device::library).map(|path| ("loaded", path)),
    );
    rows.push(("devices", format!("{} (auto takes {})", devices.join(", "), devices[0])));
    rows
}

/// A run's model, or `builtin`, as something that answers this puzzle's boards.
pub fn answerers(
    puzzle: &'static dyn Puzzle,
    run: &str,
    mode: &str,
    loops: Option<u64>,
    device: &str,
) -> Result<WithSeed> {
    let facts = puzzle.facts();
    let name = if run == "builtin" { format!("builtin:{}", facts.name) } else { run.into() };
    let Saved { model, .. } = gridsmith_train::load(&name, false, take_device(device)?)?;
    ensure!(
        model.puzzle.facts().name == facts.name,
        "{run}: this model is for {}, not {}",
        model.puzzle.facts().title,
        facts.title
    );
    let (mode, model) = (Mode::from_str(mode, true).map_err(anyhow::Error::msg)?, Mutex::new(model));
    let loops = loops.unwrap_or(DEFAULT_LOOPS);
    Ok(Box::new(move |seed| model.lock().expect("no thread panics").answerer(Procedure { mode, loops, seed })))
}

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
pub fn train(data: &Path, options: &Options, run: &Path, device: Device) -> Result<String> {
    let (dataset, bar) = (Dataset::open(data)?, console::bar("Training", 1000));
    let scores = |at: Measured| format!("loss {:.4}, solved {:>7}", at.loss, percent(at.solved));
    let tell = |event: Event| match event {
        Event::Stepped { progress, .. } => bar.set_position((1000.0 * progress) as u64),
        Event::Warning(warning) => note(format!("warning: {warning}")),
        Event::Started { parameters, boards, step } => {
            let resuming = if step > 0 { format!(", resuming at step {step}") } else { String::new() };
            bar.suspend(|| {
                note(format!("Training {} ({parameters} parameters) on {boards} boards{resuming}", options.model))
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
    let ending = gridsmith_train::train(&dataset, options, run, device, &STOP, &tell);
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

struct Candidate {
    model: Model,
    seed: u64,
}

impl Subject for Candidate {
    fn answerers(&self, loops: u64) -> Modes<Box<dyn Answerer>> {
        Modes { network: Mode::Network, checked: Mode::Checked }
            .map(|mode| self.model.answerer(Procedure { mode, loops, seed: self.seed }))
    }

    fn checks_after(&self, loops: u64) -> bool {
        loops.is_multiple_of(ROUND)
    }

    fn control(&self) -> Option<Box<dyn Subject>> {
        let Model { puzzle, architecture, device, .. } = &self.model;
        let untrained = (architecture.kind == Kind::Looped)
            .then(|| Model::untrained(*puzzle, architecture.clone(), self.seed, *device));
        Some(Box::new(Candidate { model: untrained?.ok()?, seed: self.seed }))
    }
}

/// Scores a run, and gathers all that a report shows of it.
pub fn assess(run: &str, best: bool, options: &ExamOptions, device: Device) -> Result<Assessment> {
    let Saved { folder, config, model } = gridsmith_train::load(run, best, device)?;
    let metrics = read_metrics(&folder)?;
    let weights =
        if folder.is_dir() { Provenance::of(&folder, &config, &metrics, best)? } else { Provenance::default() };
    weights.warning.iter().for_each(|warning| note(format!("warning: {run}: {warning}")));
    let candidate = Candidate { model, seed: options.exam.seed };
    let evaluation = options.evaluate(&folder, &config, &candidate, &note)?;
    let mut assessment = Assessment::new(run, config, metrics, evaluation, weights);
    assessment.replay = replay(&candidate.model, &assessment.evaluation);
    Ok(assessment)
}

/// The loops of whichever of the first few boards takes a looped model longest to solve.
fn replay(model: &Model, evaluation: &Evaluation) -> Option<(Grid, Vec<Grid>)> {
    let (puzzle, procedure) = (model.puzzle, Procedure { mode: Mode::Network, loops: DEFAULT_LOOPS, seed: 0 });
    let solver = (model.architecture.kind == Kind::Looped).then(|| Solver::new(model, procedure))?;
    let replays = evaluation.answered.iter().take(20).map(|(example, _)| {
        let mut frames = solver.replay(&example.board, REPLAY_LOOPS);
        let solved_at = frames.iter().position(|frame| puzzle.is_solution(&example.board, frame));
        frames.truncate(solved_at.map_or(REPLAY_LOOPS, |at| at + 1));
        (solved_at, example.board.clone(), frames)
    });
    replays.max_by_key(|replay| replay.0).map(|(_, board, frames)| (board, frames))
}

/// A recipe's training runs, checked before any work is done.
pub(crate) struct Trainings<'a> {
    recipe: &'a Recipe,
    options: Vec<Options>,
    device: Device,
}

pub(crate) fn plan<'a>(recipe: &'a Recipe, minutes: Option<f64>, device: &str) -> Result<Trainings<'a>> {
    let parse = |training: &crate::recipe::Training| {
        parse_flags(&training.flags).with_context(|| format!("the recipe's run '{}'", training.name))
    };
    let mut options = recipe.trainings.iter().map(parse).collect::<Result<Vec<Options>>>()?;
    if let Some(minutes) = minutes {
        // Each model keeps its share of the recipe's time. One with a budget of steps or epochs counts as a minute.
        let share = |options: &Options| if let Budget::Minutes(minutes) = options.budget() { minutes } else { 1.0 };
        let total: f64 = options.iter().map(share).sum();
        for options in &mut options {
            (options.minutes, options.epochs, options.steps) = (Some(minutes * share(options) / total), None, None);
        }
    }
    let device = if options.is_empty() { Device::Cpu } else { take_device(device)? };
    Ok(Trainings { recipe, options, device })
}

impl Trainings<'_> {
    pub fn run(&self, out: &Path) -> Result<Vec<Assessment>> {
        let mut runs = Vec::new();
        for (training, options) in self.recipe.trainings.iter().zip(&self.options) {
            let folder = out.join(&training.name);
            note(train(&out.join(&training.data), options, &folder, self.device)?);
            let mut run = assess(&folder.to_string_lossy(), false, &self.recipe.exam_options(), self.device)?;
            files::write_json(&folder.join("eval.json"), Existing::Replace, &run)?;
            run.name.clone_from(&training.name);
            runs.push(run);
        }
        Ok(runs)
    }
}
