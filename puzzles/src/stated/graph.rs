//! What `looped` is shown of a board: its statement, without the patterns and with any hints.

use super::board::Board;
use super::{Choice, Genre};
use crate::{Graph, Grid, Statement};

impl Genre {
    pub(super) fn stated_without_patterns(&self, board: &Board) -> Statement {
        let mut statement = self.stated(board);
        statement.keep_rules(self.rules.len() - self.patterns);
        statement
    }

    pub(super) fn graph_of(&self, board: &Grid) -> Graph {
        let board = self.unpack(board);
        let mut statement = self.stated_without_patterns(&board);
        (self.hints)(&board, &mut statement);
        let mut graph = self.shown(&board, statement).graph();
        if self.choice == Choice::Digit {
            let kinds = |&digit: &u8| if digit == 0 { vec![Graph::OPEN; board.size.rows] } else { vec![Graph::GIVEN] };
            graph.variables.iter_mut().zip(board.values.iter().flat_map(kinds)).for_each(|(kind, own)| *kind = own);
        }
        graph
    }

    /// A network gets one variable for a given digit, as in a Sudoku. The engine keeps them all, since it thins givens.
    pub(super) fn shown_variables(&self, board: &Board) -> Option<Vec<bool>> {
        let of_cell = |&given: &u8| self.answer_codes(board.size).map(move |digit| given == 0 || given == digit);
        (self.choice == Choice::Digit).then(|| board.values.iter().flat_map(of_cell).collect())
    }

    pub(super) fn shown(&self, board: &Board, statement: Statement) -> Statement {
        match self.shown_variables(board) {
            Some(is_shown) => statement.with_only(&is_shown),
            None => statement,
        }
    }
}
