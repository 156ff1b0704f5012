//! What a sketch knows of one literal in each cell, as two bitboards.

use crate::bits::Bits;
use crate::plane::Plane;

/// Where the literal holds, and where it still may. Off the grid, it never does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Known<const W: usize> {
    pub holds: Bits<W>,
    pub may: Bits<W>,
}

impl<const W: usize> Known<W> {
    pub const NOWHERE: Self = Known { holds: Bits::EMPTY, may: Bits::EMPTY };

    pub fn exactly(holds: Bits<W>) -> Self {
        Known { holds, may: holds }
    }

    pub fn open_in(cells: Bits<W>) -> Self {
        Known { holds: Bits::EMPTY, may: cells }
    }

    #[inline(always)]
    pub fn open(self) -> Bits<W> {
        self.may - self.holds
    }

    /// Where it holds, though it may not.
    #[inline(always)]
    pub fn faults(self) -> Bits<W> {
        self.holds - self.may
    }

    #[inline(always)]
    pub fn denied_in(self, cells: Bits<W>) -> Self {
        Known { holds: cells - self.may, may: cells - self.holds }
    }

    /// With the open cells as in a solution.
    #[inline(always)]
    pub fn filled_from(self, solution: Bits<W>) -> Bits<W> {
        self.holds | (self.may & solution)
    }

    #[inline(always)]
    pub fn map(self, moved: impl Fn(Bits<W>) -> Bits<W>) -> Self {
        Known { holds: moved(self.holds), may: moved(self.may) }
    }

    #[inline(always)]
    pub fn later(self, places: usize) -> Self {
        self.map(|cells| cells.later(places))
    }

    #[inline(always)]
    pub fn earlier(self, places: usize) -> Self {
        self.map(|cells| cells.earlier(places))
    }

    /// Decides those of these cells that are open. One that is in both sets becomes a fault.
    #[inline(always)]
    pub fn decide(&mut self, holding: Bits<W>, failing: Bits<W>) {
        *self = Known { holds: self.holds | (holding & self.may), may: self.may - (failing - self.holds) };
    }

    /// With an open cell unlike a solution, and with it alike.
    pub fn either(self, cell: usize, solution: Bits<W>) -> [Self; 2] {
        let (cell, mut unlike, mut alike) = (Bits::one(cell), self, self);
        unlike.decide(cell - solution, cell & solution);
        alike.decide(cell & solution, cell - solution);
        [unlike, alike]
    }

    /// All the ways to differ from a solution in some of these cells, each by the first in which it does.
    pub fn departures(mut self, cells: Bits<W>, solution: Bits<W>) -> impl Iterator<Item = Self> {
        (cells & self.open()).iter().map(move |cell| {
            let [unlike, alike] = self.either(cell, solution);
            self = alike;
            unlike
        })
    }

    /// What follows if the cells in which it holds are connected: the others are out, or else the cuts are in.
    pub fn connected(self, plane: &Plane<W>) -> Self {
        let Known { mut holds, may } = self;
        let Some(root) = holds.iter().next() else { return self };
        let reached = plane.part(root, may);
        if reached == may {
            for cut in plane.cuts(may, self.open()).iter() {
                holds.insert_if(cut, !plane.are_joined(self.holds, may - Bits::one(cut), usize::MAX));
            }
        }
        Known { holds, may: reached }
    }
}

/// At place `n`: where more than `n` of some literals hold, and where more than `n` may.
#[inline(always)]
pub(crate) fn tally<const W: usize, const N: usize>(literals: [Known<W>; N]) -> [Known<W>; N] {
    let mut more_than = [Known::NOWHERE; N];
    for literal in literals {
        for count in (1..N).rev() {
            more_than[count].holds |= more_than[count - 1].holds & literal.holds;
            more_than[count].may |= more_than[count - 1].may & literal.may;
        }
        more_than[0].holds |= literal.holds;
        more_than[0].may |= literal.may;
    }
    more_than
}

/// Calls `function::<W>(...)` as `with_words` does, but for a large board it gives `None`.
macro_rules! if_small {
    ($size:expr, $function:ident($($argument:expr),*)) => {
        match $size.cells().div_ceil(64) {
            ..=1 => Some($function::<1>($($argument),*)),
            2 => Some($function::<2>($($argument),*)),
            3..=4 => Some($function::<4>($($argument),*)),
            _ => None,
        }
    };
}
pub(crate) use if_small;
