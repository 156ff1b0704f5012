//! Networks that answer logic puzzles: those that see the `grid`, and the `looped` ones, which see the rules.
//!
//! Without the feature `torch`, looped models still load and answer.
//!
//! ```
//! use gridsmith_models::{Model, Placement, Procedure};
//! use gridsmith_puzzles::{by_name, text::read_boards};
//!
//! let puzzle = by_name("hitori")?;
//! let board = read_boards(puzzle, "221/212/232".as_bytes(), Default::default())?.next().unwrap().board?;
//!
//! let net = Model::load("builtin:hitori".as_ref(), Default::default())?.net;
//! let answer = net.answerer(Procedure::default(), Placement::CPU).answer(&[board.clone()]).remove(0);
//! assert!(puzzle.is_solution(&board, &answer.grid.unwrap()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arrays;
#[cfg(feature = "torch")]
pub mod batch;
mod builtin;
#[cfg(feature = "torch")]
pub mod design;
#[cfg(feature = "torch")]
pub mod device;
mod exam;
#[cfg(feature = "torch")]
mod flags;
#[cfg(feature = "torch")]
mod grid;
mod kind;
#[cfg(feature = "torch")]
pub mod learner;
pub mod looped;
mod looping;
mod net;
mod network;
mod parameter;
mod placement;
mod procedure;
#[cfg(feature = "torch")]
pub mod spread;
mod stored;
#[cfg(feature = "torch")]
mod together;
#[cfg(feature = "torch")]
pub mod transfer;
#[cfg(feature = "torch")]
mod weights;

pub use arrays::{Array, Arrays};
pub use exam::contender;
pub use kind::NetworkKind;
pub use net::Net;
pub use network::Network;
pub use parameter::Parameter;
pub use placement::Placement;
pub use procedure::{Mode, Procedure};
pub use stored::{Model, StoredModel};
#[cfg(feature = "torch")]
pub use tch::Device;
#[cfg(feature = "torch")]
pub use weights::Weights;

/// What a build without the feature `torch` says to whatever needs it.
pub const NO_LIBTORCH: &str = "this gridsmith was built without libtorch, as the wheel and --no-default-features are. \
    `make build` makes one that has it, and trains";

/// Every network. A new one is a file or a folder in `grid` or `looped`, and a line here.
#[cfg(feature = "torch")]
pub static NETWORKS: &[&NetworkKind] = &[
    &grid::paper::FNN,
    &grid::paper::CNN,
    &grid::paper::CNN_DROPOUT,
    &grid::paper::CNN_SOFTMAX,
    &looped::LOOPED,
    &grid::resnet::RESNET,
    &grid::transformer::TRANSFORMER,
    &looped::GENERALIST,
    &grid::recurrent::RECURRENT,
];
#[cfg(not(feature = "torch"))]
pub static NETWORKS: &[&NetworkKind] = &[&looped::LOOPED, &looped::GENERALIST];

pub fn by_name(name: &str) -> Result<&'static NetworkKind, String> {
    NETWORKS.iter().copied().find(|kind| kind.name == name).ok_or_else(|| {
        let names = NETWORKS.iter().map(|kind| kind.name).collect::<Vec<_>>().join(", ");
        match cfg!(feature = "torch") {
            true => format!("there is no network {name:?}; there are {names}"),
            false => format!("the network {name} needs libtorch, and {NO_LIBTORCH}"),
        }
    })
}
