//! The same board in disguise: turned, mirrored, and changed in whatever other way its puzzle allows.

use super::board::Sign;
use super::margin::Margin;
use super::packing::{Edges, NO_NUMBER};
use super::{Disguise, Genre};
use crate::{Grid, Rng, Size, View, combine, mix};
use rand::Rng as _;
use rand::seq::{IndexedRandom, SliceRandom};

impl Genre {
    /// Of a grid of codes, as are the next two.
    pub(super) fn turned(&self, codes: &Grid, view: View) -> Grid {
        let ([flips_cols, flips_rows, transposes], mut codes) = (view.moves(), codes.clone());
        if flips_cols {
            codes = self.transposed(&self.upside_down(&self.transposed(&codes)));
        }
        if flips_rows {
            codes = self.upside_down(&codes);
        }
        if transposes { self.transposed(&codes) } else { codes }
    }

    fn transposed(&self, codes: &Grid) -> Grid {
        let Size { rows, cols } = codes.size;
        let mut transposed = Grid::filled(Size { rows: cols, cols: rows }, 0);
        for (col, column) in transposed.cells.chunks_exact_mut(rows).enumerate() {
            column.iter_mut().zip(codes.cells.chunks_exact(cols)).for_each(|(code, row)| *code = row[col]);
        }
        if self.packing.edges != Edges::None {
            self.recode(&mut transposed, |value, [right, below]| (value, [below, right]));
        }
        transposed
    }

    fn upside_down(&self, codes: &Grid) -> Grid {
        let (edges, margin, cols) = (self.packing.edges, self.packing.margin, codes.size.cols);
        // A margin that is only above the board stays there.
        let staying = if margin == Margin::Around { 0 } else { self.frame(codes.size).before.rows };
        let (above, rows) = codes.cells.split_at(staying * cols);
        let mut cells = Vec::with_capacity(codes.cells.len());
        cells.extend_from_slice(above);
        rows.chunks_exact(cols).rev().for_each(|row| cells.extend_from_slice(row));
        if margin == Margin::Lists {
            // A column's list runs the other way, and still ends next to its column.
            for col in 0..cols {
                let first = (0..staying).filter(|row| above[row * cols + col] == NO_NUMBER).count();
                for (row, mirrored) in (first..staying).zip((first..staying).rev()) {
                    cells[row * cols + col] = above[mirrored * cols + col];
                }
            }
        }
        if edges != Edges::None {
            // The edge below a cell is now the one that was above it.
            for cell in 0..cells.len() {
                let (value, [right, _]) = edges.unpack(cells[cell]);
                let below = cells.get(cell + cols).map_or(0, |&code| edges.unpack(code).1[1]);
                cells[cell] = edges.pack(value, [right, if edges == Edges::Signs { opposite(below) } else { below }]);
            }
        }
        Grid { size: codes.size, cells }
    }

    /// Changes the value and the edges of each cell, in their order. There may be no margin.
    #[inline(always)]
    fn recode(&self, codes: &mut Grid, mut change: impl FnMut(u8, [u8; 2]) -> (u8, [u8; 2])) {
        let edges = self.packing.edges;
        for code in &mut codes.cells {
            let (value, marks) = edges.unpack(*code);
            let (value, marks) = change(value, marks);
            *code = edges.pack(value, marks);
        }
    }

    /// Renumbers the digits in the order in which they first appear.
    fn number_in_order(&self, codes: &mut Grid) {
        let (mut numbers, mut count) = ([0; 256], 0);
        self.recode(codes, |digit, edges| {
            let number = &mut numbers[usize::from(digit)];
            if (*number == 0) & (digit != 0) {
                count += 1;
                *number = count;
            }
            (*number, edges)
        });
    }

    fn reversed(&self, codes: &Grid) -> Grid {
        let (mut reversed, beyond) = (codes.clone(), codes.size.rows as u8 + 1);
        self.recode(&mut reversed, |digit, signs| (if digit == 0 { 0 } else { beyond - digit }, signs.map(opposite)));
        reversed
    }

    fn with_numbers_moved(&self, codes: &Grid, mut place: impl FnMut(&[usize]) -> usize) -> Grid {
        let mut board = self.unpack(codes);
        for region in board.regions() {
            if let Some(&numbered) = region.iter().find(|&&cell| board.values[cell] > 0) {
                board.values.swap(numbered, place(&region));
            }
        }
        self.pack(&board)
    }

    /// Hashes the size and the codes of the disguise that comes first by those. Frozen with the dataset format.
    pub(super) fn hash(&self, codes: &Grid) -> u64 {
        let mut forms = Vec::with_capacity(2 * View::ALL.len());
        forms.push(codes.clone());
        // These two in turn lead through all the views.
        for at in 1..View::ALL.len() {
            forms.push(if at % 2 == 1 { self.upside_down(&forms[at - 1]) } else { self.transposed(&forms[at - 1]) });
        }
        match self.disguise {
            Disguise::None => {}
            Disguise::Renumbered => forms.iter_mut().for_each(|form| self.number_in_order(form)),
            Disguise::Reversed => (0..View::ALL.len()).for_each(|at| forms.push(self.reversed(&forms[at]))),
            Disguise::MovedInRegion => {
                forms.iter_mut().for_each(|form| *form = self.with_numbers_moved(form, |region| region[0]));
            }
        }
        let (size, codes) = forms.iter().map(|form| (form.size, &form.cells)).min().expect("there is always a view");
        let start = combine(size.rows as u64, size.cols as u64);
        mix(codes.iter().fold(start, |hash, &code| combine(hash, code.into())))
    }

    /// A random disguise of the same size.
    pub(super) fn disguised(&self, codes: &Grid, solution: &Grid, rng: &mut Rng) -> (Grid, Grid) {
        let view = *View::keeping(solution.size).choose(rng).expect("there is always a view");
        let (mut codes, mut solution) = (self.turned(codes, view), solution.viewed(view));
        let mut digits: Vec<u8> = (0..=*self.answer_codes(solution.size).end()).collect();
        match self.disguise {
            Disguise::Renumbered => {
                digits[1..].shuffle(rng);
                self.recode(&mut codes, |digit, edges| (renumbered(digit, &digits), edges));
            }
            Disguise::Reversed if rng.random() => {
                digits[1..].reverse();
                codes = self.reversed(&codes);
            }
            Disguise::MovedInRegion => {
                codes = self.with_numbers_moved(&codes, |region| region[rng.random_range(0..region.len())]);
            }
            _ => {}
        }
        solution.cells.iter_mut().for_each(|code| *code = renumbered(*code, &digits));
        (codes, solution)
    }
}

/// A code that is no digit stays.
fn renumbered(code: u8, digits: &[u8]) -> u8 {
    digits.get(usize::from(code)).copied().unwrap_or(code)
}

/// Of a sign, or of none.
#[inline(always)]
fn opposite(sign: u8) -> u8 {
    if sign == 0 { 0 } else { Sign::Smaller as u8 + Sign::Larger as u8 - sign }
}
