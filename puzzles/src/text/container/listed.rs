//! A line that holds a whole board among other fields, with no header to name them.

use super::expected::Expected;
use super::lines::Line;
use crate::text::Row;
use crate::text::value::headings::heading_value;
use crate::text::value::tokens::{DELIMITERS, is_prose, is_scientific, is_word};
use crate::text::value::{game_id, url};

/// A field this long is a board, or what is left of one. A shorter run counts only if no other field is longer.
const LONG_RUN: usize = 26;
/// A spreadsheet drops a Sudoku's leading zeros. These bound what is then left of it.
const SHORTEST_REMNANT: usize = 13;
const MOST_LOST_ZEROS: usize = 23;
const LONGEST_RATING: usize = 11;
const FULL_SIZE_RUN: usize = 81;

fn unquoted(field: &str) -> &str {
    field.trim_matches(['"', '\'', '<', '>', '='])
}

/// The row, if the line holds a link, a game ID, a run of all the cells, or rows parted by slashes.
pub(super) fn split(expected: &Expected, line: &Line) -> Option<Row> {
    let text = line.trimmed();
    // A spreadsheet quotes a line that it took for one field, and pads it.
    let quoted = text.trim_end_matches(DELIMITERS).strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let text = quoted.filter(|inner| !inner.contains('"')).unwrap_or(text);
    let alone = |field: &str| Some(Row::new(line.number, field.into()));
    let is_bare_run = text.bytes().all(|byte| byte == b'.' || byte.is_ascii_digit()) && expected.is_whole(text.len());
    if is_bare_run || text.contains("?pzprv3") {
        return alone(text);
    }
    // A comma may be part of a game ID, where it marks a variant.
    let words = || text.split(|c: char| c.is_whitespace() || c == ';').map(unquoted);
    let is_link = |word: &&str| url::is_url(word) || word.contains(".html#");
    if let Some(link) = words().flat_map(|word| word.split(',')).map(unquoted).find(is_link) {
        return alone(link);
    }

    let fields = words().flat_map(|word| word.split([',', ':', '|'])).map(unquoted);
    let fields: Vec<&str> = fields.filter(|field| !field.is_empty()).collect();
    let run = find_run(expected, &fields);
    // The description of a game ID may have the length of a run, but then its parameters have a side.
    let first = words().next().filter(|word| game_id::is_game_id(word) && !word.ends_with(':'));
    let has_side = |id: &&str| id.split([':', '#', '%']).next().is_some_and(|params| params.contains('x'));
    if let Some(id) = first.filter(|id| has_side(id) || (run.is_none() && id.contains(':'))) {
        return alone(id);
    }
    match run {
        Some(run) => Some(with_neighbours(line, &fields, run)),
        None => has_rows(expected, text).then(|| Row::new(line.number, text.trim_matches(['"', '\'']).into())),
    }
}

/// Whether slashes part the rows of a board, and not the words of a title or the numbers of one clue.
fn has_rows(expected: &Expected, text: &str) -> bool {
    let Some((first, rest)) = text.split_once('/') else { return false };
    let (symbols, second) = (expected.symbols, rest.split('/').next().unwrap_or(rest));
    let are_alike = symbols.split(first).len() == symbols.split(second).len() && text.matches('/').count() > 1;
    let is_one_row = symbols.split(text).iter().all(|&token| token != "/") && symbols.is_row(text);
    are_alike
        || heading_value(first, symbols).is_some()
        || !(is_prose(text) || (is_one_row && symbols.layout.edges == crate::stated::Edges::None))
}

/// The place of the field that is the board, even if it is damaged: its solution must not pass for it.
fn find_run(expected: &Expected, fields: &[&str]) -> Option<usize> {
    let longest = fields.iter().map(|field| field.len()).max()?;
    let is_run = |field: &&str| expected.is_whole(field.len()) && !is_word(field) && !field.contains('/');
    let stands_out = |field: &&str| is_run(field) && (field.len() == longest || field.len() >= FULL_SIZE_RUN);
    let run = fields.iter().position(stands_out).or(is_run(&fields[0]).then_some(0));
    if !expected.symbols.has_boxes {
        return run;
    }
    let Some(run) = run else {
        let is_damaged = |field: &&str| field.len() >= LONG_RUN && !is_word(field) && !field.contains('/');
        return fields.iter().position(|field| is_scientific(field) || is_damaged(field));
    };
    let is_remnant = |field: &&str| {
        let is_digits = field.bytes().all(|byte| byte == b'.' || byte.is_ascii_digit());
        let is_nearly_whole = field.len() >= SHORTEST_REMNANT && field.len() + MOST_LOST_ZEROS >= fields[run].len();
        is_scientific(field) || (is_digits && is_nearly_whole)
    };
    fields[..run].iter().position(is_remnant).or(Some(run))
}

/// Names the fields around the board: an id before it, and a solution and a rating after it.
fn with_neighbours(line: &Line, fields: &[&str], run: usize) -> Row {
    let (board, after) = (fields[run], &fields[run + 1..]);
    let mut row = Row::new(line.number, board.into());
    if run > 0 {
        row.fields.insert("id".into(), fields[0].into());
    }
    let grids: Vec<&str> =
        after.iter().copied().filter(|field| field.len() == board.len() && !is_word(field)).collect();
    if let Some(&solution) = grids.first() {
        if solution.contains('.') && !is_scientific(solution) {
            row.fault = Some("the line holds two boards: put each on a line of its own, or name the columns".into());
        }
        row.unnamed = None;
        row.fields.insert("board".into(), board.into());
        row.fields.insert("solution".into(), solution.into());
    }
    // A third grid may be a model's answer beside the reference. Under this name, `score` asks which to take.
    if let Some(&third) = grids.get(1) {
        row.fields.insert("answer".into(), third.into());
    }
    // After a colon, a number is a count of solutions.
    let is_rating = |field: &&&str| field.len() <= LONGEST_RATING && field.parse::<f64>().is_ok();
    if let Some(&rating) = after.iter().find(is_rating).filter(|_| !line.trimmed().contains(':')) {
        row.fields.insert("rating".into(), rating.into());
    }
    row
}
