//! The settings that belong to one puzzle. Everything else carries them as text, and only that puzzle decodes them.

use crate::{PUZZLES, Puzzle};
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

/// A flag of `generate` that a puzzle defines.
#[derive(Clone, Copy)]
pub struct Flag {
    name: &'static str,
    help: &'static str,
    /// Refuses a value, or gives it as it is always written.
    normalise: fn(&str) -> Result<String, String>,
    /// What the first generator did, if it did not have this flag.
    former: Option<&'static str>,
    /// Format 1 has a null for it in the settings of every puzzle.
    is_always_written: bool,
}

impl Flag {
    /// A flag whose value is a `T`.
    pub const fn new<T: FromStr<Err = String> + Display>(name: &'static str, help: &'static str) -> Flag {
        Flag {
            name,
            help,
            normalise: |text| text.parse::<T>().map(|value| value.to_string()),
            former: None,
            is_always_written: false,
        }
    }

    pub(crate) const fn always_written(self) -> Flag {
        Flag { is_always_written: true, ..self }
    }

    pub(crate) const fn formerly(self, value: &'static str) -> Flag {
        Flag { former: Some(value), ..self }
    }

    fn all() -> impl Iterator<Item = &'static Flag> {
        PUZZLES.iter().flat_map(|puzzle| puzzle.flags())
    }
}

/// The values of the flags that were given, by name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OwnSettings(BTreeMap<&'static str, String>);

impl OwnSettings {
    /// Sets the flag of this name, whichever puzzle's it is. `None` if there is no such flag.
    pub fn parse(&mut self, name: &str, text: &str) -> Option<Result<(), String>> {
        let flag = Flag::all().find(|flag| flag.name == name)?;
        Some((flag.normalise)(text).map(|value| self.set(flag, Some(value))))
    }

    pub fn set(&mut self, flag: &Flag, value: Option<impl Display>) {
        match value {
            Some(value) => self.0.insert(flag.name, value.to_string()),
            None => self.0.remove(flag.name),
        };
    }

    pub(crate) fn fill_in_former(&mut self, flag: &Flag) {
        if let Some(former) = flag.former {
            self.0.entry(flag.name).or_insert(former.into());
        }
    }

    /// `T` must be the flag's own type.
    pub fn get<T: FromStr>(&self, flag: &Flag) -> Option<T> {
        self.0.get(flag.name)?.parse().ok()
    }

    /// The names of the flags that are set.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied()
    }

    /// The names and the values of the flags that are set.
    pub fn pairs(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.0.iter().map(|(name, value)| (*name, value.as_str()))
    }

    pub(crate) fn check_belongs_to(&self, puzzle: &(impl Puzzle + ?Sized)) -> Result<(), String> {
        let is_foreign = |name| puzzle.flags().iter().all(|flag| flag.name != name);
        self.names().try_for_each(|name| puzzle.facts().refuse(name, is_foreign(name)))
    }
}

impl Serialize for OwnSettings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let written = Flag::all().filter(|flag| flag.is_always_written || self.0.contains_key(flag.name));
        serializer.collect_map(written.map(|flag| (flag.name, self.0.get(flag.name))))
    }
}

impl<'de> Deserialize<'de> for OwnSettings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut own = OwnSettings::default();
        for (name, value) in serde_json::Map::deserialize(deserializer)? {
            if !value.is_null() {
                let text = value.as_str().map_or_else(|| value.to_string(), String::from);
                own.parse(&name, &text).transpose().map_err(de::Error::custom)?;
            }
        }
        Ok(own)
    }
}

impl Args for OwnSettings {
    fn augment_args(command: Command) -> Command {
        command.args(
            Flag::all().map(|flag| Arg::new(flag.name).long(flag.name).help(flag.help).value_parser(flag.normalise)),
        )
    }

    fn augment_args_for_update(command: Command) -> Command {
        OwnSettings::augment_args(command)
    }
}

impl FromArgMatches for OwnSettings {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |flag: &Flag| Some((flag.name, matches.get_one::<String>(flag.name)?.clone()));
        Ok(OwnSettings(Flag::all().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.extend(OwnSettings::from_arg_matches(matches)?.0);
        Ok(())
    }
}
