//! The looped network and its gradient, written out for the CPU's vector units. `tensors` is the portable path.

use super::matrix::{ROWS, add_product, add_transposed_product};
use super::thought::sigmoid;
use super::{EPSILON, GRADED_LOOPS, Lesson, Thought};
use crate::{Model, Weights};
use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;
use std::cell::RefCell;
use tch::Tensor;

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

fn lines_of(tensor: &Tensor) -> Lines {
    let mut lines = Lines::new();
    assign(&mut lines, &Weights::values(tensor), tensor.numel().div_ceil(16));
    lines
}

/// The tensors in the order of the architecture's plan: the weights, or a gradient.
type Tensors = [Lines; 12];

pub struct Network {
    width: usize,
    level: Level,
    weights: Tensors,
    shapes: Vec<Vec<i64>>,
    /// `send`, `from_state`, `from_groups` and `update` as `[inputs, outputs]`, the way that the forward pass reads them.
    transposed: [Lines; 4],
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

/// The gradient of the loss at each stage of the loop that is being undone.
#[derive(Default)]
struct Slopes {
    state: Lines,
    mixed: Lines,
    hidden: Lines,
    heard: Lines,
    sent: Lines,
}

thread_local! {
    /// Kept between boards, since fresh memory would cost more than the sums do.
    static SCRATCH: RefCell<(Vec<Trace>, Slopes)> = RefCell::default();
}

impl Network {
    pub(super) fn new(model: &Model) -> Network {
        let tensors = &model.weights.tensors;
        Network {
            width: model.architecture.width,
            level: Level::new(),
            weights: std::array::from_fn(|at| lines_of(&tensors[at])),
            shapes: tensors.iter().map(Tensor::size).collect(),
            transposed: [0, 2, 3, 4].map(|at| lines_of(&tensors[at].detach().tr())),
        }
    }

    /// Runs `loops` loops, from the state in `traces[0]`. With too few traces for them all, it reuses them in turn.
    fn run(&self, thought: &mut Thought, loops: usize, traces: &mut [Trace]) {
        let padded = thought.kinds.len().next_multiple_of(ROWS);
        assign(&mut traces[0].state, &thought.state, padded * self.width / 16);
        let count = traces.len();
        for done in 0..loops {
            let [before, trace] =
                traces.get_disjoint_mut([done % count, (done + 1) % count]).expect("there are two traces");
            dispatch!(self.level, simd => forward(simd, self, thought, &before.state, trace));
        }
        let (last, variables) = (&traces[loops % count], thought.kinds.len());
        thought.state.copy_from_slice(&cast_slice(&last.state)[..variables * self.width]);
        thought.beliefs.copy_from_slice(&last.beliefs[..variables]);
    }

    fn with_scratch(traces: usize, work: impl FnOnce(&mut [Trace], &mut Slopes)) {
        SCRATCH.with_borrow_mut(|(all, slopes)| {
            all.resize_with(traces.max(all.len()), Trace::default);
            work(&mut all[..traces], slopes);
        });
    }

    pub(super) fn advance(&self, thought: &mut Thought, loops: usize) {
        Network::with_scratch(2, |traces, _| self.run(thought, loops, traces));
    }

    /// The gradient of `weight` times the summed loss. The boards' shares are added in order, whatever the threads.
    pub(super) fn learn(&self, lessons: &mut [Lesson], loops: usize, weight: f32) -> Vec<Tensor> {
        let zero = || -> Tensors { self.weights.each_ref().map(|lines| vec![Line::zeroed(); lines.len()]) };
        let of_board = |(thought, truth): &mut Lesson| {
            let mut gradient = zero();
            Network::with_scratch(loops + 1, |traces, slopes| {
                self.run(thought, loops, traces);
                let Some(truth) = truth else { return };
                zeroed(&mut slopes.state, traces[0].state.len());
                for (later_loops, pair) in traces.windows(2).rev().enumerate() {
                    let mut errors = vec![0.0; pair[1].beliefs.len()];
                    for at in thought.open().filter(|_| later_loops < GRADED_LOOPS) {
                        errors[at] = weight * error(pair[1].beliefs[at], truth[thought.origins[at]]);
                    }
                    dispatch!(self.level, simd => backward(simd, self, thought, pair, &errors, slopes, &mut gradient));
                }
            });
            gradient
        };
        let shares: Vec<Tensors> = lessons.par_iter_mut().with_max_len(1).map(of_board).collect();
        let total = |(at, shape): (usize, &Vec<i64>)| {
            let mut total = vec![0.0f32; shape.iter().product::<i64>() as usize];
            for share in &shares {
                total.iter_mut().zip(cast_slice::<_, f32>(&share[at])).for_each(|(total, part)| *total += part);
            }
            Tensor::from_slice(&total).view(&shape[..])
        };
        self.shapes.iter().enumerate().map(total).collect()
    }
}

/// The slope of the cross-entropy. Far on the right side it is too small to matter, and would slow the sums down.
fn error(belief: f32, truth: bool) -> f32 {
    let sign = if truth { -1.0 } else { 1.0 };
    if sign * belief < -16.0 { 0.0 } else { sign * sigmoid(sign * belief) }
}

#[inline(always)]
fn product<S: Simd>(simd: S, out: &mut [Line], a: &[Line], b: &[Line], columns: usize, relu: bool) {
    add_product(simd, cast_slice_mut(out), cast_slice(a), cast_slice(b), columns, relu);
}

#[inline(always)]
fn transposed_product<S: Simd>(simd: S, out: &mut [Line], a: &[Line], b: &[Line], columns: usize) {
    add_transposed_product(simd, cast_slice_mut(out), cast_slice(a), cast_slice(b), columns);
}

#[simd]
fn forward<S: Simd>(simd: S, network: &Network, thought: &Thought, before: &[Line], trace: &mut Trace) {
    let [_, send_bias, _, _, _, update_bias, read, read_bias, variable_kind, group_scale, group_shift, keep] =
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
    totals.resize(thought.graph.groups.len() * lines, Line::zeroed());
    for ((kind, members), totals) in thought.graph.iter_groups().zip(totals.chunks_exact_mut(lines)) {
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
        let kind = usize::from(thought.kinds.get(variable).copied().unwrap_or_default());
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

/// Undoes the loop from `pair[0]` to `pair[1]`. `slopes.state` comes in for the later state, and leaves for the earlier.
#[simd]
fn backward<S: Simd>(
    simd: S,
    network: &Network,
    thought: &Thought,
    pair: &[Trace],
    errors: &[f32],
    slopes: &mut Slopes,
    gradient: &mut Tensors,
) {
    let [send, _, from_state, from_groups, update, _, read, _, _, group_scale, group_shift, keep] = &network.weights;
    let [
        d_send,
        d_send_bias,
        d_from_state,
        d_from_groups,
        d_update,
        d_update_bias,
        d_read,
        d_read_bias,
        d_kind,
        d_scale,
        d_shift,
        d_keep,
    ] = gradient;
    let (before, trace) = (&pair[0].state, &pair[1]);
    let (width, lines) = (network.width, network.width / 16);
    let zero = f32x16::splat(simd, 0.0);

    slopes.mixed.resize(before.len(), Line::zeroed());
    for (variable, (&error, &factor)) in errors.iter().zip(&trace.factors).enumerate() {
        let row = variable * lines..(variable + 1) * lines;
        let (state, before) = (&trace.state[row.clone()], &before[row.clone()]);
        let (slope, mixed) = (&mut slopes.state[row.clone()], &mut slopes.mixed[row]);
        let mut along = zero;
        for line in 0..lines {
            slope[line].add(simd, read[line].get(simd) * error);
            d_read[line].add(simd, state[line].get(simd) * error);
            along = slope[line].get(simd).mul_add(state[line].get(simd), along);
        }
        // The norm cancels whatever points along the state itself.
        let along = along.reduce_sum() / width as f32;
        for line in 0..lines {
            let d_mixed = (slope[line].get(simd) - state[line].get(simd) * along) * factor;
            mixed[line].set(d_mixed);
            d_update_bias[line].add(simd, d_mixed);
            d_keep[line].add(simd, d_mixed * before[line].get(simd));
            slope[line].set(d_mixed * keep[line].get(simd));
        }
    }
    d_read_bias[0].0[0] += errors.iter().sum::<f32>();

    transposed_product(simd, d_update, &slopes.mixed, &trace.hidden, 2 * width);
    zeroed(&mut slopes.hidden, trace.hidden.len());
    product(simd, &mut slopes.hidden, &slopes.mixed, update, 2 * width, false);
    let rows = slopes.hidden.chunks_exact_mut(2 * lines).zip(trace.hidden.chunks_exact(2 * lines));
    for ((slope, hidden), &kind) in rows.zip(&thought.kinds) {
        through_relu(simd, slope, hidden, &mut d_kind[usize::from(kind) * 2 * lines..]);
    }
    transposed_product(simd, d_from_state, &slopes.hidden, before, width);
    transposed_product(simd, d_from_groups, &slopes.hidden, &trace.heard, width);
    product(simd, &mut slopes.state, &slopes.hidden, from_state, width, false);
    zeroed(&mut slopes.heard, before.len());
    product(simd, &mut slopes.heard, &slopes.hidden, from_groups, width, false);

    zeroed(&mut slopes.sent, before.len());
    for ((kind, members), totals) in thought.graph.iter_groups().zip(trace.totals.chunks_exact(lines)) {
        for (line, total) in totals.iter().enumerate() {
            let of_kind = kind * lines + line;
            let (scale, shift) = (group_scale[of_kind].get(simd), group_shift[of_kind].get(simd));
            let (mut sum, mut scaled_sum) = (zero, zero);
            for &member in members {
                let at = member as usize * lines + line;
                let others = total.get(simd) - trace.sent[at].get(simd);
                let slope = scale.mul_add(others, shift).simd_gt(zero).select(slopes.heard[at].get(simd), zero);
                sum += slope;
                scaled_sum = slope.mul_add(others, scaled_sum);
                // A member's message is in the total, which everyone hears but itself.
                slopes.sent[at].add(simd, -scale * slope);
            }
            d_shift[of_kind].add(simd, sum);
            d_scale[of_kind].add(simd, scaled_sum);
            for &member in members {
                slopes.sent[member as usize * lines + line].add(simd, scale * sum);
            }
        }
    }
    for (slope, sent) in slopes.sent.chunks_exact_mut(lines).zip(trace.sent.chunks_exact(lines)) {
        through_relu(simd, slope, sent, d_send_bias);
    }
    transposed_product(simd, d_send, &slopes.sent, before, width);
    product(simd, &mut slopes.state, &slopes.sent, send, width, false);
}

/// Takes a row's slopes back through the ReLU that gave `outputs`, and adds them to the gradient of its bias.
#[inline(always)]
fn through_relu<S: Simd>(simd: S, slopes: &mut [Line], outputs: &[Line], d_bias: &mut [Line]) {
    let zero = f32x16::splat(simd, 0.0);
    for ((slope, output), d_bias) in slopes.iter_mut().zip(outputs).zip(d_bias) {
        slope.set(output.get(simd).simd_gt(zero).select(slope.get(simd), zero));
        d_bias.add(simd, slope.get(simd));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::looped::Engine;
    use crate::{Architecture, Device, Kind};
    use gridsmith_puzzles::{BoardSettings, PUZZLES, Size, Stream, seeded};

    fn levels() -> Vec<Level> {
        let mut levels = vec![Level::new(), Level::baseline()];
        #[cfg(target_arch = "x86_64")]
        levels.extend(Level::new().as_avx2().map(Level::Avx2));
        levels
    }

    #[test]
    fn every_vector_path_matches_autograd() {
        for (&puzzle, width) in PUZZLES.iter().zip([48, 16, 32]) {
            let architecture = Architecture::new(Kind::Looped, puzzle, &[], Some(width), None).unwrap();
            let model = Model::untrained(puzzle, architecture, 1, Device::Cpu).unwrap();
            model.weights.tensors.iter().for_each(|tensor| drop(tensor.set_requires_grad(true)));
            let boards = [4, 9, 6].map(|side| {
                let made = puzzle.generate(
                    &BoardSettings::default(),
                    Size::square(side),
                    None,
                    &mut seeded(0, Stream::Sample, 1),
                );
                let made = made.unwrap();
                (Thought::new(puzzle.graph(&made.board), width), puzzle.encode(&made.board, &made.unique.unwrap().0))
            });
            let run = |engine: Engine| {
                let mut boards = boards.clone();
                engine.advance(&mut [&mut boards[0].0], 3);
                let graded = boards.iter_mut().zip([true, true, false]);
                let mut lessons: Vec<Lesson> =
                    graded.map(|((thought, truth), graded)| (thought, graded.then_some(&truth[..]))).collect();
                let (loss, mut results) = engine.learn(&mut lessons, 4);
                results.extend(
                    boards
                        .iter()
                        .flat_map(|(thought, _)| [&thought.state, &thought.beliefs])
                        .map(|values| Tensor::from_slice(values)),
                );
                results.push(Tensor::from(loss));
                results
            };
            let expected = run(Engine::tensors(&model));
            for level in levels() {
                let found = run(Engine::Fused(Box::new(Network { level, ..Network::new(&model) })));
                for (at, (found, expected)) in found.iter().zip(&expected).enumerate() {
                    let error = ((found - expected).norm() / expected.norm()).double_value(&[]);
                    assert!(error < 1e-3, "result {at} of {} is off by {error} on {level:?}", puzzle.facts().name);
                }
            }
        }
    }
}
