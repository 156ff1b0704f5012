//! The looped network, written out for the CPU's vector units. `tensors` is the portable path.

#[cfg(feature = "torch")]
mod backward;

use super::layers::Layers;
use super::matrix::{ROWS, add_product};
use super::{EPSILON, State};
use crate::Net;
use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;
use std::cell::RefCell;

/// Sixteen numbers on one cache line. Every row is a whole number of these.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([f32; 16]);

type Lines = Vec<Line>;

impl Line {
    #[inline(always)]
    fn get<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    fn set<S: Simd>(&mut self, values: f32x16<S>) {
        values.store_array(&mut self.0);
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, values: f32x16<S>) {
        self.set(self.get(simd) + values);
    }
}

fn zeroed(lines: &mut Lines, length: usize) {
    lines.clear();
    lines.resize(length, Line::zeroed());
}

/// Sets `lines` to `values`, padded with zeros to `length`.
fn assign(lines: &mut Lines, values: &[f32], length: usize) {
    zeroed(lines, length);
    cast_slice_mut(lines)[..values.len()].copy_from_slice(values);
}

fn lines_of(values: &[f32]) -> Lines {
    let mut lines = Lines::new();
    assign(&mut lines, values, values.len().div_ceil(16));
    lines
}

pub struct Fused {
    width: usize,
    level: Level,
    weights: Layers<Lines>,
    /// `send`, `from_state`, `from_groups` and `update` as `[inputs, outputs]`, the way that the forward pass reads them.
    transposed: [Lines; 4],
    /// The names and shapes that a gradient is given back in.
    #[cfg(feature = "torch")]
    parameters: Vec<(String, Vec<usize>)>,
}

/// What one loop computes. Each is `[variables, ...]`, padded to whole tiles, but for `totals`.
#[derive(Default)]
struct Trace {
    sent: Lines,
    /// `[groups, width]`
    totals: Lines,
    heard: Lines,
    hidden: Lines,
    state: Lines,
    /// The factor by which `rms_norm` scaled each state.
    factors: Vec<f32>,
    beliefs: Vec<f32>,
}

thread_local! {
    /// Kept between boards, since fresh memory would cost more than the sums do.
    static SCRATCH: RefCell<Vec<Trace>> = RefCell::default();
}

impl Fused {
    pub(crate) fn new(net: &Net) -> Fused {
        let width = net.blueprint.width;
        let values = |name: &str| net.weights.get(name).expect("a network asks only for its own parameters");
        let transposed = |name: &str, inputs: usize| {
            let columns = (0..inputs).flat_map(|input| values(name).iter().skip(input).step_by(inputs));
            lines_of(&columns.copied().collect::<Vec<f32>>())
        };
        Fused {
            width,
            level: Level::new(),
            weights: Layers::named(|name| lines_of(values(name))),
            transposed: [
                transposed("send.weight", width),
                transposed("from_state.weight", width),
                transposed("from_groups.weight", width),
                transposed("update.weight", 2 * width),
            ],
            #[cfg(feature = "torch")]
            parameters: net.weights.0.iter().map(|array| (array.name.clone(), array.shape.clone())).collect(),
        }
    }

    /// Runs `loops` loops, from the state in `traces[0]`. With too few traces for them all, it reuses them in turn.
    fn run(&self, board_state: &mut State, loops: usize, traces: &mut [Trace]) {
        let padded = board_state.kinds.len().next_multiple_of(ROWS);
        assign(&mut traces[0].state, &board_state.state, padded * self.width / 16);
        let count = traces.len();
        for done in 0..loops {
            let [before, trace] =
                traces.get_disjoint_mut([done % count, (done + 1) % count]).expect("there are two traces");
            dispatch!(self.level, simd => forward(simd, self, board_state, &before.state, trace));
        }
        let (last, variables) = (&traces[loops % count], board_state.kinds.len());
        board_state.state.copy_from_slice(&cast_slice(&last.state)[..variables * self.width]);
        board_state.beliefs.copy_from_slice(&last.beliefs[..variables]);
    }

    fn with_scratch(traces: usize, work: impl FnOnce(&mut [Trace])) {
        SCRATCH.with_borrow_mut(|all| {
            all.resize_with(traces.max(all.len()), Trace::default);
            work(&mut all[..traces]);
        });
    }

    pub(crate) fn advance(&self, board_state: &mut State, loops: usize) {
        Fused::with_scratch(2, |traces| self.run(board_state, loops, traces));
    }
}

#[inline(always)]
fn product<S: Simd>(simd: S, out: &mut [Line], a: &[Line], b: &[Line], columns: usize, relu: bool) {
    add_product(simd, cast_slice_mut(out), cast_slice(a), cast_slice(b), columns, relu);
}

#[simd]
fn forward<S: Simd>(simd: S, network: &Fused, board_state: &State, before: &[Line], trace: &mut Trace) {
    let Layers { send_bias, update_bias, read, read_bias, variable_kind, group_scale, group_shift, keep, .. } =
        &network.weights;
    let [send, from_state, from_groups, update] = &network.transposed;
    let Trace { sent, totals, heard, hidden, state, factors, beliefs } = trace;
    let (width, lines) = (network.width, network.width / 16);
    let zero = f32x16::splat(simd, 0.0);

    sent.resize(before.len(), Line::zeroed());
    for (sent, bias) in sent.iter_mut().zip(send_bias.iter().cycle()) {
        *sent = *bias;
    }
    product(simd, sent, before, send, width, true);

    zeroed(heard, before.len());
    totals.resize(board_state.graph.groups.len() * lines, Line::zeroed());
    for ((kind, members), totals) in board_state.graph.iter_groups().zip(totals.chunks_exact_mut(lines)) {
        for (line, kept) in totals.iter_mut().enumerate() {
            let (scale, shift) =
                (group_scale[kind * lines + line].get(simd), group_shift[kind * lines + line].get(simd));
            let mut total = zero;
            for &member in members {
                total += sent[member as usize * lines + line].get(simd);
            }
            kept.set(total);
            for &member in members {
                let at = member as usize * lines + line;
                heard[at].add(simd, scale.mul_add(total - sent[at].get(simd), shift).max(zero));
            }
        }
    }

    hidden.resize(2 * before.len(), Line::zeroed());
    for (variable, hidden) in hidden.chunks_exact_mut(2 * lines).enumerate() {
        let kind = usize::from(board_state.kinds.get(variable).copied().unwrap_or_default());
        for (hidden, start) in hidden.iter_mut().zip(&variable_kind[kind * 2 * lines..]) {
            hidden.set(start.get(simd) + zero);
        }
    }
    product(simd, hidden, before, from_state, 2 * width, false);
    product(simd, hidden, heard, from_groups, 2 * width, true);

    state.resize(before.len(), Line::zeroed());
    for (state, before) in state.chunks_exact_mut(lines).zip(before.chunks_exact(lines)) {
        for line in 0..lines {
            state[line].set(keep[line].get(simd).mul_add(before[line].get(simd), update_bias[line].get(simd)));
        }
    }
    product(simd, state, hidden, update, width, false);

    factors.resize(before.len() / lines, 0.0);
    beliefs.resize(before.len() / lines, 0.0);
    for ((state, factor), belief) in state.chunks_exact_mut(lines).zip(factors).zip(beliefs) {
        let (mut squares, mut reading) = (zero, zero);
        for (state, read) in state.iter().zip(read) {
            squares = state.get(simd).mul_add(state.get(simd), squares);
            reading = state.get(simd).mul_add(read.get(simd), reading);
        }
        *factor = 1.0 / (squares.reduce_sum() / width as f32 + EPSILON).sqrt();
        *belief = reading.reduce_sum() * *factor + read_bias[0].0[0];
        for state in state {
            state.set(state.get(simd) * *factor);
        }
    }
}
