//! Finding the answer in a language model's reply.

use super::tokens::{self, FENCE, Kind, Symbols};
use super::value::{Written, read_whole_answer};
use super::{MAX_LINE_BYTES, write_grid};
use crate::{Grid, Puzzle};
use serde_json::Value;
use std::ops::Range;

/// What a sentence or Markdown may put around an answer that stands on one line.
const WRAPPING: [char; 11] = ['`', '"', '\'', '$', '{', '}', '(', ')', ',', ';', '!'];
/// A list of rows, each a list of cells.
const LIST_DEPTH: usize = 2;
/// An `<answer>` element may also show the board, and say its answer again.
const MOST_EARLIER_GRIDS: usize = 2;

/// The one answer in the last `<answer>` element, or else the last grid of the board's size in the last fenced block,
/// or else anywhere.
pub(super) fn find_answer(puzzle: &dyn Puzzle, board: &Grid, reply: &str) -> Option<Written> {
    let search = Search { puzzle, board, symbols: Symbols::of_answers(puzzle) };
    if let Some(element) = last_element(reply) {
        return search.only_answer(searched_end(element));
    }
    let (_, answer) = search.last(searched_end(last_fenced_block(reply).unwrap_or(reply)))?;
    Some(answer)
}

/// As much of a text's end as a line of a file can hold, which bounds the time of a search.
fn searched_end(text: &str) -> &str {
    let start = text.len().saturating_sub(MAX_LINE_BYTES);
    (start..).find_map(|start| text.get(start..)).unwrap_or_default()
}

fn last_element(reply: &str) -> Option<&str> {
    const OPENING: &str = "<answer>";
    let lowercase = reply.to_ascii_lowercase();
    let end = lowercase.rfind("</answer>")?;
    let start = lowercase[..end].rfind(OPENING)? + OPENING.len();
    Some(&reply[start..end])
}

fn last_fenced_block(reply: &str) -> Option<&str> {
    let closed_blocks = reply.matches(FENCE).count() / 2;
    let block = reply.split(FENCE).nth((2 * closed_blocks).checked_sub(1)?)?;
    // The opening fence may name a language.
    match block.split_once('\n') {
        Some((language, rest)) if tokens::is_word(language.trim()) => Some(rest),
        _ => Some(block),
    }
}

/// What follows the last letter of a line. `x` is a cell.
fn after_words(line: &str) -> &str {
    line.rsplit(|c: char| c.is_alphabetic() && c != 'x').next().unwrap_or(line)
}

/// Where an answer stands in the text, and the answer.
type Found = (Range<usize>, Written);

struct Search<'a> {
    puzzle: &'a dyn Puzzle,
    board: &'a Grid,
    symbols: Symbols<'a>,
}

impl Search<'_> {
    fn last(&self, text: &str) -> Option<Found> {
        if let Some(whole) = self.read(text) {
            return Some((0..text.len(), whole));
        }
        let found = [self.last_list(text), self.last_on_lines(text)];
        // A list's own brackets lie outside what the search by lines finds of it.
        let (place, answer) = found.iter().flatten().max_by_key(|(place, _)| place.end)?;
        let overlapping = found.iter().flatten().filter(|(other, _)| other.end > place.start);
        let start = overlapping.map(|(other, _)| other.start).min()?;
        Some((start..place.end, answer.clone()))
    }

    /// Several different answers at once are none.
    fn only_answer(&self, text: &str) -> Option<Written> {
        let (mut place, answer) = self.last(text)?;
        for _ in 0..=MOST_EARLIER_GRIDS {
            let Some((earlier_place, earlier)) = self.last(&text[..place.start]) else { return Some(answer) };
            if earlier != answer && !self.is_the_board(earlier) {
                return None;
            }
            place = earlier_place;
        }
        None
    }

    fn is_the_board(&self, written: Written) -> bool {
        let in_symbols = self.read(&write_grid(self.puzzle, self.board, None).join("\n"));
        in_symbols.as_ref() == Some(&written) || written.into_grid() == *self.board
    }

    /// The answer, if this text is one grid of the board's size and nothing else.
    fn read(&self, text: &str) -> Option<Written> {
        if text.len() < self.board.cells.len() {
            return None;
        }
        match read_whole_answer(self.puzzle, self.board, &Value::from(text)).ok()? {
            Written::Numbers(grid) if grid.size != self.board.size => None,
            answer => Some(answer),
        }
    }

    /// Lists may be indented over any number of lines.
    fn last_list(&self, text: &str) -> Option<Found> {
        // For each open bracket, its place and the depth of the lists inside it.
        let mut open: Vec<(usize, usize)> = Vec::new();
        let mut lists = Vec::new();
        for (at, bracket) in text.match_indices(['[', ']']) {
            if bracket == "[" {
                open.push((at, 1));
            } else if let Some((start, depth)) = open.pop() {
                if let Some((_, outer)) = open.last_mut() {
                    *outer = (*outer).max(depth + 1);
                }
                if depth <= LIST_DEPTH && at - start > self.board.cells.len() {
                    lists.push(start..at + 1);
                }
            }
        }
        lists.into_iter().rev().find_map(|list| Some((list.clone(), self.read(&text[list])?)))
    }

    /// An answer that stands in one line, or a row to a line.
    fn last_on_lines(&self, text: &str) -> Option<Found> {
        // The rows below the line at hand, lowest first, and where the lowest grid of them stands.
        let (mut rows, mut place) = (Vec::new(), 0..0);
        let (height, mut end) = (self.board.size.rows, text.len());
        for line in text.rsplit('\n') {
            let (line_start, line_end) = (end - line.len(), end);
            end = line_start.saturating_sub(1);
            if let Some(row) = self.row(line) {
                if rows.is_empty() {
                    place.end = line_end;
                }
                if rows.len() < height {
                    place.start = line_start;
                }
                rows.push(row);
                continue;
            }
            // The first row may follow a sentence on its line.
            if rows.len() + 1 == height && !rows.is_empty() {
                rows.extend(self.row(after_words(line)));
                place.start = line_end - after_words(line).len();
            }
            if let Some(answer) = self.read_rows(&rows) {
                return Some((place, answer));
            }
            let parts_bands = matches!(self.symbols.kind(line.trim()), Kind::Blank | Kind::Frame | Kind::Divider);
            if !parts_bands || rows.len() > height {
                rows.clear();
            }
            if let Some((within, answer)) = self.in_line(line) {
                return Some((line_start + within.start..line_start + within.end, answer));
            }
        }
        self.read_rows(&rows).map(|answer| (place, answer))
    }

    /// The cells of a line that is a row of the board, after any label such as `Row 1:`.
    fn row(&self, line: &str) -> Option<String> {
        let mut cells = line.rsplit(':').next()?.trim().trim_end_matches([',', '\\']);
        // A full stop after the last of several numbers ends a sentence.
        if let Some(numbers) =
            cells.strip_suffix('.').filter(|rest| rest.contains(' ') && rest.ends_with(char::is_numeric))
        {
            cells = if numbers.contains('.') { cells } else { numbers };
        }
        let cells = cells.trim_matches(['[', ']', '(', ')', '`', '"', ' ']).replace('&', " ");
        let tokens = self.symbols.split(&cells);
        let is_cell = |token: &&str| token.trim_matches('\'').chars().count() <= 3;
        let fits = tokens.len() == self.board.size.cols && tokens.iter().all(is_cell);
        let is_cells = fits && self.symbols.kind(&cells) == Kind::Cells;
        is_cells.then(|| tokens.iter().map(|token| token.trim_matches('\'')).collect::<Vec<_>>().join(","))
    }

    /// `rows` has the lowest first. Where grids stand directly above each other, the lowest counts.
    fn read_rows(&self, rows: &[String]) -> Option<Written> {
        let height = self.board.size.rows;
        if rows.is_empty() || !rows.len().is_multiple_of(height) {
            return None;
        }
        let grid: Value = rows[..height].iter().rev().map(|row| row.split(',').collect::<Value>()).collect();
        read_whole_answer(self.puzzle, self.board, &grid).ok()
    }

    /// An answer that is one word of a line, or all that follows its last colon or its last word.
    fn in_line(&self, line: &str) -> Option<Found> {
        if line.len() < self.board.cells.len() {
            return None;
        }
        // A full stop and an asterisk may be cells too, so the text is tried with them first.
        let read = |text: &str| {
            let text = text.trim().trim_matches(WRAPPING);
            let unstopped = text.strip_suffix('.').unwrap_or(text).trim_matches(WRAPPING);
            let unbolded = unstopped.strip_prefix("**").and_then(|text| text.strip_suffix("**"));
            [Some(text), Some(unstopped), unbolded].into_iter().flatten().find_map(|text| self.read(text))
        };
        let after_colon = line.rsplit(':').next();
        for rest in [after_colon, Some(after_words(line))].into_iter().flatten() {
            if let Some(answer) = read(rest) {
                return Some((line.len() - rest.len()..line.len(), answer));
            }
        }
        let mut end = line.len();
        for word in line.rsplit([' ', '\t', ':', '{', '=', '>', '<']) {
            if let Some(answer) = read(word) {
                return Some((end - word.len()..end, answer));
            }
            end = end.saturating_sub(word.len() + 1);
        }
        None
    }
}
