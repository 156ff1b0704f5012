//! Taking clues from a board, as long as it stays unique and not too hard.

use super::bands::{Cells, bit_of};
use super::nine::Nine;
use super::partial::Partial;
use super::rules::{Used, digit_bit};
use super::singles::Singles;
use super::swaps::Swaps;
use super::{BLANK, solver};
use crate::grading::{self, GENERATOR_NODES, Position};
use crate::{Grade, Grid};

/// A board that need not be minimal can keep a clue that is hard to judge.
const HASTY_NODES: u64 = GENERATOR_NODES / 100;

pub(super) struct Thinner<'a> {
    pub givens: Grid,
    solution: &'a Grid,
    used: Used,
    swaps: Swaps<'a>,
    /// On a 9x9 board, the solution and the blanks as its own solver takes them.
    nine: Option<(Nine, Cells)>,
    /// The hardest deductions that the board may need, if they stop short of search.
    cap: Option<Grade>,
    must_be_minimal: bool,
}

impl<'a> Thinner<'a> {
    pub fn new(givens: Grid, solution: &'a Grid, cap: Option<Grade>, must_be_minimal: bool) -> Option<Self> {
        let blanks = || givens.cells_where(|code| code == BLANK).map(|cell| 1 << bit_of(cell)).sum();
        let nine = (solution.size.rows == 9).then(|| (Nine::new(solution), blanks()));
        let (used, swaps) = (Used::new(&givens)?, Swaps::new(solution));
        Some(Thinner { givens, solution, used, swaps, nine, cap, must_be_minimal })
    }

    /// Removes these clues if they can all go, and tells whether it did. `None` if the board must be minimal, and the
    /// search could not tell.
    pub fn remove(&mut self, cells: impl Iterator<Item = usize> + Clone) -> Option<bool> {
        cells.clone().for_each(|cell| self.toggle(cell));
        let obvious = cells.clone().all(|cell| self.is_single(cell));
        let can_swap = |cell| self.swaps.can_change(&self.givens, &self.used, cell);
        let can_go = obvious || (!cells.clone().any(can_swap) && self.still_fits(cells.clone())?);
        if !can_go {
            cells.for_each(|cell| self.toggle(cell));
        }
        Some(can_go)
    }

    fn toggle(&mut self, cell: usize) {
        self.givens.cells[cell] ^= self.solution.cells[cell];
        self.used.toggle(cell, digit_bit(self.solution.cells[cell]));
        if let Some((_, blanks)) = &mut self.nine {
            *blanks ^= 1 << bit_of(cell);
        }
    }

    /// Whether the givens alone force a blank's digit. The 9x9 solver sees a hidden single sooner than this would.
    fn is_single(&self, cell: usize) -> bool {
        let (used, digit) = (&self.used, digit_bit(self.solution.cells[cell]));
        let is_place = |&&other: &&usize| (self.givens.cells[other] == BLANK) & (used.legal(other) & digit != 0);
        let has_one_place = |&house: &usize| used.shape.houses[house].iter().filter(is_place).count() == 1;
        used.legal(cell) == digit || (self.nine.is_none() && used.shape.houses_of[cell].iter().rev().any(has_one_place))
    }

    /// Whether the board, which has just lost these clues, is still unique and not too hard.
    fn still_fits(&self, removed: impl Iterator<Item = usize>) -> Option<bool> {
        if let Some(cap) = self.cap {
            let truth = solver::truth(self.solution);
            return Some(match self.nine {
                Some(_) => grading::deduce(&mut Singles::new(&self.givens), &truth, cap),
                None => grading::deduce(&mut Partial::new(&self.givens)?, &truth, cap),
            });
        }
        // Any other solution must differ in one of the cells just emptied.
        for cell in removed {
            let variable = cell * self.solution.size.rows + usize::from(self.solution.cells[cell]) - 1;
            let found = match &self.nine {
                Some((solved, blanks)) => solved.rival(*blanks, variable, GENERATOR_NODES).map(drop),
                None => {
                    let mut position = Partial::new(&self.givens)?;
                    position.set(variable, false);
                    let budget = if self.must_be_minimal { GENERATOR_NODES } else { HASTY_NODES };
                    grading::count(position, 1, budget).map(drop)
                }
            };
            if found.count > 0 || !found.proved {
                return (found.proved || !self.must_be_minimal).then_some(false);
            }
        }
        Some(true)
    }
}
