//! A board's playing area, with each kind of clue apart.

use super::margin::Margin;
use crate::engine::{Clue, Place};
use crate::{Grid, Size};

/// On an edge between two regions.
const BORDER: u8 = 1;

/// What an edge says of the earlier of its two cells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sign {
    Smaller = 1,
    Larger = 2,
}

/// Those before one line.
pub(crate) type Numbers = smallvec::SmallVec<[u8; 16]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    pub size: Size,
    pub values: Vec<u8>,
    /// For each cell, the border or the sign on its right and the one below it. 0 is none.
    pub edges: Vec<[u8; 2]>,
    /// The numbers before each of [`Board::sights`], in the line's direction.
    pub margins: Vec<Numbers>,
}

/// A board and one of its solutions.
#[derive(Clone)]
pub(crate) struct Draft {
    pub board: Board,
    pub solution: Grid,
}

impl Board {
    pub(crate) fn new(size: Size, blank: u8, margin: Margin) -> Board {
        let margins = std::iter::repeat_with(Numbers::new).take(margin.sights(size)).collect();
        Board { size, values: vec![blank; size.cells()], edges: vec![[0; 2]; size.cells()], margins }
    }

    /// One that has nothing but these.
    pub fn of_values(values: Grid) -> Board {
        Board { edges: vec![[0; 2]; values.cells.len()], size: values.size, values: values.cells, margins: Vec::new() }
    }

    /// The cells that are not blank, and their values.
    pub fn clues(&self, blank: u8) -> impl Iterator<Item = (usize, usize)> {
        self.values
            .iter()
            .map(|&value| usize::from(value))
            .enumerate()
            .filter(move |&(_, value)| value != usize::from(blank))
    }

    /// The lines that have a margin, as seen from it: the rows from the left and the columns from above, and then
    /// perhaps both from their other ends.
    pub fn sights(&self) -> impl Iterator<Item = Vec<usize>> + use<> {
        let backwards = self.size.lines().map(|line| line.collect::<Vec<_>>().into_iter().rev().collect());
        self.size.lines().map(Iterator::collect).chain(backwards).take(self.margins.len())
    }

    /// Those that have numbers, each as a clue with its cells and its first number.
    pub(crate) fn numbered_sights(&self) -> impl Iterator<Item = (Clue, Vec<usize>, usize)> {
        let sights = self.sights().zip(&self.margins).enumerate();
        sights.filter_map(|(line, (cells, numbers))| Some((Clue::margin(line), cells, usize::from(*numbers.first()?))))
    }

    /// Where the edge between two neighbours is kept.
    pub(crate) fn edge_between(&self, one: usize, other: usize) -> Clue {
        let is_below = one.abs_diff(other) == self.size.cols;
        Clue::new(if is_below { Place::Below } else { Place::Right }, one.min(other))
    }

    pub fn edge(&self, one: usize, other: usize) -> u8 {
        let edge = self.edge_between(one, other);
        self.edges[edge.at()][usize::from(edge.place == Place::Below)]
    }

    pub fn set_edge(&mut self, one: usize, other: usize, mark: u8) {
        let edge = self.edge_between(one, other);
        self.edges[edge.at()][usize::from(edge.place == Place::Below)] = mark;
    }

    /// Puts a sign between two neighbours.
    pub fn set_smaller(&mut self, smaller: usize, larger: usize) {
        self.set_edge(smaller, larger, if smaller < larger { Sign::Smaller } else { Sign::Larger } as u8);
    }

    /// Each two neighbours with a sign between them, the smaller one first.
    pub fn signs(&self) -> impl Iterator<Item = [usize; 2]> {
        let signed = self.size.pairs().filter(|&[one, other]| self.edge(one, other) != 0);
        signed
            .map(|[one, other]| if self.edge(one, other) == Sign::Smaller as u8 { [one, other] } else { [other, one] })
    }

    /// The regions that the borders make, in the order of their first cells, which come first.
    pub fn regions(&self) -> Vec<Vec<usize>> {
        let mut regions: Vec<Vec<usize>> = Vec::with_capacity(self.size.rows);
        for (cell, number) in self.region_numbers().into_iter().enumerate() {
            if number == regions.len() {
                regions.push(Vec::with_capacity(2 * self.size.cols));
            }
            regions[number].push(cell);
        }
        regions
    }

    /// For each cell, its place among those.
    pub fn region_numbers(&self) -> Vec<usize> {
        let Size { rows, cols } = self.size;
        // Each cell points to an earlier one of its region, or to itself if it is the first that is known.
        let mut earlier: Vec<usize> = (0..rows * cols).collect();
        let first = |earlier: &[usize], mut cell: usize| {
            while earlier[cell] != cell {
                cell = earlier[cell];
            }
            cell
        };
        for (cell, col) in (0..rows * cols).zip((0..cols).cycle()) {
            if col > 0 && self.edges[cell - 1][0] != BORDER {
                earlier[cell] = earlier[cell - 1];
            }
            if cell >= cols && self.edges[cell - cols][1] != BORDER {
                let (own, above) = (first(&earlier, cell), first(&earlier, cell - cols));
                earlier[own.max(above)] = own.min(above);
            }
        }
        let (mut numbers, mut count) = (Vec::with_capacity(earlier.len()), 0);
        for (cell, &earlier) in earlier.iter().enumerate() {
            numbers.push(if earlier == cell { count } else { numbers[earlier] });
            count += usize::from(earlier == cell);
        }
        numbers
    }

    /// Each two neighbours of one region that have a border between them.
    pub fn inner_borders(&self) -> Vec<[usize; 2]> {
        let regions = self.region_numbers();
        self.size.pairs().filter(|&[one, other]| self.edge(one, other) > 0 && regions[one] == regions[other]).collect()
    }

    /// Refuses one of those.
    pub fn check_borders(&self) -> Result<(), String> {
        let cause = |&[cell, _]: &[usize; 2]| {
            format!("{} has a border with the same region on both sides", place_of(self.size, cell))
        };
        self.inner_borders().first().map(cause).map_or(Ok(()), Err)
    }

    /// Draws a border between each two neighbours that differ in this.
    pub fn set_regions<T: PartialEq>(&mut self, names: &[T]) {
        let cols = self.size.cols;
        let border = |one: usize, other: Option<&T>| u8::from(other.is_some_and(|other| *other != names[one])) * BORDER;
        for (cell, col) in (0..names.len()).zip((0..cols).cycle()) {
            let right = names.get(cell + 1).filter(|_| col + 1 < cols);
            self.edges[cell] = [border(cell, right), border(cell, names.get(cell + cols))];
        }
    }

    /// The clues that it has in one kind of place.
    pub(crate) fn clues_in(&self, place: Place, blank: u8) -> impl Iterator<Item = Clue> {
        let count = if place == Place::Margin { self.margins.len() } else { self.size.cells() };
        (0..count).map(move |at| Clue::new(place, at)).filter(move |&clue| self.has(clue, blank))
    }

    pub(crate) fn has(&self, clue: Clue, blank: u8) -> bool {
        match clue.place {
            Place::Cell => self.values[clue.at()] != blank,
            Place::Right => self.edges[clue.at()][0] != 0,
            Place::Below => self.edges[clue.at()][1] != 0,
            Place::Margin => !self.margins[clue.at()].is_empty(),
        }
    }

    /// Of a clue that it has.
    pub(crate) fn value(&self, clue: Clue) -> u8 {
        match clue.place {
            Place::Cell => self.values[clue.at()],
            Place::Right => self.edges[clue.at()][0],
            Place::Below => self.edges[clue.at()][1],
            Place::Margin => self.margins[clue.at()][0],
        }
    }

    pub(crate) fn remove(&mut self, clue: Clue, blank: u8) {
        match clue.place {
            Place::Cell => self.values[clue.at()] = blank,
            Place::Right => self.edges[clue.at()][0] = 0,
            Place::Below => self.edges[clue.at()][1] = 0,
            Place::Margin => self.margins[clue.at()].clear(),
        }
    }
}

/// A cell for a message.
pub(crate) fn place_of(size: Size, cell: usize) -> String {
    format!("row {}, column {}", cell / size.cols + 1, cell % size.cols + 1)
}
