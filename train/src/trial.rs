//! A brief training and answering on a device, held against the CPU.

use crate::TrainOptions;
use crate::checkpoint::Training;
use crate::plan::Plan;
use gridsmith_data::{BoardSource, LiveBoards, Request, Result};
use gridsmith_eval::answer_all;
use gridsmith_models::learner::Drawn;
use gridsmith_models::{Mode, Net, NetworkKind, Placement, Procedure, Weights, transfer};
use gridsmith_puzzles::{Grid, PUZZLES, Stream, seeded};
use std::time::Instant;
use tch::Tensor;

const BOARDS: u64 = 500;
const SECONDS: f64 = 1.0;
const FEWEST_STEPS: u64 = 10;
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
    /// How far the first step's gradient is from the CPU's, as a share of its length.
    pub gradient_error: f64,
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
        let design = || options.design(puzzle, &request, &[examples[0].board.size], None);
        let (plan, net) = (options.plan(&design()?, None), Net::untrained(puzzle, kind, design()?.network, 0));
        let start = |placement| design().map(|design| Training::new(&net, placement, plan.optimiser, design.learner));
        let draw = |draw: u64| {
            let example = &examples[(draw % BOARDS) as usize];
            Drawn::new(draw, example.board.clone(), example.label.clone())
        };

        // The first step also bears the device's start-up, so it is not timed.
        let mut training = start(placement)?;
        let [found, expected] = [&mut training, &mut start(reference)?].map(|training| {
            let gradients = gradients(training, &plan, &draw);
            gradients.iter().flat_map(Weights::values).collect::<Vec<f32>>()
        });
        let (started, waits, numbers) = (Instant::now(), transfer::waits(), transfer::numbers_moved());
        while training.state.step < FEWEST_STEPS || started.elapsed().as_secs_f64() < SECONDS {
            let gradients = gradients(&mut training, &plan, &draw);
            let Training { net, optimiser, state, .. } = &mut training;
            state.step += 1;
            optimiser.step(&mut net.weights.tensors, gradients, plan.learning_rate(state.step, 0.0), state.step);
        }
        let (steps, seconds) = (training.state.step as f64, started.elapsed().as_secs_f64());
        let trained = steps * plan.batch_size as f64;
        let traffic =
            ((transfer::waits() - waits) as f64 / steps, (transfer::numbers_moved() - numbers) as f64 / trained);

        let net = Net { weights: training.net.weights.to_host(), ..net };
        let boards: Vec<Grid> = examples.iter().map(|example| example.board.clone()).collect();
        let (expected_cells, _) = answer(&net, reference, &boards);
        let (cells, answering) = answer(&net, placement, &boards);
        let same_cells = cells.iter().zip(&expected_cells).filter(|(a, b)| a == b).count();
        Ok(Trial {
            training: trained / seconds,
            answering,
            traffic: (!is_cpu).then_some(traffic),
            gradient_error: relative_error(&found, &expected),
            same_cells: same_cells as f64 / cells.len() as f64,
        })
    }

    pub fn agrees(&self) -> bool {
        self.gradient_error <= MOST_GRADIENT_ERROR && self.same_cells >= LEAST_SAME_CELLS
    }
}

fn gradients(training: &mut Training, plan: &Plan, draw: &dyn Fn(u64) -> Drawn) -> Vec<Tensor> {
    let Training { net, learner, state, .. } = training;
    let count = plan.batch_size - learner.kept_boards().unwrap_or(0);
    let boards = (state.next_draw..).take(count).map(draw).collect();
    state.next_draw += count as u64;
    learner.step(net, boards, &mut seeded(plan.seed, Stream::Step, state.step)).1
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
