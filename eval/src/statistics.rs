//! Intervals and two-sided tests.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, FisherSnedecor, StudentsT};

/// The 95% Wilson interval of a share.
pub fn wilson_interval(successes: usize, trials: usize) -> [f64; 2] {
    const Z: f64 = 1.959_963_984_540_054;
    let (k, n) = (successes as f64, trials as f64);
    let centre = (k + Z * Z / 2.0) / (n + Z * Z);
    let reach = Z / (n + Z * Z) * (k * (n - k) / n.max(1.0) + Z * Z / 4.0).sqrt();
    [if successes == 0 { 0.0 } else { centre - reach }, if successes == trials { 1.0 } else { centre + reach }]
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Spread {
    pub mean: f64,
    /// The sample standard deviation, or 0 for one value.
    pub sd: f64,
    pub min: f64,
    pub max: f64,
}

impl Spread {
    pub fn of(values: &[f64]) -> Spread {
        let [min, max] = [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick).unwrap_or(0.0));
        // Equal values must give a spread of exactly 0, which rounding in the sums would spoil.
        if max - min <= 1e-12 * max.abs() {
            return Spread { mean: min, sd: 0.0, min, max };
        }
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        Spread {
            mean,
            sd: (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt(),
            min,
            max,
        }
    }
}

/// Where a variance of 0 leaves the statistic undefined, `p` is its limit: 1 if the samples agree, and 0 if not.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Test {
    pub statistic: Option<f64>,
    pub p: f64,
}

impl Test {
    fn undefined(agree: bool) -> Test {
        Test { statistic: None, p: f64::from(agree) }
    }

    fn t(difference: f64, variance: f64, freedom: f64) -> Test {
        let statistic = difference / variance.sqrt();
        match StudentsT::new(0.0, 1.0, freedom) {
            Ok(distribution) if variance > 0.0 => {
                Test { statistic: Some(statistic), p: 2.0 * distribution.sf(statistic.abs()) }
            }
            _ => Test::undefined(difference.abs() < 1e-9),
        }
    }
}

/// The mean, the variance and the count.
fn moments(values: &[f64]) -> (f64, f64, f64) {
    let Spread { mean, sd, .. } = Spread::of(values);
    (mean, sd * sd, values.len() as f64)
}

/// Whether two variances differ. Like the other tests, it needs two or more values in each sample.
pub fn f_test(a: &[f64], b: &[f64]) -> Test {
    let ((_, var_a, n_a), (_, var_b, n_b)) = (moments(a), moments(b));
    let statistic = var_a / var_b;
    match FisherSnedecor::new(n_a - 1.0, n_b - 1.0) {
        Ok(distribution) if var_a > 0.0 && var_b > 0.0 => Test {
            statistic: Some(statistic),
            p: (2.0 * distribution.cdf(statistic).min(distribution.sf(statistic))).min(1.0),
        },
        _ => Test::undefined(var_a == var_b),
    }
}

pub fn pooled_t_test(a: &[f64], b: &[f64]) -> Test {
    let ((mean_a, var_a, n_a), (mean_b, var_b, n_b)) = (moments(a), moments(b));
    let pooled = ((n_a - 1.0) * var_a + (n_b - 1.0) * var_b) / (n_a + n_b - 2.0);
    Test::t(mean_a - mean_b, pooled * (1.0 / n_a + 1.0 / n_b), n_a + n_b - 2.0)
}

pub fn welch_t_test(a: &[f64], b: &[f64]) -> Test {
    let ((mean_a, var_a, n_a), (mean_b, var_b, n_b)) = (moments(a), moments(b));
    let (part_a, part_b) = (var_a / n_a, var_b / n_b);
    let freedom = (part_a + part_b).powi(2) / (part_a.powi(2) / (n_a - 1.0) + part_b.powi(2) / (n_b - 1.0));
    Test::t(mean_a - mean_b, part_a + part_b, freedom)
}

pub fn paired_t_test(a: &[f64], b: &[f64]) -> Test {
    let (mean, variance, count) = moments(&a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>());
    Test::t(mean, variance / count, count - 1.0)
}
