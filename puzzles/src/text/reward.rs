//! What a language model's reply earns.

use super::reply::closed_answers;
use super::{read_answer, samples};
use crate::explain::{self, Detail, Step};
use crate::{Grid, Puzzle};
use serde_json::Value;

/// How a reply is judged. By default its answer is found as `score` finds it, and earns 1 or 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reward {
    /// The answer counts only in a closed `<answer>` after any thinking.
    pub is_strict: bool,
    /// A wrong answer earns less than 1 for the cells that the solution decides before its first wrong one.
    pub is_partial: bool,
}

impl Reward {
    /// The mean over the [`samples`] of a reply.
    pub fn of(self, puzzle: &dyn Puzzle, board: &Grid, reply: &Value) -> f64 {
        let samples = samples(puzzle, board, reply);
        samples.iter().map(|sample| self.of_sample(puzzle, board, sample)).sum::<f64>() / samples.len() as f64
    }

    fn of_sample(self, puzzle: &dyn Puzzle, board: &Grid, sample: &Value) -> f64 {
        let Ok(answer) = read_answer(puzzle, board, sample) else { return 0.0 };
        if self.is_strict {
            let closed = read_answer(puzzle, board, &closed_answers(sample.as_str().unwrap_or_default()).into());
            // A closed draft earns nothing where the last answer is another.
            if closed.as_ref() != Ok(&answer) {
                return 0.0;
            }
        }
        match answer.into_grid() {
            answer if puzzle.is_solution(board, &answer) => 1.0,
            answer if self.is_partial => progress(puzzle, board, &answer),
            _ => 0.0,
        }
    }
}

/// The share of the cells that a wrong answer has right before its first wrong one, in the solution's order. Many solutions begin with a run of
/// cells that are all empty or all marked, which a constant answer would get too, so that run counts for nothing.
fn progress(puzzle: &dyn Puzzle, board: &Grid, answer: &Grid) -> f64 {
    let Ok((proof, _)) = explain::solve(puzzle, board, Detail::Order) else { return 0.0 };
    let steps = proof.outline();
    let decided: Vec<&Step> = steps.iter().filter(|step| step.decided_cell().is_some()).collect();
    let free = decided.iter().take_while(|step| step.value == decided[0].value).count();
    let right = decided.iter().take_while(|step| !step.is_contradicted_by(puzzle, answer)).count();
    let open = board.cells_where(|code| puzzle.is_open(code)).count();
    // An answer may agree with every step and still break a rule, as by changing a clue.
    right.saturating_sub(free) as f64 / (open.saturating_sub(free) + 1) as f64
}
