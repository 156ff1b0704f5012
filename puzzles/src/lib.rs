//! Rules, solvers, graders, generators and text formats for Light Up, Sudoku and Hitori.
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
mod graph;
mod grid;
pub mod hitori;
pub mod lightup;
mod logic;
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
pub use graph::Graph;
pub use grid::{Grid, Size, View};
pub use logic::{Difficulty, Grade, Solutions};
pub use own_settings::{Flag, OwnSettings};
pub use puzzle::{Facts, Generated, Generator, Puzzle, Violation};
pub use random::{Rng, Stream, combine, mix, seeded, seeded_live};
pub use settings::{BoardKind, Effort, Sizes, Span, Style, Symmetry};

/// Every puzzle. A new one is a folder beside these, and a line here.
pub static PUZZLES: &[&dyn Puzzle] = &[&lightup::LightUp, &sudoku::Sudoku, &hitori::Hitori];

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
