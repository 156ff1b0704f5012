//! Following a model that loops through a few boards, loop by loop.

use super::evaluation::Outcome;
use crate::Subject;
use gridsmith_puzzles::explain::Detail;
use gridsmith_puzzles::{Grid, Puzzle, Size};

/// The most loops that the report's slider steps through, and the boards that it chooses from.
const LOOPS: usize = 48;
const BOARDS: usize = 40;

#[derive(Default)]
pub(crate) struct Replays {
    /// The board that takes it longest, and the answer after each loop.
    pub longest: Option<(Grid, Vec<Grid>)>,
    /// For each cell of the boards that it solves: its wave, and the loop from which the model has it right.
    pub settling: Vec<(u32, usize)>,
    /// On that board.
    pub sight: Option<Sight>,
}

/// For each head, how well one cell sees each cell of its board.
pub(crate) struct Sight {
    pub cell: usize,
    pub heads: Vec<Vec<f32>>,
}

/// From the open cell that is nearest to the middle.
fn sight(puzzle: &dyn Puzzle, subject: &dyn Subject, board: &Grid) -> Option<Sight> {
    let Size { rows, cols } = board.size;
    let distance = |cell: &usize| (cell / cols).abs_diff(rows / 2) + (cell % cols).abs_diff(cols / 2);
    let cell = board.cells_where(|code| puzzle.is_open(code)).min_by_key(distance)?;
    Some(Sight { cell, heads: subject.sights(board, cell) })
}

pub(super) fn follow(puzzle: &dyn Puzzle, subject: &dyn Subject, boards: &[Outcome]) -> Replays {
    let (mut replays, mut longest) = (Replays::default(), None);
    for Outcome { example, .. } in boards.iter().take(BOARDS) {
        let mut frames = subject.replay(&example.board, LOOPS);
        let solved_at = frames.iter().position(|frame| puzzle.is_solution(&example.board, frame));
        if let Some(last) = solved_at {
            frames.truncate(last + 1);
            let steps = example.outline(puzzle, Detail::Order).unwrap_or_default();
            for step in steps.iter().filter(|step| step.decided_cell().is_some()) {
                let last_wrong = frames.iter().rposition(|frame| step.is_contradicted_by(puzzle, frame));
                replays.settling.push((step.wave, last_wrong.map_or(1, |frame| frame + 2)));
            }
        }
        if !frames.is_empty() && solved_at >= longest {
            (longest, replays.longest) = (solved_at, Some((example.board.clone(), frames)));
        }
    }
    replays.sight = replays.longest.as_ref().and_then(|(board, _)| sight(puzzle, subject, board));
    replays
}
