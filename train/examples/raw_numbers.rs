//! Prints the numbers that `tests/oracles` holds against PyTorch's. Each form reads JSON on standard input.
//!
//!     raw_numbers outputs RUN         boards in; each board's outputs out, for looped after 12 loops
//!     raw_numbers steps METHOD RATE   [shape, start, gradients] in; the tensor after those steps out

use clap::ValueEnum;
use gridsmith_models::design::{Brief, NetworkFlags, UpdateRule};
use gridsmith_models::learner::DeviceNet;
use gridsmith_models::{Model, Placement, Weights};
use gridsmith_puzzles::Grid;
use gridsmith_train::{Layout, Optimiser};
use serde_json::{from_reader, json};
use std::env;
use std::error::Error;
use std::io::stdin;
use tch::Tensor;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["outputs", run] => {
            let Model { net, record, .. } = Model::load(run.as_ref(), Default::default())?;
            let boards: Vec<Grid> = from_reader(stdin())?;
            let flags = &NetworkFlags::default().or_shape_of(net.kind, &record.architecture);
            let brief =
                Brief { puzzle: net.puzzle, sizes: &[boards[0].size], flags, earlier: Some(&record.architecture) };
            let (learner, net) =
                (net.kind.design(&brief)?.learner, DeviceNet::new(net.puzzle, &net.weights, Placement::CPU));
            let outputs = |board: Grid| learner.raw_outputs(&net, &board, 12);
            println!("{}", json!(boards.into_iter().map(outputs).collect::<Vec<_>>()));
        }
        ["steps", method, rate] => {
            let (shape, start, gradients): (Vec<i64>, Vec<f32>, Vec<Vec<f32>>) = from_reader(stdin())?;
            let tensor = |values: &[f32]| Tensor::from_slice(values).view(&shape[..]);
            let mut parameters = [tensor(&start)];
            let mut optimiser =
                Optimiser::new(UpdateRule::from_str(method, false)?, &mut parameters, &[true], Layout::Pieces);
            for (gradient, step) in gradients.iter().zip(1..) {
                optimiser.step(&mut parameters, vec![tensor(gradient)], rate.parse()?, step);
            }
            println!("{}", json!(Weights::values(&parameters[0])));
        }
        _ => return Err("usage: raw_numbers outputs RUN | steps METHOD RATE".into()),
    }
    Ok(())
}
