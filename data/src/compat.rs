//! Released items that the product has moved on from.
#![allow(deprecated)]

use crate::import::{Options, Summary, import_files};
use crate::input::Records;
use crate::npy::{Array, Numbers};
use crate::overlap::{self, Overlap, Remark};
use crate::{Input, InputFile, Result};
use gridsmith_puzzles::text::{Format, ReadOptions, grid_from_json};
use gridsmith_puzzles::{Grid, Puzzle, Size};
use std::path::Path;

fn file(input: &Input, format: Format) -> InputFile {
    InputFile::new(input.clone(), &ReadOptions::new(format, None))
}

impl Input {
    #[deprecated(note = "use InputFile::boards")]
    pub fn records(&self, puzzle: &'static dyn Puzzle, format: Format) -> Result<Records> {
        file(self, format).boards(puzzle)
    }
}

impl Array {
    #[deprecated(note = "use InputFile::boards or InputFile::answers")]
    pub fn into_grids(
        self,
        flat: impl Fn([usize; 2]) -> Option<Size>,
    ) -> Result<impl ExactSizeIterator<Item = Result<Grid, String>>, String> {
        let numbers = Numbers::read(Box::new(std::io::Cursor::new(self.file_bytes().to_vec())))?;
        let size = <[usize; 2]>::try_from(numbers.shape()).ok().and_then(flat);
        let grids = numbers.into_rows(size.is_some())?.map(move |row| match (row.unnamed(), size) {
            (Some(cells), Some(size)) => grid_from_json(&vec![cells.clone()].into()).map(|grid| Grid { size, ..grid }),
            (Some(rows), None) => grid_from_json(rows),
            (None, _) => Err(row.fault().unwrap_or_default().into()),
        });
        Ok(grids.collect::<Vec<_>>().into_iter())
    }
}

#[deprecated(note = "use import_files")]
pub fn import(
    puzzle: &'static dyn Puzzle,
    inputs: &[Input],
    options: &Options,
    folder: &Path,
    tell: &mut dyn FnMut(String),
) -> Result<Summary> {
    import_files(puzzle, inputs.iter().map(|input| file(input, options.format)).collect(), options, folder, tell)
}

#[deprecated(note = "use overlap::find")]
pub fn overlap(
    puzzle: &'static dyn Puzzle,
    [first, second]: [&Input; 2],
    format: Format,
    fault: &mut dyn FnMut(String),
) -> Result<Overlap> {
    let inputs = [file(first, format).rereadable()?, file(second, format)];
    overlap::find(puzzle, &inputs, &mut |remark| {
        if let Remark::Invalid(cause) = remark {
            fault(cause);
        }
    })
}

#[deprecated(note = "use overlap::puzzle_of")]
pub fn guess_puzzle(inputs: [&Input; 2], format: Format) -> Result<&'static dyn Puzzle> {
    // A pipe can be read only once.
    let is_pipe = |input: &Input| !matches!(input, Input::Text(_)) && file(input, format).path().is_none();
    let nothing = Input::Text(Vec::new());
    overlap::puzzle_of(&inputs.map(|input| file(if is_pipe(input) { &nothing } else { input }, format)))
}
