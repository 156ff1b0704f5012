//! The two paths behind one face.

use super::State;
use super::fused::Fused;
#[cfg(feature = "torch")]
pub(super) use super::resident::Resident;
use crate::{Net, Placement};
#[cfg(feature = "torch")]
use {
    super::{GRADED_LAYERS, loops_for, tensors},
    crate::learner::DeviceNet,
    std::sync::Mutex,
    tch::Tensor,
};

/// What the mean loss on the boards' risks weighs, where that on their beliefs weighs 1.
#[cfg(feature = "torch")]
pub(super) const RISK_WEIGHT: f32 = 0.1;
/// Keeps the loss of a dead branch finite at a risk of zero.
#[cfg(feature = "torch")]
pub(super) const LEAST_RISK: f32 = 1e-4;

/// A board in training, and the right value of each variable of its own graph. Without that, its beliefs add no
/// loss, and its decisions, if it has any, are taken to hold a wrong one.
#[cfg(feature = "torch")]
pub type Target<'a> = (&'a mut State, Option<&'a [bool]>);

/// Without libtorch, no state is ever on a device.
#[cfg(not(feature = "torch"))]
#[derive(Default)]
pub(super) struct Resident {}

#[cfg(not(feature = "torch"))]
impl Resident {
    pub fn bring_back<'a>(&self, _: impl Iterator<Item = &'a mut State>) {}
}

/// A model's weights, ready to run.
pub(crate) enum Backend {
    Fused(Box<Fused>),
    #[cfg(feature = "torch")]
    Tensors(Box<Mutex<DeviceNet>>),
}

impl Backend {
    pub fn new(net: &Net, placement: Placement) -> Backend {
        match placement.needs_tensors {
            #[cfg(feature = "torch")]
            true => Backend::Tensors(Box::new(Mutex::new(DeviceNet::new(net, placement)))),
            _ => Backend::Fused(Box::new(Fused::new(net))),
        }
    }

    /// Runs each board for `loops` more loops, or for its turn if that is shorter.
    #[cfg_attr(not(feature = "torch"), allow(unused_variables))]
    pub(super) fn advance(&self, resident: &mut Resident, states: &mut [&mut State], loops: usize) {
        match self {
            Backend::Fused(fused) => states.iter_mut().for_each(|state| fused.advance(state, loops)),
            #[cfg(feature = "torch")]
            Backend::Tensors(net) => tensors::advance(&handle(net), resident, states, loops),
        }
    }

    /// The memory that the boards of one round may take, if it runs many at once.
    pub fn working_bytes(&self) -> Option<u64> {
        match self {
            Backend::Fused(_) => None,
            #[cfg(feature = "torch")]
            Backend::Tensors(net) => Some(handle(net).placement.working_bytes()),
        }
    }
}

#[cfg(feature = "torch")]
impl Backend {
    /// On the tensor path it shares the tensors, so that gradients reach them.
    pub fn in_training(net: &DeviceNet) -> Backend {
        match net.placement.needs_tensors {
            true => Backend::Tensors(Box::new(Mutex::new(net.shared()))),
            false => Backend::new(&net.to_host(), net.placement),
        }
    }

    /// Runs the boards too, and returns the loss after the last loop, and the gradient of the loss through all the
    /// loops. Both are means over the open variables.
    pub fn learn(&self, resident: &mut Resident, batch: &mut [Target], loops: usize) -> (f64, Vec<Tensor>) {
        let blueprint = match self {
            Backend::Fused(fused) => fused.blueprint.clone(),
            Backend::Tensors(net) => handle(net).blueprint,
        };
        with_mean_loss(&blueprint, batch, loops, |batch, weight| match self {
            Backend::Fused(fused) => fused.learn(batch, loops, weight),
            Backend::Tensors(net) => tensors::learn(&handle(net), resident, batch, loops, weight),
        })
    }
}

/// Tensors cannot be shared between threads, but each may have a handle of its own.
#[cfg(feature = "torch")]
fn handle(net: &Mutex<DeviceNet>) -> DeviceNet {
    net.lock().expect("no thread panics").shared()
}

/// `learn` gives the gradient of the summed loss times a weight.
#[cfg(feature = "torch")]
pub(crate) fn with_mean_loss(
    blueprint: &crate::Blueprint,
    batch: &mut [Target],
    loops: usize,
    learn: impl FnOnce(&mut [Target], f32) -> Vec<Tensor>,
) -> (f64, Vec<Tensor>) {
    let graded = batch.iter().filter(|(_, truth)| truth.is_some());
    let count = graded.map(|(state, _)| state.open().count()).sum::<usize>().max(1);
    let graded_loops = loops.min(loops_for(GRADED_LAYERS, blueprint));
    let gradients = learn(batch, 1.0 / (count * graded_loops) as f32);
    let losses = batch.iter().filter_map(|(state, truth)| Some(state.loss((*truth)?)));
    (losses.sum::<f64>() / count as f64, gradients)
}
