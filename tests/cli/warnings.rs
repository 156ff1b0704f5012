//! What a study must not hide, and what must not end it.

use crate::*;

fn study(scratch: &Scratch, status: i32, recipe: &str) -> String {
    scratch.write("study.toml", recipe);
    scratch.run(status, "run study.toml --threads 1 --out out").0
}

#[test]
fn live_draws_are_in_doubt_in_any_size_that_they_may_have() {
    let scratch = Scratch::new();
    scratch.ok("generate lightup --size 3x4 --count 30 --out wide");
    scratch.ok("generate lightup --size 5..7 --count 2 --split 90/0/10 --out few");
    for (data, size) in [("wide", "4x3"), ("few", "7")] {
        scratch.ok(&format!("train {data} --model looped --live --steps 2 --out run-{data}"));
        scratch.ok(&format!("generate lightup --size {size} --count 30 --out other-{data}"));
        scratch.ok(&format!("export other-{data} --format jsonl --out {data}.jsonl"));
        let exam = scratch.json(&format!("eval run-{data} --fresh 0 --sample 1 --loops 1 --boards {data}.jsonl"));
        assert!(exam["sets"]["boards"]["seen_in_training"].is_null());
        assert!(exam["warnings"][0].as_str().unwrap().contains("--live"));
    }
}

#[test]
fn a_named_exams_warning_goes_wherever_its_figure_goes() {
    let scratch = Scratch::new();
    scratch.ok("generate lightup --size 5 --count 60 --out same");
    scratch.ok("export same --format jsonl --out same.jsonl");
    let recipe = "puzzle = 'lightup'\ngenerate = { count = 60, size = 5 }\neval.fresh = 20\n\
                  train = [{ model = 'resnet', steps = 2, depth = 1, limit = 999 }]\n";
    let said =
        study(&scratch, 0, &format!("{recipe}evals.leaky = {{ boards = 'same.jsonl', fresh = 0, weights = 'best' }}"));
    assert!(said.contains("Exam 'eval'") && said.contains("Exam 'leaky': The model had no fair test"), "{said}");
    let figures = ["csv", "tex", "svg"].map(|ending| format!("figures/leaky-boards-by-grade.{ending}"));
    for file in figures.iter().map(String::as_str).chain(["report.html", "results.csv", "figures/summary.csv"]) {
        let text = scratch.read(&format!("out/{file}"));
        assert!(text.contains("were seen") && text.contains("limit of 999"), "{file}");
    }
    assert!(scratch.read("out/report.html").contains("Exam &#x27;leaky&#x27;, set"));

    fs::copy(scratch.path("out/figures/leaky-boards-by-grade.svg"), scratch.path("out/figures/mine.svg")).unwrap();
    study(&scratch, 0, recipe);
    let files = scratch.files("out");
    assert!(files.keys().all(|path| !path.to_string_lossy().contains("leaky")), "{files:?}");
    assert!(files.contains_key(Path::new("figures/mine.svg")));
}

#[test]
fn a_transformer_that_carries_no_state_runs_the_loops_asked_for() {
    let scratch = compatibility::with_fixtures();
    let exam = |flags: &str| scratch.json(&format!("eval transformer --fresh 30 --sample 20 {flags}"));
    let cells = |flags: &str| exam(flags)["sets"]["fresh"]["cell_accuracy"].clone();
    assert_eq!(cells(""), cells("--loops 1,3"));
    assert_ne!(cells(""), cells("--loops 1"));
    assert_eq!(exam("")["warnings"], serde_json::json!([]));
}

#[test]
fn a_transformer_names_a_code_that_it_never_saw() {
    let scratch = Scratch::new();
    scratch.ok("generate hitori --size 6 --count 200 --out data");
    scratch.ok("train data --model transformer --steps 20 --depth 3 --out run");
    let verdict = &scratch.json("eval run --fresh 30 --sample 20 --size 7 --loops 8")["verdict"];
    assert!(verdict["finding"] == "unseen_codes" && verdict["text"].as_str().unwrap().contains("number 7"));
}

#[test]
fn a_run_follows_its_parent_seed_by_seed() {
    let scratch = Scratch::new();
    let recipe = |steps: u64, child: &str| {
        format!(
            "puzzle = 'lightup'\ngenerate = {{ count = 60, size = 5 }}\neval = {{ fresh = 20, sample = 0 }}\ntrain = [\n\
             {{ name = 'base', model = 'resnet', depth = 1, batch = 4, steps = {steps}, seeds = [0, 1] }},\n\
             {{ name = 'tuned', model = 'resnet', batch = 4, steps = 2, from = 'base', {child} }},\n]"
        )
    };
    for (child, word) in [("seeds = [2]", "this seed"), ("width = 8", "do not fit")] {
        scratch.write("study.toml", recipe(3, child));
        scratch.refuses("run study.toml --out out", &["tuned", word]);
        assert!(!scratch.path("out").exists());
    }
    for steps in [3, 5] {
        study(&scratch, 0, &recipe(steps, "seeds = [0, 1]"));
        let parent = gridsmith_data::files::sha256_of_file(&scratch.path("out/base-seed-1/model.safetensors"));
        assert_eq!(scratch.read_json("out/tuned-seed-1/config.json")["started_from"]["sha256"], parent.unwrap());
        assert_eq!(scratch.read_json("out/tuned-seed-1/eval.json")["training"]["boards_seen"], 4 * (steps + 2));
    }
    assert!(scratch.path("out/earlier-recipes/tuned-seed-1.1/model.safetensors").exists());
    assert!(scratch.read("out/figures/eval-fresh-by-size.csv").contains("tuned,5x5,,,2,"));
}

#[test]
fn a_run_that_diverges_holds_up_no_other() {
    let scratch = Scratch::new();
    let recipe = "puzzle = 'lightup'\ngenerate = { count = 60, size = 5 }\neval.fresh = 20\ntrain = [\n\
                  { name = 'wild', model = 'fnn', width = 8, steps = 20, learning_rate = 1e38 },\n\
                  { name = 'child', model = 'fnn', steps = 2, from = 'wild' },\n\
                  { name = 'calm', model = 'fnn', width = 8, steps = 2 },\n]";
    for _ in 0..2 {
        study(&scratch, 1, recipe);
        let results = scratch.read("out/results.csv");
        assert!(["'wild' failed", "'child' failed", "calm,fnn,0,eval,fresh"].iter().all(|row| results.contains(row)));
        assert!(scratch.read("out/report.html").contains("stopped being finite"));
    }
}

#[test]
fn each_number_of_loops_has_its_own_warning_and_cell_accuracy() {
    let scratch = compatibility::with_fixtures();
    fs::rename(scratch.path("transformer"), scratch.path("stored")).unwrap();
    let recipe = "puzzle = 'lightup'\ngenerate = { count = 60, size = 5 }\neval.fresh = 30\ntrain = [\
                  { model = 'transformer', from = 'stored', steps = 2, width = 8, depth = 6, eval_loops = [6, 12, 48] }]\n";
    study(&scratch, 0, recipe);
    let results = csv_rows(&scratch.read("out/results.csv"));
    for row in results.iter().chain(&csv_rows(&scratch.read("out/figures/eval-fresh-by-loops.csv"))) {
        let expected = format!("the model was trained with 6 loops, and is scored with {}", row["loops"]);
        assert_eq!(row["warnings"], if row["loops"] == "6" { "" } else { &expected });
    }
    for loops in ["6", "48"] {
        let rows = results.iter().filter(|row| row["set"] == "fresh" && row["loops"] == loops);
        let right: f64 = rows.clone().map(|row| number(row, "cells") * number(row, "cell_accuracy")).sum();
        let alone = scratch.json(&format!("eval out/transformer --fresh 30 --loops {loops}"));
        let accuracy = alone["sets"]["fresh"]["cell_accuracy"].as_f64().unwrap();
        assert!((right / rows.map(|row| number(row, "cells")).sum::<f64>() - accuracy).abs() < 1e-9);
    }
}

#[test]
fn a_model_that_marks_nothing_is_level_with_the_constant_guess_in_every_wave() {
    let scratch = Scratch::new();
    scratch.ok("generate minesweeper --size 5 --count 30 --out data");
    let nothing = serde_json::json!({"response": vec![[0; 5]; 5]});
    let unreadable = serde_json::json!({"response": "I cannot solve this."});
    scratch.write("none.jsonl", format!("{nothing}\n").repeat(30));
    scratch.write("mute.jsonl", format!("{nothing}\n").repeat(21) + &format!("{unreadable}\n").repeat(9));
    scratch.ok("report --boards data --answers none=none.jsonl mute=mute.jsonl --figures figures --out page.html");

    let rows = csv_rows(&scratch.read("figures/eval-boards-by-wave.csv"));
    let line = |name: &str| {
        let own = rows.iter().filter(|row| row["runs"] == name);
        own.map(|row| [number(row, "wave_up_to"), number(row, "boards"), number(row, "cells_right")])
            .collect::<Vec<_>>()
    };
    assert_eq!(line("none"), line("constant guess"));
    assert!(scratch.read("figures/eval-boards-by-wave.svg").contains("constant guess"));
    let explained = json_lines(&scratch.ok("solve minesweeper data --explain --json"));
    for [most, boards, _] in line("none") {
        let is_within = |step: &Value| step["wave"].as_u64().unwrap().next_power_of_two() as f64 == most;
        let having = explained.iter().filter(|row| row["steps"].as_array().unwrap().iter().any(is_within));
        assert_eq!(having.count() as f64, boards);
    }
    let summary = csv_rows(&scratch.read("figures/summary.csv"));
    assert_eq!(summary.iter().find(|row| row["run"] == "mute").unwrap()["unreadable"], "0.3");
}

#[test]
fn a_verdict_tells_what_the_loss_did_and_what_does_not_transfer() {
    let scratch = Scratch::new();
    scratch.ok("generate minesweeper --size 4 --difficulty easy --count 1000 --out data");
    scratch
        .ok("train data --model fnn --encoding choices --width 8 --lr 0.0001 --steps 20 --validate-every 5 --out slow");
    let text = scratch.json("eval slow --fresh 50")["verdict"]["text"].to_string();
    assert!(text.contains("loss fell by only"), "{text}");

    scratch.ok("train data --model resnet --live --depth 2 --steps 300 --threads 1 --out small");
    assert_eq!(scratch.json("eval small --fresh 50")["verdict"]["finding"], "generalises");
    assert_eq!(scratch.json("eval small --fresh 30 --size 14")["verdict"]["finding"], "does_not_transfer");
}

#[test]
fn a_refused_run_leaves_no_folder() {
    let scratch = Scratch::new();
    scratch.ok("generate tents --size 5 --count 20 --out data");
    scratch.refuses("train data --model fnn --width 0 --out runs/none", &["--width"]);
    assert!(!scratch.path("runs").exists());
}
