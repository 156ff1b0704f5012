//! The Light Up paper's networks. Each takes one board size, and predicts the whole grid, the given cells included.
//!
//! In their blueprint, `width` is the hidden units of `fnn` or the dense layer of the CNNs, and `depth` the hidden
//! layers or the convolutions. `fnn` takes a code `c` as `c / scale - 0.5`, and the CNNs take it as it is.

#[cfg(feature = "torch")]
pub(crate) mod tensors;

use crate::error::Result;
use crate::{Blueprint, Defaults, Net, Network, NetworkFlags, Parameter, Placement, Preferred, Procedure, Regimen};
use gridsmith_puzzles::{Answerer, Puzzle, Size};

const KERNEL: usize = 5;
/// Of the input and after each convolution. The last serves any further ones.
const CHANNELS: [usize; 5] = [1, 8, 16, 32, 64];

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

impl Network for Paper {
    fn name(&self) -> &'static str {
        self.name
    }

    fn about(&self) -> &'static str {
        self.about
    }

    /// Those of the paper's repository.
    fn defaults(&self) -> Defaults {
        Defaults {
            minutes: None,
            learning_rate: 0.001,
            decays: false,
            batch_size: 10,
            optimiser: if self.body == Body::Dense { Preferred::Sgd } else { Preferred::Adam },
            steps_a_validation: None,
            shares_operations: true,
        }
    }

    fn design(&self, puzzle: &dyn Puzzle, sizes: &[Size], flags: &NetworkFlags) -> Result<(Blueprint, Regimen)> {
        if flags.stay.is_some() || flags.guesses.is_some() {
            return Err("--stay and --guesses apply only to looped".to_string().into());
        }
        let &[size] = sizes else {
            let (name, count) = (self.name, sizes.len());
            return Err(format!(
                "{name} takes one board size, and this dataset has {count}: use looped, or one --size"
            )
            .into());
        };
        let classes = puzzle.label_codes(size);
        let scale = match self.body {
            Body::Dense if usize::from(puzzle.largest_board_code(size)) < classes => classes - 1,
            // Where labels have fewer codes than boards do, a board's numbers run up to its side.
            Body::Dense => size.rows.max(size.cols),
            _ => 1,
        };
        let (width, depth) = if self.body == Body::Dense { (1024, 2) } else { (256, 4) };
        let blueprint = Blueprint {
            network: crate::by_name(self.name)?,
            width: flags.width.unwrap_or(width),
            depth: flags.depth.unwrap_or(depth),
            size: Some(size),
            classes,
            scale,
            prune: flags.prune,
            kinds: None,
        };
        Ok((blueprint, Regimen::default()))
    }

    fn check(&self, puzzle: &dyn Puzzle, blueprint: &Blueprint) -> Result<()> {
        let &Blueprint { classes, scale, prune, .. } = blueprint;
        let size = blueprint.size.ok_or_else(|| format!("{} needs a board size", self.name))?;
        if prune {
            return Err("--prune applies only to looped".to_string().into());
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
        let &Blueprint { width, depth, classes, .. } = blueprint;
        let cells = blueprint.size.map_or(0, Size::cells);
        let channels = |layers: usize| CHANNELS[layers.min(CHANNELS.len() - 1)];
        let mut layers = Vec::new();
        for at in 0..depth {
            layers.push(match self.body {
                Body::Dense => Parameter::layer(&format!("hidden.{at}"), &[width, if at == 0 { cells } else { width }]),
                _ => Parameter::layer(&format!("convs.{at}"), &[channels(at + 1), channels(at), KERNEL, KERNEL]),
            });
        }
        if self.body != Body::Dense {
            layers.push(Parameter::layer("dense", &[width, channels(depth) * cells]));
        }
        let outputs = if self.has_classes { cells * classes } else { cells };
        layers.push(Parameter::layer("out", &[outputs, width]));
        layers.concat()
    }

    #[cfg(feature = "torch")]
    fn answerer(&self, net: &Net, _: Procedure, placement: Placement) -> Result<Box<dyn Answerer>> {
        Ok(Box::new(tensors::OnePass::new(*self, net, placement)))
    }

    #[cfg(not(feature = "torch"))]
    fn answerer(&self, _: &Net, _: Procedure, _: Placement) -> Result<Box<dyn Answerer>> {
        Err(crate::NetError::NeedsTorch(format!("the network {}", self.name)))
    }

    #[cfg(feature = "torch")]
    fn learner(&self, _: Regimen) -> Box<dyn crate::learner::Learner> {
        Box::new(*self)
    }
}
