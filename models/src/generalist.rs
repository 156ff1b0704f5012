//! The generalist: `looped` on a board's statement, with one set of weights for every puzzle.

use crate::error::Result;
use crate::looped::{self, Looped};
use crate::network::MOST_RANDOM;
use crate::{Blueprint, Defaults, Kinds, Net, Network, NetworkFlags, Parameter, Placement, Procedure, Regimen, Search};
use gridsmith_puzzles::{Answerer, BareGraph, Graph, Grid, Puzzle, Size};

const WIDTH: usize = 48;
const MESSAGES: usize = 32;
const LAYERS: usize = 4;
/// By default, a training step runs at least this many layers.
const LAYERS_A_STEP: usize = 8;
const STAY: u64 = 6;
const GUESSES: f64 = 0.3;
const KINDS: Kinds = Kinds { variable_kinds: Graph::OPEN as usize + 1, group_kinds: BareGraph::GROUP_KINDS };

pub(crate) struct Generalist;

impl Network for Generalist {
    fn name(&self) -> &'static str {
        "generalist"
    }

    fn about(&self) -> &'static str {
        "looped on a board's statement of its rules, for any puzzle. It trains on several datasets at once"
    }

    fn given(&self, _: &Blueprint) -> &'static str {
        "statement, decoding"
    }

    fn takes_any_puzzle(&self) -> bool {
        true
    }

    fn defaults(&self, flags: &NetworkFlags) -> Defaults {
        Looped.defaults(flags)
    }

    fn design(&self, _: &dyn Puzzle, _: &[Size], flags: &NetworkFlags) -> Result<(Blueprint, Regimen)> {
        if flags.encoding.is_some() || flags.prune || flags.search == Some(Search::Retry) {
            return Err("--encoding, --prune and --search retry do not apply to the generalist".to_string().into());
        }
        if flags.random.unwrap_or(0.0) + flags.random_puzzles.unwrap_or(0.0) > MOST_RANDOM {
            return Err(format!("--random and --random-puzzles may come to at most {MOST_RANDOM} together").into());
        }
        let layers = flags.layers.unwrap_or(LAYERS);
        let depth = flags.depth.unwrap_or(LAYERS_A_STEP.div_ceil(layers.max(1)));
        let blueprint = Blueprint {
            layers,
            messages: flags.messages.or(Some(MESSAGES)),
            search: Search::Tree,
            signed: true,
            bounded: true,
            saturates: true,
            kinds: Some(KINDS),
            ..Blueprint::new(&Generalist, flags.width.unwrap_or(WIDTH), depth, 2)
        };
        let (stay, guesses) = (flags.stay.or(Some(STAY)), flags.guesses.or(Some(GUESSES)));
        Ok((blueprint, Regimen { stay, guesses, random: flags.random, random_puzzles: flags.random_puzzles }))
    }

    fn check(&self, puzzle: &dyn Puzzle, blueprint: &Blueprint) -> Result<()> {
        let Blueprint { signed, bounded, prune, search, kinds, .. } = *blueprint;
        if !signed || !bounded || prune || search != Search::Tree || kinds != Some(KINDS) {
            return Err("this generalist was not made for the graphs of statements".to_string().into());
        }
        if puzzle.statement(&looped::empty_board(puzzle, looped::default_size(puzzle))).is_none() {
            return Err(format!("{} has no statement for the generalist to read", puzzle.facts().title).into());
        }
        looped::check_shape(blueprint)
    }

    fn parameters(&self, blueprint: &Blueprint) -> Vec<Parameter> {
        Looped.parameters(blueprint)
    }

    fn bytes_a_board(&self, puzzle: &dyn Puzzle, blueprint: &Blueprint, size: Size, placement: Placement) -> u64 {
        Looped.bytes_a_board(puzzle, blueprint, size, placement)
    }

    fn answerer(&self, net: &Net, procedure: Procedure, placement: Placement) -> Result<Box<dyn Answerer>> {
        Looped.answerer(net, procedure, placement)
    }

    fn round(&self) -> Option<u64> {
        Looped.round()
    }

    fn replay(&self, net: &Net, board: &Grid, loops: usize) -> Vec<Grid> {
        Looped.replay(net, board, loops)
    }

    #[cfg(feature = "torch")]
    fn learner(&self, blueprint: &Blueprint, regimen: Regimen) -> Box<dyn crate::learner::Learner> {
        Looped.learner(blueprint, regimen)
    }
}
