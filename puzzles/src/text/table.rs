//! CSV with a header, whose columns are chosen by name.

use super::{Record, one_line};
use crate::Puzzle;

const BOARD: [&str; 9] = ["quizzes", "quiz", "puzzle", "puzzles", "question", "board", "sudoku", "problem", "url"];
const LABEL: [&str; 4] = ["solutions", "solution", "answer", "label"];
const ID: [&str; 3] = ["id", "name", "source"];
const RATING: [&str; 2] = ["rating", "difficulty"];

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Columns {
    delimiter: char,
    count: usize,
    board: usize,
    label: Option<usize>,
    id: Option<usize>,
    rating: Option<usize>,
}

fn split(line: &str, delimiter: char) -> Vec<String> {
    let trimmed = |field: &str| field.trim().to_string();
    if !line.contains('"') {
        return line.split(delimiter).filter(|field| delimiter != ' ' || !field.is_empty()).map(trimmed).collect();
    }
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).delimiter(delimiter as u8).from_reader(line.as_bytes());
    reader.records().next().and_then(Result::ok).map_or_else(Vec::new, |fields| fields.iter().map(trimmed).collect())
}

/// Whether a quoted field runs on into the next line.
pub(super) fn is_unfinished(columns: Columns, row: &str) -> bool {
    row.matches('"').count() % 2 == 1 && (row.starts_with('"') || row.contains(&format!("{}\"", columns.delimiter)))
}

impl Columns {
    /// `None` if the line is not a header of two or more columns. One column reads as a plain list under a title.
    pub fn from_header(line: &str) -> Option<Columns> {
        if !line.starts_with(|c: char| c.is_alphabetic() || "\",;|\t".contains(c)) {
            return None;
        }
        [',', ';', '\t', '|', ' '].into_iter().find_map(|delimiter| {
            let names = split(&line.to_lowercase(), delimiter);
            let find = |wanted: &[&str]| {
                wanted.iter().find_map(|wanted| names.iter().position(|name| name.trim_matches(['"', '\'']) == *wanted))
            };
            let (board, label) = (find(&BOARD)?, find(&LABEL));
            // Words parted by spaces are more often a title, and a row of data may have "sudoku" in a field.
            let plausible = label.is_some()
                || (delimiter != ' '
                    && names.len() > 1
                    && names
                        .iter()
                        .all(|name| name.len() < 16 || name.contains(char::is_alphabetic) && !name.contains('/')));
            plausible.then(|| Columns {
                delimiter,
                count: names.len(),
                board,
                label,
                id: find(&ID),
                rating: find(&RATING),
            })
        })
    }

    pub fn read(&self, puzzle: &dyn Puzzle, line: usize, row: &str) -> Record {
        let fields = split(row, self.delimiter);
        let field = |column: Option<usize>| fields.get(column?).map(String::as_str).filter(|field| !field.is_empty());
        // People keep digits from a spreadsheet by writing '123 or ="123".
        let cells = |column| field(column).map(|field| field.trim_matches(['\'', '"', '=']));
        let (board, label) = (cells(Some(self.board)).unwrap_or_default(), cells(self.label));
        let mut record = one_line::read_field(puzzle, line, board);
        if let Some(label) = label {
            record = one_line::with_label(puzzle, record, board, label);
        }
        // Bare codes could be any puzzle's, so they count only beside a label that is in this puzzle's codes.
        if record.board.is_err()
            && puzzle.facts().notation.blocks(9).is_none()
            && let (Ok(codes), Some(Ok(label))) = (one_line::read_codes(board), &record.label)
        {
            let fits = label.cells.iter().all(|&code| usize::from(code) < puzzle.label_codes(codes.size));
            record.board = if fits {
                Ok(codes)
            } else {
                Err("the solution is not in this puzzle's codes: is this another puzzle's file?".into())
            };
        }
        if fields.iter().skip(self.count).any(|field| !field.is_empty()) && record.board.is_err() {
            record.board = record.board.map_err(|cause| format!("{cause} (the row has more fields than the header)"));
        }
        Record { id: field(self.id).map(String::from), rating: field(self.rating).map(String::from), ..record }
    }
}
