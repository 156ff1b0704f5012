//! The paper's networks. Each takes one board size, and predicts the whole grid, walls and givens included.

use crate::architecture::KERNEL;
use crate::{Kind, Model, Weights};
use gridsmith_puzzles::{Grid, Size};
use tch::{Kind as Type, Reduction, Tensor};

/// After each convolution (the last figure serves any further ones), and after the dense layer.
const CONVOLUTION_DROPOUT: [f64; 4] = [0.1, 0.2, 0.25, 0.25];
const DENSE_DROPOUT: f64 = 0.3;

impl Model {
    fn size(&self) -> Size {
        self.architecture.size.expect("a fixed network has a size")
    }

    /// `uint8 [batch, cells]` on the model's device.
    fn codes(&self, grids: &[Grid]) -> Tensor {
        let cells: Vec<u8> = grids.iter().flat_map(|grid| &grid.cells).copied().collect();
        Tensor::from_slice(&cells).view([grids.len() as i64, -1]).to(self.device)
    }

    /// `[batch, cells, classes]` logits, or `[batch, cells]` codes as numbers. Dropout applies only in `training`.
    pub fn outputs(&self, boards: &[Grid], training: bool) -> Tensor {
        let (architecture, Size { rows, cols }) = (&self.architecture, self.size());
        let (layers, _) = self.weights.tensors.as_chunks::<2>();
        let dense = |x: &Tensor, [weight, bias]: &[Tensor; 2]| x.linear(weight, Some(bias));
        let drop =
            |x: Tensor, share| if training && architecture.kind != Kind::Cnn { x.dropout(share, true) } else { x };

        let mut x = self.codes(boards).to_kind(Type::Float);
        if architecture.kind == Kind::Fnn {
            x = x / architecture.scale as f64 - 0.5;
            x = layers[..architecture.depth].iter().fold(x, |x, layer| dense(&x, layer).relu_());
        } else {
            x = x.view([-1, 1, rows as i64, cols as i64]);
            for (at, [weight, bias]) in layers[..architecture.depth].iter().enumerate() {
                x = drop(
                    x.conv2d(weight, Some(bias), 1, KERNEL as i64 / 2, 1, 1).relu_(),
                    CONVOLUTION_DROPOUT[at.min(3)],
                );
            }
            x = drop(dense(&x.flatten(1, -1), &layers[architecture.depth]).relu_(), DENSE_DROPOUT);
        }
        let outputs = dense(&x, &layers[layers.len() - 1]);
        if architecture.predicts_classes() {
            outputs.view([boards.len() as i64, -1, architecture.classes as i64])
        } else {
            outputs
        }
    }

    /// The mean over all cells of the cross-entropy, or of the Huber loss.
    pub fn loss(&self, outputs: &Tensor, labels: &[Grid]) -> Tensor {
        let codes = self.codes(labels);
        if self.architecture.predicts_classes() {
            outputs.flatten(0, 1).cross_entropy_for_logits(&codes.flatten(0, 1).to_kind(Type::Int64))
        } else {
            outputs.huber_loss(&codes.to_kind(Type::Float), Reduction::Mean, 1.0)
        }
    }

    /// The likeliest class of each cell, or its number rounded to the nearest code.
    pub fn predictions(&self, outputs: &Tensor) -> Vec<Grid> {
        let codes = match self.architecture.predicts_classes() {
            true => outputs.argmax(-1, false).to_kind(Type::Float),
            false => outputs.round().clamp(0.0, self.architecture.classes as f64 - 1.0),
        };
        let grid = |codes: &[f32]| Grid::from_fn(self.size(), |cell| codes[cell] as u8);
        Weights::values(&codes).chunks(self.size().cells()).map(grid).collect()
    }
}
