//! Sharded `.npy` datasets of logic puzzles: parallel generation, splits, manifests, import, export and checks.
//!
//! ```
//! use gridsmith_data::{Dataset, Request, Split, make_dataset};
//!
//! let folder = tempfile::tempdir()?;
//! let puzzle = gridsmith_puzzles::by_name("hitori")?;
//! make_dataset(puzzle, Request::new(100), None, folder.path(), &|_| {})?;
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
mod columns;
mod compat;
mod dataset;
mod error;
mod example;
pub mod export;
pub mod files;
mod generate;
mod hub_folder;
pub mod import;
mod in_memory;
mod input;
pub mod inspect;
mod lock;
mod manifest;
pub mod memory;
mod merge;
pub mod npy;
mod open_shards;
pub mod overlap;
mod parquet_rows;
mod readme;
mod rows;
mod select;
mod settings;
mod solutions;
mod source;
pub mod verify;
mod writer;

pub use columns::Columns;
#[allow(deprecated)]
pub use compat::{Manifest, Settings, fresh, generate};
pub use dataset::{Dataset, Shard};
pub use error::{Context, Error, Failure, InFile, Result};
pub use example::{Example, Flags, Source};
pub use generate::{Outcome, fresh_boards, make_dataset};
pub use in_memory::{Batches, dataset_in_memory};
pub use input::{Input, InputFile};
pub use manifest::{Contents, FORMAT, GENERATOR};
pub use merge::Parts;
pub use rows::{Permutation, Rows};
pub use settings::{Imported, Part, Request, Shares, Split, differences};
pub use solutions::{LAST_LEAKY_GENERATOR, LEAK, Origin, solution_hash};
pub use source::{BoardSource, LiveBoards};

/// Told how many boards are done so far.
pub type Progress<'a> = &'a (dyn Fn(u64) + Sync);
