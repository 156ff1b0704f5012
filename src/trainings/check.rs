//! Refusing a recipe's runs before any work is done.

use super::Trainings;
use anyhow::{Context, Error, Result, ensure};
use gridsmith_data::{Dataset, Request, Split};
use gridsmith_eval::ExamOptions;
use gridsmith_eval::run::CONFIG;
use gridsmith_models::Blueprint;
use gridsmith_puzzles::Size;
use std::collections::btree_map::{BTreeMap, Entry};

impl Trainings<'_> {
    /// Refuses a run that could not be trained into `out`, or could not sit an exam.
    pub fn check(&self) -> Result<()> {
        let (puzzle, exams) = (self.recipe.puzzle, self.exams());
        // The sizes of the boards that each exam shows to the runs of each dataset.
        let mut exam_sizes: BTreeMap<(&str, &str), Vec<Size>> = BTreeMap::new();
        let mut blueprints = Vec::new();
        for (at, training) in self.recipe.trainings.iter().enumerate() {
            let place = || format!("the recipe's run '{}'", training.name);
            let dataset = self.recipe.datasets.iter().find(|(name, _)| *name == training.data);
            let settings = dataset.with_context(|| format!("{}: it has no dataset", place()))?.1.clone();
            let settings = settings.resolved(puzzle).map_err(Error::msg)?;
            let blueprint = self.blueprint(at, &settings, &blueprints).with_context(place)?;
            for (name, exam) in &exams {
                let place = || format!("{} cannot sit the exam '{name}'", place());
                let sizes = match exam_sizes.entry((&training.data, name)) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(self.sizes(exam, &settings).with_context(place)?),
                };
                let takes = |&size: &Size| blueprint.network.check_size(&blueprint, size);
                sizes.iter().try_for_each(takes).map_err(Error::msg).with_context(place)?;
            }
            blueprints.push(blueprint);
        }
        Ok(())
    }

    /// `earlier` are the blueprints of the runs before it.
    fn blueprint(&self, at: usize, settings: &Request, earlier: &[Blueprint]) -> Result<Blueprint> {
        let (puzzle, mut options) = (self.recipe.puzzle, self.options[at].clone());
        ensure!(has_share(settings, Split::Train), "its dataset has no training boards");
        ensure!(options.patience.is_none() || has_share(settings, Split::Val), "patience needs validation boards");
        let is_begun = self.folder(at).join(CONFIG).exists();
        let parent = match (self.parents[at], options.parent(puzzle)) {
            (Some(place), _) => Some(earlier[place].clone()),
            (None, Some(from)) if !is_begun => {
                let context = "`from` names no earlier run of the recipe with this seed, and no other model";
                let net = gridsmith_models::load(&from, false).context(context)?.net;
                ensure!(net.puzzle.facts().name == puzzle.facts().name, "{}: it is for another puzzle", from.display());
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
}

fn has_share(settings: &Request, split: Split) -> bool {
    settings.split.share(split) > 0.0 && settings.only.is_none_or(|only| only == split)
}

fn shapes(blueprint: &Blueprint) -> Vec<(String, Vec<usize>)> {
    blueprint.parameters().into_iter().map(|parameter| (parameter.name, parameter.shape)).collect()
}
