//! Work in parallel where the sandbox allows threads, and in sequence where it does not.

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::os;

/// The number of threads for work that waits on the network more than it computes.
pub const WAITING: usize = 16;

/// The number of threads for work that computes.
pub fn cores() -> usize {
    std::thread::available_parallelism()
        .map_or(1, usize::from)
        .min(8)
}

/// Maps `items` in order, on up to `threads` threads.
pub fn map<T: Sync, R: Send>(threads: usize, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    // A thread may hold a few descriptors at once.
    let affordable = os::descriptor_limit().saturating_sub(8) / 4;
    let threads = threads.min(items.len()).min(affordable);
    if threads > 1
        && let Ok(pool) = ThreadPoolBuilder::new().num_threads(threads).build()
    {
        return pool.install(|| items.par_iter().with_max_len(1).map(&work).collect());
    }
    items.iter().map(work).collect()
}
