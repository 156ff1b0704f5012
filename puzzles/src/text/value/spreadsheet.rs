//! What a spreadsheet, pandas or R writes around a grid: a header, an index and empty columns.

use super::tokens::Symbols;

/// Fewer columns than this are too easily numbered 0, 1 by chance.
const FEWEST_NUMBERED: usize = 3;

/// Whether the tokens count up from 0 or from 1.
pub fn counts_up<'a>(tokens: impl Iterator<Item = &'a str> + Clone) -> bool {
    count_from(0, tokens.clone()) || count_from(1, tokens)
}

pub fn count_from<'a>(first: usize, tokens: impl Iterator<Item = &'a str>) -> bool {
    tokens.zip(first..).all(|(token, number)| token.parse() == Ok(number))
}

/// Takes all that away. Only the first row may go.
pub(super) fn trim(rows: &mut Vec<Vec<&str>>, symbols: Symbols) -> Result<(), &'static str> {
    let width = rows.last().map_or(0, Vec::len);
    if width >= FEWEST_NUMBERED && rows.len() >= 2 {
        trim_header_and_index(rows, width, symbols);
    }
    trim_empty_columns(rows)
}

fn trim_header_and_index(rows: &mut Vec<Vec<&str>>, width: usize, symbols: Symbols) {
    let is_name = |token: &&str| token.starts_with(char::is_alphabetic) && !token.eq_ignore_ascii_case("x");
    let are_names = |tokens: &[&str]| tokens.iter().all(is_name) && !symbols.is_row(&tokens.join(" "));
    let first_column = rows.iter().map(|row| row.first().copied().unwrap_or_default());
    let header = &rows[0][..];
    let beside_corner = match header.split_first() {
        Some((&"", names)) if header.len() == width => Some(names),
        _ => (header.len() + 1 == width).then_some(header),
    };
    let has_both = counts_up(first_column.clone().skip(1))
        && beside_corner.is_some_and(|names| counts_up(names.iter().copied()) || names.iter().all(is_name));
    // In a square, 0, 1, 2 and so on are cells.
    let is_square = rows.len() == width;
    let is_numbered = !is_square && count_from(0, header.iter().copied());
    let has_header = has_both || (header.len() == width && (is_numbered || are_names(header)));
    let has_index = has_both || (!is_square && rows.len() >= FEWEST_NUMBERED && count_from(0, first_column));
    rows.drain(..usize::from(has_header));
    rows.iter_mut().filter(|_| has_index).for_each(|row| _ = row.remove(0));
}

/// Where the board's own cells may be empty, the columns that a square needs stay.
fn trim_empty_columns(rows: &mut [Vec<&str>]) -> Result<(), &'static str> {
    fn empty_cells<'a>(row: impl Iterator<Item = &'a &'a str>) -> usize {
        row.take_while(|cell| cell.is_empty()).count()
    }
    let width = rows.iter().map(Vec::len).min().unwrap_or(0);
    let mut right = rows.iter().map(|row| empty_cells(row.iter().rev())).min().unwrap_or(0);
    let mut left = rows.iter().map(|row| empty_cells(row.iter())).min().unwrap_or(0);
    if left + right >= width || left + right == 0 {
        return Ok(());
    }
    let has_empty_cells = rows.iter().any(|row| row[left..row.len() - right].contains(&""));
    let writes_blanks = rows.iter().flatten().any(|&cell| cell == ".");
    let spare = width.checked_sub(rows.len()).filter(|&spare| spare <= left + right);
    match spare {
        Some(spare) if has_empty_cells || (spare == 0 && !writes_blanks) => {
            right = right.min(spare);
            left = spare - right;
        }
        None if has_empty_cells && !writes_blanks => {
            return Err("the empty columns beside this board may be its own or not: write its blanks as .");
        }
        _ => {}
    }
    for row in rows {
        row.truncate(row.len() - right);
        row.drain(..left);
    }
    Ok(())
}
