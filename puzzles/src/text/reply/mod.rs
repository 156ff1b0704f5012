//! Finding the answer in a language model's reply: drop the thinking, strip the markup, and read cells.
//!
//! Which grid is taken never depends on whether it is right, so a reply gains nothing by offering several.

mod grids;
mod markup;
mod samples;

use super::prompt::spaced_rows;
use super::value::{Written, answer_sizes, read_tokens, read_whole_answer};
use crate::{Grid, Puzzle, Size};
use grids::{Scanner, Tokens};
use regex::Regex;
pub use samples::samples;
use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::LazyLock;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

static THINKING_ENDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)</think(ing)?>"));
static THINKING_BEGINS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)<think(ing)?>"));
static ANSWER_BEGINS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)<answer>"));
static ANSWER_ENDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)</answer>"));

fn without_thinking(reply: &str) -> &str {
    let after_thinking = THINKING_ENDS.split(reply).last().unwrap_or_default();
    THINKING_BEGINS.split(after_thinking).next().unwrap_or_default()
}

/// A reply with nothing left but the closed `<answer>` elements after its thinking.
pub(super) fn closed_answers(reply: &str) -> String {
    let elements = ANSWER_BEGINS.split(without_thinking(reply)).skip(1);
    let contents = elements.filter_map(|element| Some(&element[..ANSWER_ENDS.find(element)?.start()]));
    contents.map(|content| format!("<answer>{content}</answer>")).collect()
}

/// The answer in the last `<answer>` element that holds a grid, or else the reply's last grid.
pub(super) fn find_answer(puzzle: &dyn Puzzle, board: &Grid, reply: &str) -> Option<Written> {
    let said = without_thinking(reply);
    let search = Search { puzzle, board, sizes: answer_sizes(puzzle, board) };
    if let Some(answer) = search.read_whole(said) {
        return Some(answer);
    }
    // A board's signs, letters or margin could pass for rows of an answer.
    let (shown, unanswered) = (spaced_rows(puzzle, board, None), search.unanswered());
    let said: &str = &if shown == unanswered { Cow::from(said) } else { said.replace(&shown, "(the board)").into() };
    let scanners: Vec<Scanner> = search.sizes.iter().map(|&size| Scanner::new(puzzle, board, size)).collect();
    let (scanner, cells) = (&scanners[0], search.sizes[0].cells());
    let elements: Vec<&str> = ANSWER_BEGINS.split(said).skip(1).collect();
    for element in elements.into_iter().rev() {
        let end = ANSWER_ENDS.find(element).map(|tag| tag.start());
        let content = &element[..end.unwrap_or(element.len())];
        if 2 * content.len() < cells {
            continue;
        }
        if let Some(answer) = search.read_whole(content) {
            return Some(answer);
        }
        let plain = markup::strip(content);
        let answers = search.answers(search.grids(&scanners, &plain));
        // A sentence that names the tag is followed by all the rest of the reply, drafts included.
        let may_be_named = end.is_none() && plain.trim_start().starts_with(|c: char| !scanner.is_symbol(c));
        match answers.last() {
            Some(last) if may_be_named || answers.iter().all(|answer| answer == last) => return last.clone(),
            Some(_) => return None,
            None if scanner.is_mostly_cells(&plain) => return None,
            None => {}
        }
    }
    search.answers(search.grids(&scanners, &markup::strip(said))).pop()?
}

struct Search<'a> {
    puzzle: &'a dyn Puzzle,
    board: &'a Grid,
    /// The playing area, and the same with any margin.
    sizes: Vec<Size>,
}

impl Search<'_> {
    /// The answer, if this text is one grid of the board's size and nothing else.
    fn read_whole(&self, text: &str) -> Option<Written> {
        match read_whole_answer(self.puzzle, self.board, &text.into()).ok()? {
            Written::Numbers(grid) if grid.size != self.board.size => None,
            answer => Some(answer),
        }
    }

    /// The playing areas of the grids that any of the scanners finds, in their order.
    fn grids<'t>(&self, scanners: &[Scanner], text: &'t str) -> Vec<Tokens<'t>> {
        let mut grids: Vec<_> = scanners.iter().flat_map(|scanner| scanner.grids(text)).collect();
        grids.sort_by_key(|&(end, _)| end);
        let genre = self.puzzle.facts().notation.strict();
        let area = |grid: Tokens<'t>| genre.and_then(|genre| genre.without_margin(self.board, &grid)).unwrap_or(grid);
        grids.into_iter().map(|(_, grid)| area(grid)).collect()
    }

    fn read(&self, tokens: &[&str]) -> Option<Written> {
        read_tokens(self.puzzle, self.board, self.sizes[0], tokens).ok()
    }

    /// The board in the form of an answer.
    fn unanswered(&self) -> String {
        let nothing = self.puzzle.facts().notation.strict().map(|_| Grid::filled(self.board.size, 0));
        spaced_rows(self.puzzle, self.board, nothing.as_ref())
    }

    /// What the grids say, without the board itself and without checks. `None` is a grid with an unknown symbol.
    fn answers(&self, grids: Vec<Tokens>) -> Vec<Option<Written>> {
        let shown = self.read(&self.unanswered().split_whitespace().collect::<Vec<_>>());
        let is_board = |answer: &Written| Some(answer) == shown.as_ref() || answer.clone().into_grid() == *self.board;

        let (mut answers, mut board_again) = (Vec::new(), None);
        let mut earlier: Option<Tokens> = None;
        for grid in grids {
            let answer = self.read(&grid);
            if answer.as_ref().is_some_and(is_board) {
                board_again = answer;
            } else if !earlier.as_ref().is_some_and(|earlier| self.is_check(&grid, earlier)) {
                answers.push(answer);
                earlier = Some(grid);
            }
        }
        // A Hitori may need no shading, and is then its own answer.
        let is_solved = |answer: &Written| self.puzzle.is_solution(self.board, &answer.clone().into_grid());
        if answers.is_empty() {
            answers.extend(board_again.filter(is_solved).map(Some));
        }
        answers
    }

    /// Whether most lines of `grid` list the columns, the boxes or the sorted rows of `answer`.
    fn is_check(&self, grid: &[&str], answer: &[&str]) -> bool {
        let Size { rows, cols } = self.sizes[0];
        let lines_like = |other: &[&str]| grid.chunks(cols).zip(other.chunks(cols)).filter(|(a, b)| a == b).count();
        let in_blocks = |block: Size| {
            let mut cells: Vec<usize> = (0..answer.len()).collect();
            cells.sort_by_key(|cell| (cell / cols / block.rows, cell % cols / block.cols));
            cells.into_iter().map(|cell| answer[cell]).collect::<Tokens>()
        };
        let mut sorted = answer.to_vec();
        sorted.chunks_mut(cols).for_each(|row| row.sort_by_key(|cell| (cell.len(), *cell)));
        let mut listings = vec![sorted, in_blocks(Size { rows, cols: 1 })];
        listings.extend(self.puzzle.facts().notation.blocks(rows).map(in_blocks));
        // Lines of just two symbols are often alike by chance.
        let symbols: HashSet<&&str> = answer.iter().collect();
        let least_alike = if symbols.len() > 2 { rows / 2 + 1 } else { rows };
        let fewest = least_alike.max(lines_like(answer) + 1);
        listings.iter().any(|listing| lines_like(listing) >= fewest)
    }
}
