use crate::console::{Console, say};
use crate::exit::Exit;
use crate::flags::{AnyPuzzle, puzzle_parser};
use anyhow::Result;
use gridsmith_data::InputFile;
use gridsmith_data::import::{Options, Reason, import};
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
    read: ReadOptions,
}

impl Import {
    pub fn run(self) -> Result<Exit> {
        let inputs =
            self.files.iter().map(|file| InputFile::from_argument(file, &self.read)).collect::<Result<Vec<_>, _>>()?;
        let summary = import(self.puzzle, inputs, &self.options, &self.out, &Console)?;
        let verb = if summary.was_already_done { "already holds" } else { "now holds" };
        say(format!("{} {verb} {} boards", self.out.display(), summary.kept))?;
        summary.left_out.iter().try_for_each(|(reason, count)| say(format!("Left out, {reason}: {count}")))?;
        Ok(Exit::after(
            summary.left_out.keys().filter(|reason| matches!(reason, Reason::Invalid | Reason::WrongLabel)).count(),
        ))
    }
}
