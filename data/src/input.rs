//! Where boards come from: a file, standard input, a dataset, or the command line itself.

use crate::{Context, Dataset, Error, Result, npy};
use gridsmith_puzzles::Puzzle;
use gridsmith_puzzles::text::{Format, Reader, Record, printable};
use std::fs::File;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// A text file, a `.npy` file or a dataset's folder.
    Path(PathBuf),
    Stdin,
    Text(Vec<u8>),
}

type Records = Box<dyn Iterator<Item = Record>>;

impl Input {
    /// An argument is a file if there is one of that name, `-`, or else a puzzle, unless it looks like a file's name.
    pub fn from_argument(argument: &str) -> Result<Input> {
        let path = Path::new(argument);
        if argument == "-" {
            return Ok(Input::Stdin);
        }
        if path.exists() {
            return Ok(Input::Path(path.into()));
        }
        let has_word = argument
            .split(|c: char| !c.is_alphabetic() || c == 'x')
            .any(|word| word.len() >= 3 && word != word.to_uppercase());
        match has_word && !argument.contains([':', '?', '#', '{', '\n']) || argument.is_empty() {
            true => Err(Error::file(path, "there is no such file")),
            false => Ok(Input::Text(argument.into())),
        }
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        match self {
            Input::Path(path) => printable(&path.to_string_lossy()),
            Input::Stdin => "standard input".into(),
            Input::Text(_) => "the input".into(),
        }
    }

    /// Streams its records. In an array or a dataset, a record's line is its number, counted from 1.
    pub fn records(&self, puzzle: &'static dyn Puzzle, format: Format) -> Result<Records> {
        Ok(match self {
            Input::Stdin => Box::new(Reader::new(puzzle, io::stdin(), format)),
            Input::Text(text) => Box::new(Reader::new(puzzle, Cursor::new(text.clone()), format)),
            Input::Path(path) if path.is_dir() => dataset_records(puzzle, path)?,
            Input::Path(path) if npy::is_npy(path) => {
                let notation = puzzle.facts().notation;
                // Rows of 81 are boards. A square array is one board, even if its side is 16.
                let flat = |[rows, cols]: [usize; 2]| {
                    notation.one_line_size(cols).filter(|_| rows != cols || cols > puzzle.facts().max_side)
                };
                let grids = npy::Array::open(path)?.into_grids(flat).at(path)?;
                let checked = grids.map(|grid| grid.and_then(|board| puzzle.check_board(&board).map(|()| board)));
                Box::new(checked.zip(1..).map(|(board, line)| Record::new(line, board)))
            }
            Input::Path(path) => Box::new(Reader::new(puzzle, File::open(path).at(path)?, format)),
        })
    }
}

fn dataset_records(puzzle: &'static dyn Puzzle, folder: &Path) -> Result<Records> {
    let dataset = Dataset::open(folder)?;
    dataset.expect_puzzle(puzzle)?;
    dataset.check(None)?;
    let rows = (0..dataset.manifest.shards.len()).flat_map(move |number| -> Records {
        match dataset.named_examples(number) {
            Ok(rows) => Box::new(rows.map(|(source, example)| Record {
                id: Some(source.id),
                rating: source.rating,
                ..Record::new(0, Ok(example.board))
            })),
            Err(error) => Box::new([Record::new(0, Err(error.to_string()))].into_iter()),
        }
    });
    Ok(Box::new(rows.zip(1..).map(|(record, line)| Record { line, ..record })))
}
