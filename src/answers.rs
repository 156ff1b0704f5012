//! Files of answers that were made elsewhere, as `report`, `compare` and recipes take them.

use crate::console::note;
use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use gridsmith_data::{Input, InputFile, Split};
use gridsmith_eval::outside::{Boards, Coding, Entrant, Submission};
use gridsmith_eval::study::{SEED, without_seed};
use gridsmith_puzzles::Puzzle;
use gridsmith_puzzles::text::ReadOptions;
use std::path::Path;

/// How to read them. Whatever has these flags names its files in an argument called `answers`.
#[derive(Args, Clone, Debug, Default)]
pub(crate) struct AnswerFormat {
    /// The column, or the keys joined by dots, that holds those answers
    #[arg(long, value_name = "PATH", requires = "answers")]
    answer_field: Option<String>,
    /// The same for the id that joins an answer to its board
    #[arg(long, value_name = "PATH", requires = "answers")]
    id_field: Option<String>,
    /// What their numbers mean
    #[arg(long, value_enum, default_value_t, requires = "answers")]
    coding: Coding,
}

/// The boards that some answers are to.
pub(crate) struct Questions<'a> {
    pub path: &'a Path,
    pub read: ReadOptions,
    pub only: Option<Split>,
}

impl Questions<'_> {
    pub fn input(&self) -> Result<InputFile> {
        ensure!(
            self.path != Path::new("-"),
            "--answers needs its boards in a file or a dataset, since they are read again"
        );
        Ok(InputFile::from_argument(self.path, &self.read)?)
    }
}

impl AnswerFormat {
    pub fn judge(&self, puzzle: &'static dyn Puzzle, questions: &Questions, file: &Path) -> Result<Submission> {
        let mut read = questions.read.clone();
        read.id_field.clone_from(&self.id_field);
        let boards = Boards::open(puzzle, Questions { read: read.clone(), ..*questions }.input()?, questions.only)?;
        read.format = Default::default();
        read.answer_field.clone_from(&self.answer_field);
        let answers = InputFile::new(Input::Path(file.into()), &read);
        let submission =
            Submission::judge(&boards, answers, self.coding, &|warning| note(format!("warning: {warning}")))?;
        note(format!("{}: scored {} for {}", file.display(), submission.scored.method(), puzzle.facts().title));
        Ok(submission)
    }

    /// One file's answers to each of these puzzles. Of several, it need not have answers to all.
    pub fn judge_each(
        &self,
        puzzles: &[&'static dyn Puzzle],
        questions: &Questions,
        file: &Path,
    ) -> Result<Vec<Submission>> {
        let mut submissions = Vec::new();
        for &puzzle in puzzles {
            let boards = Boards::open(puzzle, questions.input()?, questions.only)?;
            let mut read = ReadOptions::default();
            read.id_field.clone_from(&self.id_field);
            if puzzles.len() == 1 || boards.are_answered_in(&InputFile::new(Input::Path(file.into()), &read))? {
                submissions.push(self.judge(puzzle, questions, file)?);
            }
        }
        ensure!(!submissions.is_empty(), "{}: it has no answers to these boards", file.display());
        Ok(submissions)
    }
}

/// Reads `NAME=VALUE`.
pub(crate) fn named<T: std::str::FromStr>(text: &str) -> Result<(String, T)> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() && !value.is_empty() => {
            Ok((name.into(), value.parse().ok().with_context(|| format!("'{value}' is not a whole number"))?))
        }
        _ => bail!("give a name, = and a value, such as mine=answers.jsonl"),
    }
}

/// A model by its name, which may end in its seed.
pub(crate) fn entrant(name: &str) -> Entrant {
    let mut entrant = Entrant::default();
    entrant.name = without_seed(name).into();
    entrant.seed = name[entrant.name.len()..].strip_prefix(SEED).and_then(|seed| seed.parse().ok());
    entrant
}
