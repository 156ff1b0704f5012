//! What a spreadsheet, pandas or R writes around a grid: a header, an index and empty columns.

use super::tokens::Symbols;

/// Fewer columns than this are too easily numbered 0, 1 by chance.
const FEWEST_NUMBERED: usize = 3;

/// Whether the tokens count up from `first`.
pub(super) fn count_from<'a>(first: usize, tokens: impl Iterator<Item = &'a str>) -> bool {
    tokens.zip(first..).all(|(token, number)| token.parse() == Ok(number))
}

/// Takes away the header and the index that pandas or R write around a table. Warns where they could have been cells.
pub(super) fn strip_header_and_index(rows: &mut Vec<Vec<&str>>, symbols: Symbols) -> Option<String> {
    let width = rows.last()?.len();
    if width < FEWEST_NUMBERED || rows.len() < 2 {
        return None;
    }
    let numbered = |tokens: &[&str]| [0, 1].into_iter().any(|first| count_from(first, tokens.iter().copied()));
    let is_name = |token: &&str| token.contains(char::is_alphabetic) && !token.eq_ignore_ascii_case("x");
    let named = |tokens: &[&str]| tokens.iter().all(is_name) && !symbols.is_row(&tokens.join(" "));
    let first_column = |rows: &[Vec<&str>]| -> Vec<String> {
        rows.iter().map(|row| row.first().copied().unwrap_or_default().to_string()).collect()
    };
    let is_index = |rows: &[Vec<&str>], first| count_from(first, first_column(rows).iter().map(String::as_str));

    let header = &rows[0];
    let beside_corner = match header.split_first() {
        Some((&"", names)) if header.len() == width => Some(names),
        _ => (header.len() + 1 == width).then_some(&header[..]),
    };
    let has_index = is_index(&rows[1..], 0) || is_index(&rows[1..], 1);
    if has_index && beside_corner.is_some_and(|names| numbered(names) || named(names)) {
        rows.remove(0);
        rows.iter_mut().for_each(|row| _ = row.remove(0));
        return None;
    }
    if header.len() == width && named(header) {
        rows.remove(0);
        return Some("the first line was taken for a header".into());
    }
    let is_square = rows.len() == width;
    if header.len() == width && count_from(0, header.iter().copied()) {
        if !is_square {
            rows.remove(0);
            return Some("the first line, 0, 1, 2 and so on, was taken for a header".into());
        }
        let doubt = "the first line, 0, 1, 2 and so on, was read as a row: remove it if it is a header";
        return (!symbols.has_boxes).then(|| doubt.into());
    }
    if !is_square && rows.len() >= FEWEST_NUMBERED && is_index(rows, 0) {
        rows.iter_mut().for_each(|row| _ = row.remove(0));
        return Some("the first column, 0, 1, 2 and so on, was taken for an index".into());
    }
    None
}

/// Takes away a spreadsheet's empty columns at either side. Where the board's own cells may be empty, those that a
/// square needs stay. Warns where the columns could have been cells.
pub(super) fn strip_margins(rows: &mut [Vec<&str>]) -> Option<String> {
    fn empty_cells<'a>(row: impl Iterator<Item = &'a &'a str>) -> usize {
        row.take_while(|cell| cell.is_empty()).count()
    }
    let width = rows.iter().map(Vec::len).min().unwrap_or(0);
    let mut right = rows.iter().map(|row| empty_cells(row.iter().rev())).min().unwrap_or(0);
    let mut left = rows.iter().map(|row| empty_cells(row.iter())).min().unwrap_or(0);
    if left + right >= width || left + right == 0 {
        return None;
    }
    let has_empty_cells = rows.iter().any(|row| row[left..row.len() - right].contains(&""));
    let spare = width.saturating_sub(rows.len());
    let could_be_square = width >= rows.len() && spare <= left + right;
    if could_be_square && (has_empty_cells || spare == 0) {
        right = right.min(spare);
        left = spare - right;
    } else if has_empty_cells {
        left = 0;
    }
    let is_square = width - left - right == rows.len();
    for row in rows {
        row.truncate(row.len() - right);
        row.drain(..left);
    }
    let is_one_delimiter = (left, right) == (0, 1) && !has_empty_cells;
    let doubt = "the empty columns beside this board were left out: write its empty cells as '.' if they are its own";
    (left + right > 0 && !is_square && !is_one_delimiter).then(|| doubt.into())
}
