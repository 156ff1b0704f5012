//! What every container is told about its file.

use crate::text::tokens::Symbols;
use crate::text::{self, Format, ReadOptions};
use crate::{Puzzle, Size};

/// What a file is expected to hold.
pub(super) struct Expected {
    pub puzzle: &'static dyn Puzzle,
    pub symbols: Symbols<'static>,
    pub options: ReadOptions,
    /// In a file of answers, the sizes of their boards.
    pub answer_sizes: Option<Vec<Size>>,
}

impl Expected {
    pub fn is_strict(&self) -> bool {
        self.answer_sizes.is_none() && self.puzzle.facts().notation.strict().is_some()
    }

    /// Whether a run of this many cells is known to be a whole grid.
    pub fn is_whole(&self, cells: usize) -> bool {
        match &self.answer_sizes {
            Some(sizes) => sizes.iter().any(|size| size.cells() == cells),
            None => self.puzzle.facts().notation.one_line_size(cells).is_some(),
        }
    }

    /// Whether each of these first rows of a file, which have `width` cells, is a whole grid.
    pub fn are_flattened(&self, width: usize, rows: impl FnOnce() -> Vec<serde_json::Value>) -> bool {
        let could_be_row = self.puzzle.check_size(Size::square(width)).is_ok();
        match &self.answer_sizes {
            Some(sizes) => self.is_whole(width) && !sizes.iter().any(|size| size.cols == width && size.rows > 1),
            None if text::value::folded_size(self.puzzle, width).is_none() => false,
            None if self.options.format == Format::Line || (self.is_whole(width) && !could_be_row) => true,
            None => text::are_flattened(self.puzzle, &rows()),
        }
    }
}
