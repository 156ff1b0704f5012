//! The training runs of a recipe.

use crate::console::note;
use crate::networks::{assess, place, train_with_progress};
use crate::recipe::{Recipe, Training, parse_flags};
use anyhow::{Context, Error, Result, ensure};
use gridsmith_data::files::{self, Existing};
use gridsmith_data::{Dataset, Request, Split};
use gridsmith_eval::ExamOptions;
use gridsmith_eval::report::Assessment;
use gridsmith_eval::run::CONFIG;
use gridsmith_eval::study::MAIN_EXAM;
use gridsmith_models::{Blueprint, Placement};
use gridsmith_puzzles::Size;
use gridsmith_train::{Budget, TrainOptions};
use std::collections::btree_map::{BTreeMap, Entry};
use std::path::Path;

/// A recipe's training runs, checked before any work is done.
pub(crate) struct Trainings<'a> {
    recipe: &'a Recipe,
    options: Vec<TrainOptions>,
    placement: Placement,
}

pub(crate) fn plan<'a>(recipe: &'a Recipe, minutes: Option<f64>, device: &str) -> Result<Trainings<'a>> {
    let parse = |training: &Training| {
        parse_flags(&training.flags).with_context(|| format!("the recipe's run '{}'", training.name))
    };
    let mut options = recipe.trainings.iter().map(parse).collect::<Result<Vec<TrainOptions>>>()?;
    if let Some(minutes) = minutes {
        // Each model keeps its share of the recipe's time. One with a budget of steps or epochs counts as a minute.
        let share =
            |options: &TrainOptions| if let Budget::Minutes(minutes) = options.budget() { minutes } else { 1.0 };
        let total: f64 = options.iter().map(share).sum();
        for options in &mut options {
            (options.minutes, options.epochs, options.steps) = (Some(minutes * share(options) / total), None, None);
        }
    }
    let placement = if options.is_empty() { Placement::CPU } else { place(device)? };
    Ok(Trainings { recipe, options, placement })
}

impl Trainings<'_> {
    fn exams(&self) -> Vec<(String, ExamOptions)> {
        [(MAIN_EXAM.into(), self.recipe.exam_options())].into_iter().chain(self.recipe.exams.clone()).collect()
    }

    /// Refuses a run that could not be trained into `out`, or could not sit an exam.
    pub fn check(&self, out: &Path) -> Result<()> {
        let (puzzle, exams) = (self.recipe.puzzle, self.exams());
        // The sizes of the boards that each exam shows to the runs of each dataset.
        let mut exam_sizes: BTreeMap<(&str, &str), Vec<Size>> = BTreeMap::new();
        for (at, (training, options)) in self.recipe.trainings.iter().zip(&self.options).enumerate() {
            let place = || format!("the recipe's run '{}'", training.name);
            let dataset = self.recipe.datasets.iter().find(|(name, _)| *name == training.data);
            let settings = dataset.with_context(|| format!("{}: it has no dataset", place()))?.1.clone();
            let settings = settings.resolved(puzzle).map_err(Error::msg)?;
            let blueprint = self.blueprint(at, options, &settings, out).with_context(place)?;
            for (name, exam) in &exams {
                let place = || format!("{} cannot sit the exam '{name}'", place());
                let sizes = match exam_sizes.entry((&training.data, name)) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(self.sizes(exam, &settings).with_context(place)?),
                };
                let takes = |&size: &Size| blueprint.network.check_size(&blueprint, size);
                sizes.iter().try_for_each(takes).map_err(Error::msg).with_context(place)?;
            }
        }
        Ok(())
    }

    fn blueprint(&self, at: usize, options: &TrainOptions, settings: &Request, out: &Path) -> Result<Blueprint> {
        let puzzle = self.recipe.puzzle;
        ensure!(has_share(settings, Split::Train), "its dataset has no training boards");
        ensure!(options.patience.is_none() || has_share(settings, Split::Val), "patience needs validation boards");
        let is_begun = out.join(&self.recipe.trainings[at].name).join(CONFIG).exists();
        if let Some(from) = options.from.as_deref().filter(|&from| from != Path::new("builtin") && !is_begun) {
            let path = |path: &Path| std::path::absolute(path).ok();
            let is_earlier = |earlier: &Training| path(&out.join(&earlier.name)) == path(from);
            if !self.recipe.trainings[..at].iter().any(is_earlier) {
                gridsmith_models::load(from, false)?;
            }
        }
        let sizes = settings.style.sizes(puzzle).map_err(Error::msg)?;
        let (blueprint, _) = options.design(puzzle, settings, &sizes)?;
        options.check_memory(puzzle, &blueprint, &sizes, self.placement).map_err(Error::msg)?;
        Ok(blueprint)
    }

    fn sizes(&self, exam: &ExamOptions, trained: &Request) -> Result<Vec<Size>> {
        let puzzle = self.recipe.puzzle;
        ensure!(exam.exam.boards.as_deref() != Some("-"), "each run reads the boards, so they must be in a file");
        let mut sizes = exam.sizes(puzzle, trained)?;
        let Some(data) = &exam.exam.data else { return Ok(sizes) };
        if let Some((name, settings)) = self.recipe.dataset_named(data) {
            ensure!(has_share(settings, Split::Test), "the dataset '{name}' has no test boards");
            sizes.extend(settings.style.sizes(puzzle).map_err(Error::msg)?);
        } else {
            let dataset = Dataset::open(data)?;
            dataset.expect_puzzle(puzzle)?;
            ensure!(dataset.count(Some(Split::Test)) > 0, "{}: it has no test boards", data.display());
            sizes.extend(dataset.entries(Some(Split::Test)).map(|(_, shard)| shard.size()));
        }
        Ok(sizes)
    }

    pub fn run(&self, out: &Path) -> Result<Vec<Assessment>> {
        let mut exams = self.exams();
        for data in exams.iter_mut().filter_map(|(_, options)| options.exam.data.as_mut()) {
            if let Some((folder, _)) = self.recipe.dataset_named(data) {
                *data = out.join(folder);
            }
        }
        let mut runs = Vec::new();
        for (training, options) in self.recipe.trainings.iter().zip(&self.options) {
            let folder = out.join(&training.name);
            note(train_with_progress(&out.join(&training.data), options, &folder, self.placement)?);
            let sit = |exam: &ExamOptions, file: &str| -> Result<Assessment> {
                let assessment = assess(&folder, false, exam, self.placement)?;
                files::write_json(&folder.join(file), Existing::Replace, &assessment)?;
                Ok(assessment)
            };
            let mut run = sit(&exams[0].1, "eval.json")?;
            for (name, exam) in &exams[1..] {
                run.strata.extend(sit(exam, &format!("eval-{name}.json"))?.examined.strata(name));
            }
            run.name.clone_from(&training.name);
            run.grid = self.recipe.grids.get(&training.name).cloned().unwrap_or_default();
            runs.push(run);
        }
        Ok(runs)
    }
}

fn has_share(settings: &Request, split: Split) -> bool {
    settings.split.share(split) > 0.0 && settings.only.is_none_or(|only| only == split)
}
