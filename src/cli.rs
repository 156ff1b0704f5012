//! The `gridsmith` command. Each subcommand has a file in `commands/`, which parses, calls and prints.

pub use crate::commands::AnswererFlags;
use crate::commands::*;
use anyhow::anyhow;
use clap::{Args, Parser, Subcommand};
use std::ffi::OsString;
use std::io;

/// Of each working thread, for the solvers that recurse.
pub(crate) const STACK_BYTES: usize = 8 << 20;

/// How a command ended. The number is its exit status.
#[derive(Clone, Copy)]
pub(crate) enum Exit {
    Done = 0,
    Faults = 1,
    CouldNotRun = 2,
    #[cfg(feature = "networks")]
    Interrupted = 130,
}

/// Generate logic puzzles, train networks on them, and score the answers by the rules
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:\n  gridsmith run lightup\n  gridsmith solve hitori 221/212/232\n\n\
    Exit status: 0 done; 1 ran, but found a fault, an invalid record or a board with no solution; 2 could not run"
)]
pub(crate) struct Cli {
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
            Command::Completions(command) => command.run(),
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
    let ended = crate::networks::as_error(|| cli.run());
    #[cfg(not(feature = "networks"))]
    let ended = cli.run();
    ended.unwrap_or_else(report) as u8
}

fn report(error: anyhow::Error) -> Exit {
    // Whoever was reading has all that they wanted.
    let mut io_errors = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    if io_errors.any(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return Exit::Done;
    }
    crate::console::note(format!("gridsmith: {error:#}"));
    #[cfg(feature = "networks")]
    if error.is::<crate::networks::Interrupted>() {
        return Exit::Interrupted;
    }
    Exit::CouldNotRun
}

/// Reads flags as the command line would, so that a recipe or a Python call can never disagree with it.
pub fn parse_flags<T: Args>(flags: Vec<String>) -> anyhow::Result<T> {
    let command = T::augment_args(clap::Command::new("gridsmith").no_binary_name(true).disable_help_flag(true));
    command.try_get_matches_from(flags).and_then(|matches| T::from_arg_matches(&matches)).map_err(|error| {
        let text = error.to_string();
        let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        anyhow!("{}", cause.split_whitespace().collect::<Vec<_>>().join(" "))
    })
}
