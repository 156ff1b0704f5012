//! Asking every training of this process to save and stop.

use gridsmith_data::{Error, Result};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

static STOP: AtomicBool = AtomicBool::new(false);
/// The calls of [`while_training`] that have yet to return.
static TRAININGS: AtomicUsize = AtomicUsize::new(0);

/// Does some work that a request may stop. Calls that overlap are stopped together.
pub fn while_training<T>(work: impl FnOnce() -> T) -> T {
    if TRAININGS.fetch_add(1, Ordering::SeqCst) == 0 {
        STOP.store(false, Ordering::SeqCst);
    }
    let result = work();
    TRAININGS.fetch_sub(1, Ordering::SeqCst);
    result
}

pub fn is_training() -> bool {
    TRAININGS.load(Ordering::SeqCst) > 0
}

/// Returns whether it is the first request.
pub fn request() -> bool {
    !STOP.swap(true, Ordering::SeqCst)
}

/// An error, if there has been a request.
pub fn check() -> Result<()> {
    if STOP.load(Ordering::SeqCst) { Err(Error::Interrupted) } else { Ok(()) }
}
