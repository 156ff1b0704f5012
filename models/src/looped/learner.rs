//! How the looped network trains. A board stays in the batch with its state, until it is solved or too old.

use super::backend::{Backend, Resident};
use super::loss::Target;
use super::practice::Practice;
use super::shape::PRUNE_AFTER;
use super::{Runner, State};
use crate::learner::{DeviceNet, Drawn, Learner, Origin, RandomShares, SlotRecord};
use crate::looped::{Looped, Search};
use crate::looping::stay::{MARGIN, Stay, TRAINING_COST, VALIDATED_LAYERS, clip};
use crate::{Mode, Placement, Procedure};
use gridsmith_puzzles::{Answerer, Grid, Puzzle, Rng, Statement, Stream, by_name, seeded};
use rand::Rng as _;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tch::Tensor;

/// A network that searches a tree has most boards pruned at this belief, since it takes long to get as sure as an answer needs it.
const LOOSE_PRUNING: f32 = -5.0;
/// One board in so many is pruned as in an answer, so that it also knows the variables that this leaves.
const STRICTLY_PRUNED: u64 = 8;
/// A validation is cut to about this many variables, to keep it quick.
const VALIDATED_VARIABLES: usize = 30_000;
/// Fewer graphs are not worth waking another thread for, unless they come from statements.
const GRAPHS_A_TASK: usize = 8;

/// What a checkpoint keeps of a slot, besides its state.
#[derive(Serialize, Deserialize)]
struct History {
    draw: u64,
    /// The steps that the board has been in the batch.
    age: u64,
    guess: Option<usize>,
    /// The variables that pruning has left.
    variables: Vec<usize>,
    /// If the network practises its search of a tree on this board.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    practice: Option<Practice>,
}

/// One board of the batch.
struct Slot {
    history: History,
    truth: Vec<bool>,
    state: State,
}

impl Slot {
    fn new(puzzle: &dyn Puzzle, shape: &Looped, Drawn { draw, board, label, origin }: &Drawn) -> Slot {
        let of_board = |puzzle: &dyn Puzzle| (State::of_board(puzzle, board, shape), puzzle.encode(board, label));
        let of_statement = |(statement, solution)| (State::of_statement(&statement, shape.width), solution);
        let (state, truth) = match *origin {
            Origin::Own => of_board(puzzle),
            Origin::Puzzle(name) => of_board(by_name(name).expect("the name is a puzzle's")),
            Origin::Random(seed) => of_statement(Statement::random(&mut seeded(seed, Stream::Statement, *draw))),
            Origin::RandomPuzzle(seed) => {
                of_statement(Statement::random_puzzle(&mut seeded(seed, Stream::Statement, *draw)))
            }
        };
        let history = History { draw: *draw, age: 0, guess: None, variables: state.origins.clone(), practice: None };
        Slot { history, truth, state }
    }

    /// Shows the state its guess or its decisions. Under a wrong one there is no right answer to learn: what counts is
    /// the risk, and how the network recovers a step later.
    fn target(&mut self, shape: &Looped) -> Target<'_> {
        let Slot { history, truth, state } = self;
        let glance = shape.prunes_after().filter(|_| shape.search == Search::Tree && history.age == 0);
        state.turn = glance.map_or(usize::MAX, |loops| loops as usize);
        state.show(history.guess);
        let mut is_graded = history.guess.is_none_or(|variable| truth[state.origins[variable]]);
        if let Some(practice) = &history.practice {
            state.decisions.clone_from(&practice.decisions);
            is_graded = practice.first_wrong(state, truth).is_none();
        }
        (state, is_graded.then_some(&truth[..]))
    }

    /// Decides whether the board stays, and what it is shown next, as in mode `checked`.
    fn stays(&mut self, shape: &Looped, Regimen { stay, guesses, .. }: Regimen, rng: &mut Rng) -> bool {
        let Slot { history, truth, state } = self;
        history.age += 1;
        let searches_a_tree = shape.search == Search::Tree;
        let first_steps = shape.prunes_after().unwrap_or(PRUNE_AFTER).div_ceil(shape.depth as u64);
        if shape.prune && history.age == first_steps {
            if searches_a_tree && !history.draw.is_multiple_of(STRICTLY_PRUNED) {
                state.prune_below(LOOSE_PRUNING);
            } else {
                state.prune();
            }
            history.variables.clone_from(&state.origins);
        }
        let margin = if searches_a_tree { MARGIN } else { 0.0 };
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
            }
        }
        stay.keeps(history.age, is_right, rng)
    }
}

/// The flags that shape its training and not the network.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Regimen {
    #[serde(flatten)]
    pub stay: Stay,
    pub guesses: f64,
    pub random: Option<f64>,
    pub random_puzzles: Option<f64>,
}

pub(super) struct Batch {
    shape: Looped,
    regimen: Regimen,
    slots: Vec<Slot>,
    resident: Resident,
}

impl Batch {
    pub fn new(shape: Looped, regimen: Regimen) -> Batch {
        Batch { shape, regimen, slots: Vec::new(), resident: Resident::default() }
    }

    fn runner(&self, net: &DeviceNet, loops: u64) -> Runner {
        Runner::on(Backend::in_training(self.shape, net), net.puzzle, self.shape, Procedure::new(Mode::Network, loops))
    }
}

impl Learner for Batch {
    fn settings(&self) -> Map<String, Value> {
        json!(self.regimen).as_object().cloned().unwrap_or_default()
    }

    fn random_shares(&self) -> RandomShares {
        RandomShares {
            statements: self.regimen.random.unwrap_or(0.0),
            puzzles: self.regimen.random_puzzles.unwrap_or(0.0),
        }
    }

    fn is_portable(&self, placement: Placement) -> bool {
        self.shape.reads_statements() && !placement.needs_tensors
    }

    fn kept_boards(&self) -> Option<usize> {
        Some(self.slots.len())
    }

    fn step(&mut self, net: &DeviceNet, boards: Vec<Drawn>, rng: &mut Rng) -> (f64, Vec<Tensor>) {
        let (puzzle, shape) = (net.puzzle, &self.shape);
        let graphs_a_task = if shape.signed { 1 } else { GRAPHS_A_TASK };
        let boards = boards.par_iter().with_min_len(graphs_a_task);
        self.slots.par_extend(boards.map(|drawn| Slot::new(puzzle, shape, drawn)));
        let mut targets: Vec<Target> = self.slots.iter_mut().map(|slot| slot.target(shape)).collect();
        let (loss, mut gradients) =
            Backend::in_training(*shape, net).learn(&mut self.resident, &mut targets, shape.depth);
        clip(&mut gradients, self.is_portable(net.placement));
        self.slots.retain_mut(|slot| slot.stays(shape, self.regimen, rng));
        (loss, gradients)
    }

    fn affordable(&self, puzzle: &dyn Puzzle, boards: &[Drawn]) -> usize {
        let mut variables = 0;
        for (count, drawn) in boards.iter().enumerate() {
            if variables >= VALIDATED_VARIABLES {
                return count;
            }
            variables += puzzle.encode(&drawn.board, &drawn.label).len();
        }
        boards.len()
    }

    fn validation_cost(&self) -> f64 {
        self.shape.loops_for(VALIDATED_LAYERS) as f64 / (TRAINING_COST * self.shape.depth as f64)
    }

    fn measure(&self, net: &DeviceNet, boards: &[Drawn]) -> (f64, Vec<Grid>) {
        let (runner, puzzle) = (self.runner(net, self.shape.loops_for(VALIDATED_LAYERS) as u64), net.puzzle);
        let measure = |boards: &[Drawn]| {
            let grids: Vec<Grid> = boards.iter().map(|drawn| drawn.board.clone()).collect();
            runner.run_each(&grids, |place, answer, state| {
                let truth = puzzle.encode(&boards[place].board, &boards[place].label);
                (state.loss(&truth), state.open().count(), answer.grid)
            })
        };
        let results: Vec<_> = boards.par_chunks(runner.batch_size()).flat_map_iter(measure).collect();
        let (mut loss, mut variables, mut answers) = (0.0, 0, Vec::new());
        for (board_loss, open, answer) in results {
            loss += board_loss;
            variables += open;
            answers.extend(answer);
        }
        (loss / variables.max(1) as f64, answers)
    }

    fn raw_outputs(&self, net: &DeviceNet, board: &Grid, loops: u64) -> Vec<f32> {
        self.runner(net, loops).run_each(std::slice::from_ref(board), |_, _, state| state.board_beliefs()).remove(0)
    }

    fn save(&self) -> (Vec<SlotRecord>, Vec<f32>) {
        let record =
            |slot: &Slot| SlotRecord::deserialize(serde_json::json!(slot.history)).expect("a history has a draw");
        let numbers = self.resident.numbers(self.slots.iter().map(|slot| &slot.state)).concat();
        (self.slots.iter().map(record).collect(), numbers)
    }

    fn restore(&mut self, net: &DeviceNet, slots: Vec<(SlotRecord, Drawn)>) -> serde_json::Result<()> {
        self.slots.clear();
        self.resident = Resident::default();
        for (record, drawn) in slots {
            let mut slot = Slot {
                history: History::deserialize(serde_json::json!(record))?,
                ..Slot::new(net.puzzle, &self.shape, &drawn)
            };
            slot.state.keep(&slot.history.variables);
            self.slots.push(slot);
        }
        Ok(())
    }

    fn restore_numbers(&mut self, numbers: &[f32]) {
        let places = self.slots.iter_mut().flat_map(|slot| &mut slot.state.state);
        places.zip(numbers).for_each(|(place, &saved)| *place = saved);
    }
}
