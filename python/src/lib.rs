//! `gridsmith._native`: it converts and calls. The Python files beside it give users their interface.

mod answers;
mod boards;
mod convert;
mod evaluate;
mod files;
mod game;
mod one_board;
mod rules;
mod steps;
mod work;

use pyo3::prelude::*;
use std::ffi::OsString;

/// Runs the `gridsmith` command, and returns its exit status.
#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| gridsmith::main(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        answers::{check, decode, solve},
        boards::{Stream, augment, generate},
        evaluate::evaluate,
        files::{describe, read, score, shards, weights},
        game::{Game, values},
        main,
        one_board::{
            answer_text, decode_beliefs, draw, graph, parts, planes, png, prompt, puzzles, reward, scene, statement,
        },
        rules::Rules,
        steps::{explain, waves},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
