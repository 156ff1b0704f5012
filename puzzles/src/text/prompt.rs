//! Puzzles as questions for a language model, and the reward for its replies.

use super::read_answer;
use crate::{Grid, Puzzle};

/// The rules, the board, and the form of the answer.
pub fn write_prompt(puzzle: &dyn Puzzle, board: &Grid) -> String {
    let (facts, rows, cols) = (puzzle.facts(), board.size.rows, board.size.cols);
    let (title, rules, form) = (facts.title, facts.notation.rules(board.size), facts.notation.answer_form());
    let grid = spaced_rows(puzzle, board, None);
    format!(
        "Solve this {title} puzzle of {rows} rows and {cols} columns.\n\n{rules}\n\nThe board:\n\n{grid}\n\n\
         Write the finished grid in the same layout: {rows} lines of {cols} cells, with a space between cells. {form} \
         Give exactly one grid, and put it at the end of your reply between <answer> and </answer>."
    )
}

/// An answer in the form that the prompt asks for, without the element around it.
pub fn write_answer(puzzle: &dyn Puzzle, board: &Grid, answer: &Grid) -> String {
    spaced_rows(puzzle, board, Some(answer))
}

/// Whether the answer in a reply obeys every rule. It is found as `score` finds it.
pub fn earns_reward(puzzle: &dyn Puzzle, board: &Grid, reply: String) -> bool {
    let answer = read_answer(puzzle, board, &reply.into());
    answer.is_ok_and(|answer| puzzle.is_solution(board, &answer.into_grid()))
}

/// Spaces keep a tokeniser from running cells together.
fn spaced_rows(puzzle: &dyn Puzzle, board: &Grid, answer: Option<&Grid>) -> String {
    let mut text = String::with_capacity(2 * board.cells.len());
    for (cell, (_, col)) in board.size.places().enumerate() {
        let look = puzzle.facts().notation.look(board.cells[cell], answer.map(|grid| grid.cells[cell]));
        text += &look.symbol;
        text.push(if col + 1 == board.size.cols { '\n' } else { ' ' });
    }
    text.pop();
    text
}
