//! Splitting a line of text into tokens, and telling rows of cells from what surrounds them.

use crate::stated::{Edges, Margin};
use crate::text::{Cells, Layout};
use crate::{Puzzle, Size};
use std::sync::LazyLock;

/// Markdown's, around boards that were copied from a page or a chat.
pub const FENCE: &str = "```";
/// A spreadsheet's. An empty field between two of them is an empty cell.
pub const DELIMITERS: [char; 3] = ['\t', ',', ';'];
const BARS: [char; 5] = ['|', '!', '\u{2502}', '\u{2503}', '\u{2551}'];
/// A row of a Sudoku has at most this many boxes.
const MOST_GROUPS: usize = 5;
/// From this length on, a field of letters is a board in an alphabet of digits.
const LONGEST_WORD: usize = 144;

/// Whether a token is a blank in any puzzle.
pub fn is_blank(token: &str) -> bool {
    matches!(token, "." | "" | " " | "-" | "_" | "·" | "–" | "□" | "-1" | "-1.0" | "null" | "None" | "nan" | "NaN")
}

/// What a line is, as far as the line alone shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Blank,
    /// Nothing but a spreadsheet's delimiters.
    EmptyRow,
    Comment,
    /// A line that is drawn around a board or through it, with corners or bars.
    Frame,
    /// A plain line of dashes or the like.
    Divider,
    /// A title or a remark, unless it stands among rows of letters.
    Prose,
    Cells,
}

/// The symbols that the cells of a text may be written in.
#[derive(Clone, Copy)]
pub struct Symbols<'a> {
    pub puzzle: &'a dyn Puzzle,
    pub layout: Layout,
    /// Whether a row may begin with `#`, which then does not make a comment by itself.
    has_hash: bool,
    /// Whether the puzzle has boxes, which text may set apart with spaces, lines and blank lines.
    pub has_boxes: bool,
}

impl<'a> Symbols<'a> {
    pub fn of_boards(puzzle: &'a dyn Puzzle) -> Self {
        let facts = puzzle.facts();
        let has_hash = facts.notation.value_of("#", &Cells { size: Size::square(1), tokens: Vec::new() }).is_some();
        let has_boxes = facts.notation.blocks(facts.default_side).is_some();
        Symbols { puzzle, layout: facts.notation.layout(), has_hash, has_boxes }
    }

    pub fn of_answers(puzzle: &'a dyn Puzzle) -> Self {
        Symbols { has_hash: puzzle.facts().mark.is_some(), ..Symbols::of_boards(puzzle) }
    }

    pub fn kind(self, line: &str) -> Kind {
        let text = line.trim();
        if (text.is_empty() && !line.contains('\t')) || text.starts_with(FENCE) {
            Kind::Blank
        } else if text.chars().all(|c| DELIMITERS.contains(&c) || " \"".contains(c)) {
            Kind::EmptyRow
        } else if self.is_comment(text) {
            Kind::Comment
        } else if let Some(kind) = drawn_kind(text) {
            kind
        } else if is_prose(text) && (self.layout.edges == Edges::Borders || !self.is_row(text)) {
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
        // A few wrong cells among many are typing errors in a row, which must be reported.
        let cells = self.split(rest);
        let is_cell = |cell: &&&str| cell.chars().count() <= 2;
        let has_word = rest.split(|c| !is_letter(c)).any(|letters| letters.chars().count() > 1);
        !self.has_hash || has_word || 2 * cells.iter().filter(is_cell).count() < cells.len()
    }

    /// Whether every token of a line is a cell, on a board that may be so wide.
    pub fn is_row(self, line: &str) -> bool {
        let (tokens, notation) = (self.split(line), self.puzzle.facts().notation);
        let fits = !self.has_boxes || self.puzzle.check_size(Size::square(tokens.len())).is_ok();
        let cells = Cells { size: Size { rows: 1, cols: tokens.len() }, tokens };
        let is_cell = |token: &&str| match self.layout.edges {
            Edges::Borders => token.starts_with(char::is_alphanumeric),
            _ => {
                is_blank(token) || notation.value_of(token, &cells).is_some() || notation.other_blanks().contains(token)
            }
        };
        fits && cells.tokens.iter().all(is_cell)
    }

    /// Whether a line that is no `Cells` is a row of blanks all the same, since these rows write them that way.
    pub fn is_row_of_blanks(self, line: &str, rows: &[&str]) -> bool {
        let has = |symbols: &[char]| rows.iter().any(|row| row.contains(symbols));
        match self.kind(line) {
            Kind::EmptyRow => {
                let rows: Vec<Vec<&str>> = rows.iter().map(|row| words(row)).collect();
                let is_used = |col: usize| rows.iter().any(|row| row.get(col).is_some_and(|cell| !cell.is_empty()));
                let has_gap = |row: &Vec<&str>| (0..row.len()).any(|col| row[col].is_empty() && is_used(col));
                let is_margin = self.layout.margin == Margin::Around || self.layout.edges == Edges::Signs;
                rows.iter().any(has_gap) && (is_margin || !rows.iter().flatten().any(|&cell| cell == "."))
            }
            Kind::Divider | Kind::Frame => {
                let cells = self.split(line);
                let fits = rows.last().is_some_and(|row| self.split(row).len() == cells.len());
                let is_usual = has(&['-']) || (self.has_hash && has(&['#', 'x', 'X']));
                fits && is_usual && !has(&['.']) && cells.iter().all(|&cell| cell == "-")
            }
            _ => false,
        }
    }

    pub fn split(self, line: &str) -> Vec<&str> {
        self.split_words(vec![words(line)]).remove(0)
    }

    /// The tokens of each row, from its words. Words are split into characters if each row is one word, or a few
    /// groups of cells.
    pub fn split_words(self, rows: Vec<Vec<&str>>) -> Vec<Vec<&str>> {
        let is_decimal = |word: &&str| word.contains('.') && whole_number(word).is_some();
        let is_groups = |row: &Vec<&str>| {
            let all_long = row.iter().all(|word| word.len() > 1 && !is_blank(word));
            self.has_boxes && row.len() <= MOST_GROUPS && all_long && !rows.iter().flatten().all(is_decimal)
        };
        if rows.iter().all(|row| row.len() <= 1 || is_groups(row)) {
            let split = |row: &Vec<_>| {
                if let [word] = row[..] {
                    characters(word)
                } else {
                    row.iter().flat_map(|word| characters(word)).collect()
                }
            };
            return rows.iter().map(split).collect();
        }
        let is_one_token = |word: &&str| word.len() == 1 || word.bytes().all(|byte| byte.is_ascii_digit());
        if self.layout.edges != Edges::Signs || rows.iter().flatten().all(is_one_token) {
            return rows;
        }
        // A sign may touch its cells.
        let pieces =
            |word| if is_blank(word) || whole_number(word).is_some() { vec![word] } else { around_signs(word) };
        rows.into_iter().map(|row| row.into_iter().flat_map(pieces).collect()).collect()
    }
}

/// Each number whole, and each other character apart.
fn around_signs(word: &str) -> Vec<&str> {
    let pieces = word.split_inclusive(|c: char| !c.is_ascii_digit());
    let split = pieces.map(|piece| piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count()));
    split.flat_map(|(number, other)| [number, other]).filter(|token| !token.is_empty()).collect()
}

/// The fields of a line: between its delimiters if it has any, or else between spaces and bars.
pub fn words(line: &str) -> Vec<&str> {
    let unquoted = |word| str::trim(word).trim_matches('"');
    if line.bytes().all(|byte| byte.is_ascii() && !b"\t,;|!\"".contains(&byte)) {
        let mut words = Vec::with_capacity(line.len().div_ceil(2));
        words.extend(line.split_ascii_whitespace());
        return words;
    }
    if let Some(delimiter) = DELIMITERS.into_iter().find(|&delimiter| line.contains(delimiter)) {
        let mut is_quoted = false;
        let ends_field = |c: char| {
            is_quoted ^= c == '"';
            c == delimiter && !is_quoted
        };
        return line.split(ends_field).map(unquoted).collect();
    }
    // A drawn table shows an empty cell as spaces between two bars.
    let boxes = line.trim().trim_matches(BARS).split(BARS);
    if line.contains(BARS) && boxes.clone().any(|cell| !cell.is_empty() && cell.trim().is_empty()) {
        return boxes.filter(|cell| !cell.is_empty()).map(unquoted).collect();
    }
    line.split(|c: char| c.is_whitespace() || BARS.contains(&c)).filter(|word| !word.is_empty()).map(unquoted).collect()
}

/// The parts of a line that its bars set apart.
pub fn between_bars(line: &str) -> impl Iterator<Item = &str> {
    line.split(BARS).filter(|part| !part.trim().is_empty())
}

pub fn characters(text: &str) -> Vec<&str> {
    let mut characters = Vec::with_capacity(text.len());
    characters.extend(text.split_inclusive(|_| true));
    characters
}

/// A code, however a program wrote it: `6`, `6.0` or `6.000e+00`.
pub fn whole_number(token: &str) -> Option<u8> {
    match token.as_bytes() {
        [digit @ b'0'..=b'9'] => Some(digit - b'0'),
        [b'0'..=b'9', b'0'..=b'9'] | [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] => token.parse().ok(),
        [b'0'..=b'9', .., b'0'..=b'9' | b'.'] => code_of(token.parse().ok()?),
        _ => None,
    }
}

pub fn code_of(number: f64) -> Option<u8> {
    let is_code = number.fract() == 0.0 && (0.0..=f64::from(u8::MAX)).contains(&number);
    is_code.then_some(number as u8)
}

/// A token with any whole number in it written plainly.
pub fn plain(token: &str) -> &str {
    whole_number(token).map_or(token, |code| numeral(code))
}

pub fn numeral(code: u8) -> &'static str {
    static NUMERALS: LazyLock<Vec<String>> = LazyLock::new(|| (0..=u8::MAX).map(|code| code.to_string()).collect());
    &NUMERALS[usize::from(code)]
}

/// Whether a field is a long number as a spreadsheet shows it.
pub fn is_scientific(field: &str) -> bool {
    field.contains(['e', 'E']) && field.contains('+') && field.replace(',', ".").parse::<f64>().is_ok_and(|n| n > 1e9)
}

/// `x` is a wall or a blank, and `T` a tree.
fn is_letter(character: char) -> bool {
    character.is_alphabetic() && !matches!(character, 'x' | 'X' | 'T')
}

/// Whether a field is a word, as opposed to a run of cells that has letters for digits.
pub fn is_word(field: &str) -> bool {
    let letters = field.chars().filter(|&c| is_letter(c)).count();
    2 * letters > field.chars().count() && field.matches('.').count() < 3 && field.len() < LONGEST_WORD
}

/// Whether a line reads as a title or a remark, and not as a row with a typing error.
pub fn is_prose(line: &str) -> bool {
    const SHORTEST_WORD: usize = 3;
    if !line.split(' ').any(|word| word.len() >= SHORTEST_WORD && word.contains(is_letter)) {
        return false;
    }
    let separators = |c: char| c == ' ' || DELIMITERS.contains(&c);
    let words: Vec<&str> = line.split(separators).filter(|word| !word.is_empty()).collect();
    let cell_like = words.iter().filter(|word| word.chars().count() <= 2 && !is_word(word)).count();
    let has_word =
        words.iter().any(|word| word.chars().filter(|c| c.is_alphabetic()).count() >= SHORTEST_WORD && is_word(word));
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
