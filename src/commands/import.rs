use super::{AnyPuzzle, BoardField, puzzle_parser, status};
use crate::cli::Exit;
use crate::console::{self, note, say};
use anyhow::Result;
use gridsmith_data::import::{Options, Reason, import_files};
use gridsmith_data::{InputFile, Outcome};
use gridsmith_puzzles::text::ReadOptions;
use std::path::PathBuf;

/// Make a dataset from files of puzzles: solve, grade, check labels and drop repeats
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gridsmith import sudoku sudoku.csv --out runs/kaggle\n  gridsmith import lightup urls.txt --as test --out runs/published"
)]
pub struct Import {
    #[arg(value_parser = puzzle_parser())]
    puzzle: AnyPuzzle,
    /// Text files in any known format, .npy arrays of cell codes, or -
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    field: BoardField,
}

impl Import {
    pub fn run(self) -> Result<Exit> {
        let read = ReadOptions::new(self.options.format, self.field.board_field);
        let inputs =
            self.files.iter().map(|file| InputFile::from_argument(file, &read)).collect::<Result<Vec<_>, _>>()?;
        let counter = console::counter("Importing", "records");
        let progress = |records| counter.set_position(records);
        let summary = import_files(self.puzzle, inputs, &self.options, &self.out, &mut note, &progress)?;
        drop(counter);
        let verb = if summary.outcome == Outcome::AlreadyDone { "already holds" } else { "now holds" };
        say(format!("{} {verb} {} boards", self.out.display(), summary.kept))?;
        summary.left_out.iter().try_for_each(|(reason, count)| say(format!("Left out, {}: {count}", reason.name())))?;
        Ok(status(
            summary.left_out.keys().filter(|reason| matches!(reason, Reason::Invalid | Reason::WrongLabel)).count(),
        ))
    }
}
