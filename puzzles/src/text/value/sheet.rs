//! The rows of tokens that a value holds: as text, a flat or nested list, or a list of row strings.

use super::headings::{Headings, heading_numbers};
use super::lists::token;
use super::spreadsheet;
use super::tokens::{DELIMITERS, Kind, Symbols, characters, is_blank, whole_number, words};
use crate::stated::{Edges, Margin};
use crate::text::{Cells, Fault, Format, excerpt};
use crate::{Grid, Size};
use serde_json::Value;
use std::iter::zip;
use std::ops::Range;

/// Shorter words on one line may be numbers, and are not taken for rows.
const SHORTEST_ROW_WORD: usize = 4;

/// Where each token of a row is drawn, in characters from the start of its line.
pub type Places = Vec<Range<usize>>;

/// Its rows may differ in length, as those of a margin or of signs do.
#[derive(Clone, Default)]
pub struct Sheet<'a> {
    pub rows: Vec<Vec<&'a str>>,
    /// If the rows stand on lines of their own: for each, its line's place in the text, and that line.
    pub lines: Vec<(usize, &'a str)>,
    /// The tokens came in one run, which does not say where the rows end.
    pub is_flat: bool,
    pub headings: Headings,
}

impl<'a> Sheet<'a> {
    pub fn of(value: &'a Value, symbols: Symbols, format: Format) -> Result<Sheet<'a>, Fault> {
        match value {
            Value::String(text) if text.trim().contains(['\n', '\r']) => Sheet::of_text(text, symbols, format),
            Value::String(text) => Ok(Sheet::of_one_line(text, symbols)),
            Value::Array(items) => Sheet::of_list(items, symbols, format),
            other => Err(format!("{} is not a grid", excerpt(&other.to_string())).into()),
        }
    }

    fn of_rows(rows: Vec<Vec<&'a str>>) -> Sheet<'a> {
        Sheet { rows, ..Sheet::default() }
    }

    fn flat(tokens: Vec<&'a str>) -> Sheet<'a> {
        Sheet { is_flat: true, ..Sheet::of_rows(vec![tokens]) }
    }

    fn of_list(items: &'a [Value], symbols: Symbols, format: Format) -> Result<Sheet<'a>, Fault> {
        let tokens = |items: &'a [Value]| items.iter().map(token).collect::<Result<Vec<&str>, String>>();
        if let Some(rows) = items.iter().map(Value::as_array).collect::<Option<Vec<_>>>() {
            return Ok(Sheet::of_rows(rows.into_iter().map(|row| tokens(row)).collect::<Result<_, _>>()?));
        }
        match items.iter().map(Value::as_str).collect::<Option<Vec<&str>>>() {
            Some(texts) if !are_single_cells(&texts) => Sheet::of_lines(texts, symbols, format),
            _ => Ok(Sheet::flat(tokens(items)?)),
        }
    }

    fn of_one_line(text: &'a str, symbols: Symbols) -> Sheet<'a> {
        // People keep digits from a spreadsheet by writing '123 or ="123".
        let text = text.trim().trim_matches(['\'', '"', '=']);
        if text.contains('/') {
            let rows: Vec<&str> = text.split_terminator('/').collect();
            let headings = Headings::of(&rows, symbols, Format::Grid);
            let rows = symbols.split_words(rows[headings.lines..].iter().map(|row| words(row)).collect());
            return Sheet { headings, ..Sheet::of_rows(rows) };
        }
        if text.bytes().all(|byte| byte == b'.' || byte.is_ascii_alphanumeric()) {
            return Sheet::flat(characters(text));
        }
        let words = words(text);
        let is_run = |word: &&str| word.len() > 1 && whole_number(word).is_none_or(|_| !word.contains('.'));
        if words.iter().all(is_run) && symbols.puzzle.facts().notation.one_line_size(words.len()).is_none() {
            if symbols.has_boxes {
                return Sheet::flat(words.into_iter().flat_map(characters).collect());
            }
            if words.len() > 1 && words.iter().all(|word| word.len() >= SHORTEST_ROW_WORD) {
                return Sheet::of_rows(words.into_iter().map(characters).collect());
            }
        }
        Sheet::flat(symbols.split(text))
    }

    pub fn of_text(text: &'a str, symbols: Symbols, format: Format) -> Result<Sheet<'a>, Fault> {
        let lines = text.split(if text.contains('\n') { '\n' } else { '\r' });
        Sheet::of_lines(lines.map(|line| line.trim_end_matches('\r')).collect(), symbols, format)
    }

    /// A row on each line, under any headings, and inside any spreadsheet's margins.
    fn of_lines(all: Vec<&'a str>, symbols: Symbols, format: Format) -> Result<Sheet<'a>, Fault> {
        let drawn: Vec<&str> = all.iter().copied().filter(|line| !line.is_empty()).collect();
        if drawn.iter().all(|line| line.len() == drawn[0].len()) && have_spaces_for_blanks(&drawn, symbols) {
            let is_spaced = drawn.iter().all(|line| line.bytes().skip(1).step_by(2).all(|byte| byte == b' '));
            let cells = |line| characters(line).into_iter().step_by(1 + usize::from(is_spaced)).collect();
            return Ok(Sheet::of_rows(drawn.into_iter().map(cells).collect()));
        }
        let kinds: Vec<Kind> = all.iter().map(|line| symbols.kind(line)).collect();
        let is_plain = |at: &usize| matches!(kinds[*at], Kind::Cells | Kind::Prose);
        let plain: Vec<&str> = (0..all.len()).filter(is_plain).map(|at| all[at]).collect();
        let is_row = |at: &usize| is_plain(at) || symbols.is_row_of_blanks(all[*at], &plain);
        let lines: Vec<(usize, &str)> = (0..all.len()).filter(is_row).map(|at| (at, all[at])).collect();

        let texts: Vec<&str> = lines.iter().map(|&(_, line)| line).collect();
        let mut headings = Headings::of(&texts, symbols, format);
        if let Some((first, rest)) = texts.split_first().filter(|_| headings.lines == 0 && format != Format::Grid) {
            // A spreadsheet pads a size to the width of the rows.
            let size = [rest.len(), symbols.split(first).len()];
            let is_size = |numbers: Vec<usize>| numbers == size || (numbers == size[..1] && size[0] == size[1]);
            if heading_numbers(first).is_some_and(is_size) && size[0] > 1 {
                if !first.ends_with(DELIMITERS) && !first.contains('x') {
                    return Err(
                        "the first line may be a row or the board's size: use --format grid or sized-grid".into()
                    );
                }
                headings = Headings::read(&[first], symbols);
            }
        }
        let mut rows: Vec<Vec<&str>> = texts[headings.lines..].iter().map(|line| words(line)).collect();
        spreadsheet::trim(&mut rows, symbols)?;
        let lines = lines[lines.len() - rows.len()..].to_vec();
        Ok(Sheet { rows: symbols.split_words(rows), lines, is_flat: false, headings })
    }

    /// Cuts its one row into those of this size.
    pub fn fold(&mut self, size: Size) {
        self.rows = self.rows[0].chunks(size.cols).map(<[&str]>::to_vec).collect();
        self.lines.clear();
    }

    pub fn fault(&self, row: usize, cause: impl Into<String>) -> Fault {
        Fault { offset: self.lines.get(row).map_or(0, |&(offset, _)| offset), cause: cause.into() }
    }

    pub fn places(&self, row: usize) -> Option<Places> {
        let &(_, line) = self.lines.get(row).filter(|(_, line)| !line.contains(DELIMITERS))?;
        places(line, &self.rows[row])
    }

    /// Its tokens, unless its rows differ in length.
    pub fn cells(&self) -> Result<Cells<'a>, Fault> {
        let cols = self.rows.first().map(Vec::len).filter(|&cols| cols > 0).ok_or("the grid has no cells")?;
        let Some(row) = self.rows.iter().position(|row| row.len() != cols) else {
            return Ok(Cells { size: Size { rows: self.rows.len(), cols }, tokens: self.rows.concat() });
        };
        let has_blank = self.rows.iter().flatten().any(|token| is_blank(token));
        let advice = if has_blank { "" } else { ". If spaces stand for blanks, write . for those" };
        Err(self
            .fault(row, format!("row {} has {} cells, but row 1 has {cols}{advice}", row + 1, self.rows[row].len())))
    }
}

impl Cells<'_> {
    /// The grid of the tokens, if they are all whole numbers.
    pub(crate) fn numbers(&self) -> Option<Grid> {
        Some(Grid {
            size: self.size,
            cells: self.tokens.iter().map(|token| whole_number(token)).collect::<Option<_>>()?,
        })
    }
}

/// Whether each text of a list is one cell, and not a row.
fn are_single_cells(texts: &[&str]) -> bool {
    let is_number = |text: &&str| whole_number(text).is_some() && (text.len() <= 2 || text.contains('.'));
    let is_square = texts.len() > 1 && texts.len().isqrt().pow(2) == texts.len();
    let is_short = |text: &&&str| text.chars().count() <= 1;
    2 * texts.iter().filter(is_short).count() > texts.len() || (is_square && texts.iter().all(is_number))
}

/// Whether the lines have no other blank, and show by their uneven gaps that a space is one.
pub fn have_spaces_for_blanks(lines: &[&str], symbols: Symbols) -> bool {
    let layout = symbols.layout;
    let is_other_blank = |c: char| ".-_|,;\t\"".contains(c) || (c == '0' && layout.blank == 0);
    let has_gap = |line: &&str| line.starts_with(' ') || line.contains("  ");
    let is_bare = layout.margin == Margin::None && layout.edges == Edges::None && layout.has_blanks;
    if !is_bare || !lines.iter().any(has_gap) || lines.iter().any(|line| line.contains(is_other_blank)) {
        return false;
    }
    let columns = |line: &str| places(line, &words(line)).unwrap_or_default();
    let overlap = |(one, other): (Range<usize>, Range<usize>)| one.start < other.end && other.start < one.end;
    let is_aligned = |line: &&str| {
        columns(line).len() == columns(lines[0]).len() && zip(columns(line), columns(lines[0])).all(overlap)
    };
    !lines.iter().all(is_aligned)
}

fn places(line: &str, tokens: &[&str]) -> Option<Places> {
    let place = |token: &&str| {
        let start = line.get(..token.as_ptr().addr().checked_sub(line.as_ptr().addr())?)?.chars().count();
        Some(start..start + token.chars().count())
    };
    tokens.iter().map(place).collect()
}
