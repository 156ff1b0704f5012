//! Rules, solvers, graders, generators and text formats for sixteen logic puzzles.
//!
//! ```
//! use gridsmith_puzzles::{Size, Stream, Style, by_name, seeded};
//!
//! let puzzle = by_name("lightup").unwrap();
//! let style = Style::default().resolved(puzzle).unwrap();
//! let made = puzzle.generator(&style, Size::square(7))(None, &mut seeded(0, Stream::Dataset, 0)).unwrap();
//!
//! let found = puzzle.solve(&made.board, 2, 1_000_000);
//! assert!(found.is_unique());
//! assert!(puzzle.is_solution(&made.board, &found.first.unwrap()));
//! ```

mod answer;
mod bits;
mod engine;
pub mod explain;
pub mod game;
mod geometry;
mod grading;
mod graph;
mod grid;
mod kinds;
pub mod own_rules;
mod own_settings;
mod plane;
mod puzzle;
mod random;
mod scene;
pub mod search;
mod settings;
mod simd;
mod stated;
pub mod text;

pub use answer::{Answer, Answerer, Status, Work};
pub use engine::{BareGraph, ConnectionCell, Statement};
pub use grading::{Difficulty, Grade, Solutions};
pub use graph::Graph;
pub use grid::{Grid, Size, UNDECIDED, View};
pub use own_settings::{Flag, OwnSettings};
pub use puzzle::{Encoding, Facts, Generated, Generating, Generator, Grids, Puzzle, Solving, Violation};
pub use random::{Rng, Stream, combine, mix, seeded};
pub use scene::SeenCell;

/// The stack that a thread needs for the solvers, which recurse.
pub const STACK_BYTES: usize = 8 << 20;
pub use settings::{BoardKind, Effort, Sizes, Span, Style, Symmetry};
pub use simd::simd_path;
pub use stated::{Genre, Part};

/// Every puzzle. A new one is a file in `kinds`, and a line here.
pub static PUZZLES: &[&dyn Puzzle] = &[
    &kinds::lightup::LightUp,
    &kinds::sudoku::Sudoku,
    &kinds::hitori::Hitori,
    &kinds::binairo::BINAIRO,
    &kinds::takuzu::TAKUZU,
    &kinds::minesweeper::MINESWEEPER,
    &kinds::starbattle::STARBATTLE,
    &kinds::tents::TENTS,
    &kinds::futoshiki::FUTOSHIKI,
    &kinds::skyscrapers::SKYSCRAPERS,
    &kinds::jigsaw::JIGSAW,
    &kinds::nonogram::NONOGRAM,
    &kinds::heyawake::HEYAWAKE,
    &kinds::nurikabe::NURIKABE,
    &kinds::tapa::TAPA,
    &kinds::slitherlink::SLITHERLINK,
];

pub fn by_name(name: &str) -> Result<&'static dyn Puzzle, String> {
    PUZZLES.iter().copied().find(|puzzle| puzzle.facts().name == name).ok_or_else(|| {
        let names: Vec<&str> = PUZZLES.iter().map(|puzzle| puzzle.facts().name).collect();
        format!("there is no puzzle '{}'; there are {}", text::printable(name), names.join(", "))
    })
}
