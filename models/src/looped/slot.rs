//! One board of a training batch on the host. It stays with its state, until it is solved or too old.

use super::learner::Regimen;
use super::loss::Target;
use super::practice::Practice;
use super::shape::PRUNE_AFTER;
use super::state::{Decision, HOPELESS, doubt};
use super::{Looped, Search, State};
use crate::batch::{SlotRecord, take_numbers};
use crate::learner::{Drawn, Origin};
use crate::looping::stay::MARGIN;
use gridsmith_puzzles::{Puzzle, Rng, Statement, Stream, by_name, seeded};
use rand::Rng as _;
use serde::{Deserialize, Serialize};

/// A network that searches a tree has most boards pruned at this belief, since it takes long to get as sure as an answer needs it.
const LOOSE_PRUNING: f32 = -5.0;
/// One board in so many is pruned as in an answer, so that it also knows the variables that this leaves.
const STRICTLY_PRUNED: u64 = 8;

/// A network that searches a tree, and does not prune, is left alone with a board for so many layers.
const UNAIDED_LAYERS: usize = 8;

pub(super) fn is_pruned_strictly(draw: u64) -> bool {
    draw.is_multiple_of(STRICTLY_PRUNED)
}

/// The least belief that a variable of any other board must have.
pub(super) fn usual_pruning(shape: &Looped) -> f32 {
    if shape.search == Search::Tree { LOOSE_PRUNING } else { HOPELESS }
}

/// After so many steps a board is pruned, and after more it may be stuck.
pub(super) fn first_steps(shape: &Looped) -> u64 {
    let unaided = if shape.search == Search::Tree { shape.loops_for(UNAIDED_LAYERS) as u64 } else { PRUNE_AFTER };
    shape.prunes_after().unwrap_or(unaided).div_ceil(shape.depth as u64)
}

/// How far on the right side every belief of a solved board is.
pub(super) fn margin(shape: &Looped) -> f32 {
    if shape.search == Search::Tree { MARGIN } else { 0.0 }
}

/// What a checkpoint keeps of a slot, besides its state.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct History {
    pub draw: u64,
    /// The steps that the board has been in the batch.
    pub age: u64,
    pub guess: Option<usize>,
    /// The variables that pruning has left.
    pub variables: Vec<usize>,
    /// If the network practises its search of a tree on this board.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub practice: Option<Practice>,
    /// Else the values of its label that it has been shown, as decisions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub revealed: Vec<Decision>,
}

/// One board of the batch.
pub(super) struct Slot {
    pub history: History,
    pub truth: Vec<bool>,
    pub state: State,
}

impl Slot {
    pub fn new(puzzle: &dyn Puzzle, shape: &Looped, Drawn { draw, board, label, origin }: &Drawn) -> Slot {
        let of_board = |puzzle: &dyn Puzzle| (State::of_board(puzzle, board, shape), puzzle.encode(board, label));
        let of_statement = |(statement, solution)| (State::of_statement(&statement, shape), solution);
        let (state, truth) = match *origin {
            Origin::Own => of_board(puzzle),
            Origin::Puzzle(name) => of_board(by_name(name).expect("the name is a puzzle's")),
            Origin::Random(seed) => of_statement(Statement::random(&mut seeded(seed, Stream::Statement, *draw))),
            Origin::RandomPuzzle(seed) => {
                of_statement(Statement::random_puzzle(&mut seeded(seed, Stream::Statement, *draw)))
            }
        };
        let history = History { draw: *draw, variables: state.origins.clone(), ..History::default() };
        Slot { history, truth, state }
    }

    /// As a checkpoint has it. It takes its share of the numbers.
    pub fn resumed(mut self, record: &SlotRecord, numbers: &mut &[f32]) -> Result<Slot, String> {
        self.history = record.history()?;
        self.state.keep(&self.history.variables);
        self.state.state = take_numbers(numbers, self.state.state.len())?.into();
        Ok(self)
    }

    /// Shows the state its guess or its decisions. Under a wrong one there is no right answer to learn: what counts is
    /// the risk, and how the network recovers a step later.
    pub fn target(&mut self, shape: &Looped) -> Target<'_> {
        let Slot { history, truth, state } = self;
        let glance = shape.prunes_after().filter(|_| shape.search == Search::Tree && history.age == 0);
        state.turn = glance.map_or(usize::MAX, |loops| loops as usize);
        state.show(history.guess);
        let mut is_graded = history.guess.is_none_or(|variable| truth[state.origins[variable]]);
        state.decisions.clone_from(&history.revealed);
        if let Some(practice) = &history.practice {
            state.decisions.clone_from(&practice.decisions);
            is_graded = practice.first_wrong(state, truth).is_none();
        }
        let judges = history.practice.is_some() && !state.decisions.is_empty();
        Target { state, truth: is_graded.then_some(&truth[..]), judges }
    }

    /// Decides whether the board stays, and what it is shown next, as in mode `checked`.
    pub fn stays(&mut self, shape: &Looped, Regimen { stay, guesses, reveal, .. }: Regimen, rng: &mut Rng) -> bool {
        let Slot { history, truth, state } = self;
        history.age += 1;
        let (first_steps, margin) = (first_steps(shape), margin(shape));
        if shape.prune && history.age == first_steps {
            state.prune_below(if is_pruned_strictly(history.draw) { HOPELESS } else { usual_pruning(shape) });
            history.variables.clone_from(&state.origins);
        }
        let is_right = state.open().all(|variable| match truth[state.origins[variable]] {
            true => state.beliefs[variable] > margin,
            false => state.beliefs[variable] <= -margin,
        });
        let is_stuck = !is_right && history.age > first_steps;
        match shape.search {
            Search::Retry => {
                history.guess = if is_stuck && rng.random_bool(guesses) { state.draw_guess(rng) } else { None };
            }
            Search::Tree => {
                if history.age == 1 && rng.random_bool(guesses) {
                    history.practice = Some(Practice::default());
                }
                if let Some(practice) = history.practice.as_mut().filter(|_| is_stuck) {
                    practice.go_on(state, truth, rng);
                }
                if let Some(share) = reveal.filter(|_| history.practice.is_none() && history.age >= first_steps) {
                    self.reveal(share, rng);
                }
            }
        }
        stay.keeps(self.history.age, is_right, rng)
    }

    /// Shows this share of the variables in full doubt their values from now on, and fewer of the others. Where a board is
    /// stuck, the loss is all noise. This way each step has something new to deduce.
    fn reveal(&mut self, share: f64, rng: &mut Rng) {
        let Slot { history, truth, state } = self;
        let chance = |variable: usize| share * f64::from(doubt(state.beliefs[variable])).powi(2);
        let is_new = |variable: usize| state.decisions.iter().all(|decision| decision.variable != variable);
        let drawn = state.open().filter(|&variable| rng.random::<f64>() < chance(variable) && is_new(variable));
        history.revealed.extend(drawn.map(|variable| Decision { variable, yes: truth[state.origins[variable]] }));
    }
}
