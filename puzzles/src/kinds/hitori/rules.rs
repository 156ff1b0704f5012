//! The rule check. Cells with the same number in one row or column are called twins.

use super::{NO_NUMBER, SHADED};
use crate::{Grid, Violation};

pub(super) const KINDS: [&str; 4] = ["repeated_number", "shaded_cells_touch", "cut_off_region", "unknown_code"];
const REPEATED_NUMBER: usize = 0;
const SHADED_CELLS_TOUCH: usize = 1;
const CUT_OFF_REGION: usize = 2;
const UNKNOWN_CODE: usize = 3;

/// Visits each set of two or more twins, in the order of their line.
pub(super) fn for_each_twin_group(board: &Grid, mut visit: impl FnMut(&[usize])) {
    let mut cells = Vec::new();
    for line in board.size.lines() {
        cells.clear();
        cells.extend(line.filter(|&cell| board.cells[cell] != NO_NUMBER));
        cells.sort_by_key(|&cell| board.cells[cell]);
        cells.chunk_by(|&a, &b| board.cells[a] == board.cells[b]).filter(|twins| twins.len() > 1).for_each(&mut visit);
    }
}

pub(super) fn violations(board: &Grid, answer: &Grid) -> Vec<Violation> {
    let shaded = |cell: usize| answer.cells[cell] == SHADED;
    let mut found = Vec::new();
    for_each_twin_group(board, |twins| {
        let repeats = twins.iter().filter(|&&cell| !shaded(cell)).skip(1);
        found.extend(repeats.map(|&cell| Violation { kind: REPEATED_NUMBER, cell }));
    });
    for cell in answer.cells_where(|code| code >= SHADED) {
        if !shaded(cell) {
            found.push(Violation { kind: UNKNOWN_CODE, cell });
        } else if board.size.sides(cell).any(shaded) {
            found.push(Violation { kind: SHADED_CELLS_TOUCH, cell });
        }
    }
    // Every region but the largest is cut off. A board with no unshaded cell has no connected region either.
    let mut regions = board.size.parts(|cell| !shaded(cell));
    regions.sort_by_key(Vec::len);
    if regions.pop().is_none() {
        regions.push(vec![0]);
    }
    found.extend(regions.iter().map(|region| Violation { kind: CUT_OFF_REGION, cell: region[0] }));
    found
}
