//! The subcommands, and the flags that all have.

use crate::commands::*;
use crate::exit::Exit;
use clap::{CommandFactory, Parser, Subcommand};
use gridsmith_puzzles::STACK_BYTES;
use std::ffi::OsString;

/// Generate logic puzzles, train networks on them, and score the answers by the rules
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:\n  gridsmith run lightup\n  gridsmith solve hitori 221/212/232\n\n\
    Exit status: 0 done; 1 ran, but found a fault, an invalid record or a board with no solution; 2 could not run"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use [default: all cores]
    #[arg(long, global = true, value_name = "T", value_parser = clap::value_parser!(u16).range(1..=4096), help_heading = "Machine")]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    Puzzles(puzzles::Puzzles),
    Generate(generate::Generate),
    Merge(merge::Merge),
    Inspect(inspect::Inspect),
    Verify(verify::Verify),
    Import(import::Import),
    Export(export::Export),
    Solve(solve::Solve),
    Score(score::Score),
    Compare(compare::Compare),
    Train(train::Train),
    Eval(eval::Eval),
    Report(report::Report),
    Doctor(doctor::Doctor),
    Completions(completions::Completions),
}

impl Cli {
    fn run(self) -> anyhow::Result<Exit> {
        let threads = self.threads.map_or(0, usize::from);
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .stack_size(STACK_BYTES)
            .use_current_thread()
            .build_global()?;
        match self.command {
            Command::Run(command) => command.run(),
            Command::Puzzles(command) => command.run(),
            Command::Generate(command) => command.run(),
            Command::Merge(command) => command.run(),
            Command::Inspect(command) => command.run(),
            Command::Verify(command) => command.run(),
            Command::Import(command) => command.run(),
            Command::Export(command) => command.run(),
            Command::Solve(command) => command.run(),
            Command::Score(command) => command.run(),
            Command::Compare(command) => command.run(),
            Command::Train(command) => command.run(),
            Command::Eval(command) => command.run(),
            Command::Report(command) => command.run(),
            Command::Doctor(command) => command.run(),
            Command::Completions(command) => command.run(Cli::command()),
        }
    }
}

/// Runs the command, whose own name comes first, and returns its exit status. A process can do this only once.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(usage) if !usage.use_stderr() => usage.exit(),
        // It quotes the user's words.
        Err(usage) => {
            usage.to_string().lines().for_each(crate::console::note);
            return Exit::CouldNotRun as u8;
        }
    };
    #[cfg(feature = "networks")]
    let ended = crate::out_of_memory::as_error(|| cli.run());
    #[cfg(not(feature = "networks"))]
    let ended = cli.run();
    ended.unwrap_or_else(Exit::reporting) as u8
}
