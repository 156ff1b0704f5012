use crate::console::{Console, note};
use crate::exit::Exit;
use anyhow::Result;
use gridsmith_data::Dataset;
use gridsmith_data::export::{self, ExportOptions, HubOptions, Painter};
use gridsmith_eval::report::{draw, render};
use std::path::PathBuf;

/// Write a dataset in a form that other tools read
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gridsmith export runs/data --format jsonl --only test --out test.jsonl\n  gridsmith export runs/data --format trm --augment 7 --out trm-data\n  \
    gridsmith export runs/sudoku runs/tents --format parquet --with prompts,traces,images --license mit --out benchmark"
)]
pub struct Export {
    /// A dataset or, for parquet, several of any puzzles
    #[arg(required = true, value_name = "DIR")]
    dirs: Vec<PathBuf>,
    /// A new file, a new folder for trm or parquet, or - for standard output
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    #[command(flatten)]
    options: ExportOptions,
    #[command(flatten)]
    extras: HubOptions,
}

impl Export {
    pub fn run(self) -> Result<Exit> {
        let datasets = self.dirs.iter().map(|folder| Dataset::open(folder)).collect::<Result<Vec<_>, _>>()?;
        let paint: Painter = &|puzzle, board| render::png(&draw::board_svg(puzzle, board, None));
        let count = export::export(&datasets, &self.options, &self.extras, paint, &self.out, &Console)?;
        note(format!("Wrote {count} boards to {}", self.out.display()));
        Ok(Exit::Done)
    }
}
