//! How Hitori is written down.

use super::{FACTS, Hitori, NO_NUMBER, SHADED, UNSHADED};
use crate::text::{Cells, Layout, Look, Notation, Reading, covering, two_digits, unexpected};
use crate::{Grid, Size};

impl Notation for Hitori {
    fn genres(&self) -> &'static [&'static str] {
        &["hitori"]
    }

    fn game(&self) -> &'static str {
        "singles"
    }

    fn layout(&self) -> Layout {
        Layout { stay_open: true, has_blanks: false, ..Layout::CODES }
    }

    fn value_of(&self, token: &str, _: &Cells) -> Option<u8> {
        token.parse().ok()
    }

    fn board_form(&self) -> &'static str {
        "A cell is a number up to 255, or . for none."
    }

    fn doubt(&self, board: &Grid) -> Option<&'static str> {
        let is_sparse = 2 * board.cells_where(|code| code == NO_NUMBER).count() > board.cells.len();
        is_sparse.then_some("most cells have no number: is this an answer, or another puzzle's board?")
    }

    /// With 0 for a shaded cell. A number above 1 tells them from codes.
    fn read_own_numbers(&self, board: &Grid, numbers: &Grid) -> Option<Grid> {
        let code = |(&written, &number): (&u8, &u8)| match written {
            _ if written == number => Some(UNSHADED),
            0 => Some(SHADED),
            _ => None,
        };
        if numbers.size != board.size || numbers.cells.iter().all(|&number| number <= SHADED) {
            return None;
        }
        Some(Grid { size: board.size, cells: numbers.cells.iter().zip(&board.cells).map(code).collect::<Option<_>>()? })
    }

    fn pzpr_token<'a>(&self, token: &'a str) -> Option<&'a str> {
        Some(if token == "-" { "?" } else { token })
    }

    fn read_url(&self, size: Size, body: &str) -> Result<Grid, String> {
        let (mut cells, mut chars) = (Vec::new(), body.chars());
        while let Some(c) = chars.next() {
            cells.push(match (c, c.to_digit(36)) {
                ('.', _) => NO_NUMBER,
                ('-', _) => {
                    match two_digits(&mut chars, 36) {
                        Ok(number @ 36..) => number,
                        _ => return Err(
                            "'-' must begin a number from 36 to 255. Before February 2021 puzz.link wrote 16 to 35 \
                                     so, and such a URL cannot be read safely"
                                .into(),
                        ),
                    }
                }
                ('0', _) => return Err("the number 0 cannot be told from a cell with no number".into()),
                ('1'..='9' | 'a'..='z', Some(number)) => number as u8,
                _ => return Err(unexpected(c)),
            });
        }
        covering(size, if body.is_empty() { vec![NO_NUMBER; size.cells()] } else { cells })
    }

    fn write_url(&self, board: &Grid) -> Result<String, String> {
        let digit = |value: u8| char::from_digit(value.into(), 36).unwrap_or_default();
        let token = |&number: &u8| match number {
            NO_NUMBER => ".".to_string(),
            1..36 => digit(number).to_string(),
            _ => format!("-{}{}", digit(number / 36), digit(number % 36)),
        };
        Ok(board.cells.iter().map(token).collect())
    }

    fn read_game_id(&self, [cols, rows]: [usize; 2], options: &str, description: &str) -> Result<Reading, String> {
        FACTS.check_limit(Size { rows, cols })?;
        if !["", "de", "dk"].contains(&options) {
            return Err("its parameters are another game's".into());
        }
        let number = |c: char| {
            let number = c.to_digit(36).map(|value| value as usize + if c.is_ascii_uppercase() { 26 } else { 0 });
            number
                .filter(|number| (1..=rows.max(cols)).contains(number))
                .map(|number| number as u8)
                .ok_or_else(|| unexpected(c))
        };
        covering(Size { rows, cols }, description.chars().map(number).collect::<Result<_, _>>()?).map(Reading::from)
    }

    fn rules(&self, _: Size) -> String {
        "Shade some cells, so that no number occurs more than once among the unshaded cells of any row or column. No two \
         shaded cells may share a side, though they may touch at a corner. All unshaded cells must form one region, \
         connected through shared sides. Any cell may be shaded. A . is a cell with no number, which repeats nothing."
            .into()
    }

    fn answer_form(&self) -> &'static str {
        "Write # for a shaded cell, and copy every other cell unchanged."
    }

    fn symbol_legend(&self) -> &'static str {
        "# a shaded cell, . a cell with no number"
    }

    fn code_legend(&self) -> [&'static str; 2] {
        ["the cell's number, or 0 for none", "1 a shaded cell, 0 an unshaded one"]
    }

    fn look(&self, code: u8, answer: Option<u8>) -> Look {
        let (number, dark) = ((code != NO_NUMBER).then_some(code), answer == Some(SHADED));
        let symbol = if dark { "#".into() } else { number.map_or(".".into(), |number| number.to_string()) };
        Look { symbol, number, dark, ..Look::default() }
    }
}
