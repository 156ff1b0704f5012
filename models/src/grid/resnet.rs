//! Residual 3x3 convolutions on the one-hot grid, with no dense layer:
//!
//! ```text
//! x = embed(one_hot)
//! x = x + second(relu(first(layer_norm(x))))      in each block
//! logits = out(layer_norm(x))
//! ```

use super::choices::{self, Choices, Chooser};
use super::one_pass::{self, InTraining, Layers};
use crate::design::{Brief, Defaults, Design, UpdateRule};
use crate::kind::read;
use crate::learner::DeviceNet;
use crate::network::{bytes, check_width_and_depth};
use crate::{Arrays, Network, NetworkKind, Parameter, Placement, Procedure};
use clap::Args;
use gridsmith_data::Result;
use gridsmith_puzzles::{Answerer, Puzzle, Size};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::sync::Arc;
use tch::Tensor;

const KERNEL: usize = 3;
/// Each block starts out as a small change, so that a deep stack trains from the first step.
const FIRST_CHANGE: f32 = 0.3;

pub(crate) const RESNET: NetworkKind = NetworkKind {
    name: "resnet",
    about: "Residual 3x3 convolutions, on boards of any size",
    takes_any_puzzle: false,
    read: read::<Resnet>,
    flags: Flags::augment_args,
    design,
};

#[derive(Args)]
struct Flags {
    #[arg(long, value_parser = ["choices"])]
    encoding: Option<String>,
    /// resnet: the channels
    #[arg(long, value_name = "N", default_value_t = 32)]
    width: usize,
    /// resnet: the blocks
    #[arg(long, value_name = "N", default_value_t = 7)]
    depth: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Resnet {
    width: usize,
    depth: usize,
    #[serde(flatten)]
    choices: Choices,
}

fn design(brief: &Brief) -> Result<Design> {
    let Flags { width, depth, .. } = brief.own_flags()?;
    let resnet = Resnet { width, depth, choices: Choices::of_any_size(brief.puzzle) };
    let defaults = Defaults::two_minutes(64, 0.025, UpdateRule::Muon);
    Ok(Design { network: Arc::new(resnet), learner: Box::new(Chooser(resnet)), defaults })
}

impl Network for Resnet {
    fn architecture(&self) -> Value {
        json!(self)
    }

    fn given(&self) -> &'static str {
        choices::GIVEN
    }

    fn check(&self, puzzle: &dyn Puzzle) -> Result<(), String> {
        check_width_and_depth(self.width, self.depth)?;
        self.choices.expect(Choices::of_any_size(puzzle))
    }

    fn parameters(&self) -> Vec<Parameter> {
        let Resnet { width, depth, choices: Choices { codes, classes } } = *self;
        let mut parameters = vec![Parameter::table("embed.weight", &[width, codes], 0.0, 1.0)];
        for block in 0..depth {
            for (name, gain) in [("first", Parameter::RELU_GAIN), ("second", FIRST_CHANGE)] {
                let [weight, bias] =
                    Parameter::layer(&format!("blocks.{block}.{name}"), &[width, width, KERNEL, KERNEL]);
                parameters.extend([Parameter { suits_muon: true, ..weight.scaled(gain) }, bias]);
            }
        }
        parameters.extend(Parameter::read_out("out", &[classes, width]));
        parameters
    }

    fn bytes_a_board(&self, _: &dyn Puzzle, size: Size, _: Placement) -> u64 {
        const STATES_A_BLOCK: usize = 5;
        bytes(size.cells() * self.width * STATES_A_BLOCK * (self.depth + 1))
    }

    fn learns_each_code(&self) -> bool {
        true
    }

    fn answerer(
        &self,
        puzzle: &'static dyn Puzzle,
        weights: &Arrays,
        _: Procedure,
        placement: Placement,
    ) -> Box<dyn Answerer> {
        one_pass::answerer(Chooser(*self), puzzle, weights, placement)
    }
}

impl Layers for Resnet {
    fn codes(&self) -> usize {
        self.choices.codes
    }

    fn logits(&self, net: &DeviceNet, one_hot: &Tensor, _: InTraining) -> Vec<Tensor> {
        // The channels stay last in memory, where both the convolutions and the norm want them.
        let mut x = one_hot.linear(net.weights.named("embed.weight"), None::<Tensor>);
        for block in 0..self.depth {
            let input = crate::weights::normalised(&x).permute([0, 3, 1, 2]);
            let hidden = net.weights.convolution(&format!("blocks.{block}.first"), &input).relu_();
            x = &x + net.weights.convolution(&format!("blocks.{block}.second"), &hidden).permute([0, 2, 3, 1]);
        }
        vec![net.weights.linear("out", &crate::weights::normalised(&x).flatten(1, 2))]
    }
}
