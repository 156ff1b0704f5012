//! The two ways to answer with the looped network. All that either is given is a [`Question`]: it has no puzzle, and so
//! no solver, propagator or label.
//!
//! - `network` runs until the network has settled: see `alone`.
//! - `checked` asks the rule check after each round, which says only "done" or "try again". What is tried next is up to
//!   the model's search: `tree` or `retry`.

use super::alone::{self, Progress};
use super::backend::{Backend, Resident};
use super::retry::{Guesses, RESTART};
use super::tree::Tree;
use super::{ROUND, State};
use crate::looped::{Looped, Search};
use crate::{Mode, Procedure};
use gridsmith_puzzles::{Answer, Grid, Rng, Size, Work};
use rayon::prelude::*;
use std::collections::VecDeque;

const DEFAULT_LOOPS: u64 = 4096;
/// The graphs that are made at once.
const PREPARED: usize = 256;

type Reader<'a, From, To> = Box<dyn Fn(&From) -> To + Send + Sync + 'a>;

pub(super) struct Question<'a> {
    /// The graph, before the first loop.
    pub start: State,
    /// From a belief for each variable to an answer.
    pub decode: Reader<'a, [f32], Grid>,
    /// The rule check, which only mode `checked` is given.
    pub is_solution: Option<Reader<'a, Grid, bool>>,
    /// For its guesses.
    pub rng: Rng,
}

/// A looped model, and how it is run.
pub(super) struct Driver {
    pub backend: Backend,
    pub shape: Looped,
    pub procedure: Procedure,
}

/// One question on its way to an answer.
struct Attempt<'a> {
    /// Its place among the questions.
    place: usize,
    question: Question<'a>,
    state: State,
    answer: Grid,
    work: Work,
    progress: Progress,
    /// Of these two, it uses that of its model's search.
    guesses: Guesses,
    tree: Tree,
}

impl<'a> Attempt<'a> {
    fn new(place: usize, question: Question<'a>) -> Attempt<'a> {
        Attempt {
            place,
            state: question.start.clone(),
            question,
            answer: Grid::filled(Size::square(0), 0),
            work: Work::default(),
            progress: Progress::START,
            guesses: Guesses::default(),
            tree: Tree::first(),
        }
    }
}

/// The questions that wait for their turn.
struct Queue<'a, Ask> {
    count: usize,
    /// Makes the question of a place.
    ask: Ask,
    /// How many of them are prepared, running or done.
    begun: usize,
    prepared: VecDeque<Attempt<'a>>,
}

impl Driver {
    fn most_loops(&self) -> u64 {
        self.procedure.loops.unwrap_or(DEFAULT_LOOPS)
    }
    /// Runs the boards for at most so many more loops, and reads their answers. Each stops at the end of its round or
    /// of its budget, or where it is pruned.
    fn advance(&self, resident: &mut Resident, attempts: &mut [Attempt], loops: u64) {
        let pruning = self.shape.prunes_after();
        for Attempt { state, work, progress, tree, .. } in attempts.iter_mut() {
            let to_pruning = pruning.map(|after| after.saturating_sub(progress.age)).filter(|&left| left > 0);
            let (to_round, to_budget) = (ROUND - progress.age % ROUND, self.most_loops() - work.evaluations);
            state.turn = loops.min(to_round).min(to_budget).min(to_pruning.unwrap_or(loops)) as usize;
            if self.procedure.mode == Mode::Network && !self.procedure.no_heat && progress.age.is_multiple_of(ROUND) {
                alone::warm(&self.shape, state, progress.age);
            }
            // What is pruned is gone for good, so that is not judged in a chill.
            if self.searches_a_tree() && to_pruning.is_none() {
                state.chill(tree.chill());
            }
        }
        let mut states: Vec<&mut State> = attempts.iter_mut().map(|attempt| &mut attempt.state).collect();
        let longest_turn = states.iter().map(|state| state.turn).max().unwrap_or(0);
        self.backend.advance(resident, &mut states, longest_turn);
        attempts.par_iter_mut().for_each(|Attempt { question, state, answer, work, progress, .. }| {
            work.evaluations += state.turn as u64;
            progress.age += state.turn as u64;
            let latest = (question.decode)(&state.board_beliefs());
            progress.steady = if latest == *answer { progress.steady + 1 } else { 0 };
            *answer = latest;
            if pruning == Some(progress.age) {
                state.prune();
            }
            progress.note_unsure(state.unsure().count());
        });
    }

    /// Gives each of so many questions to `finish` as it ends: its place, its answer, and its state, which may be on
    /// the device.
    pub fn run<'a, T>(
        &self,
        count: usize,
        ask: impl Fn(usize) -> Question<'a> + Sync,
        finish: impl Fn(&Resident, usize, Answer, State) -> T,
    ) -> Vec<T> {
        let (most_loops, mut resident) = (self.most_loops(), Resident::default());
        let mut queue = Queue { count, ask, begun: 0, prepared: VecDeque::new() };
        let (mut running, mut results) = (Vec::<Attempt>::new(), Vec::new());
        loop {
            self.admit(&mut queue, &mut running);
            if running.is_empty() {
                break;
            }
            self.advance(&mut resident, &mut running, ROUND);
            let has_ended = |attempt: &Attempt| attempt.work.evaluations == most_loops || self.is_finished(attempt);
            let mut ended = running.par_iter().map(has_ended).collect::<Vec<bool>>().into_iter();
            for Attempt { place, answer, work, state, .. } in running.extract_if(.., |_| ended.next() == Some(true)) {
                results.push((place, finish(&resident, place, Answer::attempt(answer, work), state)));
            }
            if self.procedure.mode == Mode::Checked {
                self.search_on(&resident, &mut running);
            }
        }
        results.sort_by_key(|&(place, _)| place);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// Starts as many boards as the working memory has room for. The vector path takes one at a time.
    fn admit<'a>(&self, queue: &mut Queue<'a, impl Fn(usize) -> Question<'a> + Sync>, running: &mut Vec<Attempt<'a>>) {
        let bytes = |Attempt { state, .. }: &Attempt| {
            let of_tree = if self.searches_a_tree() { Tree::most_bytes(state, &self.shape) } else { 0 };
            self.shape.bytes_on_a_device(&state.graph) + of_tree
        };
        let (most, mut taken) = (self.backend.working_bytes().unwrap_or(0), running.iter().map(bytes).sum::<u64>());
        while running.is_empty() || taken < most {
            if queue.prepared.is_empty() {
                let (ask, places) = (&queue.ask, queue.begun..queue.count.min(queue.begun + PREPARED));
                queue.begun = places.end;
                queue.prepared.par_extend(places.into_par_iter().map(|place| Attempt::new(place, ask(place))));
            }
            let Some(attempt) = queue.prepared.pop_front() else { return };
            taken += bytes(&attempt);
            running.push(attempt);
        }
    }

    /// The network's answer after each loop, with no guesses.
    pub fn replay(&self, question: Question) -> Vec<Grid> {
        let (mut attempts, mut resident) = ([Attempt::new(0, question)], Resident::default());
        let frame = |_| {
            self.advance(&mut resident, &mut attempts, 1);
            attempts[0].answer.clone()
        };
        (0..self.most_loops()).map(frame).collect()
    }

    fn is_finished(&self, Attempt { question, answer, progress, .. }: &Attempt) -> bool {
        match &question.is_solution {
            None => progress.has_settled(&self.shape),
            Some(is_solution) => progress.steady == 0 && is_solution(answer),
        }
    }

    fn searches_a_tree(&self) -> bool {
        self.procedure.mode == Mode::Checked && self.shape.search == Search::Tree
    }

    /// Chooses what the network is shown next, on boards that the rule check has not passed.
    fn search_on(&self, resident: &Resident, attempts: &mut [Attempt]) {
        if !self.searches_a_tree() {
            return attempts.par_iter_mut().for_each(|attempt| {
                let Attempt { state, work, progress, guesses, question: Question { rng, .. }, .. } = attempt;
                if progress.age < RESTART { guesses.go_on(state, progress, work, rng) } else { self.restart(attempt) }
            });
        }
        let is_due = |attempt: &&mut Attempt| attempt.tree.is_due(&self.shape, &attempt.progress);
        let mut due: Vec<&mut Attempt> = attempts.iter_mut().filter(is_due).collect();
        resident.bring_back(due.iter_mut().map(|attempt| &mut attempt.state));
        due.into_par_iter().for_each(|attempt| {
            let Attempt { state, work, progress, tree, question: Question { rng, .. }, .. } = attempt;
            if tree.is_spent() {
                self.restart(attempt)
            } else {
                tree.go_on(&self.shape, state, progress.age, work, rng)
            }
        });
    }

    /// Begins the board afresh. The work done so far still counts.
    fn restart(&self, attempt: &mut Attempt) {
        attempt.work.rollbacks += 1;
        attempt.state.clone_from(&attempt.question.start);
        attempt.progress = Progress::START;
        attempt.guesses = Guesses::default();
        if self.searches_a_tree() {
            attempt.tree = Tree::later(&mut attempt.question.rng);
        }
    }
}
