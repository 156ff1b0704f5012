//! The two ways to answer a board with the looped network. Neither sees a solver, a propagator or a label.
//!
//! - `network` runs until the network has stopped changing its answer, or has long stopped getting surer.
//! - `checked` asks the rule check after each round, which says only "done" or "try again". When the network stalls,
//!   it is shown a guess drawn from its own beliefs, for a while. Now and then it starts afresh.

use super::backend::Backend;
use super::{PRESENT_KINDS, PRUNE_AFTER, State, kinds};
use crate::{Blueprint, Kinds, Mode, Net, Placement, Procedure};
use gridsmith_puzzles::search::board_rng;
use gridsmith_puzzles::{Answer, Answerer, Grid, Puzzle, Rng, Work};
use rand::Rng as _;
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

const BOARDS_ON_A_DEVICE: usize = 512;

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

    fn start<'a>(&self, board: &'a Grid) -> Attempt<'a> {
        Attempt {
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
    fn advance(&self, attempts: &mut [&mut Attempt], loops: u64) {
        let mut states: Vec<&mut State> = attempts.iter_mut().map(|attempt| &mut attempt.state).collect();
        self.backend.advance(&mut states, loops as usize);
        for attempt in attempts {
            attempt.work.evaluations += loops;
            attempt.age += loops;
            let answer = self.puzzle.decode(attempt.board, &attempt.state.board_beliefs());
            attempt.steady = if answer == attempt.answer { attempt.steady + 1 } else { 0 };
            attempt.answer = answer;
            if self.prunes && attempt.age == PRUNE_AFTER {
                attempt.state.prune();
            }
        }
    }

    /// Answers the boards, and returns the network's last state on each too.
    pub fn run(&self, boards: &[Grid]) -> Vec<(Answer, State)> {
        let mut attempts: Vec<Attempt> = boards.iter().map(|board| self.start(board)).collect();
        let mut running: Vec<&mut Attempt> = attempts.iter_mut().collect();
        let mut left = self.procedure.loops;
        while !running.is_empty() && left > 0 {
            self.advance(&mut running, ROUND.min(left));
            left -= ROUND.min(left);
            running.retain_mut(|attempt| !self.is_finished(attempt));
        }
        attempts.into_iter().map(|attempt| (Answer::attempt(attempt.answer, attempt.work), attempt.state)).collect()
    }

    /// The network's answer after each of its first loops, with no guesses.
    pub fn replay(&self, board: &Grid, loops: usize) -> Vec<Grid> {
        let mut attempt = self.start(board);
        let frame = |_| {
            self.advance(&mut [&mut attempt], 1);
            attempt.answer.clone()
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
            *attempt =
                Attempt { work, answer: attempt.answer.clone(), rng: attempt.rng.clone(), ..self.start(attempt.board) };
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
        if matches!(self.backend, Backend::Fused(_)) { 1 } else { BOARDS_ON_A_DEVICE }
    }

    fn answer(&self, boards: &[Grid]) -> Vec<Answer> {
        self.run(boards).into_iter().map(|(answer, _)| answer).collect()
    }
}
