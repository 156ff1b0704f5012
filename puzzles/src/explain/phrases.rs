//! The pieces that a puzzle gives for a sentence.

use crate::Size;
use std::borrow::Cow;

/// A rule in a player's words.
///
/// Its text may have gaps. `{place}` and `{value}` are those of its clue. Of the cells that it counts, `{first}` and
/// `{last}` are two, `{row}`, `{column}` and `{digit}` are the first one's, `{line}` has them all, and `{yes}` and
/// `{no}` are those that it counts with that value.
pub(crate) struct Why {
    /// Where no more may hold, and where no fewer may.
    names: [&'static str; 2],
    pub(super) text: &'static str,
}

impl Why {
    /// For a rule that only the check has.
    pub const NONE: Why = Why::new("", "");

    pub const fn new(name: &'static str, text: &'static str) -> Why {
        Why { names: [name, name], text }
    }

    /// With a name for ruling out, and another for filling in.
    pub const fn two_sided(names: [&'static str; 2], text: &'static str) -> Why {
        Why { names, text }
    }

    pub(super) fn name(&self, is_upper: bool) -> &'static str {
        self.names[usize::from(!is_upper)]
    }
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

    pub(super) fn plural_verb(&self) -> Option<&'static str> {
        [("is", "are"), ("is not", "are not"), ("has", "have")]
            .iter()
            .find(|pair| pair.0 == self.verb)
            .map(|pair| pair.1)
    }
}

pub(crate) fn cell_name(size: Size, cell: usize) -> String {
    format!("r{}c{}", cell / size.cols + 1, cell % size.cols + 1)
}
