//! `recurrent` on tch. A state is `[boards, rows, cols, digits, width]`.

use super::sight::{self, Scene};
use super::{Answers, EVIDENCE_GAIN, KERNEL, Recurrent, SYMBOLS, likeness};
use crate::grid::block::{Block, leaning};
use crate::learner::DeviceNet;
use crate::weights::normalised;
use gridsmith_puzzles::{Grid, Puzzle, SeenCell, Size};
use tch::{Kind, Tensor};

/// A symbol as a number is divided by this.
const SYMBOL_SCALE: f64 = 4.0;
const DIGITS: i64 = 3;

impl Recurrent {
    fn layer(self, net: &DeviceNet, layer: usize, seen: &[Tensor], h: &Tensor) -> Tensor {
        let named = |part: &str| net.weights.named(&format!("layers.{layer}.{part}"));
        let u = h + &seen[0];
        let [to_digits, to_neighbours] = halves(&u);

        let mut heard = Vec::from(around(&to_neighbours, named("near.weight")));
        heard.push(u.shallow_clone());
        if self.answers != Answers::Marks {
            heard.push(to_digits.sum_dim_intlist(DIGITS, true, None) - &to_digits);
        }
        if self.answers == Answers::Numbers {
            heard.push(to_digits.cumsum(DIGITS, None) - &to_digits);
        }
        let shared = linear(&Tensor::cat(&heard, -1), named("own.weight"), Some(named("own.bias")));
        let hidden = match seen {
            [_, rows, cols] => {
                // A cell with no news must be able to send nothing at all. Else longer lines would drown the news.
                let sent = linear(&u, named("send.weight"), Some(named("send.bias")));
                let with_line = |sums: Tensor| (linear(&sums, named("line.weight"), None) + &shared).relu_();
                let mut sums = sight::sums([rows, cols], &sent.relu());
                if self.compares_lines(layer) {
                    let keys = sent.narrow(-1, 0, 1).tanh();
                    for (sum, of_parallel_lines) in sums.iter_mut().zip(likeness::sums(&keys)) {
                        *sum = sum.addcmul(&of_parallel_lines, named("parallel"));
                    }
                }
                let [of_row, of_col] = sums.map(with_line);
                of_row + of_col
            }
            _ => shared.relu(),
        };
        let [change, gate] = halves(&linear(&hidden, named("update.weight"), Some(named("update.bias"))));
        normalised(&h.lerp_tensor(&change, &gate.sigmoid()))
    }
}

fn halves(states: &Tensor) -> [Tensor; 2] {
    states.chunk(2, -1).try_into().expect("the width is even")
}

/// A linear layer as a 1x1 convolution, which libtorch runs up to twice as fast on a CPU.
fn linear(states: &Tensor, weight: &Tensor, bias: Option<&Tensor>) -> Tensor {
    // Without a dilation, which means nothing to such a kernel, fewer than 16 boards would take the slow way.
    const DILATION: i64 = 2;
    let planes = states.flatten(2, DIGITS).permute([0, 3, 1, 2]);
    let planes = planes.conv2d(&weight.unsqueeze(-1).unsqueeze(-1), bias, 1, 0, DILATION, 1);
    planes.permute([0, 2, 3, 1]).unflatten(2, [-1, states.size()[DIGITS as usize]])
}

/// A convolution of each channel by itself, which is the same for every digit, and each channel's maximum. A sum counts
/// news again on every way that it comes, and a maximum does not, which matters for what is connected.
fn around(states: &Tensor, kernel: &Tensor) -> [Tensor; 2] {
    let (digits, side) = (states.size()[DIGITS as usize], KERNEL as i64);
    // The channels stay last in memory.
    let planes = states.flatten(DIGITS, -1).contiguous().permute([0, 3, 1, 2]);
    let (kernel, groups) = (kernel.repeat([digits, 1, 1, 1]), planes.size()[1]);
    let convolved = planes.conv2d(&kernel, None::<Tensor>, 1, side / 2, 1, groups);
    let highest = planes.max_pool2d(side, 1, side / 2, 1, false);
    [convolved, highest].map(|planes| planes.permute([0, 2, 3, 1]).reshape_as(states))
}

impl Block for Recurrent {
    fn depth(self) -> usize {
        self.depth
    }

    fn layers(self) -> usize {
        self.layers
    }

    fn state_shape(self, puzzle: &dyn Puzzle, size: Size) -> Vec<i64> {
        [size.rows, size.cols, self.states_a_cell(puzzle, size), self.width].map(|length| length as i64).into()
    }

    fn numbers(self, puzzle: &dyn Puzzle, board: &Grid) -> Vec<u8> {
        SeenCell::all(puzzle, board).into_iter().flat_map(SeenCell::numbers).collect()
    }

    /// The embedded cells, and unless it is local, the sight along rows and along columns.
    fn look(self, net: &DeviceNet, size: Size, numbers: &Tensor) -> Vec<Tensor> {
        let device = net.placement.device;
        let fields = numbers.unflatten(1, [size.rows as i64, size.cols as i64, -1]);
        let [is_open, is_margin, symbol, digit, names, right, below] =
            <[Tensor; 7]>::try_from(fields.to_kind(Kind::Int64).unbind(-1)).expect("a cell has seven numbers");

        let channel = (symbol.clamp_max(SYMBOLS as i64 - 1) + is_margin * SYMBOLS as i64).unsqueeze(-1);
        let one_hot = channel.eq_tensor(&Tensor::arange(2 * SYMBOLS as i64, (Kind::Int64, device)));
        let as_number = symbol.to_kind(Kind::Float) / SYMBOL_SCALE;
        let channels = [one_hot, is_open.unsqueeze(-1), as_number.unsqueeze(-1)].map(|part| part.to_kind(Kind::Float));
        let channels = Tensor::cat(&channels, -1);
        let mut embedded = net.weights.linear("embed", &channels).unsqueeze(DIGITS);
        if self.answers != Answers::Marks {
            let count = self.states_a_cell(net.puzzle, size) as f64;
            let digits = Tensor::arange_start(1.0, count + 1.0, (Kind::Float, device));
            let is_given = digit.unsqueeze(-1).eq_tensor(&digits).to_kind(Kind::Float);
            let height = digits * if self.answers == Answers::Numbers { count.recip() } else { 0.0 };
            let of_digit = Tensor::stack(&[&is_given, &height.expand_as(&is_given)], -1);
            embedded = &embedded + of_digit.linear(net.weights.named("embed_digit.weight"), None::<Tensor>);
        }
        let sight = (!self.local).then(|| sight::of(net, Scene { channels, names, edges: [right, below] }));
        [embedded].into_iter().chain(sight.into_iter().flatten()).collect()
    }

    fn takes_evidence(self) -> bool {
        true
    }

    fn show(self, net: &DeviceNet, seen: &mut [Tensor], evidence: &Tensor) {
        let mut leaning = leaning(evidence);
        if self.answers == Answers::Marks {
            leaning = leaning.select(-1, 1);
        }
        let mut shape = seen[0].size();
        shape[DIGITS as usize + 1] = 1;
        seen[0] = seen[0].addcmul(&leaning.reshape(shape), &(net.weights.named("evidence") * EVIDENCE_GAIN));
    }

    fn step(self, net: &DeviceNet, seen: &[Tensor], state: &Tensor) -> Tensor {
        (0..self.layers).fold(state.shallow_clone(), |h, layer| self.layer(net, layer, seen, &h))
    }

    fn logits(self, net: &DeviceNet, _: Size, state: &Tensor) -> Tensor {
        let logits = net.weights.linear("out", state).squeeze_dim(-1).flatten(1, 2);
        // A mark is weighed against none, whose logit is 0.
        if self.answers == Answers::Marks { logits.constant_pad_nd([1, 0]) } else { logits }
    }
}
