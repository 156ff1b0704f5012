//! A stored model as something that answers boards, and that sits exams.

use super::place;
use crate::console::{self, note};
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use gridsmith_eval::compare::WithSeed;
use gridsmith_eval::report::{Assessment, settling};
use gridsmith_eval::run::{CONFIG, RunRecord, read_metrics};
use gridsmith_eval::weights::Provenance;
use gridsmith_eval::{ExamOptions, Modes, Subject};
use gridsmith_models::{DEFAULT_LOOPS, Mode, Net, Placement, Procedure, Stored};
use gridsmith_puzzles::text::printable;
use gridsmith_puzzles::{Answer, Answerer, Grid, Puzzle, by_name};
use indicatif::ProgressBar;
use std::path::Path;

/// The most loops that the report's slider steps through, and the boards that it chooses from.
const REPLAY_LOOPS: usize = 48;
const REPLAY_BOARDS: usize = 40;

/// A model that is known to run on its device.
struct Placed {
    net: Net,
    placement: Placement,
    /// The seed of its guesses.
    seed: u64,
    /// Counts its answers.
    progress: ProgressBar,
}

struct Counted(Box<dyn Answerer>, ProgressBar);

impl Answerer for Counted {
    fn check(&self, board: &Grid) -> Result<(), String> {
        self.0.check(board)
    }

    fn batch_size(&self) -> usize {
        self.0.batch_size()
    }

    fn is_deterministic(&self) -> bool {
        self.0.is_deterministic()
    }

    fn answer(&self, boards: &[Grid]) -> Vec<Answer> {
        let answers = self.0.answer(boards);
        self.1.inc(boards.len() as u64);
        answers
    }
}

fn read(run: &Path, best: bool) -> Result<(Net, RunRecord)> {
    let Stored { net, config, .. } = gridsmith_models::load(run, best)?;
    let record = serde_json::from_value(config).with_context(|| run.join(CONFIG).display().to_string())?;
    Ok((net, record))
}

/// A run's model, unless its weights have changed since they were saved. `warn` hears if the run is unfinished.
pub fn load(run: &Path, best: bool, warn: &mut dyn FnMut(String)) -> Result<Net> {
    let (net, record) = read(run, best)?;
    let weights = Provenance::of(run, &record, &[], best)?;
    weights.warning.iter().for_each(|warning| warn(format!("{}: {warning}", run.display())));
    Ok(net)
}

impl Placed {
    fn new(net: Net, placement: Placement, seed: u64) -> Result<Placed> {
        net.answerer(Procedure { mode: Mode::Network, loops: 1, seed }, placement)?;
        Ok(Placed { net, placement, seed, progress: ProgressBar::hidden() })
    }

    fn answerer(&self, procedure: Procedure) -> Box<dyn Answerer> {
        self.net.answerer(procedure, self.placement).expect("this was tried when it was loaded")
    }
}

impl Subject for Placed {
    fn answerers(&self, loops: u64) -> Modes<Box<dyn Answerer>> {
        let modes = Modes { network: Mode::Network, checked: Mode::Checked };
        let answerers = modes.map(|mode| self.answerer(Procedure { mode, loops, seed: self.seed }));
        answerers.map(|answerer| Box::new(Counted(answerer, self.progress.clone())) as _)
    }

    fn checks_after(&self, loops: u64) -> bool {
        self.net.blueprint.network.round().is_some_and(|round| loops.is_multiple_of(round))
    }

    fn trained_loops(&self) -> Option<u64> {
        self.net.blueprint.network.unrolls().then_some(self.net.blueprint.depth as u64)
    }

    fn unrolled(&self, loops: u64) -> Option<Box<dyn Subject>> {
        Some(Box::new(Placed { net: self.net.unrolled(loops)?, progress: self.progress.clone(), ..*self }))
    }

    fn learns_each_code(&self) -> bool {
        self.net.blueprint.codes > 0
    }

    fn control(&self) -> Option<Box<dyn Subject>> {
        self.net.blueprint.network.round()?;
        let net = Net::untrained(self.net.puzzle, self.net.blueprint.clone(), self.seed).ok()?;
        Some(Box::new(Placed { net, progress: self.progress.clone(), ..*self }))
    }
}

/// A run's model, or `builtin`, as something that answers this puzzle's boards.
pub fn answerers(
    puzzle: &'static dyn Puzzle,
    run: &str,
    mode: &str,
    loops: Option<u64>,
    device: &str,
) -> Result<WithSeed> {
    answerers_on(puzzle, Path::new(run), mode, loops, place(device)?, &mut |warning| {
        note(format!("warning: {warning}"))
    })
}

/// The same, but it prints nothing.
pub fn answerers_on(
    puzzle: &'static dyn Puzzle,
    run: &Path,
    mode: &str,
    loops: Option<u64>,
    placement: Placement,
    warn: &mut dyn FnMut(String),
) -> Result<WithSeed> {
    of_net(load_for(puzzle, run, warn)?, run, mode, loops, placement)
}

/// The same as [`load`], for one puzzle. `builtin` is its own model, if it has one, and else the generalist.
pub(crate) fn load_for(puzzle: &'static dyn Puzzle, run: &Path, warn: &mut dyn FnMut(String)) -> Result<Net> {
    let own = format!("builtin:{}", puzzle.facts().name);
    let net = load(if run == Path::new("builtin") { own.as_ref() } else { run }, false, warn)?;
    net.for_puzzle(puzzle).with_context(|| run.display().to_string())
}

/// `run` is where the model came from.
pub(crate) fn of_net(net: Net, run: &Path, mode: &str, loops: Option<u64>, placement: Placement) -> Result<WithSeed> {
    let net = loops.and_then(|loops| net.unrolled(loops)).unwrap_or(net);
    let model = Placed::new(net, placement, 0).with_context(|| run.display().to_string())?;
    let mode = Mode::from_str(mode, true).ok().context("the modes are network and checked")?;
    let loops = loops.unwrap_or(DEFAULT_LOOPS);
    Ok(Box::new(move |seed| model.answerer(Procedure { mode, loops, seed })))
}

/// Scores a run, and gathers all that a report shows of it.
pub fn assess(folder: &Path, best: bool, options: &ExamOptions, placement: Placement) -> Result<Assessment> {
    let puzzles = examined_puzzles(folder, best, options)?;
    let names: Vec<&str> = puzzles.iter().map(|puzzle| puzzle.facts().name).collect();
    ensure!(names.len() == 1, "{}: choose one with --puzzle, of {}", folder.display(), names.join(", "));
    assess_on(puzzles[0], folder, best, options, placement)
}

/// The same for each puzzle that the flags name, or else that it was trained on.
pub(crate) fn assess_each(
    folder: &Path,
    best: bool,
    options: &ExamOptions,
    placement: Placement,
) -> Result<Vec<Assessment>> {
    let puzzles = examined_puzzles(folder, best, options)?;
    puzzles.into_iter().map(|puzzle| assess_on(puzzle, folder, best, options, placement)).collect()
}

pub(crate) fn examined_puzzles(folder: &Path, best: bool, options: &ExamOptions) -> Result<Vec<&'static dyn Puzzle>> {
    let (net, record) = read(folder, best)?;
    if !net.blueprint.network.takes_any_puzzle() && options.puzzles.is_empty() {
        return Ok(vec![net.puzzle]);
    }
    let named_in_place = folder.to_str().and_then(|run| by_name(run.strip_prefix("builtin:")?).ok());
    Ok(options.puzzles_for(&named_in_place.map_or(record.puzzles(), |puzzle| vec![puzzle.facts().name]))?)
}

fn assess_on(
    puzzle: &'static dyn Puzzle,
    folder: &Path,
    best: bool,
    options: &ExamOptions,
    placement: Placement,
) -> Result<Assessment> {
    let run = &*folder.to_string_lossy();
    let (net, record) = read(folder, best)?;
    let net = net.for_puzzle(puzzle).with_context(|| run.to_string())?;
    let net = if options.no_heat { net.without_heat() } else { net };
    let record = record.for_puzzle(puzzle)?;
    let mut model = Placed::new(net, placement, options.exam.seed).with_context(|| run.to_string())?;
    let metrics = read_metrics(folder)?;
    let weights = Provenance::of(folder, &record, &metrics, best)?;
    weights.warning.iter().for_each(|warning| note(format!("warning: {run}: {warning}")));
    model.progress = console::counter("Evaluating", "answers");
    model.progress.set_message(format!("answers of {}", printable(run)));
    let examined = options.evaluate(folder, &record, &model, &note)?;
    let mut assessment = Assessment::new(run, record, metrics, examined, weights);
    assessment.given = model.net.blueprint.network.given(&model.net.blueprint);
    add_replays(&model.net, &mut assessment);
    Ok(assessment)
}

/// Follows a model that loops through the first few boards, and keeps the loops of the one that takes it longest.
fn add_replays(net: &Net, assessment: &mut Assessment) {
    let mut longest = None;
    for (example, _) in assessment.examined.evaluation.answered.iter().take(REPLAY_BOARDS) {
        let mut frames = net.blueprint.network.replay(net, &example.board, REPLAY_LOOPS);
        let solved_at = frames.iter().position(|frame| net.puzzle.is_solution(&example.board, frame));
        if let Some(last) = solved_at {
            frames.truncate(last + 1);
            assessment.settling.extend(settling(net.puzzle, example, &frames));
        }
        if !frames.is_empty() && solved_at >= longest {
            (longest, assessment.replay) = (solved_at, Some((example.board.clone(), frames)));
        }
    }
}
