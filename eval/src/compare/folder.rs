//! A study's folder.

use super::{Study, Trial};
use gridsmith_data::export::spreadsheet_text;
use gridsmith_data::files::{self, Existing, Lock};
use gridsmith_data::{Error, InFile, Result, differences};
use serde_json::Value;
use std::fs;
use std::io::Write;
use std::path::Path;

const JSON: &str = "compare.json";
const RUNS: &str = "runs.csv";
const SETTINGS: &str = "settings.json";

impl Study {
    /// Takes the folder for a study's files, before the work is done.
    pub(crate) fn claim(folder: &Path) -> Result<Lock> {
        let lock = Lock::folder(folder, &[JSON])?;
        let path = folder.join(JSON);
        if path.exists() && !std::fs::read_to_string(&path).in_file(&path)?.contains("\"evaluations_per_second\"") {
            return Err(Error::new(&path, "this command did not make it: choose another --out"));
        }
        Ok(lock)
    }

    /// Refuses a claimed folder that holds a study with other settings, before the work is done.
    pub(crate) fn check_settings(folder: &Path, settings: &Value) -> Result<()> {
        let path = folder.join(SETTINGS);
        if !path.exists() {
            let cause = "it holds a study whose settings are not on record. Choose another --out";
            return if folder.join(RUNS).exists() { Err(Error::new(folder, cause)) } else { Ok(()) };
        }
        let there: Value = serde_json::from_slice(&fs::read(&path).in_file(&path)?).in_file(&path)?;
        match differences(&there, settings).join("; ") {
            differences if differences.is_empty() => Ok(()),
            differences => Err(Error::new(
                folder,
                format!("it holds a study with other settings: {differences}. Choose another --out"),
            )),
        }
    }

    /// Writes `compare.json`, `runs.csv` with a row for each run, the plots and the settings, into a claimed folder.
    pub fn write(&self, folder: &Path, settings: &Value) -> Result<()> {
        files::write_json(&folder.join(JSON), Existing::Replace, self)?;
        files::write_json(&folder.join(SETTINGS), Existing::Replace, settings)?;
        let path = folder.join(RUNS);
        files::write_with(&path, Existing::ReplaceMarked("solver,value,board,seed"), |out| {
            self.write_runs(out).in_file(&path)
        })?;
        self.plots().iter().try_for_each(|(name, plot)| crate::report::draw::write_figure(folder, name, &plot.svg()))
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
