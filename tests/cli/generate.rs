use crate::*;
use std::collections::HashSet;

fn exported(scratch: &Scratch, folder: &str) -> Vec<Value> {
    json_lines(&scratch.ok(&format!("export {folder} --format jsonl --out -")))
}

#[test]
fn threads_and_parts_do_not_change_a_byte() {
    // The small boards repeat often, so the merge has to make up for some.
    for request in [
        "lightup --size 3..4 --count 900",
        "sudoku --difficulty easy..hard --count 100",
        "hitori --only test --count 200",
    ] {
        let (scratch, generate) = (Scratch::new(), format!("generate {request} --shard-size 64"));
        scratch.ok(&format!("{generate} --threads 1 --out one"));
        scratch.ok(&format!("{generate} --threads 3 --out three"));
        (1..=3).for_each(|part| _ = scratch.ok(&format!("{generate} --part {part}/3 --out part{part}")));
        scratch.ok("merge part3 part1 part2 --out merged");
        assert_eq!(scratch.files("one"), scratch.files("three"));
        assert_eq!(scratch.files("one"), scratch.files("merged"));
        scratch.ok("verify one");
    }
}

#[test]
fn merge_names_a_missing_doubled_or_mismatched_part() {
    let scratch = Scratch::new();
    scratch.ok("generate lightup --count 50 --part 1/2 --out a");
    scratch.ok("generate lightup --count 50 --part 2/2 --out b");
    scratch.ok("generate lightup --count 50 --part 2/2 --seed 1 --out other");
    scratch.refuses("merge a --out all", &["missing", "2/2"]);
    scratch.refuses("merge a b a --out all", &["1/2", "twice"]);
    scratch.refuses("merge a other --out all", &["other", "seed"]);
    scratch.refuses("inspect a", &["merge"]);
    scratch.edit_json("b/part.json", |part| part["generator"] = 99.into());
    scratch.refuses("merge a b --out all", &["version 99"]);
}

#[test]
fn a_board_is_in_the_same_split_whatever_the_seed() {
    let scratch = Scratch::new();
    let [first, second] = [1, 2].map(|seed| {
        scratch.ok(&format!("generate lightup --size 4 --count 500 --seed {seed} --out {seed}"));
        let rows = exported(&scratch, &seed.to_string()).into_iter();
        rows.map(|row| (row["id"].to_string(), row["split"].to_string())).collect::<BTreeMap<_, _>>()
    });
    assert_eq!((first.len(), first.values().collect::<HashSet<_>>().len()), (500, 3));
    let shared: Vec<&String> = first.keys().filter(|id| second.contains_key(*id)).collect();
    assert!(shared.len() > 20 && shared.iter().all(|&id| first[id] == second[id]));
    assert!(scratch.run(1, "verify 1 2").0.contains(&format!("\n{} boards in common", shared.len())));
}

#[test]
fn a_range_of_grades_is_mixed_evenly() {
    let scratch = Scratch::new();
    scratch.ok("generate hitori --difficulty medium..expert --count 30 --out data");
    let rows = exported(&scratch, "data");
    for grade in ["medium", "hard", "expert"] {
        assert_eq!(rows.iter().filter(|row| row["grade"] == grade).count(), 10);
    }
}

#[test]
fn what_cannot_be_met_is_refused_with_the_reason() {
    let scratch = Scratch::new();
    scratch.ok("generate sudoku --size 4 --count 36 --out all");
    for (request, words) in [
        ("sudoku --size 4 --count 37", &["only 36", "--count"][..]),
        ("sudoku --size 5 --count 1", &["5x5"]),
        ("sudoku --clues 16 --count 1", &["17"]),
        ("sudoku --clues 17 --count 1", &["out of reach"]),
        ("sudoku --effort 100000.. --count 1", &["--effort", "out of reach"]),
        ("hitori --size 5 --effort 1 --count 1", &["--effort"]),
        ("hitori --effort 5.. --boards any --count 1", &["--boards unique"]),
        ("sudoku --placement natural --count 1", &["does not apply"]),
        ("lightup --walls 0 --count 1", &["--walls"]),
        ("lightup --walls 50 --count 1", &["--walls 50"]),
        ("lightup --size 129 --count 1", &["128"]),
        ("lightup --size 5x6 --symmetry quarter --count 1", &["square"]),
        ("hitori --walls 5 --count 1", &["does not apply"]),
        ("hitori --count 1000000000000", &["disk space"]),
    ] {
        scratch.refuses(&format!("generate {request} --out data"), words);
        assert!(!scratch.path("data/manifest.json").exists());
    }
}

#[test]
fn finished_work_is_left_alone_and_other_settings_are_named() {
    let scratch = Scratch::new();
    scratch.ok("generate lightup --count 100 --out data");
    assert!(scratch.ok("generate lightup --count 100 --size 7 --threads 1 --out data").contains("already"));
    scratch.refuses("generate lightup --count 100 --seed 4 --out data", &["seed is 0 there and 4 here"]);
}

#[test]
fn the_readme_holds_the_command_that_makes_the_dataset_again() {
    let scratch = Scratch::new();
    scratch.ok("generate lightup --count 40 --walls 5..15 --boards any --labeler anneal --temperature 2 --out data");
    let readme = scratch.read("data/README.md");
    scratch.ok(readme.lines().last().unwrap().trim().strip_prefix("gridsmith").unwrap());
    assert_eq!(scratch.files("data"), scratch.files("DIR"));
}

#[test]
fn a_label_that_is_no_solution_is_flagged() {
    let scratch = Scratch::new();
    scratch.ok("generate lightup --count 200 --labeler hill-climb --evaluations 300 --out data");
    scratch.ok("verify data");
    scratch.ok("export data --format jsonl --out labels.jsonl");
    let solutions = exported(&scratch, "data").iter().filter(|row| !row["solution"].is_null()).count();
    let score = scratch.json("score lightup data --answers labels.jsonl");
    assert!((1..200).contains(&solutions));
    assert_eq!(score["labels_not_solutions"], 200 - solutions);
    assert_eq!(score["solved"]["network"], solutions as f64 / 200.0);
}
