//! Nonograms as `.non`: lines of a key and its value, where `rows` and `columns` have a line below for each of theirs.

use super::expected::Expected;
use super::lines::Lines;
use crate::stated::Margin;
use crate::text::Row;
use serde_json::Value;

/// Each side's key, and that of its number of lines.
const SIDES: [(&str, &str); 2] = [("rows", "height"), ("columns", "width")];
/// Parts the puzzles of one file.
const DIVIDER: &str = "====";
/// More than any board has.
const MOST_LINES: usize = 256;

pub(super) fn starts(expected: &Expected, line: &str) -> bool {
    let (key, value) = line.split_once(' ').unwrap_or((line, ""));
    let is_key = SIDES
        .iter()
        .any(|&(side, size)| (key == side && value.is_empty()) || (key == size && value.parse::<usize>().is_ok()));
    is_key && expected.symbols.layout.margin == Margin::Lists && expected.answer_sizes.is_none()
}

pub(super) fn next(lines: &mut Lines) -> Option<Row> {
    while lines.next_if(|line| line.is_empty() || line.starts_with(DIVIDER)).is_some() {}
    let mut row = Row { line: lines.peek(0)?.number, ..Row::default() };
    let mut stated = [None; 2];
    let key_of = |line: &str| line.split(' ').next().unwrap_or_default().to_string();
    // A second title or size begins the next puzzle too.
    while let Some(line) = lines.next_if(|line| {
        let is_done = SIDES.iter().all(|(side, _)| row.fields.contains_key(*side));
        let begins_next = is_done && ["title", "width", "height", "rows", "columns"].contains(&&*key_of(line));
        !line.starts_with(DIVIDER) && !begins_next
    }) {
        let (key, value) = line.trimmed().split_once(' ').unwrap_or((line.trimmed(), ""));
        if let Some(side) = SIDES.iter().position(|&(_, size)| size == key) {
            stated[side] = value.trim().parse().ok();
        } else if let Some(side) = SIDES.iter().position(|&(side, _)| side == key) {
            let lists = read_lists(lines, stated[side]);
            if stated[side].is_some_and(|count| count != lists.len()) {
                row.fault = Some(format!("it has {} {key}, which is not its {}", lists.len(), SIDES[side].1));
            }
            row.fields.insert(key.into(), lists.into());
        } else if let Some(name) = [("title", "name"), ("goal", "solution")].iter().find(|(own, _)| *own == key) {
            row.fields.insert(name.1.into(), value.trim_matches('"').into());
        }
    }
    Some(row)
}

/// Where their count is known, an empty line is an empty list.
fn read_lists(lines: &mut Lines, count: Option<usize>) -> Vec<Value> {
    let mut lists = Vec::new();
    while lists.len() < MOST_LINES
        && let Some(line) = lines.next_if(|line| {
            line.starts_with(|c: char| c.is_ascii_digit())
                || (line.is_empty() && count.is_some_and(|count| lists.len() < count))
        })
    {
        lists.push(line.trimmed().into());
    }
    lists
}
