//! A round of answering on a device. The host says what each board is shown, and gets back only the read-outs.

use super::resident::Resident;
use super::spread::Cells;
use super::state::softplus;
use super::tensors::{Round, Shown};
use super::{Looped, State};
use crate::learner::DeviceNet;
use crate::transfer::{download, upload};
use tch::{Device, Kind, Tensor};

pub(super) fn advance(
    shape: &Looped,
    net: &DeviceNet,
    resident: &mut Resident,
    states: &mut [&mut State],
    loops: usize,
) {
    let (_no_grad, device) = (tch::no_grad_guard(), net.placement.device);
    let batch = resident.arrange(shape, device, states);
    let kinds: Vec<u8> = states.iter().flat_map(|state| &state.kinds).copied().collect();
    let bounds: Vec<f32> = states.iter().flat_map(|state| &state.bounds).copied().collect();
    let connections = states.iter().map(|state| (&state.connections, shape.signs() * state.kinds.len()));
    let cells = Cells::uploaded(connections, device);
    let shown = Shown {
        edges: &batch.edges,
        cells: cells.as_ref(),
        kinds: upload(&kinds, device).to_kind(Kind::Int64),
        bounds: shape.bounded.then(|| upload(&bounds, device)),
        decisions: decisions(states, device),
        turns: turns(states, device, loops),
        gains: gains(states, device),
    };
    let mut round = Round::new(shape, net, shown, batch.state.shallow_clone());
    (1..=loops).rev().for_each(|left| round.step(left));

    // The round's one wait for the device.
    let read_outs: Vec<Tensor> = [round.beliefs()].into_iter().chain(round.risks()).collect();
    let mut numbers = download(&Tensor::cat(&read_outs, 0)).into_iter();
    batch.state = round.state;
    let places = states.iter_mut().flat_map(|state| &mut state.beliefs);
    places.zip(&mut numbers).for_each(|(old, new)| *old = new);
    for state in states {
        state.risks = numbers.by_ref().take(state.kinds.len()).map(softplus).collect();
    }
}

fn decisions(states: &[&mut State], device: Device) -> Option<Tensor> {
    let (mut places, mut variables) = (Vec::new(), 0);
    for state in states {
        places.extend(state.decisions.iter().map(|made| 2 * (variables + made.variable as i64) + i64::from(made.yes)));
        variables += state.kinds.len() as i64;
    }
    let none = || Tensor::zeros([2 * variables], (Kind::Float, device));
    (!places.is_empty()).then(|| none().index_fill(0, &upload(&places, device), 1.0).view([-1, 2]))
}

fn turns(states: &[&mut State], device: Device, loops: usize) -> Option<Tensor> {
    if states.iter().all(|state| state.turn >= loops) {
        return None;
    }
    let turns: Vec<i64> = states.iter().map(|state| state.turn.min(loops) as i64).collect();
    let counts: Vec<i64> = states.iter().map(|state| state.kinds.len() as i64).collect();
    let each =
        upload(&turns, device).repeat_interleave_self_tensor(&upload(&counts, device), 0, counts.iter().sum::<i64>());
    Some(each.unsqueeze(1))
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
