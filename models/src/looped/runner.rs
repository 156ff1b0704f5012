//! The two ways to answer a board with the looped network. Neither sees a solver, a propagator or a label.
//!
//! - `network` runs until the network has stopped changing its answer, or has long stopped getting surer.
//! - `checked` asks the rule check after each round, which says only "done" or "try again". When the network stalls,
//!   it is shown a guess drawn from its own beliefs, for a while. Now and then it starts afresh.

use super::backend::{Backend, Resident};
use super::{PRESENT_KINDS, PRUNE_AFTER, State, bytes_on_a_device, kinds};
use crate::{Blueprint, Kinds, Mode, Net, Placement, Procedure};
use gridsmith_puzzles::search::board_rng;
use gridsmith_puzzles::{Answer, Answerer, Grid, Puzzle, Rng, Work};
use rand::Rng as _;
use rayon::prelude::*;
use std::collections::VecDeque;
use std::ops::RangeInclusive;

/// The loops between two looks at the beliefs.
pub const ROUND: u64 = 4;

// Mode `network` stops at the first of these.
/// Rounds with the same answer, if the network is sure of every variable, and if it is not.
const STEADY_IF_SURE: u64 = 4;
const STEADY_IF_UNSURE: u64 = 32;
/// Rounds without progress, which is a new low in the number of unsure variables.
const GIVE_UP: u64 = 128;

// Mode `checked` guesses after so many rounds without progress, but leaves a fresh start alone for some loops.
const STALLED: u64 = 2;
const FIRST_GUESS: u64 = 32;
/// A large board is stuck in many places at once, so it gets a further guess for so many unsure variables.
const UNSURE_PER_GUESS: usize = 200;
/// The rounds for which a guess is shown. It must go again, or the network could never take a wrong one back.
const GUESS_LIFE: RangeInclusive<u64> = 2..=8;
/// The loops between two fresh starts.
const RESTART: u64 = 256;
/// Each later start gets a guess this early, or it would jump to the same wrong conclusions as the first.
const EARLY_GUESS: u64 = 8;

/// A device works through a long queue, so that it is seldom left with only the last few slow boards.
const QUEUE_OF_A_DEVICE: usize = 1 << 15;
/// The graphs that are made at once.
const PREPARED: usize = 256;

/// A looped model, and how it is run.
pub struct Runner {
    puzzle: &'static dyn Puzzle,
    backend: Backend,
    kinds: Kinds,
    width: usize,
    prunes: bool,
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
    /// Loops since the last fresh start.
    age: u64,
    /// Rounds in a row in which the answer has stayed the same.
    steady: u64,
    /// The fewest unsure variables since the last guess, and the rounds since that was reached.
    progress: (usize, u64),
    /// Each guess, and the age at which it is withdrawn.
    guesses: Vec<(usize, u64)>,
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
        Runner { puzzle, backend, width: blueprint.width, kinds: kinds(blueprint), prunes: blueprint.prune, procedure }
    }

    fn start<'a>(&self, place: usize, board: &'a Grid) -> Attempt<'a> {
        Attempt {
            place,
            board,
            state: State::new(self.puzzle.graph(board), self.width),
            answer: Grid::filled(board.size, u8::MAX),
            work: Work::default(),
            age: 0,
            steady: 0,
            progress: (usize::MAX, 0),
            guesses: Vec::new(),
            rng: board_rng(self.procedure.seed, board),
        }
    }

    /// Runs the boards for more loops, and reads their answers.
    fn advance(&self, resident: &mut Resident, attempts: &mut [Attempt], loops: u64) {
        let mut states: Vec<&mut State> = attempts.iter_mut().map(|attempt| &mut attempt.state).collect();
        self.backend.advance(resident, &mut states, loops as usize);
        attempts.par_iter_mut().for_each(|attempt| {
            attempt.work.evaluations += loops;
            attempt.age += loops;
            let answer = self.puzzle.decode(attempt.board, &attempt.state.board_beliefs());
            attempt.steady = if answer == attempt.answer { attempt.steady + 1 } else { 0 };
            attempt.answer = answer;
            if self.prunes && attempt.age == PRUNE_AFTER {
                attempt.state.prune();
            }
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
            // A board takes over the room of one that has ended, unless their short last rounds would then differ.
            if running.is_empty() || most_loops.is_multiple_of(ROUND) {
                self.admit(&mut queue, &mut running);
            }
            let Some(first) = running.first() else { break };
            let loops = ROUND.min(most_loops - first.work.evaluations);
            if loops > 0 {
                self.advance(&mut resident, &mut running, loops);
            }
            let has_ended = |attempt: &mut Attempt| {
                loops == 0 || self.is_finished(attempt) || attempt.work.evaluations == most_loops
            };
            let mut ended = running.par_iter_mut().map(has_ended).collect::<Vec<bool>>().into_iter();
            for Attempt { place, answer, work, state, .. } in running.extract_if(.., |_| ended.next() == Some(true)) {
                results.push((place, finish(&resident, place, Answer::attempt(answer, work), state)));
            }
        }
        results.sort_by_key(|&(place, _)| place);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// Starts as many boards as the working memory has room for. The vector path takes one at a time.
    fn admit<'a>(&self, queue: &mut Queue<'a>, running: &mut Vec<Attempt<'a>>) {
        let bytes = |attempt: &Attempt| bytes_on_a_device(&attempt.state.graph, self.width);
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

    fn is_finished(&self, attempt: &mut Attempt) -> bool {
        let unsure = attempt.state.unsure().count();
        let (fewest, since) = attempt.progress;
        attempt.progress = if unsure < fewest { (unsure, 0) } else { (fewest, since + 1) };
        if self.procedure.mode == Mode::Network {
            let steady = if unsure == 0 { STEADY_IF_SURE } else { STEADY_IF_UNSURE };
            return attempt.steady >= steady || attempt.progress.1 >= GIVE_UP;
        }
        if attempt.steady == 0 && self.puzzle.is_solution(attempt.board, &attempt.answer) {
            return true;
        }
        if attempt.age >= RESTART {
            let work = Work { rollbacks: attempt.work.rollbacks + 1, ..attempt.work };
            *attempt = Attempt {
                work,
                answer: attempt.answer.clone(),
                rng: attempt.rng.clone(),
                ..self.start(attempt.place, attempt.board)
            };
        } else {
            attempt.guess_if_stalled(unsure);
        }
        false
    }
}

impl Attempt<'_> {
    fn guess_if_stalled(&mut self, unsure: usize) {
        let is_early = self.work.rollbacks > 0 && self.age == EARLY_GUESS;
        if is_early || (self.progress.1 >= STALLED && self.age >= FIRST_GUESS) {
            for _ in 0..1 + unsure / UNSURE_PER_GUESS {
                let until = self.age + ROUND * self.rng.random_range(GUESS_LIFE);
                self.guesses.extend(self.state.draw_guess(&mut self.rng).map(|variable| (variable, until)));
                self.work.moves += 1;
            }
            self.progress = (unsure, 0);
        }
        self.guesses.retain(|&(_, until)| until > self.age);
        self.state.show(self.guesses.iter().map(|&(variable, _)| variable));
    }
}

impl Answerer for Runner {
    /// A model from before a puzzle's graph got a further kind has no weights for it.
    fn check(&self, board: &Grid) -> Result<(), String> {
        let Kinds { variable_kinds, group_kinds } = self.kinds;
        if variable_kinds >= PRESENT_KINDS.variable_kinds && group_kinds >= PRESENT_KINDS.group_kinds {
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
