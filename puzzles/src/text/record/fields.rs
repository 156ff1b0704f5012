//! Which fields of a row hold its board, its label and its id, and which are left over.

use super::Row;
use super::names::{BOARD, ID, LABEL, NAME, RATING, REPLY_FIELDS, WRITTEN, is_among};
use super::parts::Parts;
use super::row::text_of;
use crate::text::value::{self, CODES_OR_CLUES, SPREADSHEET, Source, game_id, read_codes, tokens, url};
use crate::text::{Coding, Fault, ReadOptions, Reading, Written, printable, prompt, read_answer};
use crate::{Grid, Puzzle};
use serde_json::{Map, Value};

/// A spreadsheet keeps this many digits of a number, and pads it with zeros.
const SPREADSHEET_DIGITS: usize = 15;

/// One board of a file, or the reason why a part of the file is not one.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The line on which it starts, or on which the fault is, counted from 1.
    pub line: usize,
    pub board: Result<Grid, String>,
    pub id: Option<String>,
    /// The id was a JSON number, and should be given back as one.
    pub id_is_number: bool,
    /// The answer that came with it, unchecked.
    pub label: Option<Result<Grid, String>>,
    pub rating: Option<String>,
    /// Something about the reading that the user should know.
    pub warning: Option<String>,
}

impl Record {
    pub fn new(line: usize, board: Result<Grid, String>) -> Record {
        Record { line, board, id: None, id_is_number: false, label: None, rating: None, warning: None }
    }
}

impl Row {
    /// Reads the row as a board with all that came with it.
    pub(super) fn record(&self, puzzle: &dyn Puzzle, options: &ReadOptions) -> Record {
        let (mut record, warning) = match self.read_board(puzzle, options) {
            Ok(Reading { board, warning }) => (Record::new(self.line, Ok(board)), warning),
            Err(Fault { offset, cause }) => {
                let line = self.line + if self.is_block { offset } else { 0 };
                (Record::new(line, Err(cause + &self.advice(puzzle, options))), None)
            }
        };
        record.warning =
            self.warnings.iter().cloned().chain(warning.map(String::from)).reduce(|all, next| all + "; " + &next);
        if !self.fields.is_empty() {
            record.label = record.board.as_ref().ok().and_then(|board| self.read_label(puzzle, board, options));
            let is_id =
                |key: &str, value: &Value| Row::is_named_like_id(key) && (value.is_string() || value.is_number());
            let id = self.id(options).or_else(|| self.first_of(&NAME)).map(|(_, id)| id);
            let id = id.or_else(|| self.fields.iter().find(|(key, value)| is_id(key, value)).map(|(_, id)| id));
            (record.id, record.id_is_number) = (id.map(text_of), id.is_some_and(Value::is_number));
            record.rating = self.first_of(&RATING).map(|(_, rating)| text_of(rating));
        }
        record
    }

    /// The board that stands beside an answer, if there is one that can be read.
    pub fn named_board(&self, puzzle: &dyn Puzzle, options: &ReadOptions) -> Option<Grid> {
        let is_named = self.unnamed.is_none() && self.grid(options).is_none_or(looks_like_grid);
        is_named.then(|| self.read_board(puzzle, options).ok()).flatten().map(|reading| reading.board)
    }

    /// The board of one of our prompts, anywhere in the row. Examples come before a prompt, and a reply after it.
    pub fn prompted_board(&self, puzzle: &dyn Puzzle) -> Option<Grid> {
        fn boards_in(puzzle: &dyn Puzzle, value: &Value) -> Vec<Grid> {
            match value {
                Value::String(text) => prompt::boards_in(puzzle, text).collect(),
                Value::Array(items) => items.iter().flat_map(|item| boards_in(puzzle, item)).collect(),
                Value::Object(fields) => fields.values().flat_map(|field| boards_in(puzzle, field)).collect(),
                _ => Vec::new(),
            }
        }
        let (replies, others): (Vec<_>, Vec<_>) = self.fields.iter().partition(|(key, _)| is_among(&REPLY_FIELDS, key));
        let asked = others.into_iter().find_map(|(_, value)| boards_in(puzzle, value).pop());
        asked.or_else(|| replies.into_iter().find_map(|(_, value)| boards_in(puzzle, value).into_iter().next()))
    }

    /// Its fields that are no part of its board, no id, and none that we write.
    pub fn other_fields(&self, puzzle: &dyn Puzzle, options: &ReadOptions) -> Vec<(String, &Value)> {
        let parts =
            Parts::of(self, puzzle.facts().notation.layout(), options, true).map_or(Vec::new(), |parts| parts.0);
        let grid = self.grid(options).filter(|grid| looks_like_grid(grid));
        let own = parts.into_iter().map(|(_, part)| part).chain(grid).chain(self.id(options).map(|(_, id)| id));
        let own: Vec<*const Value> = own.map(std::ptr::from_ref).collect();
        let is_known = |path: &str, value: &Value| {
            let is_id = (Row::is_named_like_id(path) || is_among(&NAME, path)) && !value.is_array();
            let is_inside = |name: &&str| path.split_once('.').is_some_and(|(top, _)| top == *name);
            is_id || is_among(&ID, path) || is_among(&WRITTEN, path) || ["image", "steps"].iter().any(is_inside)
        };
        let mut others = self.leaves();
        others.retain(|(path, value)| !own.contains(&std::ptr::from_ref(*value)) && !is_known(path, value));
        others
    }

    /// Those of them that may hold clues, in words.
    pub(super) fn unread_fields(&self, puzzle: &dyn Puzzle, options: &ReadOptions) -> Option<String> {
        const MOST_LISTED: usize = 12;
        let is_answer = |path: &str| {
            let top = path.split('.').next().unwrap_or(path);
            let is_asked_for =
                options.answer_field.as_deref().is_some_and(|asked| path.starts_with(asked) || asked.starts_with(path));
            is_asked_for || [&LABEL[..], &REPLY_FIELDS, &RATING, &["messages"]].iter().any(|names| is_among(names, top))
        };
        let is_empty = |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
        let unread =
            self.other_fields(puzzle, options).into_iter().filter(|(path, value)| !is_answer(path) && !is_empty(value));
        unread
            .take(MOST_LISTED)
            .map(|(path, _)| format!("'{}'", printable(&path)))
            .reduce(|all, next| all + ", " + &next)
    }

    /// What holds its grid. A word under a board's name, such as the puzzle's own, is passed over.
    fn grid(&self, options: &ReadOptions) -> Option<&Value> {
        fn named(fields: &Map<String, Value>) -> Option<&Value> {
            let field =
                |name: &&str| fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value);
            let mut found =
                BOARD.iter().filter_map(field).filter_map(|value| value.as_object().map_or(Some(value), named));
            found.clone().find(|value| looks_like_grid(value)).or_else(|| found.next())
        }
        match &options.board_field {
            Some(path) => self.field(path).and_then(|value| value.as_object().map_or(Some(value), named)),
            None => self.unnamed.as_ref().or_else(|| named(&self.fields)),
        }
    }

    fn read_board(&self, puzzle: &dyn Puzzle, options: &ReadOptions) -> Result<Reading, Fault> {
        if let Some(cause) = &self.fault {
            return Err(cause.as_str().into());
        }
        let (source, layout) = (Source { puzzle, options, is_block: self.is_block }, puzzle.facts().notation.layout());
        let grid = self.grid(options);
        let whole = grid.map(|grid| move || self.read_whole(source, grid));
        let is_alone = self.fields.len() <= usize::from(self.unnamed.is_none())
            || layout.values == crate::text::Layout::CODES.values;
        if let Some(whole) = whole.filter(|_| options.clue_fields.is_empty() && (is_alone || options.plain)) {
            let reading = whole();
            if is_alone || reading.is_ok() {
                return reading;
            }
        }
        let mut parts = Parts::of(self, layout, options, true)?;
        let grid = grid.filter(|grid| looks_like_grid(grid));
        parts.0.retain(|&(name, _)| name != layout.values || layout.has_heading || grid.is_none());
        match (whole, &options.board_field) {
            (None, Some(path)) if self.field(path).is_none() => {
                Err(format!("it has no field '{}' for --board-field", printable(path)).into())
            }
            _ if !parts.0.is_empty() => parts.read(source, grid),
            (Some(whole), _) => whole(),
            (None, _) => Err("no field is known to hold the board".into()),
        }
    }

    fn read_whole(&self, source: Source, grid: &Value) -> Result<Reading, Fault> {
        let texts = grid.as_str().zip(self.first_of(&LABEL).and_then(|(_, label)| label.as_str()));
        let reading = value::read_board(source, grid);
        let Some((text, label)) = texts else { return reading };
        match reading {
            // In our own CSV, the label shows that they are codes.
            Err(fault) if fault.cause == CODES_OR_CLUES => {
                let is_solved =
                    |codes: &Grid| read_codes(label).is_ok_and(|label| source.puzzle.is_solution(codes, &label));
                read_codes(text).ok().filter(is_solved).map(Reading::from).ok_or(fault)
            }
            Ok(_) if is_rounded(text) && is_rounded(label) && !label[..SPREADSHEET_DIGITS].contains('0') => {
                Err(SPREADSHEET.into())
            }
            reading => reading,
        }
    }

    /// What to add to the fault of a row that has fields.
    fn advice(&self, puzzle: &dyn Puzzle, options: &ReadOptions) -> String {
        let has_parts = super::part_names(puzzle.facts().notation.layout()).len() > 1;
        match self.unread_fields(puzzle, options) {
            _ if self.fault.is_some() || self.unnamed.is_some() => String::new(),
            Some(unread) if has_parts => {
                format!(
                    ". Not read: {unread}. Name the grid with --board-field, and any clues with --clue-field NAME=PATH"
                )
            }
            _ if self
                .grid(options)
                .is_none_or(|grid| !looks_like_grid(grid) && !grid.is_null() && self.fields.len() > 1) =>
            {
                format!(". Name one of {} with --board-field", self.keys())
            }
            _ => String::new(),
        }
    }

    fn read_label(&self, puzzle: &dyn Puzzle, board: &Grid, options: &ReadOptions) -> Option<Result<Grid, String>> {
        // Under the other names there may also be a count of solutions, a grade or a flag.
        let holds_label = |&(name, value): &(&str, &Value)| name == LABEL[0] || looks_like_grid(value);
        let (_, label) = LABEL.iter().filter_map(|&name| self.first_of(&[name])).find(holds_label)?;
        Some(read_answer(puzzle, board, label).and_then(|written| match written {
            Written::Numbers(numbers) if options.coding == Some(Coding::ZeroBased) && numbers.cells.contains(&0) => {
                Coding::ZeroBased.decode(puzzle, board, &numbers, board.size)
            }
            written => Ok(written.into_grid()),
        }))
    }
}

/// Whether a value could be a grid, as opposed to a word, a sentence or a small number.
fn looks_like_grid(value: &Value) -> bool {
    /// A grid of 2x2.
    const SHORTEST: usize = 4;
    let Some(text) = value.as_str() else { return value.is_array() };
    let is_encoded = text.starts_with('[') || url::is_url(text) || game_id::is_game_id(text);
    let rows: Vec<&str> = text.trim().split(['\n', '/']).collect();
    let are_alike =
        |pair: &[&str]| pair[0].len() == pair[1].len() || tokens::words(pair[0]).len() == tokens::words(pair[1]).len();
    text.len() >= SHORTEST
        && (is_encoded || !tokens::is_prose(text) || (rows.len() > 2 && rows[1..].windows(2).all(are_alike)))
}

fn is_rounded(digits: &str) -> bool {
    let rest = digits.get(SPREADSHEET_DIGITS..).unwrap_or_default();
    !rest.is_empty() && rest.bytes().all(|byte| byte == b'0')
}
