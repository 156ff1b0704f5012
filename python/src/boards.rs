//! Making boards.

use crate::convert::{Array, Packed, Run, end_to_end, exception, puzzle_named, runs};
use crate::work::{self, Job};
use gridsmith_data::{Batches, Columns, Request, dataset_in_memory, parse_flags};
use gridsmith_puzzles::{Grid, seeded};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use rayon::ThreadPool;
use std::collections::VecDeque;
use std::sync::Arc;

/// A stream works ahead by two batches, and by up to one more for each thread while they are smaller than this.
const BOARDS_A_THREAD: u64 = 256;

#[derive(IntoPyObject)]
pub struct Arrays<'py> {
    runs: Vec<Run>,
    boards: Array<'py, u8>,
    labels: Array<'py, u8>,
    grades: Array<'py, u8>,
    effort: Array<'py, u32>,
    flags: Array<'py, u8>,
    fingerprints: Array<'py, u64>,
}

fn arrays(py: Python, columns: Columns) -> Arrays {
    Arrays {
        runs: runs(&columns.sizes),
        boards: columns.boards.into_pyarray(py),
        labels: columns.labels.into_pyarray(py),
        grades: columns.grades.into_pyarray(py),
        effort: columns.effort.into_pyarray(py),
        flags: columns.flags.into_pyarray(py),
        fingerprints: columns.fingerprints.into_pyarray(py),
    }
}

#[pyfunction]
pub fn generate<'py>(py: Python<'py>, puzzle: &str, flags: Vec<String>, threads: usize) -> PyResult<Arrays<'py>> {
    let puzzle = puzzle_named(puzzle)?;
    let settings: Request = parse_flags(flags).map_err(exception)?;
    let columns = work::run(py, threads, move |stop| Ok(dataset_in_memory(puzzle, settings, stop)?))?;
    Ok(arrays(py, columns))
}

#[pyfunction]
pub fn augment<'py>(
    py: Python<'py>,
    puzzle: &str,
    boards: Packed,
    labels: Packed,
    seed: u64,
) -> PyResult<(Array<'py, u8>, Array<'py, u8>)> {
    let puzzle = puzzle_named(puzzle)?;
    let (boards, labels): (Vec<Grid>, Vec<Grid>) = work::run(py, 1, move |_| {
        let boards = boards.boards(puzzle)?;
        let pairs = boards.iter().zip(labels.beside(puzzle, &boards)?);
        let rng = &mut seeded(seed, gridsmith_puzzles::Stream::Sample, 0);
        Ok(pairs.map(|(board, label)| puzzle.augment(board, &label, rng)).unzip())
    })?;
    Ok((end_to_end(boards).into_pyarray(py), end_to_end(labels).into_pyarray(py)))
}

/// The threads of a stream in one process, and the batches that they have been given, by number.
struct Workers {
    process: u32,
    pool: ThreadPool,
    jobs: VecDeque<(u64, Job<Columns>)>,
}

/// Batches by number. It works ahead on those that come `stride` apart.
#[pyclass(module = "gridsmith._native")]
pub struct Stream {
    batches: Arc<Batches>,
    batch_size: u64,
    stride: u64,
    threads: usize,
    workers: Option<Workers>,
}

#[pymethods]
impl Stream {
    #[new]
    fn new(
        puzzle: &str,
        flags: Vec<String>,
        batch_size: u64,
        augment: bool,
        stride: u64,
        threads: usize,
    ) -> PyResult<Self> {
        let settings: Request = parse_flags(flags).map_err(exception)?;
        let batches = Batches::new(puzzle_named(puzzle)?, &settings, batch_size, augment).map_err(exception)?;
        Ok(Stream { batches: Arc::new(batches), batch_size, stride, threads, workers: None })
    }

    /// The rows and the columns that would hold any of its boards.
    fn largest_size(&self) -> (usize, usize) {
        let sizes = self.batches.sizes().iter();
        sizes.fold((0, 0), |(rows, cols), size| (rows.max(size.rows), cols.max(size.cols)))
    }

    fn batch<'py>(&mut self, py: Python<'py>, number: u64) -> PyResult<Arrays<'py>> {
        self.forget_parents_workers();
        let Workers { pool, jobs, .. } = match &mut self.workers {
            Some(workers) => workers,
            none => {
                let pool = work::new_pool(self.threads)?;
                none.insert(Workers { process: std::process::id(), pool, jobs: VecDeque::new() })
            }
        };
        if jobs.front().is_some_and(|&(first, _)| first != number) {
            jobs.clear();
        }
        let threads = pool.current_num_threads() as u64;
        let ahead = 2 + threads.min(threads * BOARDS_A_THREAD / self.batch_size);
        for later in jobs.len() as u64..ahead {
            let (batches, number) = (self.batches.clone(), number.wrapping_add(later.wrapping_mul(self.stride)));
            jobs.push_back((number, Job::start(pool, move |stop| Ok(batches.batch(number, stop)?))));
        }
        let columns = jobs[0].1.wait(py)?;
        jobs.pop_front();
        Ok(arrays(py, columns?))
    }
}

impl Stream {
    /// After a fork their threads are gone, perhaps with locks in their hands, so they cannot even be dropped.
    fn forget_parents_workers(&mut self) {
        std::mem::forget(self.workers.take_if(|workers| workers.process != std::process::id()));
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.forget_parents_workers();
    }
}
