//! The plots that set a model's answers beside a player's reasoning.

use super::Assessment;
use crate::Wave;
use crate::plot::{Plot, Series};
use crate::study::{CONSTANT_GUESS, Styles};
use gridsmith_data::Example;
use gridsmith_puzzles::explain::Detail;
use gridsmith_puzzles::{Grid, Puzzle};
use std::collections::BTreeMap;

/// A point that stands for fewer boards or cells is left out.
const FEWEST: usize = 5;

/// For each cell of a board that a looped model solves: its wave, and the loop from which the model has it right.
/// `frames` are the answers after each loop, up to the solution.
pub fn settling(puzzle: &dyn Puzzle, example: &Example, frames: &[Grid]) -> Vec<(u32, usize)> {
    let steps = example.steps(puzzle, Detail::Order).unwrap_or_default();
    let decisions = steps.iter().filter(|step| step.decided_cell().is_some());
    let settled = decisions.map(|step| {
        let last_wrong = frames.iter().rposition(|frame| step.is_contradicted_by(puzzle, frame));
        (step.wave, last_wrong.map_or(1, |frame| frame + 2))
    });
    settled.collect()
}

/// Of the last set.
pub(super) fn plots(run: &Assessment, styles: &Styles) -> Vec<Plot> {
    let Some(set) = run.examined.sets.last() else { return Vec::new() };
    let waves = set.mistakes.by_wave();
    let by_wave = |name: &str, share: fn(&Wave) -> f64| {
        let waves = waves.iter().filter(|wave| wave.cells >= FEWEST);
        Series::new(name, waves.map(|wave| (f64::from(wave.wave), 100.0 * share(wave))))
    };
    let by_wave = [
        styles.of_shares(&run.name, by_wave(set.name, |wave| wave.cell_accuracy)),
        styles.of_shares(CONSTANT_GUESS, by_wave(CONSTANT_GUESS, |wave| wave.constant_guess)).dashed(),
    ];
    let by_effort = set.outcomes.iter().filter_map(|outcome| {
        Some((outcome.example.difficulty?.effort.checked_next_power_of_two()?, 100.0 * outcome.share_solved()))
    });
    let by_effort = styles.of_shares(&run.name, Series::new(set.name, means(by_effort)));
    let settling = Series::new(set.name, means(run.settling.iter().map(|&(wave, loops)| (wave, loops as f64))));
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
