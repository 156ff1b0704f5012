//! The solutions of an exam's boards that a run had as training labels.

use super::sets::Set;
use crate::run::TrainedOn;
use gridsmith_data::{Dataset, Example, Origin, Result, Rows, Split, solution_hash};
use gridsmith_puzzles::search::EXACT_NODES;
use gridsmith_puzzles::{Puzzle, by_name};
use rayon::prelude::*;
use std::collections::HashSet;

#[derive(Clone, Copy)]
pub(super) struct SeenSolutions {
    /// The boards of a set that have one, if all the training labels are at hand.
    pub boards: Option<usize>,
    /// Whether they are no chance: see [`gridsmith_data::LEAK`].
    pub is_leak: bool,
}

/// For each set. `sources` are all that the run was trained on, each with its dataset if that is at hand.
pub(super) fn seen_solutions(
    puzzle: &'static dyn Puzzle,
    sources: &[&(&TrainedOn, Option<Dataset>)],
    sets: &[Set],
) -> Result<Vec<SeenSolutions>> {
    let of_set = |set: &Set| set.examples.par_iter().filter_map(|example| solution_of(puzzle, example)).collect();
    let solutions: Vec<Vec<u64>> = sets.iter().map(of_set).collect();
    let wanted: HashSet<u64> = solutions.iter().flatten().copied().collect();

    let (mut labels, mut are_all_known, mut leaks) = (HashSet::new(), true, vec![false; sets.len()]);
    for (trained, dataset) in sources.iter().filter(|(trained, _)| trained.boards > 0) {
        // The draws of --live are not kept, and never shared a dataset's random numbers.
        if trained.live_seed.is_some() {
            are_all_known = false;
            continue;
        }
        let rows = dataset.as_ref().map(|dataset| Rows::new(dataset, Split::Train, trained.limit));
        let found = rows.map(|rows| rows.labels_among(&wanted)).transpose()?;
        let own_puzzle = trained.puzzle.as_deref().map_or(Ok(puzzle), by_name)?;
        let settings = trained.stored_settings(own_puzzle);
        let origin = Origin { puzzle: own_puzzle.facts().name.into(), generator: trained.generator, settings };
        let has_its_size = |example: &Example| {
            trained.sizes.iter().any(|&size| own_puzzle.area(size) == puzzle.area(example.board.size))
        };
        for (at, set) in sets.iter().enumerate() {
            let may_share = || match &found {
                Some(found) => solutions[at].iter().any(|solution| found.contains(solution)),
                None => {
                    set.origin.as_ref().is_some_and(|of| of.puzzle == origin.puzzle)
                        && set.examples.iter().any(has_its_size)
                }
            };
            leaks[at] |= set.origin.as_ref().is_some_and(|other| other.is_twin_of(&origin)) && may_share();
        }
        are_all_known &= found.is_some();
        labels.extend(found.into_iter().flatten());
    }
    let count = |solutions: &[u64]| solutions.iter().filter(|solution| labels.contains(solution)).count();
    let seen = |(solutions, is_leak): (&Vec<u64>, bool)| SeenSolutions {
        boards: are_all_known.then(|| count(solutions)),
        is_leak,
    };
    Ok(solutions.iter().zip(leaks).map(seen).collect())
}

fn solution_of(puzzle: &dyn Puzzle, Example { board, label, flags, .. }: &Example) -> Option<u64> {
    if flags.label_is_solution() {
        return Some(solution_hash(puzzle, label.size, &label.cells));
    }
    let solution = flags.has_solution().then(|| puzzle.solve(board, 1, EXACT_NODES).first)??;
    Some(solution_hash(puzzle, solution.size, &solution.cells))
}
