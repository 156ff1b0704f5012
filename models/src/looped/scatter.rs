//! Scattered guesses, with which the generalist takes turns with its trees.
//!
//! A large board is stuck in many places at once, and a tree would have to go through every combination of them. So here
//! the network is shown a few more decisions after each round, wherever it has doubts. Its risk gathers at those that lead
//! to a contradiction, and each of those is withdrawn by itself. Nothing is rolled back: heat and practice do the mending.

use super::State;
use super::state::{Decision, doubt, sigmoid};
use gridsmith_puzzles::{Rng, Work};
use rand::Rng as _;

/// A fresh start is left alone for so many loops, and scatters until it is this old.
pub(super) const FIRST_GUESS: u64 = 8;
pub(super) const LOOPS: u64 = 1024;
/// A variable's chance of a guess goes with this power of its doubt.
const DOUBT_POWER: i32 = 3;
/// A round makes about so many guesses. Where that is more, it guesses this share of the variables in full doubt.
const GUESSES_A_ROUND: f32 = 1.2;
const GUESSED_SHARE: f32 = 0.01;
/// A board with less doubt than this in all gets fewer. A network that is sure of a wrong answer needs a chill instead.
const LEAST_DOUBT: f32 = 0.01;
/// A guess is withdrawn once its own variable's share of the risk is more than this.
const MOST_RISK: f32 = 0.005;

/// After a round that has not solved the board.
pub(super) fn go_on(state: &mut State, work: &mut Work, rng: &mut Rng) {
    let shown = state.decisions.len();
    state.decisions.retain(|decision| state.risks[decision.variable] <= MOST_RISK);
    work.rollbacks += (shown - state.decisions.len()) as u64;

    let weight = |variable: usize| doubt(state.beliefs[variable]).powi(DOUBT_POWER);
    let total = state.open().map(weight).sum::<f32>().max(LEAST_DOUBT);
    let share = GUESSED_SHARE.max(GUESSES_A_ROUND / total);
    let drawn: Vec<usize> = state.undecided().filter(|&at| rng.random::<f32>() < share * weight(at)).collect();
    for variable in drawn {
        let yes = rng.random::<f32>() < sigmoid(state.beliefs[variable]);
        state.decisions.push(Decision { variable, yes });
        work.moves += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gridsmith_puzzles::{Graph, Stream, seeded};

    #[test]
    fn a_risky_guess_goes_and_the_others_stay_and_only_doubtful_variables_get_one() {
        let graph = Graph { variables: vec![Graph::OPEN; 5], ..Graph::default() };
        let (mut state, mut work) = (State::new(graph, 16), Work::default());
        state.decisions = [0, 1, 2].map(|variable| Decision { variable, yes: true }).into();
        (state.beliefs, state.risks) = (vec![20.0, 20.0, 20.0, 0.0, -20.0], vec![0.0, 1.0, 0.001, 0.0, 5.0]);
        go_on(&mut state, &mut work, &mut seeded(0, Stream::Sample, 0));
        assert_eq!(state.decisions.iter().map(|decision| decision.variable).collect::<Vec<_>>(), [0, 2, 3]);
        assert_eq!((work.moves, work.rollbacks), (1, 1));
    }
}
