//! Plain text: boards on a line each or in blocks of lines, among titles, comments and dividers.

use super::block::{Above, Block};
use super::expected::Expected;
use super::{json_value, listed};
use crate::text::tokens::{DELIMITERS, Kind, heading_numbers};
use crate::text::value::PROBE_ROWS;
use crate::text::{Format, Line, Lines, MAX_DOCUMENT_BYTES, Row, excerpt, game_id, url};
use serde_json::Value;
use std::collections::VecDeque;

/// The most lines of a save file or a pzprv3 file that are kept.
const MOST_GATHERED_LINES: usize = 300;
/// A longer number is what is left of a board, and not a count of them.
const LONGEST_COUNT: usize = 9;
/// The most lines of a title. Any before them are reported as they come.
const MOST_TITLE_LINES: usize = 100;

pub(super) struct Text {
    /// No block is looked for, so a damaged line cannot take the lines below it for its further rows.
    one_on_each_line: bool,
    /// The number of cells in the lines that were found to be flattened boards.
    flat_width: Option<usize>,
    /// Lines of text, which are titles if a board follows, and faults if not.
    titles: VecDeque<Line>,
    ready: VecDeque<Row>,
    is_at_head: bool,
}

impl Text {
    fn with_layout(one_on_each_line: bool) -> Text {
        Text { one_on_each_line, flat_width: None, titles: VecDeque::new(), ready: VecDeque::new(), is_at_head: true }
    }

    pub fn new(expected: &Expected, lines: &mut Lines) -> Text {
        let is_list = match expected.options.format {
            Format::Csv | Format::Line | Format::Url | Format::Tatham | Format::Jsonl => true,
            // An answer that cannot be read must keep its place, so one whole answer on a line shows a list of them.
            Format::Auto if expected.answer_sizes.is_some() => {
                let head: Vec<Line> = (0..PROBE_ROWS).map_while(|skip| lines.peek(skip).cloned()).collect();
                head.iter().any(|line| is_whole_answer(expected, line))
            }
            _ => false,
        };
        Text::with_layout(is_list)
    }

    pub fn among_json(expected: &Expected) -> Text {
        let one_on_each_line = expected.answer_sizes.is_some() || expected.options.format == Format::Jsonl;
        Text { is_at_head: false, ..Text::with_layout(one_on_each_line) }
    }

    pub fn next(&mut self, expected: &Expected, lines: &mut Lines) -> Option<Row> {
        let mut above = Above { follows_board: !self.is_at_head, ..Above::default() };
        while self.ready.is_empty() {
            let Some(line) = lines.next() else {
                self.refuse_titles(expected);
                break;
            };
            self.read(expected, line, &mut above, lines);
        }
        self.is_at_head = false;
        self.ready.pop_front()
    }

    /// Reads whatever begins at `line`. `above` gathers the lines that are passed over on the way to a block.
    fn read(&mut self, expected: &Expected, line: Line, above: &mut Above, lines: &mut Lines) {
        if let Err(cause) = &line.text {
            return self.push_listed(expected, Row::faulty(line.number, cause));
        }
        let (text, kind) = (line.trimmed(), expected.symbols.kind(line.padded()));
        let is_named = |name: &str| text.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
        if is_named("[state]") {
            // The player's progress is not the puzzle.
            while lines.next_if(|line| !line.starts_with('[')).is_some() {}
        } else if is_named("[puzzle]") || is_named("sep=") {
        } else if let Some(row) = self.whole_row(expected, &line, kind, lines) {
            self.push_listed(expected, row);
        } else if !matches!(kind, Kind::Cells | Kind::Prose) {
            above.pass(line, kind);
        } else if self.one_on_each_line && expected.answer_sizes.is_some() {
            self.ready.push_back(Row::new(line.number, text.into()));
        } else if kind == Kind::Prose || self.is_count(expected, text, lines) {
            *above = Above::default();
            if self.titles.len() == MOST_TITLE_LINES {
                self.refuse_titles(expected);
            }
            self.titles.push_back(line);
        } else if self.one_on_each_line {
            self.push_listed(expected, Row::new(line.number, text.into()));
        } else {
            let mut row = Block::read(expected, line, std::mem::take(above), lines);
            if let Some(title) = self.titles.pop_back() {
                row.fields.insert("name".into(), title.trimmed().trim_end_matches(DELIMITERS).into());
            }
            self.take_titles(&mut row);
            self.ready.push_back(row);
        }
    }

    /// The row, if the line is one by itself or opens a file of another program.
    fn whole_row(&mut self, expected: &Expected, line: &Line, kind: Kind, lines: &mut Lines) -> Option<Row> {
        let text = line.trimmed();
        let only_blocks = matches!(expected.options.format, Format::Grid | Format::SizedGrid);
        if only_blocks || !matches!(kind, Kind::Cells | Kind::Prose) {
            return None;
        }
        let is_json_answer = expected.answer_sizes.is_some() && (text == "null" || is_json_string(text));
        if json_value::starts(text) || is_json_answer || expected.options.format == Format::Jsonl {
            return Some(json_value::read_line(line));
        }
        if text.starts_with(game_id::SAVE_FILE) {
            return Some(gather(line, lines, |next| {
                game_id::is_save_line(next) && !next.starts_with(game_id::SAVE_FILE)
            }));
        }
        if text.starts_with(url::PZPR_FILE) {
            return Some(gather(line, lines, |next| !next.starts_with(url::PZPR_FILE)));
        }
        if self.flat_width == Some(text.len()) && text.bytes().all(|byte| byte == b'.' || byte.is_ascii_digit()) {
            return Some(Row::new(line.number, text.into()));
        }
        let width = expected.symbols.split(line.padded()).len();
        let is_only_cells = kind == Kind::Cells && !text.contains(['/', ':']);
        if is_only_cells {
            let is_known = self.flat_width == Some(width);
            if is_known || expected.are_flattened(width, || rows_of_width(expected, line, width, lines)) {
                self.flat_width = Some(width);
                return Some(Row::new(line.number, line.padded().into()));
            }
            if expected.is_whole(width) && !self.one_on_each_line {
                // As many cells as a small board has, in a row of a large one.
                return None;
            }
        }
        listed::split(expected, line)
    }

    /// Whether this is a number at the head of the file, above something else than a block's rows.
    fn is_count(&self, expected: &Expected, text: &str, lines: &mut Lines) -> bool {
        let is_number = text.len() <= LONGEST_COUNT && heading_numbers(text).is_some_and(|numbers| numbers.len() == 1);
        if !self.is_at_head || !is_number {
            return false;
        }
        let Some((skip, kind)) = lines.next_content(0, expected.symbols) else { return false };
        let Some(next) = lines.peek(skip).cloned() else { return false };
        let mut probe = Text::with_layout(self.one_on_each_line);
        let is_other_file =
            next.trimmed().starts_with(game_id::SAVE_FILE) || next.trimmed().starts_with(url::PZPR_FILE);
        kind == Kind::Prose || is_other_file || probe.whole_row(expected, &next, kind, lines).is_some()
    }

    /// Adds a board of a list. Text among its boards may be a damaged one, so only the head may hold titles.
    fn push_listed(&mut self, expected: &Expected, mut row: Row) {
        if self.is_at_head {
            self.take_titles(&mut row);
        }
        self.refuse_titles(expected);
        self.ready.push_back(row);
    }

    fn take_titles(&mut self, row: &mut Row) {
        match (self.titles.front(), self.titles.back()) {
            (Some(first), Some(last)) if first.number < last.number => {
                row.warnings.push(format!("lines {} to {} were taken for a title", first.number, last.number));
            }
            (Some(only), _) => row.warnings.push(format!("line {} was taken for a title or a header", only.number)),
            _ => {}
        }
        self.titles.clear();
    }

    fn refuse_titles(&mut self, expected: &Expected) {
        for line in self.titles.drain(..) {
            let cause = format!(
                "{} is not a {} board in any known format",
                excerpt(line.trimmed()),
                expected.puzzle.facts().title
            );
            let is_answer = expected.answer_sizes.is_some();
            self.ready.push_back(if is_answer {
                Row::new(line.number, line.trimmed().into())
            } else {
                Row::faulty(line.number, cause)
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
        has_prose |= text != "null" && !is_json_string(text) && expected.symbols.kind(text) == Kind::Prose;
        reply.extend([text, "\n"]);
    }
    has_prose.then(|| Row::new(1, reply.into()))
}

fn is_json_string(text: &str) -> bool {
    text.starts_with('"') && json_value::parse_json(text).is_ok()
}

fn is_whole_answer(expected: &Expected, line: &Line) -> bool {
    let (text, width) = (line.trimmed(), expected.symbols.split(line.padded()).len());
    let is_flat = expected.are_flattened(width, Vec::new);
    let is_listed = !expected.is_whole(width) && listed::split(expected, line).is_some();
    let is_row = expected.answer_sizes.iter().flatten().any(|size| size.cols == width);
    let is_json = text == "null" || (is_json_string(text) && !is_row);
    expected.symbols.kind(text) != Kind::Comment && (is_flat || is_listed || is_json)
}

/// `first`, and the next few lines of as many cells.
fn rows_of_width(expected: &Expected, first: &Line, width: usize, lines: &mut Lines) -> Vec<Value> {
    let mut rows = vec![Value::from(first.padded())];
    let mut skip = 0;
    while rows.len() < PROBE_ROWS
        && let Some((next, Kind::Cells)) = lines.next_content(skip, expected.symbols)
        && let Some(line) = lines.peek(next).filter(|line| expected.symbols.split(line.padded()).len() == width)
    {
        // `first` itself may still be ahead, where a count above it is being judged.
        if line.number != first.number {
            rows.push(line.padded().into());
        }
        skip = next + 1;
    }
    rows
}

/// `first` and the lines after it that pass `belongs`, as one text.
pub(super) fn gather(first: &Line, lines: &mut Lines, belongs: impl Fn(&str) -> bool) -> Row {
    let mut texts = vec![first.trimmed().to_string()];
    while let Some(line) = lines.next_if(&belongs) {
        if texts.len() < MOST_GATHERED_LINES {
            texts.push(line.trimmed().to_string());
        }
    }
    Row::new(first.number, texts.join("\n").into())
}
