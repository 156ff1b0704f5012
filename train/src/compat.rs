//! Released items that the product has moved on from.
#![allow(deprecated)]

pub use crate::UpdateRule as Method;
use crate::folder::Parent;
use crate::options::positive;
use crate::{Budget, Ending, Event, Optimiser, Result, Schedule, TrainOptions, train_run};
use clap::Args;
use gridsmith_data::Dataset;
use gridsmith_eval::run::Config;
use gridsmith_models::{Device, Kind, Model, Parameter};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use tch::Tensor;

#[deprecated(note = "use TrainOptions")]
#[derive(Args, Clone, Debug)]
pub struct Options {
    #[arg(long, value_enum)]
    pub model: Kind,
    #[arg(long, group = "budget", value_parser = clap::value_parser!(u64).range(1..=1 << 20))]
    pub epochs: Option<u64>,
    #[arg(long, group = "budget", value_parser = clap::value_parser!(u64).range(1..))]
    pub steps: Option<u64>,
    #[arg(long, group = "budget", value_parser = positive)]
    pub minutes: Option<f64>,
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..))]
    pub limit: Option<u64>,
    #[arg(long, visible_alias = "lr", value_parser = positive)]
    pub learning_rate: Option<f64>,
    #[arg(long, value_enum)]
    pub schedule: Option<Schedule>,
    #[arg(long, visible_alias = "batch", value_parser = clap::value_parser!(u64).range(1..=1 << 16))]
    pub batch_size: Option<u64>,
    #[arg(long, visible_alias = "optimizer", value_enum)]
    pub optimiser: Option<Method>,
    #[arg(long)]
    pub width: Option<usize>,
    #[arg(long)]
    pub depth: Option<usize>,
    #[arg(long)]
    pub augment: bool,
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..))]
    pub stay: Option<u64>,
    #[arg(long)]
    pub guesses: Option<f64>,
    #[arg(long)]
    pub prune: bool,
    #[arg(long, visible_alias = "early-stop", value_parser = clap::value_parser!(u64).range(1..))]
    pub patience: Option<u64>,
    #[arg(long, visible_alias = "init")]
    pub from: Option<String>,
    #[arg(long, default_value_t = TrainOptions::CHECKPOINT_SECONDS, value_parser = positive)]
    pub checkpoint_every: f64,
}

impl Options {
    pub fn new(model: Kind) -> Options {
        Options {
            model,
            epochs: None,
            steps: None,
            minutes: None,
            seed: 0,
            limit: None,
            learning_rate: None,
            schedule: None,
            batch_size: None,
            optimiser: None,
            width: None,
            depth: None,
            augment: false,
            stay: None,
            guesses: None,
            prune: false,
            patience: None,
            from: None,
            checkpoint_every: TrainOptions::CHECKPOINT_SECONDS,
        }
    }

    pub fn budget(&self) -> Budget {
        TrainOptions::from(self).budget()
    }
}

impl From<&Options> for TrainOptions {
    fn from(old: &Options) -> TrainOptions {
        let mut new = TrainOptions::new(old.model.into());
        (new.epochs, new.steps, new.minutes, new.seed, new.limit) =
            (old.epochs, old.steps, old.minutes, old.seed, old.limit);
        (new.learning_rate, new.schedule, new.batch_size) = (old.learning_rate, old.schedule, old.batch_size);
        (new.optimiser, new.augment, new.patience) = (old.optimiser, old.augment, old.patience);
        (new.from, new.checkpoint_every) = (old.from.clone().map(PathBuf::from), old.checkpoint_every);
        let flags = &mut new.network;
        (flags.width, flags.depth, flags.stay, flags.guesses, flags.prune) =
            (old.width, old.depth, old.stay, old.guesses, old.prune);
        new
    }
}

#[deprecated(note = "use train_run")]
pub fn train(
    dataset: &Dataset,
    options: &Options,
    run: &Path,
    device: Device,
    stop: &AtomicBool,
    tell: &dyn Fn(Event),
) -> Result<Ending> {
    Ok(train_run(dataset, &options.into(), run, device.into(), stop, tell)?)
}

#[deprecated(note = "use gridsmith_models::Stored")]
pub struct Saved {
    pub folder: PathBuf,
    pub config: Config,
    pub model: Model,
}

#[deprecated(note = "use gridsmith_models::load")]
pub fn load(run: &str, best: bool, device: Device) -> Result<Saved> {
    let Parent { folder, record, net, .. } = Parent::load(Path::new(run), best)?;
    Ok(Saved { folder, config: record.into(), model: Model::from_net(&net, device).map_err(|error| error.0)? })
}

impl Optimiser {
    #[deprecated(note = "use for_parameters")]
    pub fn new(method: Method, parameters: &[Tensor]) -> Optimiser {
        let suits_muon = |tensor: &Tensor| match tensor.size()[..] {
            [rows, cols] => Parameter::weight("", &[rows as usize, cols as usize]).suits_muon,
            _ => false,
        };
        Optimiser::for_parameters(method, parameters.iter().map(|tensor| (tensor, suits_muon(tensor))))
    }
}
