//! The paper's networks on tch.

use super::{Paper, Variant, channels};
use crate::grid::one_pass::{InTraining, Layers, OnePass};
use crate::learner::{DeviceNet, Drawn};
use crate::transfer::{download, upload_tensor};
use gridsmith_puzzles::{Grid, Puzzle, Size};
use tch::{Device, Kind, Reduction, Tensor};

/// After each convolution (the last figure serves any further ones), and after the dense layer.
const CONVOLUTION_DROPOUT: [f64; 4] = [0.1, 0.2, 0.25, 0.25];
const DENSE_DROPOUT: f64 = 0.3;
const HUBER_DELTA: f64 = 1.0;

impl Layers for Paper {
    fn codes(&self) -> usize {
        self.codes.unwrap_or(1)
    }

    fn logits(&self, net: &DeviceNet, one_hot: &Tensor, training: InTraining) -> Vec<Tensor> {
        let outputs = self.layers(net, one_hot.permute([0, 3, 1, 2]), training);
        vec![outputs.view([-1, self.size.cells() as i64, self.classes as i64])]
    }

    fn dropout_masks(&self, net: &DeviceNet, boards: usize) -> Vec<Tensor> {
        if matches!(self.kind, Variant::Fnn | Variant::Cnn) {
            return Vec::new();
        }
        let mask = |shape: &[usize], share: f64| {
            let shape: Vec<i64> = shape.iter().map(|&length| length as i64).collect();
            let draw =
                |device| Tensor::empty(shape, (Kind::Float, device)).bernoulli_float_(1.0 - share) / (1.0 - share);
            let device = net.placement.device;
            if net.draws_on_host { upload_tensor(draw(Device::Cpu), device) } else { draw(device) }
        };
        let Size { rows, cols } = self.size;
        let mut masks = Vec::new();
        for at in 0..self.depth {
            let share = CONVOLUTION_DROPOUT[at.min(CONVOLUTION_DROPOUT.len() - 1)];
            masks.push(mask(&[boards, channels(at), rows, cols], share));
        }
        masks.push(mask(&[boards, self.width], DENSE_DROPOUT));
        masks
    }

    /// With fewer, a pass spends its time on reading the dense layers' weights.
    fn fewest_boards(&self) -> usize {
        16
    }
}

impl Paper {
    /// `[batch, channels, rows, cols]` in, and the last layer's numbers out.
    fn layers(self, net: &DeviceNet, mut x: Tensor, training: InTraining) -> Tensor {
        let depth = self.depth;
        let masks = training.unwrap_or_default();
        let linear = |layer: &str, x: &Tensor| net.weights.linear(layer, x);
        let dropout = |x: Tensor, place: usize| match masks.get(place) {
            Some(mask) => x * mask,
            None => x,
        };
        if self.is_dense() {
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
    fn outputs(self, net: &DeviceNet, boards: &Tensor, training: InTraining) -> Tensor {
        let Size { rows, cols } = self.size;
        let codes = boards.to_kind(Kind::Float).view([-1, 1, rows as i64, cols as i64]);
        let scaled = (codes - self.centre as f64) / self.scale as f64;
        let outputs = self.layers(net, if self.is_dense() { scaled - 0.5 } else { scaled }, training);
        if self.has_classes() { outputs.view([-1, (rows * cols) as i64, self.classes as i64]) } else { outputs }
    }

    /// The mean over all cells of the cross-entropy, or of the Huber loss.
    fn loss(self, outputs: &Tensor, labels: &Tensor) -> Tensor {
        if self.has_classes() {
            outputs.flatten(0, 1).cross_entropy_for_logits(&labels.flatten(0, 1).to_kind(Kind::Int64))
        } else {
            outputs.huber_loss(&labels.to_kind(Kind::Float), Reduction::Mean, HUBER_DELTA)
        }
    }

    /// The likeliest class of each cell, or its number rounded to the nearest code.
    fn predictions(self, outputs: &Tensor) -> Vec<Grid> {
        let codes = match self.has_classes() {
            true => outputs.argmax(-1, false).to_kind(Kind::Float),
            false => outputs.round().clamp(0.0, self.classes as f64 - 1.0),
        };
        let grid = |codes: &[f32]| Grid::from_fn(self.size, |cell| codes[cell] as u8);
        download(&codes).chunks(self.size.cells()).map(grid).collect()
    }
}

impl OnePass for Paper {
    fn network(&self) -> &dyn Layers {
        self
    }

    fn numbers(self, _: &dyn Puzzle, board: &Grid) -> Vec<u8> {
        board.cells.clone()
    }

    fn targets(self, _: &dyn Puzzle, drawn: &Drawn) -> Vec<i32> {
        drawn.label.cells.iter().map(|&code| code.into()).collect()
    }

    fn readings(self, net: &DeviceNet, _: Size, codes: &Tensor, training: InTraining) -> Vec<Tensor> {
        vec![self.outputs(net, codes, training)]
    }

    fn part_of_loss(self, readings: &[Tensor], targets: &Tensor, loss_count: &Tensor) -> Tensor {
        let share = loss_count.full_like(targets.numel() as f64) / loss_count;
        self.loss(&readings[0], targets) * share
    }

    fn answers(self, _: &DeviceNet, _: &[&Grid], outputs: &Tensor) -> Vec<Grid> {
        self.predictions(outputs)
    }
}
