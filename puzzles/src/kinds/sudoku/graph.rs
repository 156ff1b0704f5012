//! Sudoku for the looped network: a variable for each given, and for every digit in each blank, even a digit that a
//! given rules out. Each lies in its cell's group and in its digit's row, column and box, and is grouped again
//! with those that share both a line and a box with it.

use super::BLANK;
use super::rules::Shape;
use crate::{Graph, Grid};
use std::ops::Range;

const CELL: u8 = 0;
const LINE: u8 = 1;
const BOX: u8 = 2;
const LINE_IN_BOX: u8 = 3;

/// The variables of each cell.
pub(super) fn variables(board: &Grid) -> impl Iterator<Item = Range<usize>> {
    board.cells.iter().scan(0, |next, &code| {
        let first = *next;
        *next += if code == BLANK { board.size.rows } else { 1 };
        Some(first..*next)
    })
}

pub(super) fn graph(board: &Grid) -> Graph {
    let shape = Shape::of(board.size);
    let variables: Vec<Range<usize>> = variables(board).collect();
    let mut graph = Graph::default();
    for (&code, of_cell) in board.cells.iter().zip(&variables) {
        graph.variables.resize(of_cell.end, if code == BLANK { Graph::OPEN } else { Graph::GIVEN });
        graph.add_group(CELL, of_cell.clone());
    }
    let mut add_groups = |kind, cells: &[usize]| {
        for digit in 0..shape.side {
            let members = cells.iter().filter_map(|&cell| match board.cells[cell] {
                BLANK => Some(variables[cell].start + digit),
                given => (usize::from(given) == digit + 1).then_some(variables[cell].start),
            });
            if kind != LINE_IN_BOX || members.clone().count() > 1 {
                graph.add_group(kind, members);
            }
        }
    };
    for line in &shape.houses[..2 * shape.side] {
        add_groups(LINE, line);
        let same_box = |&a: &usize, &b: &usize| shape.houses_of[a][2] == shape.houses_of[b][2];
        line.chunk_by(same_box).for_each(|cells| add_groups(LINE_IN_BOX, cells));
    }
    shape.boxes().iter().for_each(|cells| add_groups(BOX, cells));
    graph
}

pub(super) fn encode(board: &Grid, label: &Grid) -> Vec<bool> {
    let mut values = Vec::new();
    for (&code, &answer) in board.cells.iter().zip(&label.cells) {
        match code {
            BLANK => values.extend((1..=board.size.rows as u8).map(|digit| digit == answer)),
            _ => values.push(true),
        }
    }
    values
}

pub(super) fn decode(board: &Grid, beliefs: &[f32]) -> Grid {
    let likeliest = |beliefs: &[f32]| (0..beliefs.len()).max_by(|&a, &b| beliefs[a].total_cmp(&beliefs[b]));
    let digits = board.cells.iter().zip(variables(board)).map(|(&code, of_cell)| match code {
        BLANK => likeliest(&beliefs[of_cell]).map_or(BLANK, |digit| digit as u8 + 1),
        given => given,
    });
    Grid { size: board.size, cells: digits.collect() }
}
