//! A looped model as something that answers boards. It turns each into a question, and keeps the puzzle to itself.

use super::State;
use super::backend::Backend;
use super::looper::{GraphLooper, Run};
use crate::looped::{Kinds, Looped};
use crate::looping::{Driver, Question};
use crate::{Arrays, Mode, Placement, Procedure};
use gridsmith_puzzles::{Answer, Answerer, Grid, Puzzle, Size, Statement, Stream, Work, seeded};

/// A device works through a long queue, so that it is seldom left with only the last few slow boards.
const QUEUE_OF_A_DEVICE: usize = 1 << 15;

/// A looped model, and how it is run.
pub(crate) struct Runner {
    puzzle: &'static dyn Puzzle,
    driver: Driver<GraphLooper>,
}

impl Runner {
    pub fn new(
        shape: Looped,
        puzzle: &'static dyn Puzzle,
        weights: &Arrays,
        procedure: Procedure,
        placement: Placement,
    ) -> Runner {
        Runner::on(Backend::new(shape, puzzle, weights, placement), puzzle, shape, procedure)
    }

    pub(super) fn on(backend: Backend, puzzle: &'static dyn Puzzle, shape: Looped, procedure: Procedure) -> Runner {
        Runner { puzzle, driver: Driver { looper: GraphLooper { backend, shape }, procedure } }
    }

    fn is_checked(&self) -> bool {
        self.driver.procedure.mode == Mode::Checked
    }

    fn question<'a>(&self, board: &'a Grid) -> Question<'a, Run> {
        let run = self.driver.looper.begin(State::of_board(self.puzzle, board, &self.driver.looper.shape));
        let decode = |puzzle: &dyn Puzzle, board: &Grid, beliefs: &[f32]| puzzle.decode(board, beliefs);
        Question::of_board(self.puzzle, board, self.driver.procedure, run, decode)
    }

    /// Gives each board to `finish` as it ends: its place, its answer, and its state, which may be on the device.
    pub(super) fn run_each<T>(&self, boards: &[Grid], finish: impl Fn(usize, Answer, State) -> T) -> Vec<T> {
        let ask = |place: usize| self.question(&boards[place]);
        self.driver.run(boards.len(), ask, |place, answer, run| finish(place, answer, run.state))
    }

    pub(super) fn replay(&self, board: &Grid) -> Vec<Grid> {
        self.driver.replay(self.question(board))
    }

    /// The driver's answer is then one row, with a cell for each variable.
    pub fn answer_statement(&self, statement: &Statement) -> (Vec<bool>, Work) {
        let size = Size { rows: 1, cols: statement.variables() };
        let values = |row: &Grid| row.cells.iter().map(|&cell| cell == 1).collect::<Vec<bool>>();
        let question = |_| Question {
            run: self.driver.looper.begin(State::of_statement(statement, &self.driver.looper.shape)),
            decode: Box::new(move |beliefs| Grid::from_fn(size, |variable| u8::from(beliefs[variable] > 0.0))),
            is_solution: self.is_checked().then(|| Box::new(move |row: &Grid| statement.holds_for(&values(row))) as _),
            rng: seeded(self.driver.procedure.seed, Stream::Search, 0),
        };
        let answer = self.driver.run(1, question, |_, answer, _| answer).remove(0);
        (answer.grid.iter().flat_map(values).collect(), answer.work)
    }
}

impl Answerer for Runner {
    /// A model from before a puzzle's graph got a further kind has no weights for it.
    fn check(&self, board: &Grid) -> Result<(), String> {
        let shape = &self.driver.looper.shape;
        let Kinds { variable_kinds, group_kinds } = shape.kinds;
        let present = Kinds::of(self.puzzle);
        let has_all = variable_kinds >= present.variable_kinds && group_kinds >= present.group_kinds;
        if has_all || shape.reads_statements() {
            return Ok(());
        }
        let graph = self.puzzle.graph(board);
        let knows = |kinds: &[u8], count| kinds.iter().all(|&kind| usize::from(kind) < count);
        if knows(&graph.variables, variable_kinds) && knows(&graph.groups, group_kinds) {
            return Ok(());
        }
        Err(format!(
            "this board has more than the model's {variable_kinds} kinds of variable and {group_kinds} of group"
        ))
    }

    fn is_deterministic(&self) -> bool {
        !self.is_checked()
    }

    fn batch_size(&self) -> usize {
        if matches!(self.driver.looper.backend, Backend::Fused(_)) { 1 } else { QUEUE_OF_A_DEVICE }
    }

    fn answer(&self, boards: &[Grid]) -> Vec<Answer> {
        self.run_each(boards, |_, answer, _| answer)
    }
}

#[cfg(all(test, feature = "torch"))]
mod tests {
    use super::*;
    use crate::looped::design::untrained;
    use gridsmith_puzzles::{Style, by_name};
    use std::sync::atomic::Ordering;

    #[test]
    fn the_layers_that_are_run_are_those_of_the_loops_that_are_counted() {
        let puzzle = by_name("sudoku").unwrap();
        let generate = puzzle.generator(&Style::default().resolved(puzzle).unwrap(), Size::square(6));
        let board = generate(None, &mut seeded(0, Stream::Sample, 0)).unwrap().board;
        let designs =
            [("looped", ""), ("looped", " --prune"), ("looped", " --prune --search retry"), ("generalist", "")];
        for (name, flags) in designs {
            let (shape, net) = untrained(puzzle, name, &format!("--layers 2 --width 16{flags}"));
            // The longest budget is enough for a fresh start.
            for (mode, loops) in [(Mode::Network, 7), (Mode::Network, 300), (Mode::Checked, 7), (Mode::Checked, 1301)] {
                let runner = Runner::new(shape, puzzle, &net.weights, Procedure::new(mode, loops), Placement::CPU);
                let counted = runner.answer(std::slice::from_ref(&board))[0].work.evaluations;
                let Backend::Fused(fused) = &runner.driver.looper.backend else { panic!("it runs on the CPU") };
                assert_eq!(fused.layers_run.load(Ordering::Relaxed) as u64, 2 * counted);
                assert!(counted <= loops && (counted == loops || mode == Mode::Network));
            }
        }
    }
}
