//! Tests that run the real binary in a scratch folder.

mod compare;
mod compatibility;
#[cfg(feature = "networks")]
mod evaluate;
mod exchange;
mod explain;
mod exports;
mod faults;
#[cfg(feature = "networks")]
mod generalist;
mod generate;
#[cfg(feature = "networks")]
mod jobs;
mod leaks;
#[cfg(feature = "networks")]
mod machine;
mod outside;
mod puzzles;
mod replies;
mod score;
mod solve;
#[cfg(feature = "networks")]
mod study;
#[cfg(feature = "networks")]
mod train;
#[cfg(feature = "networks")]
mod warnings;

use serde_json::Value;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

struct Scratch(tempfile::TempDir);

impl Scratch {
    fn new() -> Scratch {
        Scratch(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn read_json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    fn edit_json(&self, name: &str, edit: impl FnOnce(&mut Value)) {
        let mut value = self.read_json(name);
        edit(&mut value);
        self.write(name, value.to_string());
    }

    /// The checksum of each file under a folder.
    fn files(&self, folder: &str) -> BTreeMap<PathBuf, String> {
        let root = self.path(folder);
        let entry = |path: PathBuf| {
            (path.strip_prefix(&root).unwrap().into(), gridsmith_data::files::sha256_of_file(&path).unwrap())
        };
        files_under(&root).into_iter().map(entry).collect()
    }

    fn copy(&self, from: &Path, to: &str) {
        for path in files_under(from) {
            self.write(&format!("{to}/{}", path.strip_prefix(from).unwrap().display()), fs::read(&path).unwrap());
        }
    }

    /// The binary must need no environment variable.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gridsmith"));
        command.args(line.split_whitespace()).current_dir(self.0.path()).env_clear().stdin(Stdio::null());
        command
    }

    /// Runs a command that must end with this status. Returns its standard output and error.
    #[track_caller]
    fn run(&self, status: i32, line: &str) -> (String, String) {
        let output = self.command(line).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "gridsmith {line}\n{out}{err}");
        (out, err)
    }

    #[track_caller]
    fn ok(&self, line: &str) -> String {
        self.run(0, line).0
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --json"))).unwrap()
    }

    /// Runs a command that must refuse, with all these words.
    #[track_caller]
    fn refuses(&self, line: &str, words: &[&str]) {
        let message = self.run(2, line).1;
        assert!(words.iter().all(|word| message.contains(word)), "gridsmith {line}\n{message}should say {words:?}");
    }

    /// Starts a command, and returns once `ready` holds, with the command still running.
    fn start_until(&self, line: &str, ready: impl Fn() -> bool) -> Child {
        let mut child = self.command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let started = Instant::now();
        while !ready() {
            let hopeless = child.try_wait().unwrap().is_some() || started.elapsed() > Duration::from_secs(120);
            assert!(!hopeless, "gridsmith {line} never got there");
            std::thread::sleep(Duration::from_millis(1));
        }
        child
    }

    /// Starts a command, and kills it once this file is there.
    fn kill_at(&self, line: &str, file: &str) {
        let mut child = self.start_until(line, || self.path(file).exists());
        child.kill().unwrap();
        assert!(!child.wait().unwrap().success(), "gridsmith {line} ended before it was killed");
    }
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.into()],
    }
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn csv_rows(text: &str) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

fn number(row: &BTreeMap<String, String>, column: &str) -> f64 {
    row[column].parse().unwrap()
}

fn signal(child: &Child, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success());
}

#[test]
fn every_command_has_an_example_and_completions() {
    let scratch = Scratch::new();
    let completions = scratch.ok("completions bash");
    for name in "run generate merge inspect verify import export solve score compare doctor completions".split(' ') {
        assert!(
            scratch
                .ok(&format!("{name} --help"))
                .split_once("Example")
                .unwrap()
                .1
                .contains(&format!("gridsmith {name}")),
            "{name}"
        );
        assert!(completions.contains(name));
    }
}
