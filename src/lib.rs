//! Runs recipes, which chain gridsmith's stages from nothing to a scored model and a report.
//!
//! ```
//! let recipe = gridsmith::Recipe::parse(
//!     r#"
//!     puzzle = "hitori"
//!     generate = { count = 50, size = 5 }
//!
//!     [compare.baselines]
//!     solvers = ["infer", "backtrack"]
//!     count = 3
//!     runs = 1
//!     "#,
//! )?;
//! let folder = tempfile::tempdir()?;
//! gridsmith::run_recipe(&recipe, folder.path(), None, "cpu")?;
//! assert!(folder.path().join("report.html").exists());
//! # Ok::<(), anyhow::Error>(())
//! ```

pub mod cli;
mod commands;
mod compat;
pub mod console;
pub mod networks;
mod recipe;
mod recipe_folder;
pub mod study;
#[cfg_attr(not(feature = "networks"), path = "no_trainings.rs")]
mod trainings;

use anyhow::{Context, Result, ensure};
#[allow(deprecated)]
pub use compat::{Results, generate, run};
use console::note;
use gridsmith_data::files::{self, Existing};
use gridsmith_data::{Outcome, Part, Request};
use gridsmith_eval::compare::Figures;
use gridsmith_eval::report::{Assessment, FailedRun, Summary};
use gridsmith_puzzles::Puzzle;
pub use recipe::Recipe;
use recipe_folder::RecipeFolder;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

const QUIET_TIME: Duration = Duration::from_secs(5);

/// What a recipe came to.
#[non_exhaustive]
pub struct Findings {
    pub runs: Vec<Assessment>,
    /// The runs that diverged, and those that were to start from one.
    pub failed: Vec<FailedRun>,
    pub summary: Summary,
    pub studies: Vec<(String, Figures)>,
}

/// Generates a dataset under a progress bar, and says how that went.
pub fn generate_with_progress(
    puzzle: &'static dyn Puzzle,
    settings: Request,
    part: Option<Part>,
    out: &Path,
) -> Result<String> {
    let (started, count) = (Instant::now(), settings.count);
    let bar = console::bar("Generating", count / part.map_or(1, |part| u64::from(part.of)));
    let is_new = !out.exists();
    let slow = format!(
        "No board yet after {} s. These settings may be out of reach, and the search will give up if they are. For a \
         quicker one, change {}",
        QUIET_TIME.as_secs(),
        settings.to_relax()
    );
    let outcome = std::thread::scope(|scope| {
        let (_working, ended) = mpsc::channel::<()>();
        let bar = &bar;
        scope.spawn(move || {
            if ended.recv_timeout(QUIET_TIME) == Err(RecvTimeoutError::Timeout) && bar.position() == 0 && is_new {
                note(slow);
            }
        });
        gridsmith_data::make_dataset(puzzle, settings, part, out, &|done| bar.set_position(done))
    })?;
    let what = part.map_or(String::new(), |part| format!("part {part} of "))
        + &format!("{count} {} boards", puzzle.facts().title);
    let (place, time) = (out.display(), gridsmith_eval::duration(started.elapsed().as_secs_f64()));
    Ok(match outcome {
        Outcome::Made => format!("Made {what} in {place} ({time})"),
        Outcome::Resumed => format!("Resumed and finished {what} in {place} ({time})"),
        Outcome::AlreadyDone => format!("{place} already holds {what}"),
    })
}

/// Does a recipe's work in `out`, or what is left of it. `minutes` is the training time of all its models together.
pub fn run_recipe(recipe: &Recipe, out: &Path, minutes: Option<f64>, device: &str) -> Result<Findings> {
    ensure!(minutes.is_none_or(|minutes| minutes > 0.0 && minutes.is_finite()), "--minutes must be above 0");
    ensure!(
        minutes.is_none() || !recipe.trainings.is_empty(),
        "--minutes is training time, and this recipe trains nothing"
    );
    let trainings = trainings::plan(recipe, out, minutes, device)?;
    for (name, puzzle, options) in &recipe.studies {
        options.check(*puzzle).with_context(|| format!("[compare.{name}]"))?;
    }
    trainings.check()?;
    let folder = RecipeFolder::take(out, recipe)?;

    for dataset in &recipe.datasets {
        note(generate_with_progress(dataset.puzzle, dataset.settings.clone(), None, &out.join(&dataset.folder))?);
    }
    let mut studies = Vec::new();
    for (name, puzzle, options) in &recipe.studies {
        let (folder, request) =
            (out.join("compare").join(name), format!("{} {}", puzzle.facts().name, options.request));
        let kept = folder.join("figures.json");
        let figures = match std::fs::read(&kept).ok().and_then(|bytes| serde_json::from_slice::<Figures>(&bytes).ok()) {
            Some(figures) => figures,
            None => {
                note(format!("Comparing: {name}"));
                let (study, _) = options.run(*puzzle, Some(&folder))?;
                let figures = Figures { request: request.clone(), tables: study.tables(), plots: study.plots() };
                files::write_json(&kept, Existing::Replace, &figures)?;
                figures
            }
        };
        ensure!(
            figures.request == request,
            "{}: it was made with other settings: '{}' there and '{request}' here",
            folder.display(),
            figures.request
        );
        studies.push((name.clone(), figures));
    }
    let (runs, failed) = trainings.run()?;
    let mut summary = Summary::new(&runs, Vec::new())?;
    failed.iter().for_each(|run| summary.add_failed(run));
    let findings = Findings { runs, failed, summary, studies };
    folder.finish(&findings)?;
    Ok(findings)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_recipe_parses() {
        for (name, _) in recipe::BUILT_IN {
            let recipe = Recipe::load(name).unwrap();
            recipe.studies.iter().for_each(|(_, puzzle, options)| options.check(*puzzle).unwrap());
            assert_eq!(
                trainings::plan(&recipe, Path::new("runs"), None, "cpu").and_then(|planned| planned.check()).is_ok(),
                cfg!(feature = "networks") || recipe.trainings.is_empty(),
                "{name}"
            );
        }
    }
}
