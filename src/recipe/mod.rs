//! Recipes: TOML files whose tables hold the flags of `generate`, `train`, `eval` and `compare`.

mod answers;
mod runs;

use crate::commands::WeightsFlag;
use crate::recipe_folder::OWN_FOLDERS;
use crate::study;
use answers::Answers;
use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;
use gridsmith_data::Request;
use gridsmith_eval::study::MAIN_EXAM;
use gridsmith_eval::{Exam, ExamOptions};
use gridsmith_puzzles::{Puzzle, by_name};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::Path;
use toml::{Table, Value};

macro_rules! built_in {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../recipes/", $name, ".toml")))),*] };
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
    "paper",
    "baselines"
);

/// For any other puzzle, whose name takes the place of this word.
const ANY_PUZZLE: (&str, &str) = (include_str!("../../recipes/any-puzzle.toml"), "\"PUZZLE\"");

/// The folder of the dataset that `[generate]` describes.
const DATA: &str = "data";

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

#[derive(Args)]
struct ExamFlags {
    #[command(flatten)]
    options: ExamOptions,
    #[command(flatten)]
    weights: WeightsFlag,
}

// A build without libtorch trains nothing, and so never reads what only runs need.
#[cfg_attr(not(feature = "networks"), allow(dead_code))]
pub struct Recipe {
    pub(crate) text: String,
    pub(crate) datasets: Vec<Planned>,
    pub trainings: Vec<Training>,
    /// For each run, the folders of its datasets after the first.
    further_data: BTreeMap<String, Vec<String>>,
    pub exam: Exam,
    /// The flags of `[eval]`, of which `exam` overrides its own.
    exam_options: ExamOptions,
    /// The further exams, each with its name.
    pub(crate) exams: Vec<(String, ExamOptions)>,
    /// The exams that score a run's best weights, and not its last.
    pub(crate) exams_of_best: Vec<String>,
    /// For the runs that have their own, the `loops` of every exam.
    pub(crate) eval_loops: BTreeMap<String, Vec<u64>>,
    /// For each run's name, the value that each key of its grid has.
    pub(crate) grids: BTreeMap<String, Vec<(String, String)>>,
    pub(crate) studies: Vec<(String, &'static dyn Puzzle, study::StudyOptions)>,
    pub(crate) answers: Vec<Answers>,
}

/// A dataset that a recipe generates.
pub(crate) struct Planned {
    pub folder: String,
    pub puzzle: &'static dyn Puzzle,
    pub settings: Request,
}

pub struct Training {
    /// The folders of the run and of its first dataset.
    pub name: String,
    pub data: String,
    pub flags: Table,
}

impl Recipe {
    /// A built-in recipe of that name, or else a TOML file.
    pub fn load(name: &str) -> Result<Recipe> {
        Recipe::load_path(Path::new(name))
    }

    pub(crate) fn load_path(path: &Path) -> Result<Recipe> {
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
        let lines = gridsmith_puzzles::text::Lines::new(std::fs::File::open(path).with_context(|| name.to_string())?);
        let lines = lines.map(|line| line.text.map_err(|cause| anyhow!("{name}: line {}: {cause}", line.number)));
        let text = lines.collect::<Result<Vec<_>>>()?.join("\n");
        let mut recipe = Recipe::parse(&text).with_context(|| name.to_string())?;
        // The folder's copy keeps the file's own layout, which reading by lines has lost.
        recipe.text = std::fs::read_to_string(path).unwrap_or(text);
        Ok(recipe)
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
            datasets.push(Planned { folder, puzzle, settings });
        }
        let mut trainings: Vec<Training> = Vec::new();
        let (mut grids, mut eval_loops, mut further_data) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        let expanded = file.train.into_iter().map(runs::expand).collect::<Result<Vec<_>>>()?;
        for runs::Run { name, mut flags, grid } in expanded.into_iter().flatten() {
            grids.insert(name.clone(), grid);
            if let Some(loops) = flags.remove("eval_loops").or(flags.remove("eval-loops")) {
                let exam: Result<Exam> = parse_flags(&Table::from_iter([("loops".into(), loops)]));
                eval_loops.insert(name.clone(), exam.with_context(|| format!("the eval_loops of '{name}'"))?.loops);
            }
            let network = flags.get("model").and_then(|model| gridsmith_models::by_name(&text_of(model)).ok());
            let takes_all = network.is_some_and(|network| network.takes_any_puzzle());
            let mut data = dataset_folders(flags.remove("data"), takes_all, &datasets)
                .with_context(|| format!("the run '{name}'"))?;
            let taken = trainings.iter().any(|other| other.name == name) || datasets.iter().any(|of| of.folder == name);
            ensure!(
                !taken && !OWN_FOLDERS.contains(&&*name),
                "the folder '{name}' would be used twice: give each [[train]] a name of its own"
            );
            further_data.insert(name.clone(), data.split_off(1));
            trainings.push(Training { name, data: data.remove(0), flags });
        }
        let mut studies = Vec::new();
        for (name, mut table) in named_tables(file.compare)? {
            let own = take_puzzle(&mut table).with_context(|| format!("[compare.{name}]"))?;
            let options: study::StudyOptions = parse_flags(&table).with_context(|| format!("[compare.{name}]"))?;
            studies.push((name, own, study::StudyOptions { request: arguments(&table).join(" "), ..options }));
        }
        ensure!(
            !datasets.is_empty() || !studies.is_empty() || !file.answers.is_empty(),
            "the recipe has no [generate], [compare.NAME] or [[answers]], so there is nothing to do"
        );
        let mut exams_of_best = Vec::new();
        let mut read_exam = |name: &str, table: &Table| -> Result<ExamOptions> {
            let ExamFlags { options, weights } = parse_flags(table)?;
            exams_of_best.extend(weights.are_best().then(|| name.to_string()));
            Ok(options)
        };
        let exam_options = read_exam(MAIN_EXAM, &file.eval).context("[eval]")?;
        let mut exams = Vec::new();
        for (name, table) in named_tables(file.evals)? {
            ensure!(name != MAIN_EXAM, "[evals.{name}]: that is the name of the exam [eval]");
            let mut options = read_exam(&name, &table).with_context(|| format!("[evals.{name}]"))?;
            // The main exam has scored the training and the validation boards.
            options.exam.sample.get_or_insert(0);
            exams.push((name, options));
        }
        let mut answers = Vec::new();
        for (number, table) in (1..).zip(&file.answers) {
            answers.push(Answers::parse(table, &exam_options).with_context(|| format!("[[answers]] number {number}"))?);
        }
        Ok(Recipe {
            answers,
            text: text.into(),
            datasets,
            trainings,
            further_data,
            exam: exam_options.exam.clone(),
            exam_options,
            exams,
            exams_of_best,
            eval_loops,
            grids,
            studies,
        })
    }

    /// The dataset that an exam's `data` names, if it is one of the recipe's.
    pub(crate) fn dataset_named(&self, name: &Path) -> Option<&Planned> {
        let is_named = |folder: &str| [Some(folder), folder.strip_prefix(&format!("{DATA}-"))].contains(&name.to_str());
        self.datasets.iter().find(|dataset| name.to_str().is_some() && is_named(&dataset.folder))
    }

    #[cfg(feature = "networks")]
    pub(crate) fn datasets_of(&self, training: &Training) -> Result<Vec<&Planned>> {
        let folders = [&training.data].into_iter().chain(self.further_data.get(&training.name).into_iter().flatten());
        let planned = |folder: &String| self.datasets.iter().find(|dataset| dataset.folder == *folder);
        folders.map(|folder| planned(folder).context("it has no dataset")).collect()
    }

    /// Whether it has any model to report on.
    pub(crate) fn has_models(&self) -> bool {
        !self.trainings.is_empty() || !self.answers.is_empty()
    }

    pub fn exam_options(&self) -> ExamOptions {
        let mut options = self.exam_options.clone();
        options.exam.clone_from(&self.exam);
        options
    }
}

/// The folders that a run's `data` names: one dataset, or a list of them. Without it, a generalist `takes_all`.
fn dataset_folders(data: Option<Value>, takes_all: bool, datasets: &[Planned]) -> Result<Vec<String>> {
    let folder = |name: &Value| format!("{DATA}-{}", text_of(name));
    let folders = match data {
        None if takes_all => datasets.iter().map(|dataset| dataset.folder.clone()).collect(),
        None => vec![DATA.into()],
        Some(Value::Array(names)) => names.iter().map(folder).collect(),
        Some(name) => vec![folder(&name)],
    };
    ensure!(!folders.is_empty(), "it has no dataset");
    match folders.iter().find(|&folder| datasets.iter().all(|dataset| dataset.folder != *folder)) {
        Some(folder) => bail!("it trains on '{folder}', which the recipe does not generate"),
        None => Ok(folders),
    }
}

fn folder_name(name: String) -> Result<String> {
    let plain = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    if plain { Ok(name) } else { bail!("'{name}' names a folder, so it may hold only letters, digits, - and _") }
}

fn named_tables(tables: Table) -> Result<Vec<(String, Table)>> {
    let named = |(name, value): (String, Value)| match value {
        Value::Table(table) => Ok((folder_name(name)?, table)),
        _ => bail!("'{name}' must be a table of flags"),
    };
    tables.into_iter().map(named).collect()
}

fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text_of).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

fn arguments(table: &Table) -> Vec<String> {
    let argument = |(key, value): (&String, &Value)| {
        let flag = format!("--{}", key.replace('_', "-"));
        match value {
            Value::Boolean(given) => given.then_some(flag),
            other => Some(format!("{flag}={}", text_of(other))),
        }
    };
    table.iter().filter_map(argument).collect()
}

pub(crate) fn parse_flags<T: Args>(table: &Table) -> Result<T> {
    crate::cli::parse_flags(arguments(table))
}
