//! Work on other threads, which Ctrl-C can give up and a fork does not break.

use crate::convert::exception;
use anyhow::Result;
use gridsmith_puzzles::STACK_BYTES;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub const LOOK_FOR_SIGNALS: Duration = Duration::from_millis(50);

/// By process and by number of threads. A forked process inherits the pools but not their threads, so it makes its own.
/// The lock is taken only with the GIL, and so is never held across a fork.
static POOLS: Mutex<BTreeMap<(u32, usize), Arc<ThreadPool>>> = Mutex::new(BTreeMap::new());

/// 0 threads are as many as there are cores.
pub fn new_pool(threads: usize) -> PyResult<ThreadPool> {
    ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build().map_err(exception)
}

/// Work that was begun. Dropping it raises the flag that the work was given.
pub struct Job<T> {
    /// The lock only makes it fit to wait for without the GIL.
    result: Mutex<Receiver<Result<T>>>,
    stop: Arc<AtomicBool>,
}

impl<T: Send + 'static> Job<T> {
    pub fn start(pool: &ThreadPool, work: impl FnOnce(&AtomicBool) -> Result<T> + Send + 'static) -> Job<T> {
        let (sender, receiver) = sync_channel(1);
        let stop = Arc::new(AtomicBool::new(false));
        let flag = stop.clone();
        pool.spawn_fifo(move || {
            if let Ok(result) = catch_unwind(AssertUnwindSafe(|| work(&flag))) {
                // Nobody may be waiting any more.
                _ = sender.send(result);
            }
        });
        Job { result: Mutex::new(receiver), stop }
    }

    /// The outer error is a signal's, after which the work still goes on.
    pub fn wait(&self, py: Python) -> PyResult<PyResult<T>> {
        loop {
            py.check_signals()?;
            match py.detach(|| self.result.lock().expect("waiting cannot panic").recv_timeout(LOOK_FOR_SIGNALS)) {
                Ok(result) => return Ok(result.map_err(exception)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Ok(Err(PyRuntimeError::new_err("gridsmith has a fault, which it has printed")));
                }
            }
        }
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
    }
}

/// Does some work on a pool of so many threads, and waits for it.
pub fn run<T: Send + 'static>(
    py: Python,
    threads: usize,
    work: impl FnOnce(&AtomicBool) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let pools = || POOLS.lock().expect("no holder panics");
    let key = (std::process::id(), threads);
    let known = pools().get(&key).cloned();
    let pool = match known {
        Some(pool) => pool,
        None => Arc::new(new_pool(threads)?),
    };
    pools().insert(key, pool.clone());
    // The board in hand may take long yet, and the next call must not wait for its thread.
    Job::start(&pool, work).wait(py).inspect_err(|_| drop(pools().remove(&key)))?
}
