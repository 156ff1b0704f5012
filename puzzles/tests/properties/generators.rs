use crate::*;
use gridsmith_puzzles::search::EXACT_NODES;
use gridsmith_puzzles::{Span, Symmetry, View};
use proptest::prelude::*;
use std::collections::HashSet;

/// Two of the cell codes of Light Up.
const WHITE: u8 = 6;
const BULB: u8 = 7;

proptest! {
    #![proptest_config(config(90))]

    #[test]
    fn a_generated_board_has_just_its_one_solution(which in 0..PUZZLES.len(), rows in 2..5usize, cols in 3..5usize, seed: u64) {
        let puzzle = PUZZLES[which];
        let (board, solution) = unique(puzzle, size_for(puzzle, rows, cols), seed);
        prop_assert!(puzzle.is_solution(&board, &solution));
        prop_assert_eq!(puzzle.reference_count(&board, 2), 1);
    }

    #[test]
    fn no_clue_is_needless(sudoku: bool, side in 4..10usize, seed: u64) {
        let (puzzle, clues, no_clue) = if sudoku { (puzzle("sudoku"), 1..=9, 0) } else { (puzzle("lightup"), 0..=4, 5) };
        let side = if sudoku { side } else { 3 * side - 8 };
        let board = unique(puzzle, size_for(puzzle, side, side), seed).0;
        for cell in board.cells_where(|code| clues.contains(&code)) {
            let mut thinner = board.clone();
            thinner.cells[cell] = no_clue;
            prop_assert_eq!(puzzle.solve(&thinner, 2, EXACT_NODES).count, 2);
        }
    }

    #[test]
    fn walls_and_clues_keep_their_count_and_symmetry(quarter: bool, seed: u64) {
        let (symmetry, turn) = if quarter { (Symmetry::Quarter, View::ALL[5]) } else { (Symmetry::Half, View::ALL[3]) };
        let with_flag = |name, value| {
            let mut style = Style { symmetry, ..Style::default() };
            style.own.parse(name, value).unwrap().unwrap();
            style
        };
        let walled = with_flag("walls", "21");
        let clued = with_flag("clues", "33");
        for (puzzle, settings, count) in [(puzzle("lightup"), walled, 21), (puzzle("sudoku"), clued, 33)] {
            let board = make(puzzle, &settings, Size::square(9), None, seed).board;
            let fixed = Grid::from_fn(board.size, |cell| u8::from(!puzzle.is_open(board.cells[cell])));
            prop_assert_eq!(fixed.cells_where(|code| code == 1).count(), count);
            prop_assert_eq!(fixed.viewed(turn), fixed);
        }
    }
}

#[test]
fn each_grade_can_be_asked_for_and_effort_rises_with_it() {
    for &puzzle in PUZZLES {
        // Not every puzzle has expert boards of a small size.
        let (grades, size) = match is_stated(puzzle) {
            true => (&Grade::ALL[..3], default_size(puzzle)),
            false => (&Grade::ALL[..], Size::square(9)),
        };
        let effort = grades.iter().map(|&grade| {
            let settings = Style { difficulty: Some(Span { low: grade, high: grade }), ..Style::default() };
            let effort = |seed| {
                let made = make(puzzle, &settings, size, Some(grade), seed);
                let (solution, difficulty) = made.unique.unwrap();
                assert!(puzzle.solve(&made.board, 2, EXACT_NODES).is_unique());
                assert_eq!((difficulty.grade, puzzle.grade(&made.board, &solution)), (grade, difficulty));
                difficulty.effort
            };
            (0..12).map(effort).sum::<u32>()
        });
        let effort: Vec<u32> = effort.collect();
        assert!(effort.is_sorted(), "{}: {effort:?}", puzzle.facts().name);
    }
}

#[test]
fn a_range_of_effort_can_be_asked_for() {
    let mut requests: Vec<_> = PUZZLES.iter().map(|&puzzle| (puzzle, "60..90")).collect();
    requests.extend(stated(false).into_iter().map(|puzzle| (puzzle, "..12")));
    requests.push((puzzle("sudoku"), "1000.."));
    for (puzzle, range) in requests {
        let style = Style { effort: range.parse().ok(), ..Style::default() };
        for seed in 0..2 {
            let made = make(puzzle, &style, size_for(puzzle, 9, 9), None, seed);
            let found = puzzle.solve(&made.board, 2, EXACT_NODES);
            assert!(found.is_unique());
            assert!(style.effort.unwrap().contains(puzzle.grade(&made.board, &found.first.unwrap()).effort), "{range}");
        }
    }
}

/// The chance of a bulb in a white cell beside a wall, over that in the other white cells.
fn lift(style: &Style, side: usize, grade: Option<Grade>) -> f64 {
    let (mut cells, mut bulbs) = ([0.0; 2], [0.0; 2]);
    for seed in 0..30_000 / (side * side) as u64 {
        let Generated { board, unique } = make(puzzle("lightup"), style, Size::square(side), grade, seed);
        let solution = unique.unwrap().0;
        for cell in board.cells_where(|code| code == WHITE) {
            let beside = usize::from(board.size.sides(cell).any(|side| board.cells[side] != WHITE));
            cells[beside] += 1.0;
            bulbs[beside] += f64::from(solution.cells[cell] == BULB);
        }
    }
    (bulbs[1] / cells[1]) / (bulbs[0] / cells[0])
}

#[test]
fn bulbs_hug_walls_only_when_asked_to() {
    for side in [7, 10, 14] {
        for grade in [None, Some(Grade::Easy), Some(Grade::Medium), Some(Grade::Hard)] {
            let lift = lift(&Style::default(), side, grade);
            assert!((2.0..4.5).contains(&lift), "{side}, {grade:?}: {lift}");
        }
    }
    let mut walls_first = Style::default();
    walls_first.own.parse("placement", "walls-first").unwrap().unwrap();
    assert!(lift(&walls_first, 10, None) > 10.0);
}

#[test]
fn large_boards_are_unique_too() {
    for (name, rows, cols) in
        [("lightup", 23, 41), ("lightup", 128, 100), ("hitori", 13, 20), ("sudoku", 12, 12), ("sudoku", 16, 16)]
    {
        let (board, solution) = unique(puzzle(name), Size { rows, cols }, 0);
        let found = puzzle(name).solve(&board, 2, EXACT_NODES);
        assert!(found.is_unique() && found.first == Some(solution), "{name}");
    }
}

/// Whether two counts could be those of equally likely events.
fn alike(a: u32, b: u32) -> bool {
    f64::from(a.abs_diff(b)) <= 5.0 * f64::from(a + b).sqrt()
}

#[test]
fn no_position_or_digit_is_favoured_over_its_mirror_image() {
    for puzzle in stated(false) {
        let size = default_size(puzzle);
        // By cell and code: on the board, then in the solution.
        let mut counts = vec![[0u32; 20]; size.cells()];
        for seed in 0..12_000 {
            let (board, solution) = unique(puzzle, size, seed);
            for (cell, counts) in counts.iter_mut().enumerate() {
                counts[usize::from(board.cells[cell])] += 1;
                counts[10 + usize::from(solution.cells[cell])] += 1;
            }
        }
        let name = puzzle.facts().name;
        for (cell, place) in size.places().enumerate() {
            for other in View::ALL.map(|view| view.cell(size, place)) {
                let fair = counts[cell].iter().zip(&counts[other]).all(|(&a, &b)| alike(a, b));
                assert!(fair, "{name}: cells {cell} and {other}: {:?} {:?}", counts[cell], counts[other]);
            }
            let digits = if name == "lightup" { &[][..] } else { &counts[cell][1..=size.rows] };
            assert!(digits.iter().all(|&count| alike(count, digits[0])), "{name}: cell {cell}: {digits:?}");
        }
    }
}

#[test]
fn sudoku_grids_are_not_shuffles_of_one_pattern() {
    let sudoku = puzzle("sudoku");
    let grids: HashSet<u64> =
        (0..50).map(|seed| sudoku.fingerprint(&unique(sudoku, Size::square(9), seed).1)).collect();
    assert_eq!(grids.len(), 50);
}

#[test]
fn no_puzzle_favours_a_view_of_its_solutions() {
    for puzzle in stated(true) {
        let size = size_for(puzzle, 6, 6);
        let (area, mut ones) = (puzzle.area(size), vec![0; 36]);
        for seed in 0..600 {
            let (board, solution) = unique(puzzle, size, seed);
            let cells = board.cells_where(|code| size == area || code < 99);
            cells.zip(&mut ones).for_each(|(cell, ones)| *ones += u32::from(solution.cells[cell] == 1));
        }
        for (cell, place) in area.places().enumerate() {
            let is_fair = View::ALL.into_iter().all(|view| alike(ones[cell], ones[view.cell(area, place)]));
            assert!(is_fair, "{}: {ones:?}", puzzle.facts().name);
        }
    }
}

#[test]
fn a_stated_puzzle_has_no_needless_clue_in_a_cell() {
    type Without = fn(u8) -> u8;
    let puzzles: [(&str, Without); 9] = [
        ("takuzu", |_| 0),
        ("binairo", |_| 0),
        ("minesweeper", |_| 9),
        ("futoshiki", |code| code % 9),
        ("skyscrapers", |code| if code < 99 { 0 } else { 99 }),
        ("jigsaw", |code| code % 4),
        ("heyawake", |code| code % 4),
        ("tapa", |_| 0),
        ("slitherlink", |_| 5),
    ];
    for ((name, without), seed) in puzzles.into_iter().flat_map(|entry| (0..4).map(move |seed| (entry, seed))) {
        let (puzzle, board) = (puzzle(name), unique(puzzle(name), default_size(puzzle(name)), seed).0);
        for cell in board.cells_where(|code| without(code) != code) {
            let mut thinner = board.clone();
            thinner.cells[cell] = without(board.cells[cell]);
            assert_eq!(puzzle.solve(&thinner, 2, EXACT_NODES).count, 2, "{name}");
        }
    }
}
