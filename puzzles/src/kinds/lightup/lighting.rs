//! Any set of bulbs on a board, with the paper's fitness kept up to date as they change.

use super::{BULB, WALL, WHITE, rules};
use crate::Grid;

/// The fitness that one conflict costs.
const CONFLICT_COST: f64 = 3.0;

#[derive(Clone)]
pub(super) struct Lighting<'a> {
    pub board: &'a Grid,
    pub segments: Vec<Vec<usize>>,
    /// The row segment and the column segment of each white cell.
    pub segments_of: Vec<Vec<usize>>,
    /// The clues beside each white cell.
    clues_of: Vec<Vec<usize>>,
    pub is_bulb: Vec<bool>,
    bulbs_in: Vec<i32>,
    /// For each clue, its bulbs less its number.
    pub surplus: Vec<i32>,
    white: i32,
    pub unlit: i32,
    /// Each bulb beyond the first in a segment, and each bulb too many or too few at a clue.
    pub conflicts: i32,
}

impl<'a> Lighting<'a> {
    pub fn new(board: &'a Grid) -> Self {
        let cells = board.cells.len();
        let (mut segments, mut segments_of) = (Vec::new(), vec![Vec::new(); cells]);
        rules::for_each_segment(board, |segment| {
            segment.iter().for_each(|&cell| segments_of[cell].push(segments.len()));
            segments.push(segment.to_vec());
        });
        let clues_beside = |cell| board.size.sides(cell).filter(|&side| board.cells[side] < WALL).collect();
        let surplus: Vec<i32> =
            board.cells.iter().map(|&code| if code < WALL { -i32::from(code) } else { 0 }).collect();
        let white = board.cells_where(|code| code == WHITE).count() as i32;
        Lighting {
            board,
            clues_of: (0..cells).map(clues_beside).collect(),
            is_bulb: vec![false; cells],
            bulbs_in: vec![0; segments.len()],
            conflicts: -surplus.iter().sum::<i32>(),
            unlit: white,
            segments,
            segments_of,
            surplus,
            white,
        }
    }

    /// Adds a bulb to a white cell, or removes the one that is there.
    pub fn toggle(&mut self, cell: usize) {
        self.is_bulb[cell] ^= true;
        let change = if self.is_bulb[cell] { 1 } else { -1 };
        for (direction, &segment) in self.segments_of[cell].iter().enumerate() {
            let others = self.bulbs_in[segment] - i32::from(change < 0);
            self.bulbs_in[segment] += change;
            if others > 0 {
                self.conflicts += change;
            } else {
                let dark_across = |cell: &&usize| self.bulbs_in[self.segments_of[**cell][1 - direction]] == 0;
                self.unlit -= change * self.segments[segment].iter().filter(dark_across).count() as i32;
            }
        }
        for &clue in &self.clues_of[cell] {
            self.conflicts += (self.surplus[clue] + change).abs() - self.surplus[clue].abs();
            self.surplus[clue] += change;
        }
    }

    pub fn is_lit(&self, cell: usize) -> bool {
        self.segments_of[cell].iter().any(|&segment| self.bulbs_in[segment] > 0)
    }

    /// Whether a clue beside `cell` has all its bulbs already.
    pub fn is_ruled_out(&self, cell: usize) -> bool {
        self.clues_of[cell].iter().any(|&clue| self.surplus[clue] >= 0)
    }

    pub fn is_solved(&self) -> bool {
        self.unlit == 0 && self.conflicts == 0
    }

    pub fn fitness(&self) -> f64 {
        100.0 - 100.0 * f64::from(self.unlit) / f64::from(self.white.max(1)) - CONFLICT_COST * f64::from(self.conflicts)
    }
}

/// The paper's fitness of an answer's bulbs: the percentage of white cells that they light, less 3 for each conflict.
pub(super) fn fitness(board: &Grid, answer: &Grid) -> f64 {
    let mut lighting = Lighting::new(board);
    board
        .cells_where(|code| code == WHITE)
        .filter(|&cell| answer.cells[cell] == BULB)
        .for_each(|cell| lighting.toggle(cell));
    lighting.fitness()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Size, Stream, seeded};
    use rand::Rng;
    use rand::seq::IndexedRandom;

    #[test]
    fn incremental_counts_match_counts_from_scratch() {
        for index in 0..50 {
            let rng = &mut seeded(0, Stream::Sample, index);
            let board = Grid::from_fn(Size { rows: 6, cols: 9 }, |_| rng.random_range(0..20).min(WHITE));
            let white: Vec<usize> = board.cells_where(|code| code == WHITE).collect();
            let mut lighting = Lighting::new(&board);
            for _ in 0..100 {
                lighting.toggle(*white.choose(rng).unwrap());
                let answer = rules::with_bulbs(&board, |cell| lighting.is_bulb[cell]);
                let mut conflicts = 0;
                rules::for_each_segment(&board, |segment| {
                    conflicts += segment.iter().filter(|&&cell| lighting.is_bulb[cell]).count().saturating_sub(1);
                });
                for clue in board.cells_where(|code| code < WALL) {
                    let bulbs = board.size.sides(clue).filter(|&cell| lighting.is_bulb[cell]).count();
                    conflicts += bulbs.abs_diff(board.cells[clue].into());
                }
                let lit = answer.cells_where(|code| code > WHITE).count();
                let expected = 100.0 * lit as f64 / white.len() as f64 - 3.0 * conflicts as f64;
                assert!((lighting.fitness() - expected).abs() < 1e-9);
                assert_eq!(lighting.is_solved(), rules::violations(&board, &answer).is_empty());
            }
        }
    }
}
