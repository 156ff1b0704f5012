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
fn a_transformer_runs_the_loops_asked_for_and_names_a_code_that_it_never_saw() {
    let scratch = Scratch::new();
    scratch.ok("generate hitori --size 6 --count 200 --out data");
    scratch.ok("train data --model transformer --steps 200 --depth 3 --out run");
    let exam = |flags: &str| scratch.json(&format!("eval run --fresh 30 --sample 20 {flags}"));
    let cells = |flags: &str| exam(flags)["sets"]["fresh"]["cell_accuracy"].clone();
    assert_eq!(cells(""), cells("--loops 1,3"));
    assert_ne!(cells(""), cells("--loops 1"));
    assert_eq!(exam("")["warnings"], serde_json::json!([]));
    let verdict = &exam("--size 7")["verdict"];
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
