//! The text formats that people keep puzzles and answers in, read in two layers.
//!
//! [`Rows`] decides a file's container (JSON, a table, blocks of text) from its head, and cuts it into rows of values.
//! Then `value` turns any value into a grid, for boards, labels and answers alike. [`Reader`] joins the two.

mod cells;
mod codes;
mod container;
mod game_id;
mod headings;
mod lines;
mod prompt;
mod reader;
mod reply;
mod reward;
mod row;
mod spreadsheet;
mod strict;
mod tokens;
mod url;
mod value;

use crate::{Genre, Grid, Puzzle, Size};
pub(crate) use cells::Fault;
use codes::read_codes;
pub use codes::write_codes;
pub use container::{Rows, parse_json};
use lines::MAX_DOCUMENT_BYTES;
pub use lines::{Line, Lines, MAX_LINE_BYTES};
pub use prompt::{write_answer, write_picture_prompt, write_prompt};
pub use reader::{Format, ReadOptions, Reader};
pub use reply::samples;
pub use reward::Reward;
pub use row::{REPLY_FIELDS, Row};
pub use url::write_url;
pub use value::{Written, are_flattened, read_answer};

/// One board of a file, or the reason why a part of the file is not one.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The line on which it starts, or on which the fault is, counted from 1.
    pub line: usize,
    pub board: Result<Grid, String>,
    pub id: Option<String>,
    /// The id was a JSON number, and should be given back as one.
    pub id_is_number: bool,
    /// The answer that came with it, unchecked.
    pub label: Option<Result<Grid, String>>,
    pub rating: Option<String>,
    /// Something about the reading that the user should know.
    pub warning: Option<String>,
}

impl Record {
    pub fn new(line: usize, board: Result<Grid, String>) -> Record {
        Record { line, board, id: None, id_is_number: false, label: None, rating: None, warning: None }
    }
}

/// A board, and how reading it departed from the letter of its text.
pub struct Reading {
    pub board: Grid,
    pub warning: Option<&'static str>,
}

impl From<Grid> for Reading {
    fn from(board: Grid) -> Reading {
        Reading { board, warning: None }
    }
}

/// How to draw a cell.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Look {
    /// The cell in a text grid.
    pub symbol: String,
    pub number: Option<u8>,
    /// The number is the solver's, not the board's.
    pub filled_in: bool,
    pub dark: bool,
    pub lit: bool,
    pub bulb: bool,
}

/// How one puzzle is written down.
pub trait Notation: Sync {
    /// The puzzle, if its text has one strict form for a whole board, and not a token for each cell.
    fn strict(&self) -> Option<&Genre> {
        None
    }
    /// Its names in puzz.link URLs. The first is the one that gets written.
    fn genres(&self) -> &'static [&'static str];
    /// Its name in Simon Tatham's collection.
    fn game(&self) -> &'static str;
    /// The size of a board that is written as one run of this many characters, if the puzzle has that form.
    fn one_line_size(&self, _cells: usize) -> Option<Size> {
        None
    }
    /// The blocks that heavier lines set apart, if the puzzle has them. Text may part them with rules or blank lines.
    fn blocks(&self, _side: usize) -> Option<Size> {
        None
    }

    /// Reads a token for each cell. An error has the place of the token at fault.
    fn read_cells(&self, size: Size, tokens: &[&str]) -> Result<Reading, (usize, String)>;
    /// Why a board that was read without a fault is probably not what its file meant.
    fn doubt(&self, _board: &Grid) -> Option<&'static str> {
        None
    }
    /// Reads a token for each cell of an answer in the symbols of [`Notation::look`], and gives the label's codes.
    fn read_answer(&self, board: &Grid, tokens: &[&str]) -> Result<Grid, (usize, String)> {
        self.read_cells(board.size, tokens).map(|reading| reading.board)
    }
    /// The label's codes, if these numbers are not codes at all but an answer in the board's own numbers.
    fn read_own_numbers(&self, _board: &Grid, _numbers: &Grid) -> Option<Grid> {
        None
    }
    /// The usual form of a token in a pzprv3 file.
    fn pzpr_token<'a>(&self, token: &'a str) -> &'a str {
        if token == "-" { "?" } else { token }
    }
    /// The cells of a URL's body, of which there should be `cells`.
    fn read_url(&self, body: &str, cells: usize) -> Result<Vec<u8>, String>;
    fn write_url(&self, board: &Grid) -> Result<String, String>;
    /// Reads a game ID, given its leading numbers and the rest of its parameters.
    fn read_game_id(&self, numbers: [usize; 2], options: &str, description: &str) -> Result<Reading, String>;
    /// The board of the Light Up paper's files, from the cell and the code of each wall.
    fn read_walls(&self, _size: Size, _walls: &[(usize, usize)]) -> Result<Grid, String> {
        Err("this is a Light Up board in the paper's format".into())
    }

    /// For a language model: what the symbols of [`Notation::look`] mean on a board of this size, and all the rules.
    fn rules(&self, _size: Size) -> String {
        "The usual rules apply.".into()
    }
    /// For the same reader: how its picture shows a board.
    fn picture_key(&self) -> &'static str {
        ""
    }
    /// For the same reader: how to write a cell of the answer.
    fn answer_form(&self) -> &'static str {
        ""
    }
    /// What the symbols of [`Notation::look`] mean beside a board and its answer, in a line.
    fn symbol_legend(&self) -> &'static str {
        ""
    }
    /// What the codes of a board mean, and those of a label.
    fn code_legend(&self) -> [&'static str; 2] {
        ["", ""]
    }

    /// The look of a cell with this board code, and this code in the answer if there is one.
    fn look(&self, code: u8, answer: Option<u8>) -> Look;
    /// The whole picture as SVG's elements, at 20 units a cell, if the looks of the cells do not make it.
    fn figure(&self, _board: &Grid, _answer: Option<&Grid>) -> Option<String> {
        None
    }
    /// The colour of a disc that a picture shows in such a cell.
    fn disc(&self, _code: u8, _answer: Option<u8>) -> Option<&'static str> {
        None
    }
}

/// A board, or an answer to it, as the rows of a text grid.
pub fn write_grid(puzzle: &dyn Puzzle, board: &Grid, answer: Option<&Grid>) -> Vec<String> {
    if let Some(genre) = puzzle.facts().notation.strict() {
        return genre.write_text(board, answer);
    }
    let symbol =
        |cell: usize| puzzle.facts().notation.look(board.cells[cell], answer.map(|grid| grid.cells[cell])).symbol;
    let symbols: Vec<String> = (0..board.cells.len()).map(symbol).collect();
    let width = symbols.iter().map(String::len).max().unwrap_or(1);
    let padded: Vec<String> = symbols.iter().map(|symbol| format!("{symbol:>width$}")).collect();
    padded.chunks(board.size.cols).map(|row| row.join(if width > 1 { " " } else { "" })).collect()
}

/// A user's text, with whatever would steer a terminal, or that XML forbids, spelled out.
pub fn printable(text: &str) -> String {
    let steers = |c: char| {
        c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    text.chars().map(|c| if steers(c) { c.escape_default().collect() } else { c.to_string() }).collect()
}

/// The start of a user's text, for an error message.
pub(crate) fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(40).collect();
    format!("'{}{}'", printable(&start), if start.len() < text.len() { "..." } else { "" })
}

/// Reads each token with `cell`. `expected` tells the user what a cell may be.
pub(crate) fn read_each(
    size: Size,
    tokens: &[&str],
    expected: &str,
    cell: impl Fn(&str) -> Option<u8>,
) -> Result<Grid, (usize, String)> {
    let mut cells = Vec::with_capacity(tokens.len());
    for (at, token) in tokens.iter().enumerate() {
        cells.push(cell(token).ok_or_else(|| (at, format!("{} is not {expected}", excerpt(token))))?);
    }
    Ok(Grid { size, cells })
}

/// The grid of a game ID's cells, which must cover the board exactly.
pub(crate) fn covering(size: Size, cells: Vec<u8>) -> Result<Grid, String> {
    if cells.len() != size.cells() {
        return Err(format!("it describes {} cells, but a {size} board has {}", cells.len(), size.cells()));
    }
    Ok(Grid { size, cells })
}

/// Appends the puzz.link letters for a stretch of empty cells: `g` to `z` are 1 to 20.
pub(crate) fn push_gap(body: &mut String, mut cells: usize) {
    while cells > 0 {
        body.push(char::from(b'f' + cells.min(20) as u8));
        cells -= cells.min(20);
    }
}

/// Reads the two digits that follow a `-` in a URL.
pub(crate) fn two_digits(chars: &mut std::str::Chars, radix: u32) -> Result<u8, String> {
    let mut digit =
        || chars.next().and_then(|c| c.to_digit(radix)).ok_or("two digits must follow '-': is the URL cut short?");
    let number = digit()? * radix + digit()?;
    u8::try_from(number).map_err(|_| format!("the number {number} is past the limit of 255"))
}

pub(crate) fn unexpected(character: char) -> String {
    format!("{} is not expected here", excerpt(&character.to_string()))
}
