use crate::networks;
use anyhow::{Error, Result, bail};
use clap::ValueEnum;
use gridsmith_models::{DEFAULT_LOOPS, Mode, Net, Placement, Procedure};
use gridsmith_puzzles::own_rules::{Found, Rules};
use gridsmith_puzzles::search::{EXACT, EXACT_NODES, Solver, Tuning, UNIT};
use gridsmith_puzzles::{Answerer, Puzzle};
use std::path::{Path, PathBuf};

/// The flags of `solve` that choose a solver or a model.
#[derive(clap::Args)]
pub struct AnswererFlags {
    /// exact, or a baseline. An unknown name lists them
    #[arg(long, default_value = EXACT, conflicts_with = "model")]
    solver: String,
    /// A run's folder, builtin:generalist, or builtin: the puzzle's own model if it has one, and else the generalist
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
    /// Run mode network without its schedule of heat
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
        warn: &mut dyn FnMut(String),
    ) -> Result<Box<dyn Answerer>> {
        let solver = Solver::new(puzzle, &self.solver, &self.tuning, self.evaluations).map_err(Error::msg)?;
        self.tuning.check_used(&[&solver]).map_err(Error::msg)?;
        Ok(match &self.model {
            Some(run) => {
                let (placement, net) = (place()?, networks::load_for(puzzle, run, warn)?);
                networks::of_net(self.with_heat_as_asked(net), run, &self.mode, self.loops, placement)?(self.seed)
            }
            None => Box::new(solver.seeded(self.seed)),
        })
    }

    /// The same solver or model, on a user's own rules.
    pub fn answer_rules(&self, rules: &Rules, warn: &mut dyn FnMut(String)) -> Result<Found> {
        self.tuning.check_used(&[]).map_err(Error::msg)?;
        let Some(run) = &self.model else {
            return match &*self.solver {
                EXACT => Ok(rules.solve(self.evaluations.unwrap_or(EXACT_NODES))),
                UNIT => Ok(rules.propagate()),
                other => bail!("rules of one's own have no solver '{other}'; they have {EXACT} and {UNIT}"),
            };
        };
        let net =
            networks::load(if run == Path::new("builtin") { "builtin:generalist".as_ref() } else { run }, false, warn)?;
        let mode = Mode::from_str(&self.mode, true).map_err(Error::msg)?;
        let procedure = Procedure { mode, loops: self.loops.unwrap_or(DEFAULT_LOOPS), seed: self.seed };
        let compiled = rules.compile();
        let (values, work) = self.with_heat_as_asked(net).answer_statement(&compiled.statement, procedure)?;
        Ok(compiled.judge(&values, work.evaluations))
    }

    fn with_heat_as_asked(&self, net: Net) -> Net {
        if self.no_heat { net.without_heat() } else { net }
    }
}
