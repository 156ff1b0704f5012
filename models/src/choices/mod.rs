//! The encoding `choices`: a board goes in one-hot, and the network decides only its open cells. A cell's choice is
//! whether it gets the puzzle's mark, or else which digit. The rest of the answer is decoded as `looped`'s is.

#[cfg(feature = "torch")]
pub(crate) mod tensors;

use crate::error::Result;
use crate::{Blueprint, Defaults, Encoding, Network, NetworkFlags, Preferred};
use gridsmith_puzzles::{Puzzle, Size};
#[cfg(feature = "torch")]
pub(crate) use tensors::answerer;

pub(crate) const GIVEN: &str = "grid, decoding";

/// The highest code that boards of this size usually hold.
pub(crate) fn top_code(puzzle: &dyn Puzzle, size: Size) -> usize {
    let largest = usize::from(puzzle.largest_board_code(size));
    // Where labels have fewer codes than boards do, a board's numbers run up to its side.
    if largest < puzzle.label_codes(size) || puzzle.channels(size).is_some() {
        largest
    } else {
        size.rows.max(size.cols)
    }
}

/// The codes that go in and the choices that come out, for boards up to this size.
pub(crate) fn codes_and_classes(puzzle: &dyn Puzzle, size: Size) -> (usize, usize) {
    let classes = if puzzle.facts().mark.is_some() { 2 } else { puzzle.label_codes(size) - 1 };
    (puzzle.channels(size).unwrap_or(top_code(puzzle, size) + 1), classes)
}

fn largest_size(puzzle: &dyn Puzzle) -> Size {
    puzzle.with_margin(Size::square(puzzle.facts().max_side))
}

pub(crate) fn defaults(batch_size: usize, learning_rate: f64, optimiser: Preferred) -> Defaults {
    Defaults { minutes: Some(2.0), learning_rate, decays: true, batch_size, optimiser }
}

/// The blueprint of a network that takes boards of any size, whose usual shape is this.
pub(crate) fn any_size(
    network: &'static dyn Network,
    puzzle: &dyn Puzzle,
    flags: &NetworkFlags,
    [width, depth]: [usize; 2],
) -> Result<Blueprint> {
    flags.refuse_those_of_looped()?;
    if flags.encoding == Some(Encoding::Paper) {
        return Err(format!("{} has only --encoding choices", network.name()).into());
    }
    let (codes, classes) = codes_and_classes(puzzle, largest_size(puzzle));
    let blueprint = Blueprint::new(network, flags.width.unwrap_or(width), flags.depth.unwrap_or(depth), classes);
    Ok(Blueprint { encoding: Encoding::Choices, codes, ..blueprint })
}

pub(crate) fn check(puzzle: &dyn Puzzle, blueprint: &Blueprint) -> Result<()> {
    let size = blueprint.size.unwrap_or(largest_size(puzzle));
    puzzle.check_size(size)?;
    let &Blueprint { encoding, codes, classes, .. } = blueprint;
    if encoding != Encoding::Choices || (codes, classes) != codes_and_classes(puzzle, size) {
        let (title, name) = (puzzle.facts().title, blueprint.network.name());
        return Err(format!("no {name} for {title} has this encoding, {codes} codes and {classes} classes").into());
    }
    Ok(())
}

#[cfg(not(feature = "torch"))]
pub(crate) fn answerer(
    network: impl Network,
    _: &crate::Net,
    _: crate::Placement,
) -> Result<Box<dyn gridsmith_puzzles::Answerer>> {
    Err(crate::NetError::NeedsTorch(format!("the network {}", network.name())))
}
