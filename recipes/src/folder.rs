//! The folder that a recipe's work goes into.

use crate::recipe::{EARLIER, FIGURES, OWN_FOLDERS, PlannedRun, Recipe};
use anyhow::{Context, Result, ensure};
use gridsmith_data::files::{self, Existing, Lock};
use gridsmith_eval::compare::Figures;
use gridsmith_eval::report::{self, Summary};
use gridsmith_eval::{Assessment, FailedRun, MAIN_EXAM};
use gridsmith_puzzles::PUZZLES;
use std::fs;
use std::path::Path;

const COPY: &str = "recipe.toml";
const PAGE: &str = "report.html";
const RESULTS: &str = "results.csv";

/// The file in a run's folder that holds its scores in an exam. One on several puzzles has a file for each.
pub(crate) fn exam_file(exam: &str, puzzle: Option<&str>) -> String {
    let stem = if exam == MAIN_EXAM { exam.into() } else { format!("eval-{exam}") };
    puzzle.map_or(format!("{stem}.json"), |puzzle| format!("{stem}.{puzzle}.json"))
}

pub(crate) struct RecipeFolder<'a> {
    out: &'a Path,
    recipe: &'a Recipe,
    _lock: Lock,
}

impl<'a> RecipeFolder<'a> {
    /// Refuses a folder in which anything of the recipe's, or of these runs, could not be written. The parts of a
    /// recipe wait for each other.
    pub fn take(
        out: &'a Path,
        recipe: &'a Recipe,
        runs: impl IntoIterator<Item = &'a PlannedRun>,
        is_a_part: bool,
    ) -> Result<Self> {
        let marks = [COPY, "data"];
        let lock = if is_a_part { Lock::folder_when_free(out, &marks)? } else { Lock::folder(out, &marks)? };
        report::check_path(&out.join(PAGE))?;
        let results = out.join(RESULTS);
        let is_ours = || results.is_file() && files::has_mark(&results, report::RESULTS_MARK).unwrap_or(false);
        ensure!(
            !recipe.has_models() || !results.exists() || is_ours(),
            "{}: something else is already there: remove it, or choose another --out",
            results.display()
        );
        let datasets = recipe.datasets.iter().map(|dataset| dataset.folder.as_str());
        for folder in datasets.chain(OWN_FOLDERS).map(|name| out.join(name)) {
            ensure!(!folder.exists() || folder.is_dir(), "{}: this must be a folder, and is not", folder.display());
        }
        for run in runs.into_iter().map(|run| out.join(&run.name)).filter(|run| run.exists()) {
            Lock::folder(&run, &[gridsmith_eval::run::CONFIG])?;
        }
        if !out.join(COPY).exists() {
            files::write(&out.join(COPY), Existing::Refuse, recipe.text.as_bytes())?;
        }
        Ok(RecipeFolder { out, recipe, _lock: lock })
    }

    pub fn finish(
        self,
        runs: &[Assessment],
        failed: &[FailedRun],
        summary: &Summary,
        studies: &[(String, Figures)],
    ) -> Result<()> {
        self.remove_dropped_exams()?;
        report::remove_figures(&self.out.join(FIGURES))?;
        self.update_copy()?;
        report::write_page(&self.out.join(PAGE), runs, summary, studies)?;
        if self.recipe.has_models() {
            report::write_results(&self.out.join(RESULTS), runs, failed)?;
            report::write_figures(&self.out.join(FIGURES), runs, summary)?;
        }
        Ok(())
    }

    /// Removes the scores of exams that only an earlier form of the recipe had.
    fn remove_dropped_exams(&self) -> Result<()> {
        let Ok(earlier) = Recipe::load(&self.out.join(COPY)) else { return Ok(()) };
        let is_dropped = |name: &String| self.recipe.exams.iter().all(|(kept, _)| kept != name);
        for (name, _) in earlier.exams.iter().filter(|(name, _)| is_dropped(name)) {
            let puzzles = PUZZLES.iter().map(|puzzle| Some(puzzle.facts().name)).chain([None]);
            let files: Vec<String> = puzzles.map(|puzzle| exam_file(name, puzzle)).collect();
            let folders = self.recipe.runs.iter().map(|run| self.out.join(&run.name));
            let paths = folders.flat_map(|folder| files.iter().map(move |file| folder.join(file)));
            for path in paths.filter(|path| path.exists()) {
                fs::remove_file(&path).with_context(|| path.display().to_string())?;
            }
        }
        Ok(())
    }

    /// The copy that it replaces is kept, since it may be the only one.
    fn update_copy(&self) -> Result<()> {
        const NAME_DIGITS: usize = 8;
        let path = self.out.join(COPY);
        let earlier = fs::read(&path).with_context(|| path.display().to_string())?;
        if String::from_utf8_lossy(&earlier).lines().ne(self.recipe.text.lines()) {
            let kept = self.out.join(EARLIER).join(format!("{}.toml", &files::sha256(&earlier)[..NAME_DIGITS]));
            files::write(&kept, Existing::Refuse, &earlier)?;
            files::write(&path, Existing::Replace, self.recipe.text.as_bytes())?;
        }
        Ok(())
    }
}
