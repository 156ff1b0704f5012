//! The pieces that a puzzle gives for a sentence. `words` lists the gaps that they may have.

use crate::Size;
use crate::engine::Rule;
use std::borrow::Cow;

/// A rule in a player's words.
pub(crate) struct Why {
    /// Where no more may hold, or where a connection leaves a cell out.
    upper: Saying,
    /// Where no fewer may hold, or where a connection needs a cell.
    lower: Saying,
}

impl Why {
    /// For a rule that only the check has, or that only states what the board shows.
    pub const NONE: Why = Why::either_way(Saying::at_a_glance("", "").unreported());

    pub const fn either_way(saying: Saying) -> Why {
        Why { upper: saying, lower: saying }
    }

    pub const fn new(name: &'static str, voice: Voice, inference: &'static str, breach: &'static str) -> Why {
        Why::either_way(Saying::new(name, voice, inference, breach))
    }

    pub const fn two_sided(upper: Saying, lower: Saying) -> Why {
        Why { upper, lower }
    }

    /// `inferences` are for a cell that is out of reach, and for one that is the only way.
    pub const fn connection(name: &'static str, inferences: [&'static str; 2], breach: &'static str) -> Why {
        Why::two_sided(
            Saying::new(name, Voice::Cause, inferences[0], breach),
            Saying::new(name, Voice::Cause, inferences[1], breach),
        )
    }

    /// See [`Saying::breaking`].
    pub const fn breaking(self, rule: Rule) -> Why {
        Why::two_sided(self.upper.breaking(rule), self.lower.breaking(rule))
    }

    /// See [`Saying::unreported`].
    pub const fn unreported(self) -> Why {
        Why::two_sided(self.upper.unreported(), self.lower.unreported())
    }

    /// A game reports it only once its count is missed by more than this.
    pub const fn with_leeway(self, leeway: i32) -> Why {
        Why::two_sided(Saying { leeway, ..self.upper }, Saying { leeway, ..self.lower })
    }

    pub fn side(&self, is_upper: bool) -> &Saying {
        if is_upper { &self.upper } else { &self.lower }
    }
}

/// One side of a rule.
#[derive(Clone, Copy)]
pub(crate) struct Saying {
    /// The `rule` of a step.
    pub(super) name: &'static str,
    pub voice: Voice,
    /// What follows from it, and why.
    pub(super) inference: &'static str,
    /// That it is broken.
    pub(super) breach: &'static str,
    breaks: Breaks,
    pub leeway: i32,
}

/// Which of the puzzle's violations a game reports.
#[derive(Clone, Copy)]
enum Breaks {
    Itself,
    Another(Rule),
    Nothing,
}

impl Saying {
    pub const fn new(name: &'static str, voice: Voice, inference: &'static str, breach: &'static str) -> Saying {
        Saying { name, voice, inference, breach, breaks: Breaks::Itself, leeway: 0 }
    }

    pub const fn at_a_glance(name: &'static str, breach: &'static str) -> Saying {
        Saying::new(name, Voice::Glance, "", breach)
    }

    pub const fn by_wave(self) -> Saying {
        Saying { voice: Voice::Wave, ..self }
    }

    /// For a rule about helpers: the violation that it stands for.
    pub const fn breaking(self, rule: Rule) -> Saying {
        Saying { breaks: Breaks::Another(rule), ..self }
    }

    /// A game says nothing of it, since it only follows from other rules.
    pub const fn unreported(self) -> Saying {
        Saying { breaks: Breaks::Nothing, ..self }
    }

    /// Its place in the puzzle's violations, given its own rule.
    pub fn violation(&self, rule: Rule) -> Option<usize> {
        match self.breaks {
            Breaks::Itself => Some(rule.number.into()),
            Breaks::Another(other) => Some(other.number.into()),
            Breaks::Nothing => None,
        }
    }
}

/// Which of a rule's deductions make one sentence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Voice {
    /// Those of one count.
    Count,
    /// Those of all the counts over the same cells, whatever the digit.
    Area,
    /// Those with the same premises.
    Cause,
    /// Those of one clue, with its other rules of this voice.
    Clue,
    /// Those of one wave.
    Wave,
    /// It turns helpers or ruled-out digits into cells. A cell ends the sentence that makes it plain, or else joins
    /// the others of its wave. A helper gets no sentence.
    Link,
    /// None: a player sees them in the grid.
    Glance,
}

/// What a puzzle's helpers are to a player.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Helpers {
    /// Things to speak of, such as the sides of a loop.
    Spoken,
    /// Claims on a cell, such as an island's. Only those that hold are worth a sentence.
    Claims,
    /// The inner workings of a clue, which are folded into the cells that they decide.
    Folded,
}

/// One clause, in three parts, so that alike ones can be said together.
pub(crate) struct Fact<'a> {
    pub(super) subject: Cow<'a, str>,
    pub(super) verb: &'static str,
    pub(super) object: Cow<'a, str>,
}

impl<'a> Fact<'a> {
    pub fn new(subject: impl Into<Cow<'a, str>>, verb: &'static str, object: impl Into<Cow<'a, str>>) -> Fact<'a> {
        Fact { subject: subject.into(), verb, object: object.into() }
    }
}

pub(crate) fn cell_name(size: Size, cell: usize) -> String {
    format!("r{}c{}", cell / size.cols + 1, cell % size.cols + 1)
}
