//! Networks that answer logic puzzles: the paper's four, and `looped`.
//!
//! ```
//! use gridsmith_models::{Device, Mode, Model, Procedure};
//! use gridsmith_puzzles::{by_name, text::Reader};
//!
//! let puzzle = by_name("hitori")?;
//! let board = Reader::new(puzzle, "221/212/232".as_bytes(), Default::default()).next().unwrap().board?;
//!
//! let model = Model::builtin(puzzle, Device::Cpu)?;
//! let answerer = model.answerer(Procedure { mode: Mode::Checked, loops: 256, seed: 0 });
//! let answer = answerer.answer(&[board.clone()]).remove(0);
//! assert!(puzzle.is_solution(&board, &answer.grid.unwrap()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod architecture;
pub mod builtin;
pub mod device;
mod fixed;
pub mod looped;
mod model;
mod weights;

pub use architecture::{Architecture, Kind};
pub use model::{DEFAULT_LOOPS, Mode, Model, Procedure};
pub use tch::Device;
pub use weights::Weights;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

pub type Result<T, E = Error> = std::result::Result<T, E>;
