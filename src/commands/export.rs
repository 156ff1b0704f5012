use crate::cli::Exit;
use crate::console::{self, note};
use anyhow::{Result, ensure};
use gridsmith_data::export::{self, ExportOptions, HubOptions, Layout, Painter};
use gridsmith_data::{Dataset, Split};
use gridsmith_eval::{draw, render};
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
        let count = match self.options.format {
            Layout::Parquet => self.write_hub(&datasets)?,
            _ => self.write_one(&datasets)?,
        };
        note(format!("Wrote {count} boards to {}", self.out.display()));
        Ok(Exit::Done)
    }

    fn write_hub(&self, datasets: &[Dataset]) -> Result<u64> {
        let paint: Painter = &|puzzle, board| render::png(&draw::board_svg(puzzle, board, None));
        let counter = console::counter("Exporting", "rows");
        let progress = |rows| counter.set_position(rows);
        let count = export::write_hub(datasets, &self.options, &self.extras, paint, &progress, &self.out)?;
        if !self.extras.with.is_empty() && self.extras.license.is_none() {
            note("warning: the card names no licence. Give one with --license before you publish it");
        }
        Ok(count)
    }

    fn write_one(&self, datasets: &[Dataset]) -> Result<u64> {
        ensure!(datasets.len() == 1, "only --format parquet takes several datasets");
        ensure!(
            self.extras == HubOptions::default(),
            "--with, --license and the flags of prompts are for --format parquet"
        );
        let count = export::write(&datasets[0], &self.options, &self.out)?;
        let is_written =
            |&split: &Split| datasets[0].count(Some(split)) > 0 && self.options.only.is_none_or(|only| only == split);
        let splits: Vec<Split> = Split::ALL.into_iter().filter(is_written).collect();
        if self.options.format == Layout::Trm && !splits.contains(&Split::Test) {
            note("warning: this export has no test split, which HRM and TRM need to start training");
        }
        if self.options.format == Layout::Prompts && splits.len() > 1 {
            note(
                "warning: this file mixes splits, and `datasets` would load them all as \"train\". Choose one with \
                 --only, or use --format parquet --with prompts",
            );
        }
        Ok(count)
    }
}
