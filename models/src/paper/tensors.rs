//! The paper's networks on tch.

use super::{Body, Paper};
use crate::choices::tensors::Layers;
use crate::learner::{DeviceNet, Drawn, Learner};
use crate::{Net, Network, Placement, Weights};
use gridsmith_puzzles::{Answer, Answerer, Grid, Rng, Size, Work};
use rand::Rng as _;
use std::sync::Mutex;
use tch::{Kind, Reduction, Tensor};

/// After each convolution (the last figure serves any further ones), and after the dense layer.
const CONVOLUTION_DROPOUT: [f64; 4] = [0.1, 0.2, 0.25, 0.25];
const DENSE_DROPOUT: f64 = 0.3;
const HUBER_DELTA: f64 = 1.0;
const ANSWERED_AT_ONCE: usize = 256;
const MEASURED_AT_ONCE: usize = 250;

fn size(net: &DeviceNet) -> Size {
    net.blueprint.size.expect("the blueprint was checked")
}

/// `uint8 [batch, cells]` on the network's device.
pub(crate) fn codes<'a>(net: &DeviceNet, grids: impl IntoIterator<Item = &'a Grid>) -> Tensor {
    let cells: Vec<u8> = grids.into_iter().flat_map(|grid| &grid.cells).copied().collect();
    Tensor::from_slice(&cells).view([-1, size(net).cells() as i64]).to(net.placement.device)
}

impl Layers for Paper {
    fn logits(self, net: &DeviceNet, one_hot: &Tensor, training: bool) -> Vec<Tensor> {
        let outputs = self.layers(net, one_hot.permute([0, 3, 1, 2]), training);
        vec![outputs.view([-1, size(net).cells() as i64, net.blueprint.classes as i64])]
    }
}

impl Paper {
    /// `[batch, channels, rows, cols]` in, and the last layer's numbers out. Dropout applies only in `training`.
    fn layers(self, net: &DeviceNet, mut x: Tensor, training: bool) -> Tensor {
        let (weights, depth) = (&net.weights, net.blueprint.depth);
        let drops = training && self.body == Body::ConvolutionsWithDropout;
        let dropout = |x: Tensor, share| if drops { x.dropout(share, true) } else { x };
        if self.body == Body::Dense {
            x = x.flatten(1, -1);
            for at in 0..depth {
                x = weights.linear(&format!("hidden.{at}"), &x).relu_();
            }
        } else {
            for at in 0..depth {
                x = weights.convolution(&format!("convs.{at}"), &x).relu_();
                x = dropout(x, CONVOLUTION_DROPOUT[at.min(CONVOLUTION_DROPOUT.len() - 1)]);
            }
            x = weights.linear("dense", &x.flatten(1, -1)).relu_();
            x = dropout(x, DENSE_DROPOUT);
        }
        weights.linear("out", &x)
    }

    /// `[batch, cells, classes]` logits, or `[batch, cells]` codes as numbers.
    pub fn outputs(self, net: &DeviceNet, boards: &Tensor, training: bool) -> Tensor {
        let (blueprint, Size { rows, cols }) = (&net.blueprint, size(net));
        let codes = boards.to_kind(Kind::Float).view([-1, 1, rows as i64, cols as i64]);
        let scaled = (codes - blueprint.centre as f64) / blueprint.scale as f64;
        let outputs = self.layers(net, if self.body == Body::Dense { scaled - 0.5 } else { scaled }, training);
        if self.has_classes { outputs.view([-1, (rows * cols) as i64, blueprint.classes as i64]) } else { outputs }
    }

    /// The mean over all cells of the cross-entropy, or of the Huber loss.
    pub fn loss(self, outputs: &Tensor, labels: &Tensor) -> Tensor {
        if self.has_classes {
            outputs.flatten(0, 1).cross_entropy_for_logits(&labels.flatten(0, 1).to_kind(Kind::Int64))
        } else {
            outputs.huber_loss(&labels.to_kind(Kind::Float), Reduction::Mean, HUBER_DELTA)
        }
    }

    /// The likeliest class of each cell, or its number rounded to the nearest code.
    pub fn predictions(self, net: &DeviceNet, outputs: &Tensor) -> Vec<Grid> {
        let codes = match self.has_classes {
            true => outputs.argmax(-1, false).to_kind(Kind::Float),
            false => outputs.round().clamp(0.0, net.blueprint.classes as f64 - 1.0),
        };
        let grid = |codes: &[f32]| Grid::from_fn(size(net), |cell| codes[cell] as u8);
        Weights::values(&codes).chunks(size(net).cells()).map(grid).collect()
    }

    fn outputs_and_loss(self, net: &DeviceNet, batch: &[Drawn], training: bool) -> (Tensor, Tensor) {
        let outputs = self.outputs(net, &codes(net, batch.iter().map(|drawn| &drawn.board)), training);
        let loss = self.loss(&outputs, &codes(net, batch.iter().map(|drawn| &drawn.label)));
        (outputs, loss)
    }
}

impl Learner for Paper {
    fn step(&mut self, net: &DeviceNet, boards: Vec<Drawn>, rng: &mut Rng) -> (f64, Vec<Tensor>) {
        // libtorch's random state cannot be saved, so dropout starts afresh from (seed, step).
        tch::manual_seed(rng.random::<u32>().into());
        let (_, loss) = self.outputs_and_loss(net, &boards, true);
        let gradients = Tensor::run_backward(&[&loss], &net.weights.tensors, false, false);
        (loss.double_value(&[]), gradients)
    }

    fn raw_outputs(&self, net: &DeviceNet, board: &Grid, _: u64) -> Vec<f32> {
        Weights::values(&self.outputs(net, &codes(net, [board]), false))
    }

    fn measure(&self, net: &DeviceNet, boards: &[Drawn]) -> (f64, Vec<Grid>) {
        let (mut total, mut answers) = (0.0, Vec::new());
        for batch in boards.chunks(MEASURED_AT_ONCE) {
            let (outputs, loss) = tch::no_grad(|| self.outputs_and_loss(net, batch, false));
            total += loss.double_value(&[]) * batch.len() as f64;
            answers.extend(self.predictions(net, &outputs));
        }
        (total / boards.len().max(1) as f64, answers)
    }
}

pub(super) struct OnePass {
    paper: Paper,
    /// libtorch spreads one batch over the threads itself.
    net: Mutex<DeviceNet>,
}

impl OnePass {
    pub fn new(paper: Paper, net: &Net, placement: Placement) -> OnePass {
        OnePass { paper, net: Mutex::new(DeviceNet::new(net, placement)) }
    }
}

impl Answerer for OnePass {
    fn check(&self, board: &Grid) -> Result<(), String> {
        self.paper.check_size(&self.net.lock().expect("no thread panics").blueprint, board.size)
    }

    fn is_deterministic(&self) -> bool {
        true
    }

    fn batch_size(&self) -> usize {
        ANSWERED_AT_ONCE
    }

    fn answer(&self, boards: &[Grid]) -> Vec<Answer> {
        let net = self.net.lock().expect("no thread panics");
        let outputs = tch::no_grad(|| self.paper.outputs(&net, &codes(&net, boards), false));
        let one_pass = Work { evaluations: 1, ..Work::default() };
        self.paper.predictions(&net, &outputs).into_iter().map(|grid| Answer::attempt(grid, one_pass)).collect()
    }
}
