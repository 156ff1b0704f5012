//! On a device, where each operation costs a launch: the parameters lie end to end, and so do their moments. A step is then
//! the same few operations, however many tensors a network has.

use super::arithmetic::{Factors, clip, orthogonalised, update};
use super::{UpdateRule, as_matrix, muon_scale};
use gridsmith_models::transfer::upload;
use std::cmp::Reverse;
use tch::{Device, Tensor};

pub(super) struct Flat {
    /// The parameters in the order in which they lie. Muon's come first.
    order: Vec<usize>,
    /// For those and for the rest: the rule, the first number, and the parameters with their moments.
    stretches: Vec<(UpdateRule, i64, Vec<Tensor>)>,
    matrices: Option<Matrices>,
    /// The factors are views of it.
    numbers: Tensor,
    factors: Factors,
}

/// Muon's matrices as one batch. Each is turned to be wide, and padded with zeros.
struct Matrices {
    /// `[matrices, rows, columns]`
    shape: [i64; 3],
    /// For each number of the batch, its place among Muon's, or the one past them. And the other way round.
    sources: Tensor,
    places: Tensor,
    /// `[matrices, 1, 1]`
    scales: Tensor,
}

impl Flat {
    /// Makes the parameters, and their moments if they have any, views of its own buffers.
    pub fn new(parameters: &mut [Tensor], moments: &mut [[Tensor; 2]], rules: &[UpdateRule]) -> Flat {
        let device = parameters[0].device();
        let mut order: Vec<usize> = (0..parameters.len()).collect();
        // Those of the roundest lengths go first, so that they all begin where a GPU's fastest kernels want them.
        order.sort_by_key(|&at| (rules[at] != UpdateRule::Muon, Reverse(parameters[at].numel().trailing_zeros())));
        let mut buffers = vec![end_to_end(parameters.iter_mut().collect(), &order)];
        for moment in 0..moments.first().map_or(0, |both| both.len()) {
            buffers.push(end_to_end(moments.iter_mut().map(|both| &mut both[moment]).collect(), &order));
        }

        let (mut stretches, mut matrices, mut first) = (Vec::new(), None, 0);
        for places in order.chunk_by(|&a, &b| rules[a] == rules[b]) {
            let (rule, own) = (rules[places[0]], places.iter().map(|&at| &parameters[at]));
            let length = own.clone().map(|parameter| parameter.numel() as i64).sum();
            stretches.push((rule, first, buffers.iter().map(|buffer| buffer.narrow(0, first, length)).collect()));
            if rule == UpdateRule::Muon {
                matrices = Some(Matrices::new(&own.map(as_matrix).collect::<Vec<_>>(), device));
            }
            first += length;
        }
        let numbers = upload(&[0f32; Factors::COUNT], device);
        Flat { order, stretches, matrices, factors: Factors::viewing(&numbers), numbers }
    }

    pub fn step(&mut self, gradients: &[Tensor], clips: bool, rate: f64, step: u64) {
        self.numbers.copy_(&upload(&Factors::numbers(rate, step), self.numbers.device()));
        let in_order: Vec<&Tensor> = self.order.iter().map(|&at| &gradients[at]).collect();
        let mut all = [Tensor::flatten_dense_tensors(&in_order)];
        if clips {
            clip(&mut all);
        }
        for (rule, first, buffers) in &self.stretches {
            let gradient = all[0].narrow(0, *first, buffers[0].numel() as i64);
            let mut tensors: Vec<Tensor> = buffers.iter().chain([&gradient]).map(Tensor::shallow_clone).collect();
            update(*rule, &mut tensors, &self.factors);
            if let Some(matrices) = self.matrices.as_ref().filter(|_| *rule == UpdateRule::Muon) {
                _ = tensors[0].addcmul_(&matrices.orthogonalised(&gradient), &self.factors.minus_rate);
            }
        }
    }
}

/// Moves the tensors into one buffer, in this order, and returns it.
fn end_to_end(mut tensors: Vec<&mut Tensor>, order: &[usize]) -> Tensor {
    let buffer = Tensor::cat(&order.iter().map(|&at| tensors[at].flatten(0, -1)).collect::<Vec<_>>(), 0);
    let mut first = 0;
    for &at in order {
        let length = tensors[at].numel() as i64;
        *tensors[at] = buffer.narrow(0, first, length).view_as(tensors[at]).detach();
        first += length;
    }
    buffer
}

impl Matrices {
    fn new(sides: &[[i64; 2]], device: Device) -> Matrices {
        let longest = |side: fn(i64, i64) -> i64| sides.iter().map(|&[a, b]| side(a, b)).max().unwrap_or(0);
        let shape = [sides.len() as i64, longest(i64::min), longest(i64::max)];
        let mut places = Vec::new();
        for (matrix, &[rows, columns]) in (0..).zip(sides) {
            for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
                let (row, column) = if rows > columns { (column, row) } else { (row, column) };
                places.push((matrix * shape[1] + row) * shape[2] + column);
            }
        }
        let mut sources = vec![places.len() as i64; shape.iter().product::<i64>() as usize];
        (0..).zip(&places).for_each(|(source, &place)| sources[place as usize] = source);
        let scales: Vec<f32> = sides.iter().map(|&sides| muon_scale(sides) as f32).collect();
        let scales = upload(&scales, device).view([-1, 1, 1]);
        Matrices { shape, sources: upload(&sources, device), places: upload(&places, device), scales }
    }

    /// From Muon's numbers end to end, to its steps.
    fn orthogonalised(&self, numbers: &Tensor) -> Tensor {
        let batch = numbers.constant_pad_nd([0, 1]).index_select(0, &self.sources).view(self.shape);
        (orthogonalised(batch) * &self.scales).take(&self.places)
    }
}
