//! Sudoku's own settings.

use crate::{BoardKind, Flag, Size, Span, Style};
use serde_with::{DeserializeFromStr, SerializeDisplay};
use std::fmt;
use std::str::FromStr;

pub(crate) const CLUES: Flag =
    Flag::new::<Clues>("clues", "Sudoku's clues: minimal, 30 or 22..40 [default: minimal up to 9x9]").always_written();

#[derive(Clone, Copy, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
pub enum Clues {
    Minimal,
    Count(Span<usize>),
}

impl FromStr for Clues {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text == "minimal" { Ok(Clues::Minimal) } else { text.parse().map(Clues::Count) }
    }
}

impl fmt::Display for Clues {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Clues::Minimal => f.write_str("minimal"),
            Clues::Count(count) => count.fmt(f),
        }
    }
}

pub(super) fn clues(style: &Style) -> Option<Clues> {
    style.own.get(&CLUES)
}

/// Asks for so many blanks, by way of the clues.
pub(super) fn set_blanks(style: &mut Style, blanks: &str) -> Result<(), String> {
    let [size] = style.sizes(&super::Sudoku)?[..] else { return Err("blanks needs one --size".into()) };
    let blanks: usize = blanks.parse().map_err(|_| "blanks must be a whole number")?;
    let clues = size.cells().checked_sub(blanks).ok_or("the board has fewer cells than that")?;
    style.own.set(&CLUES, Some(Clues::Count(Span { low: clues, high: clues })));
    Ok(())
}

/// A clue count that is quick to reach: the default above 9x9, and for boards that need not be unique.
fn quick_clues(side: usize) -> usize {
    match side {
        12 => 60,
        16 => 120,
        25 => 336,
        _ => side * side / 10 * 4,
    }
}

/// The clue counts to choose from, or `None` for minimal boards.
pub(super) fn clue_counts(style: &Style, size: Size) -> Option<Vec<usize>> {
    let unique = style.boards == BoardKind::Unique;
    let span = match clues(style) {
        Some(Clues::Count(span)) => span,
        None if !unique || (size.rows > 9 && style.difficulty.is_none()) => {
            Span { low: quick_clues(size.rows), high: quick_clues(size.rows) }
        }
        _ => return None,
    };
    // Proved for these sides. For the others, all digits but one must appear.
    let fewest = match size.rows {
        _ if !unique => 0,
        4 => 4,
        6 => 8,
        9 => 17,
        side => side - 1,
    };
    let counts = span.low.max(fewest)..=span.high.min(size.cells() - 1);
    Some(counts.filter(|&count| style.symmetry.allows(size, count)).collect())
}

pub(super) fn complete(style: &mut Style, size: Size) -> Result<(), String> {
    let unique = style.boards == BoardKind::Unique;
    if clues(style) == Some(Clues::Minimal) && !unique {
        return Err("--clues minimal needs --boards unique".into());
    }
    if style.sizes(&super::Sudoku)?.iter().all(|&size| clue_counts(style, size).is_none()) {
        style.own.set(&CLUES, Some(Clues::Minimal));
    }
    match (clues(style), clue_counts(style, size)) {
        (Some(clues), Some(counts)) if counts.is_empty() => Err(format!(
            "no {size} Sudoku has --clues {clues} with these settings: it needs a blank, a count that its --symmetry \
             allows, and enough clues for one solution (17 at 9x9)"
        )),
        (_, Some(counts)) if unique && size.rows == 9 && counts == [17] => Err("17 clues are out of reach: only \
            49,158 different Sudoku have so few, and no random search finds one. Ask for --clues 20 or more, or import a \
            published list"
            .into()),
        _ => Ok(()),
    }
}
