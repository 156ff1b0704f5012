//! Step-by-step solutions.

use crate::convert::{Array, Packed, exception, puzzle_named};
use crate::work;
use anyhow::anyhow;
use gridsmith_puzzles::explain::{Detail, solve, waves as waves_of};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use rayon::prelude::*;

/// The steps as JSON, and whether the board has just one solution.
#[pyfunction]
pub fn explain(py: Python, puzzle: &str, board: Packed) -> PyResult<(String, bool)> {
    let puzzle = puzzle_named(puzzle)?;
    let board = board.board(puzzle).map_err(exception)?;
    work::run(py, 0, move |_| {
        let (proof, is_unique) = solve(puzzle, &board, Detail::Words).map_err(|cause| anyhow!("board: {cause}"))?;
        Ok((serde_json::to_string(&proof.steps())?, is_unique))
    })
}

/// End to end, and how many of the boards have several solutions.
#[pyfunction]
pub fn waves<'py>(py: Python<'py>, puzzle: &str, boards: Packed, threads: usize) -> PyResult<(Array<'py, u32>, usize)> {
    let puzzle = puzzle_named(puzzle)?;
    let boards = boards.boards(puzzle).map_err(exception)?;
    let each: Vec<(Vec<u32>, bool)> = work::run(py, threads, move |_| {
        let waves = |(at, board)| {
            let (proof, is_unique) =
                solve(puzzle, board, Detail::Order).map_err(|cause| anyhow!("board {at}: {cause}"))?;
            Ok((waves_of(board, &proof.outline()), is_unique))
        };
        boards.par_iter().enumerate().map(waves).collect()
    })?;
    let ambiguous = each.iter().filter(|(_, is_unique)| !is_unique).count();
    Ok((each.into_iter().flat_map(|(waves, _)| waves).collect::<Vec<_>>().into_pyarray(py), ambiguous))
}
