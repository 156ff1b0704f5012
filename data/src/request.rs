//! Everything that decides a dataset's bytes.

use clap::{Args, ValueEnum};
use gridsmith_puzzles::search::{EXACT, Solver, Tuning};
use gridsmith_puzzles::{Puzzle, Size, Style, combine};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::{DeserializeFromStr, SerializeDisplay};
use std::fmt;
use std::str::FromStr;

const LABELER_EVALUATIONS: u64 = 10_000;

#[derive(Args, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// How many different boards to keep
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1 << 40))]
    pub count: u64,
    #[arg(long, default_value_t = 0, value_name = "K")]
    pub seed: u64,
    /// The percentages of train/val/test
    #[arg(long, default_value_t)]
    pub split: Shares,
    /// Count and keep only this split
    #[arg(long, value_enum)]
    pub only: Option<Split>,
    /// Boards in a shard [default: 65536, or fewer above 16x16]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1 << 24))]
    pub shard_size: Option<u64>,
    /// The solver that labels the boards
    #[arg(long, default_value = EXACT, value_name = "SOLVER")]
    pub labeler: String,
    /// The budget for a board of any labeller but exact [default: 10000]
    #[arg(long, value_name = "N")]
    pub evaluations: Option<u64>,
    #[command(flatten)]
    #[serde(flatten)]
    pub style: Style,
    #[command(flatten)]
    #[serde(default, skip_serializing_if = "is_default")]
    pub tuning: Tuning,
    /// Set if the boards came from files.
    #[arg(skip)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imported: Option<Imported>,
}

pub(crate) fn is_default(tuning: &Tuning) -> bool {
    *tuning == Tuning::default()
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Imported {
    /// The name and the SHA-256 of each file.
    pub files: Vec<(String, String)>,
    /// The split that all boards were put in, whatever their fingerprints.
    #[serde(rename = "as")]
    pub as_split: Option<Split>,
}

impl Request {
    /// The defaults, for this many boards.
    pub fn new(count: u64) -> Request {
        Request {
            count,
            seed: 0,
            split: Shares::default(),
            only: None,
            shard_size: None,
            labeler: EXACT.into(),
            evaluations: None,
            style: Style::default(),
            tuning: Tuning::default(),
            imported: None,
        }
    }

    /// Fills in the defaults, so that the same request is always written the same way, and refuses impossible ones.
    pub fn resolved(mut self, puzzle: &'static dyn Puzzle) -> Result<Request, String> {
        self.style = self.style.resolved(puzzle)?;
        let largest = self.style.sizes(puzzle)?.into_iter().max().unwrap_or(Size::square(1));
        self.shard_size = Some(self.boards_in_shard(largest));
        if self.labeler != EXACT {
            self.evaluations.get_or_insert(LABELER_EVALUATIONS);
        } else if self.evaluations.is_some() {
            return Err("--evaluations is the budget of a --labeler other than exact".into());
        }
        self.tuning.check_used(&[&self.solver(puzzle)?])?;
        match self.only {
            Some(split) if self.split.share(split) == 0.0 => {
                Err(format!("--split {} gives {split} no boards", self.split))
            }
            _ => Ok(self),
        }
    }

    /// Completes settings that were read from a file. Those of a later generator are complete already.
    pub fn complete_stored(&mut self, puzzle: &dyn Puzzle) {
        if self.imported.is_none() {
            self.style.follow_first_generator(puzzle);
        }
    }

    pub(crate) fn solver(&self, puzzle: &'static dyn Puzzle) -> Result<Solver, String> {
        Ok(Solver::new(puzzle, &self.labeler, &self.tuning, self.evaluations)?.seeded(self.seed))
    }

    /// The flags that may make boards easier to find, for a message.
    pub(crate) fn to_relax(&self) -> String {
        let shared = [self.style.effort.map(|_| "effort"), self.style.difficulty.map(|_| "difficulty"), Some("size")];
        self.style
            .own
            .names()
            .chain(shared.into_iter().flatten())
            .map(|name| format!("--{name}"))
            .collect::<Vec<_>>()
            .join(" or ")
    }

    /// By default an array of grids stays within 16 MiB, since a shard is built in memory.
    pub(crate) fn boards_in_shard(&self, size: Size) -> u64 {
        self.shard_size.unwrap_or(((1 << 24) / size.cells() as u64).min(65_536))
    }

    /// The split that a board with this fingerprint belongs to.
    pub fn split_of(&self, fingerprint: u64) -> Split {
        self.imported.as_ref().and_then(|imported| imported.as_split).unwrap_or_else(|| self.split.of(fingerprint))
    }
}

/// Names each field in which two sets of settings differ.
pub fn differences<T: Serialize>(there: &T, here: &T) -> Vec<String> {
    fn compare(name: &str, there: &Value, here: &Value, found: &mut Vec<String>) {
        if there.is_object() && here.is_object() {
            let keys: std::collections::BTreeSet<&String> =
                [there, here].into_iter().filter_map(Value::as_object).flat_map(|fields| fields.keys()).collect();
            keys.into_iter().for_each(|key| compare(key, &there[key], &here[key], found));
        } else if there != here {
            let [there, here] =
                [there, here].map(|value| if value.is_null() { "unset".into() } else { value.to_string() });
            found.push(format!("{} is {there} there and {here} here", name.replace('_', "-")));
        }
    }
    let [there, here] = [there, here].map(|value| serde_json::to_value(value).unwrap_or_default());
    let mut found = Vec::new();
    compare("the value", &there, &here, &mut found);
    found
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ValueEnum, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Split {
    Train,
    Val,
    Test,
}

impl Split {
    pub const ALL: [Split; 3] = [Split::Train, Split::Val, Split::Test];
}

/// The shares of the three splits, in hundredths of a percent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
pub struct Shares([u64; 3]);

impl Shares {
    const WHOLE: u64 = 10_000;

    pub fn share(self, split: Split) -> f64 {
        self.0[split as usize] as f64 / Self::WHOLE as f64
    }

    /// Frozen with the format. The test share lies at the top, so a smaller one is part of a larger one.
    pub fn of(self, fingerprint: u64) -> Split {
        match combine(fingerprint, 0) % Self::WHOLE {
            place if place < self.0[0] => Split::Train,
            place if place < self.0[0] + self.0[1] => Split::Val,
            _ => Split::Test,
        }
    }
}

impl Default for Shares {
    fn default() -> Shares {
        Shares([8000, 1000, 1000])
    }
}

impl FromStr for Shares {
    type Err = String;

    fn from_str(text: &str) -> Result<Shares, String> {
        let hundredths = |part: &str| {
            let share = 100.0 * part.trim().parse::<f64>().ok().filter(|share| (0.0..=100.0).contains(share))?;
            ((share - share.round()).abs() < 1e-6).then_some(share.round() as u64)
        };
        let shares = text.split('/').map(hundredths).collect::<Option<Vec<u64>>>();
        let shares = shares.and_then(|shares| <[u64; 3]>::try_from(shares).ok());
        let shares = shares.filter(|shares| shares.iter().sum::<u64>() == Self::WHOLE);
        shares.map(Shares).ok_or("give three percentages that add up to 100, such as 80/10/10".into())
    }
}

impl fmt::Display for Shares {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.map(|share| (share as f64 / 100.0).to_string()).join("/"))
    }
}

/// One of several shares of a dataset's work, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
pub struct Part {
    pub number: u32,
    pub of: u32,
}

impl Part {
    /// Its candidates. Together the parts try as many as would do if none failed or repeated.
    pub(crate) fn candidates(self, settings: &Request) -> std::ops::Range<u64> {
        let share = settings.only.map_or(1.0, |split| settings.split.share(split));
        let total = (settings.count as f64 / share).ceil() as u128;
        let border = |number: u32| (total * u128::from(number) / u128::from(self.of)) as u64;
        border(self.number - 1)..border(self.number)
    }
}

impl FromStr for Part {
    type Err = String;

    fn from_str(text: &str) -> Result<Part, String> {
        let part = text
            .split_once('/')
            .and_then(|(number, of)| Some(Part { number: number.parse().ok()?, of: of.parse().ok()? }));
        let part = part.filter(|part| (1..=part.of).contains(&part.number) && part.of <= 1_000_000);
        part.ok_or("give I/N with I from 1 to N, such as 1/8".into())
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}
