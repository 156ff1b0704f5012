//! Numbered lines of bounded length, from UTF-8 or UTF-16 with any line ends.

use crate::text::value::tokens::{Kind, Symbols};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::cell::OnceCell;
use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};

/// The longest line, unless it is JSON or stands in a file of answers.
pub const MAX_LINE_BYTES: usize = 1 << 20;
/// The longest JSON value that spans lines, or that is a whole file on one line. It is held in memory.
pub const MAX_DOCUMENT_BYTES: usize = 64 << 20;
/// The most lines that are looked past for the next one with content.
const MOST_PASSED_LINES: usize = 256;

#[derive(Clone, Debug)]
pub struct Line {
    pub number: usize,
    /// The text with its spaces and tabs, which may place or part cells. Or why it could not be read.
    pub text: Result<String, String>,
    /// Its cells as a row of a block, once they have been counted.
    pub width: OnceCell<usize>,
}

impl Line {
    /// The text, fully trimmed. That of an unreadable line is a mark that no format takes.
    pub(crate) fn trimmed(&self) -> &str {
        self.text.as_deref().map_or("\u{fffd}", str::trim)
    }

    /// The same, but as it stands.
    pub(super) fn padded(&self) -> &str {
        self.text.as_deref().unwrap_or("\u{fffd}")
    }
}

pub struct Lines<'a> {
    input: Box<dyn BufRead + 'a>,
    ahead: VecDeque<Line>,
    number: usize,
    /// A model's reply may be far longer than any board.
    pub(super) holds_replies: bool,
}

impl<'a> Lines<'a> {
    pub fn new(input: impl Read + 'a) -> Self {
        let decoded =
            DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(input);
        Lines { input: Box::new(BufReader::new(decoded)), ahead: VecDeque::new(), number: 0, holds_replies: false }
    }

    /// The line that comes after `skip` others, left in place.
    pub(super) fn peek(&mut self, skip: usize) -> Option<&Line> {
        while self.ahead.len() <= skip && self.read() {}
        self.ahead.get(skip)
    }

    /// The place and the kind of the first line, after `skip` others, that holds cells or prose.
    pub(super) fn next_content(&mut self, skip: usize, symbols: Symbols) -> Option<(usize, Kind)> {
        let kind_at = |skip| Some((skip, symbols.kind(self.peek(skip)?.padded())));
        let mut kinds = (skip..skip + MOST_PASSED_LINES).map_while(kind_at);
        kinds.find(|(_, kind)| matches!(kind, Kind::Cells | Kind::Prose))
    }

    /// Leaves the rest of the input unread.
    pub(super) fn abandon(&mut self) {
        self.ahead.clear();
        self.input = Box::new(io::empty());
    }

    pub(super) fn next_if(&mut self, test: impl FnOnce(&str) -> bool) -> Option<Line> {
        if test(self.peek(0)?.trimmed()) { self.next() } else { None }
    }

    /// Reads down to the next line feed. Returns whether there was anything.
    fn read(&mut self) -> bool {
        let mut text = String::new();
        let fault = match self.input.by_ref().take(MAX_DOCUMENT_BYTES as u64).read_line(&mut text) {
            Ok(0) => return false,
            Err(error) => error.to_string(),
            Ok(_) if text.contains('\0') => {
                "this is not text: save it as UTF-8, or as UTF-16 with a byte-order mark".into()
            }
            Ok(MAX_DOCUMENT_BYTES) => format!("the line is past the limit of {} bytes", self.limit(&text)),
            Ok(_) => {
                text.trim_end_matches('\n')
                    .trim_end_matches('\r')
                    .split('\r')
                    .for_each(|line| self.push(self.checked(line)));
                return true;
            }
        };
        self.input = Box::new(io::empty());
        self.push(Err(fault));
        true
    }

    fn push(&mut self, text: Result<String, String>) {
        self.number += 1;
        self.ahead.push_back(Line { number: self.number, text, width: OnceCell::new() });
    }

    fn checked(&self, line: &str) -> Result<String, String> {
        let line = line.trim_matches(['\u{feff}', '\u{200b}', '\u{1a}']);
        // A spreadsheet's own first line names its delimiter.
        let names_delimiter =
            line.trim_start_matches('"').get(..4).is_some_and(|start| start.eq_ignore_ascii_case("sep="));
        match self.limit(line) {
            limit if line.len() > limit => Err(format!("the line is past the limit of {limit} bytes")),
            _ => Ok(if names_delimiter { String::new() } else { line.into() }),
        }
    }

    /// Programs write a whole file of JSON on one line.
    pub(super) fn limit(&self, line: &str) -> usize {
        let is_json = line.trim_start().starts_with(['[', '{']);
        if is_json || self.holds_replies { MAX_DOCUMENT_BYTES } else { MAX_LINE_BYTES }
    }
}

impl Iterator for Lines<'_> {
    type Item = Line;

    fn next(&mut self) -> Option<Line> {
        self.peek(0)?;
        self.ahead.pop_front()
    }
}
