//! What earlier releases stored must open, and a seed must go on giving the same boards.

use crate::*;

pub fn with_fixtures() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1"), ".");
    scratch
}

#[test]
fn a_format_1_dataset_opens_whole() {
    let scratch = with_fixtures();
    for name in ["data", "sudoku", "hitori"] {
        scratch.ok(&format!("verify {name}"));
        assert_eq!(
            scratch.ok(&format!("export {name} --format jsonl --out -")),
            scratch.read(&format!("{name}.jsonl"))
        );
    }
}

#[test]
fn work_of_the_first_generator_keeps_its_meaning() {
    let scratch = with_fixtures();
    let readme = scratch.read("data/README.md");
    let command = readme.lines().last().unwrap().trim().strip_prefix("gridsmith").unwrap().replace("DIR", "data");
    assert!(scratch.ok(&command).contains("already"));
    scratch.refuses(&format!("{command} --placement natural"), &["placement"]);

    fs::rename(scratch.path("data/manifest.json"), scratch.path("data/unfinished.json")).unwrap();
    scratch.edit_json("data/unfinished.json", |record| record["shards"] = Value::Array(Vec::new()));
    scratch.ok(&command);
    assert_eq!(scratch.read_json("data/manifest.json")["settings"]["placement"], "walls-first");
    assert!(scratch.ok(&command).contains("already"));
}

#[test]
fn a_run_of_the_first_generator_gets_fresh_boards_of_its_own_kind() {
    let scratch = with_fixtures();
    let fresh_cells = |placement: Value| {
        scratch.edit_json("looped/config.json", |config| config["dataset"]["settings"]["placement"] = placement);
        scratch.json("eval looped --fresh 30 --loops 4")["sets"]["fresh"]["constant_guess"].clone()
    };
    let stored = fresh_cells(Value::Null);
    assert_eq!(stored, fresh_cells("walls-first".into()));
    assert_ne!(stored, fresh_cells("natural".into()));
}

#[cfg(feature = "networks")]
#[test]
fn format_1_runs_answer_as_they_did_and_their_checkpoints_go_on() {
    let scratch = with_fixtures();
    for (run, flags, loops) in [
        ("looped", "--model looped --width 16 --batch 2", 64),
        ("cnn", "--model cnn-dropout --width 4 --depth 1", 64),
        ("transformer", "--model transformer --width 8 --depth 3 --batch 4", 3),
    ] {
        let last = json_lines(&scratch.read(&format!("{run}/metrics.jsonl"))).pop().unwrap();
        let scored = scratch.json(&format!("eval {run} --fresh 0 --loops {loops}"));
        let [now, then] =
            [&scored["sets"]["train"], &last["train"]].map(|score| score["cell_accuracy"].as_f64().unwrap());
        assert!((now - then).abs() < 0.01, "{run}: {now} and {then}");
        let notes = scratch.run(0, &format!("train data {flags} --steps 310 --out {run}")).1;
        assert!(notes.contains("resuming at step 300") && !notes.contains("warning"), "{notes}");
    }
}

/// If this fails, the same settings now give other boards: raise `GENERATOR`, and pin the new ones.
/// Fingerprints and splits may not change at all within a format, which the fixtures check.
#[test]
fn these_seeds_give_these_boards() {
    let scratch = Scratch::new();
    let pinned = include_str!("../fixtures/seeds.txt");
    let found = pinned.lines().enumerate().map(|(at, line)| {
        let request = line.split_once(' ').unwrap().1;
        scratch.ok(&format!("generate {request} --out {at}"));
        let identity = gridsmith_data::Dataset::open(&scratch.path(&at.to_string())).unwrap().identity();
        format!("{} {request}\n", &identity[..16])
    });
    let found: String = found.collect();
    assert!(found == pinned, "they now give:\n{found}");
}
