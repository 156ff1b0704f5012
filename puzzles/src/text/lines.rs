//! Numbered lines of bounded length, from UTF-8 or UTF-16 with any line ends.

use super::tokens::{Kind, Symbols};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};

/// The longest line, unless it is JSON or stands in a file of answers.
pub const MAX_LINE_BYTES: usize = 1 << 20;
/// The most lines that are looked past for the next one with content.
const MOST_PASSED_LINES: usize = 256;

#[derive(Clone, Debug)]
pub struct Line {
    pub number: usize,
    /// The text, trimmed of spaces but not of tabs, which may part fields. Or why it could not be read.
    pub text: Result<String, String>,
}

impl Line {
    /// The text, fully trimmed. That of an unreadable line is a mark that no format takes.
    pub(crate) fn trimmed(&self) -> &str {
        self.text.as_deref().map_or("\u{fffd}", str::trim)
    }

    /// The same, but with the tabs at its ends.
    pub(super) fn padded(&self) -> &str {
        self.text.as_deref().unwrap_or("\u{fffd}")
    }
}

pub struct Lines<'a> {
    input: Box<dyn BufRead + 'a>,
    ahead: VecDeque<Line>,
    number: usize,
    /// The rest of an overlong line is still to be passed over.
    skipping: bool,
    after_return: bool,
    ended: bool,
    /// A model's reply may be far longer than any board.
    pub(super) holds_replies: bool,
}

impl<'a> Lines<'a> {
    pub fn new(input: impl Read + 'a) -> Self {
        let decoded =
            DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(input);
        let input = Box::new(BufReader::new(decoded));
        Lines {
            input,
            ahead: VecDeque::new(),
            number: 0,
            skipping: false,
            after_return: false,
            ended: false,
            holds_replies: false,
        }
    }

    /// The line that comes after `skip` others, left in place.
    pub(super) fn peek(&mut self, skip: usize) -> Option<&Line> {
        while self.ahead.len() <= skip {
            let line = self.read()?;
            self.ahead.push_back(line);
        }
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
        self.ended = true;
    }

    pub(super) fn next_if(&mut self, test: impl FnOnce(&str) -> bool) -> Option<Line> {
        if test(self.peek(0)?.trimmed()) { self.next() } else { None }
    }

    fn read(&mut self) -> Option<Line> {
        if self.ended {
            return None;
        }
        let bytes = self.read_bytes().inspect_err(|_| self.ended = true).transpose()?;
        let text = match bytes {
            Err(error) => Err(error.to_string()),
            Ok(bytes) if bytes.len() > self.limit(&bytes) => {
                Err(format!("the line is past the limit of {} bytes", self.limit(&bytes)))
            }
            Ok(bytes) => {
                let padding =
                    |c: char| (c.is_whitespace() && c != '\t') || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}');
                Ok(str::from_utf8(&bytes).expect("it was decoded").trim_matches(padding).to_string())
            }
        };
        self.number += 1;
        Some(Line { number: self.number, text })
    }

    /// Programs write a whole file of JSON on one line.
    pub(super) fn limit(&self, line: &[u8]) -> usize {
        let is_json = line.starts_with(b"[") || line.starts_with(b"{");
        if is_json || self.holds_replies { MAX_DOCUMENT_BYTES } else { MAX_LINE_BYTES }
    }

    fn read_bytes(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        loop {
            let buffer = self.input.fill_buf()?;
            if buffer.is_empty() {
                self.ended = true;
                return Ok((!line.is_empty()).then_some(line));
            }
            let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r' | 0));
            let ender = end.map(|end| buffer[end]);
            if ender == Some(0) {
                return Err(io::Error::other(
                    "this is not text: save it as UTF-8, or as UTF-16 with a byte-order mark",
                ));
            }
            let length = end.unwrap_or(buffer.len());
            if !self.skipping {
                line.extend_from_slice(&buffer[..length]);
            }
            self.input.consume(length + usize::from(end.is_some()));
            let second_half = length == 0 && self.after_return && ender == Some(b'\n');
            self.after_return = ender == Some(b'\r');
            if ender.is_some() && !second_half && !std::mem::take(&mut self.skipping) {
                return Ok(Some(line));
            }
            if line.len() > self.limit(&line) {
                self.skipping = true;
                return Ok(Some(line));
            }
        }
    }
}

impl Iterator for Lines<'_> {
    type Item = Line;

    fn next(&mut self) -> Option<Line> {
        self.ahead.pop_front().or_else(|| self.read())
    }
}

/// The longest JSON value that spans lines, or that is a whole file on one line. It is held in memory.
pub(crate) const MAX_DOCUMENT_BYTES: usize = 64 << 20;
