//! A genre's boards, as their step-by-step solutions speak of them.

use super::board::{Board, Sign};
use super::margin::{Frame, Margin};
use super::{Choice, Genre};
use crate::engine::{Clue, Place, Rule};
use crate::explain::{Subject, Teller, Telling, Wording, cell_name};
use crate::puzzle::Grids;
use crate::{Grid, Size};

struct StatedTeller {
    wording: &'static Wording,
    codes: Grid,
    board: Board,
    frame: Frame,
    margin: Margin,
    /// For each value of a cell.
    symbols: Vec<String>,
}

impl Genre {
    pub(super) fn telling_of(&self, codes: &Grid) -> Telling {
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
        let symbol = |value: u8| if self.has_heading() { value.to_string() } else { self.symbol(value) };
        let symbols = (0..=board.values.iter().copied().max().unwrap_or(0)).map(symbol).collect();
        let (statement, wording, margin) = (self.stated(&board), self.wording, self.packing.margin);
        Telling::new(statement, subjects, StatedTeller { wording, codes: codes.clone(), board, frame, margin, symbols })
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

impl StatedTeller {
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

impl Teller for StatedTeller {
    fn board(&self) -> &Grid {
        &self.codes
    }

    fn wording(&self) -> &'static Wording {
        self.wording
    }

    fn unpacked(&self) -> &Board {
        &self.board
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
            Place::Cell => [names.concat(), self.symbols[usize::from(self.board.value(clue))].clone()],
            Place::Right | Place::Below => {
                let is_smaller = self.board.value(clue) == Sign::Smaller as u8;
                [names.join(if is_smaller { " < " } else { " > " }), String::new()]
            }
            Place::Margin => {
                let numbers: Vec<String> = self.board.margins[clue.at()].iter().map(u8::to_string).collect();
                let mut place = line_name(size, clue.at());
                if self.margin == Margin::Around {
                    place += &format!(" from {}", side_name(size, clue.at()));
                }
                [place, numbers.join(" ")]
            }
        }
    }
}
