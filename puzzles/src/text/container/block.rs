//! Where a board that is written a row to a line begins and ends.
//!
//! A *band* is a run of rows with nothing between them, and a block is one band or several. A *spacer* is a line of
//! dashes or a spreadsheet's empty row, which may part two boards or be a row of blanks.

use super::expected::Expected;
use super::lines::{Line, Lines};
use super::{json_value, listed};
use crate::Size;
use crate::stated::{Edges, Margin};
use crate::text::value::headings::{Headings, MOST_HEADINGS, heading_numbers, heading_value};
use crate::text::value::tokens::Kind;
use crate::text::value::{have_spaces_for_blanks, signs};
use crate::text::{Format, Row};

/// No board has more, with its margin, its signs and its headings.
const MOST_LINES: usize = 160;

pub(super) fn is_spacer(kind: Kind) -> bool {
    matches!(kind, Kind::EmptyRow | Kind::Divider | Kind::Frame)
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
}

impl<'a> Block<'a> {
    /// Reads the block that the next line begins. `above` are the spacers above it that part it from no other board.
    pub fn read(expected: &'a Expected, mut above: Vec<Line>, lines: &mut Lines) -> Row {
        let mut block = Block::begin(expected, &mut above, lines);
        let mut band = block.take_band(lines);
        while let Some(gap) = block.gap_within(band, above.len(), lines) {
            let own: Vec<Line> = lines.take(gap).collect();
            let own: Vec<Line> = own.into_iter().filter(|line| block.is_row_of_blanks(line, lines)).collect();
            own.into_iter().for_each(|line| block.push(line));
            band = block.take_band(lines);
        }
        match block.add_outer_rows(above, lines) {
            Ok(()) => block.into_row(),
            Err(cause) => Row::faulty(block.rows[0].number, cause),
        }
    }

    /// Takes any headings, and the first row.
    fn begin(expected: &'a Expected, above: &mut Vec<Line>, lines: &mut Lines) -> Block<'a> {
        let (symbols, kind) = (expected.symbols, |line: &Line| expected.symbols.kind(line.padded()));
        let ahead = (0..2 * MOST_HEADINGS).map_while(|skip| lines.peek(skip).cloned());
        let ahead = ahead
            .take_while(|line| kind(line) != Kind::Blank)
            .filter(|line| matches!(kind(line), Kind::Cells | Kind::Prose));
        let head: Vec<Line> = ahead.collect();
        let stated = Headings::of(&head.iter().map(Line::padded).collect::<Vec<_>>(), symbols, expected.options.format);
        let (headings, first) =
            (head[..stated.lines.min(head.len() - 1)].to_vec(), head[stated.lines.min(head.len() - 1)].clone());
        let passed: Vec<Line> = lines.by_ref().take_while(|line| line.number < first.number).collect();
        if let Some(heading) = headings.last() {
            *above = passed.into_iter().filter(|line| line.number > heading.number).collect();
        }

        let mut block = Block { expected, headings, rows: Vec::new(), dropped: 0, width: 0, height: None };
        block.width = block.width_of(&first);
        let fits = |rows: usize, cols: usize| expected.puzzle.check_size(Size { rows, cols }).is_ok();
        // A delimiter at the end of each row, or an index, adds one to the width.
        let side = [block.width, block.width.saturating_sub(1)].into_iter().find(|&side| fits(side, side));
        block.height = match stated.size {
            _ if symbols.layout.margin != Margin::None => None,
            Some([rows, cols]) => Some(if rows == block.width { cols } else { rows }),
            None => side.filter(|&side| !fits(side + 2, side) && !fits(side.saturating_sub(2), side)),
        };
        block.rows.push(first);
        block
    }

    fn push(&mut self, line: Line) {
        if self.rows.len() < MOST_LINES { self.rows.push(line) } else { self.dropped += 1 }
    }

    /// Without any signs. A line of those alone has none.
    fn width_of(&self, line: &Line) -> usize {
        let symbols = self.expected.symbols;
        *line.width.get_or_init(|| match symbols.split(line.padded()) {
            tokens if symbols.layout.edges == Edges::Signs => signs::cells_among(&tokens),
            tokens => tokens.len(),
        })
    }

    fn count(&self) -> usize {
        self.rows
            .iter()
            .filter(|line| self.expected.symbols.layout.edges != Edges::Signs || self.width_of(line) > 0)
            .count()
    }

    /// Whether this line goes on with a band. A row of another width does, so that it is reported.
    fn is_row(&self, line: &Line) -> bool {
        let (symbols, text) = (self.expected.symbols, line.trimmed());
        let has_width = || self.width_of(line) == self.width;
        let only_blocks = matches!(self.expected.options.format, Format::Grid | Format::SizedGrid);
        let is_whole = || json_value::starts(text) || (!only_blocks && listed::split(self.expected, line).is_some());
        match symbols.kind(line.padded()) {
            Kind::Cells => (!text.contains([':', '/']) && has_width()) || !is_whole(),
            Kind::Prose => {
                has_width() && symbols.is_row(text) && heading_value(text, symbols).is_none() && !text.contains('/')
            }
            _ => false,
        }
    }

    /// Takes rows down to the next line that is none, or that heads another board. Returns how many the band has.
    fn take_band(&mut self, lines: &mut Lines) -> usize {
        let before = self.rows.len() - usize::from(self.rows.len() == 1);
        while let Some(line) = lines.peek(0).filter(|line| self.is_row(line)) {
            let text = line.trimmed();
            // Other signs than dashes divide boards too, though they may be cells in a row of the right width.
            let is_divider =
                text.len() > 2 && ['*', '_', '#'].iter().any(|&sign| text.chars().all(|other| other == sign));
            let is_alike = || self.rows.last().is_some_and(|above| self.width_of(above) == self.width_of(line));
            let is_other = (is_divider || heading_numbers(line.padded()).is_some()) && !is_alike();
            let is_full = self.rows.len() >= self.height.unwrap_or(self.width)
                || (self.height.is_none() && !self.headings.is_empty());
            if is_other && is_full && (is_divider || lines.next_content(1, self.expected.symbols).is_some()) {
                lines.next_if(|_| is_divider);
                break;
            }
            lines.next().into_iter().for_each(|line| self.push(line));
        }
        self.rows.len() - before
    }

    fn is_row_of_blanks(&self, spacer: &Line, lines: &mut Lines) -> bool {
        let below = lines.next_content(0, self.expected.symbols).and_then(|(skip, _)| lines.peek(skip).cloned());
        let below = below.filter(|line| self.is_row(line) && self.width_of(line) == self.width);
        let rows: Vec<&str> = self.rows.iter().chain(&below).map(Line::padded).collect();
        self.expected.symbols.is_row_of_blanks(spacer.padded(), &rows)
    }

    /// The lines down to the next band, if that is of this board. The `last` one had so many rows.
    fn gap_within(&self, last: usize, spacers_above: usize, lines: &mut Lines) -> Option<usize> {
        let (symbols, count) = (self.expected.symbols, self.count());
        let (gap, _) = lines.next_content(0, symbols).filter(|&(gap, _)| gap > 0)?;
        let between: Vec<Line> = (0..gap).filter_map(|skip| lines.peek(skip).cloned()).collect();
        let is_blank = between.iter().any(|line| symbols.kind(line.padded()) == Kind::Blank);
        let is_frame = gap == 1 && symbols.kind(between[0].padded()) == Kind::Frame;
        let are_rows = !is_blank && between.iter().all(|line| self.is_row_of_blanks(line, lines));
        let has_margin = symbols.layout.margin != Margin::None;
        let is_sparse = self.rows.windows(2).all(|pair| pair[0].number + 1 < pair[1].number);
        if self.height.map_or(is_blank && !is_sparse, |height| count >= height) {
            return None;
        }
        let mut next = 0;
        for skip in gap..gap + MOST_LINES {
            let Some(line) = lines.peek(skip).filter(|line| self.is_row(line)) else { break };
            match self.width_of(line) {
                0 => {}
                width if width == self.width || (has_margin && !is_blank) => next += 1,
                _ => break,
            }
        }
        let goes_on = match self.height {
            _ if next == 0 => false,
            Some(height) if are_rows && symbols.layout.edges != Edges::Signs => count + gap + next <= height,
            Some(height) => count + next <= height,
            // Spacers part it from another square only if they can make this one square, and leave enough for that.
            None if are_rows => {
                let is_in_sheet =
                    |skip: &usize| lines.peek(*skip).is_some_and(|line| symbols.kind(line.padded()) != Kind::Blank);
                let lacks = self.width.saturating_sub(count + spacers_above);
                count > self.width
                    || lacks >= gap
                    || (lacks + 1..).take(self.width).take_while(is_in_sheet).count() < self.width
            }
            // One row is no board: it is a margin, or all rows have a blank line between them.
            None if gap == 1
                && is_sparse
                && (next == 1 || count == 1)
                && self.expected.options.format != Format::Grid =>
            {
                true
            }
            None if is_blank => false,
            None => is_frame || (has_margin && last.min(next) == 1) || (count != next && count + next == self.width),
        };
        goes_on.then_some(gap)
    }

    /// Adds those of the spacers above and below that the board needs to be whole.
    fn add_outer_rows(&mut self, mut above: Vec<Line>, lines: &mut Lines) -> Result<(), &'static str> {
        let missing = self.height.unwrap_or(self.width).saturating_sub(self.rows.len());
        if self.rows.len() == self.height.unwrap_or(self.width) || self.expected.symbols.layout.edges == Edges::Signs {
            return Ok(());
        }
        above.retain(|line| self.is_row_of_blanks(line, lines));
        let is_own = |skip: &usize| lines.peek(*skip).cloned().is_some_and(|line| self.is_row_of_blanks(&line, lines));
        let below = (0..MOST_LINES).take_while(is_own).count();
        // One spacer parts two boards.
        let below = below.saturating_sub(usize::from(lines.peek(below).is_some_and(|line| self.is_row(line))));
        let (top, bottom) = match (above.len(), below) {
            (top, bottom) if top + bottom == missing || top + bottom == 0 => (top, bottom),
            (0, bottom) if bottom > missing && missing > 0 => (0, missing),
            (top, 0) if top > missing && missing > 0 => (missing, 0),
            _ if self.expected.symbols.layout.margin == Margin::Lists => (0, 0),
            _ => {
                return Err(
                    "it is unclear which of the empty rows around this board are its own: write its blanks as .",
                );
            }
        };
        self.rows.splice(..0, above.split_off(above.len() - top));
        self.rows.extend(lines.take(bottom));
        Ok(())
    }

    /// The lines keep their distances, so that a fault is placed on its own line.
    fn into_row(self) -> Row {
        // A row of nothing but such blanks would have ended the block.
        if have_spaces_for_blanks(&self.rows.iter().map(Line::padded).collect::<Vec<_>>(), self.expected.symbols) {
            return Row::faulty(
                self.rows[0].number,
                "its cells are in no columns. If spaces stand for blanks, write . for those",
            );
        }
        let lines = [self.headings, self.rows].concat();
        let start = lines[0].number;
        if self.dropped > 0 {
            let (count, most) = (lines.len() + self.dropped, self.expected.puzzle.facts().max_side);
            let advice = "part boards with a blank line, or use --format line if each line is one";
            return Row::faulty(start, format!("these {count} lines are past the limit of {most} rows: {advice}"));
        }
        let (mut text, mut number) = (String::new(), start);
        for line in lines {
            match line.text {
                Ok(row) => text.extend(["\n".repeat(line.number - number), row]),
                Err(cause) => return Row::faulty(line.number, cause),
            }
            number = line.number;
        }
        Row { is_block: true, ..Row::new(start, text.into()) }
    }
}
