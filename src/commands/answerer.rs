use crate::networks;
use anyhow::{Error, Result};
use gridsmith_models::Placement;
use gridsmith_puzzles::search::{EXACT, Solver, Tuning};
use gridsmith_puzzles::{Answerer, Puzzle};
use std::path::PathBuf;

/// The flags of `solve` that choose a solver or a model.
#[derive(clap::Args)]
pub struct AnswererFlags {
    /// exact, or a baseline. An unknown name lists them
    #[arg(long, default_value = EXACT, conflicts_with = "model")]
    solver: String,
    /// A run's folder, or builtin
    #[arg(long, value_name = "RUN")]
    pub(super) model: Option<PathBuf>,
    /// network: one run that nothing checks. checked: guess and retry until the rule check passes
    #[arg(long, default_value = "checked", value_parser = ["network", "checked"], requires = "model")]
    mode: String,
    /// A solver's budget for a board; for exact, in search nodes [default: the solver's own; 1000000 for exact]
    #[arg(long, value_name = "N", conflicts_with = "model")]
    evaluations: Option<u64>,
    /// A looped model's budget for a board [default: 4096]
    #[arg(long, value_name = "N", requires = "model", value_parser = clap::value_parser!(u64).range(1..))]
    loops: Option<u64>,
    #[arg(long, default_value_t = 0, value_name = "K")]
    seed: u64,
    #[command(flatten)]
    tuning: Tuning,
}

impl AnswererFlags {
    /// `place` is asked only for a model.
    pub fn answerer(
        &self,
        puzzle: &'static dyn Puzzle,
        place: impl FnOnce() -> Result<Placement>,
        warn: &mut dyn FnMut(String),
    ) -> Result<Box<dyn Answerer>> {
        let solver = Solver::new(puzzle, &self.solver, &self.tuning, self.evaluations).map_err(Error::msg)?;
        self.tuning.check_used(&[&solver]).map_err(Error::msg)?;
        Ok(match &self.model {
            Some(run) => networks::answerers_on(puzzle, run, &self.mode, self.loops, place()?, warn)?(self.seed),
            None => Box::new(solver.seeded(self.seed)),
        })
    }
}
