//! What both paths need to know of the training loss.

use super::State;

/// What the mean loss on the boards' risks weighs, where that on their beliefs weighs 1.
pub(super) const RISK_WEIGHT: f32 = 0.1;
/// Keeps the loss of a dead branch finite at a risk of zero.
pub(super) const LEAST_RISK: f32 = 1e-4;

/// A board in training, and the right value of each variable of its own graph. Without that, its beliefs add no
/// loss, and its decisions, if it has any, are taken to hold a wrong one.
pub type Target<'a> = (&'a mut State, Option<&'a [bool]>);
