//! A grid as one field of cell codes, as `export --format csv` writes it.

use super::tokens::characters;
use crate::{Grid, Size};

/// A grid as one field of codes: bare digits if it is square and has no code above 9, or else rows parted by slashes.
pub fn write_codes(grid: &Grid) -> String {
    let wide = grid.cells.iter().any(|&code| code > 9);
    let row = |row: &[u8]| row.iter().map(u8::to_string).collect::<Vec<_>>().join(if wide { " " } else { "" });
    let rows: Vec<String> = grid.rows().map(row).collect();
    match (wide || grid.size.rows != grid.size.cols, grid.size) {
        (false, _) => rows.concat(),
        // A last slash marks a single row as a row.
        (true, Size { rows: 1, .. }) => rows.concat() + "/",
        (true, _) => rows.join("/"),
    }
}

/// Reads what [`write_codes`] writes.
pub fn read_codes(text: &str) -> Result<Grid, String> {
    let rows: Vec<Vec<&str>> = match (text.contains('/'), text.contains(' ')) {
        (true, true) => text.split_terminator('/').map(|row| row.split_whitespace().collect()).collect(),
        (true, false) => text.split_terminator('/').map(characters).collect(),
        (false, _) => characters(text).chunks(text.len().isqrt().max(1)).map(<[&str]>::to_vec).collect(),
    };
    let row = |row: Vec<&str>| row.into_iter().map(str::parse).collect::<Result<Vec<u8>, _>>();
    let rows = rows.into_iter().map(row).collect::<Result<Vec<_>, _>>();
    rows.map_err(|_| format!("{} is not a grid of cell codes", crate::text::excerpt(text)))?.try_into()
}
