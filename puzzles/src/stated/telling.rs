//! A genre's boards, as their step-by-step solutions speak of them.

use super::board::{Board, Sign};
use super::margin::{Frame, Margin};
use super::{Choice, Genre};
use crate::engine::{Clue, Meaning, Place, Rule};
use crate::explain::{Fact, Stated, Subject, Teller, Wording, cell_name};
use crate::puzzle::Grids;
use crate::{Grid, Size};

pub(crate) struct Telling<'a> {
    genre: &'a Genre,
    codes: &'a Grid,
    board: Board,
    frame: Frame,
}

impl Genre {
    pub(crate) fn telling<'a>(&'a self, codes: &'a Grid, solution: Option<&Grid>) -> (Stated, Telling<'a>) {
        let (frame, board) = (self.frame(codes.size), self.unpack(codes));
        let mut subjects = Vec::new();
        for cell in frame.cells() {
            let subject = Subject { cell, digit: None, is_given: !self.is_open(codes.cells[cell]) };
            match self.choice {
                Choice::Digit => subjects
                    .extend(self.answer_codes(board.size).map(|digit| Subject { digit: Some(digit), ..subject })),
                _ => subjects.push(subject),
            }
        }
        let answer = solution.map(|solution| self.answer_values(&frame.crop(solution)));
        (Stated { statement: self.stated(&board), subjects, answer }, Telling { genre: self, codes, board, frame })
    }
}

/// "row 3" or "column 2", for one of [`Board::sights`].
pub(crate) fn line_name(size: Size, line: usize) -> String {
    match line % (size.rows + size.cols) {
        row if row < size.rows => format!("row {}", row + 1),
        later => format!("column {}", later - size.rows + 1),
    }
}

/// From where one of [`Board::sights`] is seen.
pub(crate) fn side_name(size: Size, line: usize) -> &'static str {
    let lines = size.rows + size.cols;
    [["the left", "above"], ["the right", "below"]][line / lines][usize::from(line % lines >= size.rows)]
}

impl Telling<'_> {
    /// The cells of the playing area that a clue is in, or between.
    fn cells_of(&self, clue: Clue) -> Vec<usize> {
        match clue.place {
            Place::Cell => vec![clue.at()],
            Place::Right => vec![clue.at(), clue.at() + 1],
            Place::Below => vec![clue.at(), clue.at() + self.board.size.cols],
            Place::Margin => Vec::new(),
        }
    }
}

impl Teller for Telling<'_> {
    fn board(&self) -> &Grid {
        self.codes
    }

    fn wording(&self) -> &'static Wording {
        self.genre.wording
    }

    fn margin(&self) -> Size {
        self.frame.before
    }

    fn clue_cells(&self, rule: Rule, _: bool, _: &[usize]) -> Vec<usize> {
        let cols = self.board.size.cols;
        match rule.clue {
            None => Vec::new(),
            Some(clue) if clue.place == Place::Margin => {
                self.frame.margin_cells(clue.at()).take(self.board.margins[clue.at()].len()).collect()
            }
            Some(clue) => {
                self.cells_of(clue).into_iter().map(|cell| self.frame.cell(cell / cols, cell % cols)).collect()
            }
        }
    }

    fn clue_words(&self, clue: Clue) -> [String; 2] {
        let size = self.board.size;
        let names: Vec<String> = self.cells_of(clue).into_iter().map(|cell| cell_name(size, cell)).collect();
        match clue.place {
            Place::Cell if self.genre.has_heading() => [names.concat(), self.board.value(clue).to_string()],
            Place::Cell => [names.concat(), self.genre.symbol(self.board.value(clue))],
            Place::Right | Place::Below => {
                let is_smaller = self.board.value(clue) == Sign::Smaller as u8;
                [names.join(if is_smaller { " is smaller than " } else { " is larger than " }), String::new()]
            }
            Place::Margin => {
                let numbers: Vec<String> = self.board.margins[clue.at()].iter().map(u8::to_string).collect();
                let mut place = line_name(size, clue.at());
                if self.genre.packing.margin == Margin::Around {
                    place += &format!(" from {}", side_name(size, clue.at()));
                }
                [place, if numbers.is_empty() { "none".into() } else { numbers.join(" ") }]
            }
        }
    }

    fn helper(&self, meaning: Meaning, holds: bool) -> Fact<'static> {
        self.genre.helper.expect("it has helpers")(&self.board, meaning, holds)
    }
}
