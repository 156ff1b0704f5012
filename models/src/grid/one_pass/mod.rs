//! Any network that answers a board in one pass.

mod learner;

use super::passes::{self, Pass, upload_rows};
use crate::learner::{DeviceNet, Drawn};
use crate::{Network, Placement, spread};
use gridsmith_puzzles::{Answer, Answerer, Grid, Puzzle, Size, Work};
use std::collections::BTreeMap;
use std::sync::Mutex;
use tch::Tensor;

const ANSWERED_AT_ONCE: usize = 4096;
pub(super) const VALIDATED_CELLS: usize = 25_000;

/// In training: for each place of dropout, what the boards are multiplied by there.
pub(crate) type InTraining<'a> = Option<&'a [Tensor]>;

/// A network that sees the grid.
pub(crate) trait Layers: Network {
    /// The length of a cell's one-hot code.
    fn codes(&self) -> usize;
    /// From `[boards, rows, cols, codes]` to logits, `[boards, cells, classes]`, for each reading.
    fn logits(&self, net: &DeviceNet, one_hot: &Tensor, training: InTraining) -> Vec<Tensor>;
    /// Draws from libtorch's generator.
    fn dropout_masks(&self, _net: &DeviceNet, _boards: usize) -> Vec<Tensor> {
        Vec::new()
    }
    /// The fewest boards that are worth a pass on a thread of their own.
    fn fewest_boards(&self) -> usize {
        4
    }
}

/// A network together with an encoding. The boards of one call have one size.
pub(crate) trait OnePass: Copy + Send + Sync + 'static {
    fn network(&self) -> &dyn Layers;
    /// Refuses a board with codes that it has no weights for.
    fn check_codes(self, _puzzle: &dyn Puzzle, _board: &Grid) -> Result<(), String> {
        Ok(())
    }
    /// What a device is sent of a board.
    fn numbers(self, puzzle: &dyn Puzzle, board: &Grid) -> Vec<u8>;
    /// One for each cell.
    fn targets(self, puzzle: &dyn Puzzle, drawn: &Drawn) -> Vec<i32>;
    /// In training there may be several readings, which all bear loss. The last is the answer.
    fn readings(self, net: &DeviceNet, size: Size, numbers: &Tensor, training: InTraining) -> Vec<Tensor>;
    /// The part that some boards have in the loss of a batch with so many targets.
    fn part_of_loss(self, readings: &[Tensor], targets: &Tensor, loss_count: &Tensor) -> Tensor;
    fn answers(self, net: &DeviceNet, boards: &[&Grid], reading: &Tensor) -> Vec<Grid>;
}

fn passes<'a>(network: impl OnePass, net: &DeviceNet, boards: impl Iterator<Item = &'a Grid>) -> Vec<Pass> {
    let layers = network.network();
    passes::for_threads(layers, net, boards.map(|board| board.size), layers.fewest_boards())
}

fn read(network: impl OnePass, net: &DeviceNet, boards: &[&Grid], training: InTraining) -> Vec<Tensor> {
    let numbers = upload_rows(net, boards.iter().map(|board| network.numbers(net.puzzle, board)));
    network.readings(net, boards[0].size, &numbers, training)
}

fn in_board_order(placed: impl Iterator<Item = (usize, Grid)>) -> Vec<Grid> {
    placed.collect::<BTreeMap<_, _>>().into_values().collect()
}

pub(crate) fn answerer(
    network: impl OnePass,
    puzzle: &'static dyn Puzzle,
    weights: &crate::Arrays,
    placement: Placement,
) -> Box<dyn Answerer> {
    Box::new(Placed { network, net: Mutex::new(DeviceNet::new(puzzle, weights, placement)) })
}

struct Placed<N> {
    network: N,
    /// Tensors cannot be shared between threads, but each may have a handle of its own.
    net: Mutex<DeviceNet>,
}

impl<N: OnePass> Answerer for Placed<N> {
    fn check(&self, board: &Grid) -> Result<(), String> {
        let puzzle = self.net.lock().expect("no thread panics").puzzle;
        self.network.network().check_size(puzzle, board.size)?;
        self.network.check_codes(puzzle, board)
    }

    fn is_deterministic(&self) -> bool {
        true
    }

    fn batch_size(&self) -> usize {
        ANSWERED_AT_ONCE
    }

    fn answer(&self, batch: &[Grid]) -> Vec<Answer> {
        let (network, net) = (self.network, self.net.lock().expect("no thread panics").shared());
        let parts = spread::each(net.placement.device, passes(network, &net, batch.iter()), |pass| {
            let (net, boards) = (&pass.net, pass.of(batch));
            let readings = tch::no_grad(|| read(network, net, &boards, None));
            pass.places.into_iter().zip(network.answers(net, &boards, &readings[0]))
        });
        let one_pass = Work { evaluations: 1, ..Work::default() };
        in_board_order(parts.into_iter().flatten()).into_iter().map(|grid| Answer::attempt(grid, one_pass)).collect()
    }
}
