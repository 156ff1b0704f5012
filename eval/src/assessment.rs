//! All that is known of one run, or of one file of answers that were made elsewhere.

use crate::exam::{AnsweredSet, MAIN_EXAM};
use crate::outside::{Entrant, Scored, Submission};
use crate::run::{Metric, RunRecord, TrainedOn};
use crate::weights::Provenance;
use crate::{Conclusion, Examined, Mistakes, Stratum};
use gridsmith_data::Request;
use gridsmith_puzzles::Grid;
use serde::{Serialize, Serializer};
use serde_json::json;
use std::collections::BTreeMap;

/// It stands between a run's name and its seed.
pub const SEED: &str = "-seed-";
/// The sets that test a model, in the order in which one is chosen to stand for them.
pub(crate) const TESTS: [&str; 3] = ["fresh", "test", "boards"];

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
    #[serde(flatten, serialize_with = "with_mistakes")]
    pub examined: Examined,
    /// It stands in for the evaluation's, which knows nothing of the training.
    pub verdict: Option<Conclusion>,
    /// One for each set of each further exam that the run sat.
    #[serde(skip)]
    pub further_verdicts: Vec<Conclusion>,
    /// Up to the weights that were scored, with that of the runs that it started from.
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
    /// For such a model, what [`settling`](crate::report::settling) gives for some boards.
    #[serde(skip)]
    pub settling: Vec<(u32, usize)>,
    /// Only of answers that were made elsewhere.
    #[serde(skip)]
    pub(crate) outside: Option<(Entrant, Scored)>,
    /// For each set of each of its exams.
    #[serde(skip)]
    pub(crate) failures: Vec<Failures>,
}

/// Where a model fails on one set.
#[derive(Clone)]
pub(crate) struct Failures {
    pub exam: String,
    pub set: &'static str,
    pub boards: usize,
    pub answers: usize,
    pub mistakes: Mistakes,
    /// For efforts up to each power of two: the share of its answers that solve each board.
    pub by_effort: BTreeMap<u32, Vec<f64>>,
}

impl Failures {
    fn of(set: &AnsweredSet) -> Failures {
        let mut by_effort: BTreeMap<u32, Vec<f64>> = BTreeMap::new();
        for outcome in &set.outcomes {
            if let Some(difficulty) = outcome.example.difficulty {
                let most = difficulty.effort.checked_next_power_of_two().unwrap_or(u32::MAX);
                by_effort.entry(most).or_default().push(outcome.share_solved());
            }
        }
        let (boards, mistakes) = (set.outcomes.len(), set.mistakes.clone());
        Failures { exam: MAIN_EXAM.into(), set: set.name, boards, answers: set.answers, mistakes, by_effort }
    }
}

#[derive(Serialize)]
#[non_exhaustive]
pub struct Training {
    pub steps: u64,
    pub boards_seen: u64,
    pub seconds: f64,
}

/// The evaluation without its verdict, and with each set's mistakes in its score.
fn with_mistakes<S: Serializer>(examined: &Examined, serializer: S) -> Result<S::Ok, S::Error> {
    let mut fields = json!(examined.evaluation);
    fields.as_object_mut().map(|fields| fields.shift_remove("verdict"));
    for set in &examined.sets {
        let score = &mut fields["sets"][set.name];
        score["first_mistakes"] = json!(set.mistakes.first_mistakes);
        score["by_wave"] = json!(set.mistakes.by_wave());
    }
    fields.serialize(serializer)
}

impl Assessment {
    pub fn new(name: &str, config: RunRecord, metrics: Vec<Metric>, examined: Examined, weights: Provenance) -> Self {
        let until_weights =
            &metrics[..metrics.partition_point(|metric| weights.step.is_none_or(|step| metric.step <= step))];
        let verdict = Conclusion::of(&examined, until_weights, weights.warning.is_none());
        let start = config.started_from.clone().unwrap_or_default();
        // Weights that are of no known step were not trained for as long as the curves say.
        let are_on_the_curves = weights.step.is_some() || weights.warning.is_none();
        let training = until_weights.last().filter(|_| are_on_the_curves).map(|last| Training {
            steps: start.steps + last.step,
            boards_seen: start.boards_seen + last.boards_seen,
            seconds: start.seconds + last.seconds,
        });
        let mut warnings: Vec<String> = weights.warning.into_iter().chain(config.dataset.limit_warning()).collect();
        let mut strata = examined.strata(MAIN_EXAM);
        strata.iter_mut().for_each(|stratum| stratum.warnings.extend(warnings.clone()));
        add_new(&mut warnings, examined.evaluation.sets.iter().flat_map(|(set, _)| examined.warnings(set)));
        Assessment {
            name: name.into(),
            config,
            metrics,
            strata,
            failures: examined.sets.iter().map(Failures::of).collect(),
            outside: None,
            examined,
            verdict,
            further_verdicts: Vec::new(),
            training,
            weights_step: weights.step,
            warnings,
            given: "unknown",
            grid: Vec::new(),
            replay: None,
            settling: Vec::new(),
        }
    }

    /// Of answers that were made elsewhere to the boards of `set`, which is `test` or `boards`.
    pub fn of_answers(entrant: Entrant, submission: Submission, set: &'static str) -> Assessment {
        let model = &*entrant.name;
        let name = entrant.seed.map_or(model.into(), |seed| format!("{model}{SEED}{seed}"));
        // Runs are seeds of one design if nothing else differs in their records.
        let (architecture, training) = (json!({ "answers of": model }), json!({ "seed": entrant.seed }));
        let (parameters, dataset) = (entrant.parameters.unwrap_or(0) as usize, TrainedOn::unplaced(Request::new(0)));
        let config = RunRecord::new(submission.puzzle, model, parameters, architecture, training, dataset);
        let assessment =
            Assessment::new(&name, config, Vec::new(), submission.examined(model, set), Default::default());
        Assessment { outside: Some((entrant, submission.scored)), ..assessment }
    }

    pub fn name_exam(&mut self, exam: &str) {
        self.failures.iter_mut().for_each(|failures| failures.exam = exam.into());
        self.strata.iter_mut().for_each(|stratum| stratum.exam = exam.into());
    }

    /// Takes in the same run's assessment in a further exam, which then speaks under the exam's name.
    pub fn add_exam(&mut self, exam: &str, other: &mut Assessment) {
        other.name_exam(exam);
        self.strata.extend(other.strata.clone());
        self.failures.extend(other.failures.clone());
        let conclude = |set| Conclusion::of_further(exam, &other.examined, set, self.verdict.as_ref());
        let verdicts: Vec<Conclusion> = TESTS.into_iter().filter_map(conclude).collect();
        other.verdict = verdicts.first().cloned();
        self.further_verdicts.extend(verdicts);
    }

    /// Those of all its exams.
    pub fn verdicts(&self) -> impl Iterator<Item = &Conclusion> {
        self.verdict.iter().chain(&self.further_verdicts)
    }

    /// Its own, and those that only a further exam has.
    pub fn all_warnings(&self) -> Vec<String> {
        let mut warnings = self.warnings.clone();
        for Stratum { exam, warnings: own, .. } in self.strata.iter().filter(|stratum| stratum.exam != MAIN_EXAM) {
            let of_exam = own.iter().filter(|warning| !self.is_about_the_run(warning));
            add_new(&mut warnings, of_exam.map(|warning| format!("in the exam '{exam}', {warning}")));
        }
        warnings
    }

    fn is_about_the_run(&self, warning: &String) -> bool {
        self.strata.iter().all(|stratum| stratum.warnings.contains(warning))
    }

    /// Adds a warning about all of its figures.
    pub fn warn(&mut self, warning: &str) {
        self.warnings.push(warning.into());
        self.strata.iter_mut().for_each(|stratum| stratum.warnings.push(warning.into()));
    }

    /// Of answers that were made elsewhere, the share that held no grid.
    pub(crate) fn unreadable_share(&self) -> Option<f64> {
        self.outside.as_ref().map(|(_, scored)| scored.unreadable_answers as f64 / scored.answers as f64)
    }

    pub(crate) fn is_generalist(&self) -> bool {
        self.config.dataset.puzzle.is_some()
    }

    pub(crate) fn seed(&self) -> Option<u64> {
        self.config.training["seed"].as_u64()
    }

    /// Whether it was checked that the model was trained on no board of any set but `train`.
    pub(crate) fn saw_none(&self) -> bool {
        let sets = &self.examined.evaluation.sets;
        let further_are_fair = self.all_warnings().len() == self.warnings.len();
        further_are_fair && sets.iter().all(|(set, score)| *set == "train" || score.seen_in_training == Some(0))
    }

    /// What it was given besides its training boards.
    pub(crate) fn givens(&self) -> &str {
        self.outside.as_ref().and_then(|(entrant, _)| entrant.given.as_deref()).unwrap_or(self.given)
    }

    /// Its architecture, its training and its dataset, each as a line of text.
    pub(crate) fn settings(&self) -> Vec<(&'static str, String)> {
        if let Some((_, scored)) = &self.outside {
            return vec![("Given", self.givens().into()), ("Scored", scored.method())];
        }
        let mut dataset = json!(self.config.dataset.settings);
        dataset["limit"] = self.config.dataset.limit.map(|_| self.config.dataset.boards).into();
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
#[non_exhaustive]
pub struct FailedRun {
    pub name: String,
    pub model: String,
    pub seed: u64,
    /// The value that each key of its grid has.
    pub grid: Vec<(String, String)>,
    pub cause: String,
}

impl FailedRun {
    pub fn new(name: &str, model: &str, seed: u64, grid: Vec<(String, String)>, cause: String) -> FailedRun {
        FailedRun { name: name.into(), model: model.into(), seed, grid, cause }
    }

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
