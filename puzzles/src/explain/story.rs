//! A solution as text for a reader.

use super::Proof;
use super::narrator::{Narrator, Round};
use crate::text::{write_answer, write_position};
use crate::{Grid, Puzzle, UNDECIDED};

/// The grid is drawn again once it has gained this share of its open cells, and at least so many.
const STAGES: usize = 4;
const FEWEST_CELLS_A_STAGE: usize = 10;
const INDENT: &str = "  ";

pub struct Story {
    pub text: String,
    /// For each of its waves, the places of the steps that it tells.
    pub waves: Vec<Vec<usize>>,
}

impl Proof {
    pub fn story(&self, puzzle: &dyn Puzzle) -> Story {
        let board = self.telling.teller.board();
        let mut position = unsolved(puzzle, board);
        let rounds = Narrator::rounds(&self.telling, &self.deductions, position.clone());
        let mut undecided = position.cells_where(|code| code == UNDECIDED).count();
        let stage = undecided.div_ceil(STAGES).max(FEWEST_CELLS_A_STAGE);
        let (mut text, mut undrawn) = (String::new(), 0);
        for (number, round) in (1..).zip(&rounds) {
            text += &format!("Wave {number}\n");
            write_round(&mut text, round, 1);
            for (cell, code) in round.places.iter().filter_map(|&at| self.telling.decision(self.deductions[at].literal))
            {
                position.cells[cell] = code;
                undecided -= 1;
                undrawn += 1;
            }
            if undrawn >= stage && undecided > stage / 2 && number < rounds.len() {
                text += &format!("\nSo far, with ? for undecided:\n{}\n\n", write_position(puzzle, board, &position));
                undrawn = 0;
            }
        }
        text += &match undecided {
            0 => format!("\nThe answer:\n{}\n", write_answer(puzzle, board, &position)),
            _ => format!("\nThat leaves, with ? for undecided:\n{}\n", write_position(puzzle, board, &position)),
        };
        Story { text, waves: rounds.into_iter().map(|round| round.places).collect() }
    }

    /// Only the sentences, from a position on.
    pub(crate) fn sentences(&self, position: Grid) -> String {
        let mut text = String::new();
        for round in Narrator::rounds(&self.telling, &self.deductions, position) {
            write_round(&mut text, &round, 0);
        }
        text.trim_end().into()
    }
}

fn write_round(text: &mut String, round: &Round, indent: usize) {
    for sentence in &round.sentences {
        text.extend(std::iter::repeat_n(INDENT, indent + sentence.depth));
        text.extend([&sentence.text, "\n"]);
    }
}

/// A label in which each open cell is undecided.
pub(crate) fn unsolved(puzzle: &dyn Puzzle, board: &Grid) -> Grid {
    let mut position = puzzle.complete_answer(board, &Grid::filled(board.size, 0));
    board.cells_where(|code| puzzle.is_open(code)).for_each(|cell| position.cells[cell] = UNDECIDED);
    position
}
