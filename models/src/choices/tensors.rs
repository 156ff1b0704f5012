//! The loss and the answers of any network that makes choices.

use super::codes_and_classes;
use crate::learner::{DeviceNet, Drawn, Learner};
use crate::{Net, NetError, Placement, Weights};
use gridsmith_puzzles::{Answer, Answerer, Grid, Puzzle, Rng, Size, Work};
use rand::Rng as _;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::sync::Mutex;
use tch::{Device, Kind, Reduction, Tensor};

/// The target of a cell that is not to be decided, or that its label leaves undecided.
const NO_TARGET: i64 = -1;
/// The most cells in one pass on a CPU, which bounds the memory that it takes.
const CELLS_A_PASS: usize = 1 << 14;
const ANSWERED_AT_ONCE: usize = 256;
const VALIDATED_CELLS: usize = 25_000;

/// The layers between the one-hot board and the choices.
pub(crate) trait Layers: Copy + Send + Sync + 'static {
    /// From `[boards, rows, cols, codes]` to logits, `[boards, cells, classes]`. In `training` there may be several
    /// readings, which all bear loss. The last is the answer.
    fn logits(self, net: &DeviceNet, one_hot: &Tensor, training: bool) -> Vec<Tensor>;
}

/// Some boards of one size, by their places in a batch.
type Pass = Vec<usize>;

/// Cuts a batch into passes, of which a CPU gets at least one for each of its `threads`.
fn passes<'a>(net: &DeviceNet, boards: impl Iterator<Item = &'a Grid>, threads: usize) -> Vec<Pass> {
    let mut by_size: BTreeMap<Size, Pass> = BTreeMap::new();
    boards.enumerate().for_each(|(at, board)| by_size.entry(board.size).or_default().push(at));
    let mut passes = Vec::new();
    for (size, places) in by_size {
        let is_split = net.placement.device == Device::Cpu && net.blueprint.size.is_none();
        let most =
            if is_split { places.len().div_ceil(threads).min(CELLS_A_PASS / size.cells()) } else { places.len() };
        passes.extend(places.chunks(most.max(1)).map(Vec::from));
    }
    passes
}

/// Does the passes side by side, and returns their results in order. libtorch shares small operations badly.
fn each_pass<T: Send>(net: &DeviceNet, passes: Vec<Pass>, work: impl Fn(&DeviceNet, Pass) -> T + Sync) -> Vec<T> {
    if passes.len() == 1 || net.placement.device != Device::Cpu {
        return passes.into_iter().map(|pass| work(net, pass)).collect();
    }
    let jobs: Vec<(DeviceNet, Pass)> = passes.into_iter().map(|pass| (net.shared(), pass)).collect();
    let run = |(net, pass)| {
        // Asking makes libtorch apply its limit on threads to this one too.
        tch::get_num_threads();
        work(&net, pass)
    };
    jobs.into_par_iter().map(run).collect()
}

fn targets(puzzle: &dyn Puzzle, Drawn { board, label, .. }: &Drawn) -> impl Iterator<Item = i64> {
    board.cells.iter().zip(&label.cells).map(move |(&code, &answer)| match puzzle.facts().mark {
        _ if !puzzle.is_open(code) => NO_TARGET,
        Some((mark, _)) => i64::from(answer == mark),
        None => i64::from(answer) - 1,
    })
}

fn decode(puzzle: &dyn Puzzle, board: &Grid, choices: &[f32]) -> Grid {
    let chosen = Grid::from_fn(board.size, |cell| match puzzle.facts().mark {
        Some((mark, _)) => mark * choices[cell] as u8,
        None => choices[cell] as u8 + 1,
    });
    puzzle.complete_answer(board, &chosen)
}

#[derive(Clone, Copy)]
pub(crate) struct Chooser<L>(pub L);

impl<L: Layers> Chooser<L> {
    /// The boards must have one size.
    fn readings(self, net: &DeviceNet, boards: &[&Grid], training: bool) -> Vec<Tensor> {
        let (size, device) = (boards[0].size, net.placement.device);
        let codes: Vec<u8> = boards.iter().flat_map(|board| &board.cells).copied().collect();
        let codes = Tensor::from_slice(&codes).view([-1, size.rows as i64, size.cols as i64, 1]).to(device);
        let one_hot = codes.eq_tensor(&Tensor::arange(net.blueprint.codes as i64, (Kind::Uint8, device)));
        let (_, classes) = codes_and_classes(net.puzzle, size);
        let readings = self.0.logits(net, &one_hot.to_kind(Kind::Float), training);
        readings.into_iter().map(|logits| logits.narrow(2, 0, classes as i64)).collect()
    }

    /// The last reading, and the cross-entropy summed over the cells, as a mean of the readings.
    fn loss(self, net: &DeviceNet, batch: &[Drawn], pass: &Pass, training: bool) -> (Tensor, Tensor) {
        let boards: Vec<&Grid> = pass.iter().map(|&at| &batch[at].board).collect();
        let targets: Vec<i64> = pass.iter().flat_map(|&at| targets(net.puzzle, &batch[at])).collect();
        let targets = Tensor::from_slice(&targets).view([pass.len() as i64, -1]).to(net.placement.device);
        let mut readings = self.readings(net, &boards, training);
        let loss = |logits: &Tensor| {
            logits.transpose(1, 2).cross_entropy_loss(&targets, None::<Tensor>, Reduction::Sum, NO_TARGET, 0.0)
        };
        let loss = readings.iter().map(loss).sum::<Tensor>() / readings.len() as f64;
        (readings.pop().expect("there is a reading"), loss)
    }

    fn answers<'a>(puzzle: &dyn Puzzle, boards: impl Iterator<Item = &'a Grid>, logits: &Tensor) -> Vec<Grid> {
        let choices = Weights::values(&logits.argmax(-1, false).to_kind(Kind::Float));
        let by_board = choices.chunks(logits.size()[1] as usize);
        boards.zip(by_board).map(|(board, choices)| decode(puzzle, board, choices)).collect()
    }
}

fn decided_cells(puzzle: &dyn Puzzle, batch: &[Drawn]) -> f64 {
    batch.iter().flat_map(|drawn| targets(puzzle, drawn)).filter(|&target| target != NO_TARGET).count().max(1) as f64
}

fn in_board_order(placed: impl Iterator<Item = (usize, Grid)>) -> Vec<Grid> {
    placed.collect::<BTreeMap<_, _>>().into_values().collect()
}

impl<L: Layers> Learner for Chooser<L> {
    fn step(&mut self, net: &DeviceNet, batch: Vec<Drawn>, rng: &mut Rng) -> (f64, Vec<Tensor>) {
        // libtorch's random state cannot be saved, so dropout starts afresh from (seed, step).
        tch::manual_seed(rng.random::<u32>().into());
        let (chooser, cells) = (*self, decided_cells(net.puzzle, &batch));
        let passes = passes(net, batch.iter().map(|drawn| &drawn.board), rayon::current_num_threads());
        let mut parts = each_pass(net, passes, |net, pass| {
            let loss = chooser.loss(net, &batch, &pass, true).1 / cells;
            let gradients = Tensor::run_backward(&[&loss], &net.weights.tensors, false, false);
            (loss.detach(), gradients)
        });
        let (mut loss, mut gradients) = parts.remove(0);
        for (more_loss, more) in parts {
            loss += more_loss;
            gradients.iter_mut().zip(more).for_each(|(gradient, more)| *gradient = &*gradient + more);
        }
        (loss.double_value(&[]), gradients)
    }

    fn affordable(&self, _: &dyn Puzzle, boards: &[Drawn]) -> usize {
        boards.first().map_or(0, |drawn| VALIDATED_CELLS.div_ceil(drawn.board.cells.len())).min(boards.len())
    }

    fn measure(&self, net: &DeviceNet, batch: &[Drawn]) -> (f64, Vec<Grid>) {
        let passes = passes(net, batch.iter().map(|drawn| &drawn.board), rayon::current_num_threads());
        let parts = each_pass(net, passes, |net, pass| {
            let (logits, loss) = tch::no_grad(|| self.loss(net, batch, &pass, false));
            let answers = Self::answers(net.puzzle, pass.iter().map(|&at| &batch[at].board), &logits);
            (loss.double_value(&[]), pass.into_iter().zip(answers))
        });
        let loss = parts.iter().map(|(loss, _)| loss).sum::<f64>() / decided_cells(net.puzzle, batch);
        (loss, in_board_order(parts.into_iter().flat_map(|(_, answers)| answers)))
    }

    fn raw_outputs(&self, net: &DeviceNet, board: &Grid, _: u64) -> Vec<f32> {
        self.readings(net, &[board], false).iter().flat_map(Weights::values).collect()
    }
}

pub(crate) fn answerer(layers: impl Layers, net: &Net, placement: Placement) -> Result<Box<dyn Answerer>, NetError> {
    Ok(Box::new(OnePass { chooser: Chooser(layers), net: Mutex::new(DeviceNet::new(net, placement)) }))
}

struct OnePass<L> {
    chooser: Chooser<L>,
    /// libtorch spreads one pass over the threads itself.
    net: Mutex<DeviceNet>,
}

impl<L: Layers> Answerer for OnePass<L> {
    fn check(&self, board: &Grid) -> Result<(), String> {
        let blueprint = &self.net.lock().expect("no thread panics").blueprint;
        blueprint.network.check_size(blueprint, board.size)?;
        match board.cells.iter().find(|&&code| usize::from(code) >= blueprint.codes) {
            Some(code) => Err(format!("this network takes numbers up to {}, not {code}", blueprint.codes - 1)),
            None => Ok(()),
        }
    }

    fn is_deterministic(&self) -> bool {
        true
    }

    fn batch_size(&self) -> usize {
        ANSWERED_AT_ONCE
    }

    fn answer(&self, boards: &[Grid]) -> Vec<Answer> {
        let net = self.net.lock().expect("no thread panics");
        let answer = |pass: Pass| {
            let boards: Vec<&Grid> = pass.iter().map(|&at| &boards[at]).collect();
            let logits = tch::no_grad(|| self.chooser.readings(&net, &boards, false)).remove(0);
            pass.into_iter().zip(Chooser::<L>::answers(net.puzzle, boards.into_iter(), &logits))
        };
        let grids = in_board_order(passes(&net, boards.iter(), 1).into_iter().flat_map(answer));
        grids.into_iter().map(|grid| Answer::attempt(grid, Work { evaluations: 1, ..Work::default() })).collect()
    }
}
