//! One file of answers with each of its boards, so that its model can stand in a report or a comparison.

use super::{Boards, Event, Scored, score};
use crate::exam::evaluation::{AnsweredSet, Evaluation, Outcome};
use crate::run::{RunRecord, SEED, TrainedOn, without_seed};
use crate::score::mistakes::Analysis;
use crate::{Assessment, Modes};
use gridsmith_data::{Example, InputFile, Request, Result, Watcher};
use gridsmith_puzzles::{Grid, Puzzle};
use serde_json::json;

/// What its user says of a model that answered elsewhere.
#[derive(Clone, Debug, Default)]
pub struct Entrant {
    /// Files under one name, with different seeds, are averaged.
    pub name: String,
    pub seed: Option<u64>,
    pub parameters: Option<u64>,
    /// What it was given besides the board.
    pub given: Option<String>,
}

impl Entrant {
    /// A name may end in its seed.
    pub fn named(name: &str) -> Entrant {
        let model = without_seed(name);
        let seed = name[model.len()..].strip_prefix(SEED).and_then(|seed| seed.parse().ok());
        Entrant { name: model.into(), seed, ..Entrant::default() }
    }

    /// Runs are seeds of one design if nothing else differs in their records.
    pub(crate) fn record(&self, puzzle: &dyn Puzzle, dataset: TrainedOn) -> RunRecord {
        let (architecture, training) = (json!({ "answers of": self.name }), json!({ "seed": self.seed }));
        RunRecord::new(puzzle, &self.name, self.parameters.unwrap_or(0) as usize, architecture, training, dataset)
    }

    pub(crate) fn assessment(self, record: RunRecord, evaluation: Evaluation) -> Assessment {
        let name = self.seed.map_or(self.name.clone(), |seed| format!("{}{SEED}{seed}", self.name));
        let assessment = Assessment::new(&name, record, Vec::new(), evaluation, Default::default());
        Assessment { given: self.given.unwrap_or_else(|| assessment.given.clone()), ..assessment }
    }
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
    pub fn judge(boards: &Boards, answers: InputFile, watcher: &dyn Watcher) -> Result<Self> {
        let mut answered = Vec::<Option<AnsweredBoard>>::new();
        let scored = score(boards, answers, &mut |event| {
            match event {
                Event::Warning(warning) => watcher.warn(&warning),
                Event::Board(example) => answered.push(example.map(|example| AnsweredBoard {
                    example: *example,
                    id: None,
                    samples: Vec::new(),
                })),
                Event::Judgement(row) => {
                    if let Some(Some(board)) = answered.last_mut() {
                        board.id = row.id;
                        board.samples.push((row.analysis, row.solved));
                    }
                }
                Event::Read(_) | Event::Judged(..) => {}
            }
            Ok(())
        })?;
        Ok(Submission { scored, puzzle: boards.puzzle, boards: answered.into_iter().flatten().collect() })
    }

    pub(crate) fn boards(&self) -> Vec<Grid> {
        self.boards.iter().map(|board| board.example.board.clone()).collect()
    }

    /// As an exam of one set, `test` or `boards`, in which a board's first answer is the one to show.
    pub fn assess(self, entrant: Entrant, set: &'static str) -> Assessment {
        let Submission { scored, puzzle, boards } = self;
        let outcome = |AnsweredBoard { example, id, mut samples }: AnsweredBoard| {
            let (analysis, is_solved) = samples.swap_remove(0);
            Outcome {
                set,
                id: id.unwrap_or_else(|| example.default_id()),
                size: puzzle.area(example.board.size).to_string(),
                example,
                analysis,
                solved: Modes { network: Some(is_solved), checked: None },
                loops: 0,
            }
        };
        let mut answered = AnsweredSet::new(set, scored.score.clone(), boards.into_iter().map(outcome).collect());
        answered.warnings.clone_from(&scored.warnings);
        // A file of answers has one mode.
        answered.score.strata.values_mut().for_each(|counts| counts.solved.checked = f64::NAN);
        let evaluation = Evaluation {
            puzzle: puzzle.facts().name.into(),
            model: entrant.name.clone(),
            sets: vec![answered],
            invalid_records: scored.invalid_records,
            ..Evaluation::default()
        };
        let record = entrant.record(puzzle, TrainedOn::unplaced(Request::new(0)));
        Assessment { outside: Some(scored), ..entrant.assessment(record, evaluation) }
    }
}
