//! How a network of one pass trains.

use super::{InTraining, OnePass, VALIDATED_CELLS, in_board_order, passes, read};
use crate::batch::{Batch, BatchShape, Lesson, Outcome, Pool, Row, seeded};
use crate::grid::choices::{loss_count, loss_count_of};
use crate::grid::passes::{Pass, learn, upload_rows};
use crate::learner::{DeviceNet, Drawn, Learner};
use crate::spread;
use crate::transfer::{download, upload};
use gridsmith_puzzles::{Grid, Puzzle, Rng, Size};
use tch::Tensor;

/// Scoring a board, against training on it.
const VALIDATION_COST: f64 = 0.35;

/// Some boards, which go through the network in passes.
struct Labelled<'a, N> {
    network: N,
    drawn: &'a [Drawn],
    targets: Vec<Vec<i32>>,
    loss_count: f32,
}

impl<'a, N: OnePass> Labelled<'a, N> {
    fn new(network: N, puzzle: &dyn Puzzle, drawn: &'a [Drawn]) -> Self {
        let targets: Vec<Vec<i32>> = drawn.iter().map(|drawn| network.targets(puzzle, drawn)).collect();
        Labelled { network, drawn, loss_count: loss_count(&targets), targets }
    }

    fn passes(&self, net: &DeviceNet) -> Vec<Pass> {
        passes(self.network, net, self.drawn.iter().map(|drawn| &drawn.board))
    }

    fn boards(&self, pass: &Pass) -> Vec<&'a Grid> {
        pass.of(self.drawn).into_iter().map(|drawn| &drawn.board).collect()
    }

    /// A pass's part of the loss, and its readings.
    fn run(&self, pass: &Pass, training: InTraining) -> (Tensor, Vec<Tensor>) {
        let readings = read(self.network, &pass.net, &self.boards(pass), training);
        let targets = upload_rows(&pass.net, pass.of(&self.targets).into_iter());
        let loss_count = upload(&[self.loss_count], targets.device()).squeeze();
        (self.network.part_of_loss(&readings, &targets, &loss_count), readings)
    }
}

/// A batch that the host cuts into passes: on a CPU, or where it has several sizes or is too large for one.
struct InPasses<N> {
    network: N,
    batch_size: usize,
    /// Since the last wait.
    losses: Vec<Tensor>,
}

impl<N: OnePass> Batch for InPasses<N> {
    fn wanted(&self) -> usize {
        self.batch_size
    }

    fn may_be_short(&self) -> bool {
        true
    }

    fn step(&mut self, net: &DeviceNet, boards: Vec<Drawn>, rng: &mut Rng) -> Vec<Tensor> {
        let masks = seeded(rng, || self.network.network().dropout_masks(net, boards.len()));
        // A network with dropout takes one size, so the places of its passes are consecutive.
        let with_masks = |pass: Pass| {
            let own = masks.iter().map(|mask| mask.narrow(0, pass.places[0] as i64, pass.places.len() as i64));
            let own: Vec<Tensor> = own.collect();
            (pass, own)
        };
        let batch = Labelled::new(self.network, net.puzzle, &boards);
        let jobs = batch.passes(net).into_iter().map(with_masks).collect();
        let (losses, gradients) =
            learn(net.placement.device, jobs, |pass, masks| (batch.run(pass, Some(&masks)).0, ()));
        self.losses.extend(losses.into_iter().map(|(loss, ())| loss));
        gradients
    }

    fn settle(&mut self) -> bool {
        let losses = std::mem::take(&mut self.losses);
        losses.is_empty() || download(&Tensor::stack(&losses, 0)).iter().all(|loss| loss.is_finite())
    }
}

/// A whole batch of one size, on a device.
struct AtOnce<N> {
    network: N,
    size: Size,
}

impl<N: OnePass> Lesson for AtOnce<N> {
    fn row(&self, puzzle: &dyn Puzzle, drawn: &Drawn) -> Row {
        let numbers = self.network.numbers(puzzle, &drawn.board);
        vec![numbers.into_iter().map(i32::from).collect(), self.network.targets(puzzle, drawn)]
    }

    fn learn(&self, net: &DeviceNet, fields: &[Tensor], _: &[Tensor], rng: &mut Rng) -> Outcome {
        let [numbers, targets] = fields else { unreachable!("a row has two fields") };
        let masks = seeded(rng, || self.network.network().dropout_masks(net, targets.size()[0] as usize));
        let readings = self.network.readings(net, self.size, numbers, Some(&masks));
        let loss = self.network.part_of_loss(&readings, targets, &loss_count_of(targets));
        Outcome { gradients: net.gradients(&loss), loss, staying: None }
    }
}

impl<N: OnePass> Learner for N {
    fn batch(&self, net: &DeviceNet, shape: BatchShape) -> Box<dyn Batch> {
        match shape.size_in_a_pool(self.network(), net) {
            Some(size) => Box::new(Pool::new(AtOnce { network: *self, size }, shape.boards, net.placement.device)),
            None => Box::new(InPasses { network: *self, batch_size: shape.boards, losses: Vec::new() }),
        }
    }

    fn affordable(&self, _: &dyn Puzzle, boards: &[Drawn]) -> usize {
        boards.first().map_or(0, |drawn| VALIDATED_CELLS.div_ceil(drawn.board.cells.len())).min(boards.len())
    }

    fn validation_cost(&self) -> f64 {
        VALIDATION_COST
    }

    fn measure(&self, net: &DeviceNet, boards: &[Drawn]) -> (f64, Vec<Grid>) {
        let batch = Labelled::new(*self, net.puzzle, boards);
        let parts = spread::each(net.placement.device, batch.passes(net), |pass| {
            let (loss, readings) = tch::no_grad(|| batch.run(&pass, None));
            let answers = self.answers(&pass.net, &batch.boards(&pass), &readings[0]);
            (f64::from(download(&loss)[0]), pass.places.into_iter().zip(answers))
        });
        let loss = parts.iter().map(|(loss, _)| loss).sum();
        (loss, in_board_order(parts.into_iter().flat_map(|(_, answers)| answers)))
    }

    fn raw_outputs(&self, net: &DeviceNet, board: &Grid, _: u64) -> Vec<f32> {
        download(&read(*self, net, &[board], None)[0])
    }
}
