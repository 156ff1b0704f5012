//! One transformer block over the cells, applied again and again:
//!
//! ```text
//! x = embed(one_hot) + row[r] + col[c]
//! h = h + x                                       in each loop, from h = 0
//! h = h + mix(attention(layer_norm(h)))           with a learnt bias for each head and offset between two cells
//! h = h + down(relu(up(layer_norm(h))))
//! h = layer_norm(h)
//! logits = out(layer_norm(h))
//! ```
//!
//! One that was stored before it carried its state has no norm at the end of a loop, and runs a fixed number of loops.

use super::block::{Block, BlockLearner, Regimen, Runner};
use super::choices::{self, Choices, Chooser};
use super::one_pass::{self, InTraining, Layers};
use crate::design::{Brief, Defaults, Design, UpdateRule};
use crate::kind::read;
use crate::learner::{DeviceNet, Learner};
use crate::looping::ROUND;
use crate::looping::stay::Stay;
use crate::network::{bytes, check_width_and_depth};
use crate::weights::normalised;
use crate::{Arrays, Network, NetworkKind, Parameter, Placement, Procedure};
use clap::Args;
use gridsmith_data::Result;
use gridsmith_eval::Looping;
use gridsmith_puzzles::{Answerer, Grid, Puzzle, Size};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::sync::Arc;
use tch::Tensor;

const HEADS: usize = 4;
/// Rows and columns beyond these share the last one's embedding.
const POSITIONS: usize = 25;
/// Offsets beyond this share its bias.
const REACH: usize = 8;
const OFFSETS: usize = 2 * REACH + 1;
/// Attention's memory grows with the square of this.
const MOST_CELLS: usize = 32 * 32;

pub(crate) const TRANSFORMER: NetworkKind = NetworkKind {
    name: "transformer",
    about: "One transformer block over the cells, applied again and again, on boards of up to 1024 cells",
    takes_any_puzzle: false,
    read: read::<Transformer>,
    flags: Flags::augment_args,
    design,
};

#[derive(Args)]
struct Flags {
    #[arg(long, value_parser = ["choices"])]
    encoding: Option<String>,
    /// transformer: a cell's state
    #[arg(long, value_name = "N", default_value_t = 32)]
    width: usize,
    /// transformer: the loops in a training step
    #[arg(long, value_name = "N", default_value_t = 6)]
    depth: usize,
    #[command(flatten)]
    stay: Stay,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Transformer {
    width: usize,
    depth: usize,
    /// Whether it carries its state from one training step to the next, and so can run any number of loops.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    carries: bool,
    #[serde(flatten)]
    choices: Choices,
}

fn design(brief: &Brief) -> Result<Design> {
    let Flags { width, depth, stay, .. } = brief.own_flags()?;
    let carries = brief.earlier::<Transformer>().is_none_or(|earlier| earlier.carries);
    let transformer = Transformer { width, depth, carries, choices: Choices::of_any_size(brief.puzzle) };
    let defaults = Defaults::two_minutes(32, 0.012, UpdateRule::Muon);
    let learner: Box<dyn Learner> = if carries {
        Box::new(BlockLearner { block: transformer, regimen: Regimen { stay, evidence: None } })
    } else {
        Box::new(Chooser(transformer))
    };
    Ok(Design { network: Arc::new(transformer), learner, defaults })
}

impl Network for Transformer {
    fn architecture(&self) -> Value {
        json!(self)
    }

    fn given(&self) -> &'static str {
        choices::GIVEN
    }

    fn check(&self, puzzle: &dyn Puzzle) -> Result<(), String> {
        if !self.width.is_multiple_of(HEADS) {
            return Err(format!("the --width of transformer must be a multiple of its {HEADS} heads"));
        }
        check_width_and_depth(self.width, self.depth)?;
        self.choices.expect(Choices::of_any_size(puzzle))
    }

    fn check_size(&self, puzzle: &dyn Puzzle, size: Size) -> Result<(), String> {
        if size.cells() > MOST_CELLS {
            let (area, cells) = (puzzle.area(size), size.cells());
            return Err(format!(
                "transformer takes boards of up to {MOST_CELLS} cells, and a {area} one has {cells} in all"
            ));
        }
        Ok(())
    }

    fn parameters(&self) -> Vec<Parameter> {
        let Transformer { width, choices: Choices { codes, classes }, .. } = *self;
        let mut parameters = vec![
            Parameter::table("embed.weight", &[width, codes], 0.0, 1.0),
            Parameter::table("row.weight", &[POSITIONS, width], 0.0, 0.0),
            Parameter::table("col.weight", &[POSITIONS, width], 0.0, 0.0),
            Parameter::table("offset_bias", &[HEADS, OFFSETS * OFFSETS], 0.0, 0.0),
        ];
        parameters.extend(Parameter::layer("qkv", &[3 * width, width]));
        parameters.extend(Parameter::layer("mix", &[width, width]));
        parameters.extend(Parameter::layer("up", &[2 * width, width]));
        parameters.extend(Parameter::layer("down", &[width, 2 * width]));
        parameters.extend(Parameter::read_out("out", &[classes, width]));
        parameters
    }

    fn bytes_a_board(&self, _: &dyn Puzzle, size: Size, _: Placement) -> u64 {
        const STATES_A_LOOP: usize = 12;
        let a_cell = STATES_A_LOOP * self.width + HEADS * size.cells();
        bytes(size.cells() * a_cell * (self.depth + 1))
    }

    fn learns_each_code(&self) -> bool {
        true
    }

    fn looping(&self) -> Looping {
        if self.carries { Looping::Open { round: ROUND } } else { Looping::Fixed(self.depth as u64) }
    }

    fn replay(&self, puzzle: &'static dyn Puzzle, weights: &Arrays, board: &Grid, procedure: Procedure) -> Vec<Grid> {
        let runner = || Runner::new(*self, DeviceNet::new(puzzle, weights, Placement::CPU), procedure);
        if self.carries { runner().replay(board) } else { Vec::new() }
    }

    fn answerer(
        &self,
        puzzle: &'static dyn Puzzle,
        weights: &Arrays,
        procedure: Procedure,
        placement: Placement,
    ) -> Box<dyn Answerer> {
        if self.carries {
            return Box::new(Runner::new(*self, DeviceNet::new(puzzle, weights, placement), procedure));
        }
        let depth = procedure.loops.map_or(self.depth, |loops| loops as usize);
        one_pass::answerer(Chooser(Transformer { depth, ..*self }), puzzle, weights, placement)
    }
}

impl Transformer {
    /// The cells with their positions, and the bias of attention as `[boards, heads, cells, cells]`.
    fn embed(self, net: &DeviceNet, one_hot: &Tensor) -> Vec<Tensor> {
        /// A bias must grow far larger than any other weight, in as many steps.
        const BIAS_GAIN: f64 = 10.0;

        let weights = &net.weights;
        let (boards, rows, cols, _) = one_hot.size4().expect("it has four dimensions");
        let (cells, heads, reach) = (rows * cols, HEADS as i64, REACH as i64);
        let cell = Tensor::arange(cells, (tch::Kind::Int64, net.placement.device));
        let (row, col) = (cell.floor_divide_scalar(cols), cell.remainder(cols));
        let position = |name, at: &Tensor| weights.named(name).index_select(0, &at.clamp_max(POSITIONS as i64 - 1));
        let x = one_hot.flatten(1, 2).linear(weights.named("embed.weight"), None::<Tensor>);
        let x = x + (position("row.weight", &row) + position("col.weight", &col));
        let offset = |at: &Tensor| (at.unsqueeze(0) - at.unsqueeze(1)).clamp(-reach, reach) + reach;
        let offsets = (offset(&row) * OFFSETS as i64 + offset(&col)).flatten(0, 1);
        let bias = (weights.named("offset_bias") * BIAS_GAIN).index_select(1, &offsets).view([heads, cells, cells]);
        vec![x, bias.repeat([boards, 1, 1, 1])]
    }
}

impl Block for Transformer {
    fn depth(self) -> usize {
        self.depth
    }

    fn check_codes(self, puzzle: &dyn Puzzle, board: &Grid) -> Result<(), String> {
        choices::check_codes(puzzle, board, self.choices.codes)
    }

    fn state_shape(self, _: &dyn Puzzle, size: Size) -> Vec<i64> {
        vec![size.cells() as i64, self.width as i64]
    }

    fn numbers(self, puzzle: &dyn Puzzle, board: &Grid) -> Vec<u8> {
        choices::codes(puzzle, board)
    }

    fn look(self, net: &DeviceNet, size: Size, codes: &Tensor) -> Vec<Tensor> {
        self.embed(net, &choices::one_hot(size, codes, self.choices.codes))
    }

    fn step(self, net: &DeviceNet, seen: &[Tensor], h: &Tensor) -> Tensor {
        let (weights, x, bias) = (&net.weights, &seen[0], seen[1].flatten(0, 1));
        let (boards, cells, _) = h.size3().expect("it has three dimensions");
        let (heads, scale) = (HEADS as i64, ((self.width / HEADS) as f64).powf(-0.5));
        let h = h + x;
        let qkv = weights.linear("qkv", &normalised(&h)).view([boards, cells, 3, heads, -1]);
        let qkv = qkv.permute([2, 0, 3, 1, 4]).flatten(1, 2).unbind(0);
        let attention = bias.baddbmm(&qkv[0], &qkv[1].transpose(1, 2), 1.0, scale).softmax(-1, None);
        let heard = attention.bmm(&qkv[2]).view([boards, heads, cells, -1]).transpose(1, 2).flatten(2, 3);
        let h = h + weights.linear("mix", &heard);
        let h = &h + weights.linear("down", &weights.linear("up", &normalised(&h)).relu());
        if self.carries { normalised(&h) } else { h }
    }

    fn logits(self, net: &DeviceNet, size: Size, h: &Tensor) -> Tensor {
        choices::for_size(net.puzzle, size, &net.weights.linear("out", &normalised(h)))
    }
}

impl Layers for Transformer {
    fn codes(&self) -> usize {
        self.choices.codes
    }

    fn logits(&self, net: &DeviceNet, one_hot: &Tensor, training: InTraining) -> Vec<Tensor> {
        /// The last loops bear the loss.
        const READINGS: usize = 3;

        let seen = self.embed(net, one_hot);
        let (mut h, mut readings) = (seen[0].zeros_like(), Vec::new());
        for loops_left in (0..self.depth).rev() {
            h = self.step(net, &seen, &h);
            if loops_left == 0 || (training.is_some() && loops_left < READINGS) {
                readings.push(net.weights.linear("out", &normalised(&h)));
            }
        }
        readings
    }
}
