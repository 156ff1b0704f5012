//! Hitori for the looped network: a variable for each cell, grouped with its twins and paired with each cell that it
//! touches. Its kind tells whether it lies on the board's edge or in a corner.

use super::{SHADED, rules};
use crate::{Graph, Grid};

const TWINS: u8 = 0;
const SIDE_BY_SIDE: u8 = 1;
const CORNER_TO_CORNER: u8 = 2;

pub(super) fn graph(board: &Grid) -> Graph {
    let size = board.size;
    let outer = |at: usize, length: usize| u8::from(at == 0 || at == length - 1);
    let kinds = size.places().map(|(row, col)| Graph::OPEN + outer(row, size.rows) + outer(col, size.cols));
    let mut graph = Graph { variables: kinds.collect(), ..Graph::default() };
    rules::for_each_twin_group(board, |twins| graph.add_group(TWINS, twins.iter().copied()));
    for (kind, steps) in [(SIDE_BY_SIDE, [(0, 1), (1, 0)]), (CORNER_TO_CORNER, [(1, -1), (1, 1)])] {
        for cell in 0..size.cells() {
            steps
                .iter()
                .filter_map(|&step| size.step(cell, step))
                .for_each(|other| graph.add_group(kind, [cell, other]));
        }
    }
    graph
}

pub(super) fn encode(label: &Grid) -> Vec<bool> {
    label.cells.iter().map(|&code| code == SHADED).collect()
}

pub(super) fn decode(board: &Grid, beliefs: &[f32]) -> Grid {
    Grid::from_fn(board.size, |cell| u8::from(beliefs[cell] > 0.0))
}
