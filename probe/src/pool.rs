//! Work in parallel where the sandbox allows threads, and in sequence where it does not.

use rayon::prelude::*;

use crate::checks::Scan;
use crate::os;

/// For work that waits on the network more than it computes.
pub const WAITING: usize = 16;

/// For work that computes.
pub fn cores() -> usize {
    std::thread::available_parallelism()
        .map_or(1, usize::from)
        .min(8)
}

/// Maps `items` in order, on up to `threads` threads.
pub fn map<T: Sync, R: Send>(
    scan: &Scan,
    threads: usize,
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let results: Vec<_> = items.iter().map(|_| std::sync::Mutex::new(None)).collect();
    each(scan, threads, items.len(), &|index| {
        let result = work(&items[index]);
        drop(results[index].lock().map(|mut slot| *slot = Some(result)));
    });
    results
        .into_iter()
        .filter_map(|slot| slot.into_inner().ok()?)
        .collect()
}

/// Not generic, so that the binary holds rayon's machinery once.
pub fn each(scan: &Scan, threads: usize, count: usize, work: &(dyn Fn(usize) + Sync)) {
    // A thread may hold a few descriptors at once.
    let threads = threads
        .min(count)
        .min(os::descriptor_limit().saturating_sub(8) / 4);
    let pool = (threads > 1 && !scan.in_process)
        .then(|| rayon::ThreadPoolBuilder::new().num_threads(threads).build());
    match pool {
        Some(Ok(pool)) => {
            pool.install(|| (0..count).into_par_iter().with_max_len(1).for_each(work))
        }
        _ => (0..count).for_each(work),
    }
}
