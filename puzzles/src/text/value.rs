//! The reader's second layer: from any value to a grid, for boards, labels and answers alike.

use super::cells::{Cells, Fault, unquoted_list};
use super::tokens::{self, Kind, Symbols};
use super::{Format, Reading, excerpt, game_id, reply, strict, url};
use crate::{Grid, Puzzle, Size, View};
use serde_json::Value;

pub(super) const SPREADSHEET: &str = "a spreadsheet seems to have turned this board into a number and lost digits: \
                                      get the original file, or import the column as text";
/// The exact solver's budget for a look at whether a reading makes sense.
const PROBE_NODES: u64 = 2000;
/// The rows that show whether each is a flattened board: one more than the largest board that they could also be.
pub(super) const PROBE_ROWS: usize = 17;
/// Fewer cells than this make boards with one solution too easily by chance.
const FEWEST_PROBED_CELLS: usize = 25;

/// A board, and whatever the user should know about how it was read.
pub(super) struct Board {
    pub grid: Grid,
    pub warnings: Vec<String>,
}

impl From<Reading> for Board {
    fn from(reading: Reading) -> Board {
        Board { grid: reading.board, warnings: reading.warning.map(String::from).into_iter().collect() }
    }
}

/// An answer as it was written. Only numbers depend on a coding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Written {
    /// In the board's shape if they have its number of cells and no rows of their own.
    Numbers(Grid),
    /// The label's codes for the symbols that `solve` prints.
    Symbols(Grid),
}

impl Written {
    pub fn into_grid(self) -> Grid {
        let (Written::Numbers(grid) | Written::Symbols(grid)) = self;
        grid
    }
}

/// Reads a board in any form. `block` is the file's format if the value is a block of its lines.
pub(super) fn read_board(puzzle: &dyn Puzzle, value: &Value, block: Option<Format>) -> Result<Board, Fault> {
    let text = value.as_str().map(str::trim);
    let mut board = match text.filter(|_| block.is_none()).and_then(|text| read_encoded(puzzle, text)) {
        Some(reading) => reading?.into(),
        None if text.is_some_and(is_scientific) || value.is_number() => return Err(SPREADSHEET.to_string().into()),
        None if value.is_null() || text == Some("") => return Err("the board's field is empty".to_string().into()),
        None => match puzzle.facts().notation.strict() {
            Some(genre) => strict::read(genre, value)?.into(),
            None => read_cells(puzzle, &unquoted_list(value), block)?,
        },
    };
    puzzle.check_board(&board.grid)?;
    board.warnings.extend(puzzle.facts().notation.doubt(&board.grid).map(String::from));
    Ok(board)
}

/// Reads a URL, a game ID or one of their programs' files. `None` if the text is none of these.
fn read_encoded(puzzle: &dyn Puzzle, text: &str) -> Option<Result<Reading, String>> {
    let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>();
    // Slashes part the rows of a grid, but some games' IDs have them too.
    let parts_rows = text.contains('/') && (puzzle.facts().notation.strict().is_none() || !text.contains(':'));
    if text.starts_with(game_id::SAVE_FILE) {
        Some(game_id::read_save_file(puzzle, &lines()))
    } else if text.starts_with(url::PZPR_FILE) && text.contains('\n') {
        Some(url::read_file(puzzle, &lines()))
    } else if url::is_url(text) && !game_id::is_game_id(text) {
        Some(url::read(puzzle, &lines().concat()))
    } else if game_id::is_game_id(text) && !text.contains('\n') && !parts_rows || text.contains(".html#") {
        let has_description = text.contains([':', '%']) || text.contains(|c: char| c.is_ascii_lowercase());
        has_description.then(|| game_id::read(puzzle, text))
    } else {
        None
    }
}

fn read_cells(puzzle: &dyn Puzzle, value: &Value, block: Option<Format>) -> Result<Board, Fault> {
    let symbols = Symbols::of_boards(puzzle);
    let mut cells = Cells::of(value, symbols, block)?;
    let must_fold = cells.size.rows == 1 && symbols.has_boxes;
    if cells.is_flat || must_fold {
        let folded = folded_size(puzzle, cells.tokens.len());
        cells.size = folded.ok_or_else(|| not_a_flat_board(puzzle, value, cells.tokens.len()))?;
        cells.offsets.clear();
    }
    let hint = flattened_hint(puzzle, cells.size).filter(|_| !cells.is_flat && block != Some(Format::Grid));
    puzzle.check_size(cells.size).map_err(|cause| match &hint {
        Some(hint) => format!("{cause}. {hint}"),
        None => cause,
    })?;

    let mut warnings: Vec<String> = cells.warning.take().into_iter().collect();
    let mut grid = match cells.numbers().filter(|_| cells.are_codes) {
        Some(grid) => grid,
        None => {
            let reading = puzzle.facts().notation.read_cells(cells.size, &cells.tokens);
            let reading = reading.map_err(|fault| cells.fault(fault))?;
            warnings.extend(reading.warning.map(String::from));
            reading.board
        }
    };
    puzzle.check_board(&grid)?;
    if value.as_str().is_some_and(|text| has_tall_boxes(text, symbols, grid.size)) {
        warnings.push("its boxes are drawn taller than wide, so it was transposed".into());
        grid = grid.viewed(View::TRANSPOSE);
    }
    if let Some(hint) = hint.filter(|_| grid.size.rows != grid.size.cols && block.is_some()) {
        let found = puzzle.solve(&grid, 2, PROBE_NODES);
        if found.proved && found.count != 1 {
            warnings.push(format!("this was read as one {} board. {hint}", grid.size));
        }
    }
    Ok(Board { grid, warnings })
}

/// The size of a board whose cells all stand in one run of this length.
pub(super) fn folded_size(puzzle: &dyn Puzzle, cells: usize) -> Option<Size> {
    let square = Size::square(cells.isqrt());
    let is_square = square.cells() == cells && puzzle.check_size(square).is_ok();
    puzzle.facts().notation.one_line_size(cells).or(is_square.then_some(square))
}

/// What to say about a grid whose rows could each be a flattened board.
pub(super) fn flattened_hint(puzzle: &dyn Puzzle, size: Size) -> Option<String> {
    let folded = folded_size(puzzle, size.cols).filter(|folded| folded.rows > 2)?;
    Some(format!("If each row is a flattened {folded} board, use --format line"))
}

/// Whether each of these first rows of a file is a flattened board, as opposed to a row of one wide board.
///
/// A puzzle that has a form on one line is taken at its word. For any other, the rules must show it: every row, folded,
/// has exactly one solution, which the rows of a wide board as good as never have.
pub fn are_flattened(puzzle: &dyn Puzzle, rows: &[Value]) -> bool {
    let rows = &rows[..rows.len().min(PROBE_ROWS)];
    let boards = rows.iter().map(|row| read_board(puzzle, row, None).ok().map(|board| board.grid));
    let is_unique = |board: &Grid| puzzle.solve(board, 2, PROBE_NODES).is_unique();
    let Some(Ok(first)) = rows.first().map(|row| Cells::of(row, Symbols::of_boards(puzzle), None)) else {
        return false;
    };
    let width = first.tokens.len();
    if puzzle.facts().notation.one_line_size(width).is_none() {
        let enough = rows.len() * width >= FEWEST_PROBED_CELLS;
        return enough && boards.into_iter().all(|board| board.is_some_and(|board| is_unique(&board)));
    }
    // A run of 16 is a 4x4 Sudoku, or a row of a 16x16 one, which most often needs the larger digits.
    let could_be_one_board = rows.len() <= width && puzzle.check_size(Size::square(width)).is_ok();
    let boards: Vec<Grid> = boards.flatten().collect();
    let most_fit = 2 * boards.len() >= rows.len() || rows.len() < width.isqrt();
    let is_doubtful = rows.len() == width && !boards.iter().any(is_unique);
    puzzle.check_size(Size::square(width)).is_err() || (most_fit && !(could_be_one_board && is_doubtful))
}

fn not_a_flat_board(puzzle: &dyn Puzzle, value: &Value, cells: usize) -> String {
    let title = puzzle.facts().title;
    let Some(text) = value.as_str().map(str::trim) else {
        return format!("a flat list of {cells} cells is not a square {title} board: give it as a list of rows");
    };
    let digits = text.trim_end_matches(".0");
    let may_have_lost_zeros = !digits.starts_with('0') && digits.bytes().all(|byte| byte.is_ascii_digit());
    if tokens::is_prose(text) {
        format!("{} is not a {title} board in any known format", excerpt(text))
    } else if !Symbols::of_boards(puzzle).has_boxes {
        format!("{} has {cells} cells, and is not a square {title} board: part its rows with /", excerpt(text))
    } else if may_have_lost_zeros {
        format!("no {title} has {cells} cells. Either the line is cut short, or {SPREADSHEET}")
    } else {
        format!("{} has {cells} cells, and is not a {title} board", excerpt(text))
    }
}

pub(super) fn is_scientific(field: &str) -> bool {
    field.contains(['e', 'E']) && field.contains('+') && field.replace(',', ".").parse::<f64>().is_ok_and(|n| n > 1e9)
}

/// Whether the bars or the bands of a drawn board show boxes that are the transpose of the puzzle's own.
fn has_tall_boxes(text: &str, symbols: Symbols, size: Size) -> bool {
    let boxes = symbols.puzzle.facts().notation.blocks(size.rows);
    let Some(boxes) = boxes.filter(|boxes| boxes.rows != boxes.cols) else { return false };
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let is_row = |line: &&str| symbols.kind(line) == Kind::Cells && symbols.split(line).len() == size.cols;
    let Some(top) = lines.iter().position(is_row) else { return false };
    let barred = tokens::between_bars(lines[top]).count();
    let groups = if barred > 1 { barred } else { tokens::words(lines[top]).len() };
    let band = lines[top..].iter().take_while(|line| is_row(line)).count();
    let stacks_are_narrow = groups == size.cols / boxes.rows;
    let stacks_are_drawn = groups > 1 && groups < size.cols;
    stacks_are_narrow || (!stacks_are_drawn && band == boxes.cols)
}

/// Reads an answer to `board`, or its label, in any form that a board takes, or from free text.
pub fn read_answer(puzzle: &dyn Puzzle, board: &Grid, value: &Value) -> Result<Written, String> {
    let Value::String(text) = value else { return read_whole_answer(puzzle, board, value) };
    reply::find_answer(puzzle, board, text).ok_or_else(|| {
        format!("{} holds no {} grid, or several answers at once", excerpt(text.trim()), puzzle.area(board.size))
    })
}

/// Reads a value that is an answer and nothing else.
pub(super) fn read_whole_answer(puzzle: &dyn Puzzle, board: &Grid, value: &Value) -> Result<Written, String> {
    /// No way to write a cell takes more, so a longer text is not one grid.
    const MOST_BYTES_A_CELL: usize = 64;
    if value.as_str().is_some_and(|text| text.len() > MOST_BYTES_A_CELL * (board.cells.len() + 1)) {
        return Err("it is too long for one grid".into());
    }
    let value = unquoted_list(value);
    let mut cells = Cells::of(&value, Symbols::of_answers(puzzle), None).map_err(|fault| fault.cause)?;
    if cells.size.rows == 1 {
        cells.size = answer_sizes(puzzle, board)
            .into_iter()
            .find(|size| size.cells() == cells.tokens.len())
            .unwrap_or(cells.size);
    }
    for token in &mut cells.tokens {
        match *token {
            "true" | "True" => *token = "1",
            "false" | "False" => *token = "0",
            _ => {}
        }
    }
    read_tokens(puzzle, board, cells.size, &cells.tokens)
}

/// The sizes that an answer may be written in. The first is the playing area.
pub(super) fn answer_sizes(puzzle: &dyn Puzzle, board: &Grid) -> Vec<Size> {
    puzzle.facts().notation.strict().map_or_else(|| vec![board.size], |genre| genre.answer_sizes(board))
}

/// Reads a token for each cell of an answer that has this size.
pub(super) fn read_tokens(puzzle: &dyn Puzzle, board: &Grid, size: Size, tokens: &[&str]) -> Result<Written, String> {
    let notation = puzzle.facts().notation;
    if let Some(cells) = tokens.iter().map(|token| tokens::whole_number(token)).collect() {
        let numbers = puzzle.as_label(board, Grid { size, cells });
        return Ok(notation.read_own_numbers(board, &numbers).map_or(Written::Numbers(numbers), Written::Symbols));
    }
    if !answer_sizes(puzzle, board).contains(&size) {
        return Err(format!("the answer is {size}, and its board {}", puzzle.area(board.size)));
    }
    notation.read_answer(board, tokens).map(Written::Symbols).map_err(|(_, cause)| cause)
}
