//! A study as tables and plots.

use super::{EVALUATIONS, FITNESS, Measure, Pair, Results, Study};
use crate::report::plot::{Plot, Series};
use serde::{Deserialize, Serialize};

/// The later columns are of work, which answers from elsewhere do not state.
const COLUMNS_OF_ANSWERS: usize = 3;
const SHARE_SOLVED: &str = "share solved";

/// What a study looks like, kept so that a finished one need not be run again for a report.
#[derive(Serialize, Deserialize)]
pub struct Figures {
    pub request: String,
    pub tables: Vec<Vec<Vec<String>>>,
    pub plots: Vec<(String, Plot)>,
}

impl Study {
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
        let mut tests = vec![headings(&["pair", "measure", "F", "p", "test", "t or difference", "p"])];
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
                if of.is_from_elsewhere {
                    cells[COLUMNS_OF_ANSWERS..].fill("-".into());
                }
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
        let mut plots = self.all_plots();
        plots.retain(|(_, plot)| plot.has_a_line());
        plots
    }

    fn all_plots(&self) -> Vec<(String, Plot)> {
        let (sweep, points) = match self {
            Study::Sweep { sweep, points } => (sweep, points),
            Study::Single(comparison) => {
                let sorted = |(label, value): Measure, log| {
                    let series = comparison.solvers.iter().enumerate().map(|(model, (name, results))| {
                        let mut values: Vec<f64> = results.trials.iter().map(value).collect();
                        values.sort_by(f64::total_cmp);
                        Series::new(name, (1..).map(f64::from).zip(values)).of_model(model)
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
                let values = points.iter().map(|point| value(&point.comparison.solvers[at].1));
                let series = Series::new(name, xs.iter().copied().zip(values)).of_model(at);
                if label == SHARE_SOLVED { series.out_of(1.0) } else { series }
            });
            (label.replace(' ', "-"), Plot { log_y, ticks: ticks.clone(), ..Plot::new(sweep, label, series) })
        };
        vec![
            plot(SHARE_SOLVED, false, |results| results.share_solved),
            plot("fitness", false, |results| results.fitness.mean),
            plot("evaluations", true, |results| results.evaluations.mean),
            plot("seconds", true, |results| results.seconds.mean),
        ]
    }
}
