//! Sharded `.npy` datasets of logic puzzles: parallel generation, splits, manifests, import, export and checks.
//!
//! ```
//! use gridsmith_data::{Dataset, Settings, Split, generate};
//!
//! let folder = tempfile::tempdir()?;
//! let puzzle = gridsmith_puzzles::by_name("hitori")?;
//! generate(puzzle, Settings::new(100), None, folder.path(), &|_| {})?;
//!
//! let dataset = Dataset::open(folder.path())?;
//! assert_eq!(dataset.count(None), 100);
//! for shard in dataset.shards(Some(Split::Train)) {
//!     let example = shard?.example(0);
//!     assert!(puzzle.is_solution(&example.board, &example.label));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod candidates;
mod compat;
mod dataset;
mod error;
mod example;
pub mod export;
pub mod files;
mod generate;
pub mod import;
mod input;
pub mod inspect;
mod manifest;
mod merge;
pub mod npy;
pub mod overlap;
mod readme;
mod rows;
mod select;
mod settings;
pub mod verify;
mod writer;

pub use dataset::{Dataset, Shard};
pub use error::{Context, Error, Result};
pub use example::{Example, Flags, Source};
pub use generate::{Outcome, fresh, generate};
pub use input::{Input, InputFile};
pub use manifest::{FORMAT, GENERATOR, Manifest};
pub use merge::Parts;
pub use rows::{Permutation, Rows};
pub use settings::{Imported, Part, Settings, Shares, Split, differences};

/// Told how many boards are done so far.
pub type Progress<'a> = &'a (dyn Fn(u64) + Sync);
