//! The spread of news across connections, written out for the CPU's vector units. A line holds a cell's channels.

use super::{Line, Lines, zeroed};
use crate::looped::connections::{CHANNELS, Cell, Connections, IDENTITY_TABLE};
use bytemuck::Zeroable;
use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

/// News has gone from one cell to the next.
// Only a gradient reads it.
#[cfg_attr(not(feature = "torch"), allow(dead_code))]
struct Move {
    from: usize,
    to: usize,
    /// Positive in the channels that it has raised.
    gain: Line,
}

/// How news has spread. The lines are one for each cell.
#[derive(Default)]
pub(super) struct Spread {
    tolls: Lines,
    arrivals: Lines,
    pub shortfalls: Lines,
    moves: Vec<Move>,
}

/// The range of each connection's cells.
fn ranges(cells: &[Cell]) -> impl Iterator<Item = std::ops::Range<usize>> {
    cells.chunk_by(|one, other| one.first == other.first).map(|own| {
        let first = own[0].first as usize;
        first..first + own.len()
    })
}

impl Spread {
    #[inline(always)]
    fn leaving<S: Simd>(&self, simd: S, cell: usize) -> f32x16<S> {
        self.arrivals[cell].get(simd) - self.tolls[cell].get(simd)
    }

    #[inline(always)]
    fn pass<S: Simd>(&mut self, simd: S, from: usize, to: usize) {
        let (news, known) = (self.leaving(simd, from), self.arrivals[to].get(simd));
        if news.simd_gt(known).any_true() {
            self.arrivals[to].set(news.max(known));
            let mut gain = Line::zeroed();
            gain.set(news - known);
            self.moves.push(Move { from, to, gain });
        }
    }

    #[inline(always)]
    fn top<S: Simd>(&self, simd: S, cells: std::ops::Range<usize>) -> f32x16<S> {
        let mut top = f32x16::splat(simd, f32::MIN);
        for cell in cells {
            top = top.max(self.leaving(simd, cell));
        }
        top
    }
}

/// `tolls` has a line for each member.
#[simd]
pub(super) fn forward<S: Simd>(simd: S, connections: &Connections, tolls: &[Line], spread: &mut Spread) {
    let (Connections { cells, links }, (identities, _)) = (connections, IDENTITY_TABLE.as_chunks::<CHANNELS>());
    spread.tolls.clear();
    spread.tolls.extend(cells.iter().map(|cell| tolls[cell.member as usize]));
    spread.arrivals.clear();
    spread.arrivals.extend(cells.iter().map(|cell| Line(identities[cell.identity as usize])));
    spread.moves.clear();
    // A sweep takes news as far down and to the right as it can go, and the next one up and to the left.
    for _ in cells {
        let moves = spread.moves.len();
        for &[earlier, later] in links {
            spread.pass(simd, earlier as usize, later as usize);
        }
        for &[earlier, later] in links.iter().rev() {
            spread.pass(simd, later as usize, earlier as usize);
        }
        if spread.moves.len() == moves {
            break;
        }
    }
    zeroed(&mut spread.shortfalls, cells.len());
    for own in ranges(cells) {
        let top = spread.top(simd, own.clone());
        for cell in own {
            spread.shortfalls[cell].set((top - spread.arrivals[cell].get(simd)).max(f32x16::splat(simd, 0.0)));
        }
    }
}

/// From the gradient of what each member hears, adds to that of its tolls.
#[cfg(feature = "torch")]
#[simd]
pub(super) fn backward<S: Simd>(simd: S, cells: &[Cell], spread: &Spread, d_heard: &[Line], d_tolls: &mut [Line]) {
    let zero = f32x16::splat(simd, 0.0);
    let mut d_arrivals = vec![Line::zeroed(); cells.len()];
    for own in ranges(cells) {
        let (top, mut d_top) = (spread.top(simd, own.clone()), zero);
        for cell in own.clone() {
            let falls_short = spread.shortfalls[cell].get(simd).simd_gt(zero);
            let d_shortfall = falls_short.select(d_heard[cells[cell].member as usize].get(simd), zero);
            d_arrivals[cell].set(-d_shortfall);
            d_top += d_shortfall;
        }
        // The first cell that leaves with the top takes all of its gradient.
        for cell in own {
            let taken = spread.leaving(simd, cell).simd_eq(top).select(d_top, zero);
            d_top -= taken;
            d_arrivals[cell].add(simd, taken);
            d_tolls[cells[cell].member as usize].add(simd, -taken);
        }
    }
    for Move { from, to, gain } in spread.moves.iter().rev() {
        let taken = gain.get(simd).simd_gt(zero).select(d_arrivals[*to].get(simd), zero);
        d_arrivals[*to].add(simd, -taken);
        d_arrivals[*from].add(simd, taken);
        d_tolls[cells[*from].member as usize].add(simd, -taken);
    }
}
