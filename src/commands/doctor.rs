use crate::cli::Exit;
use crate::{console, networks};
use anyhow::Result;
use gridsmith_data::{FORMAT, GENERATOR};

/// Show the libtorch in use, the devices, the threads and the SIMD path
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gridsmith doctor")]
pub struct Doctor {}

impl Doctor {
    pub fn run(self) -> Result<Exit> {
        let version = format!("{} (dataset format {FORMAT}, generator {GENERATOR})", env!("CARGO_PKG_VERSION"));
        let machine = [("threads", rayon::current_num_threads().to_string()), ("SIMD", gridsmith_puzzles::simd_path())];
        for (name, value) in [("gridsmith", version)].into_iter().chain(networks::describe()).chain(machine) {
            console::say(format!("{name:10} {value}"))?;
        }
        Ok(Exit::Done)
    }
}
