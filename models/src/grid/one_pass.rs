//! Training and answering, for any network that answers a board in one pass.

use super::passes::{self, Pass};
use crate::learner::{DeviceNet, Drawn, Learner};
use crate::transfer::download;
use crate::{Network, Placement, spread};
use gridsmith_puzzles::{Answer, Answerer, Grid, Puzzle, Rng, Work};
use rand::Rng as _;
use std::collections::BTreeMap;
use std::sync::Mutex;
use tch::Tensor;

const ANSWERED_AT_ONCE: usize = 4096;
pub(super) const VALIDATED_CELLS: usize = 25_000;
/// Scoring a board, against training on it.
const VALIDATION_COST: f64 = 0.35;

/// In training: for each place of dropout, what the boards are multiplied by there.
pub(crate) type InTraining<'a> = Option<&'a [Tensor]>;

/// libtorch has one generator for the whole process, in which several runs may train.
static GENERATOR: Mutex<()> = Mutex::new(());

/// Lets `draw` use that generator. Its state cannot be saved, so it starts afresh from `rng`.
pub(super) fn seeded<T>(rng: &mut Rng, draw: impl FnOnce() -> T) -> T {
    let _ours_alone = GENERATOR.lock().expect("no thread panics");
    tch::manual_seed(rng.random::<u32>().into());
    draw()
}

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
    /// In training there may be several readings, which all bear loss. The last is the answer.
    fn readings(self, net: &DeviceNet, boards: &[&Grid], training: InTraining) -> Vec<Tensor>;
    /// What a batch's loss is the mean over.
    fn loss_count(self, puzzle: &dyn Puzzle, batch: &[Drawn]) -> f64;
    /// The part that some boards have in a batch's loss.
    fn part_of_loss(self, net: &DeviceNet, readings: &[Tensor], boards: &[&Drawn], loss_count: f64) -> Tensor;
    fn answers(self, net: &DeviceNet, boards: &[&Grid], reading: &Tensor) -> Vec<Grid>;
}

fn passes<'a>(network: impl OnePass, net: &DeviceNet, boards: impl Iterator<Item = &'a Grid>) -> Vec<Pass> {
    let layers = network.network();
    passes::for_threads(layers, net, boards.map(|board| board.size), layers.fewest_boards())
}

fn boards_of<'a>(drawn: &[&'a Drawn]) -> Vec<&'a Grid> {
    drawn.iter().map(|drawn| &drawn.board).collect()
}

fn in_board_order(placed: impl Iterator<Item = (usize, Grid)>) -> Vec<Grid> {
    placed.collect::<BTreeMap<_, _>>().into_values().collect()
}

impl<N: OnePass> Learner for N {
    fn step(&mut self, net: &DeviceNet, batch: Vec<Drawn>, rng: &mut Rng) -> (f64, Vec<Tensor>) {
        let (network, device) = (*self, net.placement.device);
        let masks = seeded(rng, || network.network().dropout_masks(net, batch.len()));
        // A network with dropout takes one size, so the places of its passes are consecutive.
        let with_masks = |pass: Pass| {
            let own = masks.iter().map(|mask| mask.narrow(0, pass.places[0] as i64, pass.places.len() as i64));
            let own: Vec<Tensor> = own.collect();
            (pass, own)
        };
        let jobs = passes(network, net, batch.iter().map(|drawn| &drawn.board)).into_iter().map(with_masks).collect();
        let loss_count = network.loss_count(net.puzzle, &batch);
        let (losses, gradients) = passes::learn(device, jobs, |pass, masks| {
            let (net, drawn) = (&pass.net, pass.of(&batch));
            let readings = network.readings(net, &boards_of(&drawn), Some(&masks));
            (network.part_of_loss(net, &readings, &drawn, loss_count), ())
        });
        let losses: Vec<Tensor> = losses.into_iter().map(|(loss, ())| loss).collect();
        // The step's one wait for the device.
        let loss: f32 = download(&Tensor::stack(&losses, 0)).iter().sum();
        (loss.into(), gradients)
    }

    fn affordable(&self, _: &dyn Puzzle, boards: &[Drawn]) -> usize {
        boards.first().map_or(0, |drawn| VALIDATED_CELLS.div_ceil(drawn.board.cells.len())).min(boards.len())
    }

    fn validation_cost(&self) -> f64 {
        VALIDATION_COST
    }

    fn measure(&self, net: &DeviceNet, batch: &[Drawn]) -> (f64, Vec<Grid>) {
        let loss_count = self.loss_count(net.puzzle, batch);
        let passes = passes(*self, net, batch.iter().map(|drawn| &drawn.board));
        let parts = spread::each(net.placement.device, passes, |pass| {
            let _no_grad = tch::no_grad_guard();
            let (net, drawn) = (&pass.net, pass.of(batch));
            let boards = boards_of(&drawn);
            let readings = self.readings(net, &boards, None);
            let loss = download(&self.part_of_loss(net, &readings, &drawn, loss_count))[0];
            (f64::from(loss), pass.places.into_iter().zip(self.answers(net, &boards, &readings[0])))
        });
        let loss = parts.iter().map(|(loss, _)| loss).sum();
        (loss, in_board_order(parts.into_iter().flat_map(|(_, answers)| answers)))
    }

    fn raw_outputs(&self, net: &DeviceNet, board: &Grid, _: u64) -> Vec<f32> {
        download(&self.readings(net, &[board], None)[0])
    }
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
            let readings = tch::no_grad(|| network.readings(net, &boards, None));
            pass.places.into_iter().zip(network.answers(net, &boards, &readings[0]))
        });
        let one_pass = Work { evaluations: 1, ..Work::default() };
        in_board_order(parts.into_iter().flatten()).into_iter().map(|grid| Answer::attempt(grid, one_pass)).collect()
    }
}
