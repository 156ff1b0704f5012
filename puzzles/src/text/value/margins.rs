//! A margin as people draw it: with or without its corners, before its rows or after them.

use super::Sheet;
use super::tokens::{is_blank, whole_number};
use crate::Size;
use crate::stated::{Frame, Margin, Numbers};
use crate::text::{Cells, Fault, excerpt};
use std::ops::Range;

/// Stands where a row that is aligned with spaces has no token.
const GAP: &str = " ";

fn is_number(token: &&str) -> bool {
    whole_number(token).is_some()
}

/// The number of a token in a margin, if it has one. Only a count may be 0.
pub fn margin_number(token: &str, margin: Margin) -> Result<Option<u8>, String> {
    match whole_number(token) {
        Some(0) if margin != Margin::Before => Ok(None),
        None if !is_blank(token) && !["x", "X", "*", "?"].contains(&token) => {
            Err(format!("{} is not a number of the margin", excerpt(token)))
        }
        number => Ok(number),
    }
}

/// The playing area, and the numbers before each line that has a margin.
pub(super) fn take<'a>(mut sheet: Sheet<'a>, margin: Margin) -> Result<(Sheet<'a>, Vec<Numbers>), Fault> {
    if sheet.rows.len() < 2 {
        return Err("it has no margin".into());
    }
    fill_corners(&mut sheet, margin);
    let whole = sheet.cells()?;
    let frame = if margin == Margin::Lists { frame_of_lists(&whole) } else { Some(margin.within(whole.size)) };
    let frame = frame.filter(|frame| frame.whole == whole.size && frame.area.cells() > 0).ok_or("it has no margin")?;
    let row_of = |cell: usize| cell / whole.size.cols;

    let mut is_corner = vec![true; whole.tokens.len()];
    let mut margins = vec![Numbers::new(); margin.sights(frame.area)];
    for (line, numbers) in margins.iter_mut().enumerate() {
        for cell in frame.margin_cells(line) {
            let number = margin_number(whole.tokens[cell], margin).map_err(|cause| sheet.fault(row_of(cell), cause))?;
            numbers.insert_many(0, number);
            is_corner[cell] = false;
        }
    }
    if let Some(cell) = frame.cells().find(|&cell| whole.tokens[cell] == GAP) {
        return Err(sheet.fault(row_of(cell), "this row is short of a cell: write . for a blank, and not a space"));
    }
    frame.cells().for_each(|cell| is_corner[cell] = false);
    let is_clue =
        |token: &&str| token.contains(|c: char| c.is_alphanumeric() && !"0xX".contains(c)) && !is_blank(token);
    if let Some(cell) = (0..is_corner.len()).find(|&cell| is_corner[cell] && is_clue(&whole.tokens[cell])) {
        return Err(
            sheet.fault(row_of(cell), format!("{} stands in the corner of the margin", excerpt(whole.tokens[cell])))
        );
    }
    // A grid with no margin at all would lose its outer cells to one.
    let is_bare =
        margins.iter().all(Numbers::is_empty) && frame.cells().any(|cell| whole.tokens[cell] == whole.tokens[0]);
    if is_bare {
        return Err("it has no margin".into());
    }
    let area: Vec<&str> = frame.cells().map(|cell| whole.tokens[cell]).collect();
    sheet.rows = area.chunks(frame.area.cols).map(<[&str]>::to_vec).collect();
    sheet.lines.drain(..frame.before.rows.min(sheet.lines.len()));
    Ok((sheet, margins))
}

/// Makes the rows alike in length, with any counts above them and on their left.
fn fill_corners(sheet: &mut Sheet, margin: Margin) {
    let (width, last) = (sheet.rows.iter().map(Vec::len).max().unwrap_or(0), sheet.rows.len() - 1);
    let lacks_only_corners = |(at, row): (usize, &Vec<&str>)| match margin {
        Margin::Lists => row.len() >= sheet.rows[last].iter().rev().take_while(|token| !is_number(token)).count(),
        _ if row.len() == width => true,
        _ => (at == 0 || at == last) && width - row.len() == if margin == Margin::Around { 2 } else { 1 },
    };
    if !sheet.rows.iter().enumerate().all(lacks_only_corners) {
        let Some(rows) = in_drawn_columns(sheet) else { return };
        sheet.rows = rows;
    }
    let width = sheet.rows.iter().map(Vec::len).max().unwrap_or(0);
    let numbers = |tokens: &mut dyn Iterator<Item = &&str>| tokens.filter(|token| is_number(token)).count();
    if margin == Margin::Before {
        if numbers(&mut sheet.rows[last].iter()) > numbers(&mut sheet.rows[0].iter()) + 1 {
            sheet.rows.rotate_right(1);
            let moved = sheet.lines.len().min(1);
            sheet.lines.rotate_right(moved);
        }
        let (firsts, lasts) =
            (sheet.rows[1..].iter().filter_map(|row| row.first()), sheet.rows[1..].iter().filter_map(|row| row.last()));
        if numbers(&mut { lasts }) > numbers(&mut { firsts }) {
            sheet.rows.iter_mut().filter(|row| row.len() == width).for_each(|row| row.rotate_right(1));
        }
    }
    for row in sheet.rows.iter_mut().filter(|row| row.len() < width) {
        row.extend((margin == Margin::Around).then_some(GAP));
        row.splice(..0, vec![GAP; width - row.len()]);
    }
}

/// The rows in the columns that their tokens are drawn in, if no two of one row share a column.
fn in_drawn_columns<'a>(sheet: &Sheet<'a>) -> Option<Vec<Vec<&'a str>>> {
    let places: Vec<Vec<Range<usize>>> = (0..sheet.rows.len()).map(|row| sheet.places(row)).collect::<Option<_>>()?;
    let mut spans = places.concat();
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, column| {
        let overlaps = next.start < column.end;
        column.end = if overlaps { column.end.max(next.end) } else { column.end };
        overlaps
    });
    let mut rows = vec![vec![GAP; spans.len()]; places.len()];
    for ((row, tokens), places) in rows.iter_mut().zip(&sheet.rows).zip(places) {
        for (token, place) in tokens.iter().zip(places) {
            let cell = &mut row[spans.iter().position(|column| column.contains(&place.start))?];
            (std::mem::replace(cell, token) == GAP).then_some(())?;
        }
    }
    Some(rows)
}

/// The lists above the area all lie to the right of those beside it.
fn frame_of_lists(whole: &Cells) -> Option<Frame> {
    let rows: Vec<&[&str]> = whole.tokens.chunks(whole.size.cols).collect();
    (1..rows.len()).find_map(|above| {
        let left = rows[above..].iter().filter_map(|row| row.iter().rposition(is_number)).max().unwrap_or(0) + 1;
        let is_corner_free = rows[..above].iter().all(|row| !row[..left].iter().any(is_number));
        let area = Size { rows: rows.len() - above, cols: whole.size.cols - left };
        let before = Size { rows: above, cols: left };
        (is_corner_free && area.cols > 0).then_some(Frame { area, whole: whole.size, before })
    })
}
