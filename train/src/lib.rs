//! Resumable training of gridsmith's networks.
//!
//! ```
//! use gridsmith_data::{Dataset, Request, make_dataset};
//! use gridsmith_models::Placement;
//! use gridsmith_train::{Ending, TrainOptions, train_run};
//! use std::sync::atomic::AtomicBool;
//!
//! let folder = tempfile::tempdir()?;
//! let (data, run) = (folder.path().join("data"), folder.path().join("run"));
//! make_dataset(gridsmith_puzzles::by_name("lightup")?, Request::new(100), None, &data, &|_| {})?;
//!
//! let mut options = TrainOptions::new(gridsmith_models::by_name("looped")?);
//! options.steps = Some(5);
//! let ending = train_run(&Dataset::open(&data)?, &options, &run, Placement::CPU, &AtomicBool::new(false), &|_| {})?;
//! assert_eq!(ending, Ending::Finished);
//! assert!(run.join("model.safetensors").exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod checkpoint;
mod compat;
mod folder;
mod log;
mod optimiser;
mod options;
mod sampler;
mod trainer;
mod trial;
mod validate;

#[allow(deprecated)]
pub use compat::{Method, Options, Saved, load, train};
pub use folder::has_outdated_start;
pub use gridsmith_data::{Error, Result};
pub use optimiser::{Optimiser, UpdateRule};
pub use options::{Budget, Schedule, TrainOptions};
pub use trainer::{Diverged, Ending, Event, train_on_several, train_run};
pub use trial::Trial;
