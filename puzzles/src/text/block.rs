//! Boards written a row to a line: text grids, token grids, .sdk, .ss and Project Euler blocks.

use super::{Format, Line, Lines, Reading, Record};
use crate::{Puzzle, Size};

/// Markdown's, around boards that were copied from a page or a chat.
pub(super) const FENCE: &str = "```";
const SEPARATORS: [char; 4] = [' ', '\t', ',', ';'];

pub(super) fn characters(text: &str) -> Vec<&str> {
    text.char_indices().map(|(at, c)| &text[at..at + c.len_utf8()]).collect()
}

/// Whether a field is a word, as opposed to a run of cells that has letters for digits.
pub(super) fn is_word(field: &str) -> bool {
    let letters = field.chars().filter(|c| c.is_alphabetic() && !matches!(c, 'x' | 'X')).count();
    2 * letters > field.chars().count() && field.matches('.').count() < 3 && field.len() < 144
}

/// Whether a line reads as a title or a remark, and not as a row with a typing error.
pub(super) fn is_prose(line: &str) -> bool {
    let words: Vec<&str> = line.split(SEPARATORS).filter(|word| !word.is_empty()).collect();
    let cell_like = words.iter().filter(|word| word.chars().count() <= 2 && !is_word(word)).count();
    let has_word = words.iter().any(|word| word.chars().count() >= 3 && is_word(word));
    has_word && (words.len() < 3 || 3 * cell_like < 2 * words.len())
}

/// Whether a line is drawn between the bands of a board, or around it.
fn is_rule(line: &str) -> bool {
    let drawn = |c: char| "-=+*| ".contains(c) || ('\u{2500}'..='\u{257f}').contains(&c);
    line.chars().all(drawn) && (line.contains("--") || line.contains("==") || line.contains(['\u{2500}', '\u{2550}']))
}

/// The tokens of each row. If no row has a separator, each character is a cell.
/// With `barred`, bars are ignored, and so are spaces that only set equal groups of cells apart.
pub(super) fn split_rows<'a>(rows: &[&'a str], barred: bool) -> Vec<Vec<&'a str>> {
    let is_bar = |c: char| barred && matches!(c, '|' | '!' | '\u{2502}' | '\u{2551}');
    let words = |row: &&'a str| -> Vec<&'a str> {
        let mut words: Vec<&str> = match SEPARATORS[1..].iter().find(|&&separator| row.contains(separator)) {
            // An empty field between two such separators is an empty cell.
            Some(&separator) => row.split(separator).map(str::trim).collect(),
            None => row.split(|c: char| c.is_whitespace() || is_bar(c)).filter(|word| !word.is_empty()).collect(),
        };
        words.iter_mut().for_each(|word| *word = word.trim_matches('"'));
        words
    };
    let mut rows: Vec<Vec<&str>> = rows.iter().map(words).collect();
    // A separator at the end of every row adds no column.
    while rows.first().is_some_and(|first| !barred || first.len() != rows.len())
        && rows.iter().all(|row| row.len() > 1 && row.last() == Some(&""))
    {
        rows.iter_mut().for_each(|row| row.truncate(row.len() - 1));
    }
    let grouped =
        |row: &Vec<&str>| row.len() == 1 || (barred && row.len() <= 5 && row.iter().all(|word| word.len() > 1));
    if rows.iter().all(grouped) {
        return rows.iter().map(|row| row.iter().flat_map(|word| characters(word)).collect()).collect();
    }
    rows
}

/// An error has the row at fault, counted from 0.
pub(super) fn read_rows(puzzle: &dyn Puzzle, rows: &[Vec<&str>]) -> Result<Reading, (usize, String)> {
    let size = Size { rows: rows.len(), cols: rows.first().map_or(0, Vec::len) };
    if let Some(row) = rows.iter().position(|row| row.len() != size.cols) {
        return Err((
            row,
            format!("this row has {} cells, but the board's first row has {}", rows[row].len(), size.cols),
        ));
    }
    puzzle.check_size(size).map_err(|cause| (0, cause))?;
    puzzle.facts().notation.read_cells(size, &rows.concat()).map_err(|(at, cause)| (at / size.cols, cause))
}

/// The lines of a board, as far as they can be told from what surrounds them.
pub(super) struct Block<'a> {
    pub puzzle: &'a dyn Puzzle,
    pub format: Format,
}

impl Block<'_> {
    fn barred(&self) -> bool {
        self.puzzle.facts().notation.blocks(9).is_some()
    }

    fn tokens<'a>(&self, line: &'a str) -> Vec<&'a str> {
        split_rows(&[line], self.barred()).remove(0)
    }

    /// Whether every token of a line is a cell, on a board as high as the line is long.
    pub fn is_row(&self, line: &str) -> bool {
        let tokens = self.tokens(line);
        let size = Size { rows: 1, cols: tokens.len() };
        let could_be_square = !self.barred() || self.puzzle.check_size(Size::square(size.cols)).is_ok();
        could_be_square && self.puzzle.facts().notation.read_cells(size, &tokens).is_ok()
    }

    /// A Light Up row may begin with `#` too.
    pub fn is_comment(&self, line: &str) -> bool {
        let cells = |line: &str| {
            let tokens = self.tokens(line);
            let wrong = tokens.iter().filter(|token| !self.is_row(&format!("{token} ."))).count();
            // One wrong character among many is a row with a typing error.
            wrong == 0 || (wrong == 1 && line.contains('.') && !line.contains(' '))
        };
        line.starts_with("//") || (line.starts_with('#') && !(self.is_row("#.") && cells(line)))
    }

    pub fn is_decoration(&self, line: &str) -> bool {
        self.barred() && is_rule(line)
    }

    fn continues(&self, line: &str) -> bool {
        let other_format = line.starts_with(['{', '[']) || line.starts_with(FENCE) || line.contains([':', '/']);
        !line.is_empty() && !other_format && (!is_prose(line) || self.is_row(line))
    }

    /// Takes rows up to a blank line or a title. Past the most that a board can have, they are passed over.
    fn take_rows(&self, rows: &mut Vec<Line>, lines: &mut Lines) -> usize {
        let mut dropped = 0;
        while let Some(line) = lines.next_if(|line| self.is_comment(line) || self.continues(line)) {
            if self.is_comment(line.trimmed()) || self.is_decoration(line.trimmed()) {
                continue;
            }
            let too_many =
                rows.len() > self.puzzle.facts().max_side || rows.iter().any(|row| row.trimmed().len() > 4096);
            if too_many { dropped += 1 } else { rows.push(line) }
        }
        dropped
    }

    /// The width of the row that follows a blank line or two, if one does.
    fn width_after_gap(&self, lines: &mut Lines) -> Option<usize> {
        let gap = (0..3).find(|&skip| lines.peek(skip).is_none_or(|line| !line.trimmed().is_empty()))?;
        let next = lines.peek(gap)?.trimmed();
        (gap > 0 && self.continues(next)).then(|| self.tokens(next).len())
    }

    pub fn read(&self, first: Line, lines: &mut Lines) -> Record {
        let mut rows = vec![first];
        let mut dropped = self.take_rows(&mut rows, lines);
        // "# 1" above rows with no spaces in them is a comment.
        if rows.len() > 1 && rows[0].trimmed().starts_with("# ") && !rows[1].trimmed().contains(SEPARATORS) {
            rows.remove(0);
        }
        let start = rows[0].number;
        let stated = self.stated_size(&rows);
        if !matches!(stated, Ok(None)) {
            rows.remove(0);
        }
        let width = rows.first().map_or(0, |row| self.tokens(row.trimmed()).len());
        let height = stated.clone().ok().flatten().map(|size| size.rows).or(self.barred().then_some(width));
        // Where the height is known, blank lines may part equal bands of the board.
        let band = rows.len();
        let mut uneven = false;
        while height
            .is_some_and(|height| rows.len() < height.min(self.puzzle.facts().max_side) && height.is_multiple_of(band))
            && self.width_after_gap(lines) == Some(width)
        {
            while lines.next_if(str::is_empty).is_some() {}
            let before = rows.len();
            dropped += self.take_rows(&mut rows, lines);
            uneven |= rows.len() - before != band;
            if rows.len() == before || uneven {
                break;
            }
        }
        if height.is_none() && band == 1 && self.format == Format::Auto && self.width_after_gap(lines) == Some(width) {
            while self.width_after_gap(lines) == Some(width) {
                while lines.next_if(str::is_empty).is_some() {}
                lines.next();
            }
            let cause = "single rows with blank lines between them may be one board or many: remove the blank lines, or use --format grid";
            return Record::new(start, Err(cause.into()));
        }

        if let Some(row) = rows.iter().find(|row| row.text.is_err()) {
            return Record::new(row.number, Err(row.text.clone().unwrap_err()));
        }
        let texts: Vec<&str> = rows.iter().filter_map(|row| row.text.as_deref().ok()).collect();
        let tokens = split_rows(&texts, self.barred());
        let found = Size { rows: rows.len() + dropped, cols: tokens.first().map_or(0, Vec::len) };
        let reading = match stated {
            Err(cause) => Err((start, cause)),
            Ok(Some(size)) if size != found => {
                Err((start, format!("the board is said to be {size}, but it is {found}")))
            }
            _ if dropped > 0 => Err((start, self.puzzle.check_size(found).err().unwrap_or("a row is too long".into()))),
            _ if uneven => Err((start, "blank lines part this board's rows unevenly: is a row missing?".into())),
            _ => read_rows(self.puzzle, &tokens)
                .map_err(|(row, cause)| (rows.get(row).map_or(start, |row| row.number), cause)),
        };
        let line = reading.as_ref().map_or_else(|(line, _)| *line, |_| start);
        Record::from_reading(line, reading.map_err(|(_, cause)| cause))
    }

    /// The size that a first line `rows columns` states, if it is such a line.
    fn stated_size(&self, lines: &[Line]) -> Result<Option<Size>, String> {
        let words = lines[0].trimmed().split(SEPARATORS).filter(|word| !word.is_empty());
        let numbers: Vec<usize> = words.map(str::parse).collect::<Result<_, _>>().unwrap_or_default();
        let (&[rows, cols], false) = (&numbers[..], self.format == Format::Grid) else { return Ok(None) };
        let two_wide = lines
            .get(1)
            .is_some_and(|next| next.trimmed().contains(SEPARATORS) && self.tokens(next.trimmed()).len() == 2);
        match (two_wide && self.format == Format::Auto, cols == 2 && rows + 1 == lines.len()) {
            (true, true) => {
                Err("the first line may be a row or the board's size: use --format grid or --format sized-grid".into())
            }
            (true, false) => Ok(None),
            (false, _) => self.puzzle.check_size(Size { rows, cols }).map(|()| Some(Size { rows, cols })),
        }
    }
}
