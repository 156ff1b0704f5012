//! `--device auto` when answering: the cores begin, and a GPU joins them once there is enough work to be worth its start.
//! They take boards from the two ends of one queue, so the GPU is never left with more than the cores could do meanwhile.

use gridsmith_eval::answer_all;
use gridsmith_puzzles::{Answer, Answerer, Grid};
use std::ops::Range;
use std::sync::{Mutex, MutexGuard};
use std::time::Instant;

/// A GPU is fast only with thousands of boards in hand.
const GPU_SHARE: usize = 4096;
/// The cores' share doubles from this until it takes so long. Much shorter ones would wait for their slowest board.
const FIRST_SHARE: usize = 64;
const SECONDS_A_SHARE: f64 = 2.0;
/// Waiting for the GPU may add this much to the time so far.
const RISKED: f64 = 0.1;
const ANSWERED_AT_ONCE: usize = 1 << 16;

type Start = Box<dyn Fn() -> Option<Box<dyn Answerer>> + Send + Sync>;

pub(crate) struct Together {
    cores: Box<dyn Answerer>,
    start_gpu: Start,
    pace: Mutex<Pace>,
}

struct Pace {
    /// What the cores have done so far, and the boards that they take next.
    boards: usize,
    seconds: f64,
    share: usize,
    /// What the GPU's last share took.
    gpu_seconds: f64,
}

impl Pace {
    fn is_gpu_worth_it(&self, boards_left: usize) -> bool {
        let cores_alone = boards_left as f64 * self.seconds / self.boards.max(1) as f64;
        boards_left > 0 && self.gpu_seconds <= cores_alone + RISKED * self.seconds
    }
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().expect("no thread panics with it")
}

impl Together {
    /// Until it is known, the GPU's first share is taken to last `gpu_seconds`.
    pub fn new(cores: Box<dyn Answerer>, start_gpu: Start, gpu_seconds: f64) -> Together {
        let pace = Mutex::new(Pace { boards: 0, seconds: 0.0, share: FIRST_SHARE, gpu_seconds });
        Together { cores, start_gpu, pace }
    }

    /// The next answers from the front.
    fn on_the_cores(&self, boards: &[Grid], left: &Mutex<Range<usize>>) -> Vec<Answer> {
        let (most, started) = (locked(&self.pace).share, Instant::now());
        let share = {
            let mut left = locked(left);
            let share = left.start..left.end.min(left.start + most);
            left.start = share.end;
            share
        };
        let answers = answer_all(&*self.cores, &boards[share]).answers;
        let (mut pace, seconds) = (locked(&self.pace), started.elapsed().as_secs_f64());
        pace.boards += answers.len();
        pace.seconds += seconds;
        if seconds < SECONDS_A_SHARE && answers.len() == most {
            pace.share *= 2;
        }
        answers
    }

    /// The answers at the back, for as long as that pays.
    fn on_the_gpu(&self, boards: &[Grid], left: &Mutex<Range<usize>>) -> Vec<Answer> {
        let Some(gpu) = (self.start_gpu)() else {
            locked(&self.pace).gpu_seconds = f64::INFINITY;
            return Vec::new();
        };
        let mut parts = Vec::new();
        loop {
            let share = {
                let mut left = locked(left);
                if !locked(&self.pace).is_gpu_worth_it(left.len()) {
                    return parts.into_iter().rev().flatten().collect();
                }
                let share = left.end - left.len().min(GPU_SHARE)..left.end;
                left.end = share.start;
                share
            };
            let started = Instant::now();
            parts.push(gpu.answer(&boards[share]));
            locked(&self.pace).gpu_seconds = started.elapsed().as_secs_f64();
        }
    }
}

impl Answerer for Together {
    fn check(&self, board: &Grid) -> Result<(), String> {
        self.cores.check(board)
    }

    fn is_deterministic(&self) -> bool {
        self.cores.is_deterministic()
    }

    fn batch_size(&self) -> usize {
        ANSWERED_AT_ONCE
    }

    fn answer(&self, boards: &[Grid]) -> Vec<Answer> {
        let (left, mut answers) = (Mutex::new(0..boards.len()), Vec::new());
        let count_left = || locked(&left).len();
        std::thread::scope(|scope| {
            let mut gpu = None;
            while let count @ 1.. = count_left() {
                if gpu.is_none() && locked(&self.pace).is_gpu_worth_it(count) {
                    gpu = Some(scope.spawn(|| self.on_the_gpu(boards, &left)));
                }
                answers.extend(self.on_the_cores(boards, &left));
            }
            let joined = gpu.map(|gpu| gpu.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            answers.extend(joined.into_iter().flatten());
        });
        answers
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gridsmith_puzzles::{Size, Work};
    use std::sync::{Arc, Barrier};

    /// It answers with the board itself, and signs. The first of its answers waits for the other's.
    struct Echo(u64, Arc<Barrier>, std::sync::Once);

    impl Answerer for Echo {
        fn batch_size(&self) -> usize {
            usize::MAX
        }

        fn answer(&self, boards: &[Grid]) -> Vec<Answer> {
            self.2.call_once(|| _ = self.1.wait());
            let work = Work { evaluations: self.0, ..Work::default() };
            boards.iter().map(|board| Answer::attempt(board.clone(), work)).collect()
        }
    }

    #[test]
    fn the_answers_keep_their_order_and_a_gpu_that_cannot_pay_is_never_started() {
        let boards: Vec<Grid> =
            (0..20_000).map(|at| Grid::from_fn(Size::square(2), |cell| (at >> (4 * cell)) as u8)).collect();
        let signatures = |together: Together| {
            let answers = together.answer(&boards);
            assert!(answers.iter().map(|answer| answer.grid.as_ref().unwrap()).eq(&boards));
            let mut signatures: Vec<u64> = answers.iter().map(|answer| answer.work.evaluations).collect();
            signatures.dedup();
            signatures
        };
        let echo = |signature, barrier| Box::new(Echo(signature, barrier, std::sync::Once::new())) as Box<dyn Answerer>;
        let both = Arc::new(Barrier::new(2));
        let cores = echo(1, both.clone());
        assert_eq!(signatures(Together::new(cores, Box::new(move || Some(echo(2, both.clone()))), 0.0)), [1, 2]);
        let alone = || echo(1, Arc::new(Barrier::new(1)));
        assert_eq!(signatures(Together::new(alone(), Box::new(|| panic!("it is started")), f64::INFINITY)), [1]);
        assert_eq!(signatures(Together::new(alone(), Box::new(|| None), 0.0)), [1]);
    }
}
