//! What is one record by itself in plain text: a line, or the file of another program that the line opens.

use super::expected::Expected;
use super::lines::{Line, Lines};
use super::{json_value, listed};
use crate::text::value::tokens::Kind;
use crate::text::value::{PROBE_ROWS, game_id, url};
use crate::text::{Format, Row};
use serde_json::Value;

/// The most lines of a save file or a pzprv3 file that are kept.
const MOST_GATHERED_LINES: usize = 300;

#[derive(Default)]
pub(super) struct Wholes {
    /// The number of cells in the lines that were found to be flattened boards.
    flat_width: Option<usize>,
}

impl Wholes {
    /// The row of the line after `skip` others, which is left in place. In a `list`, no line is a row of a block.
    pub fn of_line(&mut self, expected: &Expected, lines: &mut Lines, skip: usize, is_list: bool) -> Option<Row> {
        let line = lines.peek(skip)?;
        let (text, format) = (line.trimmed(), expected.options.format);
        let is_run = text.bytes().all(|byte| byte == b'.' || byte.is_ascii_digit());
        if is_run && self.flat_width == Some(text.len()) {
            return Some(Row::new(line.number, text.into()));
        }
        let kind = expected.symbols.kind(line.padded());
        if matches!(format, Format::Grid | Format::SizedGrid) || !matches!(kind, Kind::Cells | Kind::Prose) {
            return None;
        }
        if json_value::starts(text)
            || (expected.answer_sizes.is_some() && is_json_answer(text))
            || format == Format::Jsonl
        {
            return Some(json_value::read_line(line));
        }
        let (line, width) = (line.clone(), expected.symbols.split(line.padded()).len());
        if kind == Kind::Cells && !line.trimmed().contains(['/', ':']) {
            if self.flat_width == Some(width)
                || expected.are_flattened(width, || rows_of_width(expected, width, lines, skip))
            {
                self.flat_width = Some(width);
                return Some(Row::new(line.number, line.padded().into()));
            }
            if expected.is_whole(width) && !is_list {
                // As many cells as a small board has, in a row of a large one.
                return None;
            }
        }
        listed::split(expected, &line)
    }
}

pub(super) fn opens_file(line: &str) -> bool {
    line.starts_with(game_id::SAVE_FILE) || line.starts_with(url::PZPR_FILE)
}

/// The lines of the file that the next one opens, as one text.
pub(super) fn take_file(lines: &mut Lines) -> Option<Row> {
    let first = lines.next_if(opens_file)?;
    let is_pzpr = first.trimmed().starts_with(url::PZPR_FILE);
    let mut texts = vec![first.trimmed().to_string()];
    while let Some(line) = lines.next_if(|line| !opens_file(line) && (is_pzpr || game_id::is_save_line(line))) {
        texts.extend((texts.len() < MOST_GATHERED_LINES).then(|| line.trimmed().to_string()));
    }
    Some(Row::new(first.number, texts.join("\n").into()))
}

pub(super) fn is_json_answer(text: &str) -> bool {
    text == "null" || (text.starts_with('"') && json_value::parse_json(text).is_ok())
}

pub(super) fn is_whole_answer(expected: &Expected, line: &Line) -> bool {
    let (text, width) = (line.trimmed(), expected.symbols.split(line.padded()).len());
    let is_flat = expected.are_flattened(width, Vec::new);
    let is_listed = !expected.is_whole(width) && listed::split(expected, line).is_some();
    let is_row = expected.answer_sizes.iter().flatten().any(|size| size.cols == width);
    let is_json = text == "null" || (is_json_answer(text) && !is_row);
    expected.symbols.kind(text) != Kind::Comment && (is_flat || is_listed || is_json)
}

/// The next few lines of so many cells, after `skip` others.
fn rows_of_width(expected: &Expected, width: usize, lines: &mut Lines, mut skip: usize) -> Vec<Value> {
    let mut rows = Vec::new();
    while rows.len() < PROBE_ROWS
        && let Some((next, Kind::Cells)) = lines.next_content(skip, expected.symbols)
        && let Some(line) = lines.peek(next).filter(|line| expected.symbols.split(line.padded()).len() == width)
    {
        rows.push(line.padded().into());
        skip = next + 1;
    }
    rows
}
