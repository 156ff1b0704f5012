//! Ctrl-C and SIGTERM. In training the first asks for a checkpoint. A second Ctrl-C, or any outside training, ends the
//! process as usual.

use crate::console::note;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

static STOP: AtomicBool = AtomicBool::new(false);
/// The calls of [`while_training`] that have yet to return.
static TRAININGS: AtomicUsize = AtomicUsize::new(0);

/// Gives `train` the flag that a signal raises. Calls that overlap share it.
pub(crate) fn while_training<T>(train: impl FnOnce(&AtomicBool) -> T) -> T {
    static LISTENING: Once = Once::new();
    if TRAININGS.fetch_add(1, Ordering::SeqCst) == 0 {
        STOP.store(false, Ordering::SeqCst);
    }
    LISTENING.call_once(|| {
        let mut signals = Signals::new([SIGINT, SIGTERM]).expect("these signals can be caught");
        std::thread::spawn(move || signals.forever().for_each(answer));
    });
    let result = train(&STOP);
    TRAININGS.fetch_sub(1, Ordering::SeqCst);
    result
}

/// Has every run that is training save and stop, as a signal does.
pub(crate) fn stop_trainings() {
    STOP.store(true, Ordering::SeqCst);
}

fn answer(signal: i32) {
    let is_first = !STOP.swap(true, Ordering::SeqCst);
    // A scheduler may send SIGTERM more than once, and has SIGKILL for when it is in a hurry.
    if TRAININGS.load(Ordering::SeqCst) == 0 || (!is_first && signal == SIGINT) {
        _ = signal_hook::low_level::emulate_default_handler(signal);
    } else if is_first {
        note("Stopping after this step, and saving. Ctrl-C again ends it at once, and keeps the last checkpoint");
    }
}
