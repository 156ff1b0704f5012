//! A board taken apart, for networks that see the grid and for users' own code.

use super::board::Board;
use super::margin::Margin;
use super::packing::{Edges, NO_NUMBER};
use super::{Genre, Writing};
use crate::engine::Place;
use crate::{Grid, Size};

/// In a part: no number.
const NONE: i16 = -1;
/// In a plane: no channel.
const NO_CHANNEL: u8 = u8::MAX;
/// Any larger value shares this one's channel.
const LAST_VALUE_CHANNEL: u8 = 63;
const MARGIN_NAMES: [&str; 4] = ["left", "top", "right", "bottom"];

/// One kind of clue on a board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub name: &'static str,
    /// That of the playing area. A margin has a row for each of its lines.
    pub size: Size,
    pub numbers: Vec<i16>,
}

impl Part {
    /// The name of the part whose numbers only tell regions apart.
    pub const REGIONS: &str = "regions";

    pub(crate) fn new(name: &'static str, size: Size, numbers: impl IntoIterator<Item = i16>) -> Part {
        Part { name, size, numbers: numbers.into_iter().collect() }
    }
}

impl Genre {
    /// Whether a cell can hold anything but a blank.
    fn has_values(&self) -> bool {
        self.values.largest != Some(0)
    }

    pub(super) fn counts(&self, board: &Board) -> Vec<(&'static str, usize)> {
        let count = |place| board.clues_in(place, self.values.blank).count();
        let mut counts = Vec::new();
        match self.values.writing {
            Writing::Heading => counts.push((self.values.name, board.values[0].into())),
            _ if self.has_values() => counts.push((self.values.name, count(Place::Cell))),
            _ => {}
        }
        match self.packing.edges {
            Edges::None => {}
            Edges::Borders => counts.push(("regions", board.regions().len())),
            Edges::Signs => counts.push(("signs", board.signs().count())),
        }
        if self.packing.margin != Margin::None {
            counts.push(("margin numbers", board.margins.iter().map(|numbers| numbers.len()).sum()));
        }
        counts
    }

    pub(super) fn parts_of(&self, board: &Board) -> Vec<Part> {
        let size = board.size;
        let number = |&value: &u8| match self.values.writing {
            _ if value == self.values.blank => NONE,
            Writing::Symbols(symbols) => symbols[usize::from(value)].parse().unwrap_or(value.into()),
            Writing::NumberLessOne => i16::from(value) - 1,
            Writing::Number | Writing::Count | Writing::Heading => value.into(),
        };
        let mut parts = Vec::new();
        parts.extend(self.has_values().then(|| Part::new(self.values.name, size, board.values.iter().map(number))));
        let edges = |name, side: usize| Part::new(name, size, board.edges.iter().map(|edges| edges[side].into()));
        match self.packing.edges {
            Edges::None => {}
            Edges::Signs => parts.extend([edges("signs_right", 0), edges("signs_below", 1)]),
            Edges::Borders => {
                let regions = Part::new(Part::REGIONS, size, board.region_numbers().into_iter().map(|at| at as i16));
                parts.extend([regions, edges("borders_right", 0), edges("borders_below", 1)]);
            }
        }
        let (before, mut margins) = (self.packing.margin.around(size).before, &board.margins[..]);
        let sides = [Size { rows: size.rows, cols: before.cols }, Size { rows: size.cols, cols: before.rows }];
        for (name, side) in MARGIN_NAMES.into_iter().zip(sides.into_iter().cycle()) {
            let Some(lines) = margins.split_off(..side.rows) else { break };
            let padded = lines.iter().flat_map(|numbers| {
                std::iter::repeat_n(NONE, side.cols - numbers.len()).chain(numbers.iter().map(|&number| number.into()))
            });
            parts.push(Part::new(name, side, padded));
        }
        parts
    }

    /// The channels of the values are the same at every size. Then come those of the edges, or those of the margin.
    fn value_channels(&self) -> u8 {
        self.largest_value(Size::square(self.facts.max_side)).min(LAST_VALUE_CHANNEL) + 1
    }

    /// Those of one of a cell's two edges.
    fn edge_channels(&self) -> u8 {
        self.packing.edges.codes().isqrt() - 1
    }

    pub(super) fn channel_count(&self, area: Size) -> usize {
        let of_margin = if self.packing.margin == Margin::None { 0 } else { area.rows.max(area.cols) + 2 };
        usize::from(self.value_channels() + 2 * self.edge_channels()) + of_margin
    }

    pub(super) fn planes_of(&self, codes: &Grid) -> Vec<Grid> {
        let (edges, first) = (self.packing.edges, self.value_channels());
        let plane = |channel: &dyn Fn(u8) -> u8| Grid::from_fn(codes.size, |cell| channel(codes.cells[cell]));
        let mut planes = vec![plane(&|code| match code {
            NO_NUMBER.. if self.packing.margin != Margin::None => first + (code - NO_NUMBER),
            _ => edges.unpack(code).0.min(LAST_VALUE_CHANNEL),
        })];
        for side in (0..2).filter(|_| edges != Edges::None) {
            planes.push(plane(&|code| match edges.unpack(code).1[usize::from(side)] {
                0 => NO_CHANNEL,
                mark => first + side * self.edge_channels() + mark - 1,
            }));
        }
        planes
    }
}
