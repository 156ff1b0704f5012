//! Reading a dataset, one checked and mapped shard at a time.

pub(crate) mod columns;
pub(crate) mod example;
pub mod inspect;
pub(crate) mod manifest;
pub(crate) mod npy;
mod open_shards;
pub(crate) mod origin;
pub(crate) mod readme;
pub(crate) mod rows;
pub mod verify;
pub(crate) mod writer;

use crate::dataset::example::{NOTHING, difficulty};
use crate::dataset::manifest::{ARRAYS, MANIFEST, PART, ShardEntry, UNFINISHED};
use crate::dataset::npy::Array;
use crate::{Contents, Error, Example, Flags, InFile, Result, Source, Split, files, solution_hash};
use gridsmith_puzzles::{Grid, Puzzle, Size};
use ndarray::{ArrayView3, Axis};
use std::collections::HashSet;
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

pub struct Dataset {
    pub folder: PathBuf,
    pub contents: Contents,
    pub puzzle: &'static dyn Puzzle,
    /// The shards whose contents have passed their checks.
    checked: Vec<AtomicBool>,
    /// The ids that several of its imported boards came with.
    repeated_ids: OnceLock<HashSet<String>>,
}

impl Dataset {
    /// Reads the manifest. Each shard is checked when it is first used.
    pub fn open(folder: &Path) -> Result<Dataset> {
        let cause = match () {
            () if folder.join(MANIFEST).exists() => return Dataset::read(folder, MANIFEST),
            () if folder.join(PART).exists() => "this is one part of a dataset: join the parts with gridsmith merge",
            () if folder.join(UNFINISHED).exists() => "this dataset is unfinished: run its command again to finish it",
            () if folder.exists() => "this is not a dataset: it has no manifest.json",
            () => "there is no such folder",
        };
        Err(Error::new(folder, cause))
    }

    pub(crate) fn read(folder: &Path, name: &str) -> Result<Dataset> {
        let (manifest, puzzle) = Contents::read(&folder.join(name))?;
        Ok(Dataset::new(folder, manifest, puzzle))
    }

    pub(crate) fn new(folder: &Path, contents: Contents, puzzle: &'static dyn Puzzle) -> Dataset {
        let checked = contents.shards.iter().map(|_| AtomicBool::new(false)).collect();
        Dataset { folder: folder.into(), contents, puzzle, checked, repeated_ids: OnceLock::new() }
    }

    /// The numbers and entries of the shards of one split, or of all.
    pub fn entries(&self, split: Option<Split>) -> impl Iterator<Item = (usize, &ShardEntry)> {
        self.contents.shards.iter().enumerate().filter(move |(_, entry)| split.is_none_or(|split| split == entry.split))
    }

    pub fn count(&self, split: Option<Split>) -> u64 {
        self.entries(split).map(|(_, entry)| entry.count).sum()
    }

    /// The board sizes in it, smallest first.
    pub fn sizes(&self) -> Vec<Size> {
        let sizes: std::collections::BTreeSet<Size> = self.contents.shards.iter().map(ShardEntry::size).collect();
        sizes.into_iter().collect()
    }

    /// The least size that holds any board of its settings, even one that it happens to lack.
    pub fn covering_size(&self) -> Size {
        let settings = &self.contents.settings;
        let mut sizes = self.sizes();
        if settings.imported.is_none() {
            sizes.extend(settings.style.sizes(self.puzzle).unwrap_or_default());
        }
        sizes.into_iter().fold(Size::square(0), Size::covering)
    }

    /// A hash of the contents, by which a run knows its dataset again.
    pub fn identity(&self) -> String {
        let sums = self.contents.shards.iter().flat_map(|shard| shard.files.values()).map(|file| file.sha256.as_str());
        files::sha256(sums.collect::<String>().as_bytes())
    }

    pub fn shards(&self, split: Option<Split>) -> impl Iterator<Item = Result<Shard>> {
        self.entries(split).map(|(number, _)| self.shard(number))
    }

    /// Checks every shard of a split, so that a long job fails at its start and not half way.
    pub fn check(&self, split: Option<Split>) -> Result<()> {
        use rayon::prelude::*;
        let numbers: Vec<usize> = self.entries(split).map(|(number, _)| number).collect();
        numbers.into_par_iter().find_map_first(|number| self.shard(number).err()).map_or(Ok(()), Err)
    }

    fn path(&self, entry: &ShardEntry, name: &str) -> Result<PathBuf> {
        let file = entry.files.get(name).ok_or(format!("a shard has no {name} file")).in_file(&self.folder)?;
        let path = self.folder.join(&file.path);
        if path.exists() { Ok(path) } else { Err(Error::new(&path, "this shard file is missing")) }
    }

    fn array(&self, number: usize, name: &str, bytes: u64) -> Result<Array> {
        let entry = &self.contents.shards[number];
        let path = self.path(entry, name)?;
        let array = Array::open(&path)?;
        if !self.checked[number].load(Ordering::Relaxed) {
            check_sum(entry, name, array.file_bytes()).in_file(&path)?;
        }
        let shape = [entry.count, entry.rows as u64, entry.cols as u64];
        array.check(bytes, &shape[..if ARRAYS[..2].contains(&name) { 3 } else { 1 }]).in_file(&path)?;
        Ok(array)
    }

    pub fn shard(&self, number: usize) -> Result<Shard> {
        let entry = &self.contents.shards[number];
        let shard = Shard {
            split: entry.split,
            size: entry.size(),
            path: self.path(entry, "boards")?,
            boards: self.array(number, "boards", 1)?,
            labels: self.array(number, "labels", 1)?,
            grades: self.array(number, "grades", 1)?,
            effort: self.array(number, "effort", 4)?,
            flags: self.array(number, "flags", 1)?,
            fingerprints: self.array(number, "fingerprints", 8)?,
            candidates: entry.candidates.map(|_| self.array(number, "candidates", 8)).transpose()?,
        };
        if !self.checked[number].load(Ordering::Relaxed) {
            let largest = |codes: &[u8]| codes.iter().copied().max().unwrap_or(0);
            let is_label = |label: &[u8]| {
                usize::from(largest(label)) < self.puzzle.label_codes(shard.size)
                    || label.iter().all(|&code| code == NOTHING)
            };
            if largest(shard.boards.data()) > self.puzzle.largest_board_code(shard.size) {
                return Err(Error::new(&shard.path, "a board holds an unknown code"));
            }
            // Where a code packs several clues, not every code fits every cell.
            if self.puzzle.channels(shard.size).is_some() {
                for (row, cells) in shard.boards.data().chunks(shard.size.cells()).enumerate() {
                    let board = Grid { size: shard.size, cells: cells.to_vec() };
                    self.puzzle
                        .check_board(&board)
                        .map_err(|cause| Error::new(&shard.path, format!("board {row}: {cause}")))?;
                }
            }
            if let Some(row) = shard.labels.data().chunks(shard.size.cells()).position(|label| !is_label(label)) {
                return Err(Error::new(&self.path(entry, "labels")?, format!("row {row} holds an unknown code")));
            }
            self.sources(number)?;
            self.checked[number].store(true, Ordering::Relaxed);
        }
        Ok(shard)
    }

    /// Only the fingerprints of a shard.
    pub fn fingerprints(&self, number: usize) -> Result<Vec<u64>> {
        let array = self.array(number, "fingerprints", 8)?;
        Ok(array.data().as_chunks().0.iter().copied().map(u64::from_le_bytes).collect())
    }

    /// The ids and ratings of an imported shard's boards.
    pub fn sources(&self, number: usize) -> Result<Option<Vec<Source>>> {
        let entry = &self.contents.shards[number];
        if !entry.files.contains_key("sources") {
            return Ok(None);
        }
        let path = self.path(entry, "sources")?;
        let bytes = if path.is_file() { fs::read(&path).in_file(&path)? } else { Vec::new() };
        check_sum(entry, "sources", &bytes).in_file(&path)?;
        let sources = serde_json::Deserializer::from_slice(&bytes)
            .into_iter()
            .collect::<Result<Vec<Source>, _>>()
            .in_file(&path)?;
        if sources.len() as u64 != entry.count {
            return Err(Error::new(&path, format!("it has {} lines for {} boards", sources.len(), entry.count)));
        }
        Ok(Some(sources))
    }

    fn repeated_ids(&self) -> Result<&HashSet<String>> {
        if let Some(repeated) = self.repeated_ids.get() {
            return Ok(repeated);
        }
        let (hasher, mut seen, mut repeated) = (RandomState::new(), HashSet::new(), HashSet::new());
        for (number, _) in self.entries(None) {
            let ids = self.sources(number)?.into_iter().flatten().map(|source| source.id);
            repeated.extend(ids.filter(|id| !seen.insert(hasher.hash_one(id))));
        }
        Ok(self.repeated_ids.get_or_init(|| repeated))
    }

    /// The boards of a shard, each with an id that no other has. A generated board's is its fingerprint, which is also
    /// added to an id that several came with.
    pub fn named_examples(&self, number: usize) -> Result<impl Iterator<Item = (Source, Example)> + use<>> {
        let (shard, mut sources) = (self.shard(number)?, self.sources(number)?.unwrap_or_default());
        let repeated = self.repeated_ids()?;
        for (row, source) in sources.iter_mut().enumerate().filter(|(_, source)| repeated.contains(&source.id)) {
            source.id += &format!("@{}", shard.example(row).default_id());
        }
        let mut sources = sources.into_iter();
        Ok((0..shard.count()).map(move |row| {
            let example = shard.example(row);
            let generated = || Source { id: example.default_id(), rating: None };
            (sources.next().unwrap_or_else(generated), example)
        }))
    }

    pub fn expect_puzzle(&self, puzzle: &dyn Puzzle) -> Result<()> {
        let (held, wanted) = (self.puzzle.facts().title, puzzle.facts().title);
        if held == wanted {
            Ok(())
        } else {
            Err(Error::new(&self.folder, format!("it holds {held} boards, not {wanted}")))
        }
    }
}

fn check_sum(entry: &ShardEntry, name: &str, bytes: &[u8]) -> Result<(), &'static str> {
    let intact = files::sha256(bytes) == entry.files[name].sha256;
    if intact { Ok(()) } else { Err("it was altered: its checksum is not the manifest's") }
}

/// The arrays of one shard. All but small ones are mapped.
pub struct Shard {
    pub split: Split,
    pub size: Size,
    /// The file of its boards, by which messages name it.
    pub path: PathBuf,
    boards: Array,
    labels: Array,
    grades: Array,
    effort: Array,
    flags: Array,
    fingerprints: Array,
    candidates: Option<Array>,
}

impl Shard {
    pub fn count(&self) -> usize {
        self.flags.data().len()
    }

    pub(crate) fn arrays(&self) -> [&Array; 6] {
        [&self.boards, &self.labels, &self.grades, &self.effort, &self.flags, &self.fingerprints]
    }

    fn view<'a>(&self, array: &'a Array) -> ArrayView3<'a, u8> {
        ArrayView3::from_shape((self.count(), self.size.rows, self.size.cols), array.data())
            .expect("its shape was checked")
    }

    /// `[count, rows, cols]`
    pub fn boards(&self) -> ArrayView3<'_, u8> {
        self.view(&self.boards)
    }

    /// `[count, rows, cols]`
    pub fn labels(&self) -> ArrayView3<'_, u8> {
        self.view(&self.labels)
    }

    /// The [`solution_hash`] of each row that has a label.
    pub(crate) fn solution_hashes(&self, puzzle: &dyn Puzzle) -> impl Iterator<Item = Option<u64>> {
        let labels = self.labels.data().chunks(self.size.cells());
        labels.map(move |label| (label[0] != NOTHING).then(|| solution_hash(puzzle, self.size, label)))
    }

    pub(crate) fn grade_code(&self, row: usize) -> u8 {
        self.grades.data()[row]
    }

    /// In a part, the candidate of each row, rising.
    pub(crate) fn candidates(&self) -> &[[u8; 8]] {
        self.candidates.as_ref().map_or(&[], |array| array.data().as_chunks().0)
    }

    pub fn example(&self, row: usize) -> Example {
        let grid = |grids: ArrayView3<u8>| Grid {
            size: self.size,
            cells: grids.index_axis_move(Axis(0), row).to_slice().expect("it is in C order").to_vec(),
        };
        Example {
            board: grid(self.boards()),
            label: grid(self.labels()),
            difficulty: difficulty(self.grade_code(row), u32::from_le_bytes(self.effort.data().as_chunks().0[row])),
            flags: Flags(self.flags.data()[row]),
            fingerprint: u64::from_le_bytes(self.fingerprints.data().as_chunks().0[row]),
        }
    }

    pub fn examples(&self) -> impl Iterator<Item = Example> {
        (0..self.count()).map(|row| self.example(row))
    }
}
