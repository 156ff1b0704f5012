//! The looped network on tch. A batch is one graph: its boards side by side.

use super::layers::{Block, Layer, ReadOut};
use super::loss::{LEAST_RISK, RISK_WEIGHT, Target};
use super::resident::{Batch, Resident};
use super::state::softplus;
use super::{EPSILON, GRADED_LAYERS, Looped, MOST_HEARD, State};
use crate::learner::DeviceNet;
use crate::transfer::{download, upload};
use gridsmith_puzzles::Graph;
use tch::kind::Element;
use tch::{Device, Kind, Reduction, Tensor};

/// What a layer looks up in its tables.
struct LookedUp {
    /// `[edges, messages]` each
    scale: Tensor,
    shift: Tensor,
    /// `[variables, 2 * width]`: the kind, and any decision.
    start: Tensor,
    /// `[groups, messages]`: what their totals begin at.
    totals: Tensor,
}

/// A batch, and what stays the same through some loops over it.
struct Round<'a> {
    block: Block<&'a Tensor>,
    batch: &'a mut Batch,
    looked_up: Vec<LookedUp>,
    /// `[variables, 1]`: the loops that each takes part in, unless all take part in all.
    turns: Option<Tensor>,
    /// `[variables, 1]`: 1 plus the heat of each, unless none has any.
    gains: Option<Tensor>,
    saturates: bool,
}

/// `[variables]`: a number of each board, for each of its variables.
fn by_variable<T: Element>(states: &[&mut State], device: Device, number: impl Fn(usize, &State) -> T) -> Tensor {
    let numbers: Vec<T> = states.iter().enumerate().map(|(board, state)| number(board, state)).collect();
    let counts: Vec<i64> = states.iter().map(|state| state.kinds.len() as i64).collect();
    upload(&numbers, device).repeat_interleave_self_tensor(&upload(&counts, device), 0, counts.iter().sum::<i64>())
}

/// The row of each decided variable and of its decision, if there are any.
fn decisions(states: &[&mut State], device: Device) -> Option<[Tensor; 2]> {
    let (mut variables, mut values, mut first_row) = (Vec::new(), Vec::new(), 0);
    for state in states {
        variables.extend(state.decisions.iter().map(|decision| (first_row + decision.variable) as i64));
        values.extend(state.decisions.iter().map(|decision| i64::from(decision.yes)));
        first_row += state.kinds.len();
    }
    (!variables.is_empty()).then(|| [variables, values].map(|rows| upload(&rows, device)))
}

fn gains(states: &[&mut State], device: Device) -> Option<Tensor> {
    if states.iter().all(|state| state.heat.is_empty()) {
        return None;
    }
    let mut gains = Vec::new();
    for state in states {
        gains.extend((0..state.kinds.len()).map(|variable| 1.0 + state.heat.get(variable).unwrap_or(&0.0)));
    }
    Some(upload(&gains, device).unsqueeze(1))
}

impl<'a> Round<'a> {
    fn new(
        shape: &Looped,
        net: &'a DeviceNet,
        resident: &'a mut Resident,
        states: &mut [&mut State],
        loops: usize,
    ) -> Self {
        let (batch, device) = (resident.arrange(shape, net.placement.device, states), net.placement.device);
        // Guesses, decisions and heat change from round to round.
        let kinds: Vec<u8> = states.iter().flat_map(|state| &state.kinds).copied().collect();
        let kinds = upload(&kinds, device).to_kind(Kind::Int64);
        let decisions = decisions(states, device);
        let bounds: Vec<f32> = states.iter().flat_map(|state| &state.bounds).copied().collect();
        let bounds = shape.bounded.then(|| upload(&bounds, device));
        let look_up = |layer: &Layer<&Tensor>| {
            let [scale, shift] =
                [layer.group_scale, layer.group_shift].map(|table| table.index_select(0, &batch.edge_kinds));
            let mut start = layer.variable_kind.index_select(0, &kinds);
            if let (Some(table), Some([variables, values])) = (layer.decision, &decisions) {
                start = start.index_add(0, variables, &table.index_select(0, values));
            }
            let totals = match (&bounds, layer.unit) {
                (Some(bounds), Some(unit)) => -bounds.outer(unit),
                _ => Tensor::zeros([batch.groups, scale.size()[1]], (Kind::Float, device)),
            };
            LookedUp { scale, shift, start, totals }
        };
        let block = Block::named(shape, |name| net.weights.named(name));
        let turns = states
            .iter()
            .any(|state| state.turn < loops)
            .then(|| by_variable(states, device, |_, state| state.turn.min(loops) as i64).unsqueeze(1));
        Round {
            looked_up: block.layers.iter().map(look_up).collect(),
            block,
            batch,
            turns,
            gains: gains(states, device),
            saturates: shape.saturates,
        }
    }

    /// One loop, when so many are left with it. Returns the beliefs, `[variables]`.
    fn step(&mut self, loops_left: usize) -> Tensor {
        let mut state = self.batch.state.shallow_clone();
        for (layer, looked_up) in self.block.layers.iter().zip(&self.looked_up) {
            state = self.exchange(layer, looked_up, &state);
        }
        // A board with a short turn sits out the first loops.
        if let Some(turns) = &self.turns {
            state = state.where_self(&turns.ge(loops_left as i64), &self.batch.state);
        }
        self.batch.state = state;
        self.read(&self.block.read)
    }

    /// One layer, from the state `h`.
    fn exchange(&self, layer: &Layer<&Tensor>, looked_up: &LookedUp, h: &Tensor) -> Tensor {
        let LookedUp { scale, shift, start, totals } = looked_up;
        let Layer { send, send_bias, from_state, from_groups, update, update_bias, keep, .. } = *layer;
        let Batch { edge_variables, edge_groups, .. } = &*self.batch;
        let no_bias = None::<&Tensor>;
        let (variables, all_messages, messages) = (h.size()[0], send.size()[0], scale.size()[1]);
        // With signs, a variable has two rows of messages.
        let rows = variables * all_messages / messages;
        let zeros = |rows: i64| h.new_zeros([rows, messages], (Kind::Float, h.device()));
        let sent = h.linear(send, Some(send_bias)).relu().view([rows, messages]).index_select(0, edge_variables);
        let totals = totals.index_add(0, edge_groups, &sent);
        let others = totals.index_select(0, edge_groups) - sent;
        let heard = zeros(rows).index_add(0, edge_variables, &shift.addcmul(scale, &others).relu());
        let mut heard = heard.view([variables, all_messages]);
        if self.saturates {
            heard = &heard / (&heard / f64::from(MOST_HEARD) + 1.0);
        }
        if let Some(gains) = &self.gains {
            heard *= gains;
        }
        let hidden = (h.linear(from_state, no_bias) + heard.linear(from_groups, no_bias) + start).relu();
        let mixed = hidden.linear(update, Some(update_bias)).addcmul(keep, h);
        &mixed * (mixed.square().mean_dim(-1, true, Kind::Float) + f64::from(EPSILON)).rsqrt()
    }

    fn read(&self, read_out: &ReadOut<&Tensor>) -> Tensor {
        self.batch.state.linear(read_out.weight, Some(read_out.bias)).squeeze_dim(-1)
    }

    /// `[variables]`: each one's share of the risk as a logit, if any board has decisions to judge.
    fn risks(&self, states: &[&mut State]) -> Option<Tensor> {
        let is_needed = states.iter().any(|state| !state.decisions.is_empty());
        self.block.risk.as_ref().filter(|_| is_needed).map(|risk| self.read(risk))
    }

    /// The round's one wait for the device. The host needs only the read-outs to decide what comes next.
    fn finish(self, beliefs: &Tensor, risks: Option<&Tensor>, states: &mut [&mut State]) {
        self.batch.state = self.batch.state.detach();
        let read_outs: Vec<&Tensor> = [beliefs].into_iter().chain(risks).collect();
        let mut numbers = download(&Tensor::cat(&read_outs, 0)).into_iter();
        let places = states.iter_mut().flat_map(|state| &mut state.beliefs);
        places.zip(&mut numbers).for_each(|(old, new)| *old = new);
        for state in states {
            state.risk = numbers.by_ref().take(state.kinds.len()).map(softplus).sum();
        }
    }
}

pub(crate) fn advance(
    shape: &Looped,
    net: &DeviceNet,
    resident: &mut Resident,
    states: &mut [&mut State],
    loops: usize,
) {
    let _no_grad = tch::no_grad_guard();
    let mut round = Round::new(shape, net, resident, states, loops);
    if let Some(beliefs) = (1..=loops).rev().map(|left| round.step(left)).reduce(|_, last| last) {
        let risks = round.risks(states);
        round.finish(&beliefs, risks.as_ref(), states);
    }
}

/// The summed cross-entropy of "all decisions are right", over the boards that have any.
fn risk_loss(risks: &Tensor, states: &[&mut State], are_alive: &[bool]) -> Tensor {
    let device = risks.device();
    let boards = by_variable(states, device, |board, _| board as i64);
    let risk = Tensor::zeros([states.len() as i64], (Kind::Float, device)).index_add(0, &boards, &risks.softplus());
    let if_dead = -(-(-(&risk + f64::from(LEAST_RISK))).expm1()).log();
    let have_decisions: Vec<f32> = states.iter().map(|state| f32::from(!state.decisions.is_empty())).collect();
    risk.where_self(&upload(are_alive, device), &if_dead).dot(&upload(&have_decisions, device))
}

/// The gradient of `weight` times the summed loss on the beliefs, and of that on the risks. The model's tensors must
/// require gradients.
pub(crate) fn learn(
    shape: &Looped,
    net: &DeviceNet,
    resident: &mut Resident,
    batch: &mut [Target],
    loops: usize,
    weight: f32,
) -> Vec<Tensor> {
    let (mut targets, mut weights) = (Vec::new(), Vec::new());
    for (board_state, truth) in batch.iter() {
        for (&variable, &kind) in board_state.origins.iter().zip(&board_state.kinds) {
            targets.push(f32::from(truth.is_some_and(|truth| truth[variable])));
            weights.push(weight * f32::from(truth.is_some() && kind != Graph::GIVEN));
        }
    }
    let [targets, weights] = [targets, weights].map(|values| upload(&values, net.placement.device));
    let are_alive: Vec<bool> = batch.iter().map(|(_, truth)| truth.is_some()).collect();
    let mut states: Vec<&mut State> = batch.iter_mut().map(|target| &mut *target.0).collect();
    let mut round = Round::new(shape, net, resident, &mut states, loops);
    let beliefs: Vec<Tensor> = (1..=loops).rev().map(|left| round.step(left)).collect();
    let graded = Tensor::stack(&beliefs[loops.saturating_sub(shape.loops_for(GRADED_LAYERS))..], 0);
    let targets = targets.expand_as(&graded);
    let mut loss = graded.binary_cross_entropy_with_logits(&targets, Some(&weights), None, Reduction::Sum);
    let risks = round.risks(&states);
    if let Some(risks) = &risks {
        loss += risk_loss(risks, &states, &are_alive) * (f64::from(RISK_WEIGHT) / states.len() as f64);
    }
    let gradients = Tensor::run_backward(&[loss], &net.weights.tensors, false, false);
    round.finish(&beliefs[loops - 1], risks.as_ref(), &mut states);
    // With no decision in the batch, some parameters have taken no part.
    let or_zeros =
        |(gradient, weights): (Tensor, &Tensor)| if gradient.defined() { gradient } else { weights.zeros_like() };
    gradients.into_iter().zip(&net.weights.tensors).map(or_zeros).collect()
}
