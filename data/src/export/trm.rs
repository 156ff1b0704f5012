//! The folder that HRM and TRM train on.

use super::Export;
use crate::dataset::npy;
use crate::files::{self, Existing, Lock};
use crate::{Error, InFile, Result, Split};
use gridsmith_puzzles::{Grid, Size};
use serde_json::json;
use std::io::{self, Write};
use std::path::Path;

/// The last file to be written.
const IDENTIFIERS: &str = "identifiers.json";

impl Export<'_> {
    pub(super) fn write_trm(&self, folder: &Path) -> Result<()> {
        let _lock = Lock::folder(folder, &["train", "val", "test"])?;
        self.check_trm_folder(folder)?;
        let padded = self.dataset.covering_size();
        let mut largest = self.largest_code(padded);
        for shard in self.dataset.shards(None) {
            largest = largest.max(shard?.boards().iter().copied().max().unwrap_or(0).into());
        }
        if largest == 255 {
            return Err(Error::new(&self.dataset.folder, "the number 255 has no code + 1 in uint8"));
        }
        // Splits that are there already come first, so that another export is refused before anything is added to it.
        let mut splits: Vec<Split> = self.splits().filter(|&split| self.dataset.count(Some(split)) > 0).collect();
        splits.sort_by_key(|split| !folder.join(split.to_string()).exists());
        for split in splits {
            self.write_trm_split(&folder.join(split.to_string()), split, padded, largest)?;
        }
        // Last, so that an unfinished folder does not load.
        files::write_json(&folder.join(IDENTIFIERS), Existing::Refuse, &["<blank>"])
    }

    /// The largest code that such boards and their labels may hold, whichever were drawn: the trainers load two folders
    /// only if their vocabularies are the same.
    fn largest_code(&self, size: Size) -> usize {
        let puzzle = self.dataset.puzzle;
        let of_boards = match puzzle.largest_board_code(size) {
            // Such a puzzle's numbers count or name cells.
            u8::MAX => size.cells().min(usize::from(u8::MAX - 1)),
            code => code.into(),
        };
        of_boards.max(puzzle.label_codes(size) - 1)
    }

    /// Refuses a folder that holds another export, whose splits would mix with ours. One that is this very export, or
    /// a part of it, is taken up.
    fn check_trm_folder(&self, folder: &Path) -> Result<()> {
        let is_finished = folder.join(IDENTIFIERS).exists();
        for split in Split::ALL {
            let is_ours = self.splits().any(|ours| ours == split) && self.dataset.count(Some(split)) > 0;
            let is_there = folder.join(split.to_string()).exists();
            if is_there != is_ours && (is_there || is_finished) {
                return Err(Error::new(
                    folder,
                    "it holds another export, with other splits: choose a new or empty folder",
                ));
            }
        }
        Ok(())
    }

    fn write_trm_split(&self, folder: &Path, split: Split, padded: Size, largest: usize) -> Result<()> {
        let (groups, copies) = (self.dataset.count(Some(split)), self.copies(split));
        let count =
            i32::try_from(groups * copies).map_err(|_| "this layout holds at most 2^31 boards a split".to_string())?;
        type Fill<'a> = &'a dyn Fn(&mut dyn Write, &mut Result<()>) -> io::Result<()>;
        let array = |name: &str, fill: Fill| {
            let path = folder.join(format!("all__{name}.npy"));
            files::write_with(&path, Existing::Refuse, |out| {
                let mut fault = Ok(());
                let written = fill(out, &mut fault).in_file(&path);
                fault.and(written)
            })
        };
        // Padding and the cells of a missing label are 0, which those trainers ignore.
        let pad = |grid: Grid| {
            let inside = move |(row, col)| {
                (row < grid.size.rows && col < grid.size.cols).then(|| grid.cells[row * grid.size.cols + col])
            };
            padded.places().map(inside).map(|code| code.map_or(0, |code: u8| code.wrapping_add(1)))
        };
        let (length, shape) = (count as u64, [count as u64, padded.cells() as u64]);
        array("inputs", &|out, fault| {
            npy::write(out, &shape, self.rows(split, fault).flat_map(|row| pad(row.1.board)))
        })?;
        array("labels", &|out, fault| {
            npy::write(out, &shape, self.rows(split, fault).flat_map(|row| pad(row.1.label)))
        })?;
        array("puzzle_identifiers", &|out, _| npy::write(out, &[length], (0..count).map(|_| 0i32)))?;
        array("puzzle_indices", &|out, _| npy::write(out, &[length + 1], 0..=count))?;
        array("group_indices", &|out, _| npy::write(out, &[groups + 1], (0..=count).step_by(copies as usize)))?;
        let description = json!({
            "pad_id": 0, "ignore_label_id": 0, "blank_identifier_id": 0, "vocab_size": largest + 2, "seq_len": padded.cells(),
            "num_puzzle_identifiers": 1, "total_groups": groups, "total_puzzles": groups, "mean_puzzle_examples": 1,
            "sets": ["all"],
        });
        files::write_json(&folder.join("dataset.json"), Existing::Refuse, &description)
    }
}
