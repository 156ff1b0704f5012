use anyhow::{Result, bail};
use std::process::ExitCode;

/// Not in this build, which has no networks
#[derive(clap::Args)]
pub struct Absent {
    #[arg(hide = true, allow_hyphen_values = true)]
    _arguments: Vec<String>,
}

pub use {Absent as Eval, Absent as Report, Absent as Train};

impl Absent {
    pub fn run(self) -> Result<ExitCode> {
        bail!(gridsmith::networks::ABSENT)
    }
}
