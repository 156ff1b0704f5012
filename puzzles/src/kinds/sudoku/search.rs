//! The backtracking baselines. One evaluation is one move.

use super::BLANK;
use super::evolution::{anneal, genetic, genetic_cells};
use super::rules::{Shape, Used, digit_bit};
use crate::random::bits_of;
use crate::search::{Method, Tuning, rules_baseline};
use crate::{Answer, Grid, Rng, Work};

pub(super) static METHODS: [Method; 7] = [
    rules_baseline(|board, _, _, _| super::by_direct_rules(board)),
    Method { name: "backtrack", evaluations: 100_000_000, parameters: &[], run: backtrack::<false> },
    Method { name: "forward-check", evaluations: 100_000_000, parameters: &[], run: backtrack::<true> },
    Method { name: "naked-twins", evaluations: 10_000_000, parameters: &[], run: naked_twins },
    Method { name: "genetic-cells", evaluations: 100_000, parameters: &["population", "pressure"], run: genetic_cells },
    Method { name: "genetic", evaluations: 100_000, parameters: &["population", "elite", "crossover"], run: genetic },
    Method { name: "anneal", evaluations: 1_000_000, parameters: &["temperature", "final-temperature"], run: anneal },
];

/// Tries each legal digit in the first blank. With `FORWARD`, backs up as soon as any blank has no legal digit.
fn backtrack<const FORWARD: bool>(board: &Grid, _: &Tuning, budget: u64, _: &mut Rng) -> Answer {
    let (mut grid, mut work) = (board.clone(), Work::default());
    let Some(mut used) = Used::new(board) else { return Answer::attempt(grid, work) };
    let blanks: Vec<usize> = board.cells_where(|code| code == BLANK).collect();
    let mut depth = 0;
    while let Some(&cell) = blanks.get(depth) {
        let tried = std::mem::replace(&mut grid.cells[cell], BLANK);
        used.toggle(cell, digit_bit(tried));
        work.rollbacks += u64::from(tried != BLANK);
        let dead_end = FORWARD && tried == BLANK && blanks[depth..].iter().any(|&blank| used.legal(blank) == 0);
        let untried = if dead_end { 0 } else { used.legal(cell) >> tried << tried };
        if work.moves == budget || (untried == 0 && depth == 0) {
            break;
        } else if untried == 0 {
            depth -= 1;
        } else {
            grid.cells[cell] = untried.trailing_zeros() as u8 + 1;
            used.toggle(cell, digit_bit(grid.cells[cell]));
            (work.moves, depth) = (work.moves + 1, depth + 1);
        }
    }
    Answer::attempt(grid, Work { evaluations: work.moves, ..work })
}

/// A grid with pencil marks.
#[derive(Clone)]
struct Marks {
    grid: Grid,
    candidates: Vec<u32>,
}

impl Marks {
    fn new(board: &Grid) -> Option<Marks> {
        let used = Used::new(board)?;
        let marks = |cell| if board.cells[cell] == BLANK { used.legal(cell) } else { 0 };
        Some(Marks { grid: board.clone(), candidates: (0..board.cells.len()).map(marks).collect() })
    }

    fn filled(&self) -> u64 {
        self.grid.cells_where(|code| code != BLANK).count() as u64
    }

    fn place(&mut self, cell: usize, digit: usize) {
        let shape = Shape::of(self.grid.size);
        (self.grid.cells[cell], self.candidates[cell]) = (digit as u8 + 1, 0);
        for &peer in shape.houses_of[cell].iter().flat_map(|&house| &shape.houses[house]) {
            self.candidates[peer] &= !(1 << digit);
        }
    }

    /// Fills single-candidate cells and strikes out naked twins' digits, with at most `moves` moves.
    /// False if a blank is left with no candidate.
    fn simplify(&mut self, mut moves: u64) -> bool {
        loop {
            let before = self.candidates.clone();
            for cell in 0..self.candidates.len() {
                match self.candidates[cell].count_ones() {
                    0 if self.grid.cells[cell] == BLANK => return false,
                    1 if moves > 0 => {
                        self.place(cell, self.candidates[cell].trailing_zeros() as usize);
                        moves -= 1;
                    }
                    _ => {}
                }
            }
            for house in &Shape::of(self.grid.size).houses {
                for (at, &cell) in house.iter().enumerate() {
                    let pair = self.candidates[cell];
                    if pair.count_ones() == 2
                        && let Some(&twin) = house[at + 1..].iter().find(|&&other| self.candidates[other] == pair)
                    {
                        let others = house.iter().filter(|&&other| other != cell && other != twin);
                        others.for_each(|&other| self.candidates[other] &= !pair);
                    }
                }
            }
            if self.candidates == before {
                return true;
            }
        }
    }
}

fn naked_twins(board: &Grid, _: &Tuning, budget: u64, _: &mut Rng) -> Answer {
    let mut work = Work::default();
    let Some(mut marks) = Marks::new(board) else { return Answer::attempt(board.clone(), work) };
    let mut untried: Vec<(Marks, usize, usize)> = Vec::new();
    loop {
        let before = marks.filled();
        let sound = marks.simplify(budget - work.moves);
        work.moves += marks.filled() - before;
        let blank = marks.grid.cells_where(|code| code == BLANK).next();
        let Some(cell) = blank.filter(|_| work.moves < budget) else { break };
        if sound {
            let digits: Vec<usize> = bits_of(marks.candidates[cell].into()).collect();
            untried.extend(digits.into_iter().rev().map(|digit| (marks.clone(), cell, digit)));
        }
        let Some((earlier, cell, digit)) = untried.pop() else { break };
        work.rollbacks += marks.filled() - earlier.filled();
        marks = earlier;
        marks.place(cell, digit);
        work.moves += 1;
    }
    Answer::attempt(marks.grid, Work { evaluations: work.moves, ..work })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::sudoku::Sudoku;
    use crate::puzzle::{Generating, Solving};
    use crate::{Size, Stream, Style, seeded};

    #[test]
    fn singles_and_twins_never_strike_out_the_solution() {
        let mut struck_by_twins = 0;
        for index in 0..200 {
            let made =
                Sudoku.generator(&Style::default(), Size::square(9))(None, &mut seeded(0, Stream::Sample, index));
            let board = made.unwrap().board;
            let solution = Sudoku.solve(&board, 1, u64::MAX).first.unwrap();
            let mut marks = Marks::new(&board).unwrap();
            assert!(marks.simplify(u64::MAX));
            for (cell, &digit) in solution.cells.iter().enumerate() {
                assert!(marks.grid.cells[cell] == digit || marks.candidates[cell] & digit_bit(digit) != 0);
            }
            struck_by_twins += usize::from(Marks::new(&marks.grid).unwrap().candidates != marks.candidates);
        }
        assert!(struck_by_twins > 10);
    }
}
