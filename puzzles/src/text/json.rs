//! Boards in JSON: an object or a bare grid on each line, or one indented value.

use super::{Line, Lines, MAX_LINE_BYTES, Record, excerpt, one_line};
use crate::{Grid, Puzzle};
use serde_json::Value;

pub fn parse_json(text: &str) -> Result<Value, String> {
    serde_json::from_str(text).map_err(|error| {
        let cause = error.to_string().replace(" at line 1 column ", " at column ");
        format!(
            "this is not valid JSON: {}",
            cause.replace("recursion limit exceeded", "it nests past the limit of 127 levels")
        )
    })
}

/// A list of rows of whole numbers. Some programs write those as `1.0`.
pub fn grid_from_json(value: &Value) -> Result<Grid, String> {
    let not_rows = || "a grid must be a list of rows, each a list of numbers".to_string();
    let code = |value: &Value| match value.as_f64() {
        Some(number) if number.fract() == 0.0 && (0.0..=255.0).contains(&number) => Ok(number as u8),
        _ => Err(format!("{} is not a cell code", excerpt(&value.to_string()))),
    };
    let row = |row: &Value| row.as_array().ok_or_else(not_rows)?.iter().map(code).collect::<Result<Vec<u8>, _>>();
    value.as_array().ok_or_else(not_rows)?.iter().map(row).collect::<Result<Vec<_>, _>>()?.try_into()
}

pub(super) fn read(puzzle: &dyn Puzzle, first: &Line, lines: &mut Lines) -> Vec<Record> {
    let mut text = first.trimmed().to_string();
    // Only a bracket on a line of its own opens an indented value, so a cut-off line cannot swallow the next board.
    if text == "{" || text == "[" {
        let mut depth = 1;
        while depth > 0
            && let Some(line) = lines.next()
        {
            depth += nesting(line.trimmed());
            text.extend(["\n", line.trimmed()]);
            if text.len() > MAX_LINE_BYTES {
                lines.for_each(drop);
                let cause =
                    format!("this JSON value is past the limit of {MAX_LINE_BYTES} bytes: put one board on each line");
                return vec![Record::new(first.number, Err(cause))];
            }
        }
    }
    match parse_json(&text) {
        Err(cause) => vec![Record::new(first.number, Err(cause))],
        Ok(Value::Array(items)) if items.first().is_some_and(Value::is_object) => {
            items.iter().map(|item| record(puzzle, first.number, item)).collect()
        }
        Ok(value) => vec![record(puzzle, first.number, &value)],
    }
}

/// The brackets that a line opens less those that it closes, outside strings.
fn nesting(line: &str) -> isize {
    let unescaped = line.replace("\\\\", "").replace("\\\"", "");
    let outside = unescaped.split('"').step_by(2).flat_map(str::chars);
    outside.map(|c| isize::from("{[".contains(c)) - isize::from("}]".contains(c))).sum()
}

fn record(puzzle: &dyn Puzzle, line: usize, value: &Value) -> Record {
    let Value::Object(fields) = value else { return Record::new(line, grid_from_json(value)) };
    let field = |name: &str| {
        let any_case = || fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value);
        fields.get(name).or_else(any_case).filter(|value| !value.is_null())
    };
    let text = |name| field(name).map(|value| value.as_str().map_or_else(|| value.to_string(), String::from));
    let mut record = match field("board") {
        Some(Value::String(board)) => one_line::read_field(puzzle, line, board),
        Some(board) => Record::new(line, grid_from_json(board)),
        None => Record::new(line, Err("the object has no \"board\"".into())),
    };
    record.label =
        field("solution").map(|label| label.as_str().map_or_else(|| grid_from_json(label), one_line::read_codes));
    Record { id: text("id"), id_is_number: field("id").is_some_and(Value::is_number), rating: text("rating"), ..record }
}
