//! What a run's folder is to say of it, and whether that agrees with what it was begun with.

use crate::TrainOptions;
use crate::plan::Plan;
use gridsmith_data::{Dataset, Error, GENERATOR, InFile, Result, Watcher, differences};
use gridsmith_eval::run::weights::{Kept, checkpoints};
use gridsmith_eval::run::{CONFIG, RunRecord, Start, TrainedOn};
use gridsmith_models::design::Design;
use gridsmith_models::learner::Learner;
use gridsmith_models::{Model, Net, Placement};
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::Path;

/// A run as its flags describe it, before any checkpoint is read.
pub(crate) struct Setup {
    pub record: RunRecord,
    pub plan: Plan,
    pub begun: Option<Begun>,
    pub net: Net,
    pub learner: Box<dyn Learner>,
    /// Whether the host has the memory to train it by itself.
    pub fits_the_cpu: bool,
}

/// What a folder was begun with.
pub(crate) struct Begun {
    pub record: RunRecord,
    pub plan: Plan,
}

impl Begun {
    fn read(run: &Path) -> Result<Begun> {
        let (mut record, path) = (RunRecord::read(run)?, run.join(CONFIG));
        record.architecture = Net::described(record.puzzle()?, &record.architecture).in_file(&path)?.architecture();
        Ok(Begun { plan: Plan::deserialize(&record.training).in_file(&path)?, record })
    }

    /// The budget is judged apart, against how far the run has come.
    fn check_same_request(&self, record: &RunRecord, run: &Path) -> Result<()> {
        const SHOWN_DIGITS: usize = 12;
        let request = |record: &RunRecord| -> Value {
            let mut training = record.training.clone();
            training["budget"].take();
            let identities: Vec<&str> = record.datasets().filter_map(|one| one.identity.get(..SHOWN_DIGITS)).collect();
            json!({
                "model": record.model, "dataset": identities.join(" "), "limit": record.dataset.limit,
                "architecture": record.architecture, "training": training,
            })
        };
        match differences(&request(&self.record), &request(record)).join("; ") {
            none if none.is_empty() => Ok(()),
            some => Err(Error::new(run, format!("it was begun with other settings: {some}. Choose another --out"))),
        }
    }
}

fn start_from(parent: &Model) -> Result<Start> {
    Start::of(&parent.run, &parent.record, &parent.net.weights.to_safetensors(), parent.weights.step)
}

/// Whether the run in `run` is on record as having started from other weights than `parent` now has.
pub fn has_outdated_start(run: &Path, parent: &Path) -> bool {
    let start = RunRecord::read(run).ok().and_then(|record| record.started_from);
    let present = || Model::load(parent, Kept::Last).and_then(|parent| start_from(&parent));
    start.is_some_and(|start| present().is_ok_and(|present| present.sha256 != start.sha256))
}

impl Setup {
    /// Refuses flags that differ from those of a run that is already in the folder.
    pub fn new(
        datasets: &[Dataset],
        options: &TrainOptions,
        run: &Path,
        placement: Placement,
        watcher: &dyn Watcher,
    ) -> Result<Setup> {
        let puzzle = datasets[0].puzzle;
        let begun = run.join(CONFIG).exists().then(|| Begun::read(run)).transpose()?;
        // Once a run has checkpoints it no longer needs the run that it started from, which may be gone.
        let parent = options.parent(puzzle).filter(|_| checkpoints(run).is_empty());
        let parent = parent.map(|from| Model::load(&from, Kept::Last)).transpose()?;

        let earlier = parent.as_ref().map(|parent| &parent.record).or(begun.as_ref().map(|begun| &begun.record));
        let design = |dataset: &Dataset| -> Result<Design> {
            let (sizes, earlier) = (dataset.sizes(), earlier.map(|record| &record.architecture));
            let design = options.design(dataset.puzzle, &dataset.contents.settings, &sizes, earlier)?;
            options.check_memory(dataset.puzzle, &design, &sizes, placement)?;
            Ok(design)
        };
        let design = datasets.iter().map(design).collect::<Result<Vec<_>>>()?.remove(0);
        let fits = |dataset: &Dataset| options.check_memory(dataset.puzzle, &design, &dataset.sizes(), Placement::CPU);
        let fits_the_cpu = datasets.iter().all(|dataset| fits(dataset).is_ok());
        let mut plan = options.plan(&design, begun.as_ref().map(|begun| &begun.plan));
        if let (Some(from), Some(begun)) = (options.parent(puzzle), &begun) {
            if has_outdated_start(run, &from) {
                watcher.warn(&format!("{} has changed since this run started from it", from.display()));
            } else if begun.record.started_from.is_some() && from.is_dir() {
                // The same weights, however the path to them is spelt.
                plan.from.clone_from(&begun.plan.from);
            }
        }
        let Design { network, learner, .. } = design;
        let net = Net::untrained(puzzle, options.model, network, plan.seed);

        let share_of_each = (1.0 - learner.random_shares().statements) / datasets.len() as f64;
        let mut trained_on = Vec::new();
        for dataset in datasets {
            let mut one = TrainedOn::new(dataset, options.limit, run)?;
            if plan.live {
                one.generator = begun.as_ref().map_or(GENERATOR, |begun| begun.record.dataset.generator);
                one.live_seed = Some(plan.seed);
                one.live_share = (share_of_each < 1.0).then_some(share_of_each);
            }
            one.puzzle = net.kind.takes_any_puzzle.then(|| dataset.puzzle.facts().name.into());
            one.limit_warning().inspect(|warning| watcher.warn(warning));
            trained_on.push(one);
        }
        let (parameters, first) = (net.network.parameter_count(), trained_on.remove(0));
        let record = RunRecord::new(puzzle, net.kind.name, parameters, net.architecture(), json!(plan), first);
        let record = RunRecord { mixed: trained_on, ..record };
        let mut setup = Setup { record, plan, begun, net, learner, fits_the_cpu };
        if let Some(parent) = parent {
            if !parent.net.kind.takes_any_puzzle {
                datasets[0].expect_puzzle(parent.net.puzzle)?;
            }
            setup.inherit(&parent, run)?;
        } else if let Some(begun) = &setup.begun {
            setup.record.inherited.clone_from(&begun.record.inherited);
            setup.record.started_from.clone_from(&begun.record.started_from);
        }
        setup.begun.iter().try_for_each(|begun| begun.check_same_request(&setup.record, run))?;
        Ok(setup)
    }

    /// Takes a model's weights, and the record of all that it was trained on.
    fn inherit(&mut self, parent: &Model, run: &Path) -> Result<()> {
        let fitted = self.net.clone().with_weights(&parent.net.weights.to_safetensors());
        self.net =
            fitted.map_err(|cause| format!("its weights do not fit this model: {cause}")).in_file(&parent.run)?;
        self.record.started_from = Some(start_from(parent)?);
        for trained_on in parent.record.datasets().chain(&parent.record.inherited).cloned() {
            self.record.inherited.push(match trained_on.find(&parent.run, None) {
                Some(dataset) => trained_on.placed(&dataset.folder, run)?,
                None => trained_on,
            });
        }
        Ok(())
    }
}
