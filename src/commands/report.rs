use super::{DeviceFlag, say_beside, status};
use anyhow::Result;
use gridsmith::networks;
use gridsmith_eval::{ExamOptions, report};
use std::path::PathBuf;
use std::process::ExitCode;

/// Evaluate runs, and write one self-contained HTML page about them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gridsmith report runs/cnn runs/looped --fresh 1000 --out report.html")]
pub struct Report {
    /// Runs' folders, or builtin:PUZZLE
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<String>,
    #[arg(long, value_name = "FILE.html")]
    out: PathBuf,
    #[command(flatten)]
    exam: ExamOptions,
    #[command(flatten)]
    device: DeviceFlag,
}

impl Report {
    pub fn run(self) -> Result<ExitCode> {
        report::check_path(&self.out)?;
        let device = networks::place(&self.device.device)?;
        let runs =
            self.runs.iter().map(|run| networks::assess(run, false, &self.exam, device)).collect::<Result<Vec<_>>>()?;
        report::write_page(&self.out, &runs, &[])?;
        say_beside(Some(&self.out), &format!("Wrote {}", self.out.display()))?;
        Ok(status(runs.iter().map(|run| run.evaluation.invalid_records).sum()))
    }
}
