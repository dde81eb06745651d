//! The flag that an interrupt sets.

use std::sync::atomic::{AtomicBool, Ordering};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Whether the user has asked to stop since `catch_interrupts`.
pub fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// It only stores to an atomic, so a signal handler may call it.
pub fn note() {
    INTERRUPTED.store(true, Ordering::Relaxed);
}
