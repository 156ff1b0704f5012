//! Resumable training of gridsmith's networks.
//!
//! ```
//! use gridsmith_data::{Dataset, Settings, generate};
//! use gridsmith_models::{Device, Kind};
//! use gridsmith_train::{Ending, Options, train};
//! use std::sync::atomic::AtomicBool;
//!
//! let folder = tempfile::tempdir()?;
//! let (data, run) = (folder.path().join("data"), folder.path().join("run"));
//! generate(gridsmith_puzzles::by_name("lightup")?, Settings::new(100), None, &data, &|_| {})?;
//!
//! let options = Options { steps: Some(5), ..Options::new(Kind::Looped) };
//! let ending = train(&Dataset::open(&data)?, &options, &run, Device::Cpu, &AtomicBool::new(false), &|_| {})?;
//! assert_eq!(ending, Ending::Finished);
//! assert!(run.join("model.safetensors").exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod checkpoint;
mod feed;
mod folder;
mod learner;
mod log;
mod optimiser;
mod options;
mod trainer;
mod validate;

pub use folder::{Saved, load};
pub use gridsmith_data::{Error, Result};
pub use optimiser::{Method, Optimiser};
pub use options::{Budget, Options};
pub use trainer::{Ending, Event, train};
