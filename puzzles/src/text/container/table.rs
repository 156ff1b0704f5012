//! CSV and its kin under a header, whose columns become a row's fields.

use super::expected::Expected;
use super::lines::Lines;
use super::listed;
use crate::text::Row;
use crate::text::record::names::{BOARD, ID, LABEL, is_among};
use crate::text::value::PROBE_ROWS;
use crate::text::value::spreadsheet::count_from;
use crate::text::value::tokens::{self, Kind};
use csv_core::ReadRecordResult;
use serde_json::Value;
use std::ops::Range;

const DELIMITERS: [u8; 5] = *b",;\t| ";
/// A longer field is a sentence or a board, and not a column's name.
const LONGEST_NAME: usize = 60;
const LONGEST_CELL: usize = 3;
/// The cells of the smallest board that is given a column for each.
const FEWEST_CELL_COLUMNS: usize = 9;

pub(super) struct Table {
    delimiter: u8,
    parser: csv_core::Reader,
    names: Vec<String>,
    /// Numbered columns, which hold a flattened grid cell by cell.
    cell_columns: Option<Range<usize>>,
}

impl Table {
    /// The table whose header stands after `skip` lines, if that line is one. The lines down to it are then taken.
    pub fn with_header(expected: &Expected, lines: &mut Lines, skip: usize) -> Option<Table> {
        let line = lines.peek(skip)?.clone();
        let header = line.text.as_deref().ok()?.trim_matches(' ');
        if listed::split(expected, &line).is_some() && !header.contains(',') {
            return None;
        }
        let mut delimiters = DELIMITERS.into_iter().filter(|&delimiter| header.contains(char::from(delimiter)));
        let mut try_with = |delimiter| {
            let parser = csv_core::ReaderBuilder::new().delimiter(delimiter).build();
            let mut table = Table { delimiter, parser, names: Vec::new(), cell_columns: None };
            table.names = table.split(header)?;
            table.cell_columns = numbered_columns(&table.names);
            table.is_header(expected, lines, skip).then_some(table)
        };
        let table = match delimiters.clone().next() {
            Some(_) => delimiters.find_map(try_with),
            None => try_with(b','),
        }?;
        lines.nth(skip);
        Some(table)
    }

    fn is_header(&mut self, expected: &Expected, lines: &mut Lines, skip: usize) -> bool {
        let is_name = |name: &String| {
            let is_grid = expected.is_whole(name.len()) && !tokens::is_word(name);
            name.is_empty() || (name.len() <= LONGEST_NAME && name.contains(char::is_alphabetic) && !is_grid)
        };
        if let Some(columns) = self.cell_columns.clone() {
            let cells = |row: Vec<String>| Some(Value::from(row.get(columns.clone())?));
            let probe = || self.rows_below(expected, lines, skip, PROBE_ROWS).into_iter().filter_map(cells).collect();
            return expected.are_flattened(columns.len(), probe);
        }
        let has = |wanted: &str| self.names.iter().any(|name| name.eq_ignore_ascii_case(wanted));
        let options = &expected.options;
        let asked_for = [&options.board_field, &options.answer_field].into_iter().flatten().any(|name| has(name));
        let has_board = asked_for || self.names.iter().any(|name| expected.names_board(name));
        let has_label = LABEL.into_iter().any(has);
        if has_board && has_label {
            return true;
        }
        // Words parted by spaces are more often a title. A file of answers may have any names: `score` asks about them.
        let is_known = asked_for || (self.delimiter != b' ' && (has_board || expected.answer_sizes.is_some()));
        if !is_known || !self.names.iter().all(is_name) {
            return false;
        }
        // A title such as "Sudoku, easy" or "Puzzle" stands above something else than rows of its own fields.
        let count = self.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let Some((below, _)) = lines.next_content(skip + 1, expected.symbols) else { return count > 1 };
        let Some(line) = lines.peek(below).cloned() else { return false };
        let Some(fields) = self.split(line.padded()) else { return true };
        let is_header_too =
            fields.iter().any(|field| is_among(&BOARD, field) || is_among(&ID, field)) && fields.iter().all(is_name);
        let is_whole = |field: &String| {
            let has_rows = field.contains(['/', '[', ':']) || expected.is_whole(field.len());
            has_rows || (expected.answer_sizes.is_none() && self.names.len() == 1 && is_flat_board(expected, field))
        };
        let is_reply = |field: &String| expected.answer_sizes.is_some() && tokens::is_prose(field);
        let is_cell = |field: &String| field.len() <= LONGEST_CELL && tokens::whole_number(field).is_some();
        match count {
            _ if is_header_too => false,
            _ if asked_for => true,
            1 => !self.names[0].contains(' ') && fields.iter().any(|field| is_whole(field) || is_reply(field)),
            _ => fields.len() >= count && !fields.iter().all(is_cell),
        }
    }

    /// The fields of the first few rows below the header, which is left in place.
    fn rows_below(&mut self, expected: &Expected, lines: &mut Lines, mut skip: usize, most: usize) -> Vec<Vec<String>> {
        let mut rows = Vec::new();
        while rows.len() < most
            && let Some((next, _)) = lines.next_content(skip + 1, expected.symbols)
        {
            skip = next;
            rows.extend(lines.peek(skip).and_then(|line| self.split(line.padded())));
        }
        rows
    }

    /// The fields of a row. `None` if a quoted one is still open at its end.
    fn split(&mut self, row: &str) -> Option<Vec<String>> {
        let input = [row.trim_start_matches(' '), "\n"].concat();
        let (mut bytes, mut ends) = (vec![0; input.len()], vec![0; input.len()]);
        self.parser.reset();
        let (result, _, _, count) = self.parser.read_record(input.as_bytes(), &mut bytes, &mut ends);
        if result != ReadRecordResult::Record {
            return None;
        }
        let starts = [0].into_iter().chain(ends.iter().copied());
        // Spaces at the start of a drawn board place its cells.
        let field = |(start, &end)| match String::from_utf8_lossy(&bytes[start..end]) {
            drawn if drawn.contains('\n') => drawn.into_owned(),
            field => field.trim().trim_matches('"').to_string(),
        };
        let mut fields: Vec<String> = starts.zip(&ends[..count]).map(field).collect();
        if self.delimiter == b' ' {
            fields.retain(|field| !field.is_empty());
        }
        Some(fields)
    }

    /// The fields of a row whose quoted field runs on. A stray quote must not swallow the rows below it, so the lines
    /// are taken only if they close it and give the header's number of fields.
    fn split_over_lines(&mut self, first: &str, lines: &mut Lines) -> Option<Vec<String>> {
        let (mut row, limit) = (first.to_string(), lines.limit(first));
        for skip in 0.. {
            let line = lines.peek(skip)?.padded();
            row.extend(["\n", line]);
            if row.len() > limit {
                break;
            }
            // Doubled quotes are text, and close nothing.
            if line.replace("\"\"", "").contains('"')
                && let Some(fields) = self.split(&row)
            {
                let is_whole = fields.len() == self.names.len() && row.matches('"').count().is_multiple_of(2);
                return is_whole.then(|| lines.nth(skip)).map(|_| fields);
            }
        }
        None
    }

    pub fn next(&mut self, expected: &Expected, lines: &mut Lines) -> Option<Row> {
        loop {
            let line = lines.next()?;
            let text = match &line.text {
                Ok(text) => text,
                Err(cause) => return Some(Row::faulty(line.number, cause)),
            };
            // In a table of answers, a row of empty fields holds the place of a missing one.
            let holds_a_place = expected.answer_sizes.is_some() && lines.next_content(0, expected.symbols).is_some();
            let kind = expected.symbols.kind(text);
            if matches!(kind, Kind::Blank | Kind::Frame | Kind::Divider) || (kind == Kind::EmptyRow && !holds_a_place) {
                continue;
            }
            let Some(fields) = self.split(text).or_else(|| self.split_over_lines(text, lines)) else {
                return Some(Row::faulty(line.number, "a quote is opened here, and never closed"));
            };
            let is_remark = |field: &String| field.len() <= 2 || tokens::is_prose(field);
            let is_comment = kind == Kind::Comment && (fields.len() < self.names.len() || fields.iter().all(is_remark));
            if self.is_header_again(&fields) {
                self.names = fields;
            } else if !is_comment {
                return Some(self.row(line.number, fields));
            }
        }
    }

    /// Files that were joined repeat their header, perhaps in another order.
    fn is_header_again(&self, fields: &[String]) -> bool {
        let is_name = |field: &String| self.names.iter().any(|name| name.eq_ignore_ascii_case(field));
        let is_known = |names: &[&str]| fields.iter().any(|field| is_among(names, field));
        let is_same = match self.cell_columns {
            Some(_) => fields == self.names,
            None => fields.len() == self.names.len() && fields.iter().all(is_name),
        };
        (is_same && fields.iter().any(|field| !field.is_empty())) || (is_known(&BOARD) && is_known(&LABEL))
    }

    fn row(&self, number: usize, mut fields: Vec<String>) -> Row {
        let mut row = Row { line: number, ..Row::default() };
        if fields.iter().skip(self.names.len()).any(|field| !field.is_empty()) {
            // The delimiters of an unquoted last field are its own.
            let rest = fields.split_off(self.names.len() - 1);
            if self.names.len() > 1 && rest[0].len() > 2 && !rest[0].starts_with('[') && !rest[0].contains(':') {
                return Row::faulty(
                    number,
                    "the row has more fields than the header: put quotes around one that holds a delimiter",
                );
            }
            fields.push(rest.join(&char::from(self.delimiter).to_string()));
        }
        fields.resize(self.names.len(), String::new());
        if let Some(columns) = self.cell_columns.clone() {
            row.unnamed = Some(Value::from(&fields[columns]));
        }
        for (at, (name, field)) in self.names.iter().zip(fields).enumerate() {
            if !self.cell_columns.as_ref().is_some_and(|columns| columns.contains(&at)) {
                let value = if field.is_empty() { Value::Null } else { field.into() };
                row.fields.entry(name.trim_matches('\'')).or_insert(value);
            }
        }
        row
    }
}

fn is_flat_board(expected: &Expected, field: &str) -> bool {
    let cells = expected.symbols.split(field).len();
    expected.are_flattened(cells, || vec![field.into()])
}

/// The first long run of columns that are named alike but for their numbers: `c0,c1,...`, `r1c1,...` or `0,1,...`.
fn numbered_columns(names: &[String]) -> Option<Range<usize>> {
    let stem = |name: &String| {
        let has_number = name.contains(|c: char| c.is_ascii_digit());
        has_number.then(|| name.replace(|c: char| c.is_ascii_digit(), ""))
    };
    let mut start = 0;
    for run in names.chunk_by(|a, b| stem(a) == stem(b)) {
        let counts_up = |first| count_from(first, run.iter().map(String::as_str));
        let is_numbered = match stem(&run[0]) {
            Some(stem) if stem.is_empty() => counts_up(0) || (counts_up(1) && start > 0),
            Some(stem) => stem.contains(char::is_alphabetic) && !stem.starts_with('.'),
            None => false,
        };
        if is_numbered && run.len() >= FEWEST_CELL_COLUMNS {
            return Some(start..start + run.len());
        }
        start += run.len();
    }
    None
}
