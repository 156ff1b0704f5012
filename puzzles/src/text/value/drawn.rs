//! A sheet as a drawing of a board, in which each token means what the puzzle says.

use super::tokens::{is_blank, numeral, plain};
use super::{Sheet, margins, signs};
use crate::Puzzle;
use crate::stated::{Board, Edges, Margin};
use crate::text::{Cells, Coding, Fault, Layout, ReadOptions, excerpt};

/// After a cell's region and number: a border on its right, and one below it, that end inside the region.
pub const INNER_BORDERS: [char; 2] = [']', '_'];

/// Where a value is from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub puzzle: &'a dyn Puzzle,
    pub options: &'a ReadOptions,
    /// Whether it is a block of a file's lines. One line is then a row, and not a whole board.
    pub is_block: bool,
}

/// The playing area of a sheet, and a board with all the clues that stand around its cells.
pub fn playing_area<'a>(mut sheet: Sheet<'a>, layout: Layout) -> Result<(Sheet<'a>, Board), Fault> {
    let (mut edges, mut margins) = (None, Vec::new());
    if layout.edges == Edges::Signs {
        let (cells, signs) = signs::take(&sheet)?;
        (sheet, edges) = (cells, Some(signs));
    }
    if layout.margin != Margin::None {
        (sheet, margins) = margins::take(sheet, layout.margin)?;
    }
    let board = Board::new(sheet.cells()?.size, layout.blank, Margin::None);
    Ok((sheet, Board { edges: edges.unwrap_or(board.edges), margins, ..board }))
}

/// `layout` is the puzzle's, without the parts that stand elsewhere. A heading that is left out leaves the cells blank.
pub fn read(source: Source, sheet: Sheet, layout: Layout) -> Result<Board, Fault> {
    let (sheet, mut board) = playing_area(sheet, layout)?;
    sheet.headings.check(board.size)?;
    let mut cells = sheet.cells()?;
    let fault = |(cell, cause): (usize, String)| sheet.fault(cell / board.size.cols, cause);
    if layout.has_heading {
        set_regions(source.puzzle, &mut board, &cells.tokens)?;
        board.values.fill(sheet.headings.value.unwrap_or(layout.blank));
        return Ok(board);
    }
    if layout.edges == Edges::Borders {
        let (names, inner) = take_regions(&mut cells).map_err(fault)?;
        let values = read_values(source, &cells).map_err(fault)?;
        set_regions(source.puzzle, &mut board, &names)?;
        board
            .edges
            .iter_mut()
            .flatten()
            .zip(inner.as_flattened())
            .for_each(|(edge, &is_inner)| *edge |= u8::from(is_inner));
        return Ok(Board { values, ..board });
    }
    Ok(Board { values: read_values(source, &cells).map_err(fault)?, ..board })
}

/// An error about one cell.
type AtCell<T> = Result<T, (usize, String)>;

/// Takes the letters of its region from the start of each token, and any inner borders from its end.
fn take_regions<'a>(cells: &mut Cells<'a>) -> AtCell<(Vec<&'a str>, Vec<[bool; 2]>)> {
    let (mut names, mut inner) = (Vec::new(), Vec::new());
    for (cell, token) in cells.tokens.iter_mut().enumerate() {
        let (name, rest) = token.split_at(token.bytes().take_while(u8::is_ascii_alphabetic).count());
        if name.is_empty() {
            return Err((cell, format!("{} is in no region", excerpt(token))));
        }
        names.push(name);
        inner.push(INNER_BORDERS.map(|mark| rest.contains(mark)));
        *token = rest.trim_end_matches(INNER_BORDERS);
    }
    Ok((names, inner))
}

/// One name may serve several regions, as colours do on a map, unless the puzzle has just one region for each row.
pub fn set_regions(puzzle: &dyn Puzzle, board: &mut Board, names: &[&str]) -> Result<(), String> {
    if names.iter().any(|name| is_blank(name)) {
        return Err("a cell is in no region".into());
    }
    board.set_regions(names);
    let regions = board.regions();
    let firsts: Vec<&str> = regions.iter().map(|region| names[region[0]]).collect();
    let in_pieces = (1..firsts.len()).find(|&at| firsts[..at].contains(&firsts[at]));
    let is_valid = || puzzle.facts().notation.pack(Board { values: vec![0; names.len()], ..board.clone() }).is_ok();
    match in_pieces.filter(|_| regions.len() != board.size.rows && !is_valid()) {
        Some(at) => Err(format!("the region {} is in several pieces, and not connected", excerpt(firsts[at]))),
        None => Ok(()),
    }
}

/// The value of each token. A board writes its blanks in the usual ways, or else in one other.
pub fn read_values(Source { puzzle, options, .. }: Source, cells: &Cells) -> AtCell<Vec<u8>> {
    let notation = puzzle.facts().notation;
    let is_other_blank = |token: &str| notation.other_blanks().contains(&token);
    let has_usual_blank = cells.tokens.iter().any(|token| is_blank(token));
    let is_zero_based = options.coding == Some(Coding::ZeroBased)
        && (has_usual_blank || cells.tokens.iter().any(|&token| token != "0" && is_other_blank(token)));
    let mut other_blank = (has_usual_blank && !options.plain).then_some(".");
    let mut value_of = |token| {
        if is_blank(token) {
            return Some(notation.layout().blank);
        }
        let token =
            if is_zero_based && (token == "0" || !is_other_blank(token)) { raised(token) } else { plain(token) };
        let is_the_blank =
            |other: &mut Option<_>| is_other_blank(token) && (*other.get_or_insert(token) == token || options.plain);
        notation.value_of(token, cells).or_else(|| is_the_blank(&mut other_blank).then_some(notation.layout().blank))
    };
    // Most tokens are one character, and few of those differ.
    let mut known = [None; 128];
    let mut values = Vec::with_capacity(cells.tokens.len());
    for (cell, &token) in cells.tokens.iter().enumerate() {
        let value = match token.as_bytes() {
            &[byte] => *known[usize::from(byte)].get_or_insert_with(|| value_of(token)),
            _ => value_of(token),
        };
        values.push(value.ok_or_else(|| (cell, not_a_cell(puzzle, token)))?);
    }
    Ok(values)
}

fn raised(digit: &str) -> &str {
    let letter = || u8::from_str_radix(digit, 36).ok().filter(|_| digit.len() == 1);
    super::tokens::whole_number(digit).or_else(letter).map_or(digit, |number| numeral(number.saturating_add(1)))
}

fn not_a_cell(puzzle: &dyn Puzzle, token: &str) -> String {
    let facts = puzzle.facts();
    match token {
        "0" if facts.mark.is_none() => {
            "it has both 0 and another blank. Use --coding zero-based if its digits start at 0, or --plain if 0 is a blank".into()
        }
        _ => format!("{} is not a {} cell. {}", excerpt(token), facts.title, facts.notation.board_form()),
    }
}
