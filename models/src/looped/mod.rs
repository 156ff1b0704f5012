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

use crate::Model;
use gridsmith_puzzles::{Graph, Rng};
use rand::Rng as _;
pub use solve::Solver;
use std::sync::Mutex;
use tch::{Device, Tensor};

/// Keeps `rms_norm` finite at a state of zero.
const EPSILON: f32 = 1e-6;
/// A belief this far from 0 counts as settled: a probability of 95%.
const SURE: f32 = 3.0;

/// A board as the network works on it.
#[derive(Clone, Debug)]
pub struct Thought {
    pub graph: Graph,
    /// The kinds that the network is shown: the graph's, but that a guessed variable is shown as a given.
    pub kinds: Vec<u8>,
    /// `[variables, width]`
    pub state: Vec<f32>,
    pub beliefs: Vec<f32>,
}

impl Thought {
    pub fn new(graph: Graph, width: usize) -> Thought {
        let variables = graph.variables.len();
        Thought {
            kinds: graph.variables.clone(),
            state: vec![0.0; variables * width],
            beliefs: vec![0.0; variables],
            graph,
        }
    }

    /// The variables that the network has to decide.
    pub fn open(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.kinds.len()).filter(|&variable| self.kinds[variable] != Graph::GIVEN)
    }

    /// The open variables that it has not made up its mind about.
    pub fn unsure(&self) -> impl Iterator<Item = usize> + Clone {
        self.open().filter(|&variable| self.beliefs[variable].abs() < SURE)
    }

    /// Draws a variable to try as "yes" from the network's own beliefs: one that it is unsure of, and leans to.
    pub fn draw_guess(&self, rng: &mut Rng) -> Option<usize> {
        let weight = |variable: usize| {
            let yes = f64::from(sigmoid(self.beliefs[variable])).clamp(1e-9, 1.0 - 1e-9);
            yes * yes * (1.0 - yes)
        };
        let mut left = rng.random::<f64>() * self.open().map(weight).sum::<f64>();
        self.open().find(|&variable| {
            left -= weight(variable);
            left < 0.0
        })
    }

    /// The summed cross-entropy of the open variables' beliefs.
    pub fn loss(&self, truth: &[bool]) -> f64 {
        self.open().map(|variable| f64::from(cross_entropy(self.beliefs[variable], truth[variable]))).sum()
    }
}

fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

fn cross_entropy(logit: f32, truth: bool) -> f32 {
    let against = if truth { -logit } else { logit };
    against.max(0.0) + (-against.abs()).exp().ln_1p()
}

/// A board in training, and the right value of each variable. Without that, it is run but adds no loss.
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

    fn width(&self) -> usize {
        match self {
            Engine::Fused(network) => network.width,
            Engine::Tensors(model) => model.lock().expect("no thread panics").architecture.width,
        }
    }

    /// Runs each board for `loops` more loops.
    pub fn advance(&self, thoughts: &mut [&mut Thought], loops: usize) {
        match self {
            Engine::Fused(network) => thoughts.iter_mut().for_each(|thought| network.advance(thought, loops)),
            Engine::Tensors(model) => tensors::advance(&model.lock().expect("no thread panics"), thoughts, loops),
        }
    }

    /// The same, and returns the loss after the last loop, and the gradient of the loss over all the loops.
    /// Both are means over the open variables.
    pub fn learn(&self, lessons: &mut [Lesson], loops: usize) -> (f64, Vec<Tensor>) {
        let graded = lessons.iter().filter(|lesson| lesson.1.is_some());
        let count = graded.map(|lesson| lesson.0.open().count()).sum::<usize>().max(1);
        let weight = 1.0 / (count * loops) as f32;
        let gradients = match self {
            Engine::Fused(network) => network.learn(lessons, loops, weight),
            Engine::Tensors(model) => tensors::learn(&model.lock().expect("no thread panics"), lessons, loops, weight),
        };
        let losses = lessons.iter().filter_map(|(thought, truth)| Some(thought.loss((*truth)?)));
        (losses.sum::<f64>() / count as f64, gradients)
    }
}
