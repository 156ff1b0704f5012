//! From a value to a board, for the puzzles whose text has one strict form.

use super::cells::{Cells, Fault, unquoted_list};
use super::tokens::{Symbols, whole_number, words};
use super::value::folded_size;
use super::{Reading, read_codes};
use crate::puzzle::Grids;
use crate::{Genre, Grid};
use serde_json::Value;

/// Numbers alone are cell codes. Anything else is the text form: whole, or as a list of its rows.
pub(super) fn read(genre: &Genre, value: &Value) -> Result<Reading, Fault> {
    let value = unquoted_list(value);
    if let Some(text) = value.as_str() {
        return read_text(genre, text);
    }
    if let Some(rows) = value.as_array().and_then(|rows| rows.iter().map(Value::as_str).collect::<Option<Vec<_>>>()) {
        return read_text(genre, &rows.join("\n"));
    }
    let cells = Cells::of(&value, Symbols::of_boards(genre), None)?;
    match cells.numbers().filter(|_| cells.are_codes) {
        Some(codes) if cells.is_flat => {
            let cause =
                || format!("a flat list of {} codes is not a square board: give a list of rows", codes.cells.len());
            Ok(Grid { size: folded_size(genre, codes.cells.len()).ok_or_else(cause)?, ..codes }.into())
        }
        Some(codes) => Ok(codes.into()),
        None => read_text(
            genre,
            &cells.tokens.chunks(cells.size.cols).map(|row| row.join(",")).collect::<Vec<_>>().join("\n"),
        ),
    }
}

fn read_text(genre: &Genre, text: &str) -> Result<Reading, Fault> {
    match (genre.read_text(text), codes_in(text)) {
        (Ok(reading), Some(codes)) if reading.board != codes && genre.check_board(&codes).is_ok() => {
            let cause =
                "its numbers may be clues or cell codes: write a blank as . or give the codes as a list in JSON";
            Err(cause.to_string().into())
        }
        (Err(_), Some(codes)) => Ok(codes.into()),
        (reading, _) => reading,
    }
}

/// The grid of a text that has nothing but numbers.
fn codes_in(text: &str) -> Option<Grid> {
    let rows = text.trim().split(['\n', '/']).filter(|row| !row.trim().is_empty());
    let rows: Vec<Vec<&str>> = rows.map(words).collect();
    if rows.iter().all(|row| row.len() == 1) {
        return read_codes(&(rows.concat().join("/") + if text.trim().ends_with('/') { "/" } else { "" })).ok();
    }
    let rows =
        rows.into_iter().map(|row| row.into_iter().map(whole_number).collect()).collect::<Option<Vec<Vec<u8>>>>();
    rows?.try_into().ok()
}
