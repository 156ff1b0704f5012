//! The search for the hardest 9x9 boards: simulated annealing on the effort, moving one clue at a time.
//!
//! Thinning a board anew changes so much of it that little of its difficulty is left. Moving one clue keeps most.

use super::nine::Nine;
use super::partial::Digits;
use super::{BLANK, solver};
use crate::grading::{GENERATOR_NODES, Position};
use crate::random::bits_of;
use crate::{Grid, Rng};
use rand::Rng as _;
use rand::seq::{IndexedRandom, SliceRandom};

/// Below this effort the usual climb is quicker.
pub(super) const LEAST_EFFORT: u32 = 500;
const STEPS: u32 = 4000;
/// The hardest boards have about this many clues. With fewer, hardly any clue can move.
const FEWEST_CLUES: usize = 22;
/// A move may lose up to this share of the effort,
const EFFORT_SLACK: f64 = 0.45;
/// and up to this much of the promise.
const PROMISE_SLACK: i32 = 30;
/// A cell with two candidates starts short refutations, so it counts against this many candidates.
const PAIR_COST: i32 = 3;

/// A guess at the difficulty of a settled position, at a small part of the cost of grading it.
fn promise(position: &Nine) -> i32 {
    position.candidate_count() as i32 - PAIR_COST * position.pair_count() as i32
}

fn settled(givens: &Grid) -> Option<Nine> {
    let mut position = Nine::new(givens);
    position.settle().map(|_| position)
}

/// Changes a unique board until it needs the `least` effort. Returns it and its solution.
pub(super) fn anneal(mut givens: Grid, least: u32, rng: &mut Rng) -> Option<(Grid, Grid)> {
    let mut effort = 0;
    for _ in 0..STEPS {
        let clues: Vec<usize> = givens.cells_where(|code| code != BLANK).collect();
        let mut fewer = givens.clone();
        fewer.cells[*clues.choose(rng)?] = BLANK;
        if clues.len() > FEWEST_CLUES && Nine::new(&fewer).count(2, GENERATOR_NODES).is_unique() {
            givens = fewer;
            continue;
        }
        let least_promise = promise(&settled(&givens)?) - rng.random_range(0..PROMISE_SLACK);
        let least_effort = f64::from(effort) * (1.0 - EFFORT_SLACK * rng.random::<f64>());
        for (next, solution) in completions(&fewer, least_promise, rng)? {
            if next == givens {
                continue;
            }
            let next_effort = solver::grade(&next, &solution).effort;
            if next_effort >= least {
                return Some((next, solution));
            }
            if f64::from(next_effort) >= least_effort {
                (givens, effort) = (next, next_effort);
                break;
            }
        }
    }
    None
}

/// The promising unique boards that have one clue more, with their solutions, in random order.
fn completions(givens: &Grid, least_promise: i32, rng: &mut Rng) -> Option<impl Iterator<Item = (Grid, Grid)>> {
    let start = settled(givens)?;
    let mut clues = Vec::new();
    for cell in (0..givens.cells.len()).filter(|&cell| start.candidates(cell).count_ones() > 1) {
        clues.extend(bits_of(start.candidates(cell).into()).map(|digit| (cell, digit)));
    }
    clues.shuffle(rng);
    Some(clues.into_iter().filter_map(move |(cell, digit)| {
        let mut position = start;
        position.set(9 * cell + digit, true);
        position.settle().filter(|_| promise(&position) >= least_promise)?;
        let found = Some(position.count(2, GENERATOR_NODES)).filter(|found| found.is_unique())?;
        let mut board = givens.clone();
        board.cells[cell] = digit as u8 + 1;
        Some((board, found.first?.solution()))
    }))
}
