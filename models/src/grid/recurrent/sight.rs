//! Learnt lines of sight. How well a head sees one cell from another in its row or column is a product of gates: one for
//! each cell and each edge between them, one for their offset, and one if they do not look alike. The gates depend on the
//! board alone, so they are worked out once, as logarithms.

use super::{CHANNELS, HEADS};
use crate::Parameter;
use crate::learner::DeviceNet;
use crate::transfer::{constant, download};
use gridsmith_puzzles::Size;
use tch::{Kind, Tensor};

/// Offsets beyond this share its gate.
const REACH: i64 = 3;
/// A gate's logit must move further than any other weight, in as many steps.
const GAIN: f64 = 4.0;
/// The logits at the start, which set the heads apart. The first two see far, and the others a neighbour.
const CELL_LOGITS: [f32; HEADS] = [5.0, 3.0, -3.0, -3.0];
/// For no edge, a border, and a sign towards the larger and the smaller cell. Only the first head sees through them all.
const EDGE_LOGITS: [[f32; HEADS]; 4] =
    [[5.0, 5.0, 3.0, 0.0], [5.0, -3.0, -3.0, 3.0], [5.0, -3.0, 3.0, -3.0], [5.0, -3.0, -3.0, 3.0]];
/// Each of those edges, as seen from its other side.
const FROM_BEHIND: [i64; 4] = [0, 1, 3, 2];
const OTHER_LOGITS: f64 = 2.0;
/// It makes up for those last two gates at the start.
const LOG_SCALE: f64 = 0.22;
/// Darker would give denormal numbers, which are slow.
const LOG_DARKNESS: f64 = -30.0;

/// Each is `[boards, rows, cols]`, and the channels have a further dimension.
pub(super) struct Scene {
    pub channels: Tensor,
    pub names: Tensor,
    /// On the right of each cell, and below it.
    pub edges: [Tensor; 2],
}

pub(super) fn parameters() -> [Parameter; 5] {
    let gates = |name: &str, shape: &[usize]| Parameter::table(&format!("sight.{name}"), shape, 0.0, 0.0);
    [
        gates("cell.weight", &[HEADS, CHANNELS]),
        gates("cell.bias", &[HEADS]),
        gates("edge", &[EDGE_LOGITS.len(), HEADS]),
        gates("offset", &[HEADS, 2 * REACH as usize + 1]),
        gates("unlike", &[HEADS, 1, 1]),
    ]
}

/// Along rows and along columns, each as `[boards, lines, heads, seen, seeing]`.
pub(super) fn of(net: &DeviceNet, Scene { channels, names, edges: [right, below] }: Scene) -> [Tensor; 2] {
    let (weights, device) = (&net.weights, net.placement.device);
    let gate = |name: &str| (weights.named(name) * GAIN + OTHER_LOGITS).log_sigmoid();
    let cells = (weights.linear("sight.cell", &channels) * GAIN + constant(&CELL_LOGITS, device)).log_sigmoid();
    let edge_logits = constant(EDGE_LOGITS.as_flattened(), device).view([-1, HEADS as i64]);
    let ahead = (weights.named("sight.edge") * GAIN + edge_logits).log_sigmoid();
    let behind = ahead.index_select(0, &constant(&FROM_BEHIND, device));
    let (of_offset, if_unlike) = (gate("sight.offset") + LOG_SCALE, gate("sight.unlike"));

    let along = |cells: Tensor, edges: Tensor, names: Tensor| {
        let cells = cells.transpose(2, 3);
        let through_cells = cells.cumsum(-1, None);
        // From each cell to the later ones of its line.
        let between = |gates: &Tensor| {
            let edges = gates.index_select(0, &edges.flatten(0, -1)).unflatten(0, edges.size()).transpose(2, 3);
            let up_to_far_side = &through_cells + edges.cumsum(-1, None) - edges;
            ((&up_to_far_side - &cells).unsqueeze(-2) - up_to_far_side.unsqueeze(-1)).triu(1)
        };
        let places = Tensor::arange(names.size()[2], (Kind::Int64, device));
        let offsets = &places - places.unsqueeze(1);
        let by_offset = of_offset.index_select(1, &(offsets.clamp(-REACH, REACH) + REACH).flatten(0, 1));
        let by_offset = by_offset.unflatten(1, offsets.size()).masked_fill(&offsets.eq(0), LOG_DARKNESS);
        let are_unlike = names.unsqueeze(-1).ne_tensor(&names.unsqueeze(-2)).unsqueeze(2).to_kind(Kind::Float);
        let logarithm = between(&ahead) + between(&behind).transpose(-1, -2) + by_offset;
        logarithm.addcmul(&are_unlike, &if_unlike).clamp_min(LOG_DARKNESS).exp()
    };
    let turned = |tensor: &Tensor| tensor.transpose(1, 2);
    let down = along(turned(&cells), turned(&below), turned(&names));
    [along(cells, right, names), down]
}

/// What each state hears along its row and its column, in the shape of what is sent. Each head has its share of the numbers.
pub(super) fn sums([rows, cols]: [&Tensor; 2], sent: &Tensor) -> [Tensor; 2] {
    // It is then [boards, rows, cols, digits, heads, numbers].
    let sent = sent.unflatten(-1, [HEADS as i64, -1]);
    let sum = |sight: &Tensor, by_line: [i64; 6], back: [i64; 6]| {
        let lines = sent.permute(by_line);
        // With the cells last, the product takes half the time.
        let heard = lines.flatten(3, 4).flatten(0, 2).contiguous().bmm(&sight.flatten(0, 2));
        heard.view(&lines.size()[..]).permute(back).contiguous().flatten(4, 5)
    };
    [sum(rows, [0, 1, 4, 3, 5, 2], [0, 1, 5, 3, 2, 4]), sum(cols, [0, 2, 4, 3, 5, 1], [0, 5, 1, 3, 2, 4])]
}

/// For each head, how well one cell of one board sees each of its cells.
pub(super) fn from_cell([rows, cols]: [&Tensor; 2], size: Size, cell: usize) -> Vec<Vec<f32>> {
    let (row, col) = (cell / size.cols, cell % size.cols);
    let line = |sight: &Tensor, line: usize, head: usize, from: usize| {
        download(&sight.get(0).get(line as i64).get(head as i64).select(1, from as i64))
    };
    let of_head = |head: usize| {
        let (across, down) = (line(rows, row, head, col), line(cols, col, head, row));
        let seen = |(other_row, other_col): (usize, usize)| match (other_row == row, other_col == col) {
            (true, _) => across[other_col],
            (_, true) => down[other_row],
            _ => 0.0,
        };
        size.places().map(seen).collect()
    };
    (0..HEADS).map(of_head).collect()
}
