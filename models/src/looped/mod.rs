//! The looped network: one block of message passing between a board's variables and their groups, applied again and
//! again. Each variable has a state `h` of `width` numbers, zero at first. A loop is `layers` of these:
//!
//! ```text
//! sent   = relu(send(h))
//! heard  = the sum, over the variable's groups, of relu(group_scale * (what the others sent) + group_shift)
//! hidden = relu(from_state(h) + from_groups((1 + heat) * heard) + variable_kind + decision)
//! h      = rms_norm(keep * h + update(hidden))
//! ```
//!
//! Where groups have signs, `sent` and `heard` have a half for each sign. The generalist differs in three ways:
//! what the others sent is less `bound * unit`; `heard` saturates, to `heard / (1 + heard / 4)`; and in the first layer,
//! `hidden` also gets the news that spreads across [`connections`].
//!
//! Then `read(h)` is the variable's belief, a logit that is positive for "yes". The sum of `softplus(risk(h))` is the
//! board's risk: its decisions are all right with a chance of `exp(-risk)`.
//!
//! `tensors` defines it on tch, and runs it on a GPU. On a CPU, libtorch spends most of its time moving these small
//! arrays about, so `fused` does the same sums a board at a time in cache. The tests hold the two together.

#[cfg(feature = "torch")]
mod advance;
mod backend;
mod connections;
#[cfg(feature = "torch")]
mod design;
mod fused;
mod heat;
mod layers;
#[cfg(feature = "torch")]
mod learner;
mod looper;
#[cfg(feature = "torch")]
mod loss;
mod matrix;
mod network;
#[cfg(feature = "torch")]
mod padded;
#[cfg(feature = "torch")]
mod practice;
#[cfg(feature = "torch")]
mod resident;
mod retry;
#[cfg(feature = "torch")]
mod roster;
mod runner;
mod scatter;
mod shape;
#[cfg(feature = "torch")]
mod slot;
#[cfg(feature = "torch")]
mod spread;
mod state;
#[cfg(feature = "torch")]
mod tensors;
mod tree;

use crate::NetworkKind;
use crate::kind::read;
#[cfg(feature = "torch")]
use crate::looping::GRADED_LAYERS;
#[cfg(feature = "torch")]
pub use fused::products;
use runner::Runner;
use shape::{Kinds, Looped, Search};
use state::State;

pub(crate) const LOOPED: NetworkKind = NetworkKind {
    name: "looped",
    about: "A small block of message passing, applied again and again, on boards of any size",
    takes_any_puzzle: false,
    read: read::<Looped>,
    #[cfg(feature = "torch")]
    flags: <design::LoopedFlags as clap::Args>::augment_args,
    #[cfg(feature = "torch")]
    design: design::looped,
};

pub(crate) const GENERALIST: NetworkKind = NetworkKind {
    name: "generalist",
    about: "looped on a board's statement of its rules, for any puzzle. It trains on several datasets at once",
    takes_any_puzzle: true,
    read: read::<Looped>,
    #[cfg(feature = "torch")]
    flags: <design::GeneralistFlags as clap::Args>::augment_args,
    #[cfg(feature = "torch")]
    design: design::generalist,
};

/// Keeps `rms_norm` finite at a state of zero.
const EPSILON: f32 = 1e-6;
/// A network that saturates hears less than this, however many groups a variable has.
const MOST_HEARD: f32 = 4.0;
