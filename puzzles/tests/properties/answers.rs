//! Answers take every form that a board takes, and may stand in free text.

use crate::*;
use gridsmith_puzzles::text::{Written, read_answer, write_codes, write_grid};
use serde_json::json;

#[test]
fn the_last_grid_of_a_reply_is_its_answer() {
    for &puzzle in PUZZLES {
        for (rows, cols) in [(4, 4), (6, 9), (12, 12)] {
            let (board, solution) = unique(puzzle, size_for(puzzle, rows, cols), 3);
            let (_, wrong) = unique(puzzle, board.size, 4);
            let forms = |grid: &Grid| {
                let spaced = grid.rows().map(|row| row.iter().map(u8::to_string).collect::<Vec<_>>().join(" "));
                let spaced: Vec<String> = spaced.collect();
                let table: Vec<String> = spaced.iter().map(|row| format!("| {} |", row.replace(' ', " | "))).collect();
                let labelled: Vec<String> =
                    spaced.iter().zip(1..).map(|(row, at)| format!("Row {at}: {row}")).collect();
                let printed = write_grid(puzzle, &board, Some(grid));
                let blocks = [spaced, table, labelled, printed].map(|lines| format!("\n{}\n", lines.join("\n")));
                [&blocks[..], &[write_codes(grid), json!(grid).to_string(), format!("{:#}", json!(grid))]].concat()
            };
            for (right, wrong) in forms(&solution).into_iter().zip(forms(&wrong)) {
                for reply in [
                    right.clone(),
                    format!("First I tried this: {wrong}\nThat failed. The answer is: {right}\nDone!"),
                    format!("<answer>{wrong}</answer> No. <ANSWER>{right}</ANSWER> and not {wrong}"),
                    format!("```\n{wrong}\n```\nOr rather\n```text\n{right}\n```\nThat is all."),
                    format!("{right} <answer>see above</answer>"),
                ] {
                    let found = read_answer(puzzle, &board, &json!(reply)).map(Written::into_grid);
                    assert_eq!(found.as_ref(), Ok(&solution), "{reply}");
                }
                let run_on = format!("So it is {}", right.trim_start());
                if right.trim_start().starts_with(char::is_numeric) {
                    let found = read_answer(puzzle, &board, &json!(run_on)).map(Written::into_grid);
                    assert_eq!(found.as_ref(), Ok(&solution), "{run_on}");
                }
            }
        }
    }
}

#[test]
fn symbols_cannot_change_what_was_given() {
    for (name, board, right, changed) in [
        ("lightup", ".2../...#/1...", "*2*./...#/1*..", "*1*./...#/1*.."),
        ("hitori", "221/212/232", "#21/21#/#32", "#21/22#/#32"),
    ] {
        let (puzzle, board) = (puzzle(name), &boards(puzzle(name), board)[0]);
        let solves =
            |text: &str| puzzle.is_solution(board, &read_answer(puzzle, board, &json!(text)).unwrap().into_grid());
        assert!(solves(right) && !solves(changed), "{name}");
    }
}

#[test]
fn a_board_of_nothing_but_walls_decodes_from_no_beliefs() {
    let board = gridsmith_puzzles::Grid::filled(gridsmith_puzzles::Size::square(2), 5);
    assert_eq!(gridsmith_puzzles::by_name("lightup").unwrap().decode(&board, &[]), board);
}
