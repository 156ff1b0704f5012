//! A batch in passes: some boards of one size, which go through the network together on one thread.

use crate::learner::DeviceNet;
use crate::spread;
use crate::transfer::upload;
use gridsmith_puzzles::Size;
use std::collections::BTreeMap;
use tch::kind::Element;
use tch::{Device, Tensor};

/// Some boards of one size, by their places in a batch, and the network for the thread that takes them.
pub(super) struct Pass {
    pub places: Vec<usize>,
    pub net: DeviceNet,
}

impl Pass {
    pub fn of<'a, T>(&self, batch: &'a [T]) -> Vec<&'a T> {
        self.places.iter().map(|&at| &batch[at]).collect()
    }
}

/// `[boards, numbers]`
pub(super) fn upload_rows<T: Element, Row: AsRef<[T]>>(
    net: &DeviceNet,
    rows: impl ExactSizeIterator<Item = Row>,
) -> Tensor {
    let (boards, mut numbers) = (rows.len() as i64, Vec::new());
    rows.for_each(|row| numbers.extend_from_slice(row.as_ref()));
    upload(&numbers, net.placement.device).view([boards, -1])
}

/// Cuts the boards of each kind, which have one size, into as many even passes as `count` says for so many boards.
pub(super) fn cut<Kind: Ord + Copy>(
    net: &DeviceNet,
    kinds: impl Iterator<Item = Kind>,
    count: impl Fn(Kind, usize) -> usize,
) -> Vec<Pass> {
    let mut by_kind: BTreeMap<Kind, Vec<usize>> = BTreeMap::new();
    kinds.enumerate().for_each(|(at, kind)| by_kind.entry(kind).or_default().push(at));
    let mut passes = Vec::new();
    for (kind, places) in by_kind {
        let chunks = places.chunks(places.len().div_ceil(count(kind, places.len())));
        passes.extend(chunks.map(|places| Pass { places: places.into(), net: net.shared() }));
    }
    passes
}

/// Passes that fit the working memory. A CPU gets one for each thread, if each then has the `fewest` boards.
pub(super) fn for_threads(
    network: &dyn crate::Network,
    net: &DeviceNet,
    sizes: impl Iterator<Item = Size>,
    fewest: usize,
) -> Vec<Pass> {
    let threads = if net.placement.device == Device::Cpu { rayon::current_num_threads() } else { 1 };
    cut(net, sizes, |size, boards| {
        let board_bytes = network.bytes_a_board(net.puzzle, size, net.placement);
        let fitting = (net.placement.working_bytes() / board_bytes).max(1) as usize;
        (boards / fewest).clamp(1, threads).max(boards.div_ceil(fitting))
    })
}

/// Runs the passes, each of which gives its part of the loss and anything else. Returns those, and the gradients of the
/// whole loss.
pub(super) fn learn<Input: Send, Output: Send>(
    device: Device,
    mut passes: Vec<(Pass, Input)>,
    run: impl Fn(&Pass, Input) -> (Tensor, Output) + Sync,
) -> (Vec<(Tensor, Output)>, Vec<Tensor>) {
    let learn = |(pass, input): (Pass, Input)| {
        let (loss, output) = run(&pass, input);
        ((loss.detach(), output), pass.net.gradients(&loss))
    };
    // A pass for each thread at a time, which bounds the gradients that are held.
    let (mut outputs, mut total) = (Vec::new(), None);
    while !passes.is_empty() {
        let round = passes.drain(..passes.len().min(rayon::current_num_threads())).collect();
        let (more_outputs, mut more): (Vec<_>, Vec<_>) = spread::each(device, round, learn).into_iter().unzip();
        outputs.extend(more_outputs);
        add_up(device, total.get_or_insert_with(|| more.remove(0)), &more);
    }
    (outputs, total.unwrap_or_default())
}

/// Adds each parameter's later gradients to its first, in their order.
fn add_up(device: Device, total: &[Tensor], more: &[Vec<Tensor>]) {
    let of_parameter = |at: usize| {
        let parts: Vec<&Tensor> = [&total[at]].into_iter().chain(more.iter().map(|part| &part[at])).collect();
        spread::pieces(&parts)
    };
    if !more.is_empty() {
        spread::each(device, (0..total.len()).flat_map(of_parameter).collect(), |parts| {
            let mut sum = parts[0].shallow_clone();
            parts[1..].iter().for_each(|part| sum += part);
        });
    }
}
