//! Light Up's own settings.

use crate::{Flag, Size, Span, Style, Symmetry};
use serde_with::{DeserializeFromStr, SerializeDisplay};
use std::fmt;
use std::str::FromStr;

pub(crate) const WALLS: Flag =
    Flag::new::<Walls>("walls", "Light Up's walls: 10, 5..15, 20% or 15%..30% [default: 15%..30%]").always_written();
pub(super) const PLACEMENT: Flag = Flag::new::<Placement>(
    "placement",
    "Where Light Up's bulbs go: natural, as in published boards, or walls-first [default: natural]",
)
.formerly("walls-first");
const DEFAULT_WALLS: Walls = Walls::Percent(Span { low: 15.0, high: 30.0 });

#[derive(Clone, Copy, Debug, PartialEq, SerializeDisplay, DeserializeFromStr)]
pub enum Walls {
    Count(Span<usize>),
    Percent(Span<f64>),
}

impl FromStr for Walls {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if !text.ends_with('%') {
            return text.parse().map(Walls::Count);
        }
        match text.replace('%', "").parse::<Span<f64>>()? {
            share if share.low >= 0.0 && share.high <= 100.0 => Ok(Walls::Percent(share)),
            _ => Err("a share of walls must lie between 0% and 100%".into()),
        }
    }
}

impl fmt::Display for Walls {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Walls::Count(count) => count.fmt(f),
            Walls::Percent(share) => write!(f, "{}%", share.to_string().replace("..", "%..")),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum Placement {
    /// Any unlit cell is as likely as another to get the next bulb.
    #[default]
    Natural,
    /// The cells beside walls get theirs first.
    WallsFirst,
}

impl FromStr for Placement {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named = [Placement::Natural, Placement::WallsFirst].into_iter().find(|known| known.to_string() == text);
        named.ok_or("the placements are natural and walls-first".into())
    }
}

pub(super) fn placement(style: &Style) -> Placement {
    style.own.get(&PLACEMENT).unwrap_or_default()
}

pub(super) fn complete(style: &mut Style, size: Size) -> Result<(), String> {
    style.own.set(&PLACEMENT, Some(placement(style)));
    let walls = style.own.get(&WALLS).unwrap_or(DEFAULT_WALLS);
    style.own.set(&WALLS, Some(walls));
    if wall_counts(style, size).is_empty() {
        let turned = if style.symmetry == Symmetry::None { "" } else { " and keep its --symmetry" };
        return Err(format!("a {size} board cannot have --walls {walls}{turned}, with a white cell left"));
    }
    Ok(())
}

/// The numbers of walls to choose from.
pub(super) fn wall_counts(style: &Style, size: Size) -> Vec<usize> {
    let allowed = |count: &usize| *count < size.cells() && style.symmetry.allows(size, *count);
    match style.own.get(&WALLS).unwrap_or(DEFAULT_WALLS) {
        Walls::Count(span) => (span.low..=span.high.min(size.cells())).filter(allowed).collect(),
        Walls::Percent(span) => {
            let [low, high] = [span.low, span.high].map(|percent| percent * size.cells() as f64 / 100.0);
            let inside: Vec<usize> = (low.ceil() as usize..=high as usize).filter(allowed).collect();
            if !inside.is_empty() || span.low == 100.0 {
                return inside;
            }
            // A share is rarely a whole number of walls, so it stands for the nearest one.
            let distance = |count: &usize| (*count as f64 - (low + high) / 2.0).abs();
            let near = ((low as usize).saturating_sub(4)..high as usize + 5).filter(allowed);
            near.min_by(|a, b| distance(a).total_cmp(&distance(b))).into_iter().collect()
        }
    }
}
