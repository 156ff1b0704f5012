//! How a block trains: a few loops a step, on boards that stay in the batch with their states.

use super::{Block, Runner, evidence, first_state, lead};
use crate::grid::one_pass::VALIDATED_CELLS;
use crate::grid::{choices, passes};
use crate::learner::{DeviceNet, Drawn, Learner, SlotRecord};
use crate::looping::GRADED_LAYERS;
use crate::looping::stay::{MARGIN, Stay, TRAINING_COST, VALIDATED_LAYERS, clip};
use crate::transfer::{download, upload};
use crate::{Mode, Procedure};
use gridsmith_puzzles::{Grid, Puzzle, Rng};
use rand::Rng as _;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tch::Tensor;

/// Fewer are not worth a pass on a thread of their own.
const FEWEST_BOARDS: usize = 2;

/// What a checkpoint keeps of a slot, besides its state.
#[derive(Serialize, Deserialize)]
struct History {
    draw: u64,
    /// The steps that the board has been in the batch.
    age: u64,
    /// The evidence that it gathers in each.
    rate: f32,
    /// The share of that which is due in the next.
    due: f32,
}

struct Slot {
    due: f32,
    drawn: Drawn,
    age: u64,
    rate: f32,
    state: Tensor,
    evidence: Tensor,
}

/// The flags that shape its training and not the network.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Regimen {
    #[serde(flatten)]
    pub stay: Stay,
    /// The highest rate of a board's evidence, if the block takes any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<f64>,
}

pub(crate) struct Batch<B> {
    block: B,
    regimen: Regimen,
    slots: Vec<Slot>,
}

impl<B: Block> Batch<B> {
    pub fn new(block: B, regimen: Regimen) -> Batch<B> {
        Batch { block, regimen, slots: Vec::new() }
    }

    fn add(&mut self, net: &DeviceNet, drawn: Drawn, age: u64, rate: f32, due: f32) {
        let size = drawn.board.size;
        let state = first_state(self.block, net, size);
        let shape = [size.cells(), choices::Choices::of(net.puzzle, size).classes].map(|length| length as i64);
        let evidence = Tensor::zeros(shape, (tch::Kind::Float, state.device()));
        self.slots.push(Slot { drawn, age, rate, due, state, evidence });
    }

    fn validated_loops(&self) -> usize {
        VALIDATED_LAYERS.div_ceil(self.block.layers())
    }
}

/// The logits and the right class of each cell that is to be decided.
fn graded<'a>(puzzle: &dyn Puzzle, drawn: &Drawn, logits: &'a [f32]) -> impl Iterator<Item = (&'a [f32], usize)> {
    let cells = logits.chunks(logits.len() / drawn.board.cells.len()).zip(choices::targets(puzzle, drawn));
    cells.filter_map(|(logits, target)| Some((logits, usize::try_from(target).ok()?)))
}

fn cross_entropy((logits, target): (&[f32], usize)) -> f64 {
    let highest = logits.iter().copied().fold(f32::MIN, f32::max);
    let total: f32 = logits.iter().map(|logit| (logit - highest).exp()).sum();
    (total.ln() + highest - logits[target]).into()
}

impl<B: Block> Learner for Batch<B> {
    fn settings(&self) -> Map<String, Value> {
        json!(self.regimen).as_object().cloned().unwrap_or_default()
    }

    fn kept_boards(&self) -> Option<usize> {
        Some(self.slots.len())
    }

    fn step(&mut self, net: &DeviceNet, boards: Vec<Drawn>, rng: &mut Rng) -> (f64, Vec<Tensor>) {
        for drawn in boards {
            let rate = self.regimen.evidence.unwrap_or(0.0) * rng.random::<f64>().powi(2);
            self.add(net, drawn, 0, rate as f32, 0.0);
        }
        let (block, puzzle, device) = (self.block, net.puzzle, net.placement.device);
        let batch: Vec<&Drawn> = self.slots.iter().map(|slot| &slot.drawn).collect();
        let loss_count = choices::decided_cells(puzzle, batch.iter().copied());
        let with_states = |pass: passes::Pass| {
            let slots = pass.of(&self.slots);
            let states = Tensor::stack(&slots.iter().map(|slot| &slot.state).collect::<Vec<_>>(), 0);
            let evidence = Tensor::stack(&slots.iter().map(|slot| &slot.evidence).collect::<Vec<_>>(), 0);
            let rates: Vec<f32> = slots.iter().map(|slot| slot.rate * slot.due).collect();
            let targets: Vec<i64> = slots.iter().flat_map(|slot| choices::targets(puzzle, &slot.drawn)).collect();
            let is_right = upload(&targets, device)
                .view([slots.len() as i64, -1, 1])
                .eq_tensor(&Tensor::arange(evidence.size()[2], (tch::Kind::Int64, device)))
                .to_kind(tch::Kind::Float);
            let evidence = &evidence + evidence::of_label(&upload(&rates, device), &is_right, &evidence.randn_like());
            (pass, (states, evidence))
        };
        let passes = passes::for_threads(&block, net, batch.iter().map(|drawn| drawn.board.size), FEWEST_BOARDS);
        let jobs = crate::grid::one_pass::seeded(rng, || passes.into_iter().map(with_states).collect());
        let (outputs, mut gradients) = passes::learn(device, jobs, |pass, (mut state, evidence)| {
            let (net, drawn) = (&pass.net, pass.of(&batch).into_iter().copied().collect::<Vec<_>>());
            let boards: Vec<&Grid> = drawn.iter().map(|drawn| &drawn.board).collect();
            let (mut seen, mut readings) = (block.look(net, &boards), Vec::new());
            block.show(net, &mut seen, &evidence);
            for loops_left in (0..block.depth()).rev() {
                state = block.step(net, &seen, &state);
                if loops_left * block.layers() < GRADED_LAYERS {
                    readings.push(block.logits(net, boards[0].size, &state));
                }
            }
            let loss = choices::part_of_loss(net, &readings, &drawn, loss_count);
            let logits = readings.pop().expect("the last loop is graded");
            (loss, (pass.places.clone(), state.detach(), evidence, logits.detach()))
        });
        clip(&mut gradients, false);

        // The step's one wait for the device.
        let all: Vec<Tensor> = outputs.iter().map(|(_, (.., logits))| logits.flatten(0, -1)).collect();
        let all = download(&Tensor::cat(&all, 0));
        let (mut rest, mut loss, mut is_solved) = (&all[..], 0.0, vec![false; self.slots.len()]);
        for (_, (places, states, evidence, logits)) in outputs {
            let of_pass = rest.split_off(..logits.numel()).expect("all were fetched");
            for ((&at, row), logits) in places.iter().zip(0..).zip(of_pass.chunks(logits.numel() / places.len())) {
                let slot = &mut self.slots[at];
                (slot.age, slot.state, slot.evidence) = (slot.age + 1, states.get(row), evidence.get(row));
                let drawn = &slot.drawn;
                loss += graded(puzzle, drawn, logits).map(cross_entropy).sum::<f64>();
                is_solved[at] = graded(puzzle, drawn, logits).all(|(logits, target)| lead(logits, target) > MARGIN);
            }
        }
        let unsolved = is_solved.iter().filter(|&&is_solved| !is_solved).count() as f32 / is_solved.len() as f32;
        self.slots.iter_mut().for_each(|slot| slot.due = unsolved.powi(4));
        let mut is_solved = is_solved.into_iter();
        self.slots.retain(|slot| self.regimen.stay.keeps(slot.age, is_solved.next() == Some(true), rng));
        (loss / loss_count, gradients)
    }

    fn affordable(&self, puzzle: &dyn Puzzle, boards: &[Drawn]) -> usize {
        let states = |drawn: &Drawn| {
            let shape = self.block.state_shape(puzzle, drawn.board.size);
            shape[..shape.len() - 1].iter().product::<i64>() as usize
        };
        boards.first().map_or(0, |drawn| VALIDATED_CELLS.div_ceil(states(drawn))).min(boards.len())
    }

    fn validation_cost(&self) -> f64 {
        self.validated_loops() as f64 / (TRAINING_COST * self.block.depth() as f64)
    }

    fn measure(&self, net: &DeviceNet, boards: &[Drawn]) -> (f64, Vec<Grid>) {
        let procedure = Procedure::new(Mode::Network, self.validated_loops() as u64);
        let grids: Vec<Grid> = boards.iter().map(|drawn| drawn.board.clone()).collect();
        let (mut loss, mut answers) = (0.0, Vec::new());
        for (drawn, (answer, logits)) in boards.iter().zip(Runner::new(self.block, net.shared(), procedure).run(&grids))
        {
            loss += graded(net.puzzle, drawn, &logits).map(cross_entropy).sum::<f64>();
            answers.extend(answer.grid);
        }
        (loss / choices::decided_cells(net.puzzle, boards.iter()), answers)
    }

    fn raw_outputs(&self, net: &DeviceNet, board: &Grid, loops: u64) -> Vec<f32> {
        let runner = Runner::new(self.block, net.shared(), Procedure::new(Mode::Network, loops));
        runner.run(std::slice::from_ref(board)).remove(0).1
    }

    fn save(&self) -> (Vec<SlotRecord>, Vec<f32>) {
        let record = |&Slot { ref drawn, age, rate, due, .. }: &Slot| {
            SlotRecord::deserialize(json!(History { draw: drawn.draw, age, rate, due })).expect("a history has a draw")
        };
        let numbers = self.slots.iter().flat_map(|slot| [&slot.state, &slot.evidence]).flat_map(download).collect();
        (self.slots.iter().map(record).collect(), numbers)
    }

    fn restore(&mut self, net: &DeviceNet, slots: Vec<(SlotRecord, Drawn)>) -> serde_json::Result<()> {
        self.slots.clear();
        for (record, drawn) in slots {
            let History { age, rate, due, .. } = History::deserialize(json!(record))?;
            self.add(net, drawn, age, rate, due);
        }
        Ok(())
    }

    fn restore_numbers(&mut self, mut numbers: &[f32]) {
        for state in self.slots.iter_mut().flat_map(|slot| [&mut slot.state, &mut slot.evidence]) {
            let own = numbers.split_off(..state.numel()).expect("there are as many as were saved");
            *state = upload(own, state.device()).view_as(state);
        }
    }
}
