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

mod answers;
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
use std::time::Instant;
use trainings::{Share, Trainings};

/// How a recipe is run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunOptions {
    /// The training time of all its models together.
    pub minutes: Option<f64>,
    pub device: String,
    /// The runs that go on side by side. By default, as many as the threads and the memory allow.
    pub jobs: Option<usize>,
    /// See [`Summary::zoom`].
    pub zooms: bool,
}

impl Default for RunOptions {
    fn default() -> RunOptions {
        RunOptions { minutes: None, device: "auto".into(), jobs: None, zooms: false }
    }
}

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
        console::QUIET_TIME.as_secs(),
        settings.to_relax()
    );
    let outcome = console::unless_quick(
        || (bar.position() == 0 && is_new).then_some(slow),
        || gridsmith_data::make_dataset(puzzle, settings, part, out, &|done| bar.set_position(done)),
    )?;
    let what = part.map_or(String::new(), |part| format!("part {part} of "))
        + &format!("{count} {} boards", puzzle.facts().title);
    let (place, time) = (out.display(), gridsmith_eval::duration(started.elapsed().as_secs_f64()));
    Ok(match outcome {
        Outcome::Made => format!("Made {what} in {place} ({time})"),
        Outcome::Resumed => format!("Resumed and finished {what} in {place} ({time})"),
        Outcome::AlreadyDone => format!("{place} already holds {what}"),
    })
}

/// Does a recipe's work in `out`, or what is left of it, one run at a time. `minutes` is the training time of all its
/// models together.
pub fn run_recipe(recipe: &Recipe, out: &Path, minutes: Option<f64>, device: &str) -> Result<Findings> {
    run_recipe_with(recipe, out, &RunOptions { minutes, device: device.into(), jobs: Some(1), zooms: false })
}

/// Checks all of a recipe, and takes its folder.
fn begin<'a>(
    recipe: &'a Recipe,
    out: &'a Path,
    options: &RunOptions,
    part: Option<Part>,
) -> Result<(Trainings<'a>, Share, RecipeFolder<'a>)> {
    let minutes = options.minutes;
    ensure!(minutes.is_none_or(|minutes| minutes > 0.0 && minutes.is_finite()), "--minutes must be above 0");
    ensure!(
        minutes.is_none() || !recipe.trainings.is_empty(),
        "--minutes is training time, and this recipe trains nothing"
    );
    let trainings = trainings::plan(recipe, out, options)?;
    for (name, puzzle, options) in &recipe.studies {
        options.check(*puzzle).with_context(|| format!("[compare.{name}]"))?;
    }
    recipe.check_answers()?;
    let share = trainings.share(part, options.jobs)?;
    let folder = RecipeFolder::take(out, recipe, &share.runs, part.is_some())?;
    Ok((trainings, share, folder))
}

/// Trains one share of a recipe's runs, while other processes may do the rest in the same folder. Returns how many runs
/// it has, and how many of them failed.
pub fn train_part(recipe: &Recipe, out: &Path, options: &RunOptions, part: Part) -> Result<(usize, usize)> {
    ensure!(!recipe.trainings.is_empty(), "--part shares out training runs, and this recipe has none");
    let (trainings, share, folder) = begin(recipe, out, options, Some(part))?;
    let needed = trainings.data_of(&share)?;
    for dataset in recipe.datasets.iter().filter(|dataset| needed.contains(&&*dataset.folder)) {
        note(generate_with_progress(dataset.puzzle, dataset.settings.clone(), None, &out.join(&dataset.folder))?);
    }
    // From here on each run has its own lock, and the next part may begin.
    drop(folder);
    Ok((share.runs.len(), trainings.train(&share)?.len()))
}

/// Does a recipe's work in `out`, or what is left of it.
pub fn run_recipe_with(recipe: &Recipe, out: &Path, options: &RunOptions) -> Result<Findings> {
    let (trainings, share, folder) = begin(recipe, out, options, None)?;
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
    // A file that cannot be scored is refused before the training.
    let outside = recipe.assess_answers(out)?;
    let (mut runs, failed) = trainings.run(&share)?;
    runs.extend(outside);
    let mut summary = Summary::new(&runs, Vec::new())?;
    if options.zooms {
        summary.zoom();
    }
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
                trainings::plan(&recipe, Path::new("runs"), &RunOptions::default())
                    .and_then(|plan| plan.share(None, None))
                    .is_ok(),
                cfg!(feature = "networks") || recipe.trainings.is_empty(),
                "{name}"
            );
        }
    }
}
