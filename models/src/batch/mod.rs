//! The boards that a run has in hand, and a training step on them.

mod pool;

pub(crate) use pool::{Lesson, Outcome, PADDING, Pool, Row};

use crate::learner::{DeviceNet, Drawn};
use crate::{Network, Placement};
use gridsmith_puzzles::{Rng, Size};
use rand::Rng as _;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::sync::Mutex;
use tch::Tensor;

/// libtorch has one generator for the whole process, in which several runs may train.
static GENERATOR: Mutex<()> = Mutex::new(());

/// A device is left to itself for so many training steps.
const STEPS_A_WAIT: u64 = 16;

/// The most steps between two calls of [`Batch::settle`].
pub fn steps_a_wait(placement: Placement) -> u64 {
    if placement.needs_tensors { STEPS_A_WAIT } else { 1 }
}

/// Lets `draw` use libtorch's generator. Its state cannot be saved, so it starts afresh from `rng`.
pub(crate) fn seeded<T>(rng: &mut Rng, draw: impl FnOnce() -> T) -> T {
    let _ours_alone = GENERATOR.lock().expect("no thread panics");
    tch::manual_seed(rng.random::<u32>().into());
    draw()
}

#[derive(Clone, Copy)]
pub struct BatchShape {
    pub boards: usize,
    /// If all the training boards have one.
    pub size: Option<Size>,
}

impl BatchShape {
    /// That size, if a network that sees the grid is on a device, and takes the whole batch in one pass there.
    pub(crate) fn size_in_a_pool(self, network: &dyn Network, net: &DeviceNet) -> Option<Size> {
        let bytes = |size| network.bytes_a_board(net.puzzle, size, net.placement).saturating_mul(self.boards as u64);
        self.size.filter(|&size| net.placement.needs_tensors && bytes(size) <= Placement::device_bytes())
    }
}

/// What a checkpoint keeps of a board that stays in the batch, besides its numbers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SlotRecord {
    pub draw: u64,
    /// The network's own.
    #[serde(flatten)]
    pub fields: Map<String, Value>,
}

impl SlotRecord {
    /// `history` has a field `draw`.
    pub(crate) fn of(history: impl Serialize) -> SlotRecord {
        SlotRecord::deserialize(serde_json::json!(history)).expect("a history has a draw")
    }

    pub(crate) fn history<History: serde::de::DeserializeOwned>(&self) -> Result<History, String> {
        History::deserialize(serde_json::json!(self)).map_err(|error| error.to_string())
    }
}

/// The next so many of a checkpoint's numbers.
pub(crate) fn take_numbers<'a>(numbers: &mut &'a [f32], count: usize) -> Result<&'a [f32], String> {
    numbers.split_off(..count).ok_or_else(|| "it has too few numbers for the boards of its batch".into())
}

pub trait Batch {
    /// How many new boards the next step takes.
    fn wanted(&self) -> usize;
    /// Whether it also takes fewer, as at the end of the last epoch.
    fn may_be_short(&self) -> bool {
        false
    }
    /// Returns each parameter's gradient.
    fn step(&mut self, net: &DeviceNet, boards: Vec<Drawn>, rng: &mut Rng) -> Vec<Tensor>;
    /// Waits for the device. Returns whether every loss since the last time was finite.
    fn settle(&mut self) -> bool;
    /// The first draw that it has taken but, as far as the host knows, not yet trained on.
    fn first_unused(&self) -> Option<u64> {
        None
    }

    /// Once it has settled: the boards that stay, and their numbers end to end. They are the same on every device.
    fn save(&self) -> (Vec<SlotRecord>, Vec<f32>) {
        Default::default()
    }
    /// Takes those boards back, each drawn again, and their share of the numbers.
    fn restore(&mut self, _: &DeviceNet, _: Vec<(SlotRecord, Drawn)>, _numbers: &mut &[f32]) -> Result<(), String> {
        Ok(())
    }
}
