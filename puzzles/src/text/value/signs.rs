//! Signs between cells, which stand where they are drawn.

use super::Sheet;
use super::sheet::Places;
use super::tokens::is_blank;
use crate::text::Fault;

/// On a cell's right, and below it: the signs that make it the smaller, and the larger.
const SIGNS: [[&[&str]; 2]; 2] =
    [[&["<", "＜"], &[">", "＞"]], [&["^", "∧", "Λ", "⋀", "˄"], &["v", "V", "∨", "⋁", "˅"]]];

/// The code of a sign on a cell's right, which is side 0, or below it.
pub fn sign_of(side: usize, token: &str) -> Option<u8> {
    // Most tokens are these, and are not worth comparing with every sign.
    if let [b'-' | b'.' | b'0'..=b'9', ..] = token.as_bytes() {
        return None;
    }
    SIGNS[side].iter().position(|signs| signs.contains(&token)).map(|at| at as u8 + 1)
}

fn has(row: &[&str], side: usize) -> bool {
    row.iter().any(|token| sign_of(side, token).is_some())
}

/// Whether a row has a token for each gap between its cells, as a table does, with or without a sign.
fn has_all_gaps(row: &[&str]) -> bool {
    row.iter().skip(1).step_by(2).all(|token| token.is_empty() || sign_of(0, token).is_some())
}

/// How many of a row's tokens are cells.
pub fn cells_among(row: &[&str]) -> usize {
    match row {
        _ if has(row, 1) || row.iter().all(|token| ["-", ""].contains(token)) => 0,
        _ if has_all_gaps(row) => row.len().div_ceil(2),
        _ => row.iter().filter(|token| sign_of(0, token).is_none()).count(),
    }
}

/// The cells alone, and the two edges of each.
pub(super) fn take<'a>(sheet: &Sheet<'a>) -> Result<(Sheet<'a>, Vec<[u8; 2]>), Fault> {
    let width = sheet.rows.first().map_or(0, Vec::len);
    // A table may have a row and a column for each gap, with or without signs.
    let is_gap = |token: &&str| is_blank(token) || sign_of(0, token).is_some();
    let has_all_rows = sheet.rows.len() == width;
    let is_lattice = (has_all_rows || sheet.rows.iter().any(|row| row.contains(&"")))
        && sheet.rows.iter().all(|row| row.len() == width && row.iter().skip(1).step_by(2).all(is_gap))
        && sheet.rows.iter().any(|row| has(row, 0) || has(row, 1));
    let alternates = sheet.lines.is_empty() || sheet.rows.iter().skip(1).step_by(2).all(|row| row.contains(&"-"));
    let dashes_are_cells =
        sheet.rows.iter().any(|row| row.contains(&"-") && !has(row, 1) && row.iter().any(|&token| token != "-"));

    let mut cells = Sheet { rows: Vec::with_capacity(width), lines: Vec::with_capacity(width), ..*sheet };
    let mut edges = Vec::<[u8; 2]>::with_capacity(width * width);
    // The tokens that are cells in the last row that has any.
    let mut kept: Vec<usize> = Vec::with_capacity(width);
    for (at, row) in sheet.rows.iter().enumerate() {
        let is_dashes = !dashes_are_cells && row.iter().all(|&token| token == "-");
        let is_empty = row.iter().all(|token| token.is_empty());
        let is_of_signs = if is_lattice && has_all_rows { at % 2 == 1 } else { has(row, 1) || is_dashes || is_empty };
        if is_of_signs {
            let count = cells.rows.last().map_or(0, Vec::len);
            let places_above = || {
                let above = sheet.places(at.checked_sub(1)?)?;
                kept.iter().map(|&place| above.get(place).cloned()).collect()
            };
            let signs: Vec<&str> = row.iter().copied().step_by(1 + usize::from(is_lattice)).collect();
            let drawn = || sheet.places(at).zip(places_above());
            let below = signs_below(&signs, count, drawn).ok_or_else(|| {
                sheet.fault(
                    at,
                    "a sign must stand under its cell, or its row have one of ^, v and - for each cell above it",
                )
            })?;
            edges.iter_mut().rev().zip(below.into_iter().rev()).for_each(|(edges, sign)| edges[1] = sign);
            kept.clear();
            continue;
        }
        kept.clear();
        for (place, token) in row.iter().enumerate() {
            match (sign_of(0, token), edges.last_mut().filter(|edges| !kept.is_empty() && edges[0] == 0)) {
                (Some(sign), Some(edges)) => edges[0] = sign,
                _ if is_lattice && place % 2 == 1 => {}
                // An empty row could be of cells or of signs.
                _ if token.is_empty() && !has_all_rows && !alternates => {
                    return Err(sheet.fault(at, "write . for a blank"));
                }
                _ => {
                    kept.push(place);
                    edges.push([0; 2]);
                }
            }
        }
        cells.rows.push(kept.iter().map(|&place| row[place]).collect());
        cells.lines.extend(sheet.lines.get(at));
    }
    Ok((cells, edges))
}

/// The sign under each of so many cells. `drawn` has the places of the tokens, and those of the cells.
fn signs_below(tokens: &[&str], cells: usize, drawn: impl Fn() -> Option<(Places, Places)>) -> Option<Vec<u8>> {
    let sign = |token: &&str| sign_of(1, token).or(is_blank(token).then_some(0));
    if tokens.len() == cells {
        return tokens.iter().map(sign).collect();
    }
    let mut signs = vec![0; cells];
    for (at, token) in tokens.iter().enumerate().filter(|(_, token)| !is_blank(token)) {
        let (places, above) = drawn()?;
        signs[above.iter().position(|cell| cell.contains(&places[at].start))?] = sign(token)?;
    }
    Some(signs)
}
