//! The looped network: one block of message passing between a board's variables and their groups, applied again and
//! again. Each variable has a state `h` of `width` numbers, zero at first. A loop is `layers` of these:
//!
//! ```text
//! sent   = relu(send(h))
//! heard  = the sum, over the variable's groups, of relu(group_scale * (what the others sent) + group_shift)
//! hidden = relu(from_state(h) + from_groups((1 + heat) * heard) + variable_kind + decision)
//! h      = rms_norm(keep * h + update(hidden))
//! ```
//!
//! Where groups have signs, `sent` and `heard` have a half for each sign. The generalist differs in two ways:
//! what the others sent is less `bound * unit`, and `heard` saturates, to `heard / (1 + heard / 4)`.
//!
//! Then `read(h)` is the variable's belief, a logit that is positive for "yes". The sum of `softplus(risk(h))` is the
//! board's risk: its decisions are all right with a chance of `exp(-risk)`.
//!
//! `tensors` defines it on tch, and runs it on a GPU. On a CPU, libtorch spends most of its time moving these small
//! arrays about, so `fused` does the same sums a board at a time in cache. The tests hold the two together.

mod alone;
pub(crate) mod backend;
mod driver;
pub(crate) mod fused;
mod layers;
#[cfg(feature = "torch")]
mod learner;
#[cfg(feature = "torch")]
pub(crate) mod loss;
mod matrix;
#[cfg(feature = "torch")]
mod practice;
#[cfg(feature = "torch")]
pub(crate) mod resident;
mod retry;
mod runner;
mod state;
#[cfg(feature = "torch")]
mod tensors;
mod tree;

#[cfg(feature = "torch")]
#[allow(deprecated)]
pub use crate::compat::{Engine, Lesson, Solver, Thought};
use crate::error::Result;
use crate::network::bytes;
use crate::{
    Blueprint, Defaults, Kinds, Net, Network, NetworkFlags, Parameter, Placement, Preferred, Procedure, Regimen, Search,
};
#[cfg(feature = "torch")]
pub use fused::products;
use gridsmith_puzzles::{Answerer, Graph, Grid, Puzzle, Size};
pub use runner::{ROUND, Runner};
pub use state::{PRUNE_AFTER, State};

/// Keeps `rms_norm` finite at a state of zero.
const EPSILON: f32 = 1e-6;
/// A network that saturates hears less than this, however many groups a variable has.
const MOST_HEARD: f32 = 4.0;
/// The vector path works on rows of whole cache lines.
const WIDTH_STEP: usize = 16;
const MAX_WIDTH: usize = 1024;
const MAX_LAYERS: usize = 16;
/// By default, a training step runs at least this many layers.
const LAYERS_A_STEP: usize = 8;
/// Only the last loops of a training step add to the loss: those that hold this many layers. A loss on every loop
/// rewards quick answers over right ones.
#[cfg(feature = "torch")]
const GRADED_LAYERS: usize = 2;
/// Those of every model that does not state its own.
const FIRST_KINDS: Kinds = Kinds { variable_kinds: 4, group_kinds: 12 };

fn present_kinds(puzzle: &dyn Puzzle) -> Kinds {
    let (variable_kinds, group_kinds) = puzzle.graph_kinds();
    Kinds { variable_kinds, group_kinds }
}

/// A board with nothing given, which has about the largest graph.
pub(crate) fn empty_board(puzzle: &dyn Puzzle, size: Size) -> Grid {
    Grid::filled(size, (0..=u8::MAX).find(|&code| puzzle.is_open(code)).unwrap_or(0))
}

pub(crate) fn default_size(puzzle: &dyn Puzzle) -> Size {
    puzzle.with_margin(Size::square(puzzle.facts().default_side))
}

fn has_signs(puzzle: &dyn Puzzle) -> bool {
    puzzle.signed_graph(&empty_board(puzzle, default_size(puzzle))).is_some()
}

/// The messages that a variable sends, and the sums that it hears.
fn signs(blueprint: &Blueprint) -> usize {
    1 + usize::from(blueprint.signed)
}

fn kinds(blueprint: &Blueprint) -> Kinds {
    blueprint.kinds.unwrap_or(FIRST_KINDS)
}

fn message_width(blueprint: &Blueprint) -> usize {
    blueprint.messages.unwrap_or(blueprint.width)
}

/// The loops that it takes to run so many layers.
fn loops_for(layers: usize, blueprint: &Blueprint) -> usize {
    layers.div_ceil(blueprint.layers)
}

/// About what one layer over a graph takes on the tensor path.
fn bytes_on_a_device(graph: &Graph, width: usize) -> u64 {
    const ROWS_AN_EDGE: usize = 6;
    const ROWS_A_VARIABLE: usize = 10;
    bytes((ROWS_AN_EDGE * graph.members.len() + ROWS_A_VARIABLE * graph.variables.len()) * width)
}

pub(crate) fn check_shape(blueprint: &Blueprint) -> Result<()> {
    let name = blueprint.network.name();
    for (flag, width) in [("--width", blueprint.width), ("--messages", message_width(blueprint))] {
        if !width.is_multiple_of(WIDTH_STEP) || !(WIDTH_STEP..=MAX_WIDTH).contains(&width) {
            return Err(format!("the {flag} of {name} must be a multiple of {WIDTH_STEP}, up to {MAX_WIDTH}").into());
        }
    }
    if !(1..=MAX_LAYERS).contains(&blueprint.layers) {
        return Err(format!("--layers must lie between 1 and {MAX_LAYERS}").into());
    }
    let Kinds { variable_kinds, group_kinds } = kinds(blueprint);
    let is_count = |count: usize| (1..=usize::from(u8::MAX)).contains(&count);
    if !is_count(variable_kinds) || !is_count(group_kinds) {
        return Err(format!("no graph has {variable_kinds} kinds of variable and {group_kinds} of group").into());
    }
    Ok(())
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

    fn design(&self, puzzle: &dyn Puzzle, _: &[Size], flags: &NetworkFlags) -> Result<(Blueprint, Regimen)> {
        if flags.encoding.is_some() {
            return Err("--encoding does not apply to looped, which reads a graph and not the grid".to_string().into());
        }
        flags.refuse_those_of_the_generalist()?;
        let (search, layers) = (flags.search.unwrap_or(Search::Tree), flags.layers.unwrap_or(1));
        let (messages, guesses) = match search {
            Search::Retry => (None, 0.03),
            Search::Tree => (Some(WIDTH_STEP), 0.3),
        };
        let depth = flags.depth.unwrap_or(LAYERS_A_STEP.div_ceil(layers.max(1)));
        let blueprint = Blueprint {
            prune: flags.prune,
            layers,
            messages: flags.messages.or(messages),
            search,
            signed: has_signs(puzzle),
            kinds: Some(present_kinds(puzzle)),
            ..Blueprint::new(&Looped, flags.width.unwrap_or(32), depth, 2)
        };
        let (stay, guesses) = (flags.stay.or(Some(6)), flags.guesses.or(Some(guesses)));
        Ok((blueprint, Regimen { stay, guesses, ..Regimen::default() }))
    }

    fn check(&self, puzzle: &dyn Puzzle, blueprint: &Blueprint) -> Result<()> {
        if blueprint.signed != has_signs(puzzle) || blueprint.bounded {
            return Err(format!("this looped was not made for the graphs of {}", puzzle.facts().title).into());
        }
        check_shape(blueprint)
    }

    fn parameters(&self, blueprint: &Blueprint) -> Vec<Parameter> {
        layers::parameters(blueprint)
    }

    fn bytes_a_board(&self, puzzle: &dyn Puzzle, blueprint: &Blueprint, size: Size, placement: Placement) -> u64 {
        let graph = State::of_board(puzzle, &empty_board(puzzle, size), blueprint).graph;
        if placement.needs_tensors {
            return bytes_on_a_device(&graph, blueprint.width) * (blueprint.depth * blueprint.layers) as u64;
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
