//! The plots that set a model's answers beside a player's reasoning.

use super::Assessment;
use crate::plot::{Plot, Series};
use gridsmith_data::Example;
use gridsmith_puzzles::explain::Text;
use gridsmith_puzzles::{Grid, Puzzle};
use std::collections::BTreeMap;

/// A point that stands for fewer boards or cells is left out.
const FEWEST: usize = 5;

/// For each cell of a board that a looped model solves: its wave, and the loop from which the model has it right.
/// `frames` are the answers after each loop, up to the solution.
pub fn settling(puzzle: &dyn Puzzle, example: &Example, frames: &[Grid]) -> Vec<(u32, usize)> {
    let steps = example.steps(puzzle, Text::Without).unwrap_or_default();
    let decisions = steps.iter().filter(|step| step.decided_cell().is_some());
    let settled = decisions.map(|step| {
        let last_wrong = frames.iter().rposition(|frame| step.is_contradicted_by(puzzle, frame));
        (step.wave, last_wrong.map_or(1, |frame| frame + 2))
    });
    settled.collect()
}

/// Of the last set. Each is left out unless it has two points.
pub(super) fn plots(run: &Assessment) -> Vec<Plot> {
    let Some(set) = run.examined.sets.last() else { return Vec::new() };
    let by_wave = set.mistakes.by_wave.iter().filter(|wave| wave.cells >= FEWEST);
    let by_wave = by_wave.map(|wave| (f64::from(wave.wave), 100.0 * wave.cell_accuracy)).collect();
    let by_effort = set.outcomes.iter().filter_map(|outcome| {
        let is_solved = outcome.solved.network.or(outcome.solved.checked)?;
        Some((outcome.example.difficulty?.effort.next_power_of_two(), if is_solved { 100.0 } else { 0.0 }))
    });
    let settling = run.settling.iter().map(|&(wave, loops)| (wave, loops as f64));
    let all = [
        ("wave that decides a cell", "% of cells right", by_wave, false),
        ("effort, up to", "% of boards solved", means(by_effort), true),
        ("wave that decides a cell", "mean loop in which it settles", means(settling), false),
    ];
    let shown = all.into_iter().filter(|(_, _, points, _)| points.len() > 1);
    shown.map(|(x, y, points, log_x)| Plot { log_x, ..Plot::new(x, y, [Series::new(set.name, points)]) }).collect()
}

/// The mean of the values of each key.
fn means(pairs: impl Iterator<Item = (u32, f64)>) -> Vec<(f64, f64)> {
    let mut values: BTreeMap<u32, Vec<f64>> = BTreeMap::new();
    pairs.for_each(|(key, value)| values.entry(key).or_default().push(value));
    let enough = values.into_iter().filter(|(_, values)| values.len() >= FEWEST);
    enough.map(|(key, values)| (f64::from(key), values.iter().sum::<f64>() / values.len() as f64)).collect()
}
