//! Boards with their step-by-step solutions, as JSON Lines.

use super::{Export, JsonRow, json_row};
use crate::{Example, Failure, InFile, Source, Split};
use gridsmith_puzzles::explain::{Step, Text};
use rayon::prelude::*;
use serde::Serialize;
use std::io::Write;
use std::path::Path;

/// The boards that each thread explains before their lines are written.
const BOARDS_A_THREAD: usize = 16;
/// Room for a usual line, for each cell of its board.
const BYTES_A_CELL: usize = 1024;

#[derive(Serialize)]
struct Trace<'a> {
    #[serde(flatten)]
    row: JsonRow<'a>,
    /// Null unless the board has one solution, and its steps are not too many.
    steps: Option<Vec<Step>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl Export<'_> {
    pub(super) fn write_traces(&self, out: &mut dyn Write, path: &Path) -> Result<(), Failure> {
        let batch_size = BOARDS_A_THREAD * rayon::current_num_threads();
        for split in self.splits() {
            let mut fault = Ok(());
            let mut rows = self.rows(split, &mut fault);
            while let batch @ [_, ..] = &rows.by_ref().take(batch_size).collect::<Vec<_>>()[..] {
                let lines = batch.par_iter().map(|(source, example)| self.trace(split, source, example));
                for line in lines.collect::<Vec<_>>() {
                    out.write_all(&line.in_file(path)?).in_file(path)?;
                }
            }
            drop(rows);
            fault?;
        }
        out.flush().in_file(path)
    }

    fn trace(&self, split: Split, source: &Source, example: &Example) -> serde_json::Result<Vec<u8>> {
        let (steps, error) = match example.flags.is_unique().then(|| example.steps(self.dataset.puzzle, Text::With)) {
            Some(Ok(steps)) => (Some(steps), None),
            Some(Err(cause)) => (None, Some(cause)),
            None => (None, Some("it does not have just one solution".into())),
        };
        let mut line = Vec::with_capacity(BYTES_A_CELL * example.board.cells.len());
        serde_json::to_writer(&mut line, &Trace { row: json_row(split, source, example), steps, error })?;
        line.push(b'\n');
        Ok(line)
    }
}
