//! Where the walls are, and so which cells reach which. A white cell reaches the cells that it lights, itself
//! included. A wall reaches its white neighbours.

use crate::Size;
use crate::bits::Bits;
use either::Either;

#[derive(Clone)]
pub(super) struct Layout<const W: usize> {
    pub size: Size,
    pub white: Bits<W>,
    /// On a small board, the cells that each reaches.
    pub reach: Vec<Bits<W>>,
    /// On a large one, where such sets would be mostly zeros: how far each reaches up, left, right and down.
    arms: Vec<[u8; 4]>,
    /// On a large one, the number of each cell when they are counted column by column.
    by_column: Vec<u16>,
}

impl<const W: usize> Layout<W> {
    pub const IS_SMALL: bool = W <= 4;

    pub fn new(size: Size, white: Bits<W>) -> Self {
        match Self::IS_SMALL {
            true => Layout { size, white, reach: reach(size, white), arms: Vec::new(), by_column: Vec::new() },
            false => {
                let by_column = size.places().map(|(row, col)| (col * size.rows + row) as u16).collect();
                Layout { size, white, reach: Vec::new(), arms: arms(size, &white), by_column }
            }
        }
    }

    pub fn walls(&self) -> Bits<W> {
        Bits::first(self.size.cells()) - self.white
    }

    /// Those of `among`, which must all be white, that `cell` reaches, in rising order.
    #[inline(always)]
    pub fn reached<'a>(&self, cell: usize, among: &'a Bits<W>) -> impl Iterator<Item = usize> + Clone + use<'a, W> {
        if Self::IS_SMALL {
            return Either::Left((self.reach[cell] & *among).iter());
        }
        let cols = self.size.cols;
        let [up, left, right, down] = self.arms[cell].map(usize::from);
        let above = (0..up).map(move |step| cell - (up - step) * cols);
        let below = (1..down + 1).map(move |step| cell + step * cols);
        Either::Right(above.chain(cell - left..cell + right + 1).chain(below).filter(|&other| among.has(other)))
    }

    #[inline(always)]
    pub fn count_reached(&self, cell: usize, among: &Bits<W>) -> usize {
        if Self::IS_SMALL {
            return (self.reach[cell] & *among).len();
        }
        let mut count = 0;
        self.for_each_in_cross(cell, |other| count += usize::from(among.has(other)));
        count
    }

    /// Takes the cells that `cell` reaches out of `cells`, which must all be white.
    #[inline(always)]
    pub fn remove_reached(&self, cell: usize, cells: &mut Bits<W>) {
        match Self::IS_SMALL {
            true => *cells -= self.reach[cell],
            false => self.for_each_in_cross(cell, |other| cells.remove(other)),
        }
    }

    /// All that any of `cells` reaches.
    pub fn reached_by_any(&self, cells: Bits<W>) -> Bits<W> {
        let mut unreached = self.white;
        cells.for_each(|cell| self.remove_reached(cell, &mut unreached));
        self.white - unreached
    }
}

/// What only a large board has.
impl<const W: usize> Layout<W> {
    /// Visits a cell, and all that it reaches.
    #[inline(always)]
    pub fn for_each_in_cross(&self, cell: usize, mut visit: impl FnMut(usize)) {
        let [up, left, right, down] = self.arms[cell].map(usize::from);
        (cell - left..cell + right + 1).for_each(&mut visit);
        (1..up + 1).for_each(|step| visit(cell - step * self.size.cols));
        (1..down + 1).for_each(|step| visit(cell + step * self.size.cols));
    }

    #[inline(always)]
    pub fn row_segment(&self, cell: usize) -> impl Iterator<Item = usize> {
        let [_, left, right, _] = self.arms[cell].map(usize::from);
        cell - left..cell + right + 1
    }

    #[inline(always)]
    pub fn column_segment(&self, cell: usize) -> impl Iterator<Item = usize> {
        let ([up, _, _, down], cols) = (self.arms[cell].map(usize::from), self.size.cols);
        (0..up + down + 1).map(move |step| cell - up * cols + step * cols)
    }

    /// Adds the cells beside `cell`. At the board's edge it adds some other cell, which spares a division.
    #[inline(always)]
    pub fn add_sides(&self, cell: usize, cells: &mut Bits<W>) {
        for step in [1, self.size.cols] {
            cells.insert(cell + step);
            cells.insert(cell.saturating_sub(step));
        }
    }

    #[inline(always)]
    pub fn by_column(&self, cell: usize) -> usize {
        self.by_column[cell].into()
    }

    /// How many of some cells lie in the row segment of a white cell, and in its column segment. The cells are given
    /// twice: as they are, and numbered by column.
    #[inline(always)]
    pub fn count_in_segments(&self, cell: usize, cells: &Bits<W>, by_column: &Bits<W>) -> [usize; 2] {
        let [up, left, right, down] = self.arms[cell].map(usize::from);
        let in_row = cells.count_from(cell - left, left + right + 1);
        let in_column = by_column.count_from(self.by_column(cell) - up, up + down + 1);
        [in_row, in_column]
    }
}

fn reach<const W: usize>(size: Size, white: Bits<W>) -> Vec<Bits<W>> {
    let mut reach = vec![Bits::EMPTY; size.cells()];
    let mut columns = vec![Behind::NOTHING; size.cols];
    for (row, cells) in reach.chunks_exact_mut(size.cols).enumerate() {
        let mut line = Behind::NOTHING;
        for (col, (reached, column)) in cells.iter_mut().zip(&mut columns).enumerate() {
            let cell = row * size.cols + col;
            *reached = line.step(cell, &white) | column.step(cell, &white);
        }
    }
    columns.fill(Behind::NOTHING);
    for (row, cells) in reach.chunks_exact_mut(size.cols).enumerate().rev() {
        let mut line = Behind::NOTHING;
        for (col, (reached, column)) in cells.iter_mut().zip(&mut columns).enumerate().rev() {
            let cell = row * size.cols + col;
            *reached |= line.step(cell, &white) | column.step(cell, &white);
        }
    }
    reach
}

/// The white cells that a walk along a line has just passed: all since the last wall, and the very last.
#[derive(Clone, Copy)]
struct Behind<const W: usize> {
    run: Bits<W>,
    last: Bits<W>,
}

impl<const W: usize> Behind<W> {
    const NOTHING: Self = Behind { run: Bits::EMPTY, last: Bits::EMPTY };

    /// Moves on to `cell`, and returns what that reaches on the way back.
    #[inline(always)]
    fn step(&mut self, cell: usize, white: &Bits<W>) -> Bits<W> {
        let before = self.last;
        self.last = Bits::one(cell) & *white;
        self.run = (self.run | self.last).only_if(white.has(cell));
        self.run | before
    }
}

fn arms<const W: usize>(size: Size, white: &Bits<W>) -> Vec<[u8; 4]> {
    let mut arms = vec![[0; 4]; size.cells()];
    let mut scan = |arm: usize, line: &mut dyn Iterator<Item = usize>| {
        let mut run = 0;
        for cell in line {
            arms[cell][arm] = if white.has(cell) { run } else { run.min(1) };
            run = if white.has(cell) { run + 1 } else { 0 };
        }
    };
    for col in 0..size.cols {
        let line = (col..size.cells()).step_by(size.cols);
        scan(0, &mut line.clone());
        scan(3, &mut line.rev());
    }
    for first in (0..size.cells()).step_by(size.cols) {
        scan(1, &mut (first..first + size.cols));
        scan(2, &mut (first..first + size.cols).rev());
    }
    arms
}
