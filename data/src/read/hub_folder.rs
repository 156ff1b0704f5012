//! Finding the files of a folder that `export --format parquet` wrote.

use crate::{Error, Result, Split};
use gridsmith_puzzles::{Puzzle, by_name};
use std::fs;
use std::path::{Path, PathBuf};

pub(crate) const CARD: &str = "README.md";
/// By split.
pub(crate) const FILES: [&str; 3] = ["train.parquet", "validation.parquet", "test.parquet"];
/// The same for a configuration's boards that an earlier one has too.
pub(crate) const REPEATS: [&str; 3] = ["train-repeats.parquet", "validation-repeats.parquet", "test-repeats.parquet"];

fn splits(only: Option<Split>) -> impl Iterator<Item = usize> + Clone {
    Split::ALL.into_iter().filter(move |&split| only.is_none_or(|only| only == split)).map(|split| split as usize)
}

/// Its files in the order of their rows. Of an export of several datasets, they are those of `puzzle`, if one is named.
pub(crate) fn files(folder: &Path, puzzle: Option<&dyn Puzzle>, only: Option<Split>) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> =
        splits(only).flat_map(|at| [FILES[at], REPEATS[at]]).map(|name| folder.join(name)).collect();
    for (own, folder) in configurations(folder) {
        if puzzle.is_none_or(|puzzle| puzzle.facts().name == own.facts().name) {
            paths.extend(splits(only).map(|at| folder.join(FILES[at])));
        }
    }
    paths.retain(|path| path.is_file());
    paths
}

/// The folders of an export of several datasets, each with its puzzle. They are called PUZZLE or PUZZLE-N.
pub(crate) fn configurations(folder: &Path) -> Vec<(&'static dyn Puzzle, PathBuf)> {
    let mut folders: Vec<PathBuf> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    folders.retain(|folder| FILES.iter().any(|name| folder.join(name).is_file()));
    folders.sort();
    let with_puzzle = |folder: PathBuf| Some((by_name(folder.file_name()?.to_str()?.split('-').next()?).ok()?, folder));
    folders.into_iter().filter_map(with_puzzle).collect()
}

/// Refuses an export, or one configuration of it, that lacks a file of these splits which its card lists.
pub(crate) fn check_whole(folder: &Path, only: Option<Split>) -> Result<()> {
    let Ok(whole_path) = folder.canonicalize() else { return Ok(()) };
    let is_wanted = |path: &Path| splits(only).any(|at| path.ends_with(FILES[at]) || path.ends_with(REPEATS[at]));
    for root in whole_path.ancestors().take(2) {
        let card = fs::read_to_string(root.join(CARD)).unwrap_or_default();
        let listed = card.lines().filter_map(|line| line.trim_start().strip_prefix("- "));
        for name in listed.filter(|name| !name.contains([' ', '*'])) {
            let path = root.join(name);
            if is_wanted(&path) && path.starts_with(&whole_path) && !path.exists() {
                let cause = format!("this export is unfinished, and lacks {name}: run its command again to finish it");
                return Err(Error::new(folder, cause));
            }
        }
    }
    Ok(())
}
