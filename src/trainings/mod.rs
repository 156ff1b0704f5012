//! The training runs of a recipe.

mod check;

use crate::console::note;
use crate::networks::{assess_each, place, train_on_several};
use crate::recipe::{Recipe, Training, parse_flags};
use crate::recipe_folder::{EARLIER, exam_file};
use anyhow::{Context, Result};
use gridsmith_data::files::{self, Existing};
use gridsmith_eval::ExamOptions;
use gridsmith_eval::report::{Assessment, FailedRun};
use gridsmith_eval::study::{MAIN_EXAM, SEED, without_seed};
use gridsmith_models::Placement;
use gridsmith_train::{Budget, Diverged, TrainOptions, has_outdated_start};
use std::fs;
use std::path::{Path, PathBuf};

/// A recipe's training runs, checked before any work is done.
pub(crate) struct Trainings<'a> {
    recipe: &'a Recipe,
    out: &'a Path,
    options: Vec<TrainOptions>,
    /// For each run, the place of the earlier one that it starts from.
    parents: Vec<Option<usize>>,
    placement: Placement,
}

pub(crate) fn plan<'a>(recipe: &'a Recipe, out: &'a Path, minutes: Option<f64>, device: &str) -> Result<Trainings<'a>> {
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
    let mut parents = Vec::new();
    for (at, options) in options.iter_mut().enumerate() {
        let earlier = &recipe.trainings[..at];
        let by_name = |from: &PathBuf| {
            let names = [from.display().to_string(), format!("{}{SEED}{}", from.display(), options.seed)];
            earlier.iter().position(|run| names.contains(&run.name))
        };
        let by_path = |from: &PathBuf| {
            let absolute = |path: &Path| std::path::absolute(path).ok();
            earlier.iter().position(|run| absolute(&out.join(&run.name)) == absolute(from))
        };
        let named = options.from.as_ref().and_then(by_name);
        parents.push(named.or(options.from.as_ref().and_then(by_path)));
        if let Some(place) = named {
            options.from = Some(out.join(&earlier[place].name));
        }
    }
    let placement = if options.is_empty() { Placement::CPU } else { place(device)? };
    Ok(Trainings { recipe, out, options, parents, placement })
}

impl Trainings<'_> {
    fn exams(&self) -> Vec<(String, ExamOptions)> {
        [(MAIN_EXAM.into(), self.recipe.exam_options())].into_iter().chain(self.recipe.exams.clone()).collect()
    }

    fn folder(&self, at: usize) -> PathBuf {
        self.out.join(&self.recipe.trainings[at].name)
    }

    /// Trains and examines each run. One that diverges is recorded, and does not hold up the others.
    pub fn run(&self) -> Result<(Vec<Assessment>, Vec<FailedRun>)> {
        let mut exams = self.exams();
        for data in exams.iter_mut().filter_map(|(_, options)| options.exam.data.as_mut()) {
            if let Some(dataset) = self.recipe.dataset_named(data) {
                *data = self.out.join(&dataset.folder);
            }
        }
        let (mut runs, mut failed) = (Vec::new(), Vec::<FailedRun>::new());
        for (at, (training, options)) in self.recipe.trainings.iter().zip(&self.options).enumerate() {
            let grid = self.recipe.grids.get(&training.name).cloned().unwrap_or_default();
            let parent = self.parents[at].map(|place| &self.recipe.trainings[place].name);
            let cause = match parent.filter(|&parent| failed.iter().any(|run| run.name == *parent)) {
                Some(parent) => Some(format!("it starts from '{parent}', which failed")),
                None => self.train(at)?,
            };
            if let Some(cause) = cause {
                let run = FailedRun::new(&training.name, options.model.name(), options.seed, grid, cause);
                note(format!("warning: {}", run.warning()));
                failed.push(run);
            } else {
                for mut run in self.examine(at, &exams)? {
                    (run.name, run.grid) = (training.name.clone(), grid.clone());
                    runs.push(run);
                }
            }
        }
        // A mean over the seeds that are left flatters the setting.
        for sibling in &failed {
            for run in runs.iter_mut().filter(|run| without_seed(&run.name) == without_seed(&sibling.name)) {
                run.warn(&format!("the seed {} of this setting failed, and is in no mean", sibling.seed));
            }
        }
        Ok((runs, failed))
    }

    /// Returns the cause, if the run diverges.
    fn train(&self, at: usize) -> Result<Option<String>> {
        let (folder, options) = (self.folder(at), &self.options[at]);
        let datasets = self.recipe.datasets_of(&self.recipe.trainings[at])?;
        if options.parent(datasets[0].puzzle).is_some_and(|parent| has_outdated_start(&folder, &parent)) {
            self.set_aside(at)?;
        }
        let data: Vec<PathBuf> = datasets.iter().map(|dataset| self.out.join(&dataset.folder)).collect();
        match train_on_several(&data, options, &folder, self.placement) {
            Ok(ending) => note(ending),
            Err(error) => {
                let diverged = error.chain().find(|cause| cause.is::<Diverged>()).map(ToString::to_string);
                return diverged.map(Some).ok_or(error);
            }
        }
        Ok(None)
    }

    /// Makes room to train a run again, and loses nothing.
    fn set_aside(&self, at: usize) -> Result<()> {
        let (earlier, name) = (self.out.join(EARLIER), &self.recipe.trainings[at].name);
        let mut places = (1..).map(|number| earlier.join(format!("{name}.{number}")));
        let place = places.find(|place| !place.exists()).expect("some number is free");
        let moved = fs::create_dir_all(&earlier).and_then(|()| fs::rename(self.folder(at), &place));
        moved.with_context(|| place.display().to_string())?;
        note(format!("The weights that '{name}' started from have changed. The old run is now in {}", place.display()));
        Ok(())
    }

    /// An assessment for each puzzle, whose main exam is the first on that puzzle.
    fn examine(&self, at: usize, exams: &[(String, ExamOptions)]) -> Result<Vec<Assessment>> {
        let (folder, mut runs) = (self.folder(at), Vec::<Assessment>::new());
        for (name, options) in exams {
            let mut options = options.clone();
            if let Some(loops) = self.recipe.eval_loops.get(&self.recipe.trainings[at].name) {
                options.exam.loops.clone_from(loops);
            }
            let each = assess_each(&folder, self.recipe.exams_of_best.contains(name), &options, self.placement)?;
            let has_several = each.len() > 1;
            for mut run in each {
                let file = exam_file(name, has_several.then_some(&*run.config.puzzle));
                let earlier = runs.iter_mut().find(|earlier| earlier.config.puzzle == run.config.puzzle);
                let is_first = earlier.is_none();
                match earlier {
                    Some(earlier) => earlier.add_exam(name, &mut run),
                    None => run.name_exam(name),
                }
                files::write_json(&folder.join(file), Existing::Replace, &run)?;
                runs.extend(is_first.then_some(run));
            }
        }
        Ok(runs)
    }
}
