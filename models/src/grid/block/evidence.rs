//! Evidence: for each open cell, a logit for each class, which a block may be shown beside the board.
//!
//! A network that is trained to be well calibrated comes to rest where it cannot tell, and the likeliest class of each cell
//! need not fit that of the next. So in training a board that stays gathers noisy evidence of its label, and the network
//! learns what follows from it. When it answers, the only evidence is the sum of its own earlier beliefs. They then grow
//! sure together, as in a diffusion model's sampler.

use crate::looping::ROUND;
use gridsmith_puzzles::Rng;
use rand::Rng as _;
use tch::Tensor;

/// An answer has no evidence in its first loops, which are enough for most boards.
const CALM_LOOPS: u64 = 2 * ROUND;
/// After each later round, the chance of each class is added with this weight. With more, it jumps to conclusions.
const OWN_WEIGHT: f32 = 0.1;
/// After each spell of so many loops, noise of up to this takes the place of the evidence. The state goes on.
const SPELL: u64 = 16 * ROUND;
const NOISE: f32 = 1.0;

/// What one training step adds: each board's `rate`, `[boards]`, for the right class, and noise of that variance on all.
/// Of such evidence, the softmax is the true chance of each class. The others are `[boards, cells, classes]`.
pub(super) fn of_label(rate: &Tensor, is_right: &Tensor, noise: &Tensor) -> Tensor {
    let rate = rate.view([-1, 1, 1]);
    let has_label = is_right.amax(-1, true);
    (is_right * &rate).addcmul(&(rate.sqrt() * has_label), noise)
}

/// Brings a cell's evidence up to date with its logits, when an answer has had so many loops.
pub(super) fn of_beliefs(evidence: &mut [f32], logits: &[f32], loops: u64, rng: &mut Rng) {
    if loops < CALM_LOOPS || !loops.is_multiple_of(ROUND) {
        return;
    }
    if loops.is_multiple_of(SPELL) {
        return evidence.fill_with(|| rng.random_range(-NOISE..NOISE));
    }
    let highest = logits.iter().copied().fold(f32::MIN, f32::max);
    let odds = logits.iter().map(|logit| (logit - highest).exp());
    let total: f32 = odds.clone().sum();
    for (evidence, odds) in evidence.iter_mut().zip(odds) {
        *evidence += OWN_WEIGHT * odds / total;
    }
}

/// For each class: 0 without evidence, and 1 where it is certain.
pub(crate) fn leaning(evidence: &Tensor) -> Tensor {
    let classes = evidence.size()[2] as f64;
    (evidence.softmax(-1, None) * classes - 1.0) / (classes - 1.0).max(1.0)
}
