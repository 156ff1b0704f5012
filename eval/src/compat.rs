//! Released items that the product has moved on from.
#![allow(deprecated)]

use crate::compare::Figures;
use crate::outside::{self, Boards, Coding, Entry, Event, Row};
use crate::report::{Assessment, Summary, write_page};
use crate::run::{Metric, RunRecord, TrainedOn};
use crate::weights::Provenance;
use crate::{Evaluation, Exam, ExamOptions, Result, Score, Subject};
use gridsmith_data::{Dataset, Input, InputFile, Settings, Split};
use gridsmith_puzzles::text::{Format, ReadOptions};
use gridsmith_puzzles::{Grid, Puzzle, Size, by_name};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::{Path, PathBuf};

#[deprecated(note = "use outside::Boards")]
pub fn read_boards(
    puzzle: &'static dyn Puzzle,
    input: &Input,
    format: Format,
    check: &(dyn Fn(&Grid) -> Result<(), String> + Sync),
    tell: &dyn Fn(String),
) -> Result<Vec<Entry>> {
    Ok(Boards::open(puzzle, InputFile::new(input.clone(), &ReadOptions::new(format, None)), None)?.read(check, tell)?)
}

#[deprecated(note = "use outside::Boards")]
pub fn dataset_boards(puzzle: &dyn Puzzle, folder: &Path, only: Option<Split>) -> Result<Vec<Entry>> {
    let input = InputFile::new(Input::Path(folder.into()), &ReadOptions::default());
    Ok(Boards::open(by_name(puzzle.facts().name)?, input, only)?.read(&|_| Ok(()), &drop)?)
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
        // The released settings cannot hold the later flags, which the run's own record has.
        let stored = RunRecord::read(run).ok().filter(|stored| Config::from(stored.clone()) == *config);
        let record = stored.unwrap_or_else(|| config.clone().into());
        Ok(ExamOptions::from(self.clone()).evaluate(run, &record, subject, tell)?.evaluation)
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
    fn from(Assessment { name, config, metrics, examined, replay, .. }: Assessment) -> Run {
        Run { name, config: config.into(), metrics, evaluation: examined.evaluation, replay }
    }
}

#[deprecated(note = "use report::write_page")]
pub fn write(path: &Path, runs: &[Run], studies: &[(String, Figures)]) -> Result<()> {
    let assessment = |run: &Run| Assessment {
        replay: run.replay.clone(),
        ..Assessment::new(
            &run.name,
            run.config.clone().into(),
            run.metrics.clone(),
            run.evaluation.clone().into(),
            Provenance::default(),
        )
    };
    let runs: Vec<Assessment> = runs.iter().map(assessment).collect();
    Ok(write_page(path, &runs, &Summary::new(&runs, Vec::new())?, studies)?)
}

#[deprecated(note = "use run::RunRecord")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Config {
    pub format: u32,
    pub puzzle: String,
    pub model: String,
    pub parameters: usize,
    pub architecture: Value,
    pub training: Value,
    pub dataset: Seen,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inherited: Vec<Seen>,
}

#[deprecated(note = "use run::TrainedOn")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seen {
    #[serde(default)]
    pub path: Option<PathBuf>,
    #[serde(default)]
    pub relative_path: Option<PathBuf>,
    pub identity: String,
    pub settings: Settings,
    pub sizes: Vec<Size>,
    pub limit: Option<u64>,
    pub boards: u64,
}

impl From<Seen> for TrainedOn {
    fn from(Seen { path, relative_path, identity, settings, sizes, limit, boards }: Seen) -> Self {
        TrainedOn { path, relative_path, identity, sizes, limit, boards, ..TrainedOn::unplaced(settings.into()) }
    }
}

impl From<TrainedOn> for Seen {
    fn from(TrainedOn { path, relative_path, identity, settings, sizes, limit, boards, .. }: TrainedOn) -> Self {
        Seen { path, relative_path, identity, settings: settings.into(), sizes, limit, boards }
    }
}

/// Converts between the released and the present form of the record. A `$newer` field stays empty.
macro_rules! convert {
    ($from:ident, $to:ident $(, $newer:ident)*) => {
        impl From<$from> for $to {
            fn from(from: $from) -> Self {
                let $from { format, puzzle, model, parameters, architecture, training, dataset, inherited, .. } = from;
                let (dataset, inherited) = (dataset.into(), inherited.into_iter().map(Into::into).collect());
                Self { format, puzzle, model, parameters, architecture, training, dataset, inherited, $($newer: Default::default()),* }
            }
        }
    };
}
convert!(Config, RunRecord, started_from, mixed);
convert!(RunRecord, Config);

impl Config {
    pub fn read(run: &Path) -> Result<Config> {
        RunRecord::read(run).map(Config::from)
    }

    pub fn puzzle(&self) -> Result<&'static dyn Puzzle> {
        Ok(by_name(&self.puzzle)?)
    }
}

impl Seen {
    pub fn new(dataset: &Dataset, limit: Option<u64>, run: &Path) -> Result<Seen> {
        TrainedOn::new(dataset, limit, run).map(Seen::from)
    }

    pub fn placed(self, folder: &Path, run: &Path) -> Result<Seen> {
        TrainedOn::from(self).placed(folder, run).map(Seen::from)
    }

    pub fn find(&self, run: &Path, hint: Option<&Path>) -> Option<Dataset> {
        TrainedOn::from(self.clone()).find(run, hint)
    }
}
