//! The search `tree`: best first, by the network's own beliefs and risks.
//!
//! A branch is a list of decisions that the network is shown. Its promise is the logarithm of the chance that the
//! solution lies in it: the beliefs at each split, less the risks that the network saw on the way.

use super::State;
use super::state::{Decision, sigmoid, softplus};
use crate::looped::Looped;
use crate::looping::{Progress, ROUND};
use gridsmith_puzzles::{Rng, Work};
use rand::Rng as _;
use std::sync::Arc;

/// The first tree leaves the network alone until it has made no progress for so many rounds.
const STALLED: u64 = 2;
/// At the root of a later one it would jump to the same wrong conclusions. So there it gets a random chill of up to
/// this share, and only so many layers.
const MOST_CHILL: f32 = 0.3;
const CHILLED_LAYERS: usize = 36;
/// The network looks at a branch for whole rounds that hold at least so many layers.
const LAYERS_A_LOOK: usize = 12;
/// A tree is given up after so many splits, since a right branch that was once taken for dead never recovers.
const MOST_SPLITS: usize = 128;
/// A network that scatters guesses leaves its first tree sooner, since that is of little use on a large board.
const SPLITS_BEFORE_SCATTERING: usize = 32;
/// Some boards want a large tree and others many small ones, so a later tree gets one of these.
const LATER_SPLITS: [usize; 4] = [16, 32, 64, MOST_SPLITS];
/// The most that the states kept for one board's open branches take. The least promising branches give way.
const MOST_BYTES: usize = 64 << 20;
/// In the choice of a variable: the weight of the change in its chance since the last split, and of the noise that
/// makes each tree differ.
const MOVEMENT_WEIGHT: f32 = 2.0;
const NOISE: f32 = 0.15;

/// The network's state at a split.
struct Node {
    state: Vec<f32>,
    beliefs: Vec<f32>,
    decisions: Vec<Decision>,
}

struct Branch {
    parent: Arc<Node>,
    decision: Decision,
    promise: f32,
}

pub(super) struct Tree {
    /// The branches that have yet to be tried, the most promising last.
    open: Vec<Branch>,
    /// `None` at the root.
    current: Option<Branch>,
    /// The age at which the network was first shown it.
    shown_at: u64,
    splits: usize,
    /// In any tree but a board's first, the chill at its root.
    chill: Option<f32>,
    most_splits: usize,
}

impl Tree {
    fn new(most_splits: usize, chill: Option<f32>) -> Tree {
        Tree { open: Vec::new(), current: None, shown_at: 0, splits: 0, most_splits, chill }
    }

    pub fn first(shape: &Looped) -> Tree {
        Tree::new(if shape.scatters { SPLITS_BEFORE_SCATTERING } else { MOST_SPLITS }, None)
    }

    /// A tree for a fresh start.
    pub fn later(rng: &mut Rng) -> Tree {
        let splits = LATER_SPLITS[rng.random_range(0..LATER_SPLITS.len())];
        Tree::new(splits, Some(MOST_CHILL * rng.random::<f32>()))
    }

    /// The chill that the network is to have now.
    pub fn chill(&self) -> f32 {
        self.chill.filter(|_| self.splits == 0).unwrap_or(0.0)
    }

    /// The most that a tree keeps for this board.
    pub fn most_bytes(state: &State, shape: &Looped) -> u64 {
        (MOST_SPLITS * node_bytes(state, shape)).min(MOST_BYTES) as u64
    }

    pub fn is_spent(&self) -> bool {
        self.splits >= self.most_splits || (self.splits > 0 && self.current.is_none())
    }

    /// Whether the network has had its look at the current branch.
    pub fn is_due(&self, shape: &Looped, progress: &Progress) -> bool {
        let has_had = |layers: usize| progress.age - self.shown_at >= shape.loops_for(layers) as u64;
        let has_looked = match (self.splits, self.chill) {
            (0, None) => has_had(LAYERS_A_LOOK) && progress.stalled >= STALLED,
            (0, Some(_)) => has_had(CHILLED_LAYERS),
            _ => has_had(LAYERS_A_LOOK),
        };
        has_looked && progress.age.is_multiple_of(ROUND)
    }

    /// Splits the current branch, and sets the state, which must be on the host, to the most promising one.
    pub fn go_on(&mut self, shape: &Looped, state: &mut State, age: u64, work: &mut Work, rng: &mut Rng) {
        self.split(state, rng);
        let room = (MOST_BYTES / node_bytes(state, shape).max(1)).saturating_sub(1).max(1);
        self.open.drain(..self.open.len().saturating_sub(room));
        (self.current, self.shown_at) = (self.open.pop(), age);
        let Some(Branch { parent, decision, .. }) = &self.current else { return };
        work.moves += 1;
        work.rollbacks += u64::from(parent.decisions != state.decisions);
        state.state.clone_from(&parent.state);
        state.decisions.clone_from(&parent.decisions);
        state.decisions.push(*decision);
    }

    fn split(&mut self, state: &State, rng: &mut Rng) {
        self.splits += 1;
        let Some(variable) = self.choose(state, rng) else { return };
        let promise = self.current.as_ref().map_or(0.0, |branch| branch.promise - state.risk());
        let node =
            Node { state: state.state.clone(), beliefs: state.beliefs.clone(), decisions: state.decisions.clone() };
        let (parent, belief) = (Arc::new(node), state.beliefs[variable]);
        for (yes, surprise) in [(false, softplus(belief)), (true, softplus(-belief))] {
            let decision = Decision { variable, yes };
            self.open.push(Branch { parent: parent.clone(), decision, promise: promise - surprise });
        }
        self.open.sort_by(|a, b| a.promise.total_cmp(&b.promise));
    }

    /// The variable to split on: one that the network is unsure of and leans to, and that the last decision has moved.
    fn choose(&self, state: &State, rng: &mut Rng) -> Option<usize> {
        let with_merit = |variable: usize| {
            let belief = state.beliefs[variable];
            let earlier = self.current.as_ref().map_or(belief, |branch| branch.parent.beliefs[variable]);
            let movement = (sigmoid(belief) - sigmoid(earlier)).abs();
            // The logarithm of yes * yes * (1 - yes).
            let leaning = -2.0 * softplus(-belief) - softplus(belief);
            let gumbel = -(-rng.random::<f32>().ln()).ln();
            (variable, leaning + MOVEMENT_WEIGHT * movement + NOISE * gumbel)
        };
        state.undecided().map(with_merit).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(variable, _)| variable)
    }
}

fn node_bytes(state: &State, shape: &Looped) -> usize {
    state.kinds.len() * (shape.width + 1) * size_of::<f32>()
}

#[cfg(test)]
mod tests {
    use super::*;
    use gridsmith_puzzles::{Graph, Stream, seeded};

    fn state(variables: usize, width: usize) -> (Looped, State) {
        let graph = Graph { variables: vec![Graph::OPEN; variables], ..Graph::default() };
        (Looped { width, ..Looped::default() }, State::new(graph, width))
    }

    #[test]
    fn a_live_branch_is_followed_and_a_dead_one_is_left_for_its_parents_state() {
        let (shape, mut state) = state(3, 16);
        let (mut tree, mut work, mut rng) = (Tree::first(&shape), Work::default(), seeded(0, Stream::Sample, 0));
        let mut look = |beliefs: [f32; 3], risk: f32, mark: f32| {
            (state.beliefs, state.risks) = (beliefs.to_vec(), vec![risk]);
            state.state.fill(mark);
            tree.go_on(&shape, &mut state, 0, &mut work, &mut rng);
            (
                state.decisions.iter().map(|decision| (decision.variable, decision.yes)).collect::<Vec<_>>(),
                state.state[0],
            )
        };
        assert_eq!(look([-9.0, 2.0, -9.0], 0.0, 1.0), (vec![(1, true)], 1.0));
        assert_eq!(look([-9.0, 9.0, 0.5], 0.1, 2.0), (vec![(1, true), (2, true)], 2.0));
        assert_eq!(look([0.0, 9.0, 9.0], 8.0, 3.0), (vec![(1, true), (2, false)], 2.0));
        assert_eq!(look([0.0, 9.0, -9.0], 8.0, 4.0), (vec![(1, false)], 1.0));
        assert_eq!((work.moves, work.rollbacks), (4, 2));
    }

    #[test]
    fn a_large_boards_states_keep_within_the_stated_memory() {
        let (shape, mut state) = state(4096, 1024);
        let (mut tree, mut work, mut rng) = (Tree::first(&shape), Work::default(), seeded(0, Stream::Sample, 0));
        state.beliefs.fill(5.0);
        for _ in 0..8 {
            tree.go_on(&shape, &mut state, 0, &mut work, &mut rng);
        }
        let nodes: std::collections::HashSet<_> =
            tree.open.iter().chain(&tree.current).map(|branch| Arc::as_ptr(&branch.parent)).collect();
        assert!(nodes.len() > 1 && nodes.len() * node_bytes(&state, &shape) <= MOST_BYTES);
    }
}
