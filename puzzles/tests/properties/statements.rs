//! Each puzzle says its rules twice: as a check, and as a statement. These tests hold the two together.

use crate::*;
use gridsmith_puzzles::search::EXACT_NODES;
use gridsmith_puzzles::{BoardKind, Statement};
use rand::Rng as _;

/// A board with a few cells changed, which may have any number of solutions.
fn damaged(puzzle: &dyn Puzzle, size: Size, seed: u64) -> Grid {
    let style = Style {
        boards: if seed.is_multiple_of(3) { BoardKind::Solvable } else { BoardKind::Unique },
        ..Style::default()
    };
    let (mut board, rng) = (make(puzzle, &style, size, None, seed).board, &mut rng(seed));
    let other = make(puzzle, &style, size, None, !seed).board;
    for _ in 0..rng.random_range(0..6) {
        let ([from, to], mut changed) = ([(); 2].map(|()| rng.random_range(0..size.cells())), board.clone());
        changed.cells[to] = other.cells[if rng.random() { from } else { to }];
        board = Some(changed).filter(|changed| puzzle.check_board(changed).is_ok()).unwrap_or(board);
    }
    board
}

/// Counts by the statement and by the puzzle's own solver, which must agree.
fn count(puzzle: &dyn Puzzle, board: &Grid, limit: usize) -> usize {
    let statement: Statement = puzzle.statement(board);
    let (stated, found) = (statement.solve(limit, EXACT_NODES), puzzle.solve(board, limit, EXACT_NODES));
    assert!(stated.proved && found.proved, "{board:?}");
    assert_eq!(stated.count, found.count, "{}: {board:?}", puzzle.facts().name);
    let beliefs = |values: Vec<bool>| values.into_iter().map(|yes| f32::from(yes) - 0.5).collect::<Vec<_>>();
    for answer in stated.first.map(|values| puzzle.decode(board, &beliefs(values))).into_iter().chain(found.first) {
        assert!(puzzle.is_solution(board, &answer), "{board:?}");
    }
    found.count
}

#[test]
fn the_statement_and_the_solver_count_as_brute_force_on_the_check_does() {
    for &puzzle in PUZZLES {
        let mut counts_seen = [0; 3];
        for seed in 0..100 {
            let (rows, cols) = [(3, 4), (4, 3), (2, 5), (3, 3), (1, 6)][seed as usize % 5];
            let size = size_for(puzzle, rows, cols);
            let size = if puzzle.area(size).cells() > 16 { size_for(puzzle, 2, 4) } else { size };
            let board = damaged(puzzle, size, seed);
            let found = count(puzzle, &board, 40);
            assert_eq!(found, puzzle.reference_count(&board, 40), "{}: {board:?}", puzzle.facts().name);
            counts_seen[found.min(2)] += 1;
        }
        assert!(counts_seen[1] > 0 && counts_seen[0] + counts_seen[2] > 0, "{}: {counts_seen:?}", puzzle.facts().name);
    }
}

#[test]
fn the_statement_and_the_solver_agree_on_boards_of_the_default_size() {
    for &puzzle in PUZZLES {
        let counts: Vec<usize> =
            (0..24).map(|seed| count(puzzle, &damaged(puzzle, default_size(puzzle), seed), 5)).collect();
        assert!(counts.contains(&1) && counts.iter().any(|&count| count != 1), "{}", puzzle.facts().name);
    }
}

/// The published boards are not ours to ship, so this has only those that `../shared` holds.
#[test]
fn the_statement_and_the_solver_agree_on_published_boards() {
    for (name, file) in [("lightup", "lightup"), ("hitori", "hitori"), ("sudoku", "sudoku-top1465")] {
        let path = format!("{}/../../shared/boards/{file}.jsonl", env!("CARGO_MANIFEST_DIR"));
        let published = std::fs::read(path).map(|bytes| boards(puzzle(name), bytes)).unwrap_or_default();
        for board in published {
            assert_eq!(count(puzzle(name), &board, 2), 1);
        }
    }
}
