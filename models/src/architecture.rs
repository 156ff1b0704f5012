//! The networks' names and shapes.

use crate::{Error, Result};
use clap::ValueEnum;
use gridsmith_puzzles::{Graph, Puzzle, Size};
use serde::{Deserialize, Serialize};
use std::fmt;

const MAX_PARAMETERS: f64 = 1e9;
const MAX_DEPTH: usize = 64;
pub(crate) const KERNEL: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// The paper's feed-forward network
    Fnn,
    /// The paper's convolutional network, which predicts each code as a number
    Cnn,
    /// cnn with dropout
    CnnDropout,
    /// cnn-dropout with a class for each code
    CnnSoftmax,
    /// A small block of message passing, applied again and again, on boards of any size
    Looped,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(["fnn", "cnn", "cnn-dropout", "cnn-softmax", "looped"][*self as usize])
    }
}

/// All that is needed to rebuild a network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Architecture {
    pub kind: Kind,
    /// The hidden units of `fnn`, the dense layer of the CNNs, or the state of a variable in `looped`.
    pub width: usize,
    /// The hidden layers of `fnn`, the convolutions of the CNNs, or the loops of one training step of `looped`.
    pub depth: usize,
    /// The one board size that it takes. `looped` takes any.
    pub size: Option<Size>,
    /// The number of label codes.
    pub classes: usize,
    /// `fnn` takes a board's code `c` as `c / scale - 0.5`. The CNNs take the codes as they are.
    pub scale: usize,
    /// Whether `looped` drops the variables that it has given up after its first loops.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub prune: bool,
}

/// A tensor starts out uniformly within `reach` of `centre`.
#[derive(Clone, Copy)]
pub(crate) struct Init {
    pub centre: f32,
    pub reach: f32,
}

pub(crate) type Plan = Vec<(String, Vec<usize>, Init)>;

impl Architecture {
    /// `sizes` are those of the training boards.
    pub fn new(
        kind: Kind,
        puzzle: &dyn Puzzle,
        sizes: &[Size],
        width: Option<usize>,
        depth: Option<usize>,
    ) -> Result<Self> {
        let (default_width, default_depth) = match kind {
            Kind::Fnn => (1024, 2),
            Kind::Looped => (32, 8),
            _ => (256, 4),
        };
        let size = match (kind, sizes) {
            (Kind::Looped, _) => None,
            (_, &[size]) => Some(size),
            _ => {
                return Err(Error(format!(
                    "{kind} takes one board size, and this dataset has {}: use looped, or one --size",
                    sizes.len()
                )));
            }
        };
        let classes = size.map_or(2, |size| puzzle.label_codes(size));
        // Where labels have fewer codes than boards do, as in Hitori, a board's numbers run up to its side.
        let scale = size.filter(|_| kind == Kind::Fnn).map_or(1, |size| {
            match usize::from(puzzle.largest_board_code(size)) < classes {
                true => classes - 1,
                false => size.rows.max(size.cols),
            }
        });
        let (width, depth) = (width.unwrap_or(default_width), depth.unwrap_or(default_depth));
        let architecture = Architecture { kind, width, depth, size, classes, scale, prune: false };
        architecture.check(puzzle).map(|()| architecture)
    }

    pub(crate) fn check(&self, puzzle: &dyn Puzzle) -> Result<()> {
        let cause = match self.size {
            _ if !(1..=MAX_DEPTH).contains(&self.depth) => format!("the depth must lie between 1 and {MAX_DEPTH}"),
            _ if self.prune && self.kind != Kind::Looped => "--prune applies only to looped".into(),
            None if self.kind != Kind::Looped => format!("{} needs a board size", self.kind),
            _ if self.kind == Kind::Looped
                && (!self.width.is_multiple_of(16) || !(16..=1024).contains(&self.width)) =>
            {
                "the width of looped must be a multiple of 16, up to 1024".into()
            }
            Some(size) if puzzle.check_size(size).is_err() || self.classes != puzzle.label_codes(size) => {
                format!("no {} network has {size} boards and {} classes", puzzle.facts().title, self.classes)
            }
            _ if !(1..=1 << 20).contains(&self.width) || self.scale == 0 => {
                "the width must lie between 1 and 1048576".into()
            }
            _ if self.parameters() as f64 > MAX_PARAMETERS => {
                format!("this {} would have {} parameters, past the limit of a billion", self.kind, self.parameters())
            }
            _ => return Ok(()),
        };
        Err(Error(cause))
    }

    pub fn parameters(&self) -> usize {
        self.plan().iter().map(|(_, shape, _)| shape.iter().product::<usize>()).sum()
    }

    pub(crate) fn predicts_classes(&self) -> bool {
        matches!(self.kind, Kind::Fnn | Kind::CnnSoftmax)
    }

    /// The name, shape and start of each tensor, as PyTorch would have them, in the order that the networks use them.
    pub(crate) fn plan(&self) -> Plan {
        let mut plan = Plan::new();
        let mut layer = |name: &str, shape: &[usize], bias: bool| {
            let init = Init { centre: 0.0, reach: (shape[1..].iter().product::<usize>() as f32).powf(-0.5) };
            plan.push((format!("{name}.weight"), shape.to_vec(), init));
            plan.extend(bias.then(|| (format!("{name}.bias"), vec![shape[0]], init)));
        };
        let (width, cells) = (self.width, self.size.map_or(0, Size::cells));
        let outputs = if self.predicts_classes() { cells * self.classes } else { cells };
        match self.kind {
            Kind::Fnn => {
                (0..self.depth)
                    .for_each(|at| layer(&format!("hidden.{at}"), &[width, if at == 0 { cells } else { width }], true));
                layer("out", &[outputs, width], true);
            }
            Kind::Looped => {
                layer("send", &[width, width], true);
                layer("from_state", &[2 * width, width], false);
                layer("from_groups", &[2 * width, width], false);
                layer("update", &[width, 2 * width], true);
                layer("read", &[1, width], true);
                let table = |name: &str, shape: &[usize], centre, reach| {
                    (name.to_string(), shape.to_vec(), Init { centre, reach })
                };
                plan.push(table("variable_kind.weight", &[Graph::VARIABLE_KINDS, 2 * width], 0.0, 1.0));
                plan.push(table("group_scale.weight", &[Graph::GROUP_KINDS, width], 0.0, 0.35));
                plan.push(table("group_shift.weight", &[Graph::GROUP_KINDS, width], 0.15, 0.25));
                plan.push(table("keep", &[width], 1.0, 0.0));
            }
            _ => {
                // 8, 16, 32 and 64 channels, and 64 in any further layer.
                let channels = |layers: usize| if layers == 0 { 1 } else { 4 << layers.min(4) };
                (0..self.depth).for_each(|at| {
                    layer(&format!("convs.{at}"), &[channels(at + 1), channels(at), KERNEL, KERNEL], true)
                });
                layer("dense", &[width, channels(self.depth) * cells], true);
                layer("out", &[outputs, width], true);
            }
        }
        plan
    }
}
