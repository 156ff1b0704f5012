//! The `gridsmith` command. It is a library so that the Python package can carry it too.

mod answerer;
mod cli;
mod commands;
mod console;
mod exit;
mod flags;
#[cfg(feature = "networks")]
mod out_of_memory;
#[cfg(feature = "networks")]
mod signals;

pub use answerer::AnswererFlags;
pub use cli::main;
