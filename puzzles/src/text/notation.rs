//! What a puzzle says about its own text.

use crate::stated::{Board, Edges, Margin};
use crate::{Grid, Puzzle, Size};

/// In an answer, for a cell whose clue it has changed, or whose symbol means nothing. The rule check refuses it.
pub(crate) const CHANGED: u8 = u8::MAX;

/// A token for each cell of a playing area.
pub struct Cells<'a> {
    pub(crate) size: Size,
    pub(crate) tokens: Vec<&'a str>,
}

/// Where a puzzle has clues, and of what kind.
#[derive(Clone, Copy)]
pub struct Layout {
    /// The name of the part that its cells hold.
    pub(crate) values: &'static str,
    /// The value of a cell that holds nothing.
    pub(crate) blank: u8,
    /// Whether boards have such cells.
    pub(crate) has_blanks: bool,
    /// Whether a cell that holds something is to be decided all the same.
    pub(crate) stay_open: bool,
    /// Whether all cells have one value, which stands above the board.
    pub(crate) has_heading: bool,
    /// Whether an answer may show such a number as its clues are in any cell that has no mark.
    pub(crate) shows_counts: bool,
    pub(crate) edges: Edges,
    pub(crate) margin: Margin,
}

impl Layout {
    /// Nothing but a code in each cell.
    pub(crate) const CODES: Layout = Layout {
        values: "codes",
        blank: 0,
        has_blanks: true,
        stay_open: false,
        has_heading: false,
        shows_counts: false,
        edges: Edges::None,
        margin: Margin::None,
    };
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
    fn layout(&self) -> Layout {
        Layout::CODES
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

    /// The value of a token that is no usual blank. It is one of these `cells`.
    fn value_of(&self, token: &str, cells: &Cells) -> Option<u8>;
    /// How a board is written, for an error or a prompt.
    fn board_form(&self) -> &'static str;
    /// What also stands for a blank, where it has no value and the board has no usual one.
    fn other_blanks(&self) -> &'static [&'static str] {
        if self.layout().has_blanks { &["0", "x", "X", "*", "?", "#"] } else { &[] }
    }
    /// The codes of a board that was read, or why it is none.
    fn pack(&self, board: Board) -> Result<Grid, String> {
        Ok(Grid { size: board.size, cells: board.values })
    }
    fn unpack(&self, board: &Grid) -> Board {
        Board::of_values(board.clone())
    }
    /// The playing area of a label.
    fn without_margin(&self, label: &Grid) -> Grid {
        label.clone()
    }
    /// Why a board that was read without a fault is probably not what its file meant.
    fn doubt(&self, _board: &Grid) -> Option<&'static str> {
        None
    }
    /// The label's codes for a playing area that has 1 for each mark, and 0 or [`CHANGED`] elsewhere.
    fn with_marks(&self, _board: &Grid, marks: Grid) -> Grid {
        marks
    }
    /// The label's codes, if these numbers are not codes at all but an answer in the board's own numbers.
    fn read_own_numbers(&self, _board: &Grid, _numbers: &Grid) -> Option<Grid> {
        None
    }
    /// The usual form of a token in a pzprv3 file, if those are read.
    fn pzpr_token<'a>(&self, _token: &'a str) -> Option<&'a str> {
        None
    }
    /// Reads what follows the size of the playing area in a URL.
    fn read_url(&self, area: Size, body: &str) -> Result<Grid, String>;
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
    /// The lines of a board's text, or of an answer's, if the looks of the cells do not make them.
    fn text(&self, _board: &Grid, _answer: Option<&Grid>) -> Option<Vec<String>> {
        None
    }
    /// What a prompt must say of this board's text, beyond the rules.
    fn text_key(&self, _board: &Grid) -> Option<String> {
        None
    }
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
    if let Some(lines) = puzzle.facts().notation.text(board, answer) {
        return lines;
    }
    let symbol =
        |cell: usize| puzzle.facts().notation.look(board.cells[cell], answer.map(|grid| grid.cells[cell])).symbol;
    let symbols: Vec<String> = (0..board.cells.len()).map(symbol).collect();
    let width = symbols.iter().map(String::len).max().unwrap_or(1);
    let padded: Vec<String> = symbols.iter().map(|symbol| format!("{symbol:>width$}")).collect();
    padded.chunks(board.size.cols).map(|row| row.join(if width > 1 { " " } else { "" })).collect()
}

/// The grid of the cells of a game ID or a URL, which must cover the board exactly.
pub(crate) fn covering(size: Size, cells: Vec<u8>) -> Result<Grid, String> {
    match (cells.len(), size.cells()) {
        (found, wanted) if found < wanted => Err(format!("it is truncated: it covers {found} of {wanted} cells")),
        (found, wanted) if found > wanted => {
            Err(format!("it describes {found} cells, but a {size} board has {wanted}"))
        }
        _ => Ok(Grid { size, cells }),
    }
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
