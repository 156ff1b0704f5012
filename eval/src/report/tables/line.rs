//! One row of a summary: a model over all its seeds, or a reference.

use crate::exam::assessment::{Assessment, add_new};
use crate::statistics::{Estimate, Spread};
use crate::{Score, percent};
use std::collections::BTreeMap;

/// What the constant guess is given.
pub(super) const NOTHING: &str = "nothing";

#[derive(Default)]
pub(super) struct Line {
    pub name: String,
    /// Only in a summary of several.
    pub puzzle: Option<String>,
    pub given: String,
    /// Its parameters, the boards that it saw, and its seconds of training.
    pub cost: [Option<f64>; 3],
    /// How many it had to train on, unless they were ever new.
    pub training_boards: Option<u64>,
    /// The sets of all its seeds, one after another.
    pub sets: Vec<(&'static str, Score)>,
    pub seeds: usize,
    pub pass_at: BTreeMap<usize, f64>,
    /// The share of its answers that held no grid, if any did not.
    pub unreadable: Option<f64>,
    pub verdict: Option<String>,
    /// For each set of each further exam, a heading and the verdict.
    pub further_verdicts: Vec<(String, String)>,
    /// What a reader of its figures must know.
    pub warnings: Vec<String>,
    pub is_reference: bool,
}

/// `None` unless every one has a value.
fn mean(values: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    let values: Vec<f64> = values.collect::<Option<_>>()?;
    (!values.is_empty()).then(|| Spread::of(&values).mean)
}

/// The seeds may differ in their verdicts.
fn each_once(words: impl Iterator<Item = impl ToString>) -> Option<String> {
    let mut distinct = Vec::new();
    add_new(&mut distinct, words.map(|word| word.to_string()));
    (!distinct.is_empty()).then(|| distinct.join(" / "))
}

impl Line {
    pub fn new(name: &str, given: &str, sets: Vec<(&'static str, Score)>) -> Line {
        Line { name: name.into(), given: given.into(), sets, seeds: 1, ..Line::default() }
    }

    pub fn of_seeds(name: &str, runs: &[&Assessment]) -> Line {
        let mean_of = |value: &dyn Fn(&Assessment) -> Option<f64>| mean(runs.iter().map(|run| value(run)));
        let sets = runs.iter().flat_map(|run| &run.evaluation.sets).map(|set| (set.name, set.score.clone())).collect();
        let given = each_once(runs.iter().map(|run| &run.given)).unwrap_or_default();
        let mut line = Line { seeds: runs.len(), ..Line::new(name, &given, sets) };
        let dataset = &runs[0].config.dataset;
        line.training_boards = Some(dataset.boards).filter(|&boards| boards > 0 && dataset.live_seed.is_none());
        line.cost = [
            mean_of(&|run| Some(run.config.parameters as f64).filter(|&count| count > 0.0)),
            mean_of(&|run| Some(run.training.as_ref()?.boards_seen as f64)),
            mean_of(&|run| Some(run.training.as_ref()?.seconds)),
        ];
        for (k, _) in runs[0].outside.iter().flat_map(|scored| scored.score.shown_pass_at()) {
            let share = mean_of(&|run| run.outside.as_ref()?.score.pass_at.get(&k).copied());
            line.pass_at.extend(share.map(|share| (k, share)));
        }
        line.unreadable = mean_of(&Assessment::unreadable_share).filter(|&share| share > 0.0);
        line.verdict = each_once(runs.iter().flat_map(|run| &run.verdict).map(|verdict| verdict.finding));
        for first in &runs[0].further_verdicts {
            let all = runs.iter().flat_map(|run| &run.further_verdicts);
            let words =
                each_once(all.filter(|of| (&of.exam, &of.set) == (&first.exam, &first.set)).map(|of| of.finding));
            line.further_verdicts.extend(words.map(|words| (format!("verdict, {} {}", first.exam, first.set), words)));
        }
        add_new(&mut line.warnings, runs.iter().flat_map(|run| run.all_warnings()));
        line
    }

    /// One for each seed that took this set.
    pub fn scores(&self, set: &str) -> impl Iterator<Item = &Score> {
        self.sets.iter().filter(move |(name, _)| *name == set).map(|(_, score)| score)
    }

    pub fn mean(&self, set: &str, value: impl Fn(&Score) -> Option<f64>) -> Option<f64> {
        mean(self.scores(set).map(|score| value(score).filter(|value| !value.is_nan())))
    }

    /// The share solved in mode `network`.
    pub fn solved(&self, set: &str) -> Option<Estimate> {
        let shares: Vec<f64> = self.scores(set).map(|score| score.solved.network).collect();
        let boards = self.scores(set).map(|score| score.boards).min()?;
        shares.iter().all(|share| !share.is_nan()).then(|| Estimate::of(&shares, boards))
    }
}

/// One figure or word of a summary.
pub(super) enum Cell {
    Text(String),
    Count(f64),
    Share(f64),
    Estimate(Estimate),
}

impl Cell {
    pub fn to_read(&self) -> String {
        match self {
            Cell::Share(share) => percent(*share),
            Cell::Estimate(estimate) => format!("{} {}", percent(estimate.mean), estimate.brackets()),
            _ => self.as_number(),
        }
    }

    /// With shares from 0 to 1.
    pub fn as_number(&self) -> String {
        match self {
            Cell::Text(text) => text.clone(),
            Cell::Count(count) => format!("{count:.0}"),
            Cell::Share(share) | Cell::Estimate(Estimate { mean: share, .. }) => share.to_string(),
        }
    }
}
