use crate::cli::Exit;
use anyhow::{Result, bail};

/// Not in this build, which has no libtorch
#[derive(clap::Args)]
pub struct Train {
    #[arg(hide = true, allow_hyphen_values = true)]
    _arguments: Vec<String>,
}

impl Train {
    pub fn run(self) -> Result<Exit> {
        bail!(crate::networks::ABSENT)
    }
}
