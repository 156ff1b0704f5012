//! Finding the answer in a language model's reply. The time is linear in the reply's length.

use super::tokens::{self, FENCE, Kind, Symbols};
use super::value::{Written, read_whole_answer};
use crate::{Grid, Puzzle};
use serde_json::Value;

/// What a sentence or Markdown may put around an answer that stands on one line.
const WRAPPING: [char; 11] = ['`', '"', '\'', '$', '{', '}', '(', ')', ',', ';', '!'];
/// A list of rows, each a list of cells.
const LIST_DEPTH: usize = 2;

/// The last grid of the board's size in the last `<answer>` element, or else in the last fenced block, or else anywhere.
pub(super) fn find_answer(puzzle: &dyn Puzzle, board: &Grid, reply: &str) -> Option<Written> {
    let text = last_element(reply).or_else(|| last_fenced_block(reply)).unwrap_or(reply);
    let search = Search { puzzle, board, symbols: Symbols::of_answers(puzzle) };
    if let Some(whole) = search.read(text) {
        return Some(whole);
    }
    let found = [search.last_list(text), search.last_on_lines(text)];
    found.into_iter().flatten().max_by_key(|&(end, _)| end).map(|(_, answer)| answer)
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

/// An answer, and where it ends in the text.
type Found = (usize, Written);

struct Search<'a> {
    puzzle: &'a dyn Puzzle,
    board: &'a Grid,
    symbols: Symbols<'a>,
}

impl Search<'_> {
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
        lists.into_iter().rev().find_map(|list| Some((list.end, self.read(&text[list])?)))
    }

    /// An answer that stands in one line, or a row to a line.
    fn last_on_lines(&self, text: &str) -> Option<Found> {
        // The rows below the line at hand, lowest first, and where they end.
        let (mut rows, mut rows_end) = (Vec::new(), 0);
        let mut end = text.len();
        for line in text.rsplit('\n') {
            let line_end = end;
            end = end.saturating_sub(line.len() + 1);
            if let Some(row) = self.row(line) {
                if rows.is_empty() {
                    rows_end = line_end;
                }
                rows.push(row);
                continue;
            }
            // The first row may follow a sentence on its line.
            if rows.len() + 1 == self.board.size.rows && !rows.is_empty() {
                rows.extend(self.row(after_words(line)));
            }
            if let Some(answer) = self.read_rows(&rows) {
                return Some((rows_end, answer));
            }
            let parts_bands = matches!(self.symbols.kind(line.trim()), Kind::Blank | Kind::Frame | Kind::Divider);
            if !parts_bands || rows.len() > self.board.size.rows {
                rows.clear();
            }
            if let Some((offset, answer)) = self.in_line(line) {
                return Some((line_end - line.len() + offset, answer));
            }
        }
        self.read_rows(&rows).map(|answer| (rows_end, answer))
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
        if let Some(answer) = [after_colon, Some(after_words(line))].into_iter().flatten().find_map(read) {
            return Some((line.len(), answer));
        }
        let mut end = line.len();
        for word in line.rsplit([' ', '\t', ':', '{', '=', '>', '<']) {
            if let Some(answer) = read(word) {
                return Some((end, answer));
            }
            end = end.saturating_sub(word.len() + 1);
        }
        None
    }
}
