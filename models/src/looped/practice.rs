//! The search of a tree as the network practises it in training. The label says which branches are dead, and which
//! decision a dead one takes back. When the network answers a board, it has only its own risk to go by.

use super::State;
use super::state::Decision;
use gridsmith_puzzles::Rng;
use rand::Rng as _;
use serde::{Deserialize, Serialize};

/// The share of steps after which a further decision is made, and the share of those that are "yes".
pub(super) const DECIDING_SHARE: f64 = 0.8;
pub(super) const YES_SHARE: f64 = 0.7;
/// A dead branch is left after so many steps, or once the network gives it this risk.
pub(super) const MOST_DEAD_STEPS: u64 = 3;
pub(super) const PLAIN_RISK: f32 = 4.0;
/// The share of wrong decisions that are withdrawn and not reversed, so that the network learns to recover unaided.
pub(super) const WITHDRAWN_SHARE: f64 = 0.5;

/// The way that one board has gone through its tree.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Practice {
    pub decisions: Vec<Decision>,
    /// The steps since a wrong one was made.
    pub dead_steps: u64,
}

impl Practice {
    /// The place of the first wrong decision.
    pub fn first_wrong(&self, state: &State, truth: &[bool]) -> Option<usize> {
        self.decisions.iter().position(|decision| decision.yes != truth[state.origins[decision.variable]])
    }

    /// After a step: leaves a branch that is dead, or else perhaps makes a further decision.
    pub fn go_on(&mut self, state: &State, truth: &[bool], rng: &mut Rng) {
        if let Some(wrong) = self.first_wrong(state, truth) {
            self.dead_steps += 1;
            if self.dead_steps >= MOST_DEAD_STEPS || state.risk() > PLAIN_RISK {
                return self.take_back(wrong, rng);
            }
        }
        if rng.random_bool(DECIDING_SHARE) {
            // Like the search, this favours a variable that the network is unsure of, and leans to.
            let variable = state.draw(rng, |yes| (yes * yes * (1.0 - yes)).powi(2));
            let yes = rng.random_bool(YES_SHARE);
            self.decisions.extend(variable.map(|variable| Decision { variable, yes }));
        }
    }

    /// Drops the decision at this place, and all later ones.
    fn take_back(&mut self, wrong: usize, rng: &mut Rng) {
        let Decision { variable, yes } = self.decisions[wrong];
        self.decisions.truncate(wrong);
        if !rng.random_bool(WITHDRAWN_SHARE) {
            self.decisions.push(Decision { variable, yes: !yes });
        }
        self.dead_steps = 0;
    }
}
