//! Splitting a line of text into cells, and telling rows of cells from what surrounds them.

use crate::{Puzzle, Size};
use std::sync::LazyLock;

/// Markdown's, around boards that were copied from a page or a chat.
pub(super) const FENCE: &str = "```";
/// A spreadsheet's. An empty field between two of them is an empty cell.
pub(super) const DELIMITERS: [char; 3] = ['\t', ',', ';'];
const BARS: [char; 5] = ['|', '!', '\u{2502}', '\u{2503}', '\u{2551}'];
/// A row of a Sudoku has at most this many boxes.
const MOST_GROUPS: usize = 5;
/// From this length on, a field of letters is a board in an alphabet of digits.
const LONGEST_WORD: usize = 144;

/// What a line is, as far as the line alone shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Blank,
    /// Nothing but a spreadsheet's delimiters.
    EmptyRow,
    Comment,
    /// A line that is drawn around a board or through it, with corners or bars.
    Frame,
    /// A plain line of dashes or the like.
    Divider,
    /// A title or a remark.
    Prose,
    Cells,
}

/// The symbols that the cells of a text may be written in.
#[derive(Clone, Copy)]
pub(super) struct Symbols<'a> {
    pub puzzle: &'a dyn Puzzle,
    /// Whether a row may begin with `#`, which then does not make a comment by itself.
    has_hash: bool,
    /// Whether the puzzle has boxes, which text may set apart with spaces, lines and blank lines.
    pub has_boxes: bool,
}

impl<'a> Symbols<'a> {
    pub fn of_boards(puzzle: &'a dyn Puzzle) -> Self {
        let facts = puzzle.facts();
        let has_hash = facts.notation.read_cells(Size { rows: 1, cols: 1 }, &["#"]).is_ok();
        Symbols { puzzle, has_hash, has_boxes: facts.notation.blocks(facts.default_side).is_some() }
    }

    pub fn of_answers(puzzle: &'a dyn Puzzle) -> Self {
        Symbols { has_hash: puzzle.facts().mark.is_some(), ..Symbols::of_boards(puzzle) }
    }

    pub fn kind(self, line: &str) -> Kind {
        let text = line.trim();
        if line.is_empty() || text.starts_with(FENCE) {
            Kind::Blank
        } else if text.chars().all(|c| DELIMITERS.contains(&c) || " \"".contains(c)) {
            Kind::EmptyRow
        } else if self.is_comment(text) {
            Kind::Comment
        } else if let Some(kind) = drawn_kind(text) {
            kind
        } else if is_prose(text) && !self.is_row(text) {
            Kind::Prose
        } else {
            Kind::Cells
        }
    }

    fn is_comment(self, text: &str) -> bool {
        let Some(rest) = text.strip_prefix('#') else { return text.starts_with("//") || is_numbered_divider(text) };
        // A spreadsheet's #N/A in the first cell of a row must be reported.
        let fields = words(text);
        let others = || fields.iter().skip(1);
        let is_sheet_row = text.contains(DELIMITERS) && others().all(|field| field.len() <= 2);
        if is_sheet_row && others().filter(|field| !field.is_empty()).count() > 1 {
            return false;
        }
        if !self.has_hash {
            return true;
        }
        // A few wrong cells among many are typing errors in a row, which must be reported.
        let cells = self.split(rest);
        let is_cell = |cell: &&&str| cell.chars().count() <= 2;
        let has_word = rest.split(|c| !is_letter(c)).any(|letters| letters.chars().count() > 1);
        has_word || 2 * cells.iter().filter(is_cell).count() < cells.len()
    }

    /// Whether every token of a line is a cell, on a board that may be so wide.
    pub fn is_row(self, line: &str) -> bool {
        let cells = self.split(line);
        let fits = !self.has_boxes || self.puzzle.check_size(Size::square(cells.len())).is_ok();
        let size = Size { rows: 1, cols: cells.len() };
        fits && self.puzzle.facts().notation.read_cells(size, &cells).is_ok()
    }

    /// Whether a drawn line is a row of empty cells, as it is among rows of its width that write those as `-`.
    pub fn dashes_are_cells(self, dashes: &str, rows: &[&str]) -> bool {
        let cells = self.split(dashes);
        let fits = cells.iter().all(|&cell| cell == "-")
            && rows.last().is_some_and(|row| self.split(row).len() == cells.len());
        let has = |symbols: &[char]| rows.iter().any(|row| row.contains(symbols));
        fits && !has(&['.']) && (has(&['-']) || (self.has_hash && has(&['#', 'x', 'X'])))
    }

    pub fn split(self, line: &str) -> Vec<&str> {
        self.split_words(vec![words(line)]).remove(0)
    }

    /// The cells of each row, from its words. Words are split into characters if each row is one word, or a few
    /// groups of cells.
    pub fn split_words(self, rows: Vec<Vec<&str>>) -> Vec<Vec<&str>> {
        let all_decimals = rows.iter().flatten().all(|word| word.contains('.') && whole_number(word).is_some());
        let is_groups = |row: &Vec<&str>| {
            let all_long = row.iter().all(|word| word.len() > 1);
            self.has_boxes && row.len() <= MOST_GROUPS && all_long && !all_decimals
        };
        if rows.iter().all(|row| row.len() == 1 || is_groups(row)) {
            return rows.iter().map(|row| row.iter().flat_map(|word| characters(word)).collect()).collect();
        }
        rows.into_iter().map(|row| row.into_iter().map(plain).collect()).collect()
    }
}

/// The fields of a line: between its delimiters if it has any, or else between spaces and bars.
pub(super) fn words(line: &str) -> Vec<&str> {
    let unquoted = |word| str::trim(word).trim_matches('"');
    if let Some(delimiter) = DELIMITERS.into_iter().find(|&delimiter| line.contains(delimiter)) {
        return line.split(delimiter).map(unquoted).collect();
    }
    // A drawn table shows an empty cell as spaces between two bars.
    let boxes = line.trim().trim_matches(BARS).split(BARS);
    if line.contains(BARS) && boxes.clone().any(|cell| !cell.is_empty() && cell.trim().is_empty()) {
        return boxes.filter(|cell| !cell.is_empty()).map(unquoted).collect();
    }
    line.split(|c: char| c.is_whitespace() || BARS.contains(&c)).filter(|word| !word.is_empty()).map(unquoted).collect()
}

/// The parts of a line that its bars set apart.
pub(super) fn between_bars(line: &str) -> impl Iterator<Item = &str> {
    line.split(BARS).filter(|part| !part.trim().is_empty())
}

pub(super) fn characters(text: &str) -> Vec<&str> {
    text.char_indices().map(|(at, c)| &text[at..at + c.len_utf8()]).collect()
}

/// A code, however a program wrote it: `6`, `6.0` or `6.000e+00`.
pub(super) fn whole_number(token: &str) -> Option<u8> {
    match token.as_bytes() {
        [digit @ b'0'..=b'9'] => Some(digit - b'0'),
        [b'0'..=b'9', ..] => code_of(token.parse().ok()?),
        _ => None,
    }
}

pub(crate) fn code_of(number: f64) -> Option<u8> {
    let is_code = number.fract() == 0.0 && (0.0..=f64::from(u8::MAX)).contains(&number);
    is_code.then_some(number as u8)
}

/// A token with any whole number in it written plainly.
pub(super) fn plain(token: &str) -> &str {
    match whole_number(token) {
        Some(code) => numeral(code),
        None => token,
    }
}

pub(super) fn numeral(code: u8) -> &'static str {
    static NUMERALS: LazyLock<Vec<String>> = LazyLock::new(|| (0..=u8::MAX).map(|code| code.to_string()).collect());
    &NUMERALS[usize::from(code)]
}

/// `x` is a wall or a blank.
fn is_letter(character: char) -> bool {
    character.is_alphabetic() && !matches!(character, 'x' | 'X')
}

/// Whether a field is a word, as opposed to a run of cells that has letters for digits.
pub(super) fn is_word(field: &str) -> bool {
    let letters = field.chars().filter(|&c| is_letter(c)).count();
    2 * letters > field.chars().count() && field.matches('.').count() < 3 && field.len() < LONGEST_WORD
}

/// Whether a line reads as a title or a remark, and not as a row with a typing error.
pub(super) fn is_prose(line: &str) -> bool {
    if !line.contains(is_letter) {
        return false;
    }
    let separators = |c: char| c == ' ' || DELIMITERS.contains(&c);
    let words: Vec<&str> = line.split(separators).filter(|word| !word.is_empty()).collect();
    let cell_like = words.iter().filter(|word| word.chars().count() <= 2 && !is_word(word)).count();
    let has_word = words.iter().any(|word| word.chars().count() >= 3 && is_word(word));
    has_word && (words.len() < 3 || 3 * cell_like < 2 * words.len())
}

/// Such as `--- 3 ---`. Three digits there could be a box of a Sudoku's row.
fn is_numbered_divider(text: &str) -> bool {
    let is_stroke = |part: &str| part.len() > 2 && part.chars().all(|c| "-=*".contains(c));
    let mut parts = text.split(' ');
    parts.next().is_some_and(is_stroke)
        && parts.next().is_some_and(|number| number.len() <= 2 && whole_number(number).is_some())
        && parts.next().is_some_and(is_stroke)
        && parts.next().is_none()
}

fn drawn_kind(text: &str) -> Option<Kind> {
    let is_box_drawing = |c: char| ('\u{2500}'..='\u{257f}').contains(&c);
    let text = text.trim_end_matches(DELIMITERS);
    let all_drawn = text.chars().all(|c| "-=~+*|: ".contains(c) || is_box_drawing(c));
    let strokes = ["--", "==", "~~", "\u{2500}", "\u{2501}", "\u{2550}"];
    if !all_drawn || !strokes.iter().any(|stroke| text.contains(stroke)) {
        return None;
    }
    let is_plain = text.chars().all(|c| text.starts_with(c));
    Some(if is_plain { Kind::Divider } else { Kind::Frame })
}

/// The numbers of a line that may give a board's size or number: `5`, `5 5`, `5x5`, `#3`, `3.` or `3)`.
pub(super) fn heading_numbers(line: &str) -> Option<Vec<usize>> {
    let text = line.trim().trim_end_matches(DELIMITERS);
    let numbered = text.strip_prefix('#').or(text.strip_suffix([')', ':', '.']));
    let separators = |c: char| DELIMITERS.contains(&c) || " xX\u{d7}".contains(c);
    if !numbered.unwrap_or(text).trim().starts_with(|c: char| c.is_ascii_digit()) || text.ends_with(separators) {
        return None;
    }
    let fields = numbered.unwrap_or(text).split(separators).filter(|field| !field.is_empty());
    let numbers: Vec<usize> = fields.map(|field| field.parse().ok()).collect::<Option<_>>()?;
    let most = if numbered.is_some() { 1 } else { 2 };
    (numbers.len() <= most).then_some(numbers)
}
