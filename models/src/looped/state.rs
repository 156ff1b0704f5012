//! A board as the looped network works on it.

use crate::looped::Looped;
use crate::looped::connections::Connections;
use crate::looping::SURE;

use gridsmith_puzzles::{Graph, Grid, Puzzle, Rng, Statement};
use rand::Rng as _;
use serde::{Deserialize, Serialize};

/// A network that prunes does so once, and drops each variable whose belief is below this: one chance in 3,000.
pub(super) const HOPELESS: f32 = -8.0;

/// A value that the search has chosen for a variable. The network is only shown it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Decision {
    pub variable: usize,
    pub yes: bool,
}

#[derive(Clone, Debug)]
pub struct State {
    pub graph: Graph,
    /// The kinds that the network is shown: the graph's, but that a guessed variable is shown as a given.
    pub kinds: Vec<u8>,
    /// `[variables, width]`. It is empty while a device holds it.
    pub state: Vec<f32>,
    pub beliefs: Vec<f32>,
    /// The number that each variable has in the board's own graph. After pruning, some are missing.
    pub origins: Vec<usize>,
    board_variables: usize,
    /// One for each group, or none.
    pub(super) bounds: Vec<f32>,
    /// None, unless news spreads across them. Such a network never prunes.
    pub(super) connections: Connections,
    pub(super) decisions: Vec<Decision>,
    /// Each variable's share of the risk, after a turn with decisions.
    pub(super) risks: Vec<f32>,
    /// What each variable hears is multiplied by 1 plus this. It is empty while all are 0.
    pub(super) heat: Vec<f32>,
    /// However many loops the boards beside it are run for at a time, it gets no more than these.
    pub(super) turn: usize,
    pub(super) on_device: Option<Place>,
}

/// Where a device holds a board's state and edges.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "torch"), allow(dead_code))]
pub(super) struct Place {
    /// The row of each variable.
    pub rows: Vec<i64>,
    /// `None` once pruning has changed the edges.
    pub first_edge: Option<usize>,
}

impl State {
    pub fn new(graph: Graph, width: usize) -> State {
        let variables = graph.variables.len();
        State {
            kinds: graph.variables.clone(),
            state: vec![0.0; variables * width],
            beliefs: vec![0.0; variables],
            origins: (0..variables).collect(),
            board_variables: variables,
            bounds: Vec::new(),
            connections: Connections::default(),
            decisions: Vec::new(),
            risks: Vec::new(),
            heat: Vec::new(),
            turn: usize::MAX,
            on_device: None,
            graph,
        }
    }

    pub(super) fn of_board(puzzle: &dyn Puzzle, board: &Grid, shape: &Looped) -> State {
        match shape.reads_statements() {
            true => State::of_statement(&puzzle.statement(board), shape),
            false => State::new(puzzle.graph(board), shape.width),
        }
    }

    pub(super) fn of_statement(statement: &Statement, shape: &Looped) -> State {
        let bare = statement.bare_graph();
        let bounds = bare.bounds.iter().map(|&bound| bound as f32).collect();
        let connections = if shape.spreads { Connections::of(&bare) } else { Connections::default() };
        State { bounds, connections, ..State::new(bare.graph, shape.width) }
    }

    /// The variables that the network has to decide.
    pub fn open(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.kinds.len()).filter(|&variable| self.kinds[variable] != Graph::GIVEN)
    }

    /// The open variables that it has not made up its mind about.
    pub(crate) fn unsure(&self) -> impl Iterator<Item = usize> + Clone {
        self.open().filter(|&variable| self.beliefs[variable].abs() < SURE)
    }

    /// A belief for each variable of the board's own graph. What is given or guessed is "yes".
    pub(crate) fn board_beliefs(&self) -> Vec<f32> {
        let mut beliefs = vec![f32::MIN; self.board_variables];
        self.origins.iter().for_each(|&origin| beliefs[origin] = f32::MAX);
        self.open().for_each(|at| beliefs[self.origins[at]] = self.beliefs[at]);
        beliefs
    }

    /// Draws a variable to try as "yes" from the network's own beliefs: one that it is unsure of, and leans to.
    pub(crate) fn draw_guess(&self, rng: &mut Rng) -> Option<usize> {
        self.draw(rng, |yes| yes * yes * (1.0 - yes))
    }

    /// Minus the logarithm of the chance that the network gives its decisions of being all right.
    pub(super) fn risk(&self) -> f32 {
        self.risks.iter().sum()
    }

    /// The open variables that have no decision.
    pub(super) fn undecided(&self) -> impl Iterator<Item = usize> + Clone {
        self.open().filter(|&variable| self.decisions.iter().all(|decision| decision.variable != variable))
    }

    /// Draws an undecided variable, by a weight for its chance of "yes".
    pub(super) fn draw(&self, rng: &mut Rng, weight_of_chance: impl Fn(f64) -> f64) -> Option<usize> {
        let chance = |variable: usize| f64::from(sigmoid(self.beliefs[variable])).clamp(1e-9, 1.0 - 1e-9);
        let weight = |variable: usize| weight_of_chance(chance(variable));
        let mut left = rng.random::<f64>() * self.undecided().map(weight).sum::<f64>();
        self.undecided().find(|&variable| {
            left -= weight(variable);
            left < 0.0
        })
    }

    /// Makes every open variable hear this share less.
    pub(super) fn chill(&mut self, share: f32) {
        self.heat.clear();
        if share > 0.0 {
            self.heat.extend(self.kinds.iter().map(|&kind| if kind == Graph::GIVEN { 0.0 } else { -share }));
        }
    }

    /// Shows the network these guesses, and no others.
    pub fn show(&mut self, guesses: impl IntoIterator<Item = usize>) {
        self.kinds.copy_from_slice(&self.graph.variables);
        guesses.into_iter().for_each(|variable| self.kinds[variable] = Graph::GIVEN);
    }

    /// The summed cross-entropy of the open variables' beliefs. `truth` is for the board's own graph.
    #[cfg(feature = "torch")]
    pub fn loss(&self, truth: &[bool]) -> f64 {
        self.open().map(|at| f64::from(cross_entropy(self.beliefs[at], truth[self.origins[at]]))).sum()
    }

    /// Stops spending time on the variables that the network itself has given up. No rule has a say in this.
    pub fn prune(&mut self) {
        self.prune_below(HOPELESS);
    }

    pub(super) fn prune_below(&mut self, least: f32) {
        let lives = |&at: &usize| self.kinds[at] == Graph::GIVEN || self.beliefs[at] >= least;
        self.keep(&(0..self.kinds.len()).filter(lives).collect::<Vec<_>>());
    }

    /// Drops all but these variables, which must be in rising order, and any decisions.
    pub fn keep(&mut self, kept: &[usize]) {
        fn pick<T: Copy>(values: &[T], kept: &[usize]) -> Vec<T> {
            kept.iter().map(|&at| values[at]).collect()
        }
        let width = self.state.len() / self.kinds.len().max(1);
        let mut places = vec![None; self.kinds.len()];
        kept.iter().enumerate().for_each(|(place, &at)| places[at] = Some(place));
        let (signs, has_signs) = (self.graph.signs(), self.graph.has_signs);
        let mut graph = Graph { variables: pick(&self.graph.variables, kept), has_signs, ..Graph::default() };
        let moved = |member: usize| Some(places[member / signs]? * signs + member % signs);
        let mut bounds = Vec::new();
        for (group, (kind, members)) in self.graph.iter_groups().enumerate() {
            graph.add_group(kind as u8, members.iter().filter_map(|&member| moved(member as usize)));
            bounds.extend(self.bounds.get(group).filter(|_| bounds.len() < graph.groups.len()));
        }
        *self = State {
            graph,
            bounds,
            connections: std::mem::take(&mut self.connections),
            kinds: pick(&self.kinds, kept),
            state: kept.iter().flat_map(|&at| &self.state[at * width..][..width]).copied().collect(),
            beliefs: pick(&self.beliefs, kept),
            origins: pick(&self.origins, kept),
            decisions: Vec::new(),
            risks: Vec::new(),
            heat: Vec::new(),
            on_device: self.on_device.as_ref().map(|place| Place { rows: pick(&place.rows, kept), first_edge: None }),
            ..*self
        };
    }
}

pub(super) fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

/// 1 at a belief of 0, and 0 where it is sure.
pub(super) fn doubt(belief: f32) -> f32 {
    let yes = sigmoid(belief);
    4.0 * yes * (1.0 - yes)
}

#[cfg(feature = "torch")]
fn cross_entropy(logit: f32, truth: bool) -> f32 {
    softplus(if truth { -logit } else { logit })
}

/// Minus the logarithm of the chance of "no".
pub(super) fn softplus(logit: f32) -> f32 {
    logit.max(0.0) + (-logit.abs()).exp().ln_1p()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_answer_holds_the_guesses_and_nothing_that_was_pruned() {
        let mut graph = Graph { variables: vec![Graph::OPEN; 4], ..Graph::default() };
        graph.add_group(0, [0, 1, 3]);
        let mut state = State { beliefs: vec![-1.0, -20.0, -1.0, 1.0], ..State::new(graph, 16) };
        state.prune();
        state.show([1]);
        assert_eq!(state.graph.members, [0, 2]);
        assert_eq!(state.board_beliefs(), [-1.0, f32::MIN, f32::MAX, 1.0]);
    }
}
