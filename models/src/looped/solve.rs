//! The two ways to answer a board with the looped network. Neither sees a solver, a propagator or a label.
//!
//! - `network` runs until the network is sure of every variable and has stopped changing its mind.
//! - `checked` asks the rule check after each round, which says only "done" or "try again". When the network stalls,
//!   it is shown a guess drawn from its own beliefs, for a while. Now and then it starts afresh.

use super::{Engine, Thought};
use crate::{Mode, Procedure};
use gridsmith_puzzles::search::board_rng;
use gridsmith_puzzles::{Answer, Answerer, Graph, Grid, Puzzle, Rng, Work};
use rand::Rng as _;

/// The loops between two looks at the beliefs.
const ROUND: u64 = 4;
/// Beliefs that move less than this in a round have come to rest.
const AT_REST: f32 = 1e-4;
fn knob(name: &str, default: f64) -> f64 {
    static K: std::sync::LazyLock<std::collections::HashMap<String, f64>> =
        std::sync::LazyLock::new(|| std::env::vars().filter_map(|(k, v)| Some((k, v.parse().ok()?))).collect());
    K.get(name).copied().unwrap_or(default)
}

pub struct Solver {
    puzzle: &'static dyn Puzzle,
    engine: Engine,
    procedure: Procedure,
}

/// One board on its way to an answer.
struct Attempt<'a> {
    board: &'a Grid,
    thought: Thought,
    answer: Grid,
    last_beliefs: Vec<f32>,
    work: Work,
    /// Rounds in a row in which the network was sure, and kept its answer.
    steady: u64,
    /// The fewest unsure variables since the last guess, and the rounds since that was reached.
    progress: (usize, u64),
    /// Each guess, and the loop at which it is withdrawn.
    guesses: Vec<(usize, u64)>,
    restart_at: u64,
    rng: Rng,
}

impl Solver {
    pub fn new(puzzle: &'static dyn Puzzle, engine: Engine, procedure: Procedure) -> Solver {
        Solver { puzzle, engine, procedure }
    }

    /// Answers the boards, and returns the network's last thought on each too.
    pub fn think(&self, boards: &[Grid]) -> Vec<(Answer, Thought)> {
        let start = |board| Attempt {
            board,
            thought: Thought::new(self.puzzle.graph(board), self.engine.width()),
            answer: Grid::filled(board.size, u8::MAX),
            last_beliefs: Vec::new(),
            work: Work::default(),
            steady: 0,
            progress: (usize::MAX, 0),
            guesses: Vec::new(),
            restart_at: knob("RESTART", 256.0) as u64,
            rng: board_rng(self.procedure.seed, board),
        };
        let mut attempts: Vec<Attempt> = boards.iter().map(start).collect();
        let mut running: Vec<&mut Attempt> = attempts.iter_mut().collect();
        let mut done = 0;
        while !running.is_empty() && done < self.procedure.loops {
            let loops = ROUND.min(self.procedure.loops - done);
            self.engine.advance(
                &mut running.iter_mut().map(|attempt| &mut attempt.thought).collect::<Vec<_>>(),
                loops as usize,
            );
            done += loops;
            running.retain_mut(|attempt| !self.is_finished(attempt, done));
        }
        attempts.into_iter().map(|attempt| (Answer::attempt(attempt.answer, attempt.work), attempt.thought)).collect()
    }

    /// The network's answer after each of its first loops, with no guesses.
    pub fn replay(&self, board: &Grid, loops: usize) -> Vec<Grid> {
        let mut thought = Thought::new(self.puzzle.graph(board), self.engine.width());
        let frame = |_| {
            self.engine.advance(&mut [&mut thought], 1);
            self.puzzle.decode(board, &thought.beliefs)
        };
        (0..loops).map(frame).collect()
    }

    fn is_finished(&self, attempt: &mut Attempt, loops: u64) -> bool {
        attempt.work.evaluations = loops;
        let answer = self.puzzle.decode(attempt.board, &attempt.thought.beliefs);
        let changed = answer != std::mem::replace(&mut attempt.answer, answer.clone());
        let unsure = attempt.thought.unsure().count();
        attempt.steady = if changed || unsure > 0 { 0 } else { attempt.steady + 1 };
        if self.procedure.mode == Mode::Network {
            let before = std::mem::replace(&mut attempt.last_beliefs, attempt.thought.beliefs.clone());
            let at_rest =
                !changed && before.iter().zip(&attempt.last_beliefs).all(|(old, new)| (old - new).abs() < AT_REST);
            return at_rest || attempt.steady == knob("STEADY", 4.0) as u64;
        }
        if changed && self.puzzle.is_solution(attempt.board, &attempt.answer) {
            return true;
        }
        attempt.try_again(loops, unsure);
        false
    }
}

impl Attempt<'_> {
    fn try_again(&mut self, loops: u64, unsure: usize) {
        let thought = &mut self.thought;
        self.progress = if unsure < self.progress.0 { (unsure, 0) } else { (self.progress.0, self.progress.1 + 1) };
        if loops >= self.restart_at || self.steady == 4 {
            thought.state.fill(0.0);
            self.guesses.clear();
            (self.progress, self.restart_at) = ((usize::MAX, 0), loops + knob("RESTART", 256.0) as u64);
            self.work.rollbacks += 1;
            if self.steady == 4 {
                self.progress = (0, 0);
            }
        } else if self.progress.1 >= knob("STALL", 2.0) as u64 && loops >= knob("FIRST", 32.0) as u64 {
            for _ in 0..1 + unsure / knob("PER", 200.0) as usize {
                let lifetime = ROUND * self.rng.random_range(2..=knob("LIFE", 8.0) as u64);
                self.guesses.extend(thought.draw_guess(&mut self.rng).map(|variable| (variable, loops + lifetime)));
                self.work.moves += 1;
            }
            self.progress = (unsure, 0);
        }
        self.guesses.retain(|&(_, until)| until > loops);
        thought.kinds.copy_from_slice(&thought.graph.variables);
        self.guesses.iter().for_each(|&(variable, _)| thought.kinds[variable] = Graph::GIVEN);
    }
}

impl Answerer for Solver {
    fn batch_size(&self) -> usize {
        if matches!(self.engine, Engine::Fused(_)) { 1 } else { 512 }
    }

    fn answer(&self, boards: &[Grid]) -> Vec<Answer> {
        self.think(boards).into_iter().map(|(answer, _)| answer).collect()
    }
}
