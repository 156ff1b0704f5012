//! Writing a dataset's folder: shards as they fill, a record of the unfinished work, and the manifest last.

use crate::dataset::example::Packed;
use crate::dataset::manifest::{FIRST_GENERATOR, FileEntry, MANIFEST, PART, ShardEntry, UNFINISHED};
use crate::dataset::{npy, readme};
use crate::files::{self, Existing, Lock};
use crate::{Contents, Dataset, Error, InFile, Result, Source, Split};
use gridsmith_puzzles::{Puzzle, Size};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// The finished shards, the next candidate, and the boards that wait for their shard to fill.
const PROGRESS: &str = "unfinished.progress";
const SAVE_EVERY: Duration = Duration::from_secs(2);

#[derive(Default)]
struct Waiting {
    packed: Vec<u8>,
    sources: Vec<u8>,
}

pub(crate) struct Writer {
    folder: PathBuf,
    puzzle: &'static dyn Puzzle,
    pub contents: Contents,
    waiting: BTreeMap<(Split, Size), Waiting>,
    shards_in_split: [usize; 3],
    next_save: Instant,
    _lock: Lock,
}

impl Writer {
    /// Takes the folder. `None` if it holds this very dataset already.
    pub fn open(folder: &Path, puzzle: &'static dyn Puzzle, mut manifest: Contents) -> Result<Option<Writer>> {
        // Looked at before the lock too, since a finished folder may be read-only.
        if !folder.join(UNFINISHED).exists() && is_finished(folder, &manifest)? {
            return Ok(None);
        }
        let lock = Lock::folder(folder, &[UNFINISHED, MANIFEST, PART])?;
        if is_finished(folder, &manifest)? {
            return remove_marks(folder).map(|()| None);
        }
        if folder.join(UNFINISHED).exists() {
            let (begun, _) = Contents::read(&folder.join(UNFINISHED))?;
            begun.check_generator().in_file(folder)?;
            check_same(folder, &begun, &manifest)?;
            // The first generator's command has other defaults, and so must be known again even if it left no board.
            if folder.join(PROGRESS).exists() || begun.earliest_generator() == FIRST_GENERATOR {
                manifest.inherit_from(begun.earliest_generator());
            }
        }
        files::write_json(&folder.join(UNFINISHED), Existing::Replace, &manifest)?;
        let (waiting, next_save) = (BTreeMap::new(), Instant::now() + SAVE_EVERY);
        Ok(Some(Writer {
            folder: folder.into(),
            puzzle,
            contents: manifest,
            waiting,
            shards_in_split: [0; 3],
            next_save,
            _lock: lock,
        }))
    }

    /// Takes up the saved progress, tells `kept` of each board in it, and returns the next candidate.
    /// Progress that is damaged is passed over: the same boards are simply made again.
    pub fn resume(&mut self, mut kept: impl FnMut(u64, u8)) -> Result<Option<u64>> {
        let file = fs::read(self.folder.join(PROGRESS)).unwrap_or_default();
        let Some(bytes) = files::unsealed(&file) else { return Ok(None) };
        let mut head = serde_json::Deserializer::from_slice(bytes).into_iter::<(u64, Vec<ShardEntry>)>();
        let Some(Ok((next, shards))) = head.next() else { return Ok(None) };
        let done = Dataset::new(&self.folder, Contents { shards, ..self.contents.clone() }, self.puzzle);
        if done.check(None).is_err() {
            return Ok(None);
        }
        for (number, entry) in done.entries(None) {
            let shard = done.shard(number)?;
            done.fingerprints(number)?
                .into_iter()
                .enumerate()
                .for_each(|(row, print)| kept(print, shard.grade_code(row)));
            self.shards_in_split[entry.split as usize] += 1;
        }
        self.contents.shards = done.contents.shards;
        for example in Packed::all(&bytes[head.byte_offset()..]) {
            kept(example.fingerprint(), example.grade());
            self.push(example, None)?;
        }
        Ok(Some(next))
    }

    pub fn push(&mut self, example: Packed, source: Option<&Source>) -> Result<()> {
        let key = (self.contents.settings.split_of(example.fingerprint()), example.size());
        let waiting = self.waiting.entry(key).or_default();
        waiting.packed.extend_from_slice(example.0);
        if let Some(source) = source {
            serde_json::to_writer(&mut waiting.sources, source).in_file(&self.folder)?;
            waiting.sources.push(b'\n');
        }
        if waiting.packed.len() as u64 == self.contents.settings.boards_in_shard(key.1) * example.0.len() as u64 {
            let full = std::mem::take(waiting);
            self.write_shard(key, &full)?;
        }
        Ok(())
    }

    /// Saves the progress, if that is due. All candidates before `next` must have been dealt with.
    pub fn save_if_due(&mut self, next: u64) -> Result<()> {
        let started = Instant::now();
        if started >= self.next_save {
            let mut bytes = serde_json::to_vec(&(next, &self.contents.shards)).in_file(&self.folder)?;
            self.waiting.values().for_each(|waiting| bytes.extend_from_slice(&waiting.packed));
            files::write(&self.folder.join(PROGRESS), Existing::Replace, &files::sealed(&bytes))?;
            // Saving takes at most a hundredth of the time.
            self.next_save = Instant::now() + SAVE_EVERY.max(100 * started.elapsed());
        }
        Ok(())
    }

    fn write_shard(&mut self, (split, size): (Split, Size), waiting: &Waiting) -> Result<()> {
        let rows = waiting.packed.chunks_exact(Packed::length(size)).map(Packed);
        let shape = [rows.len() as u64, size.rows as u64, size.cols as u64];
        let mut contents: Vec<(&str, Vec<u8>)> = Vec::new();
        macro_rules! array {
            ($name:literal, $dimensions:literal, $values:expr) => {{
                let mut bytes = Vec::new();
                npy::write(&mut bytes, &shape[..$dimensions], $values).in_file(&self.folder)?;
                contents.push(($name, bytes));
            }};
        }
        array!("boards", 3, rows.clone().flat_map(Packed::board).copied());
        array!("labels", 3, rows.clone().flat_map(Packed::label).copied());
        array!("grades", 1, rows.clone().map(Packed::grade));
        array!("effort", 1, rows.clone().map(Packed::effort));
        array!("flags", 1, rows.clone().map(Packed::flags));
        array!("fingerprints", 1, rows.clone().map(Packed::fingerprint));
        let mut candidates = None;
        if self.contents.part.is_some() {
            array!("candidates", 1, rows.clone().map(Packed::candidate));
            candidates = rows.clone().next().zip(rows.clone().next_back()).map(|(a, b)| [a.candidate(), b.candidate()]);
        }
        if !waiting.sources.is_empty() {
            contents.push(("sources", waiting.sources.clone()));
        }

        let mut entry =
            ShardEntry { split, count: shape[0], rows: size.rows, cols: size.cols, candidates, files: BTreeMap::new() };
        for (name, bytes) in contents {
            let extension = if name == "sources" { "jsonl" } else { "npy" };
            let path = format!("{split}/{:05}.{name}.{extension}", self.shards_in_split[split as usize]);
            files::write(&self.folder.join(&path), Existing::Replace, &bytes)?;
            entry.files.insert(name.into(), FileEntry { path, sha256: files::sha256(&bytes) });
        }
        self.shards_in_split[split as usize] += 1;
        self.contents.shards.push(entry);
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        for (key, waiting) in std::mem::take(&mut self.waiting) {
            if !waiting.packed.is_empty() {
                self.write_shard(key, &waiting)?;
            }
        }
        self.contents.shards.sort_by_key(|shard| shard.split);
        let readme = self.folder.join("README.md");
        if self.contents.part.is_none() && !readme.exists() {
            files::write(&readme, Existing::Refuse, readme::text(self.puzzle, &self.contents).as_bytes())?;
        }
        let name = if self.contents.part.is_some() { PART } else { MANIFEST };
        files::write_json(&self.folder.join(name), Existing::Replace, &self.contents)?;
        remove_marks(&self.folder)
    }

    /// Removes what a request that can never be met has written, so that the folder can take another.
    pub fn abandon(self) -> Result<()> {
        for file in self.contents.shards.iter().flat_map(|shard| shard.files.values()) {
            fs::remove_file(self.folder.join(&file.path)).in_file(&self.folder)?;
        }
        // This fails, as it should, on a folder that holds anything else.
        Split::ALL.iter().for_each(|split| drop(fs::remove_dir(self.folder.join(split.to_string()))));
        remove_marks(&self.folder)
    }
}

/// The version of the generator that began the work in a folder.
pub(crate) fn generator_in(folder: &Path) -> Option<u32> {
    let mut records = [MANIFEST, PART, UNFINISHED].into_iter().map(|name| Contents::read(&folder.join(name)));
    records.find_map(Result::ok).map(|(contents, _)| contents.earliest_generator())
}

fn is_finished(folder: &Path, wanted: &Contents) -> Result<bool> {
    let Some(name) = [MANIFEST, PART].into_iter().find(|name| folder.join(name).exists()) else { return Ok(false) };
    let dataset = Dataset::read(folder, name)?;
    // Finished work stands, whichever version made it.
    check_same(folder, &dataset.contents, wanted)?;
    dataset.check(None)?;
    Ok(true)
}

fn check_same(folder: &Path, there: &Contents, here: &Contents) -> Result<()> {
    match there.differences(here) {
        differences if differences.is_empty() => Ok(()),
        differences => Err(Error::new(
            folder,
            format!("it was begun with other settings: {}. Choose another --out", differences.join("; ")),
        )),
    }
}

fn remove_marks(folder: &Path) -> Result<()> {
    let marks = [PROGRESS, UNFINISHED].map(|name| folder.join(name));
    marks.iter().filter(|path| path.exists()).try_for_each(|path| fs::remove_file(path).in_file(path))
}
