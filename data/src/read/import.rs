//! Making a dataset from people's files.

use crate::dataset::example::Packed;
use crate::dataset::writer::Writer;
use crate::request::Imported;
use crate::{
    Contents, Dataset, Error, Example, InFile, InputFile, Request, Result, Shares, Source, Split, Watcher, files,
};
use clap::Args;
use gridsmith_puzzles::text::Record;
use gridsmith_puzzles::{BoardKind, Puzzle};
use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

const BATCH: usize = 1024;

#[derive(Args, Clone, Debug, Default)]
pub struct Options {
    /// The percentages of train/val/test
    #[arg(long, default_value_t, conflicts_with = "as_split")]
    pub split: Shares,
    /// Put every board in this split, to keep a published set's own
    #[arg(long = "as", value_enum, value_name = "SPLIT")]
    pub as_split: Option<Split>,
    /// The boards to keep, by their number of solutions
    #[arg(long, value_enum, default_value_t)]
    pub boards: BoardKind,
    /// Boards in a shard [default: 65536, or fewer above 16x16]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1 << 24))]
    pub shard_size: Option<u64>,
}

/// Why a record was left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Reason {
    Invalid,
    #[strum(to_string = "wrong label")]
    WrongLabel,
    #[strum(to_string = "no solution")]
    NoSolution,
    #[strum(to_string = "several solutions")]
    SeveralSolutions,
    Undecided,
    Repeat,
}

#[derive(Default)]
pub struct ImportCounts {
    pub was_already_done: bool,
    pub kept: u64,
    pub left_out: BTreeMap<Reason, u64>,
}

/// Solves and grades each board, checks its label, and drops repeats. It notes each record that is left out
/// or has a warning. After an interruption the files are read again, and the shards that were finished are kept.
pub fn import(
    puzzle: &'static dyn Puzzle,
    inputs: Vec<InputFile>,
    options: &Options,
    folder: &Path,
    watcher: &dyn Watcher,
) -> Result<ImportCounts> {
    let progress = watcher.meter("Importing", None);
    let inputs =
        inputs.into_iter().map(|input| input.of_kind(options.boards).rereadable()).collect::<Result<Vec<_>, _>>()?;
    let files = inputs.iter().map(identify).collect::<Result<Vec<_>>>()?;
    let mut settings = Request { split: options.split, shard_size: options.shard_size, ..Request::new(0) };
    settings.style.boards = options.boards;
    settings.imported = Some(Imported { files: files.clone(), as_split: options.as_split });
    let streams = inputs.iter().map(|input| input.boards(puzzle)).collect::<Result<Vec<_>, _>>()?;
    // A finished import is read through again all the same, so that it reports what it did the first time.
    let mut writer = Writer::open(folder, puzzle, Contents::new(puzzle, settings, None))?;

    let mut summary = ImportCounts { was_already_done: writer.is_none(), ..ImportCounts::default() };
    let mut first_seen: HashMap<u64, (usize, usize)> = HashMap::new();
    for (file, mut records) in streams.into_iter().enumerate() {
        while let batch @ [_, ..] = &records.by_ref().take(BATCH).collect::<Vec<Record>>()[..] {
            let examined: Vec<_> = batch.par_iter().map(|record| examine(puzzle, record, options.boards)).collect();
            for (record, examined) in batch.iter().zip(examined) {
                let place = |(file, line): (usize, usize)| format!("{}: line {line}", inputs[file].name());
                let here = (file, record.line);
                record.warning.iter().for_each(|warning| watcher.warn(&format!("{}: {warning}", place(here))));
                let is_new = |example: Example| match first_seen.get(&example.fingerprint) {
                    Some(&first) => Err((Reason::Repeat, format!("it repeats {}, perhaps in disguise", place(first)))),
                    None => Ok(example),
                };
                match examined.and_then(is_new) {
                    Err((reason, cause)) => {
                        watcher.note(format!("{}: left out: {cause}", place(here)));
                        *summary.left_out.entry(reason).or_default() += 1;
                    }
                    Ok(example) => {
                        first_seen.insert(example.fingerprint, here);
                        let id = record.id.clone().unwrap_or_else(|| format!("{}:{}", files[file].0, record.line));
                        let mut packed = Vec::new();
                        example.pack(summary.kept, &mut packed);
                        if let Some(writer) = &mut writer {
                            writer.push(Packed(&packed), Some(&Source { id, rating: record.rating.clone() }))?;
                        }
                        summary.kept += 1;
                    }
                }
            }
            progress(summary.kept + summary.left_out.values().sum::<u64>());
        }
    }
    match writer {
        Some(writer) if summary.kept == 0 => {
            writer.abandon()?;
            Err("no board was left to import".to_string().into())
        }
        Some(mut writer) => {
            writer.contents.settings.count = summary.kept;
            writer.finish()?;
            Ok(summary)
        }
        None if holds_just(folder, &first_seen)? => Ok(summary),
        None => {
            Err(Error::new(folder, "it holds other boards from these files, read in another way: choose another --out"))
        }
    }
}

/// Whether a dataset's boards are those with these fingerprints.
fn holds_just<T>(folder: &Path, fingerprints: &HashMap<u64, T>) -> Result<bool> {
    let dataset = Dataset::open(folder)?;
    for (number, _) in dataset.entries(None) {
        if !dataset.fingerprints(number)?.iter().all(|print| fingerprints.contains_key(print)) {
            return Ok(false);
        }
    }
    Ok(dataset.count(None) == fingerprints.len() as u64)
}

/// An input's name without its folder, and a hash of its contents.
fn identify(input: &InputFile) -> Result<(String, String)> {
    let name = input.path().map_or("input".into(), |path| path.file_name().unwrap_or_default().to_string_lossy());
    let hash = match input.folder() {
        Some(folder) => Dataset::open(folder)?.identity(),
        None => files::sha256_of_stream(input.bytes()?).in_file(Path::new(&input.name()))?,
    };
    Ok((name.into_owned(), hash))
}

fn examine(puzzle: &dyn Puzzle, record: &Record, kind: BoardKind) -> Result<Example, (Reason, String)> {
    let board = record.board.clone().map_err(|cause| (Reason::Invalid, cause))?;
    if !board.cells.iter().any(|&code| puzzle.is_open(code)) {
        return Err((Reason::Invalid, "it has no cell left to decide".into()));
    }
    let example = Example::examine(puzzle, board);
    let mut example = example.ok_or((Reason::Undecided, "the exact solver ran out of its budget".to_string()))?;
    if !example.flags.has_solution() && kind != BoardKind::Any {
        return Err((Reason::NoSolution, "it has no solution (--boards any keeps such boards)".into()));
    }
    if !example.flags.is_unique() && kind == BoardKind::Unique {
        return Err((
            Reason::SeveralSolutions,
            "it has multiple solutions (--boards solvable keeps such boards)".into(),
        ));
    }
    match record.label.clone() {
        Some(Ok(label)) if puzzle.is_solution(&example.board, &label) => example.label = label,
        Some(Ok(_)) => return Err((Reason::WrongLabel, "the solution that came with it is wrong".into())),
        Some(Err(cause)) => {
            return Err((Reason::WrongLabel, format!("the solution that came with it is unreadable: {cause}")));
        }
        None => {}
    }
    Ok(example)
}
