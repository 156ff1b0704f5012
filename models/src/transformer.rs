//! One transformer block over the cells, applied again and again. In its blueprint, `width` is a cell's state, and
//! `depth` the loops:
//!
//! ```text
//! x = embed(one_hot) + row[r] + col[c]
//! h = h + x                                       in each loop, from h = 0
//! h = h + mix(attention(layer_norm(h)))           with a learnt bias for each head and offset between two cells
//! h = h + down(relu(up(layer_norm(h))))
//! logits = out(layer_norm(h))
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

const HEADS: usize = 4;
/// Rows and columns beyond these share the last one's embedding.
const POSITIONS: usize = 25;
/// Offsets beyond this share its bias.
const REACH: usize = 8;
const OFFSETS: usize = 2 * REACH + 1;
/// Attention's memory grows with the square of this.
const MOST_CELLS: usize = 32 * 32;

#[derive(Clone, Copy)]
pub(crate) struct Transformer;

impl Network for Transformer {
    fn name(&self) -> &'static str {
        "transformer"
    }

    fn about(&self) -> &'static str {
        "One transformer block over the cells, applied again and again, on boards of up to 1024 cells"
    }

    fn defaults(&self, _: &NetworkFlags) -> Defaults {
        choices::defaults(32, 0.012, Preferred::Muon)
    }

    fn design(&self, puzzle: &dyn Puzzle, _: &[Size], flags: &NetworkFlags) -> Result<(Blueprint, Regimen)> {
        Ok((choices::any_size(&Transformer, puzzle, flags, [32, 6])?, Regimen::default()))
    }

    fn check(&self, puzzle: &dyn Puzzle, blueprint: &Blueprint) -> Result<()> {
        if !blueprint.width.is_multiple_of(HEADS) {
            return Err(format!("the --width of transformer must be a multiple of its {HEADS} heads").into());
        }
        choices::check(puzzle, blueprint)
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

    fn parameters(&self, &Blueprint { width, codes, classes, .. }: &Blueprint) -> Vec<Parameter> {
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

    fn bytes_a_board(&self, _: &dyn Puzzle, blueprint: &Blueprint, size: Size, _: Placement) -> u64 {
        const STATES_A_LOOP: usize = 12;
        let a_cell = STATES_A_LOOP * blueprint.width + HEADS * size.cells();
        bytes(size.cells() * a_cell * (blueprint.depth + 1))
    }

    fn unrolls(&self) -> bool {
        true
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
impl Layers for Transformer {
    fn logits(self, net: &DeviceNet, one_hot: &Tensor, training: Training) -> Vec<Tensor> {
        use crate::weights::normalised;
        /// A bias must grow far larger than any other weight, in as many steps.
        const BIAS_GAIN: f64 = 10.0;
        /// The last loops bear the loss.
        const READINGS: usize = 3;

        let (weights, depth) = (&net.weights, net.blueprint.depth);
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
        let scale = ((net.blueprint.width / HEADS) as f64).powf(-0.5);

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
