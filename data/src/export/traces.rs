//! Boards with their step-by-step solutions, as JSON Lines.

use super::{Export, JsonRow, json_row};
use crate::{Example, InFile, Result, Source, Split};
use gridsmith_puzzles::explain::{Detail, Step};
use rayon::prelude::*;
use serde::Serialize;
use std::io::Write;
use std::path::Path;

/// The boards that each thread explains before their lines are written.
const BOARDS_A_THREAD: usize = 8;

#[derive(Serialize)]
struct Trace<'a> {
    #[serde(flatten)]
    row: JsonRow<'a>,
    /// Null, with an `error`, unless the board has one solution and its steps are not too many.
    steps: Option<&'a Vec<Step>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a String>,
}

impl Export<'_> {
    pub(super) fn write_traces(&self, out: &mut dyn Write, path: &Path) -> Result<()> {
        // The lines keep their memory from batch to batch.
        let mut lines = vec![Vec::new(); BOARDS_A_THREAD * rayon::current_num_threads()];
        for split in self.splits() {
            let mut fault = Ok(());
            let mut rows = self.rows(split, &mut fault);
            while let batch @ [_, ..] = &rows.by_ref().take(lines.len()).collect::<Vec<_>>()[..] {
                let pairs = batch.par_iter().zip(&mut lines);
                pairs
                    .try_for_each(|((source, example), line)| self.trace(split, source, example, line))
                    .in_file(path)?;
                lines[..batch.len()].iter().try_for_each(|line| out.write_all(line)).in_file(path)?;
            }
            drop(rows);
            fault?;
        }
        out.flush().in_file(path)
    }

    fn trace(&self, split: Split, source: &Source, example: &Example, line: &mut Vec<u8>) -> serde_json::Result<()> {
        let steps = example.flags.is_unique().then(|| example.steps(self.dataset.puzzle, Detail::Words));
        let steps = steps.unwrap_or_else(|| Err("it does not have just one solution".into()));
        let trace =
            Trace { row: json_row(split, source, example), steps: steps.as_ref().ok(), error: steps.as_ref().err() };
        line.clear();
        serde_json::to_writer(&mut *line, &trace)?;
        line.push(b'\n');
        Ok(())
    }
}
