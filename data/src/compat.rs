//! Released items that the product has moved on from.
#![allow(deprecated)]

use crate::export::{ExportOptions, Layout};
use crate::import::{self, Summary, import_files};
use crate::input::Records;
use crate::manifest::ShardEntry;
use crate::npy::{Array, Numbers};
use crate::overlap::{self, Overlap, Remark};
use crate::{
    Contents, Dataset, Example, Imported, Input, InputFile, Outcome, Part, Progress, Request, Result, Shares, Split,
};
use clap::{Args, ValueEnum};
use gridsmith_puzzles::search::{EXACT, Tuning};
use gridsmith_puzzles::text::{self, ReadOptions, grid_from_json};
use gridsmith_puzzles::{BoardSettings, Grid, Puzzle, Size};
use serde::{Deserialize, Serialize};
use std::path::Path;

fn file(input: &Input, format: text::Format) -> InputFile {
    InputFile::new(input.clone(), &ReadOptions::new(format, None))
}

impl Input {
    #[deprecated(note = "use InputFile::boards")]
    pub fn records(&self, puzzle: &'static dyn Puzzle, format: text::Format) -> Result<Records> {
        Ok(file(self, format).boards(puzzle)?)
    }
}

impl Array {
    #[deprecated(note = "use InputFile::boards or InputFile::answers")]
    pub fn into_grids(
        self,
        flat: impl Fn([usize; 2]) -> Option<Size>,
    ) -> Result<impl ExactSizeIterator<Item = Result<Grid, String>>, String> {
        let numbers = Numbers::read(Box::new(std::io::Cursor::new(self.file_bytes().to_vec())))?;
        let size = <[usize; 2]>::try_from(numbers.shape()).ok().and_then(flat);
        let grids = numbers.into_rows(size.is_some())?.map(move |row| match (row.unnamed(), size) {
            (Some(cells), Some(size)) => grid_from_json(&vec![cells.clone()].into()).map(|grid| Grid { size, ..grid }),
            (Some(rows), None) => grid_from_json(rows),
            (None, _) => Err(row.fault().unwrap_or_default().into()),
        });
        Ok(grids.collect::<Vec<_>>().into_iter())
    }
}

#[deprecated(note = "use import_files")]
pub fn import(
    puzzle: &'static dyn Puzzle,
    inputs: &[Input],
    options: &import::Options,
    folder: &Path,
    tell: &mut dyn FnMut(String),
) -> Result<Summary> {
    import_files(
        puzzle,
        inputs.iter().map(|input| file(input, options.format)).collect(),
        options,
        folder,
        tell,
        &|_| {},
    )
}

#[deprecated(note = "use overlap::find")]
pub fn overlap(
    puzzle: &'static dyn Puzzle,
    [first, second]: [&Input; 2],
    format: text::Format,
    fault: &mut dyn FnMut(String),
) -> Result<Overlap> {
    let inputs = [file(first, format).rereadable()?, file(second, format)];
    overlap::find(puzzle, &inputs, &mut |remark| {
        if let Remark::Invalid(cause) = remark {
            fault(cause);
        }
    })
}

#[deprecated(note = "use overlap::puzzle_of")]
pub fn guess_puzzle(inputs: [&Input; 2], format: text::Format) -> Result<&'static dyn Puzzle> {
    // A pipe can be read only once.
    let is_pipe = |input: &Input| !matches!(input, Input::Text(_)) && file(input, format).path().is_none();
    let nothing = Input::Text(Vec::new());
    overlap::puzzle_of(&inputs.map(|input| file(if is_pipe(input) { &nothing } else { input }, format)))
}

#[deprecated(note = "use export::ExportOptions")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Jsonl,
    Csv,
    Url,
    Trm,
}

#[deprecated(note = "use export::ExportOptions")]
#[derive(Args, Clone, Debug)]
pub struct Options {
    #[arg(long, value_enum)]
    pub format: Format,
    #[arg(long, value_enum)]
    pub only: Option<Split>,
    #[arg(long, default_value_t = 0, value_name = "N", value_parser = clap::value_parser!(u64).range(..=100_000))]
    pub augment: u64,
    #[arg(long, default_value_t = 0, value_name = "K")]
    pub seed: u64,
}

#[deprecated(note = "use export::write")]
pub fn export(dataset: &Dataset, &Options { format, only, augment, seed }: &Options, path: &Path) -> Result<u64> {
    let format = [Layout::Jsonl, Layout::Csv, Layout::Url, Layout::Trm][format as usize];
    Ok(crate::export::write(dataset, &ExportOptions { format, only, augment, seed }, path)?)
}

#[deprecated(note = "use Request")]
#[derive(Args, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..=1 << 40))]
    pub count: u64,
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    #[arg(long, default_value_t)]
    pub split: Shares,
    #[arg(long, value_enum)]
    pub only: Option<Split>,
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..=1 << 24))]
    pub shard_size: Option<u64>,
    #[arg(long, default_value = EXACT)]
    pub labeler: String,
    #[arg(long)]
    pub evaluations: Option<u64>,
    #[command(flatten)]
    #[serde(flatten)]
    pub style: BoardSettings,
    #[command(flatten)]
    #[serde(default, skip_serializing_if = "crate::settings::is_default")]
    pub tuning: Tuning,
    #[arg(skip)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imported: Option<Imported>,
}

impl From<Settings> for Request {
    fn from(old: Settings) -> Request {
        let Settings { count, seed, split, only, shard_size, labeler, evaluations, style, tuning, imported } = old;
        Request { count, seed, split, only, shard_size, labeler, evaluations, style: (&style).into(), tuning, imported }
    }
}

impl From<Request> for Settings {
    fn from(new: Request) -> Settings {
        let Request { count, seed, split, only, shard_size, labeler, evaluations, style, tuning, imported } = new;
        Settings {
            count,
            seed,
            split,
            only,
            shard_size,
            labeler,
            evaluations,
            style: (&style).into(),
            tuning,
            imported,
        }
    }
}

impl Settings {
    pub fn new(count: u64) -> Settings {
        Request::new(count).into()
    }

    pub fn resolved(self, puzzle: &'static dyn Puzzle) -> Result<Settings, String> {
        Request::from(self).resolved(puzzle).map(Settings::from)
    }

    pub fn split_of(&self, fingerprint: u64) -> Split {
        Request::from(self.clone()).split_of(fingerprint)
    }
}

#[deprecated(note = "use Contents")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub generator: u32,
    pub puzzle: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<Part>,
    pub settings: Settings,
    pub shards: Vec<ShardEntry>,
}

impl From<&Contents> for Manifest {
    fn from(contents: &Contents) -> Manifest {
        let Contents { format, generator, puzzle, part, settings, shards, .. } = contents.clone();
        Manifest { format, generator, puzzle, part, settings: settings.into(), shards }
    }
}

#[deprecated(note = "use make_dataset")]
pub fn generate(
    puzzle: &'static dyn Puzzle,
    settings: Settings,
    part: Option<Part>,
    folder: &Path,
    progress: Progress,
) -> Result<Outcome> {
    crate::make_dataset(puzzle, settings.into(), part, folder, progress)
}

#[deprecated(note = "use fresh_boards")]
pub fn fresh(puzzle: &'static dyn Puzzle, settings: Settings, excluded: &[Dataset]) -> Result<Vec<Example>> {
    crate::fresh_boards(puzzle, settings.into(), excluded)
}
