//! The flags of an exam.

use crate::run::weights::Kept;
use clap::{Args, ValueEnum};
use gridsmith_data::{Dataset, Example, Input, InputFile, Result, Split};
use gridsmith_puzzles::text::ReadOptions;
use gridsmith_puzzles::{Effort, Grade, Puzzle, Sizes, Span, by_name};
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

#[derive(Args, Clone, Debug, Default)]
pub struct Exam {
    /// Fresh boards to make [default: 10000 up to 8x8, 1000 up to 20x20, 200 for larger or graded ones; fewer for a looped model that fails many]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=10_000_000))]
    pub fresh: Option<u64>,
    /// The size of the fresh boards [default: the dataset's]
    #[arg(long)]
    pub size: Option<Sizes>,
    /// The grades of the fresh boards [default: the dataset's]
    #[arg(long)]
    pub difficulty: Option<Span<Grade>>,
    /// The seed of the fresh boards and of the guesses
    #[arg(long, default_value_t = 0, value_name = "K")]
    pub seed: u64,
    /// Boards to sample from train and from val [default: as many as the fresh ones, up to 2000]
    #[arg(long, value_name = "N")]
    pub sample: Option<u64>,
    /// Also score the test split of this dataset
    #[arg(long, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// Also score the boards of this file
    #[arg(long, value_name = "FILE")]
    pub boards: Option<String>,
    #[command(flatten)]
    pub read: ReadOptions,
    /// Limits on the loops for a board. The scores are those of the largest [default: 4,16,64,256,1024,4096]
    #[arg(long, value_name = "N,N,...", value_delimiter = ',', value_parser = clap::value_parser!(u64).range(1..))]
    pub loops: Vec<u64>,
    /// The split of --boards, where that is a dataset or its Parquet export [default: all]
    #[arg(long, value_enum, requires = "boards")]
    pub only: Option<Split>,
    /// The effort of the fresh boards, such as 100..200 or 2000.. [default: the dataset's]
    #[arg(long, value_name = "A..B")]
    pub effort: Option<Effort>,
    /// The modes in which to run a looped model
    #[arg(long, value_enum, default_value_t)]
    pub mode: ExamModes,
    /// For a generalist: the puzzle, which it need not have trained on. A report takes several [default: that of --data, or else its own]
    #[arg(long = "puzzle", value_name = "PUZZLE", value_delimiter = ',')]
    pub puzzles: Vec<String>,
    /// Run a network without its schedule: the heat of looped and the generalist, or the evidence of recurrent
    #[arg(long)]
    pub no_heat: bool,
    /// best has the lowest validation loss, and so hides overfitting
    #[arg(long, value_enum, default_value_t)]
    pub weights: Kept,
    /// The fresh boards that it has made, for the further runs that sit it.
    #[arg(skip)]
    pub(super) fresh_cache: Arc<Mutex<HashMap<String, Vec<Example>>>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum ExamModes {
    Network,
    Checked,
    #[default]
    Both,
}

impl Exam {
    /// The puzzles that it examines a run on, given the run's own.
    pub fn puzzles_for(&self, own: &[&str]) -> Result<Vec<&'static dyn Puzzle>> {
        let exported = self.boards.iter().map(|path| InputFile::new(Input::Path(path.into()), &Default::default()));
        let mut exported: Vec<&dyn Puzzle> = exported.flat_map(|input| input.exported_puzzles()).collect();
        let is_wanted = |name: &str| match self.puzzles.is_empty() {
            true => own.contains(&name),
            false => self.puzzles.iter().any(|wanted| wanted == name),
        };
        exported.retain(|puzzle| is_wanted(puzzle.facts().name));
        if !exported.is_empty() && self.data.is_none() {
            return Ok(exported);
        }
        let names: Vec<&str> = match &self.data {
            _ if !self.puzzles.is_empty() => self.puzzles.iter().map(String::as_str).collect(),
            Some(folder) => vec![Dataset::open(folder)?.puzzle.facts().name],
            None => own.to_vec(),
        };
        if names.len() > 1 && (self.boards.is_some() || self.data.is_some()) {
            return Err(
                format!("those boards are of one puzzle: name it with --puzzle, not {}", names.join(", ")).into()
            );
        }
        Ok(names.into_iter().map(by_name).collect::<Result<_, _>>()?)
    }
}
