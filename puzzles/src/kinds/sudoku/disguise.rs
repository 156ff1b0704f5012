//! The same board in disguise: renumbered; with bands, stacks and the lines inside them reordered; and transposed,
//! if the boxes are square.

use super::{BLANK, box_size};
use crate::random::{combine, mix};
use crate::{Grid, Rng, Size, View};
use rand::Rng as _;
use rand::seq::SliceRandom;

/// Enough for a clue's colour to depend on the whole board.
const ROUNDS: usize = 5;

/// The row, column, box, band, stack and digit of a clue, numbered apart so that they index one table.
type Clue = [usize; 6];

/// Colour refinement: each clue is coloured, again and again, by the colours of the clues that share each of its parts.
pub(super) fn fingerprint(board: &Grid) -> u64 {
    let side = board.size.rows;
    let Size { rows: high, cols: wide } = box_size(side);
    let mut clues: Vec<Clue> = Vec::with_capacity(board.cells.len());
    for ((row, col), &code) in board.size.places().zip(&board.cells).filter(|(_, code)| **code != BLANK) {
        let (band, stack) = (row / high, col / wide);
        clues.push([row, 25 + col, 50 + band * high + stack, 75 + band, 80 + stack, 85 + usize::from(code)]);
    }
    let mut hash = invariant(&clues);
    if high == wide {
        for clue in &mut clues {
            clue.swap(0, 1);
            clue.swap(3, 4);
        }
        hash = hash.min(invariant(&clues));
    }
    combine(hash, side as u64)
}

fn invariant(clues: &[Clue]) -> u64 {
    let sum = |colours: &[u64]| mix(colours.iter().fold(0, |sum, &colour| colour.wrapping_add(sum)));
    let mut colours = refine(clues, None);
    colours.sort_unstable();
    if colours.windows(2).all(|pair| pair[0] != pair[1]) {
        return sum(&colours);
    }
    // Clues that look alike mean a regular board, which others may resemble. Marking each clue in turn parts them.
    sum(&(0..clues.len()).map(|marked| sum(&refine(clues, Some(marked)))).collect::<Vec<_>>())
}

fn refine(clues: &[Clue], marked: Option<usize>) -> Vec<u64> {
    let weights: [u64; 6] = std::array::from_fn(|part| mix(part as u64) | 1);
    let mut colours: Vec<u64> = (0..clues.len()).map(|at| mix(u64::from(Some(at) == marked))).collect();
    for _ in 0..ROUNDS {
        let mut sums = [0u64; 111];
        for (clue, &colour) in clues.iter().zip(&colours) {
            clue.iter().for_each(|&part| sums[part] = sums[part].wrapping_add(colour));
        }
        for (clue, colour) in clues.iter().zip(&mut colours) {
            let seen = clue.iter().zip(weights).map(|(&part, weight)| sums[part].wrapping_mul(weight));
            *colour = mix(seen.fold(*colour, u64::wrapping_add));
        }
    }
    colours
}

pub(super) struct Disguise {
    rows: Vec<usize>,
    cols: Vec<usize>,
    digits: Vec<u8>,
    transpose: bool,
}

impl Disguise {
    pub fn random(size: Size, rng: &mut Rng) -> Disguise {
        let side = size.rows;
        let Size { rows: high, cols: wide } = box_size(side);
        let [rows, cols] = [high, wide].map(|width| {
            let mut blocks: Vec<usize> = (0..side).step_by(width).collect();
            blocks.shuffle(rng);
            let mut lines: Vec<usize> = blocks.into_iter().flat_map(|first| first..first + width).collect();
            lines.chunks_mut(width).for_each(|block| block.shuffle(rng));
            lines
        });
        let mut digits: Vec<u8> = (0..=side as u8).collect();
        digits[1..].shuffle(rng);
        Disguise { rows, cols, digits, transpose: high == wide && rng.random() }
    }

    /// A code that is no digit, such as that of a missing label, stays as it is.
    pub fn apply(&self, grid: &Grid) -> Grid {
        let codes = grid.size.places().map(|(row, col)| grid.cells[self.rows[row] * grid.size.cols + self.cols[col]]);
        let cells = codes.map(|code| self.digits.get(usize::from(code)).copied().unwrap_or(code)).collect();
        let moved = Grid { size: grid.size, cells };
        if self.transpose { moved.viewed(View::TRANSPOSE) } else { moved }
    }
}

pub(super) fn augment(board: &Grid, label: &Grid, rng: &mut Rng) -> (Grid, Grid) {
    let disguise = Disguise::random(board.size, rng);
    (disguise.apply(board), disguise.apply(label))
}
