//! The Light Up paper's networks. Each takes one board size. In the paper's encoding it predicts the whole grid, the
//! given cells included. In `choices` only its first and last layers differ.

mod tensors;

use super::choices::{self, Choices, Chooser};
use super::one_pass;
use crate::design::{Brief, Defaults, Design, UpdateRule};
use crate::kind::read;
use crate::network::{bytes, check_width_and_depth};
use crate::{Arrays, Network, NetworkKind, Parameter, Placement, Procedure};
use clap::{Args, ValueEnum};
use gridsmith_data::Result;
use gridsmith_puzzles::{Answerer, Puzzle, Size};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::sync::Arc;

const KERNEL: usize = 5;
/// After each convolution. The last serves any further ones.
const CHANNELS: [usize; 4] = [8, 16, 32, 64];

/// Those that a convolution makes, by its place.
fn channels(convolution: usize) -> usize {
    CHANNELS[convolution.min(CHANNELS.len() - 1)]
}

pub(crate) const FNN: NetworkKind = NetworkKind {
    name: "fnn",
    about: "The paper's feed-forward network",
    takes_any_puzzle: false,
    read: read::<Paper>,
    flags: Flags::augment_args,
    design: |brief| design(Variant::Fnn, brief),
};
pub(crate) const CNN: NetworkKind = NetworkKind {
    name: "cnn",
    about: "The paper's convolutional network, which predicts each code as a number",
    design: |brief| design(Variant::Cnn, brief),
    ..FNN
};
pub(crate) const CNN_DROPOUT: NetworkKind = NetworkKind {
    name: "cnn-dropout",
    about: "cnn with dropout",
    design: |brief| design(Variant::CnnDropout, brief),
    ..FNN
};
pub(crate) const CNN_SOFTMAX: NetworkKind = NetworkKind {
    name: "cnn-softmax",
    about: "cnn-dropout with a class for each code",
    design: |brief| design(Variant::CnnSoftmax, brief),
    ..FNN
};

#[derive(Args)]
struct Flags {
    /// The paper's four networks [default: paper]
    #[arg(long, value_enum)]
    encoding: Option<Encoding>,
    /// fnn: the hidden units [default: 1024]. The CNNs: the dense units [default: 256]
    #[arg(long, value_name = "N")]
    width: Option<usize>,
    /// fnn: the hidden layers [default: 2]. The CNNs: the convolutions [default: 4]
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
}

/// How it takes a board, and gives its answer.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
enum Encoding {
    /// Each code is a number, and the whole grid is predicted
    #[default]
    Paper,
    /// The board is one-hot, and only its open cells are decided
    Choices,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
enum Variant {
    Fnn,
    Cnn,
    CnnDropout,
    CnnSoftmax,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Paper {
    kind: Variant,
    width: usize,
    depth: usize,
    size: Size,
    classes: usize,
    /// `fnn` takes a code `c` as `c / scale - 0.5`, and the CNNs as `(c - centre) / scale`.
    scale: usize,
    #[serde(default)]
    centre: usize,
    #[serde(default)]
    encoding: Encoding,
    /// Only in the encoding `choices`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    codes: Option<usize>,
}

/// What `cnn-dropout` divides its centred codes by. Left as they are, dropout keeps it at a constant prediction.
const CENTRED_SCALE: usize = 2;

/// The code that centres a board: that of an empty cell if that is the highest, and else the middle one.
fn centre(puzzle: &dyn Puzzle, size: Size) -> usize {
    let top = choices::top_code(puzzle, size);
    if puzzle.is_open(top as u8) && !puzzle.is_open(0) { top } else { top / 2 }
}

fn design(kind: Variant, brief: &Brief) -> Result<Design> {
    let (puzzle, flags) = (brief.puzzle, brief.own_flags::<Flags>()?);
    let &[size] = brief.sizes else {
        let count = brief.sizes.len();
        let remedy = "use recurrent, resnet, transformer or looped, or one --size";
        return Err(format!("{kind} takes one board size, and this dataset has {count}: {remedy}").into());
    };
    let (width, depth) = if kind == Variant::Fnn { (1024, 2) } else { (256, 4) };
    let (width, depth) = (flags.width.unwrap_or(width), flags.depth.unwrap_or(depth));
    // A code that packs several clues means nothing as a number.
    let encoding = flags.encoding.unwrap_or(puzzle.channels(size).map_or(Encoding::Paper, |_| Encoding::Choices));
    let classes = puzzle.label_codes(size);
    let mut paper = Paper { kind, width, depth, size, classes, scale: 1, centre: 0, encoding, codes: None };
    if encoding == Encoding::Choices {
        let Choices { codes, classes } = Choices::of(puzzle, size);
        (paper.codes, paper.classes) = (Some(codes), classes);
        let defaults = match kind {
            Variant::Fnn => Defaults::two_minutes(256, 0.004, UpdateRule::Adamw),
            _ => Defaults::two_minutes(64, 0.006, UpdateRule::Muon),
        };
        return Ok(Design { network: Arc::new(paper), learner: Box::new(Chooser(paper)), defaults });
    }
    let earlier = brief.earlier::<Paper>().filter(|earlier| (earlier.kind, earlier.encoding) == (kind, encoding));
    (paper.centre, paper.scale) = match (earlier, kind) {
        (Some(earlier), _) => (earlier.centre, earlier.scale),
        (_, Variant::Fnn) if usize::from(puzzle.largest_board_code(size)) < classes => (0, classes - 1),
        (_, Variant::Fnn) => (0, choices::top_code(puzzle, size)),
        (_, Variant::CnnDropout) => (centre(puzzle, size), CENTRED_SCALE),
        _ => (0, 1),
    };
    // Those of the paper's repository.
    let optimiser = if kind == Variant::Fnn { UpdateRule::Sgd } else { UpdateRule::Adam };
    let defaults = Defaults { minutes: None, learning_rate: 0.001, decays: false, batch_size: 10, optimiser };
    Ok(Design { network: Arc::new(paper), learner: Box::new(paper), defaults })
}

impl Paper {
    fn is_dense(self) -> bool {
        self.kind == Variant::Fnn
    }

    /// Whether it gives a class for each cell, or else its code as a number.
    fn has_classes(self) -> bool {
        matches!(self.kind, Variant::Fnn | Variant::CnnSoftmax) || self.encoding == Encoding::Choices
    }
}

impl Network for Paper {
    fn architecture(&self) -> Value {
        json!(self)
    }

    fn given(&self) -> &'static str {
        if self.encoding == Encoding::Choices { choices::GIVEN } else { "grid" }
    }

    fn check(&self, puzzle: &dyn Puzzle) -> Result<(), String> {
        let Paper { size, classes, scale, codes, .. } = *self;
        check_width_and_depth(self.width, self.depth)?;
        puzzle.check_size(size)?;
        if self.encoding == Encoding::Choices {
            return Choices { codes: codes.unwrap_or(0), classes }.expect(Choices::of(puzzle, size));
        }
        if classes != puzzle.label_codes(size) || scale == 0 || codes.is_some() {
            let title = puzzle.facts().title;
            return Err(format!("no {title} network has {size} boards, {classes} classes and a scale of {scale}"));
        }
        Ok(())
    }

    fn check_size(&self, puzzle: &dyn Puzzle, size: Size) -> Result<(), String> {
        let [own, other] = [self.size, size].map(|size| puzzle.area(size));
        if size == self.size { Ok(()) } else { Err(format!("this {} takes only {own} boards, not {other}", self.kind)) }
    }

    fn parameters(&self) -> Vec<Parameter> {
        let Paper { width, depth, classes, centre, scale, .. } = *self;
        let (cells, inputs) = (self.size.cells(), self.codes.unwrap_or(1));
        let chooses = self.encoding == Encoding::Choices;
        let channels = |layers: usize| layers.checked_sub(1).map_or(inputs, channels);
        let mut layers = Vec::new();
        for at in 0..depth {
            let units_before = if at == 0 { inputs * cells } else { width };
            layers.push(match self.is_dense() {
                true => Parameter::layer(&format!("hidden.{at}"), &[width, units_before]),
                false => Parameter::layer(&format!("convs.{at}"), &[channels(at + 1), channels(at), KERNEL, KERNEL]),
            });
        }
        if !self.is_dense() {
            layers.push(Parameter::layer("dense", &[width, channels(depth) * cells]));
        }
        let is_centred = !self.is_dense() && scale > 1;
        if is_centred || (chooses && !self.is_dense()) {
            layers.iter_mut().for_each(|[weight, _]| *weight = weight.clone().scaled(Parameter::RELU_GAIN));
        }
        let outputs = if self.has_classes() { cells * classes } else { cells };
        let [weight, mut bias] = Parameter::layer("out", &[outputs, width]);
        if is_centred {
            // Near the mean label, or the hidden layers would spend themselves on making that.
            bias.centre = if centre < classes { centre as f32 } else { (classes - 1) as f32 / 2.0 };
        }
        layers.push([weight, bias]);
        let mut parameters = layers.concat();
        if chooses {
            // Orthogonalising a dense layer of this size would cost more than the rest of the step.
            parameters.iter_mut().for_each(|parameter| parameter.suits_muon = parameter.shape.len() == 4);
        }
        parameters
    }

    fn bytes_a_board(&self, _: &dyn Puzzle, size: Size, _: Placement) -> u64 {
        /// A layer's outputs, their gradients and their dropout.
        const COPIES: usize = 3;
        let hidden = match self.is_dense() {
            true => self.width * self.depth,
            false => self.width + size.cells() * (0..self.depth).map(channels).sum::<usize>(),
        };
        bytes(COPIES * (hidden + size.cells() * (self.classes + self.codes.unwrap_or(0))))
    }

    fn learns_each_code(&self) -> bool {
        self.encoding == Encoding::Choices
    }

    fn answerer(
        &self,
        puzzle: &'static dyn Puzzle,
        weights: &Arrays,
        _: Procedure,
        placement: Placement,
    ) -> Box<dyn Answerer> {
        match self.encoding {
            Encoding::Paper => one_pass::answerer(*self, puzzle, weights, placement),
            Encoding::Choices => one_pass::answerer(Chooser(*self), puzzle, weights, placement),
        }
    }
}
