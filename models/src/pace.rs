//! Whether sharing work among threads pays.
//!
//! On a busy machine a thread can lose its core in the middle of a piece, and the others wait for it. If that makes
//! the pieces take longer than one thread would, one thread does them all for a while. The results are the same.

use rustix::time::{ClockId, clock_gettime};
use std::time::{Duration, Instant};

/// Sharing is judged over several of the scheduler's turns.
const TRIAL: Duration = Duration::from_millis(100);
/// So long does one thread work alone after a trial that failed, against that trial's length.
const REST_A_TRIAL: u32 = 10;
/// Below this, sharing gains too little to show that the other cores are free.
const LEAST_GAIN: f64 = 1.05;

/// The processor time that this thread has had.
pub(crate) fn thread_time() -> Duration {
    Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default()
}

#[derive(Default)]
pub(crate) struct Pace {
    /// What the work of this trial has taken by the clock, and in processor time.
    elapsed: Duration,
    cost: Duration,
    alone_until: Option<Instant>,
}

impl Pace {
    pub fn shares_at(&self, now: Instant) -> bool {
        self.alone_until.is_none_or(|until| now >= until)
    }

    /// Takes note of some work that was shared.
    pub fn record(&mut self, started: Instant, ended: Instant, cost: Duration) {
        self.elapsed += ended - started;
        self.cost += cost;
        if self.elapsed < TRIAL {
            return;
        }
        let has_paid = self.cost > self.elapsed.mul_f64(LEAST_GAIN);
        let alone_until = (!has_paid).then(|| ended + self.elapsed * REST_A_TRIAL);
        *self = Pace { alone_until, ..Pace::default() };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sharing_rests_after_a_whole_trial_without_gain_and_is_then_tried_again() {
        let (mut pace, start) = (Pace::default(), Instant::now());
        pace.record(start, start + TRIAL, TRIAL * 2);
        assert!(pace.shares_at(start + TRIAL));

        pace.record(start, start + TRIAL / 2, TRIAL / 4);
        assert!(pace.shares_at(start + TRIAL));
        pace.record(start + TRIAL / 2, start + TRIAL, TRIAL / 4);
        assert!(!pace.shares_at(start + TRIAL * REST_A_TRIAL));
        assert!(pace.shares_at(start + TRIAL * (REST_A_TRIAL + 1)));
    }
}
