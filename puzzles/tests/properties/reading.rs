//! Files as people really have them: each kind of thing that must not be misread.

use crate::*;
use gridsmith_puzzles::text::{Format, write_codes, write_grid, write_url};
use serde_json::{Value, json};

/// Two boards of each puzzle, of a size that all of them have.
fn pairs(side: usize) -> impl Iterator<Item = (&'static dyn Puzzle, [Grid; 2])> {
    stated(false).into_iter().map(move |puzzle| (puzzle, [1, 2].map(|seed| unique(puzzle, Size::square(side), seed).0)))
}

fn rows(board: &Grid, separator: &str, cell: impl Fn(u8) -> String) -> Vec<String> {
    board.rows().map(|row| row.iter().map(|&code| cell(code)).collect::<Vec<_>>().join(separator)).collect()
}

fn codes(board: &Grid, separator: &str) -> String {
    rows(board, separator, |code| code.to_string()).join("\n")
}

fn symbols(puzzle: &dyn Puzzle, board: &Grid) -> String {
    write_grid(puzzle, board, None).join("\n")
}

fn warning(name: &str, text: &str) -> String {
    read(puzzle(name), text).remove(0).warning.unwrap_or_default()
}

#[test]
fn a_field_holds_any_form_of_board_in_json_and_in_csv() {
    for (puzzle, [board, _]) in pairs(6) {
        let nested = json!(board).to_string();
        let forms = [
            json!(board),
            json!(board.cells),
            json!(write_codes(&board)),
            json!(symbols(puzzle, &board)),
            json!(format!("6 6\n{}\n", codes(&board, " "))),
            json!(write_grid(puzzle, &board, None)),
            json!(write_grid(puzzle, &board, None).join("/")),
            json!(nested),
            json!(nested.replace("],[", "]\n [").replace(',', " ")),
            json!(board.cells.iter().map(|&code| f64::from(code)).collect::<Vec<_>>()),
            json!(board.rows().map(|row| row.iter().map(u8::to_string).collect()).collect::<Vec<Vec<_>>>()),
            json!(write_url(puzzle, &board).unwrap()),
        ];
        for (form, name) in forms.iter().zip(["board", "Puzzle", "QUESTION", "quizzes"].iter().cycle()) {
            let text = form.as_str().map_or_else(|| form.to_string(), String::from).replace('"', "\"\"");
            let row = json!({"source": "a wordy, handmade collection", *name: form});
            for file in [
                format!("{row}\n{row}"),
                format!("{:#}", json!([row, row])),
                format!("n,{name}\n1,\"{text}\"\n2,\"{text}\""),
            ] {
                assert_eq!(boards(puzzle, &file), [board.clone(), board.clone()], "{file}");
            }
        }
    }
}

#[test]
fn board_field_reaches_any_other_field() {
    for (puzzle, [board, other]) in pairs(6) {
        let read_field = |path: &str, file: &str| -> Vec<Record> {
            read_with(puzzle, file, ReadOptions { board_field: Some(path.into()), ..Default::default() })
        };
        let row = json!({"board": other, "metadata": {"tries": [board]}}).to_string();
        assert_eq!(read_field("metadata.tries.0", &row)[0].board.as_ref(), Ok(&board));
        assert!(read_field("metadata.none", &row)[0].board.as_ref().unwrap_err().contains("'board', 'metadata'"));
        let table = format!("done,to do\n{},{}", write_codes(&other), write_codes(&board));
        assert_eq!(read_field("To do", &table)[0].board.as_ref(), Ok(&board));
        assert!(
            read(puzzle, json!({"cells": board}).to_string())[0].board.as_ref().unwrap_err().contains("--board-field")
        );
    }
}

#[test]
fn what_surrounds_a_board_never_becomes_part_of_it() {
    for (puzzle, pair) in pairs(6) {
        let [a, b] = pair.each_ref().map(|board| symbols(puzzle, board));
        let [c, d] = pair.each_ref().map(|board| codes(board, ","));
        let indexed = |text: &str| text.lines().zip(0..).map(|(row, at)| format!("{at},{row}\n")).collect::<String>();
        let files = [
            format!("6\n{a}\n\n6\n\n{b}"),
            format!("2\n6 6\n{a}\n6x6\n{b}"),
            format!("# Puzzle 1\n{a}\n# Puzzle 2\n{b}"),
            format!("2\n\n6\n{a}\n**********\n2.\n{b}"),
            format!("--- 1 ---\n{a}\n--- 2 ---\n{b}"),
            format!("{}\n{}", json!(a), json!(b)),
            json!([c, d]).to_string(),
            format!("#1\n{a}\n#2\n{b}"),
            format!("My set\nFirst\n{a}\nSecond\n{b}"),
            format!("{a}\n------\n{b}\n======"),
            format!(",,,,,\n{c}\n,,,,,\n{d}\n,,,,,\n,,,,,"),
            format!("6,6,,,,\n{c}\n\nTitle,,,,,\n{d}"),
            format!("0,1,2,3,4,5\n{c}\n\n0,1,2,3,4,5\n{d}"),
            format!(",0,1,2,3,4,5\n{}\n{}", indexed(&c), indexed(&d)),
            format!("{}\n\n{}", c.replace(',', ".0,"), d.replace(',', ".000e+00,")),
            format!(",{},\n\n{}", c.replace('\n', ",\n,"), d),
            format!("{}\n{}\n\n{b}", write_url(puzzle, &pair[0]).unwrap(), "// and the second"),
            format!("{}\n{b}", json!({"board": pair[0]})),
        ];
        for file in files {
            assert_eq!(boards(puzzle, &file), pair, "{file}");
        }
    }
}

#[test]
fn rows_of_empty_cells_stay_rows() {
    let board = grid(&[[6, 6, 6, 6], [6, 2, 5, 6], [6, 6, 6, 6], [1, 6, 6, 6]]);
    for file in ["----\n-2x-\n----\n1---", ",,,\n,2,#,\n,,,\n1,,,\n,,,\n,,,".trim_end_matches("\n,,,")] {
        assert_eq!(boards(puzzle("lightup"), file), std::slice::from_ref(&board), "{file}");
    }
    let unclear = read(puzzle("sudoku"), ",,,\n1,,,\n,,2,\n,3,,\n,,,\n,,,");
    assert!(unclear[0].board.as_ref().unwrap_err().contains("empty rows"));
}

#[test]
fn rows_of_four_cells_are_not_flattened_boards() {
    // Each row, folded, would be a 2x2 board with one solution.
    let board = ". . . 1\n. 2 . .\n. 1 . .\n1 . . .\n. 2 . .\n2 . . .\n";
    let sizes: Vec<Size> =
        boards(puzzle("takuzu"), format!("{board}\n{board}")).iter().map(|board| board.size).collect();
    assert_eq!(sizes, [Size { rows: 6, cols: 4 }; 2]);
}

#[test]
fn a_flattened_board_on_each_row_is_not_one_wide_board() {
    for side in [4, 6, 9] {
        for (puzzle, pair) in pairs(side) {
            let lines =
                |separator| pair.each_ref().map(|board| codes(board, separator).replace('\n', separator)).join("\n");
            let names: Vec<String> = (0..side * side).map(|cell| cell.to_string()).collect();
            let files = [
                pair.each_ref().map(|board| symbols(puzzle, board).replace('\n', "")).join("\n"),
                lines(" "),
                format!("{}\n{}", names.join(","), lines(",")),
                format!("id,c{}\na,{}", names.join(",c"), lines(",").replace('\n', "\nb,")),
                json!([pair[0].cells, pair[1].cells]).to_string(),
            ];
            for file in files {
                assert_eq!(boards(puzzle, &file), pair, "{file}");
            }
        }
    }
    for name in ["lightup", "hitori"] {
        let (wide, _) = unique(puzzle(name), Size { rows: 5, cols: 16 }, 0);
        assert_eq!(boards(puzzle(name), symbols(puzzle(name), &wide)), [wide]);
    }
    let unchecked = "4...............\n...4............";
    assert!(refusal("lightup", unchecked).contains("flattened 4x4"));
    let as_lines = read_with(puzzle("lightup"), unchecked, ReadOptions { format: Format::Line, ..Default::default() });
    assert_eq!(as_lines.iter().filter(|record| record.board.is_ok()).count(), 2);
}

#[test]
fn a_reading_that_is_probably_wrong_is_refused_unless_it_is_to_be_plain() {
    for (text, cause) in [
        ("1243342143122134", "no blank"),
        ("0.....1..2.....3", "start at 0"),
        (r#"{"board": "1.....2.........", "cages": [[0, 1]]}"#, "'cages'"),
        ("puzzle,type\n1.....2.........,Killer Sudoku", "'type'"),
        (r#"{"board": "1.....2..3.....4", "game": "Jigsaw"}"#, "jigsaw"),
    ] {
        let said = refusal("sudoku", text);
        assert!(said.contains(cause) && said.contains("--plain"), "{text}: {said}");
        let plain = read_with(puzzle("sudoku"), text, ReadOptions { plain: true, ..Default::default() });
        assert!(plain[0].board.is_ok(), "{text}");
    }
    let (board, _) = unique(puzzle("sudoku"), Size::square(4), 0);
    assert_eq!(
        boards(puzzle("sudoku"), json!({"board": board, "cages": [[0]], "puzzle": "sudoku"}).to_string()),
        [board]
    );
}

#[test]
fn a_sudoku_that_is_drawn_with_tall_boxes_is_transposed() {
    let (board, _) = unique(puzzle("sudoku"), Size::square(6), 0);
    let drawn = |board: &Grid, wide: usize| {
        let barred =
            |row: String| row.as_bytes().chunks(wide).map(String::from_utf8_lossy).collect::<Vec<_>>().join("|");
        write_grid(puzzle("sudoku"), board, None).into_iter().map(barred).collect::<Vec<_>>().join("\n")
    };
    let tall = drawn(&board.viewed(gridsmith_puzzles::View::ALL[4]), 2);
    assert!(warning("sudoku", &tall).contains("taller than wide") && warning("sudoku", &drawn(&board, 3)).is_empty());
    assert_eq!(boards(puzzle("sudoku"), tall), [board]);
}

#[test]
fn no_record_vanishes_without_a_word() {
    let count = |name: &str, text: &str| {
        let records = read(puzzle(name), text);
        (records.iter().filter(|record| record.board.is_ok()).count(), records.len())
    };
    assert_eq!(count("sudoku", "id,puzzle\n#1,1.....2..3.....4\n#2,1.....2..3..\n# a remark"), (1, 2));
    assert_eq!(count("sudoku", "id,puzzle\n\"a,1.....2..3.....4\nb,1.....2..3.....4\n\"c\",1.....2..3.....4"), (2, 3));
    assert_eq!(count("lightup", "#.1/.../..#\n#.?/.../..."), (1, 2));
    assert_eq!(count("hitori", "{\"board\": [[1, 2], [2, 1]\n{\"board\": [[1, 2], [2, 1]]}"), (1, 2));
    assert_eq!(count("hitori", "[[1, 2], [2, 1]\n[[1, 2], [2, 1]]"), (1, 2));
    assert_eq!(count("hitori", "#VALUE!,2,1\n2,1,2\n2,3,2"), (0, 1));
    assert!(warning("sudoku", "Easy ones\n1.....2..3.....4").contains("line 1"));
}

#[test]
fn a_list_of_records_may_be_longer_than_a_line_and_keeps_their_lines() {
    let records: Value = vec![json!({"board": "1.....2..3.....4", "note": "n".repeat(1000)}); 1100].into();
    assert_eq!(boards(puzzle("sudoku"), records.to_string()).len(), 1100);
    assert_eq!(read(puzzle("sudoku"), format!("{records:#}"))[2].line, 10);
}
