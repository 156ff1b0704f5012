//! Lines of dashes and a spreadsheet's empty rows, above and below a board, which may be rows of its own.

use super::{Above, Block};
use crate::text::tokens::Kind;
use crate::text::{Line, Lines};

impl Block<'_> {
    /// Whether a line of dashes beside the board is a row. A board that is whole without it has none.
    fn needs_dashes(&self, line: &str) -> bool {
        !self.is_whole() && self.expected.symbols.dashes_are_cells(line, &self.texts(&[]))
    }

    pub(super) fn add_dashes_above(&mut self, above: &mut Above) {
        while let Some(line) = above.dashes.pop_if(|line| self.needs_dashes(line.padded())) {
            self.rows.insert(0, line);
        }
    }

    pub(super) fn add_dashes_below(&mut self, lines: &mut Lines) {
        while let Some(line) = lines.next_if(|line| self.needs_dashes(line)) {
            self.push(line);
        }
    }

    /// Adds those of a spreadsheet's empty rows above and below that the board needs to be whole.
    pub(super) fn add_empty_rows(
        &mut self,
        above: Vec<Line>,
        follows_board: bool,
        lines: &mut Lines,
    ) -> Result<(), &'static str> {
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
}
