//! Whole lines, compared. Each state has a learnt key, and hears the key at its place in each parallel line, the louder the
//! more alike the keys of the two lines are.

use tch::{Kind, Tensor};

/// A line's share is in proportion to `exp(-SHARPNESS * the squared distance of the keys)`.
const SHARPNESS: f64 = 0.3;
/// Any further would give denormal numbers, which are slow.
const FARTHEST: f64 = 100.0;

/// What each state hears from the other rows, and from the other columns. All are `[boards, rows, cols, digits, 1]`.
pub(super) fn sums(keys: &Tensor) -> [Tensor; 2] {
    [from_other_rows(keys), from_other_rows(&keys.transpose(1, 2)).transpose(1, 2)]
}

fn from_other_rows(keys: &Tensor) -> Tensor {
    let rows = keys.flatten(2, -1).contiguous();
    let products = rows.bmm(&rows.transpose(1, 2));
    let squares = products.diagonal(0, 1, 2);
    let distances = squares.unsqueeze(1) + squares.unsqueeze(2) - products * 2.0;
    // The shares add up to 1 with a row's own, so a larger board is no louder.
    let shares = (distances.clamp_max(FARTHEST) * -SHARPNESS).softmax(-1, None);
    let is_itself = Tensor::eye(rows.size()[1], (Kind::Bool, rows.device()));
    shares.masked_fill(&is_itself, 0.0).bmm(&rows).view_as(keys)
}
