//! Dropping the clues that a board does not need.

use super::draft::Draft;
use super::layout::Layout;
use super::rival;
use super::solver::Partial;
use crate::Grade;
use crate::bits::Bits;
use crate::grading::{self, GENERATOR_NODES};

/// What shows that a board can do without a clue.
#[derive(Clone, Copy)]
pub(super) enum Proof {
    /// Deduction of this grade still solves it.
    Deduction(Grade),
    /// No second solution differs beside the clue.
    NoRival,
    /// A count of all solutions, as the first generator made it. If that runs out, a `strict` one gives up the board.
    Count { strict: bool },
}

/// Those of `order` that stay when each in turn is dropped if it can be.
pub(super) fn needed_clues<const W: usize>(draft: &Draft<W>, proof: Proof, order: &[usize]) -> Option<Bits<W>> {
    needed(draft, proof, draft.start(Bits::EMPTY), order)
}

/// `position` has the clues outside `order`. Halving the list lets all the tests of one half share the deductions from
/// the other.
fn needed<const W: usize>(
    draft: &Draft<W>,
    proof: Proof,
    mut position: Partial<W>,
    order: &[usize],
) -> Option<Bits<W>> {
    let grade = match proof {
        Proof::Deduction(grade) => grade,
        // Deduction spares a count some work, which small boards do not repay.
        Proof::Count { .. } if !Layout::<W>::IS_SMALL => Grade::Medium,
        _ => Grade::Easy,
    };
    if draft.deduce(&mut position, grade) {
        return Some(Bits::EMPTY);
    }
    if order.len() > 1 {
        let (early, late) = order.split_at(order.len() / 2);
        let mut with_late = position.clone();
        with_late.add_clues(late.iter().copied().collect());
        let kept = needed(draft, proof, with_late, early)?;
        position.add_clues(kept);
        return Some(kept | needed(draft, proof, position, late)?);
    }
    let is_needed = match (proof, order) {
        (Proof::NoRival, &[clue]) => rival::differs_beside(position, &draft.bulbs, clue),
        (Proof::Count { strict }, _) => {
            let found = grading::count(position, 2, GENERATOR_NODES);
            if strict && !found.proved {
                return None;
            }
            !found.is_unique()
        }
        _ => true,
    };
    Some(order.iter().copied().filter(|_| is_needed).collect())
}
