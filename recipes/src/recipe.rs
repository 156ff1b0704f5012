//! Recipes: TOML files whose tables hold the flags of `generate`, `train`, `eval` and `compare`.

use crate::flags::{arguments, named_tables, parse_flags, text_of};
use crate::grid;
use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;
use gridsmith_data::{Request, Split, Watcher, files, make_dataset};
use gridsmith_eval::answers::AnswerFormat;
use gridsmith_eval::compare::CompareOptions;
use gridsmith_eval::{Exam, MAIN_EXAM};
use gridsmith_puzzles::text::ReadOptions;
use gridsmith_puzzles::{Puzzle, by_name};
use serde::Deserialize;
use std::path::{Path, PathBuf};
use toml::{Table, Value};

macro_rules! built_in {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../", $name, ".toml")))),*] };
}

pub(crate) const BUILT_IN: &[(&str, &str)] = built_in!(
    "lightup",
    "sudoku",
    "hitori",
    "lightup-best",
    "sudoku-best",
    "hitori-best",
    "generalist",
    "transfer",
    "ladder",
    "overfitting",
    "generalisation",
    "ablation",
    "from-examples",
    "recurrent-ablation",
    "paper",
    "baselines"
);

/// For any other puzzle, whose name takes the place of this word.
const ANY_PUZZLE: (&str, &str) = (include_str!("../any-puzzle.toml"), "\"PUZZLE\"");

/// The folder of the dataset that `[generate]` describes.
pub(crate) const DATA: &str = "data";
pub(crate) const FIGURES: &str = "figures";
pub(crate) const EARLIER: &str = "earlier-recipes";
/// No run may take these names.
pub(crate) const OWN_FOLDERS: [&str; 3] = ["compare", FIGURES, EARLIER];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    /// Of each dataset and comparison that names none of its own.
    puzzle: Option<String>,
    generate: Option<Table>,
    #[serde(default)]
    datasets: Table,
    #[serde(default)]
    train: Vec<Table>,
    #[serde(default)]
    answers: Vec<Table>,
    #[serde(default)]
    eval: Table,
    #[serde(default)]
    evals: Table,
    #[serde(default)]
    compare: Table,
}

pub struct Recipe {
    pub(crate) text: String,
    pub(crate) datasets: Vec<PlannedData>,
    pub(crate) runs: Vec<PlannedRun>,
    /// Each with its name, the main one first.
    pub(crate) exams: Vec<(String, Exam)>,
    pub(crate) studies: Vec<PlannedStudy>,
    pub(crate) answers: Vec<Answers>,
}

#[derive(Clone)]
pub(crate) struct PlannedData {
    pub folder: String,
    pub puzzle: &'static dyn Puzzle,
    pub settings: Request,
}

impl PlannedData {
    pub fn make(&self, out: &Path, watcher: &dyn Watcher) -> Result<()> {
        watcher.note(make_dataset(self.puzzle, self.settings.clone(), None, &out.join(&self.folder), watcher)?);
        Ok(())
    }
}

#[cfg_attr(not(feature = "networks"), allow(dead_code))]
pub(crate) struct PlannedRun {
    /// That of its folder.
    pub name: String,
    pub datasets: Vec<PlannedData>,
    pub flags: Table,
    /// The value that each key of its grid has.
    pub grid: Vec<(String, String)>,
    /// If it has its own, the `loops` of every exam.
    pub eval_loops: Option<Vec<u64>>,
}

pub(crate) struct PlannedStudy {
    pub name: String,
    pub puzzle: &'static dyn Puzzle,
    pub options: CompareOptions,
    /// The puzzle and the flags, as text.
    pub request: String,
}

impl Recipe {
    /// A built-in recipe of that name, or else a TOML file.
    pub fn load(path: &Path) -> Result<Recipe> {
        let name = path.display();
        if let Some((_, text)) = BUILT_IN.iter().find(|(built_in, _)| path.as_os_str() == *built_in) {
            return Recipe::parse(text).with_context(|| name.to_string());
        }
        if !path.is_file() {
            if let Ok(puzzle) = by_name(&name.to_string()) {
                let (text, placeholder) = ANY_PUZZLE;
                return Recipe::parse(&text.replace(placeholder, &format!("\"{}\"", puzzle.facts().name)));
            }
            let names: Vec<&str> = BUILT_IN.iter().map(|(name, _)| *name).collect();
            bail!("{name}: there is no such file, puzzle or recipe. The built-in ones are {}", names.join(", "));
        }
        Recipe::parse(&files::read_text(path)?).with_context(|| name.to_string())
    }

    pub fn parse(text: &str) -> Result<Recipe> {
        let file: File = toml::from_str(text).map_err(|error| {
            let line = 1 + error
                .span()
                .and_then(|span| text.get(..span.start))
                .map_or(0, |before| before.matches('\n').count());
            anyhow!("line {line}: {}", error.message())
        })?;
        let main_puzzle = file.puzzle.as_deref().map(by_name).transpose().map_err(anyhow::Error::msg)?;
        let take_puzzle = |table: &mut Table| match table.remove("puzzle") {
            Some(own) => by_name(&text_of(&own)).map_err(anyhow::Error::msg),
            None => main_puzzle.context("it has no `puzzle`, and neither has the recipe"),
        };

        let mut datasets = Vec::new();
        let further = named_tables(file.datasets)?.into_iter().map(|(name, table)| (format!("{DATA}-{name}"), table));
        for (folder, mut table) in file.generate.map(|table| (DATA.to_string(), table)).into_iter().chain(further) {
            let place = || format!("the dataset '{folder}'");
            let puzzle = take_puzzle(&mut table).with_context(place)?;
            // They are kept as written, since a folder that an earlier generator began gives them its defaults.
            let checked =
                |settings: Request| settings.clone().resolved(puzzle).map(|_| settings).map_err(anyhow::Error::msg);
            let settings = parse_flags(&table).and_then(checked).with_context(place)?;
            datasets.push(PlannedData { folder, puzzle, settings });
        }
        let mut runs: Vec<PlannedRun> = Vec::new();
        for combination in file.train.into_iter().map(grid::expand).collect::<Result<Vec<_>>>()?.concat() {
            let name = &*combination.name;
            let is_taken = runs.iter().any(|other| other.name == name) || datasets.iter().any(|of| of.folder == name);
            ensure!(
                !is_taken && !OWN_FOLDERS.contains(&name),
                "the folder '{name}' would be used twice: give each [[train]] a name of its own"
            );
            runs.push(PlannedRun::new(combination, &datasets)?);
        }
        let mut studies = Vec::new();
        for (name, mut table) in named_tables(file.compare)? {
            let puzzle = take_puzzle(&mut table).with_context(|| format!("[compare.{name}]"))?;
            let options = parse_flags(&table).with_context(|| format!("[compare.{name}]"))?;
            let request = format!("{} {}", puzzle.facts().name, arguments(&table).join(" "));
            studies.push(PlannedStudy { name, puzzle, options, request });
        }
        ensure!(
            !datasets.is_empty() || !studies.is_empty() || !file.answers.is_empty(),
            "the recipe has no [generate], [compare.NAME] or [[answers]], so there is nothing to do"
        );
        let mut exams = vec![(MAIN_EXAM.into(), parse_flags(&file.eval).context("[eval]")?)];
        for (name, table) in named_tables(file.evals)? {
            ensure!(name != MAIN_EXAM, "[evals.{name}]: that is the name of the exam [eval]");
            let mut exam: Exam = parse_flags(&table).with_context(|| format!("[evals.{name}]"))?;
            // The main exam has scored the training and the validation boards.
            exam.sample.get_or_insert(0);
            exams.push((name, exam));
        }
        let mut answers = Vec::new();
        for (number, table) in (1..).zip(&file.answers) {
            answers.push(Answers::parse(table, &exams[0].1).with_context(|| format!("[[answers]] number {number}"))?);
        }
        Ok(Recipe { text: text.into(), datasets, runs, exams, studies, answers })
    }

    /// The dataset that an exam's `data` names, if it is one of the recipe's.
    pub(crate) fn dataset_named(&self, name: &Path) -> Option<&PlannedData> {
        let is_named = |folder: &str| [Some(folder), folder.strip_prefix(&format!("{DATA}-"))].contains(&name.to_str());
        self.datasets.iter().find(|dataset| name.to_str().is_some() && is_named(&dataset.folder))
    }

    /// Whether it has any model to report on.
    pub(crate) fn has_models(&self) -> bool {
        !self.runs.is_empty() || !self.answers.is_empty()
    }
}

impl PlannedRun {
    /// Its `data` names one of the datasets, or a list of them. Without it, a generalist takes all.
    fn new(grid::Combination { name, mut flags, grid }: grid::Combination, all: &[PlannedData]) -> Result<PlannedRun> {
        let loops = flags.remove("eval_loops").or(flags.remove("eval-loops"));
        let exam = loops.map(|loops| parse_flags::<Exam>(&Table::from_iter([("loops".into(), loops)])));
        let eval_loops =
            exam.transpose().with_context(|| format!("the eval_loops of '{name}'"))?.map(|exam| exam.loops);

        let network = flags.get("model").and_then(|model| gridsmith_models::by_name(&text_of(model)).ok());
        let folder = |name: &Value| format!("{DATA}-{}", text_of(name));
        let folders = match flags.remove("data") {
            None if network.is_some_and(|kind| kind.takes_any_puzzle) => {
                all.iter().map(|of| of.folder.clone()).collect()
            }
            None => vec![DATA.into()],
            Some(Value::Array(names)) => names.iter().map(folder).collect(),
            Some(name) => vec![folder(&name)],
        };
        ensure!(!folders.is_empty(), "the run '{name}': it has no dataset");
        let dataset = |folder: &String| {
            let found = all.iter().find(|dataset| dataset.folder == *folder).cloned();
            found.with_context(|| {
                format!("the run '{name}': it trains on '{folder}', which the recipe does not generate")
            })
        };
        Ok(PlannedRun { datasets: folders.iter().map(dataset).collect::<Result<_>>()?, name, flags, grid, eval_loops })
    }
}

/// An `[[answers]]` table.
#[derive(Args)]
pub(crate) struct Answers {
    #[arg(long)]
    pub name: String,
    #[arg(long = "file")]
    pub answers: PathBuf,
    #[arg(long)]
    pub seed: Option<u64>,
    #[arg(long)]
    pub parameters: Option<u64>,
    #[arg(long)]
    pub given: Option<String>,
    /// They are to the test split of this dataset, or to these boards, or else to those of the main exam.
    #[arg(long, conflicts_with = "boards")]
    pub data: Option<PathBuf>,
    #[arg(long)]
    pub boards: Option<PathBuf>,
    #[arg(long, value_enum, requires = "boards")]
    pub only: Option<Split>,
    #[command(flatten)]
    pub read: ReadOptions,
    #[arg(long)]
    pub puzzle: Option<String>,
    #[command(flatten)]
    pub format: AnswerFormat,
}

impl Answers {
    fn parse(table: &Table, main_exam: &Exam) -> Result<Answers> {
        let mut answers: Answers = parse_flags(table)?;
        if answers.data.is_none() && answers.boards.is_none() {
            answers.boards = main_exam.boards.clone().map(PathBuf::from);
            answers.only = main_exam.only;
            answers.read =
                ReadOptions { coding: answers.read.coding.or(main_exam.read.coding), ..main_exam.read.clone() };
            answers.data = answers.boards.is_none().then(|| main_exam.data.clone().unwrap_or(DATA.into()));
        }
        Ok(answers)
    }
}
