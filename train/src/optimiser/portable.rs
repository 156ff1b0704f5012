//! The same updates in plain arithmetic. On a small network they take a fraction of the time of libtorch's many short
//! calls, and they give the same bits on every processor.

use super::{
    BETAS, EPSILON, LEAST_NORM, MUON_MOMENTUM, MUON_SCALE, NEGLIGIBLE, NEWTON_SCHULZ, NEWTON_SCHULZ_STEPS, UpdateRule,
    WEIGHT_DECAY,
};
use gridsmith_models::Weights;
use gridsmith_models::looped::products::{gram, multiply, transpose};
use tch::Tensor;

/// `tensors` are a parameter, its moments and its gradient.
pub(super) fn update(rule: UpdateRule, tensors: &mut [Tensor; 4], rate: f64, step: u64) {
    let [mut parameter, mut mean, mut square, gradient] = tensors.each_ref().map(Weights::values);
    let shape = tensors[0].size();
    if rule != UpdateRule::Adam {
        parameter.iter_mut().for_each(|weight| *weight *= (1.0 - rate * WEIGHT_DECAY) as f32);
    }
    let directions = match rule {
        UpdateRule::Muon => muon(&mut mean, &gradient, shape[1] as usize),
        _ => adam(&mut mean, &mut square, &gradient, step),
    };
    parameter.iter_mut().zip(directions).for_each(|(weight, direction)| *weight -= rate as f32 * direction);
    for (tensor, values) in tensors.iter_mut().zip([parameter, mean, square]) {
        tensor.copy_(&Tensor::from_slice(&values).view(&shape[..]));
    }
}

/// Moves each running mean towards its latest value.
fn follow(means: &mut [f32], latest: impl Iterator<Item = f32>, decay: f64) {
    for (mean, latest) in means.iter_mut().zip(latest) {
        let moved = *mean + (1.0 - decay) as f32 * (latest - *mean);
        *mean = if moved.abs() < NEGLIGIBLE as f32 { 0.0 } else { moved };
    }
}

fn adam(mean: &mut [f32], square: &mut [f32], gradient: &[f32], step: u64) -> Vec<f32> {
    follow(mean, gradient.iter().copied(), BETAS.0);
    follow(square, gradient.iter().map(|slope| slope * slope), BETAS.1);
    let [bias_of_mean, bias_of_square] = [BETAS.0, BETAS.1].map(|beta| (1.0 - beta.powf(step as f64)) as f32);
    let direction =
        |(mean, square): (&f32, &f32)| mean / bias_of_mean / ((square / bias_of_square).sqrt() + EPSILON as f32);
    mean.iter().zip(&*square).map(direction).collect()
}

fn muon(mean: &mut [f32], gradient: &[f32], columns: usize) -> Vec<f32> {
    follow(mean, gradient.iter().copied(), MUON_MOMENTUM);
    let mut ahead = mean.to_vec();
    follow(&mut ahead, gradient.iter().copied(), MUON_MOMENTUM);
    let rows = ahead.len() / columns;
    let mut matrix = match rows >= columns {
        true => orthogonalised(ahead, columns),
        false => transpose(&orthogonalised(transpose(&ahead, columns), rows), rows),
    };
    let scale = (MUON_SCALE * (rows.max(columns) as f64).sqrt()) as f32;
    matrix.iter_mut().for_each(|number| *number *= scale);
    matrix
}

/// The matrix has so many columns, and at least as many rows.
fn orthogonalised(mut x: Vec<f32>, columns: usize) -> Vec<f32> {
    let [a, b, c] = NEWTON_SCHULZ.map(|factor| factor as f32);
    let norm = x.iter().map(|&number| f64::from(number).powi(2)).sum::<f64>().sqrt().max(LEAST_NORM);
    x.iter_mut().for_each(|number| *number /= norm as f32);
    for _ in 0..NEWTON_SCHULZ_STEPS {
        let gram = gram(&x, columns);
        let mut polynomial = multiply(&gram, &gram, columns);
        polynomial.iter_mut().zip(gram).for_each(|(square, gram)| *square = c * *square + b * gram);
        let change = multiply(&x, &polynomial, columns);
        x.iter_mut().zip(change).for_each(|(number, change)| *number = a * *number + change);
    }
    x
}

pub(super) fn clip(gradients: &mut [Tensor]) {
    let squares = |gradient: &Tensor| Weights::values(gradient).iter().map(|&x| f64::from(x * x)).sum::<f64>();
    let length = gradients.iter().map(squares).sum::<f64>().sqrt();
    gradients.iter_mut().filter(|_| length > 1.0).for_each(|gradient| *gradient *= length.recip());
}
