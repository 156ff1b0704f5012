//! Joining parts into the very bytes that one machine would have made.

use crate::dataset::manifest::{PART, UNFINISHED};
use crate::generate::build;
use crate::generate::candidates::{Batch, Candidates};
use crate::{Contents, Dataset, Error, InFile, Part, Progress, Result, Shard};
use gridsmith_puzzles::Stream;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// All the parts of one dataset, in order.
pub struct Parts(Vec<Dataset>);

impl Parts {
    /// Names a part that is missing, doubled, damaged or mismatched.
    pub fn open(folders: &[PathBuf]) -> Result<Parts> {
        Ok(Parts(open_parts(folders)?))
    }

    /// The boards that the whole dataset has.
    pub fn count(&self) -> u64 {
        self.0[0].contents.settings.count
    }

    /// Chooses from the parts' candidates as `generate` would, and generates whatever they fall short by.
    pub fn merge(&self, out: &Path, progress: Progress) -> Result<()> {
        let parts = &self.0;
        let (puzzle, settings) = (parts[0].puzzle, parts[0].contents.settings.clone());
        let settings = settings.resolved(puzzle).in_file(&parts[0].folder)?;
        let covered = Part { number: 1, of: 1 }.candidates(&settings).end;
        let candidates = Candidates::new(puzzle, &settings, Stream::Dataset)?;
        let mut replay = Replay { parts, candidates: &candidates, mapped: HashMap::new() };
        let mut contents = Contents::new(puzzle, settings, None);
        parts.iter().for_each(|part| contents.inherit_from(part.contents.earliest_generator()));
        build(&candidates, contents, out, progress, |range, needed| {
            let border = covered.clamp(range.start, range.end);
            Ok([replay.batch(range.start..border)?, candidates.batch(border..range.end, needed)].concat())
        })?;
        Ok(())
    }
}

fn open_parts(folders: &[PathBuf]) -> Result<Vec<Dataset>> {
    let mut parts: BTreeMap<u32, Dataset> = BTreeMap::new();
    for folder in folders {
        if !folder.join(PART).exists() {
            let unfinished = folder.join(UNFINISHED).exists();
            let cause = if unfinished {
                "this part is unfinished: run its command again"
            } else {
                "this is not a part: it has no part.json"
            };
            return Err(Error::new(folder, cause));
        }
        let dataset = Dataset::read(folder, PART)?;
        let part = dataset.contents.part.ok_or("its part.json does not say which part it is").in_file(folder)?;
        dataset.contents.check_generator().in_file(folder)?;
        if let Some((&number, first)) = parts.first_key_value() {
            let in_its_place = Contents { part: Some(Part { number, ..part }), ..dataset.contents.clone() };
            let differences = in_its_place.differences(&first.contents);
            if !differences.is_empty() {
                let cause =
                    format!("part {part} does not match {}: {}", first.folder.display(), differences.join("; "));
                return Err(Error::new(folder, cause));
            }
        }
        if let Some(other) = parts.insert(part.number, dataset) {
            return Err(Error::new(
                folder,
                format!("part {part} is given twice: it is also in {}", other.folder.display()),
            ));
        }
    }
    let total = parts.values().next().and_then(|first| first.contents.part).ok_or("no part was given".to_string())?.of;
    let missing = (1..=total).filter(|number| !parts.contains_key(number));
    let named: Vec<String> = missing.clone().take(20).map(|number| format!("{number}/{total}")).collect();
    if !named.is_empty() {
        return Err(format!("{} of {total} parts are missing: part {}", missing.count(), named.join(", ")).into());
    }
    parts.values().try_for_each(|part| part.check(None))?;
    Ok(parts.into_values().collect())
}

/// Reads the parts' candidates back in order.
struct Replay<'a> {
    parts: &'a [Dataset],
    candidates: &'a Candidates,
    /// The shards that the last batch drew on, by part and number.
    mapped: HashMap<(usize, usize), Shard>,
}

impl Replay<'_> {
    fn batch(&mut self, range: Range<u64>) -> Result<Batch> {
        let mut before = std::mem::take(&mut self.mapped);
        let mut rows = Vec::new();
        for (at, part) in self.parts.iter().enumerate() {
            for (number, entry) in part.entries(None) {
                let [first, last] =
                    entry.candidates.ok_or("a shard does not name its candidates").in_file(&part.folder)?;
                if first < range.end && last >= range.start {
                    let shard = before.remove(&(at, number)).map_or_else(|| part.shard(number), Ok)?;
                    let indices = shard.candidates();
                    let place = |border| indices.partition_point(|&index| u64::from_le_bytes(index) < border);
                    rows.extend(
                        (place(range.start)..place(range.end))
                            .map(|row| (u64::from_le_bytes(indices[row]), (at, number), row)),
                    );
                    self.mapped.insert((at, number), shard);
                }
            }
        }
        rows.sort();
        let mut packed = Vec::new();
        for (index, key, row) in rows {
            let (shard, wanted) = (&self.mapped[&key], self.candidates.grades[self.candidates.turn(index)]);
            let example = shard.example(row);
            if wanted.is_some() && example.grade() != wanted {
                return Err(Error::new(
                    &shard.path,
                    format!("row {row} does not have the grade that its settings ask for"),
                ));
            }
            example.pack(index, &mut packed);
        }
        Ok(vec![packed])
    }
}
