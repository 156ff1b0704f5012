//! Refusing a recipe's runs before any work is done.

use super::Run;
use crate::Recipe;
use crate::recipe::PlannedData;
use anyhow::{Context, Error, Result, ensure};
use gridsmith_data::{Dataset, Request, Split};
use gridsmith_eval::Exam;
use gridsmith_eval::run::CONFIG;
use gridsmith_eval::run::weights::Kept;
use gridsmith_models::{Arrays, Model, Net, Placement};
use gridsmith_puzzles::{Puzzle, Size};
use gridsmith_train::Budget;
use std::collections::btree_map::{BTreeMap, Entry};

/// Refuses a run that could not be trained, or could not sit an exam, and notes each one's minutes. Returns about how
/// many bytes of memory the largest takes.
pub(super) fn check(recipe: &Recipe, runs: &mut [Run], placement: Placement) -> Result<u64> {
    // The sizes of the boards that each exam shows to the runs of some datasets.
    let mut exam_sizes: BTreeMap<(Vec<&str>, &str), Vec<Size>> = BTreeMap::new();
    let (mut nets, mut most_bytes) = (Vec::new(), 0);
    for run in runs {
        let (place, datasets) = (format!("the recipe's run '{}'", run.planned.name), &run.planned.datasets);
        run.options.check_dataset_count(datasets.len()).map_err(Error::msg).context(place.clone())?;
        let designs = datasets.iter().map(|dataset| design(run, dataset, &nets, placement));
        let mut designs = designs.collect::<Result<Vec<_>>>().context(place.clone())?;
        most_bytes = designs.iter().map(|&(_, bytes)| bytes).fold(most_bytes, u64::max);
        let (net, _) = designs.remove(0);
        for (name, exam) in &recipe.exams {
            let place = || format!("{place} cannot sit the exam '{name}'");
            let puzzles = puzzles(recipe, exam, datasets, &net).with_context(place)?;
            let sizes = match exam_sizes.entry((datasets.iter().map(|dataset| &*dataset.folder).collect(), name)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let each = puzzles.into_iter().map(|puzzle| sizes(recipe, exam, puzzle, datasets));
                    new.insert(each.collect::<Result<Vec<_>>>().with_context(place)?.concat())
                }
            };
            let takes = |&size: &Size| net.network.check_size(net.puzzle, size);
            sizes.iter().try_for_each(takes).map_err(Error::msg).with_context(place)?;
        }
        nets.push(net);
    }
    Ok(most_bytes)
}

/// Those that an exam has for a run.
fn puzzles(recipe: &Recipe, exam: &Exam, own: &[PlannedData], net: &Net) -> Result<Vec<&'static dyn Puzzle>> {
    let mut names: Vec<&str> = own.iter().map(|dataset| dataset.puzzle.facts().name).collect();
    names.sort_unstable();
    names.dedup();
    if !net.kind.takes_any_puzzle {
        ensure!(exam.puzzles.iter().all(|name| name == names[0]), "only a generalist answers another puzzle");
        return Ok(vec![net.puzzle]);
    }
    // A dataset of the recipe has yet to be made, but its puzzle is known.
    let mut exam = exam.clone();
    if let Some(dataset) = exam.data.as_ref().and_then(|data| recipe.dataset_named(data)) {
        (names, exam.data) = (vec![dataset.puzzle.facts().name], None);
    }
    Ok(exam.puzzles_for(&names)?)
}

/// A run's network, with no weights, and the memory that it takes. `earlier` are those of the runs before it.
fn design(run: &mut Run, dataset: &PlannedData, earlier: &[Net], placement: Placement) -> Result<(Net, u64)> {
    let (puzzle, options) = (dataset.puzzle, &run.options);
    let settings = &dataset.settings.clone().resolved(puzzle).map_err(Error::msg)?;
    ensure!(has_share(settings, Split::Train), "its dataset has no training boards");
    ensure!(options.patience.is_none() || has_share(settings, Split::Val), "patience needs validation boards");
    let parent = match (run.parent, options.parent(puzzle)) {
        (Some(place), _) => Some(earlier[place].clone()),
        (None, Some(from)) if !run.folder.join(CONFIG).exists() => {
            let context = "`from` names no earlier run of the recipe with this seed, and no other model";
            let net = Model::load(&from, Kept::Last).context(context)?.net.for_puzzle(puzzle).map_err(Error::msg);
            Some(net.with_context(|| format!("{}: it is for another puzzle", from.display()))?)
        }
        (None, _) => None,
    };
    let sizes = settings.style.sizes(puzzle).map_err(Error::msg)?;
    let design = options.design(puzzle, settings, &sizes, parent.as_ref().map(Net::architecture).as_ref())?;
    let bytes = options.check_memory(puzzle, &design, &sizes, placement)?;
    if let Budget::Minutes(minutes) = options.budget(design.defaults) {
        run.minutes = minutes;
    }
    let net = Net { puzzle, kind: options.model, network: design.network, weights: Arrays::default() };
    ensure!(
        parent.is_none_or(|parent| shapes(&parent) == shapes(&net)),
        "the weights that `from` names do not fit this model"
    );
    Ok((net, bytes))
}

fn sizes(recipe: &Recipe, exam: &Exam, puzzle: &'static dyn Puzzle, own: &[PlannedData]) -> Result<Vec<Size>> {
    let is_of_puzzle = |dataset: &PlannedData| dataset.puzzle.facts().name == puzzle.facts().name;
    let trained = own.iter().find(|dataset| is_of_puzzle(dataset));
    let trained = trained.map_or(Request::new(1), |dataset| dataset.settings.clone());
    let trained = &trained.resolved(puzzle).map_err(Error::msg)?;
    ensure!(exam.boards.as_deref() != Some("-"), "each run reads the boards, so they must be in a file");
    let mut sizes = exam.sizes(puzzle, trained)?;
    let Some(data) = &exam.data else { return Ok(sizes) };
    if let Some(dataset @ PlannedData { folder, settings, .. }) = recipe.dataset_named(data) {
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

fn has_share(settings: &Request, split: Split) -> bool {
    settings.split.share(split) > 0.0 && settings.only.is_none_or(|only| only == split)
}

fn shapes(net: &Net) -> Vec<(String, Vec<usize>)> {
    net.network.parameters().into_iter().map(|parameter| (parameter.name, parameter.shape)).collect()
}
