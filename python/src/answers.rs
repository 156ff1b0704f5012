//! Answering batches of boards, and judging answers.

use crate::convert::{Array, Packed, Warnings, exception, puzzle_named};
use crate::work;
use anyhow::{Context, Error, Result, ensure};
use clap::ValueEnum;
use gridsmith::AnswererFlags;
use gridsmith_data::parse_flags;
use gridsmith_models::Placement;
use gridsmith_puzzles::text::Coding;
use gridsmith_puzzles::{Answer, Grid, Puzzle, Size};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use rayon::prelude::*;
use std::sync::atomic::Ordering;

/// Every cell where there is no grid to give.
const NO_CODE: u8 = 255;
/// Fewer boards are not worth another thread.
const BOARDS_A_TASK: usize = 256;

/// Gives each board, and its answer in the label's codes, to `judge`. Returns all that it wrote, in order.
fn each_decoded<T: Send + Copy>(
    puzzle: &dyn Puzzle,
    boards: &Packed,
    answers: &Packed,
    coding: &str,
    judge: impl Fn(&Grid, &Grid, &mut Vec<T>) + Sync,
) -> Result<Vec<T>> {
    let names: Vec<String> = Coding::value_variants().iter().map(Coding::to_string).collect();
    let unknown = || format!("there is no coding '{coding}'; there are {}", names.join(", "));
    let coding = Coding::from_str(coding, false).ok().with_context(unknown)?;
    coding.check(puzzle).map_err(Error::msg)?;
    let (boards, answers) = (boards.views()?, answers.views()?);
    ensure!(answers.len() == boards.len(), "there are {} answers for {} boards", answers.len(), boards.len());
    let task = |first: usize| {
        // Filled anew for each board, since allocating would cost as much as the check.
        let (mut board, mut numbers) = (Grid::filled(Size::square(1), 0), Grid::filled(Size::square(1), 0));
        let mut written = Vec::new();
        for at in (first..boards.len()).take(BOARDS_A_TASK) {
            for (grid, (size, cells)) in [(&mut board, boards[at]), (&mut numbers, answers[at])] {
                grid.size = size;
                cells.clone_into(&mut grid.cells);
            }
            puzzle.check_board(&board).map_err(Error::msg).with_context(|| format!("boards[{at}]"))?;
            let (rows, cols) = (board.size.rows.max(numbers.size.rows), board.size.cols.max(numbers.size.cols));
            let answer = coding.decode(puzzle, &board, &numbers, Size { rows, cols });
            judge(&board, &answer.map_err(Error::msg).with_context(|| format!("answers[{at}]"))?, &mut written);
        }
        Ok(written)
    };
    let tasks = (0..boards.len()).into_par_iter().step_by(BOARDS_A_TASK).map(task);
    Ok(tasks.collect::<Result<Vec<Vec<T>>>>()?.concat())
}

/// The kinds of violation, and the count of each on each board, as `[boards, kinds]`.
#[pyfunction]
pub fn check<'py>(
    py: Python<'py>,
    puzzle: &str,
    boards: Packed,
    answers: Packed,
    coding: String,
    threads: usize,
) -> PyResult<(Vec<&'static str>, Array<'py, i64>)> {
    let puzzle = puzzle_named(puzzle)?;
    let kinds = puzzle.facts().violations;
    let counts = work::run(py, threads, move |_| {
        each_decoded(puzzle, &boards, &answers, &coding, |board, answer, counts| {
            let first = counts.len();
            counts.resize(first + kinds.len(), 0);
            puzzle.violations(board, answer).iter().for_each(|violation| counts[first + violation.kind] += 1);
        })
    })?;
    Ok((kinds.to_vec(), counts.into_pyarray(py)))
}

#[pyfunction]
pub fn decode<'py>(
    py: Python<'py>,
    puzzle: &str,
    boards: Packed,
    answers: Packed,
    coding: String,
) -> PyResult<Array<'py, u8>> {
    let puzzle = puzzle_named(puzzle)?;
    let keep = |_: &Grid, answer: &Grid, cells: &mut Vec<u8>| cells.extend_from_slice(&answer.cells);
    Ok(work::run(py, 1, move |_| each_decoded(puzzle, &boards, &answers, &coding, keep))?.into_pyarray(py))
}

#[derive(IntoPyObject)]
pub struct Solved<'py> {
    status: Vec<&'static str>,
    solutions: Array<'py, u8>,
    attempts: Array<'py, u8>,
    evaluations: Array<'py, u64>,
    warnings: Vec<String>,
}

#[pyfunction]
pub fn solve<'py>(
    py: Python<'py>,
    puzzle: &str,
    boards: Packed,
    flags: Vec<String>,
    threads: usize,
) -> PyResult<Solved<'py>> {
    let puzzle = puzzle_named(puzzle)?;
    let flags: AnswererFlags = parse_flags(flags).map_err(exception)?;
    let (boards, answers, warnings) = work::run(py, threads, move |stop| {
        let (boards, warnings) = (boards.boards(puzzle)?, Warnings::default());
        let answerer = flags.answerer(puzzle, || Ok(Placement::CPU), &warnings)?;
        let answer = |at: usize| {
            ensure!(!stop.load(Ordering::Relaxed), "it was stopped");
            answerer.check(&boards[at]).map_err(Error::msg).with_context(|| format!("boards[{at}]"))?;
            Ok(answerer.answer(&boards[at..=at]).remove(0))
        };
        let answers = (0..boards.len()).into_par_iter().with_max_len(1).map(answer).collect::<Result<Vec<Answer>>>()?;
        Ok((boards, answers, warnings.into_list()))
    })?;

    let (mut status, mut solutions, mut attempts) = (Vec::new(), Vec::new(), Vec::new());
    for (board, answer) in boards.iter().zip(&answers) {
        let (found, nothing) = (answer.status(puzzle, board), Grid::filled(board.size, NO_CODE));
        let attempt = answer.grid.as_ref().unwrap_or(&nothing);
        status.push(found.name());
        solutions.extend_from_slice(if found.has_solution() { &attempt.cells } else { &nothing.cells });
        attempts.extend_from_slice(&attempt.cells);
    }
    let evaluations: Vec<u64> = answers.iter().map(|answer| answer.work.evaluations).collect();
    Ok(Solved {
        status,
        solutions: solutions.into_pyarray(py),
        attempts: attempts.into_pyarray(py),
        evaluations: evaluations.into_pyarray(py),
        warnings,
    })
}
