//! A model answering a set of boards, under each limit on its loops.

use super::outcome::{Attempt, Outcome};
use super::{ExamModes, ExamOptions, Subject};
use crate::mistakes::Diagnosis;
use crate::score::{slice, solved};
use crate::tables::or_empty;
use crate::tally::OpenCells;
use crate::{Analysis, Mistakes, Modes, Score, answer_all};
use gridsmith_data::Example;
use gridsmith_puzzles::{Answer, Answerer, Grid, Puzzle};
use rayon::prelude::*;

const DEFAULT_LOOPS: [u64; 6] = [4, 16, 64, 256, 1024, 4096];
/// A barely trained looped model uses all its loops on every board. So unless a number of fresh boards is asked for, a
/// few are tried first, and their number is cut to what takes this many loops of one variable: about a minute.
const VARIABLE_LOOPS: u64 = 100_000_000;
const PROBE_BOARDS: usize = 20;
const FEWEST_BOARDS: usize = 50;

pub(super) struct Scorer<'a> {
    pub puzzle: &'static dyn Puzzle,
    pub subject: &'a dyn Subject,
    /// Rising.
    limits: Vec<u64>,
    /// Whether the model loops and retries. Any other answers in one pass, the same in both modes.
    loops: bool,
    /// Whether a model with a fixed number of loops is run for each of `limits` instead.
    is_unrolled: bool,
    modes: ExamModes,
}

/// How each board of a set fares under one limit on the loops.
struct Limited {
    solved: Modes<Vec<bool>>,
    /// Empty where the answers were not needed.
    cells: Vec<OpenCells>,
}

fn boards_of(examples: &[Example]) -> Vec<Grid> {
    examples.iter().map(|example| example.board.clone()).collect()
}

impl<'a> Scorer<'a> {
    pub fn new(puzzle: &'static dyn Puzzle, subject: &'a dyn Subject, options: &ExamOptions, loops: bool) -> Self {
        let limits = &options.exam.loops;
        let mut limits = if limits.is_empty() { DEFAULT_LOOPS.to_vec() } else { limits.clone() };
        limits.sort_unstable();
        limits.dedup();
        let is_unrolled = subject.trained_loops().is_some() && !options.exam.loops.is_empty();
        Scorer {
            puzzle,
            subject,
            limits,
            loops,
            is_unrolled,
            modes: if loops { options.mode } else { ExamModes::Both },
        }
    }

    pub fn most_loops(&self) -> u64 {
        self.limits[self.limits.len() - 1]
    }

    fn answerers(&self) -> Modes<Box<dyn Answerer>> {
        self.answerers_for(self.most_loops())
    }

    fn answerers_for(&self, limit: u64) -> Modes<Box<dyn Answerer>> {
        let unrolled = self.is_unrolled.then(|| self.subject.unrolled(limit)).flatten();
        unrolled.as_deref().unwrap_or(self.subject).answerers(limit)
    }

    /// Those that the model was trained with, if it is made to run others.
    pub fn trained_loops(&self) -> Option<u64> {
        self.subject.trained_loops().filter(|_| self.is_unrolled)
    }

    /// How many of these boards can be scored, if not all. It counts loops and not time, so it never varies.
    pub fn affordable(&self, examples: &[Example]) -> Option<usize> {
        if !self.loops {
            return None;
        }
        let boards = boards_of(&examples[..examples.len().min(PROBE_BOARDS)]);
        let Modes { network, checked } = self.answerers();
        let answers = answer_all(&*if self.modes == ExamModes::Network { network } else { checked }, &boards).answers;
        let cost = |(board, answer): (&Grid, &Answer)| {
            self.puzzle.graph(board).variables.len() as u64 * answer.work.evaluations
        };
        let total: u64 = boards.iter().zip(&answers).map(cost).sum();
        let count = (VARIABLE_LOOPS * boards.len() as u64 / total.max(1)) as usize;
        Some(count.max(FEWEST_BOARDS)).filter(|&count| count < examples.len())
    }

    pub fn runs_network(&self) -> bool {
        self.modes != ExamModes::Checked
    }

    /// The score under the largest limit, and how each board fared.
    pub fn score(&self, examples: &[Example]) -> (Score, Mistakes, Vec<Outcome>) {
        let (boards, answerers) = (boards_of(examples), self.answerers());
        let is_run = Modes { network: self.runs_network(), checked: self.modes != ExamModes::Network };
        let mut first = answer_all(if is_run.network { &*answerers.network } else { &*answerers.checked }, &boards);
        if self.is_unrolled {
            first.answers.iter_mut().for_each(|answer| answer.work.evaluations = self.most_loops());
        }
        let second = (self.loops && self.modes == ExamModes::Both).then(|| answer_all(&*answerers.checked, &boards));
        let answered = Modes { network: &first, checked: second.as_ref().unwrap_or(&first) };
        let answers = answered.map(|answered| &answered.answers[..]);

        let mut score = Score::of(self.puzzle, examples, answers.network, answers.checked);
        score.seconds_per_board = Some(answered.map(|answered| answered.seconds / boards.len() as f64));
        let limits = self.limits.iter().filter(|_| self.loops || self.is_unrolled);
        let mut by_loops: Vec<_> = limits.map(|&limit| (Some(limit), self.under(limit, examples, answers))).collect();
        for (limit, Limited { solved: Modes { network, checked }, .. }) in &by_loops {
            score.by_loops.push(slice(or_empty(*limit), 0..examples.len(), Modes { network, checked }));
        }
        score.keep_only(is_run);
        if by_loops.is_empty() {
            by_loops.push((None, self.judged(examples, answers.network)));
        }

        let attempt = |at: usize, (loops, Limited { solved, cells }): &(Option<u64>, Limited)| Attempt {
            loops: *loops,
            solved: Modes {
                network: is_run.network.then_some(solved.network[at]),
                checked: is_run.checked.then_some(solved.checked[at]),
            },
            cells: cells.get(at).copied(),
        };
        let diagnose = |(at, (example, answer)): (usize, (&Example, &Answer))| {
            Diagnosis::each(self.puzzle, example, at, &[answer.grid.as_ref()])
        };
        let pairs = examples.par_iter().zip(&first.answers);
        let diagnoses: Vec<Diagnosis> = pairs.enumerate().flat_map_iter(diagnose).collect();
        let mut mistakes = Mistakes::default();
        diagnoses.iter().for_each(|diagnosis| mistakes.add(diagnosis));

        let outcome = |(at, answer): (usize, Answer)| Outcome {
            analysis: Analysis::new(self.puzzle, &examples[at], answer.grid.as_ref(), diagnoses[at].mistake.clone()),
            example: Example::clone(&examples[at]),
            area: self.puzzle.area(examples[at].board.size),
            answer,
            attempts: by_loops.iter().map(|limited| attempt(at, limited)).collect(),
            pass_at: Default::default(),
        };
        (score, mistakes, first.answers.into_iter().enumerate().map(outcome).collect())
    }

    /// The boards solved under a lower limit, given the answers under the largest. Where only one mode is run, it
    /// stands for both.
    fn under(&self, limit: u64, examples: &[Example], answers: Modes<&[Answer]>) -> Limited {
        let answerers = self.answerers_for(limit);
        let checked = || {
            if !self.subject.checks_after(limit) || limit == self.most_loops() {
                return self.cut_short(&*answerers.checked, limit, examples, answers.checked);
            }
            // At this limit the rule check has already said "try again" to every board that went on.
            let passed = solved(self.puzzle, examples, answers.checked).into_iter().zip(answers.checked);
            let passed: Vec<bool> = passed.map(|(passed, answer)| passed && answer.work.evaluations <= limit).collect();
            Limited { solved: Modes { network: passed.clone(), checked: passed }, cells: Vec::new() }
        };
        if !self.runs_network() {
            return checked();
        }
        let mut limited = self.cut_short(&*answerers.network, limit, examples, answers.network);
        if self.loops && self.modes == ExamModes::Both {
            limited.solved.checked = checked().solved.checked;
        }
        limited
    }

    /// These answers stand for both modes.
    fn judged(&self, examples: &[Example], answers: &[Answer]) -> Limited {
        let passed = solved(self.puzzle, examples, answers);
        let cells =
            |(example, answer): (&Example, &Answer)| OpenCells::of(self.puzzle, example, [answer.grid.as_ref()]);
        let cells = examples.iter().zip(answers).map(cells).collect();
        Limited { solved: Modes { network: passed.clone(), checked: passed }, cells }
    }

    /// A board that finished within the limit would end the same way under it. The others are run again.
    fn cut_short(&self, answerer: &dyn Answerer, limit: u64, examples: &[Example], answers: &[Answer]) -> Limited {
        let cut: Vec<usize> = (0..examples.len()).filter(|&at| answers[at].work.evaluations > limit).collect();
        let boards: Vec<Grid> = cut.iter().map(|&at| examples[at].board.clone()).collect();
        let mut answers = answers.to_vec();
        for (at, answer) in cut.into_iter().zip(answer_all(answerer, &boards).answers) {
            answers[at] = answer;
        }
        self.judged(examples, &answers)
    }
}
