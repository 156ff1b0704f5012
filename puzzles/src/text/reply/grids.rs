//! The grids of a board's size that stand in plain text.

use crate::text::spreadsheet::count_from;
use crate::text::tokens::{characters, plain, whole_number};
use crate::{Grid, Puzzle, Size};

/// The cells of a row or of a grid.
pub(super) type Tokens<'a> = Vec<&'a str>;

/// These count as cells in any puzzle, so that an answer which misuses one is wrong, and not passed over.
const COMMON_SYMBOLS: &str = "0123456789#*._-?";
/// What may stand between the cells of a row. Any other sign, and any word, ends it.
const SEPARATORS: [char; 6] = [' ', ',', '|', '"', '\'', '+'];
const BULLETS: [&str; 2] = ["-", "*"];
const BOLD: &str = "**";
const LONGEST_NUMBER: usize = 3;

#[derive(Clone)]
struct Row<'a> {
    /// A bullet, or the row's number.
    label: Option<&'a str>,
    cells: Tokens<'a>,
}

pub(super) struct Scanner {
    size: Size,
    symbols: String,
}

impl Scanner {
    /// For answers that are written in this size.
    pub fn new(puzzle: &dyn Puzzle, board: &Grid, size: Size) -> Scanner {
        let notation = puzzle.facts().notation;
        let is_cell = |letter: &char| match notation.strict() {
            Some(genre) => genre.has_letter(*letter),
            None => notation.read_answer(board, &vec![letter.to_string().as_str(); board.cells.len()]).is_ok(),
        };
        let letters = ('a'..='z').chain('A'..='Z').filter(is_cell);
        Scanner { size, symbols: COMMON_SYMBOLS.chars().chain(letters).collect() }
    }

    pub fn is_symbol(&self, character: char) -> bool {
        self.symbols.contains(character)
    }

    /// Whether a text is a try at a grid, of whatever size.
    pub fn is_mostly_cells(&self, text: &str) -> bool {
        let cells = text.chars().filter(|&character| self.is_symbol(character)).count();
        let letters = text.chars().filter(|&c| c.is_alphabetic() && !self.is_symbol(c)).count();
        cells > letters && 2 * cells > self.size.cells()
    }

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
        let is_drawn = line.contains("--") && line.chars().all(|c| "-=+|: ".contains(c));
        for words in self.runs(line).iter().filter(|_| !is_drawn) {
            // A full stop that stands alone at the end of a row is its last cell.
            let is_labelled = words.len() == self.size.cols + 1 && words.last() == Some(&".");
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
        let ends_run = |c: char| !c.is_ascii_alphabetic() && !self.is_symbol(c) && !SEPARATORS.contains(&c);
        let mut runs = Vec::new();
        for part in line.split(ends_run) {
            let words: Tokens = part.split(SEPARATORS).filter(|word| !["", BOLD].contains(word)).collect();
            let is_prose = |word: &&str| !word.chars().all(|character| self.is_symbol(character));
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
            if (band.len() + rows.len()) % height == 1 && band.first().is_some_and(is_heading) {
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
    [0, 1].into_iter().any(|first| count_from(first, tokens.iter().copied()))
}

/// `None` if what was taken for labels is one column too many.
fn without_labels<'a>(rows: &[Row<'a>]) -> Option<Tokens<'a>> {
    let labels: Tokens = rows.iter().filter_map(|row| row.label).collect();
    let are_bullets = BULLETS.iter().any(|bullet| labels.iter().all(|label| label == bullet));
    let are_labels = labels.is_empty() || (labels.len() == rows.len() && (are_bullets || counts_up(&labels)));
    are_labels.then(|| rows.iter().flat_map(|row| row.cells.clone()).collect())
}

/// Exactly `count` cells: a word for each, or even groups of characters.
fn cells<'a>(words: &[&'a str], count: usize) -> Option<Tokens<'a>> {
    if words.len() == count {
        return words.iter().map(|word| cell(word)).collect();
    }
    let in_groups = |groups: Tokens<'a>| {
        let width = groups.first()?.len();
        let fits = width * groups.len() == count && groups.iter().all(|group| group.len() == width);
        fits.then(|| groups.into_iter().flat_map(characters).collect())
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

fn unbolded(word: &str) -> &str {
    word.trim_start_matches(BOLD).trim_end_matches(BOLD)
}

/// A word without its emphasis or its full stop, if that is one cell.
fn cell(word: &str) -> Option<&str> {
    let number = word.trim_matches(['*', '_', '.']);
    if whole_number(number).is_some() && (number.len() <= LONGEST_NUMBER || number.contains('.')) {
        return Some(plain(number));
    }
    let unstopped = word.strip_suffix('.').unwrap_or(word);
    [word, unbolded(word), unbolded(unstopped)].into_iter().find(|symbol| symbol.len() == 1)
}
