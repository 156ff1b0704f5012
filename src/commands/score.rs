use super::{AnyPuzzle, ReadFlags, puzzle_parser, say_beside, status};
use crate::cli::Exit;
use crate::console::{self, note, table};
use anyhow::{Result, ensure};
use gridsmith_data::files::{self, Existing};
use gridsmith_data::{Failure, InFile, Input, InputFile, Split};
use gridsmith_eval::outside::{self, Boards, Coding, Event, Scored};
use gridsmith_eval::report::tables;
use gridsmith_puzzles::text::Format;
use serde_json::{Value, json};
use std::io::Write;
use std::path::{Path, PathBuf};

/// Score answers that were made elsewhere, as `eval` would
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gridsmith score sudoku runs/data --only test --answers predictions.npy --coding zero-based\n  \
    gridsmith score hitori boards.jsonl --answers llm.jsonl --rows rows.jsonl"
)]
pub struct Score {
    #[arg(value_parser = puzzle_parser())]
    puzzle: AnyPuzzle,
    /// A dataset, or a file of boards
    #[arg(value_name = "DIR|FILE")]
    boards: PathBuf,
    /// .npy, JSON, CSV, text or -: in board order, or each with its board's id. A missing answer is a failure
    #[arg(long, value_name = "FILE")]
    answers: PathBuf,
    /// The column, or the keys joined by dots, that holds the answer [default: prediction, output and the like, or else solution]
    #[arg(long, value_name = "PATH")]
    answer_field: Option<String>,
    /// The same for the id that joins an answer to its board [default: id or custom_id]
    #[arg(long, value_name = "PATH")]
    id_field: Option<String>,
    /// What the numbers of an answer mean
    #[arg(long, value_enum, default_value_t)]
    coding: Coding,
    /// The split of the dataset that was answered [default: all, in the order train, val, test]
    #[arg(long, value_enum)]
    only: Option<Split>,
    /// Also write a line of JSON for each answer to this new file, or to -
    #[arg(long, value_name = "FILE")]
    rows: Option<PathBuf>,
    #[command(flatten)]
    read: ReadFlags,
    #[arg(long)]
    json: bool,
}

impl Score {
    pub fn run(self) -> Result<Exit> {
        let mut options = self.read.options();
        options.id_field.clone_from(&self.id_field);
        let is_piped = self.answers == Path::new("-");
        ensure!(
            !is_piped || self.boards != Path::new("-"),
            "the boards and the answers cannot both come from standard input"
        );
        let boards = Boards::open(self.puzzle, InputFile::from_argument(&self.boards, &options)?, self.only)?;
        options.format = Format::Auto;
        options.answer_field.clone_from(&self.answer_field);
        let answers = InputFile::new(if is_piped { Input::Stdin } else { Input::Path(self.answers.clone()) }, &options);

        let scored = match &self.rows {
            Some(path) => {
                files::write_and_return(path, Existing::Refuse, |out| self.score(&boards, answers, Some((out, path))))?
            }
            None => self.score(&boards, answers, None)?,
        };
        note(format!("Scored {}", scored.method()));
        let text = match self.json {
            true => serde_json::to_string_pretty(&scored)?,
            false => {
                let tables = [tables::scored(&scored)].into_iter().chain(tables::breakdowns(&scored.score));
                let tables = tables.chain(tables::mistakes(&scored.mistakes));
                tables.map(|rows| table(&rows)).collect::<Vec<_>>().join("\n\n")
            }
        };
        say_beside(self.rows.as_deref(), &text)?;
        Ok(status(scored.invalid_records))
    }

    fn score(
        &self,
        boards: &Boards,
        answers: InputFile,
        mut rows: Option<(&mut dyn Write, &Path)>,
    ) -> Result<Scored, Failure> {
        let (bar, mut analysis) = (console::bar("Scoring", 1), Value::Null);
        outside::score(boards, answers, self.coding, &mut |event| {
            match (event, &mut rows) {
                (Event::Warning(warning), _) => note(format!("warning: {warning}")),
                (Event::Read(records), _) => bar.set_message(format!("({records} records read)")),
                (Event::Judged(done, all), _) => {
                    bar.set_length(all);
                    bar.set_position(done);
                }
                (Event::Analysis(next), Some(_)) => analysis = json!(next),
                (Event::Row(row), Some((out, path))) => {
                    writeln!(out, "{}", joined(json!(row), analysis.take())).in_file(path)?
                }
                _ => {}
            }
            Ok(())
        })
    }
}

/// The fields of two objects.
fn joined(mut first: Value, second: Value) -> Value {
    if let (Value::Object(fields), Value::Object(more)) = (&mut first, second) {
        fields.extend(more);
    }
    first
}
