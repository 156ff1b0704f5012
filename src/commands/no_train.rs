use anyhow::{Result, bail};
use std::process::ExitCode;

/// Not in this build, which has no libtorch
#[derive(clap::Args)]
pub struct Train {
    #[arg(hide = true, allow_hyphen_values = true)]
    _arguments: Vec<String>,
}

impl Train {
    pub fn run(self) -> Result<ExitCode> {
        bail!(gridsmith::networks::ABSENT)
    }
}
