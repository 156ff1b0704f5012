//! A board that is played move by move.
//!
//! ```
//! use gridsmith_puzzles::{Grid, by_name, game::Game};
//!
//! let board = Grid::try_from(vec![vec![1, 1], vec![1, 2]])?;
//! let mut game = Game::new(by_name("hitori")?, board);
//! game.play([0, 0], Some(0))?;
//! game.play([0, 1], Some(0))?;
//! assert_eq!(game.violations()[0].rule, "repeated_number");
//! assert_eq!(game.hint()?.unwrap().step.cell, Some([0, 0]));
//! # Ok::<(), String>(())
//! ```

mod hint;
#[cfg(test)]
mod tests;
mod violations;

use crate::engine::{Literal, Watch};
use crate::explain::{Telling, unsolved};
use crate::text::{write_board, write_position};
use crate::{Grid, Puzzle, Size, UNDECIDED};
pub use hint::Hint;
use std::sync::OnceLock;
pub use violations::Breach;

pub struct Game {
    puzzle: &'static dyn Puzzle,
    board: Grid,
    /// A label, with [`UNDECIDED`] where there is no move yet.
    position: Grid,
    /// The cells that have a move, from the oldest.
    moves: Vec<usize>,
    codes: Vec<u8>,
    telling: Telling,
    watch: Watch,
    worded: Vec<violations::Worded>,
    /// It is looked for at the first hint.
    solution: OnceLock<Result<Grid, String>>,
}

/// The codes that an open cell may be given, on a board of this size.
pub fn codes(puzzle: &dyn Puzzle, size: Size) -> Vec<u8> {
    match puzzle.facts().mark {
        Some((mark, _)) => vec![puzzle.unmarked(), mark],
        None => (1..puzzle.label_codes(size) as u8).collect(),
    }
}

impl Game {
    pub fn new(puzzle: &'static dyn Puzzle, board: Grid) -> Game {
        let (position, telling) = (unsolved(puzzle, &board), puzzle.telling(&board));
        let watch = violations::watch(&telling);
        let codes = codes(puzzle, board.size);
        Game {
            puzzle,
            board,
            position,
            moves: Vec::new(),
            codes,
            telling,
            watch,
            worded: Vec::new(),
            solution: OnceLock::new(),
        }
    }

    pub fn position(&self) -> &Grid {
        &self.position
    }

    /// Its [`codes`], each with its symbol in an answer.
    pub fn choices(&self) -> Vec<(u8, String)> {
        let symbol = |code: u8| match self.puzzle.facts().mark {
            Some((mark, _)) if code != mark => ".".into(),
            _ => self.puzzle.facts().notation.look(0, Some(code)).symbol,
        };
        self.codes.iter().map(|&code| (code, symbol(code))).collect()
    }

    /// The row, the column and the code of each move that stands, from the oldest.
    pub fn moves(&self) -> impl Iterator<Item = (usize, usize, u8)> {
        let cols = self.board.size.cols;
        self.moves.iter().map(move |&cell| (cell / cols, cell % cols, self.position.cells[cell]))
    }

    /// The row and the column of the board's array at which the playing area begins, and its rows and columns.
    pub fn area(&self) -> [usize; 4] {
        let (margin, area) = (self.telling.teller.margin(), self.puzzle.area(self.board.size));
        [margin.rows, margin.cols, area.rows, area.cols]
    }

    /// Gives a cell of the board's array a code of the label, or clears it.
    pub fn play(&mut self, [row, col]: [i64; 2], code: Option<i64>) -> Result<(), String> {
        let size = self.board.size;
        if !(0..size.rows as i64).contains(&row) || !(0..size.cols as i64).contains(&col) {
            return Err(format!("({row}, {col}) is outside the {size} board, whose rows and columns count from 0"));
        }
        let cell = row as usize * size.cols + col as usize;
        if !self.puzzle.is_open(self.board.cells[cell]) {
            return Err(format!("({row}, {col}) is given by the board, and cannot be played"));
        }
        let allowed = |code: i64| {
            let found = self.codes.iter().copied().find(|&allowed| i64::from(allowed) == code);
            found.ok_or_else(|| format!("a cell cannot be {code}: its values are {:?}", self.codes))
        };
        let code = code.map(allowed).transpose()?;
        let earlier = std::mem::replace(&mut self.position.cells[cell], code.unwrap_or(UNDECIDED));
        if earlier != UNDECIDED {
            self.moves.retain(|&other| other != cell);
            self.worded.retain(|worded| !worded.breach.cells.contains(&cell));
        }
        self.moves.extend(code.map(|_| cell));
        Ok(())
    }

    /// The whole answer, once every cell is decided.
    fn answer(&self) -> Option<Grid> {
        let is_full = !self.position.cells.contains(&UNDECIDED);
        is_full.then(|| self.puzzle.complete_answer(&self.board, &self.position))
    }

    pub fn is_solved(&self) -> bool {
        self.answer().is_some_and(|answer| self.puzzle.is_solution(&self.board, &answer))
    }

    /// The board as its prompt shows it, and below that any moves.
    pub fn text(&self) -> String {
        let board = write_board(self.puzzle, &self.board);
        if self.moves.is_empty() {
            return board;
        }
        let position = write_position(self.puzzle, &self.board, &self.position);
        format!("{board}\n\nSo far, with ? for undecided:\n\n{position}")
    }

    /// What the board and the moves say of the answer's variables.
    fn decided(&self) -> impl Iterator<Item = Literal> {
        let codes = self.telling.subjects.iter().map(|subject| self.position.cells[subject.cell]).enumerate();
        codes.filter(|&(_, code)| code != UNDECIDED).map(|(number, code)| self.telling.literal(number, code))
    }
}
