//! The encoding `choices`: a board goes in one-hot, and the network decides only its open cells. A cell's choice is
//! whether it gets the puzzle's mark, or else which digit. The rest of the answer is decoded as `looped`'s is.

use super::one_pass::{InTraining, Layers, OnePass};
use crate::learner::{DeviceNet, Drawn};
use crate::transfer::{download, upload};
use gridsmith_puzzles::{Grid, Puzzle, Size};
use serde::{Deserialize, Serialize};
use tch::{Kind, Reduction, Tensor};

pub(crate) const GIVEN: &str = "grid, decoding";

/// The highest code that boards of this size usually hold.
pub(crate) fn top_code(puzzle: &dyn Puzzle, size: Size) -> usize {
    let largest = usize::from(puzzle.largest_board_code(size));
    // Where labels have fewer codes than boards do, a board's numbers run up to its side.
    if largest < puzzle.label_codes(size) || puzzle.channels(size).is_some() {
        largest
    } else {
        size.rows.max(size.cols)
    }
}

/// The length of a cell's one-hot code, and the number of choices that it has.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Choices {
    pub codes: usize,
    pub classes: usize,
}

impl Choices {
    /// For boards up to this size.
    pub fn of(puzzle: &dyn Puzzle, size: Size) -> Choices {
        let classes = if puzzle.facts().mark.is_some() { 2 } else { puzzle.label_codes(size) - 1 };
        Choices { codes: puzzle.channels(size).unwrap_or(top_code(puzzle, size) + 1), classes }
    }

    pub fn of_any_size(puzzle: &dyn Puzzle) -> Choices {
        Choices::of(puzzle, puzzle.with_margin(Size::square(puzzle.facts().max_side)))
    }

    pub fn expect(self, wanted: Choices) -> Result<(), String> {
        let Choices { codes, classes } = self;
        if self == wanted { Ok(()) } else { Err(format!("no such network has {codes} codes and {classes} classes")) }
    }
}

/// The target of a cell that is not to be decided, or that its label leaves undecided.
const NO_TARGET: i64 = -1;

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

impl<L: Layers + Copy + 'static> OnePass for Chooser<L> {
    fn network(&self) -> &dyn Layers {
        &self.0
    }

    fn check_codes(self, puzzle: &dyn Puzzle, board: &Grid) -> Result<(), String> {
        // Where a puzzle has channels, those stand for all its codes.
        let is_beyond = |code: &&u8| puzzle.channels(board.size).is_none() && usize::from(**code) >= self.0.codes();
        match board.cells.iter().find(is_beyond) {
            Some(code) => Err(format!("this network takes numbers up to {}, not {code}", self.0.codes() - 1)),
            None => Ok(()),
        }
    }

    fn readings(self, net: &DeviceNet, boards: &[&Grid], training: InTraining) -> Vec<Tensor> {
        let (size, device) = (boards[0].size, net.placement.device);
        let planes = boards.iter().flat_map(|board| net.puzzle.planes(board));
        let codes: Vec<u8> = planes.flat_map(|plane| plane.cells).collect();
        let codes = upload(&codes, device).view([boards.len() as i64, -1, size.rows as i64, size.cols as i64, 1]);
        let one_hot = codes.eq_tensor(&Tensor::arange(self.0.codes() as i64, (Kind::Uint8, device))).any_dim(1, false);
        let classes = Choices::of(net.puzzle, size).classes;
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
}
