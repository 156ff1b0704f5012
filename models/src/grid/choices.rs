//! The encoding `choices`: a board goes in one-hot, and the network decides only its open cells. A cell's choice is
//! whether it gets the puzzle's mark, or else which digit. The rest of the answer is decoded as `looped`'s is.

use super::one_pass::{InTraining, Layers, OnePass};
use crate::learner::{DeviceNet, Drawn};
use crate::transfer::download;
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
pub(super) const NO_TARGET: i32 = -1;

pub(super) fn targets(puzzle: &dyn Puzzle, Drawn { board, label, .. }: &Drawn) -> Vec<i32> {
    let target = |(&code, &answer): (&u8, &u8)| match puzzle.facts().mark {
        _ if !puzzle.is_open(code) => NO_TARGET,
        Some((mark, _)) => i32::from(answer == mark),
        None => i32::from(answer) - 1,
    };
    board.cells.iter().zip(&label.cells).map(target).collect()
}

/// What a batch's loss is the mean over: the cells that have a target.
pub(super) fn loss_count<'a>(targets: impl IntoIterator<Item = &'a Vec<i32>>) -> f32 {
    targets.into_iter().flatten().filter(|&&target| target != NO_TARGET).count().max(1) as f32
}

/// The same on a device.
pub(super) fn loss_count_of(targets: &Tensor) -> Tensor {
    targets.ne(i64::from(NO_TARGET)).sum(Kind::Float).clamp_min(1.0)
}

/// Cross-entropy, as a mean of the readings.
pub(super) fn part_of_loss(readings: &[Tensor], targets: &Tensor, loss_count: &Tensor) -> Tensor {
    let targets = targets.to_kind(Kind::Int64);
    let loss = |logits: &Tensor| {
        logits.transpose(1, 2).cross_entropy_loss(&targets, None::<Tensor>, Reduction::Sum, NO_TARGET.into(), 0.0)
    };
    readings.iter().map(loss).sum::<Tensor>() / readings.len() as f64 / loss_count
}

/// The first of the highest.
pub(super) fn likeliest(logits: &[f32]) -> usize {
    (0..logits.len()).fold(0, |best, class| if logits[class] > logits[best] { class } else { best })
}

/// From a logit for each cell and class.
pub(super) fn decode_logits(puzzle: &dyn Puzzle, board: &Grid, logits: &[f32]) -> Grid {
    let classes = logits.len() / board.cells.len();
    let chosen = Grid::from_fn(board.size, |cell| {
        let choice = likeliest(&logits[cell * classes..][..classes]) as u8;
        puzzle.facts().mark.map_or(choice + 1, |(mark, _)| mark * choice)
    });
    puzzle.complete_answer(board, &chosen)
}

/// Refuses a board with a code beyond so many.
pub(super) fn check_codes(puzzle: &dyn Puzzle, board: &Grid, codes: usize) -> Result<(), String> {
    // Where a puzzle has channels, those stand for all its codes.
    let is_beyond = |code: &&u8| puzzle.channels(board.size).is_none() && usize::from(**code) >= codes;
    match board.cells.iter().find(is_beyond) {
        Some(code) => Err(format!("this network takes numbers up to {}, not {code}", codes - 1)),
        None => Ok(()),
    }
}

/// Those of each of a board's planes.
pub(super) fn codes(puzzle: &dyn Puzzle, board: &Grid) -> Vec<u8> {
    puzzle.planes(board).into_iter().flat_map(|plane| plane.cells).collect()
}

/// `[boards, rows, cols, count]`.
pub(super) fn one_hot(size: Size, codes: &Tensor, count: usize) -> Tensor {
    let codes = codes.unflatten(1, [-1, size.rows as i64, size.cols as i64, 1]);
    let all = Tensor::arange(count as i64, (codes.kind(), codes.device()));
    codes.eq_tensor(&all).any_dim(1, false).to_kind(Kind::Float)
}

/// Without the classes of the digits that boards of this size lack.
pub(super) fn for_size(puzzle: &dyn Puzzle, size: Size, logits: &Tensor) -> Tensor {
    logits.narrow(2, 0, Choices::of(puzzle, size).classes as i64)
}

#[derive(Clone, Copy)]
pub(crate) struct Chooser<L>(pub L);

impl<L: Layers + Copy + 'static> OnePass for Chooser<L> {
    fn network(&self) -> &dyn Layers {
        &self.0
    }

    fn check_codes(self, puzzle: &dyn Puzzle, board: &Grid) -> Result<(), String> {
        check_codes(puzzle, board, self.0.codes())
    }

    fn numbers(self, puzzle: &dyn Puzzle, board: &Grid) -> Vec<u8> {
        codes(puzzle, board)
    }

    fn targets(self, puzzle: &dyn Puzzle, drawn: &Drawn) -> Vec<i32> {
        targets(puzzle, drawn)
    }

    fn readings(self, net: &DeviceNet, size: Size, codes: &Tensor, training: InTraining) -> Vec<Tensor> {
        let readings = self.0.logits(net, &one_hot(size, codes, self.0.codes()), training);
        readings.iter().map(|logits| for_size(net.puzzle, size, logits)).collect()
    }

    fn part_of_loss(self, readings: &[Tensor], targets: &Tensor, loss_count: &Tensor) -> Tensor {
        part_of_loss(readings, targets, loss_count)
    }

    fn answers(self, net: &DeviceNet, boards: &[&Grid], logits: &Tensor) -> Vec<Grid> {
        let logits = download(logits);
        let by_board = logits.chunks(logits.len() / boards.len());
        boards.iter().zip(by_board).map(|(board, logits)| decode_logits(net.puzzle, board, logits)).collect()
    }
}
