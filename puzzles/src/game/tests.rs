//! Games of every puzzle, held against the rule check.

use super::*;
use crate::{Generated, Grade, PUZZLES, Rng, Stream, Style, seeded};
use rand::Rng as _;
use rand::seq::{IndexedMutRandom, IndexedRandom, SliceRandom};

fn boards(puzzle: &'static dyn Puzzle, count: u64) -> impl Iterator<Item = (Grid, Grid, Rng)> {
    let style = Style { size: Some("6".parse().unwrap()), ..Style::default() }.resolved(puzzle).unwrap();
    let generate = puzzle.generator(&style, style.sizes(puzzle).unwrap()[0]);
    (0..count).map(move |index| {
        let mut rng = seeded(0, Stream::Sample, index);
        let grade = (index == 0).then_some(Grade::Easy);
        let Generated { board, unique } = (0..100).find_map(|_| generate(grade, &mut rng)).unwrap();
        (board, unique.unwrap().0, rng)
    })
}

fn undecided(game: &Game) -> Vec<usize> {
    game.position.cells_where(|code| code == UNDECIDED).collect()
}

fn play(game: &mut Game, cell: usize, code: Option<u8>) {
    let cols = game.board.size.cols;
    game.play([cell / cols, cell % cols].map(|at| at as i64), code.map(i64::from)).unwrap();
}

fn rules_broken_by_check(game: &Game) -> Vec<&'static str> {
    let violations = game.puzzle.violations(&game.board, &game.answer().unwrap());
    violations.iter().map(|violation| game.puzzle.facts().violations[violation.kind]).collect()
}

#[test]
fn right_moves_in_any_order_break_nothing_and_end_solved() {
    for &puzzle in PUZZLES {
        for (board, solution, mut rng) in boards(puzzle, 10) {
            let mut game = Game::new(puzzle, board);
            let mut cells = undecided(&game);
            cells.shuffle(&mut rng);
            for cell in cells {
                assert!(!game.is_solved());
                play(&mut game, cell, Some(solution.cells[cell]));
                assert_eq!(game.violations(), [], "{}", puzzle.facts().name);
            }
            assert!(game.is_solved() && game.position == solution && game.hint().unwrap().is_none());
        }
    }
}

#[test]
fn the_cells_of_a_violation_break_its_rule_whatever_the_others_become() {
    for &puzzle in PUZZLES {
        let (name, mut met) = (puzzle.facts().name, 0);
        for (board, solution, mut rng) in boards(puzzle, 30) {
            let mut game = Game::new(puzzle, board.clone());
            let (mut cells, codes) = (undecided(&game), game.codes.clone());
            cells.shuffle(&mut rng);
            for (at, &cell) in cells.iter().enumerate().skip(2) {
                let code = if at % 5 == 0 { *codes.choose(&mut rng).unwrap() } else { solution.cells[cell] };
                play(&mut game, cell, codes.choose(&mut rng).copied());
                game.violations();
                play(&mut game, cell, Some(code));
                game.violations();
            }
            let mut fresh = Game::new(puzzle, board.clone());
            game.moves.iter().for_each(|&cell| play(&mut fresh, cell, Some(game.position.cells[cell])));
            assert_eq!(fresh.violations(), game.violations(), "{name}");
            for breach in game.violations() {
                assert!(!breach.cells.is_empty() && !breach.text.contains(['{', '[']), "{name}: {breach:?}");
                assert!(!breach.text.contains("  ") && !breach.text.contains(" ."), "{name}: {breach:?}");
                met += 1;
                for is_near_solution in [true, false, false] {
                    let mut other = Game::new(puzzle, board.clone());
                    for &cell in &cells {
                        let code = match game.position.cells[cell] {
                            code if code != UNDECIDED && breach.cells.contains(&cell) => code,
                            _ if is_near_solution => solution.cells[cell],
                            _ => *codes.choose(&mut rng).unwrap(),
                        };
                        play(&mut other, cell, Some(code));
                    }
                    let broken = rules_broken_by_check(&other);
                    // Where trees and tents cannot pair off, it may be either that is left over.
                    let is_alike = |rule: &&str| {
                        *rule == breach.rule || [rule, breach.rule].iter().all(|rule| rule.contains("_without_"))
                    };
                    // A building can hide another of its own height, which is no way out.
                    let has_twins = name == "skyscrapers" && broken.contains(&"repeated_digit");
                    assert!(
                        has_twins || broken.iter().any(is_alike),
                        "{name}: {breach:?} {broken:?}\n{}\n{}",
                        game.text(),
                        other.text()
                    );
                    let reported: Vec<&str> = other.violations().iter().map(|breach| breach.rule).collect();
                    assert!(broken.iter().all(|rule| reported.contains(rule)));
                    assert!(reported.iter().all(|rule| broken.contains(rule)));
                }
            }
        }
        assert!(met > 10, "{name}");
    }
}

#[test]
fn a_wrong_move_that_breaks_no_rule_yet_is_not_given_away() {
    let board = Grid::try_from(vec![vec![1, 2, 0, 0], vec![0; 4], vec![0, 0, 0, 3], vec![0; 4]]).unwrap();
    let mut game = Game::new(crate::by_name("sudoku").unwrap(), board);
    // That leaves no digit for r1c4.
    game.play([0, 2], Some(4)).unwrap();
    assert_eq!(game.violations(), []);
    game.play([0, 3], Some(3)).unwrap();
    let text = "Column 4 has more than one 3, at r1c4 and r3c4.".into();
    assert_eq!(game.violations(), [Breach { rule: "column_repeat", cells: vec![3, 11], text }]);
    game.play([0, 3], None).unwrap();
    assert_eq!(game.violations(), []);
    assert!(game.hint().unwrap_err().contains("several solutions"));
}

#[test]
fn hints_correct_the_wrong_moves_in_their_order_and_then_solve_the_board() {
    for &puzzle in PUZZLES {
        for (board, solution, mut rng) in boards(puzzle, 4) {
            let mut game = Game::new(puzzle, board);
            let (mut cells, cols) = (undecided(&game), solution.size.cols);
            cells.shuffle(&mut rng);
            for &cell in &cells[..2] {
                let wrong = game.codes.iter().copied().find(|&code| code != solution.cells[cell]);
                play(&mut game, cell, wrong);
            }
            for (turn, &drawn) in cells.iter().enumerate() {
                let Hint { step, earlier } = game.hint().unwrap().unwrap();
                let [row, col] = step.decided_cell().unwrap();
                let cell = row * cols + col;
                assert_eq!(step.value, Some(solution.cells[cell]));
                assert!(if turn < 2 { cell == drawn } else { game.position.cells[cell] == UNDECIDED });
                assert!(step.because.iter().all(|&place| place < earlier.len()));
                assert!(step.text.contains(game.telling.name(cell)), "{}", step.text);
                play(&mut game, cell, step.value);
            }
            assert!(game.is_solved());
        }
    }
}

#[test]
fn a_board_with_any_clues_can_be_played() {
    for &puzzle in PUZZLES {
        for (mut board, _, mut rng) in boards(puzzle, 20) {
            *board.cells.choose_mut(&mut rng).unwrap() = rng.random_range(0..=puzzle.largest_board_code(board.size));
            if puzzle.check_board(&board).is_err() {
                continue;
            }
            let mut game = Game::new(puzzle, board);
            for cell in undecided(&game) {
                assert!(game.violations().iter().all(|breach| !breach.cells.is_empty()));
                let code = game.codes.choose(&mut rng).copied();
                play(&mut game, cell, code);
            }
            assert_eq!(game.violations().is_empty(), game.is_solved());
        }
    }
}
