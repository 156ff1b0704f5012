//! The files that harnesses write.

use crate::*;
use serde_json::json;

/// With the rows of `export --format prompts`.
fn prompted(count: usize) -> (Scratch, Vec<Value>) {
    let scratch = Scratch::new();
    scratch.ok(&format!("generate sudoku --size 6 --count {count} --out data"));
    let rows = json_lines(&scratch.ok("export data --format prompts --out -"));
    (scratch, rows)
}

#[test]
fn records_may_stand_under_one_key_and_hold_samples() {
    let (scratch, rows) = prompted(4);
    let long = "Hm. ".repeat(300_000);
    let result = |row: &Value| json!({ "id": row["id"], "response": [format!("{long}\n{}", row["answer"].as_str().unwrap()), "no"] });
    let file = json!({ "model": "small", "results": rows.iter().map(result).collect::<Vec<_>>() });
    for text in [file.to_string(), format!("{file:#}").replace("\"small\"", "NaN")] {
        scratch.write("answers.json", text);
        let score = scratch.json("score sudoku data --answers answers.json");
        assert_eq!(
            (&score["solved"]["network"], &score["pass_at"]["2"], &score["answers"]),
            (&json!(0.5), &json!(1.0), &json!(8))
        );
    }
    scratch.write("boards.json", json!({ "count": 4, "puzzles": rows }).to_string());
    assert_eq!(scratch.ok("solve sudoku boards.json --json").matches("unique").count(), 4);
}

#[test]
fn a_text_file_is_one_reply_to_one_board() {
    let (scratch, rows) = prompted(1);
    scratch.write(
        "reply.txt",
        format!("{}\n\nSo:\n{}\n", rows[0]["question"].as_str().unwrap(), rows[0]["answer"].as_str().unwrap()),
    );
    assert_eq!(scratch.json("score sudoku data --answers reply.txt")["solved"]["network"], 1.0);
}

#[test]
fn fields_that_were_not_read_matter_only_where_the_boards_have_no_single_solution() {
    let (scratch, rows) = prompted(1);
    scratch.write("boards.jsonl", json!({ "board": rows[0]["board"], "box_rows": 2 }).to_string());
    scratch.ok("solve sudoku boards.jsonl");
    scratch.write("boards.jsonl", json!({ "board": "1...............", "cages": [[0, 1]] }).to_string());
    scratch.refuses("solve sudoku boards.jsonl", &["boards.jsonl", "line 1", "'cages'", "--plain"]);
    scratch.refuses("import sudoku boards.jsonl --out none", &["'cages'"]);
    assert_eq!(scratch.json("solve sudoku boards.jsonl --plain")["status"], "multiple");
    scratch.ok("import sudoku boards.jsonl --boards solvable --out kept");
}

#[test]
fn our_parquet_export_reads_back() {
    let (scratch, _) = prompted(60);
    scratch.ok("export data --format parquet --out hub");
    assert_eq!(scratch.ok("solve sudoku hub --json").lines().count(), 60);
    scratch.ok("import sudoku hub --out again");
    assert_eq!(scratch.json("inspect again")["boards"], scratch.json("inspect data")["boards"]);
    for boards in ["data --only test", "hub --only test", "hub/test.parquet"] {
        let score = scratch.json(&format!("score sudoku {boards} --answers hub/test.parquet --answer-field solution"));
        assert_eq!((&score["solved"]["network"], &score["joined_by"]), (&json!(1.0), &json!("id")));
    }
    let whole = fs::read(scratch.path("hub/train.parquet")).unwrap();
    scratch.write("cut.parquet", &whole[..whole.len() / 2]);
    scratch.refuses("solve sudoku cut.parquet", &["cut.parquet", "cut short"]);
}
