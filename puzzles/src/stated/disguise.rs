//! The same board in disguise: turned, mirrored, and changed in whatever other way its puzzle allows.

use super::board::{Board, Draft, Numbers, Sign};
use super::margin::Margin;
use super::packing::Edges;
use super::{Disguise, Genre};
use crate::{Grid, Rng, Size, View, combine, mix};
use rand::Rng as _;
use rand::seq::{IndexedRandom, SliceRandom};

impl Genre {
    pub(super) fn turned(&self, board: &Board, view: View) -> Board {
        let size = board.size;
        let mut turned = self.empty_board(view.size(size));
        let moved = |cell: usize| view.cell(size, (cell / size.cols, cell % size.cols));
        for (row, values) in board.values.chunks(size.cols).enumerate() {
            values.iter().enumerate().for_each(|(col, &value)| turned.values[view.cell(size, (row, col))] = value);
        }
        if self.packing.edges != Edges::None {
            for (cell, edges) in board.edges.iter().enumerate().filter(|(_, edges)| **edges != [0, 0]) {
                for (&edge, other) in edges.iter().zip([cell + 1, cell + size.cols]).filter(|(edge, _)| **edge != 0) {
                    match self.packing.edges {
                        Edges::Signs if edge == Sign::Smaller as u8 => turned.set_smaller(moved(cell), moved(other)),
                        Edges::Signs => turned.set_smaller(moved(other), moved(cell)),
                        _ => turned.set_edge(moved(cell), moved(other), edge),
                    }
                }
            }
        }
        for (line, numbers) in board.margins.iter().enumerate() {
            let (line, is_reversed) = turned_line(size, line, view);
            if self.packing.margin == Margin::Around {
                turned.margins[line + usize::from(is_reversed) * (size.rows + size.cols)].extend_from_slice(numbers);
            } else {
                turned.margins[line] = Numbers::from_slice(numbers);
                if is_reversed {
                    turned.margins[line].reverse();
                }
            }
        }
        turned
    }

    /// Hashes the size and the codes of the disguise that comes first by those. Frozen with the dataset format.
    pub(super) fn hash(&self, board: &Board) -> u64 {
        let mut forms: Vec<Board> = View::ALL.into_iter().map(|view| self.turned(board, view)).collect();
        match self.disguise {
            Disguise::None => {}
            Disguise::Renumbered => forms.iter_mut().for_each(number_in_order),
            Disguise::Reversed => forms.extend(forms.iter().map(reversed).collect::<Vec<_>>()),
            Disguise::MovedInRegion => forms.iter_mut().for_each(|form| move_numbers(form, |region| region[0])),
        }
        let packed = forms.iter().map(|form| self.pack(form)).map(|codes| (codes.size, codes.cells));
        let (size, codes) = packed.min().expect("there is always a view");
        let start = combine(size.rows as u64, size.cols as u64);
        mix(codes.into_iter().fold(start, |hash, code| combine(hash, code.into())))
    }

    /// A random disguise of the same size.
    pub(super) fn disguised(&self, Draft { board, solution }: &Draft, rng: &mut Rng) -> Draft {
        let view = *View::keeping(board.size).choose(rng).expect("there is always a view");
        let (mut board, mut solution) = (self.turned(board, view), solution.viewed(view));
        let mut digits: Vec<u8> = (0..=*self.answer_codes(board.size).end()).collect();
        match self.disguise {
            Disguise::Renumbered => {
                digits[1..].shuffle(rng);
                renumber(&mut board.values, &digits);
            }
            Disguise::Reversed if rng.random() => {
                digits[1..].reverse();
                board = reversed(&board);
            }
            Disguise::MovedInRegion => move_numbers(&mut board, |region| region[rng.random_range(0..region.len())]),
            _ => {}
        }
        renumber(&mut solution.cells, &digits);
        Draft { board, solution }
    }

    pub(super) fn viewed_codes(&self, codes: &Grid, view: View) -> Grid {
        self.pack(&self.turned(&self.unpack(codes), view))
    }
}

/// The row or the column to which a view moves a line of sight, and whether it then runs backwards.
fn turned_line(size: Size, line: usize, view: View) -> (usize, bool) {
    let [flips_cols, flips_rows, transposes] = view.moves();
    let (was_reversed, line) = (line >= size.rows + size.cols, line % (size.rows + size.cols));
    let flipped = |at: usize, length: usize, flips: bool| if flips { length - 1 - at } else { at };
    let (is_row, at, reverses) = match line.checked_sub(size.rows) {
        None => (true, flipped(line, size.rows, flips_rows), flips_cols),
        Some(col) => (false, flipped(col, size.cols, flips_cols), flips_rows),
    };
    (if is_row != transposes { at } else { view.size(size).rows + at }, was_reversed != reverses)
}

/// A code that is no digit stays.
fn renumber(codes: &mut [u8], digits: &[u8]) {
    codes.iter_mut().for_each(|code| *code = digits.get(usize::from(*code)).copied().unwrap_or(*code));
}

/// Renumbers the digits in the order in which they first appear.
fn number_in_order(board: &mut Board) {
    let (mut numbers, mut count) = ([0; 256], 0);
    for value in &mut board.values {
        let number = &mut numbers[usize::from(*value)];
        if (*number == 0) & (*value != 0) {
            count += 1;
            *number = count;
        }
        *value = *number;
    }
}

fn reversed(board: &Board) -> Board {
    let mut reversed = board.clone();
    board.clues(0).for_each(|(cell, digit)| reversed.values[cell] = (board.size.rows + 1 - digit) as u8);
    board.signs().for_each(|[smaller, larger]| reversed.set_smaller(larger, smaller));
    reversed
}

fn move_numbers(board: &mut Board, mut place: impl FnMut(&[usize]) -> usize) {
    for region in board.regions() {
        if let Some(&numbered) = region.iter().find(|&&cell| board.values[cell] > 0) {
            board.values.swap(numbered, place(&region));
        }
    }
}
