//! Recipes with seeds, grids and exams, and what compares runs.

use crate::*;

const STUDY: &str = r#"
puzzle = "lightup"
generate = { count = 300, size = 5, difficulty = "easy" }
datasets.large = { count = 40, size = 6 }
eval = { fresh = 30, loops = [8] }
evals.larger = { size = "6..7", difficulty = "easy..medium", fresh = 40, loops = [2, 8], mode = "network" }
evals.stored = { data = "large", fresh = 0, loops = [8] }
train = [
    { model = "looped", steps = 400, batch = 8, seeds = [0, 1], grid = { width = [16, 32] } },
    { model = "resnet", steps = 2, depth = 1 },
]
"#;

#[test]
fn a_study_gives_every_result_and_their_means_over_seeds() {
    let scratch = Scratch::new();
    scratch.write("study.toml", STUDY);
    let table = scratch.ok("run study.toml --threads 1 --out out");
    assert!(["constant guess", "direct rules", "exact solver", "rule graph"].iter().all(|row| table.contains(row)));

    let results = scratch.read("out/results.csv");
    let results = csv_rows(&results);
    let solved = [0, 1].map(|seed| {
        let run = format!("looped-width-32-seed-{seed}");
        let rows = results.iter().filter(|row| row["run"] == run && row["exam"] == "larger" && row["loops"] == "8");
        assert!(rows.clone().all(|row| row["width"] == "32" && row["checked"].is_empty()));
        assert_eq!(rows.clone().map(|row| number(row, "boards")).sum::<f64>(), 40.0);
        let alone = scratch.json(&format!("eval out/{run} --size 6..7 --difficulty easy..medium --fresh 40 --loops 8"));
        let easy = alone["sets"]["fresh"]["by_grade"][0]["solved"]["network"].as_f64().unwrap();
        let count = rows.filter(|row| row["grade"] == "easy").map(|row| number(row, "boards") * number(row, "solved"));
        assert!((count.sum::<f64>() / 20.0 - easy).abs() < 1e-9);
        easy
    });
    assert!(solved[0] + solved[1] > 0.0);
    assert!(results.iter().any(|row| ["run", "exam", "set"].map(|key| &row[key]) == ["resnet", "stored", "test"]));

    let by_grade = scratch.read("out/figures/larger-fresh-by-grade.csv");
    let by_grade = csv_rows(&by_grade);
    let row = by_grade.iter().find(|row| row["runs"] == "looped-width-32" && row["grade"] == "easy").unwrap();
    assert!((number(row, "solved") - (solved[0] + solved[1]) / 2.0).abs() < 1e-9);
    assert!((number(row, "solved_sd") - (solved[0] - solved[1]).abs() / 2f64.sqrt()).abs() < 1e-9);
    assert!(scratch.read("out/figures/larger-fresh-by-size-and-grade.tex").contains("95% interval"));
    assert!(scratch.read("out/figures/larger-fresh-by-loops.svg").contains("looped-width-16"));

    let edited = STUDY.replace("fresh = 30", "fresh = 25");
    scratch.write("study.toml", &edited);
    scratch.ok("run study.toml --threads 1 --out out");
    assert_eq!(scratch.read("out/recipe.toml").trim(), edited.trim());
}

#[test]
fn a_grid_over_puzzles_gives_each_model_one_row() {
    let scratch = Scratch::new();
    let recipe = r#"
        datasets.tents = { puzzle = "tents", count = 40, size = 5 }
        datasets.binairo = { puzzle = "binairo", count = 40, size = 6 }
        datasets.more = { puzzle = "tents", count = 40, size = 6 }
        eval = { fresh = 4, sample = 0 }
        train = [
            { model = "resnet", steps = 1, depth = 1, grid.data = ["tents", "binairo"] },
            { model = "resnet", name = "sizes", steps = 1, depth = 1, grid.data = ["tents", "more"] },
            { model = "resnet", name = "taken", steps = 1, depth = 1, grid.data = ["tents"] },
            { model = "resnet", name = "taken", steps = 2, depth = 1, data = "binairo" },
        ]
    "#;
    scratch.write("study.toml", recipe);
    scratch.ok("run study.toml --out out");

    let table = scratch.read("out/figures/by-puzzle.csv");
    let rows = csv_rows(&table);
    let names = rows.iter().filter_map(|row| row["model and mode"].strip_suffix(", network"));
    let names: Vec<&str> = names.filter(|name| !name.starts_with("untrained")).collect();
    assert_eq!(names, ["resnet", "sizes-data-tents", "sizes-data-more", "taken-data-tents", "taken"]);
    assert!(!rows[0]["mean"].is_empty(), "{table}");
}

#[test]
fn a_recipe_is_checked_whole_before_any_work() {
    let scratch = Scratch::new();
    for (rest, words) in [
        ("train = [{ model = 'fnn' }]\neval = { size = 9 }", &["fnn", "7x7", "9x9"][..]),
        ("train = [{ model = 'cnn' }]\ndatasets.big = { count = 9, size = 8 }\nevals.x.data = 'big'", &["'x'", "8x8"]),
        ("train = [{ model = 'looped' }]\nevals.x.boards = 'absent.txt'", &["absent.txt"]),
        ("train = [{ model = 'looped' }]\neval.data = 'absent'", &["absent"]),
        ("train = [{ model = 'looped', from = 'absent' }]", &["absent"]),
        ("train = [{ model = 'looped', grid = { width = [16, 20] } }]", &["width-20", "multiple"]),
        ("train = [{ model = 'looped', seed = 1, seeds = [2] }]", &["seed", "twice"]),
        ("train = [{ model = 'looped', seeds = [] }]", &["seed", "empty"]),
        ("compare.x = { solvers = ['exact', 'nobody'] }", &["nobody"]),
    ] {
        scratch.write("bad.toml", format!("puzzle = 'lightup'\ngenerate.count = 10\n{rest}"));
        scratch.refuses("run bad.toml --out out", words);
        assert!(!scratch.path("out").exists(), "{rest}");
    }
    scratch.write("good.toml", "puzzle = 'lightup'\ngenerate.count = 10\ntrain = [{ model = 'fnn' }]");
    scratch.write("out/recipe.toml", "");
    scratch.write("out/results.csv", "mine");
    scratch.refuses("run good.toml --out out", &["results.csv"]);
    assert!(!scratch.path("out/data").exists());
}

#[test]
fn a_run_that_was_cut_short_is_undertrained() {
    let scratch = Scratch::new();
    scratch.ok("generate lightup --count 500 --out data");
    for steps in [1, 40] {
        scratch.ok(&format!("train data --model cnn --steps {steps} --out {steps}"));
        let scores = scratch.json(&format!("eval {steps} --fresh 100"));
        assert_eq!(scores["verdict"]["finding"], "undertrained");
        assert_eq!([&scores["training"]["steps"], &scores["training"]["boards_seen"]], [steps, 10 * steps]);
    }
}

#[test]
fn a_run_that_solves_some_boards_and_is_still_learning_is_undertrained() {
    let scratch = Scratch::new();
    scratch.ok("generate lightup --count 500 --out data");
    scratch.ok("train data --model looped --steps 450 --out run");
    let scores = scratch.json("eval run --fresh 200 --loops 16 --mode network");
    let solved = scores["sets"]["fresh"]["solved"]["network"].as_f64().unwrap();
    assert!((0.25..0.5).contains(&solved), "{solved}");
    assert_eq!(scores["verdict"]["finding"], "undertrained");
}

#[test]
fn rows_and_modes_agree_with_the_scores() {
    let scratch = Scratch::new();
    let eval = "eval builtin:hitori --size 6 --difficulty medium --fresh 40 --loops 8";
    let both = scratch.json(&format!("{eval} --rows rows.jsonl"))["sets"]["fresh"]["solved"].take();
    for (mode, other) in [("network", "checked"), ("checked", "network")] {
        let one = scratch.json(&format!("{eval} --mode {mode}"))["sets"]["fresh"]["solved"].take();
        assert!(one[mode] == both[mode] && one[other].is_null(), "{one} {both}");
    }
    let scored = scratch.json("score hitori rows.jsonl --answers rows.jsonl");
    assert_eq!(scored["solved"]["network"], both["network"]);
}

#[test]
fn a_users_answers_stand_in_the_reports_table() {
    let scratch = Scratch::new();
    scratch.ok("generate hitori --size 5 --difficulty easy..medium --count 20 --out data");
    scratch.write("answers.jsonl", scratch.run(1, "solve hitori data --solver rules --json").0);
    scratch.ok("report builtin:hitori --fresh 0 --loops 16 --boards data --answers <my_own>=answers.jsonl --figures figures --out page.html");
    assert!(scratch.read("figures/summary.csv").contains("<my_own>,unknown,,,,,0.5,"));
    assert!(scratch.read("figures/summary.tex").contains("$<$my\\_own$>$"));
    assert!(!scratch.read("page.html").contains("<my_own>"));
}

#[test]
fn the_plot_by_loops_shows_both_modes() {
    let scratch = Scratch::new();
    scratch.ok(
        "report builtin:hitori --fresh 5 --size 5 --difficulty easy --loops 4,16 --figures figures --out page.html",
    );
    assert!(scratch.read("figures/eval-fresh-by-loops.svg").contains("builtin:hitori, checked"));
}
