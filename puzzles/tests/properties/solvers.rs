use crate::*;
use gridsmith_puzzles::Status;
use gridsmith_puzzles::search::{Solver, Tuning, UNIT};
use proptest::prelude::*;

fn now_and_then_easy(puzzle: &dyn Puzzle, side: usize, seed: u64) -> (Grid, Grid) {
    let grade = seed.is_multiple_of(10).then_some(Grade::Easy);
    let made = make(puzzle, &Style::default(), size_for(puzzle, side, side), grade, seed);
    (made.board, made.unique.unwrap().0)
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn any_change_to_the_one_solution_breaks_a_rule(which in 0..PUZZLES.len(), side in 4..10usize, seed: u64) {
        let puzzle = PUZZLES[which];
        let (board, solution) = unique(puzzle, size_for(puzzle, side, side + 1), seed);
        prop_assert!(puzzle.is_solution(&board, &solution));
        for cell in 0..board.cells.len() {
            for code in (0..12).chain([255]).filter(|&code| code != solution.cells[cell]) {
                let mut answer = solution.clone();
                answer.cells[cell] = code;
                let is_in_margin = puzzle.as_label(&board, answer.clone()) == solution;
                prop_assert_eq!(puzzle.is_solution(&board, &answer), is_in_margin);
            }
        }
    }

    #[test]
    fn a_label_survives_being_told_as_variables(which in 0..PUZZLES.len(), side in 4..10usize, seed: u64) {
        let puzzle = PUZZLES[which];
        let (board, solution) = unique(puzzle, size_for(puzzle, side, side + 2), seed);
        let beliefs: Vec<f32> = puzzle.encode(&board, &solution).into_iter().map(|yes| f32::from(yes) - 0.5).collect();
        prop_assert_eq!(beliefs.len(), puzzle.graph(&board).variables.len());
        prop_assert_eq!(puzzle.decode(&board, &beliefs), solution);
    }
}

#[test]
fn light_up_violations_are_told_apart() {
    let (lightup, board) = (puzzle("lightup"), grid(&[[6, 2, 6, 6], [6, 6, 6, 5], [1, 6, 6, 6]]));
    let kinds = |answer: &[[u8; 4]]| {
        let mut kinds: Vec<usize> = lightup.violations(&board, &grid(answer)).iter().map(|found| found.kind).collect();
        kinds.sort_unstable();
        kinds.dedup();
        kinds.into_iter().map(|kind| lightup.facts().violations[kind]).collect::<Vec<_>>()
    };
    assert!(kinds(&[[7, 2, 7, 8], [8, 8, 8, 5], [1, 7, 8, 8]]).is_empty());
    assert_eq!(kinds(&[[7, 2, 7, 6], [8, 8, 8, 5], [1, 7, 8, 8]]), ["unlit_cell"]);
    assert_eq!(kinds(&[[7, 2, 7, 7], [8, 8, 8, 5], [1, 7, 8, 8]]), ["bulbs_see_each_other"]);
    assert_eq!(kinds(&[[7, 2, 7, 8], [8, 8, 8, 4], [1, 7, 8, 8]]), ["changed_wall"]);
    assert_eq!(kinds(&[[7, 2, 7, 8], [8, 6, 8, 5], [1, 8, 8, 7]]), ["unlit_cell", "wrong_clue"]);
    assert_eq!(kinds(&[[7, 2, 7, 8], [8, 8, 8, 5], [1, 8, 8, 7]]), ["wrong_clue", "lit_without_bulb"]);
}

#[test]
fn only_connectivity_makes_this_hitori_impossible() {
    let (hitori, board) = (puzzle("hitori"), grid(&[[2, 3, 3], [2, 2, 3], [1, 1, 3]]));
    assert_eq!(Solver::exact(hitori).solve(&board).status(hitori, &board), Status::None);
    let cut_only = |shading: u32| {
        let found = hitori.violations(&board, &Grid::from_fn(board.size, |cell| (shading >> cell & 1) as u8));
        found.iter().all(|violation| hitori.facts().violations[violation.kind] == "cut_off_region")
    };
    assert!((0..1 << 9).any(cut_only));
}

#[test]
fn the_largest_empty_and_contradictory_boards_are_decided() {
    for (name, empty, clash) in [("lightup", 6, 4), ("sudoku", 0, 1), ("hitori", 0, 1)] {
        let puzzle = puzzle(name);
        let mut board = Grid::filled(Size::square(puzzle.facts().max_side), empty);
        assert_eq!(Solver::exact(puzzle).solve(&board).status(puzzle, &board), Status::Multiple, "{name}");
        board.cells.iter_mut().rev().take(4).for_each(|code| *code = clash);
        assert_eq!(Solver::exact(puzzle).solve(&board).status(puzzle, &board), Status::None, "{name}");
    }
}

#[test]
fn an_exact_search_that_runs_out_proves_nothing() {
    for (name, empty) in [("lightup", 6), ("sudoku", 0), ("hitori", 0)] {
        assert!(!puzzle(name).solve(&Grid::filled(Size::square(9), empty), 2, 1).proved, "{name}");
    }
}

#[test]
fn every_baseline_is_seeded_keeps_its_budget_and_can_solve() {
    for &puzzle in PUZZLES {
        let boards: Vec<Grid> = (0..20).map(|seed| now_and_then_easy(puzzle, 4, seed).0).collect();
        let large = unique(puzzle, size_for(puzzle, 9, 9), 0).0;
        for name in Solver::names(puzzle) {
            let solver = |budget| Solver::new(puzzle, name, &Tuning::default(), Some(budget)).unwrap().seeded(3);
            for budget in [1, 7, 250] {
                assert!(solver(budget).solve(&large).work.evaluations <= budget, "{name} within {budget}");
                assert_eq!(solver(budget).solve(&large), solver(budget).solve(&large), "{name}");
            }
            let solved = |board: &Grid| solver(100_000).solve(board).status(puzzle, board).has_solution();
            // Without the connections, nothing says that a cell of a Hitori is unshaded.
            assert!(boards.iter().any(solved) || name == UNIT, "{name}");
        }
    }
}

#[test]
fn unit_propagation_solves_just_the_easy_boards_of_a_puzzle_of_counts_alone() {
    let puzzle = puzzle("binairo");
    let unit = Solver::new(puzzle, UNIT, &Tuning::default(), None).unwrap();
    let generate = puzzle.generator(&Style::default().resolved(puzzle).unwrap(), Size::square(8));
    for (index, grade) in (0..20).zip([Grade::Easy, Grade::Medium].into_iter().cycle()) {
        let Some(made) = generate(Some(grade), &mut seeded(0, Stream::Sample, index)) else { continue };
        assert_eq!(unit.solve(&made.board).status(puzzle, &made.board).has_solution(), grade == Grade::Easy);
    }
}

#[test]
fn a_baseline_is_called_deterministic_just_if_it_draws_no_random_number() {
    for &puzzle in PUZZLES {
        let (board, _) = unique(puzzle, size_for(puzzle, 9, 9), 0);
        for method in puzzle.facts().methods {
            let mut used = rng(0);
            (method.run)(&board, &Default::default(), 2000, &mut used);
            assert_eq!(used == rng(0), puzzle.deterministic_methods().contains(&method.name), "{}", method.name);
        }
    }
}

#[test]
fn the_direct_rules_solve_just_the_easy_boards() {
    for &puzzle in PUZZLES {
        let rules = gridsmith_puzzles::search::Solver::new(puzzle, "rules", &Default::default(), None).unwrap();
        let mut solved = 0;
        for seed in 0..60 {
            let (board, solution) = now_and_then_easy(puzzle, 8, seed);
            let is_solved = puzzle.is_solution(&board, &rules.solve(&board).grid.unwrap());
            assert_eq!(is_solved, puzzle.grade(&board, &solution).grade == Grade::Easy);
            solved += usize::from(is_solved);
        }
        assert!((1..60).contains(&solved), "{}", puzzle.facts().name);
    }
}
