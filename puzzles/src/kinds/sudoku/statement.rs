//! Sudoku for the engine: a variable for each given, and for every digit in each blank, as in its graph.

use super::rules::Shape;
use super::{BLANK, graph};
use crate::Grid;
use crate::engine::{Clue, Literal, Rule, Statement};

/// Rows, columns and boxes are rules 0 to 2.
const GIVEN: Rule = Rule::new(3);
const ONE_DIGIT: Rule = Rule::new(4);

pub(super) fn state(board: &Grid) -> Statement {
    let shape = Shape::of(board.size);
    let variables: Vec<_> = graph::variables(board).collect();
    let holds = |cell: usize, digit: usize| match usize::from(board.cells[cell]) {
        0 => Literal::answer(variables[cell].start + digit - 1),
        given if given == digit => Literal::answer(variables[cell].start),
        _ => Literal::FALSE,
    };
    let mut statement = Statement::new(variables.last().map_or(0, |last| last.end));
    for (cell, &code) in board.cells.iter().enumerate() {
        let rule = if code == BLANK { ONE_DIGIT } else { GIVEN.of(Clue::cell(cell)) };
        statement.exactly(rule, 1, variables[cell].clone().map(Literal::answer));
    }
    for (at, house) in shape.houses.iter().enumerate() {
        for digit in 1..=shape.side {
            statement.exactly(Rule::new((at / shape.side) as u8), 1, house.iter().map(|&cell| holds(cell, digit)));
        }
    }
    statement
}
