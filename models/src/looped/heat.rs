//! The network left alone: how doubt heats a variable.
//!
//! A network that is trained to be well calibrated comes to rest where it cannot tell. Heat makes a doubtful variable
//! overreact to what it hears, which upsets that rest, but leaves alone whatever is settled. The run then wanders until
//! it finds a state that it has no doubt about. Training has no heat, or the network would learn to make up for it.

use super::State;
use super::state::doubt;
use crate::looped::{Looped, Search};
use crate::looping::ROUND;

use gridsmith_puzzles::Graph;
use std::ops::Range;

/// There is no heat for the first so many layers, which are enough for most boards.
const CALM_LAYERS: u64 = 48;
/// Too little heat upsets nothing, too much drowns what is heard, and the right amount differs between models. So the
/// heat of full doubt rises through this range in so many rounds. Then all heat is dropped, and it rises again.
const HEAT: Range<f32> = 0.1..0.6;
const ROUNDS_A_RISE: u64 = 32;
/// Heat cannot undo a wrong conclusion that the network is sure of, but a chill on every variable often does. The rises
/// begin with these in turn, for so many rounds. Between two, an answer has time to stand.
const CHILLS: [f32; 6] = [0.0, 0.0, 0.5, 0.0, 0.85, 0.0];
const CHILLED_ROUNDS: u64 = 3;
/// The share of the way to its due heat that a variable goes in a round.
const WARMING: f32 = 0.1;

/// Moves each variable's heat towards its doubt, after a round that ends so many loops.
pub(super) fn warm(shape: &Looped, state: &mut State, loops: u64) {
    if shape.search == Search::Retry || loops * (shape.layers as u64) < CALM_LAYERS {
        return;
    }
    let rounds = loops / ROUND;
    let (rise, phase) = (rounds / ROUNDS_A_RISE, rounds % ROUNDS_A_RISE);
    if phase < CHILLED_ROUNDS {
        return state.chill(CHILLS[rise as usize % CHILLS.len()]);
    }
    if phase == CHILLED_ROUNDS {
        return state.heat.clear();
    }
    let of_full_doubt = HEAT.start + (HEAT.end - HEAT.start) * phase as f32 / ROUNDS_A_RISE as f32;
    state.heat.resize(state.kinds.len(), 0.0);
    for ((heat, &belief), &kind) in state.heat.iter_mut().zip(&state.beliefs).zip(&state.kinds) {
        let doubt = if kind == Graph::GIVEN { 0.0 } else { doubt(belief) };
        *heat += WARMING * (of_full_doubt * doubt - *heat);
    }
}
