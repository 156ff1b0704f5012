//! Arguments and errors, between Python and Rust.

use anyhow::{Context, Error, Result, ensure};
use gridsmith_data::Watcher;
use gridsmith_puzzles::{Grid, Puzzle, Size};
use numpy::PyArray1;
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use std::sync::Mutex;

pub type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// The count, the rows and the columns of some grids that follow each other.
pub type Run = (usize, usize, usize);

/// Grids as `_grids.py` packs them: all their cells end to end, and their sizes.
#[derive(FromPyObject)]
pub struct Packed(PyBackedBytes, Vec<Run>);

impl Packed {
    /// The size and the cells of each grid.
    pub fn views(&self) -> Result<Vec<(Size, &[u8])>> {
        let Packed(cells, runs) = self;
        let (mut rest, mut views) = (&cells[..], Vec::new());
        for &(count, rows, cols) in runs {
            let size = Size { rows, cols };
            for _ in 0..count {
                views.push((size, rest.split_off(..size.cells()).context("the cells do not fill the sizes")?));
            }
        }
        Ok(views)
    }

    pub fn grids(&self) -> Result<Vec<Grid>> {
        Ok(self.views()?.into_iter().map(|(size, cells)| Grid { size, cells: cells.to_vec() }).collect())
    }

    pub fn boards(&self, puzzle: &dyn Puzzle) -> Result<Vec<Grid>> {
        let boards = self.grids()?;
        for (at, board) in boards.iter().enumerate() {
            puzzle.check_board(board).map_err(Error::msg).with_context(|| format!("boards[{at}]"))?;
        }
        Ok(boards)
    }

    pub fn board(&self, puzzle: &dyn Puzzle) -> Result<Grid> {
        let board = self.grids()?.pop().context("there is no board")?;
        puzzle.check_board(&board).map_err(Error::msg)?;
        Ok(board)
    }

    /// A grid for each board, of its size. It may come without the margin.
    pub fn beside(&self, puzzle: &dyn Puzzle, boards: &[Grid]) -> Result<Vec<Grid>> {
        let grids = self.grids()?;
        ensure!(grids.len() == boards.len(), "there are {} answers for {} boards", grids.len(), boards.len());
        let padded =
            |(grid, board): (Grid, &Grid)| if grid.size == board.size { grid } else { puzzle.as_label(board, grid) };
        let grids: Vec<Grid> = grids.into_iter().zip(boards).map(padded).collect();
        for (grid, board) in grids.iter().zip(boards) {
            ensure!(grid.size == board.size, "an answer is {}, and its board {}", grid.size, puzzle.area(board.size));
        }
        Ok(grids)
    }
}

pub fn runs(sizes: &[Size]) -> Vec<Run> {
    sizes.chunk_by(Size::eq).map(|run| (run.len(), run[0].rows, run[0].cols)).collect()
}

pub fn end_to_end(grids: impl IntoIterator<Item = Grid>) -> Vec<u8> {
    grids.into_iter().flat_map(|grid| grid.cells).collect()
}

pub fn puzzle_named(name: &str) -> PyResult<&'static dyn Puzzle> {
    gridsmith_puzzles::by_name(name).map_err(PyValueError::new_err)
}

/// Keeps the warnings of some work, for Python to raise.
#[derive(Default)]
pub struct Warnings(Mutex<Vec<String>>);

impl Watcher for Warnings {
    fn note(&self, _: String) {}

    fn warn(&self, warning: &str) {
        self.0.lock().expect("no holder panics").push(warning.into());
    }
}

impl Warnings {
    pub fn into_list(self) -> Vec<String> {
        self.0.into_inner().expect("no holder panics")
    }
}

/// `OSError` where the system is the cause, and else `ValueError`.
pub fn exception(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let message = format!("{error:#}");
    match error.chain().find_map(|cause| cause.downcast_ref::<std::io::Error>()) {
        // Python picks the subclass by the number.
        Some(cause) => match cause.raw_os_error() {
            Some(number) => PyOSError::new_err((number, message)),
            None => PyOSError::new_err(message),
        },
        None => PyValueError::new_err(message),
    }
}
