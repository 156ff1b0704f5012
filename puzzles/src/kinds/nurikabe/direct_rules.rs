//! What the statement's direct rules decide, on bitboards. Most repairs ask no more than that.

use super::BLANK;
use crate::Grade;
use crate::engine::Verdict;
use crate::stated::prelude::{Bits, Board, Draft, Known, Plane, if_small};

pub(super) fn verdict(draft: &Draft, cap: Option<Grade>, most_open: usize) -> Option<Verdict> {
    Verdict::of_open(if_small!(draft.board.size, left_open(&draft.board))?, cap, most_open)
}

/// One that is not yet complete.
struct Island<const W: usize> {
    root: usize,
    cells: usize,
    own: Known<W>,
    /// What was known of it when its shape last had nothing to say.
    at_rest: Known<W>,
}

fn left_open<const W: usize>(board: &Board) -> Vec<usize> {
    let plane = Plane::<W>::new(board.size);
    let numbers = plane.all.filtered(|cell| board.values[cell] != BLANK);
    let island = |root: usize| {
        let own = Known { holds: Bits::one(root), may: plane.all - plane.with_neighbours(numbers - Bits::one(root)) };
        Island { root, cells: board.values[root].into(), own, at_rest: Known::NOWHERE }
    };
    let mut islands: Vec<Island<W>> = numbers.iter().map(island).collect();
    let (mut sea, mut claimed) = (Known::open_in(plane.all - numbers), numbers);
    loop {
        let (before, mut has_changed, [mut once, mut twice]) = (sea, false, [Bits::EMPTY; 2]);
        for island in &mut islands {
            has_changed |= island.narrow(&plane, sea, claimed);
            claimed |= island.own.holds;
            sea.decide(plane.neighbours(island.own.holds) - island.own.may, island.own.holds);
            twice |= once & island.own.may;
            once |= island.own.may;
        }
        islands.retain(|island| !island.own.open().is_empty());
        sea.decide(plane.all - once - claimed, plane.square_completions(sea.holds));
        for island in &mut islands {
            let only_its = island.own.open() - sea.may - twice;
            has_changed |= !only_its.is_empty();
            island.own.holds |= only_its;
        }
        if sea == before && !has_changed {
            sea = sea.connected(&plane);
            if sea == before {
                return sea.open().iter().collect();
            }
        }
    }
}

impl<const W: usize> Island<W> {
    /// Tells whether it has learnt anything.
    #[inline(always)]
    fn narrow(&mut self, plane: &Plane<W>, sea: Known<W>, claimed: Bits<W>) -> bool {
        let (before, land) = (self.own, plane.all - sea.may);
        let foreign = (land - self.own.may) | (claimed - self.own.holds);
        self.own.decide(plane.neighbours(self.own.holds) & land, sea.holds | plane.with_neighbours(foreign));
        if self.own != self.at_rest {
            self.at_rest = self.own;
            self.keep_in_one_piece(plane);
        }
        self.own != before
    }

    fn keep_in_one_piece(&mut self, plane: &Plane<W>) {
        let Known { holds, may } = self.own;
        let near_root = plane.flood(Bits::one(self.root), may, may, self.cells - 1);
        self.own.may = plane.flood(holds, near_root, near_root, self.cells - holds.len());
        if self.own.may.len() == self.cells {
            self.own.holds = self.own.may;
        } else if self.own.may == may {
            for cut in plane.cuts(may, may - holds).iter() {
                let near = plane.part(self.root, may - Bits::one(cut));
                self.own.holds.insert_if(cut, near.len() < self.cells || !(holds - near).is_empty());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{NURIKABE, draft::draft};
    use super::*;
    use crate::{Size, Stream, Style, seeded};
    use rand::Rng as _;

    #[test]
    fn it_decides_what_the_statement_does() {
        let mut decided = 0;
        for seed in 0..1000 {
            let rng = &mut seeded(seed, Stream::Sample, 0);
            let size = Size { rows: rng.random_range(1..=12), cols: rng.random_range(1..=12) };
            let Some(Draft { board, .. }) = draft(size, &Style::default(), rng) else { continue };
            let (values, _) = NURIKABE.stated(&board).settle().unwrap();
            let open: Vec<usize> = (0..size.cells()).filter(|&cell| values[cell].is_none()).collect();
            decided += size.cells() - open.len();
            assert_eq!(if_small!(size, left_open(&board)), Some(open), "{seed}");
        }
        assert!(decided > 5000, "{decided}");
    }
}
