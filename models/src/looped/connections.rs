//! How news spreads across a statement's connections, in one layer of each of the generalist's loops.
//!
//! A cell has a fixed random *identity* in each of 16 channels, and its state gives it a *toll* in each, which is learnt.
//! Every identity travels from side to side, and pays the toll of each cell that it leaves. What *arrives* at a cell is
//! the highest that can. The cell hears how far that falls short of the highest that leaves any cell of its connection.
//!
//! So a network that learns to take a toll of just the cells that do not hold can tell a piece that is cut off, however
//! far the cut is. A maximum, unlike a sum, does not count the same news again on every way that it comes.

use gridsmith_puzzles::{BareGraph, ConnectionCell};
use std::sync::LazyLock;

pub(super) const CHANNELS: usize = 16;
/// Cells further into a connection than this repeat the identities of earlier ones.
const IDENTITIES: u32 = 4096;
/// Identities follow Gumbel's distribution at this scale. The highest of a piece then tells the logarithm of its size.
const SCALE: f64 = 2.0;
/// All cells beside one that always holds have this in every channel, which is about the highest of 400 others.
const OF_A_CONSTANT: f32 = 12.0;
/// Cubing shuffles the remainders of this prime, which makes numbers that any twin can make too.
const PRIME: u64 = 65_537;
const MULTIPLIER: u64 = 40_503;

/// `[IDENTITIES + 1, CHANNELS]`. The last row is a constant's.
pub(super) static IDENTITY_TABLE: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let identity = |place: u64| {
        let shuffled = ((place + 1) * MULTIPLIER % PRIME).pow(3) % PRIME;
        let uniform = shuffled as f64 / PRIME as f64;
        (-SCALE * (-uniform.ln()).ln()) as f32
    };
    (0..u64::from(IDENTITIES) * CHANNELS as u64).map(identity).chain([OF_A_CONSTANT; CHANNELS]).collect()
});

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cell {
    /// As in a group: twice its variable, plus 1 if that is denied.
    pub member: u32,
    /// Its row of the table.
    pub identity: u32,
    /// The first cell of its connection.
    pub first: u32,
}

/// The cells of all a board's connections, one connection after another.
#[derive(Clone, Debug, Default)]
pub(super) struct Connections {
    pub cells: Vec<Cell>,
    /// The pairs that share a side, each with its earlier cell first, and in the order of those.
    pub links: Vec<[u32; 2]>,
}

impl Connections {
    pub fn of(BareGraph { graph, cells: cells_of_members, .. }: &BareGraph) -> Connections {
        let count = cells_of_members.iter().flatten().map(|cell| cell.number + 1).max().unwrap_or(0);
        let (mut cells, mut links) = (vec![Cell::default(); count as usize], Vec::new());
        let mut later = &cells_of_members[..];
        for (kind, members) in graph.iter_groups() {
            let own = later.split_off(..members.len()).expect("each member has an entry");
            for (&member, &ConnectionCell { number, first }) in members.iter().zip(own.iter().flatten()) {
                let cell = &mut cells[number as usize];
                let is_anchored = kind == BareGraph::BESIDE_CONSTANT || cell.identity == IDENTITIES;
                let identity = if is_anchored { IDENTITIES } else { (number - first) % IDENTITIES };
                *cell = Cell { member, identity, first };
            }
            if let (BareGraph::SIDE_BY_SIDE, [Some(one), Some(other)]) = (kind, own) {
                links.push([one.number, other.number]);
            }
        }
        Connections { cells, links }
    }
}
