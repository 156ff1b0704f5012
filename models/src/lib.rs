//! Networks that answer logic puzzles: the paper's four, `resnet`, `transformer`, `looped` and the generalist.
//!
//! Without the feature `torch`, looped models still load and answer.
//!
//! ```
//! use gridsmith_models::{Mode, Placement, Procedure};
//! use gridsmith_puzzles::{by_name, text::Reader};
//!
//! let puzzle = by_name("hitori")?;
//! let board = Reader::new(puzzle, "221/212/232".as_bytes(), Default::default()).next().unwrap().board?;
//!
//! let net = gridsmith_models::load("builtin:hitori", false)?.net;
//! let answerer = net.answerer(Procedure { mode: Mode::Checked, loops: 256, seed: 0 }, Placement::CPU)?;
//! let answer = answerer.answer(&[board.clone()]).remove(0);
//! assert!(puzzle.is_solution(&board, &answer.grid.unwrap()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arrays;
mod blueprint;
pub mod builtin;
mod choices;
#[cfg(feature = "torch")]
mod compat;
#[cfg(feature = "torch")]
pub mod device;
mod error;
mod generalist;
#[cfg(feature = "torch")]
pub mod learner;
pub mod looped;
mod net;
mod network;
#[cfg(feature = "torch")]
mod one_pass;
mod paper;
mod placement;
mod resnet;
#[cfg(feature = "torch")]
pub mod spread;
mod stored;
#[cfg(feature = "torch")]
pub mod transfer;
mod transformer;
#[cfg(feature = "torch")]
mod weights;

pub use arrays::Arrays;
pub use blueprint::{Blueprint, Encoding, Kinds, Parameter, Search};
#[cfg(feature = "torch")]
#[allow(deprecated)]
pub use compat::{Architecture, Error, Kind, Model, Result};
pub use error::NetError;
pub use net::{DEFAULT_LOOPS, Mode, Net, Procedure};
pub use network::{Defaults, Network, NetworkFlags, Preferred, Regimen};
pub use placement::Placement;
pub use stored::{Stored, load};
#[cfg(feature = "torch")]
pub use tch::Device;
#[cfg(feature = "torch")]
pub use weights::Weights;

/// Every network. A new one is a file or a folder beside these, and a line here.
pub static NETWORKS: &[&dyn Network] = &[
    &paper::FNN,
    &paper::CNN,
    &paper::CNN_DROPOUT,
    &paper::CNN_SOFTMAX,
    &looped::Looped,
    &resnet::Resnet,
    &transformer::Transformer,
    &generalist::Generalist,
];

pub fn by_name(name: &str) -> std::result::Result<&'static dyn Network, NetError> {
    NETWORKS.iter().copied().find(|network| network.name() == name).ok_or_else(|| {
        let names: Vec<&str> = NETWORKS.iter().map(|network| network.name()).collect();
        NetError::Request(format!("there is no network {name:?}; there are {}", names.join(", ")))
    })
}
