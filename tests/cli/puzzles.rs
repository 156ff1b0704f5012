//! Every puzzle goes through every command.

use crate::*;
use gridsmith_puzzles::PUZZLES;

fn names() -> impl Iterator<Item = &'static str> {
    PUZZLES.iter().map(|puzzle| puzzle.facts().name)
}

#[test]
fn they_are_all_listed_with_their_rules() {
    let listed = json_lines(&Scratch::new().ok("puzzles --json"));
    assert!(listed.iter().map(|entry| entry["name"].as_str().unwrap()).eq(names()));
    assert!(listed.iter().all(|entry| entry["rules"].as_str().unwrap().len() > 50));
}

#[test]
fn each_is_generated_exported_imported_solved_and_scored() {
    for name in names() {
        let scratch = Scratch::new();
        scratch.ok(&format!("generate {name} --count 24 --size 6 --out data"));
        scratch.ok("verify data");
        assert!(scratch.ok("inspect data").contains("6x6"), "{name}");

        let has_links = !gridsmith_puzzles::by_name(name).unwrap().facts().notation.genres().is_empty();
        for format in ["jsonl", "csv", "prompts"].into_iter().chain(has_links.then_some("url")) {
            scratch.ok(&format!("export data --format {format} --out {format}"));
            let said = scratch.ok(&format!("import {name} {format} --out from-{format}"));
            assert!(said.contains("24 boards"), "{name} from {format}: {said}");
        }
        scratch.write("solved.jsonl", scratch.ok(&format!("solve {name} jsonl --json --svg solved.svg")));
        let score = scratch.json(&format!("score {name} data --answers solved.jsonl"));
        assert_eq!(score["solved"]["network"], 1.0, "{name}");
        assert_eq!(score["matches_label"], 1.0, "{name}");
        assert!(score["by_size"].to_string().contains("6x6"), "{name}");
    }
}

#[test]
fn boards_with_a_margin_come_in_parts_and_go_out_in_folders() {
    for name in ["skyscrapers", "nonogram"] {
        let scratch = Scratch::new();
        let request = format!("generate {name} --count 24 --size 5..6 --split 50/25/25");
        scratch.ok(&format!("{request} --out data"));
        (1..=2).for_each(|part| _ = scratch.ok(&format!("{request} --part {part}/2 --out part{part}")));
        scratch.ok("merge part1 part2 --out merged");
        assert_eq!(scratch.files("merged"), scratch.files("data"), "{name}");
        scratch.ok("export data --format trm --augment 1 --out trm");
        scratch.ok("export data --format parquet --out parquet");
        assert!(scratch.ok(&format!("import {name} parquet --out again")).contains("24 boards"), "{name}");
    }
}

#[test]
fn a_flag_of_one_puzzle_stays_out_of_the_others() {
    let scratch = Scratch::new();
    scratch.refuses("generate tents --stars 2 --count 1 --out data", &["--stars", "Tents"]);
    scratch.refuses("generate starbattle --stars 3 --count 1 --out data", &["--size of 12"]);
    scratch.ok("generate hitori --count 1 --out data");
    assert!(!scratch.read("data/manifest.json").contains("stars"));
}

#[cfg(feature = "networks")]
#[test]
fn each_trains_and_is_examined() {
    let networks = ["fnn --width 16", "resnet --depth 1", "transformer --depth 1", "cnn --width 8 --encoding paper"];
    for (name, network) in names().zip(networks.into_iter().cycle()) {
        let scratch = Scratch::new();
        scratch.ok(&format!("generate {name} --count 30 --size 6 --difficulty easy --split 60/20/20 --out data"));
        let grid = format!("{network} --augment");
        for (run, flags) in [("grid", &*grid), ("scene", "recurrent --depth 1"), ("graph", "looped --live")] {
            scratch.ok(&format!("train data --model {flags} --steps 2 --batch-size 4 --out {run}"));
            let exam = scratch.json(&format!("eval {run} --fresh 3 --sample 0 --loops 4 --data data --boards data"));
            assert_eq!(exam["sets"]["fresh"]["boards"], 3, "{name}");
            assert_eq!(exam["sets"]["boards"]["boards"], 30, "{name}");
        }
    }
}

#[cfg(feature = "networks")]
#[test]
fn a_study_and_its_rows_give_the_size_of_the_playing_area() {
    let scratch = Scratch::new();
    let recipe = "puzzle = 'tents'\ngenerate = { count = 30, size = 6 }\neval = { fresh = 3, sample = 0 }\n\
                  train = [{ model = 'fnn', width = 8, steps = 2 }]";
    scratch.write("study.toml", recipe);
    scratch.ok("run study.toml --out out");
    scratch.ok("eval out/fnn --fresh 3 --sample 0 --rows rows.jsonl");
    for text in ["out/results.csv", "rows.jsonl"].map(|file| scratch.read(file)) {
        assert!(text.contains("6x6") && !text.contains("7x7"), "{text}");
    }
}

#[cfg(feature = "networks")]
#[test]
fn a_grid_network_names_the_numbers_and_the_sizes_that_it_never_met() {
    // Star Battle has more regions at the larger size, and Nurikabe's numbers were above the side all along.
    for (name, is_new) in [("futoshiki", true), ("skyscrapers", true), ("starbattle", false), ("nurikabe", false)] {
        let scratch = Scratch::new();
        scratch.ok(&format!("generate {name} --count 60 --size 5 --out data"));
        scratch.ok("train data --model resnet --depth 1 --steps 1 --out run");
        let warns = |size| {
            let exam = scratch.json(&format!("eval run --fresh 30 --sample 0 --size {size}"));
            exam["warnings"].to_string().contains("the number 6 or a larger one")
        };
        assert_eq!([warns(5), warns(6)], [false, is_new], "{name}");
    }
    let scratch = Scratch::new();
    scratch.ok("generate tents --count 30 --size 6 --out data");
    scratch.ok("train data --model fnn --width 8 --steps 1 --out run");
    scratch.refuses("eval run --size 8", &["only 6x6 boards, not 8x8"]);
}
