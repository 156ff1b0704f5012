//! A user's own model, which sits the exam of a run. Its boards and answers are kept in a folder, for a later report.

use super::evaluation::{AnsweredSet, Evaluation};
use super::scorer::Scorer;
use super::sets::Set;
use crate::answers::Entrant;
use crate::run::{FORMAT, RunRecord, TrainedOn};
use crate::{Assessment, Exam, Modes, Subject};
use gridsmith_data::files::{self, Existing};
use gridsmith_data::{Dataset, Error, Example, InFile, Result, Watcher};
use gridsmith_puzzles::{Answer, Answerer, Grid, Puzzle, Work};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::fs;
use std::path::Path;
use std::sync::Arc;

const FILE: &str = "sitting.json";
const SETS: [&str; 5] = ["train", "val", "fresh", "test", "boards"];

type Predict = dyn Fn(&[Grid]) -> Vec<Option<Grid>> + Send + Sync;

/// It gets all the boards of a set at once, and answers in the label's codes.
#[derive(Clone)]
pub struct OwnModel(pub Arc<Predict>);

impl Answerer for OwnModel {
    fn batch_size(&self) -> usize {
        usize::MAX
    }

    fn answer(&self, boards: &[Grid]) -> Vec<Answer> {
        let work = Work { evaluations: 1, ..Work::default() };
        let answer = |grid: Option<Grid>| grid.map_or_else(Answer::default, |grid| Answer::attempt(grid, work));
        self.0(boards).into_iter().map(answer).collect()
    }
}

impl Subject for OwnModel {
    fn answerers(&self, _: Option<u64>) -> Modes<Box<dyn Answerer>> {
        Modes { network: Box::new(self.clone()), checked: Box::new(self.clone()) }
    }
}

impl OwnModel {
    /// The model is taken to have trained on the training split of `data`.
    pub fn assess(&self, entrant: Entrant, data: &Dataset, exam: &Exam, watcher: &dyn Watcher) -> Result<Assessment> {
        let record = entrant.record(data.puzzle, TrainedOn::new(data, None, &data.folder)?);
        let evaluation = exam.evaluate(&data.folder, &record, self, watcher)?;
        Ok(Assessment { is_own_model: true, ..entrant.assessment(record, evaluation) })
    }
}

/// All that an exam found out about such a model, and that cannot be worked out again.
#[derive(Serialize, Deserialize)]
pub struct Sitting {
    format: u32,
    name: String,
    given: String,
    config: RunRecord,
    fresh_kind: String,
    fresh_is_like_train: bool,
    invalid_records: usize,
    sets: Vec<StoredSet>,
}

#[derive(Serialize, Deserialize)]
struct StoredSet {
    name: String,
    seen_in_training: Option<usize>,
    solutions_seen_in_training: Option<usize>,
    seconds_per_board: Option<f64>,
    warnings: Vec<String>,
    leak: Option<String>,
    boards: Vec<StoredBoard>,
}

#[derive(Serialize, Deserialize)]
struct StoredBoard {
    id: String,
    example: Example,
    answer: Option<Grid>,
}

impl Sitting {
    pub fn is_in(folder: &Path) -> bool {
        folder.join(FILE).is_file()
    }

    /// Makes the folder, before any work is done for it. An earlier sitting may be replaced, but nothing else.
    pub fn prepare(folder: &Path) -> Result<()> {
        fs::create_dir_all(folder).in_file(folder)?;
        files::remove_partials(folder)?;
        if Sitting::is_in(folder) || fs::read_dir(folder).in_file(folder)?.next().is_none() {
            return Ok(());
        }
        Err(Error::new(folder, "it holds something other than an evaluation: choose another folder"))
    }

    pub fn write(folder: &Path, assessment: &Assessment) -> Result<()> {
        let Assessment { name, given, config, evaluation, .. } = assessment;
        let sitting = Sitting {
            format: FORMAT,
            name: name.clone(),
            given: given.clone(),
            config: config.clone(),
            fresh_kind: evaluation.fresh_kind.clone(),
            fresh_is_like_train: evaluation.fresh_is_like_train,
            invalid_records: evaluation.invalid_records,
            sets: evaluation.sets.iter().map(StoredSet::of).collect(),
        };
        files::write(&folder.join(FILE), Existing::Replace, json!(sitting).to_string().as_bytes())
    }

    /// Scores the stored answers again.
    pub fn assess(folder: &Path) -> Result<Assessment> {
        let path = folder.join(FILE);
        let Sitting { name, given, config, fresh_kind, fresh_is_like_train, invalid_records, sets, .. } =
            files::read_versioned(&path, FORMAT)?;
        let puzzle = config.puzzle().in_file(&path)?;
        let evaluation = Evaluation {
            puzzle: config.puzzle.clone(),
            model: config.model.clone(),
            parameters: config.parameters,
            sets: sets.into_iter().map(|set| set.score(puzzle)).collect::<Result<_, _>>().in_file(&path)?,
            control: None,
            invalid_records,
            fresh_kind,
            fresh_is_like_train,
        };
        let assessment = Assessment::new(&name, config, Vec::new(), evaluation, Default::default());
        Ok(Assessment { given, is_own_model: true, ..assessment })
    }
}

impl StoredSet {
    fn of(AnsweredSet { name, score, outcomes, warnings, leak, .. }: &AnsweredSet) -> StoredSet {
        let boards = outcomes.iter().map(|outcome| StoredBoard {
            id: outcome.id.clone(),
            example: outcome.example.clone(),
            answer: outcome.analysis.prediction.clone(),
        });
        StoredSet {
            name: name.to_string(),
            seen_in_training: score.seen_in_training,
            solutions_seen_in_training: score.solutions_seen_in_training,
            seconds_per_board: score.seconds_per_board.map(|seconds| seconds.network),
            warnings: warnings.clone(),
            leak: leak.clone(),
            boards: boards.collect(),
        }
    }

    fn score(self, puzzle: &'static dyn Puzzle) -> Result<AnsweredSet, String> {
        let name = SETS.into_iter().find(|&name| name == self.name && !self.boards.is_empty());
        let (mut set, mut answers) = (Set::new(name.ok_or("it has a set that no exam has")?, Vec::new()), Vec::new());
        for StoredBoard { id, example, answer } in self.boards {
            puzzle.check_board(&example.board)?;
            if answer.iter().chain([&example.label]).any(|grid| grid.size != example.board.size) {
                return Err("a label or an answer has another size than its board".into());
            }
            set.ids.push(Some(id));
            set.examples.push(example);
            answers.push(answer);
        }
        let model = OwnModel(Arc::new(move |_| answers.clone()));
        let mut answered = Scorer::new(puzzle, &model, &Exam::default()).score(&set);
        answered.score.seen_in_training = self.seen_in_training;
        answered.score.solutions_seen_in_training = self.solutions_seen_in_training;
        answered.score.seconds_per_board = self.seconds_per_board.map(|network| Modes { network, checked: network });
        Ok(AnsweredSet { warnings: self.warnings, leak: self.leak, ..answered })
    }
}
