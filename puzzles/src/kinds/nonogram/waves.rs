//! The statement's waves on bit masks, a run at a time. Most drafts are easy, or plainly have a second solution,
//! and so need not be stated.

use crate::engine::Verdict;
use crate::grading::{self, Position as _};
use crate::random::bits_of;
use crate::stated::prelude::Draft;
use crate::{Difficulty, Grade, Size};

/// A longer search is left to the engine, which learns.
const GUESSES: u64 = 30;

/// Of some literals, one for each place of a line: those that hold, and those that fail.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Known {
    yes: u64,
    no: u64,
}

#[derive(Clone, Copy)]
struct Run {
    length: u8,
    starts_after: Known,
}

impl Run {
    /// It covers the place, or a later one.
    fn reaches(self) -> Known {
        let Known { yes, no } = self.starts_after;
        Known { yes: !(!yes << self.length), no: no << self.length }
    }
}

/// A board, partly solved. Its lines are the rows, and then the columns.
#[derive(Clone)]
struct Position<'a> {
    size: Size,
    /// Each line's first run, and the end of the last line's.
    starts: &'a [usize],
    runs: Vec<Run>,
    /// By line: its cells as the last wave left them, and with all that is known by now.
    cells: Vec<[Known; 2]>,
    /// A bit for each line that may have something new to say.
    stale: u128,
}

/// `None` if it is harder than easy, but no second solution comes to light soon.
pub(super) fn verdict(Draft { board, solution }: &Draft, most_open: usize) -> Option<Verdict> {
    let (mut runs, mut starts) = (Vec::with_capacity(board.size.cells()), Vec::with_capacity(board.margins.len() + 1));
    for (line, list) in board.margins.iter().enumerate() {
        starts.push(runs.len());
        let with_gaps: usize = list.iter().map(|&length| usize::from(length) + 1).sum();
        let (slack, mut earliest) = (length_of(board.size, line) + 1 - with_gaps, 0);
        for &length in list {
            let starts_after = Known { yes: !(u64::MAX << earliest), no: u64::MAX << (earliest + slack) };
            runs.push(Run { length, starts_after });
            earliest += usize::from(length) + 1;
        }
    }
    starts.push(runs.len());
    let (cells, stale) = (vec![Default::default(); board.margins.len()], !(u128::MAX << board.margins.len()));
    let mut position = Position { size: board.size, starts: &starts, runs, cells, stale };

    let waves = position.settle().expect("a board with a solution has no contradiction");
    let open: Vec<usize> = position.open_cells().collect();
    let Some(&first) = open.first() else {
        return Some(Verdict::Unique(Some(Difficulty { grade: Grade::Easy, effort: waves })));
    };
    if open.len() > most_open {
        return Some(Verdict::TooOpen);
    }
    position.set(first, !solution.is_marked(first));
    let rival = grading::search(position, 1, GUESSES, Position::branch).first?;
    let doubts = open.iter().copied().filter(|&cell| rival.is_filled(cell) != solution.is_marked(cell)).collect();
    Some(Verdict::Doubtful { open: open.len(), doubts })
}

fn length_of(size: Size, line: usize) -> usize {
    if line < size.rows { size.cols } else { size.rows }
}

impl Position<'_> {
    fn open_cells(&self) -> impl Iterator<Item = usize> {
        let Size { rows, cols } = self.size;
        let open_in = move |[_, known]: [Known; 2]| bits_of(!(known.yes | known.no | u64::MAX << cols));
        (0..rows).flat_map(move |row| open_in(self.cells[row]).map(move |col| row * cols + col))
    }

    fn is_filled(&self, cell: usize) -> bool {
        self.cells[cell / self.size.cols][1].yes >> (cell % self.size.cols) & 1 == 1
    }

    /// Notes what a line says of its cells, there and in the lines across it.
    #[inline(always)]
    fn learn(&mut self, line: usize, found: Known) {
        let (rows, known) = (self.size.rows, &mut self.cells[line][1]);
        let (first_across, place) = if line < rows { (rows, line) } else { (0, line - rows) };
        let new = ((found.yes & !known.yes) | (found.no & !known.no)) & !(u64::MAX << length_of(self.size, line));
        known.yes |= found.yes & new;
        known.no |= found.no & new;
        self.stale |= u128::from(new != 0) << line | u128::from(new) << first_across;
        for at in bits_of(new) {
            let across = &mut self.cells[first_across + at][1];
            across.yes |= (found.yes >> at & 1) << place;
            across.no |= (found.no >> at & 1) << place;
        }
    }
}

impl grading::Position for Position<'_> {
    fn settle(&mut self) -> Option<u32> {
        for waves in 0.. {
            let mut clashes = 0;
            for [before, known] in &mut self.cells {
                *before = *known;
                clashes |= known.yes & known.no;
            }
            let mut due = std::mem::take(&mut self.stale);
            while due != 0 {
                let line = due.trailing_zeros() as usize;
                due &= due - 1;
                let runs = &mut self.runs[self.starts[line]..self.starts[line + 1]];
                let (found, have_moved) = wave(runs, self.cells[line][0], &mut clashes);
                self.stale |= u128::from(have_moved) << line;
                self.learn(line, found);
            }
            if clashes != 0 || self.stale == 0 {
                return (clashes == 0).then_some(waves);
            }
        }
        unreachable!("each wave decides something")
    }

    fn is_solved(&self) -> bool {
        self.open_cells().next().is_none()
    }

    fn set(&mut self, cell: usize, is_filled: bool) {
        let bit = |holds: bool| u64::from(holds) << (cell % self.size.cols);
        self.learn(cell / self.size.cols, Known { yes: bit(is_filled), no: bit(!is_filled) });
    }

    fn branch(&self) -> usize {
        self.open_cells().next().expect("it is unsolved")
    }
}

/// One wave in a line. Returns what it says of the cells, and whether it has learnt more of the runs. A
/// contradiction among those sets a bit of `clashes`.
#[inline(always)]
fn wave(runs: &mut [Run], cells: Known, clashes: &mut u64) -> (Known, bool) {
    // Before the first run stands one that reaches no place, and after the last one that starts after all.
    let mut before = Run { length: 0, starts_after: Known { yes: 0, no: u64::MAX } };
    let beyond = Known { yes: u64::MAX, no: 0 };
    let (mut found, mut have_moved) = (Known::default(), false);
    for at in 0..runs.len() {
        let (run, next) = (runs[at], runs.get(at + 1).map_or(beyond, |next| next.starts_after));
        let Known { yes, no } = run.starts_after;
        // A run has one start, and keeps its gap to its neighbours.
        let mut new = Known { yes: yes | yes >> 1, no: no | no << 1 };
        new.yes |= before.starts_after.yes << (before.length + 1);
        new.no |= next.no >> (run.length + 1);
        // It fills the cells that it covers.
        found.yes |= no & run.reaches().yes;
        new.yes |= run.reaches().yes & cells.no;
        new.no |= (no & cells.no) >> run.length;
        // The cells between two runs are empty.
        found.no |= before.reaches().no & yes;
        new.no |= before.reaches().no & cells.yes;
        new.yes |= (next.yes & cells.yes) >> run.length;

        *clashes |= new.yes & new.no;
        have_moved |= new != run.starts_after;
        (before, runs[at].starts_after) = (run, new);
    }
    found.no |= before.reaches().no;
    (found, have_moved)
}

#[cfg(test)]
mod tests {
    use super::super::{NONOGRAM, with_lists};
    use super::*;
    use crate::{Grid, Stream, seeded};
    use rand::Rng as _;

    #[test]
    fn the_waves_are_the_statements_and_a_rival_is_a_solution() {
        let (mut easy, mut doubtful) = (0, 0);
        for seed in 0..600 {
            let rng = &mut seeded(seed, Stream::Sample, 0);
            let mut side = || rng.random_range(1..=if seed % 10 == 0 { 50 } else { 12 });
            let (size, share) = (Size { rows: side(), cols: side() }, rng.random_range(0.3..0.9));
            let mut draft = with_lists(Grid::from_fn(size, |_| rng.random_bool(share).into()));
            let (values, waves) = NONOGRAM.stated(&draft.board).settle().unwrap();
            let expected_open = values.iter().filter(|value| value.is_none()).count();
            match verdict(&draft, usize::MAX) {
                Some(Verdict::Unique(difficulty)) => {
                    assert_eq!((0, difficulty.unwrap().effort), (expected_open, waves), "{seed}");
                    easy += 1;
                }
                Some(Verdict::Doubtful { open, doubts }) => {
                    doubts.iter().for_each(|&cell| draft.solution.cells[cell] ^= 1);
                    assert!(open == expected_open && !doubts.is_empty(), "{seed}");
                    assert_eq!(with_lists(draft.solution).board, draft.board, "{seed}");
                    doubtful += 1;
                }
                _ => assert!(expected_open > 0, "{seed}"),
            }
        }
        assert!(easy > 200 && doubtful > 50, "{easy} {doubtful}");
    }
}
