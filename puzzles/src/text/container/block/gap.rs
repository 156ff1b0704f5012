//! Whether a board goes on beyond a blank line, a comment or a divider.

use super::{Above, Block};
use crate::text::tokens::Kind;
use crate::text::{Format, Line, Lines, Row};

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

impl Block<'_> {
    /// Takes each further band of rows that belongs to this board. An error is the row that refuses it.
    pub(super) fn take_further_bands(&mut self, above: &Above, lines: &mut Lines) -> Result<(), Box<Row>> {
        let first_band = self.rows.len();
        loop {
            let gap = self.gap(lines);
            if self.is_double_spaced(&gap) {
                return Err(Box::new(self.refuse_double_spacing(lines)));
            }
            if gap.next_band.is_empty() || !self.goes_on(&gap, first_band, above) {
                if self.is_split_square(&gap) && gap.is_all(Kind::Blank) {
                    self.warning =
                        Some("this and the next board make one square: remove the blank line if they are one");
                }
                return Ok(());
            }
            lines.nth(gap.lines.len() - 1);
            self.rows_in(&gap).into_iter().for_each(|line| self.push(line));
            self.take_band(lines);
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

    fn refuse_double_spacing(&self, lines: &mut Lines) -> Row {
        while let gap = self.gap(lines)
            && self.is_double_spaced(&gap)
        {
            lines.nth(gap.kinds.len());
        }
        let cause = "single rows with blank lines between them may be one board or many: remove the blank lines, or \
                     use --format grid or --format line";
        Row::faulty(self.rows[0].number, cause)
    }
}
