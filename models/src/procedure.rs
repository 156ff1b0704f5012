//! How a network is run on a board.

use clap::ValueEnum;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Mode {
    /// One deterministic run, which nothing checks or repairs
    Network,
    /// Verifier-guided search: the network guesses and retries until the rule check says "done"
    #[default]
    Checked,
}

/// How a network that loops is run. The others answer in one pass, the same in both modes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Procedure {
    pub mode: Mode,
    /// The most loops for a board, retries included, unless those are the network's own.
    pub loops: Option<u64>,
    /// The seed of the guesses.
    pub seed: u64,
    /// Whether mode `network` leaves out its schedule of heat, or of evidence.
    pub no_heat: bool,
}

impl Procedure {
    pub fn new(mode: Mode, loops: u64) -> Procedure {
        Procedure { mode, loops: Some(loops), ..Procedure::default() }
    }
}
