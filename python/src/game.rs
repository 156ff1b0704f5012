//! A board that is played move by move.

use crate::convert::{Array, Packed, exception, puzzle_named};
use gridsmith_puzzles::Size;
use gridsmith_puzzles::game::{self, Breach};
use numpy::IntoPyArray;
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

/// The values that an open cell may be given, on a board whose array has this size.
#[pyfunction]
pub fn values(puzzle: &str, rows: usize, cols: usize) -> PyResult<Vec<u32>> {
    Ok(game::codes(puzzle_named(puzzle)?, Size { rows, cols }).into_iter().map(u32::from).collect())
}

#[pyclass(module = "gridsmith._native")]
pub struct Game(game::Game);

#[pymethods]
impl Game {
    #[new]
    fn new(puzzle: &str, board: Packed) -> PyResult<Game> {
        let puzzle = puzzle_named(puzzle)?;
        Ok(Game(game::Game::new(puzzle, board.board(puzzle).map_err(exception)?)))
    }

    fn play(&mut self, row: i64, col: i64, value: Option<i64>) -> PyResult<()> {
        self.0.play([row, col], value).map_err(PyValueError::new_err)
    }

    fn grid<'py>(&self, py: Python<'py>) -> Array<'py, u8> {
        self.0.position().cells.clone().into_pyarray(py)
    }

    /// The row, the column and the value of each move that stands, from the oldest.
    fn moves(&self) -> Vec<(usize, usize, u8)> {
        self.0.moves().collect()
    }

    fn is_solved(&self) -> bool {
        self.0.is_solved()
    }

    fn choices(&self) -> Vec<(u8, String)> {
        self.0.choices()
    }

    fn area(&self) -> [usize; 4] {
        self.0.area()
    }

    fn text(&self) -> String {
        self.0.text()
    }

    fn violations<'py>(&mut self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let cols = self.0.position().size.cols;
        let as_dict = |Breach { rule, cells, text }| {
            let dict = PyDict::new(py);
            dict.set_item(intern!(py, "rule"), rule)?;
            dict.set_item(intern!(py, "cells"), PyList::new(py, cells.iter().map(|cell| [cell / cols, cell % cols]))?)?;
            dict.set_item(intern!(py, "text"), text)?;
            Ok(dict)
        };
        self.0.violations().into_iter().map(as_dict).collect()
    }

    /// As JSON.
    fn hint(&self, py: Python) -> PyResult<String> {
        let hint = py.detach(|| self.0.hint()).map_err(PyValueError::new_err)?;
        serde_json::to_string(&hint).map_err(exception)
    }
}
