//! How the looped network trains. A board stays in the batch with its state, until it is solved or too old.

use super::backend::{Backend, Resident, Target};
use super::{PRUNE_AFTER, Runner, State};
use crate::error::Result;
use crate::learner::{DeviceNet, Drawn, Learner, SlotRecord};
use crate::{Blueprint, Mode, Procedure, Regimen};
use gridsmith_puzzles::{Answerer, Grid, Puzzle, Rng};
use rand::Rng as _;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tch::Tensor;

/// The share of solved boards that stay for another step, so that the network learns to hold on to a solution.
const HOLD_SHARE: f64 = 0.1;
/// A validation is cut to about this many variables, and gets this many loops, to keep it quick.
const VALIDATED_VARIABLES: usize = 30_000;
const VALIDATED_LOOPS: u64 = 64;
/// A loop in training, with its gradient, costs about as much as this many without.
const TRAINING_COST: f64 = 3.0;
/// Fewer graphs are not worth waking another thread for.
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
}

/// One board of the batch.
struct Slot {
    history: History,
    truth: Vec<bool>,
    state: State,
}

impl Slot {
    fn new(puzzle: &dyn Puzzle, width: usize, drawn: &Drawn) -> Slot {
        let state = State::new(puzzle.graph(&drawn.board), width);
        let history = History { draw: drawn.draw, age: 0, guess: None, variables: state.origins.clone() };
        Slot { history, truth: puzzle.encode(&drawn.board, &drawn.label), state }
    }

    /// Shows the state its guess, if it has one. Under a wrong guess there is no right answer to learn: what counts
    /// comes a step later, in how the network recovers.
    fn target(&mut self) -> Target<'_> {
        let guess = self.history.guess;
        self.state.show(guess);
        let is_graded = guess.is_none_or(|variable| self.truth[self.state.origins[variable]]);
        (&mut self.state, is_graded.then_some(&self.truth[..]))
    }

    /// Decides whether the board stays, and whether it is shown one of the network's guesses, as in mode `checked`.
    fn stays(&mut self, blueprint: &Blueprint, most_steps: u64, guesses: f64, rng: &mut Rng) -> bool {
        let Slot { history, truth, state } = self;
        history.age += 1;
        let first_steps = PRUNE_AFTER.div_ceil(blueprint.depth as u64);
        if blueprint.prune && history.age == first_steps {
            state.prune();
            history.variables.clone_from(&state.origins);
        }
        let is_right = state.open().all(|variable| (state.beliefs[variable] > 0.0) == truth[state.origins[variable]]);
        let is_shown_one = !is_right && history.age > first_steps && rng.random_bool(guesses);
        history.guess = if is_shown_one { state.draw_guess(rng) } else { None };
        history.age < most_steps && (!is_right || rng.random_bool(HOLD_SHARE))
    }
}

pub(super) struct Batch {
    slots: Vec<Slot>,
    resident: Resident,
    most_steps: u64,
    guesses: f64,
}

impl Batch {
    pub fn new(regimen: Regimen) -> Batch {
        Batch {
            slots: Vec::new(),
            resident: Resident::default(),
            most_steps: regimen.stay.unwrap_or(1),
            guesses: regimen.guesses.unwrap_or(0.0),
        }
    }
}

impl Learner for Batch {
    fn kept_boards(&self) -> Option<usize> {
        Some(self.slots.len())
    }

    fn step(&mut self, net: &DeviceNet, boards: Vec<Drawn>, rng: &mut Rng) -> (f64, Vec<Tensor>) {
        let (puzzle, width) = (net.puzzle, net.blueprint.width);
        self.slots
            .par_extend(boards.par_iter().with_min_len(GRAPHS_A_TASK).map(|drawn| Slot::new(puzzle, width, drawn)));
        let mut targets: Vec<Target> = self.slots.iter_mut().map(Slot::target).collect();
        let (loss, mut gradients) =
            Backend::in_training(net).learn(&mut self.resident, &mut targets, net.blueprint.depth);
        clip(&mut gradients);
        self.slots.retain_mut(|slot| slot.stays(&net.blueprint, self.most_steps, self.guesses, rng));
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

    fn validation_cost(&self, net: &DeviceNet) -> f64 {
        VALIDATED_LOOPS as f64 / (TRAINING_COST * net.blueprint.depth as f64)
    }

    fn measure(&self, net: &DeviceNet, boards: &[Drawn]) -> (f64, Vec<Grid>) {
        let (runner, puzzle) = (runner(net, VALIDATED_LOOPS), net.puzzle);
        let measure = |boards: &[Drawn]| {
            let grids: Vec<Grid> = boards.iter().map(|drawn| drawn.board.clone()).collect();
            runner.run_each(&grids, |_, place, answer, state| {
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
        let (_, state) = runner(net, loops).run(std::slice::from_ref(board)).remove(0);
        state.board_beliefs()
    }

    fn save(&self) -> (Vec<SlotRecord>, Vec<f32>) {
        let record =
            |slot: &Slot| SlotRecord::deserialize(serde_json::json!(slot.history)).expect("a history has a draw");
        let numbers = self.resident.numbers(self.slots.iter().map(|slot| &slot.state)).concat();
        (self.slots.iter().map(record).collect(), numbers)
    }

    fn restore(&mut self, net: &DeviceNet, slots: Vec<(SlotRecord, Drawn)>) -> Result<()> {
        self.slots.clear();
        self.resident = Resident::default();
        for (record, drawn) in slots {
            let mut slot = Slot {
                history: History::deserialize(serde_json::json!(record))?,
                ..Slot::new(net.puzzle, net.blueprint.width, &drawn)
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

fn runner(net: &DeviceNet, loops: u64) -> Runner {
    let procedure = Procedure { mode: Mode::Network, loops, seed: 0 };
    Runner::on(Backend::in_training(net), net.puzzle, &net.blueprint, procedure)
}

/// Scales the gradients down together, if need be, to a length of 1.
fn clip(gradients: &mut [Tensor]) {
    let norms: Vec<Tensor> = gradients.iter().map(Tensor::norm).collect();
    let length = Tensor::stack(&norms, 0).norm().clamp_min(1.0);
    gradients.iter_mut().for_each(|gradient| *gradient /= &length);
}
