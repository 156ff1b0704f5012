//! Ctrl-C and SIGTERM. In training the first asks for a checkpoint. A second Ctrl-C, or any outside training, ends the
//! process as usual.

use crate::console::note;
use gridsmith_train::interrupt;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

pub fn listen() -> std::io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    std::thread::spawn(move || signals.forever().for_each(answer));
    Ok(())
}

fn answer(signal: i32) {
    let is_first = interrupt::request();
    // A scheduler may send SIGTERM more than once, and has SIGKILL for when it is in a hurry.
    if !interrupt::is_training() || (!is_first && signal == SIGINT) {
        _ = signal_hook::low_level::emulate_default_handler(signal);
    } else if is_first {
        note("Stopping after this step, and saving. Ctrl-C again ends it at once, and keeps the last checkpoint");
    }
}
