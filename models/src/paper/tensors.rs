//! The paper's networks on tch.

use super::{Body, Paper, channels};
use crate::choices::tensors::Layers;
use crate::learner::{DeviceNet, Drawn};
use crate::one_pass::{OnePass, Training};
use crate::transfer::{download, upload, upload_tensor};
use gridsmith_puzzles::{Grid, Puzzle, Size};
use tch::{Device, Kind, Reduction, Tensor};

/// After each convolution (the last figure serves any further ones), and after the dense layer.
const CONVOLUTION_DROPOUT: [f64; 4] = [0.1, 0.2, 0.25, 0.25];
const DENSE_DROPOUT: f64 = 0.3;
const HUBER_DELTA: f64 = 1.0;

fn size(net: &DeviceNet) -> Size {
    net.blueprint.size.expect("the blueprint was checked")
}

/// `uint8 [batch, cells]` on the network's device.
pub(crate) fn codes<'a>(net: &DeviceNet, grids: impl IntoIterator<Item = &'a Grid>) -> Tensor {
    let cells: Vec<u8> = grids.into_iter().flat_map(|grid| &grid.cells).copied().collect();
    upload(&cells, net.placement.device).view([-1, size(net).cells() as i64])
}

impl Layers for Paper {
    fn logits(self, net: &DeviceNet, one_hot: &Tensor, training: Training) -> Vec<Tensor> {
        let outputs = self.layers(net, one_hot.permute([0, 3, 1, 2]), training);
        vec![outputs.view([-1, size(net).cells() as i64, net.blueprint.classes as i64])]
    }

    /// They are drawn on the host, so that a seed gives the same ones on every device.
    fn masks(self, net: &DeviceNet, boards: usize) -> Vec<Tensor> {
        if self.body != Body::ConvolutionsWithDropout {
            return Vec::new();
        }
        let mask = |shape: &[usize], share: f64| {
            let shape: Vec<i64> = shape.iter().map(|&length| length as i64).collect();
            let kept = Tensor::empty(shape, (Kind::Float, Device::Cpu)).bernoulli_float_(1.0 - share);
            upload_tensor(kept / (1.0 - share), net.placement.device)
        };
        let Size { rows, cols } = size(net);
        let mut masks = Vec::new();
        for at in 0..net.blueprint.depth {
            let share = CONVOLUTION_DROPOUT[at.min(CONVOLUTION_DROPOUT.len() - 1)];
            masks.push(mask(&[boards, channels(at), rows, cols], share));
        }
        masks.push(mask(&[boards, net.blueprint.width], DENSE_DROPOUT));
        masks
    }

    /// With fewer, a pass spends its time on reading the dense layers' weights.
    fn fewest(self) -> usize {
        16
    }
}

impl Paper {
    /// `[batch, channels, rows, cols]` in, and the last layer's numbers out.
    fn layers(self, net: &DeviceNet, mut x: Tensor, training: Training) -> Tensor {
        let depth = net.blueprint.depth;
        let masks = training.unwrap_or_default();
        let linear = |layer: &str, x: &Tensor| net.weights.linear(layer, x);
        let dropout = |x: Tensor, place: usize| match masks.get(place) {
            Some(mask) => x * mask,
            None => x,
        };
        if self.body == Body::Dense {
            x = x.flatten(1, -1);
            for at in 0..depth {
                x = linear(&format!("hidden.{at}"), &x).relu();
            }
        } else {
            for at in 0..depth {
                x = net.weights.convolution(&format!("convs.{at}"), &x).relu_();
                x = dropout(x, at);
            }
            x = linear("dense", &x.flatten(1, -1)).relu();
            x = dropout(x, depth);
        }
        linear("out", &x)
    }

    /// `[batch, cells, classes]` logits, or `[batch, cells]` codes as numbers.
    pub fn outputs(self, net: &DeviceNet, boards: &Tensor, training: Training) -> Tensor {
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
        download(&codes).chunks(size(net).cells()).map(grid).collect()
    }
}

impl OnePass for Paper {
    fn readings(self, net: &DeviceNet, boards: &[&Grid], training: Training) -> Vec<Tensor> {
        vec![self.outputs(net, &codes(net, boards.iter().copied()), training)]
    }

    fn loss_count(self, _: &dyn Puzzle, batch: &[Drawn]) -> f64 {
        batch.len() as f64
    }

    fn part_of_loss(self, net: &DeviceNet, readings: &[Tensor], boards: &[&Drawn], loss_count: f64) -> Tensor {
        let labels = codes(net, boards.iter().map(|drawn| &drawn.label));
        self.loss(&readings[0], &labels) * (boards.len() as f64 / loss_count)
    }

    fn answers(self, net: &DeviceNet, _: &[&Grid], outputs: &Tensor) -> Vec<Grid> {
        self.predictions(net, outputs)
    }

    fn dropout_masks(self, net: &DeviceNet, boards: usize) -> Vec<Tensor> {
        self.masks(net, boards)
    }

    fn fewest_boards(self) -> usize {
        self.fewest()
    }
}
