//! The looped network on tch. A batch is one graph: its boards side by side.

use super::{EPSILON, GRADED_LOOPS, Lesson, Thought};
use crate::{Model, Weights};
use gridsmith_puzzles::Graph;
use tch::{Kind, Reduction, Tensor};

/// A batch's graph on the device. An edge joins a group to one of its members.
struct Batch<'a> {
    model: &'a Model,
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
    fn new(model: &'a Model, thoughts: &[&mut Thought]) -> Self {
        let [mut edge_variables, mut edge_groups, mut edge_kinds, mut kinds]: [Vec<i64>; 4] = Default::default();
        let (mut groups, mut state) = (0, Vec::new());
        for thought in thoughts {
            for (kind, members) in thought.graph.iter_groups() {
                edge_variables.extend(members.iter().map(|&member| kinds.len() as i64 + i64::from(member)));
                edge_groups.resize(edge_variables.len(), groups);
                edge_kinds.resize(edge_variables.len(), kind as i64);
                groups += 1;
            }
            kinds.extend(thought.kinds.iter().copied().map(i64::from));
            state.extend_from_slice(&thought.state);
        }
        let [edge_variables, edge_groups, edge_kinds, kinds] = [edge_variables, edge_groups, edge_kinds, kinds]
            .map(|indices| Tensor::from_slice(&indices).to(model.device));
        let [.., variable_kind, group_scale, group_shift, _] = &model.weights.tensors[..] else {
            unreachable!("see the plan")
        };
        Batch {
            model,
            groups,
            edge_variables,
            edge_groups,
            scale: group_scale.index_select(0, &edge_kinds),
            shift: group_shift.index_select(0, &edge_kinds),
            state: Tensor::from_slice(&state).view([kinds.size()[0], model.architecture.width as i64]).to(model.device),
            kinds: variable_kind.index_select(0, &kinds),
        }
    }

    /// One loop. Returns the beliefs, `[variables]`.
    fn step(&mut self) -> Tensor {
        let [send, send_bias, from_state, from_groups, update, update_bias, read, read_bias, .., keep] =
            &self.model.weights.tensors[..]
        else {
            unreachable!("see the plan")
        };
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
    fn finish(self, beliefs: &Tensor, thoughts: &mut [&mut Thought]) {
        let [mut state, mut beliefs] = [&self.state, beliefs].map(|tensor| Weights::values(tensor).into_iter());
        for thought in thoughts {
            thought.state.iter_mut().zip(&mut state).for_each(|(old, new)| *old = new);
            thought.beliefs.iter_mut().zip(&mut beliefs).for_each(|(old, new)| *old = new);
        }
    }
}

pub(super) fn advance(model: &Model, thoughts: &mut [&mut Thought], loops: usize) {
    tch::no_grad(|| {
        let mut batch = Batch::new(model, thoughts);
        if let Some(beliefs) = (0..loops).map(|_| batch.step()).reduce(|_, last| last) {
            batch.finish(&beliefs, thoughts);
        }
    });
}

/// The gradient of `weight` times the summed loss. The model's tensors must require gradients.
pub(super) fn learn(model: &Model, lessons: &mut [Lesson], loops: usize, weight: f32) -> Vec<Tensor> {
    let (mut targets, mut weights) = (Vec::new(), Vec::new());
    for (thought, truth) in lessons.iter() {
        for (&variable, &kind) in thought.origins.iter().zip(&thought.kinds) {
            targets.push(f32::from(truth.is_some_and(|truth| truth[variable])));
            weights.push(weight * f32::from(truth.is_some() && kind != Graph::GIVEN));
        }
    }
    let [targets, weights] = [targets, weights].map(|values| Tensor::from_slice(&values).to(model.device));
    let mut thoughts: Vec<&mut Thought> = lessons.iter_mut().map(|lesson| &mut *lesson.0).collect();
    let mut batch = Batch::new(model, &thoughts);
    let beliefs: Vec<Tensor> = (0..loops).map(|_| batch.step()).collect();
    let all = Tensor::stack(&beliefs[loops.saturating_sub(GRADED_LOOPS)..], 0);
    let loss = all.binary_cross_entropy_with_logits(&targets.expand_as(&all), Some(&weights), None, Reduction::Sum);
    let gradients = Tensor::run_backward(&[loss], &model.weights.tensors, false, false);
    batch.finish(&beliefs[loops - 1], &mut thoughts);
    gradients
}
