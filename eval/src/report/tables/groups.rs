//! The runs of a study by puzzle and by design, and the colour that each design has.

use crate::Assessment;
use crate::exam::assessment::add_new;
use crate::report::plot::Series;
use crate::run::{grid_suffix, without_seed};
use std::collections::BTreeMap;

pub(crate) const CONSTANT_GUESS: &str = "constant guess";

/// How all the figures of a study are drawn.
#[derive(Default)]
pub(crate) struct Styles {
    /// A model's place here gives it its colour and its marker.
    models: Vec<String>,
    /// The model of each run, by its name without the seed.
    model_of_run: BTreeMap<String, String>,
    /// Whether an axis of shares covers only the shares that there are.
    zooms: bool,
}

impl Styles {
    pub fn of(runs: &[Assessment], zooms: bool) -> Styles {
        let mut styles = Styles { zooms, ..Styles::default() };
        for run in runs {
            let model = model_name(run, runs);
            add_new(&mut styles.models, [model.clone()]);
            styles.model_of_run.insert(without_seed(&run.name).into(), model);
        }
        styles
    }

    /// `name` is that of a run, or of its group of seeds.
    pub fn place(&self, name: &str) -> Option<usize> {
        let own = self.model_of_run.get(without_seed(name))?;
        self.models.iter().position(|model| model == own)
    }

    pub fn of_model(&self, name: &str, series: Series) -> Series {
        series.of_model(self.place(name).unwrap_or(self.models.len()))
    }

    /// The same for a line of percentages.
    pub fn of_shares(&self, name: &str, series: Series) -> Series {
        self.of_model(name, if self.zooms { series } else { series.out_of(100.0) })
    }
}

/// What a run shares with its other seeds, and with the runs that a grid over datasets gives the other puzzles. The
/// dataset stays in the name where it tells the run from another one of the study.
pub(crate) fn model_name(run: &Assessment, study: &[Assessment]) -> String {
    let own = without_seed(&run.name);
    let short = without_dataset(run);
    let is_confused_with = |other: &Assessment| {
        let name = without_seed(&other.name);
        let is_rival = name != own && other.config.puzzle == run.config.puzzle;
        name == short || (is_rival && without_dataset(other) == short)
    };
    if study.iter().any(is_confused_with) { own.into() } else { short }
}

fn without_dataset(run: &Assessment) -> String {
    let name = without_seed(&run.name);
    match run.grid.iter().find(|(key, _)| key == "data") {
        Some((key, dataset)) => name.replacen(&grid_suffix(key, dataset), "", 1),
        None => name.into(),
    }
}

/// The runs on each puzzle, in the order of the first.
pub(crate) fn each_puzzle(runs: &[Assessment]) -> Vec<Vec<&Assessment>> {
    let mut puzzles = Vec::new();
    add_new(&mut puzzles, runs.iter().map(|run| run.config.puzzle.clone()));
    puzzles.iter().map(|puzzle| runs.iter().filter(|run| run.config.puzzle == *puzzle).collect()).collect()
}

/// The runs that differ only in their seed, each group with its name.
pub(crate) fn groups<'a>(runs: &[&'a Assessment]) -> Vec<(String, Vec<&'a Assessment>)> {
    let design = |run: &Assessment| {
        let mut training = run.config.training.clone();
        training.as_object_mut().map(|fields| fields.remove("seed"));
        if let Some(parent) = training["from"].as_str() {
            training["from"] = without_seed(parent).into();
        }
        let trained_on = (run.config.dataset.identity.clone(), run.config.dataset.limit);
        (run.config.architecture.clone(), training, trained_on)
    };
    let mut groups: Vec<(String, Vec<&Assessment>)> = Vec::new();
    for &run in runs {
        let is_other_seed = |other: &&Assessment| design(other) == design(run) && other.seed() != run.seed();
        match groups.iter_mut().find(|(_, members)| members.iter().all(is_other_seed)) {
            Some((_, members)) => members.push(run),
            None => groups.push((without_seed(&run.name).into(), vec![run])),
        }
    }
    groups
}
