//! A network's shape, and its parameters.

use crate::Network;
use crate::error::Result;
use gridsmith_puzzles::{Puzzle, Size};
use serde::{Deserialize, Serialize};

const MAX_PARAMETERS: usize = 1_000_000_000;
const MAX_DEPTH: usize = 64;
const MAX_WIDTH: usize = 1 << 20;
/// Muon needs a matrix with room to orthogonalise.
const MUON_MIN_SIDE: usize = 16;

/// All that is needed to rebuild a network: the `architecture` of `config.json`. Each network says what it takes the
/// fields to mean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Blueprint {
    #[serde(rename = "kind")]
    pub network: &'static dyn Network,
    pub width: usize,
    pub depth: usize,
    /// The one board size that it takes, unless it takes any.
    pub size: Option<Size>,
    /// The number of codes that it chooses from.
    pub classes: usize,
    /// What it divides a board's codes by.
    pub scale: usize,
    /// What it takes from them before that.
    #[serde(default, skip_serializing_if = "is_default")]
    pub centre: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub encoding: Encoding,
    /// In the encoding `choices`, the length of a cell's one-hot code.
    #[serde(default, skip_serializing_if = "is_default")]
    pub codes: usize,
    /// Whether it drops the variables that it has given up.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub prune: bool,
    /// The exchanges of messages in one loop, each with weights of its own.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub layers: usize,
    /// The numbers in a message, unless it is as wide as a state.
    #[serde(default, skip_serializing_if = "is_default")]
    pub messages: Option<usize>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub search: Search,
    /// Whether a variable sends and hears twice: in the groups that have it as it is, and in those that deny it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub signed: bool,
    /// Whether a group comes with a bound, which it hears as so many messages less.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub bounded: bool,
    /// Whether what a variable hears levels off, so that any number of groups gives it a sum of a size that it knows.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub saturates: bool,
    /// Whether mode `network` leaves out its schedule of heat. It is asked for at each use, and never stored.
    #[serde(skip)]
    pub(crate) without_heat: bool,
    /// If it reads a board's graph.
    #[serde(flatten)]
    pub kinds: Option<Kinds>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn one() -> usize {
    1
}

fn is_one(count: &usize) -> bool {
    *count == 1
}

/// What a looped network learns to do when it is stuck.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Search {
    /// It is shown a guess for a while, and now and then starts afresh
    // That of a model that does not state its own.
    #[default]
    Retry,
    /// It decides one variable after another, and judges which branches are dead
    Tree,
}

/// How a network that sees the grid takes a board, and gives its answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Encoding {
    /// Each code is a number, and the whole grid is predicted
    #[default]
    Paper,
    /// The board is one-hot, and only its open cells are decided
    Choices,
}

/// The kinds of variable and of group that a model has a row of weights for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Kinds {
    pub variable_kinds: usize,
    pub group_kinds: usize,
}

impl Blueprint {
    pub(crate) fn new(network: &'static dyn Network, width: usize, depth: usize, classes: usize) -> Blueprint {
        let encoding = Encoding::Paper;
        Blueprint {
            network,
            width,
            depth,
            size: None,
            classes,
            scale: 1,
            centre: 0,
            encoding,
            codes: 0,
            prune: false,
            layers: 1,
            messages: None,
            search: Search::Retry,
            signed: false,
            bounded: false,
            saturates: false,
            without_heat: false,
            kinds: None,
        }
    }

    /// Takes what stored weights were made for in their day, and no flag can ask for.
    pub fn inherit(&mut self, earlier: &Blueprint) {
        if (earlier.network, earlier.encoding) == (self.network, self.encoding) {
            (self.kinds, self.scale, self.centre) = (earlier.kinds, earlier.scale, earlier.centre);
        }
    }

    /// Refuses boards of a size that the network cannot take.
    pub fn check_size(&self, puzzle: &dyn Puzzle, size: Size) -> Result<(), String> {
        match self.size.filter(|&own| own != size) {
            Some(own) => Err(format!(
                "this {} takes only {} boards, not {}",
                self.network.name(),
                puzzle.area(own),
                puzzle.area(size)
            )),
            None => self.network.check_size(puzzle, size),
        }
    }

    pub fn check(&self, puzzle: &dyn Puzzle) -> Result<()> {
        if !(1..=MAX_DEPTH).contains(&self.depth) {
            return Err(format!("--depth must lie between 1 and {MAX_DEPTH}").into());
        }
        self.network.check(puzzle, self)?;
        if !(1..=MAX_WIDTH).contains(&self.width) {
            return Err(format!("--width must lie between 1 and {MAX_WIDTH}").into());
        }
        match self.parameter_count() {
            ..=MAX_PARAMETERS => Ok(()),
            count => Err(format!(
                "this {} would have {count} parameters, past the limit of a billion: lower --width or --depth",
                self.network.name()
            )
            .into()),
        }
    }

    pub fn parameters(&self) -> Vec<Parameter> {
        self.network.parameters(self)
    }

    pub fn parameter_count(&self) -> usize {
        self.parameters().iter().map(|parameter| parameter.shape.iter().product::<usize>()).sum()
    }
}

/// A tensor of weights. It starts out uniformly within `reach` of `centre`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parameter {
    pub name: String,
    pub shape: Vec<usize>,
    pub centre: f32,
    pub reach: f32,
    /// Muon suits the matrices between layers. Tables, biases and read-outs get AdamW beside it.
    pub suits_muon: bool,
}

impl Parameter {
    /// What turns PyTorch's start into Kaiming's, which keeps a signal's size through a ReLU: the root of 6.
    pub(crate) const RELU_GAIN: f32 = 2.449_489_7;

    pub(crate) fn scaled(self, gain: f32) -> Parameter {
        Parameter { reach: gain * self.reach, ..self }
    }

    /// A last layer.
    pub(crate) fn read_out(layer: &str, shape: &[usize]) -> [Parameter; 2] {
        Parameter::layer(layer, shape).map(|parameter| Parameter { suits_muon: false, ..parameter })
    }

    pub fn table(name: &str, shape: &[usize], centre: f32, reach: f32) -> Parameter {
        Parameter { name: name.into(), shape: shape.to_vec(), centre, reach, suits_muon: false }
    }

    /// The weights of a linear or a convolutional layer, as PyTorch starts them.
    pub fn weight(layer: &str, shape: &[usize]) -> Parameter {
        let inputs: usize = shape[1..].iter().product();
        let suits_muon = shape.len() == 2 && shape[0].min(shape[1]) >= MUON_MIN_SIDE;
        Parameter { suits_muon, ..Parameter::table(&format!("{layer}.weight"), shape, 0.0, (inputs as f32).powf(-0.5)) }
    }

    /// The same, and its bias.
    pub fn layer(layer: &str, shape: &[usize]) -> [Parameter; 2] {
        let weight = Parameter::weight(layer, shape);
        let bias = Parameter::table(&format!("{layer}.bias"), &shape[..1], 0.0, weight.reach);
        [weight, bias]
    }
}
