//! Boards with their step-by-step solutions, as JSON Lines.

use super::{Export, json_row};
use crate::{Example, Failure, InFile, Source, Split};
use gridsmith_puzzles::explain::{Detail, write_json};
use rayon::prelude::*;
use std::io::Write;
use std::path::Path;

/// The boards that each thread explains before their lines are written.
const BOARDS_A_THREAD: usize = 8;

impl Export<'_> {
    pub(super) fn write_traces(&self, out: &mut dyn Write, path: &Path) -> Result<(), Failure> {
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

    /// The row of JSON Lines, with `steps`. They are null, with an `error`, unless the board has one solution and its
    /// steps are not too many.
    fn trace(&self, split: Split, source: &Source, example: &Example, line: &mut Vec<u8>) -> serde_json::Result<()> {
        line.clear();
        serde_json::to_writer(&mut *line, &json_row(split, source, example))?;
        // In place of the closing brace.
        line.pop();
        line.extend_from_slice(b",\"steps\":");
        let steps = example.flags.is_unique().then(|| example.steps(self.dataset.puzzle, Detail::Words));
        match steps.unwrap_or_else(|| Err("it does not have just one solution".into())) {
            Ok(steps) => write_json(&steps, line),
            Err(cause) => {
                line.extend_from_slice(b"null,\"error\":");
                serde_json::to_writer(&mut *line, &cause)?;
            }
        }
        line.extend_from_slice(b"}\n");
        Ok(())
    }
}
