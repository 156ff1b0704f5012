//! What a search method and a network have in common: boards in, answers and a cost out.

use crate::{Grid, Puzzle};
use serde::Serialize;

pub trait Answerer: Sync {
    /// Refuses a board that this cannot take, such as one of another size than a network's.
    fn check(&self, _board: &Grid) -> Result<(), String> {
        Ok(())
    }

    /// How many boards it likes to get at once.
    fn batch_size(&self) -> usize {
        1
    }

    /// Whether it draws no random numbers, so that every seed gives the same answer.
    fn is_deterministic(&self) -> bool {
        false
    }

    /// Answers boards that passed [`Answerer::check`]. An answer never depends on the other boards.
    fn answer(&self, boards: &[Grid]) -> Vec<Answer>;
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answer {
    /// The solution or the best try, of the board's size.
    pub grid: Option<Grid>,
    /// The number of solutions, up to 2, if that was proved.
    pub proved: Option<usize>,
    pub work: Work,
}

impl Answer {
    pub fn attempt(grid: Grid, work: Work) -> Answer {
        Answer { grid: Some(grid), proved: None, work }
    }

    /// Only the rule check can make an answer `Solved`.
    pub fn status(&self, puzzle: &dyn Puzzle, board: &Grid) -> Status {
        match (self.proved, &self.grid) {
            (Some(0), _) => Status::None,
            (Some(1), _) => Status::Unique,
            (Some(_), _) => Status::Multiple,
            (None, Some(grid)) if puzzle.is_solution(board, grid) => Status::Solved,
            (None, _) => Status::Unsolved,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Work {
    /// What the budget counts: neighbours scored, search nodes, or a network's loops.
    pub evaluations: u64,
    /// Changes made to the board.
    pub moves: u64,
    /// Moves taken back.
    pub rollbacks: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Unique,
    Multiple,
    None,
    Solved,
    Unsolved,
    Invalid,
}

impl Status {
    pub fn has_solution(self) -> bool {
        matches!(self, Status::Unique | Status::Multiple | Status::Solved)
    }

    pub fn name(self) -> &'static str {
        self.into()
    }
}
