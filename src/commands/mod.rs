//! A file for each subcommand, which parses, calls and prints.

pub mod compare;
pub mod completions;
pub mod doctor;
pub mod eval;
pub mod export;
pub mod generate;
pub mod import;
pub mod inspect;
pub mod merge;
pub mod puzzles;
pub mod report;
pub mod run;
pub mod score;
pub mod solve;
pub mod train;
pub mod verify;
