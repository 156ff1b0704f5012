//! Answers that were made elsewhere, as members of reports, recipes and comparisons.

use crate::*;
use serde_json::json;

/// For each board, one answer for each of `samples`: its solution where that says so, and else all zeros.
fn answers(scratch: &Scratch, data: &str, samples: impl Fn(usize) -> Vec<bool>) -> String {
    let mut lines = String::new();
    for (at, row) in
        json_lines(&scratch.ok(&format!("export {data} --format jsonl --only test --out -"))).iter().enumerate()
    {
        let side = row["board"].as_array().unwrap().len();
        for is_right in samples(at) {
            let prediction = if is_right { row["solution"].clone() } else { json!(vec![vec![0; side]; side]) };
            lines += &format!("{}\n", json!({ "id": row["id"], "prediction": prediction }));
        }
    }
    lines
}

/// `first` and `second` solve 20 and 10 of the 40 boards, and `sampled` solves each in one answer of four.
fn with_answers() -> Scratch {
    let scratch = Scratch::new();
    scratch.ok("generate hitori --size 5..6 --difficulty easy..medium --count 40 --only test --out data");
    scratch.write("first.jsonl", answers(&scratch, "data", |at| vec![at % 2 == 0]));
    scratch.write("second.jsonl", answers(&scratch, "data", |at| vec![at % 4 == 0]));
    scratch.write("sampled.jsonl", answers(&scratch, "data", |_| vec![false, true, false, false]));
    scratch
}

#[test]
fn answers_alone_get_every_table_with_means_over_seeds_and_pass_at_k() {
    let scratch = with_answers();
    scratch.ok("report --boards data --answers mine=first.jsonl mine=second.jsonl --answers 模型=sampled.jsonl \
         --given mine=rules --parameters mine=7 --figures figures --out page.html");
    let summary = csv_rows(&scratch.read("figures/summary.csv"));
    let row = |name: &str| summary.iter().find(|row| row["run"] == name).unwrap();
    assert_eq!(
        ["given", "parameters", "seeds", "boards solved"].map(|key| &row("mine")[key]),
        ["rules", "7", "2", "0.375"]
    );
    assert_eq!(["boards solved", "pass@2", "pass@4"].map(|key| number(row("模型"), key)), [0.25, 0.5, 1.0]);
    // With one seed it is Wilson's interval, here of 40 in 40.
    assert!((number(row("exact solver"), "boards low") - 0.9124).abs() < 1e-4);

    let results = csv_rows(&scratch.read("figures/results.csv"));
    for (run, solved) in [("mine-seed-0", 20.0), ("mine-seed-1", 10.0), ("模型", 10.0)] {
        let rows = results.iter().filter(|row| row["run"] == run);
        assert!((rows.map(|row| number(row, "boards") * number(row, "solved")).sum::<f64>() - solved).abs() < 1e-9);
    }
    let by_grade = csv_rows(&scratch.read("figures/eval-boards-by-grade.csv"));
    assert_eq!(by_grade.iter().filter(|row| row["runs"] == "模型" && row["pass@4"] == "1").count(), 2);
    let mistakes = csv_rows(&scratch.read("figures/eval-boards-by-first-mistake.csv"));
    let wrong: f64 =
        mistakes.iter().filter(|row| row["runs"] == "mine").map(|row| number(row, "share_of_answers")).sum();
    assert!((wrong - 0.625).abs() < 1e-9);
    for name in
        ["summary", "eval-boards-by-size", "eval-boards-by-grade", "eval-boards-by-effort", "eval-boards-by-wave"]
    {
        assert!(fs::read(scratch.path(&format!("figures/{name}.pdf"))).unwrap().starts_with(b"%PDF"));
    }
    assert!(scratch.read("page.html").contains("First mistake, in wave"));
}

#[test]
fn figures_keep_a_models_colour_and_their_scale_and_leave_out_one_point() {
    const SECOND_COLOUR: &str = "#D55E00";
    let scratch = with_answers();
    let report = "report builtin:hitori --fresh 0 --data data --figures figures --out page.html";
    scratch.ok(&format!("{report} --loops 16 --answers mine=first.jsonl"));
    assert!(!scratch.path("figures/eval-test-by-loops.svg").exists());
    let has_label =
        |plot: &str, label: &str| scratch.read(&format!("figures/{plot}.svg")).contains(&format!("\n{label}\n"));
    for plot in ["summary", "eval-test-by-grade", "eval-test-by-effort"] {
        assert!(scratch.read(&format!("figures/{plot}.svg")).contains(SECOND_COLOUR));
    }

    scratch.ok(&format!("{report} --loops 16,32,256"));
    assert!(has_label("eval-test-by-loops", "0") && has_label("eval-test-by-loops", "100"));
    let svg = scratch.read("figures/eval-test-by-loops.svg");
    let [first, second, third] = ["16", "32", "256"].map(|label| {
        let before = svg.split_once(&format!(">\n{label}\n")).unwrap().0;
        before.rsplit_once("<text x=\"").unwrap().1.split('"').next().unwrap().parse::<f64>().unwrap()
    });
    assert!(((third - second) / (second - first) - 3.0).abs() < 0.1);
    scratch.ok(&format!("{report} --loops 16,32,256 --zoom"));
    assert!(!has_label("eval-test-by-loops", "0"));

    scratch.write("figures/summary.pdf", "%PDF of mine");
    scratch.refuses(report, &["summary.pdf"]);
}

#[test]
fn one_file_answers_an_export_of_several_puzzles() {
    let scratch = with_answers();
    scratch.ok("generate sudoku --size 6 --count 10 --only test --out sudoku");
    scratch.ok("export data sudoku --format parquet --out hub");
    scratch.write("both.jsonl", answers(&scratch, "sudoku", |_| vec![true]) + &scratch.read("first.jsonl"));
    scratch.ok(
        "report --boards hub --only test --answers both=both.jsonl one=second.jsonl --figures figures --out page.html",
    );
    let table = scratch.read("figures/by-puzzle.csv");
    assert!(
        table.starts_with("model and mode,hitori,sudoku,mean,warnings\nboth,0.5,1,0.75,\none,0.25,,,\n"),
        "{table}"
    );
    assert_eq!(scratch.json("score sudoku hub --only test --answers both.jsonl")["solved"]["network"], 1.0);
    scratch.refuses("score tents hub --answers both.jsonl", &["no Tents boards"]);

    scratch.write("stray.jsonl", scratch.read("both.jsonl") + "{\"id\": \"nobody\", \"prediction\": [[1]]}\n");
    scratch.refuses("report --boards hub --answers mine=stray.jsonl --out page.html", &["stray.jsonl", "line 51"]);
}

#[test]
fn a_recipe_lists_answers_with_their_seeds() {
    let scratch = with_answers();
    let recipe = r#"
        puzzle = "hitori"
        generate = { size = "5..6", difficulty = "easy..medium", count = 40, only = "test" }
        eval.data = "data"
        answers = [
            { name = "mine", file = "first.jsonl", seed = 3, parameters = 12, given = "the rules" },
            { name = "mine", file = "second.jsonl", seed = 4, parameters = 12, given = "the rules" },
        ]"#;
    scratch.write("study.toml", recipe);
    assert!(scratch.ok("run study.toml --out out").contains("37.50%"));
    assert!(scratch.read("out/results.csv").contains("mine-seed-4,mine,4,eval,test,5x5,easy"));
    for (right, wrong, words) in [("seed = 4", "seed = 3", "twice"), ("second.jsonl", "absent.jsonl", "absent.jsonl")] {
        scratch.write("bad.toml", recipe.replace(right, wrong));
        scratch.refuses("run bad.toml --out other", &[words]);
        assert!(!scratch.path("other").exists());
    }
}

#[test]
fn compare_tests_two_files_of_answers_board_by_board() {
    let scratch = with_answers();
    let compared = scratch.json("compare hitori data --answers a=first.jsonl --answers b=second.jsonl --solvers exact");
    assert_eq!(["a", "b", "exact"].map(|name| &compared["solvers"][name]["solved"]), [20, 10, 40]);
    let tests = compared["tests"].as_array().unwrap();
    let test = tests.iter().find(|test| test["a"] == "a" && test["measure"] == "solved").unwrap();
    // They differ on ten boards, all in one's favour.
    assert!((test["t_test"]["p"].as_f64().unwrap() - 2.0 / 1024.0).abs() < 1e-12);
    assert!(tests.iter().all(|test| test["measure"] != "evaluations"));
}

#[test]
fn an_export_keeps_its_splits_apart_or_says_that_it_cannot() {
    let scratch = Scratch::new();
    scratch.ok("generate hitori --size 5 --count 40 --out usual");
    scratch.ok("generate hitori --size 5 --count 40 --split 0/0/100 --out tests");
    scratch.refuses("export usual tests --format parquet --out hub", &["tests", "split train", "--split"]);
    scratch.refuses("export tests --format parquet --with prompts --examples 1 --out hub", &["training boards"]);
    scratch.refuses("export usual --format parquet --with prompts --board-in-image --out hub", &["images"]);
    scratch.refuses("export usual --format jsonl --with prompts --out -", &["parquet"]);
    assert!(!scratch.path("hub").exists());
    scratch.ok("generate sudoku --size 6 --count 9 --out runs/sudoku");
    scratch.refuses("export usual runs/sudoku --format parquet --out runs", &["sudoku", "empty folder"]);
    assert!(scratch.run(0, "export usual --format prompts --out -").1.contains("mixes splits"));
    assert!(!scratch.run(0, "export usual --format prompts --only test --out -").1.contains("warning"));
}
