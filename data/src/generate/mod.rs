//! Generating a dataset, one part of a dataset, or fresh boards in memory.

pub(crate) mod candidates;
pub(crate) mod in_memory;
pub(crate) mod live;
pub(crate) mod merge;
pub(crate) mod select;

use crate::dataset::example::Packed;
use crate::dataset::manifest::FIRST_GENERATOR;
use crate::dataset::writer::{Writer, generator_in};
use crate::generate::candidates::{Batch, Candidates};
use crate::generate::select::{Selector, Sink};
use crate::{
    Contents, Dataset, Error, Example, Part, Progress, QUIET_TIME, Request, Result, Split, Watcher, files, memory,
    unless_quick,
};
use gridsmith_puzzles::{Puzzle, Stream};
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outcome {
    Made,
    Resumed,
    AlreadyDone,
}

/// Generates a dataset, or one part of it, on rayon's threads. The same call continues after an interruption.
/// Returns a sentence on how it went.
pub fn make_dataset(
    puzzle: &'static dyn Puzzle,
    mut settings: Request,
    part: Option<Part>,
    folder: &Path,
    watcher: &dyn Watcher,
) -> Result<String> {
    // The command that began this folder keeps the meaning that it had then.
    if generator_in(folder) == Some(FIRST_GENERATOR) {
        settings.style.follow_first_generator(puzzle);
    }
    let settings = settings.resolved(puzzle)?;
    let candidates = Candidates::new(puzzle, &settings, Stream::Dataset)?;
    let make = |range, needed: &[bool]| Ok(candidates.batch(range, needed));
    let (started, count, has_boards) = (Instant::now(), settings.count, AtomicBool::new(folder.exists()));
    let meter = watcher.meter("Generating", Some(count / part.map_or(1, |part| u64::from(part.of))));
    let progress = |done| {
        has_boards.fetch_or(done > 0, Ordering::Relaxed);
        meter(done);
    };
    let slow = format!(
        "No board yet after {QUIET_TIME:?}. These settings may be out of reach, and the search will give up if they \
         are. For a quicker one, change {}",
        settings.to_relax()
    );
    let remark = || {
        if !has_boards.load(Ordering::Relaxed) {
            watcher.note(slow);
        }
    };
    let contents = Contents::new(puzzle, settings, part);
    let outcome = unless_quick(remark, || build(&candidates, contents, folder, &progress, make))?;

    let of_part = part.map_or(String::new(), |part| format!("part {part} of "));
    let what = format!("{of_part}{count} {} boards", puzzle.facts().title);
    let (place, time) = (folder.display(), started.elapsed());
    Ok(match outcome {
        Outcome::Made => format!("Made {what} in {place} ({time:.1?})"),
        Outcome::Resumed => format!("Resumed and finished {what} in {place} ({time:.1?})"),
        Outcome::AlreadyDone => format!("{place} already holds {what}"),
    })
}

struct ToFolder<'a> {
    writer: Writer,
    progress: Progress<'a>,
}

impl Sink for ToFolder<'_> {
    fn keep(&mut self, example: Packed) -> Result<()> {
        self.writer.push(example, None)
    }

    fn reached(&mut self, next: u64, kept: u64) -> Result<()> {
        (self.progress)(kept);
        self.writer.save_if_due(next)
    }
}

/// Fills a folder with the boards chosen from what `make` supplies.
fn build(
    candidates: &Candidates,
    contents: Contents,
    folder: &Path,
    progress: Progress,
    make: impl FnMut(Range<u64>, &[bool]) -> Result<Batch> + Send,
) -> Result<Outcome> {
    let (settings, part) = (&candidates.settings, contents.part);
    check_memory(candidates, settings.count / part.map_or(1, |part| u64::from(part.of)))?;
    let Some(mut writer) = Writer::open(folder, candidates.puzzle, contents)? else {
        return Ok(Outcome::AlreadyDone);
    };
    let range = part.map(|part| part.candidates(settings));
    let mut selector = Selector::new(candidates, range.clone());
    let resumed = writer.resume(|fingerprint, grade| _ = selector.count(fingerprint, grade))?;

    let cells = candidates.sizes.iter().map(|size| size.cells()).sum::<usize>() / candidates.sizes.len();
    let bytes = (settings.count / part.map_or(1, |part| u64::from(part.of))).saturating_mul(2 * cells as u64 + 14);
    // Shards that are there already take no more room, even if they have to be made again.
    let shards = Split::ALL.iter().flat_map(|split| std::fs::read_dir(folder.join(split.to_string()))).flatten();
    let written: u64 = shards.flatten().flat_map(|file| file.metadata()).map(|file| file.len()).sum();
    if let Err(error) = files::check_space(folder, bytes.saturating_sub(written)) {
        // Finished shards wait for the space to be freed. A folder without any is left free for a smaller request.
        if resumed.is_none() && written == 0 {
            writer.abandon()?;
        }
        return Err(error);
    }

    let mut sink = ToFolder { writer, progress };
    match selector.run(resumed.unwrap_or(range.map_or(0, |range| range.start)), make, &mut sink) {
        Ok(()) => sink.writer.finish().map(|()| if resumed.is_some() { Outcome::Resumed } else { Outcome::Made }),
        Err(error @ Error::Exhausted(_)) => sink.writer.abandon().and(Err(error)),
        Err(error) => Err(error),
    }
}

/// A shard is built in memory, and copied once as it is written.
fn check_memory(candidates: &Candidates, count: u64) -> Result<(), String> {
    let of_shard = |&size| count.min(candidates.settings.boards_in_shard(size)) * Packed::length(size) as u64;
    memory::check(2 * candidates.sizes.iter().map(of_shard).max().unwrap_or(0), "a shard", "--shard-size")
}

impl Sink for Vec<Example> {
    fn keep(&mut self, example: Packed) -> Result<()> {
        self.push(example.unpack());
        Ok(())
    }

    fn reached(&mut self, _: u64, _: u64) -> Result<()> {
        Ok(())
    }
}

/// Makes `settings.count` boards from a stream that no dataset uses, leaving out all the boards of
/// `excluded`. If they run out, returns those that were found.
pub fn fresh_boards(puzzle: &'static dyn Puzzle, settings: Request, excluded: &[Dataset]) -> Result<Vec<Example>> {
    let settings = settings.resolved(puzzle)?;
    let candidates = Candidates::new(puzzle, &settings, Stream::Fresh)?;
    let mut selector = Selector::new(&candidates, None);
    for dataset in excluded {
        for (number, _) in dataset.entries(None) {
            selector.seen.extend(dataset.fingerprints(number)?);
        }
    }
    let mut examples = Vec::new();
    match selector.run(0, |range, needed| Ok(candidates.batch(range, needed)), &mut examples) {
        Ok(()) | Err(Error::Exhausted(_)) => Ok(examples),
        Err(error) => Err(error),
    }
}
