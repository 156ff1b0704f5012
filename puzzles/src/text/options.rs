//! The flags of every command that reads boards.

use super::Coding;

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
    /// The field that holds a part of the board: regions, left, top, right, bottom, stars or another that gs.parts names
    #[arg(long = "clue-field", value_name = "NAME=PATH", value_delimiter = ',', value_parser = name_and_path)]
    pub clue_fields: Vec<(String, String)>,
    /// Read the board's field alone, under the standard rules, whatever else a record holds
    #[arg(long)]
    pub plain: bool,
    /// What the numbers of an answer mean. zero-based holds for boards too, where they have another blank [default: codes]
    #[arg(long, value_enum)]
    pub coding: Option<Coding>,
    /// Whether the boards are expected to have any number of solutions.
    #[arg(skip)]
    pub need_not_be_unique: bool,
    #[arg(skip)]
    pub id_field: Option<String>,
    #[arg(skip)]
    pub answer_field: Option<String>,
}

fn name_and_path(text: &str) -> Result<(String, String), &'static str> {
    let (name, path) = text.split_once('=').ok_or("give a part, = and a field, such as top=clues.north")?;
    Ok((name.into(), path.into()))
}
