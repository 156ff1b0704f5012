//! The updates on libtorch. They are the same for a piece of one parameter, and for all parameters end to end.

use super::{BETAS, EPSILON, LEAST_NORM, MUON_MOMENTUM, NEWTON_SCHULZ, NEWTON_SCHULZ_STEPS, UpdateRule, WEIGHT_DECAY};
use tch::Tensor;

/// libtorch takes fifteen times as long over the root of 0. The root of this vanishes beside [`EPSILON`] just the same.
const LEAST_SQUARE: f64 = 1e-36;

/// All that an update takes from the rate and the step. They are tensors, so that every step is the same operations.
pub(super) struct Factors {
    pub minus_rate: Tensor,
    decay: Tensor,
    epsilon: Tensor,
    of_divisor: Tensor,
}

impl Factors {
    pub const COUNT: usize = 4;

    pub fn numbers(rate: f64, step: u64) -> [f32; Factors::COUNT] {
        let [bias_of_mean, bias_of_square] = [BETAS.0, BETAS.1].map(|beta| 1.0 - beta.powf(step as f64));
        let root = bias_of_square.sqrt();
        [-rate, 1.0 - rate * WEIGHT_DECAY, EPSILON * root, -bias_of_mean / (rate * root)].map(|factor| factor as f32)
    }

    /// Views of a tensor of those numbers.
    pub fn viewing(numbers: &Tensor) -> Factors {
        let [minus_rate, decay, epsilon, of_divisor] = [0, 1, 2, 3].map(|at| numbers.get(at));
        Factors { minus_rate, decay, epsilon, of_divisor }
    }

    /// For another thread.
    pub fn shared(&self) -> Factors {
        let all = [&self.minus_rate, &self.decay, &self.epsilon, &self.of_divisor];
        let [minus_rate, decay, epsilon, of_divisor] = all.map(Tensor::shallow_clone);
        Factors { minus_rate, decay, epsilon, of_divisor }
    }
}

/// `tensors` are parameters, their moments if they have any, and last their gradient, which serves as scratch space. Muon
/// stops half way, and leaves there what is to be orthogonalised.
pub(super) fn update(rule: UpdateRule, tensors: &mut [Tensor], factors: &Factors) {
    let [parameter, moments @ .., gradient] = tensors else { return };
    let [mean, square] = moments else {
        _ = parameter.addcmul_(gradient, &factors.minus_rate);
        return;
    };
    if rule != UpdateRule::Adam {
        *parameter *= &factors.decay;
    }
    if rule == UpdateRule::Muon {
        _ = mean.lerp_(gradient, 1.0 - MUON_MOMENTUM);
        _ = gradient.lerp_(mean, MUON_MOMENTUM);
        return;
    }
    _ = mean.lerp_(gradient, 1.0 - BETAS.0);
    _ = square.lerp_(&gradient.square_(), 1.0 - BETAS.1);
    let mut divisor = square.clamp_min_out(gradient, LEAST_SQUARE).sqrt_();
    divisor += &factors.epsilon;
    divisor *= &factors.of_divisor;
    _ = parameter.addcdiv_(mean, &divisor);
}

/// Newton-Schulz steps, which bring all the singular values near 1. The matrices are the last two dimensions, and no taller
/// than wide. Rows and columns of zeros stay so, and change nothing.
pub(super) fn orthogonalised(mut x: Tensor) -> Tensor {
    x /= x.norm_scalaropt_dim(2, [-2, -1], true).clamp_min(LEAST_NORM);
    let [a, b, c] = NEWTON_SCHULZ;
    for _ in 0..NEWTON_SCHULZ_STEPS {
        let gram = x.matmul(&x.transpose(-2, -1));
        x = &x * a + (gram.matmul(&gram) * c + gram * b).matmul(&x);
    }
    x
}

/// Scales the gradients down together, if need be, to a length of 1.
pub(super) fn clip(gradients: &mut [Tensor]) {
    let length = match gradients {
        [only] => only.norm(),
        _ => Tensor::stack(&gradients.iter().map(Tensor::norm).collect::<Vec<_>>(), 0).norm(),
    };
    let divisor = length.clamp_min(1.0);
    gradients.iter_mut().for_each(|gradient| *gradient /= &divisor);
}
