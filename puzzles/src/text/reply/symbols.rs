//! What the symbols of an answer mean. The board's own cells settle that, and after them the usual blanks.

use crate::stated::{Board, Edges, Margin};
use crate::text::value::tokens::{Symbols, is_blank, plain, whole_number};
use crate::text::value::{Sheet, as_list, drawn, list_of_codes};
use crate::text::{CHANGED, Cells, Format, Layout, excerpt};
use crate::{Grid, Puzzle, Size};
use serde_json::Value;

const KNOWN_MARKS: [&str; 9] = ["#", "*", "b", "★", "⭐", "●", "■", "true", "black"];
/// Beside those of a board.
const ALSO_BLANK: [&str; 14] = ["0", "?", "w", "e", "○", "◻", "☐", "░", "⬜", "⚪", "false", "empty", "white", "grass"];

/// An answer as it was written. Only numbers depend on a coding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Written {
    /// In the board's shape if they have its number of cells and no rows of their own.
    Numbers(Grid),
    /// The label's codes for its symbols.
    Symbols(Grid),
}

impl Written {
    pub fn into_grid(self) -> Grid {
        let (Written::Numbers(grid) | Written::Symbols(grid)) = self;
        grid
    }

    /// Whether every symbol has a meaning, and leaves its cell's clue as it is.
    pub(super) fn is_plain(&self) -> bool {
        !matches!(self, Written::Symbols(grid) if grid.cells.contains(&CHANGED))
    }
}

/// Of the symbols in an answer, the highest stands for the mark.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Blank,
    Cross,
    Unknown,
    Mark,
}

fn likeness(symbol: &str) -> Likeness {
    let is_among = |symbols: &[&str]| symbols.iter().any(|known| known.eq_ignore_ascii_case(symbol));
    match symbol {
        _ if is_blank(symbol) || is_among(&ALSO_BLANK) => Likeness::Blank,
        "x" | "X" | "×" => Likeness::Cross,
        _ if is_among(&KNOWN_MARKS) => Likeness::Mark,
        _ => Likeness::Unknown,
    }
}

/// A board, as the key to its answers.
pub(super) struct Key<'a> {
    pub puzzle: &'a dyn Puzzle,
    pub board: &'a Grid,
    pub area: Size,
    pub layout: Layout,
}

impl<'a> Key<'a> {
    pub fn new(puzzle: &'a dyn Puzzle, board: &'a Grid) -> Key<'a> {
        Key { puzzle, board, area: puzzle.area(board.size), layout: puzzle.facts().notation.layout() }
    }

    /// Reads a value that is an answer and nothing else.
    pub fn read_whole(&self, value: &Value) -> Result<Written, String> {
        if let Some(numbers) = list_of_codes(value).filter(|numbers| numbers.size.rows > 1) {
            return Ok(self.of_numbers(numbers));
        }
        let value = as_list(value);
        let mut sheet =
            Sheet::of(&value, Symbols::of_answers(self.puzzle), Format::Auto).map_err(|fault| fault.cause)?;
        let is_whole = |size: &Size| matches!(&sheet.rows[..], [row] if row.len() == size.cells());
        if let Some(size) = [self.area, self.board.size].into_iter().find(is_whole) {
            sheet.fold(size);
        }
        let cells = sheet.cells();
        let is_bare =
            |cells: &Cells| cells.size == self.area || (cells.size == self.board.size && cells.numbers().is_some());
        let area = if cells.as_ref().is_ok_and(is_bare) { None } else { self.playing_area(sheet) };
        self.read(area.map_or(cells, Ok).map_err(|fault| fault.cause)?)
    }

    /// The cells of a sheet that shows the board's margin or its signs too.
    pub fn playing_area<'t>(&self, sheet: Sheet<'t>) -> Option<Cells<'t>> {
        let has_more = self.layout.margin != Margin::None || self.layout.edges == Edges::Signs;
        let (sheet, _) = has_more.then(|| drawn::playing_area(sheet, self.layout).ok())??;
        sheet.cells().ok().filter(|cells| cells.size == self.area)
    }

    fn of_numbers(&self, numbers: Grid) -> Written {
        let numbers = self.puzzle.as_label(self.board, numbers);
        self.puzzle
            .facts()
            .notation
            .read_own_numbers(self.board, &numbers)
            .map_or(Written::Numbers(numbers), Written::Symbols)
    }

    pub fn read(&self, mut cells: Cells) -> Result<Written, String> {
        if let Some(numbers) = cells.numbers() {
            return Ok(self.of_numbers(numbers));
        }
        if cells.size != self.area {
            return Err(format!("the answer is {}, and its board {}", cells.size, self.area));
        }
        let (notation, clues) = (self.puzzle.facts().notation, self.puzzle.facts().notation.unpack(self.board));
        if self.layout.edges == Edges::Borders {
            drop_region_names(&mut cells, &clues);
        }
        cells.tokens.iter_mut().for_each(|token| *token = plain(token));
        let answer = match self.puzzle.facts().mark {
            Some(_) => notation.with_marks(self.board, self.marks(cells, &clues.values)?),
            None => self.digits(&cells, &clues.values)?,
        };
        Ok(Written::Symbols(self.puzzle.as_label(self.board, answer)))
    }

    /// 1 for each mark, and 0 or [`CHANGED`] elsewhere.
    fn marks(&self, mut cells: Cells, values: &[u8]) -> Result<Grid, String> {
        let counts = cells.tokens.iter_mut().filter(|token| self.layout.shows_counts && whole_number(token).is_some());
        counts.for_each(|count| *count = "0");
        let value_of = |token: &str| self.puzzle.facts().notation.value_of(token, &cells);
        let has_clue = |cell: usize| values[cell] != self.layout.blank && !self.layout.has_heading;
        let is_own = |cell: usize| has_clue(cell) && value_of(cells.tokens[cell]) == Some(values[cell]);
        let is_given = |cell: usize| has_clue(cell) && !self.layout.stay_open;
        let is_changed = |cell: usize| has_clue(cell) && !is_own(cell) && value_of(cells.tokens[cell]).is_some();
        let (mut on_givens, mut symbols) = (Vec::new(), Vec::new());
        for (cell, &token) in cells.tokens.iter().enumerate() {
            let list = if is_given(cell) { &mut on_givens } else { &mut symbols };
            if !list.contains(&token) && (is_given(cell) || !(is_own(cell) || is_changed(cell))) {
                list.push(token);
            }
        }
        // A given has no mark. So if all look like some open cells, that is how a cell without one looks.
        let unmarked = on_givens.first().copied().filter(|symbol| on_givens.len() == 1 && symbols.contains(symbol));
        let are_two = symbols.len() <= 2;
        symbols.retain(|&symbol| Some(symbol) != unmarked);
        symbols.sort_by_key(|symbol| std::cmp::Reverse(likeness(symbol)));
        if let [first, second, ..] = symbols[..]
            && likeness(first) == Likeness::Unknown
            && likeness(second) == Likeness::Unknown
        {
            return Err(format!("nothing shows whether {} or {} is the mark", excerpt(first), excerpt(second)));
        }
        let mark = symbols.first().copied().filter(|symbol| unmarked.is_some() || likeness(symbol) > Likeness::Blank);
        let code = |cell: usize| match (cells.tokens[cell], likeness(cells.tokens[cell])) {
            (token, _) if Some(token) == unmarked || is_own(cell) => 0,
            _ if is_changed(cell) && !self.layout.shows_counts => CHANGED,
            (token, _) if Some(token) == mark => 1,
            (token, Likeness::Mark) if value_of(token).is_none() && !is_given(cell) => 1,
            (_, Likeness::Blank | Likeness::Cross) => 0,
            (token, _) if is_given(cell) || (are_two && value_of(token).is_none()) => 0,
            _ => CHANGED,
        };
        Ok(Grid::from_fn(self.area, code))
    }

    fn digits(&self, cells: &Cells, values: &[u8]) -> Result<Grid, String> {
        let value_of =
            |token: &&str| if is_blank(token) { Some(0) } else { self.puzzle.facts().notation.value_of(token, cells) };
        let digit = |token: &&str| {
            value_of(token).or(whole_number(token)).or(["x", "X", "*", "?"].contains(token).then_some(0))
        };
        let is_first = |cell: usize| cells.tokens[cell] == cells.tokens[0];
        let second = cells.tokens.iter().find(|&&token| token != cells.tokens[0]);
        let are_two = cells.tokens.iter().all(|token| *token == cells.tokens[0] || Some(token) == second);
        // With just two digits, most of the givens say which symbol is 1.
        let vote = |cell: usize| if (values[cell] == 1) == is_first(cell) { 1 } else { -1 };
        let lead: isize = (0..values.len()).filter(|&cell| values[cell] != 0).map(vote).sum();
        let has_names = cells.tokens.iter().any(|token| value_of(token).is_none());
        if self.puzzle.label_codes(self.board.size) == 3 && are_two && has_names && lead != 0 {
            return Ok(Grid::from_fn(self.area, |cell| if is_first(cell) == (lead > 0) { 1 } else { 2 }));
        }
        let digits =
            cells.tokens.iter().map(|token| digit(token).ok_or_else(|| format!("{} is not a digit", excerpt(token))));
        Ok(Grid { size: self.area, cells: digits.collect::<Result<_, _>>()? })
    }
}

/// Takes the letters away, if most cells begin with ones that are their region's alone.
fn drop_region_names(cells: &mut Cells, board: &Board) {
    let letters = |cell: &usize| cells.tokens[*cell].trim_end_matches(|c: char| !c.is_ascii_alphabetic());
    let regions = board.regions();
    let usual = |region: &Vec<usize>| {
        let names = region.iter().map(letters).filter(|name| !name.is_empty());
        names.clone().max_by_key(|name| names.clone().filter(|other| other == name).count())
    };
    let names: Vec<Option<&str>> = regions.iter().map(usual).collect();
    let are_distinct = names.iter().enumerate().all(|(at, name)| name.is_none() || !names[..at].contains(name));
    let named = regions
        .iter()
        .zip(&names)
        .flat_map(|(region, &name)| region.iter().filter(move |cell| Some(letters(cell)) == name));
    let named: Vec<(usize, usize)> = named.map(|cell| (*cell, letters(cell).len())).collect();
    if are_distinct && 2 * named.len() > cells.tokens.len() {
        named.into_iter().for_each(|(cell, length)| {
            cells.tokens[cell] = cells.tokens[cell][length..].trim_end_matches(drawn::INNER_BORDERS)
        });
    }
}
