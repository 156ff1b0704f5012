//! Writing a dataset in the forms that other tools read.

mod hub;
mod traces;
mod trm;

use crate::files::{self, Existing};
use crate::{Dataset, Error, Example, InFile, Result, Source, Split, Watcher};
use clap::{Args, ValueEnum};
use gridsmith_puzzles::text::{printable, write_answer, write_codes, write_prompt, write_url};
use gridsmith_puzzles::{Grade, Grid, Stream, combine, seeded};
pub use hub::{HubOptions, Painter};
use serde::Serialize;
use serde_json::{Value, json};
use std::io::{self, Write};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Layout {
    /// JSON Lines
    Jsonl,
    /// Kaggle's layout: quizzes,solutions
    Csv,
    /// puzz.link URLs
    Url,
    /// The folder that HRM and TRM train on
    Trm,
    /// A folder that Hugging Face's datasets opens
    Parquet,
    /// Questions and answers for a language model, as JSON Lines
    Prompts,
    /// The rows of jsonl, each with its step-by-step solution
    Traces,
}

#[derive(Args, Clone, Debug)]
pub struct ExportOptions {
    #[arg(long, value_enum)]
    pub format: Layout,
    /// Write only this split
    #[arg(long, value_enum)]
    pub only: Option<Split>,
    /// Follow each training board with this many random disguises of it
    #[arg(long, default_value_t = 0, value_name = "N", value_parser = clap::value_parser!(u64).range(..=100_000))]
    pub augment: u64,
    /// The seed of the disguises
    #[arg(long, default_value_t = 0, value_name = "K")]
    pub seed: u64,
}

/// A user's text for a CSV field, which a spreadsheet will not run as a formula.
pub fn spreadsheet_text(text: &str) -> String {
    let text = printable(text);
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    if is_formula { format!("'{text}") } else { text }
}

struct Export<'a> {
    dataset: &'a Dataset,
    options: &'a ExportOptions,
}

/// Writes the export to `path`, or to standard output for `-`, and returns the number of boards in it.
pub fn export(
    datasets: &[Dataset],
    options: &ExportOptions,
    extras: &HubOptions,
    paint: Painter,
    path: &Path,
    watcher: &dyn Watcher,
) -> Result<u64> {
    if options.format == Layout::Parquet {
        return hub::write(datasets, options, extras, paint, path, watcher);
    }
    let [dataset] = datasets else { return Err("only --format parquet takes several datasets".into()) };
    if *extras != HubOptions::default() {
        return Err("--with, --license and the flags of prompts are for --format parquet".into());
    }
    let export = Export::new(dataset, options)?;
    let count = export.splits().map(|split| export.count(split)).sum::<u64>();
    // The other formats take at least a byte for each cell of a board and of its label.
    if options.format != Layout::Url && !path.exists() && !files::is_standard_output(path) {
        files::check_space(path, count.saturating_mul(2 * dataset.sizes()[0].cells() as u64))?;
    }
    match options.format {
        Layout::Trm => export.write_trm(path),
        Layout::Traces => files::write_with(path, Existing::Refuse, |out| export.write_traces(out, path)),
        _ => files::write_with(path, Existing::Refuse, |out| export.write_text(out, path)),
    }?;
    let splits: Vec<Split> = export.splits().filter(|&split| export.count(split) > 0).collect();
    if options.format == Layout::Trm && !splits.contains(&Split::Test) {
        watcher.warn("this export has no test split, which HRM and TRM need to start training");
    }
    if options.format == Layout::Prompts && splits.len() > 1 {
        watcher.warn(
            "this file mixes splits, and `datasets` would load them all as \"train\". Choose one with --only, or use \
             --format parquet --with prompts",
        );
    }
    Ok(count)
}

#[derive(Serialize)]
struct JsonRow<'a> {
    id: &'a str,
    board: &'a Grid,
    /// Null unless the label is a solution.
    solution: Option<&'a Grid>,
    split: Split,
    grade: Option<Grade>,
    effort: Option<u32>,
    /// A label that is not a solution.
    #[serde(skip_serializing_if = "Option::is_none")]
    attempt: Option<&'a Grid>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rating: Option<&'a str>,
}

impl<'a> Export<'a> {
    /// Refuses a dataset that is damaged, or has nothing to write.
    fn new(dataset: &'a Dataset, options: &'a ExportOptions) -> Result<Self> {
        if dataset.count(options.only) == 0 {
            return Err(Error::new(&dataset.folder, "it has no boards in that split"));
        }
        dataset.check(options.only)?;
        Ok(Export { dataset, options })
    }
}

impl Export<'_> {
    /// The rows of a split, with their disguises.
    fn count(&self, split: Split) -> u64 {
        self.dataset.count(Some(split)) * self.copies(split)
    }

    fn splits(&self) -> impl Iterator<Item = Split> {
        Split::ALL.into_iter().filter(|&split| self.options.only.is_none_or(|only| only == split))
    }

    fn copies(&self, split: Split) -> u64 {
        if split == Split::Train { 1 + self.options.augment } else { 1 }
    }

    /// The boards of a split. An error ends them, and is left in `fault`.
    fn boards<'a>(&'a self, split: Split, fault: &'a mut Result<()>) -> impl Iterator<Item = (Source, Example)> + 'a {
        let shards = self.dataset.entries(Some(split)).map(|(number, _)| self.dataset.named_examples(number));
        shards.map_while(|rows| rows.map_err(|error| *fault = Err(error)).ok()).flatten()
    }

    /// The same, each followed by its disguises.
    fn rows<'a>(&'a self, split: Split, fault: &'a mut Result<()>) -> impl Iterator<Item = (Source, Example)> + 'a {
        self.boards(split, fault).flat_map(move |(source, example)| self.with_disguises(split, source, example))
    }

    fn with_disguises(
        &self,
        split: Split,
        source: Source,
        example: Example,
    ) -> impl Iterator<Item = (Source, Example)> {
        let disguises: Vec<_> = (1..self.copies(split)).map(|copy| self.disguise(&source, &example, copy)).collect();
        [(source, example)].into_iter().chain(disguises)
    }

    fn disguise(&self, source: &Source, example: &Example, copy: u64) -> (Source, Example) {
        let rng = &mut seeded(self.options.seed, Stream::Export, combine(example.fingerprint, copy));
        let (board, label) = self.dataset.puzzle.augment(&example.board, &example.label, rng);
        (Source { id: format!("{}~{copy}", source.id), ..source.clone() }, Example { board, label, ..*example })
    }

    fn write_text(&self, out: &mut dyn Write, path: &Path) -> Result<()> {
        // Kaggle's layout has two columns. An import's own ids and ratings follow them.
        let columns = if self.dataset.contents.settings.imported.is_some() { 4 } else { 2 };
        let mut table = csv::Writer::from_writer(out);
        if self.options.format == Layout::Csv {
            table.write_record(&["quizzes", "solutions", "id", "rating"][..columns]).map_err(io_error).in_file(path)?;
            for split in self.splits() {
                self.for_each(split, |source, example| {
                    let solution =
                        if example.flags.label_is_solution() { write_codes(&example.label) } else { String::new() };
                    let [id, rating] = [&source.id, source.rating.as_deref().unwrap_or_default()].map(spreadsheet_text);
                    table
                        .write_record(&[write_codes(&example.board), solution, id, rating][..columns])
                        .map_err(io_error)
                        .in_file(path)
                })?;
            }
            return table.flush().in_file(path);
        }
        let out = table.into_inner().map_err(|error| error.into_error()).in_file(path)?;
        for split in self.splits() {
            self.for_each(split, |source, example| {
                let line = match self.options.format {
                    Layout::Url => write_url(self.dataset.puzzle, &example.board)?,
                    Layout::Prompts => self.prompt_row(&json_row(split, source, example)).to_string(),
                    _ => serde_json::to_string(&json_row(split, source, example)).in_file(path)?,
                };
                writeln!(out, "{line}").in_file(path)
            })?;
        }
        out.flush().in_file(path)
    }

    /// The answer is null unless the label is a solution.
    fn prompt_row(&self, row: &JsonRow) -> Value {
        let (puzzle, board) = (self.dataset.puzzle, row.board);
        json!({
            "id": row.id,
            "board": board,
            "question": write_prompt(puzzle, board),
            "answer": row.solution.map(|solution| write_answer(puzzle, board, solution)),
            "metadata": {
                "source_dataset": puzzle.facts().name, "size": puzzle.area(board.size).to_string(), "split": row.split,
                "grade": row.grade, "effort": row.effort,
            },
        })
    }

    fn for_each(&self, split: Split, mut visit: impl FnMut(&Source, &Example) -> Result<()>) -> Result<()> {
        let mut fault = Ok(());
        self.rows(split, &mut fault).try_for_each(|(source, example)| visit(&source, &example))?;
        fault
    }
}

/// Rows of text can fail only to be written.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

fn json_row<'a>(split: Split, source: &'a Source, example: &'a Example) -> JsonRow<'a> {
    let solved = example.flags.label_is_solution();
    JsonRow {
        id: &source.id,
        board: &example.board,
        solution: solved.then_some(&example.label),
        split,
        grade: example.grade(),
        effort: example.difficulty.map(|difficulty| difficulty.effort),
        attempt: (!solved && example.has_label()).then_some(&example.label),
        rating: source.rating.as_deref(),
    }
}
