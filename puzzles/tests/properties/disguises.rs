use crate::*;
use gridsmith_puzzles::View;
use proptest::prelude::*;
use std::collections::HashSet;

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn a_disguise_keeps_the_fingerprint_and_the_solution(which in 0..PUZZLES.len(), rows in 4..10usize, cols in 4..10usize, seed: u64) {
        let puzzle = PUZZLES[which];
        let (board, solution) = unique(puzzle, size_for(puzzle, rows, cols), seed);
        let (disguised, label) = puzzle.augment(&board, &solution, &mut rng(seed));
        prop_assert!(puzzle.is_solution(&disguised, &label));
        prop_assert_eq!(puzzle.fingerprint(&disguised), puzzle.fingerprint(&board));
        // A Sudoku with oblong boxes is no Sudoku once it is transposed.
        let oblong = puzzle.facts().notation.blocks(board.size.rows).is_some_and(|block| block.rows != block.cols);
        for &view in &View::ALL[..if oblong { 4 } else { 8 }] {
            prop_assert_eq!(puzzle.fingerprint(&puzzle.viewed(&board, view)), puzzle.fingerprint(&board));
        }
    }
}

#[test]
fn boards_one_cell_apart_have_different_fingerprints() {
    for &puzzle in PUZZLES {
        let (board, solution) = unique(puzzle, size_for(puzzle, 9, 9), 0);
        let mut prints = HashSet::from([puzzle.fingerprint(&board)]);
        for cell in 0..board.cells.len() {
            let mut changed = board.clone();
            changed.cells[cell] = if board.cells[cell] == 0 { solution.cells[cell].max(1) } else { 0 };
            if puzzle.check_board(&changed).is_ok() {
                assert!(prints.insert(puzzle.fingerprint(&changed)), "{} at {cell}", puzzle.facts().name);
            }
        }
    }
}

#[test]
fn fingerprints_are_uniform_and_differ() {
    for &puzzle in PUZZLES {
        let mut ones = [0; 64];
        let style = Style { boards: gridsmith_puzzles::BoardKind::Solvable, ..Style::default() };
        let generate = puzzle.generator(&style, default_size(puzzle));
        let boards = (0..).filter_map(|seed| generate(None, &mut rng(seed))).map(|made| made.board);
        let prints: HashSet<u64> = boards.take(1000).map(|board| puzzle.fingerprint(&board)).collect();
        assert_eq!(prints.len(), 1000, "{}", puzzle.facts().name);
        for print in prints {
            ones.iter_mut().enumerate().for_each(|(bit, ones)| *ones += print >> bit & 1);
        }
        assert!(ones.iter().all(|ones| (430..570).contains(ones)), "{ones:?}");
    }
}

#[test]
fn an_empty_hitori_cell_is_never_renumbered() {
    let [blank, numbered] = [0, 3].map(|code| puzzle("hitori").fingerprint(&grid(&[[1, 2, code], [code, 1, 2]])));
    assert_ne!(blank, numbered);
}
