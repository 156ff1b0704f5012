//! What every container is told about its file.

use crate::text::record::names::{BOARD, is_among};
use crate::text::record::{names_part, part_names};
use crate::text::value::tokens::Symbols;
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
    /// Whether a field of this name holds a board, or a part of one.
    pub fn names_board(&self, name: &str) -> bool {
        let is_asked_for = self.options.clue_fields.iter().any(|(_, path)| path.eq_ignore_ascii_case(name));
        is_among(&BOARD, name)
            || is_asked_for
            || part_names(self.symbols.layout)[1..].iter().any(|part| names_part(name, part))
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
            None => text::are_flattened(self.puzzle, &rows(), &self.options),
        }
    }
}
