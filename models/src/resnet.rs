//! Residual 3x3 convolutions on the one-hot grid, with no dense layer. In its blueprint, `width` is the channels, and
//! `depth` the blocks:
//!
//! ```text
//! x = embed(one_hot)
//! x = x + second(relu(first(layer_norm(x))))      in each block
//! logits = out(layer_norm(x))
//! ```

use crate::choices;
use crate::error::Result;
use crate::network::bytes;
use crate::{Blueprint, Defaults, Net, Network, NetworkFlags, Parameter, Placement, Preferred, Procedure, Regimen};
use gridsmith_puzzles::{Answerer, Puzzle, Size};
#[cfg(feature = "torch")]
use {
    crate::choices::tensors::{Chooser, Layers},
    crate::learner::DeviceNet,
    crate::one_pass::Training,
    tch::Tensor,
};

const KERNEL: usize = 3;
/// Each block starts out as a small change, so that a deep stack trains from the first step.
const FIRST_CHANGE: f32 = 0.3;

#[derive(Clone, Copy)]
pub(crate) struct Resnet;

impl Network for Resnet {
    fn name(&self) -> &'static str {
        "resnet"
    }

    fn about(&self) -> &'static str {
        "Residual 3x3 convolutions, on boards of any size"
    }

    fn defaults(&self, _: &NetworkFlags) -> Defaults {
        choices::defaults(64, 0.025, Preferred::Muon)
    }

    fn design(&self, puzzle: &dyn Puzzle, _: &[Size], flags: &NetworkFlags) -> Result<(Blueprint, Regimen)> {
        Ok((choices::any_size(&Resnet, puzzle, flags, [32, 7])?, Regimen::default()))
    }

    fn check(&self, puzzle: &dyn Puzzle, blueprint: &Blueprint) -> Result<()> {
        choices::check(puzzle, blueprint)
    }

    fn parameters(&self, &Blueprint { width, depth, codes, classes, .. }: &Blueprint) -> Vec<Parameter> {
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

    fn bytes_a_board(&self, _: &dyn Puzzle, blueprint: &Blueprint, size: Size, _: Placement) -> u64 {
        const STATES_A_BLOCK: usize = 5;
        bytes(size.cells() * blueprint.width * STATES_A_BLOCK * (blueprint.depth + 1))
    }

    fn answerer(&self, net: &Net, _: Procedure, placement: Placement) -> Result<Box<dyn Answerer>> {
        choices::answerer(*self, net, placement)
    }

    #[cfg(feature = "torch")]
    fn learner(&self, _: &Blueprint, _: Regimen) -> Box<dyn crate::learner::Learner> {
        Box::new(Chooser(*self))
    }
}

#[cfg(feature = "torch")]
impl Layers for Resnet {
    fn logits(self, net: &DeviceNet, one_hot: &Tensor, _: Training) -> Vec<Tensor> {
        // The channels stay last in memory, where both the convolutions and the norm want them.
        let mut x = one_hot.linear(net.weights.named("embed.weight"), None::<Tensor>);
        for block in 0..net.blueprint.depth {
            let input = crate::weights::normalised(&x).permute([0, 3, 1, 2]);
            let hidden = net.weights.convolution(&format!("blocks.{block}.first"), &input).relu_();
            x = &x + net.weights.convolution(&format!("blocks.{block}.second"), &hidden).permute([0, 2, 3, 1]);
        }
        vec![net.weights.linear("out", &crate::weights::normalised(&x).flatten(1, 2))]
    }
}
