//! An export's rows have ids of their own, count once, and are read whole or not at all.

use crate::*;
use std::collections::HashSet;

/// Imports 20 new boards under the ids 0 to 19.
fn write_numbered(scratch: &Scratch, puzzle: &str, seed: u64) -> String {
    let name = format!("{puzzle}{seed}");
    scratch.ok(&format!("generate {puzzle} --size 6 --count 20 --seed {seed} --out made-{name}"));
    let rows = json_lines(&scratch.ok(&format!("export made-{name} --format jsonl --out -")));
    let lines = (0..).zip(rows).map(|(id, row)| format!("{}\n", serde_json::json!({"id": id, "board": row["board"]})));
    scratch.write(&format!("{name}.jsonl"), lines.collect::<String>());
    format!("{name}.jsonl")
}

/// The right answer to each row, with its id, in reverse order.
fn answers(scratch: &Scratch, puzzle: &str, boards: &str) -> Vec<Value> {
    let rows = json_lines(&scratch.ok(&format!("solve {puzzle} {boards} --json")));
    rows.iter().rev().map(|row| serde_json::json!({"id": row["id"], "response": row["solution"]})).collect()
}

fn write_answers(scratch: &Scratch, rows: &[Value]) {
    assert_eq!(rows.iter().map(|row| row["id"].to_string()).collect::<HashSet<_>>().len(), rows.len());
    scratch.write("answers.jsonl", rows.iter().map(|row| format!("{row}\n")).collect::<String>());
}

#[test]
fn ids_that_two_puzzles_came_with_are_told_apart() {
    let scratch = Scratch::new();
    for puzzle in ["sudoku", "jigsaw"] {
        scratch.ok(&format!("import {puzzle} {} --out {puzzle}", write_numbered(&scratch, puzzle, 0)));
    }
    scratch.ok("export sudoku jigsaw --format parquet --out hub");
    write_answers(&scratch, &[answers(&scratch, "sudoku", "hub"), answers(&scratch, "jigsaw", "hub")].concat());
    scratch.ok("report --boards hub --answers right=answers.jsonl --figures figures --out page.html");
    let results = csv_rows(&scratch.read("figures/results.csv"));
    assert!(results.iter().all(|row| row["solved"] == "1" && !row.contains_key("pass@2")));
    assert_eq!(results.iter().map(|row| number(row, "boards")).sum::<f64>(), 40.0);

    // An earlier release left the ids as they were.
    for puzzle in ["sudoku", "jigsaw"] {
        scratch.ok(&format!("export {puzzle} --format parquet --out old/{puzzle}"));
    }
    write_answers(&scratch, &answers(&scratch, "jigsaw", "old"));
    scratch.refuses("report --boards old --answers a=answers.jsonl --out page.html", &["several puzzles have its id"]);
}

#[test]
fn ids_that_two_files_came_with_are_told_apart() {
    let scratch = Scratch::new();
    let files = [0, 1].map(|seed| write_numbered(&scratch, "sudoku", seed)).join(" ");
    scratch.ok(&format!("import sudoku {files} --out data"));
    scratch.ok("export data --format jsonl --out rows.jsonl");
    write_answers(&scratch, &answers(&scratch, "sudoku", "rows.jsonl"));
    for boards in ["data", "rows.jsonl"] {
        assert_eq!(scratch.json(&format!("score sudoku {boards} --answers answers.jsonl"))["solved"]["network"], 1.0);
    }
}

#[test]
fn a_board_that_two_datasets_share_counts_once() {
    let scratch = Scratch::new();
    scratch.ok("generate hitori --count 30 --out few");
    scratch.ok("generate hitori --count 50 --out more");
    scratch.ok("export few more --format parquet --out hub");
    scratch.ok("export few --format parquet --out old/hitori-1");
    scratch.ok("export more --format parquet --out old/hitori-2");
    let counts = ["hub", "hub/hitori-1", "hub/hitori-2", "old"].map(|boards| answers(&scratch, "hitori", boards).len());
    assert_eq!(counts, [50, 30, 50, 50]);
}

#[test]
fn half_an_export_is_refused_and_can_be_finished() {
    let scratch = Scratch::new();
    scratch.ok("generate hitori --count 60 --out data");
    scratch.ok("generate sudoku --count 60 --out other");
    for (datasets, hub, lost) in [("data", "one", "test.parquet"), ("data other", "two", "sudoku/test.parquet")] {
        let export = format!("export {datasets} --format parquet --out {hub}");
        scratch.ok(&export);
        let whole = scratch.files(hub);
        fs::remove_file(scratch.path(&format!("{hub}/{lost}"))).unwrap();
        scratch.refuses(&format!("import hitori {hub} --out imported"), &["unfinished", lost]);
        scratch.refuses(&format!("verify data {hub}"), &["unfinished", lost]);
        scratch.refuses(&format!("eval builtin:hitori --fresh 0 --boards {hub} --only test"), &["unfinished"]);
        scratch.ok(&format!("eval builtin:hitori --fresh 0 --boards {hub} --only val"));
        scratch.ok(&export);
        assert_eq!(scratch.files(hub), whole);
    }
    fs::remove_file(scratch.path("two/sudoku/train.parquet")).unwrap();
    scratch.refuses("solve sudoku two/sudoku", &["unfinished"]);
    scratch.write("begun/README.md", scratch.read("one/README.md"));
    scratch.refuses("solve hitori begun", &["unfinished"]);
}

#[test]
fn a_trm_vocabulary_does_not_depend_on_the_boards_drawn() {
    let scratch = Scratch::new();
    for puzzle in gridsmith_puzzles::PUZZLES.iter().map(|puzzle| puzzle.facts().name) {
        let described = [0, 1, 2].map(|seed| {
            let name = format!("{puzzle}{seed}");
            scratch.ok(&format!("generate {puzzle} --size 5..6 --count 1 --split 0/0/100 --seed {seed} --out {name}"));
            scratch.ok(&format!("export {name} --format trm --out trm-{name}"));
            scratch.read_json(&format!("trm-{name}/test/dataset.json"))
        });
        assert!(described.iter().all(|one| *one == described[0]), "{described:?}");
    }
}

#[test]
fn a_licence_is_one_that_the_hub_knows() {
    let scratch = Scratch::new();
    scratch.ok("generate hitori --count 5 --out data");
    scratch.refuses("export data --format parquet --license cc-by --out hub", &["cc-by-4.0"]);
    scratch.ok("export data --format parquet --license OpenRAIL++ --out hub");
    assert!(scratch.read("hub/README.md").contains("license: \"openrail++\""));
}
