//! A study's folder.

use super::{Study, Trial};
use gridsmith_data::export::spreadsheet_text;
use gridsmith_data::files::{self, Existing, Lock};
use gridsmith_data::{Failure, InFile, Result, differences};
use serde_json::Value;
use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::path::Path;

const JSON: &str = "compare.json";
const RUNS: &str = "runs.csv";
const SETTINGS: &str = "settings.json";

impl Study {
    /// Takes the folder for a study's files, before the work is done.
    pub fn claim(folder: &Path) -> Result<Lock> {
        let lock = Lock::folder(folder, &[JSON])?;
        let path = folder.join(JSON);
        if path.exists() && !std::fs::read_to_string(&path).in_file(&path)?.contains("\"evaluations_per_second\"") {
            return Err(Failure::new(&path, "this command did not make it: choose another --out").into());
        }
        Ok(lock)
    }

    /// Refuses a claimed folder that holds a study with other settings, before the work is done.
    pub fn check_settings(folder: &Path, settings: &Value) -> Result<()> {
        let path = folder.join(SETTINGS);
        if !path.exists() {
            return Ok(());
        }
        let there: Value = serde_json::from_slice(&fs::read(&path).in_file(&path)?).in_file(&path)?;
        match differences(&there, settings).join("; ") {
            differences if differences.is_empty() => Ok(()),
            differences => Err(Failure::new(
                folder,
                format!("it holds a study with other settings: {differences}. Choose another --out"),
            )
            .into()),
        }
    }

    /// [`Study::write`], with a record of the settings.
    pub fn write_with_settings(&self, folder: &Path, settings: &Value) -> Result<()> {
        let has_record = folder.join(SETTINGS).exists();
        if !has_record && folder.join(RUNS).exists() && !self.repeats(&folder.join(RUNS))? {
            return Err(Failure::new(folder, "it holds a study with other settings. Choose another --out").into());
        }
        self.write(folder)?;
        files::write_json(&folder.join(SETTINGS), Existing::Replace, settings)
    }

    /// Whether this study has the runs of a `runs.csv`, but for their times and a deterministic method's further seeds.
    fn repeats(&self, path: &Path) -> Result<bool, Failure> {
        let mut ours = Vec::new();
        self.write_runs(&mut ours).in_file(path)?;
        let runs = |csv: &[u8]| -> HashSet<Vec<String>> {
            const SEED: usize = 3;
            const SECONDS: usize = 9;
            let kept =
                |(column, field): (usize, &str)| (column != SEED && column != SECONDS).then(|| field.to_string());
            let rows = csv::Reader::from_reader(csv).into_records().flatten();
            rows.map(|row| row.iter().enumerate().filter_map(kept).collect()).collect()
        };
        Ok(runs(&ours) == runs(&fs::read(path).in_file(path)?))
    }

    /// Writes `compare.json`, `runs.csv` with a row for each run, and the plots, into a claimed folder.
    pub fn write(&self, folder: &Path) -> Result<()> {
        files::write_json(&folder.join(JSON), Existing::Replace, self)?;
        let path = folder.join(RUNS);
        files::write_with(&path, Existing::ReplaceMarked("solver,value,board,seed"), |out| {
            Ok(self.write_runs(out).in_file(&path)?)
        })?;
        for (name, plot) in self.plots() {
            crate::draw::write_figure(folder, &name, &plot.svg())?;
        }
        Ok(())
    }

    fn write_runs(&self, out: &mut dyn Write) -> csv::Result<()> {
        let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(out);
        table.write_record("solver value board seed solved fitness evaluations moves rollbacks seconds".split(' '))?;
        for (value, comparison) in self.comparisons() {
            for (name, results) in &comparison.solvers {
                for &Trial { board, seed, solved, fitness, work, seconds } in &results.trials {
                    let texts = (spreadsheet_text(name), spreadsheet_text(value));
                    table.serialize((texts, board + 1, seed, solved, fitness, work, seconds))?;
                }
            }
        }
        Ok(table.flush()?)
    }
}
