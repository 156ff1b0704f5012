//! The Light Up paper's networks. Each takes one board size. In the paper's encoding it predicts the whole grid, the
//! given cells included. In `choices` only its first and last layers differ.
//!
//! In their blueprint, `width` is the hidden units of `fnn` or the dense layer of the CNNs, and `depth` the hidden
//! layers or the convolutions. `fnn` takes a code `c` as `c / scale - 0.5`, and the CNNs as `(c - centre) / scale`.

#[cfg(feature = "torch")]
pub(crate) mod tensors;

#[cfg(feature = "torch")]
use crate::choices::tensors::Chooser;
use crate::error::Result;
use crate::network::bytes;
use crate::{Blueprint, Defaults, Net, Network, NetworkFlags, Parameter, Placement, Preferred, Procedure, Regimen};
use crate::{Encoding, choices};
use gridsmith_puzzles::{Answerer, Puzzle, Size};

const KERNEL: usize = 5;
/// After each convolution. The last serves any further ones.
const CHANNELS: [usize; 4] = [8, 16, 32, 64];

/// Those that a convolution makes, by its place.
fn channels(convolution: usize) -> usize {
    CHANNELS[convolution.min(CHANNELS.len() - 1)]
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Body {
    Dense,
    Convolutions,
    ConvolutionsWithDropout,
}

#[derive(Clone, Copy)]
pub(crate) struct Paper {
    name: &'static str,
    about: &'static str,
    body: Body,
    /// Whether it gives a class for each cell, or else its code as a number.
    has_classes: bool,
}

pub(crate) const FNN: Paper =
    Paper { name: "fnn", about: "The paper's feed-forward network", body: Body::Dense, has_classes: true };
pub(crate) const CNN: Paper = Paper {
    name: "cnn",
    about: "The paper's convolutional network, which predicts each code as a number",
    body: Body::Convolutions,
    has_classes: false,
};
pub(crate) const CNN_DROPOUT: Paper =
    Paper { name: "cnn-dropout", about: "cnn with dropout", body: Body::ConvolutionsWithDropout, ..CNN };
pub(crate) const CNN_SOFTMAX: Paper =
    Paper { name: "cnn-softmax", about: "cnn-dropout with a class for each code", has_classes: true, ..CNN_DROPOUT };

/// What `cnn-dropout` divides its centred codes by. Left as they are, dropout keeps it at a constant prediction.
const CENTRED_SCALE: usize = 2;

/// The code that centres a board: that of an empty cell if that is the highest, and else the middle one.
pub(crate) fn centre(puzzle: &dyn Puzzle, size: Size) -> usize {
    let top = choices::top_code(puzzle, size);
    if puzzle.is_open(top as u8) && !puzzle.is_open(0) { top } else { top / 2 }
}

impl Network for Paper {
    fn name(&self) -> &'static str {
        self.name
    }

    fn about(&self) -> &'static str {
        self.about
    }

    fn given(&self, blueprint: &Blueprint) -> &'static str {
        if blueprint.encoding == Encoding::Choices { choices::GIVEN } else { "grid" }
    }

    fn defaults(&self, flags: &NetworkFlags) -> Defaults {
        if flags.encoding == Some(Encoding::Choices) {
            return match self.body {
                Body::Dense => choices::defaults(256, 0.004, Preferred::Adamw),
                _ => choices::defaults(64, 0.006, Preferred::Muon),
            };
        }
        // Those of the paper's repository.
        Defaults {
            minutes: None,
            learning_rate: 0.001,
            decays: false,
            batch_size: 10,
            optimiser: if self.body == Body::Dense { Preferred::Sgd } else { Preferred::Adam },
        }
    }

    fn design(&self, puzzle: &dyn Puzzle, sizes: &[Size], flags: &NetworkFlags) -> Result<(Blueprint, Regimen)> {
        flags.refuse_those_of_looped()?;
        let &[size] = sizes else {
            let (name, count) = (self.name, sizes.len());
            return Err(format!(
                "{name} takes one board size, and this dataset has {count}: use resnet, transformer or looped, or one --size"
            )
            .into());
        };
        let (width, depth) = if self.body == Body::Dense { (1024, 2) } else { (256, 4) };
        let (width, depth) = (flags.width.unwrap_or(width), flags.depth.unwrap_or(depth));
        let mut blueprint = Blueprint::new(crate::by_name(self.name)?, width, depth, puzzle.label_codes(size));
        blueprint.size = Some(size);
        // A code that packs several clues means nothing as a number.
        if flags.encoding.map_or(puzzle.channels(size).is_some(), |encoding| encoding == Encoding::Choices) {
            blueprint.encoding = Encoding::Choices;
            (blueprint.codes, blueprint.classes) = choices::codes_and_classes(puzzle, size);
        } else if self.body == Body::Dense {
            blueprint.scale = choices::top_code(puzzle, size);
            if usize::from(puzzle.largest_board_code(size)) < blueprint.classes {
                blueprint.scale = blueprint.classes - 1;
            }
        } else if self.name == CNN_DROPOUT.name {
            (blueprint.centre, blueprint.scale) = (centre(puzzle, size), CENTRED_SCALE);
        }
        Ok((blueprint, Regimen::default()))
    }

    fn check(&self, puzzle: &dyn Puzzle, blueprint: &Blueprint) -> Result<()> {
        let &Blueprint { classes, scale, prune, .. } = blueprint;
        let size = blueprint.size.ok_or_else(|| format!("{} needs a board size", self.name))?;
        if prune {
            return Err("--prune applies only to looped".to_string().into());
        }
        if blueprint.encoding == Encoding::Choices {
            return choices::check(puzzle, blueprint);
        }
        if puzzle.check_size(size).is_err() || classes != puzzle.label_codes(size) || scale == 0 {
            return Err(format!(
                "no {} network has {size} boards, {classes} classes and a scale of {scale}",
                puzzle.facts().title
            )
            .into());
        }
        Ok(())
    }

    fn parameters(&self, blueprint: &Blueprint) -> Vec<Parameter> {
        let &Blueprint { width, depth, classes, codes, centre, scale, .. } = blueprint;
        let cells = blueprint.size.map_or(0, Size::cells);
        let chooses = blueprint.encoding == Encoding::Choices;
        let inputs = if chooses { codes } else { 1 };
        let channels = |layers: usize| layers.checked_sub(1).map_or(inputs, channels);
        let mut layers = Vec::new();
        for at in 0..depth {
            let units_before = if at == 0 { inputs * cells } else { width };
            layers.push(match self.body {
                Body::Dense => Parameter::layer(&format!("hidden.{at}"), &[width, units_before]),
                _ => Parameter::layer(&format!("convs.{at}"), &[channels(at + 1), channels(at), KERNEL, KERNEL]),
            });
        }
        if self.body != Body::Dense {
            layers.push(Parameter::layer("dense", &[width, channels(depth) * cells]));
        }
        let is_centred = self.body != Body::Dense && scale > 1;
        if is_centred || (chooses && self.body != Body::Dense) {
            layers.iter_mut().for_each(|[weight, _]| *weight = weight.clone().scaled(Parameter::RELU_GAIN));
        }
        let outputs = if self.has_classes || chooses { cells * classes } else { cells };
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

    fn bytes_a_board(&self, _: &dyn Puzzle, blueprint: &Blueprint, size: Size, _: Placement) -> u64 {
        /// A layer's outputs, their gradients and their dropout.
        const COPIES: usize = 3;
        let &Blueprint { width, depth, classes, codes, .. } = blueprint;
        let hidden = match self.body {
            Body::Dense => width * depth,
            _ => width + size.cells() * (0..depth).map(channels).sum::<usize>(),
        };
        bytes(COPIES * (hidden + size.cells() * (classes + codes)))
    }

    #[cfg(feature = "torch")]
    fn answerer(&self, net: &Net, _: Procedure, placement: Placement) -> Result<Box<dyn Answerer>> {
        match net.blueprint.encoding {
            Encoding::Paper => Ok(crate::one_pass::answerer(*self, net, placement)),
            Encoding::Choices => choices::answerer(*self, net, placement),
        }
    }

    #[cfg(not(feature = "torch"))]
    fn answerer(&self, _: &Net, _: Procedure, _: Placement) -> Result<Box<dyn Answerer>> {
        Err(crate::NetError::NeedsTorch(format!("the network {}", self.name)))
    }

    #[cfg(feature = "torch")]
    fn learner(&self, blueprint: &Blueprint, _: Regimen) -> Box<dyn crate::learner::Learner> {
        match blueprint.encoding {
            Encoding::Paper => Box::new(*self),
            Encoding::Choices => Box::new(Chooser(*self)),
        }
    }
}
