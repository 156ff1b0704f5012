//! The plots that set a model's answers beside a player's reasoning.

use super::plot::{Plot, Series};
use super::tables::groups::{CONSTANT_GUESS, Styles};
use crate::Assessment;
use crate::score::mistakes::Wave;
use std::collections::BTreeMap;

/// A point that stands for fewer boards or cells is left out.
const FEWEST: usize = 5;

/// Of the last set.
pub(super) fn plots(run: &Assessment, styles: &Styles) -> Vec<Plot> {
    let Some(set) = run.evaluation.sets.last() else { return Vec::new() };
    let waves = set.score.mistakes.by_wave();
    let by_wave = |name: &str, share: fn(&Wave) -> f64| {
        let waves = waves.iter().filter(|wave| wave.cells >= FEWEST);
        Series::new(name, waves.map(|wave| (f64::from(wave.wave), 100.0 * share(wave))))
    };
    let by_wave = [
        styles.of_shares(&run.name, by_wave(set.name, |wave| wave.cell_accuracy)),
        styles.of_shares(CONSTANT_GUESS, by_wave(CONSTANT_GUESS, |wave| wave.constant_guess)).dashed(),
    ];
    let by_effort = set.score.by_effort.iter().filter(|(_, counts)| counts.boards >= FEWEST);
    let by_effort = by_effort.map(|(&most, counts)| (f64::from(most), 100.0 * counts.share_solved().shown()));
    let by_effort = styles.of_shares(&run.name, Series::new(set.name, by_effort));
    let settling = Series::new(set.name, means(run.replays.settling.iter().map(|&(wave, loops)| (wave, loops as f64))));
    vec![
        Plot::new("wave that decides a cell", "% of cells right", by_wave),
        Plot { log_x: true, ..Plot::new("effort, up to", "% of boards solved", [by_effort]) },
        Plot::new("wave that decides a cell", "mean loop in which it settles", [styles.of_model(&run.name, settling)]),
    ]
}

/// The mean of the values of each key.
fn means(pairs: impl Iterator<Item = (u32, f64)>) -> Vec<(f64, f64)> {
    let mut values: BTreeMap<u32, Vec<f64>> = BTreeMap::new();
    pairs.for_each(|(key, value)| values.entry(key).or_default().push(value));
    let enough = values.into_iter().filter(|(_, values)| values.len() >= FEWEST);
    enough.map(|(key, values)| (f64::from(key), values.iter().sum::<f64>() / values.len() as f64)).collect()
}
