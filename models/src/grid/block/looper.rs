//! A block as the driver runs it. In mode `checked`, a run that is stuck has its state shaken.

use super::{Block, evidence, lead, look_at};
use crate::grid::{choices, passes};
use crate::learner::DeviceNet;
use crate::looping::{Attempt, Driver, Looper, Question, Reading, SURE};
use crate::transfer::{download, upload};
use crate::{Mode, Procedure, spread};
use gridsmith_puzzles::{Answer, Answerer, Grid, Puzzle};
use rand::Rng as _;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Mutex;
use tch::{Device, Kind, Tensor};

const ANSWERED_AT_ONCE: usize = 4096;
/// On a CPU a pass has states of about so many numbers, which stay in a core's cache. The passes, and so the answers, do
/// not depend on the threads.
const NUMBERS_A_PASS: usize = 1 << 16;
/// A run is stuck after so many rounds with the same answer, or without progress.
const STEADY: u64 = 3;
const STALLED: u64 = 8;
/// A shake adds noise of up to this to each number of a state, where those are about 1. A hard one is a fresh start.
const SHAKE: Range<f32> = 0.5..4.0;

/// A block with its weights, and how it is run.
pub(crate) struct Runner<B> {
    puzzle: &'static dyn Puzzle,
    driver: Driver<Placed<B>>,
}

struct Placed<B> {
    block: B,
    /// Tensors cannot be shared between threads, but each may have a handle of its own.
    net: Mutex<DeviceNet>,
}

struct Run {
    board: Grid,
    open_cells: Vec<usize>,
    /// What the network sees, and last its state. It is empty before the first loop.
    tensors: Vec<Tensor>,
    logits: Vec<f32>,
    /// In the shape of the logits.
    evidence: Vec<f32>,
    /// About what those take.
    bytes: u64,
}

impl<B: Block> Runner<B> {
    pub fn new(block: B, net: DeviceNet, procedure: Procedure) -> Runner<B> {
        Runner { puzzle: net.puzzle, driver: Driver { looper: Placed { block, net: Mutex::new(net) }, procedure } }
    }

    fn question<'a>(&self, board: &'a Grid) -> Question<'a, Run> {
        let (puzzle, block) = (self.puzzle, self.driver.looper.block);
        let open_cells = board.cells_where(|code| puzzle.is_open(code)).collect();
        let bytes =
            block.bytes_a_board(puzzle, board.size, crate::Placement::CPU) / (block.depth() * block.layers()) as u64;
        let evidence = vec![0.0; board.cells.len() * choices::Choices::of(puzzle, board.size).classes];
        let run = Run { board: board.clone(), open_cells, tensors: Vec::new(), logits: Vec::new(), evidence, bytes };
        Question::of_board(puzzle, board, self.driver.procedure, run, choices::decode_logits)
    }

    /// Each answer, and the logits that it was read from.
    pub(super) fn run(&self, boards: &[Grid]) -> Vec<(Answer, Vec<f32>)> {
        self.driver.run(boards.len(), |place| self.question(&boards[place]), |_, answer, run| (answer, run.logits))
    }

    pub fn replay(&self, board: &Grid) -> Vec<Grid> {
        self.driver.replay(self.question(board))
    }
}

impl<B: Block> Answerer for Runner<B> {
    fn check(&self, board: &Grid) -> Result<(), String> {
        self.driver.looper.block.check_size(self.puzzle, board.size)?;
        self.driver.looper.block.check_codes(self.puzzle, board)
    }

    fn is_deterministic(&self) -> bool {
        self.driver.procedure.mode == Mode::Network
    }

    fn batch_size(&self) -> usize {
        ANSWERED_AT_ONCE
    }

    fn answer(&self, boards: &[Grid]) -> Vec<Answer> {
        self.run(boards).into_iter().map(|(answer, _)| answer).collect()
    }
}

impl<B: Block> Placed<B> {
    /// Runs some boards of one size that have all begun, or all not.
    fn run_together(&self, net: &DeviceNet, runs: &mut [&mut Run], loops: u64) {
        let _no_grad = tch::no_grad_guard();
        let (block, size, is_first) = (self.block, runs[0].board.size, runs[0].tensors.is_empty());
        let mut seen: Vec<Tensor> = if is_first {
            let shape = [vec![runs.len() as i64], block.state_shape(net.puzzle, size)].concat();
            let states = Tensor::zeros(shape, (Kind::Float, net.placement.device));
            let boards: Vec<&Grid> = runs.iter().map(|run| &run.board).collect();
            look_at(block, net, &boards).into_iter().chain([states]).collect()
        } else {
            let stacked = |at: usize| Tensor::stack(&runs.iter().map(|run| &run.tensors[at]).collect::<Vec<_>>(), 0);
            (0..runs[0].tensors.len()).map(stacked).collect()
        };
        let state = seen.pop().expect("the state comes last");
        let evidence: Vec<f32> = runs.iter().flat_map(|run| &run.evidence).copied().collect();
        let evidence = upload(&evidence, state.device()).view([runs.len() as i64, size.cells() as i64, -1]);
        let mut shown: Vec<Tensor> = seen.iter().map(Tensor::shallow_clone).collect();
        block.show(net, &mut shown, &evidence);
        let state = (0..loops).fold(state, |state, _| block.step(net, &shown, &state));

        let logits = download(&block.logits(net, size, &state));
        let each_logits = logits.chunks(logits.len() / runs.len());
        for (((run, logits), state), at) in runs.iter_mut().zip(each_logits).zip(state.unbind(0)).zip(0..) {
            if is_first {
                // A view would keep the whole pass in memory for as long as its slowest board runs.
                run.tensors.extend(seen.iter().map(|tensor| tensor.get(at).copy()));
            } else {
                run.tensors.pop();
            }
            run.tensors.push(state);
            run.logits = logits.into();
        }
    }
}

fn gather_evidence(Attempt { run, progress, rng, .. }: &mut Attempt<Run>) {
    let classes = run.logits.len() / run.board.cells.len();
    for cell in run.open_cells.iter().map(|cell| cell * classes..(cell + 1) * classes) {
        evidence::of_beliefs(&mut run.evidence[cell.clone()], &run.logits[cell], progress.age, rng);
    }
}

impl<B: Block> Looper for Placed<B> {
    type Run = Run;
    type Resident = ();

    fn advance(&self, (): &mut (), attempts: &mut [Attempt<Run>], procedure: Procedure) {
        if self.block.takes_evidence() && (procedure.mode == Mode::Checked || !procedure.no_heat) {
            attempts.par_iter_mut().for_each(gather_evidence);
        }
        let net = self.net.lock().expect("no thread panics").shared();
        let device = net.placement.device;
        let kinds = attempts.iter().map(|Attempt { run, turn, .. }| (run.board.size, run.tensors.is_empty(), *turn));
        let passes = passes::cut(&net, kinds, |(size, ..), boards| {
            let numbers = self.block.state_shape(net.puzzle, size).iter().product::<i64>() as usize;
            if device == Device::Cpu { (boards * numbers).div_ceil(NUMBERS_A_PASS) } else { 1 }
        });
        let mut waiting: Vec<_> = attempts.iter_mut().map(Some).collect();
        let job = |pass: passes::Pass| {
            let own = pass.places.iter().filter_map(|&at| waiting[at].take());
            let (runs, turns): (Vec<&mut Run>, Vec<u64>) = own.map(|attempt| (&mut attempt.run, attempt.turn)).unzip();
            (pass.net, runs, turns[0])
        };
        let jobs = passes.into_iter().map(job).collect();
        spread::each(device, jobs, |(net, mut runs, loops)| self.run_together(&net, &mut runs, loops));
    }

    fn read(&self, Run { board, open_cells, logits, .. }: &mut Run, _: u64) -> Reading {
        let classes = logits.len() / board.cells.len();
        let is_unsure = |&&cell: &&usize| {
            let own = &logits[cell * classes..][..classes];
            lead(own, choices::likeliest(own)) < SURE
        };
        Reading { beliefs: logits.clone(), unsure: open_cells.iter().filter(is_unsure).count() }
    }

    fn search_on(&self, (): &(), attempts: &mut [Attempt<Run>]) {
        for Attempt { run, rng, work, progress, .. } in attempts {
            let is_stuck = progress.steady >= STEADY || progress.stalled >= STALLED;
            let Some(state) = run.tensors.last_mut().filter(|_| is_stuck) else { continue };
            let strength = rng.random_range(SHAKE);
            let noise: Vec<f32> = (0..state.numel()).map(|_| strength * (2.0 * rng.random::<f32>() - 1.0)).collect();
            *state = &*state + upload(&noise, state.device()).view_as(state);
            run.evidence.fill(0.0);
            work.moves += 1;
            progress.measure_progress_anew();
        }
    }

    fn wanders(&self) -> bool {
        false
    }

    fn working_bytes(&self) -> u64 {
        self.net.lock().expect("no thread panics").placement.working_bytes()
    }

    fn bytes(&self, run: &Run, _: Mode) -> u64 {
        run.bytes
    }
}
