//! The same board in disguise: turned, mirrored or renumbered.

use super::NO_NUMBER;
use crate::random::{combine, mix};
use crate::{Grid, Rng, View};
use rand::seq::{IndexedRandom, SliceRandom};

fn largest_number(board: &Grid) -> u8 {
    board.cells.iter().copied().max().unwrap_or(NO_NUMBER)
}

/// Under each view, hashes the set of cells that each number is on, whatever the number. The least hash is mixed
/// again so that the result is uniform.
pub(super) fn fingerprint(board: &Grid) -> u64 {
    let keys: Vec<u64> = (0..board.cells.len() as u64).map(mix).collect();
    let mut sets = vec![[0u64; 8]; usize::from(largest_number(board)) + 1];
    for (place, &number) in board.size.places().zip(&board.cells) {
        for (set, view) in sets[usize::from(number)].iter_mut().zip(View::ALL) {
            *set = set.wrapping_add(keys[view.cell(board.size, place)]);
        }
    }
    let hashes = View::ALL.into_iter().enumerate().map(|(at, view)| {
        let size = view.size(board.size);
        let in_use = sets[1..].iter().map(|set| set[at]).filter(|&set| set != 0);
        in_use.map(mix).fold(combine(size.rows as u64, size.cols as u64), u64::wrapping_add)
    });
    mix(hashes.fold(u64::MAX, u64::min))
}

pub(super) fn augment(board: &Grid, label: &Grid, rng: &mut Rng) -> (Grid, Grid) {
    let view = *View::keeping(board.size).choose(rng).expect("there is always a view");
    let mut numbers: Vec<u8> = (0..=largest_number(board)).collect();
    numbers[1..].shuffle(rng);
    let mut disguised = board.viewed(view);
    disguised.cells.iter_mut().for_each(|number| *number = numbers[usize::from(*number)]);
    (disguised, label.viewed(view))
}
