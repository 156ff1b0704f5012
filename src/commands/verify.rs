use crate::console::{self, note, say};
use crate::exit::Exit;
use crate::flags::{AnyPuzzle, puzzle_parser};
use anyhow::Result;
use gridsmith_data::overlap::{self, Remark};
use gridsmith_data::verify::verify;
use gridsmith_data::{Dataset, InputFile, LEAK};
use gridsmith_puzzles::text::{ReadOptions, printable};
use std::path::{Path, PathBuf};

/// Faults beyond these are only counted.
const LISTED: usize = 100;

/// Check a dataset's checksums, labels, uniqueness and splits, or find the boards and solutions that two sets share
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gridsmith verify runs/data\n  gridsmith verify runs/data benchmark.csv\n  gridsmith verify train.txt test.txt --puzzle sudoku"
)]
pub struct Verify {
    /// A dataset, or with OTHER a file too
    dir: PathBuf,
    /// A dataset or a file. Boards that both hold, even in disguise, count as faults
    other: Option<PathBuf>,
    /// The puzzle of two files [default: the one that they read as]
    #[arg(long, value_parser = puzzle_parser(), requires = "other")]
    puzzle: Option<AnyPuzzle>,
    #[command(flatten)]
    read: ReadOptions,
}

impl Verify {
    pub fn run(self) -> Result<Exit> {
        let mut faults = Vec::new();
        let mut count = 0;
        let mut fault = |cause: String| {
            count += 1;
            faults.extend((count <= LISTED).then_some(cause));
        };
        let Some(other) = self.other else {
            let dataset = Dataset::open(&self.dir)?;
            let (boards, bar) = (dataset.count(None), console::bar("Verifying", Some(dataset.count(None))));
            verify(&dataset, &|done| bar.set_position(done), &mut fault);
            drop(bar);
            faults.iter().try_for_each(|cause| say(printable(cause)))?;
            say(match count {
                0 => format!(
                    "{boards} boards verified: checksums, labels and flags are right, and none repeats within or between the splits"
                ),
                _ => format!("{count} faults found"),
            })?;
            return Ok(Exit::after(count));
        };
        let open = |argument: &Path| InputFile::from_argument(argument, &self.read)?.rereadable();
        let inputs = [open(&self.dir)?, open(&other)?];
        let puzzle = self.puzzle.map_or_else(|| overlap::common_puzzle(&inputs), Ok)?;
        let mut warnings = 0;
        let found = overlap::find(puzzle, &inputs, &mut |remark| match remark {
            Remark::Invalid(cause) => fault(cause),
            Remark::Warning(warning) if warnings < LISTED => {
                warnings += 1;
                note(format!("warning: {warning}"));
            }
            _ => {}
        })?;
        faults.iter().for_each(|cause| note(format!("warning: {cause}")));
        found
            .shared
            .iter()
            .try_for_each(|[first, second]| say(printable(&format!("{second} is the same puzzle as {first}"))))?;
        let ([first, second], [in_first, in_second]) = (inputs.each_ref().map(InputFile::name), found.boards);
        say(format!(
            "{} boards in common: {first} has {in_first} {} boards, and {second} has {in_second}",
            found.shared.len(),
            puzzle.facts().title
        ))?;
        let cause = if found.is_leak { format!(", which is no fair test: {LEAK}") } else { String::new() };
        say(format!("{} solutions in common{cause}", found.shared_solutions))?;
        Ok(Exit::after(count + found.shared.len() + usize::from(found.is_leak)))
    }
}
