//! A board in text, as a puzzle book would show it.
//!
//! ```text
//! a2 a  b      1 < .   .      - 1 0 1
//! c  a  b      -   v   -      1 . T .
//! c  c  b1     .   . > .      1 T . .
//! ```

use super::board::{Board, Numbers};
use super::margin::{Frame, Margin};
use super::packing::Edges;
use super::{Choice, Genre, MARK, Writing};
use crate::text::INNER_BORDERS;
use crate::{Grid, Size};

const BLANK: &str = ".";
/// In a margin, and between two rows that have no sign there.
const NOTHING: &str = "-";
/// By a sign's code: beside two cells, and between two rows.
const SIGNS: [[&str; 3]; 2] = [[" ", "<", ">"], [NOTHING, "^", "v"]];
const LETTERS: usize = 26;

/// a to z, then aa, ab and so on.
fn region_name(number: usize) -> String {
    let last = char::from(b'a' + (number % LETTERS) as u8);
    format!("{}{last}", (number / LETTERS).checked_sub(1).map_or_else(String::new, region_name))
}

/// The symbols in columns of one width.
pub(crate) fn aligned(size: Size, symbols: &[String], to_left: bool) -> Vec<String> {
    let width = symbols.iter().map(String::len).max().unwrap_or(1);
    let line = |row: &[String]| {
        let mut line = String::with_capacity(size.cols * (width + 1));
        for symbol in row {
            let padding = std::iter::repeat_n(' ', width - symbol.chars().count());
            match to_left {
                true => line.extend(symbol.chars().chain(padding)),
                false => line.extend(padding.chain(symbol.chars())),
            }
            line.push(' ');
        }
        line.truncate(line.trim_end().len());
        line
    };
    symbols.chunks(size.cols).map(line).collect()
}

impl Genre {
    pub(super) fn symbol(&self, value: u8) -> String {
        match self.values.writing {
            Writing::Symbols(symbols) => symbols.get(usize::from(value)).unwrap_or(&"?").to_string(),
            _ if value == self.values.blank || self.has_heading() => BLANK.into(),
            Writing::NumberLessOne => (value - 1).to_string(),
            _ => value.to_string(),
        }
    }

    /// The numbers of one clue may stand in any order, with any mark between them.
    pub(super) fn value_of_symbol(&self, symbol: &str) -> Option<u8> {
        let sorted = |text: &str| {
            let mut bytes: Numbers =
                text.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_uppercase()).collect();
            bytes.sort_unstable();
            bytes
        };
        match self.values.writing {
            Writing::Symbols(symbols) => {
                let is_closed = |end: Option<char>| end.is_some_and(|end| end.is_ascii_alphanumeric());
                let wanted = Some(sorted(symbol))
                    .filter(|_| is_closed(symbol.chars().next()) && is_closed(symbol.chars().last()))?;
                let found = symbols.iter().position(|&own| own.len() == wanted.len() && sorted(own) == wanted);
                // As in the board's parts, a symbol that is no number has its value for one.
                let numbered = || {
                    symbol
                        .parse()
                        .ok()
                        .filter(|&at: &usize| at > 0 && symbols.get(at).is_some_and(|own| own.parse::<u32>().is_err()))
                };
                found.or_else(numbered).map(|at| at as u8)
            }
            Writing::Number | Writing::Count => {
                symbol.parse().ok().filter(|&number| number != 0 || self.values.blank != 0)
            }
            Writing::NumberLessOne => symbol.parse::<u8>().ok()?.checked_add(1),
            Writing::Heading => None,
        }
    }

    /// The text shows no more of a margin than its longest list needs.
    fn shown_frame(&self, board: &Board) -> Frame {
        let frame = self.packing.margin.around(board.size);
        if self.packing.margin != Margin::Lists {
            return frame;
        }
        let longest = |lists: &[Numbers]| lists.iter().map(Numbers::len).max().unwrap_or(0).max(1);
        let (left, above) = board.margins.split_at(board.size.rows);
        let before = Size { rows: longest(above), cols: longest(left) };
        Frame {
            before,
            whole: Size { rows: before.rows + board.size.rows, cols: before.cols + board.size.cols },
            ..frame
        }
    }

    pub(super) fn write_board(&self, board: &Board) -> Vec<String> {
        let frame = self.shown_frame(board);
        let mut symbols = vec![NOTHING.to_string(); frame.whole.cells()];
        frame.cells().zip(&board.values).for_each(|(cell, &value)| symbols[cell] = self.symbol(value));
        for (line, numbers) in board.margins.iter().enumerate() {
            frame
                .margin_cells(line)
                .zip(numbers.iter().rev())
                .for_each(|(cell, number)| symbols[cell] = number.to_string());
        }
        match self.packing.edges {
            Edges::None => aligned(frame.whole, &symbols, false),
            Edges::Signs => write_signs(board, symbols),
            Edges::Borders => {
                for (symbol, region) in symbols.iter_mut().zip(board.region_numbers()) {
                    *symbol = region_name(region) + symbol.trim_start_matches(BLANK);
                }
                for [cell, other] in board.inner_borders() {
                    symbols[cell].push(INNER_BORDERS[usize::from(other - cell == board.size.cols)]);
                }
                let heading = self.has_heading().then(|| format!("{}: {}", self.values.name, board.values[0]));
                heading.into_iter().chain(aligned(frame.whole, &symbols, true)).collect()
            }
        }
    }

    /// A cell of an answer. Where it has nothing, the board's own symbol shows.
    pub(super) fn answer_symbol(&self, value: u8, code: u8) -> String {
        match self.choice {
            Choice::Mark(symbol) if code == MARK => symbol.into(),
            _ if code == 0 => self.symbol(value),
            Choice::Mark(_) => "?".into(),
            _ => code.to_string(),
        }
    }

    pub(super) fn write_answer(&self, board: &Board, answer: &Grid) -> Vec<String> {
        // Where a clue's own cell may have the mark, the prompt asks for no clues.
        let shown = |value: u8| if self.values.stay_open { self.values.blank } else { value };
        let cells = board.values.iter().zip(&answer.cells);
        let symbols: Vec<String> = cells.map(|(&value, &code)| self.answer_symbol(shown(value), code)).collect();
        aligned(board.size, &symbols, false)
    }
}

fn write_signs(board: &Board, symbols: Vec<String>) -> Vec<String> {
    let size = Size { rows: 2 * board.size.rows - 1, cols: 2 * board.size.cols - 1 };
    let symbol = |(row, col): (usize, usize)| {
        let cell = row / 2 * board.size.cols + col / 2;
        match (row % 2, col % 2) {
            (0, 0) => symbols[cell].clone(),
            (1, 1) => String::new(),
            (side, _) => SIGNS[side][usize::from(board.edges[cell][side])].into(),
        }
    };
    aligned(size, &size.places().map(symbol).collect::<Vec<_>>(), false)
}
