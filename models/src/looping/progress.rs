//! When a run has settled.

/// Rounds with the same answer after which the run stops, if the network is sure of every variable, and if it is not.
const STEADY_IF_SURE: u64 = 4;
const STEADY_IF_UNSURE: u64 = 32;
/// A run that does not wander also stops after so many rounds without progress.
const GIVE_UP: u64 = 128;

/// How a run has gone of late.
#[derive(Clone, Copy)]
pub(crate) struct Progress {
    /// Loops since the last fresh start.
    pub age: u64,
    /// Rounds in a row in which the answer has stayed the same.
    pub steady: u64,
    /// The variables that the network is unsure of, and the fewest that there have been.
    pub unsure: usize,
    fewest_unsure: usize,
    /// Rounds without progress, which is a new low in those.
    pub stalled: u64,
}

impl Progress {
    pub const START: Progress =
        Progress { age: 0, steady: 0, unsure: usize::MAX, fewest_unsure: usize::MAX, stalled: 0 };

    pub fn note_unsure(&mut self, unsure: usize) {
        self.unsure = unsure;
        self.stalled += 1;
        if unsure < self.fewest_unsure {
            self.measure_progress_from_here();
        }
    }

    pub fn measure_progress_from_here(&mut self) {
        (self.fewest_unsure, self.stalled) = (self.unsure, 0);
    }

    /// After an upset, which leaves many variables unsure again.
    #[cfg(feature = "torch")]
    pub fn measure_progress_anew(&mut self) {
        *self = Progress { age: self.age, ..Progress::START };
    }

    /// Whether mode `network` stops here.
    pub fn has_settled(&self, wanders: bool) -> bool {
        let steady_enough = if self.unsure == 0 { STEADY_IF_SURE } else { STEADY_IF_UNSURE };
        self.steady >= steady_enough || (!wanders && self.stalled >= GIVE_UP)
    }
}
