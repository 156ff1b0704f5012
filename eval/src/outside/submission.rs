//! One file of answers with each of its boards, so that its model can stand in a report or a comparison.

use super::{Boards, Coding, Event, Scored, score};
use crate::exam::{AnsweredSet, Attempt, Outcome};
use crate::statistics::pass_at;
use crate::tally::OpenCells;
use crate::{Analysis, Evaluation, Examined, Modes};
use gridsmith_data::{Example, Failure, InputFile};
use gridsmith_puzzles::{Answer, Grid, Puzzle};

/// What its user says of a model that answered elsewhere.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Entrant {
    /// Files under one name, with different seeds, are averaged.
    pub name: String,
    pub seed: Option<u64>,
    pub parameters: Option<u64>,
    /// What it was given besides the board.
    pub given: Option<String>,
}

pub struct Submission {
    pub scored: Scored,
    pub(crate) puzzle: &'static dyn Puzzle,
    /// The valid ones.
    pub(crate) boards: Vec<AnsweredBoard>,
}

pub(crate) struct AnsweredBoard {
    pub example: Example,
    id: Option<String>,
    /// Each answer, and whether it solves the board. A board with none has a missing one.
    pub samples: Vec<(Analysis, bool)>,
}

impl Submission {
    /// As [`score`], but it holds all the boards and answers in memory.
    pub fn judge(boards: &Boards, answers: InputFile, coding: Coding, warn: &dyn Fn(String)) -> Result<Self, Failure> {
        let (mut answered, mut analysis) = (Vec::<Option<AnsweredBoard>>::new(), Analysis::default());
        let scored = score(boards, answers, coding, &mut |event| {
            match event {
                Event::Warning(warning) => warn(warning),
                Event::Board(example) => answered.push(example.map(|example| AnsweredBoard {
                    example: *example,
                    id: None,
                    samples: Vec::new(),
                })),
                Event::Analysis(next) => analysis = *next,
                Event::Row(row) => {
                    if let Some(Some(board)) = answered.last_mut() {
                        board.id = row.id;
                        board.samples.push((std::mem::take(&mut analysis), row.solved));
                    }
                }
                Event::Read(_) | Event::Judged(..) => {}
            }
            Ok(())
        })?;
        Ok(Submission { scored, puzzle: boards.puzzle, boards: answered.into_iter().flatten().collect() })
    }

    pub fn puzzle(&self) -> &'static dyn Puzzle {
        self.puzzle
    }

    pub fn boards(&self) -> Vec<Grid> {
        self.boards.iter().map(|board| board.example.board.clone()).collect()
    }

    /// As an exam of one set, in which a board's first answer is the one to show.
    pub(crate) fn examined(&self, model: &str, set: &'static str) -> Examined {
        let outcome = |AnsweredBoard { example, samples, .. }: &AnsweredBoard| {
            let (analysis, is_solved) = samples[0].clone();
            let right = samples.iter().filter(|(_, is_solved)| *is_solved).count();
            // Only a board with no answer has fewer than k.
            let chance = |k: usize| if k <= samples.len() { pass_at(k, samples.len(), right) } else { 0.0 };
            let mut answer = Answer::attempt(example.board.clone(), Default::default());
            answer.grid.clone_from(&analysis.prediction);
            let cells =
                OpenCells::of(self.puzzle, example, samples.iter().map(|(sample, _)| sample.prediction.as_ref()));
            Outcome {
                example: example.clone(),
                area: self.puzzle.area(example.board.size),
                answer,
                analysis,
                attempts: vec![Attempt {
                    loops: None,
                    solved: Modes { network: Some(is_solved), checked: None },
                    cells: Some(cells),
                }],
                pass_at: self.scored.shown_pass_at().map(|(k, _)| (k, chance(k))).collect(),
            }
        };
        let outcomes: Vec<Outcome> = self.boards.iter().map(outcome).collect();
        let evaluation = Evaluation {
            puzzle: self.puzzle.facts().name.into(),
            model: model.into(),
            parameters: 0,
            sets: vec![(set, self.scored.score.clone())],
            control: None,
            verdict: None,
            invalid_records: self.scored.invalid_records,
            answered: outcomes.iter().map(|outcome| (outcome.example.clone(), outcome.answer.clone())).collect(),
        };
        let set = AnsweredSet {
            name: set,
            ids: self.boards.iter().map(|board| board.id.clone()).collect(),
            outcomes,
            answers: self.scored.answers,
            mistakes: self.scored.mistakes.clone(),
            warnings: self.scored.warnings.clone(),
            unseen_numbers: None,
            leak: None,
        };
        Examined {
            evaluation,
            fresh_kind: String::new(),
            fresh_is_like_train: false,
            trained_loops: None,
            sets: vec![set],
        }
    }
}
