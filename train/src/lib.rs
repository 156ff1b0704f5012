//! Resumable training of gridsmith's networks.
//!
//! ```
//! use gridsmith_data::{Dataset, Request, make_dataset, parse_flags};
//! use gridsmith_models::Placement;
//!
//! let folder = tempfile::tempdir()?;
//! let (data, run) = (folder.path().join("data"), folder.path().join("run"));
//! let watcher = |note: String| eprintln!("{note}");
//! make_dataset(gridsmith_puzzles::by_name("lightup")?, Request::new(100), None, &data, &watcher)?;
//!
//! let options = parse_flags(vec!["--model=looped".into(), "--steps=5".into()])?;
//! gridsmith_train::train(&[Dataset::open(&data)?], &options, &run, Placement::CPU, &watcher)?;
//! assert!(run.join("model.safetensors").exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod checkpoint;
mod folder;
pub mod interrupt;
mod loader;
mod log;
mod optimiser;
mod options;
mod plan;
mod race;
mod resume;
mod sampler;
mod trainer;
mod trial;
mod validate;

pub use folder::has_outdated_start;
pub use optimiser::{Layout, Optimiser};
pub use options::TrainOptions;
pub use plan::Budget;
pub use resume::{Diverged, train};
pub use trial::Trial;
