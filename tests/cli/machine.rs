//! Devices, memory, signals, and runs that have lost a file.

use crate::*;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;

fn with_data() -> Scratch {
    let scratch = Scratch::new();
    scratch.ok("generate lightup --count 200 --out data");
    scratch
}

#[test]
fn on_a_gpus_path_every_network_agrees_with_the_cpu_and_waits_once_in_16_steps() {
    let said = Scratch::new().ok("doctor --check --device cpu-tensors");
    for network in gridsmith_models::NETWORKS {
        let mut rows = said.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
        let row = rows.find(|row| row.first() == Some(&network.name)).unwrap();
        assert_eq!((row[3], row[8]), ("0.062", "agrees"), "{said}");
        // One state of 32 numbers for each of some 38 variables, there and back, would alone be more.
        assert!(network.name != "looped" || row[4].parse::<u32>().unwrap() < 1500, "{said}");
    }
}

#[test]
fn boards_that_take_over_each_others_room_on_a_device_get_the_vector_paths_answers() {
    let scratch = Scratch::new();
    for (puzzle, sizes) in [("lightup", "3..12"), ("sudoku", "4..9"), ("hitori", "4..10")] {
        scratch.ok(&format!("generate {puzzle} --size {sizes} --difficulty easy --count 24 --out {puzzle}"));
        for flags in ["--mode network --loops 30", "--loops 64"] {
            let solve = |device: &str| {
                let line = format!("solve {puzzle} {puzzle} --model builtin {flags} --json --device {device}");
                json_lines(&String::from_utf8(scratch.command(&line).output().unwrap().stdout).unwrap())
            };
            let (expected, found) = (solve("cpu"), solve("cpu-tensors --device-memory 3"));
            let same = expected.iter().zip(&found).filter(|(expected, found)| expected == found).count();
            assert!(found.len() == 24 && same >= 22, "{puzzle} {flags}: {same} of {}", found.len());
        }
    }
}

#[test]
fn heat_and_the_tree_solve_hard_boards_on_a_device() {
    let scratch = Scratch::new();
    scratch.ok("generate sudoku --effort 600.. --count 8 --out data");
    let solved = |flags: &str| {
        let line = format!("solve sudoku data --model builtin {flags} --json --device cpu-tensors");
        let mut answers = json_lines(&String::from_utf8(scratch.command(&line).output().unwrap().stdout).unwrap());
        answers.retain(|answer| answer["status"] == "solved");
        answers
    };
    let checked = solved("--loops 512");
    assert!(checked.len() >= 7 && checked.iter().any(|answer| answer["rollbacks"].as_u64() > Some(3)), "{checked:?}");
    let (calm, heated) = (solved("--mode network --loops 16"), solved("--mode network --loops 384"));
    assert!(heated.len() > calm.len() + 1, "{} and {}", calm.len(), heated.len());
}

#[test]
fn a_run_keeps_its_device_and_goes_on_there_as_if_it_had_never_stopped() {
    let scratch = with_data();
    scratch.ok("generate sudoku --count 40 --out sudoku");
    scratch.ok("generate lightup --size 4..6 --count 60 --out mixed");
    for (at, flags) in [
        "sudoku --model looped --from builtin --guesses 1",
        "sudoku --model looped --search retry --prune --guesses 1 --width 16",
        "data --model recurrent --width 8 --depth 1",
        "mixed --model recurrent --width 8 --depth 1",
        "data --model cnn-dropout --width 8 --depth 1",
    ]
    .iter()
    .enumerate()
    {
        let train = format!("train {flags} --batch 3 --schedule constant");
        scratch.ok(&format!("{train} --steps 20 --device cpu-tensors --out whole{at}"));
        scratch.ok(&format!("{train} --steps 5 --device cpu-tensors --out run{at}"));
        let said = scratch.run(0, &format!("{train} --steps 20 --out run{at}")).1;
        assert!(said.contains("takes cpu-tensors: the run has trained there"), "{said}");
        let [whole, run] =
            ["whole", "run"].map(|run| fs::read(scratch.path(&format!("{run}{at}/model.safetensors"))).unwrap());
        assert!(whole == run, "{flags}");
        // Its batch moves to the host, and back.
        scratch.ok(&format!("{train} --steps 23 --device cpu --out run{at}"));
        scratch.ok(&format!("{train} --steps 26 --device cpu-tensors --out run{at}"));
    }
}

#[test]
fn a_device_keeps_as_many_boards_as_the_host_and_learns_as_much() {
    let scratch = Scratch::new();
    scratch.ok("generate lightup --size 5 --count 2000 --out data");
    for (at, flags) in ["looped --prune --guesses 0.8", "looped --search retry --guesses 0.5", "recurrent --depth 2"]
        .iter()
        .enumerate()
    {
        let [on_host, on_device] = ["cpu", "cpu-tensors"].map(|device| {
            let run = format!("{device}{at}");
            scratch.ok(&format!("train data --model {flags} --batch 16 --steps 150 --device {device} --out {run}"));
            let last = json_lines(&scratch.read(&format!("{run}/metrics.jsonl"))).pop().unwrap();
            [&last["boards_seen"], &last["val"]["cell_accuracy"]].map(|figure| figure.as_f64().unwrap())
        });
        let is_near = |(host, device): (&f64, f64)| (host - device).abs() < 0.1 * host;
        assert!(on_host.iter().zip(on_device).all(is_near), "{flags}: {on_host:?} {on_device:?}");
    }
}

#[test]
fn epochs_end_on_time_on_a_device() {
    let scratch = with_data();
    scratch.ok("train data --model fnn --width 8 --limit 30 --epochs 7 --device cpu-tensors --out run");
    let last = json_lines(&scratch.read("run/metrics.jsonl")).pop().unwrap();
    assert_eq!((last["step"].as_u64(), last["boards_seen"].as_u64()), (Some(21), Some(210)));
}

#[test]
fn auto_tries_its_rival_only_for_a_long_run_and_says_what_it_found() {
    let scratch = with_data();
    let train = "train data --model looped --batch 2 --device auto:cpu-tensors";
    let said = scratch.run(0, &format!("{train} --minutes 0.001 --out short")).1;
    assert!(said.contains("takes cpu: it takes about 0 s there"), "{said}");
    let flags = "--minutes 60 --lr 1e-30 --validate-every 1 --patience 1";
    let said = scratch.run(0, &format!("{train} {flags} --out long")).1;
    assert!(said.contains("steps a second on cpu, and") && said.contains("on cpu-tensors"), "{said}");
    let solve = |device: &str| scratch.ok(&format!("solve lightup data --model builtin --json --device {device}"));
    assert_eq!(solve("auto:cpu-tensors"), solve("cpu"));
}

#[test]
fn live_boards_come_in_one_order_from_any_number_of_threads() {
    let scratch = with_data();
    let [one, three] = [1, 3].map(|threads| {
        let flags = format!("--live --batch 50 --steps 20 --device cpu --threads {threads} --out run{threads}");
        scratch.ok(&format!("train data --model looped --width 16 --depth 1 {flags}"));
        fs::read(scratch.path(&format!("run{threads}/model.safetensors"))).unwrap()
    });
    assert!(one == three);
}

#[test]
fn huge_values_and_running_out_of_memory_name_the_flag() {
    let scratch = with_data();
    for model in ["fnn", "cnn", "resnet", "transformer", "recurrent", "looped"] {
        scratch.refuses(&format!("train data --model {model} --width 1048576 --out run"), &["--width"]);
    }
    for model in ["resnet --depth 8", "transformer", "recurrent", "looped"] {
        scratch.refuses(&format!("train data --model {model} --batch 65536 --width 1024 --out run"), &["--batch"]);
    }
    scratch.refuses("compare lightup --solvers anneal --runs 1000000 --count 1000000", &["--runs", "--count"]);
    scratch.refuses("eval builtin:lightup --size 128 --fresh 10000000", &["--fresh"]);
    scratch.refuses("generate lightup --size 128 --count 99999999 --shard-size 16777216 --out big", &["--shard-size"]);

    // This batch fits in the machine, but not in this limit on the process.
    let train = "train data --model looped --depth 1 --width 512 --steps 1 --batch 4000 --device cpu-tensors --out run";
    let line = format!("ulimit -v 2000000; exec {} {train} --threads 1", env!("CARGO_BIN_EXE_gridsmith"));
    let output = Command::new("sh").args(["-c", &line]).current_dir(scratch.path("")).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && said.contains("--width") && !said.contains("panick"), "{said}");
}

#[test]
fn the_first_ctrl_c_says_that_it_saves_and_the_second_ends_a_long_step() {
    let scratch = with_data();
    let mut command = scratch.command("train data --model looped --depth 64 --batch 20000 --steps 9 --out run");
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    for words in ["Training looped", "saving"] {
        assert!(notes.any(|note| note.contains(words)), "{words}");
        signal(&child, "INT");
    }
    assert_eq!(child.wait().unwrap().signal(), Some(2));
}

#[test]
fn training_again_restores_what_it_can_and_relinks_a_moved_dataset() {
    let scratch = with_data();
    let train = |data: &str| scratch.run(0, &format!("train {data} --model fnn --width 16 --steps 20 --out run")).1;
    train("data");
    // The ledger forgets the savings that it no longer needs.
    let files =
        || scratch.files("run").into_iter().filter(|(name, _)| !name.ends_with("weights.json")).collect::<Vec<_>>();
    let whole = files();
    fs::remove_file(scratch.path("run/best.safetensors")).unwrap();
    scratch.write("run/metrics.jsonl", b"\xff\n");
    for flags in ["", "--weights best"] {
        scratch.refuses(&format!("eval run --fresh 5 {flags}"), &["train command again"]);
    }
    train("data");
    assert_eq!(files(), whole);

    fs::rename(scratch.path("data"), scratch.path("moved")).unwrap();
    assert!(scratch.run(0, "eval run --fresh 5").1.contains("run train again"));
    train("moved");
    assert_eq!(scratch.json("eval run --fresh 5")["sets"]["fresh"]["seen_in_training"], 0);
}

#[test]
fn every_command_takes_a_name_that_is_not_utf_8_and_none_prints_its_escape_codes() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    let scratch = Scratch::new();
    let odd = |name: &str| OsStr::from_bytes(&[b"\xe9\x1b[2J", name.as_bytes()].concat()).to_owned();
    fs::write(scratch.path("").join(odd("recipe")), "puzzle = 'hitori'\ngenerate = { count = 9 }").unwrap();
    for line in [
        "generate hitori --count 30 --size 5 --out @data",
        "verify @data",
        "export @data --format jsonl --out @file",
        "import hitori @file --out @imported",
        "score hitori @data --answers @file",
        "compare hitori @file --solvers infer --out @compared",
        "train @data --model looped --from builtin --steps 1 --out @run",
        "train @data --model looped --from @run --steps 1 --out @next",
        "eval @next --fresh 3 --loops 8 --data @data",
        "solve hitori @file --model @run --svg @svg",
        "report @run --fresh 3 --loops 8 --out @html",
        "run @recipe",
    ] {
        let argument = |word: &str| word.strip_prefix('@').map_or(word.into(), odd);
        let output = scratch.command("").args(line.split(' ').map(argument)).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success() && !said.contains('\x1b') && !said.contains("so train, val"), "{line}: {said}");
    }
    assert!(!scratch.run(2, "solve \x1b[2J").1.contains('\x1b'));
}

#[test]
fn solve_explains_its_marks_and_draws_even_when_its_pipe_is_closed() {
    let scratch = with_data();
    assert!(scratch.run(0, "solve lightup data --svg whole.svg").0.contains("* a bulb"));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(scratch.command("solve lightup data --svg cut.svg").stdout(writer).output().unwrap().status.success());
    assert_eq!(scratch.read("cut.svg"), scratch.read("whole.svg"));
}
