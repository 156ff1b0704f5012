use super::{AnyPuzzle, puzzle_parser, status};
use anyhow::{Result, ensure};
use gridsmith::console::{note, say, say_json, table};
use gridsmith_data::files::{self, Existing};
use gridsmith_data::{Context, Input, Split};
use gridsmith_eval::outside::{dataset_boards, mark, read_boards};
use gridsmith_eval::report::tables;
use gridsmith_puzzles::text::Format;
use std::path::PathBuf;
use std::process::ExitCode;

/// Score answers that were made elsewhere, as `eval` would
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gridsmith score sudoku runs/data --only test --answers predictions.npy\n  \
    gridsmith score hitori boards.jsonl --answers llm.jsonl --rows rows.jsonl")]
pub struct Score {
    #[arg(value_parser = puzzle_parser())]
    puzzle: AnyPuzzle,
    /// A dataset, or a file of boards
    #[arg(value_name = "DIR|FILE")]
    boards: String,
    /// .npy or JSON Lines, in board order. A missing answer is a failure
    #[arg(long, value_name = "FILE")]
    answers: PathBuf,
    /// The split of the dataset that was answered [default: all, in the order train, val, test]
    #[arg(long, value_enum)]
    only: Option<Split>,
    /// Also write a line of JSON for each board to this new file
    #[arg(long, value_name = "FILE")]
    rows: Option<PathBuf>,
    /// The format of a file of boards
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[arg(long)]
    json: bool,
}

impl Score {
    pub fn run(self) -> Result<ExitCode> {
        let entries = match Input::from_argument(&self.boards)? {
            Input::Path(folder) if folder.is_dir() => dataset_boards(self.puzzle, &folder, self.only)?,
            input => {
                ensure!(self.only.is_none(), "--only needs a dataset, and {} is not one", input.name());
                read_boards(self.puzzle, &input, self.format, &|_| Ok(()), &note)?
            }
        };
        let marked = mark(self.puzzle, entries, &self.answers, &note)?;
        if let Some(path) = &self.rows {
            files::write_with(path, Existing::Refuse, |out| {
                marked
                    .rows
                    .iter()
                    .try_for_each(|row| writeln!(out, "{}", serde_json::to_string(row).at(path)?).at(path))
            })?;
        }
        if self.json {
            say_json(&marked.score)?;
        } else {
            let breakdowns = tables::breakdowns(&marked.score);
            say(table(&tables::scores(&[("answers", marked.score)])))?;
            breakdowns.iter().try_for_each(|rows| say(format!("\n{}", table(rows))))?;
        }
        Ok(status(marked.invalid))
    }
}
