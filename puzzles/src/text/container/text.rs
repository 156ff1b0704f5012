//! Plain text: boards on a line each or in blocks of lines, among titles, comments and dividers.

use super::block::{Block, is_spacer};
use super::expected::Expected;
use super::lines::{Line, Lines, MAX_DOCUMENT_BYTES};
use super::whole::{self, Wholes, is_json_answer};
use crate::text::value::PROBE_ROWS;
use crate::text::value::headings::{heading_numbers, heading_value};
use crate::text::value::tokens::{DELIMITERS, Kind};
use crate::text::{Format, Row, excerpt};
use std::collections::VecDeque;

/// A longer number is what is left of a board, and not a count of them.
const LONGEST_COUNT: usize = 9;
/// The most titles or spacers that are held. Any titles before them are reported as they come.
const MOST_HELD: usize = 128;

#[derive(Default)]
pub(super) struct Text {
    /// No block is looked for, so a damaged line cannot take the lines below it for its further rows.
    is_list: bool,
    wholes: Wholes,
    /// Lines of text, which are titles if a board follows, and faults if not.
    titles: Vec<Line>,
    /// Those that stand directly above the next line, but for one that parts it from a board.
    spacers: Vec<Line>,
    follows_board: bool,
    has_begun: bool,
    ready: VecDeque<Row>,
}

impl Text {
    pub fn new(expected: &Expected, lines: &mut Lines) -> Text {
        let is_list = match expected.options.format {
            Format::Csv | Format::Line | Format::Url | Format::Tatham | Format::Jsonl => true,
            // An answer that cannot be read must keep its place, so one whole answer on a line shows a list of them.
            Format::Auto if expected.answer_sizes.is_some() => {
                (0..PROBE_ROWS).any(|skip| lines.peek(skip).is_some_and(|line| whole::is_whole_answer(expected, line)))
            }
            _ => false,
        };
        Text { is_list, ..Text::default() }
    }

    pub fn among_json(expected: &Expected) -> Text {
        let is_list = expected.answer_sizes.is_some() || expected.options.format == Format::Jsonl;
        Text { is_list, has_begun: true, ..Text::default() }
    }

    pub fn next(&mut self, expected: &Expected, lines: &mut Lines) -> Option<Row> {
        while self.ready.is_empty() && self.read(expected, lines).is_some() {}
        if self.ready.is_empty() {
            self.refuse_titles(expected);
        }
        (self.has_begun, self.follows_board) = (true, true);
        self.spacers.clear();
        self.ready.pop_front()
    }

    /// Reads whatever the next line begins. `None` at the end.
    fn read(&mut self, expected: &Expected, lines: &mut Lines) -> Option<()> {
        if let Some(row) = self.wholes.of_line(expected, lines, 0, self.is_list) {
            lines.next();
            self.push_listed(expected, row);
            return Some(());
        }
        let line = lines.peek(0)?.clone();
        let (text, kind) = (line.trimmed(), expected.symbols.kind(line.padded()));
        let is_content = matches!(kind, Kind::Cells | Kind::Prose);
        if let Some(row) = whole::take_file(lines) {
            self.push_listed(expected, row);
        } else if is_content && line.text.is_ok() && !self.is_list && self.begins_block(expected, &line, lines) {
            let mut row = Block::read(expected, std::mem::take(&mut self.spacers), lines);
            let name = self.titles.pop().map(|title| title.trimmed().trim_end_matches(DELIMITERS).into());
            row.fields.extend(name.map(|name| ("name".to_string(), name)));
            self.take_titles(&mut row);
            self.ready.push_back(row);
        } else {
            lines.next();
            if let Err(cause) = &line.text {
                self.push_listed(expected, Row::faulty(line.number, cause));
            } else if text.eq_ignore_ascii_case("[state]") {
                // The player's progress is not the puzzle.
                while lines.next_if(|line| !line.starts_with('[')).is_some() {}
            } else if !is_content || text.eq_ignore_ascii_case("[puzzle]") {
                self.pass(line, kind);
            } else if self.is_list
                && (expected.answer_sizes.is_some() || (kind == Kind::Cells && !self.is_count(&line)))
            {
                self.push_listed(expected, Row::new(line.number, text.into()));
            } else {
                self.pass(line.clone(), kind);
                if self.titles.len() == MOST_HELD {
                    self.refuse_titles(expected);
                }
                self.titles.push(line);
            }
        }
        Some(())
    }

    fn pass(&mut self, line: Line, kind: Kind) {
        let parts_boards = std::mem::take(&mut self.follows_board);
        if !is_spacer(kind) {
            self.spacers.clear();
        } else if !parts_boards && self.spacers.len() < MOST_HELD {
            self.spacers.push(line);
        }
    }

    fn is_count(&self, line: &Line) -> bool {
        let text = line.padded().trim_end().trim_start_matches(' ');
        !self.has_begun && text.len() <= LONGEST_COUNT && text.parse::<usize>().is_ok()
    }

    /// A number or a word is a title, unless rows follow that it heads or is one of.
    fn begins_block(&mut self, expected: &Expected, line: &Line, lines: &mut Lines) -> bool {
        let (symbols, text) = (expected.symbols, line.trimmed());
        let is_heading = heading_numbers(line.padded()).is_some() || heading_value(text, symbols).is_some();
        if !is_heading && !self.is_count(line) && symbols.kind(text) == Kind::Cells {
            return true;
        }
        let Some((skip, _)) = lines.next_content(1, symbols) else { return !is_heading && self.is_count(line) };
        let is_beside =
            (1..skip).all(|skip| lines.peek(skip).is_some_and(|line| is_spacer(symbols.kind(line.padded()))));
        let is_whole = self.wholes.of_line(expected, lines, skip, false).is_some();
        let next = lines.peek(skip).map_or("", Line::padded);
        let are_alike = symbols.split(next).len() == symbols.split(line.padded()).len();
        let is_above_heading = heading_value(next, symbols).is_some();
        let is_row = symbols.kind(next) == Kind::Cells || symbols.is_row(next) || is_above_heading;
        let is_block = is_heading || (are_alike && symbols.is_row(text) && !is_above_heading);
        is_beside && !is_whole && !whole::opens_file(next) && is_row && is_block
    }

    /// Adds a board of a list. Text among its boards may be a damaged one, so only the head may hold titles.
    fn push_listed(&mut self, expected: &Expected, mut row: Row) {
        if !self.has_begun {
            self.take_titles(&mut row);
        }
        self.refuse_titles(expected);
        self.ready.push_back(row);
    }

    fn take_titles(&mut self, row: &mut Row) {
        if let Some(last) = self.titles.last() {
            row.warnings.push(format!("what stands down to line {} was taken for a title or a header", last.number));
        }
        self.titles.clear();
    }

    fn refuse_titles(&mut self, expected: &Expected) {
        for line in self.titles.drain(..) {
            let (text, title) = (line.trimmed(), expected.puzzle.facts().title);
            self.ready.push_back(match expected.answer_sizes {
                Some(_) => Row::new(line.number, text.into()),
                None => {
                    Row::faulty(line.number, format!("{} is not a {title} board in any known format", excerpt(text)))
                }
            });
        }
    }
}

/// All the lines as one row, if any is prose.
pub(super) fn one_reply(expected: &Expected, lines: &mut Lines) -> Option<Row> {
    let (mut reply, mut has_prose) = (String::new(), false);
    for skip in 0.. {
        let Some(line) = lines.peek(skip) else { break };
        let text = line.text.as_ref().ok().filter(|_| reply.len() <= MAX_DOCUMENT_BYTES)?;
        has_prose |= !is_json_answer(text.trim()) && expected.symbols.kind(text) == Kind::Prose;
        reply.extend([text, "\n"]);
    }
    has_prose.then(|| Row::new(1, reply.into()))
}
