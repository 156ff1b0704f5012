//! One transformer block over the cells, applied again and again:
//!
//! ```text
//! x = embed(one_hot) + row[r] + col[c]
//! h = h + x                                       in each loop, from h = 0
//! h = h + mix(attention(layer_norm(h)))           with a learnt bias for each head and offset between two cells
//! h = h + down(relu(up(layer_norm(h))))
//! logits = out(layer_norm(h))
//! ```

use super::choices::{self, Choices, Chooser};
use super::one_pass::{self, InTraining, Layers};
use crate::design::{Brief, Defaults, Design, UpdateRule};
use crate::kind::read;
use crate::learner::DeviceNet;
use crate::network::{bytes, check_width_and_depth};
use crate::weights::normalised;
use crate::{Arrays, Network, NetworkKind, Parameter, Placement, Procedure};
use clap::Args;
use gridsmith_data::Result;
use gridsmith_eval::Looping;
use gridsmith_puzzles::{Answerer, Puzzle, Size};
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
    /// transformer: the loops
    #[arg(long, value_name = "N", default_value_t = 6)]
    depth: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Transformer {
    width: usize,
    depth: usize,
    #[serde(flatten)]
    choices: Choices,
}

fn design(brief: &Brief) -> Result<Design> {
    let Flags { width, depth, .. } = brief.own_flags()?;
    let transformer = Transformer { width, depth, choices: Choices::of_any_size(brief.puzzle) };
    let defaults = Defaults::two_minutes(32, 0.012, UpdateRule::Muon);
    Ok(Design { network: Arc::new(transformer), learner: Box::new(Chooser(transformer)), defaults })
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
        Looping::Fixed(self.depth as u64)
    }

    fn answerer(
        &self,
        puzzle: &'static dyn Puzzle,
        weights: &Arrays,
        procedure: Procedure,
        placement: Placement,
    ) -> Box<dyn Answerer> {
        let depth = procedure.loops.map_or(self.depth, |loops| loops as usize);
        one_pass::answerer(Chooser(Transformer { depth, ..*self }), puzzle, weights, placement)
    }
}

impl Layers for Transformer {
    fn codes(&self) -> usize {
        self.choices.codes
    }

    fn logits(&self, net: &DeviceNet, one_hot: &Tensor, training: InTraining) -> Vec<Tensor> {
        /// A bias must grow far larger than any other weight, in as many steps.
        const BIAS_GAIN: f64 = 10.0;
        /// The last loops bear the loss.
        const READINGS: usize = 3;

        let (weights, depth) = (&net.weights, self.depth);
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
        let bias = bias.repeat([boards, 1, 1]);
        let scale = ((self.width / HEADS) as f64).powf(-0.5);

        let mut h = x.zeros_like();
        let mut readings = Vec::new();
        for done in 1..=depth {
            h = &h + &x;
            let qkv = weights.linear("qkv", &normalised(&h)).view([boards, cells, 3, heads, -1]);
            let qkv = qkv.permute([2, 0, 3, 1, 4]).flatten(1, 2).unbind(0);
            let attention = bias.baddbmm(&qkv[0], &qkv[1].transpose(1, 2), 1.0, scale).softmax(-1, None);
            let heard = attention.bmm(&qkv[2]).view([boards, heads, cells, -1]).transpose(1, 2).flatten(2, 3);
            h = &h + weights.linear("mix", &heard);
            h = &h + weights.linear("down", &weights.linear("up", &normalised(&h)).relu());
            if done == depth || (training.is_some() && done + READINGS > depth) {
                readings.push(weights.linear("out", &normalised(&h)));
            }
        }
        readings
    }
}
