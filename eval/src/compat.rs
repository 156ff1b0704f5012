//! Released items that the product has moved on from.
#![allow(deprecated)]

use crate::compare::Figures;
use crate::outside::{self, Boards, Coding, Entry, Event, Row};
use crate::report::{Assessment, write_page};
use crate::run::{Config, Metric};
use crate::weights::Provenance;
use crate::{Evaluation, Exam, ExamOptions, Result, Score, Subject};
use gridsmith_data::{Input, InputFile, Split};
use gridsmith_puzzles::text::{Format, ReadOptions};
use gridsmith_puzzles::{Grid, Puzzle, by_name};
use std::path::Path;

#[deprecated(note = "use outside::Boards")]
pub fn read_boards(
    puzzle: &'static dyn Puzzle,
    input: &Input,
    format: Format,
    check: &(dyn Fn(&Grid) -> Result<(), String> + Sync),
    tell: &dyn Fn(String),
) -> Result<Vec<Entry>> {
    Boards::open(puzzle, InputFile::new(input.clone(), &ReadOptions::new(format, None)), None)?.read(check, tell)
}

#[deprecated(note = "use outside::Boards")]
pub fn dataset_boards(puzzle: &dyn Puzzle, folder: &Path, only: Option<Split>) -> Result<Vec<Entry>> {
    let input = InputFile::new(Input::Path(folder.into()), &ReadOptions::default());
    Boards::open(by_name(puzzle.facts().name)?, input, only)?.read(&|_| Ok(()), &drop)
}

#[deprecated(note = "use outside::Scored")]
pub struct Marked {
    pub score: Score,
    pub rows: Vec<Row>,
    pub invalid: usize,
}

#[deprecated(note = "use outside::score")]
pub fn mark(puzzle: &'static dyn Puzzle, entries: Vec<Entry>, path: &Path, tell: &dyn Fn(String)) -> Result<Marked> {
    let input = if path == Path::new("-") { Input::Stdin } else { Input::Path(path.into()) };
    let mut rows = Vec::new();
    let mut listen = |event| {
        match event {
            Event::Row(row) => rows.push(row),
            Event::Warning(warning) => tell(format!("warning: {warning}")),
            _ => {}
        }
        Ok(())
    };
    let answers = InputFile::new(input, &ReadOptions::default());
    let scored = outside::score(&Boards::listed(puzzle, entries), answers, Coding::Codes, &mut listen)?;
    Ok(Marked { score: scored.score, rows, invalid: scored.invalid_records })
}

impl Exam {
    #[deprecated(note = "use ExamOptions::evaluate")]
    pub fn evaluate(
        &self,
        run: &Path,
        config: &Config,
        subject: &dyn Subject,
        tell: &dyn Fn(String),
    ) -> Result<Evaluation> {
        ExamOptions::from(self.clone()).evaluate(run, config, subject, tell)
    }
}

#[deprecated(note = "use report::Assessment")]
pub struct Run {
    pub name: String,
    pub config: Config,
    pub metrics: Vec<Metric>,
    pub evaluation: Evaluation,
    /// For a looped model: a board, and the answer after each loop.
    pub replay: Option<(Grid, Vec<Grid>)>,
}

impl From<Assessment> for Run {
    fn from(Assessment { name, config, metrics, evaluation, replay, .. }: Assessment) -> Run {
        Run { name, config, metrics, evaluation, replay }
    }
}

#[deprecated(note = "use report::write_page")]
pub fn write(path: &Path, runs: &[Run], studies: &[(String, Figures)]) -> Result<()> {
    let assessment = |run: &Run| Assessment {
        replay: run.replay.clone(),
        ..Assessment::new(
            &run.name,
            run.config.clone(),
            run.metrics.clone(),
            run.evaluation.clone(),
            Provenance::default(),
        )
    };
    write_page(path, &runs.iter().map(assessment).collect::<Vec<_>>(), studies)
}
