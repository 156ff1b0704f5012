//! Seeded property tests that hold for every puzzle, and a few facts about each.

mod answers;
mod disguises;
mod formats;
mod generators;
mod parts;
mod prompts;
mod reading;
mod refusals;
mod replies;
mod solvers;
mod stated_forms;
mod statements;

use gridsmith_puzzles::text::{ReadOptions, Record, read_boards};
use gridsmith_puzzles::{Generated, Grade, Grid, PUZZLES, Puzzle, Rng, Size, Sizes, Stream, Style, by_name, seeded};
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

/// The size of boards with this playing area if the puzzle has them, or else with a square one near it. Puzzles that
/// allow only small boards are slow on the largest of those.
fn size_for(puzzle: &dyn Puzzle, rows: usize, cols: usize) -> Size {
    let most = if puzzle.facts().max_side <= 12 { 6 } else { usize::MAX };
    let (rows, cols) = (rows.min(most), cols.min(most));
    let sizes = |area: Size| {
        let style = Style { size: Some(Sizes::One(area)), ..Style::default() };
        style.resolved(puzzle).and_then(|style| style.sizes(puzzle)).ok()
    };
    [Size { rows, cols }].into_iter().chain((rows.max(cols)..).map(Size::square)).find_map(sizes).unwrap()[0]
}

fn default_size(puzzle: &dyn Puzzle) -> Size {
    Style::default().sizes(puzzle).unwrap()[0]
}

/// Whether it runs on the engine alone. The others have their own solvers and generators.
fn is_stated(puzzle: &dyn Puzzle) -> bool {
    !["lightup", "sudoku", "hitori"].contains(&puzzle.facts().name)
}

fn stated(wanted: bool) -> Vec<&'static dyn Puzzle> {
    PUZZLES.iter().copied().filter(|&puzzle| is_stated(puzzle) == wanted).collect()
}

/// The same answer with one open cell changed.
fn spoilt(puzzle: &dyn Puzzle, board: &Grid, solution: &Grid) -> Grid {
    let mut open = board.cells_where(|code| puzzle.is_open(code));
    let cell = open.find(|&cell| puzzle.facts().mark.is_none_or(|(mark, _)| solution.cells[cell] == mark));
    let mut choices = solution.clone();
    match cell {
        Some(cell) if puzzle.facts().mark.is_none() => choices.cells[cell] = 1 + u8::from(solution.cells[cell] == 1),
        Some(cell) => choices.cells[cell] = 0,
        None => choices.cells.fill(puzzle.facts().mark.unwrap().0),
    }
    puzzle.complete_answer(board, &choices)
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

/// The refusal of a whole file comes as one record.
fn read_with(puzzle: &'static dyn Puzzle, text: impl AsRef<[u8]>, options: ReadOptions) -> Vec<Record> {
    read_boards(puzzle, text.as_ref(), options).map_or_else(|cause| vec![Record::new(1, Err(cause))], Iterator::collect)
}

fn read(puzzle: &'static dyn Puzzle, text: impl AsRef<[u8]>) -> Vec<Record> {
    read_with(puzzle, text, ReadOptions::default())
}

fn refusal(name: &str, text: &str) -> String {
    read(puzzle(name), text).remove(0).board.expect_err(text)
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

fn reward(puzzle: &dyn Puzzle, board: &Grid, reply: &serde_json::Value) -> f64 {
    gridsmith_puzzles::text::Reward::default().of(puzzle, board, reply)
}
