use crate::*;

const GENERATE: &str = "generate lightup --count 40000 --shard-size 500";

#[test]
fn each_killed_command_finishes_with_the_same_bytes() {
    let scratch = Scratch::new();
    scratch.ok(&format!("{GENERATE} --part 1/1 --out part"));
    for (name, command, moment) in [
        ("data", GENERATE, "killed-data/train/00002.boards.npy"),
        ("merged", "merge part", "killed-merged/unfinished.json"),
        ("urls", "export data --format url --augment 3", ".killed-urls.gridsmith-partial"),
        ("trm", "export data --format trm --augment 9", "killed-trm/train/all__inputs.npy"),
        ("imported", "import lightup urls --shard-size 500", "killed-imported/train/00002.boards.npy"),
    ] {
        scratch.ok(&format!("{command} --out {name}"));
        let (command, killed) = (format!("{command} --out killed-{name}"), format!("killed-{name}"));
        scratch.kill_at(&command, moment);
        let marks = ["manifest.json", "identifiers.json"].map(|mark| scratch.path(&killed).join(mark));
        assert!(!scratch.path(&killed).is_file() && marks.iter().all(|mark| !mark.exists()), "{name}");
        scratch.ok(&command);
        assert_eq!(scratch.files(name), scratch.files(&killed), "{name}");
    }
}

#[test]
fn saved_progress_is_taken_up_but_not_across_versions() {
    let (scratch, generate) =
        (Scratch::new(), "generate hitori --count 3000 --difficulty medium..hard --shard-size 50");
    scratch.ok(&format!("{generate} --out whole"));
    // Progress is saved by the clock, so the command is held up until a save is due.
    let command = format!("{generate} --threads 1 --out data");
    let mut child = scratch.start_until(&command, || scratch.path("data/train/00000.boards.npy").exists());
    signal(&child, "STOP");
    scratch.refuses(&command, &["another gridsmith"]);
    std::thread::sleep(Duration::from_secs(2));
    signal(&child, "CONT");
    while !scratch.path("data/unfinished.progress").exists() && child.try_wait().unwrap().is_none() {}
    child.kill().unwrap();
    child.wait().unwrap();

    scratch.refuses("inspect data", &["unfinished"]);
    let request = scratch.read("data/unfinished.json");
    scratch.edit_json("data/unfinished.json", |request| request["generator"] = 99.into());
    scratch.refuses(&command, &["generator version 99"]);
    scratch.write("data/unfinished.json", request);
    assert!(scratch.ok(&command).contains("Resumed"));
    assert_eq!(scratch.files("whole"), scratch.files("data"));
}

#[test]
fn a_write_that_fails_loses_nothing() {
    let (scratch, generate) = (Scratch::new(), "generate lightup --size 4..12 --count 3000 --shard-size 200");
    scratch.ok(&format!("{generate} --out whole"));
    // A limit on the size of a file fails a write half way, as a full disk does.
    let script = format!("trap '' XFSZ; ulimit -f 30; exec \"$0\" {generate} --out data");
    let output = Command::new("sh")
        .args(["-c", &script, env!("CARGO_BIN_EXE_gridsmith")])
        .current_dir(scratch.path(""))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("data/"));
    assert!(!scratch.path("data/manifest.json").exists());
    scratch.ok(&format!("{generate} --out data"));
    assert_eq!(scratch.files("whole"), scratch.files("data"));
}

#[test]
fn shards_on_disk_count_towards_the_space_that_is_needed() {
    let (scratch, shard) = (Scratch::new(), "data/train/00000.boards.npy");
    scratch.kill_at(&format!("{GENERATE} --out data"), shard);
    // Ten billion boards need over a terabyte, which a sparse file then seems to hold.
    let generate = "generate lightup --count 10000000000 --shard-size 500 --out data";
    scratch.edit_json("data/unfinished.json", |request| request["settings"]["count"] = 10_000_000_000u64.into());
    fs::File::create(scratch.path(shard)).unwrap().set_len(2 << 40).unwrap();
    scratch.kill_at(generate, "data/train/00100.boards.npy");
}

#[test]
fn a_file_of_the_users_is_never_overwritten() {
    let scratch = Scratch::new();
    scratch.ok("generate hitori --count 20 --out data");
    for name in ["mine/README.md", "mine/notes.txt", "mine/board.svg"] {
        scratch.write(name, "my work");
    }
    let before = scratch.files("mine");
    for command in [
        "generate hitori --count 20 --out mine",
        "import hitori data --out mine",
        "export data --format trm --out mine",
        "export data --format csv --out mine/notes.txt",
        "compare hitori data --solvers infer --runs 1 --out mine",
        "solve hitori 221/212/232 --svg mine/board.svg",
        "run baselines --out mine",
    ] {
        scratch.refuses(command, &["mine"]);
        assert_eq!(scratch.files("mine"), before, "{command}");
    }
}

#[test]
fn every_reader_names_a_damaged_shard() {
    let scratch = Scratch::new();
    scratch.ok("generate sudoku --count 30 --out data");
    scratch.write("answers.jsonl", "null\n");
    let name = "data/train/00000.labels.npy";
    let whole = fs::read(scratch.path(name)).unwrap();
    let altered = [&whole[..whole.len() - 1], &[whole[whole.len() - 1] % 9 + 1]].concat();
    for damage in [Some(&altered[..]), Some(&whole[..200]), None] {
        damage.map_or_else(|| fs::remove_file(scratch.path(name)).unwrap(), |bytes| scratch.write(name, bytes));
        assert!(scratch.run(1, "verify data").0.contains(name));
        let readers =
            ["inspect data", "export data --format csv --out out.csv", "score sudoku data --answers answers.jsonl"];
        let train = cfg!(feature = "networks").then_some("train data --model looped --steps 1 --out run");
        readers.into_iter().chain(train).for_each(|command| scratch.refuses(command, &[name]));
    }
}

#[test]
fn verify_finds_a_wrong_label_behind_a_right_checksum() {
    let scratch = Scratch::new();
    scratch.ok("generate hitori --count 30 --split 100/0/0 --out data");
    let mut labels = fs::read(scratch.path("data/train/00000.labels.npy")).unwrap();
    *labels.last_mut().unwrap() ^= 1;
    scratch.write("data/train/00000.labels.npy", &labels);
    let sum = gridsmith_data::files::sha256(&labels);
    scratch.edit_json("data/manifest.json", |manifest| manifest["shards"][0]["files"]["labels"]["sha256"] = sum.into());
    assert!(scratch.run(1, "verify data").0.contains("row 29: its label is not a solution"));
}

#[test]
fn a_manifest_that_would_mislead_is_refused() {
    let scratch = Scratch::new();
    scratch.ok("generate lightup --count 30 --out data");
    let manifest = scratch.read("data/manifest.json");
    for (place, value, word) in [
        ("/format", Value::from(2), "newer"),
        ("/shards/0/files/boards/path", "../boards.npy".into(), "leaves"),
        ("/shards/0/files/boards/path", "/boards.npy".into(), "leaves"),
        ("/shards/0/count", u64::MAX.into(), "absurd"),
        ("/shards/0/rows", 100_000.into(), "128"),
    ] {
        scratch.write("data/manifest.json", &manifest);
        scratch.edit_json("data/manifest.json", |manifest| *manifest.pointer_mut(place).unwrap() = value);
        scratch.refuses("inspect data", &["manifest.json", word]);
    }
}
