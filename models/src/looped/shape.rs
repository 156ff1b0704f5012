//! The shape of a looped network, and what follows from it.

use crate::network::bytes;
use gridsmith_puzzles::{BareGraph, Graph, Puzzle};
use serde::{Deserialize, Serialize};

/// The vector path works on rows of whole cache lines.
pub(super) const WIDTH_STEP: usize = 16;
/// With the search `retry`, a network that prunes does so after this many loops.
pub(super) const PRUNE_AFTER: u64 = 8;
/// With `tree` it takes only a glance of so many layers, since until then a board costs twice as much.
const GLANCE_LAYERS: usize = 2;

/// A field that a stored model lacks has its [`Default`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Looped {
    pub(super) kind: Variant,
    /// The numbers in a variable's state.
    pub(super) width: usize,
    /// The loops of one training step.
    pub(super) depth: usize,
    /// Whether it drops the variables that it has given up.
    pub(super) prune: bool,
    /// The exchanges of messages in one loop, each with weights of its own.
    pub(super) layers: usize,
    /// The numbers in a message, unless it is as wide as a state.
    pub(super) messages: Option<usize>,
    pub(super) search: Search,
    /// Whether a variable sends and hears twice: in the groups that have it as it is, and in those that deny it.
    pub(super) signed: bool,
    /// Whether a group comes with a bound, which it hears as so many messages less.
    pub(super) bounded: bool,
    /// Whether what a variable hears levels off, so that any number of groups gives it a sum of a size that it knows.
    pub(super) saturates: bool,
    /// Whether news spreads across its connections once a loop.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) spreads: bool,
    /// Whether scattered guesses take turns with its trees, in mode `checked`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) scatters: bool,
    #[serde(flatten)]
    pub(super) kinds: Kinds,
}

impl Default for Looped {
    fn default() -> Looped {
        Looped {
            kind: Variant::Looped,
            width: 0,
            depth: 0,
            prune: false,
            layers: 1,
            messages: None,
            search: Search::Retry,
            signed: false,
            bounded: false,
            saturates: false,
            spreads: false,
            scatters: false,
            kinds: Kinds::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Variant {
    /// It reads one puzzle's graphs.
    Looped,
    /// It reads the statement of any puzzle.
    Generalist,
}

/// What it learns to do when it is stuck.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(super) enum Search {
    /// It is shown a guess for a while, and now and then starts afresh
    Retry,
    /// It decides one variable after another, and judges which branches are dead
    Tree,
}

/// The kinds of variable and of group that it has a row of weights for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Kinds {
    pub variable_kinds: usize,
    pub group_kinds: usize,
}

impl Default for Kinds {
    fn default() -> Kinds {
        Kinds { variable_kinds: 4, group_kinds: 12 }
    }
}

impl Kinds {
    pub const OF_STATEMENTS: Kinds =
        Kinds { variable_kinds: Graph::OPEN as usize + 1, group_kinds: BareGraph::GROUP_KINDS };

    pub fn of(puzzle: &dyn Puzzle) -> Kinds {
        let (variable_kinds, group_kinds) = puzzle.graph_kinds();
        Kinds { variable_kinds, group_kinds }
    }
}

impl Looped {
    pub(super) fn reads_statements(&self) -> bool {
        self.kind == Variant::Generalist
    }

    /// The messages that a variable sends, and the sums that it hears.
    pub(super) fn signs(&self) -> usize {
        1 + usize::from(self.signed)
    }

    pub(super) fn message_width(&self) -> usize {
        self.messages.unwrap_or(self.width)
    }

    /// The loops that it takes to run so many layers.
    pub(super) fn loops_for(&self, layers: usize) -> usize {
        layers.div_ceil(self.layers)
    }

    /// The loops after which it prunes, if it does.
    pub(super) fn prunes_after(&self) -> Option<u64> {
        self.prune.then_some(match self.search {
            Search::Retry => PRUNE_AFTER,
            Search::Tree => self.loops_for(GLANCE_LAYERS) as u64,
        })
    }

    /// About what one layer over a graph takes on the tensor path.
    pub(super) fn bytes_on_a_device(&self, graph: &Graph) -> u64 {
        const ROWS_AN_EDGE: usize = 6;
        const ROWS_A_VARIABLE: usize = 10;
        bytes((ROWS_AN_EDGE * graph.members.len() + ROWS_A_VARIABLE * graph.variables.len()) * self.width)
    }
}
