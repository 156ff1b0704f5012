//! Refusing a file that was probably misread. Published boards have one solution, so that is the test.

use super::names::{ID, NAME, is_among};
use super::{Record, Row, names_part, part_names};
use crate::text::value::has_one_solution;
use crate::text::{Coding, ReadOptions, printable};
use crate::{Grid, PUZZLES, Puzzle};

/// The most records at the start of a file that speak for it.
pub const PROBED_RECORDS: usize = 15;
/// It is trusted as soon as the sound ones lead by so many.
const CLEAR_LEAD: usize = 3;

/// A record for each row, unless most of the first ones are in doubt.
pub fn records<'a>(
    puzzle: &'static dyn Puzzle,
    mut rows: impl Iterator<Item = Row> + 'a,
    mut options: ReadOptions,
) -> Result<impl Iterator<Item = Record> + 'a, String> {
    let parts = part_names(puzzle.facts().notation.layout());
    if let Some((name, _)) =
        options.clue_fields.iter().find(|(name, _)| !parts.iter().any(|part| names_part(name, part)))
    {
        let (title, name) = (puzzle.facts().title, printable(name));
        return Err(format!("--clue-field: {title} has no part '{name}'; it has {}", parts.join(", ")));
    }
    let looked_ahead = if options.coding == Some(Coding::ZeroBased) { PROBED_RECORDS } else { 0 };
    let ahead: Vec<Row> = rows.by_ref().take(looked_ahead).collect();
    settle_coding(puzzle, &ahead, &mut options);
    let mut rows = ahead.into_iter().chain(rows);

    let (mut first, mut doubts, mut sound) = (Vec::new(), Vec::new(), 0);
    for row in rows.by_ref().take(if options.plain { 0 } else { PROBED_RECORDS }) {
        let record = row.record(puzzle, &options);
        let unread = row.unread_fields(puzzle, &options).filter(|_| !options.need_not_be_unique);
        let doubt =
            another_puzzle(puzzle, &row).or_else(|| doubt(puzzle, record.board.as_ref().ok()?, unread.as_deref()));
        sound += usize::from(doubt.is_none() && record.board.is_ok());
        doubts.extend(doubt.map(|cause| format!("line {}: {cause}", record.line)));
        first.push(record);
        // A stream of plain boards is not kept waiting.
        if sound >= doubts.len() + if unread.is_some() || !doubts.is_empty() { CLEAR_LEAD } else { 1 } {
            break;
        }
    }
    if doubts.len() > sound {
        return Err(doubts.remove(0));
    }
    let record = move |row: Row| match another_puzzle(puzzle, &row).filter(|_| !options.plain) {
        Some(cause) => Record { board: Err(cause), label: None, ..row.record(puzzle, &options) },
        None => row.record(puzzle, &options),
    };
    Ok(first.into_iter().chain(rows.map(record)))
}

/// Zero-based answers may be to boards whose digits start at 1. That shows in these first rows of them.
pub fn settle_coding(puzzle: &dyn Puzzle, first: &[Row], options: &mut ReadOptions) {
    let usual = ReadOptions { coding: None, ..options.clone() };
    let readable = |options: &ReadOptions| first.iter().filter(|row| row.record(puzzle, options).board.is_ok()).count();
    if options.coding == Some(Coding::ZeroBased) && readable(&usual) > readable(options) {
        *options = usual;
    }
}

fn doubt(puzzle: &dyn Puzzle, board: &Grid, unread: Option<&str>) -> Option<String> {
    let (notation, layout) = (puzzle.facts().notation, puzzle.facts().notation.layout());
    let is_full = layout.has_blanks && !notation.unpack(board).values.contains(&layout.blank);
    let lacks_blanks = is_full && (!layout.stay_open || has_one_solution(puzzle, board) == Some(false));
    let no_blank = "it has no blank: is it a solution, are its digits shifted, or do spaces stand for its blanks?";
    if let Some(cause) = lacks_blanks.then_some(no_blank).or_else(|| notation.doubt(board)) {
        return Some(format!("{cause} --plain reads the boards as they are"));
    }
    let unread = unread.filter(|_| has_one_solution(puzzle, board) == Some(false))?;
    let parts = part_names(layout);
    let advice = match parts.len() {
        1 => "If they are no further clues or rules".to_string(),
        _ => {
            format!("Name one that holds {} with --clue-field NAME=PATH. If none has clues or rules", parts.join(", "))
        }
    };
    Some(format!(
        "the boards as read have no single solution, and these fields were not read: {unread}. {advice}, use --plain"
    ))
}

/// Why a row that names another of our puzzles, and not this one, is refused.
fn another_puzzle(puzzle: &dyn Puzzle, row: &Row) -> Option<String> {
    const LONGEST_NAME: usize = 12;
    let mut other = None;
    for (key, value) in row.fields.iter().filter(|(key, _)| !is_among(&ID, key) && !is_among(&NAME, key)) {
        let Some(text) = value.as_str().filter(|text| text.len() <= LONGEST_NAME) else { continue };
        let is_named = |name: &str| {
            text.bytes().filter(u8::is_ascii_alphabetic).map(|byte| byte.to_ascii_lowercase()).eq(name.bytes())
        };
        match PUZZLES.iter().map(|any| any.facts()).find(|facts| is_named(facts.name)) {
            Some(facts) if facts.name == puzzle.facts().name => return None,
            Some(facts) => other = other.or(Some((key, facts.name))),
            None => {}
        }
    }
    let ((key, name), own) = (other?, puzzle.facts().name);
    Some(format!("its field '{}' says that it is {name}, and not {own}. --plain reads it all the same", printable(key)))
}
