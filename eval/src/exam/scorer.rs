//! A model answering a set of boards, under each limit on its loops.

use super::evaluation::{AnsweredSet, Outcome};
use super::options::ExamModes;
use super::sets::Set;
use crate::score::counts::Counts;
use crate::score::mistakes::{Analysis, Diagnosis};
use crate::score::tally::{Tally, judge};
use crate::{Exam, Looping, Modes, Subject, answer_all};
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
    /// Rising. A model that is run as it was trained has one, which is `None`.
    limits: Vec<Option<u64>>,
    /// Whether the two modes differ for this model.
    searches: bool,
    modes: ExamModes,
}

fn boards_of(examples: &[Example]) -> Vec<Grid> {
    examples.iter().map(|example| example.board.clone()).collect()
}

impl<'a> Scorer<'a> {
    pub fn new(puzzle: &'static dyn Puzzle, subject: &'a dyn Subject, exam: &Exam) -> Self {
        let mut limits = match subject.looping() {
            Looping::Open { .. } if exam.loops.is_empty() => DEFAULT_LOOPS.map(Some).to_vec(),
            Looping::Open { .. } | Looping::Fixed(_) if !exam.loops.is_empty() => {
                exam.loops.iter().copied().map(Some).collect()
            }
            _ => vec![None],
        };
        limits.sort_unstable();
        limits.dedup();
        let searches = matches!(subject.looping(), Looping::Open { .. });
        Scorer { puzzle, subject, limits, searches, modes: if searches { exam.mode } else { ExamModes::Both } }
    }

    fn most_loops(&self) -> Option<u64> {
        self.limits[self.limits.len() - 1]
    }

    /// How many of these boards can be scored, if not all. It counts loops and not time, so it never varies.
    pub fn affordable(&self, examples: &[Example]) -> Option<usize> {
        if !self.searches {
            return None;
        }
        let boards = boards_of(&examples[..examples.len().min(PROBE_BOARDS)]);
        let Modes { network, checked } = self.subject.answerers(self.most_loops());
        let answers = answer_all(&*if self.modes == ExamModes::Network { network } else { checked }, &boards).answers;
        let cost = |(board, answer): (&Grid, &Answer)| {
            self.puzzle.graph(board).variables.len() as u64 * answer.work.evaluations
        };
        let total: u64 = boards.iter().zip(&answers).map(cost).sum();
        let count = (VARIABLE_LOOPS * boards.len() as u64 / total.max(1)) as usize;
        Some(count.max(FEWEST_BOARDS)).filter(|&count| count < examples.len())
    }

    pub fn score(&self, set: &Set) -> AnsweredSet {
        let (puzzle, examples) = (self.puzzle, &set.examples[..]);
        let (boards, answerers) = (boards_of(examples), self.subject.answerers(self.most_loops()));
        let is_run = Modes { network: self.modes != ExamModes::Checked, checked: self.modes != ExamModes::Network };
        let mut first = answer_all(if is_run.network { &*answerers.network } else { &*answerers.checked }, &boards);
        let trained_loops = match (self.subject.looping(), self.most_loops()) {
            (Looping::Fixed(trained), Some(loops)) => {
                first.answers.iter_mut().for_each(|answer| answer.work.evaluations = loops);
                Some(trained)
            }
            _ => None,
        };
        let second = (self.searches && self.modes == ExamModes::Both).then(|| answer_all(&*answerers.checked, &boards));
        let answered = Modes { network: &first, checked: second.as_ref().unwrap_or(&first) };
        let if_run = |figures: Modes<f64>| Modes {
            network: if is_run.network { figures.network } else { f64::NAN },
            checked: if is_run.checked { figures.checked } else { f64::NAN },
        };

        let mut by_board: Vec<Vec<(Option<u64>, Counts)>> = vec![Vec::new(); examples.len()];
        for &limit in &self.limits {
            let counts = self.under(limit, examples, answered.map(|answered| &answered.answers[..]));
            for (by_loops, counts) in by_board.iter_mut().zip(counts) {
                by_loops.push((limit, Counts { solved: if_run(counts.solved), ..counts }));
            }
        }
        let shown: Vec<_> = examples.iter().zip(first.answers.iter().map(|answer| answer.grid.as_ref())).collect();
        let diagnose =
            |(at, &(example, answer)): (usize, &(&Example, _))| Diagnosis::each(puzzle, example, at, &[answer]);
        let diagnoses: Vec<Diagnosis> = shown.par_iter().enumerate().flat_map_iter(diagnose).collect();

        let (mut tally, mut outcomes) = (Tally::new(puzzle), Vec::new());
        tally.add_answers(&shown);
        for (at, (diagnosis, by_loops)) in diagnoses.into_iter().zip(by_board).enumerate() {
            let (example, answer) = shown[at];
            tally.add_board(example, &by_loops);
            tally.mistakes.add(&diagnosis);
            outcomes.push(Outcome {
                set: set.name,
                id: set.ids.get(at).cloned().flatten().unwrap_or_else(|| example.default_id()),
                example: example.clone(),
                analysis: Analysis::new(puzzle, example, answer, diagnosis.mistake),
                size: puzzle.area(example.board.size).to_string(),
                solved: by_loops[by_loops.len() - 1].1.solved.map(|solved| (!solved.is_nan()).then_some(solved > 0.0)),
                loops: first.answers[at].work.evaluations,
            });
        }
        let mut score = tally.into_score();
        score.seconds_per_board = Some(if_run(answered.map(|answered| answered.seconds / boards.len() as f64)));
        AnsweredSet { trained_loops, ..AnsweredSet::new(set.name, score, outcomes) }
    }

    /// How each board fares under a limit, given the answers under the largest. Where only one mode is run, it stands
    /// for both.
    fn under(&self, limit: Option<u64>, examples: &[Example], answers: Modes<&[Answer]>) -> Vec<Counts> {
        let answerers = self.subject.answerers(limit);
        let is_past = |answer: &Answer| limit.is_some_and(|limit| answer.work.evaluations > limit);
        let judged = |answers: &[Answer]| -> Vec<Counts> {
            let judge = |(example, answer): (&Example, &Answer)| judge(self.puzzle, example, answer.grid.as_ref());
            examples.par_iter().zip(answers).map(judge).collect()
        };
        // A board that finished within the limit would end the same way under it. The others are run again.
        let cut_short = |answerer: &dyn Answerer, answers: &[Answer]| {
            let cut: Vec<usize> = (0..examples.len()).filter(|&at| is_past(&answers[at])).collect();
            let boards: Vec<Grid> = cut.iter().map(|&at| examples[at].board.clone()).collect();
            let mut answers = answers.to_vec();
            cut.into_iter().zip(answer_all(answerer, &boards).answers).for_each(|(at, answer)| answers[at] = answer);
            judged(&answers)
        };
        let checked = || match (self.subject.looping(), limit) {
            // At this limit the rule check has already said "try again" to every board that went on.
            (Looping::Open { round }, Some(loops)) if loops.is_multiple_of(round) && limit != self.most_loops() => {
                let all = judged(answers.checked).into_iter().zip(answers.checked);
                let solved = all.map(|(counts, answer)| if is_past(answer) { Modes::default() } else { counts.solved });
                solved.map(|solved| Counts::of_board(solved, Default::default())).collect()
            }
            _ => cut_short(&*answerers.checked, answers.checked),
        };
        if self.modes == ExamModes::Checked {
            return checked();
        }
        let mut all = cut_short(&*answerers.network, answers.network);
        if self.searches && self.modes == ExamModes::Both {
            all.iter_mut().zip(checked()).for_each(|(counts, checked)| counts.solved.checked = checked.solved.checked);
        }
        all
    }
}
