//! A folder for Hugging Face's `datasets` and its Hub: a Parquet file for each split of each dataset, and a card.

use super::parquet::{self, Column, FILES, Message};
use super::{Export, ExportOptions, card};
use crate::files::{self, Existing, Lock};
use crate::{Dataset, Example, Failure, InFile, Progress, Source, Split};
use clap::{Args, ValueEnum};
use gridsmith_puzzles::explain::{Text, as_text};
use gridsmith_puzzles::search::EXACT;
use gridsmith_puzzles::text::{write_answer, write_picture_prompt, write_prompt};
use gridsmith_puzzles::{Grid, Puzzle};
use rayon::prelude::*;
use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

/// A row group is built in memory. Text and pictures take about a hundred times the room of a cell's code.
const CELLS_A_GROUP: usize = 1 << 20;
const CELLS_A_GROUP_WITH_EXTRAS: usize = 1 << 14;
const CARD: &str = "README.md";

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Extra {
    /// The columns prompt, as chat messages, and answer
    Prompts,
    /// The step-by-step solution: steps as JSON, and reasoning as text
    Traces,
    /// The column image, as PNG
    Images,
}

/// What a Parquet export has besides the boards.
#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "For --format parquet")]
#[non_exhaustive]
pub struct HubOptions {
    /// Further columns
    #[arg(long, value_enum, value_delimiter = ',', value_name = "A,B,...")]
    pub with: Vec<Extra>,
    /// The card's licence, by the Hub's name for it, such as cc-by-4.0 or mit
    #[arg(long, visible_alias = "licence", value_name = "NAME", value_parser = licence_name)]
    pub license: Option<String>,
    /// Leave the board out of each prompt, so that it is only in the image
    #[arg(long)]
    pub board_in_image: bool,
    /// Put so many boards of the training split, with their answers, before each prompt
    #[arg(long, default_value_t = 0, value_name = "N", value_parser = clap::value_parser!(u8).range(..=100))]
    pub examples: u8,
    /// Give those examples their step-by-step solutions too
    #[arg(long)]
    pub worked: bool,
}

fn licence_name(text: &str) -> Result<String, &'static str> {
    let is_plain = text.chars().all(|symbol| symbol.is_ascii_alphanumeric() || "-.".contains(symbol));
    let is_name = is_plain && text.starts_with(|first: char| first.is_ascii_alphabetic());
    is_name.then(|| text.to_lowercase()).ok_or("give the Hub's short name for it, such as cc-by-4.0, mit or other")
}

impl HubOptions {
    pub(super) fn has(&self, extra: Extra) -> bool {
        self.with.contains(&extra)
    }

    fn check(&self) -> Result<(), String> {
        match self {
            _ if self.board_in_image && !(self.has(Extra::Prompts) && self.has(Extra::Images)) => {
                Err("--board-in-image needs --with prompts,images".into())
            }
            _ if self.examples > 0 && !self.has(Extra::Prompts) => Err("--examples needs --with prompts".into()),
            _ if self.worked && self.examples == 0 => Err("--worked needs --examples N".into()),
            _ => Ok(()),
        }
    }
}

/// Draws a board as PNG.
pub type Painter<'a> = &'a (dyn Fn(&dyn Puzzle, &Grid) -> Result<Vec<u8>, String> + Sync);

/// One dataset of the folder.
pub(super) struct Configuration<'a> {
    /// That of its own folder, if there are several.
    pub name: Option<String>,
    pub export: Export<'a>,
    /// One more than a prompt has, since a board is never its own example. Each has its fingerprint.
    examples: Vec<(u64, [Message; 2])>,
}

/// All that the columns are taken from. What was not asked for is empty.
struct Row {
    puzzle: &'static dyn Puzzle,
    split: Split,
    source: Source,
    example: Example,
    prompt: Vec<Message>,
    steps: Option<String>,
    reasoning: Option<String>,
    image: Vec<u8>,
}

impl Row {
    fn solution(&self) -> Option<&Grid> {
        self.example.flags.label_is_solution().then_some(&self.example.label)
    }
}

/// Writes datasets of any puzzles into one folder, and returns the number of rows.
pub fn write_hub(
    datasets: &[Dataset],
    options: &ExportOptions,
    extras: &HubOptions,
    paint: Painter,
    progress: Progress,
    folder: &Path,
) -> Result<u64, Failure> {
    extras.check()?;
    let exports = datasets.iter().map(|dataset| Export::new(dataset, options));
    let exports = exports.collect::<Result<Vec<_>, _>>()?;
    check_splits_are_apart(datasets)?;
    crate::solutions::check_no_leak(datasets)?;
    let mut configurations = Vec::new();
    for (export, name) in exports.into_iter().zip(configuration_names(datasets)) {
        configurations.push(Configuration { name, examples: examples(&export, extras)?, export });
    }

    let card = card::text(&configurations, extras);
    let earlier_card = std::fs::read_to_string(folder.join(CARD)).ok();
    let marks = if earlier_card.as_ref() == Some(&card) { &[CARD][..] } else { &FILES };
    let _lock = Lock::folder(folder, marks)?;
    if earlier_card.is_some_and(|earlier| earlier != card) {
        return Err(Failure::new(folder, "it holds another export: choose a new or empty folder"));
    }
    // The card goes first, so that the folder is known again if this is cut short.
    files::write(&folder.join(CARD), Existing::Refuse, card.as_bytes())?;
    let (columns, mut done) = (columns(datasets, extras), 0);
    for configuration in &configurations {
        for split in configuration.splits() {
            let path = folder.join(configuration.file(split));
            let mut count = |rows: usize| {
                done += rows as u64;
                progress(done);
            };
            files::write_and_return(&path, Existing::Refuse, |out| {
                configuration.write_split(split, &columns, extras, paint, &mut count, (out, &path))
            })?;
        }
    }
    Ok(done)
}

/// A lone dataset has none. The others are named for their puzzles, with a number where two share one.
fn configuration_names(datasets: &[Dataset]) -> Vec<Option<String>> {
    let puzzles: Vec<&str> = datasets.iter().map(|dataset| dataset.puzzle.facts().name).collect();
    let count = |puzzles: &[&str], puzzle: &str| puzzles.iter().filter(|&&other| other == puzzle).count();
    let name = |(at, &puzzle): (usize, &&str)| match count(&puzzles, puzzle) {
        _ if puzzles.len() == 1 => None,
        1 => Some(puzzle.into()),
        _ => Some(format!("{puzzle}-{}", count(&puzzles[..=at], puzzle))),
    };
    puzzles.iter().enumerate().map(name).collect()
}

/// Datasets with other shares, or with splits of their own, may put the same board in two splits.
fn check_splits_are_apart(datasets: &[Dataset]) -> Result<(), Failure> {
    let has_sibling = |dataset: &&Dataset| {
        datasets.iter().filter(|other| other.contents.puzzle == dataset.contents.puzzle).count() > 1
    };
    let mut first_places = HashMap::new();
    for dataset in datasets.iter().filter(has_sibling) {
        for (number, shard) in dataset.entries(None) {
            for fingerprint in dataset.fingerprints(number)? {
                let place = first_places.entry((&dataset.contents.puzzle, fingerprint));
                let &mut (split, other) = place.or_insert((shard.split, &dataset.folder));
                if split != shard.split {
                    let cause = format!(
                        "a board of its split {} is in the split {split} of {}: make both with the same --split",
                        shard.split,
                        other.display()
                    );
                    return Err(Failure::new(&dataset.folder, cause));
                }
            }
        }
    }
    Ok(())
}

/// The first training boards that have one solution, as a question and its answer.
fn examples(export: &Export, extras: &HubOptions) -> Result<Vec<(u64, [Message; 2])>, Failure> {
    let (dataset, wanted) = (export.dataset, usize::from(extras.examples));
    if wanted == 0 {
        return Ok(Vec::new());
    }
    dataset.check(Some(Split::Train))?;
    let puzzle = dataset.puzzle;
    let exchange = |example: Example| {
        let reasoning =
            if extras.worked { as_text(&example.steps(puzzle, Text::With).ok()?) + "\n" } else { String::new() };
        let answer =
            format!("{reasoning}<answer>\n{}\n</answer>", write_answer(puzzle, &example.board, &example.label));
        Some((example.fingerprint, [("user", write_prompt(puzzle, &example.board)), ("assistant", answer)]))
    };
    let mut examples = Vec::new();
    for (number, _) in dataset.entries(Some(Split::Train)) {
        let rows = dataset.named_examples(number)?.map(|(_, example)| example);
        let solved = rows.filter(|example| example.flags.is_unique() && example.flags.label_is_solution());
        examples.extend(solved.filter_map(exchange).take(wanted + 1 - examples.len()));
        if examples.len() > wanted {
            return Ok(examples);
        }
    }
    let cause =
        format!("--examples {wanted} needs more than {wanted} solved training boards, and it has {}", examples.len());
    Err(Failure::new(&dataset.folder, cause))
}

/// Those of the JSON Lines export, and the extras. All the datasets have the same, so that they can be loaded as one.
fn columns(datasets: &[Dataset], extras: &HubOptions) -> Vec<(&'static str, Column<Row>)> {
    let mut columns: Vec<(&str, Column<Row>)> = vec![
        ("id", Column::Text(|row| Some(row.source.id.clone()))),
        ("board", Column::Grid(|row| Some(&row.example.board))),
        ("solution", Column::Grid(Row::solution)),
        ("split", Column::Text(|row| Some(row.split.to_string()))),
        ("grade", Column::Text(|row| row.example.grade().map(|grade| grade.to_string()))),
        ("effort", Column::Number(|row| row.example.difficulty.map(|difficulty| difficulty.effort))),
    ];
    if datasets.iter().any(|dataset| dataset.contents.settings.labeler != EXACT) {
        let attempt: fn(&Row) -> Option<&Grid> =
            |row| (row.solution().is_none() && row.example.has_label()).then_some(&row.example.label);
        columns.push(("attempt", Column::Grid(attempt)));
    }
    if datasets.iter().any(|dataset| dataset.contents.settings.imported.is_some()) {
        columns.push(("rating", Column::Text(|row| row.source.rating.clone())));
    }
    if datasets.len() > 1 || !extras.with.is_empty() {
        columns.push(("puzzle", Column::Text(|row| Some(row.puzzle.facts().name.into()))));
    }
    if extras.has(Extra::Prompts) {
        columns.push(("prompt", Column::Messages(|row| &row.prompt)));
        columns
            .push(("answer", Column::Text(|row| Some(write_answer(row.puzzle, &row.example.board, row.solution()?)))));
    }
    if extras.has(Extra::Traces) {
        columns.push(("steps", Column::Text(|row| row.steps.clone())));
        columns.push(("reasoning", Column::Text(|row| row.reasoning.clone())));
    }
    if extras.has(Extra::Images) {
        columns.push(("image", Column::Image(|row| &row.image)));
    }
    columns
}

impl Configuration<'_> {
    /// Those that have rows.
    pub fn splits(&self) -> impl Iterator<Item = Split> {
        self.export.splits().filter(|&split| self.export.count(split) > 0)
    }

    /// Within the export's folder.
    pub fn file(&self, split: Split) -> String {
        self.name.as_ref().map_or(String::new(), |name| format!("{name}/")) + FILES[split as usize]
    }

    fn write_split(
        &self,
        split: Split,
        columns: &[(&str, Column<Row>)],
        extras: &HubOptions,
        paint: Painter,
        count: &mut dyn FnMut(usize),
        (out, path): (&mut dyn Write, &Path),
    ) -> Result<(), Failure> {
        let largest = self.export.dataset.sizes().into_iter().map(|size| size.cells()).max().unwrap_or(1);
        let cells = if extras.with.is_empty() { CELLS_A_GROUP } else { CELLS_A_GROUP_WITH_EXTRAS };
        let mut fault = Ok(());
        let mut boards = self.export.rows(split, &mut fault);
        let batches = std::iter::from_fn(move || {
            let batch: Vec<(Source, Example)> = boards.by_ref().take((cells / largest).max(1)).collect();
            (!batch.is_empty()).then_some(batch)
        });
        let batches = batches.map(|batch| {
            count(batch.len());
            let rows = batch.into_par_iter().map(|(source, example)| self.row(split, source, example, extras, paint));
            rows.collect::<Result<Vec<Row>, String>>().in_file(path)
        });
        parquet::write(columns, batches, out, path)?;
        fault
    }

    fn row(
        &self,
        split: Split,
        source: Source,
        example: Example,
        extras: &HubOptions,
        paint: Painter,
    ) -> Result<Row, String> {
        let (puzzle, board) = (self.export.dataset.puzzle, &example.board);
        let mut prompt = Vec::new();
        if extras.has(Extra::Prompts) {
            let others = self.examples.iter().filter(|(fingerprint, _)| *fingerprint != example.fingerprint);
            prompt.extend(others.take(extras.examples.into()).flat_map(|(_, exchange)| exchange.clone()));
            let write = if extras.board_in_image { write_picture_prompt } else { write_prompt };
            prompt.push(("user", write(puzzle, board)));
        }
        let has_steps = extras.has(Extra::Traces) && example.flags.is_unique();
        let steps = has_steps.then(|| example.steps(puzzle, Text::With).ok()).flatten();
        let image = if extras.has(Extra::Images) { paint(puzzle, board)? } else { Vec::new() };
        let reasoning = steps.as_deref().map(as_text);
        let steps = steps.map(|steps| serde_json::to_string(&steps)).transpose().map_err(|error| error.to_string())?;
        Ok(Row { puzzle, split, source, example, prompt, steps, reasoning, image })
    }
}
