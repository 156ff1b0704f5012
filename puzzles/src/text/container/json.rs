//! JSON Lines, or JSON values that span lines. A list of records is a file of them.

use super::expected::Expected;
use super::json_value::{nesting, parse_json, read, starts};
use super::lines::{Line, Lines, MAX_DOCUMENT_BYTES};
use super::python_json::strict;
use super::text::Text;
use crate::text::Row;
use crate::text::record::names::{LABEL, REPLY_FIELDS, is_among};
use crate::text::value::PROBE_ROWS;
use crate::text::value::headings::heading_value;
use crate::text::value::tokens::{self, Kind};
use serde_json::Value;
use serde_json::value::RawValue;
use std::collections::{BTreeMap, VecDeque};

pub(super) struct Json {
    /// Whether values may span lines. In JSON Lines they do not, so that a line that is cut off spoils no other.
    is_indented: bool,
    is_at_head: bool,
    /// The rest of a list of records, each with its line.
    waiting: VecDeque<(usize, String)>,
    /// Reads the lines that are not JSON.
    text: Text,
}

impl Json {
    /// The first value stands after `skip` lines.
    pub fn new(expected: &Expected, lines: &mut Lines, skip: usize) -> Json {
        let mut text_at = |skip| lines.peek(skip).map_or(String::new(), |line| line.trimmed().to_string());
        let first = text_at(skip);
        let is_indented = nesting(&first) > 0 && {
            let second = (skip + 1..skip + PROBE_ROWS).map(text_at).find(|text| !["", "null"].contains(&&**text));
            let second = second.unwrap_or_default();
            let opening = |text: &str| text.chars().take_while(|c| "{[".contains(*c)).collect::<String>();
            opening(&second) != opening(&first) || parse_json(&second).is_err()
        };
        Json { is_indented, is_at_head: true, waiting: VecDeque::new(), text: Text::among_json(expected) }
    }

    pub fn next(&mut self, expected: &Expected, lines: &mut Lines) -> Option<Row> {
        loop {
            if let Some((number, text)) = self.waiting.pop_front() {
                return Some(read(number, &text));
            }
            let is_filler =
                |line: &str| !starts(line) && matches!(expected.symbols.kind(line), Kind::Blank | Kind::Comment);
            while lines.next_if(is_filler).is_some() {}
            let is_value = |line: &str| starts(line) || line.starts_with('"') || line == "null";
            let Some(first) = lines.next_if(is_value) else { return self.text.next(expected, lines) };
            let text = match self.gather(&first, lines) {
                Ok(text) => text,
                Err(cause) => return Some(Row::faulty(first.number, cause)),
            };
            // Only a file's one object may wrap its records. In JSON Lines, a list of objects is a record's own.
            let may_wrap = std::mem::take(&mut self.is_at_head) && lines.next_content(0, expected.symbols).is_none();
            let text = if may_wrap || text.starts_with('[') { strict(&text) } else { text.as_str().into() };
            let wrapped = may_wrap.then(|| wrapped_list(expected, &text)).flatten();
            match records(expected, wrapped.unwrap_or(&text)) {
                Some(records) => self.wait_for(records, &text, first.number),
                None => return Some(read(first.number, &text)),
            }
        }
    }

    /// The text of the value that begins on this line.
    fn gather(&self, first: &Line, lines: &mut Lines) -> Result<String, String> {
        let mut text = first.trimmed().to_string();
        let may_span = self.is_indented || text == "{" || text == "[";
        let mut depth = if may_span { nesting(&text) } else { 0 };
        while depth > 0
            && let Some(line) = lines.next()
        {
            let line = line.text?;
            depth += nesting(&line);
            text.extend(["\n", &line]);
            if text.len() > MAX_DOCUMENT_BYTES {
                lines.abandon();
                let cause = format!("this JSON value is past the limit of {MAX_DOCUMENT_BYTES} bytes");
                return Err(cause + ": put one record on each line");
            }
        }
        Ok(text)
    }

    /// `records` are slices of `text`, which begins on line `number`.
    fn wait_for(&mut self, records: Vec<&RawValue>, text: &str, mut number: usize) {
        let mut counted = 0;
        for record in records {
            let start = record.get().as_ptr().addr() - text.as_ptr().addr();
            number += text[counted..start].matches('\n').count();
            counted = start;
            self.waiting.push_back((number, record.get().to_string()));
        }
    }
}

/// The one list of records in an object that is no record itself.
fn wrapped_list<'a>(expected: &Expected, text: &'a str) -> Option<&'a str> {
    let fields: BTreeMap<String, &RawValue> = serde_json::from_str(text).ok()?;
    let options = &expected.options;
    let paths = [&options.board_field, &options.answer_field].into_iter().flatten();
    let asked_for = paths.filter_map(|path| path.split('.').next());
    let known: Vec<&str> = LABEL.into_iter().chain(REPLY_FIELDS).chain(asked_for).collect();
    let is_known = |key: &String| is_among(&known, key) || expected.names_board(key);
    let holds_records = |value: &RawValue| {
        let items: Vec<BTreeMap<String, &RawValue>> = serde_json::from_str(value.get()).unwrap_or_default();
        items.iter().any(|item| item.keys().any(is_known))
    };
    let (lists, others): (Vec<_>, Vec<_>) = fields.iter().partition(|(_, value)| holds_records(value));
    let is_word = |text: &str| text.trim_matches('"').chars().all(|c| c.is_ascii_alphabetic() || "-_".contains(c));
    let is_grid_or_reply = |value: &RawValue| value.get().starts_with(['[', '{', '"']) && !is_word(value.get());
    let is_record = others.iter().any(|(key, value)| is_known(key) && is_grid_or_reply(value));
    match lists[..] {
        [(_, list)] if !is_record => Some(list.get()),
        _ => None,
    }
}

/// The items of a list, if each is a record and not a row or a cell of one grid.
fn records<'a>(expected: &Expected, text: &'a str) -> Option<Vec<&'a RawValue>> {
    let items: Vec<&RawValue> = serde_json::from_str(text.strip_prefix('[').map(|_| text)?).ok()?;
    let values = || items.iter().filter_map(|item| parse_json(item.get()).ok()).filter(|value| !value.is_null());
    let first = values().next()?;
    let probe = || values().take(PROBE_ROWS).collect();
    let are_records = match &first {
        Value::Object(_) => true,
        Value::Array(row) if row.iter().all(Value::is_array) => !row.is_empty(),
        Value::Array(row) if row.iter().all(|cell| cell.as_str().is_some_and(|text| text.len() > 2)) => true,
        Value::Array(row) => expected.are_flattened(row.len(), probe),
        Value::String(text) if text.contains(['/', '\n', ':', '[']) => heading_value(text, expected.symbols).is_none(),
        Value::String(text) if tokens::is_prose(text) => !expected.symbols.is_row(text),
        Value::String(text) => text.len() > 2 && expected.are_flattened(expected.symbols.split(text).len(), probe),
        _ => false,
    };
    are_records.then_some(items)
}
