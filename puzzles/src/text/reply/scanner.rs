//! The grids of a board's size that stand in plain text.

use super::symbols::Key;
use crate::Size;
use crate::text::Cells;
use crate::text::value::spreadsheet;
use crate::text::value::tokens::{characters, is_blank, plain, whole_number};
use std::collections::HashSet;

/// The cells of a row or of a grid.
pub(super) type Tokens<'a> = Vec<&'a str>;

/// These count as cells in any puzzle, so that an answer which misuses one is wrong, and not passed over.
const COMMON_SYMBOLS: &str = "0123456789#*._-?";
/// What may stand between the cells of a row. Any other sign, and any word, ends it.
const SEPARATORS: [char; 6] = [' ', ',', '|', '"', '\'', '+'];
/// Where any symbol may be a cell, only these end a row.
const ROW_ENDS: &str = "[](){}:;/<>=";
const BULLETS: [&str; 2] = ["-", "*"];
const BOLD: &str = "**";
const LONGEST_NUMBER: usize = 3;

#[derive(Clone)]
struct Row<'a> {
    /// A bullet, or the row's number.
    label: Option<&'a str>,
    cells: Tokens<'a>,
}

pub(super) enum Alphabet {
    /// Rows of these may stand anywhere among words.
    Known(Ascii),
    /// A row is all that stands between two of [`ROW_ENDS`].
    Any,
}

/// A set of characters, with a bit for each.
pub(super) struct Ascii(u128);

impl Ascii {
    pub fn of(characters: impl Iterator<Item = char>) -> Ascii {
        Ascii(characters.fold(0, |set, character| set | 1 << u32::from(character)))
    }

    fn contains(&self, character: char) -> bool {
        self.0.unbounded_shr(character.into()) & 1 == 1
    }
}

impl Alphabet {
    /// The common symbols, and the letters that are a puzzle's own.
    pub fn of(key: &Key) -> Alphabet {
        let (notation, cells) = (key.puzzle.facts().notation, Cells { size: key.area, tokens: Vec::new() });
        let is_cell = |letter: &char| notation.value_of(letter.encode_utf8(&mut [0; 4]), &cells).is_some();
        let letters = ('a'..='z').chain('A'..='Z').filter(is_cell);
        Alphabet::Known(Ascii::of(COMMON_SYMBOLS.chars().chain(['x', 'X']).chain(letters)))
    }
}

pub(super) struct Scanner {
    pub size: Size,
    pub alphabet: Alphabet,
}

impl Scanner {
    /// Every grid, from the first to the last, each with the line of prose or the end that follows it.
    pub fn grids<'a>(&self, text: &'a str) -> Vec<(usize, Tokens<'a>)> {
        let mut grids = Vec::new();
        // Rows that follow each other, in the bands that blank or drawn lines part them into.
        let mut bands: Vec<Vec<Row>> = Vec::new();
        let mut band = Vec::new();
        for (at, line) in text.lines().enumerate() {
            let (rows, whole_grids) = self.read_line(line);
            if whole_grids.is_empty() && !rows.is_empty() {
                band.extend(rows);
                continue;
            }
            bands.push(std::mem::take(&mut band));
            if !whole_grids.is_empty() || line.contains(char::is_alphanumeric) {
                let ended = self.stack(std::mem::take(&mut bands)).into_iter().chain(whole_grids);
                grids.extend(ended.map(|grid| (at, grid)));
            }
        }
        bands.push(band);
        grids.extend(self.stack(bands).into_iter().map(|grid| (usize::MAX, grid)));
        grids
    }

    /// The rows on a line, and the grids that stand in it whole.
    fn read_line<'a>(&self, line: &'a str) -> (Vec<Row<'a>>, Vec<Tokens<'a>>) {
        let (mut rows, mut grids) = (Vec::new(), Vec::new());
        let is_drawn = line.bytes().all(|byte| b"-=+|: ".contains(&byte)) && line.contains("--");
        for words in self.runs(line).iter().filter(|_| !is_drawn) {
            // A full stop that stands alone at the end of a row is its last cell.
            let is_labelled = words.len() == self.size.cols + 1 && words.last() == Some(&".");
            let cells = |words, count| cells(words, count, &self.alphabet);
            if let Some(grid) = cells(words, self.size.cells()) {
                grids.push(grid);
            } else if let Some(cells) = cells(words, self.size.cols).filter(|_| !is_labelled) {
                rows.push(Row { label: None, cells });
            } else if let Some(cells) = cells(&words[1..], self.size.cols) {
                rows.push(Row { label: Some(plain(unbolded(words[0]))), cells });
            }
        }
        (rows, grids)
    }

    /// The stretches of a line whose words are all made of cells.
    fn runs<'a>(&self, line: &'a str) -> Vec<Tokens<'a>> {
        let is_symbol = |c: char| match &self.alphabet {
            Alphabet::Known(symbols) => symbols.contains(c),
            Alphabet::Any => c.is_ascii_alphanumeric() || !ROW_ENDS.contains(c),
        };
        let ends_run = |c: char| !c.is_ascii_alphabetic() && !is_symbol(c) && !SEPARATORS.contains(&c);
        let mut runs = Vec::new();
        for part in line.split(ends_run) {
            let words: Tokens = part.split(SEPARATORS).filter(|word| !["", BOLD].contains(word)).collect();
            let is_prose = |word: &&str| !word.chars().all(is_symbol);
            runs.extend(words.split(is_prose).filter(|run| !run.is_empty()).map(<[&str]>::to_vec));
        }
        runs
    }

    /// The grids that bands make up. It counts from the bottom, since a heading may look like a row.
    fn stack<'a>(&self, mut bands: Vec<Vec<Row<'a>>>) -> Vec<Tokens<'a>> {
        let height = self.size.rows;
        let (mut grids, mut rows) = (Vec::new(), Vec::new());
        while let Some(mut band) = bands.pop() {
            let is_heading = |row: &Row| counts_up(&row.cells);
            let is_one_too_many = band.len() + rows.len() > height && (band.len() + rows.len()) % height == 1;
            if is_one_too_many && band.first().is_some_and(is_heading) {
                band.remove(0);
            }
            if band.len() + rows.len() <= height {
                band.append(&mut rows);
            }
            rows = band;
            if rows.len().is_multiple_of(height) {
                grids.extend(rows.rchunks(height).filter_map(without_labels));
                rows.clear();
            }
        }
        grids.reverse();
        grids
    }
}

fn counts_up(tokens: &[&str]) -> bool {
    spreadsheet::counts_up(tokens.iter().copied())
}

/// `None` if what was taken for labels is one column too many.
fn without_labels<'a>(rows: &[Row<'a>]) -> Option<Tokens<'a>> {
    let labels: Tokens = rows.iter().filter_map(|row| row.label).collect();
    let are_bullets = BULLETS.iter().any(|bullet| labels.iter().all(|label| label == bullet));
    let are_labels = labels.is_empty() || (labels.len() == rows.len() && (are_bullets || counts_up(&labels)));
    are_labels.then(|| rows.iter().flat_map(|row| row.cells.clone()).collect())
}

/// Exactly `count` cells: a word for each, or even groups of characters.
fn cells<'a>(words: &[&'a str], count: usize, alphabet: &Alphabet) -> Option<Tokens<'a>> {
    let is_any = matches!(alphabet, Alphabet::Any);
    let cell = |word: &'a str| cell(word).or(is_any.then(|| unbolded(word)));
    if words.len() == count {
        return words.iter().map(|word| cell(word)).collect();
    }
    let in_groups = |groups: Tokens<'a>| {
        let width = groups.first()?.chars().count();
        let are_even = groups.iter().all(|group| group.chars().count() == width);
        let fits = width * groups.len() == count && are_even && (groups.len() == 1 || !is_any);
        let cells = fits.then(|| groups.into_iter().flat_map(characters).collect::<Tokens>());
        cells.filter(|cells| !is_any || is_of_few_signs(cells))
    };
    // An asterisk and a full stop may be cells too, so the words are tried with them first.
    let (last, others) = words.split_last()?;
    let unstopped = [others, &[last.strip_suffix('.').unwrap_or(last)]].concat();
    let mut forms = [words.to_vec(), unstopped].into_iter().flat_map(|form| {
        let bare = form.iter().map(|word| unbolded(word)).collect();
        [form, bare]
    });
    forms.find_map(|mut form| {
        form.retain(|word| !word.is_empty());
        if form.len() == count { form.into_iter().map(cell).collect() } else { in_groups(form) }
    })
}

/// Prose may have as many words or letters as a row, but not so few different ones.
pub(super) fn is_of_few_signs(tokens: &[&str]) -> bool {
    const MOST_SYMBOLS: usize = 3;
    let symbols: HashSet<&&str> =
        tokens.iter().filter(|token| token.parse::<u8>().is_err() && !is_blank(token)).collect();
    symbols.len() <= MOST_SYMBOLS && symbols.iter().all(|symbol| symbol.chars().count() == 1)
}

fn unbolded(word: &str) -> &str {
    let word = word.strip_prefix(BOLD).unwrap_or(word);
    word.strip_suffix(BOLD).unwrap_or(word)
}

/// A word without its emphasis or its full stop, if that is one cell.
fn cell(word: &str) -> Option<&str> {
    let number = word.trim_matches(['*', '_', '.']);
    if whole_number(number).is_some() && (number.len() <= LONGEST_NUMBER || number.contains('.')) {
        return Some(plain(number));
    }
    let unstopped = word.strip_suffix('.').unwrap_or(word);
    [word, unbolded(word), unbolded(unstopped)].into_iter().find(|symbol| symbol.chars().count() == 1)
}
