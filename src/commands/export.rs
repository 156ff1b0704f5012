use crate::cli::Exit;
use crate::console::note;
use anyhow::Result;
use gridsmith_data::export::{self, ExportOptions, Layout};
use gridsmith_data::{Dataset, Split};
use std::path::PathBuf;

/// Write a dataset in a form that other tools read
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gridsmith export runs/data --format jsonl --only test --out test.jsonl\n  gridsmith export runs/data --format trm --augment 7 --out trm-data"
)]
pub struct Export {
    dir: PathBuf,
    /// A new file, a new folder for trm or parquet, or - for standard output
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    #[command(flatten)]
    options: ExportOptions,
}

impl Export {
    pub fn run(self) -> Result<Exit> {
        let dataset = Dataset::open(&self.dir)?;
        let count = export::write(&dataset, &self.options, &self.out)?;
        let has_test = dataset.count(Some(Split::Test)) > 0 && self.options.only.is_none_or(|only| only == Split::Test);
        if self.options.format == Layout::Trm && !has_test {
            note("warning: this export has no test split, which HRM and TRM need to start training");
        }
        note(format!("Wrote {count} boards to {}", self.out.display()));
        Ok(Exit::Done)
    }
}
