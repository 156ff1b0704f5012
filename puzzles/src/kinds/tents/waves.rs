//! The statement's waves on bitboards. Most drafts are easy, or leave too much open, and so need not be stated.

use super::TREE;
use crate::engine::Verdict;
use crate::stated::prelude::{Bits, Draft, Known, Plane, if_small, tally};
use crate::{Difficulty, Grade};

pub(super) fn verdict(draft: &Draft, cap: Option<Grade>, most_open: usize) -> Option<Verdict> {
    let (open, waves) = if_small!(draft.board.size, settle(draft))?;
    match open.len() {
        0 => Some(Verdict::Unique(Some(Difficulty { grade: Grade::Easy, effort: waves }))),
        _ => Verdict::of_open(open, cap, most_open),
    }
}

/// The cells that the direct rules leave open, and their waves.
fn settle<const W: usize>(Draft { board, solution }: &Draft) -> (Vec<usize>, u32) {
    let plane = Plane::<W>::new(board.size);
    let [trees, planted] = plane.all.sifted(|cell| [board.values[cell] == TREE, solution.is_marked(cell)]);
    let lines = board.size.lines().map(Bits::from_iter);
    let lines: Vec<(Bits<W>, usize)> = lines.map(|line| (line, (line & planted).len())).collect();

    let mut tents = Known::open_in(plane.all);
    // By side, the trees that have their tent there.
    let mut pairings = [0, 1, 2, 3].map(|side| Known::open_in(trees & plane.moved(plane.all - trees, opposite(side))));
    for waves in 0.. {
        let before = (tents, pairings);
        let arriving = [0, 1, 2, 3].map(|side| pairings[side].map(|trees| plane.moved(trees, side)));
        let [paired, ..] = tally(arriving);
        let [tree_is_met, tree_needs_all] = exactly_one(trees, pairings);
        let [above, left, right, below] = arriving;
        let [cell_is_met, cell_needs_all] =
            exactly_one(plane.all, [above, left, right, below, tents.denied_in(plane.all)]);
        for (side, pairing) in pairings.iter_mut().enumerate() {
            let [is_met, needs_all] = [cell_is_met, cell_needs_all].map(|cells| plane.moved(cells, opposite(side)));
            pairing.decide(tree_needs_all | needs_all, tree_is_met | is_met);
        }
        let (mut holding, mut failing) = (paired.holds, (plane.all - paired.may) | plane.with_rings(tents.holds));
        for &(line, number) in &lines {
            holding |= line.only_if((line & tents.may).len() == number);
            failing |= line.only_if((line & tents.holds).len() == number);
        }
        tents.decide(holding, failing);
        if (tents, pairings) == before {
            return (tents.open().iter().collect(), waves);
        }
    }
    unreachable!("each wave decides something")
}

fn opposite(side: usize) -> usize {
    3 - side
}

/// Those of some cells in which one of the literals holds, and those in which no more than one may.
#[inline(always)]
fn exactly_one<const W: usize, const N: usize>(cells: Bits<W>, literals: [Known<W>; N]) -> [Bits<W>; 2] {
    let more_than = tally(literals);
    [more_than[0].holds, cells - more_than[1].may]
}

#[cfg(test)]
mod tests {
    use super::super::{TENTS, draft};
    use super::*;
    use crate::{Size, Stream, Style, seeded};
    use rand::Rng as _;

    #[test]
    fn the_waves_are_the_statements() {
        let mut solved = 0;
        for seed in 0..500 {
            let rng = &mut seeded(seed, Stream::Sample, 0);
            let size = Size { rows: rng.random_range(1..=16), cols: rng.random_range(1..=16) };
            let Some(draft) = draft(size, &Style::default(), rng) else { continue };
            let (values, waves) = TENTS.stated(&draft.board).settle().unwrap();
            let open: Vec<usize> = (0..size.cells()).filter(|&cell| values[cell].is_none()).collect();
            solved += usize::from(open.is_empty());
            assert_eq!(if_small!(size, settle(&draft)), Some((open, waves)), "{seed}");
        }
        assert!((100..400).contains(&solved), "{solved}");
    }
}
