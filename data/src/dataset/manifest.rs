//! `manifest.json`, and a part's `part.json`.

use crate::{Error, InFile, Origin, Part, Request, Result, Split, files};
use gridsmith_puzzles::{Puzzle, Size, by_name};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashSet};
use std::path::{Component, Path};

/// The version of the files' layout, the fingerprints and the split function.
pub const FORMAT: u32 = 1;
/// The version of the generators and graders. It goes up whenever the same settings would give other boards.
pub const GENERATOR: u32 = 3;
/// Its records lack the settings that came later.
pub(crate) const FIRST_GENERATOR: u32 = 1;

pub(crate) const MANIFEST: &str = "manifest.json";
pub(crate) const PART: &str = "part.json";
/// The request, in a manifest with no shards. It marks the folder as ours from the start.
pub(crate) const UNFINISHED: &str = "unfinished.json";
/// The arrays that every shard has.
pub(crate) const ARRAYS: [&str; 6] = ["boards", "labels", "grades", "effort", "flags", "fingerprints"];
const MAX_SHARD_BOARDS: u64 = 1 << 32;

/// What a manifest says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contents {
    pub format: u32,
    pub generator: u32,
    /// The earlier generator that made some of the boards, where this one finished its work.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub begun_by: Option<u32>,
    pub puzzle: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<Part>,
    pub settings: Request,
    pub shards: Vec<ShardEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShardEntry {
    pub split: Split,
    pub count: u64,
    pub rows: usize,
    pub cols: usize,
    /// In a part: the first and the last candidate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub candidates: Option<[u64; 2]>,
    pub files: BTreeMap<String, FileEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileEntry {
    pub path: String,
    pub sha256: String,
}

impl ShardEntry {
    pub fn size(&self) -> Size {
        Size { rows: self.rows, cols: self.cols }
    }
}

impl Contents {
    pub(crate) fn new(puzzle: &dyn Puzzle, settings: Request, part: Option<Part>) -> Contents {
        let puzzle = puzzle.facts().name.into();
        Contents { format: FORMAT, generator: GENERATOR, begun_by: None, puzzle, part, settings, shards: Vec::new() }
    }

    pub fn earliest_generator(&self) -> u32 {
        self.begun_by.unwrap_or(self.generator)
    }

    /// Records that a generator of this version has made some of the boards.
    pub(crate) fn inherit_from(&mut self, generator: u32) {
        if generator < self.earliest_generator() {
            self.begun_by = Some(generator);
        }
    }

    /// Refuses to add to the work of a later release.
    pub(crate) fn check_generator(&self) -> Result<(), String> {
        if self.generator > GENERATOR {
            return Err(format!(
                "it was made by generator version {}, and this is version {GENERATOR}",
                self.generator
            ));
        }
        Ok(())
    }

    pub fn origin(&self) -> Origin {
        Origin { puzzle: self.puzzle.clone(), generator: self.earliest_generator(), settings: self.settings.clone() }
    }

    /// Reads a manifest, and refuses one that could lead a reader astray.
    pub(crate) fn read(path: &Path) -> Result<(Contents, &'static dyn Puzzle)> {
        let mut manifest: Contents = files::read_versioned(path, FORMAT)?;
        let puzzle = by_name(&manifest.puzzle).in_file(path)?;
        manifest.settings.complete_stored(puzzle);
        let mut paths = HashSet::new();
        for (number, shard) in manifest.shards.iter().enumerate() {
            let fault = |cause: String| Err(Error::new(path, format!("shard {number}: {cause}")));
            puzzle.check_size(shard.size()).or_else(fault)?;
            if !(1..=MAX_SHARD_BOARDS).contains(&shard.count) {
                fault(format!("a count of {} is absurd", shard.count))?;
            }
            if let Some(array) = ARRAYS.into_iter().find(|&array| !shard.files.contains_key(array)) {
                fault(format!("it has no {array} file"))?;
            }
            for FileEntry { path, .. } in shard.files.values() {
                if !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
                    fault(format!("the path {path:?} leaves the dataset's folder"))?;
                }
                if !paths.insert(path) {
                    fault(format!("the path {path:?} is listed twice"))?;
                }
            }
        }
        Ok((manifest, puzzle))
    }

    /// Names what tells the request behind this manifest from that behind `other`, whichever generators met them.
    pub(crate) fn differences(&self, other: &Contents) -> Vec<String> {
        let request = |manifest: &Contents| {
            let mut settings = manifest.settings.clone();
            // An import's count is a result, not a request.
            if settings.imported.is_some() {
                settings.count = 0;
            }
            serde_json::json!({"puzzle": manifest.puzzle, "part": manifest.part, "settings": settings})
        };
        crate::differences(&request(self), &request(other))
    }
}
