//! How Sudoku is written down.

use super::{BLANK, SIDES, Sudoku, box_size};
use crate::puzzle::Grids;
use crate::text::{Cells, Look, Notation, Reading, covering, push_gap, two_digits, unexpected};
use crate::{Grid, Size, View};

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

    /// Above 9x9 a digit may be a letter: from A for 10, or from A for 1 on a board with no numbers.
    fn value_of(&self, token: &str, Cells { size, tokens }: &Cells) -> Option<u8> {
        const LAST_NUMERAL: u8 = 9;
        let is_numeral = |token: &&str| token.starts_with(|c: char| c.is_ascii_digit() && c != '0');
        let digit = token.parse().ok().or_else(|| {
            let from_ten =
                u8::from_str_radix(token, 36).ok().filter(|_| token.len() == 1 && size.cols > LAST_NUMERAL.into())?;
            Some(if tokens.iter().any(is_numeral) { from_ten } else { from_ten - LAST_NUMERAL })
        });
        digit.filter(|&digit| (1..=size.cols).contains(&digit.into()))
    }

    fn board_form(&self) -> &'static str {
        "A cell is a digit up to the board's side, or . for a blank."
    }

    fn doubt(&self, board: &Grid) -> Option<&'static str> {
        let (side, blanks) = (board.size.cols, board.cells_where(|code| code == BLANK).count());
        let is_full_from_zero = blanks == side && !board.cells.contains(&(side as u8));
        is_full_from_zero
            .then_some("its only blanks stand for the top digit: is it a solution whose digits start at 0?")
    }

    /// In pzprjs `-` is a given whose digit is unknown, and not a blank.
    fn pzpr_token<'a>(&self, token: &'a str) -> Option<&'a str> {
        Some(if token == "-" { "an unknown given" } else { token })
    }

    fn read_url(&self, size: Size, body: &str) -> Result<Grid, String> {
        self.check_size(size).and(check_url_side(size.rows))?;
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
        covering(size, if body.is_empty() { vec![BLANK; size.cells()] } else { cells })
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
