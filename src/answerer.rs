//! The flags that choose a solver or a model, for `solve` and for Python.

use anyhow::{Error, Result, bail};
use gridsmith_data::Watcher;
use gridsmith_models::{Mode, Model, Placement, Procedure};
use gridsmith_puzzles::own_rules::{Found, Rules};
use gridsmith_puzzles::search::{EXACT, EXACT_NODES, Solver, Tuning, UNIT};
use gridsmith_puzzles::{Answerer, Puzzle};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct AnswererFlags {
    /// exact, or a baseline. An unknown name lists them
    #[arg(long, default_value = EXACT, conflicts_with = "model")]
    solver: String,
    /// A run's folder, builtin:generalist, or builtin: the puzzle's own model if it has one, and else the generalist
    #[arg(long, value_name = "RUN")]
    pub(crate) model: Option<PathBuf>,
    /// How a model that loops is run
    #[arg(long, value_enum, default_value_t, requires = "model")]
    mode: Mode,
    /// A solver's budget for a board; for exact, in search nodes [default: the solver's own; 1000000 for exact]
    #[arg(long, value_name = "N", conflicts_with = "model")]
    evaluations: Option<u64>,
    /// A looped model's budget for a board [default: 4096]
    #[arg(long, value_name = "N", requires = "model", value_parser = clap::value_parser!(u64).range(1..))]
    loops: Option<u64>,
    /// Run a network without its schedule: the heat of looped and the generalist, or the evidence of recurrent
    #[arg(long, requires = "model")]
    no_heat: bool,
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
        watcher: &dyn Watcher,
    ) -> Result<Box<dyn Answerer>> {
        let solver = Solver::new(puzzle, &self.solver, &self.tuning, self.evaluations).map_err(Error::msg)?;
        self.tuning.check_used(&[&solver]).map_err(Error::msg)?;
        Ok(match &self.model {
            Some(run) => {
                let placement = place()?;
                Model::load_for(puzzle, run, watcher)?.answerer(self.procedure(), placement)
            }
            None => Box::new(solver.seeded(self.seed)),
        })
    }

    /// The same solver or model, on a user's own rules.
    pub fn answer_rules(&self, rules: &Rules, watcher: &dyn Watcher) -> Result<Found> {
        self.tuning.check_used(&[]).map_err(Error::msg)?;
        let Some(run) = &self.model else {
            return match &*self.solver {
                EXACT => Ok(rules.solve(self.evaluations.unwrap_or(EXACT_NODES))),
                UNIT => Ok(rules.propagate()),
                other => bail!("rules of one's own have no solver '{other}'; they have {EXACT} and {UNIT}"),
            };
        };
        let (net, compiled) = (Model::load_as("generalist", run, watcher)?.net, rules.compile());
        let (values, work) = net.answer_statement(&compiled.statement, self.procedure()).map_err(Error::msg)?;
        Ok(compiled.judge(&values, work.evaluations))
    }

    fn procedure(&self) -> Procedure {
        Procedure { mode: self.mode, loops: self.loops, seed: self.seed, no_heat: self.no_heat }
    }
}
