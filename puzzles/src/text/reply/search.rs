//! Which of a reply's grids is its answer.

use super::markup::{self, answer_elements, without_thinking};
use super::redraw::redrawn;
use super::scanner::{Alphabet, Ascii, Scanner, Tokens, is_of_few_signs};
use super::symbols::{Key, Written};
use crate::text::prompt::spaced_rows;
use crate::text::{Cells, Layout};
use crate::{Grid, Size};
use std::collections::HashSet;

/// No way to write a cell takes more, so a longer text is not one grid.
const MOST_BYTES_A_CELL: usize = 64;

/// The answer in the last `<answer>` element that holds a grid, or else the reply's last grid.
pub(super) fn find_answer(key: &Key, reply: &str) -> Option<Written> {
    let said = without_thinking(reply);
    if let Some(answer) = read_whole(key, &said) {
        return Some(answer);
    }
    for (content, is_closed) in answer_elements(&said) {
        if let Some(answer) = read_whole(key, content) {
            return Some(answer);
        }
        let plain = plain_text(key, content);
        let answers = answers(key, &plain);
        // A sentence that names the tag is followed by all the rest of the reply, drafts included.
        let may_be_named = !is_closed && plain.split_whitespace().next().is_some_and(is_word);
        match answers.last() {
            Some(last) if may_be_named || answers.iter().all(|answer| answer == last) => return last.clone(),
            Some(_) => return None,
            None if is_mostly_cells(&plain, key.area) => return None,
            None => {}
        }
    }
    answers(key, &plain_text(key, &said)).pop()?
}

/// The answer, if this text is one grid of the board's size and nothing else.
fn read_whole(key: &Key, text: &str) -> Option<Written> {
    let is_bare = text.len() <= MOST_BYTES_A_CELL * (key.board.cells.len() + 1)
        && !text.contains(['<', '\\', '`', '$', ':', '{']);
    match is_bare.then(|| key.read_whole(&text.into()).ok())?? {
        Written::Numbers(grid) if grid.size != key.board.size => None,
        answer => Some(answer).filter(Written::is_plain),
    }
}

fn plain_text(key: &Key, text: &str) -> String {
    // A board's signs, letters or margin could pass for rows of an answer.
    let is_drawn = key.layout.values != Layout::CODES.values;
    let text =
        if is_drawn { text.replace(&spaced_rows(key.puzzle, key.board, None), "(the board)") } else { text.into() };
    redrawn(key, &markup::strip(&text))
}

fn is_word(text: &str) -> bool {
    text.chars().filter(|character| character.is_alphabetic()).count() > 2
}

/// Whether a text is a try at an answer, of whatever size or form.
fn is_mostly_cells(text: &str, area: Size) -> bool {
    let count = |are_words: bool| {
        text.split_whitespace().filter(|word| is_word(word) == are_words).flat_map(str::chars).count()
    };
    count(false) > count(true).max(area.cols.max(3))
}

/// What the grids say, without the board itself and without checks. `None` is a grid whose symbols cannot be read.
fn answers(key: &Key, text: &str) -> Vec<Option<Written>> {
    let size_of = |tokens: &Tokens| if tokens.len() == key.area.cells() { key.area } else { key.board.size };
    let read = |tokens: &Tokens| key.read(Cells { size: size_of(tokens), tokens: tokens.clone() }).ok();
    let mut grids = Scanner { size: key.area, alphabet: Alphabet::of(key) }.grids(text);
    if key.area != key.board.size {
        // A label's codes have a margin of zeros.
        grids.extend(Scanner { size: key.board.size, alphabet: Alphabet::Known(Ascii::of('0'..='9')) }.grids(text));
    }
    let mut others = Scanner { size: key.area, alphabet: Alphabet::Any }.grids(text);
    let is_grid = |tokens: &Tokens| read(tokens).is_some_and(|answer| answer.is_plain()) || is_of_few_signs(tokens);
    others.retain(|(end, tokens)| grids.iter().all(|(known, _)| known != end) && is_grid(tokens));
    grids.extend(others);
    grids.sort_by_key(|&(end, _)| end);

    let (mut answers, mut board_again) = (Vec::new(), None);
    let mut earlier: Option<Tokens> = None;
    for (_, grid) in grids {
        let answer = read(&grid);
        if answer.as_ref().is_some_and(|answer| is_board(key, answer)) {
            board_again = answer;
        } else if !earlier
            .as_ref()
            .is_some_and(|earlier| grid.len() == key.area.cells() && is_check(key, &grid, earlier))
        {
            answers.push(answer);
            earlier = Some(grid);
        }
    }
    // A Hitori may need no shading, and is then its own answer.
    let is_solved = |answer: &Written| key.puzzle.is_solution(key.board, &answer.clone().into_grid());
    if answers.is_empty() {
        answers.extend(board_again.filter(is_solved).map(Some));
    }
    answers
}

/// Whether an answer decides nothing, or is the board's own codes.
fn is_board(key: &Key, answer: &Written) -> bool {
    let (puzzle, notation) = (key.puzzle, key.puzzle.facts().notation);
    let unanswered = match puzzle.facts().mark {
        Some(_) => notation.with_marks(key.board, Grid::filled(key.area, 0)),
        None => Grid { size: key.area, cells: notation.unpack(key.board).values },
    };
    let (Written::Numbers(grid) | Written::Symbols(grid)) = answer;
    grid == key.board || *grid == puzzle.as_label(key.board, unanswered)
}

/// Whether most lines of `grid` list the columns, the boxes or the sorted rows of `answer`.
fn is_check(key: &Key, grid: &[&str], answer: &[&str]) -> bool {
    let Size { rows, cols } = key.area;
    let lines_like = |other: &[&str]| grid.chunks(cols).zip(other.chunks(cols)).filter(|(a, b)| a == b).count();
    let in_blocks = |block: Size| {
        let mut cells: Vec<usize> = (0..answer.len()).collect();
        cells.sort_by_key(|cell| (cell / cols / block.rows, cell % cols / block.cols));
        cells.into_iter().map(|cell| answer[cell]).collect::<Tokens>()
    };
    let mut sorted = answer.to_vec();
    sorted.chunks_mut(cols).for_each(|row| row.sort_by_key(|cell| (cell.len(), *cell)));
    let mut listings = vec![sorted, in_blocks(Size { rows, cols: 1 })];
    listings.extend(key.puzzle.facts().notation.blocks(rows).map(in_blocks));
    // Lines of just two symbols are often alike by chance.
    let symbols: HashSet<&&str> = answer.iter().collect();
    let least_alike = if symbols.len() > 2 { rows / 2 + 1 } else { rows };
    let fewest = least_alike.max(lines_like(answer) + 1);
    listings.iter().any(|listing| lines_like(listing) >= fewest)
}
