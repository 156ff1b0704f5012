use super::DeviceFlag;
use crate::cli::Exit;
use crate::{console, networks};
use anyhow::Result;
use gridsmith_train::TrainOptions;
use std::path::PathBuf;

/// Train a network. The same command continues a stopped run, and a larger budget extends a finished one
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gridsmith train runs/data --model looped --minutes 2 --out runs/looped\n  \
    gridsmith train runs/data --model cnn-dropout --epochs 10 --limit 8000 --out runs/cnn\n  \
    gridsmith train runs/tents runs/tapa --model generalist --random 0.1 --out runs/generalist")]
pub struct Train {
    /// A dataset or, for the generalist, several of any puzzles, which take equal turns
    #[arg(required = true, value_name = "DIR")]
    dirs: Vec<PathBuf>,
    #[arg(long, value_name = "RUN")]
    out: PathBuf,
    #[command(flatten)]
    options: TrainOptions,
    #[command(flatten)]
    device: DeviceFlag,
}

impl Train {
    pub fn run(self) -> Result<Exit> {
        console::say(networks::train_on_several(&self.dirs, &self.options, &self.out, self.device.place()?, None)?)?;
        Ok(Exit::Done)
    }
}
