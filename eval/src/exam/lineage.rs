//! What a run was trained on, and the runs that it started from.

use crate::run::{RunRecord, TrainedOn};
use gridsmith_data::{Dataset, Example, Result, Rows, Split};
use std::collections::HashSet;
use std::path::Path;

/// Shares are stored in hundredths of a percent, and added up as floats.
const ROUNDING: f64 = 1e-9;

/// The run's own training boards first. Each has its dataset, if that is at hand.
pub(super) struct Lineage<'a>(Vec<(&'a TrainedOn, Option<Dataset>)>);

impl<'a> Lineage<'a> {
    /// `hint` is a further place to look for the datasets.
    pub fn find(run: &Path, config: &'a RunRecord, hint: Option<&Path>, tell: &dyn Fn(String)) -> Self {
        let all = [&config.dataset].into_iter().chain(&config.inherited);
        let lineage = Lineage(all.map(|trained| (trained, trained.find(run, hint))).collect());
        if lineage.own_dataset().is_none() {
            tell("The training data is not at hand, so train, val and seen_in_training are left out.".into());
        } else if !lineage.is_whole() {
            tell("The training data is not at hand, so seen_in_training is left out.".into());
        }
        lineage
    }

    pub fn own(&self) -> &TrainedOn {
        self.0[0].0
    }

    pub fn own_dataset(&self) -> Option<&Dataset> {
        self.0[0].1.as_ref()
    }

    pub fn is_whole(&self) -> bool {
        self.0.iter().all(|(_, dataset)| dataset.is_some())
    }

    /// The fingerprints of those of these boards that were trained on.
    pub fn seen_among<'b>(&self, examples: impl Iterator<Item = &'b Example>) -> Result<HashSet<u64>> {
        let prints: HashSet<u64> = examples.map(|example| example.fingerprint).collect();
        let mut seen = HashSet::new();
        for (trained, dataset) in &self.0 {
            if let Some(dataset) = dataset {
                seen.extend(Rows::new(dataset, Split::Train, trained.limit).among(&prints)?);
            }
        }
        Ok(seen)
    }

    /// The datasets whose training boards may lie in a test share of this size, and so must be kept out of it.
    pub fn to_exclude(&self, test_share: f64, tell: &dyn Fn(String)) -> Result<Vec<Dataset>> {
        let mut excluded = Vec::new();
        for (trained, dataset) in &self.0 {
            let settings = &trained.settings;
            let by_fingerprint = settings.imported.as_ref().is_none_or(|imported| imported.as_split.is_none());
            let shares_meet = settings.split.share(Split::Train) + test_share > 1.0 + ROUNDING;
            if test_share > 0.0 && by_fingerprint && !shares_meet {
                continue;
            }
            match dataset {
                Some(dataset) => excluded.push(Dataset::open(&dataset.folder)?),
                None => tell("warning: without the training data, fresh boards cannot be kept apart from it".into()),
            }
        }
        Ok(excluded)
    }
}
