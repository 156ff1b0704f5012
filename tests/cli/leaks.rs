//! Datasets share no answers. Where an earlier generator's do, no figure hides it.

use crate::*;
use gridsmith_data::{Batches, BoardSource, LiveBoards, Request, dataset_in_memory, fresh_boards, solution_hash};
use gridsmith_puzzles::{PUZZLES, Puzzle, Size};
use std::collections::HashSet;

const BOARDS: u64 = 8;
/// One for each flag that shapes a board, the puzzles' own included.
const SETTINGS: [&str; 13] = [
    "--seed=0",
    "--seed=1",
    "--difficulty=easy",
    "--difficulty=medium",
    "--difficulty=easy --climb=1",
    "--effort=1..",
    "--boards=solvable",
    "--symmetry=half",
    "--walls=21%",
    "--placement=walls-first",
    "--clues=30",
    "--stars=1",
    "--size=SIDES",
];

fn request(puzzle: &'static dyn Puzzle, flags: &str) -> Option<Request> {
    let side = puzzle.facts().default_side;
    let flags = format!("--count={BOARDS} {}", flags.replace("SIDES", &format!("{}..{side}", side - 1)));
    let request: Request = gridsmith_data::parse_flags(flags.split(' ').map(String::from).collect()).unwrap();
    request.resolved(puzzle).ok()
}

fn solutions(puzzle: &dyn Puzzle, sizes: &[Size], mut labels: &[u8]) -> Vec<u64> {
    sizes.iter().map(|&size| solution_hash(puzzle, size, labels.split_off(..size.cells()).unwrap())).collect()
}

/// Of a dataset, of fresh boards, of `--live` and of a stream.
fn solutions_of_each_source(puzzle: &'static dyn Puzzle, request: &Request) -> [Vec<u64>; 4] {
    let stop = Default::default();
    let columns = [
        dataset_in_memory(puzzle, request.clone(), &stop).unwrap(),
        fresh_boards(puzzle, request.clone(), &[]).unwrap().into_iter().collect(),
        LiveBoards::new(puzzle, request, None).unwrap().first(BOARDS).unwrap().into_iter().collect(),
        Batches::new(puzzle, request, BOARDS, false).unwrap().batch(0, &stop).unwrap(),
    ];
    columns.map(|columns| solutions(puzzle, &columns.sizes, &columns.labels))
}

#[test]
fn no_two_sources_of_any_puzzle_and_settings_have_the_same_solutions() {
    let mut earlier: Vec<(String, HashSet<u64>)> = Vec::new();
    for &puzzle in PUZZLES {
        let mut requests: Vec<Request> = Vec::new();
        for flags in SETTINGS {
            let Some(request) = request(puzzle, flags).filter(|request| !requests.contains(request)) else { continue };
            for (source, own) in solutions_of_each_source(puzzle, &request).into_iter().enumerate() {
                let (name, own) =
                    (format!("{} {flags}, source {source}", puzzle.facts().name), HashSet::from_iter(own));
                for (other_name, other) in &earlier {
                    // Small boards have so few solutions that one or two recur by chance.
                    assert!(own.intersection(other).count() <= 2, "{name} and {other_name}");
                }
                earlier.push((name, own));
            }
            requests.push(request);
        }
        assert!(requests.len() >= 7, "{}", puzzle.facts().name);
    }
}

#[test]
fn every_flag_of_a_board_is_among_those_settings() {
    let command = <gridsmith_puzzles::Style as clap::Args>::augment_args(clap::Command::new("style"));
    for flag in command.get_arguments().filter_map(clap::Arg::get_long) {
        assert!(SETTINGS.iter().any(|flags| flags.contains(&format!("--{flag}="))), "{flag}");
    }
}

#[test]
fn what_shapes_no_board_changes_none() {
    let scratch = Scratch::new();
    let boards = |name: &str, flags: &str| {
        scratch.ok(&format!("generate lightup {flags} --out {name}"));
        let rows = json_lines(&scratch.ok(&format!("export {name} --format jsonl --out -")));
        rows.iter().map(|row| row["board"].to_string()).collect::<HashSet<_>>()
    };
    let all = boards("all", "--count 300");
    let others = ["--split 50/0/50", "--only val", "--shard-size 3", "--labeler anneal", "--size 7x7 --walls 15%..30%"];
    for (at, flags) in others.iter().enumerate() {
        assert!(boards(&at.to_string(), &format!("--count 10 {flags}")).is_subset(&all), "{flags}");
    }
}

fn with_twins() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/generator-2"), ".");
    scratch
}

fn labels(scratch: &Scratch, flags: &str) -> Vec<Value> {
    let rows = json_lines(&scratch.ok(&format!("export {flags} --format jsonl --out -")));
    rows.iter().map(|row| row["solution"].clone()).collect()
}

fn shared(scratch: &Scratch, first: &str, second: &str) -> usize {
    let known = labels(scratch, first);
    labels(scratch, second).iter().filter(|label| known.contains(label)).count()
}

#[test]
fn twins_of_an_earlier_generator_fail_verify_and_are_not_published() {
    let scratch = with_twins();
    let count = shared(&scratch, "easy", "medium");
    assert!(count > 0);
    let said = scratch.run(1, "verify easy medium").0;
    assert!(said.contains(&format!("\n{count} solutions in common, which is no fair test")), "{said}");
    scratch.refuses("export easy medium --format parquet --out hub", &["solutions", "earlier generator"]);
    assert!(!scratch.path("hub").exists());

    scratch.ok("generate minesweeper --difficulty medium --count 40 --out new");
    assert!(scratch.ok("verify easy new").contains("\n0 solutions in common"));
    scratch.ok("export easy new --format parquet --out hub");
}

#[test]
fn solutions_that_recur_by_chance_are_counted_and_are_no_fault() {
    let scratch = Scratch::new();
    scratch.ok("generate starbattle --size 6 --count 60 --out a");
    scratch.ok("generate starbattle --size 6 --count 60 --difficulty easy --out b");
    scratch.ok("export b --format url --out b.txt");
    let counted = format!("\n{} solutions in common\n", shared(&scratch, "a", "b"));
    assert!(!counted.starts_with("\n0 "));
    assert!(scratch.ok("verify a b").contains(&counted) && scratch.ok("verify a b.txt").contains(&counted));
}

#[cfg(feature = "networks")]
#[test]
fn a_run_on_a_twin_has_no_fair_test() {
    let scratch = with_twins();
    scratch.ok("train easy --model resnet --depth 1 --steps 2 --out run");
    let count = shared(&scratch, "easy --only train", "medium --only test");
    for (set, flags) in [("test", "--data medium --fresh 20"), ("boards", "--boards medium --only test --fresh 0")] {
        let exam = scratch.json(&format!("eval run {flags}"));
        assert_eq!(exam["sets"][set]["solutions_seen_in_training"], count);
        assert_eq!(exam["verdict"]["finding"], "no_fair_test");
    }
    let fair = scratch.json("eval run --data easy --fresh 20");
    assert_eq!(fair["sets"]["test"]["solutions_seen_in_training"], 0);
    assert_ne!(fair["verdict"]["finding"], "no_fair_test");

    fs::remove_dir_all(scratch.path("easy")).unwrap();
    let unknown = scratch.json("eval run --data medium --fresh 0");
    assert_eq!(unknown["sets"]["test"].get("solutions_seen_in_training"), Some(&Value::Null));
    assert_eq!(unknown["verdict"]["finding"], "no_fair_test");
}

#[cfg(feature = "networks")]
#[test]
fn a_live_run_of_an_earlier_generator_goes_on_and_claims_no_training_boards() {
    let scratch = with_twins();
    let notes = scratch.run(0, "train easy --model looped --live --width 16 --batch 2 --steps 9 --out live").1;
    assert!(notes.contains("resuming at step 3"), "{notes}");
    let exam = scratch.json("eval live --data medium --fresh 20 --loops 4");
    assert!(exam["sets"]["train"].is_null() && exam["sets"]["test"]["solutions_seen_in_training"].is_null());
    assert_ne!(exam["verdict"]["finding"], "no_fair_test");
}

#[test]
fn what_an_earlier_generator_began_is_kept_and_finished() {
    let scratch = with_twins();
    scratch.ok("generate minesweeper --difficulty easy --count 40 --part 2/2 --out second");
    scratch.ok("merge first-part second --out merged");
    assert_eq!(shared(&scratch, "easy", "merged"), 20);
    let kept = scratch.files("unfinished/train");
    scratch.ok("generate heyawake --size 6 --effort 150.. --count 100 --shard-size 8 --out unfinished");
    assert!(kept.iter().all(|(path, sum)| scratch.files("unfinished/train")[path] == *sum));
    for folder in ["merged", "unfinished"] {
        scratch.ok(&format!("verify {folder}"));
        assert!(scratch.read(&format!("{folder}/README.md")).contains("No command makes it again"));
    }
    scratch.run(1, "verify merged medium");
}
