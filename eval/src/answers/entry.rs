//! Files of answers that were made elsewhere, as `report`, `compare` and recipes take them.

use super::{Boards, Entrant, Submission};
use crate::Assessment;
use clap::Args;
use gridsmith_data::{Error, Input, InputFile, Result, Split, Watcher};
use gridsmith_puzzles::Puzzle;
use gridsmith_puzzles::text::ReadOptions;
use std::path::{Path, PathBuf};

// How to read them.
#[derive(Args, Clone, Debug, Default)]
pub struct AnswerFormat {
    /// The column, or the keys joined by dots, that holds an answer [default: prediction, output and the like, or else solution]
    #[arg(long, value_name = "PATH")]
    answer_field: Option<String>,
    /// The same for the id that joins an answer to its board, or `order` if they are in board order [default: id or custom_id]
    #[arg(long, value_name = "PATH")]
    id_field: Option<String>,
}

/// The boards that some answers are to.
pub struct Questions<'a> {
    /// The name that an exam has for them.
    pub set: &'static str,
    pub path: &'a Path,
    pub read: ReadOptions,
    pub only: Option<Split>,
}

impl<'a> Questions<'a> {
    /// The boards of a file, or else the test split of a dataset.
    pub fn of(
        boards: Option<&'a Path>,
        data: Option<&'a Path>,
        read: ReadOptions,
        only: Option<Split>,
    ) -> Result<Self> {
        match (boards, data) {
            (Some(path), _) => Ok(Questions { set: "boards", path, read, only }),
            (_, Some(path)) => Ok(Questions { set: "test", path, read, only: Some(Split::Test) }),
            _ => Err("--answers needs the boards that they are to: give --boards or --data".into()),
        }
    }

    pub fn input(&self) -> Result<InputFile> {
        if self.path == Path::new("-") {
            return Err("--answers needs its boards in a file or a dataset, since they are read again".into());
        }
        InputFile::from_argument(self.path, &self.read)
    }
}

impl AnswerFormat {
    /// How the boards are read beside such answers, and how those are.
    pub fn read_options(&self, of_boards: &ReadOptions) -> [ReadOptions; 2] {
        let of_boards = ReadOptions { id_field: self.id_field.clone(), ..of_boards.clone() };
        let answer_field = self.answer_field.clone();
        [of_boards.clone(), ReadOptions { format: Default::default(), answer_field, ..of_boards }]
    }

    pub(crate) fn judge(
        &self,
        puzzle: &'static dyn Puzzle,
        questions: &Questions,
        file: &Path,
        watcher: &dyn Watcher,
    ) -> Result<Submission> {
        let [read, of_answers] = self.read_options(&questions.read);
        let boards = Boards::open(puzzle, Questions { read, ..*questions }.input()?, questions.only)?;
        let answers = InputFile::new(Input::Path(file.into()), &of_answers);
        let submission = Submission::judge(&boards, answers, watcher)?;
        watcher.note(format!("{}: scored {} for {}", file.display(), submission.scored.method(), puzzle.facts().title));
        Ok(submission)
    }

    /// One file's answers to each of these puzzles. Of several, it need not have answers to all.
    pub fn judge_each(
        &self,
        puzzles: &[&'static dyn Puzzle],
        questions: &Questions,
        file: &Path,
        watcher: &dyn Watcher,
    ) -> Result<Vec<Submission>> {
        let mut submissions = Vec::new();
        for &puzzle in puzzles {
            let boards = Boards::open(puzzle, questions.input()?, questions.only)?;
            let [_, read] = self.read_options(&questions.read);
            if puzzles.len() == 1 || boards.are_answered_in(&InputFile::new(Input::Path(file.into()), &read))? {
                submissions.push(self.judge(puzzle, questions, file, watcher)?);
            }
        }
        if submissions.is_empty() {
            return Err(Error::new(file, "it has no answers to these boards"));
        }
        Ok(submissions)
    }
}

/// Reads `NAME=VALUE`.
pub fn named<T: std::str::FromStr>(text: &str) -> Result<(String, T), String> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() && !value.is_empty() => {
            Ok((name.into(), value.parse().map_err(|_| format!("'{value}' is not a whole number"))?))
        }
        _ => Err("give a name, = and a value, such as mine=answers.jsonl".into()),
    }
}

/// The models that answered a report's boards elsewhere.
#[derive(Args)]
pub struct Entries {
    /// Answers to --boards or --data that were made elsewhere, as `score` reads them. Files under one name are its seeds
    #[arg(long, value_name = "NAME=FILE", value_parser = named::<PathBuf>)]
    pub answers: Vec<(String, PathBuf)>,
    /// What such a model was given besides the board
    #[arg(long, value_name = "NAME=TEXT", requires = "answers", value_parser = named::<String>)]
    given: Vec<(String, String)>,
    /// How many parameters it has
    #[arg(long, value_name = "NAME=N", requires = "answers", value_parser = named::<u64>)]
    parameters: Vec<(String, u64)>,
    #[command(flatten)]
    format: AnswerFormat,
}

impl Entries {
    /// An assessment for each file and puzzle.
    pub fn assess(
        &self,
        puzzles: &[&'static dyn Puzzle],
        questions: &Questions,
        watcher: &dyn Watcher,
    ) -> Result<Vec<Assessment>> {
        let mut described = self.given.iter().map(|(name, _)| name).chain(self.parameters.iter().map(|(name, _)| name));
        if let Some(name) =
            described.find(|&name| self.answers.iter().all(|(own, _)| Entrant::named(own).name != *name))
        {
            return Err(format!("no --answers has the name '{name}'").into());
        }
        let mut judged: Vec<(Entrant, Submission)> = Vec::new();
        for (name, file) in &self.answers {
            let mut entrant = Entrant::named(name);
            entrant.given = self.given.iter().find(|of| of.0 == entrant.name).map(|of| of.1.clone());
            entrant.parameters = self.parameters.iter().find(|of| of.0 == entrant.name).map(|of| of.1);
            let submissions = self.format.judge_each(puzzles, questions, file, watcher)?;
            judged.extend(submissions.into_iter().map(|submission| (entrant.clone(), submission)));
        }
        number_seeds(&mut judged)?;
        Ok(judged.into_iter().map(|(entrant, submission)| submission.assess(entrant, questions.set)).collect())
    }
}

/// Where a model has several files for one puzzle, those that state no seed are numbered in their order.
fn number_seeds(judged: &mut [(Entrant, Submission)]) -> Result<(), String> {
    let key = |(entrant, submission): &(Entrant, Submission)| (entrant.name.clone(), submission.puzzle.facts().name);
    let keys: Vec<_> = judged.iter().map(key).collect();
    for at in 0..judged.len() {
        let siblings: Vec<usize> = (0..keys.len()).filter(|&other| keys[other] == keys[at]).collect();
        let earlier = &siblings[..siblings.partition_point(|&other| other < at)];
        if siblings.len() > 1 {
            let seed = *judged[at].0.seed.get_or_insert(earlier.len() as u64);
            if earlier.iter().any(|&other| judged[other].0.seed == Some(seed)) {
                return Err(format!("--answers has the seed {seed} of '{}' twice", keys[at].0));
            }
        }
    }
    Ok(())
}
