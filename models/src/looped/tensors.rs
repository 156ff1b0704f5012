//! The looped network on tch. A batch is one graph: its boards side by side.

use super::backend::{GRADED_LOOPS, Target};
use super::layers::Layers;
use super::resident::{Batch, Resident};
use super::{EPSILON, State};
use crate::learner::DeviceNet;
use crate::transfer::{download, upload};
use gridsmith_puzzles::Graph;
use tch::{Kind, Reduction, Tensor};

/// A batch, and what stays the same through some loops over it.
struct Round<'a> {
    layers: Layers<&'a Tensor>,
    batch: &'a mut Batch,
    /// `[edges, width]` each
    scale: Tensor,
    shift: Tensor,
    /// `[variables, 2 * width]`
    kinds: Tensor,
}

impl<'a> Round<'a> {
    fn new(net: &'a DeviceNet, resident: &'a mut Resident, states: &mut [&mut State]) -> Self {
        let batch = resident.arrange(net, states);
        // Guesses change these from round to round.
        let kinds: Vec<u8> = states.iter().flat_map(|state| &state.kinds).copied().collect();
        let layers = Layers::named(|name| net.weights.named(name));
        let Layers { variable_kind, group_scale, group_shift, .. } = layers;
        Round {
            layers,
            scale: group_scale.index_select(0, &batch.edge_kinds),
            shift: group_shift.index_select(0, &batch.edge_kinds),
            kinds: variable_kind.index_select(0, &upload(&kinds, net.placement.device).to_kind(Kind::Int64)),
            batch,
        }
    }

    /// One loop. Returns the beliefs, `[variables]`.
    fn step(&mut self) -> Tensor {
        let Layers { send, send_bias, from_state, from_groups, update, update_bias, read, read_bias, keep, .. } =
            self.layers;
        let Batch { edge_variables, edge_groups, groups, state: h, .. } = self.batch;
        let no_bias = None::<&Tensor>;
        let sent = h.linear(send, Some(send_bias)).relu().index_select(0, edge_variables);
        let totals = h.new_zeros([*groups, h.size()[1]], (Kind::Float, h.device())).index_add(0, edge_groups, &sent);
        let others = totals.index_select(0, edge_groups) - sent;
        let heard = h.zeros_like().index_add(0, edge_variables, &self.shift.addcmul(&self.scale, &others).relu());
        let hidden = (h.linear(from_state, no_bias) + heard.linear(from_groups, no_bias) + &self.kinds).relu();
        let mixed = hidden.linear(update, Some(update_bias)).addcmul(keep, h);
        *h = &mixed * (mixed.square().mean_dim(-1, true, Kind::Float) + f64::from(EPSILON)).rsqrt();
        h.linear(read, Some(read_bias)).squeeze_dim(-1)
    }

    /// The round's one wait for the device. The host needs only the beliefs to decide what comes next.
    fn finish(self, beliefs: &Tensor, states: &mut [&mut State]) {
        self.batch.state = self.batch.state.detach();
        let places = states.iter_mut().flat_map(|state| &mut state.beliefs);
        places.zip(download(beliefs)).for_each(|(old, new)| *old = new);
    }
}

pub(crate) fn advance(net: &DeviceNet, resident: &mut Resident, states: &mut [&mut State], loops: usize) {
    let _no_grad = tch::no_grad_guard();
    let mut round = Round::new(net, resident, states);
    if let Some(beliefs) = (0..loops).map(|_| round.step()).reduce(|_, last| last) {
        round.finish(&beliefs, states);
    }
}

/// The gradient of `weight` times the summed loss. The model's tensors must require gradients.
pub(crate) fn learn(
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
    let mut states: Vec<&mut State> = batch.iter_mut().map(|target| &mut *target.0).collect();
    let mut round = Round::new(net, resident, &mut states);
    let beliefs: Vec<Tensor> = (0..loops).map(|_| round.step()).collect();
    let all = Tensor::stack(&beliefs[loops.saturating_sub(GRADED_LOOPS)..], 0);
    let loss = all.binary_cross_entropy_with_logits(&targets.expand_as(&all), Some(&weights), None, Reduction::Sum);
    let gradients = Tensor::run_backward(&[loss], &net.weights.tensors, false, false);
    round.finish(&beliefs[loops - 1], &mut states);
    gradients
}
