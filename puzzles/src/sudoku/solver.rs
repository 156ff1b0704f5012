//! The exact solver for every size; `nine` is a faster one for 9x9. A variable is `cell * side + digit - 1`.
//! The direct rules, all in `wave`:
//!
//! - a placed digit is ruled out in its row, column and box;
//! - a cell with one candidate takes it (a naked single);
//! - a digit with one place in a house goes there (a hidden single).

use super::nine::Nine;
use super::rules::{Shape, Used, digit_bit};
use super::singles::Singles;
use crate::logic::{self, Constraints, Explained, Groups, Lengths, Position};
use crate::random::bits_of;
use crate::search::settled;
use crate::{Answer, Difficulty, Grid, Size, Solutions};

/// A position whose digits can be read.
pub(super) trait Digits: Position + Clone {
    /// The mask of digits that `cell` may still take.
    fn candidates(&self, cell: usize) -> u32;
    /// The grid of a solved position.
    fn solution(&self) -> Grid;
}

#[derive(Clone)]
pub(super) struct Partial {
    used: Used,
    candidates: Vec<u32>,
    /// The cells whose digit is not yet placed.
    open: Vec<u16>,
}

impl Partial {
    /// `None` if two givens clash.
    pub fn new(board: &Grid) -> Option<Partial> {
        let used = Used::new(board)?;
        let all = used.shape.all_digits();
        let candidates = board.cells.iter().map(|&code| if code == 0 { all } else { digit_bit(code) }).collect();
        let mut open = Vec::with_capacity(board.cells.len());
        open.extend(board.cells_where(|code| code == 0).map(|cell| cell as u16));
        Some(Partial { used, candidates, open })
    }

    /// Each with its candidates.
    fn open_cells(&self) -> impl Iterator<Item = (usize, u32)> {
        self.open.iter().map(|&cell| (usize::from(cell), self.candidates[usize::from(cell)]))
    }

    /// Applies every direct rule once. Tells whether a digit was placed, or `None` if a rule is broken.
    fn wave(&mut self) -> Option<bool> {
        let Partial { used, candidates, open } = self;
        let shape = used.shape;
        // The digits that have at least one place in each house, and at least two.
        let (mut once, mut twice) = (used.digits, used.digits);
        for cell in open.iter().map(|&cell| usize::from(cell)) {
            candidates[cell] &= used.legal(cell);
            for house in shape.houses_of[cell] {
                twice[house] |= once[house] & candidates[cell];
                once[house] |= candidates[cell];
            }
        }
        let mut broken = once[..3 * shape.side].iter().any(|&digits| digits != shape.all_digits());
        let before = open.len();
        open.retain(|&cell| {
            let cell = usize::from(cell);
            let [row, col, area] = shape.houses_of[cell];
            let hidden = candidates[cell] & !(twice[row] & twice[col] & twice[area]);
            let digit = if hidden == 0 { candidates[cell] } else { hidden };
            let several = digit & digit.wrapping_sub(1) != 0;
            if several && hidden == 0 {
                return true;
            }
            broken |= several || digit & used.legal(cell) == 0;
            candidates[cell] = digit;
            used.toggle(cell, digit);
            false
        });
        (!broken).then_some(open.len() < before)
    }
}

pub(super) const LENGTHS: Lengths = Lengths { medium: 4, hard: 7 };

impl Position for Partial {
    fn settle(&mut self) -> Option<u32> {
        let mut waves = 0;
        while self.wave()? {
            waves += 1;
        }
        Some(waves)
    }

    fn is_solved(&self) -> bool {
        self.open.is_empty()
    }

    fn set(&mut self, variable: usize, value: bool) {
        let side = self.used.shape.side;
        let digit = 1 << (variable % side);
        self.candidates[variable / side] &= if value { digit } else { !digit };
    }

    fn branch(&self) -> usize {
        branch(self.used.shape.side, self.open_cells())
    }
}

impl Explained for Partial {
    fn lengths(&self) -> Lengths {
        LENGTHS
    }

    fn remaining(&self) -> Constraints {
        remaining(self.used.shape, self.open_cells())
    }
}

/// The first candidate of the open cell that has fewest.
pub(super) fn branch(side: usize, open_cells: impl Iterator<Item = (usize, u32)>) -> usize {
    let tightest = open_cells.min_by_key(|(_, candidates)| candidates.count_ones());
    let (cell, candidates) = tightest.expect("an unsolved position has an open cell");
    cell * side + candidates.trailing_zeros() as usize
}

/// A group for each cell, and then for each digit of each house.
pub(super) fn remaining(shape: &Shape, open_cells: impl Iterator<Item = (usize, u32)>) -> Constraints {
    let side = shape.side;
    let mut groups = Groups::new(side.pow(3), 4 * side * side, side);
    for (cell, candidates) in open_cells {
        let [row, col, area] = shape.houses_of[cell].map(|house| (side + house) * side);
        for digit in bits_of(candidates.into()) {
            groups.add(cell * side + digit, [cell, row + digit, col + digit, area + digit]);
        }
    }
    groups.exactly_one_of_each()
}

impl Digits for Partial {
    fn candidates(&self, cell: usize) -> u32 {
        self.candidates[cell]
    }

    fn solution(&self) -> Grid {
        Grid::from_fn(Size::square(self.used.shape.side), |cell| self.candidates[cell].trailing_zeros() as u8 + 1)
    }
}

pub(super) fn solve(board: &Grid, limit: usize, nodes: u64) -> Solutions {
    if board.size.rows == 9 {
        return Nine::new(board).count(limit, nodes).map(|end| end.solution());
    }
    Partial::new(board).map_or(Solutions::NONE, |start| logic::count(start, limit, nodes).map(|end| end.solution()))
}

pub(super) fn by_direct_rules(board: &Grid) -> Answer {
    settled(Partial::new(board), |end| {
        let mut grid = end.solution();
        end.open_cells().for_each(|(cell, _)| grid.cells[cell] = super::BLANK);
        grid
    })
}

/// The value that `solution` gives to each variable.
pub(super) fn truth(solution: &Grid) -> impl Fn(usize) -> bool {
    let side = solution.size.rows;
    move |variable| usize::from(solution.cells[variable / side]) == variable % side + 1
}

pub(super) fn grade(board: &Grid, solution: &Grid) -> Difficulty {
    if board.size.rows == 9 {
        return logic::grade(Singles::new(board), &truth(solution));
    }
    logic::grade(Partial::new(board).expect("a board with a solution has no clash"), &truth(solution))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{BoardKind, Puzzle, Stream, Style, seeded, sudoku::Sudoku};

    #[test]
    fn the_vector_solver_agrees_with_the_portable_one() {
        let mut counts = [0; 4];
        for (index, boards) in (0..900).zip([BoardKind::Any, BoardKind::Solvable, BoardKind::Unique].iter().cycle()) {
            let settings = Style { boards: *boards, ..Style::default() };
            let made = Sudoku.generator(&settings, Size::square(9))(None, &mut seeded(1, Stream::Sample, index));
            let board = made.unwrap().board;
            let portable = Partial::new(&board).map_or(0, |start| logic::count(start, 3, u64::MAX).count);
            assert_eq!(solve(&board, 3, u64::MAX).count, portable, "{board:?}");
            counts[portable] += 1;
        }
        assert!(counts[0] > 0 && counts[1] > 0 && counts[3] > 0, "{counts:?}");
    }

    #[test]
    fn grades_are_those_of_a_plain_refuter() {
        let generate = Sudoku.generator(&Style::default(), Size::square(9));
        for (index, grade) in (0..16).zip(crate::Grade::ALL.into_iter().cycle()) {
            let rng = &mut seeded(0, Stream::Sample, index);
            let made = (0..100).find_map(|_| generate(Some(grade), rng)).unwrap();
            let (solution, difficulty) = made.unique.unwrap();
            assert_eq!(logic::plain::grade(Partial::new(&made.board).unwrap(), &truth(&solution)), difficulty);
        }
    }

    #[test]
    fn clause_learning_counts_as_plain_search_does() {
        let counts = (0..300).filter_map(|index| {
            let rng = &mut seeded(0, Stream::Sample, index);
            // A house of 16 is long enough for the encoding with further variables.
            let size = Size::square(if index % 10 == 0 { 16 } else { 9 });
            let mut board = Sudoku.generator(&Style::default(), size)(None, rng)?.board;
            let clue = board.cells_where(|code| code != 0).next()?;
            board.cells[clue] = (index % 3) as u8;
            logic::agrees_with_search(Partial::new(&board)?)
        });
        assert!(counts.filter(|&count| count < 20).count() > 30);
    }
}
