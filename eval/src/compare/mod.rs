//! Running solvers and models on the same boards over many seeds, and testing the differences.

use crate::exam::as_map;
use crate::plot::{Plot, Series};
use crate::statistics::{Spread, Test, f_test, paired_t_test, pooled_t_test, welch_t_test};
use gridsmith_data::export::spreadsheet_text;
use gridsmith_data::files::{self, Existing, Lock};
use gridsmith_data::{Context, Progress, Result};
use gridsmith_puzzles::{Answerer, Grid, Puzzle, Work};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

/// Below this p of the F-test, the variances count as unequal.
const SIGNIFICANCE: f64 = 0.05;
const JSON: &str = "compare.json";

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
    /// Boards times seeds.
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
}

#[derive(Serialize)]
pub struct Pair {
    pub a: String,
    pub b: String,
    /// `fitness` or `evaluations`.
    pub measure: &'static str,
    pub f_test: Test,
    /// On one board, `pooled` or `welch` as the F-test suggests. On many, `paired`, over each board's mean.
    pub kind: &'static str,
    pub t_test: Test,
}

#[derive(Serialize)]
pub struct Comparison {
    pub boards: usize,
    #[serde(serialize_with = "as_map")]
    pub solvers: Vec<(String, Results)>,
    pub tests: Vec<Pair>,
}

type Measure = (&'static str, fn(&Trial) -> f64);
const FITNESS: Measure = ("fitness", |trial| trial.fitness);
const EVALUATIONS: Measure = ("evaluations", |trial| trial.work.evaluations as f64);

impl Comparison {
    /// Runs each contender on each board with each of `seeds`, on all threads.
    pub fn run(
        puzzle: &dyn Puzzle,
        contenders: &[Contender],
        boards: &[Grid],
        seeds: std::ops::Range<u64>,
        progress: Progress,
    ) -> Comparison {
        let done = AtomicU64::new(0);
        let plan: Vec<(usize, u64)> =
            (0..boards.len()).flat_map(|board| seeds.clone().map(move |seed| (board, seed))).collect();
        let run_contender = |contender: &Contender| {
            let trial = |&(board, seed): &(usize, u64)| {
                let (answerer, started) = ((contender.with_seed)(seed), Instant::now());
                let answer = answerer.answer(&boards[board..=board]).remove(0);
                let seconds = started.elapsed().as_secs_f64();
                progress(done.fetch_add(1, Ordering::Relaxed) + 1);
                let solved = answer.grid.as_ref().is_some_and(|grid| puzzle.is_solution(&boards[board], grid));
                let fitness = puzzle.fitness(&boards[board], answer.grid.as_ref().unwrap_or(&boards[board]));
                Trial { board, seed, solved, fitness, work: answer.work, seconds }
            };
            (contender.name.clone(), Results::of(plan.par_iter().with_max_len(1).map(trial).collect()))
        };
        let solvers: Vec<(String, Results)> = contenders.iter().map(run_contender).collect();

        let mut tests = Vec::new();
        for (at, (a, first)) in solvers.iter().enumerate().filter(|_| plan.len() > 1) {
            for (b, second) in &solvers[at + 1..] {
                for (measure, value) in [FITNESS, EVALUATIONS] {
                    // Runs on one board are not independent of each other, so on many boards each counts once.
                    let group = if boards.len() == 1 { 1 } else { plan.len() / boards.len() };
                    let mean = |trials: &[Trial]| trials.iter().map(value).sum::<f64>() / group as f64;
                    let [x, y] =
                        [first, second].map(|results| results.trials.chunks(group).map(mean).collect::<Vec<_>>());
                    let f_test = f_test(&x, &y);
                    let (kind, t_test) = match boards.len() {
                        1 if f_test.p < SIGNIFICANCE => ("welch", welch_t_test(&x, &y)),
                        1 => ("pooled", pooled_t_test(&x, &y)),
                        _ => ("paired", paired_t_test(&x, &y)),
                    };
                    tests.push(Pair { a: a.clone(), b: b.clone(), measure, f_test, kind, t_test });
                }
            }
        }
        Comparison { boards: boards.len(), solvers, tests }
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

/// What a study looks like, kept so that a finished one need not be run again for a report.
#[derive(Serialize, Deserialize)]
pub struct Figures {
    pub request: String,
    pub tables: Vec<Vec<Vec<String>>>,
    pub plots: Vec<(String, Plot)>,
}

impl Study {
    /// Each comparison, and the swept value that it is for.
    pub fn comparisons(&self) -> Vec<(&str, &Comparison)> {
        match self {
            Study::Single(comparison) => vec![("", comparison)],
            Study::Sweep { points, .. } => points.iter().map(|point| (&*point.value, &point.comparison)).collect(),
        }
    }

    /// The results and the tests, each with a row of headings.
    pub fn tables(&self) -> Vec<Vec<Vec<String>>> {
        let swept = if let Study::Sweep { sweep, .. } = self { Some(&**sweep) } else { None };
        let row = |value: &str, cells: Vec<String>| {
            swept.map(|_| value.to_string()).into_iter().chain(cells).collect::<Vec<_>>()
        };
        let headings =
            |names: &[&str]| row(swept.unwrap_or_default(), names.iter().map(|name| name.to_string()).collect());
        let mut results =
            vec![headings(&["solver", "solved", "best fitness", "evaluations", "moves", "rollbacks", "time"])];
        let mut tests = vec![headings(&["pair", "measure", "F", "p", "t-test", "t", "p"])];
        for (value, comparison) in self.comparisons() {
            for (name, of) in &comparison.solvers {
                let mut cells = vec![
                    name.clone(),
                    format!("{}/{}", of.solved, of.runs),
                    format!("{:.2} ± {:.2}", of.fitness.mean, of.fitness.sd),
                ];
                cells.extend(
                    [of.evaluations, of.moves, of.rollbacks].map(|work| format!("{:.0} ± {:.0}", work.mean, work.sd)),
                );
                cells.push(format!("{} ± {}", crate::duration(of.seconds.mean), crate::duration(of.seconds.sd)));
                results.push(row(value, cells));
            }
            for Pair { a, b, measure, f_test, kind, t_test } in &comparison.tests {
                let [f, t] = [f_test, t_test]
                    .map(|test| test.statistic.map_or("no variance".into(), |statistic| format!("{statistic:.2}")));
                let [f_p, t_p] = [f_test.p, t_test.p]
                    .map(|p| if p == 0.0 || p >= 0.001 { format!("{p:.3}") } else { format!("{p:.1e}") });
                tests.push(row(
                    value,
                    vec![format!("{a} vs {b}"), measure.to_string(), f, f_p, kind.to_string(), t, t_p],
                ));
            }
        }
        [results, tests].into_iter().filter(|table| table.len() > 1).collect()
    }

    /// Each plot, and the name of its file.
    pub fn plots(&self) -> Vec<(String, Plot)> {
        let (sweep, points) = match self {
            Study::Sweep { sweep, points } => (sweep, points),
            Study::Single(comparison) => {
                let sorted = |(label, value): Measure, log| {
                    let series = comparison.solvers.iter().map(|(name, results)| {
                        let mut values: Vec<f64> = results.trials.iter().map(value).collect();
                        values.sort_by(f64::total_cmp);
                        Series::new(name, (1..).map(f64::from).zip(values))
                    });
                    (label.to_string(), Plot { log_y: log, ..Plot::new("runs, in rising order", label, series) })
                };
                return vec![
                    sorted(FITNESS, false),
                    sorted(EVALUATIONS, true),
                    sorted(("seconds", |trial| trial.seconds), true),
                ];
            }
        };
        let numbers: Option<Vec<f64>> = points.iter().map(|point| point.value.parse().ok()).collect();
        let ticks =
            if numbers.is_some() { Vec::new() } else { points.iter().map(|point| point.value.clone()).collect() };
        let xs = numbers.unwrap_or_else(|| (0..points.len()).map(|at| at as f64).collect());
        let plot = |label: &str, log_y, value: fn(&Results) -> f64| {
            let series = points[0].comparison.solvers.iter().enumerate().map(|(at, (name, _))| {
                Series::new(
                    name,
                    xs.iter().copied().zip(points.iter().map(|point| value(&point.comparison.solvers[at].1))),
                )
            });
            (label.replace(' ', "-"), Plot { log_y, ticks: ticks.clone(), ..Plot::new(sweep, label, series) })
        };
        vec![
            plot("share solved", false, |results| results.share_solved),
            plot("fitness", false, |results| results.fitness.mean),
            plot("evaluations", true, |results| results.evaluations.mean),
            plot("seconds", true, |results| results.seconds.mean),
        ]
    }

    /// Takes the folder for a study's files, before the work is done.
    pub fn claim(folder: &Path) -> Result<Lock> {
        let lock = Lock::folder(folder, &[JSON])?;
        let path = folder.join(JSON);
        if path.exists() && !std::fs::read_to_string(&path).at(&path)?.contains("\"evaluations_per_second\"") {
            return Err("this command did not make it: choose another --out").at(&path);
        }
        Ok(lock)
    }

    /// Writes `compare.json`, `runs.csv` with a row for each run, and the plots, into a claimed folder.
    pub fn write(&self, folder: &Path) -> Result<()> {
        files::write_json(&folder.join(JSON), Existing::Replace, self)?;
        let path = folder.join("runs.csv");
        files::write_with(&path, Existing::ReplaceMarked("solver,value,board,seed"), |out| {
            let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(out);
            table
                .write_record("solver value board seed solved fitness evaluations moves rollbacks seconds".split(' '))
                .at(&path)?;
            for (value, comparison) in self.comparisons() {
                for (name, results) in &comparison.solvers {
                    for &Trial { board, seed, solved, fitness, work, seconds } in &results.trials {
                        let texts = (spreadsheet_text(name), spreadsheet_text(value));
                        table.serialize((texts, board + 1, seed, solved, fitness, work, seconds)).at(&path)?;
                    }
                }
            }
            table.flush().at(&path)
        })?;
        let write =
            |(name, plot): (String, Plot)| crate::draw::write_svg(&folder.join(format!("{name}.svg")), &plot.svg());
        self.plots().into_iter().try_for_each(write)
    }
}
