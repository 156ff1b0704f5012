use crate::console::{Console, say, say_json, table};
use crate::exit::Exit;
use crate::flags::{AnyPuzzle, puzzle_parser};
use anyhow::Result;
use gridsmith_eval::compare::CompareOptions;
use std::path::PathBuf;

/// Run solvers and models on the same boards over many seeds, and test the differences
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gridsmith compare lightup board.txt --solvers hill-climb,anneal,builtin\n  \
    gridsmith compare lightup --size 10 --solvers anneal --sweep temperature=0.5,1,2,4\n  \
    gridsmith compare sudoku --solvers backtrack,naked-twins --runs 1 --sweep blanks=20,30,40,50 --out runs/blanks")]
pub struct Compare {
    #[arg(value_parser = puzzle_parser())]
    puzzle: AnyPuzzle,
    /// Write compare.json, runs.csv and SVG plots here
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: CompareOptions,
}

impl Compare {
    pub fn run(self) -> Result<Exit> {
        let (study, invalid) =
            self.options.run(self.puzzle, self.out.as_deref(), gridsmith_models::contender, &Console)?;
        if self.json {
            say_json(&study)?;
        } else {
            say(study.tables().iter().map(|rows| table(rows)).collect::<Vec<_>>().join("\n\n"))?;
            say("\nAfter ± stands the standard deviation of the runs.")?;
        }
        Ok(Exit::after(invalid))
    }
}
