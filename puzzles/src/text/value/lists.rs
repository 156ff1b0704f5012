//! Lists, as JSON holds them and as Python and NumPy print them.

use super::tokens::{code_of, numeral};
use crate::text::excerpt;
use crate::{Grid, Size};
use serde_json::Value;
use std::borrow::Cow;

/// The list that a text spells, or else the value as it is. A batch of one is that one, and a cell that is a list of
/// numbers is a text of them.
pub fn as_list(value: &Value) -> Cow<'_, Value> {
    let text = value.as_str().map(str::trim).filter(|text| text.starts_with(['[', '(']));
    if let Some(list) = text.and_then(parse_list) {
        return Cow::Owned(as_list(&list).into_owned());
    }
    let rows = value.as_array().map_or(&[][..], Vec::as_slice);
    let has_lists = |row: &Value| row.as_array().is_some_and(|cells| cells.iter().any(Value::is_array));
    let joined =
        |cell: &Value| if cell.is_array() { cell.to_string().trim_matches(['[', ']']).into() } else { cell.clone() };
    match rows {
        [only] if has_lists(only) => as_list(only),
        _ if rows.iter().any(has_lists) => {
            let row = |row: &Value| row.as_array().map_or(row.clone(), |cells| cells.iter().map(joined).collect());
            Cow::Owned(rows.iter().map(row).collect())
        }
        _ => Cow::Borrowed(value),
    }
}

fn parse_list(text: &str) -> Option<Value> {
    let text = text.replace('(', "[").replace(')', "]").replace('\'', "\"").replace("None", "null");
    if let Ok(list) = serde_json::from_str(&text) {
        return Some(list);
    }
    // A list that is cut short must not pass for a smaller board.
    if text.matches('[').count() != text.matches(']').count() || !text.ends_with(']') {
        return None;
    }
    let row = |row: &str| -> Value {
        let items = row.split(|c: char| c.is_whitespace() || "[,\"".contains(c));
        items.filter(|item| !item.is_empty()).collect()
    };
    let mut rows: Vec<Value> = text.split(']').map(row).collect();
    rows.retain(|row| row.as_array().is_some_and(|items| !items.is_empty()));
    let is_flat = text.matches('[').count() == 1;
    Some(if is_flat { rows.pop().unwrap_or_default() } else { rows.into() })
}

/// The grid of a list of equal rows that hold nothing but codes.
pub fn list_of_codes(value: &Value) -> Option<Grid> {
    let rows = value.as_array()?;
    let size = Size { rows: rows.len(), cols: rows.first()?.as_array()?.len() };
    let mut cells = Vec::new();
    for row in rows {
        for cell in row.as_array().filter(|row| row.len() == size.cols)? {
            cells.push(code_of(cell.as_f64()?)?);
        }
    }
    Some(Grid { size, cells })
}

pub(super) fn token(item: &Value) -> Result<&str, String> {
    let token = match item {
        Value::Number(number) if number.as_f64() == Some(-1.0) => Some("-1"),
        Value::Number(number) => number.as_f64().and_then(code_of).map(numeral),
        Value::String(text) => Some(text.trim()),
        Value::Bool(is_set) => Some(numeral(u8::from(*is_set))),
        Value::Null => Some(""),
        Value::Array(_) => None,
        Value::Object(_) => {
            return Err("this is a list of records in a field: save the list itself, or one record on each line".into());
        }
    };
    token.ok_or_else(|| format!("{} is not a cell code", excerpt(&item.to_string())))
}
