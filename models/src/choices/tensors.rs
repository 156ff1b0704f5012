//! The loss and the answers of any network that makes choices.

use super::codes_and_classes;
use crate::learner::{DeviceNet, Drawn};
use crate::one_pass::{self, OnePass, Training};
use crate::transfer::{download, upload};
use crate::{Net, NetError, Placement};
use gridsmith_puzzles::{Answerer, Grid, Puzzle};
use tch::{Kind, Reduction, Tensor};

/// The target of a cell that is not to be decided, or that its label leaves undecided.
const NO_TARGET: i64 = -1;

/// The layers between the one-hot board and the choices.
pub(crate) trait Layers: Copy + Send + Sync + 'static {
    /// From `[boards, rows, cols, codes]` to logits, `[boards, cells, classes]`. In training there may be several
    /// readings, which all bear loss. The last is the answer.
    fn logits(self, net: &DeviceNet, one_hot: &Tensor, training: Training) -> Vec<Tensor>;

    /// See [`OnePass::dropout_masks`].
    fn masks(self, _net: &DeviceNet, _boards: usize) -> Vec<Tensor> {
        Vec::new()
    }

    /// See [`OnePass::fewest_boards`].
    fn fewest(self) -> usize {
        4
    }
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

impl<L: Layers> OnePass for Chooser<L> {
    fn readings(self, net: &DeviceNet, boards: &[&Grid], training: Training) -> Vec<Tensor> {
        let (size, device) = (boards[0].size, net.placement.device);
        let planes = boards.iter().flat_map(|board| net.puzzle.planes(board));
        let codes: Vec<u8> = planes.flat_map(|plane| plane.cells).collect();
        let codes = upload(&codes, device).view([boards.len() as i64, -1, size.rows as i64, size.cols as i64, 1]);
        let one_hot =
            codes.eq_tensor(&Tensor::arange(net.blueprint.codes as i64, (Kind::Uint8, device))).any_dim(1, false);
        let (_, classes) = codes_and_classes(net.puzzle, size);
        let readings = self.0.logits(net, &one_hot.to_kind(Kind::Float), training);
        readings.into_iter().map(|logits| logits.narrow(2, 0, classes as i64)).collect()
    }

    /// The cells that are to be decided.
    fn loss_count(self, puzzle: &dyn Puzzle, batch: &[Drawn]) -> f64 {
        let decided = batch.iter().flat_map(|drawn| targets(puzzle, drawn)).filter(|&target| target != NO_TARGET);
        decided.count().max(1) as f64
    }

    /// Cross-entropy, as a mean of the readings.
    fn part_of_loss(self, net: &DeviceNet, readings: &[Tensor], boards: &[&Drawn], loss_count: f64) -> Tensor {
        let targets: Vec<i64> = boards.iter().flat_map(|drawn| targets(net.puzzle, drawn)).collect();
        let targets = upload(&targets, net.placement.device).view([boards.len() as i64, -1]);
        let loss = |logits: &Tensor| {
            logits.transpose(1, 2).cross_entropy_loss(&targets, None::<Tensor>, Reduction::Sum, NO_TARGET, 0.0)
        };
        readings.iter().map(loss).sum::<Tensor>() / readings.len() as f64 / loss_count
    }

    fn answers(self, net: &DeviceNet, boards: &[&Grid], logits: &Tensor) -> Vec<Grid> {
        let choices = download(&logits.argmax(-1, false).to_kind(Kind::Float));
        let by_board = choices.chunks(boards[0].cells.len());
        boards.iter().zip(by_board).map(|(board, choices)| decode(net.puzzle, board, choices)).collect()
    }

    fn dropout_masks(self, net: &DeviceNet, boards: usize) -> Vec<Tensor> {
        self.0.masks(net, boards)
    }

    fn fewest_boards(self) -> usize {
        self.0.fewest()
    }
}

pub(crate) fn answerer(layers: impl Layers, net: &Net, placement: Placement) -> Result<Box<dyn Answerer>, NetError> {
    Ok(one_pass::answerer(Chooser(layers), net, placement))
}
