use anyhow::Result;
use gridsmith::console::note;
use gridsmith_data::Dataset;
use gridsmith_data::export::{Options, export};
use std::path::PathBuf;
use std::process::ExitCode;

/// Write a dataset in a form that other tools read
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gridsmith export runs/data --format jsonl --only test --out test.jsonl\n  gridsmith export runs/data --format trm --augment 7 --out trm-data"
)]
pub struct Export {
    dir: PathBuf,
    /// A new file, a new folder for trm, or - for standard output
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    #[command(flatten)]
    options: Options,
}

impl Export {
    pub fn run(self) -> Result<ExitCode> {
        let count = export(&Dataset::open(&self.dir)?, &self.options, &self.out)?;
        note(format!("Wrote {count} boards to {}", self.out.display()));
        Ok(ExitCode::SUCCESS)
    }
}
