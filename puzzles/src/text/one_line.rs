//! A whole board in one field of text: a URL, a game ID, a run of cells, or rows parted by slashes.

use super::{Reading, Record, block, excerpt, game_id, url};
use crate::{Grid, Puzzle, Size};

const SPREADSHEET: &str = "a spreadsheet seems to have turned this board into a number and lost digits: \
                           get the original file, or import the column as text";

/// A grid as one field of codes: bare digits if it is square and has no code above 9, or else rows parted by slashes.
pub fn write_codes(grid: &Grid) -> String {
    let wide = grid.cells.iter().any(|&code| code > 9);
    let row = |row: &[u8]| row.iter().map(u8::to_string).collect::<Vec<_>>().join(if wide { " " } else { "" });
    let rows: Vec<String> = grid.rows().map(row).collect();
    match (wide || grid.size.rows != grid.size.cols, grid.size) {
        (false, _) => rows.concat(),
        // A last slash marks a single row as a row.
        (true, Size { rows: 1, .. }) => rows.concat() + "/",
        (true, _) => rows.join("/"),
    }
}

/// Reads what [`write_codes`] writes.
pub fn read_codes(text: &str) -> Result<Grid, String> {
    let rows: Vec<Vec<&str>> = match text.len().isqrt() {
        _ if text.contains('/') => block::split_rows(&text.split_terminator('/').collect::<Vec<_>>(), false),
        side => block::characters(text).chunks(side.max(1)).map(<[&str]>::to_vec).collect(),
    };
    let row = |row: Vec<&str>| row.into_iter().map(str::parse).collect::<Result<Vec<u8>, _>>();
    let rows = rows.into_iter().map(row).collect::<Result<Vec<_>, _>>();
    rows.map_err(|_| format!("{} is not a grid of cell codes", excerpt(text)))?.try_into()
}

/// Reads a field that has one of the forms above. `None` if it has none.
fn try_field(puzzle: &dyn Puzzle, field: &str) -> Option<Result<Reading, String>> {
    let notation = puzzle.facts().notation;
    if game_id::is_game_id(field) {
        Some(game_id::read(puzzle, field))
    } else if url::is_url(field) {
        Some(url::read(puzzle, field))
    } else if field.contains('/') && !block::is_prose(field) {
        let rows: Vec<&str> = field.split_terminator('/').collect();
        Some(block::read_rows(puzzle, &block::split_rows(&rows, false)).map_err(|(_, cause)| cause))
    } else {
        let size = notation.one_line_size(field.len()).filter(|_| field.is_ascii())?;
        Some(notation.read_cells(size, &block::characters(field)).map_err(|(_, cause)| cause))
    }
}

/// Reads a field that should be a board.
pub(super) fn read_field(puzzle: &dyn Puzzle, line: usize, field: &str) -> Record {
    let reading = match try_field(puzzle, field) {
        _ if is_scientific(field) => Err(SPREADSHEET.into()),
        Some(reading) => reading,
        None => Err(no_board(puzzle, field)),
    };
    Record::from_reading(line, reading)
}

fn no_board(puzzle: &dyn Puzzle, field: &str) -> String {
    let (title, length) = (puzzle.facts().title, field.chars().count());
    let digits = field.trim_end_matches(".0");
    let lost_zeros = has_runs(puzzle) && !digits.starts_with('0') && digits.bytes().all(|byte| byte.is_ascii_digit());
    match length {
        0 => "the board's field is empty".into(),
        _ if lost_zeros => format!("no {title} has {length} cells. Either the line is cut short, or {SPREADSHEET}"),
        _ => format!("{} has {length} characters, and is not a {title} board", excerpt(field)),
    }
}

fn has_runs(puzzle: &dyn Puzzle) -> bool {
    let facts = puzzle.facts();
    facts.notation.one_line_size(facts.default_side.pow(2)).is_some()
}

fn is_scientific(field: &str) -> bool {
    field.contains(['e', 'E']) && field.contains('+') && field.replace(',', ".").parse::<f64>().is_ok()
}

/// Adds the answer that stands beside a board.
pub(super) fn with_label(puzzle: &dyn Puzzle, mut record: Record, field: &str, label: &str) -> Record {
    // A spreadsheet keeps 15 digits of a number, and pads it with zeros.
    let rounded =
        |text: &str| text.get(15..).is_some_and(|rest| !rest.is_empty() && rest.bytes().all(|byte| byte == b'0'));
    if has_runs(puzzle) && rounded(field) && rounded(label) && !label[..15].contains('0') {
        record.board = Err(SPREADSHEET.into());
    }
    let as_run = puzzle.facts().notation.one_line_size(label.len()).and_then(|_| try_field(puzzle, label));
    record.label = Some(as_run.map_or_else(|| read_codes(label), |reading| reading.map(|reading| reading.board)));
    record
}

/// Reads a line that holds a whole board among other fields. `None` if it is no such line.
pub(super) fn read_line(puzzle: &dyn Puzzle, number: usize, line: &str) -> Option<Record> {
    let reading = |field| try_field(puzzle, field).map(|reading| Record::from_reading(number, reading));
    let unquoted = |field| str::trim_matches(field, ['"', '\'', '<', '>', '=']);
    if line.contains("?pzprv3") {
        return reading(line);
    }
    // A comma may be part of a game ID, where it marks a variant.
    let words = || line.split(|c: char| c.is_whitespace() || c == ';').map(unquoted);
    let first = words().next().filter(|word| game_id::is_game_id(word) && !word.ends_with(':'));
    let is_link = |word: &&str| url::is_url(word) || word.contains(".html#");
    if let Some(field) = words().flat_map(|word| word.split(',')).map(unquoted).find(is_link) {
        return reading(field);
    }

    let fields: Vec<&str> =
        words().flat_map(|word| word.split([',', ':', '|'])).map(unquoted).filter(|field| !field.is_empty()).collect();
    let notation = puzzle.facts().notation;
    let is_run = |field: &str| notation.one_line_size(field.len()).is_some() && !block::is_word(field);
    let longest = fields.iter().map(|field| field.len()).max()?;
    let run = fields.iter().position(|field| is_run(field) && (field.len() == longest || field.len() >= 81));
    let run = run.or_else(|| fields.first().filter(|field| is_run(field)).map(|_| 0));
    // The description of a game ID may have the length of a run, but then its parameters have letters or a side.
    let is_id =
        first.is_some_and(|id| run.is_none() || id.split(':').next().is_some_and(|params| params.contains('x')));
    if is_id {
        return reading(first?);
    }
    let damaged =
        || fields.iter().position(|field| is_scientific(field) || (field.len() > 25 && !block::is_word(field)));
    // A board that lost digits must not pass its solution off as the board.
    let shortened = |at: usize| {
        (0..at).find(|&before| {
            fields[before].len() >= 13
                && fields[before].len() + 24 > fields[at].len()
                && fields[before].bytes().all(|byte| b"0123456789.".contains(&byte))
        })
    };
    let at = match (run, damaged()) {
        _ if !has_runs(puzzle) => None,
        (Some(run), Some(damaged)) if damaged < run && is_scientific(fields[damaged]) => Some(damaged),
        (Some(run), _) => shortened(run).or(Some(run)),
        (None, damaged) => damaged,
    };
    let Some(at) = at else {
        if fields.len() > 25
            && let Some(size) = notation.one_line_size(fields.len())
        {
            return Some(Record::from_reading(number, notation.read_cells(size, &fields).map_err(|(_, cause)| cause)));
        }
        return line.contains('/').then(|| reading(unquoted(line))).flatten();
    };

    let mut record = read_field(puzzle, number, fields[at]);
    record.id = at.checked_sub(1).map(|_| fields[0].to_string());
    let after = &fields[at + 1..];
    if let Some(label) = after.iter().find(|label| label.len() == fields[at].len() && !block::is_word(label)) {
        if label.contains('.') && record.board.is_ok() {
            record.board = Err("the line holds two boards: put each on a line of its own".into());
        }
        record = with_label(puzzle, record, fields[at], label);
    }
    // After a colon, a number is a count of solutions.
    if !line.contains(':') {
        record.rating =
            after.iter().find(|field| field.len() < 12 && field.parse::<f64>().is_ok()).map(|field| field.to_string());
    }
    Some(record)
}
