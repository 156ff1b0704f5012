//! Released items that the product has moved on from.
#![allow(deprecated)]

use crate::builtin::{self, Builtin};
use crate::learner::DeviceNet;
pub use crate::looped::State as Thought;
use crate::looped::backend::Backend;
use crate::looped::fused::Fused;
pub use crate::looped::loss::Target as Lesson;
use crate::looped::resident::Resident;
use crate::looped::{Looped, Runner};
use crate::one_pass::OnePass;
use crate::paper::{self, Paper, tensors::codes};
use crate::{Arrays, Blueprint, NETWORKS, Net, NetError, Network, NetworkFlags, Procedure, Search, Weights};
use clap::ValueEnum;
use gridsmith_puzzles::{Answer, Answerer, Grid, Puzzle, Size};
use safetensors::SafeTensors;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::Mutex;
use tch::{Device, Tensor};

#[deprecated(note = "use NetError")]
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl From<NetError> for Error {
    fn from(error: NetError) -> Error {
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
        Error(causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
    }
}

#[deprecated(note = "use builtin::of")]
pub fn find(puzzle: &dyn Puzzle) -> Result<&'static Builtin> {
    Ok(builtin::of(puzzle)?)
}

#[deprecated(note = "use Placement::choose")]
pub fn choose(name: &str) -> Result<Device> {
    Ok(crate::device::find(name)?.0)
}

impl Weights {
    #[deprecated(note = "use overwrite")]
    pub fn load(&mut self, bytes: &[u8]) -> Result<()> {
        if self.rows_of("keep").is_some() && self.rows_of("risk.weight").is_none() {
            self.make_room_for(bytes)?;
        }
        Ok(self.overwrite(bytes)?)
    }

    /// An [`Architecture`] makes a looped network of the first design, whatever the run that it was read from.
    fn make_room_for(&mut self, bytes: &[u8]) -> Result<(), NetError> {
        let (file, keep) = (SafeTensors::deserialize(bytes)?, self.named("keep"));
        let first = Blueprint::new(&Looped, keep.numel(), 1, 2);
        let blueprint = with_design_of(first.clone(), |name| file.tensor(name).ok()?.shape().first().copied());
        if blueprint != first {
            *self = Weights::from_host(&Arrays::random(blueprint.parameters(), 0), keep.device());
        }
        Ok(())
    }

    fn rows_of(&self, name: &str) -> Option<usize> {
        let at = self.names.iter().position(|own| own == name)?;
        Some(self.tensors[at].size()[0] as usize)
    }
}

/// An [`Architecture`] has no fields for a looped network's layers, messages and search, but its weights show them.
fn with_design_of(blueprint: Blueprint, rows_of: impl Fn(&str) -> Option<usize>) -> Blueprint {
    let later_layers = (0..).take_while(|later| rows_of(&format!("later.{later}.keep")).is_some()).count();
    Blueprint {
        layers: 1 + later_layers,
        messages: rows_of("send.weight").filter(|&rows| rows != blueprint.width),
        search: if rows_of("risk.weight").is_some() { Search::Tree } else { Search::Retry },
        ..blueprint
    }
}

#[deprecated(note = "use by_name")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Fnn,
    Cnn,
    CnnDropout,
    CnnSoftmax,
    Looped,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(NETWORKS[*self as usize].name())
    }
}

#[deprecated(note = "use Blueprint")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Architecture {
    pub kind: Kind,
    pub width: usize,
    pub depth: usize,
    pub size: Option<Size>,
    pub classes: usize,
    pub scale: usize,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub prune: bool,
}

impl From<Kind> for &'static dyn Network {
    fn from(kind: Kind) -> Self {
        NETWORKS[kind as usize]
    }
}

impl Architecture {
    pub fn new(
        kind: Kind,
        puzzle: &dyn Puzzle,
        sizes: &[Size],
        width: Option<usize>,
        depth: Option<usize>,
    ) -> Result<Self> {
        let search = (kind == Kind::Looped).then_some(Search::Retry);
        let flags = NetworkFlags { width, depth, search, ..NetworkFlags::default() };
        let (blueprint, _) = NETWORKS[kind as usize].design(puzzle, sizes, &flags)?;
        blueprint.check(puzzle)?;
        Architecture::of(&blueprint)
    }

    fn of(&Blueprint { network, width, depth, size, classes, scale, prune, encoding, .. }: &Blueprint) -> Result<Self> {
        if encoding != crate::Encoding::Paper {
            return Err(Error("a model with the encoding choices needs gridsmith_models::load".into()));
        }
        Ok(Architecture {
            kind: Kind::from_str(network.name(), false).map_err(Error)?,
            width,
            depth,
            size,
            classes,
            scale,
            prune,
        })
    }

    fn blueprint(&self) -> Blueprint {
        let &Architecture { kind, width, depth, size, classes, scale, prune } = self;
        Blueprint { size, scale, prune, ..Blueprint::new(kind.into(), width, depth, classes) }
    }

    /// This type has no field for the centre, which goes with a scale above 1.
    fn blueprint_for(&self, puzzle: &dyn Puzzle) -> Blueprint {
        let centred = self.size.filter(|_| self.kind == Kind::CnnDropout && self.scale > 1);
        Blueprint { centre: centred.map_or(0, |size| paper::centre(puzzle, size)), ..self.blueprint() }
    }

    pub fn parameters(&self) -> usize {
        self.blueprint().parameter_count()
    }
}

#[deprecated(note = "use Net")]
pub struct Model {
    pub puzzle: &'static dyn Puzzle,
    pub architecture: Architecture,
    pub weights: Weights,
    pub device: Device,
}

impl Model {
    pub fn from_net(net: &Net, device: Device) -> Result<Model> {
        let (architecture, weights) = (Architecture::of(&net.blueprint)?, Weights::from_host(&net.weights, device));
        Ok(Model { puzzle: net.puzzle, architecture, weights, device })
    }

    pub fn untrained(
        puzzle: &'static dyn Puzzle,
        architecture: Architecture,
        seed: u64,
        device: Device,
    ) -> Result<Model> {
        Model::from_net(&Net::untrained(puzzle, architecture.blueprint_for(puzzle), seed)?, device)
    }

    pub fn builtin(puzzle: &'static dyn Puzzle, device: Device) -> Result<Model> {
        Model::from_net(&crate::load(format!("builtin:{}", puzzle.facts().name), false)?.net, device)
    }

    fn net(&self) -> DeviceNet {
        let blueprint = with_design_of(self.architecture.blueprint_for(self.puzzle), |name| self.weights.rows_of(name));
        DeviceNet { puzzle: self.puzzle, blueprint, weights: self.weights.shared(), placement: self.device.into() }
    }

    fn paper(&self) -> Paper {
        [paper::FNN, paper::CNN, paper::CNN_DROPOUT, paper::CNN_SOFTMAX][self.architecture.kind as usize]
    }

    pub fn answerer(&self, procedure: Procedure) -> Box<dyn Answerer> {
        self.net().to_host().answerer(procedure, self.device.into()).expect("this build has libtorch")
    }

    pub fn outputs(&self, boards: &[Grid], training: bool) -> Tensor {
        let (paper, net) = (self.paper(), self.net());
        let masks = training.then(|| paper.dropout_masks(&net, boards.len()));
        paper.outputs(&net, &codes(&net, boards), masks.as_deref())
    }

    pub fn loss(&self, outputs: &Tensor, labels: &[Grid]) -> Tensor {
        self.paper().loss(outputs, &codes(&self.net(), labels))
    }

    pub fn predictions(&self, outputs: &Tensor) -> Vec<Grid> {
        self.paper().predictions(&self.net(), outputs)
    }
}

#[deprecated(note = "use looped::Runner, or Network::learner")]
pub enum Engine {
    Fused(Box<Fused>),
    Tensors(Mutex<Model>),
}

impl Engine {
    pub fn new(model: &Model) -> Engine {
        if model.device == Device::Cpu {
            Engine::Fused(Box::new(Fused::new(&model.net().to_host())))
        } else {
            Engine::tensors(model)
        }
    }

    pub fn tensors(model: &Model) -> Engine {
        Engine::Tensors(Mutex::new(Model {
            architecture: model.architecture.clone(),
            weights: model.weights.shared(),
            ..*model
        }))
    }

    fn backend(&self) -> Backend {
        match self {
            Engine::Fused(fused) => Backend::Fused(fused.clone()),
            Engine::Tensors(model) => Backend::Tensors(Box::new(model.lock().expect("no thread panics").net().into())),
        }
    }

    pub fn advance(&self, thoughts: &mut [&mut Thought], loops: usize) {
        let mut resident = Resident::default();
        self.backend().advance(&mut resident, thoughts, loops);
        resident.bring_back(thoughts.iter_mut().map(|thought| &mut **thought));
    }

    pub fn learn(&self, lessons: &mut [Lesson], loops: usize) -> (f64, Vec<Tensor>) {
        let mut resident = Resident::default();
        let learnt = self.backend().learn(&mut resident, lessons, loops);
        resident.bring_back(lessons.iter_mut().map(|lesson| &mut *lesson.0));
        learnt
    }
}

#[deprecated(note = "use looped::Runner")]
pub struct Solver(Runner);

impl Solver {
    pub fn new(model: &Model, procedure: Procedure) -> Solver {
        let net = model.net();
        Solver(Runner::on(Backend::in_training(&net), net.puzzle, &net.blueprint, procedure))
    }

    pub fn think(&self, boards: &[Grid]) -> Vec<(Answer, Thought)> {
        self.0.run(boards)
    }

    pub fn replay(&self, board: &Grid, loops: usize) -> Vec<Grid> {
        self.0.replay(board, loops)
    }
}

impl Answerer for Solver {
    fn check(&self, board: &Grid) -> Result<(), String> {
        self.0.check(board)
    }

    fn is_deterministic(&self) -> bool {
        self.0.is_deterministic()
    }

    fn batch_size(&self) -> usize {
        self.0.batch_size()
    }

    fn answer(&self, boards: &[Grid]) -> Vec<Answer> {
        self.0.answer(boards)
    }
}
