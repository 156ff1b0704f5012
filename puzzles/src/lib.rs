//! Rules, solvers, graders, generators and text formats for fifteen logic puzzles.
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
mod compat;
mod engine;
pub mod explain;
mod genre;
mod genres;
mod geometry;
mod graph;
mod grid;
pub mod hitori;
pub mod lightup;
mod logic;
pub mod own_rules;
mod own_settings;
mod puzzle;
mod random;
pub mod search;
mod settings;
pub mod sudoku;
pub mod text;

pub use answer::{Answer, Answerer, Status, Work};
#[allow(deprecated)]
pub use compat::{BoardSettings, Clues, Walls};
pub use engine::{BareGraph, Statement};
pub use genre::{Genre, Part};
pub use graph::Graph;
pub use grid::{Grid, Size, View};
pub use logic::{Difficulty, Grade, Solutions};
pub use own_settings::{Flag, OwnSettings};
pub use puzzle::{Facts, Generated, Generator, Puzzle, Violation};
pub use random::{Rng, Stream, combine, mix, seeded};
pub use settings::{BoardKind, Effort, Sizes, Span, Style, Symmetry};

/// Every puzzle. A new one is a file in `genres`, and a line here.
pub static PUZZLES: &[&dyn Puzzle] = &[
    &lightup::LightUp,
    &sudoku::Sudoku,
    &hitori::Hitori,
    &genres::binairo::BINAIRO,
    &genres::minesweeper::MINESWEEPER,
    &genres::starbattle::STARBATTLE,
    &genres::tents::TENTS,
    &genres::futoshiki::FUTOSHIKI,
    &genres::skyscrapers::SKYSCRAPERS,
    &genres::jigsaw::JIGSAW,
    &genres::nonogram::NONOGRAM,
    &genres::heyawake::HEYAWAKE,
    &genres::nurikabe::NURIKABE,
    &genres::tapa::TAPA,
    &genres::slitherlink::SLITHERLINK,
];

pub fn by_name(name: &str) -> Result<&'static dyn Puzzle, String> {
    PUZZLES.iter().copied().find(|puzzle| puzzle.facts().name == name).ok_or_else(|| {
        let names: Vec<&str> = PUZZLES.iter().map(|puzzle| puzzle.facts().name).collect();
        format!("there is no puzzle '{}'; there are {}", text::printable(name), names.join(", "))
    })
}

/// The vector instructions that the solvers and the looped network use on this processor.
pub fn simd_path() -> String {
    let level = format!("{:?}", fearless_simd::Level::new());
    level.split('(').next().unwrap_or_default().to_lowercase()
}
