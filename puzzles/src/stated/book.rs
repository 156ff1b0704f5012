//! A board in text, as a puzzle book would show it. This form is strict: nothing in it is guessed.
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
use crate::text::{Fault, Reading, excerpt};
use crate::{Grid, Size};

const BLANK: &str = ".";
/// In a margin, and between two rows that have no sign there.
const NOTHING: &str = "-";
/// By a sign's code: beside two cells, and between two rows.
const SIGNS: [[&str; 3]; 2] = [[" ", "<", ">"], [NOTHING, "^", "v"]];
/// An answer's code for a cell whose clue it has changed.
const CHANGED_CLUE: u8 = u8::MAX;
/// A spreadsheet's.
const DELIMITERS: [char; 3] = ['\t', ',', ';'];
const LETTERS: usize = 26;

/// The cells of one line of the text, and that line's place in it.
type Row<'a> = (usize, Vec<&'a str>);

fn fault(line: usize, cause: impl Into<String>) -> Fault {
    Fault { offset: line, cause: cause.into() }
}

/// a to z, then aa, ab and so on.
fn region_name(number: usize) -> String {
    let last = char::from(b'a' + (number % LETTERS) as u8);
    format!("{}{last}", (number / LETTERS).checked_sub(1).map_or_else(String::new, region_name))
}

/// The symbols in columns of one width.
fn aligned(size: Size, symbols: &[String], to_left: bool) -> Vec<String> {
    let width = symbols.iter().map(String::len).max().unwrap_or(1);
    let padded = |symbol: &String| if to_left { format!("{symbol:width$}") } else { format!("{symbol:>width$}") };
    symbols
        .chunks(size.cols)
        .map(|row| row.iter().map(padded).collect::<Vec<_>>().join(" ").trim_end().into())
        .collect()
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

    fn value_of(&self, symbol: &str) -> Option<u8> {
        let sorted = |text: &str| {
            let mut bytes = text.to_ascii_uppercase().into_bytes();
            bytes.sort_unstable();
            bytes
        };
        match self.values.writing {
            _ if symbol == BLANK || symbol.is_empty() => Some(self.values.blank),
            Writing::Symbols(symbols) => {
                symbols.iter().position(|&own| sorted(own) == sorted(symbol)).map(|at| at as u8)
            }
            Writing::Number => symbol.parse().ok().filter(|&number| number != self.values.blank),
            Writing::NumberLessOne => symbol.parse::<u8>().ok()?.checked_add(1),
            Writing::Heading => None,
        }
    }

    /// The text shows no more of a margin than its longest list needs.
    pub(super) fn shown_frame(&self, board: &Board) -> Frame {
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
        let cells = board.values.iter().zip(&answer.cells);
        aligned(board.size, &cells.map(|(&value, &code)| self.answer_symbol(value, code)).collect::<Vec<_>>(), false)
    }

    pub(super) fn answer_code(&self, value: u8, symbol: &str) -> Option<u8> {
        match self.choice {
            _ if [BLANK, NOTHING, "_", ""].contains(&symbol) => Some(0),
            Choice::Mark(_) if ["#", "*"].contains(&symbol) => Some(MARK),
            Choice::Mark(_) if self.value_of(symbol) == Some(value) => Some(0),
            Choice::Mark(_) => self.value_of(symbol).or(symbol.parse().ok()).map(|_| CHANGED_CLUE),
            _ => symbol.parse().ok(),
        }
    }

    /// Reads a board whose rows stand on lines of their own, or are parted by slashes.
    pub(super) fn read_book(&self, text: &str) -> Result<Reading, Fault> {
        let lines =
            text.lines().enumerate().flat_map(|(line, text)| text.split('/').map(move |row| (line, row.trim())));
        let mut lines: Vec<(usize, &str)> = lines.filter(|(_, row)| !row.is_empty()).collect();
        let heading = lines.first().and_then(|&(_, first)| first.split_once(':')).filter(|_| self.has_heading());
        let stated = heading.map(|(name, number)| {
            let number =
                number.trim().parse::<u8>().ok().filter(|_| name.trim().eq_ignore_ascii_case(self.values.name));
            number.ok_or_else(|| fault(0, format!("the heading must be like '{}: 2'", self.values.name)))
        });
        let stated = stated.transpose()?;
        lines.drain(..usize::from(stated.is_some()));

        let rows = self.split(&lines);
        let mut board =
            if self.packing.edges == Edges::Signs { self.read_signs(rows)? } else { self.read_rows(&rows)? };
        if self.has_heading() {
            board.values.fill(stated.unwrap_or(1));
        }
        let warning = (self.has_heading() && stated.is_none()).then_some("it has no heading, so 1 was taken for that");
        Ok(Reading { board: self.pack_checked(&board)?, warning })
    }

    /// Cells are parted by spaces, or as in a spreadsheet. If no row has either, each character is one.
    fn split<'a>(&self, lines: &[(usize, &'a str)]) -> Vec<Row<'a>> {
        let has_gaps = lines.iter().any(|(_, line)| line.contains(' ') || line.contains(DELIMITERS));
        // Where blanks are written out, a delimiter at the end of every row is not followed by a cell.
        let has_blanks = lines.iter().any(|(_, line)| line.contains(BLANK));
        let spare = usize::from(has_blanks && lines.iter().all(|(_, line)| line.ends_with(DELIMITERS)));
        let cells = |line: &'a str| match line.contains(DELIMITERS) {
            true => line[..line.len() - spare].split(DELIMITERS).map(|cell| cell.trim().trim_matches('"')).collect(),
            false if has_gaps => line.split_whitespace().collect(),
            false => line.split_inclusive(|_| true).collect(),
        };
        lines.iter().map(|&(place, line)| (place, cells(line))).collect()
    }

    fn read_rows(&self, rows: &[Row]) -> Result<Board, Fault> {
        let cols = rows.first().map(|(_, cells)| cells.len()).ok_or_else(|| fault(0, "the board has no cells"))?;
        if let Some((line, cells)) = rows.iter().find(|(_, cells)| cells.len() != cols) {
            return Err(fault(*line, format!("this row has {} cells, but the first has {cols}", cells.len())));
        }
        let symbols: Vec<&str> = rows.iter().flat_map(|(_, cells)| cells).copied().collect();
        let frame = self.find_frame(Size { rows: rows.len(), cols }, &symbols)?;
        self.check_area(frame.area)?;
        let refuse = |cell: usize, wanted: &str| {
            fault(rows[cell / cols].0, format!("{} is not {wanted}. {}", excerpt(symbols[cell]), self.words.board))
        };

        let (mut board, mut names) = (self.empty_board(frame.area), Vec::new());
        for (cell, value) in frame.cells().zip(&mut board.values) {
            let mut symbol = symbols[cell];
            // A row of such cells could not be told from the gap between two boards.
            if symbol.is_empty() {
                return Err(fault(
                    rows[cell / cols].0,
                    format!("this row has an empty cell: write {BLANK} for a blank"),
                ));
            }
            if self.packing.edges == Edges::Borders {
                let name;
                (name, symbol) = symbol.split_at(symbol.bytes().take_while(u8::is_ascii_alphabetic).count());
                names.push(Some(name).filter(|name| !name.is_empty()).ok_or_else(|| refuse(cell, "in a region"))?);
            }
            *value = self.value_of(symbol).ok_or_else(|| refuse(cell, &format!("a {} cell", self.facts.title)))?;
        }
        if self.packing.edges == Edges::Borders {
            board.set_regions(&names);
        }
        let mut is_read = vec![false; symbols.len()];
        frame.cells().for_each(|cell| is_read[cell] = true);
        for (line, numbers) in board.margins.iter_mut().enumerate() {
            for cell in frame.margin_cells(line) {
                if let Ok(number) = symbols[cell].parse::<u8>() {
                    numbers.insert(0, number);
                    is_read[cell] = true;
                }
            }
            if self.packing.margin == Margin::Lists && numbers[..] == [0] {
                numbers.clear();
            }
        }
        match (0..symbols.len()).find(|&cell| !is_read[cell] && ![NOTHING, BLANK, ""].contains(&symbols[cell])) {
            Some(cell) => Err(refuse(cell, "allowed at this place in the margin")),
            None => Ok(board),
        }
    }

    fn find_frame(&self, whole: Size, symbols: &[&str]) -> Result<Frame, String> {
        if self.packing.margin != Margin::Lists {
            let frame = self.frame(whole);
            return if frame.whole == whole {
                Ok(frame)
            } else {
                Err(format!("it has no margin. {}", self.words.board))
            };
        }
        let first = symbols.iter().position(|&symbol| symbol == BLANK).unwrap_or(0);
        let before = Size { rows: first / whole.cols, cols: first % whole.cols };
        if before.cells() == 0 {
            return Err(format!("its lists must stand above and on the left of a grid of dots. {}", self.words.board));
        }
        Ok(Frame { area: Size { rows: whole.rows - before.rows, cols: whole.cols - before.cols }, whole, before })
    }

    /// A row of signs may be left out if it has none.
    fn read_signs(&self, lines: Vec<Row>) -> Result<Board, Fault> {
        let sign = |side: usize, symbol: &str| SIGNS[side].iter().position(|sign| sign.eq_ignore_ascii_case(symbol));
        let (mut rows, mut edges): (Vec<Row>, Vec<[u8; 2]>) = (Vec::new(), Vec::new());
        let mut has_signs_below = true;
        for (line, symbols) in lines {
            if let Some(signs) = symbols.iter().map(|symbol| sign(1, symbol)).collect::<Option<Vec<usize>>>() {
                if std::mem::replace(&mut has_signs_below, true)
                    || rows.last().is_none_or(|row| row.1.len() != signs.len())
                {
                    return Err(fault(
                        line,
                        format!("a row of signs has one of ^, v and {NOTHING} for each cell above it"),
                    ));
                }
                edges.iter_mut().rev().zip(signs.iter().rev()).for_each(|(edges, &sign)| edges[1] = sign as u8);
                continue;
            }
            let mut cells = Vec::new();
            for symbol in symbols.iter().flat_map(|word| split_at_signs(word)) {
                match (sign(0, symbol), edges.last_mut().filter(|edges| !cells.is_empty() && edges[0] == 0)) {
                    (Some(sign), Some(edges)) => edges[0] = sign as u8,
                    _ => {
                        cells.push(symbol);
                        edges.push([0; 2]);
                    }
                }
            }
            rows.push((line, cells));
            has_signs_below = false;
        }
        Ok(Board { edges, ..self.read_rows(&rows)? })
    }
}

/// `1<.` is three symbols.
fn split_at_signs(word: &str) -> impl Iterator<Item = &str> {
    let pieces = word.split_inclusive(['<', '>']).map(|piece| piece.split_at(piece.trim_end_matches(['<', '>']).len()));
    pieces.flat_map(|(cell, sign)| [cell, sign]).filter(|symbol| !symbol.is_empty())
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
