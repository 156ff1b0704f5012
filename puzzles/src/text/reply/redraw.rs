//! A grid in its board's own layout, or with spaces for blanks, drawn again as a plain one.

use super::symbols::Key;
use crate::stated::{Edges, Margin};
use crate::text::value::tokens::{Kind, Symbols, characters, is_blank};
use crate::text::value::{Sheet, sign_of};

/// A reply's lines of cells may be in a list or a table.
const AROUND_CELLS: [char; 9] = [' ', ',', '|', '"', '\'', '[', ']', '(', ')'];

pub(super) fn redrawn(key: &Key, text: &str) -> String {
    let (symbols, lines) = (Symbols::of_answers(key.puzzle), text.lines().collect::<Vec<_>>());
    let is_prose =
        |line: &str| line.is_empty() || line.contains(':') || matches!(symbols.kind(line), Kind::Prose | Kind::Comment);
    let mut plain = String::new();
    for paragraph in lines.chunk_by(|above, below| !is_prose(above) && !is_prose(below)) {
        let rows = with_spaces_for_blanks(key, paragraph).or_else(|| without_margin(key, paragraph));
        match rows {
            Some(rows) => rows.iter().for_each(|row| plain.extend([&row.join(" "), "\n"])),
            None if key.layout.edges == Edges::Signs => {
                paragraph.iter().for_each(|line| plain.extend([&without_signs(line), "\n"]))
            }
            None => paragraph.iter().for_each(|line| plain.extend([line, "\n"])),
        }
    }
    plain
}

/// A line of signs alone is left empty.
fn without_signs(line: &str) -> String {
    let is_sign = |word: &str| sign_of(0, word).or(sign_of(1, word)).is_some();
    if line.split(AROUND_CELLS).all(|word| is_sign(word) || is_blank(word) && word != "." && word != "_") {
        return String::new();
    }
    characters(line)
        .into_iter()
        .map(|character| if sign_of(0, character).is_some() { " " } else { character })
        .collect()
}

fn without_margin<'t>(key: &Key, lines: &[&'t str]) -> Option<Vec<Vec<&'t str>>> {
    if (key.layout.margin == Margin::None && key.layout.edges != Edges::Signs) || lines.len() <= key.area.rows {
        return None;
    }
    let (symbols, words) =
        (Symbols::of_answers(key.puzzle), |line: &'t str| line.split(AROUND_CELLS).filter(|word| !word.is_empty()));
    let is_row = |line: &&'t str| symbols.kind(line) == Kind::Cells && words(line).next().is_some();
    let lines: Vec<(usize, &str)> = lines.iter().copied().filter(is_row).enumerate().collect();
    let rows = symbols.split_words(lines.iter().map(|(_, line)| words(line).collect()).collect());
    let cells = key.playing_area(Sheet { rows, lines, ..Sheet::default() })?;
    Some(cells.tokens.chunks(key.area.cols).map(<[&str]>::to_vec).collect())
}

/// A cell for each character, or for every other one, if there is no other blank and the words would not do as cells.
fn with_spaces_for_blanks<'t>(key: &Key, lines: &[&'t str]) -> Option<Vec<Vec<&'t str>>> {
    let cols = key.area.cols;
    let has_blank = lines.iter().any(|line| line.contains(['.', '-', '_', ',', '|']));
    let is_full =
        |line: &&str| line.split_whitespace().count() == cols || line.replace(' ', "").chars().count() == cols;
    if key.puzzle.facts().mark.is_none() || lines.len() != key.area.rows || has_blank || lines.iter().all(is_full) {
        return None;
    }
    let rows: Vec<Vec<&str>> = lines.iter().map(|line| characters(line)).collect();
    let step = 1 + usize::from(lines.iter().any(|line| line.trim_end().chars().count() > cols));
    let row = |characters: &Vec<&'t str>| {
        let is_stray = |(at, character): (usize, &&str)| *character != " " && (at % step > 0 || at / step >= cols);
        let cell = |col: usize| characters.get(col * step).copied().filter(|&cell| cell != " ").unwrap_or(".");
        (!characters.iter().enumerate().any(is_stray)).then(|| (0..cols).map(cell).collect())
    };
    rows.iter().map(row).collect()
}
