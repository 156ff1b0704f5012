//! The cells that a value holds, as tokens: from text, a flat or nested list, or a list of row strings.

use super::headings::{check_headings, headings};
use super::spreadsheet::{strip_header_and_index, strip_margins};
use super::tokens::{self, Kind, Symbols, numeral, whole_number};
use super::{Format, excerpt};
use crate::{Grid, Size};
use serde_json::Value;
use std::borrow::Cow;

/// Shorter words on one line may be numbers, and are not taken for rows.
const SHORTEST_ROW_WORD: usize = 4;

/// Why a value is not a grid.
#[derive(Debug)]
pub(crate) struct Fault {
    /// The line of the value's text that is at fault, counted from 0.
    pub offset: usize,
    pub cause: String,
}

impl From<String> for Fault {
    fn from(cause: String) -> Fault {
        Fault { offset: 0, cause }
    }
}

pub(super) struct Cells<'a> {
    pub size: Size,
    pub tokens: Vec<&'a str>,
    /// They came in one run, which does not say where the rows end.
    pub is_flat: bool,
    /// They came as a list's numbers, which can only be cell codes.
    pub are_codes: bool,
    /// For each row, its line in the text.
    pub offsets: Vec<usize>,
    pub warning: Option<String>,
}

/// The list that a text spells in JSON, Python or NumPy's print, or else the value as it is.
pub(super) fn unquoted_list(value: &Value) -> Cow<'_, Value> {
    let Some(text) = value.as_str().map(str::trim).filter(|text| text.starts_with(['[', '('])) else {
        return Cow::Borrowed(value);
    };
    let text = text.replace('(', "[").replace(')', "]").replace('\'', "\"").replace("None", "null");
    if let Ok(list) = serde_json::from_str(&text) {
        return Cow::Owned(list);
    }
    // A list that is cut short must not pass for a smaller board.
    if text.matches('[').count() != text.matches(']').count() || !text.ends_with(']') {
        return Cow::Borrowed(value);
    }
    let row = |row: &str| -> Value {
        let items = row.split(|c: char| c.is_whitespace() || "[,\"".contains(c));
        items.filter(|item| !item.is_empty()).collect()
    };
    let mut rows: Vec<Value> = text.split(']').map(row).collect();
    rows.retain(|row| row.as_array().is_some_and(|items| !items.is_empty()));
    let is_flat = text.matches('[').count() == 1;
    Cow::Owned(if is_flat { rows.pop().unwrap_or_default() } else { rows.into() })
}

impl<'a> Cells<'a> {
    /// `block` is the file's format if the value is a block of its lines. One line is then a row, and not a whole board.
    pub fn of(value: &'a Value, symbols: Symbols, block: Option<Format>) -> Result<Cells<'a>, Fault> {
        match value {
            Value::String(text) => Cells::of_text(text, symbols, block),
            Value::Array(items) => Cells::of_list(items, symbols),
            other => Err(format!("{} is not a grid", excerpt(&other.to_string())).into()),
        }
    }

    fn of_rows(rows: Vec<Vec<&'a str>>, offsets: Vec<usize>) -> Result<Cells<'a>, Fault> {
        let cols = rows.first().map_or(0, Vec::len);
        if let Some(row) = rows.iter().position(|row| row.len() != cols) {
            let cause = format!("row {} has {} cells, but row 1 has {cols}", row + 1, rows[row].len());
            return Err(Fault { offset: offsets.get(row).copied().unwrap_or(0), cause });
        }
        if cols == 0 {
            return Err("the grid has no cells".to_string().into());
        }
        let size = Size { rows: rows.len(), cols };
        Ok(Cells { size, tokens: rows.concat(), is_flat: false, are_codes: false, offsets, warning: None })
    }

    fn flat(tokens: Vec<&'a str>) -> Result<Cells<'a>, Fault> {
        Ok(Cells { is_flat: true, ..Cells::of_rows(vec![tokens], Vec::new())? })
    }

    fn of_list(items: &'a [Value], symbols: Symbols) -> Result<Cells<'a>, Fault> {
        let all_numbers = |items: &[Value]| items.iter().all(Value::is_number);
        let tokens = |items: &'a [Value]| items.iter().map(token).collect::<Result<Vec<&str>, String>>();
        if let Some(rows) = items.iter().map(Value::as_array).collect::<Option<Vec<_>>>() {
            // A batch of one.
            if let [only] = rows[..]
                && only.first().is_some_and(Value::is_array)
            {
                return Cells::of_list(only, symbols);
            }
            let are_codes = rows.iter().all(|row| all_numbers(row));
            let rows = rows.into_iter().map(|row| tokens(row)).collect::<Result<_, _>>()?;
            return Ok(Cells { are_codes, ..Cells::of_rows(rows, Vec::new())? });
        }
        match items.iter().map(Value::as_str).collect::<Option<Vec<&str>>>() {
            Some(texts) if !are_single_cells(&texts) => {
                let rows = symbols.split_words(texts.into_iter().map(tokens::words).collect());
                Cells::of_rows(rows, Vec::new())
            }
            _ => Ok(Cells { are_codes: all_numbers(items), ..Cells::flat(tokens(items)?)? }),
        }
    }

    pub fn of_text(text: &'a str, symbols: Symbols, block: Option<Format>) -> Result<Cells<'a>, Fault> {
        if block.is_some() || text.trim().contains(['\n', '\r']) {
            return Cells::of_lines(text, symbols, block.unwrap_or_default());
        }
        // People keep digits from a spreadsheet by writing '123 or ="123".
        let text = text.trim().trim_matches(['\'', '"', '=']);
        if text.contains('/') {
            let rows = symbols.split_words(text.split_terminator('/').map(tokens::words).collect());
            return Cells::of_rows(rows, Vec::new());
        }
        if text.bytes().all(|byte| byte == b'.' || byte.is_ascii_alphanumeric()) {
            return Cells::flat(tokens::characters(text));
        }
        let words = tokens::words(text);
        let is_run = |word: &&str| word.len() > 1 && whole_number(word).is_none_or(|_| !word.contains('.'));
        let characters = || words.iter().flat_map(|word| tokens::characters(word)).collect::<Vec<_>>();
        let notation = symbols.puzzle.facts().notation;
        if words.iter().all(is_run) && notation.one_line_size(words.len()).is_none() {
            if words.len() == 1 || symbols.has_boxes {
                return Cells::flat(characters());
            }
            if words.iter().all(|word| word.len() >= SHORTEST_ROW_WORD) {
                return Cells::of_rows(words.into_iter().map(tokens::characters).collect(), Vec::new());
            }
        }
        Cells::flat(symbols.split(text))
    }

    /// A row on each line, under any lines that give the size, and inside any spreadsheet's margins and headings.
    fn of_lines(text: &'a str, symbols: Symbols, format: Format) -> Result<Cells<'a>, Fault> {
        let ending = if text.contains('\n') { '\n' } else { '\r' };
        let lines = text.split(ending).map(|line| line.trim_matches([' ', '\r']));
        let kinds: Vec<(&str, Kind)> = lines.map(|line| (line, symbols.kind(line))).collect();
        let plain_rows: Vec<&str> = kinds.iter().filter(|line| line.1 == Kind::Cells).map(|line| line.0).collect();
        let is_row = |&(line, kind): &(&str, Kind)| match kind {
            Kind::Cells | Kind::Prose | Kind::EmptyRow => true,
            Kind::Divider | Kind::Frame => symbols.dashes_are_cells(line, &plain_rows),
            Kind::Blank | Kind::Comment => false,
        };
        let mut offsets: Vec<usize> = (0..kinds.len()).filter(|&offset| is_row(&kinds[offset])).collect();
        let mut lines: Vec<&str> = offsets.iter().map(|&offset| kinds[offset].0).collect();

        let headings = headings(&lines, symbols, format)?;
        lines.drain(..headings.len());
        offsets.drain(..headings.len());
        let mut rows: Vec<Vec<&str>> = lines.into_iter().map(tokens::words).collect();
        let before = rows.len();
        let warning = strip_header_and_index(&mut rows, symbols);
        offsets.drain(..before - rows.len());
        let warning = warning.or(strip_margins(&mut rows));
        let cells = Cells::of_rows(symbols.split_words(rows), offsets)?;
        let warning = check_headings(&headings, cells.size)?.or(warning);
        Ok(Cells { warning, ..cells })
    }

    /// The grid of the tokens, if they are all whole numbers.
    pub fn numbers(&self) -> Option<Grid> {
        let cells = self.tokens.iter().map(|token| whole_number(token)).collect::<Option<_>>()?;
        Some(Grid { size: self.size, cells })
    }

    /// Places a fault that was found at this token.
    pub fn fault(&self, (token, cause): (usize, String)) -> Fault {
        Fault { offset: self.offsets.get(token / self.size.cols).copied().unwrap_or(0), cause }
    }
}

fn token(item: &Value) -> Result<&str, String> {
    let token = match item {
        Value::Number(number) => number.as_f64().and_then(tokens::code_of).map(numeral),
        Value::String(text) => Some(tokens::plain(text.trim())),
        Value::Bool(true) => Some("true"),
        Value::Bool(false) => Some("false"),
        Value::Null => Some(""),
        Value::Array(_) => None,
        Value::Object(_) => {
            return Err("this is a list of records in a field: save the list itself, or one record on each line".into());
        }
    };
    token.ok_or_else(|| format!("{} is not a cell code", excerpt(&item.to_string())))
}

/// Whether each text of a list is one cell, and not a row.
fn are_single_cells(texts: &[&str]) -> bool {
    let is_number = |text: &&str| whole_number(text).is_some() && (text.len() <= 2 || text.contains('.'));
    let is_square = texts.len() > 1 && texts.len().isqrt().pow(2) == texts.len();
    texts.iter().any(|text| text.chars().count() <= 1) || (is_square && texts.iter().all(is_number))
}
