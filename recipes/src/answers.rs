//! A recipe's `[[answers]]`: files of answers that were made elsewhere, which stand beside its runs.

use crate::recipe::{Answers, Recipe};
use anyhow::{Context, Result, anyhow, ensure};
use gridsmith_data::{Watcher, overlap};
use gridsmith_eval::answers::{Entrant, Questions};
use gridsmith_eval::{Assessment, Exam};
use gridsmith_puzzles::{Puzzle, by_name};
use std::path::{Path, PathBuf};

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
    pub(crate) fn assess_answers(&self, out: &Path, watcher: &dyn Watcher) -> Result<Vec<Assessment>> {
        let mut all: Vec<Assessment> = Vec::new();
        for answers in &self.answers {
            let exam = self.exam_of(answers);
            for mut new in
                self.assess(answers, out, watcher).with_context(|| format!("the answers of '{}'", answers.name))?
            {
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

    fn assess(&self, answers: &Answers, out: &Path, watcher: &dyn Watcher) -> Result<Vec<Assessment>> {
        let Answers { name, seed, parameters, given, data, boards, only, read, .. } = answers;
        let folder =
            data.as_ref().map(|data| self.dataset_named(data).map_or(data.clone(), |own| out.join(&own.folder)));
        let questions = Questions::of(boards.as_deref(), folder.as_deref(), read.clone(), *only)?;
        let puzzles: Vec<&dyn Puzzle> = match &answers.puzzle {
            Some(name) => vec![by_name(name).map_err(anyhow::Error::msg)?],
            None => overlap::puzzles_in(&questions.input()?)?,
        };
        let mut entrant = Entrant::named(name);
        (entrant.seed, entrant.parameters, entrant.given) = (seed.or(entrant.seed), *parameters, given.clone());
        let submissions = answers.format.judge_each(&puzzles, &questions, &answers.answers, watcher)?;
        Ok(submissions.into_iter().map(|submission| submission.assess(entrant.clone(), questions.set)).collect())
    }

    /// The exam that has the same boards, so that they share its tables. Without one they are named for their boards.
    fn exam_of(&self, answers: &Answers) -> String {
        let folder = |data: &Path| self.dataset_named(data).map_or(data.to_path_buf(), |own| own.folder.clone().into());
        let has_them = |options: &Exam| match (&answers.data, &answers.boards) {
            (Some(data), _) => options.data.as_deref().map(folder) == Some(folder(data)),
            (_, boards) => options.boards.as_ref().map(PathBuf::from) == *boards && options.only == answers.only,
        };
        if let Some((name, _)) = self.exams.iter().find(|(_, options)| has_them(options)) {
            return name.into();
        }
        let stem = answers.data.iter().chain(&answers.boards).find_map(|path| path.file_stem()).unwrap_or_default();
        stem.to_string_lossy().replace(|symbol: char| !symbol.is_alphanumeric(), "-")
    }
}
