//! The looped network, written out for the CPU's vector units. `tensors` is the portable path.

#[cfg(feature = "torch")]
mod backward;
#[cfg(feature = "torch")]
pub mod products;
#[cfg(target_arch = "x86_64")]
mod skylake;
mod spread;

use super::connections::CHANNELS;
use super::layers::{Block, Layer, ReadOut, Spreading};
use super::matrix::{ROWS, add_product};
use super::state::softplus;
use super::{EPSILON, MOST_HEARD, State};
use crate::Arrays;
use crate::looped::Looped;
use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use fearless_simd_macros::simd;
use spread::Spread;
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

/// `matrix` has so many columns.
pub fn transpose(matrix: &[f32], columns: usize) -> Vec<f32> {
    let mut transposed = Vec::with_capacity(matrix.len());
    for column in 0..columns {
        transposed.extend(matrix.chunks_exact(columns).map(|row| row[column]));
    }
    transposed
}

#[derive(Clone)]
pub struct Fused {
    pub(crate) shape: Looped,
    level: Level,
    weights: Block<Lines>,
    /// Each layer's `send`, `from_state`, `from_groups` and `update` as `[inputs, outputs]`, the way that the forward
    /// pass reads them.
    transposed: Vec<[Lines; 4]>,
    /// The same of `toll` and `from_cells`.
    transposed_spreading: Option<[Lines; 2]>,
    /// The names and shapes that a gradient is given back in.
    #[cfg(feature = "torch")]
    parameters: Vec<(String, Vec<usize>)>,
    #[cfg(test)]
    pub(super) layers_run: std::sync::Arc<std::sync::atomic::AtomicUsize>,
}

/// What one layer computes. Each is `[variables, ...]`, padded to whole tiles, but for `totals`.
#[derive(Default)]
struct Trace {
    sent: Lines,
    /// `[groups, messages]`
    totals: Lines,
    heard: Lines,
    /// These three are only for a layer in which news spreads.
    tolls: Lines,
    spread: Spread,
    heard_from_cells: Lines,
    hidden: Lines,
    state: Lines,
    /// The factor by which `rms_norm` scaled each state.
    factors: Vec<f32>,
    /// Only after the last layer of a loop.
    beliefs: Vec<f32>,
}

thread_local! {
    /// Kept between boards, since fresh memory would cost more than the sums do.
    static SCRATCH: RefCell<Vec<Trace>> = RefCell::default();
}

impl Fused {
    pub(crate) fn new(shape: Looped, weights: &Arrays) -> Fused {
        let (width, messages) = (shape.width, shape.message_width());
        let values = Block::named(&shape, |name| weights.get(name).expect("it is a parameter of looped"));
        let transposed = |values: &[f32], inputs: usize| lines_of(&transpose(values, inputs));
        let matrices = |layer: &Layer<&[f32]>| {
            [
                transposed(layer.send, width),
                transposed(layer.from_state, width),
                transposed(layer.from_groups, shape.signs() * messages),
                transposed(layer.update, 2 * width),
            ]
        };
        Fused {
            shape,
            level: Level::new(),
            weights: values.map(|values| lines_of(values)),
            transposed: values.layers.iter().map(matrices).collect(),
            transposed_spreading: values.spreading.as_ref().map(|Spreading { toll, from_cells, .. }| {
                [transposed(toll, width), transposed(from_cells, shape.signs() * CHANNELS)]
            }),
            #[cfg(feature = "torch")]
            parameters: weights.0.iter().map(|array| (array.name.clone(), array.shape.clone())).collect(),
            #[cfg(test)]
            layers_run: Default::default(),
        }
    }

    /// The layers that a board goes through when its batch is run for so many loops.
    fn layers_in(&self, board_state: &State, loops: usize) -> usize {
        loops.min(board_state.turn) * self.shape.layers
    }

    /// The weights for it, if news spreads in this layer of this board.
    fn spreading(&self, layer: usize, board_state: &State) -> Option<&Spreading<Lines>> {
        self.weights.spreading.as_ref().filter(|_| layer == 0 && !board_state.connections.cells.is_empty())
    }

    /// Runs so many layers, from the state in `traces[0]`. With too few traces for them all, it reuses them in turn.
    fn run(&self, board_state: &mut State, layers: usize, traces: &mut [Trace]) {
        let (width, variables) = (self.shape.width, board_state.kinds.len());
        assign(&mut traces[0].state, &board_state.state, variables.next_multiple_of(ROWS) * width / 16);
        let count = traces.len();
        for done in 0..layers {
            let [before, trace] =
                traces.get_disjoint_mut([done % count, (done + 1) % count]).expect("there are two traces");
            let layer = done % self.shape.layers;
            dispatch!(self.level, simd => forward(simd, self, layer, board_state, &before.state, trace));
        }
        let last = &traces[layers % count];
        board_state.state.copy_from_slice(&cast_slice(&last.state)[..variables * width]);
        board_state.beliefs.copy_from_slice(&last.beliefs[..variables]);
        if !board_state.decisions.is_empty() {
            board_state.risks = self.risks(&last.state).into_iter().take(variables).map(softplus).collect();
        }
    }

    /// Each variable's share of the risk, as a logit.
    fn risks(&self, state: &[Line]) -> Vec<f32> {
        let Some(risk) = &self.weights.risk else { return Vec::new() };
        dispatch!(self.level, simd => read_out(simd, risk, state))
    }

    fn with_scratch(traces: usize, work: impl FnOnce(&mut [Trace])) {
        SCRATCH.with_borrow_mut(|all| {
            all.resize_with(traces.max(all.len()), Trace::default);
            work(&mut all[..traces]);
        });
    }

    pub(crate) fn advance(&self, board_state: &mut State, loops: usize) {
        Fused::with_scratch(2, |traces| self.run(board_state, self.layers_in(board_state, loops), traces));
    }
}

#[inline(always)]
fn product<S: Simd>(simd: S, out: &mut [Line], a: &[Line], b: &[Line], columns: usize, relu: bool) {
    #[cfg(target_arch = "x86_64")]
    if let Some(skylake) = skylake::Skylake::instead_of(simd) {
        return skylake.add_product(out, a, b, columns, relu);
    }
    add_product(simd, cast_slice_mut(out), cast_slice(a), cast_slice(b), columns, relu);
}

#[simd]
fn read_out<S: Simd>(simd: S, ReadOut { weight, bias }: &ReadOut<Lines>, states: &[Line]) -> Vec<f32> {
    let mut readings = vec![bias[0].0[0]; states.len() / weight.len()];
    for (state, reading) in states.chunks_exact(weight.len()).zip(&mut readings) {
        let mut sum = f32x16::splat(simd, 0.0);
        for (state, weight) in state.iter().zip(weight) {
            sum = state.get(simd).mul_add(weight.get(simd), sum);
        }
        *reading += sum.reduce_sum();
    }
    readings
}

/// Sets every row of `rows`, which gets `count` of them, to `row`.
#[inline(always)]
fn repeat<S: Simd>(simd: S, rows: &mut Lines, row: &[Line], count: usize) {
    rows.resize(count * row.len(), Line::zeroed());
    for copy in rows.chunks_exact_mut(row.len()) {
        for (copy, line) in copy.iter_mut().zip(row) {
            copy.set(line.get(simd) + 0.0);
        }
    }
}

#[simd]
fn forward<S: Simd>(simd: S, network: &Fused, layer: usize, board_state: &State, before: &[Line], trace: &mut Trace) {
    let Layer { send_bias, update_bias, variable_kind, group_scale, group_shift, keep, decision, unit, .. } =
        &network.weights.layers[layer];
    let [send, from_state, from_groups, update] = &network.transposed[layer];
    #[cfg(test)]
    network.layers_run.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
    let Trace { sent, totals, heard, tolls, spread, heard_from_cells, hidden, state, factors, beliefs } = trace;
    let (width, lines) = (network.shape.width, keep.len());
    let message_lines = send_bias.len() / network.shape.signs();
    let rows = before.len() / lines;
    let zero = f32x16::splat(simd, 0.0);

    repeat(simd, sent, send_bias, rows);
    product(simd, sent, before, send, 16 * send_bias.len(), true);

    zeroed(heard, sent.len());
    totals.resize(board_state.graph.groups.len() * message_lines, Line::zeroed());
    // A board with no variables has no lines to slice.
    for line in 0..message_lines.min(sent.len()) {
        let (sent, heard) = (&sent[line..], &mut heard[line..]);
        let unit = unit.as_ref().map_or(zero, |unit| unit[line].get(simd));
        for (group, (kind, members)) in board_state.graph.iter_groups().enumerate() {
            let scale = group_scale[kind * message_lines + line].get(simd);
            let shift = group_shift[kind * message_lines + line].get(simd);
            let mut total = board_state.bounds.get(group).map_or(zero, |&bound| unit * -bound);
            for &member in members {
                total += sent[member as usize * message_lines].get(simd);
            }
            totals[group * message_lines + line].set(total);
            for &member in members {
                let at = member as usize * message_lines;
                heard[at].add(simd, scale.mul_add(total - sent[at].get(simd), shift).max(zero));
            }
        }
    }

    if network.shape.saturates {
        saturate(simd, heard);
    }
    amplify(simd, heard, &board_state.heat, send_bias.len());

    hidden.resize(2 * before.len(), Line::zeroed());
    for (variable, hidden) in hidden.chunks_exact_mut(2 * lines).enumerate() {
        let kind = usize::from(board_state.kinds.get(variable).copied().unwrap_or_default());
        for (hidden, start) in hidden.iter_mut().zip(&variable_kind[kind * 2 * lines..]) {
            hidden.set(start.get(simd) + zero);
        }
    }
    if let Some(table) = decision {
        for decision in &board_state.decisions {
            let row = &table[usize::from(decision.yes) * 2 * lines..][..2 * lines];
            add_row(simd, &mut hidden[decision.variable * 2 * lines..], row);
        }
    }
    if let (Some(Spreading { toll_bias, .. }), Some([toll, from_cells])) =
        (network.spreading(layer, board_state), &network.transposed_spreading)
    {
        repeat(simd, tolls, toll_bias, rows);
        product(simd, tolls, before, toll, 16 * toll_bias.len(), true);
        spread::forward(simd, &board_state.connections, tolls, spread);
        zeroed(heard_from_cells, tolls.len());
        for (cell, shortfall) in board_state.connections.cells.iter().zip(&spread.shortfalls) {
            heard_from_cells[cell.member as usize].add(simd, shortfall.get(simd));
        }
        saturate(simd, heard_from_cells);
        product(simd, hidden, heard_from_cells, from_cells, 2 * width, false);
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

    let ReadOut { weight: read, bias: read_bias } = &network.weights.read;
    let ends_a_loop = layer + 1 == network.shape.layers;
    factors.resize(rows, 0.0);
    beliefs.resize(rows, 0.0);
    for ((state, factor), belief) in state.chunks_exact_mut(lines).zip(factors).zip(beliefs) {
        let (mut squares, mut reading) = (zero, zero);
        for (state, read) in state.iter().zip(read) {
            squares = state.get(simd).mul_add(state.get(simd), squares);
            reading = state.get(simd).mul_add(read.get(simd), reading);
        }
        *factor = 1.0 / (squares.reduce_sum() / width as f32 + EPSILON).sqrt();
        if ends_a_loop {
            *belief = reading.reduce_sum() * *factor + read_bias[0].0[0];
        }
        for state in state {
            state.set(state.get(simd) * *factor);
        }
    }
}

#[inline(always)]
fn saturate<S: Simd>(simd: S, heard: &mut [Line]) {
    for line in heard {
        line.set(line.get(simd) / (line.get(simd) * MOST_HEARD.recip() + 1.0));
    }
}

/// Multiplies each variable's row by 1 plus its heat.
#[inline(always)]
fn amplify<S: Simd>(simd: S, rows: &mut [Line], heat: &[f32], lines: usize) {
    for (row, heat) in rows.chunks_exact_mut(lines).zip(heat) {
        for line in row {
            line.set(line.get(simd) * (1.0 + heat));
        }
    }
}

/// Adds `row` to the start of `sums`.
#[inline(always)]
fn add_row<S: Simd>(simd: S, sums: &mut [Line], row: &[Line]) {
    for (sum, line) in sums.iter_mut().zip(row) {
        sum.add(simd, line.get(simd));
    }
}

#[cfg(all(test, feature = "torch"))]
mod tests;
