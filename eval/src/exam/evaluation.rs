//! How a model fared on each set of an exam, and on each of its boards.

use crate::score::figures::Slice;
use crate::score::mistakes::Analysis;
use crate::{Modes, Score};
use gridsmith_data::{Example, InFile, Result};
use serde::{Serialize, Serializer};
use std::io::Write;
use std::path::Path;

/// The name of the exam that a run sits where no other is named.
pub const MAIN_EXAM: &str = "eval";
/// The sets that test a model, in the order in which one is chosen to stand for them.
pub(crate) const TESTS: [&str; 3] = ["fresh", "test", "boards"];

#[derive(Default, Serialize)]
pub struct Evaluation {
    pub puzzle: String,
    pub model: String,
    pub parameters: usize,
    #[serde(serialize_with = "scores_by_name")]
    pub sets: Vec<AnsweredSet>,
    /// The same procedure with untrained weights, on the first few boards of the set that it is named for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub control: Option<Slice>,
    /// Records of the user's file that are not boards.
    pub invalid_records: usize,
    /// The kind of the fresh boards, in words.
    #[serde(skip)]
    pub(crate) fresh_kind: String,
    #[serde(skip)]
    pub(crate) fresh_is_like_train: bool,
}

fn scores_by_name<S: Serializer>(sets: &[AnsweredSet], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(sets.iter().map(|set| (set.name, &set.score)))
}

pub struct AnsweredSet {
    pub(crate) exam: String,
    pub name: &'static str,
    pub score: Score,
    pub(crate) outcomes: Vec<Outcome>,
    /// What a reader of its scores must know.
    pub(crate) warnings: Vec<String>,
    /// Those that the model was trained with, if it was made to run others.
    pub(crate) trained_loops: Option<u64>,
    /// If most of its boards hold numbers that no training board has, a clause that says so.
    pub(crate) unseen_numbers: Option<String>,
    /// The same if its solutions have leaked into the training boards.
    pub(crate) leak: Option<String>,
}

/// One board of a set, and the answer that is shown for it. As JSON it is a line of `eval --rows`.
#[derive(Serialize)]
pub(crate) struct Outcome {
    pub set: &'static str,
    pub id: String,
    #[serde(skip)]
    pub example: Example,
    #[serde(flatten)]
    pub analysis: Analysis,
    pub size: String,
    pub solved: Modes<Option<bool>>,
    pub loops: u64,
}

impl AnsweredSet {
    pub(crate) fn new(name: &'static str, score: Score, outcomes: Vec<Outcome>) -> AnsweredSet {
        let (exam, warnings) = (MAIN_EXAM.into(), Vec::new());
        AnsweredSet { exam, name, score, outcomes, warnings, trained_loops: None, unseen_numbers: None, leak: None }
    }

    pub fn is_a_test(&self) -> bool {
        TESTS.contains(&self.name)
    }

    /// Those of its figures under this many loops.
    pub(crate) fn warnings_under(&self, loops: Option<u64>) -> Vec<String> {
        let other_loops = self.trained_loops.zip(loops).filter(|(trained, scored)| trained != scored);
        let of_loops = other_loops.map(|(trained, scored)| {
            format!("the model was trained with {trained} loops, and is scored with {scored}")
        });
        self.warnings.iter().cloned().chain(of_loops).collect()
    }
}

impl Evaluation {
    pub(crate) fn answered(&self, name: &str) -> Option<&AnsweredSet> {
        self.sets.iter().find(|set| set.name == name)
    }

    pub(crate) fn set(&self, name: &str) -> Option<&Score> {
        self.answered(name).map(|set| &set.score)
    }

    pub fn scores(&self) -> Vec<(&'static str, &Score)> {
        self.sets.iter().map(|set| (set.name, &set.score)).collect()
    }

    /// The boards of the last set.
    pub(crate) fn shown_boards(&self) -> &[Outcome] {
        self.sets.last().map_or(&[], |set| &set.outcomes)
    }

    /// Writes a line of JSON for each board into the file `path`.
    pub fn write_rows(&self, out: &mut dyn Write, path: &Path) -> Result<()> {
        let mut outcomes = self.sets.iter().flat_map(|set| &set.outcomes);
        outcomes.try_for_each(|outcome| writeln!(out, "{}", serde_json::json!(outcome))).in_file(path)
    }
}
