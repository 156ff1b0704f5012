use crate::*;

fn with_data() -> Scratch {
    let scratch = Scratch::new();
    scratch.ok("generate lightup --size 5 --count 600 --out data");
    scratch
}

fn weights(scratch: &Scratch, run: &str) -> Vec<u8> {
    fs::read(scratch.path(run).join("model.safetensors")).unwrap()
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
    for model in ["looped --steps 600", "cnn-dropout --epochs 8 --width 16 --depth 2 --augment"] {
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
fn early_stopping_keeps_the_best_weights_beside_the_last() {
    let scratch = with_data();
    let said = scratch.ok(
        "train data --model fnn --width 128 --optimiser adam --lr 0.01 --limit 30 --epochs 100 --patience 3 --out run",
    );
    assert!(said.contains("Stopped early"));
    assert!(fs::read(scratch.path("run/best.safetensors")).unwrap() != weights(&scratch, "run"));
    scratch.ok("eval run --weights best --fresh 10");
}

#[test]
fn an_absent_device_or_mixed_sizes_are_refused() {
    let scratch = Scratch::new();
    scratch.ok("generate hitori --size 4..5 --count 30 --out data");
    scratch.refuses("train data --model looped --device cuda:99 --out run", &["cuda:99", "not available"]);
    scratch.refuses("train data --model cnn --out run", &["one board size"]);
    assert!(scratch.ok("doctor").contains("libtorch"));
}
