//! The two paths behind one face.

use super::fused::Fused;
#[cfg(feature = "torch")]
pub(super) use super::resident::Resident;
use super::{Looped, State};
use crate::{Arrays, Placement};
use gridsmith_puzzles::Puzzle;
#[cfg(feature = "torch")]
use {super::advance::advance, crate::learner::DeviceNet, std::sync::Mutex};

/// Without libtorch, no state is ever on a device.
#[cfg(not(feature = "torch"))]
#[derive(Default)]
pub(crate) struct Resident {}

#[cfg(not(feature = "torch"))]
impl Resident {
    pub fn bring_back<'a>(&self, _: impl Iterator<Item = &'a mut State>) {}
}

/// A model's weights, ready to run.
pub(crate) enum Backend {
    Fused(Box<Fused>),
    #[cfg(feature = "torch")]
    Tensors(Looped, Box<Mutex<DeviceNet>>),
}

impl Backend {
    #[cfg_attr(not(feature = "torch"), allow(unused_variables))]
    pub fn new(shape: Looped, puzzle: &'static dyn Puzzle, weights: &Arrays, placement: Placement) -> Backend {
        match placement.needs_tensors {
            #[cfg(feature = "torch")]
            true => Backend::Tensors(shape, Box::new(Mutex::new(DeviceNet::new(puzzle, weights, placement)))),
            _ => Backend::Fused(Box::new(Fused::new(shape, weights))),
        }
    }

    /// Runs each board for `loops` more loops, or for its turn if that is shorter.
    #[cfg_attr(not(feature = "torch"), allow(unused_variables))]
    pub fn advance(&self, resident: &mut Resident, states: &mut [&mut State], loops: usize) {
        match self {
            Backend::Fused(fused) => states.iter_mut().for_each(|state| fused.advance(state, loops)),
            #[cfg(feature = "torch")]
            Backend::Tensors(shape, net) => advance(shape, &handle(net), resident, states, loops),
        }
    }

    /// The memory that the boards of one round may take, if it runs many at once.
    pub fn working_bytes(&self) -> Option<u64> {
        match self {
            Backend::Fused(_) => None,
            #[cfg(feature = "torch")]
            Backend::Tensors(_, net) => Some(handle(net).placement.working_bytes()),
        }
    }
}

#[cfg(feature = "torch")]
impl Backend {
    /// On the tensor path it shares the tensors.
    pub fn in_training(shape: Looped, net: &DeviceNet) -> Backend {
        match net.placement.needs_tensors {
            true => Backend::Tensors(shape, Box::new(Mutex::new(net.shared()))),
            false => Backend::Fused(Box::new(Fused::new(shape, &net.weights.to_host()))),
        }
    }
}

/// Tensors cannot be shared between threads, but each may have a handle of its own.
#[cfg(feature = "torch")]
fn handle(net: &Mutex<DeviceNet>) -> DeviceNet {
    net.lock().expect("no thread panics").shared()
}
