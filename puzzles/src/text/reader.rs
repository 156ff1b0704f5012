//! The streaming reader of boards: the rows of a container, each read as a record.

use super::{Record, Rows};
use crate::Puzzle;
use std::io::Read;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Recognise the file by its content
    #[default]
    Auto,
    /// JSON or JSON Lines
    Jsonl,
    /// A table with a header, or a board and its solution on each line
    Csv,
    /// A board on each line, or on each row of an array
    Line,
    /// puzz.link and pzv.jp URLs
    Url,
    /// Simon Tatham's game IDs
    Tatham,
    /// A row on each line: text and token grids, .sdk, .ss, Project Euler
    #[value(aliases = ["sdk", "ss", "euler", "tokens"])]
    Grid,
    /// The same, under a line "rows columns"
    SizedGrid,
    /// The Light Up paper's board files
    Paper,
}

// What a file does not say about itself. A field is a column's name, or keys joined by dots.
#[derive(clap::Args, Clone, Debug, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// The format of the files of boards
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// The column, or the keys joined by dots, that holds the board
    #[arg(long, value_name = "PATH")]
    pub board_field: Option<String>,
    #[arg(skip)]
    pub id_field: Option<String>,
    #[arg(skip)]
    pub answer_field: Option<String>,
}

/// Yields a record for each board, and for each stretch of text that should be one but is not.
pub struct Reader<'a> {
    puzzle: &'static dyn Puzzle,
    options: ReadOptions,
    rows: Rows<'a>,
}

impl<'a> Reader<'a> {
    pub fn new(puzzle: &'static dyn Puzzle, input: impl Read + 'a, format: Format) -> Self {
        Reader::with_options(puzzle, input, &ReadOptions { format, ..ReadOptions::default() })
    }

    pub fn with_options(puzzle: &'static dyn Puzzle, input: impl Read + 'a, options: &ReadOptions) -> Self {
        Reader { puzzle, options: options.clone(), rows: Rows::of_boards(puzzle, input, options) }
    }
}

impl Iterator for Reader<'_> {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        Some(self.rows.next()?.into_record(self.puzzle, &self.options))
    }
}
