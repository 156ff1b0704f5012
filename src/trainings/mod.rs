//! The training runs of a recipe.

mod check;
mod jobs;

use crate::RunOptions;
use crate::console::note;
use crate::networks::{Interrupted, assess_each, place, train_on_several, while_training};
use crate::recipe::{Recipe, Training, parse_flags};
use crate::recipe_folder::{EARLIER, exam_file};
use anyhow::{Context, Result};
use gridsmith_data::Part;
use gridsmith_data::files::{self, Existing};
use gridsmith_eval::ExamOptions;
use gridsmith_eval::report::{Assessment, FailedRun};
use gridsmith_eval::study::{MAIN_EXAM, SEED, without_seed};
use gridsmith_models::Placement;
use gridsmith_train::{Budget, Diverged, TrainOptions, has_outdated_start};
use jobs::Jobs;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

/// A recipe's training runs, checked before any work is done.
pub(crate) struct Trainings<'a> {
    recipe: &'a Recipe,
    out: &'a Path,
    options: Vec<TrainOptions>,
    /// For each run, the place of the earlier one that it starts from.
    parents: Vec<Option<usize>>,
    devices: Vec<Placement>,
}

/// Some of the runs, by their places, and the jobs that do them.
pub(crate) struct Share {
    pub runs: Vec<usize>,
    jobs: Jobs,
}

pub(crate) fn plan<'a>(recipe: &'a Recipe, out: &'a Path, flags: &RunOptions) -> Result<Trainings<'a>> {
    let parse = |training: &Training| {
        parse_flags(&training.flags).with_context(|| format!("the recipe's run '{}'", training.name))
    };
    let mut options = recipe.trainings.iter().map(parse).collect::<Result<Vec<TrainOptions>>>()?;
    if let Some(minutes) = flags.minutes {
        // Each model keeps its share of the recipe's time.
        let total: f64 = options.iter().map(minutes_of).sum();
        for options in &mut options {
            (options.minutes, options.epochs, options.steps) =
                (Some(minutes * minutes_of(options) / total), None, None);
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
    let first = if options.is_empty() { Placement::CPU } else { place(&flags.device)? };
    Ok(Trainings { recipe, out, options, parents, devices: jobs::devices(&flags.device, first) })
}

/// A budget of steps or epochs counts as a minute.
fn minutes_of(options: &TrainOptions) -> f64 {
    if let Budget::Minutes(minutes) = options.budget() { minutes } else { 1.0 }
}

impl Trainings<'_> {
    fn exams(&self) -> Vec<(String, ExamOptions)> {
        [(MAIN_EXAM.into(), self.recipe.exam_options())].into_iter().chain(self.recipe.exams.clone()).collect()
    }

    fn folder(&self, at: usize) -> PathBuf {
        self.out.join(&self.recipe.trainings[at].name)
    }

    /// A run, the one that it starts from, and so on.
    fn ancestry(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |&at| self.parents[at])
    }

    /// Checks all the runs, and takes those of a part. They are dealt out in turn, each with those that start from it.
    pub fn share(&self, part: Option<Part>, jobs: Option<usize>) -> Result<Share> {
        let bytes_a_run = self.check()?;
        let Part { number, of } = part.unwrap_or(Part { number: 1, of: 1 });
        let roots = (0..self.options.len()).filter(|&at| self.parents[at].is_none());
        let roots: Vec<usize> = roots.skip(number as usize - 1).step_by(of as usize).collect();
        let is_ours = |&at: &usize| self.ancestry(at).any(|earlier| roots.binary_search(&earlier).is_ok());
        let runs: Vec<usize> = (0..self.options.len()).filter(is_ours).collect();
        Ok(Share { jobs: Jobs::fit(jobs, runs.len(), bytes_a_run, &self.devices)?, runs })
    }

    /// The folders of the datasets that these runs train on.
    pub fn data_of(&self, share: &Share) -> Result<Vec<&str>> {
        let each = share.runs.iter().map(|&at| self.recipe.datasets_of(&self.recipe.trainings[at]));
        Ok(each.collect::<Result<Vec<_>>>()?.concat().into_iter().map(|dataset| &*dataset.folder).collect())
    }

    fn grid(&self, at: usize) -> Vec<(String, String)> {
        self.recipe.grids.get(&self.recipe.trainings[at].name).cloned().unwrap_or_default()
    }

    /// Returns the runs that failed, by their places. One that diverges does not hold up the others.
    pub fn train(&self, Share { runs, jobs }: &Share) -> Result<BTreeMap<usize, FailedRun>> {
        jobs.announce();
        let mut generations: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        runs.iter().for_each(|&at| generations.entry(self.ancestry(at).count()).or_default().push(at));
        let mut failed = BTreeMap::<usize, FailedRun>::new();
        for mut generation in generations.into_values() {
            if jobs.are_several() {
                // The longest go first, so that none is left to run alone at the end.
                generation.sort_by(|&a, &b| minutes_of(&self.options[b]).total_cmp(&minutes_of(&self.options[a])));
            }
            let train = |at: usize, placement| match self.parents[at].and_then(|parent| failed.get(&parent)) {
                Some(parent) => Ok(Some(format!("it starts from '{}', which failed", parent.name))),
                None => self.train_one(at, placement, jobs.are_several()),
            };
            let train_all = |stop: &AtomicBool| match jobs.each(&generation, train) {
                // A signal may come when no run has a step left to stop after.
                Ok(_) if stop.load(Ordering::SeqCst) => Err(Interrupted.into()),
                ended => ended,
            };
            for (at, cause) in while_training(train_all)? {
                let Some(cause) = cause else { continue };
                let (name, options) = (&self.recipe.trainings[at].name, &self.options[at]);
                let run = FailedRun::new(name, options.model.name(), options.seed, self.grid(at), cause);
                note(format!("warning: {}", run.warning()));
                failed.insert(at, run);
            }
        }
        Ok(failed)
    }

    /// Trains the runs, and examines those that do not fail.
    pub fn run(&self, share: &Share) -> Result<(Vec<Assessment>, Vec<FailedRun>)> {
        let failed = self.train(share)?;
        let mut exams = self.exams();
        for data in exams.iter_mut().filter_map(|(_, options)| options.exam.data.as_mut()) {
            if let Some(dataset) = self.recipe.dataset_named(data) {
                *data = self.out.join(&dataset.folder);
            }
        }
        let trained: Vec<usize> = share.runs.iter().copied().filter(|at| !failed.contains_key(at)).collect();
        let examined = share.jobs.each(&trained, |at, placement| self.examine(at, &exams, placement))?;
        let mut runs: Vec<Assessment> = BTreeMap::from_iter(examined).into_values().flatten().collect();
        let failed: Vec<FailedRun> = failed.into_values().collect();
        // A mean over the seeds that are left flatters the setting.
        for sibling in &failed {
            for run in runs.iter_mut().filter(|run| without_seed(&run.name) == without_seed(&sibling.name)) {
                run.warn(&format!("the seed {} of this setting failed, and is in no mean", sibling.seed));
            }
        }
        Ok((runs, failed))
    }

    /// Returns the cause, if the run diverges.
    fn train_one(&self, at: usize, placement: Placement, is_among_several: bool) -> Result<Option<String>> {
        let (folder, options) = (self.folder(at), &self.options[at]);
        let datasets = self.recipe.datasets_of(&self.recipe.trainings[at])?;
        if options.parent(datasets[0].puzzle).is_some_and(|parent| has_outdated_start(&folder, &parent)) {
            self.set_aside(at)?;
        }
        let data: Vec<PathBuf> = datasets.iter().map(|dataset| self.out.join(&dataset.folder)).collect();
        let name = is_among_several.then_some(&*self.recipe.trainings[at].name);
        match train_on_several(&data, options, &folder, placement, name) {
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
    fn examine(&self, at: usize, exams: &[(String, ExamOptions)], placement: Placement) -> Result<Vec<Assessment>> {
        let (folder, mut runs) = (self.folder(at), Vec::<Assessment>::new());
        for (name, options) in exams {
            let mut options = options.clone();
            if let Some(loops) = self.recipe.eval_loops.get(&self.recipe.trainings[at].name) {
                options.exam.loops.clone_from(loops);
            }
            let each = assess_each(&folder, self.recipe.exams_of_best.contains(name), &options, placement)?;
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
        for run in &mut runs {
            (run.name, run.grid) = (self.recipe.trainings[at].name.clone(), self.grid(at));
        }
        Ok(runs)
    }
}
