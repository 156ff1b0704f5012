//! The lines above a board that give its size, a count, its number or its stars.

use super::tokens::{DELIMITERS, Symbols};
use crate::Size;
use crate::text::Format;

/// A board has at most so many.
pub const MOST_HEADINGS: usize = 4;
/// More digits than this are a row of cells.
const LONGEST_NUMBER: usize = 2;

#[derive(Clone, Copy, Default)]
pub struct Headings {
    pub lines: usize,
    /// The rows and the columns, perhaps the other way round.
    pub size: Option<[usize; 2]>,
    /// What all cells hold, in a puzzle that has a heading for that.
    pub value: Option<u8>,
}

/// The numbers of a line such as `5`, `5 5`, `5x5`, `#3`, `3.` or `3)`. A margin's numbers are indented.
pub fn heading_numbers(line: &str) -> Option<Vec<usize>> {
    let text = line.trim_end().trim_end_matches(DELIMITERS).trim_matches('"');
    let numbered = text.strip_prefix('#').or(text.strip_suffix([')', ':', '.'])).filter(|rest| !rest.ends_with(' '));
    let separators = |c: char| DELIMITERS.contains(&c) || " xX\u{d7}".contains(c);
    let text = numbered.unwrap_or(text);
    if !text.starts_with(|c: char| c.is_ascii_digit()) || text.ends_with(separators) || text.matches('x').count() > 1 {
        return None;
    }
    let fields = text.split(separators).filter(|field| !field.is_empty());
    let numbers: Vec<usize> = fields.map(|field| field.parse().ok()).collect::<Option<_>>()?;
    let most = if numbered.is_some() { 1 } else { 2 };
    let is_run_of_cells = numbered.is_none() && numbers.len() == 1 && text.len() > LONGEST_NUMBER;
    (numbers.len() <= most && !is_run_of_cells).then_some(numbers)
}

/// The number of a line such as `stars: 2`.
pub fn heading_value(line: &str, symbols: Symbols) -> Option<u8> {
    let (name, number) = line.trim_matches(|c: char| !c.is_alphanumeric()).split_once([':', '=', ','])?;
    let is_own = symbols.layout.has_heading && name.trim().eq_ignore_ascii_case(symbols.layout.values);
    number.trim_start_matches([',', ' ']).parse().ok().filter(|_| is_own)
}

impl Headings {
    /// Those at the start of these lines. One that has as many tokens as the rows below it is a row.
    pub fn of(lines: &[&str], symbols: Symbols, format: Format) -> Headings {
        let numbers = |line: &str| heading_numbers(line).filter(|_| format != Format::Grid);
        let may_be = |line: &&&str| numbers(line).is_some() || heading_value(line, symbols).is_some();
        let candidates = lines.iter().take(MOST_HEADINGS).take_while(may_be).count();
        if candidates == 0 {
            return Headings::default();
        }
        let width_of = |line: &&str| symbols.split(line).len();
        let width = lines[candidates..].iter().take(MOST_HEADINGS).map(width_of).max().or(lines.last().map(width_of));
        let is_no_row = |line: &&str| {
            Some(width_of(line)) != width
                || heading_value(line, symbols).is_some()
                || (line.contains('x') && !symbols.is_row(line))
        };
        let count = lines[..candidates].iter().rposition(is_no_row).map_or(0, |last| last + 1);
        Headings::read(&lines[..count.max(usize::from(format == Format::SizedGrid).min(candidates))], symbols)
    }

    pub fn read(lines: &[&str], symbols: Symbols) -> Headings {
        let pair = |numbers: Vec<usize>| numbers.try_into().ok();
        let size = lines.iter().rev().find_map(|line| pair(heading_numbers(line)?));
        Headings { lines: lines.len(), size, value: lines.iter().find_map(|line| heading_value(line, symbols)) }
    }

    /// Refuses a stated size that is not the board's. A single number may be a count or a title.
    pub fn check(self, Size { rows, cols }: Size) -> Result<(), String> {
        match self.size.filter(|&stated| stated != [rows, cols] && stated != [cols, rows]) {
            Some([high, wide]) => Err(format!("the board is said to be {high}x{wide}, but it is {rows}x{cols}")),
            None => Ok(()),
        }
    }
}
