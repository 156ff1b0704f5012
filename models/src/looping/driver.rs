//! The two ways to answer with a network that loops. All that either is given is a [`Question`]: it has no puzzle, and so
//! no solver, propagator or label.
//!
//! - `network` runs until the network has settled.
//! - `checked` asks the rule check after each round, which says only "done" or "try again". What is tried next is up to
//!   the network.

use super::{Progress, ROUND};
use crate::{Mode, Procedure};
use gridsmith_puzzles::search::board_rng;
use gridsmith_puzzles::{Answer, Grid, Puzzle, Rng, Size, Work};
use rayon::prelude::*;
use std::collections::VecDeque;

const DEFAULT_LOOPS: u64 = 4096;
/// The questions that are made at once.
const PREPARED: usize = 256;

type Reader<'a, From, To> = Box<dyn Fn(&From) -> To + Send + Sync + 'a>;

/// A network with its weights, as far as the driver knows it.
pub(crate) trait Looper: Sync {
    /// One board as the network works on it.
    type Run: Send;
    /// What it keeps of all the running boards together.
    type Resident: Default;

    /// Runs each board for its turn, which it may cut short.
    fn advance(&self, resident: &mut Self::Resident, attempts: &mut [Attempt<Self::Run>], procedure: Procedure);
    /// After a turn, which has brought the run to this age.
    fn read(&self, run: &mut Self::Run, age: u64) -> Reading;
    /// Chooses what the network is shown next, on boards that the rule check has not passed.
    fn search_on(&self, resident: &Self::Resident, attempts: &mut [Attempt<Self::Run>]);
    /// Whether mode `network` upsets a run that is stuck, so that it is worth going on with.
    fn wanders(&self) -> bool;
    /// The memory that the running boards may take together. With none, it takes one at a time.
    fn working_bytes(&self) -> u64;
    fn bytes(&self, run: &Self::Run, mode: Mode) -> u64;
}

pub(crate) struct Reading {
    pub beliefs: Vec<f32>,
    /// How many choices it has not made up its mind about.
    pub unsure: usize,
}

pub(crate) struct Question<'a, Run> {
    pub run: Run,
    /// From its beliefs to an answer.
    pub decode: Reader<'a, [f32], Grid>,
    /// The rule check, which only mode `checked` is given.
    pub is_solution: Option<Reader<'a, Grid, bool>>,
    /// For its guesses and its noise.
    pub rng: Rng,
}

impl<'a, Run> Question<'a, Run> {
    pub fn of_board(
        puzzle: &'a dyn Puzzle,
        board: &'a Grid,
        procedure: Procedure,
        run: Run,
        decode: fn(&dyn Puzzle, &Grid, &[f32]) -> Grid,
    ) -> Self {
        let is_solution = move |answer: &Grid| puzzle.is_solution(board, answer);
        Question {
            run,
            decode: Box::new(move |beliefs| decode(puzzle, board, beliefs)),
            is_solution: (procedure.mode == Mode::Checked).then(|| Box::new(is_solution) as _),
            rng: board_rng(procedure.seed, board),
        }
    }
}

/// One question on its way to an answer.
pub(crate) struct Attempt<'a, Run> {
    /// Its place among the questions.
    place: usize,
    decode: Reader<'a, [f32], Grid>,
    is_solution: Option<Reader<'a, Grid, bool>>,
    answer: Grid,
    pub run: Run,
    pub rng: Rng,
    /// The loops that it is to be run for next.
    pub turn: u64,
    pub work: Work,
    pub progress: Progress,
}

impl<'a, Run> Attempt<'a, Run> {
    fn new(place: usize, Question { run, decode, is_solution, rng }: Question<'a, Run>) -> Self {
        let (answer, work) = (Grid::filled(Size::square(0), 0), Work::default());
        Attempt { place, decode, is_solution, answer, run, rng, turn: 0, work, progress: Progress::START }
    }

    /// Notes that its run has begun afresh. The work done so far still counts.
    pub fn note_restart(&mut self) {
        self.work.rollbacks += 1;
        self.progress = Progress::START;
    }
}

/// The questions that wait for their turn.
struct Queue<'a, Run, Ask> {
    count: usize,
    /// Makes the question of a place.
    ask: Ask,
    /// How many of them are prepared, running or done.
    begun: usize,
    prepared: VecDeque<Attempt<'a, Run>>,
}

/// A network that loops, and how it is run.
pub(crate) struct Driver<L> {
    pub looper: L,
    pub procedure: Procedure,
}

impl<L: Looper> Driver<L> {
    fn most_loops(&self) -> u64 {
        self.procedure.loops.unwrap_or(DEFAULT_LOOPS)
    }

    /// Runs the boards for at most so many more loops, and reads their answers. Each stops at the end of its round or
    /// of its budget.
    fn advance(&self, resident: &mut L::Resident, attempts: &mut [Attempt<L::Run>], loops: u64) {
        for Attempt { turn, work, progress, .. } in attempts.iter_mut() {
            let (to_round, to_budget) = (ROUND - progress.age % ROUND, self.most_loops() - work.evaluations);
            *turn = loops.min(to_round).min(to_budget);
        }
        self.looper.advance(resident, attempts, self.procedure);
        attempts.par_iter_mut().for_each(|Attempt { decode, run, turn, answer, work, progress, .. }| {
            work.evaluations += *turn;
            progress.age += *turn;
            let Reading { beliefs, unsure } = self.looper.read(run, progress.age);
            let latest = decode(&beliefs);
            progress.steady = if latest == *answer { progress.steady + 1 } else { 0 };
            *answer = latest;
            progress.note_unsure(unsure);
        });
    }

    /// Gives each of so many questions to `finish` as it ends: its place, its answer, and its run.
    pub fn run<'a, T>(
        &self,
        count: usize,
        ask: impl Fn(usize) -> Question<'a, L::Run> + Sync,
        finish: impl Fn(usize, Answer, L::Run) -> T,
    ) -> Vec<T> {
        let mut resident = L::Resident::default();
        let mut queue = Queue { count, ask, begun: 0, prepared: VecDeque::new() };
        let (mut running, mut results) = (Vec::new(), Vec::new());
        loop {
            self.admit(&mut queue, &mut running);
            if running.is_empty() {
                break;
            }
            self.advance(&mut resident, &mut running, ROUND);
            let ended: Vec<bool> = running.par_iter_mut().map(|attempt| self.has_ended(attempt)).collect();
            let mut ended = ended.into_iter();
            for Attempt { place, answer, work, run, .. } in running.extract_if(.., |_| ended.next() == Some(true)) {
                results.push((place, finish(place, Answer::attempt(answer, work), run)));
            }
            if self.procedure.mode == Mode::Checked {
                self.looper.search_on(&resident, &mut running);
            }
        }
        results.sort_by_key(|&(place, _)| place);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// Starts as many boards as the working memory has room for.
    fn admit<'a>(
        &self,
        queue: &mut Queue<'a, L::Run, impl Fn(usize) -> Question<'a, L::Run> + Sync>,
        running: &mut Vec<Attempt<'a, L::Run>>,
    ) {
        let bytes = |attempt: &Attempt<L::Run>| self.looper.bytes(&attempt.run, self.procedure.mode);
        let (most, mut taken) = (self.looper.working_bytes(), running.iter().map(bytes).sum::<u64>());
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
    pub fn replay(&self, question: Question<L::Run>) -> Vec<Grid> {
        let (mut attempts, mut resident) = ([Attempt::new(0, question)], L::Resident::default());
        let frame = |_| {
            self.advance(&mut resident, &mut attempts, 1);
            attempts[0].answer.clone()
        };
        (0..self.most_loops()).map(frame).collect()
    }

    fn has_ended(&self, Attempt { is_solution, answer, work, progress, .. }: &Attempt<L::Run>) -> bool {
        work.evaluations == self.most_loops()
            || match is_solution {
                None => progress.has_settled(self.looper.wanders()),
                Some(is_solution) => progress.steady == 0 && is_solution(answer),
            }
    }
}
