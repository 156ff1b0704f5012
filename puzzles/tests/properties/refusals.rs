use crate::*;
use gridsmith_puzzles::text::{MAX_LINE_BYTES, write_codes};

#[test]
fn what_is_lossy_or_ambiguous_is_refused_and_the_next_board_still_read() {
    let (long, deep) = ("1".repeat(MAX_LINE_BYTES + 1), format!("{{\"board\": {}", "[".repeat(200)));
    let cases = [
        ("lightup", "https://puzz.link/p?akari/4/3/gci", "truncated"),
        ("lightup", "https://puzz.link/p?hitori/3/3/221212232", "Hitori"),
        ("lightup", "https://puzz.link/p?akari/99999/99999/g", "128"),
        ("lightup", "7x7b20s4d0#123456", "seed"),
        ("lightup", "4x3:a2eB1", "cells"),
        ("lightup", r#"{"board": [[6, 6], [6]]}"#, "row 2"),
        ("lightup", r#"{"board": [[6, 7]]}"#, "codes"),
        ("lightup", &deep, "limit"),
        ("hitori", &long, "limit"),
        ("sudoku", "https://puzz.link/p?sudoku/v:/4/4/1k2h3k4", "variant"),
        ("sudoku", "2x2x:1e2b3e4", "plain Sudoku"),
        ("sudoku", "2x2k:1e2b3e4,abc", "plain Sudoku"),
        ("sudoku", "4.30021E+78,8.64371E+80", "spreadsheet"),
    ];
    for (name, text, cause) in cases {
        let good = serde_json::json!({"board": unique(puzzle(name), Size::square(4), 0).0});
        let records = read(puzzle(name), format!("{good}\n{text}\n{good}\n"));
        let lines: Vec<(usize, bool)> = records.iter().map(|record| (record.line, record.board.is_ok())).collect();
        assert_eq!(lines, [(1, true), (2, false), (3, true)], "{cause}");
        assert!(records[1].board.as_ref().unwrap_err().contains(cause), "{:?} should say {cause}", records[1].board);
    }
}

#[test]
fn a_ragged_grid_names_its_short_row() {
    let records = read(puzzle("lightup"), ".2..\n..#\n1...\n\n..\n.1\n");
    assert_eq!((records[0].line, records[0].board.is_ok(), records[1].board.is_ok()), (2, false, true));
}

#[test]
fn a_sudoku_that_lost_its_leading_zeros_does_not_become_its_solution() {
    let (mut board, solution) = unique(puzzle("sudoku"), Size::square(9), 0);
    board.cells[0] = 0;
    let row = format!("{},{}", write_codes(&board).trim_start_matches('0'), write_codes(&solution));
    let records = read(puzzle("sudoku"), row);
    assert!(records[0].board.as_ref().unwrap_err().contains("spreadsheet"));
}

#[test]
fn a_size_with_no_rows_under_it_is_refused() {
    for puzzle in stated(false) {
        assert!(read(puzzle, "4 4\n")[0].board.is_err());
    }
}
