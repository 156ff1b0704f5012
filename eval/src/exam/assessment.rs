//! All that is known of one run, or of one file of answers that were made elsewhere.

use super::evaluation::{AnsweredSet, Evaluation, MAIN_EXAM};
use super::replay::Replays;
use super::verdict::Verdict;
use crate::answers::Scored;
use crate::run::weights::Provenance;
use crate::run::{Metric, RunRecord, Start};
use serde::Serialize;
use serde_json::json;

/// As JSON it is what `eval --json` prints.
#[derive(Serialize)]
pub struct Assessment {
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub config: RunRecord,
    #[serde(skip)]
    pub(crate) metrics: Vec<Metric>,
    #[serde(flatten)]
    pub evaluation: Evaluation,
    pub verdict: Option<Verdict>,
    /// Up to the weights that were scored, with that of the runs that it started from.
    pub training: Option<Cost>,
    /// The training step that the scored weights are from, where that is known.
    pub weights_step: Option<u64>,
    /// What a reader of the scores must know.
    pub warnings: Vec<String>,
    /// Those of them that hold for all its figures.
    #[serde(skip)]
    pub(crate) run_warnings: Vec<String>,
    /// Of the further exams that the run sat: each set without its boards, and their verdicts.
    #[serde(skip)]
    pub(crate) further_sets: Vec<AnsweredSet>,
    #[serde(skip)]
    pub(crate) further_verdicts: Vec<Verdict>,
    /// What the model is given besides its training boards.
    #[serde(skip)]
    pub(crate) given: String,
    /// In a recipe, the value that each key of its grid has for this run.
    #[serde(skip)]
    pub grid: Vec<(String, String)>,
    #[serde(skip)]
    pub(crate) replays: Replays,
    /// Only of answers that were made elsewhere.
    #[serde(skip)]
    pub(crate) outside: Option<Scored>,
    /// Whether it is a user's model that sat the exam.
    #[serde(skip)]
    pub(crate) is_own_model: bool,
}

#[derive(Serialize)]
pub struct Cost {
    pub steps: u64,
    pub boards_seen: u64,
    pub seconds: f64,
}

impl Assessment {
    pub(crate) fn new(
        name: &str,
        config: RunRecord,
        metrics: Vec<Metric>,
        evaluation: Evaluation,
        weights: Provenance,
    ) -> Self {
        let until_weights =
            &metrics[..metrics.partition_point(|metric| weights.step.is_none_or(|step| metric.step <= step))];
        let Start { steps, boards_seen, seconds, .. } = config.started_from.clone().unwrap_or_default();
        // Weights that are of no known step were not trained for as long as the curves say.
        let are_on_the_curves = weights.step.is_some() || weights.warning.is_none();
        let training = until_weights.last().filter(|_| are_on_the_curves).map(|last| Cost {
            steps: steps + last.step,
            boards_seen: boards_seen + last.boards_seen,
            seconds: seconds + last.seconds,
        });
        let verdict = Verdict::of(&evaluation, until_weights, weights.warning.is_none());
        let run_warnings: Vec<String> = weights.warning.into_iter().chain(config.dataset.limit_warning()).collect();
        let mut warnings = run_warnings.clone();
        add_new(&mut warnings, evaluation.sets.iter().flat_map(|set| set.warnings_under(set.score.most_loops())));
        Assessment {
            name: name.into(),
            config,
            metrics,
            evaluation,
            verdict,
            training,
            weights_step: weights.step,
            warnings,
            run_warnings,
            further_sets: Vec::new(),
            further_verdicts: Vec::new(),
            given: super::subject::UNKNOWN.into(),
            grid: Vec::new(),
            replays: Replays::default(),
            outside: None,
            is_own_model: false,
        }
    }

    pub fn name_exam(&mut self, exam: &str) {
        self.evaluation.sets.iter_mut().for_each(|set| set.exam = exam.into());
    }

    /// Takes in the same run's assessment in a further exam, which then speaks under the exam's name.
    pub fn add_exam(&mut self, exam: &str, other: &mut Assessment) {
        other.name_exam(exam);
        let tests = other.evaluation.sets.iter().filter(|set| set.is_a_test());
        let conclude = |set| Verdict::of_further(&other.evaluation, set, self.verdict.as_ref());
        let verdicts: Vec<Verdict> = tests.filter_map(conclude).collect();
        other.verdict = verdicts.first().cloned();
        self.further_verdicts.extend(verdicts);
        for set in &other.evaluation.sets {
            let (exam, warnings) = (set.exam.clone(), [&set.warnings[..], &other.run_warnings].concat());
            let figures = AnsweredSet::new(set.name, set.score.clone(), Vec::new());
            self.further_sets.push(AnsweredSet { exam, warnings, trained_loops: set.trained_loops, ..figures });
        }
    }

    /// Those of all its exams.
    pub(crate) fn sets(&self) -> impl Iterator<Item = &AnsweredSet> + Clone {
        self.evaluation.sets.iter().chain(&self.further_sets)
    }

    pub fn verdicts(&self) -> impl Iterator<Item = &Verdict> {
        self.verdict.iter().chain(&self.further_verdicts)
    }

    /// What a reader of a set's figures under this many loops must know.
    pub(crate) fn warnings_of(&self, set: &AnsweredSet, loops: Option<u64>) -> Vec<String> {
        let mut warnings = set.warnings_under(loops);
        add_new(&mut warnings, self.run_warnings.clone());
        warnings
    }

    /// Its own, and those that only a further exam has.
    pub(crate) fn all_warnings(&self) -> Vec<String> {
        let mut warnings = self.warnings.clone();
        for set in self.sets().filter(|set| set.exam != MAIN_EXAM) {
            let own = set.warnings_under(set.score.most_loops()).into_iter().filter(|own| !self.warnings.contains(own));
            add_new(&mut warnings, own.map(|warning| format!("in the exam '{}', {warning}", set.exam)));
        }
        warnings
    }

    /// Adds a warning about all of its figures.
    pub fn warn(&mut self, warning: &str) {
        self.warnings.push(warning.into());
        self.run_warnings.push(warning.into());
    }

    /// Of answers that were made elsewhere, the share that held no grid.
    pub(crate) fn unreadable_share(&self) -> Option<f64> {
        self.outside.as_ref().map(|scored| scored.unreadable_answers as f64 / scored.answers as f64)
    }

    pub(crate) fn is_generalist(&self) -> bool {
        self.config.dataset.puzzle.is_some()
    }

    pub(crate) fn seed(&self) -> Option<u64> {
        self.config.training["seed"].as_u64()
    }

    /// Whether it was checked that the model was trained on no board of any set but `train`.
    pub(crate) fn saw_none(&self) -> bool {
        let sets = &self.evaluation.sets;
        let further_are_fair = self.all_warnings().len() == self.warnings.len();
        further_are_fair && sets.iter().all(|set| set.name == "train" || set.score.seen_in_training == Some(0))
    }

    /// Its architecture, its training and its dataset, each as a line of text.
    pub(crate) fn settings(&self) -> Vec<(&'static str, String)> {
        if let Some(scored) = &self.outside {
            return vec![("Given", self.given.clone()), ("Scored", scored.method())];
        }
        let mut dataset = json!(self.config.dataset.settings);
        dataset["limit"] = self.config.dataset.limit.map(|_| self.config.dataset.boards).into();
        if self.is_own_model {
            return vec![("Given", self.given.clone()), ("Dataset", in_words(&dataset))];
        }
        let parts =
            [("Network", &self.config.architecture), ("Training", &self.config.training), ("Dataset", &dataset)];
        parts.map(|(name, settings)| (name, in_words(settings))).into()
    }
}

pub(crate) fn add_new(warnings: &mut Vec<String>, more: impl IntoIterator<Item = String>) {
    for warning in more {
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
}

/// A run of a recipe that could not be trained.
#[derive(Clone, Debug)]
pub struct FailedRun {
    pub name: String,
    pub model: String,
    pub seed: u64,
    /// The value that each key of its grid has.
    pub grid: Vec<(String, String)>,
    pub cause: String,
}

impl FailedRun {
    pub fn warning(&self) -> String {
        format!("the run '{}' failed: {}", self.name, self.cause)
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
