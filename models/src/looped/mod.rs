//! The looped network: one block of message passing between a board's variables and their groups, applied again and
//! again. Each variable has a state `h` of `width` numbers, zero at first, and one loop is:
//!
//! ```text
//! sent   = relu(send(h))
//! heard  = the sum, over the variable's groups, of relu(group_scale * (what the others in it sent) + group_shift)
//! hidden = relu(from_state(h) + from_groups(heard) + variable_kind)
//! h      = rms_norm(keep * h + update(hidden))
//! belief = read(h)                                      a logit: positive is "yes"
//! ```
//!
//! `tensors` defines it on tch, and runs it on a GPU. On a CPU, libtorch spends most of its time moving these small
//! arrays about, so `fused` does the same sums a board at a time in cache. The tests hold the two together.

mod fused;
mod matrix;
mod solve;
mod tensors;
mod thought;

use crate::Model;
pub use solve::{ROUND, Solver};
use std::sync::Mutex;
use tch::{Device, Tensor};
pub use thought::{PRUNE_AFTER, Thought};

/// Keeps `rms_norm` finite at a state of zero.
const EPSILON: f32 = 1e-6;
/// Only the last loops of a training step add to the loss. A loss on every loop rewards quick answers over right ones.
const GRADED_LOOPS: usize = 2;

/// A board in training, and the right value of each variable of its own graph. Without that, it is run but adds no loss.
pub type Lesson<'a> = (&'a mut Thought, Option<&'a [bool]>);

/// A model's weights, ready to run.
pub enum Engine {
    Fused(Box<fused::Network>),
    Tensors(Mutex<Model>),
}

impl Engine {
    /// The faster path for the model's device.
    pub fn new(model: &Model) -> Engine {
        if model.device == Device::Cpu {
            Engine::Fused(Box::new(fused::Network::new(model)))
        } else {
            Engine::tensors(model)
        }
    }

    /// The tch path, on any device.
    pub fn tensors(model: &Model) -> Engine {
        Engine::Tensors(Mutex::new(model.shared()))
    }

    /// Runs each board for `loops` more loops.
    pub fn advance(&self, thoughts: &mut [&mut Thought], loops: usize) {
        match self {
            Engine::Fused(network) => thoughts.iter_mut().for_each(|thought| network.advance(thought, loops)),
            Engine::Tensors(model) => tensors::advance(&model.lock().expect("no thread panics"), thoughts, loops),
        }
    }

    /// The same, and returns the loss after the last loop, and the gradient of the loss through all the loops.
    /// Both are means over the open variables.
    pub fn learn(&self, lessons: &mut [Lesson], loops: usize) -> (f64, Vec<Tensor>) {
        let graded = lessons.iter().filter(|lesson| lesson.1.is_some());
        let count = graded.map(|lesson| lesson.0.open().count()).sum::<usize>().max(1);
        let weight = 1.0 / (count * loops.min(GRADED_LOOPS)) as f32;
        let gradients = match self {
            Engine::Fused(network) => network.learn(lessons, loops, weight),
            Engine::Tensors(model) => tensors::learn(&model.lock().expect("no thread panics"), lessons, loops, weight),
        };
        let losses = lessons.iter().filter_map(|(thought, truth)| Some(thought.loss((*truth)?)));
        (losses.sum::<f64>() / count as f64, gradients)
    }
}
