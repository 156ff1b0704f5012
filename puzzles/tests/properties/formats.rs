use crate::*;
use gridsmith_puzzles::text::{Format, write_codes, write_grid, write_url};
use proptest::prelude::*;
use rand::Rng as _;

/// Simon Tatham's game ID, which the product reads but never writes.
fn game_id(puzzle: &dyn Puzzle, board: &Grid) -> String {
    let (facts, Size { rows, cols }) = (puzzle.facts(), board.size);
    let (mut body, mut gap) = (String::new(), 0);
    let end_gap =
        |body: &mut String, gap: &mut u8| body.extend((*gap > 0).then(|| char::from(b'a' + std::mem::take(gap) - 1)));
    for &code in &board.cells {
        if facts.name == "hitori" {
            body.extend(char::from_digit(code.into(), 36));
        } else if puzzle.is_open(code) {
            gap += 1;
            if gap == 26 {
                end_gap(&mut body, &mut gap);
            }
        } else {
            end_gap(&mut body, &mut gap);
            body.extend((facts.name == "sudoku" && body.ends_with(|c: char| c.is_ascii_digit())).then_some('_'));
            body += &if facts.name == "lightup" && code == 5 { "B".into() } else { code.to_string() };
        }
    }
    end_gap(&mut body, &mut gap);
    match facts.notation.blocks(rows) {
        Some(block) => format!("{}x{}:{body}\n", block.rows, block.cols),
        None => format!("{cols}x{rows}:{body}\n"),
    }
}

/// A file of this one board in each format that can hold it.
fn files(puzzle: &dyn Puzzle, board: &Grid, solution: &Grid) -> Vec<String> {
    let Size { rows, cols } = board.size;
    let symbol = |&code: &u8| puzzle.facts().notation.look(code, None).symbol;
    let tokens = |separator| -> String {
        board.rows().map(|row| row.iter().map(symbol).collect::<Vec<_>>().join(separator) + "\n").collect()
    };
    let mut files = vec![
        format!("{}\n", serde_json::json!({"id": "a", "board": board})),
        write_grid(puzzle, board, None).join("\n") + "\n",
        format!("quizzes,solutions\n{},{}\n", write_codes(board), write_codes(solution)),
    ];
    let (lines, area) = (write_grid(puzzle, board, None), puzzle.area(board.size));
    files.extend([lines.join("/") + "\n", format!("{}\n", serde_json::json!({"board": lines}))]);
    files.push(format!("Grid 01\n{}\n", lines.join("\n")));
    files.push(format!("{}x{}\n{}\n", area.rows, area.cols, lines.join("\n")));
    if !is_stated(puzzle) {
        files.extend([format!("{rows} {cols}\n{}", tokens(" ")), tokens(","), game_id(puzzle, board)]);
    }
    files.extend(write_url(puzzle, board).map(|url| url + "\n"));
    if puzzle.facts().name == "lightup" {
        let wall = |cell: usize| format!("{} {} {}\n", cell % cols + 1, cell / cols + 1, board.cells[cell]);
        files.push(format!("{cols}\n{rows}\n{}", board.cells_where(|code| code < 6).map(wall).collect::<String>()));
    } else if puzzle.facts().name == "sudoku" && rows <= 9 {
        let (line, solved) = (write_codes(board), write_codes(solution));
        files.extend([
            format!("{line}\n"),
            format!("{}:1:{solved}\n", line.replace('0', ".")),
            format!("{line},{solved}\n"),
        ]);
    }
    files
}

/// The same text, as editors and spreadsheets save it.
fn resaved(text: &str) -> Vec<Vec<u8>> {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    let texts = [
        text.to_string(),
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', "  \n"),
        text.trim_end().to_string(),
        format!("\n\n{text}\n\n"),
        format!("```text\n{text}```\n"),
        format!("# saved on Monday\n{text}"),
    ];
    texts.into_iter().map(String::into_bytes).chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]).collect()
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn every_format_reads_back_however_it_is_saved(which in 0..PUZZLES.len(), rows in 3..13usize, cols in 3..13usize, seed: u64) {
        let puzzle = PUZZLES[which];
        let (board, solution) = unique(puzzle, size_for(puzzle, rows, cols), seed);
        for file in files(puzzle, &board, &solution) {
            for bytes in resaved(&file) {
                prop_assert_eq!(boards(puzzle, bytes), std::slice::from_ref(&board), "{}", file);
            }
            prop_assert_eq!(boards(puzzle, format!("{file}\n{file}")), [board.clone(), board.clone()], "{}", file);
        }
    }

    #[test]
    fn a_mutated_file_gives_checked_boards_or_placed_errors(which in 0..PUZZLES.len(), side in 3..10usize, seed: u64) {
        let (puzzle, rng) = (PUZZLES[which], &mut rng(seed));
        let (board, solution) = unique(puzzle, size_for(puzzle, side, side), seed);
        let files = files(puzzle, &board, &solution);
        let pieces = ["\n", "\n\n", "\"", ",", " ", "/", ":", "#", "-", ".", "é", "[", "{", "%", "99999999999999999999", "0", "z", "|", "\t"];
        for file in files.iter().cycle().take(20 * files.len()) {
            let mut bytes = file.clone().into_bytes();
            for _ in 0..rng.random_range(1..6) {
                let start = rng.random_range(0..=bytes.len());
                let end = bytes.len().min(start + [0, 1, 1, 9, 999][rng.random_range(0..5)]);
                let piece = [pieces[rng.random_range(0..pieces.len())].as_bytes(), &[rng.random()], b""][rng.random_range(0..3)].to_vec();
                bytes.splice(start..end, piece);
            }
            let readers = [puzzle, PUZZLES[rng.random_range(0..PUZZLES.len())]];
            for (&puzzle, &format) in readers.iter().flat_map(|puzzle| <Format as clap::ValueEnum>::value_variants().iter().map(move |format| (puzzle, format))) {
                // A fault is placed on a line that the file has, and a board survives being written and read again.
                let lines = bytes.split(|byte| b"\r\n".contains(byte)).count();
                for record in read_with(puzzle, &bytes, ReadOptions { format, ..Default::default() }) {
                    prop_assert!((1..=lines).contains(&record.line));
                    if let (Ok(board), Format::Auto) = (record.board, format) {
                        let (row, plain) = (serde_json::json!({"board": board}), ReadOptions { plain: true, ..Default::default() });
prop_assert_eq!(read_with(puzzle, row.to_string(), plain).remove(0).board, Ok(board));
                    }
                }
            }
        }
    }
}

#[test]
fn one_light_up_url_in_all_its_spellings() {
    for url in [
        "http://pzv.jp/p?akari/4/3/gci.bg",
        "http://pzv.jp/p.html?lightup/4/3/gci.bg/",
        "puzz.link/p?akari_edit/4/3/gci.bg",
    ] {
        assert_eq!(boards(puzzle("lightup"), url), [grid(&[[6, 2, 6, 6], [6, 6, 6, 5], [1, 6, 6, 6]])]);
    }
}

#[test]
fn large_hitori_numbers_survive_a_url() {
    let board = grid(&[[15, 16, 35], [36, 0, 64]]);
    let url = write_url(puzzle("hitori"), &board).unwrap();
    assert!(url.ends_with("?hitori/3/2/fgz-10.-1s"), "{url}");
    assert_eq!(boards(puzzle("hitori"), url), [board]);
}

#[test]
fn sudoku_files_with_their_decorations() {
    let sudoku = puzzle("sudoku");
    let (board, solution) = unique(sudoku, Size::square(9), 0);
    let (line, solved, rows) = (write_codes(&board), write_codes(&solution), write_grid(sudoku, &board, None));
    let barred: Vec<String> = rows.iter().map(|row| format!("{}|{}|{}", &row[..3], &row[3..6], &row[6..])).collect();
    let bands: Vec<String> = barred.chunks(3).map(|band| band.join("\n")).collect();
    for file in [
        format!("#AAn author\n#DA description\n{}", rows.join("\n")),
        format!("[Puzzle]\n{}\n[State]\n{}", rows.join("\n"), write_grid(sudoku, &solution, None).join("\n")),
        bands.join("\n-----------\n"),
        bands.join("\n\n"),
        format!("{line} a remark"),
        format!("My puzzles,\n,\nquizzes,solutions\n{line},{solved}\n,"),
        format!("0000183b305c {line}  1.2"),
        format!("My puzzles\n\"Solution\";\"PUZZLE\";\"notes\"\n\"{solved}\";\"{line}\";\"a; b\""),
        format!("source\tquestion\tanswer\trating\nweb\t{line}\t{solved}\t3"),
    ] {
        assert_eq!(boards(sudoku, &file), std::slice::from_ref(&board), "{file}");
    }
}
