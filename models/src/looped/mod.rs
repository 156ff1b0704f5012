//! The looped network: one block of message passing between a board's variables and their groups, applied again and
//! again. Each variable has a state `h` of `width` numbers, zero at first, and one loop is:
//!
//! ```text
//! sent   = relu(send(h))
//! heard  = the sum, over the variable's groups, of relu(group_scale * (what the others in it sent) + group_shift)
//! hidden = relu(from_state(h) + from_groups(heard) + variable_kind)
//! h      = rms_norm(keep * h + update(hidden))
//! belief = read(h)                                      a logit: positive is "yes"
//! ```
//!
//! `tensors` defines it on tch, and runs it on a GPU. On a CPU, libtorch spends most of its time moving these small
//! arrays about, so `fused` does the same sums a board at a time in cache. The tests hold the two together.

pub(crate) mod backend;
pub(crate) mod fused;
mod layers;
#[cfg(feature = "torch")]
mod learner;
mod matrix;
#[cfg(feature = "torch")]
pub(crate) mod resident;
mod runner;
mod state;
#[cfg(feature = "torch")]
pub(crate) mod tensors;

#[cfg(feature = "torch")]
#[allow(deprecated)]
pub use crate::compat::{Engine, Lesson, Solver, Thought};
use crate::error::Result;
use crate::network::bytes;
use crate::{
    Blueprint, Defaults, Kinds, Net, Network, NetworkFlags, Parameter, Placement, Preferred, Procedure, Regimen,
};
use gridsmith_puzzles::{Answerer, Graph, Grid, Puzzle, Size};
pub use runner::{ROUND, Runner};
pub use state::{PRUNE_AFTER, State};

/// Keeps `rms_norm` finite at a state of zero.
const EPSILON: f32 = 1e-6;
/// The vector path works on rows of whole cache lines.
const WIDTH_STEP: usize = 16;
const MAX_WIDTH: usize = 1024;
/// Those of every model that does not state its own.
const FIRST_KINDS: Kinds = Kinds { variable_kinds: 4, group_kinds: 12 };
const PRESENT_KINDS: Kinds = Kinds { variable_kinds: Graph::VARIABLE_KINDS, group_kinds: Graph::GROUP_KINDS };

fn kinds(blueprint: &Blueprint) -> Kinds {
    blueprint.kinds.unwrap_or(FIRST_KINDS)
}

/// About what one loop over a graph takes on the tensor path.
fn bytes_on_a_device(graph: &Graph, width: usize) -> u64 {
    const ROWS_AN_EDGE: usize = 6;
    const ROWS_A_VARIABLE: usize = 10;
    bytes((ROWS_AN_EDGE * graph.members.len() + ROWS_A_VARIABLE * graph.variables.len()) * width)
}

/// In its blueprint, `width` is the state of a variable, and `depth` the loops of one training step.
pub(crate) struct Looped;

impl Network for Looped {
    fn name(&self) -> &'static str {
        "looped"
    }

    fn about(&self) -> &'static str {
        "A small block of message passing, applied again and again, on boards of any size"
    }

    fn given(&self, _: &Blueprint) -> &'static str {
        "rule graph, decoding"
    }

    fn defaults(&self, _: &NetworkFlags) -> Defaults {
        Defaults { minutes: Some(2.0), learning_rate: 0.003, decays: true, batch_size: 16, optimiser: Preferred::Muon }
    }

    fn design(&self, _: &dyn Puzzle, _: &[Size], flags: &NetworkFlags) -> Result<(Blueprint, Regimen)> {
        if flags.encoding.is_some() {
            return Err("--encoding does not apply to looped, which reads a graph and not the grid".to_string().into());
        }
        let blueprint = Blueprint::new(&Looped, flags.width.unwrap_or(32), flags.depth.unwrap_or(8), 2);
        let blueprint = Blueprint { prune: flags.prune, kinds: Some(PRESENT_KINDS), ..blueprint };
        Ok((blueprint, Regimen { stay: flags.stay.or(Some(6)), guesses: flags.guesses.or(Some(0.03)) }))
    }

    fn check(&self, _: &dyn Puzzle, blueprint: &Blueprint) -> Result<()> {
        if !blueprint.width.is_multiple_of(WIDTH_STEP) || !(WIDTH_STEP..=MAX_WIDTH).contains(&blueprint.width) {
            return Err(format!("the --width of looped must be a multiple of {WIDTH_STEP}, up to {MAX_WIDTH}").into());
        }
        let Kinds { variable_kinds, group_kinds } = kinds(blueprint);
        let is_count = |count: usize| (1..=usize::from(u8::MAX)).contains(&count);
        if !is_count(variable_kinds) || !is_count(group_kinds) {
            return Err(format!("no graph has {variable_kinds} kinds of variable and {group_kinds} of group").into());
        }
        Ok(())
    }

    fn parameters(&self, blueprint: &Blueprint) -> Vec<Parameter> {
        let (width, Kinds { variable_kinds, group_kinds }) = (blueprint.width, kinds(blueprint));
        let mut parameters = Vec::from(Parameter::layer("send", &[width, width]));
        parameters.push(Parameter::weight("from_state", &[2 * width, width]));
        parameters.push(Parameter::weight("from_groups", &[2 * width, width]));
        parameters.extend(Parameter::layer("update", &[width, 2 * width]));
        parameters.extend(Parameter::layer("read", &[1, width]));
        parameters.push(Parameter::table("variable_kind.weight", &[variable_kinds, 2 * width], 0.0, 1.0));
        parameters.push(Parameter::table("group_scale.weight", &[group_kinds, width], 0.0, 0.35));
        parameters.push(Parameter::table("group_shift.weight", &[group_kinds, width], 0.15, 0.25));
        parameters.push(Parameter::table("keep", &[width], 1.0, 0.0));
        parameters
    }

    fn bytes_a_board(&self, puzzle: &dyn Puzzle, blueprint: &Blueprint, size: Size, placement: Placement) -> u64 {
        // A board with nothing given has about the largest graph.
        let open = (0..=u8::MAX).find(|&code| puzzle.is_open(code)).unwrap_or(0);
        let graph = puzzle.graph(&Grid::filled(size, open));
        if placement.needs_tensors {
            return bytes_on_a_device(&graph, blueprint.width) * blueprint.depth as u64;
        }
        // The vector path keeps a board's state and its own gradient.
        bytes(graph.variables.len() * blueprint.width + blueprint.parameter_count())
    }

    fn answerer(&self, net: &Net, procedure: Procedure, placement: Placement) -> Result<Box<dyn Answerer>> {
        Ok(Box::new(Runner::new(net, procedure, placement)))
    }

    fn round(&self) -> Option<u64> {
        Some(ROUND)
    }

    fn replay(&self, net: &Net, board: &Grid, loops: usize) -> Vec<Grid> {
        let procedure = Procedure { mode: crate::Mode::Network, loops: loops as u64, seed: 0 };
        Runner::new(net, procedure, Placement::CPU).replay(board, loops)
    }

    #[cfg(feature = "torch")]
    fn learner(&self, _: &Blueprint, regimen: Regimen) -> Box<dyn crate::learner::Learner> {
        Box::new(learner::Batch::new(regimen))
    }
}
