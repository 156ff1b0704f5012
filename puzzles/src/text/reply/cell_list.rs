//! An answer as a list of its marked cells.

use super::markup::{answer_elements, pattern, without_thinking};
use crate::{Grid, Puzzle};
use regex::Regex;
use serde_json::Value;
use std::sync::LazyLock;

/// `(2, 3)` in any brackets and with any keys, `r2c3`, or two numbers on a line of their own.
static CELL: LazyLock<Regex> = LazyLock::new(|| {
    const KEY: &str = r#"\s*(?:["']?([a-z]+)["']?\s*[:= ]\s*)?"#;
    pattern(&format!(
        r"(?im-u)[(\[{{]{KEY}(\d+)\s*,{KEY}(\d+)\s*[)\]}}]|\b(r)(\d+)(c)(\d+)|^() *(\d+)[ ,]+()(\d+) *\r?$"
    ))
});

/// The row and the column of each cell of the text's last list. With more than a word between them, two cells are in
/// different lists, unless the text is all one.
fn last_list(text: &str, is_all_one: bool) -> Vec<[usize; 2]> {
    let (mut list, mut end) = (Vec::new(), 0);
    for cell in CELL.captures_iter(text) {
        let mut groups = cell.iter().flatten().map(|group| (group.range(), group.as_str()));
        let (place, _) = groups.next().expect("it matched");
        let between = &text[std::mem::replace(&mut end, place.end)..place.start];
        let words = between.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        if !is_all_one
            && (words.count() > 1 || between.contains("\n\n") || between.contains(['.', ']']) && between.contains('['))
        {
            list.clear();
        }
        let groups: Vec<&str> = groups.map(|(_, group)| group).collect();
        let mut numbers: Vec<usize> = groups.iter().filter_map(|group| group.parse().ok()).collect();
        if groups[0].starts_with(['c', 'C', 'x', 'X']) {
            numbers.reverse();
        }
        list.push(numbers.try_into().unwrap_or([usize::MAX; 2]));
    }
    list
}

/// The label's codes for the last list in a value, whose rows and columns count from `first`.
pub fn read_cell_list(puzzle: &dyn Puzzle, board: &Grid, value: &Value, first: usize) -> Result<Grid, String> {
    let text = value.as_str().map_or_else(|| value.to_string(), |text| without_thinking(text).into_owned());
    let mut tagged = answer_elements(&text).map(|(content, is_closed)| last_list(content, is_closed));
    let list = tagged.find(|list| !list.is_empty()).unwrap_or_else(|| last_list(&text, !value.is_string()));
    list.first().ok_or("it holds no list of cells")?;
    let area = puzzle.area(board.size);
    let mut marks = Grid::filled(area, 0);
    for [row, col] in list {
        match (row.checked_sub(first), col.checked_sub(first)) {
            (Some(row), Some(col)) if row < area.rows && col < area.cols => marks.cells[row * area.cols + col] = 1,
            _ => return Err(format!("({row}, {col}) is not on a {area} board that counts from {first}")),
        }
    }
    Ok(puzzle.as_label(board, puzzle.facts().notation.with_marks(board, marks)))
}
