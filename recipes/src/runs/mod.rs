//! The training runs of a recipe.

mod check;
mod jobs;

use crate::flags::parse_flags;
use crate::folder::{RecipeFolder, exam_file};
use crate::recipe::{EARLIER, PlannedRun};
use crate::{Recipe, RunOptions};
use anyhow::{Context, Result};
use gridsmith_data::files::{self, Existing};
use gridsmith_data::{Dataset, Meter, Part, Watcher};
use gridsmith_eval::run::{SEED, without_seed};
use gridsmith_eval::{Assessment, FailedRun};
use gridsmith_models::{Model, Placement};
use gridsmith_train::{Diverged, TrainOptions, has_outdated_start, interrupt};
use jobs::Jobs;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// A recipe's training runs, checked before any work is done.
pub(crate) struct Runs<'a> {
    recipe: &'a Recipe,
    out: &'a Path,
    all: Vec<Run<'a>>,
    /// The places of those that this process does.
    share: Vec<usize>,
    jobs: Jobs,
    watcher: &'a dyn Watcher,
}

struct Run<'a> {
    planned: &'a PlannedRun,
    folder: PathBuf,
    options: TrainOptions,
    /// The place of the earlier run that it starts from.
    parent: Option<usize>,
    /// Its budget, where one of steps or epochs counts as a minute.
    minutes: f64,
}

impl<'a> Run<'a> {
    fn new(planned: &'a PlannedRun, out: &Path, earlier: &[Run]) -> Result<Run<'a>> {
        let mut options: TrainOptions = parse_flags(&planned.flags)?;
        let mut parent = None;
        if let Some(from) = options.from.clone() {
            let names = [from.display().to_string(), format!("{}{SEED}{}", from.display(), options.seed)];
            let named = earlier.iter().position(|run| names.contains(&run.planned.name));
            let absolute = |path: &Path| std::path::absolute(path).ok();
            parent = named.or_else(|| earlier.iter().position(|run| absolute(&run.folder) == absolute(&from)));
            options.from = Some(named.map_or(from, |place| earlier[place].folder.clone()));
        }
        Ok(Run { planned, folder: out.join(&planned.name), options, parent, minutes: 1.0 })
    }
}

/// A run's place, that of the one that it starts from, and so on.
fn ancestry(all: &[Run], at: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(at), |&at| all[at].parent)
}

impl<'a> Runs<'a> {
    /// Checks all the runs, and takes those of a part. They are dealt out in turn, each with those that start from it.
    pub fn plan(
        recipe: &'a Recipe,
        out: &'a Path,
        flags: &RunOptions,
        part: Option<Part>,
        watcher: &'a dyn Watcher,
    ) -> Result<Self> {
        let mut all = Vec::new();
        for planned in &recipe.runs {
            all.push(Run::new(planned, out, &all).with_context(|| format!("the recipe's run '{}'", planned.name))?);
        }
        let first = if all.is_empty() { Placement::CPU } else { Placement::announce(&flags.device, watcher)? };
        let bytes_a_run = check::check(recipe, &mut all, first)?;
        if let Some(minutes) = flags.minutes {
            // Each model keeps its share of the recipe's time.
            let total: f64 = all.iter().map(|run| run.minutes).sum();
            for Run { options, minutes: own, .. } in &mut all {
                (options.minutes, options.epochs, options.steps) = (Some(minutes * *own / total), None, None);
            }
        }

        let Part { number, of } = part.unwrap_or(Part { number: 1, of: 1 });
        let roots = (0..all.len()).filter(|&at| all[at].parent.is_none());
        let roots: Vec<usize> = roots.skip(number as usize - 1).step_by(of as usize).collect();
        let is_ours = |&at: &usize| ancestry(&all, at).any(|earlier| roots.binary_search(&earlier).is_ok());
        let share: Vec<usize> = (0..all.len()).filter(is_ours).collect();
        let jobs =
            Jobs::fit(flags.jobs.map(usize::from), share.len(), bytes_a_run, &jobs::devices(&flags.device, first))?;
        Ok(Runs { recipe, out, all, share, jobs, watcher })
    }

    /// Returns how many runs its share has, and how many of them failed.
    pub fn train_as_part(&self) -> Result<(usize, usize)> {
        let planned = || self.share.iter().map(|&at| self.all[at].planned);
        let folder = RecipeFolder::take(self.out, self.recipe, planned(), true)?;
        let is_needed = |folder: &str| planned().flat_map(|run| &run.datasets).any(|own| own.folder == folder);
        for dataset in self.recipe.datasets.iter().filter(|dataset| is_needed(&dataset.folder)) {
            dataset.make(self.out, self.watcher)?;
        }
        // From here on each run has its own lock, and the next part may begin.
        drop(folder);
        Ok((self.share.len(), self.train()?.len()))
    }

    pub fn train_and_examine(&self) -> Result<(Vec<Assessment>, Vec<FailedRun>)> {
        let failed = self.train()?;
        let trained: Vec<usize> = self.share.iter().copied().filter(|at| !failed.contains_key(at)).collect();
        let examined = self.jobs.each(&trained, |at, placement| self.examine(&self.all[at], placement))?;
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

    /// Returns the runs that failed, by their places. One that diverges does not hold up the others.
    fn train(&self) -> Result<BTreeMap<usize, FailedRun>> {
        self.jobs.announce(self.watcher);
        let mut generations: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        self.share.iter().for_each(|&at| generations.entry(ancestry(&self.all, at).count()).or_default().push(at));
        let mut failed = BTreeMap::<usize, FailedRun>::new();
        for mut generation in generations.into_values() {
            if self.jobs.are_several() {
                // The longest go first, so that none is left to run alone at the end.
                generation.sort_by(|&a, &b| self.all[b].minutes.total_cmp(&self.all[a].minutes));
            }
            let train = |at: usize, placement| match self.all[at].parent.and_then(|parent| failed.get(&parent)) {
                Some(parent) => Ok(Some(format!("it starts from '{}', which failed", parent.name))),
                None => self.train_one(&self.all[at], placement),
            };
            let causes = interrupt::while_training(|| self.jobs.each(&generation, train))?;
            // A signal may come when no run has a step left to stop after.
            interrupt::check()?;
            for (at, cause) in causes {
                let Some(cause) = cause else { continue };
                let Run { planned: PlannedRun { name, grid, .. }, options, .. } = &self.all[at];
                let (model, seed) = (options.model.name.into(), options.seed);
                let run = FailedRun { name: name.clone(), model, seed, grid: grid.clone(), cause };
                self.watcher.warn(&run.warning());
                failed.insert(at, run);
            }
        }
        Ok(failed)
    }

    /// Returns the cause, if the run diverges.
    fn train_one(
        &self,
        run @ Run { planned, folder, options, .. }: &Run,
        placement: Placement,
    ) -> Result<Option<String>> {
        if options.parent(planned.datasets[0].puzzle).is_some_and(|parent| has_outdated_start(folder, &parent)) {
            self.set_aside(run)?;
        }
        let datasets = planned.datasets.iter().map(|dataset| Dataset::open(&self.out.join(&dataset.folder)));
        let datasets = datasets.collect::<Result<Vec<_>, _>>()?;
        let named = Named(&planned.name, self.watcher);
        let watcher = if self.jobs.are_several() { &named } else { self.watcher };
        match gridsmith_train::train(&datasets, options, folder, placement, watcher) {
            Ok(ending) => self.watcher.note(ending),
            Err(gridsmith_data::Error::File { source, .. }) if source.is::<Diverged>() => {
                return Ok(Some(source.to_string()));
            }
            Err(error) => return Err(error.into()),
        }
        Ok(None)
    }

    /// Makes room to train a run again, and loses nothing.
    fn set_aside(&self, run: &Run) -> Result<()> {
        let (earlier, name) = (self.out.join(EARLIER), &run.planned.name);
        let mut places = (1..).map(|number| earlier.join(format!("{name}.{number}")));
        let place = places.find(|place| !place.exists()).expect("some number is free");
        let moved = fs::create_dir_all(&earlier).and_then(|()| fs::rename(&run.folder, &place));
        moved.with_context(|| place.display().to_string())?;
        let place = place.display();
        self.watcher
            .note(format!("The weights that '{name}' started from have changed. The old run is now in {place}"));
        Ok(())
    }

    /// An assessment for each puzzle, whose main exam is the first on that puzzle.
    fn examine(&self, Run { planned, folder, .. }: &Run, placement: Placement) -> Result<Vec<Assessment>> {
        let mut runs = Vec::<Assessment>::new();
        for (name, mut exam) in self.recipe.exams.clone() {
            exam.loops = planned.eval_loops.clone().unwrap_or(exam.loops);
            if let Some(dataset) = exam.data.as_ref().and_then(|data| self.recipe.dataset_named(data)) {
                exam.data = Some(self.out.join(&dataset.folder));
            }
            let each = Model::load(folder, exam.weights)?.assess(&exam, placement, self.watcher)?;
            let has_several = each.len() > 1;
            for mut run in each {
                (run.name, run.grid) = (planned.name.clone(), planned.grid.clone());
                let file = exam_file(&name, has_several.then_some(&*run.config.puzzle));
                let earlier = runs.iter_mut().find(|earlier| earlier.config.puzzle == run.config.puzzle);
                let is_first = earlier.is_none();
                match earlier {
                    Some(earlier) => earlier.add_exam(&name, &mut run),
                    None => run.name_exam(&name),
                }
                files::write_json(&folder.join(file), Existing::Replace, &run)?;
                runs.extend(is_first.then_some(run));
            }
        }
        Ok(runs)
    }
}

/// Among several jobs, all that a run tells begins with its name.
struct Named<'a>(&'a str, &'a dyn Watcher);

impl Watcher for Named<'_> {
    fn note(&self, text: String) {
        self.1.note(format!("{}: {text}", self.0));
    }

    fn meter(&self, label: &str, length: Option<u64>) -> Meter {
        self.1.meter(&format!("{label} {}", self.0), length)
    }
}
