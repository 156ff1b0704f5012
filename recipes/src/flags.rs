//! The flags of `run`, and a table of TOML as those of another command.

use anyhow::{Result, bail};
use clap::Args;
use toml::{Table, Value};

pub(crate) fn folder_name(name: String) -> Result<String> {
    let plain = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    if plain { Ok(name) } else { bail!("'{name}' names a folder, so it may hold only letters, digits, - and _") }
}

pub(crate) fn named_tables(tables: Table) -> Result<Vec<(String, Table)>> {
    let named = |(name, value): (String, Value)| match value {
        Value::Table(table) => Ok((folder_name(name)?, table)),
        _ => bail!("'{name}' must be a table of flags"),
    };
    tables.into_iter().map(named).collect()
}

pub(crate) fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text_of).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

pub(crate) fn arguments(table: &Table) -> Vec<String> {
    let argument = |(key, value): (&String, &Value)| {
        let flag = format!("--{}", key.replace('_', "-"));
        match value {
            Value::Boolean(given) => given.then_some(flag),
            other => Some(format!("{flag}={}", text_of(other))),
        }
    };
    table.iter().filter_map(argument).collect()
}

pub(crate) fn parse_flags<T: Args>(table: &Table) -> Result<T> {
    Ok(gridsmith_data::parse_flags(arguments(table))?)
}

/// The flags of `run`.
#[derive(Args, Default)]
pub struct RunOptions {
    /// The training time of all its models together
    #[arg(long, value_name = "M")]
    pub minutes: Option<f64>,
    /// Let each plot of shares cover only the shares that it shows, and not 0 to 100%
    #[arg(long)]
    pub zoom: bool,
    /// The runs that train, and sit their exams, side by side. They share the threads and the GPUs [default: as many as fit]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096), help_heading = "Machine")]
    pub jobs: Option<u16>,
    #[arg(skip)]
    pub device: String,
}
