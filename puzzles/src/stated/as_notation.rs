//! A genre as a [`Notation`], and what the reader asks of its strict forms.

use super::link::Body;
use super::margin::Frame;
use super::{Genre, MARK, Writing};
use crate::puzzle::Grids;
use crate::text::{Fault, Look, Notation, Reading, excerpt};
use crate::{Grid, Size};

impl Notation for Genre {
    fn strict(&self) -> Option<&Genre> {
        Some(self)
    }

    fn genres(&self) -> &'static [&'static str] {
        self.link.as_ref().map_or(&[], |link| link.names)
    }

    fn game(&self) -> &'static str {
        self.game.as_ref().map_or("", |game| game.name)
    }

    fn read_cells(&self, size: Size, tokens: &[&str]) -> Result<Reading, (usize, String)> {
        let rows: Vec<String> = tokens.chunks(size.cols.max(1)).map(|row| row.join(",")).collect();
        self.read_book(&rows.join("\n")).map_err(|fault| (fault.offset * size.cols, fault.cause))
    }

    fn read_answer(&self, board: &Grid, tokens: &[&str]) -> Result<Grid, (usize, String)> {
        let symbols =
            self.without_margin(board, tokens).ok_or_else(|| (0, format!("it has {} cells", tokens.len())))?;
        let code = |(at, (symbol, value)): (usize, (&str, u8))| {
            let refusal = || (at, format!("{} is not a cell of an answer. {}", excerpt(symbol), self.words.answer));
            self.answer_code(value, symbol).ok_or_else(refusal)
        };
        let cells =
            symbols.into_iter().zip(self.unpack(board).values).enumerate().map(code).collect::<Result<_, _>>()?;
        Ok(self.as_label(board, Grid { size: self.area(board.size), cells }))
    }

    fn read_url(&self, _: &str, _: usize) -> Result<Vec<u8>, String> {
        Err(format!("a URL of {} cannot be read without its size", self.facts.title))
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

    fn figure(&self, board: &Grid, answer: Option<&Grid>) -> Option<String> {
        let frame = self.frame(board.size);
        let answer = answer.map_or_else(|| Grid::filled(frame.area, 0), |answer| frame.crop(answer));
        Some(self.picture(&self.unpack(board), &answer))
    }
}

impl Genre {
    /// How the text form shows a board.
    pub(crate) fn board_form(&self) -> &'static str {
        self.words.board
    }

    /// Whether this letter is a cell's symbol.
    pub(crate) fn has_letter(&self, letter: char) -> bool {
        matches!(self.values.writing, Writing::Symbols(symbols) if symbols.iter().any(|symbol| symbol.starts_with(letter)))
    }

    /// The lines of a board's text, or of an answer's. That has only the playing area.
    pub(crate) fn write_text(&self, board: &Grid, answer: Option<&Grid>) -> Vec<String> {
        match answer {
            Some(answer) => self.write_answer(&self.unpack(board), &self.frame(board.size).crop(answer)),
            None => self.write_board(&self.unpack(board)),
        }
    }

    pub(crate) fn read_text(&self, text: &str) -> Result<Reading, Fault> {
        self.read_book(text)
    }

    /// Reads what follows the size in a URL.
    pub(crate) fn read_link(&self, area: Size, body: &str) -> Result<Reading, String> {
        let link = self.link.as_ref().ok_or_else(|| format!("puzz.link has no {}", self.facts.title))?;
        self.check_area(area)?;
        let (mut board, mut body) = (self.empty_board(area), Body(body.chars()));
        (link.read)(&mut body, &mut board)?;
        if !body.is_empty() {
            return Err("the URL goes on after its board, as a variant's does".into());
        }
        self.pack_checked(&board).map(Reading::from)
    }

    /// An answer may have no margin, that of the codes, or that of the text.
    fn answer_frames(&self, board: &Grid) -> [Frame; 3] {
        let frame = self.frame(board.size);
        let bare = Frame { whole: frame.area, before: Size::square(0), ..frame };
        [bare, frame, self.shown_frame(&self.unpack(board))]
    }

    /// The playing area of an answer in any of those.
    pub(crate) fn without_margin<'a>(&self, board: &Grid, tokens: &[&'a str]) -> Option<Vec<&'a str>> {
        let frame = self.answer_frames(board).into_iter().find(|frame| frame.whole.cells() == tokens.len())?;
        Some(frame.cells().map(|cell| tokens[cell]).collect())
    }

    pub(crate) fn answer_sizes(&self, board: &Grid) -> Vec<Size> {
        let mut sizes = self.answer_frames(board).map(|frame| frame.whole).to_vec();
        sizes.dedup();
        sizes
    }
}
