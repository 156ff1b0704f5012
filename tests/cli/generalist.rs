use crate::{Scratch, json_lines};
use std::path::Path;

const SMALL: &str = "--model generalist --width 16 --messages 16 --layers 2 --batch 4";

fn two_datasets(scratch: &Scratch) {
    scratch.ok("generate tents --size 5 --count 300 --out tents");
    scratch.ok("generate futoshiki --size 4 --count 40 --out futoshiki");
}

#[test]
fn it_learns_two_puzzles_at_once_and_is_examined_on_each_and_on_a_third() {
    let scratch = Scratch::new();
    two_datasets(&scratch);
    scratch.ok(&format!("train tents futoshiki {SMALL} --lr 0.01 --steps 500 --out run"));
    // The small dataset has not starved.
    for puzzle in ["tents", "futoshiki"] {
        let exam = scratch.json(&format!("eval run --puzzle {puzzle} --fresh 20 --sample 10 --loops 16"));
        assert_eq!((&exam["puzzle"], &exam["sets"]["fresh"]["seen_in_training"]), (&puzzle.into(), &0.into()));
        assert_eq!(exam["sets"]["train"]["seen_in_training"], 10);
        assert!(exam["sets"]["fresh"]["cell_accuracy"].as_f64().unwrap() > 0.8, "{exam}");
    }
    let (out, err) = scratch.run(0, "eval run --puzzle binairo --size 4 --fresh 5 --loops 4 --json");
    assert!(err.contains("not trained on binairo") && !out.contains("\"train\":"), "{err}");
    assert_eq!(scratch.json("eval run --data futoshiki --fresh 0 --loops 4")["puzzle"], "futoshiki");

    scratch.ok("report run --fresh 5 --sample 0 --loops 4 --figures figures --out page.html");
    let table = scratch.read("figures/by-puzzle.csv");
    assert!(table.starts_with("model and mode,tents,futoshiki,mean,warnings\n\"run, network\""), "{table}");
    assert!(table.contains("\nunit propagation,") && table.contains("exact solver,1,1,1"), "{table}");

    scratch.refuses("eval run", &["--puzzle", "tents, futoshiki"]);
    scratch.refuses("eval builtin:sudoku --puzzle tents", &["for Sudoku, not Tents"]);
    scratch.refuses("train tents futoshiki --model looped --out other", &["only the generalist"]);
    scratch.refuses("train tents --model generalist --random 0.5 --random-puzzles 0.5 --out other", &["together"]);
    scratch.refuses("train tents --model looped --random 0.1 --out other", &["--random"]);
    scratch.refuses(&format!("train futoshiki tents {SMALL} --lr 0.01 --steps 500 --out run"), &["other settings"]);

    // Of 8 draws, 4 were random statements, and each dataset had 2.
    scratch.ok(&format!("train tents futoshiki {SMALL} --live --random 0.5 --stay 1 --steps 2 --out live"));
    assert_eq!(scratch.json("eval live --puzzle tents --fresh 0 --loops 4 --sample 9")["sets"]["train"]["boards"], 2);

    // What the run that it starts from has seen counts as seen.
    scratch.ok("generate binairo --size 6 --count 30 --out binairo");
    scratch.ok("train binairo --model generalist --from run --batch 2 --steps 2 --out further");
    let exam = scratch.json("eval further --puzzle tents --fresh 0 --loops 4 --boards tents --sample 0");
    assert!(exam["sets"]["boards"]["seen_in_training"].as_u64().unwrap() > 200);
}

#[test]
fn a_killed_run_with_random_statements_ends_with_the_same_bytes_on_any_threads() {
    let scratch = Scratch::new();
    two_datasets(&scratch);
    let train = format!("train tents futoshiki {SMALL} --random 0.2 --random-puzzles 0.2 --steps 150");
    scratch.ok(&format!("{train} --threads 1 --out whole"));
    let killed = format!("{train} --threads 2 --checkpoint-every 0.01 --out killed");
    scratch.kill_at(&killed, "killed/best.safetensors");
    scratch.ok(&killed);
    let [whole, killed] =
        ["whole", "killed"].map(|run| std::fs::read(scratch.path(run).join("model.safetensors")).unwrap());
    assert!(whole == killed);
}

#[test]
fn the_tensor_path_trains_and_answers_as_the_vector_path_does() {
    let scratch = Scratch::new();
    scratch.ok("generate tents --size 5 --count 300 --out tents");
    scratch.ok("generate tapa --size 5 --count 40 --out tapa");
    // A device draws its guesses and what it reveals from a generator of its own.
    let flags = "--random 0.2 --random-puzzles 0.2 --reveal 0 --guesses 0 --steps 12";
    let losses = ["cpu", "cpu-tensors"].map(|device| {
        scratch.ok(&format!("train tents tapa {SMALL} {flags} --device {device} --out {device}"));
        json_lines(&scratch.read(&format!("{device}/metrics.jsonl"))).pop().unwrap()["val"]["loss"].as_f64().unwrap()
    });
    assert!((losses[0] / losses[1] - 1.0).abs() < 0.01, "{losses:?}");
    let [vectors, tensors] = ["cpu", "cpu-tensors"].map(|device| {
        let line = format!("solve tapa tapa --model builtin --mode network --loops 8 --json --device {device}");
        scratch.command(&line).output().unwrap().stdout
    });
    assert!(!vectors.is_empty() && vectors == tensors);
}

#[test]
fn on_a_board_with_no_solution_it_goes_through_trees_and_scattered_guesses_until_its_loops_are_spent() {
    let scratch = Scratch::new();
    for device in ["cpu", "cpu-tensors"] {
        let line = format!("solve hitori 233/223/113 --model builtin:generalist --loops 1300 --json --device {device}");
        let answer = &json_lines(&scratch.run(1, &line).0)[0];
        assert_eq!((&answer["status"], &answer["evaluations"]), (&"unsolved".into(), &1300.into()));
    }
}

#[test]
fn one_from_before_news_spread_answers_as_it_did_and_trains_on() {
    let scratch = Scratch::new();
    scratch.copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/before-connections"), ".");
    let answers = scratch.command("solve tapa data --model run --mode network --loops 8 --json").output().unwrap();
    assert_eq!(String::from_utf8(answers.stdout).unwrap(), scratch.read("answers.jsonl"));

    // Its batch holds random puzzles that are no longer made.
    let flags = "--model generalist --width 16 --messages 16 --layers 1 --batch 2 --lr 0.01 --random-puzzles 0.8";
    assert!(scratch.run(0, &format!("train data {flags} --steps 62 --out run")).1.contains("resuming at step 58"));
    scratch.ok("train data --model generalist --from run --steps 2 --out further");
    scratch.ok(&format!("train data {flags} --steps 2 --out new"));
    for field in ["spreads", "scatters"] {
        let has_it = |run: &str| scratch.read_json(&format!("{run}/config.json"))["architecture"][field] == true;
        assert_eq!(["run", "further", "new"].map(has_it), [false, false, true]);
    }
}

#[test]
fn boards_whose_values_are_revealed_leave_the_batch_sooner_on_either_path() {
    let scratch = Scratch::new();
    scratch.ok("generate tapa --size 5 --count 300 --out data");
    for device in ["cpu", "cpu-tensors"] {
        let [alone, helped] = [0, 1].map(|share| {
            let (flags, run) = ("--depth 2 --guesses 0 --lr 0.02 --stay 12 --steps 300", format!("{device}{share}"));
            scratch.ok(&format!("train data {SMALL} {flags} --reveal {share} --device {device} --out {run}"));
            json_lines(&scratch.read(&format!("{run}/metrics.jsonl"))).pop().unwrap()["boards_seen"].as_u64().unwrap()
        });
        assert!(2 * helped > 3 * alone, "{device}: {alone} and {helped}");
    }
    scratch.refuses("train data --model looped --search retry --reveal 0.1 --out other", &["--reveal", "retry"]);
}

#[test]
fn a_recipe_examines_it_on_a_puzzle_that_it_was_not_given() {
    let scratch = Scratch::new();
    let recipe = r#"
        [datasets]
        tents = { puzzle = "tents", count = 40, size = 5 }
        binairo = { puzzle = "binairo", count = 40, size = 6 }
        mines = { puzzle = "minesweeper", count = 8, size = 5, split = "0/0/100" }

        [[train]]
        model = "generalist"
        data = ["tents", "binairo"]
        width = 16
        batch = 2
        steps = 4
        seeds = [0, 1]

        [eval]
        fresh = 4
        sample = 0
        loops = [4]

        [evals.unmet]
        data = "mines"
        fresh = 0
        loops = [4]
    "#;
    scratch.write("mixed.toml", recipe);
    let said = scratch.ok("run mixed.toml --out study");
    assert!(said.contains("untrained generalist, checked") && said.contains("unit propagation"), "{said}");
    assert!(scratch.read("study/figures/by-puzzle.csv").starts_with("model and mode,tents,binairo,minesweeper,mean"));
    assert!(
        scratch.read("study/results.csv").lines().any(|row| row.contains(",unmet,") && row.contains(",minesweeper,"))
    );
    assert_eq!(scratch.read_json("study/generalist-seed-1/eval.binairo.json")["puzzle"], "binairo");

    scratch.write("looped.toml", recipe.replace("\"generalist\"", "\"looped\""));
    scratch.refuses("run looped.toml --out refused", &["only the generalist"]);
    scratch.write("nameless.toml", recipe.replace("puzzle = \"tents\",", ""));
    scratch.refuses("run nameless.toml --out refused", &["data-tents", "puzzle"]);
}
