//! Boards and answers that come from elsewhere.

use crate::Score;
use gridsmith_data::{Context, Dataset, Error, Example, Input, Result, Split, npy};
use gridsmith_puzzles::text::{Format, Line, Lines, Record, grid_from_json, parse_json, printable};
use gridsmith_puzzles::{Answer, Grid, Puzzle, Size, Work};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

/// One record of a user's file.
pub struct Entry {
    /// The file and the line.
    pub place: String,
    pub id: Option<String>,
    /// `None` if the record is invalid.
    pub example: Option<Example>,
}

/// Reads boards, and solves and grades them. `tell` hears why a record is invalid, which `check` may also find it.
pub fn read_boards(
    puzzle: &'static dyn Puzzle,
    input: &Input,
    format: Format,
    check: &(dyn Fn(&Grid) -> Result<(), String> + Sync),
    tell: &dyn Fn(String),
) -> Result<Vec<Entry>> {
    let records: Vec<Record> = input.records(puzzle, format)?.collect();
    let examine = |record: &Record| -> Result<Example, String> {
        let board = record.board.clone()?;
        check(&board)?;
        let mut example = Example::examine(puzzle, board).ok_or("the exact solver ran out of its budget")?;
        // Of several solutions, the file's own is the one to compare with.
        if let Some(Ok(label)) = &record.label
            && puzzle.is_solution(&example.board, label)
        {
            example.label = label.clone();
        }
        Ok(example)
    };
    let examined: Vec<_> = records.par_iter().map(examine).collect();
    let entries: Vec<Entry> = records
        .into_iter()
        .zip(examined)
        .map(|(record, example)| {
            let place = format!("{}: line {}", input.name(), record.line);
            record
                .warning
                .iter()
                .chain(example.as_ref().err())
                .for_each(|cause| tell(format!("warning: {place}: {cause}")));
            Entry { place, id: record.id, example: example.ok() }
        })
        .collect();
    if entries.iter().all(|entry| entry.example.is_none()) {
        return Err(format!("{}: it holds no usable {} board", input.name(), puzzle.facts().title).into());
    }
    Ok(entries)
}

/// The boards of a dataset, in the order that `export` writes them.
pub fn dataset_boards(puzzle: &dyn Puzzle, folder: &Path, only: Option<Split>) -> Result<Vec<Entry>> {
    let dataset = Dataset::open(folder)?;
    dataset.expect_puzzle(puzzle)?;
    let mut entries = Vec::new();
    for (number, _) in dataset.entries(only) {
        let rows = dataset.named_examples(number)?;
        entries.extend(rows.map(|(source, example)| Entry {
            place: String::new(),
            id: Some(source.id),
            example: Some(example),
        }));
    }
    if entries.is_empty() { Err(Error::file(folder, "it has no boards in that split")) } else { Ok(entries) }
}

/// How one answer fared.
#[derive(Serialize)]
pub struct Row {
    pub id: Option<String>,
    pub solved: bool,
    pub matches_label: bool,
    pub violations: BTreeMap<&'static str, usize>,
    /// Why there is no answer to check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

pub struct Marked {
    pub score: Score,
    pub rows: Vec<Row>,
    /// Records of either file that could not be read.
    pub invalid: usize,
}

/// An answer as read: a grid, nothing, or a fault.
type Given = Result<Option<Grid>, String>;

/// Scores the answers in a `.npy` or JSON Lines file, one for each entry in order. A missing one is a failure.
pub fn mark(puzzle: &'static dyn Puzzle, entries: Vec<Entry>, path: &Path, tell: &dyn Fn(String)) -> Result<Marked> {
    let given = read_answers(&entries, path)?;
    if given.len() > entries.len() {
        return Err(Error::file(
            path,
            format!("it holds more answers than the {} boards: are they for another split?", entries.len()),
        ));
    } else if given.len() < entries.len() {
        tell(format!(
            "warning: {}: {} answers for {} boards; the rest count as failures",
            path.display(),
            given.len(),
            entries.len()
        ));
    }
    let (mut examples, mut answers, mut rows, mut invalid) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for (entry, given) in entries.into_iter().zip(given.into_iter().chain(std::iter::repeat(Ok(None)))) {
        let mut row =
            Row { id: entry.id, solved: false, matches_label: false, violations: BTreeMap::new(), error: None };
        invalid += usize::from(entry.example.is_none() || given.is_err());
        row.error = match (&entry.example, &given) {
            (None, _) => Some("the board is invalid".into()),
            (_, Ok(None)) => Some("there is no answer".into()),
            (_, Err(cause)) => {
                tell(format!("warning: {}: {cause}", path.display()));
                Some(cause.clone())
            }
            (Some(example), Ok(Some(grid))) => {
                for violation in puzzle.violations(&example.board, grid) {
                    *row.violations.entry(puzzle.facts().violations[violation.kind]).or_default() += 1;
                }
                (row.solved, row.matches_label) =
                    (row.violations.is_empty(), example.has_label() && *grid == example.label);
                None
            }
        };
        rows.push(row);
        answers.extend(entry.example.as_ref().map(|_| Answer {
            grid: given.ok().flatten(),
            proved: None,
            work: Work::default(),
        }));
        examples.extend(entry.example);
    }
    Ok(Marked { score: Score::of(puzzle, &examples, &answers, &answers), rows, invalid })
}

/// At most one answer more than there are entries.
fn read_answers(entries: &[Entry], path: &Path) -> Result<Vec<Given>> {
    let board = |at: usize| entries.get(at).and_then(|entry| entry.example.as_ref()).map(|example| &example.board);
    let fitting = |at: usize, grid: Grid| match board(at).filter(|board| board.size != grid.size) {
        // A model's output is often flat.
        Some(board) if grid.size == (Size { rows: 1, cols: board.cells.len() }) => {
            Ok(Some(Grid { size: board.size, ..grid }))
        }
        Some(board) => Err(format!("the answer is {}, and its board {}", grid.size, board.size)),
        None => Ok(Some(grid)),
    };
    if npy::is_npy(path) {
        let size = (0..entries.len()).find_map(board).map(|board| board.size);
        let grids = npy::Array::open(path)?
            .into_grids(|[rows, cols]| size.filter(|size| size.cells() == cols && *size != Size { rows, cols }))
            .at(path)?;
        let numbered = grids.take(entries.len() + 1).enumerate();
        return Ok(numbered
            .map(|(at, grid)| grid.and_then(|grid| fitting(at, grid)).map_err(|cause| format!("row {at}: {cause}")))
            .collect());
    }

    let lines: Lines =
        if path == Path::new("-") { Lines::new(std::io::stdin()) } else { Lines::new(File::open(path).at(path)?) };
    let lines = lines.filter(|line| !line.trimmed().is_empty() && !line.trimmed().starts_with('#'));
    let mut answers = Vec::new();
    for (at, Line { number, text }) in lines.take(entries.len() + 1).enumerate() {
        let value = text.and_then(|text| parse_json(&text));
        // An answer that names another board means that the order is off, and then every score would be.
        if let (Ok(value), Some(entry)) = (&value, entries.get(at)) {
            let named = grid_from_json(&value["board"]).ok().zip(board(at)).map(|(named, board)| named == *board);
            let id = value["id"].as_str().filter(|&id| entry.id.as_deref() != Some(id));
            let is_anothers = id.is_some_and(|id| entries.iter().any(|other| other.id.as_deref() == Some(id)));
            if !named.unwrap_or(!is_anothers) {
                let id = printable(entry.id.as_deref().unwrap_or("without an id"));
                return Err(Error::file(
                    path,
                    format!(
                        "line {number}: this is not for board {} ({id}): answers must be in board order, with null for a missing one",
                        at + 1
                    ),
                ));
            }
        }
        let grid =
            value.and_then(|value| answer_in(&value)).and_then(|grid| grid.map_or(Ok(None), |grid| fitting(at, grid)));
        answers.push(grid.map_err(|cause| format!("line {number}: {cause}")));
    }
    Ok(answers)
}

fn answer_in(value: &Value) -> Given {
    const MODELS_FIELDS: [&str; 7] =
        ["prediction", "predict", "pred", "output", "response", "completion", "generation"];
    const FIELDS: [&str; 3] = ["solution", "answer", "attempt"];
    // Beside a model's own field, even a null one, `solution` and `answer` are the reference.
    if let Some(answer) = MODELS_FIELDS.iter().find_map(|name| value.get(name)) {
        return answer_in(answer);
    }
    match value {
        Value::Null => Ok(None),
        Value::Object(fields)
            if !FIELDS.iter().any(|&name| fields.contains_key(name)) && fields.contains_key("board") =>
        {
            Err("it has no \"solution\"".into())
        }
        Value::Object(_) => {
            FIELDS.iter().map(|name| &value[name]).find(|field| !field.is_null()).map_or(Ok(None), answer_in)
        }
        Value::String(text) => gridsmith_puzzles::text::read_codes(text).map(Some),
        Value::Array(cells) if cells.first().is_some_and(Value::is_number) => {
            grid_from_json(&Value::Array(vec![value.clone()])).map(Some)
        }
        _ => grid_from_json(value).map(Some),
    }
}
