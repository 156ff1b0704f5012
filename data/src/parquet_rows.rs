//! The rows of Parquet files, as JSON Lines would give them.

use crate::export::parquet::FILES;
use crate::{Failure, InFile, Split};
use gridsmith_puzzles::text::Row;
use gridsmith_puzzles::{Puzzle, by_name};
use parquet::file::reader::SerializedFileReader;
use parquet::record::reader::RowIter;
use std::fs::{self, File};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

pub(crate) const MAGIC: &[u8] = b"PAR1";

/// The files that `export --format parquet` left in a folder, in the order of their rows. Of an export of several
/// datasets, they are those of `puzzle`, if one is named.
pub(crate) fn exported_files(folder: &Path, puzzle: Option<&dyn Puzzle>, only: Option<Split>) -> Vec<PathBuf> {
    let names = only.map_or(&FILES[..], |split| std::slice::from_ref(&FILES[split as usize]));
    let is_wanted = |own: &dyn Puzzle| puzzle.is_none_or(|puzzle| puzzle.facts().name == own.facts().name);
    let configurations = configurations(folder).into_iter().filter(|&(own, _)| is_wanted(own));
    let folders = [folder.to_path_buf()].into_iter().chain(configurations.map(|(_, folder)| folder));
    let paths = folders.flat_map(|folder| names.iter().map(move |name| folder.join(name)));
    paths.filter(|path| path.is_file()).collect()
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

/// A row's line is its number, counted from 1 through all the files. A fault is the last row.
pub(crate) fn read(files: Vec<File>, name: &Path) -> Result<impl Iterator<Item = Row> + use<>, Failure> {
    let open = |file| guarded(|| Ok(RowIter::from_file_into(Box::new(SerializedFileReader::new(file)?))));
    let mut rows = files.into_iter().map(open).collect::<Result<Vec<_>, _>>().in_file(name)?.into_iter().flatten();
    let mut has_failed = false;
    Ok((1..).map_while(move |line| {
        if has_failed {
            return None;
        }
        let value = guarded(|| Ok(rows.next().transpose()?.map(|row| row.to_json_value()))).transpose()?;
        has_failed = value.is_err();
        Some(value.map_or_else(|cause| Row::faulty(line, cause), |value| Row::new(line, value)))
    }))
}

/// The crate asserts what a damaged file may not hold to.
fn guarded<T>(read: impl FnOnce() -> parquet::errors::Result<T>) -> Result<T, String> {
    match catch_unwind(AssertUnwindSafe(read)) {
        Ok(result) => result.map_err(|error| format!("this Parquet file is damaged or cut short: {error}")),
        Err(_) => Err("this Parquet file is damaged, or has a kind of column that is not read".into()),
    }
}
