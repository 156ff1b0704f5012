use crate::*;
use serde_json::json;

#[test]
fn each_board_gets_a_line_with_its_status() {
    let scratch = Scratch::new();
    let boards = [
        json!({"id": "a", "board": [[6, 2, 6, 6], [6, 6, 6, 5], [1, 6, 6, 6]], "solution": "never read"}),
        json!({"id": 7, "board": [[6, 6]]}),
        json!({"board": [[6, 9]]}),
        json!({"board": [[6, 4]]}),
    ];
    scratch.write("boards.jsonl", boards.map(|board| format!("{board}\n")).concat());
    let lines = json_lines(&scratch.run(1, "solve lightup boards.jsonl --json").0);
    assert_eq!(lines.iter().map(|line| &line["status"]).collect::<Vec<_>>(), ["unique", "multiple", "invalid", "none"]);
    assert_eq!((&lines[0]["id"], &lines[1]["id"]), (&json!("a"), &json!(7)));
    assert_eq!(lines[0]["solution"], json!([[7, 2, 7, 8], [8, 8, 8, 5], [1, 7, 8, 8]]));
    assert!(lines[2]["error"].as_str().unwrap().contains("boards.jsonl: line 3"));
    assert!(lines[3]["solution"].is_null());
}

#[test]
fn a_puzzle_may_be_given_in_place_of_a_file() {
    let scratch = Scratch::new();
    assert!(scratch.ok("solve lightup 4x3:a2eB1c").contains(".2..    *2*."));
    assert_eq!(scratch.json("solve sudoku 1.....2..3.....4")["solution"][0], json!([1, 2, 4, 3]));
    assert_eq!(scratch.json("solve hitori 221/212/232 --solver infer --svg board.svg")["status"], "solved");
    assert!(scratch.read("board.svg").contains("<svg"));
    scratch.refuses("solve sudoku missing.txt", &["missing.txt", "no such file"]);
    scratch.refuses("solve sudoku - --solver infer", &["naked-twins"]);
}

#[test]
fn a_search_that_runs_out_gives_its_attempt_and_no_solution() {
    let line =
        &json_lines(&Scratch::new().run(1, "solve lightup 3x3:d4a4b --solver anneal --evaluations 50 --json").0)[0];
    assert!(line["status"] == "unsolved" && line["solution"].is_null() && line["attempt"].is_array());
}

#[test]
fn an_id_cannot_steer_the_terminal() {
    let scratch = Scratch::new();
    scratch.write("boards.jsonl", json!({"id": "\u{1b}[2J", "board": [[6]]}).to_string());
    assert!(scratch.ok("solve lightup boards.jsonl").starts_with("\\u{1b}[2J: unique"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let scratch = Scratch::new();
    scratch.write("many.txt", "1.....2..3.....4\n".repeat(20_000));
    let mut child =
        scratch.command("solve sudoku many.txt").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn the_built_in_models_solve_boards_that_they_never_saw() {
    let scratch = Scratch::new();
    for puzzle in ["lightup", "sudoku", "hitori"] {
        scratch.ok(&format!("generate {puzzle} --count 20 --only test --difficulty easy..medium --out {puzzle}"));
        let exact = json_lines(&scratch.ok(&format!("solve {puzzle} {puzzle} --json")));
        let answers = json_lines(&scratch.ok(&format!("solve {puzzle} {puzzle} --model builtin --json")));
        assert_eq!(answers.len(), 20);
        assert!(answers.iter().zip(&exact).all(|(answer, exact)| answer["solution"] == exact["solution"]));
    }
    scratch.run(1, "solve hitori 233/223/113 --model builtin");
}

#[test]
fn the_built_in_models_answer_alone_and_checked_beats_a_run_without_heat() {
    let scratch = Scratch::new();
    let solved = |puzzle: &str, flags: &str| {
        let scores = scratch.json(&format!("eval builtin:{puzzle} {flags}"));
        ["network", "checked"].map(|mode| scores["sets"]["fresh"]["solved"][mode].as_f64().unwrap())
    };
    for puzzle in ["lightup", "sudoku", "hitori"] {
        let [network, _] = solved(puzzle, "--size 9 --difficulty easy..medium --fresh 60 --loops 256");
        assert!(network >= 0.9, "{puzzle}: {network}");
    }
    let [network, checked] = solved("sudoku", "--size 9 --effort 1000.. --fresh 12 --loops 512 --no-heat");
    assert!(checked > network + 0.1, "{network} and {checked}");
}

#[cfg(not(feature = "networks"))]
#[test]
fn without_libtorch_looped_runs_are_scored_and_the_rest_is_refused() {
    let scratch = Scratch::new();
    scratch.copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1"), ".");
    let last = json_lines(&scratch.read("looped/metrics.jsonl")).pop().unwrap();
    let scored = scratch.json("eval looped --fresh 0 --loops 64");
    assert_eq!(scored["sets"]["train"]["solved"]["network"], last["train"]["solved"]);
    assert!(scratch.ok("report looped builtin:lightup --fresh 5 --loops 8 --out -").contains("loop by loop"));
    for command in ["eval cnn", "train data --model looped --out run", "eval looped --device cuda", "run lightup"] {
        scratch.refuses(command, &["libtorch", "--no-default-features"]);
    }
}

#[test]
fn the_generalist_is_built_in_for_every_puzzle_and_beats_unit_propagation() {
    let scratch = Scratch::new();
    for puzzle in ["hitori", "binairo"] {
        scratch.ok(&format!("generate {puzzle} --size 6 --count 12 --difficulty medium --out {puzzle}"));
        let solved = |flags: &str| {
            let output = scratch.command(&format!("solve {puzzle} {puzzle} {flags} --json")).output().unwrap();
            let answers = json_lines(&String::from_utf8(output.stdout).unwrap());
            assert_eq!(answers.len(), 12);
            answers.iter().filter(|answer| answer["status"] == "solved").count()
        };
        assert!(solved("--model builtin:generalist --loops 256") >= 11 && solved("--solver unit") < 6);
    }
    let exam = scratch.json("eval builtin:tents --size 5 --fresh 3 --loops 8");
    assert_eq!((&exam["puzzle"], &exam["model"]), (&"tents".into(), &"generalist".into()));
}

#[test]
fn heat_can_be_switched_off_on_the_same_weights() {
    let scratch = Scratch::new();
    scratch.ok("generate sudoku --count 12 --effort 1000.. --split 0/0/100 --out data");
    let [heated, calm] = ["", "--no-heat"].map(|flag| {
        let exam =
            scratch.json(&format!("eval builtin:sudoku --fresh 0 --data data --mode network --loops 512 {flag}"));
        exam["sets"]["test"]["solved"]["network"].as_f64().unwrap()
    });
    assert!(heated > calm + 0.2, "{heated} {calm}");
}

#[test]
fn a_missing_file_is_missing_however_short_its_name() {
    let scratch = Scratch::new();
    for name in ["1.txt", "a.gz", "2.CSV", "x/3.txt"] {
        scratch.refuses(&format!("solve lightup {name}"), &[name, "no such file"]);
    }
}
