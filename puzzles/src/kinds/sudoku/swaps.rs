//! Second solutions that need no search: blanks in which two digits, or two lines, can simply change places.
//! They show about a third of a minimal board's clues to be needed.

use super::BLANK;
use super::rules::{Shape, Used, digit_bit};
use crate::Grid;
use crate::random::bits_of;

pub(super) struct Swaps<'a> {
    shape: &'static Shape,
    solution: &'a Grid,
    /// The cell that holds each digit in each house.
    homes: Vec<[u16; 26]>,
}

impl<'a> Swaps<'a> {
    pub fn new(solution: &'a Grid) -> Self {
        let shape = Shape::of(solution.size);
        let mut homes = vec![[0; 26]; shape.houses.len()];
        for (cell, (houses, &digit)) in shape.houses_of.iter().zip(&solution.cells).enumerate() {
            houses.iter().for_each(|&house| homes[house][usize::from(digit)] = cell as u16);
        }
        Swaps { shape, solution, homes }
    }

    fn home(&self, house: usize, digit: u8) -> usize {
        self.homes[house][usize::from(digit)].into()
    }

    /// Whether a swap among the blanks of `givens`, whose digits are `used`, puts another digit into the blank `cell`.
    pub fn can_change(&self, givens: &Grid, used: &Used, cell: usize) -> bool {
        let others = used.legal(cell) & !digit_bit(self.solution.cells[cell]);
        bits_of(others.into()).map(|bit| bit as u8 + 1).any(|digit| {
            let (partner, houses) = (self.home(self.shape.houses_of[cell][2], digit), self.shape.houses_of[cell]);
            // The direction in which the two lie straight across from each other, if they do.
            let across =
                (0..2).find(|&direction| self.shape.houses_of[partner][1 - direction] == houses[1 - direction]);
            self.digits_swap(used, cell, digit)
                || across.is_some_and(|direction| self.lines_swap(givens, cell, partner, direction))
        })
    }

    /// Changing `cell` to `other` forces the opposite change in each of its houses, and so on from there. That works
    /// unless it reaches a house in which either digit is given.
    fn digits_swap(&self, used: &Used, cell: usize, other: u8) -> bool {
        let digits = [self.solution.cells[cell], other];
        let both = digit_bit(digits[0]) | digit_bit(other);
        // A cell is known by its row and by which of the two digits it holds.
        let mark = |cell: usize, which: usize| 1u64 << (2 * self.shape.houses_of[cell][0] + which);
        let (mut seen, mut waiting) = (mark(cell, 0), mark(cell, 0));
        while let Some(bit) = bits_of(waiting).next() {
            waiting ^= 1 << bit;
            let (row, which) = (bit / 2, bit % 2);
            let mut legal = both;
            for house in self.shape.houses_of[self.home(row, digits[which])] {
                let next = self.home(house, digits[1 - which]);
                legal &= used.legal(next);
                waiting |= mark(next, 1 - which) & !seen;
                seen |= waiting;
            }
            if legal != both {
                return false;
            }
        }
        true
    }

    /// `cell` trades digits with `partner`, which lies straight across from it in its box. Its own line then holds a
    /// digit twice, which forces the next trade, until they come round.
    fn lines_swap(&self, givens: &Grid, cell: usize, partner: usize, direction: usize) -> bool {
        let houses = self.shape.houses_of[cell];
        let mut at = cell;
        loop {
            let across = at + partner - cell;
            if givens.cells[at] != BLANK || givens.cells[across] != BLANK {
                return false;
            }
            at = self.home(houses[direction], self.solution.cells[across]);
            if at == cell {
                return true;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::sudoku::Sudoku;
    use crate::puzzle::{Generating, Solving};
    use crate::{Size, Stream, Style, seeded};

    #[test]
    fn a_swap_is_found_only_where_there_is_a_second_solution() {
        let mut found = 0;
        for (index, side) in (0..60).zip([6, 8, 9].into_iter().cycle()) {
            let rng = &mut seeded(0, Stream::Sample, index);
            let mut settings = Style::default();
            settings.own.set(&crate::kinds::sudoku::CLUES, Some(side * side / 2));
            let made = Sudoku.generator(&settings, Size::square(side))(None, rng).unwrap();
            let solution = made.unique.unwrap().0;
            for cell in made.board.cells_where(|code| code != BLANK) {
                let mut givens = made.board.clone();
                givens.cells[cell] = BLANK;
                if Swaps::new(&solution).can_change(&givens, &Used::new(&givens).unwrap(), cell) {
                    assert_eq!(Sudoku.reference_count(&givens, 2), 2);
                    found += 1;
                }
            }
        }
        assert!(found > 50);
    }
}
