//! The puzzles, side by side. One that only states its rules is a file, and one with a solver of its own a folder.

pub(crate) mod binairo;
pub(crate) mod futoshiki;
pub(crate) mod heyawake;
pub(crate) mod hitori;
pub(crate) mod jigsaw;
pub(crate) mod lightup;
pub(crate) mod minesweeper;
pub(crate) mod nonogram;
pub(crate) mod nurikabe;
pub(crate) mod skyscrapers;
pub(crate) mod slitherlink;
pub(crate) mod starbattle;
pub(crate) mod sudoku;
pub(crate) mod takuzu;
pub(crate) mod tapa;
pub(crate) mod tents;
