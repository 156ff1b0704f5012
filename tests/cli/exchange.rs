//! `import`, `export` and `verify A B`.

use crate::*;

pub const BOARD: &str = "1.....2..3.....4";
pub const SOLUTION: &str = "1243342143122134";

#[test]
fn an_export_imports_as_the_same_boards() {
    let scratch = Scratch::new();
    for (puzzle, size) in [("lightup", "5x8"), ("sudoku", "9"), ("hitori", "9..11")] {
        scratch.ok(&format!("generate {puzzle} --size {size} --count 30 --out {puzzle}"));
        let arrays = |folder: &str| {
            let mut files = scratch.files(folder);
            files.retain(|path, _| path.extension().unwrap() == "npy");
            files
        };
        for format in ["jsonl", "csv", "url"] {
            let name = format!("{puzzle}-{format}");
            scratch.ok(&format!("export {puzzle} --format {format} --out {name}.txt"));
            scratch.ok(&format!("import {puzzle} {name}.txt --out {name}"));
            assert_eq!(arrays(&name), arrays(puzzle), "{name}");
        }
    }
}

#[test]
fn import_says_what_it_left_out_and_keeps_ids_as_text() {
    let scratch = Scratch::new();
    let rows = [
        "id,puzzle,solution,difficulty".to_string(),
        format!("=1+1,{BOARD},{SOLUTION},2.5"),
        "disguised,2.....1..3.....4,,".into(),
        "loose,1...............,,".into(),
        "clash,11..............,,".into(),
        "mislabelled,12....2..3.....4,1234342143122134,".into(),
        "short,12..,,".into(),
    ];
    scratch.write("set.csv", rows.join("\r\n"));
    let notes = scratch.run(1, "import sudoku set.csv --as test --out data").1;
    for (line, cause) in (3..).zip(["repeats set.csv: line 2", "multiple", "no solution", "is wrong", "not a Sudoku"]) {
        assert!(
            notes.lines().any(|note| note.starts_with(&format!("set.csv: line {line}")) && note.contains(cause)),
            "{notes}"
        );
    }
    scratch.ok("verify data");
    let kept = json_lines(&scratch.ok("export data --format jsonl --only test --out -"));
    assert!(kept.len() == 1 && kept[0]["id"] == "=1+1" && kept[0]["rating"] == "2.5");
    assert!(scratch.ok("export data --format csv --out -").ends_with(",'=1+1,2.5\n"));
}

#[test]
fn every_command_that_reads_boards_takes_their_field_and_gzip() {
    let scratch = Scratch::new();
    scratch.write("set.csv", format!("done,todo\n{SOLUTION},{}\n", BOARD.replace('.', "0")));
    scratch.write("plain.txt", BOARD);
    assert!(Command::new("gzip").arg("-k").arg(scratch.path("set.csv")).status().unwrap().success());
    assert_eq!(scratch.json("solve sudoku set.csv.gz --board-field todo")["status"], "unique");
    assert_eq!(scratch.json("compare sudoku set.csv --board-field todo --solvers exact")["boards"], 1);
    scratch.ok("import sudoku set.csv.gz --board-field todo --out data");
    assert!(scratch.run(1, "verify data set.csv --board-field todo").0.contains("1 boards in common"));
    scratch.refuses("verify plain.txt set.csv", &["no blank", "--plain"]);

    scratch.write("two.csv", format!("a,b\n{BOARD},12....2..3.....4\n"));
    scratch.ok("import sudoku two.csv --board-field a --out either");
    scratch.refuses("import sudoku two.csv --board-field b --out either", &["other boards"]);
    scratch.write("arrays.npz", b"PK\x03\x04\0\0");
    scratch.refuses("solve sudoku arrays.npz", &["zip"]);
}

#[test]
fn a_trm_export_never_mixes_with_another() {
    let scratch = Scratch::new();
    scratch.ok("generate sudoku --count 40 --out data");
    scratch.ok("generate sudoku --count 40 --seed 1 --out other");
    assert!(scratch.run(0, "export data --format trm --only train --out trm").1.contains("no test split"));
    let before = scratch.files("trm");
    scratch.refuses("export other --format trm --only test --out trm", &["another export"]);
    scratch.refuses("export other --format trm --only train --out trm", &["already there"]);
    scratch.ok("export data --format trm --only train --out trm");
    assert_eq!(scratch.files("trm"), before);
    assert!(!scratch.run(0, "export data --format trm --out whole").1.contains("warning"));
}

#[test]
fn a_dash_is_standard_output_for_a_file_and_refused_for_a_folder() {
    let scratch = Scratch::new();
    scratch.ok("generate sudoku --size 4 --count 5 --out data");
    scratch.ok("export data --format jsonl --out rows.jsonl");
    assert!(scratch.ok(&format!("solve sudoku {BOARD} --svg -")).starts_with("<svg"));
    assert_eq!(json_lines(&scratch.ok("score sudoku data --answers rows.jsonl --rows -")).len(), 5);
    for command in [
        "export data --format trm",
        "generate hitori --count 5",
        "import sudoku rows.jsonl",
        "compare sudoku --solvers exact",
    ] {
        scratch.refuses(&format!("{command} --out -"), &["standard output"]);
    }
    assert!(!scratch.path("-").exists());
}
