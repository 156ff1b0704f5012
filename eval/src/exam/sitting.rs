//! A model answering a set of boards, under each limit on its loops.

use super::Subject;
use crate::score::{slice, solved};
use crate::{Modes, Score, Slice, answer_all};
use gridsmith_data::Example;
use gridsmith_puzzles::{Answer, Answerer, Grid, Puzzle};

const DEFAULT_LOOPS: [u64; 6] = [4, 16, 64, 256, 1024, 4096];
/// A barely trained looped model uses all its loops on every board. So unless a number of fresh boards is asked for, a
/// few are tried first, and their number is cut to what takes this many loops of one variable: about a minute.
const VARIABLE_LOOPS: u64 = 100_000_000;
const PROBE_BOARDS: usize = 20;
const FEWEST_BOARDS: usize = 50;

pub(super) struct Sitting<'a> {
    pub puzzle: &'static dyn Puzzle,
    pub subject: &'a dyn Subject,
    /// Rising.
    limits: Vec<u64>,
    /// Whether the model loops and retries. Any other answers in one pass, the same in both modes.
    loops: bool,
}

fn boards_of(examples: &[Example]) -> Vec<Grid> {
    examples.iter().map(|example| example.board.clone()).collect()
}

impl<'a> Sitting<'a> {
    pub fn new(puzzle: &'static dyn Puzzle, subject: &'a dyn Subject, limits: &[u64], loops: bool) -> Self {
        let mut limits = if limits.is_empty() { DEFAULT_LOOPS.to_vec() } else { limits.to_vec() };
        limits.sort_unstable();
        limits.dedup();
        Sitting { puzzle, subject, limits, loops }
    }

    fn answerers(&self) -> Modes<Box<dyn Answerer>> {
        self.subject.answerers(self.limits[self.limits.len() - 1])
    }

    /// How many of these boards can be scored, if not all. It counts loops and not time, so it never varies.
    pub fn affordable(&self, examples: &[Example]) -> Option<usize> {
        if !self.loops {
            return None;
        }
        let boards = boards_of(&examples[..examples.len().min(PROBE_BOARDS)]);
        let answers = answer_all(&*self.answerers().checked, &boards).answers;
        let cost = |(board, answer): (&Grid, &Answer)| {
            self.puzzle.graph(board).variables.len() as u64 * answer.work.evaluations
        };
        let total: u64 = boards.iter().zip(&answers).map(cost).sum();
        let count = (VARIABLE_LOOPS * boards.len() as u64 / total.max(1)) as usize;
        Some(count.max(FEWEST_BOARDS)).filter(|&count| count < examples.len())
    }

    /// The score under the largest limit, and the answers in mode `network`.
    pub fn score(&self, examples: &[Example]) -> (Score, Vec<Answer>) {
        let (boards, answerers) = (boards_of(examples), self.answerers());
        let network = answer_all(&*answerers.network, &boards);
        let checked = self.loops.then(|| answer_all(&*answerers.checked, &boards));
        let answered = Modes { network: &network, checked: checked.as_ref().unwrap_or(&network) };
        let answers = answered.map(|answered| &answered.answers[..]);

        let mut score = Score::of(self.puzzle, examples, answers.network, answers.checked);
        score.seconds_per_board = Some(answered.map(|answered| answered.seconds / boards.len() as f64));
        if self.loops {
            score.by_loops = self.limits.iter().map(|&limit| self.under(limit, examples, answers)).collect();
        }
        (score, network.answers)
    }

    /// The boards solved under a lower limit, given the answers under the largest.
    fn under(&self, limit: u64, examples: &[Example], answers: Modes<&[Answer]>) -> Slice {
        let answerers = self.subject.answerers(limit);
        let network = self.cut_short(&*answerers.network, limit, examples, answers.network);
        let checked = if self.subject.checks_after(limit) {
            // At this limit the rule check has already said "try again" to every board that went on.
            let passed = solved(self.puzzle, examples, answers.checked).into_iter().zip(answers.checked);
            passed.map(|(passed, answer)| passed && answer.work.evaluations <= limit).collect()
        } else {
            self.cut_short(&*answerers.checked, limit, examples, answers.checked)
        };
        slice(limit.to_string(), 0..examples.len(), Modes { network: &network, checked: &checked })
    }

    /// A board that finished within the limit would end the same way under it. The others are run again.
    fn cut_short(&self, answerer: &dyn Answerer, limit: u64, examples: &[Example], answers: &[Answer]) -> Vec<bool> {
        let cut: Vec<usize> = (0..examples.len()).filter(|&at| answers[at].work.evaluations > limit).collect();
        let boards: Vec<Grid> = cut.iter().map(|&at| examples[at].board.clone()).collect();
        let mut answers = answers.to_vec();
        for (at, answer) in cut.into_iter().zip(answer_all(answerer, &boards).answers) {
            answers[at] = answer;
        }
        solved(self.puzzle, examples, &answers)
    }
}
