//! What passes between the reader's layers: a record's values under their names, before any is read as a grid.

use super::value::{self, SPREADSHEET, Written, read_answer};
use super::{Format, ReadOptions, Record, excerpt, printable, prompt, read_codes, tokens};
use crate::{Grid, Puzzle};
use serde_json::{Map, Value};

// The names that JSON and CSV know, in any letter case. The first that a row has counts.
pub(super) const BOARD: [&str; 13] = [
    "board", "quizzes", "quiz", "puzzle", "puzzles", "question", "sudoku", "problem", "url", "unsolved", "grid",
    "input", "inputs",
];
pub(super) const LABEL: [&str; 5] = ["solution", "solutions", "answer", "label", "solved"];
pub(super) const ID: [&str; 2] = ["id", "custom_id"];
const ID_WORDS: [&str; 6] = ["id", "uid", "uuid", "idx", "index", "key"];
/// The names of what a model gave.
pub const REPLY_FIELDS: [&str; 7] = ["prediction", "predict", "pred", "output", "response", "completion", "generation"];
/// These name a board in what is written about it, but are too often the same for many to join answers by.
const NAME: [&str; 2] = ["name", "source"];
const RATING: [&str; 2] = ["rating", "difficulty"];

/// What our own files, and the rows that trainers take, say besides the board and its solution.
const OTHER_KNOWN: [&str; 6] = ["solution", "answer", "attempt", "error", "work", "prompt"];
const METADATA: &str = "metadata";

/// Words that announce other rules, as a field's name or in the text of one of [`GENRE`].
const VARIANTS: [&str; 12] = [
    "cage",
    "killer",
    "jigsaw",
    "region",
    "diagonal",
    "thermo",
    "arrow",
    "sandwich",
    "kropki",
    "knight",
    "irregular",
    "variant",
];
const BOX_ROWS: [&str; 2] = ["box_rows", "box_height"];
const BOX_COLS: [&str; 2] = ["box_cols", "box_width"];
const GENRE: [&str; 5] = ["type", "kind", "genre", "puzzle_type", "constraints"];
const NO_VARIANT: [&str; 9] = ["", "0", "false", "no", "none", "classic", "standard", "normal", "[]"];
/// A spreadsheet keeps this many digits of a number, and pads it with zeros.
const SPREADSHEET_DIGITS: usize = 15;
const MOST_KEYS_LISTED: usize = 20;

/// One record of a file of boards or answers.
#[derive(Clone, Debug, Default)]
pub struct Row {
    pub(super) line: usize,
    /// A value that stands in it under no name.
    pub(super) unnamed: Option<Value>,
    /// The file's format, if that value is a block of the file's lines.
    pub(super) block: Option<Format>,
    pub(super) fields: Map<String, Value>,
    pub(super) fault: Option<String>,
    pub(super) warnings: Vec<String>,
}

impl Row {
    /// A JSON object gives a row its fields. Any other value stands in it unnamed.
    pub fn new(line: usize, value: Value) -> Row {
        match value {
            Value::Object(fields) => Row { line, fields, ..Row::default() },
            other => Row { line, unnamed: Some(other), ..Row::default() },
        }
    }

    /// A part of a file that should be a record, but is not.
    pub fn faulty(line: usize, cause: impl Into<String>) -> Row {
        Row { line, fault: Some(cause.into()), ..Row::default() }
    }

    /// The line on which it starts, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    pub fn fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }

    pub fn unnamed(&self) -> Option<&Value> {
        self.unnamed.as_ref()
    }

    pub fn fields(&self) -> &Map<String, Value> {
        &self.fields
    }

    /// The field of this name in any letter case, or else the one that these keys and indices, joined by dots, lead to.
    pub fn field(&self, path: &str) -> Option<&Value> {
        fn named<'a>(fields: &'a Map<String, Value>, name: &str) -> Option<&'a Value> {
            fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
        }
        if let Some(value) = named(&self.fields, path) {
            return Some(value);
        }
        let (first, rest) = path.split_once('.')?;
        rest.split('.').try_fold(named(&self.fields, first)?, |value, key| match value {
            Value::Object(fields) => named(fields, key),
            Value::Array(items) => items.get(key.parse::<usize>().ok()?),
            _ => None,
        })
    }

    /// Its keys, for a message.
    pub fn keys(&self) -> String {
        let keys: Vec<String> = self.fields.keys().take(MOST_KEYS_LISTED).map(|key| excerpt(key)).collect();
        if keys.is_empty() { "none".into() } else { keys.join(", ") }
    }

    fn first_of<'a>(&self, names: &[&'a str]) -> Option<(&'a str, &Value)> {
        names.iter().find_map(|&name| Some((name, self.field(name).filter(|value| !value.is_null())?)))
    }

    /// The id by which an answer names its board, and the name of its field.
    pub fn id<'a>(&self, options: &'a ReadOptions) -> Option<(&'a str, &Value)> {
        options.id_field.as_deref().and_then(|path| self.first_of(&[path])).or_else(|| self.first_of(&ID))
    }

    /// Whether a field's name ends in a word such as `id` or `index`.
    pub fn is_named_like_id(path: &str) -> bool {
        let last_word = path.rsplit(['_', '.', '-', ' ']).next().unwrap_or(path);
        path.ends_with("Id") || ID_WORDS.iter().any(|word| word.eq_ignore_ascii_case(last_word))
    }

    /// Its numbers and its texts of one line, each with its path. Objects are looked into, and lists are not.
    pub fn words(&self) -> Vec<(String, String)> {
        fn gather(fields: &Map<String, Value>, start: &str, words: &mut Vec<(String, String)>) {
            for (key, value) in fields {
                match value {
                    Value::Object(inner) => gather(inner, &format!("{start}{key}."), words),
                    Value::String(text) if text.contains('\n') => {}
                    Value::String(_) | Value::Number(_) => words.push((format!("{start}{key}"), text_of(value))),
                    _ => {}
                }
            }
        }
        let mut words = Vec::new();
        gather(&self.fields, "", &mut words);
        words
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
        let is_reply = |key: &str| REPLY_FIELDS.iter().any(|name| name.eq_ignore_ascii_case(key));
        let (replies, others): (Vec<_>, Vec<_>) = self.fields.iter().partition(|(key, _)| is_reply(key));
        let asked = others.into_iter().find_map(|(_, value)| boards_in(puzzle, value).pop());
        asked.or_else(|| replies.into_iter().find_map(|(_, value)| boards_in(puzzle, value).into_iter().next()))
    }

    /// The fields that may hold the board, best first. A word there, such as the puzzle's name, is passed over.
    fn board_fields<'a>(&'a self, options: &'a ReadOptions) -> Vec<(&'a str, &'a Value)> {
        if let Some(path) = &options.board_field {
            return self.field(path).map(|value| (path.as_str(), value)).into_iter().collect();
        }
        if self.fields.is_empty() {
            return Vec::new();
        }
        let mut found: Vec<(&str, &Value)> = BOARD.iter().filter_map(|&name| Some((name, self.field(name)?))).collect();
        found.sort_by_key(|(_, value)| !looks_like_grid(value));
        found
    }

    /// The board that stands beside an answer, if there is one that can be read.
    pub fn named_board(&self, puzzle: &dyn Puzzle, options: &ReadOptions) -> Option<Grid> {
        let fields = self.board_fields(options);
        let value = fields.first().map(|&(_, value)| value).filter(|value| looks_like_grid(value))?;
        value::read_board(puzzle, value, None).ok().map(|board| board.grid)
    }

    /// The path of a field that could hold a reply, and that nothing else accounts for: a list, an object, more than a
    /// word of text, or a run of cells.
    pub fn unexplained_field(&self, options: &ReadOptions) -> Option<String> {
        let is_among = |names: &[&str], key: &str| names.iter().any(|name| name.eq_ignore_ascii_case(key));
        let board = self.board_fields(options).first().map(|&(name, _)| name);
        let id = self.id(options).map(|(name, _)| name);
        let is_unexplained = |path: &str, value: &Value| {
            let is_chosen = is_among(board.as_slice(), path) || is_among(id.as_slice(), path);
            let is_known = [&ID[..], &NAME, &RATING, &OTHER_KNOWN].iter().any(|names| is_among(names, path));
            let is_question = value.is_string() && is_among(&BOARD, path);
            !is_chosen && !is_known && !is_question && could_be_reply(value)
        };
        self.fields.iter().find_map(|(key, value)| match value {
            Value::Object(inner) if key == METADATA => {
                let mut paths = inner.iter().map(|(name, value)| (format!("{key}.{name}"), value));
                paths.find(|(path, value)| is_unexplained(path, value)).map(|(path, _)| path)
            }
            _ => is_unexplained(key, value).then(|| key.clone()),
        })
    }

    /// Reads the row as a board with all that came with it.
    pub fn into_record(mut self, puzzle: &dyn Puzzle, options: &ReadOptions) -> Record {
        let mut warnings = std::mem::take(&mut self.warnings);
        let mut record = match self.read_board(puzzle, options, &mut warnings) {
            Ok(board) => Record::new(self.line, Ok(board)),
            Err((line, cause)) => Record::new(line, Err(cause)),
        };
        if !self.fields.is_empty() {
            record.label = record.board.as_ref().ok().and_then(|board| self.read_label(puzzle, board));
            let id = self.id(options).or_else(|| self.first_of(&NAME)).map(|(_, id)| id);
            let id = id.or_else(|| self.own_id());
            record.id = id.map(text_of);
            record.id_is_number = id.is_some_and(Value::is_number);
            record.rating = self.first_of(&RATING).map(|(_, rating)| text_of(rating));
            if let Ok(board) = &record.board {
                warnings.extend(self.variant(puzzle).or_else(|| self.other_boxes(puzzle, board)));
            }
        }
        record.warning = (!warnings.is_empty()).then(|| warnings.join("; "));
        record
    }

    /// An id under a name such as `puzzle_id`.
    fn own_id(&self) -> Option<&Value> {
        let is_id = |key: &str, value: &Value| Row::is_named_like_id(key) && (value.is_string() || value.is_number());
        self.fields.iter().find(|(key, value)| is_id(key, value)).map(|(_, value)| value)
    }

    /// An error has the line at fault.
    fn read_board(
        &self,
        puzzle: &dyn Puzzle,
        options: &ReadOptions,
        warnings: &mut Vec<String>,
    ) -> Result<Grid, (usize, String)> {
        let here = |cause: String| (self.line, cause);
        if let Some(cause) = &self.fault {
            return Err(here(cause.clone()));
        }
        let fields = self.board_fields(options);
        let unnamed = self.unnamed.as_ref().filter(|_| options.board_field.is_none());
        let value = unnamed.or(fields.first().map(|&(_, value)| value)).ok_or_else(|| here(self.no_board(options)))?;
        let label = self.first_of(&LABEL).and_then(|(_, label)| label.as_str());
        let board = match value::read_board(puzzle, value, self.block) {
            Ok(board) => board,
            Err(fault) => {
                let offset = if self.block.is_some() { fault.offset } else { 0 };
                let advice = match fields.first() {
                    Some((name, value)) if !looks_like_grid(value) && self.fields.len() > 1 && !value.is_null() => {
                        format!(". That is the field '{name}': name another of {} with --board-field", self.keys())
                    }
                    _ => String::new(),
                };
                return exported_board(puzzle, value, label).ok_or((self.line + offset, fault.cause + &advice));
            }
        };
        if let Some(cause) = value.as_str().zip(label).and_then(|texts| misfit(puzzle, &board.grid, texts)) {
            return Err(here(cause.into()));
        }
        warnings.extend(board.warnings);
        if let [(name, _), (other, value), ..] = fields[..]
            && value::read_board(puzzle, value, None).is_ok_and(|second| second.grid != board.grid)
        {
            warnings.push(format!("'{name}' was read, but '{other}' holds another board: choose with --board-field"));
        }
        Ok(board.grid)
    }

    fn no_board(&self, options: &ReadOptions) -> String {
        match &options.board_field {
            Some(path) => format!("it has no field '{}' for --board-field. Its keys: {}", printable(path), self.keys()),
            None => {
                format!("no field is known to hold the board: name one with --board-field. Its keys: {}", self.keys())
            }
        }
    }

    fn read_label(&self, puzzle: &dyn Puzzle, board: &Grid) -> Option<Result<Grid, String>> {
        // Under the other names there may also be a count of solutions, a grade or a flag.
        let holds_label = |&(name, value): &(&str, &Value)| name == LABEL[0] || looks_like_grid(value);
        let (_, label) = LABEL.iter().filter_map(|&name| self.first_of(&[name])).find(holds_label)?;
        Some(read_answer(puzzle, board, label).map(Written::into_grid))
    }

    /// A warning about fields that state other boxes than those that the rules are applied to.
    fn other_boxes(&self, puzzle: &dyn Puzzle, board: &Grid) -> Option<String> {
        let boxes = puzzle.facts().notation.blocks(board.size.rows)?;
        let differs = |(names, side): (&[&'static str], usize)| {
            self.first_of(names).filter(|(_, stated)| text_of(stated).parse() != Ok(side as f64))
        };
        let (name, _) = differs((&BOX_ROWS, boxes.rows)).or_else(|| differs((&BOX_COLS, boxes.cols)))?;
        Some(format!("the field '{name}' states other boxes than the {boxes} that are applied: transpose such boards"))
    }

    /// A warning about a field that announces other rules than the plain ones.
    fn variant(&self, puzzle: &dyn Puzzle) -> Option<String> {
        let nested = self.field(METADATA).and_then(Value::as_object).into_iter().flatten();
        let (key, _) = self.fields.iter().chain(nested).find(|(key, value)| {
            let key = key.to_ascii_lowercase();
            let announces =
                |text: &str| VARIANTS.iter().any(|word| text.contains(word) && *word != puzzle.facts().name);
            let text = || text_of(value).to_lowercase();
            let is_set = || !value.is_null() && !NO_VARIANT.contains(&text().as_str());
            (announces(&key) && is_set()) || (GENRE.contains(&key.as_str()) && announces(&text()))
        })?;
        Some(format!("the field {} suggests a variant, but only the plain rules are applied", excerpt(key)))
    }
}

/// An id or a rating as text.
fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

pub(super) fn could_be_reply(value: &Value) -> bool {
    /// A grid of 3x3.
    const SHORTEST_RUN: usize = 9;
    match value {
        Value::Array(_) | Value::Object(_) => true,
        Value::String(text) => {
            // A script without spaces has sentences that look like one word.
            let is_words = text.trim().contains(|c: char| c.is_whitespace() || "<[{".contains(c) || !c.is_ascii());
            let is_run = text.len() >= SHORTEST_RUN && !text.contains(|c: char| c.is_alphabetic() || c == ':');
            is_words || (is_run && !(text.contains('.') && text.parse::<f64>().is_ok()))
        }
        _ => false,
    }
}

/// Whether a value could be a grid, as opposed to a word, a sentence or a small number.
fn looks_like_grid(value: &Value) -> bool {
    /// A grid of 2x2.
    const SHORTEST: usize = 4;
    match value {
        Value::Array(_) => true,
        Value::String(text) => {
            let is_encoded = super::url::is_url(text) || super::game_id::is_game_id(text);
            text.len() >= SHORTEST && (is_encoded || !tokens::is_prose(text))
        }
        _ => false,
    }
}

/// A board of our own CSV export whose digits alone do not look like this puzzle's, but whose label solves it.
fn exported_board(puzzle: &dyn Puzzle, value: &Value, label: Option<&str>) -> Option<Grid> {
    let board = read_codes(value.as_str()?).ok().filter(|board| puzzle.check_board(board).is_ok())?;
    puzzle.is_solution(&board, &read_codes(label?).ok()?).then_some(board)
}

/// Why a board cannot be trusted, given its text and that of the label beside it.
fn misfit(puzzle: &dyn Puzzle, board: &Grid, (text, label): (&str, &str)) -> Option<&'static str> {
    let is_rounded = |digits: &str| {
        let rest = digits.get(SPREADSHEET_DIGITS..).unwrap_or_default();
        !rest.is_empty() && rest.bytes().all(|byte| byte == b'0')
    };
    if puzzle.facts().notation.one_line_size(text.len()).is_some() {
        let lost_digits = is_rounded(text) && is_rounded(label) && !label[..SPREADSHEET_DIGITS].contains('0');
        return lost_digits.then_some(SPREADSHEET);
    }
    // A run of digits could be any puzzle's board. A label that repeats its givens, and is no label of ours, tells.
    let label = read_codes(label).ok().filter(|label| label.size == board.size && !text.contains('/'))?;
    let is_foreign = label.cells.iter().any(|&code| usize::from(code) >= puzzle.label_codes(board.size));
    let fills_blanks = board.cells.contains(&0) && !label.cells.contains(&0);
    (is_foreign && fills_blanks).then_some("the solution is not in this puzzle's codes: is this another puzzle's file?")
}
