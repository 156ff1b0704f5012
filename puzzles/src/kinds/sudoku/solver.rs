//! The exact solver and the grader. `partial` serves every size, and `nine` and `singles` are faster for 9x9.

use super::nine::Nine;
use super::partial::{Digits, Partial};
use super::singles::Singles;
use crate::search::settled;
use crate::{Answer, Difficulty, Grid, Solutions, grading};

pub(super) fn solve(board: &Grid, limit: usize, nodes: u64) -> Solutions {
    if board.size.rows == 9 {
        return Nine::new(board).count(limit, nodes).map(|end| end.solution());
    }
    Partial::new(board).map_or(Solutions::NONE, |start| grading::count(start, limit, nodes).map(|end| end.solution()))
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
        return grading::grade(Singles::new(board), &truth(solution));
    }
    grading::grade(Partial::new(board).expect("a board with a solution has no clash"), &truth(solution))
}

#[cfg(test)]
mod tests {
    use super::*;

    use crate::kinds::sudoku::Sudoku;
    use crate::puzzle::Generating;
    use crate::{BoardKind, Size, Stream, Style, grading, seeded};

    #[test]
    fn the_vector_solver_agrees_with_the_portable_one() {
        let mut counts = [0; 4];
        for (index, boards) in (0..900).zip([BoardKind::Any, BoardKind::Solvable, BoardKind::Unique].iter().cycle()) {
            let settings = Style { boards: *boards, ..Style::default() };
            let made = Sudoku.generator(&settings, Size::square(9))(None, &mut seeded(1, Stream::Sample, index));
            let board = made.unwrap().board;
            let portable = Partial::new(&board).map_or(0, |start| grading::count(start, 3, u64::MAX).count);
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
            assert_eq!(grading::plain::grade(Partial::new(&made.board).unwrap(), &truth(&solution)), difficulty);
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
            grading::agrees_with_search(Partial::new(&board)?)
        });
        assert!(counts.filter(|&count| count < 20).count() > 30);
    }
}
