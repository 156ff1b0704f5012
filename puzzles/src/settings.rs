//! What kind of boards to make. Each setting reads and prints as it is written on the command line.

use crate::{Grade, OwnSettings, Puzzle, Size, View, combine};
use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};
use std::fmt;
use std::str::FromStr;

/// The boards to generate.
#[derive(Args, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[command(next_help_heading = "Boards")]
pub struct Style {
    /// 7, 10x18 (rows first), or a range of sides such as 8..14 [default: see `gridsmith puzzles`]
    #[arg(long)]
    pub size: Option<Sizes>,
    /// easy, medium, hard, expert, or an even mix such as medium..expert [default: any]
    #[arg(long)]
    pub difficulty: Option<Span<Grade>>,
    /// A range of effort, such as 100..200, or 2000.. for at least that [default: any]
    #[arg(long, value_name = "A..B")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effort: Option<Effort>,
    /// Steps of further search for more effort, once a board has its grade
    #[arg(long, default_value_t = 0, value_name = "STEPS", requires = "difficulty")]
    pub climb: u32,
    /// The turn that leaves a board's given cells in place
    #[arg(long, value_enum, default_value_t)]
    pub symmetry: Symmetry,
    #[command(flatten)]
    #[serde(flatten)]
    pub own: OwnSettings,
    /// How many solutions a board may have
    #[arg(long, value_enum, default_value_t)]
    pub boards: BoardKind,
}

impl Style {
    /// Fills in the puzzle's defaults, and refuses what no board could meet.
    pub fn resolved(mut self, puzzle: &dyn Puzzle) -> Result<Style, String> {
        self.size.get_or_insert(Sizes::One(Size::square(puzzle.facts().default_side)));
        if self.difficulty.is_some() && self.boards != BoardKind::Unique {
            return Err("only boards with one solution have a grade: drop --difficulty, or use --boards unique".into());
        }
        if self.effort.is_some() && self.boards != BoardKind::Unique {
            return Err("only boards with one solution have an effort: drop --effort, or use --boards unique".into());
        }
        self.own.check_belongs_to(puzzle)?;
        for size in self.sizes(puzzle)? {
            if self.symmetry == Symmetry::Quarter && size.rows != size.cols {
                return Err(format!("--symmetry quarter needs a square board, not {size}"));
            }
            self.check_effort(puzzle.area(size))?;
            puzzle.complete_style(&mut self, size)?;
        }
        Ok(self)
    }

    fn check_effort(&self, size: Size) -> Result<(), String> {
        /// By grade: well beyond any board that people or searches have found.
        const MOST_A_CELL: [usize; 4] = [1, 10, 25, 250];
        let grade = self.difficulty.map_or(Grade::Expert, |grades| grades.low);
        let most = MOST_A_CELL[grade as usize] * size.cells();
        match self.effort {
            Some(effort) if effort.least() as usize > most => {
                Err(format!("--effort {effort} is out of reach: the limit for {grade} {size} boards is {most}"))
            }
            _ => Ok(()),
        }
    }

    /// What the boards of a resolved style draw their random numbers from, given the user's seed. Two styles that drew
    /// the same numbers would make the same solutions under other clues, and so leak test boards into training.
    pub fn seed(&self, puzzle: &dyn Puzzle, seed: u64) -> u64 {
        // They are taken as they are stored, so that a new setting cannot be forgotten here.
        let mut settings = serde_json::json!(self);
        settings.sort_all_objects();
        if let Some(settings) = settings.as_object_mut() {
            settings.retain(|_, value| !value.is_null());
        }
        let kind = format!("{} {settings}", puzzle.facts().name);
        kind.bytes().fold(crate::mix(seed), |hash, byte| combine(hash, byte.into()))
    }

    /// Where a setting is left out that the first generator did not have, fills in what that generator did.
    pub fn follow_first_generator(&mut self, puzzle: &dyn Puzzle) {
        puzzle.flags().iter().for_each(|flag| self.own.fill_in_former(flag));
    }

    /// Whether a board is the end of a search, and so costs far more than a random one.
    pub fn is_searched(&self) -> bool {
        self.effort.is_some() || self.difficulty.is_some_and(|grades| grades.high > Grade::Easy)
    }

    /// The sizes that boards are drawn from, with any margin.
    pub fn sizes(&self, puzzle: &dyn Puzzle) -> Result<Vec<Size>, String> {
        let facts = puzzle.facts();
        match self.size.unwrap_or(Sizes::One(Size::square(facts.default_side))) {
            Sizes::One(area) => puzzle.check_size(puzzle.with_margin(area)).map(|()| vec![puzzle.with_margin(area)]),
            Sizes::Sides(Span { low, high }) => {
                let sizes = (low..=high.min(facts.max_side)).map(|side| puzzle.with_margin(Size::square(side)));
                let sizes: Vec<Size> = sizes.filter(|&size| puzzle.check_size(size).is_ok()).collect();
                if low == 0 || high > facts.max_side || sizes.is_empty() {
                    puzzle.check_size(puzzle.with_margin(Size::square(if low == 0 { low } else { high })))?;
                }
                Ok(sizes)
            }
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum BoardKind {
    /// Exactly one
    #[default]
    Unique,
    /// At least one
    Solvable,
    /// Unchecked, as in the Light Up paper: most have none
    Any,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Symmetry {
    #[default]
    None,
    Half,
    Quarter,
}

impl Symmetry {
    /// The cells that the turn exchanges with `cell`, itself first.
    pub(crate) fn orbit(self, size: Size, cell: usize) -> impl Iterator<Item = usize> + Clone {
        let turn = match self {
            Symmetry::None => None,
            Symmetry::Half => Some(View::HALF_TURN),
            Symmetry::Quarter => Some(View::QUARTER_TURN),
        };
        std::iter::successors(Some(cell), move |at| {
            Some(turn?.cell(size, (at / size.cols, at % size.cols))).filter(|&next| next != cell)
        })
    }

    /// The first cell of each orbit.
    pub(crate) fn leaders(self, size: Size) -> Vec<usize> {
        let mut leaders: Vec<usize> = (0..size.cells()).collect();
        leaders.retain(|&cell| self.orbit(size, cell).all(|other| other >= cell));
        leaders
    }

    pub(crate) fn order(self) -> usize {
        1 << self as usize
    }

    /// Whether whole orbits can cover just `count` cells. Only the centre, if there is one, stands alone.
    pub(crate) fn allows(self, size: Size, count: usize) -> bool {
        count <= size.cells() && count % self.order() <= size.cells() % 2
    }
}

/// A range that includes both ends: `8..14`, or `8` for one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
pub struct Span<T> {
    pub low: T,
    pub high: T,
}

impl<T: FromStr<Err: fmt::Display> + PartialOrd> FromStr for Span<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (low, high) = text.split_once("..").unwrap_or((text, text));
        let parse = |end: &str| end.trim().parse::<T>().map_err(|error| format!("cannot read '{end}': {error}"));
        let span = Span { low: parse(low)?, high: parse(high)? };
        if span.low <= span.high { Ok(span) } else { Err(format!("the range {text} must run from low to high")) }
    }
}

impl<T: fmt::Display + PartialEq> fmt::Display for Span<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.low == self.high { write!(f, "{}", self.low) } else { write!(f, "{}..{}", self.low, self.high) }
    }
}

/// A range of effort that includes both ends. Either may be left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
pub struct Effort(Span<u32>);

impl Effort {
    pub fn least(self) -> u32 {
        self.0.low
    }

    pub fn contains(self, effort: u32) -> bool {
        self.distance(effort) == 0
    }

    /// How far an effort lies outside the range.
    pub(crate) fn distance(self, effort: u32) -> u32 {
        effort.abs_diff(effort.clamp(self.0.low, self.0.high))
    }
}

impl FromStr for Effort {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let whole = match text.trim().split_once("..") {
            Some(("", high)) => format!("0..{high}"),
            Some((low, "")) => format!("{low}..{}", u32::MAX),
            _ => text.into(),
        };
        whole.parse().map(Effort)
    }
}

impl fmt::Display for Effort {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.high == u32::MAX { write!(f, "{}..", self.0.low) } else { self.0.fmt(f) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
pub enum Sizes {
    One(Size),
    Sides(Span<usize>),
}

impl FromStr for Sizes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let unreadable = |_| format!("'{text}' is not a size such as 7, 10x18 or 8..14");
        if let Some((rows, cols)) = text.split_once(['x', 'X']) {
            let (rows, cols) = (rows.parse().map_err(unreadable)?, cols.parse().map_err(unreadable)?);
            return Ok(Sizes::One(Size { rows, cols }));
        }
        let sides: Span<usize> = text.parse()?;
        Ok(if sides.low == sides.high { Sizes::One(Size::square(sides.low)) } else { Sizes::Sides(sides) })
    }
}

impl fmt::Display for Sizes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Sizes::One(size) => size.fmt(f),
            Sizes::Sides(sides) => sides.fmt(f),
        }
    }
}
