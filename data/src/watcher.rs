//! How long work tells of its progress. Nothing but the command prints.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// How long work may go on without a word.
pub const QUIET_TIME: Duration = Duration::from_secs(5);

/// Told how much is done so far.
pub type Progress<'a> = &'a (dyn Fn(u64) + Sync);
/// The same for a piece of work that ends when this is dropped.
pub type Meter = Box<dyn Fn(u64) + Send + Sync>;

pub trait Watcher: Sync {
    fn note(&self, text: String);

    fn warn(&self, warning: &str) {
        self.note(format!("warning: {warning}"));
    }

    /// Begins some work, of a `length` if that is known.
    fn meter(&self, _label: &str, _length: Option<u64>) -> Meter {
        Box::new(drop)
    }
}

impl<Note: Fn(String) + Sync> Watcher for Note {
    fn note(&self, text: String) {
        self(text);
    }
}

/// Does the work, and calls `remark` if it is still going on after [`QUIET_TIME`].
pub fn unless_quick<T>(remark: impl FnOnce() + Send, work: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        let (_working, ended) = mpsc::channel::<()>();
        scope.spawn(move || (ended.recv_timeout(QUIET_TIME) == Err(RecvTimeoutError::Timeout)).then(remark).is_some());
        work()
    })
}
