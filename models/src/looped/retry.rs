//! The search `retry`. When the network stalls, it is shown a guess drawn from its own beliefs, for a while. Now and
//! then it starts afresh.

use super::State;
use crate::looping::{Progress, ROUND};
use gridsmith_puzzles::{Rng, Work};
use rand::Rng as _;
use std::ops::RangeInclusive;

/// It guesses after so many rounds without progress, but leaves a fresh start alone for some loops.
const STALLED: u64 = 2;
const FIRST_GUESS: u64 = 32;
/// A large board is stuck in many places at once, so it gets a further guess for so many unsure variables.
const UNSURE_PER_GUESS: usize = 200;
/// The rounds for which a guess is shown. It must go again, or the network could never take a wrong one back.
const GUESS_LIFE: RangeInclusive<u64> = 2..=8;
/// The loops between two fresh starts.
pub(super) const RESTART: u64 = 256;
/// Each later start gets a guess this early, or it would jump to the same wrong conclusions as the first.
const EARLY_GUESS: u64 = 8;

/// Each guess that is being shown, and the age at which it is withdrawn.
#[derive(Default)]
pub(super) struct Guesses(Vec<(usize, u64)>);

impl Guesses {
    /// After a round that has not solved the board.
    pub fn go_on(&mut self, state: &mut State, progress: &mut Progress, work: &mut Work, rng: &mut Rng) {
        let is_early = work.rollbacks > 0 && progress.age == EARLY_GUESS;
        if is_early || (progress.stalled >= STALLED && progress.age >= FIRST_GUESS) {
            for _ in 0..1 + progress.unsure / UNSURE_PER_GUESS {
                let until = progress.age + ROUND * rng.random_range(GUESS_LIFE);
                self.0.extend(state.draw_guess(rng).map(|variable| (variable, until)));
                work.moves += 1;
            }
            progress.measure_progress_from_here();
        }
        self.0.retain(|&(_, until)| until > progress.age);
        state.show(self.0.iter().map(|&(variable, _)| variable));
    }
}
