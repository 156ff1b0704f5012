//! Reading flags as the command line would, so that a recipe or a Python call can never disagree with it.

use crate::Result;
use clap::{Args, Command};

pub fn parse_flags<T: Args>(flags: Vec<String>) -> Result<T> {
    let command = T::augment_args(Command::new("gridsmith").no_binary_name(true).disable_help_flag(true));
    command.try_get_matches_from(flags).and_then(|matches| T::from_arg_matches(&matches)).map_err(|error| {
        let text = error.to_string();
        let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        cause.split_whitespace().collect::<Vec<_>>().join(" ").into()
    })
}
