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

mod dataset;
mod error;
pub mod export;
pub mod files;
mod flags;
mod generate;
mod lock;
pub mod memory;
mod read;
mod request;
mod watcher;

pub use dataset::columns::Columns;
pub use dataset::example::{Example, Flags, Source, solution_hash};
pub use dataset::manifest::{Contents, FORMAT, GENERATOR};
pub use dataset::origin::{LAST_LEAKY_GENERATOR, LEAK, Origin};
pub use dataset::rows::{BoardSource, Permutation, Rows};
pub use dataset::{Dataset, Shard, inspect, verify};
pub use error::{Error, InFile, Result};
pub use flags::parse_flags;
pub use generate::in_memory::{Batches, dataset_in_memory};
pub use generate::live::LiveBoards;
pub use generate::merge::Parts;
pub use generate::{fresh_boards, make_dataset};
pub use read::input::{Input, InputFile};
pub use read::{import, overlap};
pub use request::{Imported, Part, Request, Shares, Split, differences};
pub use watcher::{Meter, Progress, QUIET_TIME, Watcher, unless_quick};
