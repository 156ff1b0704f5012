//! tch reports every failure of libtorch as a panic. Running out of memory is no fault of ours, so it becomes an error.

use anyhow::{Result, bail};
use gridsmith_models::device::is_out_of_memory;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};

static RAN_OUT: AtomicBool = AtomicBool::new(false);

/// Does a whole command's work. It replaces the process's panic hook.
pub fn as_error<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if is_out_of_memory(&panic.to_string()) {
            RAN_OUT.store(true, Ordering::Relaxed);
        } else if !RAN_OUT.load(Ordering::Relaxed) {
            usual_hook(panic);
        }
    }));
    match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result,
        Err(_) if RAN_OUT.load(Ordering::Relaxed) => bail!(
            "the device ran out of memory. Lower --device-memory. For training, lower --batch-size or --width, with \
             another --out"
        ),
        Err(other) => panic::resume_unwind(other),
    }
}
