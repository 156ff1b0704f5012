//! The flags of all networks together, as `train` takes them. Each network declares its own, in its own file.

use crate::design::{Brief, Design, NetworkFlags};
use crate::{NETWORKS, Net, NetworkKind};
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use gridsmith_data::Result;
use serde_json::Value;

impl NetworkKind {
    fn arguments(&self) -> Vec<Arg> {
        (self.flags)(Command::new(self.name)).get_arguments().cloned().collect()
    }

    fn takes(&self, flag: &str) -> bool {
        self.arguments().iter().any(|argument| argument.get_long() == Some(flag))
    }

    pub fn design(&self, brief: &Brief) -> Result<Design> {
        if let Some(flag) = brief.flags.0.keys().find(|flag| !self.takes(flag)) {
            let takers: Vec<&str> = NETWORKS.iter().filter(|kind| kind.takes(flag)).map(|kind| kind.name).collect();
            return Err(format!("--{flag} applies only to {}, and not to {}", takers.join(", "), self.name).into());
        }
        let design = (self.design)(brief)?;
        Net::check(&*design.network, brief.puzzle)?;
        brief.sizes.iter().try_for_each(|&size| design.network.check_size(brief.puzzle, size))?;
        Ok(design)
    }
}

impl NetworkFlags {
    /// Takes the shape of the model that training starts from, where no flag gives another.
    pub fn or_shape_of(&self, kind: &NetworkKind, architecture: &Value) -> NetworkFlags {
        let mut flags = self.0.clone();
        for (name, value) in architecture.as_object().into_iter().flatten() {
            if kind.takes(name) && !matches!(value, Value::Null | Value::Bool(false)) {
                flags.entry(name.clone()).or_insert(value.as_str().map_or_else(|| value.to_string(), String::from));
            }
        }
        NetworkFlags(flags)
    }

    /// Each flag once, with what it means to each network that takes it.
    fn arguments() -> Vec<Arg> {
        let mut all: Vec<(Arg, Vec<String>)> = Vec::new();
        for argument in NETWORKS.iter().flat_map(|kind| kind.arguments()) {
            let defaults = argument.get_default_values().iter().filter(|_| argument.get_action().takes_values());
            let default: String = defaults.map(|value| format!(" [default: {}]", value.display())).collect();
            let help = argument.get_help().map(|help| format!("{help}{default}"));
            match all.iter_mut().find(|(known, _)| known.get_id() == argument.get_id()) {
                Some((_, lines)) => lines.extend(help.filter(|help| !lines.contains(help))),
                None => all.push((argument, help.into_iter().collect())),
            }
        }
        let merged = |(argument, lines): (Arg, Vec<String>)| {
            argument.default_value(None).help(lines.join("\n")).help_heading("Network")
        };
        all.into_iter().map(merged).collect()
    }
}

impl Args for NetworkFlags {
    fn augment_args(command: Command) -> Command {
        command.args(NetworkFlags::arguments())
    }

    fn augment_args_for_update(command: Command) -> Command {
        NetworkFlags::augment_args(command)
    }
}

impl FromArgMatches for NetworkFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |argument: Arg| {
            let value = matches.get_raw(argument.get_id().as_str())?.next()?.to_string_lossy();
            Some((argument.get_long()?.to_string(), value.into_owned())).filter(|(_, value)| value != "false")
        };
        Ok(NetworkFlags(NetworkFlags::arguments().into_iter().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        NetworkFlags::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
