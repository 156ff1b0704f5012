//! A brief training and answering on a device, held against the CPU.

use crate::TrainOptions;
use crate::checkpoint::Training;
use crate::race::{gradients, steps_a_second};
use gridsmith_data::{BoardSource, LiveBoards, Request, Result};
use gridsmith_eval::answer_all;
use gridsmith_models::batch::BatchShape;
use gridsmith_models::learner::Drawn;
use gridsmith_models::{Mode, Net, NetworkKind, Placement, Procedure, Weights, transfer};
use gridsmith_puzzles::{Grid, PUZZLES};
use std::time::Instant;

const BOARDS: u64 = 500;
const SECONDS: f64 = 1.0;
const LOOPS: u64 = 16;
/// A GPU's convolutions keep only 10 bits of each factor, and a cell that is nearly a tie may go either way.
const MOST_GRADIENT_ERROR: f64 = 0.03;
const LEAST_SAME_CELLS: f64 = 0.99;

/// How one network fared, with its defaults, on the first puzzle's default boards.
pub struct Trial {
    /// Boards a second.
    pub training: f64,
    pub answering: f64,
    /// A training step's waits for the device, and the numbers that it moves for each board. The CPU's own path has
    /// neither.
    pub traffic: Option<(f64, f64)>,
    /// How far the first step's gradient is from the CPU's, as a share of its length. And the same of how the optimiser
    /// then moves the weights, when both are given the CPU's gradient.
    pub gradient_error: f64,
    pub update_error: f64,
    /// The share of cells that the trained weights answer as they do on the CPU.
    pub same_cells: f64,
}

impl Trial {
    /// The CPU itself is held against its tensor path.
    pub fn of(kind: &'static NetworkKind, placement: Placement) -> Result<Trial> {
        let is_cpu = placement == Placement::CPU;
        let reference = if is_cpu { Placement::choose("cpu-tensors")? } else { Placement::CPU };
        let options: TrainOptions = gridsmith_data::parse_flags(vec![format!("--model={}", kind.name)])?;
        let (puzzle, request) = (PUZZLES[0], Request::new(BOARDS));
        let examples = LiveBoards::new(puzzle, &request, None)?.first(BOARDS)?;
        let size = examples[0].board.size;
        let design = options.design(puzzle, &request, &[size], None)?;
        let (plan, net) = (options.plan(&design, None), Net::untrained(puzzle, kind, design.network.clone(), 0));
        let shape = BatchShape { boards: plan.batch_size, size: Some(size) };
        let start = |placement| Training::new(&net, placement, plan.optimiser, &*design.learner, shape);
        let boards: Vec<Drawn> =
            examples.iter().map(|example| Drawn::new(0, example.board.clone(), example.label.clone())).collect();

        let mut both = [placement, reference].map(start);
        let [found, expected] = both.each_mut().map(|training| {
            training.net.draws_on_host = true;
            let gradients = gradients(training, &plan, &boards);
            training.net.draws_on_host = false;
            training.batch.settle();
            gradients.iter().map(Weights::values).collect::<Vec<_>>()
        });
        let [moved, expected_move] = both.each_mut().map(|training| first_move(training, &expected));

        let [mut training, _] = both;
        let (waits, numbers) = (transfer::waits(), transfer::numbers_moved());
        let rate = steps_a_second(&mut training, &plan, &boards, SECONDS) * plan.batch_size as f64;
        let steps = (training.state.step - 1) as f64;
        let numbers_a_board = (transfer::numbers_moved() - numbers) as f64 / steps / plan.batch_size as f64;
        let traffic = ((transfer::waits() - waits) as f64 / steps, numbers_a_board);

        let net = Net { weights: training.net.weights.to_host(), ..net };
        let boards: Vec<Grid> = examples.iter().map(|example| example.board.clone()).collect();
        let (expected_cells, _) = answer(&net, reference, &boards);
        let (cells, answering) = answer(&net, placement, &boards);
        let same_cells = cells.iter().zip(&expected_cells).filter(|(a, b)| a == b).count();
        Ok(Trial {
            training: rate,
            answering,
            traffic: (!is_cpu).then_some(traffic),
            gradient_error: relative_error(&found.concat(), &expected.concat()),
            update_error: relative_error(&moved, &expected_move),
            same_cells: same_cells as f64 / cells.len() as f64,
        })
    }

    pub fn agrees(&self) -> bool {
        let errors = [self.gradient_error, self.update_error];
        errors.iter().all(|&error| error <= MOST_GRADIENT_ERROR) && self.same_cells >= LEAST_SAME_CELLS
    }
}

/// How one step with these gradients changes all the weights.
fn first_move(training: &mut Training, gradients: &[Vec<f32>]) -> Vec<f32> {
    const RATE: f64 = 0.001;
    let all = |training: &Training| training.net.weights.tensors.iter().flat_map(Weights::values).collect::<Vec<_>>();
    let (before, of_each) = (all(training), gradients.iter().zip(&training.net.weights.tensors));
    let gradients = of_each.map(|(numbers, weights)| transfer::upload(numbers, weights.device()).view_as(weights));
    training.update(gradients.collect(), RATE);
    all(training).into_iter().zip(before).map(|(after, before)| after - before).collect()
}

/// The cells of all the answers, and the boards a second.
fn answer(net: &Net, placement: Placement, boards: &[Grid]) -> (Vec<u8>, f64) {
    let answerer = net.answerer(Procedure::new(Mode::Network, LOOPS), placement);
    let started = Instant::now();
    let answers = answer_all(&*answerer, boards).answers;
    let rate = boards.len() as f64 / started.elapsed().as_secs_f64();
    (answers.into_iter().filter_map(|answer| answer.grid).flat_map(|grid| grid.cells).collect(), rate)
}

fn relative_error(found: &[f32], expected: &[f32]) -> f64 {
    let squared_error: f64 = found.iter().zip(expected).map(|(a, b)| f64::from(a - b).powi(2)).sum();
    let squared_length: f64 = expected.iter().map(|&number| f64::from(number).powi(2)).sum();
    (squared_error / squared_length).sqrt()
}
