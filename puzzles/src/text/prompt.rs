//! Puzzles as questions for a language model.

use super::value::{Source, read_board};
use super::{Format, ReadOptions};
use crate::stated::aligned;
use crate::{Grid, Puzzle, Size, UNDECIDED};

const BEFORE_BOARD: &str = "The board:";
const AFTER_BOARD: &str = "Write the finished grid";

/// The rules, the board, and the form of the answer.
pub fn write_prompt(puzzle: &dyn Puzzle, board: &Grid) -> String {
    question(puzzle, board, &format!("{BEFORE_BOARD}\n\n{}", write_board(puzzle, board)))
}

/// The same for a model that gets the board as a picture.
pub fn write_picture_prompt(puzzle: &dyn Puzzle, board: &Grid) -> String {
    const SHOWN: &str = "The board is in the picture, and the symbols above are how its cells are written as text.";
    question(puzzle, board, format!("{SHOWN} {}", puzzle.facts().notation.picture_key()).trim_end())
}

fn question(puzzle: &dyn Puzzle, board: &Grid, shown: &str) -> String {
    let (facts, Size { rows, cols }) = (puzzle.facts(), puzzle.area(board.size));
    let (title, mut rules, form) = (facts.title, facts.notation.rules(board.size), facts.notation.answer_form());
    let mut layout = "in the same layout:";
    if let Some(key) = facts.notation.text_key(board) {
        (rules, layout) = (format!("{rules} {key}"), "as");
    }
    format!(
        "Solve this {title} puzzle of {rows} rows and {cols} columns.\n\n{rules}\n\n{shown}\n\n\
         {AFTER_BOARD} {layout} {rows} lines of {cols} cells, with a space between cells. {form} \
         Give exactly one grid, and put it at the end of your reply between <answer> and </answer>."
    )
}

/// The board of each of our prompts in a text.
pub(super) fn boards_in(puzzle: &dyn Puzzle, text: &str) -> impl Iterator<Item = Grid> {
    let shown = text.split(BEFORE_BOARD).skip(1).filter_map(|rest| rest.split_once(AFTER_BOARD));
    let options = ReadOptions { format: Format::Grid, ..ReadOptions::default() };
    let read = move |text: &str| read_board(Source { puzzle, options: &options, is_block: true }, &text.into());
    shown.filter_map(move |(text, _)| Some(read(text).ok()?.board))
}

/// An answer in the form that the prompt asks for, without the element around it.
pub fn write_answer(puzzle: &dyn Puzzle, board: &Grid, answer: &Grid) -> String {
    spaced_rows(puzzle, board, Some(answer))
}

/// A board as its prompt shows it.
pub fn write_board(puzzle: &dyn Puzzle, board: &Grid) -> String {
    spaced_rows(puzzle, board, None)
}

/// An unfinished answer in that form, with ? for each cell that is [`UNDECIDED`].
pub fn write_position(puzzle: &dyn Puzzle, board: &Grid, position: &Grid) -> String {
    if !position.cells.contains(&UNDECIDED) {
        return write_answer(puzzle, board, position);
    }
    let answer = write_answer(puzzle, board, position);
    let area = puzzle.facts().notation.without_margin(position);
    let symbol = |(symbol, &code): (&str, &u8)| if code == UNDECIDED { "?".into() } else { symbol.into() };
    let symbols: Vec<String> = answer.split_whitespace().zip(&area.cells).map(symbol).collect();
    aligned(area.size, &symbols, false).join("\n")
}

/// Spaces keep a tokeniser from running cells together.
pub(super) fn spaced_rows(puzzle: &dyn Puzzle, board: &Grid, answer: Option<&Grid>) -> String {
    if let Some(lines) = puzzle.facts().notation.text(board, answer) {
        return lines.join("\n");
    }
    let mut text = String::with_capacity(2 * board.cells.len());
    for (cell, (_, col)) in board.size.places().enumerate() {
        let look = puzzle.facts().notation.look(board.cells[cell], answer.map(|grid| grid.cells[cell]));
        text += &look.symbol;
        text.push(if col + 1 == board.size.cols { '\n' } else { ' ' });
    }
    text.pop();
    text
}
