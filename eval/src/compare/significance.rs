//! Whether two contenders differ by more than chance.

use super::{EVALUATIONS, FITNESS, Measure, Results, SOLVED};
use crate::statistics::{Test, f_test, fisher_test, paired_t_test, pooled_t_test, sign_test, welch_t_test};
use serde::Serialize;

/// Below this p of the F-test, the variances count as unequal.
const SIGNIFICANCE: f64 = 0.05;

#[derive(Serialize)]
pub struct Pair {
    pub a: String,
    pub b: String,
    /// `fitness`, `evaluations` or `solved`.
    pub measure: &'static str,
    pub f_test: Test,
    /// Which test `t_test` is. On one board, `pooled` or `welch` as the F-test suggests. On many, `paired`, over each
    /// board's mean. For `solved` the tests are exact: `fisher` on one board, and `sign` on many.
    pub kind: &'static str,
    pub t_test: Test,
}

/// The tests of every pair: first of fitness and evaluations, then of boards solved.
pub(super) fn test_pairs(solvers: &[(String, Results)], boards: usize) -> Vec<Pair> {
    let mut tests = Vec::new();
    for measures in [&[FITNESS, EVALUATIONS][..], &[SOLVED]] {
        for (at, first) in solvers.iter().enumerate() {
            // One run against one run can be compared, but not tested.
            for second in solvers[at + 1..].iter().filter(|second| first.1.runs.max(second.1.runs) > 1) {
                let has_work = !first.1.is_from_elsewhere && !second.1.is_from_elsewhere;
                let known = measures.iter().filter(|measure| has_work || measure.0 != EVALUATIONS.0);
                tests.extend(known.map(|&measure| test_pair(first, second, measure, boards)));
            }
        }
    }
    tests
}

fn test_pair(
    (a, first): &(String, Results),
    (b, second): &(String, Results),
    (measure, value): Measure,
    boards: usize,
) -> Pair {
    // Runs on one board are not independent of each other, so on many boards each counts once.
    let sample = |results: &Results| -> Vec<f64> {
        let groups = results.trials.chunk_by(|one, next| boards > 1 && one.board == next.board);
        groups.map(|trials| trials.iter().map(value).sum::<f64>() / trials.len() as f64).collect()
    };
    let (x, y) = (sample(first), sample(second));
    // A deterministic method's one value has no variance, which makes Welch's test that of one sample.
    let [wide_x, wide_y] = [&x, &y].map(|values| values.repeat(if values.len() == 1 { 2 } else { 1 }));
    let f_test = f_test(&wide_x, &wide_y);
    let (kind, t_test) = match (measure == SOLVED.0, boards) {
        (true, 1) => ("fisher", fisher_test(&x, &y)),
        (true, _) => ("sign", sign_test(&x, &y)),
        (false, 1) if f_test.p < SIGNIFICANCE => ("welch", welch_t_test(&wide_x, &wide_y)),
        (false, 1) => ("pooled", pooled_t_test(&wide_x, &wide_y)),
        (false, _) => ("paired", paired_t_test(&x, &y)),
    };
    Pair { a: a.clone(), b: b.clone(), measure, f_test, kind, t_test }
}
