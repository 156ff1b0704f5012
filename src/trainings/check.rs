//! Refusing a recipe's runs before any work is done.

use super::Trainings;
use crate::recipe::Planned;
use anyhow::{Context, Error, Result, ensure};
use gridsmith_data::{Dataset, Request, Split};
use gridsmith_eval::ExamOptions;
use gridsmith_eval::run::CONFIG;
use gridsmith_models::Blueprint;
use gridsmith_puzzles::{Puzzle, Size};
use std::collections::btree_map::{BTreeMap, Entry};

impl Trainings<'_> {
    /// Refuses a run that could not be trained into `out`, or could not sit an exam. Returns about how many bytes of
    /// memory the largest takes.
    pub fn check(&self) -> Result<u64> {
        let exams = self.exams();
        // The sizes of the boards that each exam shows to the runs of some datasets.
        let mut exam_sizes: BTreeMap<(Vec<&str>, &str), Vec<Size>> = BTreeMap::new();
        let (mut blueprints, mut most_bytes) = (Vec::new(), 0);
        for (at, training) in self.recipe.trainings.iter().enumerate() {
            let place = || format!("the recipe's run '{}'", training.name);
            let datasets = self.recipe.datasets_of(training).with_context(place)?;
            self.options[at].check_dataset_count(datasets.len()).map_err(Error::msg).with_context(place)?;
            let designs = datasets.iter().map(|dataset| self.blueprint(at, dataset, &blueprints).with_context(place));
            let mut designs = designs.collect::<Result<Vec<_>>>()?;
            most_bytes = designs.iter().map(|&(_, bytes)| bytes).fold(most_bytes, u64::max);
            let (blueprint, _) = designs.remove(0);
            for (name, exam) in &exams {
                let place = || format!("{} cannot sit the exam '{name}'", place());
                let puzzles = self.puzzles(exam, &datasets, &blueprint).with_context(place)?;
                let sizes = match exam_sizes.entry((datasets.iter().map(|dataset| &*dataset.folder).collect(), name)) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => {
                        let each = puzzles.into_iter().map(|puzzle| self.sizes(exam, puzzle, &datasets));
                        new.insert(each.collect::<Result<Vec<_>>>().with_context(place)?.concat())
                    }
                };
                let takes = |&size: &Size| blueprint.check_size(datasets[0].puzzle, size);
                sizes.iter().try_for_each(takes).map_err(Error::msg).with_context(place)?;
            }
            blueprints.push(blueprint);
        }
        Ok(most_bytes)
    }

    /// Those that an exam has for a run.
    fn puzzles(&self, exam: &ExamOptions, own: &[&Planned], blueprint: &Blueprint) -> Result<Vec<&'static dyn Puzzle>> {
        let mut names: Vec<&str> = own.iter().map(|dataset| dataset.puzzle.facts().name).collect();
        names.sort_unstable();
        names.dedup();
        if !blueprint.network.takes_any_puzzle() {
            ensure!(exam.puzzles.iter().all(|name| name == names[0]), "only a generalist answers another puzzle");
            return Ok(vec![own[0].puzzle]);
        }
        // A dataset of the recipe has yet to be made, but its puzzle is known.
        let mut exam = exam.clone();
        if let Some(dataset) = exam.exam.data.as_ref().and_then(|data| self.recipe.dataset_named(data)) {
            (names, exam.exam.data) = (vec![dataset.puzzle.facts().name], None);
        }
        Ok(exam.puzzles_for(&names)?)
    }

    /// A run's network, and the memory that it takes. `earlier` are the blueprints of the runs before it.
    fn blueprint(&self, at: usize, dataset: &Planned, earlier: &[Blueprint]) -> Result<(Blueprint, u64)> {
        let (puzzle, mut options) = (dataset.puzzle, self.options[at].clone());
        let settings = &dataset.settings.clone().resolved(puzzle).map_err(Error::msg)?;
        ensure!(has_share(settings, Split::Train), "its dataset has no training boards");
        ensure!(options.patience.is_none() || has_share(settings, Split::Val), "patience needs validation boards");
        let is_begun = self.folder(at).join(CONFIG).exists();
        let parent = match (self.parents[at], options.parent(puzzle)) {
            (Some(place), _) => Some(earlier[place].clone()),
            (None, Some(from)) if !is_begun => {
                let context = "`from` names no earlier run of the recipe with this seed, and no other model";
                let net = gridsmith_models::load(&from, false).context(context)?.net;
                let net =
                    net.for_puzzle(puzzle).with_context(|| format!("{}: it is for another puzzle", from.display()))?;
                Some(net.blueprint)
            }
            (None, _) => None,
        };
        if let Some(parent) = &parent {
            options.network = options.network.or_shape_of(parent);
        }
        let sizes = settings.style.sizes(puzzle).map_err(Error::msg)?;
        let (mut blueprint, _) = options.design(puzzle, settings, &sizes)?;
        if let Some(parent) = &parent {
            blueprint.inherit(parent);
            ensure!(shapes(&blueprint) == shapes(parent), "the weights that `from` names do not fit this model");
        }
        options.check_memory(puzzle, &blueprint, &sizes, self.devices[0]).map_err(Error::msg)?;
        let bytes = options.memory(puzzle, &blueprint, &sizes, self.devices[0]);
        Ok((blueprint, bytes))
    }

    fn sizes(&self, exam: &ExamOptions, puzzle: &'static dyn Puzzle, own: &[&Planned]) -> Result<Vec<Size>> {
        let is_of_puzzle = |dataset: &Planned| dataset.puzzle.facts().name == puzzle.facts().name;
        let trained = own.iter().find(|dataset| is_of_puzzle(dataset));
        let trained = trained.map_or(Request::new(1), |dataset| dataset.settings.clone());
        let trained = &trained.resolved(puzzle).map_err(Error::msg)?;
        ensure!(exam.exam.boards.as_deref() != Some("-"), "each run reads the boards, so they must be in a file");
        let mut sizes = exam.sizes(puzzle, trained)?;
        let Some(data) = &exam.exam.data else { return Ok(sizes) };
        if let Some(dataset @ Planned { folder, settings, .. }) = self.recipe.dataset_named(data) {
            ensure!(is_of_puzzle(dataset), "the dataset '{folder}' is of another puzzle");
            ensure!(has_share(settings, Split::Test), "the dataset '{folder}' has no test boards");
            sizes.extend(settings.style.sizes(puzzle).map_err(Error::msg)?);
        } else {
            let dataset = Dataset::open(data)?;
            dataset.expect_puzzle(puzzle)?;
            ensure!(dataset.count(Some(Split::Test)) > 0, "{}: it has no test boards", data.display());
            sizes.extend(dataset.entries(Some(Split::Test)).map(|(_, shard)| shard.size()));
        }
        Ok(sizes)
    }
}

fn has_share(settings: &Request, split: Split) -> bool {
    settings.split.share(split) > 0.0 && settings.only.is_none_or(|only| only == split)
}

fn shapes(blueprint: &Blueprint) -> Vec<(String, Vec<usize>)> {
    blueprint.parameters().into_iter().map(|parameter| (parameter.name, parameter.shape)).collect()
}
