//! The reader's first layer. The head of a file decides its container, once, and the container cuts it into rows.

mod block;
mod expected;
mod json;
mod json_value;
mod lines;
mod listed;
mod non;
mod paper;
mod python_json;
mod table;
mod text;
mod whole;

use super::value::tokens::{Kind, Symbols};
use super::{Format, ReadOptions, Row};
use crate::{Puzzle, Size};
use expected::Expected;
use json::Json;
pub use json_value::parse_json;
use lines::Lines;
pub use lines::MAX_LINE_BYTES;
use std::io::Read;
use table::Table;
use text::Text;

/// The most lines of titles and comments above what decides a container.
const HEAD_LINES: usize = 256;

enum Container {
    Json(Json),
    Table(Box<Table>),
    Paper,
    /// Boards on a line each, or in blocks of lines.
    Text(Text),
    Non,
    /// The whole file is one row, such as the refusal of its format.
    One(Option<Row>),
}

/// The rows of a file of boards or answers.
pub struct Rows<'a> {
    expected: Expected,
    lines: Lines<'a>,
    /// Decided when the first row is asked for.
    container: Option<Container>,
}

impl<'a> Rows<'a> {
    pub fn of_boards(puzzle: &'static dyn Puzzle, input: impl Read + 'a, options: &ReadOptions) -> Self {
        let symbols = Symbols::of_boards(puzzle);
        let expected = Expected { puzzle, symbols, options: options.clone(), answer_sizes: None };
        Rows { expected, lines: Lines::new(input), container: None }
    }

    /// `sizes` are those of the boards that were answered.
    pub fn of_answers(
        puzzle: &'static dyn Puzzle,
        input: impl Read + 'a,
        options: &ReadOptions,
        sizes: &[Size],
    ) -> Self {
        let symbols = Symbols::of_answers(puzzle);
        let answer_sizes = Some(sizes.iter().flat_map(|&size| [size, puzzle.area(size)]).collect());
        let expected = Expected { puzzle, symbols, options: options.clone(), answer_sizes };
        let mut lines = Lines::new(input);
        lines.holds_replies = true;
        Rows { expected, lines, container: None }
    }

    /// The same rows, unless the file is plain text with words in it: all of that is then one reply.
    pub fn for_one_board(mut self) -> Self {
        let Rows { expected, lines, container } = &mut self;
        *container = Some(match Container::decide(expected, lines) {
            Container::Text(text) => text::one_reply(expected, lines).map_or(Container::Text(text), Container::one),
            other => other,
        });
        self
    }
}

impl Container {
    fn one(row: Row) -> Container {
        Container::One(Some(row))
    }

    /// Looks no further than the first line that is not a title or a comment, unless that line leaves a doubt.
    fn decide(expected: &Expected, lines: &mut Lines) -> Container {
        let format = expected.options.format;
        match format {
            Format::Paper => return Container::Paper,
            Format::Jsonl => return Container::Json(Json::new(expected, lines, 0)),
            Format::Auto | Format::Csv => {}
            _ => return Container::Text(Text::new(expected, lines)),
        }
        for skip in 0..HEAD_LINES {
            let Some(line) = lines.peek(skip).cloned() else { break };
            let (text, kind) = (line.trimmed(), expected.symbols.kind(line.padded()));
            if !matches!(kind, Kind::Cells | Kind::Prose) {
                continue;
            }
            if format == Format::Auto && json_value::starts(text) {
                return Container::Json(Json::new(expected, lines, skip));
            }
            if text.starts_with("<?xml") || text.to_lowercase().starts_with("<!doctype") {
                let cause = "this is XML or HTML, which is not read: save the boards as text, CSV or JSON";
                return Container::one(Row::faulty(line.number, cause));
            }
            if non::starts(expected, text) {
                return Container::Non;
            }
            if let Some(table) = Table::with_header(expected, lines, skip) {
                return Container::Table(Box::new(table));
            }
            if format == Format::Auto && expected.answer_sizes.is_none() && paper::starts(expected, lines, skip) {
                return Container::Paper;
            }
            if kind == Kind::Cells || listed::split(expected, &line).is_some() {
                break;
            }
        }
        Container::Text(Text::new(expected, lines))
    }
}

impl Iterator for Rows<'_> {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        let Rows { expected, lines, container } = self;
        match container.get_or_insert_with(|| Container::decide(expected, lines)) {
            Container::Json(json) => json.next(expected, lines),
            Container::Table(table) => table.next(expected, lines),
            Container::Paper => paper::next(expected, lines),
            Container::Text(text) => text.next(expected, lines),
            Container::Non => non::next(lines),
            Container::One(row) => row.take(),
        }
    }
}
