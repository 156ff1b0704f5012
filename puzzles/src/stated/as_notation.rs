//! A genre as a [`Notation`].

use super::link::Body;
use super::{Board, Edges, Genre, MARK, Writing};
use crate::text::{Cells, INNER_BORDERS, Layout, Look, Notation, Reading};
use crate::{Grid, Size};

impl Notation for Genre {
    fn layout(&self) -> Layout {
        Layout {
            values: self.values.name,
            blank: self.values.blank,
            has_blanks: !self.has_heading(),
            stay_open: self.values.stay_open,
            has_heading: self.has_heading(),
            shows_counts: self.values.writing == Writing::Count,
            edges: self.packing.edges,
            margin: self.packing.margin,
        }
    }

    fn genres(&self) -> &'static [&'static str] {
        self.link.as_ref().map_or(&[], |link| link.names)
    }

    fn game(&self) -> &'static str {
        self.game.as_ref().map_or("", |game| game.name)
    }

    fn value_of(&self, token: &str, _: &Cells) -> Option<u8> {
        self.value_of_symbol(token)
    }

    fn board_form(&self) -> &'static str {
        self.words.board
    }

    fn pack(&self, board: Board) -> Result<Grid, String> {
        self.pack_checked(&board)
    }

    fn unpack(&self, board: &Grid) -> Board {
        Genre::unpack(self, board)
    }

    fn without_margin(&self, label: &Grid) -> Grid {
        self.frame(label.size).crop(label)
    }

    fn read_url(&self, area: Size, body: &str) -> Result<Grid, String> {
        let link = self.link.as_ref().ok_or_else(|| format!("puzz.link has no {}", self.facts.title))?;
        self.check_area(area)?;
        let (mut board, mut body) = (self.empty_board(area), Body(body.chars()));
        (link.read)(&mut body, &mut board)?;
        if !body.is_empty() {
            return Err("the URL goes on after its board, as a variant's does".into());
        }
        self.pack_checked(&board)
    }

    fn write_url(&self, board: &Grid) -> Result<String, String> {
        let link = self.link.as_ref().ok_or_else(|| format!("puzz.link has no {}", self.facts.title))?;
        Ok((link.write)(&self.unpack(board)))
    }

    fn read_game_id(&self, [cols, rows]: [usize; 2], options: &str, description: &str) -> Result<Reading, String> {
        let game = self.game.as_ref().ok_or("Simon Tatham's collection has no such game")?;
        if !game.allows(options) {
            return Err("its parameters are those of a variant, or of another game".into());
        }
        self.check_area(Size { rows, cols })?;
        let mut board = self.empty_board(Size { rows, cols });
        (game.read)(description, &mut board)?;
        self.pack_checked(&board).map(Reading::from)
    }

    fn rules(&self, _: Size) -> String {
        self.words.rules.into()
    }

    fn picture_key(&self) -> &'static str {
        self.words.picture
    }

    fn answer_form(&self) -> &'static str {
        self.words.answer
    }

    fn symbol_legend(&self) -> &'static str {
        self.words.legend
    }

    fn code_legend(&self) -> [&'static str; 2] {
        self.words.codes
    }

    /// Only a cell's own value: its edges, and a margin, show in the whole board's text and picture.
    fn look(&self, code: u8, answer: Option<u8>) -> Look {
        let symbol = self.answer_symbol(self.packing.edges.unpack(code).0, answer.unwrap_or(0));
        let dark = self.facts.mark.is_some() && answer == Some(MARK);
        Look { symbol, dark, ..Look::default() }
    }

    /// An answer has only the playing area.
    fn text(&self, board: &Grid, answer: Option<&Grid>) -> Option<Vec<String>> {
        Some(match answer {
            Some(answer) => self.write_answer(&self.unpack(board), &self.frame(board.size).crop(answer)),
            None => self.write_board(&self.unpack(board)),
        })
    }

    fn text_key(&self, board: &Grid) -> Option<String> {
        let [right, below] = INNER_BORDERS;
        let of_inner = format!(
            " A {right} after a cell is a border on its right, and a {below} one below it, that ends inside the room and counts like any other."
        );
        let has_inner = self.packing.edges == Edges::Borders && !self.unpack(board).inner_borders().is_empty();
        Some(self.words.board.to_string() + if has_inner { &of_inner } else { "" })
    }

    fn figure(&self, board: &Grid, answer: Option<&Grid>) -> Option<String> {
        let frame = self.frame(board.size);
        let answer = answer.map_or_else(|| Grid::filled(frame.area, 0), |answer| frame.crop(answer));
        Some(self.picture(&self.unpack(board), &answer))
    }
}
