//! Random sets of cells.

use crate::random::one_of;
use crate::{Rng, Size};
use rand::Rng as _;
use rand::seq::SliceRandom;

/// How much further a region reaches down than across.
const STRETCH: [f64; 5] = [0.05, 0.4, 1.0, 2.5, 20.0];

/// The squared distance between two cells, where a step down counts for `stretch` times less than one across.
fn stretched_distance(size: Size, one: usize, other: usize, stretch: f64) -> f64 {
    let down = (one / size.cols).abs_diff(other / size.cols) as f64;
    let across = (one % size.cols).abs_diff(other % size.cols) as f64;
    down * down / stretch + across * across * stretch
}

/// The cells that are nearest to this one, under a random stretch.
pub(super) fn cells_near(size: Size, cell: usize, count: usize, rng: &mut Rng) -> Vec<usize> {
    let stretch = one_of(&STRETCH, rng);
    let mut cells: Vec<(f64, usize)> = (0..size.cells())
        .map(|other| (stretched_distance(size, cell, other, stretch) * rng.random_range(1.0..3.0), other))
        .collect();
    cells.sort_by(|a, b| a.0.total_cmp(&b.0));
    cells[..count].iter().map(|&(_, cell)| cell).collect()
}

/// Each cell joins the nearest of some random centres.
pub(super) fn partition(size: Size, count: usize, rng: &mut Rng) -> Vec<Vec<usize>> {
    let stretch = one_of(&STRETCH, rng);
    let mut centres: Vec<usize> = (0..size.cells()).collect();
    centres.shuffle(rng);
    let mut regions = vec![Vec::new(); count];
    for cell in 0..size.cells() {
        let distance = |region: &usize| stretched_distance(size, cell, centres[*region], stretch);
        let nearest = (0..count).min_by(|a, b| distance(a).total_cmp(&distance(b))).expect("there are regions");
        regions[nearest].push(cell);
    }
    regions
}
