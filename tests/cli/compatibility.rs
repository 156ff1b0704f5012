//! What earlier releases stored must open, and a seed must go on giving the same boards.

use crate::*;

fn with_fixtures() -> Scratch {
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

#[cfg(feature = "networks")]
#[test]
fn format_1_runs_answer_as_they_did_and_their_checkpoints_go_on() {
    let scratch = with_fixtures();
    for (run, flags) in
        [("looped", "--model looped --width 16 --batch 2"), ("cnn", "--model cnn-dropout --width 4 --depth 1")]
    {
        let last = json_lines(&scratch.read(&format!("{run}/metrics.jsonl"))).pop().unwrap();
        let scored = scratch.json(&format!("eval {run} --fresh 0 --loops 64"));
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
