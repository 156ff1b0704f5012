//! The paper's CNN, made to think again: one small block, applied again and again to what a person sees. There is a state
//! `h` for each cell, or where the answer is digits, for each digit of each cell. A loop is `layers` of these:
//!
//! ```text
//! u            = h + embed(the cell, its evidence)     its first half goes to the cell's other digits, its second to neighbours
//! shared       = own(u, a depthwise 3x3 convolution, the 3x3 maximum, the sums over the cell's other digits)
//! change, gate = update(relu(shared + line(along the row)) + relu(shared + line(along the column)))
//! h            = layer_norm(h + sigmoid(gate) * (change - h))
//! ```
//!
//! What comes along a line is a sum of `relu(send(u))` for each head, weighted by how well it sees each cell: see `sight`.
//! A loop's first layer also hears the parallel lines that are like its own: see `likeness`.

mod block;
mod likeness;
mod sight;

use super::block::{BlockLearner, Regimen, Runner, look_at};
use super::choices;
use crate::design::{Brief, Defaults, Design, UpdateRule};
use crate::kind::read;
use crate::learner::DeviceNet;
use crate::looping::ROUND;
use crate::looping::stay::Stay;
use crate::network::{bytes, check_layers, check_width_and_depth};
use crate::{Arrays, Network, NetworkKind, Parameter, Placement, Procedure};
use clap::Args;
use gridsmith_data::Result;
use gridsmith_eval::Looping;
use gridsmith_puzzles::{Answerer, Grid, Puzzle, Size};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::ops::RangeInclusive;
use std::sync::Arc;

const HEADS: usize = 4;
const KERNEL: usize = 3;
/// Each symbol below this has a channel, and so has each in a margin. Larger numbers share the last.
const SYMBOLS: usize = 24;
/// Those, whether the cell is open, and its symbol as a number.
const CHANNELS: usize = 2 * SYMBOLS + 2;
/// A batch has as many boards as have about so many states together, within this range.
const STATES_A_BATCH: usize = 4096;
const BATCH_SIZES: RangeInclusive<usize> = 6..=32;
const LEARNING_RATE: f64 = 0.007;
const MOST_EVIDENCE: f64 = 100.0;
/// The weights for evidence start at 0, so that a network that never had any ignores it. They must catch up.
const EVIDENCE_GAIN: f64 = 4.0;

pub(crate) const RECURRENT: NetworkKind = NetworkKind {
    name: "recurrent",
    about: "A small convolution block with learnt lines of sight, applied again and again, on boards of any size",
    takes_any_puzzle: false,
    read: read::<Recurrent>,
    flags: Flags::augment_args,
    design,
};

#[derive(Args)]
#[command(mut_arg("stay", |stay| stay.default_value("4").help("recurrent: the most steps that an unsolved board stays in the batch")))]
struct Flags {
    #[arg(long, value_parser = ["choices"])]
    encoding: Option<String>,
    /// recurrent: the state of a cell, or of a cell's digit
    #[arg(long, value_name = "N", default_value_t = 32)]
    width: usize,
    /// recurrent: the blocks in one loop, each with weights of its own
    #[arg(long, value_name = "N", default_value_t = 2)]
    layers: usize,
    /// recurrent: the loops in a training step
    #[arg(long, value_name = "N", default_value_t = 4)]
    depth: usize,
    /// recurrent: leave out the lines of sight, and with them the borders, the signs and which symbols are alike
    #[arg(long)]
    local: bool,
    /// recurrent: the most evidence of its label that a training board gathers in a step
    #[arg(long, value_name = "LOGIT", default_value_t = 3.0)]
    evidence: f64,
    #[command(flatten)]
    stay: Stay,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Recurrent {
    width: usize,
    layers: usize,
    depth: usize,
    local: bool,
    answers: Answers,
}

/// What a cell's answer is.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Answers {
    Marks,
    /// Digits that a disguise may swap.
    Names,
    /// Digits whose order matters.
    Numbers,
}

impl Answers {
    fn of(puzzle: &dyn Puzzle) -> Answers {
        match puzzle.facts().mark {
            Some(_) => Answers::Marks,
            None if puzzle.renumbers() => Answers::Names,
            None => Answers::Numbers,
        }
    }
}

fn design(brief: &Brief) -> Result<Design> {
    let Flags { width, layers, depth, local, evidence, stay, .. } = brief.own_flags()?;
    if !(0.0..=MOST_EVIDENCE).contains(&evidence) {
        return Err(format!("--evidence must lie between 0 and {MOST_EVIDENCE}").into());
    }
    let recurrent = Recurrent { width, layers, depth, local, answers: Answers::of(brief.puzzle) };
    let states = brief.sizes.iter().map(|&size| recurrent.states(brief.puzzle, size)).sum::<usize>();
    let boards = STATES_A_BATCH * brief.sizes.len() / states.max(1);
    let batch_size = boards.clamp(*BATCH_SIZES.start(), *BATCH_SIZES.end());
    let defaults = Defaults::two_minutes(batch_size, LEARNING_RATE, UpdateRule::Muon);
    let learner = Box::new(BlockLearner { block: recurrent, regimen: Regimen { stay, evidence: Some(evidence) } });
    Ok(Design { network: Arc::new(recurrent), learner, defaults })
}

impl Recurrent {
    fn states_a_cell(self, puzzle: &dyn Puzzle, size: Size) -> usize {
        if self.answers == Answers::Marks { 1 } else { choices::Choices::of(puzzle, size).classes }
    }

    fn states(self, puzzle: &dyn Puzzle, size: Size) -> usize {
        size.cells() * self.states_a_cell(puzzle, size)
    }

    /// Once a loop is enough.
    fn compares_lines(self, layer: usize) -> bool {
        layer == 0
    }

    fn layer_parameters(self, layer: usize) -> Vec<Parameter> {
        let (half, hidden, name) = (self.width / 2, 2 * self.width, |part: &str| format!("layers.{layer}.{part}"));
        let sums_over_digits = match self.answers {
            Answers::Marks => 0,
            Answers::Names => 1,
            Answers::Numbers => 2,
        };
        // The state, the convolution and the maximum of half of it, and those.
        let heard = self.width + (2 + sums_over_digits) * half;
        let mut parameters = Parameter::layer(&name("own"), &[hidden, heard]).to_vec();
        parameters.push(Parameter::weight(&name("near"), &[half, 1, KERNEL, KERNEL]));
        if !self.local {
            parameters.extend(Parameter::layer(&name("send"), &[half, self.width]));
            parameters.push(Parameter::weight(&name("line"), &[hidden, half]).scaled(std::f32::consts::FRAC_1_SQRT_2));
            parameters
                .extend(self.compares_lines(layer).then(|| Parameter::table(&name("parallel"), &[half], 0.0, 1.0)));
        }
        parameters.extend(Parameter::layer(&name("update"), &[2 * self.width, hidden]));
        parameters
    }
}

impl Network for Recurrent {
    fn architecture(&self) -> Value {
        json!(self)
    }

    fn given(&self) -> &'static str {
        choices::GIVEN
    }

    fn check(&self, puzzle: &dyn Puzzle) -> Result<(), String> {
        if self.answers != Answers::of(puzzle) {
            return Err(format!("this network was not made for the answers of {}", puzzle.facts().title));
        }
        if !self.width.is_multiple_of(2 * HEADS) {
            return Err(format!("the --width of recurrent must be a multiple of {}", 2 * HEADS));
        }
        check_layers(self.layers)?;
        check_width_and_depth(self.width, self.depth)
    }

    fn parameters(&self) -> Vec<Parameter> {
        const EMBEDDING_REACH: f32 = 0.5;
        let mut parameters = vec![
            Parameter::table("embed.weight", &[self.width, CHANNELS], 0.0, EMBEDDING_REACH),
            Parameter::table("embed.bias", &[self.width], 0.0, EMBEDDING_REACH),
        ];
        parameters.extend((self.answers != Answers::Marks).then(|| Parameter::weight("embed_digit", &[self.width, 2])));
        parameters.extend(sight::parameters().into_iter().filter(|_| !self.local));
        parameters.extend((0..self.layers).flat_map(|layer| self.layer_parameters(layer)));
        parameters.push(Parameter::table("evidence", &[self.width], 0.0, 0.0));
        parameters.extend(Parameter::read_out("out", &[1, self.width]));
        parameters
    }

    fn bytes_a_board(&self, puzzle: &dyn Puzzle, size: Size, _: Placement) -> u64 {
        const STATES_A_LAYER: usize = 18;
        let of_sight = HEADS * size.cells() * (size.rows + size.cols);
        bytes((self.states(puzzle, size) * self.width * STATES_A_LAYER + of_sight) * self.depth * self.layers)
    }

    /// A larger number than any in training is still a number to it.
    fn learns_each_code(&self) -> bool {
        false
    }

    fn answerer(
        &self,
        puzzle: &'static dyn Puzzle,
        weights: &Arrays,
        procedure: Procedure,
        placement: Placement,
    ) -> Box<dyn Answerer> {
        Box::new(Runner::new(*self, DeviceNet::new(puzzle, weights, placement), procedure))
    }

    fn looping(&self) -> Looping {
        Looping::Open { round: ROUND }
    }

    fn replay(&self, puzzle: &'static dyn Puzzle, weights: &Arrays, board: &Grid, procedure: Procedure) -> Vec<Grid> {
        Runner::new(*self, DeviceNet::new(puzzle, weights, Placement::CPU), procedure).replay(board)
    }

    fn sights(&self, puzzle: &'static dyn Puzzle, weights: &Arrays, board: &Grid, cell: usize) -> Vec<Vec<f32>> {
        match &look_at(*self, &DeviceNet::new(puzzle, weights, Placement::CPU), &[board])[..] {
            [_, rows, cols] => sight::from_cell([rows, cols], board.size, cell),
            _ => Vec::new(),
        }
    }
}
