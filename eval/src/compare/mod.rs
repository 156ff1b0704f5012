//! Running solvers and models on the same boards over many seeds, and testing the differences.

mod figures;
mod folder;
mod options;
mod significance;

use crate::answers::Submission;
use crate::statistics::Spread;
pub use figures::Figures;
use gridsmith_data::Progress;
use gridsmith_puzzles::{Answerer, Grid, Puzzle, Work};
pub use options::CompareOptions;
use rayon::prelude::*;
use serde::Serialize;
pub use significance::Pair;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

/// Makes a solver or a model that draws its random numbers from the given seed.
pub type WithSeed = Box<dyn Fn(u64) -> Box<dyn Answerer> + Sync>;

pub struct Contender {
    pub name: String,
    pub with_seed: WithSeed,
}

/// One run of one contender on one board.
#[derive(Clone, Copy)]
struct Trial {
    board: usize,
    seed: u64,
    solved: bool,
    fitness: f64,
    work: Work,
    seconds: f64,
}

#[derive(Serialize)]
pub struct Results {
    /// Boards times seeds. A deterministic method runs once on each board.
    pub runs: usize,
    pub solved: usize,
    pub share_solved: f64,
    /// The best fitness of each run, where 100 is a solution.
    pub fitness: Spread,
    pub evaluations: Spread,
    pub moves: Spread,
    pub rollbacks: Spread,
    pub seconds: Spread,
    pub evaluations_per_second: f64,
    #[serde(skip)]
    trials: Vec<Trial>,
    #[serde(skip)]
    is_from_elsewhere: bool,
}

#[derive(Serialize)]
pub struct Comparison {
    pub boards: usize,
    #[serde(serialize_with = "as_map")]
    pub solvers: Vec<(String, Results)>,
    pub tests: Vec<Pair>,
}

fn as_map<S: serde::Serializer>(solvers: &[(String, Results)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(solvers.iter().map(|(name, results)| (name, results)))
}

type Measure = (&'static str, fn(&Trial) -> f64);
const FITNESS: Measure = ("fitness", |trial| trial.fitness);
const SOLVED: Measure = ("solved", |trial| trial.solved.into());
const EVALUATIONS: Measure = ("evaluations", |trial| trial.work.evaluations as f64);

impl Comparison {
    /// Runs each contender on each board with each of `seeds`, on all threads. Further runs of a deterministic one would
    /// only repeat the first and look like more evidence, so it gets just the first seed.
    pub fn run(
        puzzle: &dyn Puzzle,
        contenders: &[Contender],
        boards: &[Grid],
        seeds: Range<u64>,
        progress: Progress,
    ) -> Comparison {
        let done = AtomicU64::new(0);
        let run_contender = |contender: &Contender| {
            let is_deterministic = (contender.with_seed)(seeds.start).is_deterministic();
            let seeds_in_a_run = if is_deterministic { (seeds.end - seeds.start).max(1) } else { 1 };
            let own_seeds = || seeds.clone().step_by(seeds_in_a_run as usize);
            let runs: Vec<(usize, u64)> =
                (0..boards.len()).flat_map(|board| own_seeds().map(move |seed| (board, seed))).collect();
            let trial = |&(board, seed): &(usize, u64)| {
                let (answerer, started) = ((contender.with_seed)(seed), Instant::now());
                let answer = answerer.answer(&boards[board..=board]).remove(0);
                let seconds = started.elapsed().as_secs_f64();
                progress(done.fetch_add(seeds_in_a_run, Ordering::Relaxed) + seeds_in_a_run);
                let solved = answer.grid.as_ref().is_some_and(|grid| puzzle.is_solution(&boards[board], grid));
                let fitness = puzzle.fitness(&boards[board], answer.grid.as_ref().unwrap_or(&boards[board]));
                Trial { board, seed, solved, fitness, work: answer.work, seconds }
            };
            (contender.name.clone(), Results::of(runs.par_iter().with_max_len(1).map(trial).collect()))
        };
        let solvers: Vec<(String, Results)> = contenders.iter().map(run_contender).collect();
        let tests = significance::test_pairs(&solvers, boards.len());
        Comparison { boards: boards.len(), solvers, tests }
    }

    /// Adds a model by its answers to the same boards, in a file for each seed. Each answer counts as a run.
    pub(crate) fn add_answers(&mut self, puzzle: &dyn Puzzle, name: &str, seeds: &[&Submission]) {
        let mut trials = Vec::new();
        for board in 0..self.boards {
            let samples = seeds.iter().flat_map(|seed| &seed.boards[board].samples);
            for (seed, (analysis, solved)) in (0..).zip(samples) {
                let cells = &seeds[0].boards[board].example.board;
                let fitness = puzzle.fitness(cells, analysis.prediction.as_ref().unwrap_or(cells));
                trials.push(Trial { board, seed, solved: *solved, fitness, work: Work::default(), seconds: 0.0 });
            }
        }
        self.solvers.push((name.into(), Results { is_from_elsewhere: true, ..Results::of(trials) }));
        self.tests = significance::test_pairs(&self.solvers, self.boards);
    }
}

impl Results {
    fn of(trials: Vec<Trial>) -> Results {
        let spread = |value: fn(&Trial) -> f64| Spread::of(&trials.iter().map(value).collect::<Vec<_>>());
        let (runs, solved) = (trials.len(), trials.iter().filter(|trial| trial.solved).count());
        let (evaluations, seconds) = (spread(EVALUATIONS.1), spread(|trial| trial.seconds));
        Results {
            runs,
            solved,
            share_solved: solved as f64 / runs as f64,
            fitness: spread(FITNESS.1),
            moves: spread(|trial| trial.work.moves as f64),
            rollbacks: spread(|trial| trial.work.rollbacks as f64),
            evaluations_per_second: evaluations.mean / seconds.mean,
            evaluations,
            seconds,
            trials,
            is_from_elsewhere: false,
        }
    }
}

/// One comparison, or one for each value of a swept setting.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Study {
    Single(Comparison),
    Sweep { sweep: String, points: Vec<Point> },
}

#[derive(Serialize)]
pub struct Point {
    pub value: String,
    #[serde(flatten)]
    pub comparison: Comparison,
}

impl Study {
    /// Each comparison, and the swept value that it is for.
    pub fn comparisons(&self) -> Vec<(&str, &Comparison)> {
        match self {
            Study::Single(comparison) => vec![("", comparison)],
            Study::Sweep { points, .. } => points.iter().map(|point| (&*point.value, &point.comparison)).collect(),
        }
    }
}
