//! Doing a recipe's work, stage by stage.

use crate::folder::RecipeFolder;
use crate::recipe::PlannedStudy;
#[cfg(feature = "networks")]
use crate::runs::Runs;
use crate::{Recipe, RunOptions};
use anyhow::{Context, Result, ensure};
use gridsmith_data::files::{self, Existing};
use gridsmith_data::{Part, Watcher};
use gridsmith_eval::compare::Figures;
use gridsmith_eval::report::Summary;
use gridsmith_eval::{Assessment, FailedRun};
use gridsmith_models::contender;
use std::path::Path;

/// What a recipe came to.
pub struct Findings {
    pub runs: Vec<Assessment>,
    /// The runs that diverged, and those that were to start from one.
    pub failed: Vec<FailedRun>,
    pub summary: Summary,
    pub studies: Vec<(String, Figures)>,
}

impl Recipe {
    /// Does its work in `out`, or what is left of it.
    pub fn run(&self, out: &Path, options: &RunOptions, watcher: &dyn Watcher) -> Result<Findings> {
        #[cfg(feature = "networks")]
        let planned = Runs::plan(self, out, options, None, watcher)?;
        self.check(options, watcher)?;
        let folder = RecipeFolder::take(out, self, &self.runs, false)?;
        self.datasets.iter().try_for_each(|dataset| dataset.make(out, watcher))?;
        let study = |study: &PlannedStudy| Ok((study.name.clone(), study.figures(out, watcher)?));
        let studies = self.studies.iter().map(study).collect::<Result<Vec<_>>>()?;
        // A file that cannot be scored is refused before the training.
        let outside = self.assess_answers(out, watcher)?;
        #[cfg(feature = "networks")]
        let (mut runs, failed) = planned.train_and_examine()?;
        #[cfg(not(feature = "networks"))]
        let (mut runs, failed) = (Vec::new(), Vec::new());
        runs.extend(outside);

        let summary = Summary::new(&runs, &failed, options.zoom)?;
        folder.finish(&runs, &failed, &summary, &studies)?;
        Ok(Findings { runs, failed, summary, studies })
    }

    /// Trains one share of its runs, while other processes may do the rest in the same folder. Returns how many runs
    /// that has, and how many of them failed.
    #[cfg_attr(not(feature = "networks"), allow(unused_variables))]
    pub fn train_part(
        &self,
        out: &Path,
        options: &RunOptions,
        part: Part,
        watcher: &dyn Watcher,
    ) -> Result<(usize, usize)> {
        ensure!(!self.runs.is_empty(), "--part shares out training runs, and this recipe has none");
        self.check(options, watcher)?;
        #[cfg(not(feature = "networks"))]
        unreachable!("the check refuses runs");
        #[cfg(feature = "networks")]
        Runs::plan(self, out, options, Some(part), watcher)?.train_as_part()
    }

    /// Refuses what it can before any work is done. The runs are checked apart.
    fn check(&self, options: &RunOptions, watcher: &dyn Watcher) -> Result<()> {
        ensure!(cfg!(feature = "networks") || self.runs.is_empty(), gridsmith_models::NO_LIBTORCH);
        if let Some(minutes) = options.minutes {
            ensure!(minutes > 0.0 && minutes.is_finite(), "--minutes must be above 0");
            ensure!(!self.runs.is_empty(), "--minutes is training time, and this recipe trains nothing");
        }
        for PlannedStudy { name, puzzle, options, .. } in &self.studies {
            options.check(*puzzle, contender, watcher).with_context(|| format!("[compare.{name}]"))?;
        }
        self.check_answers()
    }
}

impl PlannedStudy {
    /// Runs it, unless its folder holds its figures.
    fn figures(&self, out: &Path, watcher: &dyn Watcher) -> Result<Figures> {
        let (folder, request) = (out.join("compare").join(&self.name), &self.request);
        let kept = folder.join("figures.json");
        if let Some(figures) =
            std::fs::read(&kept).ok().and_then(|bytes| serde_json::from_slice::<Figures>(&bytes).ok())
        {
            let (place, there) = (folder.display(), &figures.request);
            ensure!(there == request, "{place}: it was made with other settings: '{there}' there and '{request}' here");
            return Ok(figures);
        }
        watcher.note(format!("Comparing: {}", self.name));
        let (study, _) = self.options.run(self.puzzle, Some(&folder), contender, watcher)?;
        let figures = Figures { request: request.clone(), tables: study.tables(), plots: study.plots() };
        files::write_json(&kept, Existing::Replace, &figures)?;
        Ok(figures)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_recipe_passes_its_checks() {
        for (name, _) in crate::recipe::BUILT_IN {
            let (recipe, quiet) = (Recipe::load(name.as_ref()).unwrap(), &drop::<String>);
            let options = &RunOptions { device: "cpu".into(), ..RunOptions::default() };
            assert_eq!(
                recipe.check(options, quiet).is_ok(),
                cfg!(feature = "networks") || recipe.runs.is_empty(),
                "{name}"
            );
            #[cfg(feature = "networks")]
            Runs::plan(&recipe, Path::new("runs"), options, None, quiet).unwrap();
        }
    }
}
