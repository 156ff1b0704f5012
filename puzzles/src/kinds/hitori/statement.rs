//! Hitori for the engine: a variable for each cell, as in its graph.

use super::rules;
use crate::Grid;
use crate::engine::{Clue, Literal, Rule, Statement};

pub(super) const REPEATED_NUMBER: Rule = Rule::new(0);
const SHADED_CELLS_TOUCH: Rule = Rule::new(1);
const CUT_OFF_REGION: Rule = Rule::new(2);

pub(super) fn state(board: &Grid) -> Statement {
    let (size, shaded) = (board.size, Literal::answer);
    let mut statement = Statement::new(size.cells());
    rules::for_each_twin_group(board, |twins| {
        statement.at_most(REPEATED_NUMBER.of(Clue::cell(twins[0])), 1, twins.iter().map(|&cell| !shaded(cell)));
    });
    for pair in size.pairs() {
        statement.at_most(SHADED_CELLS_TOUCH, 1, pair.map(shaded));
    }
    statement.connected(CUT_OFF_REGION, size, (0..size.cells()).map(|cell| !shaded(cell)).collect(), None);
    if size.cells() == 1 {
        statement.holds(CUT_OFF_REGION, !shaded(0));
    }
    statement
}
