//! How a command ends.

use crate::console::note;
use std::io;

/// The number is the exit status.
#[derive(Clone, Copy)]
pub enum Exit {
    Done = 0,
    Faults = 1,
    CouldNotRun = 2,
    Interrupted = 130,
}

impl Exit {
    /// Of a command that ran to its end, and met this many faults on the way.
    pub fn after(faults: usize) -> Exit {
        if faults > 0 { Exit::Faults } else { Exit::Done }
    }

    pub fn reporting(error: anyhow::Error) -> Exit {
        // Whoever was reading has all that they wanted.
        let mut io_errors = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
        if io_errors.any(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return Exit::Done;
        }
        note(format!("gridsmith: {error:#}"));
        match error.downcast_ref() {
            Some(gridsmith_data::Error::Interrupted) => Exit::Interrupted,
            _ => Exit::CouldNotRun,
        }
    }
}
