//! What both paths need to know of the training loss.

use super::State;

/// What the mean loss on the boards' risks weighs, where that on their beliefs weighs 1.
pub(super) const RISK_WEIGHT: f32 = 0.1;
/// Keeps the loss of a dead branch finite at a risk of zero.
pub(super) const LEAST_RISK: f32 = 1e-4;
/// What the loss on a cell's being cut off in the network's own answer weighs, against that on a belief. It gives the
/// network a reason to learn its tolls, long before they help it to answer.
pub(super) const CUT_OFF_WEIGHT: f32 = 0.3;
/// For that target alone, a cell that does not hold takes this toll, which is more than any identity can pay.
pub(super) const CLOSED: f32 = 1000.0;

/// A board in training.
pub struct Target<'a> {
    pub state: &'a mut State,
    /// The right value of each variable of its own graph. Without that, its beliefs add no loss, and its decisions, if it
    /// has any, are taken to hold a wrong one.
    pub truth: Option<&'a [bool]>,
    /// Whether its risk adds a loss.
    pub judges: bool,
}
