//! `score`: the answer's field, joining, samples and codings.

use crate::exchange::{BOARD, SOLUTION};
use crate::*;
use serde_json::json;

/// A dataset, and the rows of its export.
fn with_rows(settings: &str) -> (Scratch, Vec<Value>) {
    let scratch = Scratch::new();
    scratch.ok(&format!("generate {settings} --out data"));
    let rows = json_lines(&scratch.ok("export data --format jsonl --out -"));
    (scratch, rows)
}

fn write_lines(scratch: &Scratch, name: &str, rows: impl IntoIterator<Item = Value>) {
    scratch.write(name, rows.into_iter().map(|row| format!("{row}\n")).collect::<String>());
}

#[test]
fn score_judges_by_the_rules_and_counts_a_missing_answer_as_a_failure() {
    let scratch = Scratch::new();
    scratch.write("boards.txt", format!("{BOARD}\n{BOARD}\n1...............\n{BOARD}\n"));
    scratch.write("answers.jsonl", format!("\"{SOLUTION}\"\n\"1143342143122134\"\n\"1432321423414123\"\n"));
    scratch.refuses("score sudoku boards.txt --answers answers.jsonl", &["3 answers for 4 boards", "--id-field order"]);
    let score = scratch.json("score sudoku boards.txt --answers answers.jsonl --id-field order --rows rows.jsonl");
    assert_eq!((&score["boards"], &score["missing_answers"]), (&4.into(), &1.into()));
    assert_eq!((&score["solved"]["network"], &score["matches_label"]), (&0.5.into(), &0.25.into()));
    assert_eq!(score["violations"]["row_repeat"], 1);
    let rows = json_lines(&scratch.read("rows.jsonl"));
    assert_eq!(rows.iter().map(|row| row["solved"] == true).collect::<Vec<_>>(), [true, false, true, false]);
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

#[test]
fn a_row_without_a_prediction_is_missing_and_an_unclear_field_is_asked_for() {
    let (scratch, mut rows) = with_rows("sudoku --size 4 --count 4");
    let score = "score sudoku data --answers answers.jsonl";
    rows[1]["Output"] = rows[1]["solution"].clone();
    write_lines(&scratch, "answers.jsonl", rows.clone());
    let scored = scratch.json(score);
    assert_eq!((&scored["solved"]["network"], &scored["answer_field"]), (&json!(0.25), &json!("output")));

    for keys in [["prediction", "response"], ["solution", "answer"], ["mine", "label"]] {
        write_lines(
            &scratch,
            "answers.jsonl",
            rows.iter().map(|row| json!({keys[0]: row["solution"], keys[1]: row["board"]})),
        );
        scratch.refuses(score, &[keys[0], keys[1], "--answer-field"]);
        assert_eq!(scratch.json(&format!("{score} --answer-field {}", keys[0]))["solved"]["network"], 1.0);
    }
    scratch.refuses(&format!("{score} --answer-field nothing"), &["no row has 'nothing'"]);
}

#[test]
fn a_reply_under_any_unknown_name_keeps_the_reference_from_being_scored() {
    let (scratch, _) = with_rows("sudoku --size 4 --count 30");
    let exported = json_lines(&scratch.ok("export data --format prompts --out -"));
    let score = "score sudoku data --answers answers.jsonl";
    for own in
        ["export data --format prompts --out -", "export data --format jsonl --out -", "solve sudoku data --json"]
    {
        scratch.write("answers.jsonl", scratch.ok(own));
        let scored = scratch.json(score);
        assert_eq!((&scored["solved"]["network"], &scored["warnings"]), (&json!(1.0), &json!([])), "{own}");
    }
    for (path, reply) in [
        ("responses", json!(["no idea"])),
        ("turn", json!({"text": "no"})),
        ("model_said", Value::Null),
        ("model_said", json!("no idea")),
        ("model_said", json!("1234123412341234")),
        ("grid", json!([[1]])),
        ("metadata.reply", json!("no idea")),
    ] {
        let mut rows = exported.clone();
        *path.split('.').fold(&mut rows[29], |value, key| &mut value[key]) = reply;
        write_lines(&scratch, "answers.jsonl", rows.clone());
        scratch.refuses(score, &[path, "line 30", "--answer-field"]);
        assert_eq!(scratch.json(&format!("{score} --answer-field answer"))["solved"]["network"], 1.0);
    }
}

#[test]
fn answers_are_joined_by_id_or_board_in_any_order() {
    let (scratch, rows) = with_rows("hitori --count 6");
    write_lines(
        &scratch,
        "numbered.jsonl",
        rows.iter().zip(0..).map(|(row, id)| json!({"id": id, "board": row["board"]})),
    );
    let reversed = |answer: &dyn Fn(usize) -> Value| write_lines(&scratch, "answers.jsonl", (0..6).rev().map(answer));
    let outcome = |boards: &str, flags: &str| {
        let scored = scratch.json(&format!("score hitori {boards} --answers answers.jsonl {flags}"));
        (scored["solved"]["network"].as_f64().unwrap(), scored["joined_by"].as_str().unwrap().to_string())
    };
    reversed(&|at| json!({"custom_id": rows[at]["id"], "pred": rows[at]["solution"]}));
    assert_eq!(outcome("data", ""), (1.0, "id".into()));
    reversed(&|at| json!({"board": rows[at]["board"], "id": format!("own-{at}"), "pred": rows[at]["solution"]}));
    assert_eq!(outcome("data", ""), (1.0, "board".into()));
    reversed(&|at| json!({"task": {"number": at.to_string()}, "pred": rows[at]["solution"]}));
    assert_eq!(outcome("numbered.jsonl", "--id-field task.number"), (1.0, "id".into()));

    reversed(&|at| json!({"id": at + 1, "pred": rows[at]["solution"]}));
    scratch.refuses("score hitori numbered.jsonl --answers answers.jsonl", &["line 1", "Only some"]);
    scratch.refuses("score hitori data --answers answers.jsonl", &["no board's", "--id-field order"]);
    assert_eq!(outcome("data", "--id-field order"), (0.0, "order".into()));
    reversed(&|at| json!({"board": rows[at]["solution"], "pred": rows[at]["solution"]}));
    scratch.refuses("score hitori data --answers answers.jsonl", &["not among the boards"]);
}

#[test]
fn any_field_that_names_the_boards_comes_before_order() {
    let (scratch, rows) = with_rows("sudoku --count 4");
    let prompts = json_lines(&scratch.ok("export data --format prompts --out -"));
    let reversed = |answer: &dyn Fn(usize) -> Value| {
        let with_answer = |at: usize| {
            let mut row = answer(at);
            row["pred"] = rows[at]["solution"].clone();
            row
        };
        write_lines(&scratch, "answers.jsonl", (0..4).rev().map(with_answer));
    };
    let joined = |boards: &str| {
        let scored = scratch.json(&format!("score sudoku {boards} --answers answers.jsonl"));
        assert_eq!(scored["solved"]["network"], 1.0, "{}", scratch.read("answers.jsonl"));
        scored["id_field"].as_str().map(String::from)
    };
    reversed(&|at| json!({"id": format!("request-{at}"), "custom_id": rows[at]["id"]}));
    assert_eq!(joined("data").unwrap(), "custom_id");
    scratch.refuses("score sudoku data --answers answers.jsonl --id-field custom-id", &["'custom-id'", "'custom_id'"]);
    reversed(&|at| json!({"doc": {"task": rows[at]["id"]}}));
    assert_eq!(joined("data").unwrap(), "doc.task");
    reversed(&|at| json!({"asked": [{"role": "user", "content": prompts[at]["question"]}]}));
    assert_eq!(joined("data"), None);

    write_lines(&scratch, "numbered.jsonl", (0..4).map(|at| json!({"task_id": at, "board": rows[at]["board"]})));
    reversed(&|at| json!({"sample_id": 0, "reward": at % 2, "number": at}));
    assert_eq!(joined("numbered.jsonl").unwrap(), "number");
    reversed(&|at| json!({"rank": 3 - at, "number": at}));
    scratch.refuses("score sudoku numbered.jsonl --answers answers.jsonl", &["'number' and 'rank'", "--id-field"]);
    reversed(&|_| json!({"sample_id": 0}));
    scratch.refuses("score sudoku numbered.jsonl --answers answers.jsonl", &["out of order"]);
    reversed(&|at| json!({"request_id": format!("r{at}")}));
    scratch.refuses("score sudoku numbered.jsonl --answers answers.jsonl", &["no board's"]);

    let long = |at: usize, field: &str, of: &str| {
        format!("{{\"id\": {}{at}, \"{field}\": {}}}\n", "7".repeat(30), rows[at][of])
    };
    scratch.write("long.jsonl", (0..4).map(|at| long(at, "board", "board")).collect::<String>());
    scratch.write("answers.jsonl", (0..4).rev().map(|at| long(at, "pred", "solution")).collect::<String>());
    assert_eq!(joined("long.jsonl").unwrap(), "id");
}

#[test]
fn several_answers_to_a_board_are_samples() {
    let (scratch, rows) = with_rows("lightup --count 4");
    // Of four samples each, the boards have 4, 1 and 0 right ones, and the last has no answer.
    let sample = |(sample, at): (usize, usize)| {
        let reply = if sample < [4, 1, 0][at] { format!("So: {}", rows[at]["solution"]) } else { "I give up.".into() };
        json!({"id": rows[at]["id"], "response": reply})
    };
    write_lines(&scratch, "answers.jsonl", (0..12).map(|at| (at / 3, at % 3)).map(sample));
    let scored = scratch.json("score lightup data --answers answers.jsonl");
    assert_eq!((&scored["boards"], &scored["unreadable_answers"]), (&json!(4), &json!(7)));
    assert_eq!(scored["solved"]["network"], 1.25 / 4.0);
    for k in 1..=4 {
        let expected = (1.0 + f64::from(k) / 4.0) / 4.0;
        assert!((scored["pass_at"][k.to_string()].as_f64().unwrap() - expected).abs() < 1e-12);
    }
}

#[test]
fn another_coding_is_named_and_never_taken_in_silence() {
    type Recode = fn(u64) -> u64;
    let codings: [(&str, &str, Recode); 5] = [
        ("sudoku", "zero-based", |code| code - 1),
        ("sudoku", "trm", |code| code + 1),
        ("hitori", "trm", |code| code + 1),
        ("lightup", "mask", |code| u64::from(code == 7)),
        ("lightup", "marks", |code| if code == 8 { 6 } else { code }),
    ];
    for (puzzle, coding, recode) in codings {
        let (scratch, rows) = with_rows(&format!("{puzzle} --count 3"));
        let flat = |row: &Value| {
            let cells: Vec<Vec<u64>> = serde_json::from_value(row["solution"].clone()).unwrap();
            json!(cells.concat().into_iter().map(recode).collect::<Vec<_>>())
        };
        write_lines(&scratch, "answers.jsonl", rows.iter().map(flat));
        let score = format!("score {puzzle} data --answers answers.jsonl");
        scratch.refuses(&score, &[&format!("--coding {coding}")]);
        assert_eq!(scratch.json(&format!("{score} --coding codes"))["solved"]["network"], 0.0);
        assert_eq!(scratch.json(&format!("{score} --coding {coding}"))["solved"]["network"], 1.0);
    }
}

#[test]
fn the_padded_labels_of_our_own_trm_export_score_in_full() {
    let (scratch, _) = with_rows("lightup --size 5..8 --count 200");
    scratch.ok("export data --format trm --out trm");
    let scored = scratch.json("score lightup data --only test --answers trm/test/all__labels.npy --coding trm");
    assert_eq!(scored["solved"]["network"], 1.0);
}

#[test]
fn a_mark_on_a_wall_is_no_solution() {
    let scratch = Scratch::new();
    scratch.write("answers.txt", "101000000100\n101000010100\n");
    scratch.write("boards.txt", "4x3:a2eB1c\n4x3:a2eB1c\n");
    let scored = scratch.json("score lightup boards.txt --answers answers.txt --coding mask");
    assert_eq!((&scored["solved"]["network"], &scored["violations"]["changed_wall"]), (&json!(0.5), &json!(1)));
}

#[test]
fn an_answer_that_cannot_be_read_keeps_its_place() {
    let scratch = Scratch::new();
    scratch.write("boards.txt", format!("2...............\n2...............\n{BOARD}\n"));
    for (status, answers) in [
        (0, format!("I give up.\n12433421\n{SOLUTION}")),
        (0, format!("prediction\nI give up.\n\"\"\n{SOLUTION}")),
        (0, format!("try,prediction\n1,0000000000000000\n1,\n1,{SOLUTION}")),
        (0, format!("prediction,seconds\n,\n\"No,\n\nsorry\",2\n{SOLUTION},1\n,\n")),
        (1, format!("{{\"pred\": [[1, 2\nnull\n{{\"pred\": \"{SOLUTION}\"}}")),
    ] {
        scratch.write("answers", &answers);
        let rows = json_lines(&scratch.run(status, "score sudoku boards.txt --answers answers --rows -").0);
        assert_eq!(rows.iter().map(|row| row["solved"] == true).collect::<Vec<_>>(), [false, false, true], "{answers}");
    }
}
