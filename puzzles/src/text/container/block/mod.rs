//! Where a board that is written a row to a line ends. `cells` then reads the lines.
//!
//! A *band* is a run of rows with nothing between them, and a block is one band or several.

mod edges;
mod gap;

use super::expected::Expected;
use super::{json_value, listed};
use crate::Size;
use crate::text::tokens::{self, Kind, heading_numbers};
use crate::text::value::flattened_hint;
use crate::text::{Format, Line, Lines, Row};

/// Besides its rows, a block has at most this many lines of sizes and headers.
const MOST_HEADING_LINES: usize = 4;
/// More digits than this are a row of cells.
const LONGEST_HEADING_NUMBER: usize = 2;
/// A narrower board is not taken to be whole just because it is square.
const NARROWEST_SQUARE: usize = 4;
/// No row within the limits is longer, even in NumPy's 25 characters for a cell.
const LONGEST_ROW: usize = 4096;

/// What stood directly above a block.
#[derive(Default)]
pub(super) struct Above {
    /// A spreadsheet's empty rows, which may be the board's first.
    pub empty_rows: Vec<Line>,
    /// Lines of dashes, which may be too.
    pub dashes: Vec<Line>,
    pub has_comment: bool,
    /// Nothing but those lines parts the block from another board.
    pub follows_board: bool,
}

impl Above {
    pub fn pass(&mut self, line: Line, kind: Kind) {
        const MOST_KEPT: usize = 128;
        match kind {
            Kind::EmptyRow if self.empty_rows.len() < MOST_KEPT => self.empty_rows.push(line),
            Kind::Divider | Kind::Frame if self.dashes.len() < MOST_KEPT => self.dashes.push(line),
            Kind::EmptyRow | Kind::Divider | Kind::Frame => {}
            _ => *self = Above { has_comment: self.has_comment || kind == Kind::Comment, ..Above::default() },
        }
    }
}

pub(super) struct Block<'a> {
    expected: &'a Expected,
    headings: Vec<Line>,
    rows: Vec<Line>,
    /// Rows past the most that a board can have, which are only counted.
    dropped: usize,
    /// The cells in a row.
    width: usize,
    /// The rows that it must have, where a size line or the puzzle says so.
    height: Option<usize>,
    warning: Option<&'static str>,
}

impl<'a> Block<'a> {
    pub fn read(expected: &'a Expected, first: Line, mut above: Above, lines: &mut Lines) -> Row {
        let mut block = Block::begin(expected, first, &mut above, lines);
        block.take_band(lines);
        block.add_dashes_above(&mut above);
        if let Err(refusal) = block.take_further_bands(&above, lines) {
            return *refusal;
        }
        block.add_dashes_above(&mut above);
        block.add_dashes_below(lines);
        match block.add_empty_rows(above.empty_rows, above.follows_board, lines) {
            Ok(()) => block.into_row(),
            Err(cause) => Row::faulty(block.rows[0].number, cause),
        }
    }

    /// Takes any lines that give the size, and the first row.
    fn begin(expected: &'a Expected, mut first: Line, above: &mut Above, lines: &mut Lines) -> Block<'a> {
        let symbols = expected.symbols;
        let width_of = |line: &Line| symbols.split(line.padded()).len();
        let heading_lines = lines_to_first_row(expected, &first, lines);
        let (mut headings, mut stated) = (Vec::new(), Vec::new());
        for line in lines.by_ref().take(heading_lines) {
            match symbols.kind(line.padded()) {
                Kind::Cells => {
                    stated = heading_numbers(first.padded()).unwrap_or_default();
                    headings.push(std::mem::replace(&mut first, line));
                }
                kind => above.pass(line, kind),
            }
        }
        if let Some(heading) = headings.last() {
            above.empty_rows.retain(|line| line.number > heading.number);
            above.dashes.retain(|line| line.number > heading.number);
            above.follows_board = false;
        }
        let width = width_of(&first);
        let is_side = |side: &usize| expected.puzzle.check_size(Size::square(*side)).is_ok();
        let height = match stated[..] {
            [rows, cols] => Some(if cols == width { rows } else { cols }),
            [side] if side == width => Some(side),
            // A delimiter at the end of each row, or an index, adds one to the width.
            _ if expected.symbols.has_boxes => {
                [width, width.saturating_sub(1)].into_iter().find(is_side).or(Some(width))
            }
            _ => None,
        };
        Block { expected, headings, rows: vec![first], dropped: 0, width, height, warning: None }
    }

    fn push(&mut self, line: Line) {
        let is_full = self.rows.len() >= self.expected.puzzle.facts().max_side + MOST_HEADING_LINES;
        if is_full || self.rows[0].padded().len() > LONGEST_ROW {
            self.dropped += 1;
        } else {
            self.rows.push(line);
        }
    }

    fn has_width(&self, line: &Line) -> bool {
        self.expected.symbols.split(line.padded()).len() == self.width
    }

    /// Takes rows down to the next line that is none. A row of another width is taken too, so that it is reported.
    fn take_band(&mut self, lines: &mut Lines) {
        while let Some(line) = lines.peek(0) {
            let is_whole = self.rows.len() >= self.height.unwrap_or(self.width);
            let heads_next = is_whole && may_be_heading(line.padded()) && !self.has_width(line);
            let is_other_form = line.trimmed().contains([':', '/']) || !self.has_width(line);
            let is_row = self.expected.symbols.kind(line.padded()) == Kind::Cells;
            if !is_row || (is_other_form && ends_block(self.expected, line)) {
                break;
            }
            // Other signs than dashes divide boards too, though they may be cells in a row of the right width.
            let is_one_sign =
                |sign: char| line.trimmed().len() > 2 && line.trimmed().chars().all(|other| other == sign);
            if is_whole && !self.has_width(line) && ['*', '_', '#'].into_iter().any(is_one_sign) {
                lines.next();
                break;
            }
            if heads_next && matches!(lines.next_content(1, self.expected.symbols), Some((_, Kind::Cells))) {
                break;
            }
            lines.next().into_iter().for_each(|line| self.push(line));
        }
    }

    /// The rows so far, and those beyond the gap.
    fn texts<'b>(&'b self, beyond: &'b [String]) -> Vec<&'b str> {
        self.rows.iter().map(Line::padded).chain(beyond.iter().map(String::as_str)).collect()
    }

    /// Whether the sheet writes empty cells as nothing, so that an empty row may be one of the board's.
    fn has_empty_cells(&self, beyond: &[String]) -> bool {
        let rows: Vec<Vec<&str>> = self.texts(beyond).into_iter().map(tokens::words).collect();
        let rows = rows.iter().filter(|row| row.iter().any(|cell| !cell.is_empty()));
        let is_used = |col: usize| rows.clone().any(|row| row.get(col).is_some_and(|cell| !cell.is_empty()));
        let has_gap = |row: &Vec<&str>| (0..row.len()).any(|col| row[col].is_empty() && is_used(col));
        let has_boxes = self.expected.symbols.has_boxes;
        rows.clone().any(|row| has_gap(row) || (has_boxes && row.len() > 1))
    }

    fn is_whole(&self) -> bool {
        match self.height {
            Some(height) => self.rows.len() >= height,
            None => self.rows.len() == self.width && self.width >= NARROWEST_SQUARE,
        }
    }

    fn into_row(self) -> Row {
        let puzzle = self.expected.puzzle;
        let mut lines = [self.headings, self.rows].concat();
        lines.sort_by_key(|line| line.number);
        let start = lines[0].number;
        if self.dropped > 0 {
            let size = Size { rows: lines.len() + self.dropped, cols: self.width };
            let cause = puzzle.check_size(size).err().unwrap_or("a row is too long".into());
            return Row::faulty(
                start,
                [cause].into_iter().chain(flattened_hint(puzzle, size)).collect::<Vec<_>>().join(". "),
            );
        }
        // The lines keep their distances, so that a fault is placed on its own line.
        let (mut text, mut number) = (String::new(), start);
        for line in lines {
            match line.text {
                Ok(row) => text.extend(["\n".repeat(line.number - number), row]),
                Err(cause) => return Row::faulty(line.number, cause),
            }
            number = line.number;
        }
        let warnings = self.warning.map(String::from).into_iter().collect();
        Row { block: Some(self.expected.options.format), warnings, ..Row::new(start, text.into()) }
    }
}

/// Whether a line begins a record of another form.
fn ends_block(expected: &Expected, line: &Line) -> bool {
    let only_blocks = matches!(expected.options.format, Format::Grid | Format::SizedGrid);
    json_value::starts(line.trimmed()) || (!only_blocks && listed::split(expected, line).is_some())
}

/// The lines after `first` down to the board's first row, if `first` is a heading: a line of a number or two, above
/// any more such and then a line of another width.
fn lines_to_first_row(expected: &Expected, first: &Line, lines: &mut Lines) -> usize {
    let symbols = expected.symbols;
    let width_of = |line: &Line| symbols.split(line.padded()).len();
    let (mut last, mut skip, mut found) = (first.clone(), 0, 0);
    for _ in 0..MOST_HEADING_LINES {
        if expected.options.format == Format::Grid || !may_be_heading(last.padded()) {
            break;
        }
        let Some((at, Kind::Cells)) = lines.next_content(skip, symbols) else { break };
        let Some(next) = lines.peek(at).filter(|next| !next.trimmed().contains([':', '/', '{', '['])) else { break };
        let is_like_last = width_of(next) == width_of(&last);
        // Rows of a number or two that end in a blank line are a narrow board, and no headings.
        if skip > found && at > skip {
            break;
        }
        if !is_like_last {
            found = at + 1;
        }
        (last, skip) = (next.clone(), at + 1);
    }
    found
}

fn may_be_heading(line: &str) -> bool {
    let is_run_of_cells = line.len() > LONGEST_HEADING_NUMBER && line.bytes().all(|byte| byte.is_ascii_digit());
    !is_run_of_cells && heading_numbers(line).is_some()
}
