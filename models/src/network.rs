//! The one trait that a network implements.

use crate::error::Result;
use crate::{Blueprint, Encoding, Net, Parameter, Placement, Procedure, Search};
use gridsmith_puzzles::{Answerer, Grid, Puzzle, Size};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::panic::RefUnwindSafe;

/// A kind of network. Methods that take a blueprint expect one of its own, that passes [`Network::check`].
pub trait Network: Sync + RefUnwindSafe {
    /// The name in commands and files.
    fn name(&self) -> &'static str;
    /// A line for `--help`.
    fn about(&self) -> &'static str;
    fn defaults(&self, flags: &NetworkFlags) -> Defaults;
    /// What it is given besides its training boards, in a few words.
    fn given(&self, _blueprint: &Blueprint) -> &'static str {
        crate::choices::GIVEN
    }

    /// Whether one set of its weights answers every puzzle, and can train on several at once.
    fn takes_any_puzzle(&self) -> bool {
        false
    }

    /// The shape that these flags give it, for training boards of these sizes. Refuses flags that are not its own.
    fn design(&self, puzzle: &dyn Puzzle, sizes: &[Size], flags: &NetworkFlags) -> Result<(Blueprint, Regimen)>;
    /// Refuses a blueprint, perhaps from a damaged file, that it cannot build.
    fn check(&self, puzzle: &dyn Puzzle, blueprint: &Blueprint) -> Result<()>;
    /// Refuses boards that it cannot take, whatever its weights.
    fn check_size(&self, _puzzle: &dyn Puzzle, _size: Size) -> Result<(), String> {
        Ok(())
    }
    /// Under PyTorch's names and layouts. Their order seeds their first values, so it must never change.
    fn parameters(&self, blueprint: &Blueprint) -> Vec<Parameter>;
    /// About how much memory each board of a training batch takes.
    fn bytes_a_board(&self, puzzle: &dyn Puzzle, blueprint: &Blueprint, size: Size, placement: Placement) -> u64;

    fn answerer(&self, net: &Net, procedure: Procedure, placement: Placement) -> Result<Box<dyn Answerer>>;
    /// If it loops, the loops after which mode `checked` asks the rule check.
    fn round(&self) -> Option<u64> {
        None
    }
    /// Whether its `depth` counts loops of one set of weights, so that it can be run for any other number.
    fn unrolls(&self) -> bool {
        false
    }
    /// If it loops, its answer after each of its first loops.
    fn replay(&self, _net: &Net, _board: &Grid, _loops: usize) -> Vec<Grid> {
        Vec::new()
    }

    /// Its loss, and whatever it carries from one training step to the next.
    #[cfg(feature = "torch")]
    fn learner(&self, blueprint: &Blueprint, regimen: Regimen) -> Box<dyn crate::learner::Learner>;
}

/// The memory of so many of a network's numbers.
pub(crate) fn bytes(numbers: usize) -> u64 {
    (numbers * size_of::<f32>()) as u64
}

/// How a network is trained where no flag says otherwise.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Defaults {
    /// A budget of time. Without one, it is the paper's 50 epochs.
    pub minutes: Option<f64>,
    pub learning_rate: f64,
    pub decays: bool,
    pub batch_size: usize,
    pub optimiser: Preferred,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preferred {
    Sgd,
    Adam,
    Adamw,
    Muon,
}

/// The flags of `train` that a network reads itself.
#[derive(clap::Args, Clone, Debug, Default)]
#[non_exhaustive]
pub struct NetworkFlags {
    /// For the paper's four networks [default: paper]
    #[arg(long, value_enum)]
    pub encoding: Option<Encoding>,
    /// Hidden units of fnn [1024], dense units of the CNNs [256], channels of resnet [32], or the state of transformer or looped [32]
    #[arg(long, value_name = "N")]
    pub width: Option<usize>,
    /// Hidden layers of fnn [2], convolutions of the CNNs [4], blocks of resnet [7], loops of transformer [6], or loops in a training step of looped [8 layers' worth]
    #[arg(long, value_name = "N")]
    pub depth: Option<usize>,
    /// For looped: the exchanges of messages in one loop, each with weights of its own [default: 1]
    #[arg(long, value_name = "N")]
    pub layers: Option<usize>,
    /// For looped: the numbers in a message [default: 16, or with --search retry the width]
    #[arg(long, value_name = "N")]
    pub messages: Option<usize>,
    /// For looped: what it learns to do when it is stuck [default: tree]
    #[arg(long, value_enum)]
    pub search: Option<Search>,
    /// For looped: the most steps that an unsolved board stays in the batch [default: 6]
    #[arg(long, value_name = "STEPS", value_parser = clap::value_parser!(u64).range(1..))]
    pub stay: Option<u64>,
    /// For looped: the share of boards on which it practises its search [default: 0.3]. With --search retry, the share of steps [0.03]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    pub guesses: Option<f64>,
    /// For looped: after its first loops, drop the variables that it has given up. This halves the work on Sudoku
    #[arg(long)]
    pub prune: bool,
    /// For the generalist: the share of its draws that are random statements of no puzzle, up to 0.9 [default: 0]
    #[arg(long, value_name = "SHARE", value_parser = random_share)]
    pub random: Option<f64>,
    /// For the generalist: the share that are boards of random puzzles, whose rules are drawn anew for each [default: 0]
    #[arg(long, value_name = "SHARE", value_parser = random_share)]
    pub random_puzzles: Option<f64>,
}

/// The rest of the draws must come from the datasets, which also set the length of an epoch.
pub(crate) const MOST_RANDOM: f64 = 0.9;

fn random_share(text: &str) -> Result<f64, &'static str> {
    share(text).ok().filter(|&share| share <= MOST_RANDOM).ok_or("a number from 0 to 0.9 is wanted")
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (0.0..=1.0).contains(number)).ok_or("a number from 0 to 1 is wanted")
}

impl NetworkFlags {
    /// Takes the shape of the model that training starts from, where no flag gives another.
    pub fn or_shape_of(&self, blueprint: &Blueprint) -> NetworkFlags {
        let (width, depth) = (self.width.or(Some(blueprint.width)), self.depth.or(Some(blueprint.depth)));
        let encoding = self.encoding.or((blueprint.encoding != Encoding::Paper).then_some(blueprint.encoding));
        let flags = NetworkFlags { encoding, width, depth, prune: self.prune || blueprint.prune, ..*self };
        let layers = self.layers.or((blueprint.layers > 1).then_some(blueprint.layers));
        NetworkFlags { layers, messages: self.messages.or(blueprint.messages), ..flags.or_search_of(blueprint) }
    }

    /// Takes the search of a model that is being continued, which may be from before the default was `tree`.
    pub fn or_search_of(&self, blueprint: &Blueprint) -> NetworkFlags {
        let earlier = blueprint.network.round().map(|_| blueprint.search);
        NetworkFlags { search: self.search.or(earlier), ..*self }
    }

    pub(crate) fn refuse_those_of_looped(&self) -> Result<()> {
        if self.stay.is_some() || self.guesses.is_some() || self.prune {
            return Err("--stay, --guesses and --prune apply only to looped".to_string().into());
        }
        if self.layers.is_some() || self.messages.is_some() || self.search.is_some() {
            return Err("--layers, --messages and --search apply only to looped".to_string().into());
        }
        self.refuse_those_of_the_generalist()
    }

    pub(crate) fn refuse_those_of_the_generalist(&self) -> Result<()> {
        if self.random.is_some() || self.random_puzzles.is_some() {
            return Err("--random and --random-puzzles apply only to the generalist".to_string().into());
        }
        Ok(())
    }
}

/// Those of the flags that shape a network's training and not the network, with their defaults filled in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Regimen {
    pub stay: Option<u64>,
    pub guesses: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub random: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub random_puzzles: Option<f64>,
}

// A network is known by its name: in comparisons, in messages and in files.

impl PartialEq for dyn Network {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl fmt::Debug for dyn Network {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for dyn Network {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for &'static dyn Network {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        crate::by_name(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
