//! A recipe's runs side by side, and in parts.

use crate::*;

/// Dropout draws from a generator that all the threads share.
const STUDY: &str = r#"
puzzle = "lightup"
generate = { count = 200, size = 4 }
eval = { fresh = 0, data = "data", sample = 10, loops = [4] }
train = [
    { model = "cnn-dropout", width = 16, depth = 2, steps = 60, seeds = [0, 1] },
    { model = "looped", width = 16, steps = 40, batch = 4, seeds = [0, 1] },
    { model = "looped", name = "tuned", from = "looped", steps = 10, seeds = [0, 1] },
]
"#;

fn results(scratch: &Scratch, folder: &str) -> BTreeMap<PathBuf, String> {
    let mut files = scratch.files(folder);
    files.retain(|name, _| name.ends_with("model.safetensors") || name.ends_with("results.csv"));
    files
}

#[test]
fn jobs_and_parts_give_the_bytes_of_one_run_at_a_time() {
    let scratch = Scratch::new();
    scratch.write("study.toml", STUDY);
    scratch.ok("run study.toml --threads 1 --out alone");
    let alone = results(&scratch, "alone");
    assert_eq!(alone.len(), 7);

    let said = scratch.run(0, "run study.toml --threads 3 --out jobs").1;
    assert!(said.contains("3 runs at a time") && said.contains("tuned-seed-1: Training"), "{said}");
    assert_eq!(results(&scratch, "jobs"), alone);

    let start = |part| {
        scratch
            .command(&format!("run study.toml --threads 1 --part {part}/3 --out parts"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
    };
    for mut part in [1, 3].map(|part| start(part).unwrap()) {
        assert!(part.wait().unwrap().success());
    }
    let trained: Vec<PathBuf> =
        results(&scratch, "parts").into_keys().map(|name| name.parent().unwrap().into()).collect();
    assert_eq!(
        trained,
        ["cnn-dropout-seed-0", "looped-seed-0", "looped-seed-1", "tuned-seed-0", "tuned-seed-1"].map(PathBuf::from)
    );
    scratch.ok("run study.toml --threads 2 --out parts");
    assert_eq!(results(&scratch, "parts"), alone);
}

#[test]
fn ctrl_c_saves_every_job_and_a_kill_loses_nothing() {
    let scratch = Scratch::new();
    let train = "train = [{ model = 'looped', width = 16, batch = 4, steps = 1500, seeds = [0, 1, 2] }]";
    scratch.write("study.toml", format!("{}{train}", STUDY.split_once("train =").unwrap().0));
    let run = "run study.toml --threads 2 --out cut";
    let has_begun = |seed: u8| {
        scratch.path(&format!("cut/looped-seed-{seed}/metrics.jsonl")).metadata().is_ok_and(|file| file.len() > 0)
    };
    let mut child = scratch.start_until(run, || has_begun(0) && has_begun(1));
    signal(&child, "INT");
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(results(&scratch, "cut").len() >= 2);

    scratch.kill_at(run, "cut/looped-seed-2/config.json");
    scratch.ok(run);
    scratch.ok("run study.toml --threads 2 --jobs 3 --out whole");
    assert_eq!(results(&scratch, "cut"), results(&scratch, "whole"));
}

#[test]
fn jobs_that_cannot_fit_in_memory_are_refused() {
    let scratch = Scratch::new();
    let seeds: Vec<u32> = (0..4096).collect();
    let train = format!("train = [{{ model = 'fnn', width = 4096, seeds = {seeds:?} }}]");
    scratch.write("study.toml", format!("puzzle = 'lightup'\ngenerate.count = 10\n{train}"));
    scratch.refuses("run study.toml --jobs 4096 --out out", &["4096 jobs", "--jobs"]);
    assert!(!scratch.path("out").exists());
}
