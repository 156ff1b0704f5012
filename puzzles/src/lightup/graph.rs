//! Light Up for the looped network: a variable for each white cell, in its two segments and beside its clues.

use super::{BULB, WALL, WHITE, rules};
use crate::{Graph, Grid};

/// Kinds 0 to 4 are the neighbours of a clue with that number.
const SEGMENT: u8 = 5;

/// For each white cell, its variable.
fn variables(board: &Grid) -> Vec<usize> {
    let mut variables = vec![0; board.cells.len()];
    board.cells_where(|code| code == WHITE).enumerate().for_each(|(variable, cell)| variables[cell] = variable);
    variables
}

pub(super) fn graph(board: &Grid) -> Graph {
    let variables = variables(board);
    let open = board.cells_where(|code| code == WHITE).map(|_| Graph::OPEN);
    let mut graph = Graph { variables: open.collect(), ..Graph::default() };
    rules::for_each_segment(board, |segment| graph.add_group(SEGMENT, segment.iter().map(|&cell| variables[cell])));
    for clue in board.cells_where(|code| code < WALL) {
        graph.add_group(board.cells[clue], rules::white_sides(board, clue).map(|cell| variables[cell]));
    }
    graph
}

pub(super) fn encode(board: &Grid, label: &Grid) -> Vec<bool> {
    board.cells_where(|code| code == WHITE).map(|cell| label.cells[cell] == BULB).collect()
}

pub(super) fn decode(board: &Grid, beliefs: &[f32]) -> Grid {
    let variables = variables(board);
    rules::with_bulbs(board, |cell| beliefs[variables[cell]] > 0.0)
}
