//! The gradient of the looped network, written out for the CPU's vector units.

use super::spread::{self, Spread};
use super::{Block, Fused, Layer, Line, Lines, ReadOut, Spreading, State, Trace, add_row, product, read_out, zeroed};
use crate::looped::connections::CHANNELS;
use crate::looped::loss::{CLOSED, CUT_OFF_WEIGHT, LEAST_RISK, RISK_WEIGHT, Target};
use crate::looped::matrix::add_transposed_product;
use crate::looped::state::sigmoid;
use crate::looped::{GRADED_LAYERS, MOST_HEARD};
use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};
use fearless_simd_macros::simd;
use rayon::prelude::*;
use std::cell::RefCell;
use std::cmp::Reverse;
use tch::Tensor;

/// A branch that is rightly given less than this chance teaches nothing, and would slow the sums down.
const NEGLIGIBLE_SLOPE: f32 = 1e-6;

/// Fewer sums of gradients are not worth waking another thread for.
const PARAMETERS_A_TASK: usize = 16;

/// The gradient of the loss at each stage of the layer that is being undone.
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
    /// The gradient of the mean loss of a step. The boards' shares are added in order, whatever the threads.
    pub(crate) fn learn(&self, batch: &mut [Target]) -> Vec<Tensor> {
        let (loops, graded) = (self.shape.depth, batch.iter().filter(|target| target.truth.is_some()));
        let variables = graded.map(|target| target.state.open().count()).sum::<usize>().max(1);
        let weight = 1.0 / (variables * loops.min(self.shape.loops_for(GRADED_LAYERS))) as f32;
        let risk_weight = RISK_WEIGHT / batch.len() as f32;
        let of_board = |target: &mut Target| {
            let mut gradient = self.weights.map(|lines| vec![Line::zeroed(); lines.len()]);
            let layers = self.layers_in(target.state, loops);
            Fused::with_scratch(layers + 1, |traces| {
                self.run(target.state, layers, traces);
                if target.truth.is_some() || target.judges {
                    UPSTREAM.with_borrow_mut(|upstream| {
                        zeroed(&mut upstream.state, traces[0].state.len());
                        self.undo_risk(target, &traces[layers], risk_weight, upstream, &mut gradient);
                        self.undo_cut_off(target.state, &traces[layers], weight, upstream, &mut gradient);
                        self.undo_loops(target, traces, weight, upstream, &mut gradient);
                    });
                }
            });
            gradient
        };
        // The threads take the largest boards first, so that neither is left alone with one at the end.
        let mut largest_first: Vec<(usize, &mut Target)> = batch.iter_mut().enumerate().collect();
        largest_first.sort_by_key(|(_, target)| Reverse(target.state.kinds.len()));
        let queue = largest_first.into_iter().par_bridge();
        let mut shares: Vec<(usize, Block<Lines>)> = queue.map(|(place, target)| (place, of_board(target))).collect();
        shares.sort_by_key(|&(place, _)| place);
        let names = Block::named(&self.shape, str::to_string);
        let (names, shares) = (names.all(), shares.iter().map(|(_, share)| share.all()).collect::<Vec<_>>());
        let total = |(name, shape): &(String, Vec<usize>)| {
            let place = names.iter().position(|&other| other == name).expect("it is a parameter of looped");
            let mut total = vec![0.0f32; shape.iter().product()];
            for share in &shares {
                let parts: &[f32] = cast_slice(share[place]);
                total.iter_mut().zip(parts).for_each(|(total, part)| *total += part);
            }
            Tensor::from_slice(&total).view(&shape.iter().map(|&length| length as i64).collect::<Vec<_>>()[..])
        };
        self.parameters.par_iter().with_min_len(PARAMETERS_A_TASK).map(total).collect()
    }

    /// The loss on the risk is the cross-entropy of "all decisions are right", whose chance is `exp(-risk)`.
    fn undo_risk(
        &self,
        Target { state, truth, judges }: &Target,
        last: &Trace,
        weight: f32,
        upstream: &mut Gradients,
        gradient: &mut Block<Lines>,
    ) {
        let (Some(risk), Some(d_risk)) = (&self.weights.risk, &mut gradient.risk) else { return };
        if !judges {
            return;
        }
        let slope = if truth.is_some() { 1.0 } else { -1.0 / (state.risk() + LEAST_RISK).exp_m1() };
        let slope = if slope.abs() < NEGLIGIBLE_SLOPE { 0.0 } else { weight * slope };
        let logits = self.risks(&last.state).into_iter().take(state.kinds.len());
        let errors: Vec<f32> = logits.map(|logit| slope * error(logit, false)).collect();
        dispatch!(self.level, simd => undo_read_out(simd, risk, &last.state, &errors, upstream, d_risk));
    }

    /// Each cell that holds in the network's own answer is to tell the share of channels in which it is cut off there.
    fn undo_cut_off(
        &self,
        state: &State,
        last: &Trace,
        weight: f32,
        upstream: &mut Gradients,
        gradient: &mut Block<Lines>,
    ) {
        let (Some(weights), Some(gradient)) = (self.spreading(0, state), &mut gradient.spreading) else { return };
        let holds: Vec<bool> = state.beliefs.iter().flat_map(|&belief| [belief > 0.0, belief <= 0.0]).collect();
        let tolls: Lines = holds.iter().map(|&holds| Line([if holds { 0.0 } else { CLOSED }; CHANNELS])).collect();
        let mut spread = Spread::default();
        dispatch!(self.level, simd => spread::forward(simd, &state.connections, &tolls, &mut spread));

        let logits = dispatch!(self.level, simd => read_out(simd, &weights.cut_off, &last.state));
        let mut errors = vec![0.0; state.kinds.len()];
        let cells = state.connections.cells.iter().zip(&spread.shortfalls);
        for (cell, Line(shortfalls)) in cells.filter(|(cell, _)| holds[cell.member as usize]) {
            let share = shortfalls.iter().filter(|&&shortfall| shortfall > 0.0).count() as f32 / CHANNELS as f32;
            let variable = cell.member as usize / 2;
            errors[variable] += CUT_OFF_WEIGHT * weight * (error(logits[variable], false) - share);
        }
        let (cut_off, d_cut_off) = (&weights.cut_off, &mut gradient.cut_off);
        dispatch!(self.level, simd => undo_read_out(simd, cut_off, &last.state, &errors, upstream, d_cut_off));
    }

    /// Goes back through all the loops of one board, and adds to `gradient`.
    fn undo_loops(
        &self,
        Target { state, truth, .. }: &Target,
        traces: &[Trace],
        weight: f32,
        upstream: &mut Gradients,
        gradient: &mut Block<Lines>,
    ) {
        let layers = self.shape.layers;
        let graded_layers = layers * self.shape.loops_for(GRADED_LAYERS);
        for (later_layers, pair) in traces.windows(2).rev().enumerate() {
            let is_graded = later_layers.is_multiple_of(layers) && later_layers < graded_layers;
            if let Some(truth) = truth.filter(|_| is_graded) {
                let mut errors = vec![0.0; state.kinds.len()];
                for at in state.open() {
                    errors[at] = weight * error(pair[1].beliefs[at], truth[state.origins[at]]);
                }
                let (read, d_read) = (&self.weights.read, &mut gradient.read);
                dispatch!(self.level, simd => undo_read_out(simd, read, &pair[1].state, &errors, upstream, d_read));
            }
            let layer = layers - 1 - later_layers % layers;
            let (weights, d_layer) = (&self.weights.layers[layer], &mut gradient.layers[layer]);
            dispatch!(self.level, simd => backward(simd, weights, self.shape.saturates, state, pair, upstream, d_layer));
            if let (Some(weights), Some(gradient)) = (self.spreading(layer, state), &mut gradient.spreading) {
                dispatch!(self.level, simd => undo_spreading(simd, weights, state, pair, upstream, gradient));
            }
        }
    }
}

/// The derivative of the cross-entropy. Far on the right side it is too small to matter, and would slow the sums down.
fn error(belief: f32, truth: bool) -> f32 {
    let sign = if truth { -1.0 } else { 1.0 };
    if sign * belief < -16.0 { 0.0 } else { sign * sigmoid(sign * belief) }
}

#[inline(always)]
pub(super) fn transposed_product<S: Simd>(simd: S, out: &mut [Line], a: &[Line], b: &[Line], columns: usize) {
    #[cfg(target_arch = "x86_64")]
    if let Some(skylake) = super::skylake::Skylake::instead_of(simd) {
        return skylake.add_transposed_product(out, a, b, columns);
    }
    add_transposed_product(simd, cast_slice_mut(out), cast_slice(a), cast_slice(b), columns);
}

/// `errors` are the gradients of the readings of the first of `states`.
#[simd]
fn undo_read_out<S: Simd>(
    simd: S,
    read_out: &ReadOut<Lines>,
    states: &[Line],
    errors: &[f32],
    upstream: &mut Gradients,
    gradient: &mut ReadOut<Lines>,
) {
    let lines = read_out.weight.len();
    for ((state, d_out), &error) in states.chunks_exact(lines).zip(upstream.state.chunks_exact_mut(lines)).zip(errors) {
        for line in 0..lines {
            d_out[line].add(simd, read_out.weight[line].get(simd) * error);
            gradient.weight[line].add(simd, state[line].get(simd) * error);
        }
    }
    gradient.bias[0].0[0] += errors.iter().sum::<f32>();
}

/// Undoes the layer from `pair[0]` to `pair[1]`. `upstream.state` comes in for the later
/// state, and leaves for the earlier.
#[simd]
fn backward<S: Simd>(
    simd: S,
    weights: &Layer<Lines>,
    saturates: bool,
    board_state: &State,
    pair: &[Trace],
    upstream: &mut Gradients,
    gradient: &mut Layer<Lines>,
) {
    let Layer { send, send_bias, from_state, from_groups, update, group_scale, group_shift, keep, .. } = weights;
    let Layer {
        send: d_send,
        send_bias: d_send_bias,
        from_state: d_from_state,
        from_groups: d_from_groups,
        update: d_update,
        update_bias: d_update_bias,
        variable_kind: d_kind,
        group_scale: d_scale,
        group_shift: d_shift,
        keep: d_keep,
        decision: d_decision,
        unit: d_unit,
    } = gradient;
    let (before, trace) = (&pair[0].state, &pair[1]);
    let (lines, sent_lines) = (keep.len(), send_bias.len());
    let (width, messages, message_lines) = (16 * lines, 16 * sent_lines, sent_lines / board_state.graph.signs());
    let zero = f32x16::splat(simd, 0.0);

    upstream.mixed.resize(before.len(), Line::zeroed());
    for (variable, &factor) in trace.factors.iter().enumerate() {
        let row = variable * lines..(variable + 1) * lines;
        let (state, before) = (&trace.state[row.clone()], &before[row.clone()]);
        let (d_out, mixed) = (&mut upstream.state[row.clone()], &mut upstream.mixed[row]);
        let mut along = zero;
        for line in 0..lines {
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

    transposed_product(simd, d_update, &upstream.mixed, &trace.hidden, 2 * width);
    zeroed(&mut upstream.hidden, trace.hidden.len());
    product(simd, &mut upstream.hidden, &upstream.mixed, update, 2 * width, false);
    let rows = upstream.hidden.chunks_exact_mut(2 * lines).zip(trace.hidden.chunks_exact(2 * lines));
    for ((d_out, hidden), &kind) in rows.zip(&board_state.kinds) {
        through_relu(simd, d_out, hidden, &mut d_kind[usize::from(kind) * 2 * lines..]);
    }
    if let Some(d_table) = d_decision {
        for decision in &board_state.decisions {
            let d_out = &upstream.hidden[decision.variable * 2 * lines..][..2 * lines];
            add_row(simd, &mut d_table[usize::from(decision.yes) * 2 * lines..], d_out);
        }
    }
    transposed_product(simd, d_from_state, &upstream.hidden, before, width);
    transposed_product(simd, d_from_groups, &upstream.hidden, &trace.heard, messages);
    product(simd, &mut upstream.state, &upstream.hidden, from_state, width, false);
    zeroed(&mut upstream.heard, trace.heard.len());
    product(simd, &mut upstream.heard, &upstream.hidden, from_groups, messages, false);
    if saturates {
        through_saturation(simd, &mut upstream.heard, &trace.heard);
    }

    zeroed(&mut upstream.sent, trace.sent.len());
    for line in 0..message_lines.min(trace.sent.len()) {
        let (sent, d_heard, d_sent) = (&trace.sent[line..], &upstream.heard[line..], &mut upstream.sent[line..]);
        let mut d_bounds = zero;
        for (group, (kind, members)) in board_state.graph.iter_groups().enumerate() {
            let of_kind = kind * message_lines + line;
            let (scale, shift) = (group_scale[of_kind].get(simd), group_shift[of_kind].get(simd));
            let total = trace.totals[group * message_lines + line].get(simd);
            let (mut sum, mut scaled_sum) = (zero, zero);
            for &member in members {
                let at = member as usize * message_lines;
                let others = total - sent[at].get(simd);
                let d_out = scale.mul_add(others, shift).simd_gt(zero).select(d_heard[at].get(simd), zero);
                sum += d_out;
                scaled_sum = d_out.mul_add(others, scaled_sum);
                // A member's message is in the total, which everyone hears but itself.
                d_sent[at].add(simd, -scale * d_out);
            }
            d_shift[of_kind].add(simd, sum);
            d_scale[of_kind].add(simd, scaled_sum);
            for &member in members {
                d_sent[member as usize * message_lines].add(simd, scale * sum);
            }
            if let Some(&bound) = board_state.bounds.get(group) {
                d_bounds += scale * sum * -bound;
            }
        }
        if let Some(d_unit) = d_unit {
            d_unit[line].add(simd, d_bounds);
        }
    }
    for (d_out, sent) in upstream.sent.chunks_exact_mut(sent_lines).zip(trace.sent.chunks_exact(sent_lines)) {
        through_relu(simd, d_out, sent, d_send_bias);
    }
    transposed_product(simd, d_send, &upstream.sent, before, width);
    product(simd, &mut upstream.state, &upstream.sent, send, width, false);
}

/// Goes on from where [`backward`] has left the gradient of `hidden`.
#[simd]
fn undo_spreading<S: Simd>(
    simd: S,
    Spreading { toll, toll_bias, from_cells, .. }: &Spreading<Lines>,
    board_state: &State,
    pair: &[Trace],
    upstream: &mut Gradients,
    gradient: &mut Spreading<Lines>,
) {
    let (before, Trace { tolls, spread, heard_from_cells, .. }) = (&pair[0].state, &pair[1]);
    let (width, channels) = (toll.len() / toll_bias.len(), 16 * toll_bias.len());
    transposed_product(simd, &mut gradient.from_cells, &upstream.hidden, heard_from_cells, channels);
    zeroed(&mut upstream.heard, heard_from_cells.len());
    product(simd, &mut upstream.heard, &upstream.hidden, from_cells, channels, false);
    through_saturation(simd, &mut upstream.heard, heard_from_cells);

    zeroed(&mut upstream.sent, tolls.len());
    spread::backward(simd, &board_state.connections.cells, spread, &upstream.heard, &mut upstream.sent);
    for (d_out, tolls) in upstream.sent.chunks_exact_mut(toll_bias.len()).zip(tolls.chunks_exact(toll_bias.len())) {
        through_relu(simd, d_out, tolls, &mut gradient.toll_bias);
    }
    transposed_product(simd, &mut gradient.toll, &upstream.sent, before, width);
    product(simd, &mut upstream.state, &upstream.sent, toll, width, false);
}

#[inline(always)]
fn through_saturation<S: Simd>(simd: S, upstream: &mut [Line], heard: &[Line]) {
    for (d_heard, heard) in upstream.iter_mut().zip(heard) {
        let room = heard.get(simd) * -MOST_HEARD.recip() + 1.0;
        d_heard.set(d_heard.get(simd) * room * room);
    }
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
