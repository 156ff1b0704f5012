//! The looped network as the driver runs it: with `heat` in mode `network`, and in mode `checked` with its search, which
//! is `retry`, or `tree` and perhaps `scatter` in turn.

use super::backend::{Backend, Resident};
use super::retry::{Guesses, RESTART};
use super::tree::Tree;
use super::{Looped, Search, State, heat, scatter};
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
    stage: Stage,
}

/// How mode `checked` searches, until the next fresh start.
enum Stage {
    Retry(Guesses),
    Tree(Tree),
    Scatter,
}

impl GraphLooper {
    pub fn begin(&self, start: State) -> Run {
        let stage = match self.shape.search {
            Search::Retry => Stage::Retry(Guesses::default()),
            Search::Tree => Stage::Tree(Tree::first(&self.shape)),
        };
        Run { state: start.clone(), start, stage }
    }

    fn restart(&self, attempt: &mut Attempt<Run>) {
        attempt.note_restart();
        let Attempt { run, rng, .. } = attempt;
        run.state.clone_from(&run.start);
        run.stage = match run.stage {
            Stage::Retry(_) => Stage::Retry(Guesses::default()),
            Stage::Tree(_) if self.shape.scatters => Stage::Scatter,
            Stage::Tree(_) | Stage::Scatter => Stage::Tree(Tree::later(rng)),
        };
    }

    /// Whether a tree is to go on, for which its state must be on the host.
    fn is_tree_due(&self, Attempt { run, progress, .. }: &Attempt<Run>) -> bool {
        matches!(&run.stage, Stage::Tree(tree) if tree.is_due(&self.shape, progress))
    }

    fn go_on(&self, attempt: &mut Attempt<Run>) {
        let is_tree_due = self.is_tree_due(attempt);
        let Attempt { run: Run { state, stage, .. }, work, progress, rng, .. } = attempt;
        match stage {
            Stage::Retry(guesses) if progress.age < RESTART => guesses.go_on(state, progress, work, rng),
            Stage::Tree(_) if !is_tree_due => {}
            Stage::Tree(tree) if !tree.is_spent() => tree.go_on(&self.shape, state, progress.age, work, rng),
            Stage::Scatter if progress.age < scatter::FIRST_GUESS => {}
            Stage::Scatter if progress.age < scatter::LOOPS => scatter::go_on(state, work, rng),
            _ => self.restart(attempt),
        }
    }
}

impl Looper for GraphLooper {
    type Run = Run;
    type Resident = Resident;

    /// A turn also ends where its board is pruned.
    fn advance(&self, resident: &mut Resident, attempts: &mut [Attempt<Run>], procedure: Procedure) {
        let pruning = self.shape.prunes_after();
        for Attempt { run: Run { state, stage, .. }, turn, progress, .. } in attempts.iter_mut() {
            let to_pruning = pruning.map(|after| after.saturating_sub(progress.age)).filter(|&left| left > 0);
            *turn = to_pruning.map_or(*turn, |left| left.min(*turn));
            state.turn = *turn as usize;
            let is_heated = procedure.mode == Mode::Network || matches!(stage, Stage::Scatter);
            if is_heated && !procedure.no_heat && progress.age.is_multiple_of(ROUND) {
                heat::warm(&self.shape, state, progress.age);
            }
            // What is pruned is gone for good, so that is not judged in a chill.
            if let (Mode::Checked, Stage::Tree(tree), None) = (procedure.mode, stage, to_pruning) {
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
        let due = attempts.iter_mut().filter(|attempt| self.is_tree_due(attempt));
        resident.bring_back(due.map(|attempt| &mut attempt.run.state));
        attempts.par_iter_mut().for_each(|attempt| self.go_on(attempt));
    }

    fn wanders(&self) -> bool {
        self.shape.search == Search::Tree
    }

    fn working_bytes(&self) -> u64 {
        self.backend.working_bytes().unwrap_or(0)
    }

    fn bytes(&self, Run { state, .. }: &Run, mode: Mode) -> u64 {
        let searches_a_tree = mode == Mode::Checked && self.shape.search == Search::Tree;
        let of_tree = if searches_a_tree { Tree::most_bytes(state, &self.shape) } else { 0 };
        self.shape.bytes_on_a_device(&state.graph) + of_tree
    }
}
