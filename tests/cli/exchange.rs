//! `import`, `export` and `score`.

use crate::*;

const BOARD: &str = "1.....2..3.....4";
const SOLUTION: &str = "1243342143122134";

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
fn score_judges_by_the_rules_and_counts_a_missing_answer_as_a_failure() {
    let scratch = Scratch::new();
    scratch.write("boards.txt", format!("{BOARD}\n{BOARD}\n1...............\n{BOARD}\n"));
    scratch.write("answers.jsonl", format!("\"{SOLUTION}\"\n\"1143342143122134\"\n\"1432321423414123\"\n"));
    let score = scratch.json("score sudoku boards.txt --answers answers.jsonl --rows rows.jsonl");
    assert_eq!((&score["boards"], &score["missing_answers"]), (&4.into(), &1.into()));
    assert_eq!((&score["solved"]["network"], &score["matches_label"]), (&0.5.into(), &0.25.into()));
    assert_eq!(score["violations"]["row_repeat"], 1);
    let rows = json_lines(&scratch.read("rows.jsonl"));
    assert_eq!(rows.iter().map(|row| row["solved"] == true).collect::<Vec<_>>(), [true, false, true, false]);
}

#[test]
fn score_refuses_answers_that_are_out_of_order() {
    let scratch = Scratch::new();
    scratch.ok("generate hitori --count 5 --out data");
    let rows = scratch.ok("export data --format jsonl --out -");
    scratch.write("answers.jsonl", rows.lines().rev().collect::<Vec<_>>().join("\n"));
    scratch.refuses("score hitori data --answers answers.jsonl", &["answers.jsonl: line 1", "board order"]);
}

#[test]
fn score_never_takes_the_reference_for_a_models_answer() {
    let scratch = Scratch::new();
    scratch.ok("generate sudoku --count 4 --out data");
    let mut rows = json_lines(&scratch.ok("export data --format jsonl --out -"));
    rows[0]["prediction"] = Value::Null;
    rows[1]["prediction"] = rows[1]["board"].clone();
    rows[2]["prediction"] = rows[3]["solution"].clone();
    rows[3]["prediction"] = rows[3]["solution"].clone();
    scratch.write("answers.jsonl", rows.iter().map(|row| format!("{row}\n")).collect::<String>());
    assert_eq!(scratch.json("score sudoku data --answers answers.jsonl")["solved"]["network"], 0.25);
}
