//! Released items that the product has moved on from.
#![allow(deprecated)]

use crate::study::StudyOptions;
use crate::{Recipe, run_recipe};
use anyhow::Result;
use clap::Args;
use gridsmith_data::{Part, Settings};
use gridsmith_eval::compare::{Figures, Study};
use gridsmith_eval::report::Run;
use gridsmith_puzzles::search::Tuning;
use gridsmith_puzzles::text::Format;
use gridsmith_puzzles::{BoardSettings, Puzzle};
use std::path::Path;

#[deprecated(note = "use Findings")]
pub struct Results {
    pub runs: Vec<Run>,
    pub studies: Vec<(String, Figures)>,
}

#[deprecated(note = "use run_recipe")]
pub fn run(recipe: &Recipe, out: &Path, minutes: Option<f64>, device: &str) -> Result<Results> {
    let findings = run_recipe(recipe, out, minutes, device)?;
    Ok(Results { runs: findings.runs.into_iter().map(Run::from).collect(), studies: findings.studies })
}

#[cfg(feature = "networks")]
#[deprecated(note = "use networks::assess")]
pub fn evaluate(run: &str, best: bool, exam: &gridsmith_eval::Exam, device: gridsmith_models::Device) -> Result<Run> {
    crate::networks::assess(Path::new(run), best, &exam.clone().into(), device.into()).map(Run::from)
}

#[cfg(feature = "networks")]
#[deprecated(note = "use networks::place")]
pub fn take_device(name: &str) -> Result<gridsmith_models::Device> {
    Ok(crate::networks::place(name)?.device)
}

#[cfg(feature = "networks")]
#[deprecated(note = "use networks::train_with_progress")]
pub fn train(
    data: &Path,
    options: &gridsmith_train::Options,
    run: &Path,
    device: gridsmith_models::Device,
) -> Result<String> {
    crate::networks::train_with_progress(data, &options.into(), run, device.into())
}

#[deprecated(note = "use generate_with_progress")]
pub fn generate(puzzle: &'static dyn Puzzle, settings: Settings, part: Option<Part>, out: &Path) -> Result<String> {
    crate::generate_with_progress(puzzle, settings.into(), part, out)
}

#[deprecated(note = "use study::StudyOptions")]
#[derive(Args, Clone, Debug)]
pub struct Options {
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<String>,
    #[arg(long, required = true, value_name = "A,B,...", value_delimiter = ',')]
    pub solvers: Vec<String>,
    #[arg(long, default_value_t = 30, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub runs: u32,
    #[arg(long, default_value_t = 100_000, value_name = "N")]
    pub evaluations: u64,
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub loops: Option<u64>,
    #[arg(long, default_value_t = 0, value_name = "K", value_parser = clap::value_parser!(u64).range(..1 << 63))]
    pub seed: u64,
    #[arg(long, value_name = "NAME=A,B,...")]
    pub sweep: Option<String>,
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    pub count: Option<u64>,
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    #[command(flatten)]
    pub style: BoardSettings,
    #[command(flatten)]
    pub tuning: Tuning,
    #[arg(skip)]
    pub request: String,
}

impl Options {
    pub fn run(&self, puzzle: &'static dyn Puzzle) -> Result<(Study, usize)> {
        let Options { inputs, solvers, runs, evaluations, loops, seed, sweep, count, format, style, tuning, request } =
            self.clone();
        let board_field = None;
        StudyOptions {
            inputs: inputs.into_iter().map(Into::into).collect(),
            solvers,
            outside: Default::default(),
            runs,
            evaluations,
            loops,
            seed,
            sweep,
            count,
            format,
            board_field,
            style: (&style).into(),
            tuning,
            request,
        }
        .run(puzzle, None)
    }
}
