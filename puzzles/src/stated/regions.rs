//! Random regions. A cell's region is given as a number.

use super::prelude::*;

/// Moves a cell to the region of a random neighbour, unless that could cut its own apart. Returns the new region.
pub(crate) fn give_away(size: Size, regions: &mut [usize], cell: usize, rng: &mut Rng) -> Option<usize> {
    let own = regions[cell];
    let taker = size.sides(cell).map(|side| regions[side]).filter(|&other| other != own).choose(rng)?;
    size.is_skirted(cell, |other| regions[other] == own).then(|| {
        regions[cell] = taker;
        taker
    })
}

/// Grows a region from each of these cells, at a speed of its own, until they cover the board.
pub(crate) fn grow(size: Size, seeds: &[usize], rng: &mut Rng) -> Vec<usize> {
    const FREE: usize = usize::MAX;
    const SLOWEST: f64 = 0.1;
    let mut regions = vec![FREE; size.cells()];
    let speeds: Vec<f64> = seeds.iter().map(|_| rng.random_range(SLOWEST..1.0)).collect();
    seeds.iter().enumerate().for_each(|(region, &seed)| regions[seed] = region);
    let mut growing = seeds.to_vec();
    // Each gets a second cell before any gets a third.
    growing.shuffle(rng);
    for at in 0..seeds.len() {
        if let Some(side) = size.sides(growing[at]).filter(|&side| regions[side] == FREE).choose(rng) {
            regions[side] = regions[growing[at]];
            growing.push(side);
        }
    }
    while !growing.is_empty() {
        let at = rng.random_range(0..growing.len());
        let region = regions[growing[at]];
        match size.sides(growing[at]).filter(|&side| regions[side] == FREE).choose(rng) {
            None => _ = growing.swap_remove(at),
            Some(side) if rng.random_bool(speeds[region]) => {
                regions[side] = region;
                growing.push(side);
            }
            Some(_) => {}
        }
    }
    regions
}
