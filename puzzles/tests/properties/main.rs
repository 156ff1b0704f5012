//! Seeded property tests that hold for every puzzle, and a few facts about each.

mod answers;
mod disguises;
mod formats;
mod generators;
mod prompts;
mod reading;
mod refusals;
mod replies;
mod solvers;

use gridsmith_puzzles::text::{Format, Reader, Record};
use gridsmith_puzzles::{Generated, Grade, Grid, Puzzle, Rng, Size, Stream, Style, by_name, seeded};
use proptest::test_runner::{Config, RngSeed};

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn puzzle(name: &str) -> &'static dyn Puzzle {
    by_name(name).unwrap()
}

fn rng(seed: u64) -> Rng {
    seeded(seed, Stream::Sample, 0)
}

/// The size itself if the puzzle has it, or else a square one that it has.
fn size_for(puzzle: &dyn Puzzle, rows: usize, cols: usize) -> Size {
    let squares = (rows.max(cols)..).map(Size::square);
    [Size { rows, cols }].into_iter().chain(squares).find(|&size| puzzle.check_size(size).is_ok()).unwrap()
}

fn make(puzzle: &dyn Puzzle, settings: &Style, size: Size, grade: Option<Grade>, seed: u64) -> Generated {
    let rng = &mut rng(seed);
    (0..1000).find_map(|_| puzzle.generator(settings, size)(grade, rng)).expect("a board is found")
}

/// A board with one solution, and that solution.
fn unique(puzzle: &dyn Puzzle, size: Size, seed: u64) -> (Grid, Grid) {
    let made = make(puzzle, &Style::default(), size, None, seed);
    (made.board, made.unique.unwrap().0)
}

fn read(puzzle: &'static dyn Puzzle, text: impl AsRef<[u8]>) -> Vec<Record> {
    Reader::new(puzzle, text.as_ref(), Format::Auto).collect()
}

/// The boards of a text that must have no fault.
fn boards(puzzle: &'static dyn Puzzle, text: impl AsRef<[u8]>) -> Vec<Grid> {
    let board = |record: Record| {
        record.board.unwrap_or_else(|cause| panic!("{cause}, in:\n{}", String::from_utf8_lossy(text.as_ref())))
    };
    read(puzzle, &text).into_iter().map(board).collect()
}

fn grid<const COLS: usize>(rows: &[[u8; COLS]]) -> Grid {
    Grid { size: Size { rows: rows.len(), cols: COLS }, cells: rows.concat() }
}
