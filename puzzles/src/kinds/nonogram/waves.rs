//! The statement's waves on bit masks, a run at a time, with a lane of a vector for each line. Most drafts are easy, or
//! plainly have a second solution, and so need not be stated.

use crate::engine::Verdict;
use crate::grading::{self, Position as _};
use crate::random::bits_of;
use crate::simd::level;
use crate::stated::prelude::{Board, Draft, Numbers};
use crate::{Difficulty, Grade, Size};
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u64x8};
use fearless_simd_macros::simd;

/// A longer search is left to the engine, which learns.
const GUESSES: u64 = 30;
/// The lines of a *band*, which one vector serves.
const LANES: usize = 8;

type Lanes = [u64; LANES];

/// Of some literals, one for each place of a line: those that hold, and those that fail.
#[derive(Clone, Copy, Default)]
struct Known<T> {
    yes: T,
    no: T,
}

impl Known<Lanes> {
    #[inline(always)]
    fn load<S: Simd>(self, simd: S) -> Known<u64x8<S>> {
        Known { yes: u64x8::load_array(simd, self.yes), no: u64x8::load_array(simd, self.no) }
    }
}

#[derive(Clone, Copy)]
struct Run<T> {
    length: T,
    starts_after: Known<T>,
}

impl<S: Simd> Run<u64x8<S>> {
    /// It covers the place, or a later one.
    #[inline(always)]
    fn reaches(self) -> Known<u64x8<S>> {
        let Known { yes, no } = self.starts_after;
        Known { yes: !(!yes << self.length), no: no << self.length }
    }
}

/// What a line has after its last run, where others of its band have more: one that starts after every place.
const NO_RUN: Run<Lanes> = Run { length: [0; LANES], starts_after: Known { yes: [u64::MAX; LANES], no: [0; LANES] } };

#[derive(Clone, Copy, Default)]
struct Band {
    /// A bit for each place of each line.
    places: Lanes,
    cells: Known<Lanes>,
    /// What the last wave said of those.
    found: Known<Lanes>,
    /// Its runs, of which the last is [`NO_RUN`].
    first_run: usize,
    runs: usize,
    /// Whether it may have something new to say.
    is_stale: bool,
}

/// A board, partly solved. Its lines are the rows, and then the columns.
#[derive(Clone)]
struct Position {
    size: Size,
    bands: Vec<Band>,
    runs: Vec<Run<Lanes>>,
}

/// `None` if it is harder than easy, but no second solution comes to light soon.
pub(super) fn verdict(Draft { board, solution }: &Draft, cap: Option<Grade>, most_open: usize) -> Option<Verdict> {
    let mut position = Position::new(board);
    let waves = position.settle().expect("a board with a solution has no contradiction");
    let open: Vec<usize> = position.open_cells().collect();
    if open.is_empty() {
        return Some(Verdict::Unique(Some(Difficulty { grade: Grade::Easy, effort: waves })));
    }
    // Refutations may decide what the direct rules leave open.
    if open.len() > most_open && cap <= Some(Grade::Easy) {
        return Some(Verdict::TooOpen);
    }
    loop {
        let (cell, mut changed) = (position.open_cells().next()?, position.clone());
        changed.set(cell, !solution.is_marked(cell));
        let found = grading::search(changed, 1, GUESSES, Position::branch);
        if let Some(rival) = found.first {
            let differs = |&cell: &usize| rival.is_filled(cell) != solution.is_marked(cell);
            return Some(Verdict::Doubtful {
                open: open.len(),
                doubts: open.iter().copied().filter(differs).collect(),
            });
        }
        found.proved.then(|| position.set(cell, solution.is_marked(cell)))?;
        position.settle();
    }
}

impl Position {
    fn new(board: &Board) -> Position {
        let (size, mut runs) = (board.size, Vec::with_capacity(board.margins.len()));
        let band = |(at, lists): (usize, &[Numbers])| {
            let count = 1 + lists.iter().map(|list| list.len()).max().unwrap_or(0);
            let mut band = Band { first_run: runs.len(), runs: count, is_stale: true, ..Band::default() };
            runs.resize(runs.len() + count, NO_RUN);
            for (lane, list) in lists.iter().enumerate() {
                let places = if at * LANES + lane < size.rows { size.cols } else { size.rows };
                let with_gaps: usize = list.iter().map(|&length| usize::from(length) + 1).sum();
                let (slack, mut earliest) = (places + 1 - with_gaps, 0);
                band.places[lane] = !(u64::MAX << places);
                for (run, &length) in runs[band.first_run..].iter_mut().zip(list) {
                    run.length[lane] = length.into();
                    run.starts_after.yes[lane] = !(u64::MAX << earliest);
                    run.starts_after.no[lane] = u64::MAX << (earliest + slack);
                    earliest += usize::from(length) + 1;
                }
            }
            band
        };
        let bands = board.margins.chunks(LANES).enumerate().map(band).collect();
        Position { size, bands, runs }
    }

    fn open_cells(&self) -> impl Iterator<Item = usize> {
        (0..self.size.rows).flat_map(move |row| {
            let (Band { places, cells, .. }, lane) = (&self.bands[row / LANES], row % LANES);
            bits_of(places[lane] & !(cells.yes[lane] | cells.no[lane])).map(move |col| row * self.size.cols + col)
        })
    }

    fn is_filled(&self, cell: usize) -> bool {
        let (row, col) = (cell / self.size.cols, cell % self.size.cols);
        self.bands[row / LANES].cells.yes[row % LANES] >> col & 1 == 1
    }

    #[inline(always)]
    fn note(&mut self, line: usize, found: Known<u64>) {
        let band = &mut self.bands[line / LANES];
        band.cells.yes[line % LANES] |= found.yes;
        band.cells.no[line % LANES] |= found.no;
        band.is_stale = true;
    }

    /// Notes something new of a line's cells, there and in the lines across it.
    #[inline(always)]
    fn learn(&mut self, line: usize, found: Known<u64>) {
        let rows = self.size.rows;
        let (first_across, place) = if line < rows { (rows, line) } else { (0, line - rows) };
        self.note(line, found);
        for at in bits_of(found.yes | found.no) {
            self.note(
                first_across + at,
                Known { yes: (found.yes >> at & 1) << place, no: (found.no >> at & 1) << place },
            );
        }
    }
}

impl grading::Position for Position {
    fn settle(&mut self) -> Option<u32> {
        dispatch!(level(), simd => settle(simd, self))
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

#[simd]
fn settle<S: Simd>(simd: S, position: &mut Position) -> Option<u32> {
    for waves in 0.. {
        // A bit for each line that says something new of its cells.
        let mut news = 0u128;
        for (at, band) in position.bands.iter_mut().enumerate().filter(|(_, band)| band.is_stale) {
            let lines = wave(simd, band, &mut position.runs[band.first_run..][..band.runs])?;
            news |= u128::from(lines) << (at * LANES);
        }
        while news != 0 {
            let line = news.trailing_zeros() as usize;
            news &= news - 1;
            let Known { yes, no } = &position.bands[line / LANES].found;
            position.learn(line, Known { yes: yes[line % LANES], no: no[line % LANES] });
        }
        if !position.bands.iter().any(|band| band.is_stale) {
            return Some(waves);
        }
    }
    unreachable!("each wave decides something")
}

/// One wave in a band. Returns a bit for each line that has found something, or `None` at a contradiction.
#[inline(always)]
fn wave<S: Simd>(simd: S, band: &mut Band, runs: &mut [Run<Lanes>]) -> Option<u64> {
    let (nothing, cells) = (u64x8::splat(simd, 0), band.cells.load(simd));
    // Before the first run stands one that reaches no place.
    let mut before = Run { length: nothing, starts_after: Known { yes: nothing, no: !nothing } };
    let (mut found, mut moved, mut clashes) = (Known { yes: nothing, no: nothing }, nothing, cells.yes & cells.no);
    for at in 1..runs.len() {
        let (stored, next) = (runs[at - 1], runs[at].starts_after.load(simd));
        let run = Run { length: u64x8::load_array(simd, stored.length), starts_after: stored.starts_after.load(simd) };
        let (Known { yes, no }, is_there) = (run.starts_after, run.length.simd_ne(0));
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

        new.no = is_there.select(new.no, nothing);
        clashes |= new.yes & new.no;
        moved |= (new.yes ^ yes) | (new.no ^ no);
        runs[at - 1].starts_after = Known { yes: new.yes.to_array(), no: new.no.to_array() };
        before = run;
    }
    let places = u64x8::load_array(simd, band.places);
    let (yes, no) = (found.yes & places & !cells.yes, (found.no | before.reaches().no) & places & !cells.no);
    band.found = Known { yes: yes.to_array(), no: no.to_array() };
    band.is_stale = moved.simd_ne(0).any_true();
    clashes.simd_eq(0).all_true().then(|| (yes | no).simd_ne(0).to_bitmask())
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
            match verdict(&draft, None, usize::MAX) {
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
