//! Intervals and two-sided tests.

use serde::Serialize;
use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, FisherSnedecor, StudentsT};
use statrs::function::factorial::ln_binomial;

/// The 95% Wilson interval of a share. Where a trial scores between 0 and 1, it errs on the wide side.
pub(crate) fn wilson_interval(sum: f64, trials: usize) -> [f64; 2] {
    const Z: f64 = 1.959_963_984_540_054;
    let (k, n) = (sum, trials as f64);
    let centre = (k + Z * Z / 2.0) / (n + Z * Z);
    let reach = Z / (n + Z * Z) * (k * (n - k) / n.max(1.0) + Z * Z / 4.0).sqrt();
    [if k == 0.0 { 0.0 } else { centre - reach }, if k == n { 1.0 } else { centre + reach }]
}

/// A share solved, as the mean over some seeds, and its 95% interval.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    pub const MEANING: &str = "A share is the mean over any seeds. In brackets is its 95% interval, which allows for the \
        sample of boards and for the spread between seeds";

    /// Wilson's interval for the boards, and Student's for the seeds, added as independent errors.
    pub fn of(share_of_each_seed: &[f64], boards: usize) -> Estimate {
        const UPPER_QUANTILE: f64 = 0.975;
        let (mean, variance, seeds) = moments(share_of_each_seed);
        let [low, high] = wilson_interval(mean * boards as f64, boards);
        let student = StudentsT::new(0.0, 1.0, seeds - 1.0).map_or(0.0, |t| t.inverse_cdf(UPPER_QUANTILE));
        let of_seeds = student * (variance / seeds).sqrt();
        let (below, above) = ((mean - low).hypot(of_seeds), (high - mean).hypot(of_seeds));
        Estimate { mean, low: (mean - below).max(0.0), high: (mean + above).min(1.0) }
    }

    /// In percent.
    pub fn brackets(self) -> String {
        format!("({:.1}-{:.1})", 100.0 * self.low, 100.0 * self.high)
    }
}

/// The chance that at least one of `k` samples, drawn from these without replacement, is right: the unbiased pass@k.
pub(crate) fn pass_at(k: usize, samples: usize, right: usize) -> f64 {
    let wrong = samples - right;
    let all_wrong = (0..k).map(|drawn| wrong.saturating_sub(drawn) as f64 / (samples - drawn) as f64);
    1.0 - all_wrong.product::<f64>()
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
pub(crate) fn f_test(a: &[f64], b: &[f64]) -> Test {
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

pub(crate) fn pooled_t_test(a: &[f64], b: &[f64]) -> Test {
    let ((mean_a, var_a, n_a), (mean_b, var_b, n_b)) = (moments(a), moments(b));
    let pooled = ((n_a - 1.0) * var_a + (n_b - 1.0) * var_b) / (n_a + n_b - 2.0);
    Test::t(mean_a - mean_b, pooled * (1.0 / n_a + 1.0 / n_b), n_a + n_b - 2.0)
}

pub(crate) fn welch_t_test(a: &[f64], b: &[f64]) -> Test {
    let ((mean_a, var_a, n_a), (mean_b, var_b, n_b)) = (moments(a), moments(b));
    let (part_a, part_b) = (var_a / n_a, var_b / n_b);
    let freedom = (part_a + part_b).powi(2) / (part_a.powi(2) / (n_a - 1.0) + part_b.powi(2) / (n_b - 1.0));
    Test::t(mean_a - mean_b, part_a + part_b, freedom)
}

pub(crate) fn paired_t_test(a: &[f64], b: &[f64]) -> Test {
    let (mean, variance, count) = moments(&a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>());
    Test::t(mean, variance / count, count - 1.0)
}

/// The exact test of paired values by the signs of their differences. On successes and failures it is McNemar's.
/// The statistic is the mean difference.
pub(crate) fn sign_test(a: &[f64], b: &[f64]) -> Test {
    let differences: Vec<f64> = a.iter().zip(b).map(|(a, b)| a - b).collect();
    let above = differences.iter().filter(|&&difference| difference > 0.0).count() as u64;
    let below = differences.iter().filter(|&&difference| difference < 0.0).count() as u64;
    let tail = Binomial::new(0.5, above + below).map_or(1.0, |signs| signs.cdf(above.min(below)));
    Test { statistic: Some(Spread::of(&differences).mean), p: (2.0 * tail).min(1.0) }
}

/// Fisher's exact test of two samples of successes (1) and failures (0). The statistic is the difference in shares.
pub(crate) fn fisher_test(a: &[f64], b: &[f64]) -> Test {
    /// Tables that are as likely as the observed one must count, despite rounding.
    const SLACK: f64 = 1e-7;
    let [in_a, in_b] = [a, b].map(|sample| sample.iter().sum::<f64>() as u64);
    let (size_a, size_b, successes) = (a.len() as u64, b.len() as u64, in_a + in_b);
    let log_chance = |in_a: u64| {
        ln_binomial(size_a, in_a) + ln_binomial(size_b, successes - in_a) - ln_binomial(size_a + size_b, successes)
    };
    let tables = (successes.saturating_sub(size_b)..=successes.min(size_a)).map(log_chance);
    let p: f64 = tables.filter(|&table| table <= log_chance(in_a) + SLACK).map(f64::exp).sum();
    Test { statistic: Some(Spread::of(a).mean - Spread::of(b).mean), p: p.min(1.0) }
}
