//! Solvers by name: `exact`, and each puzzle's baselines with their parameters.

use crate::grading::Position;
use crate::{Answer, Answerer, Grid, Puzzle, Rng, Stream, Work, combine, seeded};
use clap::{Args, ValueEnum};
use rand::Rng as _;
use serde::{Deserialize, Serialize};

pub const EXACT: &str = "exact";
/// The baseline that applies the grader's direct rules, and stops.
pub const RULES: &str = "rules";
/// The baseline that applies each count of a board's statement for as long as one decides something. It has no
/// patterns, and leaves the connections out.
pub const UNIT: &str = "unit";
/// The exact solver's default budget of search nodes for a board.
pub const EXACT_NODES: u64 = 1_000_000;

/// A search baseline.
pub struct Method {
    pub name: &'static str,
    /// The default budget.
    pub evaluations: u64,
    /// The flags of [`Tuning`] that it reads.
    pub parameters: &'static [&'static str],
    pub run: fn(&Grid, &Tuning, u64, &mut Rng) -> Answer,
}

/// The baseline [`RULES`] of a puzzle.
pub(crate) const fn rules_baseline(run: fn(&Grid, &Tuning, u64, &mut Rng) -> Answer) -> Method {
    Method { name: RULES, evaluations: 1, parameters: &[], run }
}

/// The baselines' parameters. Each has a default of its solver's own.
#[derive(Args, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
#[command(next_help_heading = "Solver parameters")]
pub struct Tuning {
    /// Annealing's first temperature
    #[arg(long, value_name = "T")]
    pub temperature: Option<f64>,
    /// Annealing's last temperature, which it cools to geometrically over its budget
    #[arg(long, value_name = "T")]
    pub final_temperature: Option<f64>,
    /// Neighbours drawn for each action in a step [default: 10]
    #[arg(long, value_name = "N")]
    pub neighbours: Option<usize>,
    /// 2 (add, remove) or 3 (also move)
    #[arg(long, value_name = "N")]
    pub actions: Option<usize>,
    /// Whether the bulbs that a clue forces are placed first, and stay
    #[arg(long, value_enum)]
    pub start: Option<Start>,
    /// Individuals in a generation [default: 100]
    #[arg(long, value_name = "N")]
    pub population: Option<usize>,
    /// The share of a generation that stays [default: 0.3]
    #[arg(long, value_name = "SHARE")]
    pub elite: Option<f64>,
    /// The share of the others that come from crossing, and not from a swap [default: 0.5]
    #[arg(long, value_name = "SHARE")]
    pub crossover: Option<f64>,
    /// How strongly resampling favours a cell with a low penalty [default: 1]
    #[arg(long, value_name = "X")]
    pub pressure: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Start {
    Random,
    Forced,
}

impl Tuning {
    fn values(&self) -> serde_json::Map<String, serde_json::Value> {
        serde_json::to_value(self).ok().and_then(|value| value.as_object().cloned()).unwrap_or_default()
    }

    /// These parameters, with the one whose flag is `name` set to `value`.
    pub fn with(&self, name: &str, value: &str) -> Result<Tuning, String> {
        let mut values = self.values();
        values.insert(name.into(), serde_json::from_str(value).unwrap_or_else(|_| value.into()));
        serde_json::from_value(values.into()).map_err(|error| format!("cannot set {name} to {value}: {error}"))
    }

    /// Refuses a parameter that none of `solvers` reads, since it would change nothing.
    pub fn check_used(&self, solvers: &[&Solver]) -> Result<(), String> {
        let used = |name: &str| solvers.iter().filter_map(|solver| solver.method).any(|m| m.parameters.contains(&name));
        match self.values().into_iter().find(|(name, value)| !value.is_null() && !used(name)) {
            Some((name, _)) => Err(format!("--{name} is not a parameter of the chosen solver")),
            None => Ok(()),
        }
    }

    fn check_ranges(&self) -> Result<(), String> {
        let whole = |count: Option<usize>| count.map(|count| count as f64);
        let ranges = [
            ("temperature", self.temperature, 1e-9..=1e9),
            ("final-temperature", self.final_temperature, 1e-9..=1e9),
            ("neighbours", whole(self.neighbours), 1.0..=1e6),
            ("actions", whole(self.actions), 2.0..=3.0),
            ("population", whole(self.population), 2.0..=1e5),
            ("elite", self.elite, 0.0..=0.99),
            ("crossover", self.crossover, 0.0..=1.0),
            ("pressure", self.pressure, 0.0..=100.0),
        ];
        match ranges.into_iter().find(|(_, value, range)| value.is_some_and(|value| !range.contains(&value))) {
            Some((name, _, range)) => Err(format!("--{name} must lie between {} and {}", range.start(), range.end())),
            None => Ok(()),
        }
    }

    /// The cooling schedule, from the flags or else from these two temperatures.
    pub(crate) fn cooling(&self, first: f64, last: f64, budget: u64) -> Cooling {
        let first = self.temperature.unwrap_or(first);
        let last = self.final_temperature.unwrap_or(last.min(first));
        Cooling { first, rate: (last / first).ln() / budget.max(1) as f64 }
    }
}

pub(crate) struct Cooling {
    first: f64,
    rate: f64,
}

impl Cooling {
    /// Whether to take a step that gains `change`, after so many evaluations.
    pub fn accepts(&self, change: f64, evaluations: u64, rng: &mut Rng) -> bool {
        change >= 0.0 || rng.random::<f64>() < (change / (self.first * (self.rate * evaluations as f64).exp())).exp()
    }
}

/// A solver with its parameters, budget and seed.
#[derive(Clone)]
pub struct Solver {
    puzzle: &'static dyn Puzzle,
    name: &'static str,
    /// `None` for the two that every puzzle has: [`EXACT`] and [`UNIT`].
    method: Option<&'static Method>,
    tuning: Tuning,
    budget: u64,
    seed: u64,
}

impl Solver {
    pub fn exact(puzzle: &'static dyn Puzzle) -> Solver {
        Solver { puzzle, name: EXACT, method: None, tuning: Tuning::default(), budget: EXACT_NODES, seed: 0 }
    }

    pub fn new(
        puzzle: &'static dyn Puzzle,
        name: &str,
        tuning: &Tuning,
        budget: Option<u64>,
    ) -> Result<Solver, String> {
        tuning.check_ranges()?;
        let method = puzzle.facts().methods.iter().find(|method| method.name == name);
        let names = Solver::names(puzzle);
        let Some(&name) = names.iter().find(|&&known| known == name) else {
            return Err(format!("{} has no solver '{name}'; it has {}", puzzle.facts().title, names.join(", ")));
        };
        let budget = budget.unwrap_or(method.map_or(EXACT_NODES, |method| method.evaluations));
        Ok(Solver { puzzle, name, method, tuning: tuning.clone(), budget, seed: 0 })
    }

    pub fn names(puzzle: &dyn Puzzle) -> Vec<&'static str> {
        [EXACT].into_iter().chain(puzzle.facts().methods.iter().map(|method| method.name)).chain([UNIT]).collect()
    }

    pub fn seeded(self, seed: u64) -> Solver {
        Solver { seed, ..self }
    }

    pub fn is_exact(&self) -> bool {
        self.name == EXACT
    }

    pub fn solve(&self, board: &Grid) -> Answer {
        if self.name == UNIT {
            return by_unit_propagation(self.puzzle, board).unwrap_or_default();
        }
        let Some(method) = self.method else {
            let found = self.puzzle.solve(board, 2, self.budget);
            let work = Work { evaluations: found.nodes, ..Work::default() };
            return Answer { proved: found.proved.then_some(found.count), grid: found.first, work };
        };
        (method.run)(board, &self.tuning, self.budget, &mut board_rng(self.seed, board))
    }
}

fn by_unit_propagation(puzzle: &dyn Puzzle, board: &Grid) -> Option<Answer> {
    let (values, waves) = puzzle.statement(board).propagate_units()?;
    let belief = |value: Option<bool>| value.map_or(0.0, |yes| if yes { 1.0 } else { -1.0 });
    let grid = puzzle.decode(board, &values.into_iter().map(belief).collect::<Vec<f32>>());
    Some(Answer::attempt(grid, Work { evaluations: 1, moves: waves.into(), rollbacks: 0 }))
}

/// What the direct rules make of a position. A board that breaks them has no answer.
pub(crate) fn settled<P: Position>(start: Option<P>, grid: impl FnOnce(P) -> Grid) -> Answer {
    let settled = start.and_then(|mut position| Some((position.settle()?, position)));
    settled.map_or_else(Answer::default, |(waves, position)| {
        Answer::attempt(grid(position), Work { evaluations: 1, moves: waves.into(), rollbacks: 0 })
    })
}

/// Random numbers for work on one board, wherever it stands in its file.
pub fn board_rng(seed: u64, board: &Grid) -> Rng {
    seeded(seed, Stream::Search, board.cells.iter().fold(0, |hash, &code| combine(hash, code.into())))
}

impl Answerer for Solver {
    fn is_deterministic(&self) -> bool {
        self.method.is_none_or(|method| self.puzzle.deterministic_methods().contains(&method.name))
    }

    fn answer(&self, boards: &[Grid]) -> Vec<Answer> {
        boards.iter().map(|board| self.solve(board)).collect()
    }
}
