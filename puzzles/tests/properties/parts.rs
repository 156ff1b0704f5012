//! The stated puzzles as other people write them: in named parts, in spreadsheets, and in replies of their own layout.

use crate::*;
use gridsmith_puzzles::text::{Coding, read_cell_list, write_answer, write_grid, write_prompt};
use serde_json::{Map, Value, json};

fn sample(name: &str) -> (&'static dyn Puzzle, Grid, Grid) {
    let (board, solution) = unique(puzzle(name), size_for(puzzle(name), 6, 6), 1);
    (puzzle(name), board, solution)
}

/// Each part under its own name. A margin is a list, and -1 is nothing.
fn named_parts(puzzle: &dyn Puzzle, board: &Grid) -> Map<String, Value> {
    let named = |part: gridsmith_puzzles::Part| {
        let is_list = part.size.rows == 1 || (part.size.cols == 1 && puzzle.facts().name != "nonogram");
        let rows: Vec<&[i16]> = part.numbers.chunks(part.size.cols).collect();
        (part.name.to_string(), if is_list { json!(part.numbers) } else { json!(rows) })
    };
    puzzle.parts(board).into_iter().map(named).collect()
}

#[test]
fn a_record_of_named_parts_is_the_board() {
    for puzzle in stated(true) {
        let (_, board, _) = sample(puzzle.facts().name);
        let parts = named_parts(puzzle, &board);
        for record in [json!(parts), json!({"id": 7, "clues": parts})] {
            assert_eq!(boards(puzzle, record.to_string()), std::slice::from_ref(&board), "{record}");
        }
    }
}

#[test]
fn clues_under_other_names_are_asked_for_and_then_read() {
    let (puzzle, board, _) = sample("skyscrapers");
    let parts = named_parts(puzzle, &board);
    let sides = [("top", "north"), ("right", "east"), ("bottom", "south"), ("left", "west")];
    let seen: Map<String, Value> = sides.iter().map(|&(part, name)| (name.into(), parts[part].clone())).collect();
    let record = json!({"grid": parts["digits"], "seen": seen}).to_string();
    let said = refusal("skyscrapers", &record);
    assert!(said.contains("'seen.north'") && said.contains("--clue-field"), "{said}");

    let clue_fields = sides.iter().map(|(part, name)| (part.to_string(), format!("seen.{name}"))).collect();
    assert_eq!(read_with(puzzle, &record, ReadOptions { clue_fields, ..Default::default() })[0].board, Ok(board));
}

#[test]
fn a_board_reads_the_same_from_a_spreadsheet() {
    for &puzzle in PUZZLES {
        let pair = [1, 2].map(|seed| unique(puzzle, size_for(puzzle, 6, 6), seed).0);
        for (delimiter, blank) in [(",", "."), (";", ""), ("\t", "")] {
            // A sheet's rows have one length, so one with signs has a column for each gap: see the next test.
            if blank.is_empty() && write_grid(puzzle, &pair[0], None).len() > pair[0].size.rows + 1 {
                continue;
            }
            let sheet = |board: &Grid| {
                let lines = write_grid(puzzle, board, None);
                let is_spaced = lines.iter().any(|line| line.contains(' '));
                let row = |line: &String| {
                    let cells: Vec<&str> =
                        line.split(if is_spaced { " " } else { "" }).filter(|cell| !cell.is_empty()).collect();
                    let cells: Vec<&str> = cells.iter().map(|&cell| if cell == "." { blank } else { cell }).collect();
                    if line.contains(':') { line.clone() } else { cells.join(delimiter) }
                };
                lines.iter().map(row).collect::<Vec<_>>().join("\r\n")
            };
            let file = format!("\u{feff}sep={delimiter}\r\n{}\r\n\r\n{}\r\n", sheet(&pair[0]), sheet(&pair[1]));
            assert_eq!(boards(puzzle, &file), pair, "{file}");
        }
    }
}

#[test]
fn other_layouts_are_the_same_board() {
    let tents = "- 1 0 1/1 . T ./0 . . ./1 . T .";
    let nonogram = "- - 1 - 1/- - 1 1 1/- 3 . . ./- 0 . . ./1 1 . . .";
    for (name, usual, other) in [
        ("futoshiki", ". > . ./- - -/. 3 ./- v -/2 . < .", ";>;;;\n;;;;\n;;3;;\n;;v;;\n2;;;<;"),
        ("sudoku", "..3.1.......2..4", "Grid 01\n0030\n1000\n0000\n2004"),
        ("tents", tents, "  1 0 1\n1 . T .\n0 . . .\n1 . T ."),
        ("tents", tents, ". T . 1\n. . . 0\n. T . 1\n1 0 1"),
        ("tents", tents, r#"{"grid": ["_T_", "___", "_T_"], "row_clues": [1, 0, 1], "col": "1 0 1"}"#),
        ("skyscrapers", "- 2 - -/- . . 1/- . . -/- - - -", "  2 -\n- . . 1\n- . . -\n  - -"),
        ("futoshiki", "1<. ./- v -/. .>./. . .", "1 < _   _\n    v\n_   _ > _\n\n_   _   _"),
        ("nonogram", nonogram, "title \"A\"\nwidth 3\nheight 3\n\nrows\n3\n0\n1,1\n\ncolumns\n1,1\n1\n1,1"),
        ("nonogram", nonogram, r#"{"rows": [[3], [], [1, 1]], "columns": [[1, 1], [1], [1, 1]]}"#),
        ("nurikabe", "2.../..../...3/.1..", r#"{"board": "2   \n    \n   3\n 1  "}"#),
        ("minesweeper", "1../.0.", r#"{"board": [[1, null, null], [null, 0, null]]}"#),
        ("slitherlink", "3.2/..0", "2 3\n3 - 2\n- - 0"),
        ("tapa", ". . ./. 13 ./. . .", r#"{"board": [["", "", ""], ["", "3 1", ""], ["", "", ""]]}"#),
    ] {
        assert_eq!(boards(puzzle(name), other), boards(puzzle(name), usual), "{other}");
    }
}

#[test]
fn a_border_that_ends_inside_a_room_survives_text_and_prompt() {
    let (puzzle, board) = (puzzle("heyawake"), grid(&[[1, 0, 1, 0], [0, 0, 1, 0], [2, 0, 1, 0], [0, 0, 1, 0]]));
    assert_eq!(boards(puzzle, write_grid(puzzle, &board, None).join("\n")), std::slice::from_ref(&board));
    let row = gridsmith_puzzles::text::Row::new(1, json!({"prompt": write_prompt(puzzle, &board)}));
    assert_eq!(row.prompted_board(puzzle), Some(board.clone()));
    // The top row crosses two borders, and the second only one.
    let violations = puzzle.violations(&board, &Grid::filled(board.size, 0));
    assert_eq!(violations.len(), 1, "{violations:?}");
}

#[test]
fn a_reply_is_read_in_its_own_symbols_and_its_last_answer_counts() {
    for (name, [own, other]) in [
        ("starbattle", [["*", "."], ["Q", "-"]]),
        ("nurikabe", [["#", "."], ["\u{2b1b}", "\u{2b1c}"]]),
        ("nonogram", [["#", "."], ["O", "X"]]),
        ("takuzu", [["1", "2"], ["b", "w"]]),
        ("tents", [["T", "#"], ["tree", "tent"]]),
    ] {
        let (puzzle, board, solution) = sample(name);
        let renamed =
            |answer: &Grid| write_answer(puzzle, &board, answer).replace(own[0], other[0]).replace(own[1], other[1]);
        let (right, wrong) = (solution.clone(), spoilt(puzzle, &board, &solution));
        for (draft, last, expected) in [(&wrong, &right, 1.0), (&right, &wrong, 0.0)] {
            let reply =
                format!("A first try:\n{}\nNo, rather this:\n{}", write_answer(puzzle, &board, draft), renamed(last));
            assert_eq!(reward(puzzle, &board, &json!(reply)), expected, "{reply}");
        }
    }
}

#[test]
fn a_futoshiki_reply_may_keep_its_signs_and_end_on_a_row_that_counts_up() {
    let board = &boards(puzzle("futoshiki"), ". >. ./v - -/. . ./1<. .")[0];
    let reply = "Done.\n3 > 1   2\n\u{2228}\n2   3   1\n\n1 < 2   3";
    assert_eq!(reward(puzzle("futoshiki"), board, &json!(reply)), 1.0);
}

#[test]
fn a_list_of_cells_is_an_answer_in_its_coding() {
    let (puzzle, board, solution) = sample("starbattle");
    let first = Coding::CellsFromOne.first_of_cells().unwrap();
    let stars: Vec<_> =
        solution.cells_where(|code| code == 1).map(|cell| (cell / 6 + first, cell % 6 + first)).collect();
    for reply in [json!(stars), json!(format!("Not (1, 1), I think.\nSo the stars are at {stars:?}"))] {
        assert_eq!(read_cell_list(puzzle, &board, &reply, first).as_ref(), Ok(&solution), "{reply}");
    }
    assert!(read_cell_list(puzzle, &board, &json!(stars), 0).is_err());
}
