//! Several runs side by side, each on threads of its own.

use anyhow::{Error, Result};
use gridsmith_data::{Watcher, memory};
use gridsmith_models::{Device, Placement};
use gridsmith_puzzles::STACK_BYTES;
use gridsmith_train::interrupt;
use std::sync::Mutex;

/// What a run takes besides its network and its batch: its boards in hand, and those of its exams.
const BYTES_A_JOB: u64 = 256 << 20;
/// By default a GPU that is asked for by name is shared among at most so many runs. With `auto` there is a job for each
/// thread, and each run finds out whether the GPU, as busy as it is, beats its own cores.
const JOBS_A_GPU: usize = 4;

/// The runs that go on at one time.
pub(super) struct Jobs {
    /// Where each runs.
    placements: Vec<Placement>,
    threads_each: usize,
}

/// `first` is the device that `name` stands for. Unless that names one card, the jobs get all that work.
pub(super) fn devices(name: &str, first: Placement) -> Vec<Placement> {
    if name.contains(':') { vec![first] } else { first.on_each_card() }
}

impl Jobs {
    /// The largest of the runs takes `bytes_a_run` of the host's memory.
    pub fn fit(wanted: Option<usize>, runs: usize, bytes_a_run: u64, devices: &[Placement]) -> Result<Jobs> {
        let (threads, bytes_a_job) = (rayon::current_num_threads(), bytes_a_run.saturating_add(BYTES_A_JOB));
        let by_memory = (memory::total() / bytes_a_job) as usize;
        let by_devices = if devices[0].device == Device::Cpu { usize::MAX } else { JOBS_A_GPU * devices.len() };
        let count = wanted.unwrap_or(threads.min(by_memory).min(by_devices)).min(runs).max(1);
        if count > 1 {
            let bytes = bytes_a_job.saturating_mul(count as u64);
            memory::check(bytes, &format!("a set of {count} jobs"), "--jobs").map_err(Error::msg)?;
        }
        let placements = devices.iter().copied().cycle().take(count).collect();
        Ok(Jobs { placements, threads_each: (threads / count).max(1) })
    }

    pub fn are_several(&self) -> bool {
        self.placements.len() > 1
    }

    pub fn announce(&self, watcher: &dyn Watcher) {
        if self.are_several() {
            let (count, threads) = (self.placements.len(), self.threads_each);
            watcher.note(format!("{count} runs at a time, each as with --threads {threads}"));
        }
    }

    /// Does the work of each run, and begins them in this order. After an error, those in training save and stop.
    pub fn each<T: Send>(
        &self,
        runs: &[usize],
        work: impl Fn(usize, Placement) -> Result<T> + Sync,
    ) -> Result<Vec<(usize, T)>> {
        if let [placement] = self.placements[..] {
            return runs.iter().map(|&run| Ok((run, work(run, placement)?))).collect();
        }
        let queue = Mutex::new(runs);
        let waiting = || queue.lock().expect("no thread panics with it");
        let next = || waiting().split_off_first().copied();
        let job = |placement: Placement| -> Result<Vec<(usize, T)>> {
            let pool =
                rayon::ThreadPoolBuilder::new().num_threads(self.threads_each).stack_size(STACK_BYTES).build()?;
            let each = || std::iter::from_fn(next).map(|run| Ok((run, work(run, placement)?))).collect::<Result<_>>();
            pool.install(each).inspect_err(|_| {
                *waiting() = &[];
                interrupt::request();
            })
        };
        let mut ends: Vec<_> = std::thread::scope(|scope| {
            let jobs: Vec<_> = self.placements.iter().map(|&placement| scope.spawn(move || job(placement))).collect();
            jobs.into_iter().map(|job| job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
        });
        // The error that stopped the others is the one to tell.
        ends.sort_by_key(|end| {
            end.as_ref().is_err_and(|error| matches!(error.downcast_ref(), Some(gridsmith_data::Error::Interrupted)))
        });
        Ok(ends.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}
