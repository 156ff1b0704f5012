//! Slitherlink on bitboards. The grid has one more row and one more column, which are outside. So each side of the board's
//! cells is the top or the left of some cell, and each corner is a top left one.

use super::MOST_SIDES;
use crate::stated::prelude::{
    AnySketch, Bits, Clue, Draft, Known, Next, Plane, Purpose, Size, Sketch, if_small, tally,
};

pub(super) fn of(draft: &Draft, _: Purpose) -> Option<Box<dyn AnySketch>> {
    let size = draft.board.size;
    let padded = Size { rows: size.rows + 1, cols: size.cols + 1 };
    if_small!(padded, boxed(draft, padded))
}

fn boxed<const W: usize>(draft: &Draft, padded: Size) -> Box<dyn AnySketch> {
    Box::new(Loop::<W>::new(draft, padded))
}

/// Of "just one of the two holds".
#[inline(always)]
fn differ<const W: usize>(one: Known<W>, other: Known<W>) -> Known<W> {
    let holds = (one.holds - other.may) | (other.holds - one.may);
    Known { holds, may: (one.may | other.may) - (one.holds & other.holds) }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Drawing<const W: usize> {
    inside: Known<W>,
    /// Whether these sides are on the loop.
    tops: Known<W>,
    lefts: Known<W>,
}

#[derive(Clone, Copy)]
struct Position<const W: usize> {
    drawing: Drawing<W>,
    /// By number, the cells that have it.
    clues: [Bits<W>; MOST_SIDES + 1],
    /// The inside when the connections last had nothing to say.
    at_rest: Known<W>,
}

struct Loop<const W: usize> {
    /// The columns of the larger grid.
    stride: usize,
    plane: Plane<W>,
    cells: Bits<W>,
    /// The cells that are off the board or at its edge.
    rim: Bits<W>,
    solution: Bits<W>,
}

impl<const W: usize> Loop<W> {
    fn new(draft: &Draft, padded: Size) -> Self {
        let (plane, [mut cells, mut inner, mut solution]) = (Plane::new(padded), [Bits::EMPTY; 3]);
        for (cell, (row, col)) in draft.board.size.places().enumerate() {
            cells.insert(cell + row);
            inner.insert_if(cell + row, row > 0 && col > 0);
            solution.insert_if(cell + row, draft.solution.is_marked(cell));
        }
        Loop { stride: padded.cols, rim: plane.all - inner, plane, cells, solution }
    }

    /// What the cells say of the sides.
    #[inline(always)]
    fn outline(&self, inside: Known<W>) -> Drawing<W> {
        Drawing { inside, tops: differ(inside, inside.later(self.stride)), lefts: differ(inside, inside.later(1)) }
    }

    /// Each cell's sides, clockwise from the top.
    #[inline(always)]
    fn own_sides(&self, Drawing { tops, lefts, .. }: &Drawing<W>) -> [Known<W>; MOST_SIDES] {
        [*tops, lefts.earlier(1), tops.earlier(self.stride), *lefts]
    }

    /// The sides that meet in each corner, clockwise from above.
    #[inline(always)]
    fn meeting_sides(&self, Drawing { tops, lefts, .. }: &Drawing<W>) -> [Known<W>; MOST_SIDES] {
        [lefts.later(self.stride), *tops, *lefts, tops.later(1)]
    }

    /// A side is on the loop just if one of its cells is inside. Returns where that cannot be.
    #[inline(always)]
    fn match_cells_and_sides(&self, drawing: &mut Drawing<W>) -> Bits<W> {
        let Drawing { inside, tops, lefts } = drawing;
        let mut faults = Bits::EMPTY;
        for (sides, step) in [(tops, self.stride), (lefts, 1)] {
            let from_before = differ(*sides, inside.later(step));
            let from_after = differ(*sides, *inside).earlier(step);
            inside.holds |= from_before.holds | from_after.holds;
            inside.may &= from_before.may & from_after.may;
            let outline = differ(*inside, inside.later(step));
            *sides = Known { holds: sides.holds | outline.holds, may: sides.may & outline.may };
            faults |= sides.faults();
        }
        faults | inside.faults()
    }

    /// The clues that are broken, those that are met, and those that need all their open sides.
    #[inline(always)]
    fn count_sides(&self, drawing: &Drawing<W>, clues: &[Bits<W>; MOST_SIDES + 1]) -> [Bits<W>; 3] {
        let [mut broken, mut met, mut tight] = [Bits::EMPTY, clues[0], clues[MOST_SIDES]];
        for (count, more) in tally(self.own_sides(drawing)).into_iter().enumerate() {
            broken |= (clues[count] & more.holds) | (clues[count + 1] - more.may);
            met |= clues[count + 1] & more.holds;
            tight |= clues[count] - more.may;
        }
        [broken, met, tight]
    }

    /// Applies the clues, and that the loop passes a corner once or not at all. Returns where one is broken.
    #[inline(always)]
    fn follow_counts(&self, drawing: &mut Drawing<W>, clues: &[Bits<W>; MOST_SIDES + 1]) -> Bits<W> {
        let [broken, met, tight] = self.count_sides(drawing, clues);
        let [one, two, three, _] = tally(self.meeting_sides(drawing));
        let (closed, goes_on) = (two.holds | (self.plane.all - two.may), one.holds - three.may);
        let tops = |cells: Bits<W>, corners: Bits<W>| cells | cells.later(self.stride) | corners | corners.earlier(1);
        let lefts = |cells: Bits<W>, corners: Bits<W>| cells | cells.later(1) | corners | corners.earlier(self.stride);
        drawing.tops.decide(tops(tight, goes_on), tops(met, closed));
        drawing.lefts.decide(lefts(tight, goes_on), lefts(met, closed));
        broken | three.holds | (one.holds - two.may)
    }

    /// At a corner of a 3, it happens once at most that the loop comes from outside, or that a far side is missed.
    #[inline(always)]
    fn follow_threes(&self, drawing: &mut Drawing<W>, threes: Bits<W>) {
        let ([top, right, bottom, left], stride) = (self.own_sides(drawing), self.stride);
        let [from_above, from_right, from_below, from_left] = self.meeting_sides(drawing).map(|side| side.holds);
        let happens = |comes: Bits<W>, far: [Known<W>; 2]| (threes & comes) | (threes - (far[0].may & far[1].may));
        let top_left = happens(from_above | from_left, [bottom, right]);
        let top_right = happens((from_above | from_right).earlier(1), [bottom, left]);
        let bottom_left = happens((from_below | from_left).earlier(stride), [top, right]);
        let bottom_right = happens((from_below | from_right).earlier(stride + 1), [top, left]);

        let (above, below) = (top_left | top_right.later(1), (bottom_left | bottom_right.later(1)).later(stride));
        let (before, after) = (top_left | bottom_left.later(stride), (top_right | bottom_right.later(stride)).later(1));
        drawing
            .tops
            .decide(bottom_left | bottom_right | (top_left | top_right).later(stride), before.earlier(1) | after);
        drawing
            .lefts
            .decide(top_right | bottom_right | (top_left | bottom_left).later(1), above.earlier(stride) | below);
    }

    /// The other cells from which every way to the board's edge leads through these.
    #[inline(always)]
    fn shut_in_by(&self, inside: Bits<W>) -> Bits<W> {
        let outside = self.plane.all - inside;
        outside - self.plane.flood(self.rim - inside, outside, outside, usize::MAX)
    }

    /// Keeps the inside in one piece, and the outside too. False if one is not.
    fn connect(&self, inside: &mut Known<W>) -> bool {
        let Known { holds, may } = *inside;
        if holds.is_empty() {
            inside.holds = may.only_if(may.len() == 1);
            return !may.is_empty();
        }
        *inside = inside.connected(&self.plane);
        inside.holds |= self.shut_in_by(holds);
        if *inside == (Known { holds, may }) {
            for gap in self.plane.ring_gaps(holds, may - holds).iter().map(Bits::one) {
                inside.may -= gap.only_if(!(self.shut_in_by(holds | gap) - may).is_empty());
            }
        }
        inside.faults().is_empty()
    }

    /// Of an inside that has all its sides right: the smallest piece that is cut off, with the cells around it.
    fn stray_piece(&self, inside: Bits<W>) -> Option<Bits<W>> {
        let holes = self.shut_in_by(inside);
        let Some(first) = inside.iter().next() else { return Some(self.cells) };
        let piece = self.plane.part(first, inside);
        let pieces = [holes, piece.only_if(piece != inside), inside - piece];
        let smallest = pieces.into_iter().filter(|piece| !piece.is_empty()).min_by_key(Bits::len)?;
        Some(self.plane.with_neighbours(smallest))
    }
}

impl<const W: usize> Sketch for Loop<W> {
    type Position = Position<W>;

    fn blank(&self) -> Position<W> {
        let drawing = self.outline(Known::open_in(self.cells));
        Position { drawing, clues: [Bits::EMPTY; MOST_SIDES + 1], at_rest: Known::NOWHERE }
    }

    fn give(&self, position: &mut Position<W>, clue: Clue, number: u8) {
        position.clues[usize::from(number)].insert(clue.at() + clue.at() / (self.stride - 1));
    }

    fn breaches(&self, position: &Position<W>, clue: Clue, number: u8) -> impl Iterator<Item = Position<W>> {
        const COMMONEST_FIRST: [u8; MOST_SIDES + 1] = [2, 1, 3, 0, 4];
        COMMONEST_FIRST
            .into_iter()
            .filter(move |&other| other != number)
            .map(move |other| self.with(position, clue, other))
    }

    fn settle(&self, Position { drawing, clues, at_rest }: &mut Position<W>) -> bool {
        loop {
            let before = *drawing;
            let mut faults = self.follow_counts(drawing, clues);
            self.follow_threes(drawing, clues[3]);
            faults |= self.match_cells_and_sides(drawing);
            if !faults.is_empty() {
                return false;
            }
            if *drawing == before {
                if drawing.inside == *at_rest {
                    return true;
                }
                if !self.connect(&mut drawing.inside) {
                    return false;
                }
                if drawing.inside == before.inside {
                    *at_rest = drawing.inside;
                    return true;
                }
            }
        }
    }

    fn is_solved(&self, position: &Position<W>) -> bool {
        position.drawing.inside.open().is_empty()
    }

    fn open_variables(&self, position: &Position<W>) -> Vec<usize> {
        position.drawing.inside.open().iter().map(|place| place - place / self.stride).collect()
    }

    /// Lets the known solution fill in all that is open. If that breaks a rule, it changes a cell there.
    fn next(&self, position: &Position<W>) -> Next<Position<W>> {
        let (drawing, open) = (&position.drawing, position.drawing.inside.open());
        let inside = drawing.inside.filled_from(self.solution);
        let filled = self.outline(Known::exactly(inside));
        let clash = |known: Known<W>, filled: Known<W>| (known.holds - filled.holds) | (filled.holds - known.may);
        let (tops, lefts) = (clash(drawing.tops, filled.tops), clash(drawing.lefts, filled.lefts));
        let [wrong_clues, ..] = self.count_sides(&filled, &position.clues);
        let crossings = tally(self.meeting_sides(&filled))[2].holds;
        let crossings = crossings | crossings.earlier(1);
        let suspects = [
            tops | tops.earlier(self.stride) | lefts | lefts.earlier(1),
            crossings | crossings.earlier(self.stride),
            self.plane.with_neighbours(wrong_clues),
        ];
        let local = suspects.into_iter().find(|cells| !cells.is_empty());
        let Some(suspects) = local.or_else(|| self.stray_piece(inside)) else { return Next::Solution };
        let suspects = suspects & open;
        let frontier = suspects & self.plane.with_neighbours(self.plane.all - open);
        let Some(cell) = frontier.iter().chain(suspects.iter()).next() else { return Next::DeadEnd };
        let with_inside = |inside| Position { drawing: Drawing { inside, ..*drawing }, ..*position };
        let [changed, kept] = drawing.inside.either(cell, self.solution).map(with_inside);
        Next::Either(changed, kept)
    }
}
