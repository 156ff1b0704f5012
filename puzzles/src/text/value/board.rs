//! A whole board in one value: as a link, as cell codes, or drawn.

use super::flattened::{are_folded, folded_size, has_one_solution};
use super::tokens::{self, Kind, Symbols, is_scientific};
use super::{Sheet, Source, as_list, drawn, game_id, list_of_codes, url};
use crate::stated::Board;
use crate::text::{Fault, Format, ReadOptions, Reading, excerpt};
use crate::{Grid, Puzzle, Size, View};
use serde_json::Value;

pub const SPREADSHEET: &str = "a spreadsheet seems to have turned this board into a number and lost digits: \
                               get the original file, or import the column as text";
pub const CODES_OR_CLUES: &str =
    "its numbers may be clues or cell codes: write a blank as . or give the codes as a list in JSON";

pub fn read_board(source: Source, value: &Value) -> Result<Reading, Fault> {
    let (puzzle, text) = (source.puzzle, value.as_str().map(str::trim));
    let reading = match text.filter(|_| !source.is_block).and_then(|text| read_encoded(puzzle, text)) {
        Some(reading) => reading?,
        None if text.is_some_and(is_scientific) || value.is_number() => return Err(SPREADSHEET.into()),
        None if value.is_null() || text == Some("") => return Err("the board's field is empty".into()),
        None => match list_of_codes(value).filter(|codes| puzzle.check_board(codes).is_ok()) {
            Some(codes) => return Ok(codes.into()),
            None => read_cells(source, &as_list(value))?,
        },
    };
    puzzle.check_board(&reading.board)?;
    Ok(reading)
}

/// Whether each of these first rows of a file is a flattened board.
pub fn are_flattened(puzzle: &dyn Puzzle, rows: &[Value], options: &ReadOptions) -> bool {
    let source = Source { puzzle, options, is_block: false };
    are_folded(puzzle, rows, |row| Some(read_board(source, row).ok()?.board))
}

/// Reads a URL, a game ID or one of their programs' files. `None` if the text is none of these.
fn read_encoded(puzzle: &dyn Puzzle, text: &str) -> Option<Result<Reading, String>> {
    let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>();
    // Slashes part the rows of a grid, but some games' IDs have them too.
    let parts_rows = text.contains('/') && !text.contains(':');
    if text.starts_with(game_id::SAVE_FILE) {
        Some(game_id::read_save_file(puzzle, &lines()))
    } else if text.starts_with(url::PZPR_FILE) && text.contains('\n') {
        Some(url::read_file(puzzle, &lines()).map(Reading::from))
    } else if url::is_url(text) && !game_id::is_game_id(text) {
        Some(url::read(puzzle, &lines().concat()).map(Reading::from))
    } else if game_id::is_game_id(text) && !text.contains('\n') && !parts_rows || text.contains(".html#") {
        let has_description = text.contains([':', '%']) || text.contains(|c: char| c.is_ascii_lowercase());
        has_description.then(|| game_id::read(puzzle, text))
    } else {
        None
    }
}

/// The tokens of a value, in rows.
pub fn sheet_of<'a>(Source { puzzle, options, is_block }: Source, value: &'a Value) -> Result<Sheet<'a>, Fault> {
    let symbols = Symbols::of_boards(puzzle);
    let mut sheet = match value.as_str().filter(|_| is_block) {
        Some(text) => Sheet::of_text(text, symbols, options.format)?,
        None => Sheet::of(value, symbols, options.format)?,
    };
    let [cells] = sheet.rows.iter().map(Vec::len).collect::<Vec<_>>()[..] else { return Ok(sheet) };
    if sheet.is_flat || symbols.has_boxes {
        sheet.fold(folded_size(puzzle, cells).ok_or_else(|| not_a_flat_board(puzzle, value, cells))?);
    } else if !sheet.lines.is_empty() && sheet.headings.size.is_none() && options.format != Format::Grid {
        let advice = "part its rows with /, or use --format line for a flattened board and --format grid for one row";
        return Err(format!("this is one line of {cells} cells: {advice}").into());
    }
    Ok(sheet)
}

/// Numbers alone are cell codes, if they can be.
fn read_cells(source: Source, value: &Value) -> Result<Reading, Fault> {
    let (puzzle, layout) = (source.puzzle, source.puzzle.facts().notation.layout());
    let sheet = sheet_of(source, value)?;
    let codes = sheet.cells().ok().and_then(|cells| cells.numbers()).filter(|_| sheet.headings.value.is_none());
    let checked =
        |codes: Grid| sheet.headings.check(puzzle.area(codes.size)).and(puzzle.check_board(&codes)).map(|()| codes);
    let codes = codes.map(checked);
    let is_plain = layout.values == crate::text::Layout::CODES.values;
    let drawn = || pack(puzzle, drawn::read(source, sheet.clone(), layout)?);
    let reading = match codes {
        Some(Ok(codes)) if is_plain || !value.is_string() => codes.into(),
        Some(Ok(codes)) if drawn().is_ok_and(|drawn| drawn.board != codes) => return Err(CODES_OR_CLUES.into()),
        Some(Ok(codes)) => codes.into(),
        Some(Err(cause)) => drawn().map_err(|_| with_hint(source, &sheet, cause))?,
        None => drawn()?,
    };
    let size = reading.board.size;
    puzzle.check_size(size).map_err(|cause| with_hint(source, &sheet, cause))?;
    let hint = flattened_hint(source, size)
        .filter(|_| source.is_block && size.rows != size.cols && sheet.headings.size.is_none());
    if let Some(hint) = hint.filter(|_| has_one_solution(puzzle, &reading.board) == Some(false)) {
        return Err(
            format!("as one {size} board, for which use --format grid, this has no single solution. {hint}").into()
        );
    }
    if value.as_str().is_some_and(|text| has_tall_boxes(text, puzzle, size)) {
        let warning = Some("its boxes are drawn taller than wide, so it was transposed");
        return Ok(Reading { board: reading.board.viewed(View::TRANSPOSE), warning });
    }
    Ok(reading)
}

/// A board whose heading was left out has the least that it can.
pub fn pack(puzzle: &dyn Puzzle, mut board: Board) -> Result<Reading, Fault> {
    let layout = puzzle.facts().notation.layout();
    let lacks_heading = layout.has_heading && board.values[0] == layout.blank;
    if lacks_heading {
        board.values.fill(1);
    }
    let warning = lacks_heading.then_some("it does not say how many stars it has, so 1 was taken");
    Ok(Reading { board: puzzle.facts().notation.pack(board)?, warning })
}

/// What to say about a grid whose rows could each be a flattened board.
fn flattened_hint(source: Source, size: Size) -> Option<String> {
    let folded = folded_size(source.puzzle, size.cols).filter(|folded| folded.rows > 2);
    folded
        .filter(|_| source.options.format != Format::Grid)
        .map(|folded| format!("If each row is a flattened {folded} board, use --format line"))
}

fn with_hint(source: Source, sheet: &Sheet, cause: String) -> String {
    let size = Size { rows: sheet.rows.len(), cols: sheet.rows[0].len() };
    let hint = flattened_hint(source, size).filter(|_| source.puzzle.check_size(size).is_err());
    hint.map_or(cause.clone(), |hint| format!("{cause}. {hint}"))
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

/// Whether the bars or the bands of a drawn board show boxes that are the transpose of the puzzle's own.
fn has_tall_boxes(text: &str, puzzle: &dyn Puzzle, size: Size) -> bool {
    let Some(boxes) = puzzle.facts().notation.blocks(size.rows).filter(|boxes| boxes.rows != boxes.cols) else {
        return false;
    };
    let (symbols, lines) = (Symbols::of_boards(puzzle), text.lines().map(str::trim).collect::<Vec<_>>());
    let is_row = |line: &&str| symbols.kind(line) == Kind::Cells && symbols.split(line).len() == size.cols;
    let Some(top) = lines.iter().position(is_row) else { return false };
    let barred = tokens::between_bars(lines[top]).count();
    let groups = if barred > 1 { barred } else { tokens::words(lines[top]).len() };
    let band = lines[top..].iter().take_while(|line| is_row(line)).count();
    let stacks_are_narrow = groups == size.cols / boxes.rows;
    let stacks_are_drawn = groups > 1 && groups < size.cols;
    stacks_are_narrow || (!stacks_are_drawn && band == boxes.cols)
}
