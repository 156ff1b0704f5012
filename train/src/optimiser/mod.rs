//! Optimisers on plain tensors, since tch does not expose the state of its own. Each follows PyTorch's defaults,
//! but Muon takes AdamW's weight decay and scale of step.

mod portable;

use gridsmith_models::design::UpdateRule;
use gridsmith_models::spread;
use tch::{Device, Kind, Tensor};

const BETAS: (f64, f64) = (0.9, 0.999);
const EPSILON: f64 = 1e-8;
const WEIGHT_DECAY: f64 = 0.01;
const MUON_MOMENTUM: f64 = 0.95;
/// Gives a step of Muon about the size of one of AdamW.
const MUON_SCALE: f64 = 0.2;
/// The factors of the odd polynomial that each step applies to the singular values.
const NEWTON_SCHULZ: [f64; 3] = [3.4445, -4.775, 2.0315];
const NEWTON_SCHULZ_STEPS: usize = 5;
const LEAST_NORM: f64 = 1e-7;
/// The mean gradient of a dead unit decays into denormal numbers, which Intel's processors take a hundred times as long
/// over. So one that is far too small to move a weight is set to 0, in time.
const NEGLIGIBLE: f64 = 1e-24;
const FLUSH_EVERY: u64 = 100;
/// libtorch takes fifteen times as long over the root of 0. The root of this vanishes beside [`EPSILON`] just the same.
const LEAST_SQUARE: f64 = 1e-36;

pub struct Optimiser {
    rule: UpdateRule,
    /// For each parameter, whether Muon updates it.
    takes_muon: Vec<bool>,
    pub(crate) is_portable: bool,
    /// For each parameter, the running means of its gradient and of that squared. SGD has none.
    pub moments: Vec<[Tensor; 2]>,
}

impl Optimiser {
    /// Each tensor comes with whether Muon suits it.
    pub fn for_parameters<'a>(rule: UpdateRule, parameters: impl Iterator<Item = (&'a Tensor, bool)>) -> Optimiser {
        let mut optimiser = Optimiser { rule, takes_muon: Vec::new(), is_portable: false, moments: Vec::new() };
        for (tensor, suits_muon) in parameters {
            optimiser.takes_muon.push(rule == UpdateRule::Muon && suits_muon);
            if rule != UpdateRule::Sgd {
                optimiser.moments.push([tensor.zeros_like(), tensor.zeros_like()]);
            }
        }
        optimiser
    }

    /// Takes step number `step`, counted from 1. The gradients serve as scratch space, which spares allocations.
    pub fn step(&mut self, parameters: &mut [Tensor], gradients: Vec<Tensor>, rate: f64, step: u64) {
        let mut updates = Vec::new();
        for (at, (parameter, gradient)) in parameters.iter().zip(&gradients).enumerate() {
            let rule =
                if self.rule == UpdateRule::Muon && !self.takes_muon[at] { UpdateRule::Adamw } else { self.rule };
            let moments = self.moments.get(at).into_iter().flatten();
            let whole: Vec<&Tensor> = [parameter].into_iter().chain(moments).chain([gradient]).collect();
            let pieces = match rule {
                UpdateRule::Muon => vec![whole.into_iter().map(Tensor::detach).collect()],
                _ => spread::pieces(&whole),
            };
            updates.extend(pieces.into_iter().map(|tensors| Update { rule, is_portable: self.is_portable, tensors }));
        }
        let device = parameters.first().map_or(Device::Cpu, Tensor::device);
        spread::each(device, updates, |update| update.apply(rate, step));
    }
}

struct Update {
    rule: UpdateRule,
    is_portable: bool,
    /// A parameter or a piece of one, its moments if it has any, and last its gradient.
    tensors: Vec<Tensor>,
}

impl Update {
    fn apply(mut self, rate: f64, step: u64) {
        match self.tensors.first_chunk_mut().filter(|_| self.is_portable) {
            Some(with_moments) => portable::update(self.rule, with_moments, rate, step),
            None => update(self.rule, &mut self.tensors, rate, step),
        }
    }
}

fn update(rule: UpdateRule, tensors: &mut [Tensor], rate: f64, step: u64) {
    let [parameter, moments @ .., gradient] = tensors else { return };
    let [mean, square] = moments else {
        _ = parameter.addcmul_(gradient, &Tensor::full([1], -rate, (Kind::Float, gradient.device())));
        return;
    };
    if step.is_multiple_of(FLUSH_EVERY) {
        _ = mean.masked_fill_(&mean.abs().lt(NEGLIGIBLE), 0.0);
    }
    if rule != UpdateRule::Adam {
        *parameter *= 1.0 - rate * WEIGHT_DECAY;
    }
    if rule == UpdateRule::Muon {
        let shape = parameter.size();
        _ = mean.lerp_(gradient, 1.0 - MUON_MOMENTUM);
        // A convolution counts as a matrix with a row for each channel that it makes.
        let matrix = gradient.lerp_(mean, MUON_MOMENTUM).flatten(1, -1);
        let longer_side = shape[0].max(matrix.size()[1]) as f64;
        *parameter -= orthogonalised(matrix).reshape(shape) * (rate * MUON_SCALE * longer_side.sqrt());
        return;
    }
    let [bias_of_mean, bias_of_square] = [BETAS.0, BETAS.1].map(|beta| 1.0 - beta.powf(step as f64));
    _ = mean.lerp_(gradient, 1.0 - BETAS.0);
    _ = square.lerp_(&gradient.square_(), 1.0 - BETAS.1);
    let mut divisor = square.clamp_min_out(gradient, LEAST_SQUARE).sqrt_();
    divisor += EPSILON * bias_of_square.sqrt();
    divisor *= -bias_of_mean / (rate * bias_of_square.sqrt());
    _ = parameter.addcdiv_(mean, &divisor);
}

/// Newton-Schulz steps, which bring all the singular values of a matrix near 1.
fn orthogonalised(matrix: Tensor) -> Tensor {
    let tall = matrix.size()[0] > matrix.size()[1];
    let mut x = if tall { matrix.tr() } else { matrix };
    x /= x.norm().clamp_min(LEAST_NORM);
    let [a, b, c] = NEWTON_SCHULZ;
    for _ in 0..NEWTON_SCHULZ_STEPS {
        let gram = x.mm(&x.tr());
        x = x.shallow_clone() * a + (gram.mm(&gram) * c + gram * b).mm(&x);
    }
    if tall { x.tr() } else { x }
}
