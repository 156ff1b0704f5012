use crate::*;
use gridsmith_models::Net;
use gridsmith_puzzles::by_name;
use serde_json::json;

fn with_data() -> Scratch {
    let scratch = Scratch::new();
    scratch.ok("generate lightup --size 5 --count 600 --out data");
    scratch
}

fn weights(scratch: &Scratch, run: &str) -> Vec<u8> {
    fs::read(scratch.path(run).join("model.safetensors")).unwrap()
}

fn best_weights(scratch: &Scratch, run: &str) -> Vec<u8> {
    fs::read(scratch.path(run).join("best.safetensors")).unwrap()
}

/// Oldest first.
fn checkpoints(scratch: &Scratch, run: &str) -> Vec<PathBuf> {
    let mut paths = files_under(&scratch.path(run).join("checkpoints"));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "ckpt"));
    paths.sort();
    paths
}

#[test]
fn the_papers_networks_have_the_papers_sizes() {
    let scratch = Scratch::new();
    scratch.ok("generate lightup --count 30 --out data");
    for (model, parameters) in
        [("fnn", 1_603_050), ("cnn", 883_185), ("cnn-dropout", 883_185), ("cnn-softmax", 996_522)]
    {
        scratch.ok(&format!("train data --model {model} --steps 1 --out {model}"));
        assert_eq!(scratch.read_json(&format!("{model}/config.json"))["parameters"], parameters);
    }
}

#[test]
fn a_run_that_is_stopped_killed_and_damaged_ends_with_the_same_bytes() {
    for model in [
        "looped --steps 600",
        "cnn-dropout --epochs 8 --width 16 --depth 2 --augment",
        "cnn-dropout --encoding choices --steps 200 --width 16 --depth 2 --batch 8",
        "resnet --live --steps 200 --width 16 --depth 1 --batch 8",
        "transformer --steps 200 --width 16 --depth 2 --batch 8",
        "recurrent --steps 200 --width 16 --depth 2 --batch 8 --augment",
    ] {
        let (scratch, train) = (with_data(), format!("train data --model {model} --threads 2 --device cpu"));
        scratch.ok(&format!("{train} --out whole"));
        let train = format!("{train} --checkpoint-every 0.001 --out run");
        let past = |step: u64| {
            // It must be a checkpoint of this very process, which then holds the folder and catches signals.
            let newest = || checkpoints(&scratch, "run").pop();
            let passed = newest().max(Some(scratch.path(&format!("run/checkpoints/step-{step:09}.ckpt"))));
            scratch.start_until(&train, || newest() > passed)
        };
        for (step, name, status) in [(20, "INT", Some(130)), (60, "TERM", Some(130)), (100, "KILL", None)] {
            let mut child = past(step);
            signal(&child, "STOP");
            scratch.refuses(&train, &["another gridsmith"]);
            signal(&child, name);
            signal(&child, "CONT");
            assert_eq!(child.wait().unwrap().code(), status);
        }
        fs::write(checkpoints(&scratch, "run").last().unwrap(), "damaged").unwrap();
        let notes = scratch.run(0, &train.replace("0.001", "9")).1;
        assert!(notes.contains("damaged") && notes.contains("resuming at step"), "{notes}");
        assert!(weights(&scratch, "run") == weights(&scratch, "whole"), "{model}");
        assert!(best_weights(&scratch, "run") == best_weights(&scratch, "whole"), "{model}");
        let steps = |run: &str| {
            json_lines(&scratch.read(&format!("{run}/metrics.jsonl"))).into_iter().map(|line| line["step"].clone())
        };
        assert!(steps("run").eq(steps("whole")));
    }
}

#[test]
fn a_larger_budget_extends_a_run_and_other_settings_are_refused() {
    let (scratch, train) = (with_data(), "train data --model fnn --width 16 --out run");
    scratch.ok(&format!("{train} --steps 10"));
    let before = weights(&scratch, "run");
    assert!(scratch.ok(&format!("{train} --steps 10 --threads 1")).contains("already"));
    scratch.refuses(&format!("{train} --steps 5"), &["--steps 10"]);
    scratch.refuses(&format!("{train} --steps 10 --lr 0.5"), &["learning-rate"]);
    assert!(weights(&scratch, "run") == before);
    assert!(scratch.run(0, &format!("{train} --steps 20")).1.contains("resuming at step 10"));
    assert!(weights(&scratch, "run") != before);
}

#[test]
fn a_loss_that_is_not_finite_ends_the_run_with_usable_weights() {
    let scratch = with_data();
    scratch.refuses("train data --model fnn --width 64 --lr 1e12 --steps 100 --out run", &["finite", "learning rate"]);
    scratch.ok("eval run --fresh 10");
}

#[test]
fn the_best_weights_are_written_once_between_two_checkpoints() {
    let scratch = with_data();
    let train = "train data --model fnn --width 16 --steps 6 --validate-every 1";
    for (run, seconds, savings) in [("seldom", "1000", 1), ("often", "0.000001", 2)] {
        scratch.ok(&format!("{train} --checkpoint-every {seconds} --out {run}"));
        // The record keeps each file's last two savings.
        assert_eq!(scratch.read(&format!("{run}/weights.json")).matches("best.safetensors").count(), savings);
    }
    assert!(best_weights(&scratch, "seldom") == best_weights(&scratch, "often"));
}

#[test]
fn early_stopping_keeps_the_best_weights_beside_the_last() {
    let scratch = with_data();
    let said = scratch.ok(
        "train data --model fnn --width 128 --optimiser adam --lr 0.01 --limit 30 --epochs 100 --patience 3 --out run",
    );
    assert!(said.contains("Stopped early"));
    assert!(best_weights(&scratch, "run") != weights(&scratch, "run"));
    scratch.ok("eval run --weights best --fresh 10");
}

#[test]
fn an_absent_device_or_mixed_sizes_are_refused() {
    let scratch = Scratch::new();
    scratch.ok("generate hitori --size 4..5 --count 30 --out data");
    scratch.refuses("train data --model looped --device cuda:99 --out run", &["cuda:99", "not available"]);
    scratch.refuses("train data --model cnn --out run", &["one board size"]);
    let doctor = scratch.ok("doctor");
    assert!(doctor.contains(gridsmith_models::device::LIBTORCH_VERSION) && doctor.contains("libtorch_cpu"), "{doctor}");
}

#[test]
fn pruned_boards_are_in_the_checkpoint_and_resume_exactly() {
    let scratch = Scratch::new();
    scratch.ok("generate sudoku --count 100 --difficulty hard --out data");
    let train = "train data --model looped --from builtin --batch 4 --lr 0.0005 --steps 120";
    scratch.ok(&format!("{train} --out whole"));
    let train = format!("{train} --checkpoint-every 0.001 --out run");
    let mut child = scratch.start_until(&train, || {
        checkpoints(&scratch, "run").last() >= Some(&scratch.path("run/checkpoints/step-000000020.ckpt"))
    });
    signal(&child, "INT");
    assert_eq!(child.wait().unwrap().code(), Some(130));
    let file = fs::read(checkpoints(&scratch, "run").last().unwrap()).unwrap();
    let head: Value = serde_json::from_slice(gridsmith_eval::run::weights::split_checkpoint(&file).unwrap().0).unwrap();
    let is_pruned = |slot: &Value| {
        let variables = slot["variables"].as_array().unwrap();
        variables.last().unwrap().as_u64().unwrap() >= variables.len() as u64
    };
    assert!(head[1].as_array().unwrap().iter().any(is_pruned), "{head}");
    scratch.ok(&train.replace("0.001", "9"));
    assert!(weights(&scratch, "run") == weights(&scratch, "whole"));
}

#[test]
fn a_whole_run_on_the_tensor_path_learns_as_the_vector_path_does() {
    let scratch = with_data();
    let solved = |run: &str, device: &str| {
        let scores = scratch.json(&format!("eval {run} --fresh 200 --sample 1 --loops 32 --device {device}"));
        ["network", "checked"].map(|mode| scores["sets"]["fresh"]["solved"][mode].as_f64().unwrap())
    };
    for device in ["cpu", "cpu-tensors"] {
        scratch.ok(&format!("train data --model looped --steps 320 --depth 6 --device {device} --out {device}"));
    }
    assert!(weights(&scratch, "cpu") != weights(&scratch, "cpu-tensors"), "the two paths round differently");
    let (vectors, tensors, crossed) =
        (solved("cpu", "cpu"), solved("cpu-tensors", "cpu-tensors"), solved("cpu-tensors", "cpu"));
    assert!(tensors[0] > 0.5 && (tensors[0] - vectors[0]).abs() < 0.15, "{tensors:?} {vectors:?}");
    assert!((0..2).all(|mode| (tensors[mode] - crossed[mode]).abs() < 0.03), "{tensors:?} {crossed:?}");
}

#[test]
fn a_model_keeps_its_own_numbers_of_kinds() {
    let scratch = with_data();
    scratch.ok("train data --model looped --steps 1 --out run");
    let mut config = scratch.read_json("run/config.json");
    assert_eq!(config["architecture"]["group_kinds"], gridsmith_puzzles::Graph::GROUP_KINDS);
    fs::remove_file(scratch.path("run/weights.json")).unwrap();
    for kinds in [20, 3] {
        config["architecture"]["group_kinds"] = kinds.into();
        let Net { puzzle, kind, network, .. } =
            Net::described(by_name("lightup").unwrap(), &config["architecture"]).unwrap();
        let net = Net::untrained(puzzle, kind, network, 0);
        scratch.write("run/config.json", config.to_string());
        scratch.write("run/model.safetensors", net.weights.to_safetensors());
        let line = &json_lines(&scratch.run(1, "solve lightup 3x3:d4a4b --model run --loops 4 --json").0)[0];
        assert_eq!(line["status"], if kinds == 3 { "invalid" } else { "unsolved" });
    }
}

#[test]
fn each_fair_network_learns_each_puzzle_and_never_changes_a_given() {
    for (puzzle, settings) in [("lightup", "--size 4"), ("sudoku", "--size 4 --clues 10"), ("hitori", "--size 4")] {
        let scratch = Scratch::new();
        scratch.ok(&format!("generate {puzzle} {settings} --count 40 --split 100/0/0 --out data"));
        let models = ["fnn --encoding choices --width 64", "cnn --encoding choices --depth 2", "resnet --depth 2"];
        for (run, model) in models.into_iter().chain(["transformer --depth 2", "recurrent --depth 2"]).enumerate() {
            scratch.ok(&format!("train data --model {model} --steps 150 --batch 20 --lr 0.01 --threads 1 --out {run}"));
            let score = scratch.json(&format!("eval {run} --fresh 0 --loops 16"))["sets"]["train"].take();
            assert!(score["solved"]["network"].as_f64().unwrap() > 0.3, "{puzzle} {model}: {score}");
            for kind in ["changed_wall", "lit_without_bulb", "changed_given", "no_digit", "unknown_code"] {
                assert!(score["violations"].get(kind).is_none_or(|count| count == 0), "{puzzle} {model}: {kind}");
            }
        }
    }
}

#[test]
fn resnet_transformer_and_recurrent_take_any_size() {
    let scratch = Scratch::new();
    scratch.ok("generate sudoku --size 4..6 --count 40 --out data");
    for model in ["resnet", "transformer", "recurrent"] {
        scratch.ok(&format!("train data --model {model} --steps 3 --device cpu-tensors --out {model}"));
        assert_eq!(scratch.json(&format!("eval {model} --size 9 --fresh 3 --loops 8"))["sets"]["fresh"]["boards"], 3);
        scratch.refuses(&format!("train data --model {model} --encoding paper --out other"), &["--encoding"]);
    }
    scratch.refuses("train data --model looped --encoding choices --out other", &["--encoding"]);
    scratch.refuses("train data --model looped --layers 0 --out other", &["--layers"]);
    scratch.refuses("train data --model looped --messages 20 --out other", &["--messages", "multiple"]);
    scratch.refuses("train data --model resnet --search tree --out other", &["--search", "looped"]);
}

#[test]
fn recurrent_learns_the_rules_for_boards_larger_than_its_own_and_its_report_draws_its_sight() {
    let scratch = Scratch::new();
    scratch.ok("generate lightup --size 5 --difficulty easy --count 2000 --out data");
    scratch.ok("train data --model recurrent --steps 300 --threads 1 --out run");
    let exam = |threads: usize| {
        let flags = format!("--size 7 --fresh 100 --sample 0 --loops 1,64 --threads {threads}");
        scratch.json(&format!("eval run {flags}"))["sets"]["fresh"]["by_loops"].take()
    };
    let by_loops = exam(1);
    let solved = |at: usize, mode: &str| by_loops[at]["solved"][mode].as_f64().unwrap();
    assert!(solved(0, "network") < 0.2 && solved(1, "network") > 0.6, "{by_loops}");
    // A shake can lose a board that a run left alone solves, and libtorch's rounding differs between processors.
    assert!(solved(1, "checked") > solved(1, "network") - 0.05, "{by_loops}");
    assert_eq!(by_loops, exam(2));

    scratch.ok("train data --model recurrent --local --steps 1 --out local");
    scratch.ok("report run local --fresh 20 --sample 20 --loops 16 --out page.html");
    let page = scratch.read("page.html");
    assert_eq!(page.matches("<figcaption>Head ").count(), 4);
    assert!(["the best is run", "run: solved", "local: wrong"].iter().all(|words| page.contains(words)));
}

#[test]
fn live_boards_are_not_the_datasets_and_are_never_fresh_ones() {
    let scratch = Scratch::new();
    scratch.ok("generate lightup --size 5 --count 30 --out data");
    let gap = |flags: &str, run: &str| {
        scratch.ok(&format!(
            "train data --model fnn --encoding choices --width 64 --steps 300 --batch 20 --threads 1 --out {run} {flags}"
        ));
        let sets = scratch.json(&format!("eval {run} --fresh 300"))["sets"].take();
        assert_eq!(sets["fresh"]["seen_in_training"], 0);
        sets["train"]["cell_accuracy"].as_f64().unwrap() - sets["fresh"]["cell_accuracy"].as_f64().unwrap()
    };
    assert!(gap("", "stored") > 0.3 && gap("--live --validate-every 100", "live") < 0.08);
    assert_eq!(json_lines(&scratch.read("live/metrics.jsonl")).len(), 3);
    assert!(scratch.json("eval live --fresh 0 --boards data")["sets"]["boards"].get("seen_in_training").is_none());

    scratch.ok("import lightup data --out imported");
    scratch.refuses("train imported --model resnet --live --out run", &["--live", "import"]);
}

#[test]
fn sudoku_gets_the_deep_loop_unless_a_flag_shapes_it_or_its_run_was_begun_without() {
    let scratch = Scratch::new();
    scratch.ok("generate sudoku --size 6 --count 40 --out data");
    let settings = |run: &str| {
        let config = scratch.read_json(&format!("{run}/config.json"));
        let (shape, training) = (&config["architecture"], &config["training"]);
        json!([shape["layers"], shape["depth"], shape["prune"], training["guesses"], training["learning_rate"]])
    };
    for steps in [2, 4] {
        scratch.ok(&format!("train data --model looped --guesses 0.5 --steps {steps} --out deep"));
        assert_eq!(settings("deep"), json!([6, 4, true, 0.5, 0.002]));
    }
    // As an earlier release began it with no flags.
    scratch.ok("train data --model looped --layers 1 --steps 2 --out shallow");
    scratch.ok("train data --model looped --steps 4 --out shallow");
    assert_eq!(settings("shallow"), json!([1, 8, false, 0.3, 0.003]));
}
