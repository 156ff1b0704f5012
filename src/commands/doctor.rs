use super::{DeviceFlag, status};
use crate::cli::Exit;
use crate::{console, networks};
use anyhow::Result;
use gridsmith_data::{FORMAT, GENERATOR};

/// Show the libtorch in use, the devices, the threads and the SIMD path
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gridsmith doctor\n  gridsmith doctor --check --device cuda")]
pub struct Doctor {
    /// Also train and run each network briefly on the device, and compare it with the CPU
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    device: DeviceFlag,
}

impl Doctor {
    pub fn run(self) -> Result<Exit> {
        let version = format!("{} (dataset format {FORMAT}, generator {GENERATOR})", env!("CARGO_PKG_VERSION"));
        let machine = [("threads", rayon::current_num_threads().to_string()), ("SIMD", gridsmith_puzzles::simd_path())];
        for (name, value) in [("gridsmith", version)].into_iter().chain(networks::describe()).chain(machine) {
            console::say(format!("{name:10} {value}"))?;
        }
        if !self.check {
            return Ok(Exit::Done);
        }
        let (rows, disagreements) = networks::try_each(self.device.place()?)?;
        console::say(format!("\n{}", console::table(&rows)))?;
        Ok(status(disagreements))
    }
}
