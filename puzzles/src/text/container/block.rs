//! Where a board that is written a row to a line ends. `cells` then reads the lines.

use super::{Expected, json, listed};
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

/// The lines between two bands of rows.
struct Gap {
    lines: Vec<Line>,
    kinds: Vec<Kind>,
    /// The rows of the block's width that follow it without a break.
    next_band: Vec<String>,
}

impl Gap {
    fn is_all(&self, kind: Kind) -> bool {
        self.kinds.iter().all(|&other| other == kind)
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
        let first_band = block.rows.len();
        loop {
            let gap = block.gap(lines);
            if block.is_double_spaced(&gap) {
                return block.refuse_double_spacing(lines);
            }
            if gap.next_band.is_empty() || !block.goes_on(&gap, first_band, &above) {
                if block.is_split_square(&gap) && gap.is_all(Kind::Blank) {
                    block.warning =
                        Some("this and the next board make one square: remove the blank line if they are one");
                }
                break;
            }
            lines.nth(gap.lines.len() - 1);
            let own_rows = block.rows_in(&gap);
            own_rows.into_iter().for_each(|line| block.push(line));
            block.take_band(lines);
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

    fn gap(&self, lines: &mut Lines) -> Gap {
        let symbols = self.expected.symbols;
        let length = lines.next_content(0, symbols).map_or(0, |(skip, _)| skip);
        let between: Vec<Line> = (0..length).filter_map(|skip| lines.peek(skip).cloned()).collect();
        let kinds = between.iter().map(|line| symbols.kind(line.padded())).collect();
        let row_at = |skip| {
            let line = lines.peek(skip).filter(|line| symbols.kind(line.padded()) == Kind::Cells)?;
            (self.has_width(line) && !line.trimmed().contains([':', '/'])).then(|| line.padded().to_string())
        };
        let most = if length == 0 { 0 } else { self.expected.puzzle.facts().max_side + 1 };
        Gap { lines: between, kinds, next_band: (length..length + most).map_while(row_at).collect() }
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

    /// The lines of a gap that would be rows of empty cells, if the board went on beyond it.
    fn rows_in(&self, gap: &Gap) -> Vec<Line> {
        let is_row = |&(line, kind): &(&Line, &Kind)| match kind {
            Kind::EmptyRow => self.has_empty_cells(&gap.next_band),
            Kind::Divider | Kind::Frame => {
                self.expected.symbols.dashes_are_cells(line.padded(), &self.texts(&gap.next_band))
            }
            _ => false,
        };
        gap.lines.iter().zip(&gap.kinds).filter(is_row).map(|(line, _)| line.clone()).collect()
    }

    fn is_whole(&self) -> bool {
        match self.height {
            Some(height) => self.rows.len() >= height,
            None => self.rows.len() == self.width && self.width >= NARROWEST_SQUARE,
        }
    }

    /// Whether the band beyond a gap belongs to this board.
    fn goes_on(&self, gap: &Gap, first_band: usize, above: &Above) -> bool {
        let (own_rows, next) = (self.rows_in(gap).len(), gap.next_band.len());
        let (count, may_be_rows) = (self.rows.len(), own_rows > 0);
        let is_blank = gap.kinds.contains(&Kind::Blank);
        match self.height {
            Some(height) if may_be_rows => count + own_rows < height,
            // Blank lines part only equal bands, or a board that lacks a row would take one from the next.
            Some(height) if is_blank => count < height && height % first_band == 0 && count % first_band == 0,
            Some(height) => count < height,
            None if own_rows == gap.lines.len() => !self.is_whole() || next != self.width,
            None if gap.kinds == [Kind::Frame] => true,
            None if gap.is_all(Kind::EmptyRow) => self.is_split_square(gap),
            None if gap.is_all(Kind::Comment) => {
                // A comment is the next board's title, unless the rows around it make no boards apart.
                let are_twins = count == next;
                let are_halves = count + next == self.width && !(above.has_comment && are_twins);
                are_halves || !(above.has_comment || are_twins || count == self.width)
            }
            None => false,
        }
    }

    /// Whether the rows on both sides of a gap are unlike as boards, and together make a square.
    fn is_split_square(&self, gap: &Gap) -> bool {
        let (count, next) = (self.rows.len(), gap.next_band.len());
        self.height.is_none() && next > 0 && count != next && count + next == self.width
    }

    fn is_double_spaced(&self, gap: &Gap) -> bool {
        let is_unknown = self.height.is_none() && self.expected.options.format == Format::Auto;
        is_unknown && self.rows.len() == 1 && gap.next_band.len() == 1 && gap.is_all(Kind::Blank)
    }

    fn refuse_double_spacing(self, lines: &mut Lines) -> Row {
        while let gap = self.gap(lines)
            && self.is_double_spaced(&gap)
        {
            lines.nth(gap.kinds.len());
        }
        let cause = "single rows with blank lines between them may be one board or many: remove the blank lines, or \
                     use --format grid or --format line";
        Row::faulty(self.rows[0].number, cause)
    }

    /// Whether a line of dashes beside the board is a row. A board that is whole without it has none.
    fn needs_dashes(&self, line: &str) -> bool {
        !self.is_whole() && self.expected.symbols.dashes_are_cells(line, &self.texts(&[]))
    }

    fn add_dashes_above(&mut self, above: &mut Above) {
        while let Some(line) = above.dashes.pop_if(|line| self.needs_dashes(line.padded())) {
            self.rows.insert(0, line);
        }
    }

    fn add_dashes_below(&mut self, lines: &mut Lines) {
        while let Some(line) = lines.next_if(|line| self.needs_dashes(line)) {
            self.push(line);
        }
    }

    /// Adds those of a spreadsheet's empty rows above and below that the board needs to be whole.
    fn add_empty_rows(&mut self, above: Vec<Line>, follows_board: bool, lines: &mut Lines) -> Result<(), &'static str> {
        let symbols = self.expected.symbols;
        let is_empty =
            |skip: &usize| lines.peek(*skip).is_some_and(|line| symbols.kind(line.padded()) == Kind::EmptyRow);
        let below = (0..self.expected.puzzle.facts().max_side).take_while(is_empty).count();
        let missing = self.height.unwrap_or(self.width).saturating_sub(self.rows.len());
        let is_whole = self.rows.len() == self.height.unwrap_or(self.width);
        if above.len() + below == 0 || is_whole || !self.has_empty_cells(&[]) {
            return Ok(());
        }
        // One empty row parts two boards.
        let precedes_board = lines.peek(below).is_some_and(|line| symbols.kind(line.padded()) == Kind::Cells);
        let spare_above = above.len().saturating_sub(usize::from(follows_board));
        let spare_below = below.saturating_sub(usize::from(precedes_board));
        let (top, bottom) = match (spare_above, spare_below) {
            (top, bottom) if top + bottom == missing => (top, bottom),
            (0, bottom) if bottom > missing && missing > 0 => (0, missing),
            (top, 0) if top > missing && missing > 0 => (missing, 0),
            (top, bottom) if top + bottom > missing && missing > 0 => {
                return Err("it is unclear which of the empty rows around this board are its own: write blanks as '.'");
            }
            (top, bottom) => {
                let doubt = "the empty rows around this board were read as its own: remove them if they are not";
                self.warning = (top + bottom > 0).then_some(doubt);
                (top, bottom)
            }
        };
        self.rows.splice(..0, above.into_iter().rev().take(top).rev());
        self.rows.extend(lines.take(bottom));
        Ok(())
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
    json::starts(line.trimmed()) || (!only_blocks && listed::split(expected, line).is_some())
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
