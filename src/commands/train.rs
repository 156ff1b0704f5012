use crate::exit::Exit;
use anyhow::Result;
#[cfg(feature = "networks")]
use {
    crate::console::{Console, say},
    crate::flags::DeviceFlag,
    gridsmith_data::Dataset,
    gridsmith_train::{TrainOptions, interrupt, train},
    std::path::PathBuf,
};

/// Train a network. The same command continues a stopped run, and a larger budget extends a finished one
#[cfg(feature = "networks")]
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

/// Not in this build, which has no libtorch
#[cfg(not(feature = "networks"))]
#[derive(clap::Args)]
pub struct Train {
    #[arg(hide = true, allow_hyphen_values = true)]
    _arguments: Vec<String>,
}

impl Train {
    #[cfg(not(feature = "networks"))]
    pub fn run(self) -> Result<Exit> {
        anyhow::bail!(gridsmith_models::NO_LIBTORCH)
    }

    #[cfg(feature = "networks")]
    pub fn run(self) -> Result<Exit> {
        crate::signals::listen()?;
        let placement = self.device.place()?;
        let datasets = self.dirs.iter().map(|folder| Dataset::open(folder)).collect::<Result<Vec<_>, _>>()?;
        say(interrupt::while_training(|| train(&datasets, &self.options, &self.out, placement, &Console))?)?;
        Ok(Exit::Done)
    }
}
