//! A recipe's `[[answers]]`: files of answers that were made elsewhere, which stand beside its runs.

use super::{DATA, Recipe, parse_flags};
use crate::answers::{AnswerFormat, Questions, entrant};
use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use gridsmith_data::{Split, overlap};
use gridsmith_eval::ExamOptions;
use gridsmith_eval::report::Assessment;
use gridsmith_eval::study::MAIN_EXAM;
use gridsmith_puzzles::text::ReadOptions;
use gridsmith_puzzles::{Puzzle, by_name};
use std::path::{Path, PathBuf};
use toml::Table;

#[derive(Args)]
pub(crate) struct Answers {
    #[arg(long)]
    name: String,
    #[arg(long = "file")]
    answers: PathBuf,
    #[arg(long)]
    seed: Option<u64>,
    #[arg(long)]
    parameters: Option<u64>,
    #[arg(long)]
    given: Option<String>,
    /// They are to the test split of this dataset, or to these boards, or else to those of the main exam.
    #[arg(long, conflicts_with = "boards")]
    data: Option<PathBuf>,
    #[arg(long)]
    boards: Option<PathBuf>,
    #[arg(long, value_enum, requires = "boards")]
    only: Option<Split>,
    #[arg(long, requires = "boards")]
    board_field: Option<String>,
    #[arg(long)]
    puzzle: Option<String>,
    #[command(flatten)]
    format: AnswerFormat,
}

impl Answers {
    pub(super) fn parse(table: &Table, main_exam: &ExamOptions) -> Result<Answers> {
        let mut answers: Answers = parse_flags(table)?;
        if answers.data.is_none() && answers.boards.is_none() {
            answers.boards = main_exam.exam.boards.clone().map(PathBuf::from);
            (answers.only, answers.board_field) = (main_exam.only, main_exam.board_field.clone());
            answers.data = answers.boards.is_none().then(|| main_exam.exam.data.clone().unwrap_or(DATA.into()));
        }
        Ok(answers)
    }
}

impl Recipe {
    /// Refuses what it can before any work is done.
    pub(crate) fn check_answers(&self) -> Result<()> {
        for (at, own) in self.answers.iter().enumerate() {
            let place = format!("the answers of '{}'", own.name);
            let data = own.data.iter().filter(|data| self.dataset_named(data).is_none());
            for path in data.chain(&own.boards).chain([&own.answers]) {
                ensure!(path.exists(), "{place}: {}: there is no such file or dataset", path.display());
            }
            own.puzzle
                .iter()
                .try_for_each(|name| by_name(name).map(drop))
                .map_err(|cause| anyhow!("{place}: {cause}"))?;
            let key =
                |of: &'_ Answers| (of.name.clone(), of.seed, of.data.clone(), of.boards.clone(), of.puzzle.clone());
            let is_repeated = self.answers[..at].iter().any(|earlier| key(earlier) == key(own));
            ensure!(!is_repeated, "{place} are listed twice: give each file a `seed` of its own");
        }
        Ok(())
    }

    /// An assessment for each model, seed and puzzle. `out` holds the recipe's datasets.
    pub(crate) fn assess_answers(&self, out: &Path) -> Result<Vec<Assessment>> {
        let mut all: Vec<Assessment> = Vec::new();
        for answers in &self.answers {
            let exam = self.exam_of(answers);
            for mut new in self.assess(answers, out).with_context(|| format!("the answers of '{}'", answers.name))? {
                match all.iter_mut().find(|old| old.name == new.name && old.config.puzzle == new.config.puzzle) {
                    Some(old) => old.add_exam(&exam, &mut new),
                    None => {
                        new.name_exam(&exam);
                        all.push(new);
                    }
                }
            }
        }
        Ok(all)
    }

    fn assess(&self, answers: &Answers, out: &Path) -> Result<Vec<Assessment>> {
        let Answers { name, seed, parameters, given, data, boards, only, board_field, .. } = answers;
        let read = ReadOptions::new(Default::default(), board_field.clone());
        let folder =
            data.as_ref().map(|data| self.dataset_named(data).map_or(data.clone(), |own| out.join(&own.folder)));
        let (set, questions) = match (&folder, boards) {
            (Some(path), _) => ("test", Questions { path, read, only: Some(Split::Test) }),
            (_, path) => {
                ("boards", Questions { path: path.as_deref().context("it has no boards")?, read, only: *only })
            }
        };
        let puzzles: Vec<&dyn Puzzle> = match &answers.puzzle {
            Some(name) => vec![by_name(name).map_err(anyhow::Error::msg)?],
            None => overlap::puzzles_in(&questions.input()?)?,
        };
        let mut entrant = entrant(name);
        (entrant.seed, entrant.parameters, entrant.given) = (seed.or(entrant.seed), *parameters, given.clone());
        let submissions = answers.format.judge_each(&puzzles, &questions, &answers.answers)?;
        Ok(submissions.into_iter().map(|submission| Assessment::of_answers(entrant.clone(), submission, set)).collect())
    }

    /// The exam that has the same boards, so that they share its tables. Without one they are named for their boards.
    fn exam_of(&self, answers: &Answers) -> String {
        let folder = |data: &Path| self.dataset_named(data).map_or(data.to_path_buf(), |own| own.folder.clone().into());
        let has_them = |options: &ExamOptions| match (&answers.data, &answers.boards) {
            (Some(data), _) => options.exam.data.as_deref().map(folder) == Some(folder(data)),
            (_, boards) => options.exam.boards.as_ref().map(PathBuf::from) == *boards && options.only == answers.only,
        };
        let mut exams =
            [(MAIN_EXAM, &self.exam_options)].into_iter().chain(self.exams.iter().map(|(name, of)| (&**name, of)));
        if let Some((name, _)) = exams.find(|(_, options)| has_them(options)) {
            return name.into();
        }
        let stem = answers.data.iter().chain(&answers.boards).find_map(|path| path.file_stem()).unwrap_or_default();
        stem.to_string_lossy().replace(|symbol: char| !symbol.is_alphanumeric(), "-")
    }
}
