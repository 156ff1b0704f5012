//! One JSON value, in a file of any container.

use super::lines::Line;
use super::python_json::strict;
use crate::text::Row;
use crate::text::value::tokens;
use serde_json::Value;

pub fn parse_json(text: &str) -> Result<Value, String> {
    if let Ok(value) = serde_json::from_str(text)
        && !has_huge_number(&value)
    {
        return Ok(value);
    }
    serde_json::from_str(&strict(text)).map_err(|error| {
        let cause = error.to_string().replace(" at line 1 column ", " at column ");
        let cause = cause.replace("recursion limit exceeded", "it nests past the limit of 127 levels");
        format!("this is not valid JSON: {cause}")
    })
}

/// Such a one may have lost digits.
fn has_huge_number(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.as_f64().is_some_and(|number| number.abs() >= i64::MAX as f64),
        Value::Array(items) => items.iter().any(has_huge_number),
        Value::Object(fields) => fields.values().any(has_huge_number),
        _ => false,
    }
}

/// Whether a line opens an object or a list, or is a string of rows. `[Puzzle]` is the name of a section.
pub(super) fn starts(text: &str) -> bool {
    let is_section = text.ends_with(']') && !text.contains(['"', ',']) && tokens::is_word(text);
    let is_text_of_rows =
        text.starts_with('"') && text.ends_with('"') && text.contains("\\n") && parse_json(text).is_ok();
    text.starts_with('{') || (text.starts_with('[') && !is_section) || is_text_of_rows
}

/// Reads a line that is one whole value.
pub(super) fn read_line(line: &Line) -> Row {
    read(line.number, line.trimmed())
}

pub(super) fn read(number: usize, text: &str) -> Row {
    match parse_json(text) {
        Ok(value) => Row::new(number, value),
        // Python and NumPy print lists that are not quite JSON.
        Err(_) if text.starts_with('[') && nesting(text) == 0 && !text.contains('{') => Row::new(number, text.into()),
        Err(cause) => Row::faulty(number, cause),
    }
}

/// The brackets that a line opens less those that it closes, outside strings.
pub(super) fn nesting(line: &str) -> isize {
    let unescaped = line.replace("\\\\", "").replace("\\\"", "");
    let outside = unescaped.split('"').step_by(2).flat_map(str::chars);
    outside.map(|c| isize::from("{[".contains(c)) - isize::from("}]".contains(c))).sum()
}
