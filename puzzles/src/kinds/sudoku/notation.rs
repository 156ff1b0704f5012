//! How Sudoku is written down.

use super::{BLANK, SIDES, Sudoku, box_size};
use crate::puzzle::Grids;
use crate::text::{Look, Notation, Reading, covering, push_gap, read_each, two_digits, unexpected};
use crate::{Grid, Size, View};

/// puzz.link does not store the shape of the boxes, and gets it wrong for these sides.
fn check_url_side(side: usize) -> Result<(), String> {
    if side == 8 || side == 12 {
        Err(format!("puzz.link has no {side}x{side} Sudoku with ordinary boxes"))
    } else {
        Ok(())
    }
}

/// The blanks that cannot be digits.
const BLANK_SIGNS: [&str; 6] = [".", "_", "*", "-", "?", ""];

/// How digits are written. Above 9x9 they may be letters, in one of three ways that the grid as a whole tells apart.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Alphabet {
    /// Numbers, or 1 to 9 and then A for 10.
    FromOne,
    /// 0 to 9 and then A, where 0 is the first digit.
    FromZero,
    /// A for 1, and so on.
    Letters,
}

impl Alphabet {
    fn of(side: usize, tokens: &[&str]) -> Alphabet {
        let has = |test: &dyn Fn(u8) -> bool| tokens.iter().any(|token| token.len() == 1 && test(token.as_bytes()[0]));
        if side <= 9 || !has(&|c| c.is_ascii_alphabetic() && !b"xX".contains(&c)) {
            return Alphabet::FromOne;
        }
        let is_top = |c: u8| char::from(c).to_digit(36) == Some(side as u32);
        if !has(&|c| (b'1'..=b'9').contains(&c)) {
            Alphabet::Letters
        } else if has(&|c| c == b'0') && !has(&is_top) {
            Alphabet::FromZero
        } else {
            Alphabet::FromOne
        }
    }

    fn read(self, size: Size, tokens: &[&str]) -> Result<Grid, (usize, String)> {
        let side = size.cols;
        let x_is_digit = self == Alphabet::Letters && side > usize::from(b'x' - b'a');
        read_each(size, tokens, "a digit or a blank of a Sudoku of this size", |token| {
            let value = match token.as_bytes() {
                [] | [b'.' | b'_' | b'*' | b'-' | b'?'] => 0,
                [b'x' | b'X'] if !x_is_digit => 0,
                [c] if self == Alphabet::Letters && c.is_ascii_alphabetic() => {
                    u32::from(c.to_ascii_lowercase() - b'a') + 1
                }
                [c] => char::from(*c).to_digit(36)? + u32::from(self == Alphabet::FromZero),
                _ => token.parse().ok()?,
            };
            (value as usize <= side).then_some(value as u8)
        })
    }
}

impl Notation for Sudoku {
    fn genres(&self) -> &'static [&'static str] {
        &["sudoku"]
    }

    fn game(&self) -> &'static str {
        "solo"
    }

    fn one_line_size(&self, cells: usize) -> Option<Size> {
        SIDES.into_iter().map(Size::square).find(|size| size.cells() == cells)
    }

    fn blocks(&self, side: usize) -> Option<Size> {
        SIDES.contains(&side).then(|| box_size(side))
    }

    fn read_cells(&self, size: Size, tokens: &[&str]) -> Result<Reading, (usize, String)> {
        let alphabet = Alphabet::of(size.cols, tokens);
        let has_blank_sign = || tokens.iter().any(|token| BLANK_SIGNS.contains(token));
        if alphabet == Alphabet::FromZero && size.rows > 1 && !has_blank_sign() {
            return Err((0, "0 may be a blank or a digit on a board of this size: write blanks as '.'".into()));
        }
        let board = alphabet.read(size, tokens)?;
        let lacks_top_digit = || !board.cells.contains(&(size.cols as u8));
        let warning = match alphabet {
            Alphabet::FromZero => Some("the digits start at 0, so each was raised by 1"),
            _ if tokens.contains(&"0") && has_blank_sign() && lacks_top_digit() => {
                Some("0 was read as a blank, but it has another blank too: if its digits start at 0, raise each by 1")
            }
            _ => None,
        };
        Ok(Reading { board, warning })
    }

    fn doubt(&self, board: &Grid) -> Option<&'static str> {
        let (side, blanks) = (board.size.cols, board.cells_where(|code| code == BLANK).count());
        if blanks == 0 {
            return Some("it has no blank: is it a solution, or are its digits shifted?");
        }
        let is_full_from_zero = blanks == side && !board.cells.contains(&(side as u8));
        is_full_from_zero
            .then_some("its only blanks stand for the top digit: is it a solution whose digits start at 0?")
    }

    fn read_answer(&self, board: &Grid, tokens: &[&str]) -> Result<Grid, (usize, String)> {
        Alphabet::of(board.size.cols, tokens).read(board.size, tokens)
    }

    /// In pzprjs `-` is a given whose digit is unknown, and not a blank.
    fn pzpr_token<'a>(&self, token: &'a str) -> &'a str {
        if token == "-" { "an unknown given" } else { token }
    }

    fn read_url(&self, body: &str, wanted: usize) -> Result<Vec<u8>, String> {
        check_url_side(wanted.isqrt())?;
        let (mut cells, mut chars) = (Vec::new(), body.chars());
        while let Some(c) = chars.next() {
            match (c, c.to_digit(36)) {
                ('1'..='9' | 'a'..='f', Some(digit)) => cells.push(digit as u8),
                ('g'..='z', Some(value)) => cells.extend(std::iter::repeat_n(BLANK, value as usize - 15)),
                ('-', _) => cells
                    .push(Some(two_digits(&mut chars, 16)?).filter(|&digit| digit != BLANK).ok_or("0 is not a digit")?),
                ('.' | '0', _) => return Err(format!("'{c}' is a given with no usable digit, and not a blank")),
                _ => return Err(unexpected(c)),
            }
        }
        Ok(if body.is_empty() { vec![BLANK; wanted] } else { cells })
    }

    fn write_url(&self, board: &Grid) -> Result<String, String> {
        check_url_side(board.size.rows)?;
        let mut body = String::new();
        for run in board.cells.chunk_by(|&a, &b| a == BLANK && b == BLANK) {
            match run[0] {
                BLANK => push_gap(&mut body, run.len()),
                digit @ ..16 => body += &format!("{digit:x}"),
                digit => body += &format!("-{digit:x}"),
            }
        }
        Ok(body)
    }

    fn read_game_id(&self, [high, wide]: [usize; 2], options: &str, description: &str) -> Result<Reading, String> {
        // "dx" and the like would be difficulties, but none of those letters names one.
        let variants = [('x', "diagonal"), ('j', "jigsaw"), ('k', "killer")];
        if let Some((_, name)) = variants.into_iter().find(|(letter, _)| options.replace("dk", "").contains(*letter)) {
            return Err(format!("it is of the {name} variant, whose rules are not supported"));
        }
        if description.contains(',') {
            return Err("it has the regions or cages of a variant, whose rules are not supported".into());
        }
        let size = Size::square(high.saturating_mul(wide));
        self.check_size(size)?;
        if box_size(size.rows).rows != high.min(wide) {
            return Err(format!("its boxes are {high}x{wide}, where only {} is supported", box_size(size.rows)));
        }
        let mut cells = Vec::new();
        for run in description.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()) {
            match run[0] {
                b'_' => {}
                letter @ b'a'..=b'z' => cells.extend(std::iter::repeat_n(BLANK, usize::from(letter - b'a') + 1)),
                b'1'..=b'9' => cells.push(String::from_utf8_lossy(run).parse().map_err(|_| "a given is too large")?),
                other => return Err(unexpected(char::from(other))),
            }
        }
        let board = covering(size, cells)?;
        Ok(match high > wide {
            true => Reading {
                board: board.viewed(View::TRANSPOSE),
                warning: Some("its boxes are taller than wide, so it was transposed"),
            },
            false => board.into(),
        })
    }

    fn rules(&self, size: Size) -> String {
        let (side, Size { rows, cols }) = (size.rows, box_size(size.rows));
        format!(
            "A . is a blank cell, and a number is given. The grid is divided into {side} boxes, each {rows} rows high and \
             {cols} columns wide. Fill every blank with a number from 1 to {side}, so that each row, each column and \
             each box holds every number from 1 to {side} exactly once."
        )
    }

    fn answer_form(&self) -> &'static str {
        "Write the number of every cell, and copy the given numbers unchanged."
    }

    fn symbol_legend(&self) -> &'static str {
        ". a blank"
    }

    fn code_legend(&self) -> [&'static str; 2] {
        ["0 a blank, else the given digit", "the digit of every cell"]
    }

    fn look(&self, code: u8, answer: Option<u8>) -> Look {
        let number = Some(answer.unwrap_or(code)).filter(|&digit| digit != BLANK);
        let symbol = number.map_or(".".into(), |digit| digit.to_string());
        Look { symbol, number, filled_in: code == BLANK, ..Look::default() }
    }
}
