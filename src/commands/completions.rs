use crate::exit::Exit;
use anyhow::Result;
use clap_complete::Shell;
use std::io::Write;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(gridsmith completions bash)")]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(self, mut command: clap::Command) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "gridsmith", &mut script);
        std::io::stdout().write_all(&script)?;
        Ok(Exit::Done)
    }
}
