//! `eval`, `report` and `run`.

use crate::*;

#[test]
fn a_short_recipe_shows_overfitting_beside_learning() {
    let scratch = Scratch::new();
    scratch.write(
        "mine.toml",
        r#"
        puzzle = "lightup"
        generate = { count = 3000, size = 5 }
        eval = { fresh = 200, loops = [2, 64] }
        train = [
            { model = "fnn", width = 256, optimiser = "adam", lr = 0.003, limit = 30, steps = 900 },
            { model = "looped", steps = 500 },
        ]
        "#,
    );
    let table = scratch.ok("run mine.toml");
    let [fnn, looped] = ["fnn", "looped"].map(|model| scratch.read_json(&format!("runs/mine/{model}/eval.json")));
    assert_eq!(
        (&fnn["verdict"]["finding"], &looped["verdict"]["finding"]),
        (&"overfits".into(), &"generalises".into())
    );
    assert_eq!(
        (&fnn["sets"]["train"]["seen_in_training"], &fnn["sets"]["fresh"]["seen_in_training"]),
        (&30.into(), &0.into())
    );
    let solved = |slice: &Value| slice["solved"]["network"].as_f64().unwrap();
    let by_loops = &looped["sets"]["fresh"]["by_loops"];
    assert!(solved(&by_loops[0]) < solved(&by_loops[1]) && solved(&looped["control"]) < 0.1);

    let page = scratch.read("runs/mine/report.html");
    assert!(page.contains("type=\"range\"") && !page.contains("src=") && table.contains("looped"));
    let before = scratch.files("runs/mine/looped/checkpoints");
    scratch.ok("run mine.toml");
    assert_eq!(scratch.files("runs/mine/looped/checkpoints"), before);

    // A row of the table of loops must be what that limit alone gives.
    let under = |loops: &str| {
        scratch.json(&format!("eval runs/mine/looped --fresh 200 --loops {loops}"))["sets"]["fresh"].take()
    };
    let table = under("6,8,64");
    assert_eq!(
        [&table["by_loops"][0]["solved"], &table["by_loops"][1]["solved"]],
        [&under("6")["solved"], &under("8")["solved"]]
    );

    // `score` must come to the same figures from the same answers.
    let answers = scratch
        .command("solve lightup runs/mine/data --model runs/mine/looped --mode network --loops 8 --json")
        .output();
    scratch.write("answers.jsonl", answers.unwrap().stdout);
    let scored = scratch.json("score lightup runs/mine/data --answers answers.jsonl");
    let evaluated = scratch.json("eval runs/mine/looped --fresh 0 --boards runs/mine/data --loops 8");
    for field in ["/solved/network", "/cell_accuracy", "/violations", "/precision", "/recall"] {
        assert_eq!(scored.pointer(field).unwrap(), evaluated["sets"]["boards"].pointer(field).unwrap());
    }
}

#[test]
fn boards_count_as_seen_through_the_run_that_training_started_from() {
    let scratch = Scratch::new();
    scratch.ok("generate hitori --size 5 --count 60 --out old");
    scratch.ok("generate hitori --size 6 --count 60 --out new");
    scratch.ok("train old --model looped --steps 2 --out first");
    scratch.ok("train new --model looped --steps 2 --from first --out second");
    scratch.ok("export old --format url --only train --out old.txt");
    let (out, notes) = scratch.run(0, "eval second --fresh 5 --loops 4 --boards old.txt --json");
    let boards = &json_lines(&out.replace('\n', ""))[0]["sets"]["boards"];
    assert_eq!(boards["seen_in_training"], boards["boards"]);
    assert!(notes.contains("old.txt: line 1: the model was trained on this board"));

    fs::remove_dir_all(scratch.path("new")).unwrap();
    let sets = &scratch.json("eval second --fresh 5 --loops 4")["sets"];
    assert!(sets.get("train").is_none() && sets["fresh"].get("seen_in_training").is_none());
}

#[test]
fn fresh_boards_that_run_out_are_scored_and_said_so() {
    let scratch = Scratch::new();
    scratch.ok("generate sudoku --size 4 --count 30 --split 100/0/0 --out data");
    scratch.ok("train data --model cnn --steps 2 --out run");
    let (out, notes) = scratch.run(0, "eval run --fresh 100");
    assert!(
        notes.contains("only 6 of 100") && notes.contains("no verdict") && !out.contains("The model"),
        "{out}{notes}"
    );
}

#[test]
fn a_barely_trained_model_gets_a_shorter_exam() {
    let scratch = Scratch::new();
    scratch.ok("generate lightup --count 30 --out data");
    scratch.ok("train data --model looped --width 16 --steps 1 --out run");
    let mut child = scratch.command("eval run").stderr(Stdio::piped()).spawn().unwrap();
    let mut notes = std::io::BufRead::lines(std::io::BufReader::new(child.stderr.take().unwrap())).map(Result::unwrap);
    let said = notes.find(|note| note.contains("many loops") || note.starts_with("Scoring"));
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(said.unwrap().contains("--fresh"));
}

#[test]
fn a_runs_name_stays_text_in_the_report() {
    let scratch = Scratch::new();
    scratch.ok("generate hitori --size 4 --count 30 --out data");
    scratch.ok("train data --model looped --steps 2 --out <blink>");
    scratch.ok("report <blink> --fresh 5 --loops 4 --out page.html");
    let page = scratch.read("page.html");
    assert!(page.contains("&lt;blink&gt;") && !page.contains("<blink>"));
}

#[test]
fn a_faulty_recipe_is_refused_before_any_work() {
    let scratch = Scratch::new();
    scratch.write("bad.toml", "puzzle = \"hitori\"\n[generate]\ncount = 10\n[[train]]\nmodel = \"fnn\"\nepocs = 3\n");
    scratch.refuses("run bad.toml", &["epocs"]);
    assert!(!scratch.path("runs").exists());
}

#[test]
fn fresh_boards_have_an_imports_own_sizes() {
    let scratch = Scratch::new();
    for size in ["4x7", "5x9"] {
        scratch.ok(&format!("generate lightup --size {size} --count 20 --out {size}"));
    }
    scratch.ok("import lightup 4x7 5x9 --out data");
    scratch.ok("train data --model looped --steps 2 --out run");
    let sizes = scratch.json("eval run --fresh 21 --loops 4")["sets"]["fresh"]["by_size"].take();
    let counts: Vec<String> =
        sizes.as_array().unwrap().iter().map(|of| format!("{} {}", of["name"], of["boards"])).collect();
    assert_eq!(counts, [r#""4x7" 11"#, r#""5x9" 10"#]);
}

#[test]
fn weights_that_are_not_the_last_steps_or_are_damaged_are_noticed() {
    let scratch = Scratch::new();
    scratch.ok("generate hitori --size 4 --count 60 --out data");
    let (train, eval) = ("train data --model fnn --width 8 --checkpoint-every 0.001 --out run", "eval run --fresh 5");
    scratch.ok(&format!("{train} --steps 10"));
    assert_eq!(scratch.json(eval)["warnings"], serde_json::json!([]));
    let ledger = scratch.read("run/weights.json");

    let mut bytes = fs::read(scratch.path("run/model.safetensors")).unwrap();
    let last_number = bytes.len() - 4;
    bytes[last_number] ^= 1;
    scratch.write("run/model.safetensors", bytes);
    scratch.refuses(eval, &["model.safetensors", "damaged"]);
    // Released versions kept no ledger, so their checkpoints are asked.
    fs::remove_file(scratch.path("run/weights.json")).unwrap();
    assert!(scratch.run(0, eval).1.contains("damaged or replaced"));
    scratch.ok(&format!("{train} --steps 10"));
    assert!(ledger.contains(scratch.read_json("run/weights.json")[0]["sha256"].as_str().unwrap()));

    let mut child = scratch.start_until(&format!("{train} --steps 100000000"), || {
        !scratch.path("run/checkpoints/step-000000010.ckpt").exists()
    });
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(scratch.run(0, eval).1.contains("warning: run: the run is unfinished, and its weights are from step 10"));
    assert_eq!(scratch.json(eval)["weights_step"], 10);
    assert!(scratch.ok("report run --fresh 5 --out -").contains("its weights are from step 10"));
}

#[test]
fn the_report_claims_that_no_board_was_seen_only_if_none_was() {
    let scratch = Scratch::new();
    scratch.ok("generate hitori --size 5 --count 60 --split 100/0/0 --out data");
    scratch.ok("generate hitori --size 5 --count 60 --out same");
    scratch.ok("train data --model fnn --width 8 --steps 2 --out run");
    assert!(scratch.ok("report run --fresh 5 --out -").contains("no model has seen"));
    let (page, notes) = scratch.run(0, "report run --fresh 5 --data same --out -");
    assert!(notes.contains("of the set 'test' were seen in training"), "{notes}");
    assert!(page.contains("were seen in training") && !page.contains("no model has seen"));
}
