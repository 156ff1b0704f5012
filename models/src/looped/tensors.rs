//! The looped network on tch. A batch is one graph: its boards side by side.

use super::backend::{GRADED_LOOPS, Target};
use super::layers::Layers;
use super::{EPSILON, State};
use crate::Weights;
use crate::learner::DeviceNet;
use gridsmith_puzzles::Graph;
use tch::{Kind, Reduction, Tensor};

/// A batch's graph on the device. An edge joins a group to one of its members.
struct Batch<'a> {
    layers: Layers<&'a Tensor>,
    groups: i64,
    /// `[edges]` each
    edge_variables: Tensor,
    edge_groups: Tensor,
    /// `[edges, width]` each
    scale: Tensor,
    shift: Tensor,
    /// `[variables, 2 * width]`
    kinds: Tensor,
    /// `[variables, width]`
    state: Tensor,
}

impl<'a> Batch<'a> {
    fn new(net: &'a DeviceNet, states: &[&mut State]) -> Self {
        let [mut edge_variables, mut edge_groups, mut edge_kinds, mut kinds]: [Vec<i64>; 4] = Default::default();
        let (mut groups, mut state) = (0, Vec::new());
        for board_state in states {
            for (kind, members) in board_state.graph.iter_groups() {
                edge_variables.extend(members.iter().map(|&member| kinds.len() as i64 + i64::from(member)));
                edge_groups.resize(edge_variables.len(), groups);
                edge_kinds.resize(edge_variables.len(), kind as i64);
                groups += 1;
            }
            kinds.extend(board_state.kinds.iter().copied().map(i64::from));
            state.extend_from_slice(&board_state.state);
        }
        let [edge_variables, edge_groups, edge_kinds, kinds] = [edge_variables, edge_groups, edge_kinds, kinds]
            .map(|indices| Tensor::from_slice(&indices).to(net.placement.device));
        let layers = Layers::named(|name| net.weights.named(name));
        let Layers { variable_kind, group_scale, group_shift, .. } = layers;
        Batch {
            layers,
            groups,
            edge_variables,
            edge_groups,
            scale: group_scale.index_select(0, &edge_kinds),
            shift: group_shift.index_select(0, &edge_kinds),
            state: Tensor::from_slice(&state)
                .view([kinds.size()[0], net.blueprint.width as i64])
                .to(net.placement.device),
            kinds: variable_kind.index_select(0, &kinds),
        }
    }

    /// One loop. Returns the beliefs, `[variables]`.
    fn step(&mut self) -> Tensor {
        let Layers { send, send_bias, from_state, from_groups, update, update_bias, read, read_bias, keep, .. } =
            self.layers;
        let (h, no_bias) = (&self.state, None::<&Tensor>);
        let sent = h.linear(send, Some(send_bias)).relu().index_select(0, &self.edge_variables);
        let totals =
            h.new_zeros([self.groups, h.size()[1]], (Kind::Float, h.device())).index_add(0, &self.edge_groups, &sent);
        let others = totals.index_select(0, &self.edge_groups) - sent;
        let heard = h.zeros_like().index_add(0, &self.edge_variables, &self.shift.addcmul(&self.scale, &others).relu());
        let hidden = (h.linear(from_state, no_bias) + heard.linear(from_groups, no_bias) + &self.kinds).relu();
        let mixed = hidden.linear(update, Some(update_bias)).addcmul(keep, h);
        self.state = &mixed * (mixed.square().mean_dim(-1, true, Kind::Float) + f64::from(EPSILON)).rsqrt();
        self.state.linear(read, Some(read_bias)).squeeze_dim(-1)
    }

    /// Hands the states and beliefs back, in one transfer each.
    fn finish(self, beliefs: &Tensor, states: &mut [&mut State]) {
        let [mut state, mut beliefs] = [&self.state, beliefs].map(|tensor| Weights::values(tensor).into_iter());
        for board_state in states {
            board_state.state.iter_mut().zip(&mut state).for_each(|(old, new)| *old = new);
            board_state.beliefs.iter_mut().zip(&mut beliefs).for_each(|(old, new)| *old = new);
        }
    }
}

pub(crate) fn advance(net: &DeviceNet, states: &mut [&mut State], loops: usize) {
    tch::no_grad(|| {
        let mut batch = Batch::new(net, states);
        if let Some(beliefs) = (0..loops).map(|_| batch.step()).reduce(|_, last| last) {
            batch.finish(&beliefs, states);
        }
    });
}

/// The gradient of `weight` times the summed loss. The model's tensors must require gradients.
pub(crate) fn learn(net: &DeviceNet, batch: &mut [Target], loops: usize, weight: f32) -> Vec<Tensor> {
    let (mut targets, mut weights) = (Vec::new(), Vec::new());
    for (board_state, truth) in batch.iter() {
        for (&variable, &kind) in board_state.origins.iter().zip(&board_state.kinds) {
            targets.push(f32::from(truth.is_some_and(|truth| truth[variable])));
            weights.push(weight * f32::from(truth.is_some() && kind != Graph::GIVEN));
        }
    }
    let [targets, weights] = [targets, weights].map(|values| Tensor::from_slice(&values).to(net.placement.device));
    let mut states: Vec<&mut State> = batch.iter_mut().map(|target| &mut *target.0).collect();
    let mut graph = Batch::new(net, &states);
    let beliefs: Vec<Tensor> = (0..loops).map(|_| graph.step()).collect();
    let all = Tensor::stack(&beliefs[loops.saturating_sub(GRADED_LOOPS)..], 0);
    let loss = all.binary_cross_entropy_with_logits(&targets.expand_as(&all), Some(&weights), None, Reduction::Sum);
    let gradients = Tensor::run_backward(&[loss], &net.weights.tensors, false, false);
    graph.finish(&beliefs[loops - 1], &mut states);
    gradients
}
