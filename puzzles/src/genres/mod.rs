//! The puzzles that only state their rules. Each is one file.

pub(crate) mod binairo;
pub(crate) mod futoshiki;
pub(crate) mod heyawake;
pub(crate) mod jigsaw;
pub(crate) mod minesweeper;
pub(crate) mod nonogram;
pub(crate) mod nurikabe;
pub(crate) mod skyscrapers;
pub(crate) mod slitherlink;
pub(crate) mod starbattle;
pub(crate) mod tapa;
pub(crate) mod tents;
