//! How Sudoku is written down.

use super::{BLANK, SIDES, Sudoku, box_size};
use crate::text::{Look, Notation, Reading, covering, push_gap, read_each, two_digits, unexpected};
use crate::{Grid, Puzzle, Size, View};

/// puzz.link does not store the shape of the boxes, and gets it wrong for these sides.
fn check_url_side(side: usize) -> Result<(), String> {
    if side == 8 || side == 12 {
        Err(format!("puzz.link has no {side}x{side} Sudoku with ordinary boxes"))
    } else {
        Ok(())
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
        let side = size.cols;
        // Above 9x9 the digits may be letters, in one of three alphabets, which the board as a whole tells apart.
        let has = |test: fn(&u8) -> bool| {
            side > 9 && tokens.iter().any(|token| token.len() == 1 && test(&token.as_bytes()[0]))
        };
        let lettered = has(|c| c.is_ascii_alphabetic() && !b"xX".contains(c));
        let letters_only = lettered && !has(|c| (b'1'..=b'9').contains(c));
        let top = char::from_digit(side as u32, 36).unwrap_or('z');
        let mut from_zero = lettered && !letters_only && has(|c| *c == b'0');
        from_zero &= !tokens.iter().any(|token| token.eq_ignore_ascii_case(top.encode_utf8(&mut [0; 4])));
        if from_zero && size.rows > 1 && !has(|c| b"._*-".contains(c)) {
            return Err((0, "0 may be a blank or a digit on a board of this size: write blanks as '.'".into()));
        }
        let board = read_each(size, tokens, "a digit or a blank of a Sudoku of this size", |token| {
            let value = match token.as_bytes() {
                [] | [b'.' | b'_' | b'*' | b'-'] => 0,
                [b'x' | b'X'] if !(letters_only && side == 25) => 0,
                [c] if letters_only && c.is_ascii_alphabetic() => u32::from(c.to_ascii_lowercase() - b'a') + 1,
                [c] => char::from(*c).to_digit(36)? + u32::from(from_zero),
                _ => token.parse().ok()?,
            };
            (value as usize <= side).then_some(value as u8)
        })?;
        Ok(Reading { board, warning: from_zero.then_some("the digits start at 0, so each was raised by 1") })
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

    fn look(&self, code: u8, answer: Option<u8>) -> Look {
        let number = Some(answer.unwrap_or(code)).filter(|&digit| digit != BLANK);
        let symbol = number.map_or(".".into(), |digit| digit.to_string());
        Look { symbol, number, filled_in: code == BLANK, ..Look::default() }
    }
}
