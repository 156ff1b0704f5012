//! Light Up for the looped network: a variable for each white cell, in its two segments and beside its clues.
//! It is also told which cells touch, without which it could not see the patterns at a clue's corners.

use super::{BULB, WALL, WHITE, rules};
use crate::{Graph, Grid};

/// Kinds 0 to 4 are the neighbours of a clue with that number.
const SEGMENT: u8 = 5;
/// This plus a clue's number is the three cells around one of its corners.
const CORNER: u8 = 6;
const SIDE_BY_SIDE: u8 = 11;

/// For each white cell, its variable.
pub(super) fn variables(board: &Grid) -> Vec<usize> {
    let mut variables = vec![0; board.cells.len()];
    board.cells_where(|code| code == WHITE).enumerate().for_each(|(variable, cell)| variables[cell] = variable);
    variables
}

pub(super) fn graph(board: &Grid) -> Graph {
    let variables = variables(board);
    let white = |cell: Option<usize>| cell.filter(|&cell| board.cells[cell] == WHITE).map(|cell| variables[cell]);
    let open = board.cells_where(|code| code == WHITE).map(|_| Graph::OPEN);
    let mut graph = Graph { variables: open.collect(), ..Graph::default() };
    rules::for_each_segment(board, |segment| graph.add_group(SEGMENT, segment.iter().map(|&cell| variables[cell])));
    for clue in board.cells_where(|code| code < WALL) {
        graph.add_group(board.cells[clue], rules::white_sides(board, clue).map(|cell| variables[cell]));
        for (down, right) in [(-1, -1), (-1, 1), (1, -1), (1, 1)] {
            let cells = [(down, 0), (0, right), (down, right)].map(|step| white(board.size.step(clue, step)));
            if cells.iter().all(Option::is_some) {
                graph.add_group(CORNER + board.cells[clue], cells.into_iter().flatten());
            }
        }
    }
    for cell in board.cells_where(|code| code == WHITE) {
        for other in [(0, 1), (1, 0)].into_iter().filter_map(|step| white(board.size.step(cell, step))) {
            graph.add_group(SIDE_BY_SIDE, [variables[cell], other]);
        }
    }
    graph
}

pub(super) fn encode(board: &Grid, label: &Grid) -> Vec<bool> {
    board.cells_where(|code| code == WHITE).map(|cell| label.cells[cell] == BULB).collect()
}

pub(super) fn decode(board: &Grid, beliefs: &[f32]) -> Grid {
    let variables = variables(board);
    rules::with_bulbs(board, |cell| board.cells[cell] == WHITE && beliefs[variables[cell]] > 0.0)
}
