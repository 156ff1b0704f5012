//! One small batch on several threads.
//!
//! With few boards, a layer's time goes on reading its weights and on setting up, which a pass for each thread would
//! do again. So the threads share each dense layer by its weights. libtorch would differentiate the whole chain of
//! layers on one thread, so the chain is cut after each of those, and the tape carries the gradient across.

use crate::learner::{DeviceNet, Gradients};
use crate::spread;
use tch::{Device, Tensor};

/// Enough to be worth the calls that a piece costs.
const WEIGHTS_A_PIECE: usize = 1 << 18;

/// The dense layers that end a network. It must be one chain, with its parameters in the same order.
#[derive(Default)]
pub(crate) struct Tape {
    layers: Vec<Dense>,
}

struct Dense {
    weight: Tensor,
    input: Tensor,
    /// Cut off from what made it, so that the next part of the chain starts here.
    output: Tensor,
}

impl Tape {
    pub fn linear(&mut self, net: &DeviceNet, layer: &str, input: &Tensor) -> Tensor {
        let [weight, bias] = net.weights.of_layer(layer).map(Tensor::detach);
        let jobs = spans(&weight, 0).map(|(first, count)| (input.detach(), weight.narrow(0, first, count))).collect();
        let parts = spread::each(Device::Cpu, jobs, |(input, rows)| input.mm(&rows.tr()));
        let output = (Tensor::cat(&parts, 1) + bias).set_requires_grad(true);
        self.layers.push(Dense { weight, input: input.shallow_clone(), output: output.shallow_clone() });
        output
    }

    /// Those of the layers before the dense ones are left owed.
    pub fn gradients(self, loss: &Tensor) -> Gradients {
        let mut owed = Some(loss.shallow_clone());
        let mut ready = Vec::new();
        for layer in self.layers.iter().rev() {
            let objective = owed.expect("only the first layer's input has no gradient");
            let of_output = Tensor::run_backward(&[objective], &[&layer.output], false, false).remove(0);
            let (of_weight, of_input) = layer.backward(&of_output);
            let of_bias = of_output.sum_dim_intlist(0, false, None);
            ready.splice(..0, [of_weight, of_bias]);
            // A number whose gradient by the input is that of the loss.
            owed = of_input.map(|of_input| (&layer.input * of_input).sum(None));
        }
        Gradients { owed, ready }
    }
}

impl Dense {
    /// The gradient of the weight, and that of the input if any layer comes before it.
    fn backward(&self, of_output: &Tensor) -> (Tensor, Option<Tensor>) {
        let Dense { weight, input, .. } = self;
        let of_weight = weight.empty_like();
        let of_input = input.requires_grad().then(|| input.empty_like());
        // Two factors, and the place for their product.
        let mut products = Vec::new();
        for (first, count) in spans(weight, 0) {
            products.push((of_output.narrow(1, first, count).tr(), input.detach(), of_weight.narrow(0, first, count)));
        }
        if let Some(of_input) = &of_input {
            for (first, count) in spans(weight, 1) {
                products.push((of_output.detach(), weight.narrow(1, first, count), of_input.narrow(1, first, count)));
            }
        }
        spread::each(Device::Cpu, products, |(left, right, product)| _ = left.mm_out(&product, &right));
        (of_weight, of_input)
    }
}

/// Cuts a matrix into pieces along one dimension, and gives the start and the length of each.
fn spans(weight: &Tensor, dimension: usize) -> impl Iterator<Item = (i64, i64)> + use<> {
    let length = weight.size()[dimension];
    let step = (length as usize).div_ceil(weight.numel().div_ceil(WEIGHTS_A_PIECE));
    (0..length).step_by(step).map(move |start| (start, (length - start).min(step as i64)))
}

#[cfg(test)]
mod tests {
    use crate::learner::{DeviceNet, Drawn};
    use crate::{Encoding, Net, NetworkFlags, Placement, Weights};
    use gridsmith_puzzles::{Grid, Size, Stream, by_name, seeded};
    use rand::Rng;
    use tch::Tensor;

    /// One thread has no tape, and so gives libtorch's own gradients.
    fn loss_and_gradients(net: &Net, threads: usize) -> (f64, Vec<Tensor>) {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let net = DeviceNet::new(net, Placement::CPU);
            net.weights.tensors.iter().for_each(|tensor| _ = tensor.set_requires_grad(true));
            let (size, mut rng) = (net.blueprint.size.unwrap(), seeded(1, Stream::Step, 0));
            let mut grid = |least| Grid::from_fn(size, |_| rng.random_range(least..=9));
            let boards = (0..10).map(|draw| Drawn::new(draw, grid(0), grid(1))).collect();
            let mut learner = net.blueprint.network.learner(&net.blueprint, Default::default());
            let (loss, gradients) = learner.step(&net, boards, &mut rng);
            assert_eq!(gradients.owed.is_some(), threads > 1 && net.blueprint.network.name() != "fnn");
            (loss, gradients.finish(&net.weights.tensors))
        })
    }

    #[test]
    fn the_tape_gives_libtorchs_gradients() {
        let puzzle = by_name("sudoku").unwrap();
        for name in ["fnn", "cnn", "cnn-dropout", "cnn-softmax"] {
            for encoding in [Encoding::Paper, Encoding::Choices] {
                let flags = NetworkFlags { encoding: Some(encoding), ..NetworkFlags::default() };
                let sizes = [Size { rows: 9, cols: 9 }];
                let (blueprint, _) = crate::by_name(name).unwrap().design(puzzle, &sizes, &flags).unwrap();
                let net = Net::untrained(puzzle, blueprint, 0).unwrap();
                let [(loss, found), (expected_loss, expected)] =
                    [2, 1].map(|threads| loss_and_gradients(&net, threads));
                assert!((loss - expected_loss).abs() < 1e-5 * loss, "{name}");
                assert_eq!(found.len(), expected.len());
                for (found, expected) in found.iter().zip(&expected) {
                    let error = (found - expected).norm() / expected.norm();
                    assert!(Weights::values(&error)[0] < 1e-3, "{name} {encoding:?}: {error}");
                }
            }
        }
    }
}
