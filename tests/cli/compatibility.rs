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

/// A program that was written against the released interface.
#[cfg(feature = "networks")]
#[test]
#[allow(deprecated)]
fn the_adapters_do_what_the_command_does() {
    use gridsmith_data::{Dataset, Input, Settings, generate};
    use gridsmith_eval::outside::{mark, read_boards};
    use gridsmith_models::{Device, Kind, Mode, Procedure};
    use gridsmith_puzzles::{BoardSettings, by_name};
    use gridsmith_train::{Options, load, train};

    let (scratch, puzzle) = (Scratch::new(), by_name("lightup").unwrap());
    let style = BoardSettings { walls: "9".parse().ok(), ..BoardSettings::default() };
    generate(puzzle, Settings { style, seed: 3, ..Settings::new(50) }, None, &scratch.path("old"), &|_| {}).unwrap();
    scratch.ok("generate lightup --walls 9 --seed 3 --count 50 --out new");
    assert_eq!(scratch.files("old"), scratch.files("new"));

    let dataset = Dataset::open(&scratch.path("old")).unwrap();
    assert_eq!(dataset.manifest.settings.style.walls, "9".parse().ok());
    let options = Options { steps: Some(5), width: Some(16), stay: Some(2), ..Options::new(Kind::Looped) };
    train(&dataset, &options, &scratch.path("a"), Device::Cpu, &Default::default(), &|_| {}).unwrap();
    scratch.ok("train new --model looped --steps 5 --width 16 --stay 2 --out b");
    assert_eq!(scratch.files("a")[Path::new("model.safetensors")], scratch.files("b")[Path::new("model.safetensors")]);

    let entries =
        read_boards(puzzle, &Input::Path(scratch.path("old")), Default::default(), &|_| Ok(()), &drop).unwrap();
    let boards: Vec<_> = entries.iter().map(|entry| entry.example.clone().unwrap().board).collect();
    let model = load("builtin:lightup", false, Device::Cpu).unwrap().model;
    let answers = model.answerer(Procedure { mode: Mode::Checked, loops: 256, seed: 0 }).answer(&boards);
    scratch.write(
        "answers",
        answers.iter().map(|answer| format!("{}\n", serde_json::json!(answer.grid))).collect::<String>(),
    );
    assert_eq!(mark(puzzle, entries, &scratch.path("answers"), &drop).unwrap().score.solved.network, 1.0);
}

#[cfg(feature = "networks")]
#[test]
#[allow(deprecated)]
fn a_released_program_rebuilds_a_built_in_model_from_its_two_files() {
    use gridsmith_models::{Device, Mode, Model, Procedure, builtin};
    use gridsmith_puzzles::{by_name, text::Reader};

    let puzzle = by_name("hitori").unwrap();
    let files = builtin::find(puzzle).unwrap();
    let mut config: serde_json::Value = serde_json::from_str(files.config).unwrap();
    let architecture = serde_json::from_value(config["architecture"].take()).unwrap();
    let mut model = Model::untrained(puzzle, architecture, 0, Device::Cpu).unwrap();
    model.weights.load(files.weights).unwrap();
    let boards = [Reader::new(puzzle, "221/212/232".as_bytes(), Default::default()).next().unwrap().board.unwrap()];
    let answer = model.answerer(Procedure { mode: Mode::Checked, loops: 64, seed: 0 }).answer(&boards).remove(0);
    assert!(puzzle.is_solution(&boards[0], &answer.grid.unwrap()));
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
