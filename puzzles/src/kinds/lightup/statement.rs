//! Light Up for the engine: a variable for each white cell, as in its graph.

use super::{WALL, WHITE, graph, rules};
use crate::Grid;
use crate::engine::{Clue, Literal, Rule, Statement};

const UNLIT: Rule = Rule::new(0);
pub(super) const BULBS_SEE_EACH_OTHER: Rule = Rule::new(1);
const WRONG_CLUE: Rule = Rule::new(2);

pub(super) fn state(board: &Grid) -> Statement {
    let variables = graph::variables(board);
    let bulb = |cell: usize| Literal::answer(variables[cell]);
    let mut statement = Statement::new(board.cells_where(|code| code == WHITE).count());
    let mut in_sight = vec![Vec::new(); board.cells.len()];
    rules::for_each_segment(board, |segment| {
        statement.at_most(BULBS_SEE_EACH_OTHER, 1, segment.iter().copied().map(bulb));
        segment.iter().for_each(|&cell| in_sight[cell].extend(segment.iter().copied().filter(|&other| other != cell)));
    });
    for cell in board.cells_where(|code| code == WHITE) {
        statement.some(UNLIT.of(Clue::cell(cell)), in_sight[cell].iter().copied().chain([cell]).map(bulb));
    }
    for cell in board.cells_where(|code| code < WALL) {
        let sides = rules::white_sides(board, cell).map(bulb);
        statement.exactly(WRONG_CLUE.of(Clue::cell(cell)), board.cells[cell].into(), sides);
    }
    statement
}
