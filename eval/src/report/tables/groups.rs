//! The runs of a study by puzzle and by design, and the colour that each design has.

use crate::Assessment;
use crate::exam::assessment::add_new;
use crate::report::plot::Series;
use crate::run::without_seed;

pub(crate) const CONSTANT_GUESS: &str = "constant guess";

/// How all the figures of a study are drawn.
#[derive(Default)]
pub(crate) struct Styles {
    /// A model's place here gives it its colour and its marker.
    models: Vec<String>,
    /// Whether an axis of shares covers only the shares that there are.
    zooms: bool,
}

impl Styles {
    pub fn of(runs: &[Assessment], zooms: bool) -> Styles {
        let mut models = Vec::new();
        add_new(&mut models, runs.iter().map(|run| without_seed(&run.name).into()));
        Styles { models, zooms }
    }

    /// `name` is that of a run, or of its group of seeds.
    pub fn place(&self, name: &str) -> Option<usize> {
        self.models.iter().position(|model| model == without_seed(name))
    }

    pub fn of_model(&self, name: &str, series: Series) -> Series {
        series.of_model(self.place(name).unwrap_or(self.models.len()))
    }

    /// The same for a line of percentages.
    pub fn of_shares(&self, name: &str, series: Series) -> Series {
        self.of_model(name, if self.zooms { series } else { series.out_of(100.0) })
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
