//! The gradient of the looped network, written out for the CPU's vector units.

use super::{Fused, Layers, Line, Lines, State, Trace, product, zeroed};
use crate::looped::backend::{GRADED_LOOPS, Target};
use crate::looped::matrix::add_transposed_product;
use crate::looped::state::sigmoid;
use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use fearless_simd::{dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;
use std::cell::RefCell;
use tch::Tensor;

/// The gradient of the loss at each stage of the loop that is being undone.
#[derive(Default)]
struct Gradients {
    state: Lines,
    mixed: Lines,
    hidden: Lines,
    heard: Lines,
    sent: Lines,
}

thread_local! {
    /// Kept between boards, as the traces are.
    static UPSTREAM: RefCell<Gradients> = RefCell::default();
}

impl Fused {
    /// The gradient of `weight` times the summed loss. The boards' shares are added in order, whatever the threads.
    pub(crate) fn learn(&self, batch: &mut [Target], loops: usize, weight: f32) -> Vec<Tensor> {
        let of_board = |(state, truth): &mut Target| {
            let mut gradient = Layers::named(|name| vec![Line::zeroed(); self.weights.get(name).len()]);
            Fused::with_scratch(loops + 1, |traces| {
                self.run(state, loops, traces);
                if let Some(truth) = truth {
                    UPSTREAM
                        .with_borrow_mut(|upstream| self.undo(state, truth, traces, weight, upstream, &mut gradient));
                }
            });
            gradient
        };
        let shares: Vec<Layers<Lines>> = batch.par_iter_mut().with_max_len(1).map(of_board).collect();
        let total = |(name, shape): &(String, Vec<usize>)| {
            let mut total = vec![0.0f32; shape.iter().product()];
            for share in &shares {
                total.iter_mut().zip(cast_slice::<_, f32>(share.get(name))).for_each(|(total, part)| *total += part);
            }
            Tensor::from_slice(&total).view(&shape.iter().map(|&length| length as i64).collect::<Vec<_>>()[..])
        };
        self.parameters.iter().map(total).collect()
    }

    /// Goes back through all the loops of one board, and adds to `gradient`.
    fn undo(
        &self,
        state: &State,
        truth: &[bool],
        traces: &[Trace],
        weight: f32,
        upstream: &mut Gradients,
        gradient: &mut Layers<Lines>,
    ) {
        zeroed(&mut upstream.state, traces[0].state.len());
        for (later_loops, pair) in traces.windows(2).rev().enumerate() {
            let mut errors = vec![0.0; pair[1].beliefs.len()];
            for at in state.open().filter(|_| later_loops < GRADED_LOOPS) {
                errors[at] = weight * error(pair[1].beliefs[at], truth[state.origins[at]]);
            }
            dispatch!(self.level, simd => backward(simd, self, state, pair, &errors, upstream, gradient));
        }
    }
}

/// The derivative of the cross-entropy. Far on the right side it is too small to matter, and would slow the sums down.
fn error(belief: f32, truth: bool) -> f32 {
    let sign = if truth { -1.0 } else { 1.0 };
    if sign * belief < -16.0 { 0.0 } else { sign * sigmoid(sign * belief) }
}

#[inline(always)]
fn transposed_product<S: Simd>(simd: S, out: &mut [Line], a: &[Line], b: &[Line], columns: usize) {
    add_transposed_product(simd, cast_slice_mut(out), cast_slice(a), cast_slice(b), columns);
}

/// Undoes the loop from `pair[0]` to `pair[1]`. `upstream.state` comes in for the later state, and leaves for the earlier.
#[simd]
fn backward<S: Simd>(
    simd: S,
    network: &Fused,
    board_state: &State,
    pair: &[Trace],
    errors: &[f32],
    upstream: &mut Gradients,
    gradient: &mut Layers<Lines>,
) {
    let Layers { send, from_state, from_groups, update, read, group_scale, group_shift, keep, .. } = &network.weights;
    let Layers {
        send: d_send,
        send_bias: d_send_bias,
        from_state: d_from_state,
        from_groups: d_from_groups,
        update: d_update,
        update_bias: d_update_bias,
        read: d_read,
        read_bias: d_read_bias,
        variable_kind: d_kind,
        group_scale: d_scale,
        group_shift: d_shift,
        keep: d_keep,
    } = gradient;
    let (before, trace) = (&pair[0].state, &pair[1]);
    let (width, lines) = (network.width, network.width / 16);
    let zero = f32x16::splat(simd, 0.0);

    upstream.mixed.resize(before.len(), Line::zeroed());
    for (variable, (&error, &factor)) in errors.iter().zip(&trace.factors).enumerate() {
        let row = variable * lines..(variable + 1) * lines;
        let (state, before) = (&trace.state[row.clone()], &before[row.clone()]);
        let (d_out, mixed) = (&mut upstream.state[row.clone()], &mut upstream.mixed[row]);
        let mut along = zero;
        for line in 0..lines {
            d_out[line].add(simd, read[line].get(simd) * error);
            d_read[line].add(simd, state[line].get(simd) * error);
            along = d_out[line].get(simd).mul_add(state[line].get(simd), along);
        }
        // The norm cancels whatever points along the state itself.
        let along = along.reduce_sum() / width as f32;
        for line in 0..lines {
            let d_mixed = (d_out[line].get(simd) - state[line].get(simd) * along) * factor;
            mixed[line].set(d_mixed);
            d_update_bias[line].add(simd, d_mixed);
            d_keep[line].add(simd, d_mixed * before[line].get(simd));
            d_out[line].set(d_mixed * keep[line].get(simd));
        }
    }
    d_read_bias[0].0[0] += errors.iter().sum::<f32>();

    transposed_product(simd, d_update, &upstream.mixed, &trace.hidden, 2 * width);
    zeroed(&mut upstream.hidden, trace.hidden.len());
    product(simd, &mut upstream.hidden, &upstream.mixed, update, 2 * width, false);
    let rows = upstream.hidden.chunks_exact_mut(2 * lines).zip(trace.hidden.chunks_exact(2 * lines));
    for ((d_out, hidden), &kind) in rows.zip(&board_state.kinds) {
        through_relu(simd, d_out, hidden, &mut d_kind[usize::from(kind) * 2 * lines..]);
    }
    transposed_product(simd, d_from_state, &upstream.hidden, before, width);
    transposed_product(simd, d_from_groups, &upstream.hidden, &trace.heard, width);
    product(simd, &mut upstream.state, &upstream.hidden, from_state, width, false);
    zeroed(&mut upstream.heard, before.len());
    product(simd, &mut upstream.heard, &upstream.hidden, from_groups, width, false);

    zeroed(&mut upstream.sent, before.len());
    for ((kind, members), totals) in board_state.graph.iter_groups().zip(trace.totals.chunks_exact(lines)) {
        for (line, total) in totals.iter().enumerate() {
            let of_kind = kind * lines + line;
            let (scale, shift) = (group_scale[of_kind].get(simd), group_shift[of_kind].get(simd));
            let (mut sum, mut scaled_sum) = (zero, zero);
            for &member in members {
                let at = member as usize * lines + line;
                let others = total.get(simd) - trace.sent[at].get(simd);
                let d_out = scale.mul_add(others, shift).simd_gt(zero).select(upstream.heard[at].get(simd), zero);
                sum += d_out;
                scaled_sum = d_out.mul_add(others, scaled_sum);
                // A member's message is in the total, which everyone hears but itself.
                upstream.sent[at].add(simd, -scale * d_out);
            }
            d_shift[of_kind].add(simd, sum);
            d_scale[of_kind].add(simd, scaled_sum);
            for &member in members {
                upstream.sent[member as usize * lines + line].add(simd, scale * sum);
            }
        }
    }
    for (d_out, sent) in upstream.sent.chunks_exact_mut(lines).zip(trace.sent.chunks_exact(lines)) {
        through_relu(simd, d_out, sent, d_send_bias);
    }
    transposed_product(simd, d_send, &upstream.sent, before, width);
    product(simd, &mut upstream.state, &upstream.sent, send, width, false);
}

/// Takes a row's gradients back through the ReLU that gave `outputs`, and adds them to the gradient of its bias.
#[inline(always)]
fn through_relu<S: Simd>(simd: S, upstream: &mut [Line], outputs: &[Line], d_bias: &mut [Line]) {
    let zero = f32x16::splat(simd, 0.0);
    for ((d_out, output), d_bias) in upstream.iter_mut().zip(outputs).zip(d_bias) {
        d_out.set(output.get(simd).simd_gt(zero).select(d_out.get(simd), zero));
        d_bias.add(simd, d_out.get(simd));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learner::DeviceNet;
    use crate::looped::{Looped, backend::Backend, resident::Resident};
    use crate::{Net, Network, NetworkFlags, Placement};
    use fearless_simd::Level;
    use gridsmith_puzzles::{PUZZLES, Size, Stream, Style, seeded};

    fn levels() -> Vec<Level> {
        let mut levels = vec![Level::new(), Level::baseline()];
        #[cfg(target_arch = "x86_64")]
        levels.extend(Level::new().as_avx2().map(Level::Avx2));
        levels
    }

    #[test]
    fn every_vector_path_matches_autograd() {
        for (&puzzle, width) in PUZZLES.iter().zip([48, 16, 32].into_iter().cycle()) {
            let (blueprint, _) =
                Looped.design(puzzle, &[], &NetworkFlags { width: Some(width), ..Default::default() }).unwrap();
            let net = Net::untrained(puzzle, blueprint, 1).unwrap();
            let on_device = DeviceNet::new(&net, Placement::choose("cpu-tensors").unwrap());
            on_device.weights.tensors.iter().for_each(|tensor| drop(tensor.set_requires_grad(true)));
            let boards = [4, 9, 6].map(|side| {
                let made =
                    puzzle.generator(&Style::default(), Size::square(side))(None, &mut seeded(0, Stream::Sample, 1));
                let made = made.unwrap();
                (State::new(puzzle.graph(&made.board), width), puzzle.encode(&made.board, &made.unique.unwrap().0))
            });
            let run = |engine: Backend| {
                let (mut boards, mut resident) = (boards.clone(), Resident::default());
                // One board leaves the device, one stays and is pruned there, and one is new.
                let [first, _, last] = &mut boards;
                engine.advance(&mut resident, &mut [&mut last.0, &mut first.0], 3);
                resident.bring_back([&mut last.0].into_iter());
                first.0.keep(&(1..first.0.kinds.len()).collect::<Vec<_>>());
                let graded = boards.iter_mut().zip([true, true, false]);
                let mut batch: Vec<Target> =
                    graded.map(|((board_state, truth), graded)| (board_state, graded.then_some(&truth[..]))).collect();
                let (loss, mut results) = engine.learn(&mut resident, &mut batch, 4);
                resident.bring_back(boards.iter_mut().map(|(board_state, _)| board_state));
                results.extend(
                    boards
                        .iter()
                        .flat_map(|(board_state, _)| [&board_state.state, &board_state.beliefs])
                        .map(|values| Tensor::from_slice(values)),
                );
                results.push(Tensor::from(loss as f32));
                results
            };
            let expected = run(Backend::in_training(&on_device));
            for level in levels() {
                let found = run(Backend::Fused(Box::new(Fused { level, ..Fused::new(&net) })));
                for (at, (found, expected)) in found.iter().zip(&expected).enumerate() {
                    let error = crate::Weights::values(&((found - expected).norm() / expected.norm()))[0];
                    assert!(error < 1e-3, "result {at} of {} is off by {error} on {level:?}", puzzle.facts().name);
                }
            }
        }
    }
}
