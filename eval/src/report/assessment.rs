//! All that is known of one run.

use crate::exam::seen_warning;
use crate::run::{Metric, RunRecord};
use crate::study::MAIN_EXAM;
use crate::weights::Provenance;
use crate::{Conclusion, Examined, Score, Stratum};
use gridsmith_puzzles::Grid;
use serde::{Serialize, Serializer};

/// As JSON it is what `eval --json` prints.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Assessment {
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub config: RunRecord,
    #[serde(skip)]
    pub metrics: Vec<Metric>,
    #[serde(flatten, serialize_with = "without_verdict")]
    pub examined: Examined,
    /// It stands in for the evaluation's, which knows nothing of the training.
    pub verdict: Option<Conclusion>,
    /// Up to the weights that were scored.
    pub training: Option<Training>,
    /// The training step that the scored weights are from, where that is known.
    pub weights_step: Option<u64>,
    /// What a reader of the scores must know.
    pub warnings: Vec<String>,
    /// What the network is given besides its training boards.
    #[serde(skip)]
    pub given: &'static str,
    /// Those of this exam, and of any others that the run sat.
    #[serde(skip)]
    pub strata: Vec<Stratum>,
    /// In a recipe, the value that each key of its grid has for this run.
    #[serde(skip)]
    pub grid: Vec<(String, String)>,
    /// For a looped model: a board, and the answer after each loop.
    #[serde(skip)]
    pub replay: Option<(Grid, Vec<Grid>)>,
}

#[derive(Serialize)]
#[non_exhaustive]
pub struct Training {
    pub steps: u64,
    pub boards_seen: u64,
    pub seconds: f64,
}

fn without_verdict<S: Serializer>(examined: &Examined, serializer: S) -> Result<S::Ok, S::Error> {
    let mut fields = serde_json::json!(examined.evaluation);
    fields.as_object_mut().map(|fields| fields.shift_remove("verdict"));
    fields.serialize(serializer)
}

impl Assessment {
    pub fn new(name: &str, config: RunRecord, metrics: Vec<Metric>, examined: Examined, weights: Provenance) -> Self {
        let until_weights =
            &metrics[..metrics.partition_point(|metric| weights.step.is_none_or(|step| metric.step <= step))];
        let verdict = Conclusion::of(&examined.evaluation, until_weights, weights.warning.is_none());
        let training = until_weights.last().map(|&Metric { step, boards_seen, seconds, .. }| Training {
            steps: step,
            boards_seen,
            seconds,
        });
        let seen = |(set, score): &(&str, Score)| seen_warning(set, score.seen_in_training?, score.boards);
        let warnings = weights.warning.into_iter().chain(examined.evaluation.sets.iter().filter_map(seen)).collect();
        Assessment {
            name: name.into(),
            config,
            metrics,
            strata: examined.strata(MAIN_EXAM),
            examined,
            verdict,
            training,
            weights_step: weights.step,
            warnings,
            given: "unknown",
            grid: Vec::new(),
            replay: None,
        }
    }

    pub(crate) fn seed(&self) -> Option<u64> {
        self.config.training["seed"].as_u64()
    }

    /// Whether it was checked that the model was trained on no board of any set but `train`.
    pub(super) fn saw_none(&self) -> bool {
        self.examined.evaluation.sets.iter().all(|(set, score)| *set == "train" || score.seen_in_training == Some(0))
    }

    /// Its architecture, its training and its dataset, each as a line of text.
    pub(super) fn settings(&self) -> [(&'static str, String); 3] {
        let mut dataset = serde_json::json!(self.config.dataset.settings);
        dataset["limit"] = self.config.dataset.limit.into();
        let parts =
            [("Network", &self.config.architecture), ("Training", &self.config.training), ("Dataset", &dataset)];
        parts.map(|(name, settings)| (name, in_words(settings)))
    }
}

fn in_words(value: &serde_json::Value) -> String {
    use serde_json::Value;
    match value {
        Value::String(text) => text.clone(),
        Value::Object(fields) => {
            let set = fields.iter().filter(|(_, value)| !value.is_null() && **value != false);
            set.map(|(name, value)| format!("{} {}", name.replace('_', "-"), in_words(value)))
                .collect::<Vec<_>>()
                .join(", ")
        }
        other => other.to_string(),
    }
}
