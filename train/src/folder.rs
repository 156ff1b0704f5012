//! A run's folder: loading a trained model, and beginning or continuing a run.

use crate::Options;
use crate::options::Plan;
use gridsmith_data::{Context, Dataset, Error, Result, differences};
use gridsmith_eval::run::{BEST_WEIGHTS, CONFIG, Config, FORMAT, Seen, WEIGHTS};
use gridsmith_eval::weights::{Provenance, checkpoints};
use gridsmith_models::{Architecture, Device, Model, builtin};
use gridsmith_puzzles::by_name;
use serde_json::json;
use std::fs;
use std::path::{Path, PathBuf};

/// A trained model, and the record of its training.
pub struct Saved {
    pub folder: PathBuf,
    pub config: Config,
    pub model: Model,
}

/// Loads the last or the `best` weights of a run's folder, or `builtin:PUZZLE`.
pub fn load(run: &str, best: bool, device: Device) -> Result<Saved> {
    let folder = PathBuf::from(run);
    if let Some(name) = run.strip_prefix("builtin:") {
        if best {
            return Err(Error::file(&folder, "a built-in model has only its last weights"));
        }
        let puzzle = by_name(name)?;
        let config = serde_json::from_str(builtin::find(puzzle).at(&folder)?.config).at(&folder)?;
        return Ok(Saved { config, model: Model::builtin(puzzle, device).at(&folder)?, folder });
    }
    let (config, config_path) = (Config::read(&folder)?, folder.join(CONFIG));
    let architecture = serde_json::from_value(config.architecture.clone()).at(&config_path)?;
    let mut model = Model::untrained(config.puzzle()?, architecture, 0, device).at(&config_path)?;
    let path = folder.join(if best { BEST_WEIGHTS } else { WEIGHTS });
    if !path.is_file() {
        return Err(Error::file(&path, "it is missing: run the train command again to finish the run"));
    }
    model.weights.load(&fs::read(&path).at(&path)?).at(&path)?;
    Provenance::of(&folder, &config, &[], best)?;
    Ok(Saved { folder, config, model })
}

/// A run as its flags describe it, before any checkpoint is read.
pub(crate) struct Setup {
    pub config: Config,
    pub plan: Plan,
    /// The plan that the folder was begun with, if it was.
    pub begun: Option<Plan>,
    pub model: Model,
}

/// Refuses flags that differ from those of a run that is already in the folder.
pub(crate) fn set_up(dataset: &Dataset, options: &Options, run: &Path, device: Device) -> Result<Setup> {
    let earlier = run.join(CONFIG).exists().then(|| Config::read(run)).transpose()?;
    let begun: Option<Plan> = earlier
        .as_ref()
        .map(|config| serde_json::from_value(config.training.clone()))
        .transpose()
        .at(&run.join(CONFIG))?;
    let (plan, puzzle) = (options.plan(device, begun.as_ref())?, dataset.puzzle);

    // Once a run has checkpoints it no longer needs the run that it started from, which may be gone.
    let from = options.from.as_deref().filter(|_| checkpoints(run).is_empty());
    let from = from
        .map(|from| {
            load(
                &if from == "builtin" { format!("builtin:{}", puzzle.facts().name) } else { from.into() },
                false,
                device,
            )
        })
        .transpose()?;
    let template = from.as_ref().map(|from| &from.config).or(earlier.as_ref().filter(|_| options.from.is_some()));
    let shape =
        |name: &str| template.and_then(|config| config.architecture[name].as_u64()).map(|length| length as usize);
    let architecture = Architecture::new(
        options.model,
        puzzle,
        &dataset.sizes(),
        options.width.or(shape("width")),
        options.depth.or(shape("depth")),
    );
    let prune = options.prune || template.is_some_and(|config| config.architecture["prune"] == true);
    let mut model = architecture
        .and_then(|architecture| Model::untrained(puzzle, Architecture { prune, ..architecture }, plan.seed, device))
        .map_err(|error| error.0)?;

    let mut inherited = earlier.as_ref().map_or_else(Vec::new, |config| config.inherited.clone());
    if let Some(Saved { folder, config, model: source }) = from {
        dataset.expect_puzzle(source.puzzle)?;
        model
            .weights
            .load(&source.weights.to_safetensors())
            .map_err(|error| format!("its weights do not fit this model: {error}"))
            .at(&folder)?;
        let placed = |seen: Seen| match seen.find(&folder, None) {
            Some(dataset) => seen.placed(&dataset.folder, run),
            None => Ok(seen),
        };
        inherited = [config.dataset].into_iter().chain(config.inherited).map(placed).collect::<Result<_>>()?;
    }
    let config = Config {
        format: FORMAT,
        puzzle: puzzle.facts().name.into(),
        model: options.model.to_string(),
        parameters: model.architecture.parameters(),
        architecture: json!(model.architecture),
        training: json!(plan),
        dataset: Seen::new(dataset, options.limit, run)?,
        inherited,
    };

    if let Some(earlier) = &earlier {
        // The budget is judged later, against how far the run has come.
        let request = |config: &Config| {
            let mut training = config.training.clone();
            training["budget"].take();
            json!({"model": config.model, "dataset": config.dataset.identity[..].get(..12), "limit": config.dataset.limit, "architecture": config.architecture, "training": training})
        };
        let differences = differences(&request(earlier), &request(&config));
        if !differences.is_empty() {
            return Err(Error::file(
                run,
                format!("it was begun with other settings: {}. Choose another --out", differences.join("; ")),
            ));
        }
    }
    Ok(Setup { config, plan, begun, model })
}
