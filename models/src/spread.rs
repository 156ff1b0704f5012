//! Tensor work on rayon's threads.
//!
//! libtorch's own threads spin until all have arrived, after every operation, so one busy core holds them all up. Here
//! libtorch has one thread, and whichever of ours is free takes the next piece. The pieces, and so the results, do not
//! depend on which does.

use rayon::prelude::*;
use tch::{Device, Tensor};

/// So many numbers of each of a few tensors stay in a core's cache.
const NUMBERS_A_PIECE: i64 = 1 << 16;

/// Does the jobs side by side on a CPU, and in turn on a device, which has one queue. The results are in order.
pub fn each<Job: Send, T: Send>(device: Device, jobs: Vec<Job>, work: impl Fn(Job) -> T + Sync) -> Vec<T> {
    let on_one_thread = |job| {
        // Asking makes libtorch apply its limit on threads to this one too.
        tch::get_num_threads();
        work(job)
    };
    if device != Device::Cpu || jobs.len() == 1 {
        return jobs.into_iter().map(on_one_thread).collect();
    }
    jobs.into_par_iter().with_max_len(1).map(on_one_thread).collect()
}

/// Cuts tensors of one shape into views of a few rows, for work on each number alone. A piece has a view of each.
pub fn pieces(tensors: &[&Tensor]) -> Vec<Vec<Tensor>> {
    let (rows, numbers) = (tensors[0].size().first().copied().unwrap_or(1), tensors[0].numel() as i64);
    if numbers <= NUMBERS_A_PIECE || tensors[0].device() != Device::Cpu {
        return vec![tensors.iter().map(|tensor| tensor.detach()).collect()];
    }
    let step = (NUMBERS_A_PIECE * rows / numbers).max(1);
    let piece = |first| tensors.iter().map(|tensor| tensor.detach().narrow(0, first, step.min(rows - first))).collect();
    (0..rows).step_by(step as usize).map(piece).collect()
}
