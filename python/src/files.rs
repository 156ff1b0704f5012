//! Files of boards and answers, datasets and runs.

use crate::convert::{Array, Run, end_to_end, exception, puzzle_named, runs};
use crate::work;
use anyhow::{Context, Error, Result, ensure};
use clap::Args;
use gridsmith_data::{Dataset, InFile, Input, InputFile, Split, parse_flags};
use gridsmith_eval::answers::{self, Boards, Event};
use gridsmith_eval::run::weights::Kept;
use gridsmith_models::StoredModel;
use gridsmith_puzzles::Size;
use gridsmith_puzzles::text::ReadOptions;
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use std::path::PathBuf;
use std::sync::atomic::Ordering;

/// A file's contents, an argument as the command takes it, or a path.
#[derive(FromPyObject)]
pub enum Source {
    Contents(PyBackedBytes),
    Argument(String),
    Path(PathBuf),
}

impl Source {
    fn open(self, options: &ReadOptions) -> Result<InputFile> {
        let input = match self {
            Source::Contents(bytes) => Input::Text(bytes.to_vec()),
            Source::Argument(text) => Input::from_argument(&text)?,
            Source::Path(path) => Input::Path(path),
        };
        Ok(InputFile::new(input, options))
    }
}

/// The keywords of `read` and `score`.
#[derive(Args)]
struct Keywords {
    #[command(flatten)]
    read: ReadOptions,
    #[command(flatten)]
    answers: answers::AnswerFormat,
    #[arg(long, value_enum)]
    only: Option<Split>,
}

/// The boards' cells and sizes, and the warnings.
#[pyfunction]
pub fn read<'py>(
    py: Python<'py>,
    puzzle: &str,
    source: Source,
    flags: Vec<String>,
) -> PyResult<(Array<'py, u8>, Vec<Run>, Vec<String>)> {
    let puzzle = puzzle_named(puzzle)?;
    let keywords: Keywords = parse_flags(flags).map_err(exception)?;
    let (boards, warnings) = work::run(py, 0, move |stop| {
        let input = source.open(&keywords.read)?;
        let (mut boards, mut warnings) = (Vec::new(), Vec::new());
        for record in input.boards(puzzle)?.take_while(|_| !stop.load(Ordering::Relaxed)) {
            let place = || format!("{}: line {}", input.name(), record.line);
            warnings.extend(record.warning.iter().map(|warning| format!("{}: {warning}", place())));
            boards.push(record.board.map_err(Error::msg).with_context(place)?);
        }
        ensure!(!boards.is_empty(), "{}: it holds no board", input.name());
        Ok((boards, warnings))
    })?;
    let sizes: Vec<Size> = boards.iter().map(|board| board.size).collect();
    Ok((end_to_end(boards).into_pyarray(py), runs(&sizes), warnings))
}

/// What `score --json` prints, and the warnings.
#[pyfunction]
pub fn score(
    py: Python,
    puzzle: &str,
    boards: Source,
    answers: Source,
    flags: Vec<String>,
    threads: usize,
) -> PyResult<(String, Vec<String>)> {
    let puzzle = puzzle_named(puzzle)?;
    let keywords: Keywords = parse_flags(flags).map_err(exception)?;
    work::run(py, threads, move |stop| {
        let [of_boards, of_answers] = keywords.answers.read_options(&keywords.read);
        let boards = Boards::open(puzzle, boards.open(&of_boards)?, keywords.only)?;
        let mut warnings = Vec::new();
        let scored = answers::score(&boards, answers.open(&of_answers)?, &mut |event| {
            if let Event::Warning(warning) = event {
                warnings.push(warning);
            }
            if stop.load(Ordering::Relaxed) { Err("it was stopped".to_string().into()) } else { Ok(()) }
        })?;
        Ok((serde_json::to_string(&scored)?, warnings))
    })
}

/// The files of a shard's boards and labels, and their count.
type ShardFiles = (PathBuf, PathBuf, u64);

/// Checks the shards of the split that `flags` name, and returns the dataset's puzzle and those shards.
#[pyfunction]
pub fn shards(py: Python, folder: PathBuf, flags: Vec<String>) -> PyResult<(&'static str, Vec<ShardFiles>)> {
    let Keywords { only, .. } = parse_flags(flags).map_err(exception)?;
    work::run(py, 0, move |_| {
        let dataset = Dataset::open(&folder)?;
        dataset.check(only)?;
        let folder = folder.canonicalize()?;
        let shards = dataset.entries(only).map(|(_, shard)| {
            let [boards, labels] = ["boards", "labels"].map(|name| folder.join(&shard.files[name].path));
            (boards, labels, shard.count)
        });
        Ok((dataset.puzzle.facts().name, shards.collect()))
    })
}

/// A parameter's name, shape and numbers.
type Parameter = (String, Vec<usize>, Vec<f32>);

/// A run's architecture as JSON, its parameters, and the warnings.
#[pyfunction]
pub fn weights(py: Python, run: PathBuf, best: bool) -> PyResult<(String, Vec<Parameter>, Vec<String>)> {
    work::run(py, 1, move |_| {
        let kept = if best { Kept::Best } else { Kept::Last };
        let stored = StoredModel::read(&run, kept)?;
        let warnings = stored.weights.warning.iter().map(|warning| format!("{}: {warning}", run.display())).collect();
        let arrays = stored.arrays().in_file(&run.join(kept.file()))?;
        let parameters = arrays.0.into_iter().map(|array| (array.name, array.shape, array.values));
        Ok((stored.record.architecture.to_string(), parameters.collect(), warnings))
    })
}

/// A board's id, grade and effort, where an ungraded board has 255 and 0, as in a shard.
type Description = (String, u8, u32);

#[pyfunction]
pub fn describe(py: Python, folder: PathBuf, flags: Vec<String>) -> PyResult<Vec<Description>> {
    let Keywords { only, .. } = parse_flags(flags).map_err(exception)?;
    work::run(py, 0, move |_| {
        let (dataset, mut all) = (Dataset::open(&folder)?, Vec::new());
        for (number, _) in dataset.entries(only) {
            all.extend(dataset.named_examples(number)?.map(|(source, example)| match example.difficulty {
                Some(difficulty) => (source.id, difficulty.grade as u8, difficulty.effort),
                None => (source.id, u8::MAX, 0),
            }));
        }
        Ok(all)
    })
}
