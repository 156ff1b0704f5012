//! Each SIMD path against the tensor path, and so against tch's autograd.

use super::Fused;
use crate::batch::{Batch, Pool, SlotRecord};
use crate::learner::{DeviceNet, Drawn};
use crate::looped::backend::{Backend, Resident};
use crate::looped::design::untrained;
use crate::looped::learner::{LoopedLearner, Regimen};
use crate::looped::practice::Practice;
use crate::looped::slot::Slot;
use crate::looped::state::Decision;
use crate::looped::{Looped, Search, State};
use crate::{Net, Placement, Weights};
use fearless_simd::Level;
use gridsmith_puzzles::{PUZZLES, Size, Stream, Style, seeded};
use tch::{Device, Tensor};

fn levels() -> Vec<Level> {
    let mut levels = vec![Level::new(), Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(Level::new().as_avx2().map(Level::Avx2));
    levels
}

/// Each design on each puzzle, with three boards of different sizes.
fn cases() -> impl Iterator<Item = (Looped, Net, [Drawn; 3])> {
    let designs = [
        ("looped", "--layers 1 --search retry"),
        ("looped", "--layers 1"),
        ("looped", "--layers 3 --prune"),
        ("generalist", "--layers 2"),
    ];
    let shapes = PUZZLES.iter().zip([(48, 32), (16, 16), (32, 16)].into_iter().cycle());
    shapes.flat_map(move |(&puzzle, (width, messages))| {
        let boards = [4, 8, 6].map(|side| {
            let generate = puzzle.generator(&Style::default(), puzzle.with_margin(Size::square(side)));
            let made = (1..).find_map(|index| generate(None, &mut seeded(0, Stream::Sample, index))).unwrap();
            Drawn::new(side as u64, made.board, made.unique.unwrap().0)
        });
        designs.map(|(name, flags)| {
            let (shape, net) = untrained(puzzle, name, &format!("--width {width} --messages {messages} {flags}"));
            (Looped { depth: 4, ..shape }, net, boards.clone())
        })
    })
}

/// How many of a board's first variables a test drops. Where news spreads, none ever is.
fn lost(shape: &Looped) -> usize {
    usize::from(!shape.spreads)
}

fn on_tensors(net: &Net) -> DeviceNet {
    DeviceNet::new(net.puzzle, &net.weights, Placement::choose("cpu-tensors").unwrap())
}

fn assert_close(found: &[Tensor], expected: &[Tensor], net: &Net, level: Level) {
    assert_eq!(found.len(), expected.len());
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        // Boards with no large count leave `unit` without a gradient.
        let length = expected.norm().clamp_min(f64::from(f32::MIN_POSITIVE));
        let error = Weights::values(&((found - expected).norm() / length))[0];
        assert!(error < 1e-3, "result {at} of {} is off by {error} on {level:?}", net.puzzle.facts().name);
    }
}

#[test]
fn every_vector_path_answers_as_tensors_do() {
    for (shape, net, boards) in cases() {
        let run = |backend: Backend| {
            let mut states = boards.each_ref().map(|drawn| State::of_board(net.puzzle, &drawn.board, &shape));
            // One board leaves the device, one stays and is pruned there, and one is new.
            let ([first, new, last], mut resident) = (&mut states, Resident::default());
            last.heat = (0..last.kinds.len()).map(|variable| 0.1 * (variable % 7) as f32).collect();
            backend.advance(&mut resident, &mut [last, first], 3);
            resident.bring_back([&mut *last].into_iter());
            first.keep(&(lost(&shape)..first.kinds.len()).collect::<Vec<_>>());
            new.turn = 2;
            if shape.search == Search::Tree {
                first.decisions = vec![Decision { variable: 2, yes: true }, Decision { variable: 0, yes: false }];
            }
            backend.advance(&mut resident, &mut [first, new, last], 4);
            resident.bring_back(states.iter_mut());
            let numbers = states.iter().flat_map(|state| [&state.state, &state.beliefs]);
            numbers.chain([&states[0].risks]).map(|values| Tensor::from_slice(values)).collect::<Vec<_>>()
        };
        let expected = run(Backend::in_training(shape, &on_tensors(&net)));
        for level in levels() {
            let found = run(Backend::Fused(Box::new(Fused { level, ..Fused::new(shape, &net.weights) })));
            assert_close(&found, &expected, &net, level);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kept {
    Live,
    Dead,
    Revealed,
}

/// A board that has been in the batch and has lost its first variable. It has a right guess or decisions, or wrong ones.
fn stayed(shape: &Looped, net: &Net, drawn: &Drawn, kept: Kept) -> (SlotRecord, Vec<f32>) {
    let Slot { mut history, truth, state } = Slot::new(net.puzzle, shape, drawn);
    let is_dead = kept == Kept::Dead;
    history.age = 2;
    history.variables.drain(..lost(shape));
    if shape.search == Search::Retry {
        let is_apt = |variable: &usize| *variable > 0 && truth[*variable] != is_dead;
        history.guess = state.open().find(is_apt).map(|variable| variable - 1);
    } else {
        let decision = |variable: usize| Decision { variable, yes: truth[variable + lost(shape)] != is_dead };
        if kept == Kept::Revealed {
            history.revealed = [0, 2].map(decision).into();
        } else {
            // Out of the variables' order, since a checkpoint must keep their turns.
            history.practice = Some(Practice { decisions: [2, 0].map(decision).into(), dead_steps: 1 });
        }
    }
    let numbers = (0..history.variables.len() * shape.width).map(|at| (at as f32).sin()).collect();
    (SlotRecord::of(history), numbers)
}

#[test]
fn every_vector_path_has_the_gradients_of_a_padded_batch_from_the_same_checkpoint() {
    for (shape, net, [live, new, dead]) in cases() {
        let boards = [(live.clone(), Kept::Live), (dead, Kept::Dead), (live, Kept::Revealed)];
        let (records, numbers): (Vec<_>, Vec<_>) =
            boards.iter().map(|(drawn, kept)| stayed(&shape, &net, drawn, *kept)).unzip();
        let slots: Vec<_> = records.iter().cloned().zip(boards.map(|(drawn, _)| drawn)).collect();
        let numbers = numbers.concat();

        let on_device = on_tensors(&net);
        on_device.weights.tensors.iter().for_each(|tensor| drop(tensor.set_requires_grad(true)));
        let stay = gridsmith_data::parse_flags(Vec::new()).unwrap();
        let regimen = Regimen { stay, guesses: 0.5, reveal: None, random: None, random_puzzles: None };
        let mut pool = Pool::new(LoopedLearner { shape, regimen }, 4, Device::Cpu);
        pool.restore(&on_device, slots.clone(), &mut &numbers[..]).unwrap();
        assert_eq!(serde_json::json!(pool.save()), serde_json::json!((&records, &numbers)));
        let expected = pool.step(&on_device, vec![new.clone(); pool.wanted()], &mut seeded(0, Stream::Step, 0));

        for level in levels() {
            let (slot, numbers) = (|drawn| Slot::new(net.puzzle, &shape, drawn), &mut &numbers[..]);
            let resumed = slots.iter().map(|(record, drawn)| slot(drawn).resumed(record, numbers).unwrap());
            let mut batch: Vec<Slot> = resumed.chain([slot(&new)]).collect();
            let mut targets: Vec<_> = batch.iter_mut().map(|slot| slot.target(&shape)).collect();
            let found = Fused { level, ..Fused::new(shape, &net.weights) }.learn(&mut targets);
            assert_close(&found, &expected, &net, level);
        }
    }
}
