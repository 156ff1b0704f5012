//! Scores during training, on fixed samples and with dropout off.

use gridsmith_data::{Dataset, Example, Result, Rows, Split};
use gridsmith_eval::Score;
use gridsmith_eval::run::Measured;
use gridsmith_models::looped::Solver;
use gridsmith_models::{Kind, Mode, Model, Procedure};
use gridsmith_puzzles::{Answerer, Grid};
use rayon::prelude::*;

const MOST_BOARDS: u64 = 1000;
/// A looped model's sample is cut to about this many variables, and gets this many loops, to keep it quick.
const LOOPED_VARIABLES: usize = 30_000;
const LOOPS: u64 = 64;

/// A sample of a split's labelled boards.
pub(crate) fn sample(model: &Model, dataset: &Dataset, split: Split, limit: Option<u64>) -> Result<Vec<Example>> {
    let mut examples = Rows::new(dataset, split, limit).sample(MOST_BOARDS)?;
    examples.retain(Example::has_label);
    if model.architecture.kind == Kind::Looped {
        let mut variables = 0;
        examples.retain(|example| {
            let fits = variables < LOOPED_VARIABLES;
            variables += if fits { model.puzzle.encode(&example.board, &example.label).len() } else { 0 };
            fits
        });
    }
    Ok(examples)
}

/// `None` for an empty sample.
pub(crate) fn measure(model: &Model, examples: &[Example]) -> Option<Measured> {
    examples.first()?;
    let (boards, labels): (Vec<Grid>, Vec<Grid>) =
        examples.iter().map(|example| (example.board.clone(), example.label.clone())).unzip();
    let (mut answers, mut loss, mut count) = (Vec::new(), 0.0, 0);
    if model.architecture.kind == Kind::Looped {
        let solver = Solver::new(model, Procedure { mode: Mode::Network, loops: LOOPS, seed: 0 });
        let thoughts: Vec<_> =
            boards.par_chunks(solver.batch_size()).flat_map_iter(|boards| solver.think(boards)).collect();
        for ((answer, thought), example) in thoughts.into_iter().zip(examples) {
            loss += thought.loss(&model.puzzle.encode(&example.board, &example.label));
            count += thought.open().count();
            answers.extend(answer.grid);
        }
    } else {
        for (boards, labels) in boards.chunks(250).zip(labels.chunks(250)) {
            let outputs = tch::no_grad(|| model.outputs(boards, false));
            loss += model.loss(&outputs, labels).double_value(&[]) * boards.len() as f64;
            count += boards.len();
            answers.extend(model.predictions(&outputs));
        }
    }
    let (solved, cell_accuracy) = Score::brief(model.puzzle, examples, &answers);
    Some(Measured { boards: examples.len(), loss: loss / count.max(1) as f64, solved, cell_accuracy })
}
