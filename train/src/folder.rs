//! Beginning or continuing a run in its folder.

use crate::TrainOptions;
use crate::options::Plan;
use gridsmith_data::{Dataset, Failure, GENERATOR, InFile, differences};
use gridsmith_eval::run::{CONFIG, RunRecord, Start, TrainedOn};
use gridsmith_eval::weights::{Provenance, checkpoints};
use gridsmith_models::{Blueprint, Net, NetError, Placement, Stored};
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// A run as its flags describe it, before any checkpoint is read.
pub(crate) struct Setup {
    pub record: RunRecord,
    pub plan: Plan,
    /// The plan that the folder was begun with, if it was.
    pub begun: Option<Plan>,
    /// Whether its dataset is no longer where its `config.json` says.
    pub has_moved: bool,
    pub net: Net,
    pub warnings: Vec<String>,
}

/// What a folder was begun with.
struct Begun {
    record: RunRecord,
    blueprint: Blueprint,
    plan: Plan,
}

impl Begun {
    fn read(run: &Path) -> Result<Option<Begun>, Failure> {
        let path = run.join(CONFIG);
        if !path.exists() {
            return Ok(None);
        }
        let record = RunRecord::read(run)?;
        let blueprint = Blueprint::deserialize(&record.architecture).in_file(&path)?;
        let plan = Plan::deserialize(&record.training).in_file(&path)?;
        Ok(Some(Begun { record, blueprint, plan }))
    }
}

/// A trained model, and the record of its training.
pub(crate) struct Parent {
    pub folder: PathBuf,
    pub record: RunRecord,
    pub net: Net,
    pub start: Start,
}

impl Parent {
    pub fn load(run: &Path, best: bool) -> Result<Parent, Failure> {
        let folder = PathBuf::from(run);
        let Stored { net, config, .. } = gridsmith_models::load(run, best).map_err(failure)?;
        let record = RunRecord::deserialize(config).in_file(&folder.join(CONFIG))?;
        let step = Provenance::of(&folder, &record, &[], best)?.step;
        let start = Start::of(&folder, &record, &net.weights.to_safetensors(), step)?;
        Ok(Parent { folder, record, net, start })
    }
}

/// Whether the run in `run` is on record as having started from other weights than `parent` now has.
pub fn has_outdated_start(run: &Path, parent: &Path) -> bool {
    let start = RunRecord::read(run).ok().and_then(|record| record.started_from);
    start.is_some_and(|start| Parent::load(parent, false).is_ok_and(|parent| parent.start.sha256 != start.sha256))
}

pub(crate) fn failure(error: NetError) -> Failure {
    match error {
        NetError::File { path, source } => Failure::new(&path, *source),
        other => Failure::Request(other.to_string()),
    }
}

/// Refuses flags that differ from those of a run that is already in the folder.
pub(crate) fn set_up(
    datasets: &[Dataset],
    options: &TrainOptions,
    run: &Path,
    placement: Placement,
) -> Result<Setup, Failure> {
    let (puzzle, begun) = (datasets[0].puzzle, Begun::read(run)?);
    // Once a run has checkpoints it no longer needs the run that it started from, which may be gone.
    let parent = match options.parent(puzzle).filter(|_| checkpoints(run).is_empty()) {
        Some(from) => Some(Parent::load(&from, false)?),
        None => None,
    };

    let earlier = parent.as_ref().map(|parent| &parent.net.blueprint).or(begun.as_ref().map(|begun| &begun.blueprint));
    let mut options = options.clone();
    match earlier {
        Some(blueprint) if options.from.is_some() => options.network = options.network.or_shape_of(blueprint),
        Some(blueprint) if blueprint.network == options.model => {
            options.network = options.network.or_search_of(blueprint);
        }
        _ => {}
    }
    let design = |dataset: &Dataset| -> Result<_, Failure> {
        let sizes = dataset.sizes();
        let (mut blueprint, regimen) =
            options.design(dataset.puzzle, &dataset.contents.settings, &sizes).map_err(failure)?;
        earlier.into_iter().for_each(|earlier| blueprint.inherit(earlier));
        options.check_memory(dataset.puzzle, &blueprint, &sizes, placement)?;
        Ok((blueprint, regimen))
    };
    let (blueprint, regimen) = design(&datasets[0])?;
    datasets[1..].iter().try_for_each(|dataset| design(dataset).map(drop))?;
    let mut plan = options.plan(&blueprint, regimen, begun.as_ref().map(|begun| &begun.plan));
    let mut warnings = Vec::new();
    if let (Some(from), Some(begun)) = (options.parent(puzzle), &begun) {
        if has_outdated_start(run, &from) {
            warnings.push(format!("{} has changed since this run started from it", from.display()));
        } else if begun.record.started_from.is_some() && from.is_dir() {
            // The same weights, however the path to them is spelt.
            plan.from.clone_from(&begun.plan.from);
        }
    }
    let mut net = Net::untrained(puzzle, blueprint.clone(), plan.seed).map_err(failure)?;

    let share_of_each = (1.0 - regimen.random.unwrap_or(0.0)) / datasets.len() as f64;
    let mut trained_on = Vec::new();
    for dataset in datasets {
        let mut one = TrainedOn::new(dataset, options.limit, run)?;
        if plan.live {
            one.generator = begun.as_ref().map_or(GENERATOR, |begun| begun.record.dataset.generator);
        }
        one.live_seed = plan.live.then_some(plan.seed);
        one.live_share = (plan.live && share_of_each < 1.0).then_some(share_of_each);
        one.puzzle = options.model.takes_any_puzzle().then(|| dataset.puzzle.facts().name.into());
        trained_on.push(one);
    }
    let mut record = RunRecord::new(
        puzzle,
        options.model.name(),
        blueprint.parameter_count(),
        json!(blueprint),
        json!(plan),
        trained_on.remove(0),
    );
    record.mixed = trained_on;
    warnings.extend(record.datasets().filter_map(TrainedOn::limit_warning));
    if let Some(parent) = parent {
        record.started_from = Some(parent.start);
        if !parent.net.blueprint.network.takes_any_puzzle() {
            datasets[0].expect_puzzle(parent.net.puzzle)?;
        }
        let fitted = Net::with_weights(puzzle, blueprint, &parent.net.weights.to_safetensors());
        net = fitted.map_err(|error| format!("its weights do not fit this model: {error}")).in_file(&parent.folder)?;
        for trained_on in parent.record.datasets().chain(&parent.record.inherited).cloned() {
            record.inherited.push(match trained_on.find(&parent.folder, None) {
                Some(dataset) => trained_on.placed(&dataset.folder, run)?,
                None => trained_on,
            });
        }
    } else if let Some(begun) = &begun {
        record.inherited.clone_from(&begun.record.inherited);
        record.started_from.clone_from(&begun.record.started_from);
    }

    let differences =
        begun.as_ref().map_or_else(Vec::new, |begun| differences(&request(&begun.record), &request(&record)));
    if !differences.is_empty() {
        return Err(Failure::new(
            run,
            format!("it was begun with other settings: {}. Choose another --out", differences.join("; ")),
        ));
    }
    let has_moved =
        begun.as_ref().is_some_and(|begun| begun.record.datasets().any(|one| one.find(run, None).is_none()));
    Ok(Setup { record, plan, has_moved, begun: begun.map(|begun| begun.plan), net, warnings })
}

/// What must stay the same while a run goes on. The budget is judged apart, against how far the run has come.
fn request(record: &RunRecord) -> Value {
    const SHOWN_DIGITS: usize = 12;
    let mut training = record.training.clone();
    training["budget"].take();
    let identities: Vec<&str> = record.datasets().filter_map(|one| one.identity.get(..SHOWN_DIGITS)).collect();
    json!({
        "model": record.model, "dataset": identities.join(" "), "limit": record.dataset.limit,
        "architecture": record.architecture, "training": training,
    })
}
