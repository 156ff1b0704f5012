//! The two ways to answer a board with the looped network. Neither sees a solver, a propagator or a label.
//!
//! - `network` runs until the network has settled: see `alone`.
//! - `checked` asks the rule check after each round, which says only "done" or "try again". What is tried next is up to
//!   the model's search: `tree` or `retry`.

use super::alone::{self, Course};
use super::backend::{Backend, Resident};
use super::retry::{Guesses, RESTART};
use super::state::prunes_after;
use super::tree::Tree;
use super::{State, bytes_on_a_device, kinds, present_kinds};
use crate::{Blueprint, Kinds, Mode, Net, Placement, Procedure, Search};
use gridsmith_puzzles::search::board_rng;
use gridsmith_puzzles::{Answer, Answerer, Grid, Puzzle, Rng, Work};
use rayon::prelude::*;
use std::collections::VecDeque;

/// The loops between two looks at the beliefs.
pub const ROUND: u64 = 4;

/// A device works through a long queue, so that it is seldom left with only the last few slow boards.
const QUEUE_OF_A_DEVICE: usize = 1 << 15;
/// The graphs that are made at once.
const PREPARED: usize = 256;

/// A looped model, and how it is run.
pub struct Runner {
    puzzle: &'static dyn Puzzle,
    backend: Backend,
    blueprint: Blueprint,
    procedure: Procedure,
}

/// One board on its way to an answer.
struct Attempt<'a> {
    /// Its place among the boards.
    place: usize,
    board: &'a Grid,
    state: State,
    answer: Grid,
    work: Work,
    course: Course,
    /// Of these two, it uses that of its model's search.
    guesses: Guesses,
    tree: Tree,
    rng: Rng,
}

/// The boards that wait for their turn.
struct Queue<'a> {
    boards: &'a [Grid],
    /// How many of them are prepared, running or done.
    begun: usize,
    prepared: VecDeque<Attempt<'a>>,
}

impl Runner {
    pub fn new(net: &Net, procedure: Procedure, placement: Placement) -> Runner {
        Runner::on(Backend::new(net, placement), net.puzzle, &net.blueprint, procedure)
    }

    pub(crate) fn on(
        backend: Backend,
        puzzle: &'static dyn Puzzle,
        blueprint: &Blueprint,
        procedure: Procedure,
    ) -> Runner {
        Runner { puzzle, backend, blueprint: blueprint.clone(), procedure }
    }

    fn start<'a>(&self, place: usize, board: &'a Grid) -> Attempt<'a> {
        Attempt {
            place,
            board,
            state: State::of_board(self.puzzle, board, self.blueprint.width),
            answer: Grid::filled(board.size, u8::MAX),
            work: Work::default(),
            course: Course::START,
            guesses: Guesses::default(),
            tree: Tree::first(),
            rng: board_rng(self.procedure.seed, board),
        }
    }

    /// Runs the boards for at most so many more loops, and reads their answers. Each stops at the end of its round or
    /// of its budget, or where it is pruned.
    fn advance(&self, resident: &mut Resident, attempts: &mut [Attempt], loops: u64) {
        let pruning = prunes_after(&self.blueprint);
        for Attempt { state, work, course, tree, .. } in attempts.iter_mut() {
            let to_pruning = pruning.map(|after| after.saturating_sub(course.age)).filter(|&left| left > 0);
            let (to_round, to_budget) = (ROUND - course.age % ROUND, self.procedure.loops - work.evaluations);
            state.turn = loops.min(to_round).min(to_budget).min(to_pruning.unwrap_or(loops)) as usize;
            if self.procedure.mode == Mode::Network && course.age.is_multiple_of(ROUND) {
                alone::warm(&self.blueprint, state, course.age);
            }
            // What is pruned is gone for good, so that is not judged in a chill.
            if self.searches_a_tree() && to_pruning.is_none() {
                state.chill(tree.chill());
            }
        }
        let mut states: Vec<&mut State> = attempts.iter_mut().map(|attempt| &mut attempt.state).collect();
        let longest_turn = states.iter().map(|state| state.turn).max().unwrap_or(0);
        self.backend.advance(resident, &mut states, longest_turn);
        attempts.par_iter_mut().for_each(|Attempt { board, state, answer, work, course, .. }| {
            work.evaluations += state.turn as u64;
            course.age += state.turn as u64;
            let latest = self.puzzle.decode(board, &state.board_beliefs());
            course.steady = if latest == *answer { course.steady + 1 } else { 0 };
            *answer = latest;
            if pruning == Some(course.age) {
                state.prune();
            }
            course.note_unsure(state.unsure().count());
        });
    }

    /// Answers the boards, and returns the network's last state on each too.
    pub fn run(&self, boards: &[Grid]) -> Vec<(Answer, State)> {
        self.run_each(boards, |resident, _, answer, mut state| {
            resident.bring_back([&mut state].into_iter());
            (answer, state)
        })
    }

    /// Gives each board to `finish` as it ends: its place, its answer, and its state, which may be on the device.
    pub(super) fn run_each<T>(&self, boards: &[Grid], finish: impl Fn(&Resident, usize, Answer, State) -> T) -> Vec<T> {
        let (most_loops, mut resident) = (self.procedure.loops, Resident::default());
        let mut queue = Queue { boards, begun: 0, prepared: VecDeque::new() };
        let (mut running, mut results) = (Vec::<Attempt>::new(), Vec::new());
        loop {
            self.admit(&mut queue, &mut running);
            if running.is_empty() {
                break;
            }
            if most_loops > 0 {
                self.advance(&mut resident, &mut running, ROUND);
            }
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
    fn admit<'a>(&self, queue: &mut Queue<'a>, running: &mut Vec<Attempt<'a>>) {
        let bytes = |Attempt { state, .. }: &Attempt| {
            let of_tree = if self.searches_a_tree() { Tree::most_bytes(state, &self.blueprint) } else { 0 };
            bytes_on_a_device(&state.graph, self.blueprint.width) + of_tree
        };
        let (most, mut taken) = (self.backend.working_bytes().unwrap_or(0), running.iter().map(bytes).sum::<u64>());
        while running.is_empty() || taken < most {
            if queue.prepared.is_empty() {
                let (boards, places) = (queue.boards, queue.begun..queue.boards.len().min(queue.begun + PREPARED));
                queue.begun = places.end;
                queue.prepared.par_extend(places.into_par_iter().map(|place| self.start(place, &boards[place])));
            }
            let Some(attempt) = queue.prepared.pop_front() else { return };
            taken += bytes(&attempt);
            running.push(attempt);
        }
    }

    /// The network's answer after each of its first loops, with no guesses.
    pub fn replay(&self, board: &Grid, loops: usize) -> Vec<Grid> {
        let (mut attempts, mut resident) = ([self.start(0, board)], Resident::default());
        let frame = |_| {
            self.advance(&mut resident, &mut attempts, 1);
            attempts[0].answer.clone()
        };
        (0..loops).map(frame).collect()
    }

    fn is_finished(&self, Attempt { board, answer, course, .. }: &Attempt) -> bool {
        match self.procedure.mode {
            Mode::Network => course.has_settled(&self.blueprint),
            Mode::Checked => course.steady == 0 && self.puzzle.is_solution(board, answer),
        }
    }

    fn searches_a_tree(&self) -> bool {
        self.procedure.mode == Mode::Checked && self.blueprint.search == Search::Tree
    }

    /// Chooses what the network is shown next, on boards that the rule check has not passed.
    fn search_on(&self, resident: &Resident, attempts: &mut [Attempt]) {
        if !self.searches_a_tree() {
            return attempts.par_iter_mut().for_each(|attempt| {
                let Attempt { state, work, course, guesses, rng, .. } = attempt;
                if course.age < RESTART { guesses.go_on(state, course, work, rng) } else { self.restart(attempt) }
            });
        }
        let is_due = |attempt: &&mut Attempt| attempt.tree.is_due(&self.blueprint, &attempt.course);
        let mut due: Vec<&mut Attempt> = attempts.iter_mut().filter(is_due).collect();
        resident.bring_back(due.iter_mut().map(|attempt| &mut attempt.state));
        due.into_par_iter().for_each(|attempt| {
            let Attempt { state, work, course, tree, rng, .. } = attempt;
            if tree.is_spent() {
                self.restart(attempt)
            } else {
                tree.go_on(&self.blueprint, state, course.age, work, rng)
            }
        });
    }

    /// Begins the board afresh. The work done so far still counts.
    fn restart(&self, attempt: &mut Attempt) {
        let work = Work { rollbacks: attempt.work.rollbacks + 1, ..attempt.work };
        let tree = if self.searches_a_tree() { Tree::later(&mut attempt.rng) } else { Tree::first() };
        let (answer, rng) = (attempt.answer.clone(), attempt.rng.clone());
        *attempt = Attempt { work, tree, answer, rng, ..self.start(attempt.place, attempt.board) };
    }
}

impl Answerer for Runner {
    /// A model from before a puzzle's graph got a further kind has no weights for it.
    fn check(&self, board: &Grid) -> Result<(), String> {
        let Kinds { variable_kinds, group_kinds } = kinds(&self.blueprint);
        let present = present_kinds(self.puzzle);
        if variable_kinds >= present.variable_kinds && group_kinds >= present.group_kinds {
            return Ok(());
        }
        let graph = self.puzzle.graph(board);
        let knows = |kinds: &[u8], count| kinds.iter().all(|&kind| usize::from(kind) < count);
        if knows(&graph.variables, variable_kinds) && knows(&graph.groups, group_kinds) {
            return Ok(());
        }
        Err(format!(
            "this board has more than the model's {variable_kinds} kinds of variable and {group_kinds} of group"
        ))
    }

    fn is_deterministic(&self) -> bool {
        self.procedure.mode == Mode::Network
    }

    fn batch_size(&self) -> usize {
        if matches!(self.backend, Backend::Fused(_)) { 1 } else { QUEUE_OF_A_DEVICE }
    }

    fn answer(&self, boards: &[Grid]) -> Vec<Answer> {
        self.run_each(boards, |_, _, answer, _| answer)
    }
}
