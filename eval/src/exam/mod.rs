//! Evaluating a run on its training, validation and fresh boards, and on any others that the user names.

mod lineage;
mod outcome;
mod scorer;
mod sets;
mod solutions;

use crate::run::RunRecord;
use crate::{Mistakes, Modes, Score, Slice, Verdict};
use clap::Args;
use gridsmith_data::{Dataset, Example, Failure, InFile, Input, InputFile, LEAK, Request, Result, Split};
use gridsmith_puzzles::text::Format;
use gridsmith_puzzles::{Answer, Answerer, Effort, Grade, Puzzle, Size, Sizes, Span, by_name};
use lineage::Lineage;
pub use outcome::Stratum;
pub(crate) use outcome::{Attempt, Outcome};
use scorer::Scorer;
use serde::Serialize;
use sets::{FreshCache, Set, Sets};
use std::io::Write;
use std::path::{Path, PathBuf};

/// The name of the exam that a run sits where no other is named.
pub const MAIN_EXAM: &str = "eval";
const CONTROL_BOARDS: usize = 20;

/// A model, as far as an exam needs to know it.
pub trait Subject {
    /// The model in each mode, within `loops` for a board.
    fn answerers(&self, loops: u64) -> Modes<Box<dyn Answerer>>;
    /// Whether mode `checked` asks the rule check after just this many loops.
    fn checks_after(&self, loops: u64) -> bool;
    /// The same model with untrained weights, if it is one that loops and retries.
    fn control(&self) -> Option<Box<dyn Subject>>;
    /// If it runs a fixed number of loops, the number that it was trained with.
    fn trained_loops(&self) -> Option<u64> {
        None
    }
    /// Such a model, running this many instead.
    fn unrolled(&self, _loops: u64) -> Option<Box<dyn Subject>> {
        None
    }
    /// Whether each code has weights of its own, which stay untrained if no training board has that code.
    fn learns_each_code(&self) -> bool {
        false
    }
}

#[derive(Args, Clone, Debug, Default)]
pub struct Exam {
    /// Fresh boards to make [default: 10000 up to 8x8, 1000 up to 20x20, 200 for larger or graded ones; fewer for a looped model that fails many]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=10_000_000))]
    pub fresh: Option<u64>,
    /// The size of the fresh boards [default: the dataset's]
    #[arg(long)]
    pub size: Option<Sizes>,
    /// The grades of the fresh boards [default: the dataset's]
    #[arg(long)]
    pub difficulty: Option<Span<Grade>>,
    /// The seed of the fresh boards and of the guesses
    #[arg(long, default_value_t = 0, value_name = "K")]
    pub seed: u64,
    /// Boards to sample from train and from val [default: as many as the fresh ones, up to 2000]
    #[arg(long, value_name = "N")]
    pub sample: Option<u64>,
    /// Also score the test split of this dataset
    #[arg(long, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// Also score the boards of this file
    #[arg(long, value_name = "FILE")]
    pub boards: Option<String>,
    /// The format of that file
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Limits on the loops for a board, or for transformer the loops to run. The scores are those of the largest [default: 4,16,64,256,1024,4096; for transformer its --depth]
    #[arg(long, value_name = "N,N,...", value_delimiter = ',', value_parser = clap::value_parser!(u64).range(1..))]
    pub loops: Vec<u64>,
}

#[derive(Clone, Serialize)]
pub struct Evaluation {
    pub puzzle: String,
    pub model: String,
    pub parameters: usize,
    #[serde(serialize_with = "as_map")]
    pub sets: Vec<(&'static str, Score)>,
    /// The same procedure with untrained weights, on the first few boards of the set that it is named for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub control: Option<Slice>,
    pub verdict: Option<Verdict>,
    /// Records of the user's file that are not boards.
    pub invalid_records: usize,
    /// The boards of the last set, and the answers in mode `network`.
    #[serde(skip)]
    pub answered: Vec<(Example, Answer)>,
}

pub(crate) fn as_map<S: serde::Serializer>(
    pairs: &[(impl Serialize, impl Serialize)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}

impl Evaluation {
    pub fn set(&self, name: &str) -> Option<&Score> {
        self.sets.iter().find(|set| set.0 == name).map(|set| &set.1)
    }
}

/// All the flags of an exam.
#[derive(Args, Clone, Debug, Default)]
#[non_exhaustive]
pub struct ExamOptions {
    #[command(flatten)]
    pub exam: Exam,
    /// The column of --boards, or the keys joined by dots, that holds the board
    #[arg(long, value_name = "PATH", requires = "boards")]
    pub board_field: Option<String>,
    /// The split of --boards, where that is a dataset or its Parquet export [default: all]
    #[arg(long, value_enum, requires = "boards")]
    pub only: Option<Split>,
    /// The effort of the fresh boards, such as 100..200 or 2000.. [default: the dataset's]
    #[arg(long, value_name = "A..B")]
    pub effort: Option<Effort>,
    /// The modes in which to run a looped model
    #[arg(long, value_enum, default_value_t)]
    pub mode: ExamModes,
    /// For a generalist: the puzzle, which it need not have trained on. A report takes several [default: that of --data, or else its own]
    #[arg(long = "puzzle", value_name = "PUZZLE", value_delimiter = ',')]
    pub puzzles: Vec<String>,
    /// Run mode network without its schedule of heat
    #[arg(long)]
    pub no_heat: bool,
    #[arg(skip)]
    fresh_cache: FreshCache,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum ExamModes {
    Network,
    Checked,
    #[default]
    Both,
}

/// An evaluation, and each board behind it.
#[non_exhaustive]
pub struct Examined {
    pub evaluation: Evaluation,
    /// The kind of the fresh boards, in words.
    pub fresh_kind: String,
    pub(crate) fresh_is_like_train: bool,
    /// Those that the model was trained with, if it was made to run others.
    pub(crate) trained_loops: Option<u64>,
    pub(crate) sets: Vec<AnsweredSet>,
}

pub(crate) struct AnsweredSet {
    pub name: &'static str,
    /// For the boards of a user's file, their own ids.
    pub ids: Vec<Option<String>>,
    pub outcomes: Vec<Outcome>,
    /// More than the boards, where they have samples.
    pub answers: usize,
    pub mistakes: Mistakes,
    /// What a reader of its scores must know, but for the count of boards that were seen in training.
    pub warnings: Vec<String>,
    /// If most of its boards hold numbers that no training board has, a clause that says so.
    pub unseen_numbers: Option<String>,
    /// If its solutions have leaked into the training boards, a clause that says so.
    pub leak: Option<String>,
}

impl From<Evaluation> for Examined {
    fn from(evaluation: Evaluation) -> Examined {
        Examined {
            evaluation,
            fresh_kind: String::new(),
            fresh_is_like_train: false,
            trained_loops: None,
            sets: Vec::new(),
        }
    }
}

impl Examined {
    pub fn strata(&self, exam: &str) -> Vec<Stratum> {
        self.sets
            .iter()
            .flat_map(|set| {
                outcome::strata(exam, set.name, &set.outcomes, |loops| self.warnings_under(set.name, loops))
            })
            .collect()
    }

    /// What a reader of a set's scores must know.
    pub(crate) fn warnings(&self, set: &str) -> Vec<String> {
        let attempt = self.answered(set).and_then(|set| set.outcomes.first()?.attempts.last());
        self.warnings_under(set, attempt.and_then(|attempt| attempt.loops))
    }

    /// The same for its figures under this many loops.
    fn warnings_under(&self, set: &str, loops: Option<u64>) -> Vec<String> {
        let seen = self.evaluation.set(set).and_then(|score| seen_warning(set, score.seen_in_training?, score.boards));
        let others = self.answered(set).into_iter().flat_map(|set| set.warnings.clone());
        seen.into_iter().chain(others).chain(loops_warning(self.trained_loops, loops)).collect()
    }

    pub fn mistakes(&self, set: &str) -> Option<&Mistakes> {
        self.answered(set).map(|set| &set.mistakes)
    }

    pub(crate) fn answered(&self, set: &str) -> Option<&AnsweredSet> {
        self.sets.iter().find(|answered| answered.name == set)
    }

    /// Writes a line of JSON for each board into the file `path`.
    pub fn write_rows(&self, out: &mut dyn Write, path: &Path) -> Result<(), Failure> {
        for AnsweredSet { name, ids, outcomes, .. } in &self.sets {
            for (at, outcome) in outcomes.iter().enumerate() {
                let row = outcome.row(name, ids.get(at).and_then(Option::as_ref));
                writeln!(out, "{}", serde_json::json!(row)).in_file(path)?;
            }
        }
        Ok(())
    }
}

impl From<Exam> for ExamOptions {
    fn from(exam: Exam) -> ExamOptions {
        ExamOptions { exam, ..ExamOptions::default() }
    }
}

impl ExamOptions {
    /// The puzzles that it examines a run on, given the run's own.
    pub fn puzzles_for(&self, own: &[&str]) -> Result<Vec<&'static dyn Puzzle>, Failure> {
        let exported =
            self.exam.boards.iter().map(|path| InputFile::new(Input::Path(path.into()), &Default::default()));
        let mut exported: Vec<&dyn Puzzle> = exported.flat_map(|input| input.exported_puzzles()).collect();
        let is_wanted = |name: &str| match self.puzzles.is_empty() {
            true => own.contains(&name),
            false => self.puzzles.iter().any(|wanted| wanted == name),
        };
        exported.retain(|puzzle| is_wanted(puzzle.facts().name));
        if !exported.is_empty() && self.exam.data.is_none() {
            return Ok(exported);
        }
        let names: Vec<&str> = match &self.exam.data {
            _ if !self.puzzles.is_empty() => self.puzzles.iter().map(String::as_str).collect(),
            Some(folder) => vec![Dataset::open(folder)?.puzzle.facts().name],
            None => own.to_vec(),
        };
        if names.len() > 1 && (self.exam.boards.is_some() || self.exam.data.is_some()) {
            return Err(
                format!("those boards are of one puzzle: name it with --puzzle, not {}", names.join(", ")).into()
            );
        }
        Ok(names.into_iter().map(by_name).collect::<Result<_, _>>()?)
    }

    /// The sizes of all the boards that it would show to a model that was trained on generated boards of these
    /// settings, but for those of `--data`. Refuses what it can before there is a model.
    pub fn sizes(&self, puzzle: &'static dyn Puzzle, trained: &Request) -> Result<Vec<Size>> {
        Ok(sets::sizes(self, puzzle, trained)?)
    }

    /// `run` is the folder that `config` came from. `tell` hears of progress, and of whatever had to be left out.
    pub fn evaluate(
        &self,
        run: &Path,
        config: &RunRecord,
        subject: &dyn Subject,
        tell: &dyn Fn(String),
    ) -> Result<Examined> {
        let puzzle = config.puzzle()?;
        let lineage = Lineage::find(run, config, self.exam.data.as_deref(), tell);
        let control = subject.control();
        let scorer = Scorer::new(puzzle, subject, self, control.is_some());
        let trained_loops = scorer.trained_loops();
        loops_warning(trained_loops, Some(scorer.most_loops()))
            .iter()
            .for_each(|warning| tell(format!("warning: {warning}")));
        let sets = Sets::gather(self, &lineage, &scorer, tell)?;
        let seen = lineage.seen_among(sets.all.iter().flat_map(|set| &set.examples))?;

        let mut evaluation = Evaluation {
            puzzle: config.puzzle.clone(),
            model: config.model.clone(),
            parameters: config.parameters,
            sets: Vec::new(),
            control: None,
            verdict: None,
            invalid_records: sets.invalid_records,
            answered: Vec::new(),
        };
        let mut answered_sets = Vec::new();
        let solutions = solutions::seen_solutions(puzzle, &lineage.all_sources(), &sets.all)?;
        for (Set { name, examples, places, ids, .. }, solutions) in sets.all.iter().zip(solutions) {
            tell(format!("Scoring {} boards: {name}", examples.len()));
            let is_seen = |example: &&Example| seen.contains(&example.fingerprint);
            for (place, _) in places.iter().zip(examples).filter(|(_, example)| is_seen(example)) {
                tell(format!("warning: {place}: the model was trained on this board"));
            }
            let seen_count = examples.iter().filter(is_seen).count();
            if let Some(warning) = seen_warning(name, seen_count, examples.len()) {
                tell(format!("warning: {warning}"));
            }
            let (mut score, mistakes, outcomes) = scorer.score(examples);
            let doubt = lineage.live_doubt(puzzle, name, examples)?;
            score.seen_in_training = lineage.count_seen(name, examples, seen_count).filter(|_| doubt.is_none());
            score.solutions_seen_in_training = solutions.boards;
            let leak = solutions.is_leak.then(|| leak_warning(name, solutions.boards, examples.len()));
            let unseen =
                if subject.learns_each_code() { lineage.unseen_numbers(puzzle, name, examples)? } else { None };
            let unseen_numbers =
                unseen.as_ref().filter(|(boards, _)| 2 * boards > examples.len()).map(|of| of.1.clone());
            let mut warnings: Vec<String> = doubt.into_iter().chain(unseen.map(|(_, clause)| clause)).collect();
            warnings.extend(leak.clone());
            warnings.iter().for_each(|warning| tell(format!("warning: {warning}")));
            warnings.extend(sets.fresh_warnings.iter().filter(|_| *name == "fresh").cloned());
            evaluation.sets.push((name, score));
            evaluation.answered = outcomes.iter().map(|of| (of.example.clone(), of.answer.clone())).collect();
            answered_sets.push(AnsweredSet {
                name,
                ids: ids.clone(),
                answers: outcomes.len(),
                outcomes,
                mistakes,
                warnings,
                unseen_numbers,
                leak,
            });
        }
        if let (Some(control), Some(set)) = (control, sets.all.last()) {
            let examples = &set.examples[..set.examples.len().min(CONTROL_BOARDS)];
            let (score, ..) = Scorer::new(puzzle, &*control, self, true).score(examples);
            evaluation.control = Some(Slice { name: set.name.into(), boards: examples.len(), solved: score.solved });
        }
        match evaluation.set("fresh").filter(|_| scorer.runs_network()) {
            Some(fresh) if fresh.boards < Verdict::FEWEST_BOARDS => tell(format!(
                "There is no verdict: {} fresh boards are too few, and it takes {}.",
                fresh.boards,
                Verdict::FEWEST_BOARDS
            )),
            Some(fresh) => {
                let train = evaluation.set("train").filter(|_| sets.fresh_is_like_train);
                evaluation.verdict = Some(Verdict::on(&format!("fresh {}", sets.fresh_kind), train, fresh));
            }
            None => {}
        }
        let Sets { fresh_kind, fresh_is_like_train, .. } = sets;
        Ok(Examined { evaluation, fresh_kind, fresh_is_like_train, trained_loops, sets: answered_sets })
    }
}

fn loops_warning(trained: Option<u64>, scored: Option<u64>) -> Option<String> {
    let (trained, scored) = trained.zip(scored).filter(|(trained, scored)| trained != scored)?;
    Some(format!("the model was trained with {trained} loops, and is scored with {scored}"))
}

fn leak_warning(set: &str, seen: Option<usize>, boards: usize) -> String {
    let share = seen.map_or("some".into(), |seen| seen.to_string());
    let verb = if seen.is_some() { "have" } else { "may have" };
    format!(
        "{share} of the {boards} boards of the set '{set}' {verb} a training board's solution, so its score is no fair \
         test: {LEAK}"
    )
}

/// What to say about a set of which the model was trained on `seen` boards.
fn seen_warning(set: &str, seen: usize, boards: usize) -> Option<String> {
    let warning =
        format!("{seen} of the {boards} boards of the set '{set}' were seen in training, so its score is no fair test");
    (seen > 0 && set != "train").then_some(warning)
}
