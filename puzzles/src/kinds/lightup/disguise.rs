//! The same board in disguise: turned or mirrored.

use super::WHITE;
use crate::random::{combine, mix};
use crate::{Grid, Rng, View};
use rand::seq::IndexedRandom;

/// Hashes the walls under each view, and mixes the least hash again so that the result is uniform.
pub(super) fn fingerprint(board: &Grid) -> u64 {
    let mut hashes =
        View::ALL.map(|view| view.size(board.size)).map(|size| combine(size.rows as u64, size.cols as u64));
    for (place, &code) in board.size.places().zip(&board.cells).filter(|(_, code)| **code != WHITE) {
        for (hash, view) in hashes.iter_mut().zip(View::ALL) {
            *hash = hash.wrapping_add(mix(8 * view.cell(board.size, place) as u64 + u64::from(code)));
        }
    }
    mix(hashes.into_iter().fold(u64::MAX, u64::min))
}

pub(super) fn augment(board: &Grid, label: &Grid, rng: &mut Rng) -> (Grid, Grid) {
    let view = *View::keeping(board.size).choose(rng).expect("there is always a view");
    (board.viewed(view), label.viewed(view))
}
