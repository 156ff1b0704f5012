//! Optimisers on plain tensors, since tch does not expose the state of its own. Each follows PyTorch's defaults,
//! but Muon takes AdamW's weight decay and scale of step.

mod arithmetic;
mod flat;
mod portable;

use arithmetic::Factors;
use flat::Flat;
use gridsmith_models::design::UpdateRule;
use gridsmith_models::spread;
use tch::{Device, Tensor};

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

/// How the work of a step is laid out. All give the same steps, but for rounding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// On a CPU's threads, a piece of a parameter at a time.
    Pieces,
    /// The same in plain arithmetic, which gives the same bits on every processor.
    Portable,
    /// On a device, all parameters at once.
    Flat,
}

pub struct Optimiser {
    /// For each parameter.
    rules: Vec<UpdateRule>,
    layout: Layout,
    flat: Option<Flat>,
    /// Whether the gradients are first scaled down together, if need be, to a length of 1.
    pub(crate) clips: bool,
    /// For each parameter, the running means of its gradient and of that squared. SGD has none.
    pub moments: Vec<[Tensor; 2]>,
}

impl Optimiser {
    /// It may move the parameters, which must not yet require gradients.
    pub fn new(rule: UpdateRule, parameters: &mut [Tensor], suit_muon: &[bool], layout: Layout) -> Optimiser {
        let own_rule = |&suits: &bool| if rule == UpdateRule::Muon && !suits { UpdateRule::Adamw } else { rule };
        let rules: Vec<UpdateRule> = suit_muon.iter().map(own_rule).collect();
        let with_moments = parameters.iter().filter(|_| rule != UpdateRule::Sgd);
        let mut moments: Vec<_> = with_moments.map(|tensor| [tensor.zeros_like(), tensor.zeros_like()]).collect();
        let flat = (layout == Layout::Flat).then(|| Flat::new(parameters, &mut moments, &rules));
        Optimiser { rules, layout, flat, clips: false, moments }
    }

    /// Takes step number `step`, counted from 1. The gradients serve as scratch space, which spares allocations.
    pub fn step(&mut self, parameters: &mut [Tensor], mut gradients: Vec<Tensor>, rate: f64, step: u64) {
        if let Some(flat) = &mut self.flat {
            return flat.step(&gradients, self.clips, rate, step);
        }
        let is_portable = self.layout == Layout::Portable;
        match (self.clips, is_portable) {
            (true, true) => portable::clip(&mut gradients),
            (true, false) => arithmetic::clip(&mut gradients),
            (false, _) => {}
        }
        let factors = Factors::viewing(&Tensor::from_slice(&Factors::numbers(rate, step)));
        let mut updates = Vec::new();
        for (at, (parameter, gradient)) in parameters.iter().zip(&gradients).enumerate() {
            let (rule, moments) = (self.rules[at], self.moments.get(at).into_iter().flatten());
            let whole: Vec<&Tensor> = [parameter].into_iter().chain(moments).chain([gradient]).collect();
            let pieces = match rule {
                UpdateRule::Muon => vec![whole.into_iter().map(Tensor::detach).collect()],
                _ => spread::pieces(&whole),
            };
            updates.extend(pieces.into_iter().map(|tensors| (rule, tensors, factors.shared())));
        }
        spread::each(Device::Cpu, updates, |(rule, mut tensors, factors)| {
            match tensors.first_chunk_mut().filter(|_| is_portable) {
                Some(with_moments) => portable::update(rule, with_moments, rate, step),
                None => update_piece(rule, &mut tensors, &factors, rate, step),
            }
        });
    }
}

/// `tensors` are a parameter or a piece of one, its moments if it has any, and last its gradient.
fn update_piece(rule: UpdateRule, tensors: &mut [Tensor], factors: &Factors, rate: f64, step: u64) {
    if let [_, mean, _, _] = tensors
        && step.is_multiple_of(FLUSH_EVERY)
    {
        _ = mean.masked_fill_(&mean.abs().lt(NEGLIGIBLE), 0.0);
    }
    arithmetic::update(rule, tensors, factors);
    if let ([parameter, .., gradient], UpdateRule::Muon) = (tensors, rule) {
        let sides @ [rows, columns] = as_matrix(parameter);
        let turned_if_tall = |matrix: Tensor| if rows > columns { matrix.tr() } else { matrix };
        let direction = turned_if_tall(arithmetic::orthogonalised(turned_if_tall(gradient.reshape(sides))));
        *parameter -= direction.reshape_as(parameter) * (rate * muon_scale(sides));
    }
}

/// The rows and the columns. A convolution counts as a matrix with a row for each channel that it makes.
fn as_matrix(parameter: &Tensor) -> [i64; 2] {
    let rows = parameter.size()[0];
    [rows, parameter.numel() as i64 / rows]
}

fn muon_scale([rows, columns]: [i64; 2]) -> f64 {
    MUON_SCALE * (rows.max(columns) as f64).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;
    use gridsmith_models::Weights;

    const SHAPES: [&[i64]; 5] = [&[7], &[16, 48], &[3, 5], &[64, 32], &[32, 16]];

    fn numbers(seed: i64) -> Vec<Tensor> {
        let of_shape = |shape: &[i64]| {
            let number = |at: i64| ((at * at + seed) % 997) as f32 / 997.0 - 0.5;
            Tensor::from_slice(&(0..shape.iter().product()).map(number).collect::<Vec<_>>()).view(shape)
        };
        SHAPES.map(of_shape).into()
    }

    #[test]
    fn every_layout_moves_the_weights_alike() {
        for rule in [UpdateRule::Sgd, UpdateRule::Adam, UpdateRule::Adamw, UpdateRule::Muon] {
            let moved = |layout: Layout| {
                let mut parameters = numbers(0);
                let mut optimiser = Optimiser::new(rule, &mut parameters, &[false, true, false, true, true], layout);
                optimiser.clips = true;
                for step in 1..=5 {
                    optimiser.step(&mut parameters, numbers(101 * step), 0.1, step as u64);
                }
                parameters.into_iter().zip(numbers(0)).map(|(now, at_first)| now - at_first).collect::<Vec<_>>()
            };
            for layout in [Layout::Portable, Layout::Flat] {
                for (found, expected) in moved(layout).iter().zip(moved(Layout::Pieces)) {
                    let error = (found - &expected).norm() / expected.norm();
                    assert!(Weights::values(&error)[0] < 1e-3, "{rule:?} {layout:?} {error}");
                }
            }
        }
    }
}
