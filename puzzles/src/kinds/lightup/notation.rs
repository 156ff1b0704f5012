//! How Light Up is written down.

use super::{BULB, FACTS, LIT, LightUp, NO_BULB, WALL, WHITE, rules};
use crate::text::{CHANGED, Cells, Layout, Look, Notation, Reading, covering, push_gap, unexpected};
use crate::{Grid, Size};

impl Notation for LightUp {
    fn genres(&self) -> &'static [&'static str] {
        &["akari", "lightup", "bijutsukan"]
    }

    fn game(&self) -> &'static str {
        "lightup"
    }

    fn layout(&self) -> Layout {
        Layout { blank: WHITE, ..Layout::CODES }
    }

    fn value_of(&self, token: &str, _: &Cells) -> Option<u8> {
        if ["#", "x", "X"].contains(&token) { Some(WALL) } else { token.parse().ok().filter(|&clue| clue < WALL) }
    }

    fn board_form(&self) -> &'static str {
        "A cell is . if it is white, # or x for a wall, or 0 to 4."
    }

    /// The others are walls or bulbs.
    fn other_blanks(&self) -> &'static [&'static str] {
        &["?"]
    }

    /// The light follows from the bulbs.
    fn with_marks(&self, board: &Grid, marks: Grid) -> Grid {
        let lit = rules::with_bulbs(board, |cell| marks.cells[cell] == 1);
        Grid::from_fn(board.size, |cell| match marks.cells[cell] {
            0 => lit.cells[cell],
            CHANGED => CHANGED,
            _ => BULB,
        })
    }

    fn pzpr_token<'a>(&self, token: &'a str) -> Option<&'a str> {
        Some(match token {
            "-" => "#",
            // The player's bulbs and marks.
            "#" | "+" => ".",
            _ => token,
        })
    }

    fn read_url(&self, size: Size, body: &str) -> Result<Grid, String> {
        let wanted = size.cells();
        let (mut cells, mut absorbed) = (Vec::new(), 0);
        for c in body.chars() {
            let (wall, white) = match (c, c.to_digit(36)) {
                ('.', _) => (Some(WALL), 0),
                ('0'..='9' | 'a'..='e', Some(value)) => (Some(value as u8 % 5), value as usize / 5),
                ('g'..='z', Some(value)) => (None, value as usize - 15),
                _ => return Err(unexpected(c)),
            };
            cells.extend(wall.into_iter().chain(std::iter::repeat_n(WHITE, white)));
            absorbed = if wall.is_some() { white } else { 0 };
        }
        // The last clue may absorb white cells that lie past the end of the board. No body at all is an empty board.
        if body.is_empty() || (wanted..=wanted + absorbed).contains(&cells.len()) {
            cells.resize(wanted, WHITE);
        }
        covering(size, cells)
    }

    fn write_url(&self, board: &Grid) -> Result<String, String> {
        let (mut body, mut at) = (String::new(), 0);
        let white_from = |from: usize| board.cells[from..].iter().take_while(|&&code| code == WHITE).count();
        while let Some(&code) = board.cells.get(at) {
            let after = white_from(at + 1);
            at += 1 + match code {
                WHITE => {
                    push_gap(&mut body, 1 + after);
                    after
                }
                WALL => {
                    body.push('.');
                    0
                }
                clue => {
                    let absorbed = if at + 1 + after == board.cells.len() { 2 } else { after.min(2) };
                    body.extend(char::from_digit(u32::from(clue) + 5 * absorbed as u32, 16));
                    absorbed
                }
            };
        }
        Ok(body)
    }

    fn read_game_id(&self, [cols, rows]: [usize; 2], options: &str, description: &str) -> Result<Reading, String> {
        FACTS.check_limit(Size { rows, cols })?;
        if let Some(c) = options.chars().find(|&c| !c.is_ascii_digit() && !"bsdr".contains(c)) {
            return Err(unexpected(c));
        }
        let mut cells = Vec::new();
        for c in description.chars() {
            match c {
                '0'..='4' => cells.push(c as u8 - b'0'),
                'B' => cells.push(WALL),
                'a'..='z' => cells.extend(std::iter::repeat_n(WHITE, usize::from(c as u8 - b'a') + 1)),
                _ => return Err(unexpected(c)),
            }
        }
        if !cells.contains(&WHITE) {
            return Err("it has no white cell".into());
        }
        covering(Size { rows, cols }, cells).map(Reading::from)
    }

    fn read_walls(&self, size: Size, walls: &[(usize, usize)]) -> Result<Grid, String> {
        let mut board = Grid::filled(size, WHITE);
        for &(cell, code) in walls {
            let wall = u8::try_from(code).ok().filter(|&code| code <= WALL);
            board.cells[cell] = wall.ok_or_else(|| {
                format!(
                    "the wall at column {}, row {} has the code {code}, not 0 to 5",
                    cell % size.cols + 1,
                    cell / size.cols + 1
                )
            })?;
        }
        Ok(board)
    }

    fn rules(&self, _: Size) -> String {
        "A . is a white cell. A # is a wall, and so is a digit from 0 to 4. Put bulbs on some of the white cells. A bulb \
         lights its own cell, and the white cells in its row and its column as far as the next wall or the edge. Every \
         white cell must be lit, and no bulb may light another bulb. A wall with a digit must have exactly that many \
         bulbs on the cells that share a side with it. A # may have any number."
            .into()
    }

    fn picture_key(&self) -> &'static str {
        "The black cells are the walls."
    }

    fn answer_form(&self) -> &'static str {
        "Write * for a bulb and . for any other white cell, and copy every # and digit unchanged."
    }

    fn symbol_legend(&self) -> &'static str {
        "# a wall, 0 to 4 a numbered wall, * a bulb, . a white cell; in an unfinished answer, _ and x are unlit"
    }

    fn code_legend(&self) -> [&'static str; 2] {
        [
            "0 to 4 a wall with that number, 5 a plain wall, 6 a white cell",
            "walls as on the board, 7 a bulb, 8 a lit cell. An unfinished label also has 6 for an unlit cell, and 9 for \
             an unlit one that is known to hold no bulb",
        ]
    }

    fn disc(&self, code: u8, answer: Option<u8>) -> Option<&'static str> {
        const AMBER: &str = "#f5a400";
        (answer.unwrap_or(code) == BULB).then_some(AMBER)
    }

    fn look(&self, code: u8, answer: Option<u8>) -> Look {
        let code = answer.unwrap_or(code);
        let symbol = match code {
            ..WALL => char::from(b'0' + code),
            WALL => '#',
            WHITE if answer.is_some() => '_',
            WHITE | LIT => '.',
            BULB => '*',
            NO_BULB => 'x',
            _ => '?',
        };
        let (number, lit) = ((code < WALL).then_some(code), code == BULB || code == LIT);
        Look { symbol: symbol.into(), number, dark: code <= WALL, lit, bulb: code == BULB, filled_in: false }
    }
}
