//! The loss and the gradient of one training step.

use crate::feed::{Deck, Drawn, Feed};
use crate::optimiser::clip;
use crate::options::Plan;
use gridsmith_data::Result;
use gridsmith_models::looped::{Engine, Lesson, PRUNE_AFTER, Thought};
use gridsmith_models::{Architecture, Model, Weights};
use gridsmith_puzzles::{Grid, Rng, Stream, seeded};
use rand::Rng as _;
use serde::{Deserialize, Serialize};
use tch::Tensor;

/// The share of solved boards that stay for another step, so that the network learns to hold on to a solution.
const HOLD_SHARE: f64 = 0.1;

/// What a checkpoint keeps of a seat, besides its state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Place {
    draw: u64,
    /// The steps that the board has been in the batch.
    age: u64,
    guess: Option<usize>,
    /// The variables that pruning has left.
    variables: Vec<usize>,
}

/// One board of a looped model's batch. It stays from step to step with its state, until it is solved or too old.
struct Seat {
    place: Place,
    truth: Vec<bool>,
    thought: Thought,
}

impl Seat {
    fn new(model: &Model, drawn: &Drawn) -> Seat {
        let thought = Thought::new(model.puzzle.graph(&drawn.board), model.architecture.width);
        let place = Place { draw: drawn.draw, age: 0, guess: None, variables: thought.origins.clone() };
        Seat { place, truth: model.puzzle.encode(&drawn.board, &drawn.label), thought }
    }

    /// Decides whether the board stays, and whether it is shown one of the network's guesses, as in mode `checked`.
    fn stays(&mut self, architecture: &Architecture, most_steps: u64, guesses: f64, rng: &mut Rng) -> bool {
        self.place.age += 1;
        let first_steps = PRUNE_AFTER.div_ceil(architecture.depth as u64);
        if architecture.prune && self.place.age == first_steps {
            self.thought.prune();
            self.place.variables.clone_from(&self.thought.origins);
        }
        let Thought { beliefs, origins, .. } = &self.thought;
        let right = self.thought.open().all(|variable| (beliefs[variable] > 0.0) == self.truth[origins[variable]]);
        let is_shown_one = !right && self.place.age > first_steps && rng.random_bool(guesses);
        self.place.guess = is_shown_one.then(|| self.thought.draw_guess(rng)).flatten();
        self.place.age < most_steps && (!right || rng.random_bool(HOLD_SHARE))
    }
}

#[derive(Default)]
pub(crate) struct Learner {
    /// Only a looped model has any.
    seats: Vec<Seat>,
}

impl Learner {
    /// `last_draw` ends a budget of epochs, and with it the last batch of a fixed network.
    pub fn step(
        &mut self,
        model: &Model,
        plan: &Plan,
        feed: &mut Feed,
        step: u64,
        last_draw: u64,
    ) -> Result<(f64, Vec<Tensor>)> {
        let rng = &mut seeded(plan.seed, Stream::Step, step);
        let Some((most_steps, guesses)) = plan.stay.zip(plan.guesses) else {
            let (mut boards, mut labels): (Vec<Grid>, Vec<Grid>) = Default::default();
            while boards.len() < plan.batch_size && (boards.is_empty() || feed.next_draw < last_draw) {
                let Drawn { board, label, .. } = feed.deal()?;
                boards.push(board);
                labels.push(label);
            }
            // libtorch's random state cannot be saved, so dropout starts afresh from (seed, step).
            tch::manual_seed(rng.random::<u32>().into());
            let loss = model.loss(&model.outputs(&boards, true), &labels);
            let gradients = Tensor::run_backward(&[&loss], &model.weights.tensors, false, false);
            return Ok((loss.double_value(&[]), gradients));
        };

        while self.seats.len() < plan.batch_size {
            self.seats.push(Seat::new(model, &feed.deal()?));
        }
        self.seats.iter_mut().for_each(|seat| seat.thought.show(seat.place.guess));
        // Under a wrong guess there is no right answer to learn. The lesson comes a step later: how to recover.
        let lessons = self.seats.iter_mut().map(|Seat { place, truth, thought }| {
            let graded = place.guess.is_none_or(|variable| truth[thought.origins[variable]]);
            (thought, graded.then_some(&truth[..]))
        });
        let (loss, mut gradients) =
            Engine::new(model).learn(&mut lessons.collect::<Vec<Lesson>>(), model.architecture.depth);
        clip(&mut gradients);
        self.seats.retain_mut(|seat| seat.stays(&model.architecture, most_steps, guesses, rng));
        Ok((loss, gradients))
    }

    /// The seats' places, and their states end to end.
    pub fn save(&self) -> (Vec<Place>, Tensor) {
        let states: Vec<f32> = self.seats.iter().flat_map(|seat| &seat.thought.state).copied().collect();
        (self.seats.iter().map(|seat| seat.place.clone()).collect(), Tensor::from_slice(&states))
    }

    /// A tensor of the shape that [`Learner::save`] gave with these places.
    pub fn room_for(model: &Model, places: &[Place]) -> Tensor {
        let length = places.iter().map(|place| place.variables.len() * model.architecture.width).sum();
        Tensor::from_slice(&vec![0f32; length])
    }

    pub fn restore(model: &Model, deck: &mut Deck, places: Vec<Place>, states: &Tensor) -> Result<Learner> {
        let (mut states, mut seats) = (Weights::values(states).into_iter(), Vec::new());
        for place in places {
            let drawn = deck.get(place.draw)?.ok_or("the checkpoint names a board with no label".to_string())?;
            let mut seat = Seat { place, ..Seat::new(model, &drawn) };
            seat.thought.keep(&seat.place.variables);
            seat.thought.state.iter_mut().zip(&mut states).for_each(|(old, saved)| *old = saved);
            seats.push(seat);
        }
        Ok(Learner { seats })
    }
}
