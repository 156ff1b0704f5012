//! A run's records: `config.json` and `metrics.jsonl`.

pub mod weights;

use gridsmith_data::{
    BoardSource, Dataset, Error, GENERATOR, InFile, LAST_LEAKY_GENERATOR, LiveBoards, Request, Result, Rows, Split,
    files,
};
use gridsmith_puzzles::{Puzzle, Size, by_name};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::{Path, PathBuf};

/// The version of a run folder's layout, checkpoints included.
pub const FORMAT: u32 = 1;
pub const CONFIG: &str = "config.json";
pub const METRICS: &str = "metrics.jsonl";
/// It stands between a run's name and its seed.
pub const SEED: &str = "-seed-";

/// What one value of a recipe's grid adds to the name of a run.
pub fn grid_suffix(key: &str, value: &str) -> String {
    let plain = value.replace(|symbol: char| !symbol.is_alphanumeric() && symbol != '-', "_");
    format!("-{key}-{plain}")
}

/// The name that a run shares with its other seeds.
pub fn without_seed(name: &str) -> &str {
    name.rsplit_once(SEED).filter(|(_, seed)| seed.parse::<u64>().is_ok()).map_or(name, |(name, _)| name)
}

/// What `config.json` says. This crate knows no network, so the two parts about it are passed on as they are stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunRecord {
    pub format: u32,
    pub puzzle: String,
    pub model: String,
    pub parameters: usize,
    /// What `gridsmith-models` needs to rebuild the network.
    pub architecture: Value,
    /// The settings of `gridsmith-train`.
    pub training: Value,
    pub dataset: TrainedOn,
    /// The further datasets of a run that trains on several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mixed: Vec<TrainedOn>,
    /// What the run that this one started from was trained on, and so on back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inherited: Vec<TrainedOn>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub started_from: Option<Start>,
}

/// The weights that a run started from, and all the training that went into them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Start {
    pub sha256: String,
    pub steps: u64,
    pub boards_seen: u64,
    pub seconds: f64,
}

impl Start {
    /// The weights of the run in `folder`, which are from this `step`. A built-in model's training is not on record.
    pub fn of(folder: &Path, record: &RunRecord, weights: &[u8], step: Option<u64>) -> Result<Start> {
        let mut start = Start { sha256: files::sha256(weights), ..record.started_from.clone().unwrap_or_default() };
        let metrics = read_metrics(folder)?;
        if let Some(last) = metrics.iter().rfind(|metric| step.is_none_or(|step| metric.step <= step)) {
            start.steps += last.step;
            start.boards_seen += last.boards_seen;
            start.seconds += last.seconds;
        }
        Ok(start)
    }
}

impl RunRecord {
    pub fn new(
        puzzle: &dyn Puzzle,
        model: &str,
        parameters: usize,
        architecture: Value,
        training: Value,
        dataset: TrainedOn,
    ) -> RunRecord {
        let (puzzle, model) = (puzzle.facts().name.into(), model.into());
        RunRecord {
            format: FORMAT,
            puzzle,
            model,
            parameters,
            architecture,
            training,
            dataset,
            mixed: Vec::new(),
            inherited: Vec::new(),
            started_from: None,
        }
    }

    pub fn read(run: &Path) -> Result<RunRecord> {
        if crate::Sitting::is_in(run) {
            return Err(Error::new(run, "it holds a model's answers, and no weights: only report takes it"));
        }
        if !run.join(CONFIG).exists() {
            return Err(Error::new(run, "this is not a run: it has no config.json"));
        }
        let config: RunRecord = files::read_versioned(&run.join(CONFIG), FORMAT)?;
        by_name(&config.puzzle).in_file(&run.join(CONFIG))?;
        Ok(config)
    }

    pub fn puzzle(&self) -> Result<&'static dyn Puzzle> {
        Ok(by_name(&self.puzzle)?)
    }

    /// Its own datasets, in the order in which they take turns.
    pub fn datasets(&self) -> impl Iterator<Item = &TrainedOn> + Clone {
        [&self.dataset].into_iter().chain(&self.mixed)
    }

    /// The names of the puzzles of its own datasets, each once.
    pub fn puzzles(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for name in self.datasets().map(|dataset| dataset.puzzle.as_deref().unwrap_or(&self.puzzle)) {
            names.extend((!names.contains(&name)).then_some(name));
        }
        names
    }

    /// The run as an exam on one puzzle sees it: `dataset` and `inherited` are that puzzle's, and `mixed` has all
    /// others. If it has none of that puzzle, it has one of no boards, with the default settings.
    pub fn for_puzzle(&self, puzzle: &'static dyn Puzzle) -> Result<RunRecord> {
        let name = puzzle.facts().name;
        let is_of_puzzle = |dataset: &&TrainedOn| dataset.puzzle.as_deref().unwrap_or(&self.puzzle) == name;
        let all = self.datasets().chain(&self.inherited);
        let mixed = all.clone().filter(|dataset| !is_of_puzzle(dataset)).cloned().collect();
        let mut datasets = all.filter(is_of_puzzle).cloned();
        let dataset = datasets.next().map_or_else(|| TrainedOn::nothing(puzzle), Ok)?;
        Ok(RunRecord { puzzle: name.into(), dataset, mixed, inherited: datasets.collect(), ..self.clone() })
    }
}

/// The training boards of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrainedOn {
    /// In a run that may have several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub puzzle: Option<String>,
    /// Where the dataset was: in full, and as seen from the run, in case both have moved. A built-in model has neither.
    #[serde(default, with = "any_path")]
    pub path: Option<PathBuf>,
    #[serde(default, with = "any_path")]
    pub relative_path: Option<PathBuf>,
    pub identity: String,
    /// The earliest generator that made any of them.
    #[serde(default = "generator_before_records")]
    pub generator: u32,
    pub settings: Request,
    pub sizes: Vec<Size>,
    pub limit: Option<u64>,
    /// The training boards, within that limit.
    pub boards: u64,
    /// The seed of the boards, if they were made on the spot with the dataset's settings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub live_seed: Option<u64>,
    /// The share of the run's draws that such boards were, if it had others too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub live_share: Option<f64>,
}

fn generator_before_records() -> u32 {
    LAST_LEAKY_GENERATOR
}

/// A path as text, or as a list of its bytes where it is not UTF-8.
mod any_path {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};
    use std::ffi::OsString;
    use std::os::unix::ffi::OsStringExt;
    use std::path::PathBuf;

    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum Written {
        Text(String),
        Bytes(Vec<u8>),
    }

    pub fn serialize<S: Serializer>(path: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
        let text = path.clone().map(|path| path.into_os_string().into_string());
        text.map(|text| text.map_or_else(|path| Written::Bytes(path.into_vec()), Written::Text)).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<PathBuf>, D::Error> {
        Ok(Option::deserialize(deserializer)?.map(|written| match written {
            Written::Text(text) => text.into(),
            Written::Bytes(bytes) => OsString::from_vec(bytes).into(),
        }))
    }
}

impl TrainedOn {
    /// `run` must exist.
    pub fn new(dataset: &Dataset, limit: Option<u64>, run: &Path) -> Result<TrainedOn> {
        let boards = dataset.count(Some(Split::Train));
        let (identity, settings, sizes) = (dataset.identity(), dataset.contents.settings.clone(), dataset.sizes());
        let boards = boards.min(limit.unwrap_or(boards));
        let generator = dataset.contents.earliest_generator();
        TrainedOn { identity, generator, sizes, limit, boards, ..TrainedOn::unplaced(settings) }
            .placed(&dataset.folder, run)
    }

    pub(crate) fn unplaced(settings: Request) -> TrainedOn {
        TrainedOn {
            puzzle: None,
            path: None,
            relative_path: None,
            identity: String::new(),
            generator: GENERATOR,
            settings,
            sizes: Vec::new(),
            limit: None,
            boards: 0,
            live_seed: None,
            live_share: None,
        }
    }

    fn nothing(puzzle: &'static dyn Puzzle) -> Result<TrainedOn> {
        let settings = Request::new(1).resolved(puzzle)?;
        Ok(TrainedOn { puzzle: Some(puzzle.facts().name.into()), ..TrainedOn::unplaced(settings) })
    }

    /// The settings that make more boards of this kind, whichever generator made these.
    pub(crate) fn stored_settings(&self, puzzle: &dyn Puzzle) -> Request {
        let mut settings = self.settings.clone();
        settings.complete_stored(puzzle);
        settings
    }

    /// The sizes that its training boards may have. `--live` also draws those that the dataset happens to lack.
    pub(crate) fn drawn_sizes(&self, puzzle: &dyn Puzzle) -> Result<Vec<Size>> {
        match self.live_seed {
            Some(_) => Ok(self.stored_settings(puzzle).style.sizes(puzzle)?),
            None => Ok(self.sizes.clone()),
        }
    }

    /// A warning, if its limit is above the boards that there are.
    pub fn limit_warning(&self) -> Option<String> {
        let limit = self.limit.filter(|&limit| limit > self.boards)?;
        Some(format!("the limit of {limit} boards does not hold: the dataset has only {} to train on", self.boards))
    }

    /// The training boards, given their dataset.
    pub fn source<'a>(&self, dataset: &'a Dataset) -> Result<Box<dyn BoardSource + 'a>> {
        let Some(seed) = self.live_seed else { return Ok(Box::new(Rows::new(dataset, Split::Train, self.limit))) };
        let mut settings = self.stored_settings(dataset.puzzle);
        settings.seed = seed;
        Ok(Box::new(LiveBoards::new(dataset.puzzle, &settings, Some(Split::Train))?))
    }

    /// The same boards, recorded as lying in `folder` for the run in `run`.
    pub fn placed(self, folder: &Path, run: &Path) -> Result<TrainedOn> {
        let (path, run) = (folder.canonicalize().in_file(folder)?, run.canonicalize().in_file(run)?);
        let shared = path.components().zip(run.components()).take_while(|(a, b)| a == b).count();
        let up = run.components().skip(shared).map(|_| std::path::Component::ParentDir);
        Ok(TrainedOn {
            relative_path: Some(up.chain(path.components().skip(shared)).collect()),
            path: Some(path),
            ..self
        })
    }

    /// The dataset, if it is still in one of its places or at `hint`, and still holds the same boards.
    pub fn find(&self, run: &Path, hint: Option<&Path>) -> Option<Dataset> {
        let places =
            [self.relative_path.as_ref().map(|path| run.join(path)), self.path.clone(), hint.map(Path::to_path_buf)];
        let mut datasets = places.into_iter().flatten().filter_map(|place| Dataset::open(&place).ok());
        datasets.find(|dataset| dataset.identity() == self.identity)
    }
}

/// One line of `metrics.jsonl`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metric {
    pub step: u64,
    pub boards_seen: u64,
    pub seconds: f64,
    pub learning_rate: f64,
    pub train: Measured,
    /// Absent where the dataset has no labelled validation boards.
    pub val: Option<Measured>,
}

/// A model's scores on a fixed sample, with dropout off.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measured {
    pub boards: usize,
    pub loss: f64,
    pub solved: f64,
    pub cell_accuracy: f64,
}

pub(crate) fn read_metrics(run: &Path) -> Result<Vec<Metric>> {
    let path = run.join(METRICS);
    let text = if path.exists() { files::read_text(&path)? } else { String::new() };
    // A run that was killed may have left half a line at the end.
    let lines = text.split_inclusive('\n').filter(|line| line.ends_with('\n')).zip(1..);
    let mut metrics = Vec::new();
    for (line, number) in lines {
        let damaged = |error| format!("line {number}: {error}. Run the train command again, which restores the file");
        metrics.push(serde_json::from_str(line).map_err(damaged).in_file(&path)?);
    }
    Ok(metrics)
}
