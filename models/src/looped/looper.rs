//! The looped network as the driver runs it: with `heat` in mode `network`, and in mode `checked` with its search, which
//! is `tree` or `retry`.

use super::backend::{Backend, Resident};
use super::retry::{Guesses, RESTART};
use super::tree::Tree;
use super::{Looped, Search, State, heat};
use crate::looping::{Attempt, Looper, ROUND, Reading};
use crate::{Mode, Procedure};
use rayon::prelude::*;

pub(super) struct GraphLooper {
    pub backend: Backend,
    pub shape: Looped,
}

pub(super) struct Run {
    /// The graph, before the first loop.
    start: State,
    pub state: State,
    /// Of these two, it uses that of its model's search.
    guesses: Guesses,
    tree: Tree,
}

impl Run {
    pub fn new(start: State) -> Run {
        Run { state: start.clone(), start, guesses: Guesses::default(), tree: Tree::first() }
    }
}

impl GraphLooper {
    fn searches_a_tree(&self, mode: Mode) -> bool {
        mode == Mode::Checked && self.shape.search == Search::Tree
    }

    fn restart(&self, attempt: &mut Attempt<Run>) {
        attempt.note_restart();
        let Attempt { run, rng, .. } = attempt;
        run.state.clone_from(&run.start);
        run.guesses = Guesses::default();
        if self.shape.search == Search::Tree {
            run.tree = Tree::later(rng);
        }
    }
}

impl Looper for GraphLooper {
    type Run = Run;
    type Resident = Resident;

    /// A turn also ends where its board is pruned.
    fn advance(&self, resident: &mut Resident, attempts: &mut [Attempt<Run>], procedure: Procedure) {
        let pruning = self.shape.prunes_after();
        for Attempt { run: Run { state, tree, .. }, turn, progress, .. } in attempts.iter_mut() {
            let to_pruning = pruning.map(|after| after.saturating_sub(progress.age)).filter(|&left| left > 0);
            *turn = to_pruning.map_or(*turn, |left| left.min(*turn));
            state.turn = *turn as usize;
            if procedure.mode == Mode::Network && !procedure.no_heat && progress.age.is_multiple_of(ROUND) {
                heat::warm(&self.shape, state, progress.age);
            }
            // What is pruned is gone for good, so that is not judged in a chill.
            if self.searches_a_tree(procedure.mode) && to_pruning.is_none() {
                state.chill(tree.chill());
            }
        }
        let mut states: Vec<&mut State> = attempts.iter_mut().map(|attempt| &mut attempt.run.state).collect();
        let longest_turn = states.iter().map(|state| state.turn).max().unwrap_or(0);
        self.backend.advance(resident, &mut states, longest_turn);
    }

    fn read(&self, Run { state, .. }: &mut Run, age: u64) -> Reading {
        let beliefs = state.board_beliefs();
        if self.shape.prunes_after() == Some(age) {
            state.prune();
        }
        Reading { beliefs, unsure: state.unsure().count() }
    }

    fn search_on(&self, resident: &Resident, attempts: &mut [Attempt<Run>]) {
        if self.shape.search == Search::Retry {
            return attempts.par_iter_mut().for_each(|attempt| {
                let Attempt { run: Run { state, guesses, .. }, work, progress, rng, .. } = attempt;
                if progress.age < RESTART { guesses.go_on(state, progress, work, rng) } else { self.restart(attempt) }
            });
        }
        let is_due = |attempt: &&mut Attempt<Run>| attempt.run.tree.is_due(&self.shape, &attempt.progress);
        let mut due: Vec<_> = attempts.iter_mut().filter(is_due).collect();
        resident.bring_back(due.iter_mut().map(|attempt| &mut attempt.run.state));
        due.into_par_iter().for_each(|attempt| {
            let Attempt { run: Run { state, tree, .. }, work, progress, rng, .. } = attempt;
            if tree.is_spent() {
                self.restart(attempt)
            } else {
                tree.go_on(&self.shape, state, progress.age, work, rng)
            }
        });
    }

    fn wanders(&self) -> bool {
        self.shape.search == Search::Tree
    }

    fn working_bytes(&self) -> u64 {
        self.backend.working_bytes().unwrap_or(0)
    }

    fn bytes(&self, Run { state, .. }: &Run, mode: Mode) -> u64 {
        let of_tree = if self.searches_a_tree(mode) { Tree::most_bytes(state, &self.shape) } else { 0 };
        self.shape.bytes_on_a_device(&state.graph) + of_tree
    }
}
