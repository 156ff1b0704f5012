//! The rows of Parquet files, as JSON Lines would give them.

use crate::{InFile, Result};
use gridsmith_puzzles::text::Row;
use parquet::file::reader::SerializedFileReader;
use parquet::record::reader::RowIter;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

pub(crate) const MAGIC: &[u8] = b"PAR1";

/// A row's line is its number, counted from 1 through all the files. A fault is the last row.
pub(crate) fn read(files: Vec<File>, name: &Path) -> Result<impl Iterator<Item = Row> + use<>> {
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
