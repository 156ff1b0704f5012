//! The flags of `looped` and of the generalist, and the networks that they make.

use super::learner::{LoopedLearner, Regimen};
use super::network::has_signs;
use super::shape::{Variant, WIDTH_STEP};
use super::{Kinds, LOOPED, Looped, Search};
use crate::design::{Brief, Defaults, Design, UpdateRule};
use crate::looping::stay::Stay;
use clap::Args;
use gridsmith_data::Result;
use serde_json::json;
use std::sync::Arc;

/// By default, a training step runs at least this many layers.
const LAYERS_A_STEP: usize = 8;
const TREE_GUESSES: f64 = 0.3;
const RETRY_GUESSES: f64 = 0.03;
const GENERALIST_REVEAL: f64 = 0.05;
/// The rest of the draws must come from the datasets, which also set the length of an epoch.
const MOST_RANDOM: f64 = 0.9;

/// Sudoku's defaults.
mod deep {
    pub const LAYERS: usize = 6;
    pub const DEPTH: usize = 4;
    pub const STAY: u64 = 8;
    pub const GUESSES: f64 = 0.6;
    pub const BATCH: usize = 8;
    pub const RATE: f64 = 0.002;

    pub fn as_flags() -> String {
        format!(
            "--layers {LAYERS} --depth {DEPTH} --prune --stay {STAY} --guesses {GUESSES} --batch {BATCH} --lr {RATE}"
        )
    }
}

#[derive(Args)]
struct CommonFlags {
    /// looped, generalist: the loops in a training step [default: 8 layers' worth]
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
    #[command(flatten)]
    stay: Stay,
    /// looped, generalist: the share of boards on which it practises its search [default: 0.3]. With --search retry, the share of steps [0.03]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    guesses: Option<f64>,
    /// looped, generalist: on the other boards, the share of its doubtful variables whose values it is shown after each step [default: 0, and 0.05 for the generalist]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    reveal: Option<f64>,
}

#[derive(Args)]
pub(super) struct LoopedFlags {
    /// looped: a variable's state
    #[arg(long, value_name = "N", default_value_t = 32)]
    width: usize,
    #[arg(long, value_name = "N", default_value_t = 1, help = format!(
        "looped: the exchanges of messages in one loop, each with weights of its own. \
         Without this flag, --depth and --search, Sudoku gets {}",
        deep::as_flags()
    ))]
    layers: usize,
    /// looped: the numbers in a message [default: 16, or with --search retry the width]
    #[arg(long, value_name = "N")]
    messages: Option<usize>,
    /// looped: what it learns to do when it is stuck [default: tree]
    #[arg(long, value_enum)]
    search: Option<Search>,
    /// looped: after its first loops, drop the variables that it has given up. This halves the work on Sudoku
    #[arg(long)]
    prune: bool,
    #[command(flatten)]
    common: CommonFlags,
}

#[derive(Args)]
pub(super) struct GeneralistFlags {
    /// generalist: the same
    #[arg(long, value_name = "N", default_value_t = 48)]
    width: usize,
    /// generalist: the same
    #[arg(long, value_name = "N", default_value_t = 4)]
    layers: usize,
    /// generalist: the same
    #[arg(long, value_name = "N", default_value_t = 32)]
    messages: usize,
    #[arg(long, value_parser = ["tree"])]
    search: Option<String>,
    /// generalist: the share of its draws that are random statements of no puzzle, up to 0.9 [default: 0]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    random: Option<f64>,
    /// generalist: the share that are boards of random puzzles, whose rules are drawn anew for each [default: 0]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    random_puzzles: Option<f64>,
    #[command(flatten)]
    common: CommonFlags,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (0.0..=1.0).contains(number)).ok_or("a number from 0 to 1 is wanted")
}

pub(super) fn looped(brief: &Brief) -> Result<Design> {
    if !goes_deep(brief) {
        return looped_as_flagged(brief);
    }
    let shape = json!({
        "layers": deep::LAYERS, "depth": deep::DEPTH, "prune": true, "stay": deep::STAY, "guesses": deep::GUESSES
    });
    let design = looped_as_flagged(&Brief { flags: &brief.flags.or_shape_of(&LOOPED, &shape), ..*brief })?;
    Ok(Design { defaults: Defaults::two_minutes(deep::BATCH, deep::RATE, UpdateRule::Muon), ..design })
}

/// Hard Sudoku take long chains of thought, which only long gradients teach. So Sudoku has the settings of its built-in
/// model, unless a flag shapes the loop or a stored run was begun without them.
fn goes_deep(brief: &Brief) -> bool {
    let is_shaped = ["layers", "depth", "search"].iter().any(|&flag| brief.flags.0.contains_key(flag));
    let was_shallow = brief.earlier::<Looped>().is_some_and(|earlier| earlier.layers != deep::LAYERS);
    brief.puzzle.facts().name == "sudoku" && !is_shaped && !was_shallow
}

fn looped_as_flagged(brief: &Brief) -> Result<Design> {
    let LoopedFlags { width, layers, messages, search, prune, common } = brief.own_flags()?;
    // A stored model may be from before the default was `tree`, or before a graph got a further kind.
    let earlier = brief.earlier::<Looped>().filter(|earlier| earlier.kind == Variant::Looped);
    let search = search.or(earlier.map(|earlier| earlier.search)).unwrap_or(Search::Tree);
    let kinds = earlier.map_or(Kinds::of(brief.puzzle), |earlier| earlier.kinds);
    let messages = messages.or((search == Search::Tree).then_some(WIDTH_STEP));
    if search == Search::Retry && common.reveal.is_some() {
        return Err("--reveal shows values as decisions, which --search retry does not take".to_string().into());
    }
    let signed = has_signs(brief.puzzle);
    Ok(common.design(Looped { width, prune, layers, messages, search, signed, kinds, ..Looped::default() }, None, None))
}

pub(super) fn generalist(brief: &Brief) -> Result<Design> {
    let GeneralistFlags { width, layers, messages, random, random_puzzles, common, .. } = brief.own_flags()?;
    if random.unwrap_or(0.0) + random_puzzles.unwrap_or(0.0) > MOST_RANDOM {
        return Err(format!("--random and --random-puzzles may come to at most {MOST_RANDOM} together").into());
    }
    // A stored generalist may be from before news spread, guesses were scattered, or any label was revealed.
    let (spreads, scatters) =
        brief.earlier::<Looped>().map_or((true, true), |earlier| (earlier.spreads, earlier.scatters));
    let common = CommonFlags { reveal: common.reveal.or(spreads.then_some(GENERALIST_REVEAL)), ..common };
    let shape = Looped {
        kind: Variant::Generalist,
        width,
        layers,
        messages: Some(messages),
        search: Search::Tree,
        signed: true,
        bounded: true,
        saturates: true,
        spreads,
        scatters,
        kinds: Kinds::OF_STATEMENTS,
        ..Looped::default()
    };
    Ok(common.design(shape, random, random_puzzles))
}

impl CommonFlags {
    fn design(self, mut shape: Looped, random: Option<f64>, random_puzzles: Option<f64>) -> Design {
        shape.depth = self.depth.unwrap_or(LAYERS_A_STEP.div_ceil(shape.layers.max(1)));
        let guesses = self.guesses.unwrap_or(if shape.search == Search::Tree { TREE_GUESSES } else { RETRY_GUESSES });
        let reveal = self.reveal.filter(|&share| share > 0.0);
        let regimen = Regimen { stay: self.stay, guesses, reveal, random, random_puzzles };
        let learner = LoopedLearner { shape, regimen };
        let defaults = Defaults::two_minutes(16, 0.003, UpdateRule::Muon);
        Design { network: Arc::new(shape), learner: Box::new(learner), defaults }
    }
}

/// An untrained network with these flags.
#[cfg(test)]
pub(super) fn untrained(
    puzzle: &'static dyn gridsmith_puzzles::Puzzle,
    name: &str,
    flags: &str,
) -> (Looped, crate::Net) {
    let kind = crate::by_name(name).unwrap();
    let flags = &gridsmith_data::parse_flags(flags.split(' ').map(String::from).collect()).unwrap();
    let network = kind.design(&Brief { puzzle, sizes: &[], flags, earlier: None }).unwrap().network;
    (serde_json::from_value(network.architecture()).unwrap(), crate::Net::untrained(puzzle, kind, network, 1))
}
